"""Measures batches of candidates in parallel, and caches each finished one on disk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

from ...files import values as typed
from ...files.disk import PathLike
from ...files.loading import Pieces, overridden
from ...files.piece_keys import SCALE, without_noise
from ...files.settings import PieceSettings
from ...files.studies import Study
from ...files.tolerances import DEFAULT_TOLERANCE, read_tolerance
from ...model.errors import ExecutorError, InputError, SimulationError, Where
from ...model.frozen import FrozenMap
from ...model.results.tuning import Candidate, KeyInfluence, ScenarioMeasures
from ...model.selfplay_stats import STUDIED, Estimate
from ...parallel import LocalPool, map_jobs, raise_if_machine_failed
from ...progress import Progress, reporting
from ...views.text import listed
from ..cache import Cache
from .candidates import CandidateMeasurer

Key = tuple[bool, tuple[float, ...]]


class Evaluator:
    """Measures candidates for one run of `tune` or `sweep`, and never measures the same one twice."""

    def __init__(
        self,
        measurer: CandidateMeasurer,
        executor: Executor | None,
        cache: PathLike | None,
        progress: Progress,
    ):
        self.measurer, self.executor, self.progress = measurer, executor, progress
        self.study = measurer.study
        self._planned = 0  # the candidates that `progress` is counting up to; 0 while it is not counting
        self._reported = (0, 0)
        self.start = self._start()  # this also reads every mesh, before any job is sent to a worker
        self.seen: dict[Key, Candidate] = {}
        study, settings = self.study, measurer.settings
        meshes = [mesh for own in (*study.file_settings, settings) for mesh in own.mesh_files()]
        meshes += [mesh for subject in study.subjects for mesh in subject.scenario.block_meshes]
        self.cache = Cache(cache, (study, settings, measurer.seed), meshes)
        self._cached: dict[Key, Candidate] = {
            (thorough, tuple(fields["values"].values())): _candidate(fields)
            for thorough, fields in self.cache.entries
        }

    def _start(self) -> dict[str, float]:
        """Return the values that the study's files give the varied keys."""
        found: dict[str, float] = {}
        for own in (self.measurer.base, *self.study.file_settings):
            settings = own.then(self.measurer.settings)
            box, numbers = settings.resolve()
            names = numbers.names
            for key in self.study.vary:
                if key == SCALE:
                    found.setdefault(key, box.scale)
                elif (name := key.removeprefix("params.")) in names:
                    # A size that was not typed may come from an STL file, which keeps about seven digits.
                    typed_in = name in settings.pieces or name in settings.params
                    found.setdefault(key, names[name] if typed_in else float(f"{names[name]:.6g}"))
        errors = {**DEFAULT_TOLERANCE, **self._first_tolerance(), **self.study.tolerance}
        if errors["density"] > 1:  # in kg/m³, but it is varied as a share
            errors["density"] /= self.measurer.settings_for(self.measurer.base, {}).resolve()[0][
                "wood.density"
            ]
        found |= {f"tolerance.{name}": size for name, size in errors.items()}
        return {key: found[key] for key in self.study.vary}

    def _first_tolerance(self) -> Mapping[str, float]:
        """Return the errors that the study's first scenario sets."""
        if not self.study.subjects:
            return {}
        scenario = self.study.subjects[0].scenario
        numbers = self.measurer.settings_for(scenario.settings, {}).resolve()[1]
        return read_tolerance(scenario.tolerance, scenario.where.at("tolerance"), numbers)

    @contextmanager
    def counting(self, planned: int) -> Iterator[None]:
        """Report the candidates of a search or a grid to `progress`, but not the measurements after them."""
        self._planned = planned
        yield
        self._planned = len(self.seen)  # a search may need fewer than it was allowed
        self._report()
        self._planned = 0

    def _report(self) -> None:
        count = (len(self.seen), max(self._planned, len(self.seen)))
        if self._planned and count != self._reported:
            self._reported = count
            self.progress(*count)

    def evaluate(self, batch: Iterable[Mapping[str, float]], thorough: bool = False) -> list[Candidate]:
        """Measure each set of values. With `thorough`, keep measuring a candidate after it misses a
        requirement.
        """
        keys = [
            (thorough, tuple(without_noise(float(values[name])) for name in self.study.vary))
            for values in batch
        ]
        self.seen |= {key: self._cached[key] for key in keys if key in self._cached}
        if thorough and not self.study.subjects:  # then one that missed nothing has been measured in full
            quick = {key: self.seen.get((False, key[1])) for key in keys}
            self.seen |= {key: one for key, one in quick.items() if one and one.met}
        new = [key for key in dict.fromkeys(keys) if key not in self.seen]
        items = [FrozenMap(zip(self.study.vary, key[1], strict=True)) for key in new]
        job = replace(self.measurer, thorough=thorough)
        try:
            with closing(map_jobs(job, items, jobs=1, executor=self.executor)) as answers:
                for n, found in answers:
                    if isinstance(found, Exception):
                        raise_if_machine_failed(found)
                        raise SimulationError(
                            f"the candidate {items[n]} crashed: {found!r}.{self._how_to_resume()}"
                        ) from found
                    self.seen[new[n]] = found
                    self.cache.add([thorough, found.to_dict()])
                    self._report()
        except ExecutorError as error:
            raise ExecutorError(f"{error}{self._how_to_resume()}") from error
        return [self.seen[key] for key in keys]

    def _how_to_resume(self) -> str:
        return " Finished candidates are kept, and the same command goes on from them." * self.cache.is_whole

    def ranking(self, around: Mapping[str, float]) -> tuple[list[KeyInfluence], list[str]]:
        """Rank the keys by measuring each at both ends of its range, and warn of any that has no effect."""
        vary = self.study.vary
        ends = [{**around, key: end} for key, span in vary.items() for end in (span.low, span.high)]
        middle, *found = self.evaluate([around, *ends], thorough=True)
        ranking, warnings = [], []
        for n, key in enumerate(vary):
            group = found[2 * n : 2 * n + 2]
            if vary[key].low <= around[key] <= vary[key].high:
                group.append(middle)
            margin, odds, wood, slack, room, by_hand = (
                _spread(group, figure) for figure in ("margin", "odds", "wood", "slack", "room", "as_built")
            )
            outcomes = {(len(c.misses), *(m.verdict for m in c.scenarios.values())) for c in group}
            played = FrozenMap({figure: _spread(group, figure) for figure in self.study.selfplay_figures})
            places = FrozenMap({formula: _spread(group, formula) for formula in self.study.place_formulas})
            decides = len(outcomes) > 1
            ranking.append(
                KeyInfluence(key, margin, odds, wood, decides, played, slack, room, by_hand, places)
            )
            if key == "board.hole_depth" and not self._has_loose_holes(around):
                warnings.append(
                    f"{key} has no effect on how a pillar holds: "
                    "without board.hole_diameter, it is rigid at any depth."
                )
            elif (
                margin < 0.15
                and not any((odds, slack, room, by_hand, *played.values(), *places.values()))
                and len(outcomes) == 1
                and vary[key].low < vary[key].high
            ):
                warnings.append(
                    f"{key} has no effect on what stands here{', only on the wood' * bool(wood)}."
                )
        ranking.sort(
            key=lambda one: (
                one.odds,
                one.margin,
                one.slack,
                one.room,
                one.as_built,
                *one.places.values(),
                *one.selfplay.values(),
                one.decides,
                one.wood,
            ),
            reverse=True,
        )
        return ranking, warnings

    def _has_loose_holes(self, values: Mapping[str, float]) -> bool:
        """Whether any of the study's files gives its holes a diameter."""
        with suppress(InputError):
            owners = self.study.file_settings or [PieceSettings()]
            boxes = (self.measurer.settings_for(own, values).resolve()[0] for own in owners)
            return any(box["board.hole_diameter"] for box in boxes)
        return False


