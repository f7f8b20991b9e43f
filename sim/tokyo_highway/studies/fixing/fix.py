"""Find the smallest changes that make a structure stand, or give it more margin."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...files import disk, values
from ...files.editing import document as editing
from ...files.loading import Pieces, as_kind, overridden
from ...files.mesh_paths import saved_steps
from ...files.overwriting import check_same_kind, input_files
from ...files.piece_sets import piece_set_of
from ...files.scenarios import Scenario
from ...model import limits
from ...model.errors import InputError, Where
from ...model.frozen import FrozenMap, changed, thaw
from ...model.results.fix import Fix, FixData, Steps
from ...progress import Progress, reporting
from ...statics.island import islands
from ...views.fix import change_words, describe_fix
from ...views.tabular import Tables, Tabular, table_of
from ...views.text import close_call_words
from .counterweights import lightest_counterweight
from .problem import Mended, Problem
from .shifts import smallest_shift

MARGIN = 1.0  # degrees, by default
MOST_SHIFTS, MOST_COUNTERWEIGHTS = 4, 2  # that are listed
MOST_CHANGES = 4  # in one fix
FURTHER = 3.0  # times the least shift so far, up to which other pieces are tried


@dataclass(frozen=True)
class FixResult(FixData, Tabular):
    """The fixes that were found. It has the fields of `highway fix --json`, and prints as its report."""

    _given: Scenario = field(repr=False, compare=False)  # with the overrides in its settings
    _content: bytes = field(repr=False, compare=False)  # of its file, if it has one
    _inputs: tuple[str, ...] = field(repr=False, compare=False)

    def scenario(self, number: int = 1) -> Scenario:
        """The scenario with the fix that has this number in the report. An `[expect]` becomes "stands"."""
        if not self.fixes:
            raise InputError("there is no fix, so there is no mended scenario.")
        given, found = (
            self._given,
            self.fixes[values.whole(number, Where(("number",)), 1, len(self.fixes)) - 1],
        )
        return Scenario(
            found.steps,
            title=given.title,
            pieces=piece_set_of(given.settings),
            eliminations=given.eliminations,
            expect={"verdict": "stands"} if given.expect else None,
            tolerance=given.tolerance,
        )

    def save(self, path: disk.PathLike, number: int = 1) -> None:
        """Write the mended scenario. All else stays as it is in the given file, comments included."""
        mended, target = self.scenario(number), Path(path)
        disk.check_distinct([path], self._inputs)
        check_same_kind(path, Scenario.noun)
        if not self._content or editing.is_json(self._content) != (target.suffix.lower() == ".json"):
            return mended.save(path)
        table = editing.with_settings(
            disk.parse_table(self._content, "", Where()), self._given.settings, target
        )
        table["steps"] = saved_steps(mended.steps, target)
        table |= {"expect": thaw(mended.expect)} if mended.expect else {}
        return disk.write_bytes(path, editing.edited(self._content, table))

    def _tables(self) -> Tables:
        return {"fixes": lambda: table_of(self.fixes, "kind", "piece", "margin", "words")}

    def __str__(self) -> str:
        return describe_fix(self)


def fix(
    scenario: Scenario | disk.PathLike,
    *,
    margin: float | str = MARGIN,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> FixResult:
    """Find the smallest changes with which a scenario stands, and survives a tilt of `margin` degrees.

    A change shifts one piece, or adds a counterweight from the box. Each fix is checked by running it.
    `pieces` and `set` are as for `run`. `progress(done, total)` counts the pieces that were tried, and is
    also called every two seconds. An exception that it raises cancels the job.
    """
    wanted = values.Numbers().one(margin, Where(("margin",)), (0.0, 89.0), "degrees")
    loaded = as_kind(Scenario, scenario, pieces=pieces, changes=set)
    settings = overridden(loaded.settings, pieces, set)
    source = Path(*loaded.where.parts[:1])
    content = disk.read_bytes(source, limits.FILE_BYTES, loaded.where) if source.is_file() else b""
    with reporting(progress, 1) as report:
        problem = Problem(loaded, settings, wanted)
        chains = [] if problem.is_solved else _chains(problem, MOST_CHANGES, report)
    ground = "board" if problem.plan.box.has_board else "table"
    warnings = list(problem.given.warnings)
    if problem.is_solved and problem.given.close:
        warnings.append(f"whether it stands is {close_call_words(problem.given.close_calls)}")
    if problem.gave_up:
        warnings.append("some changes were not tried, because each attempt needs a long simulation")
    return FixResult(
        title=loaded.title,
        verdict=str(problem.given.verdict),
        margin=problem.margin,
        wanted=wanted,
        needed=not problem.is_solved,
        fixes=tuple(
            Fix(
                tuple(one.change for one in chain),
                " Then: ".join(change_words(one.change, ground) for one in chain),
                *(chain[-1].margin, chain[-1].steps, chain[-1].end),
            )
            for chain in chains
        ),
        tried=() if problem.is_solved else tuple(problem.suspects),
        warnings=tuple(warnings),
        _given=changed(loaded, settings=settings),
        _content=content,
        _inputs=tuple(
            str(Path(one).absolute()) for given in (loaded, pieces, set) for one in input_files(given)
        ),
    )


def _chains(problem: Problem, most: int, report: Progress) -> list[list[Mended]]:
    """The single changes that solve a problem. If none does, one for its first trouble, and then the rest."""
    if found := _single_changes(problem, report):
        return [[one] for one in found]
    part, later = (None, ()) if problem.gave_up else _first_trouble(problem)
    for first in _single_changes(part, report)[:1] if part and most > 1 else ():
        steps = (*first.steps, *later)
        rest = Problem(
            changed(problem.scenario, steps=steps, expect=FrozenMap()), problem.settings, problem.wanted
        )
        if not rest.is_solved:
            return [[first, *chain] for chain in _chains(rest, most - 1, report)[:1]]
        if confirmed := problem.confirmed(steps):
            return [[Mended(first.change, steps, *confirmed)]]
    return []


def _first_trouble(problem: Problem) -> tuple[Problem | None, Steps]:
    """A smaller problem, and the steps that it leaves out: up to the fall, or only the weakest island."""
    end = problem.failing_step + 1 if problem.build.failure else len(problem.steps)
    start = changed(problem.scenario, steps=problem.steps[:end], expect=FrozenMap())
    focus = tuple(problem.suspects)
    if end == len(problem.steps) and len(list(islands(problem.build.position))) == 1:
        return None, ()
    wanted = problem.wanted if end == len(problem.steps) else min(problem.wanted, MARGIN)
    return Problem(start, problem.settings, wanted, focus), problem.steps[end:]


def _single_changes(problem: Problem, report: Progress) -> list[Mended]:
    """Shifts, the shortest first; and then counterweights, the lightest first."""
    shifts: list[Mended] = []
    weights: list[Mended] = []
    for done, piece in enumerate(problem.suspects, 1):
        longest = min(
            (FURTHER * (one.change.mm or 0) + problem.plan.box.diameter for one in shifts), default=math.inf
        )
        shifts += filter(None, [smallest_shift(problem, piece, longest)])
        if len(weights) < MOST_COUNTERWEIGHTS:
            weights += filter(None, [lightest_counterweight(problem, piece)])
        report(done, len(problem.suspects))
    shifts.sort(key=lambda one: one.change.mm or 0.0)
    weights.sort(key=lambda one: one.change.grams or 0.0)
    return shifts[:MOST_SHIFTS] + weights
