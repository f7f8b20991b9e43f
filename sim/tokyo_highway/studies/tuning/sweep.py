"""Measures a grid of values for one or two of a study's keys."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...files import values
from ...files.disk import PathLike
from ...files.loading import Pieces, as_kind
from ...files.piece_keys import without_noise
from ...files.scenarios import Scenario
from ...files.studies import Study
from ...files.study_reader import Range
from ...files.study_tables import FIGURES
from ...files.sweep_ranges import study_varying
from ...model.errors import Where, choices, quoted
from ...model.results.tuning import SweepData
from ...progress import Progress
from ...views.candidate_tables import sweep_tables
from ...views.plottable import Plotted, Reported
from ...views.report import Report, ReportTable
from ...views.tabular import Tables, Tabular
from ...views.tuning import describe_sweep, sweep_answer, sweep_extremes, sweep_legend, sweep_rows
from ..command_lines import command_line
from .candidates import CandidateMeasurer
from .evaluator import open_evaluator
from .search import value_at

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class SweepResult(SweepData, Plotted, Reported, Tabular):
    """A grid of candidates. It has the fields of `highway sweep --json`, and prints as its report."""

    _measurer: CandidateMeasurer = field(repr=False, compare=False)
    _command: str = field(repr=False, compare=False)

    def _report(self) -> Report:
        from . import illustrations

        ends = sweep_extremes(self) or self.points[:1]
        named = dict(zip((f"least {self.figure}", f"greatest {self.figure}"), ends, strict=False))
        portraits = illustrations.portraits(self._measurer, named)
        return Report(
            title=self.title or "A sweep of the pieces",
            answer=sweep_answer(self),
            warnings=self.warnings,
            plots=[self._figure()],
            about_plots="Every piece set was measured with the same random errors.",
            portraits=portraits,
            collapse=illustrations.collapse(self._measurer, ends[0]),
            tables=[ReportTable(sweep_legend(self), sweep_rows(self))],
            assumptions=illustrations.assumptions(self._measurer, portraits),
            command=self._command,
        )

    def csv(self, path: PathLike | None = None, table: str | None = None) -> str:
        """One of the `tables` as CSV, which is returned even if it is also saved at `path`."""
        if path is not None:
            super().csv(path, table)
        return super().csv(None, table)

    def _tables(self) -> Tables:
        return sweep_tables(self)

    def _figure(self) -> Figure:
        from ...views.tuning_plots import plot_sweep

        return plot_sweep(self)

    def __str__(self) -> str:
        return describe_sweep(self)


def sweep(
    study: Study | Scenario | PathLike,
    *,
    vary: Mapping[str, Mapping[str, Any] | str] | None = None,
    keys: Sequence[str] | None = None,
    points: int = 9,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Measure a grid of `points` values for each of one or two `keys`, by default the study's first two.

    Its other keys stay as the files have them. The other options are as for `tune`.

    With `vary`, `study` is a scenario. Each range is as in a study, such as `{"min": 8, "max": 14}`, or as
    on the command line, such as "8:14" or "8,10,12".
    """
    if vary is not None:
        study = study_varying(study, vary, pieces, set)
        keys = keys or list(study.vary)
    study = as_kind(Study, study, pieces=pieces, changes=set)
    where = Where(("keys",))
    chosen = list(dict.fromkeys([keys] if isinstance(keys, str) else keys or list(study.vary)[:2]))
    for key in values.items(chosen, where, 2, "keys"):
        if key not in study.vary:
            raise where.error(f"the study does not vary {quoted(key)}. {choices(key, study.vary)}")
    points = values.whole(points, Where(("points",)), 2, 100)
    axes = [_axis(study.vary[key], points) for key in chosen]
    options: dict[str, Any] = {
        "seed": seed,
        "jobs": jobs,
        "executor": executor,
        "cache": cache,
        "pieces": pieces,
    }
    with open_evaluator(study, changes=set, progress=progress, **options) as evaluator:
        start = evaluator.start
        grid = [{**start, **dict(zip(chosen, point, strict=True))} for point in itertools.product(*axes)]
        with evaluator.counting(len(grid)):
            found = evaluator.evaluate(grid, thorough=True)
        # While one key is ranked, the others are held at the files' values, or as near as the grid comes.
        held = {key: min(max(start[key], axis[0]), axis[-1]) for key, axis in zip(chosen, axes, strict=True)}
        ranking, warnings = evaluator.ranking({**start, **held})
        warnings += [*_grid_warnings(evaluator.measurer, grid, chosen), *evaluator.cache.warnings]
    named = (name for name in FIGURES if any(evaluator.measurer.needs(s, name) for s in study.subjects))
    figure = "odds" if any(point.figure("odds") is not None for point in found) else next(named, "margin")
    figure = next((aim.figure for aim in study.aims if aim.figure in study.place_formulas), figure)
    figure = next(iter(study.selfplay_figures), figure)
    ranges = [f"{key}={_range_words(span)}" for key, span in study.vary.items()] if vary else None
    flags = {"vary": ranges, "key": None if vary else keys, "points": points, "seed": seed}
    command = command_line(
        "sweep", study.documents[0] if vary else study, sweep, **flags, pieces=pieces, set=set
    )
    fields = (study.title, tuple(chosen), figure, tuple(found), tuple(ranking), tuple(warnings))
    return SweepResult(*fields, evaluator.measurer, command)


def _range_words(span: Range) -> str:
    """A range as `--vary` takes it."""
    return ",".join(f"{value:g}" for value in span.choices) or f"{span.low:g}:{span.high:g}"


def _grid_warnings(
    measurer: CandidateMeasurer, grid: Sequence[Mapping[str, float]], keys: Sequence[str]
) -> list[str]:
    """Each problem with the grid's piece sets once, with the values for which it arises."""
    problems: dict[str, tuple[str, list[Mapping[str, float]]]] = {}
    for point in grid:
        for warning in measurer.warnings(point):
            without_numbers = re.sub(r"\d[\d.]*", "", warning)
            problems.setdefault(without_numbers, (warning, []))[1].append(point)
    warnings = []
    for first, affected in problems.values():
        spans = []
        for key in keys:
            low, high = min(point[key] for point in affected), max(point[key] for point in affected)
            spans.append(f"{key} = {low:g}" if low == high else f"{key} from {low:g} to {high:g}")
        example = ", for example" if len(affected) > 1 else ""
        warnings.append(f"At {len(affected)} of {len(grid)} points ({', '.join(spans)}){example}: {first}")
    return warnings


def _axis(span: Range, points: int) -> list[float]:
    """The values of one key in the grid, in rising order."""
    found = span.choices or [value_at(span, n / (points - 1)) for n in range(points)]
    return sorted({without_noise(value) for value in found})