@contextmanager
def open_evaluator(
    study: Study,
    *,
    seed: int,
    jobs: int | None,
    executor: Executor | None,
    cache: PathLike | None,
    pieces: Pieces,
    changes: Mapping[str, Any] | None,
    progress: Progress | None,
) -> Iterator[Evaluator]:
    """Check the options, and yield an `Evaluator` whose worker processes end with the block."""
    seed = typed.whole(seed, Where(("seed",)), 0, 2**62)
    jobs = typed.jobs(jobs)
    # A scenario's parameter may be set from outside, though the study itself does not have it.
    inherited = {k: v for studied in study.subjects for k, v in studied.scenario.params.items()}
    whole = overridden(PieceSettings(params=FrozenMap(inherited)).then(study.settings), pieces, changes)
    params = {k: v for k, v in whole.params.items() if k in whole.origins}
    measurer = CandidateMeasurer(study, replace(whole, params=FrozenMap(params)), seed)
    _check_bots_are_affected(measurer)
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            executor = stack.enter_context(LocalPool(jobs))
        report = stack.enter_context(reporting(progress, study.evaluations))
        yield Evaluator(measurer, executor, cache, report)


def _check_bots_are_affected(measurer: CandidateMeasurer) -> None:
    """Refuse to aim at a figure of the bots' games if every candidate would play the same games."""
    study = measurer.study
    used = {f"params.{name}" for name in measurer.base.then(measurer.settings).pieces_only().params}
    aims = [aim.figure for aim in study.aims if aim.figure in STUDIED]
    if aims and all(key.startswith("params.") and key not in used for key in study.vary):
        raise study.where.at("vary").error(
            f"the study aims at {aims[0]}, a figure of the bots' games, but {listed(list(study.vary))} "
            "can change only the steps of a scenario. Vary a piece key, or aim at a scenario's figure."
        )


def _spread(group: Sequence[Candidate], figure: str) -> float:
    """Return the largest change of a measurement within any one scenario."""
    series = [[c.figure(figure) for c in group]]
    if figure != "wood" and figure not in STUDIED:
        names = {name for c in group for name in c.scenarios}
        series = [[c.scenarios[name].figure(figure) for c in group if name in c.scenarios] for name in names]
    known = [[value for value in values if value is not None] for values in series]
    return round(max((max(values) - min(values) for values in known if values), default=0.0), 3)


def _candidate(fields: Mapping[str, Any]) -> Candidate:
    """Rebuild a candidate from its JSON in the cache."""
    scenarios = {name: ScenarioMeasures.from_dict(found) for name, found in fields["scenarios"].items()}
    values = FrozenMap(fields["values"])
    played = FrozenMap({name: Estimate(e["mean"], *e["interval"]) for name, e in fields["selfplay"].items()})
    return Candidate(
        values, fields["wood"], FrozenMap(scenarios), tuple(fields["misses"]), fields["shortfall"], played
    )
