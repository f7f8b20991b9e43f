"""Find which error costs the most: build the failed trials again without each kind of error in turn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace

from ...files.scenarios import ResolvedScenario
from ...model.actions import Place
from ...model.results.stability import ErrorCost
from ...parallel import map_jobs, raise_if_machine_failed
from ...progress import beat
from ..intervals import interval
from .trials import Trials

LEAST_REPEATED, MOST_REPEATED = 20, 1_000  # failed trials, if there are so many
_ONLY_OF = {"height": "pillar", "askew": "pillar", "diameter": "pillar", "bow": "road", "twist": "road"}


def errors_in(plan: ResolvedScenario) -> list[str]:
    """The keys of `[tolerance]` that are not 0, and that some piece of the scenario is subject to."""
    places = [action for move in plan.moves for action in move.actions if isinstance(action, Place)]

    def applies(error: str, place: Place) -> bool:
        if error in ("placement", "rotate"):
            return not place.hole
        return _ONLY_OF.get(error, place.kind) == place.kind and not (error == "density" and place.mass)

    return [e for e, size in plan.tolerance.items() if size and any(applies(e, place) for place in places)]


@dataclass(frozen=True)
class _StandsWithout:
    """A function from an error and a trial's number to whether the trial stands without that error."""

    trials: Trials

    def __call__(self, item: tuple[str, int]) -> bool:
        error, number = item
        plan = self.trials.plan
        without = replace(self.trials, plan=plan._replace(tolerance={**plan.tolerance, error: 0.0}))
        return without(number).failure is None


def error_costs_of(
    trials: Trials, failed: Sequence[int], count: int, executor: Executor | None
) -> tuple[tuple[ErrorCost, ...], tuple[str, ...]]:
    """Return each error's cost, the greatest first, and the errors that may be the costliest.

    `failed` holds the numbers of the first trials that failed, out of `count`. So many of them are repeated
    that this takes about `count` more trials.
    """
    errors = errors_in(trials.plan)
    repeated = failed[: max(LEAST_REPEATED, count // max(len(errors), 1))]
    items = [(error, number) for number in repeated for error in errors]
    if not items:
        return (), ()
    saved: dict[str, set[int]] = {error: set() for error in errors}
    with closing(map_jobs(_StandsWithout(trials), items, jobs=1, executor=executor)) as answers:
        for index, stands in answers:
            if isinstance(stands, Exception):  # a trial with no verdict does not stand
                raise_if_machine_failed(stands)
            elif stands:
                error, number = items[index]
                saved[error].add(number)
            beat()
    saved = dict(sorted(saved.items(), key=lambda item: -len(item[1])))
    total = len(repeated)
    costs = (ErrorCost(e, len(s), total, len(s) / total, interval(len(s), total)) for e, s in saved.items())
    return tuple(costs), costliest(saved)


def costliest(saved: Mapping[str, set[int]]) -> tuple[str, ...]:
    """The error whose absence saves the most trials, and every other that chance could have put behind it.

    Two errors are compared by a sign test at 95%, on the trials that only one of them saves.
    """
    most = max(saved.values(), key=len)

    def is_behind(other: set[int]) -> bool:
        return interval(len(most - other), len(most ^ other))[0] > 0.5

    return tuple(error for error, trials in saved.items() if most and not is_behind(trials))
