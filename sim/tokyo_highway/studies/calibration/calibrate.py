"""`calibrate`: the frictions and the saw's error that explain the tilts which a user measured."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...files import disk
from ...files.calibrations import Calibration, scenario_settings
from ...files.loading import Pieces, as_kind, overridden
from ...files.overwriting import check_same_kind, input_files
from ...files.piece_sets import PieceSet, piece_set_of
from ...files.scenarios import Scenario
from ...files.settings import PieceSettings
from ...model.errors import InputError, Where
from ...model.frozen import FrozenMap
from ...model.results.calibration import ASKEW, CalibrationData
from ...progress import Progress, reporting
from ...views.calibration import (
    calibration_answer,
    calibration_tables,
    describe_calibration,
    piece_set_comments,
    seen_rows,
)
from ...views.plottable import Plotted, Reported
from ...views.report import Report, ReportTable, assumed_pieces
from ...views.tabular import Tables, Tabular
from ...views.text import listed
from ..command_lines import command_line
from . import explanations
from .joint_fit import JointFit
from .readings import TIPPING_ERRORS, USUAL_ERRORS, Reading, check_one_group, summarise
from .structures import Structure
from .tilt_table import TiltTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PORTRAITS = 6


@dataclass(frozen=True)
class CalibrationResult(CalibrationData, Plotted, Reported, Tabular):
    """The fitted values. It has the fields of `highway calibrate --json`, and prints as its report.

    `piece_set` has the frictions that the readings decide, and the user's other values. It is None if the
    readings decide no key.
    """

    piece_set: PieceSet | None
    _inputs: tuple[str, ...] = field(repr=False)
    _structures: Mapping[str, tuple[Scenario, PieceSet]] = field(repr=False, compare=False)  # as fitted
    _command: str = field(repr=False, compare=False)

    def _report(self) -> Report:
        from ..illustrations import first_collapse, scenario_collapse, scenario_portrait

        shown = list(self._structures.items())[:MOST_PORTRAITS]
        portraits = [one for name, own in shown for one in scenario_portrait(name, "", *own)]
        return Report(
            title=self.title or "A calibration of the pieces",
            answer=calibration_answer(self),
            warnings=self.warnings,
            plots=[self._figure()],
            about_plots="The readings against the tilts that the fitted values predict.",
            portraits=portraits,
            collapse=first_collapse(scenario_collapse(name, *own) for name, own in shown),
            tables=[ReportTable("The readings", seen_rows(self))],
            assumptions=[
                "The readings are taken to be of structures that were built as their files say.",
                *assumed_pieces(one.position.box for one in portraits),
            ],
            command=self._command,
        )

    def save(self, path: disk.PathLike) -> None:
        """Write the piece set, with the intervals as comments. It replaces no input, and only a piece set."""
        if self.piece_set is None:
            raise InputError(f"{path} was not written, because the readings decide no key.")
        disk.check_distinct([path], self._inputs)
        check_same_kind(path, PieceSet.noun)
        if Path(path).suffix.lower() == ".json":
            self.piece_set.save(path)
        else:
            disk.write_bytes(
                path, (piece_set_comments(self) + disk.as_toml(self.piece_set.to_table(path))).encode()
            )

    def _tables(self) -> Tables:
        return calibration_tables(self)

    def _figure(self) -> Figure:
        from ...views.calibration_plot import plot_calibration

        return plot_calibration(self)

    def __str__(self) -> str:
        return describe_calibration(self)


def calibrate(
    calibration: Calibration | disk.PathLike,
    *,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> CalibrationResult:
    """Fit frictions, and the saw's error, to the tilts at which real structures gave way.

    A key that the readings do not decide is None in `best`. A table of readings that fits no value is
    reported, and has no effect on the fit. `pieces` and `set` are as for `run`, and give the values that
    are not fitted. `progress(done, total)` counts the tables and then the fit, and is also called every two
    seconds. An exception that it raises cancels the job.
    """
    loaded = as_kind(Calibration, calibration, pieces=pieces, changes=set)
    numbers, warnings = explanations.filled_tables(loaded)
    for n in numbers:
        check_one_group(loaded.seen[n].tilts, loaded.seen[n].where.at("tilt"))
    settings = scenario_settings(loaded, partial(overridden, pieces=pieces, changes=set))
    keys = [key for key in loaded.fit if key != ASKEW]
    with reporting(progress, len(numbers) + 1) as report:
        structures = [Structure(loaded.seen[n], settings[n], keys) for n in numbers]
        readings, tables = _readings(structures), list[TiltTable]()
        for structure, reading in zip(structures, readings, strict=True):
            tables.append(TiltTable(structure, reading))
            report(len(tables), len(numbers) + 1)
        fit = JointFit(tables, readings, keys, ASKEW in loaded.fit)
        seen = tuple(fit.compared(index, n + 1, warnings) for index, n in enumerate(numbers))
        report(len(numbers) + 1, len(numbers) + 1)
    warnings += explanations.pillar_size_warning(seen, structures)
    best = {key: fit.values[key] if fit.intervals[key].decided else None for key in loaded.fit}
    undecided = {key: explanations.why_undecided(key, fit.intervals[key], fit.shown_by(key)) for key in best}
    frictions = {key: value for key, value in best.items() if value is not None and key != ASKEW}
    kept = _users_values([settings[n] for n in numbers]).changed(frictions, Where(("fit",))).pieces_only()
    written = kept.resolve()[0]
    for key in keys:
        if best[key] is None:
            warnings += explanations.kept_value_warning(key, written[key], fit.intervals[key])
    decided = [key for key, value in best.items() if value is not None]
    title = f"{loaded.title or 'Calibration'}: fitted {listed(decided)}"[-500:]
    return CalibrationResult(
        title=loaded.title,
        best=FrozenMap(best),
        intervals=FrozenMap({key: fit.intervals[key][:2] for key in loaded.fit}),
        undecided=FrozenMap({key: why for key, why in undecided.items() if best[key] is None}),
        seen=seen,
        pillars=tuple(fit.leans),
        warnings=tuple(warnings),
        piece_set=PieceSet(kept.pieces, params=kept.params, title=title) if decided else None,
        _structures={
            one.seen.name: (one.seen.scenario, piece_set_of(one.settings.changed(frictions, Where())))
            for one in structures
        },
        _command=command_line("calibrate", loaded, calibrate, pieces=pieces, set=set),
        _inputs=tuple(
            str(Path(file).absolute()) for given in (loaded, pieces, set) for file in input_files(given)
        ),
    )


def _readings(structures: Sequence[Structure]) -> list[Reading]:
    """Single pillars that tip are averaged apart from the rest, because they scatter less."""
    tipping = [s for s in structures if s.usually_tips]
    others = [s for s in structures if s not in tipping]
    found: dict[Structure, Reading] = {}
    for group, errors in ((tipping, TIPPING_ERRORS), (others, USUAL_ERRORS)):
        found |= zip(group, summarise([s.seen.tilts for s in group], errors), strict=True)
    return [found[structure] for structure in structures]


def _users_values(settings: Sequence[PieceSettings]) -> PieceSettings:
    """The piece keys that every scenario has, as they were typed, except those whose values differ."""
    first = settings[0]
    boxes = [each.resolve()[0].values for each in settings]
    shared = {
        key: typed
        for key, typed in first.pieces.items()
        if all(each.pieces.get(key) == typed for each in settings)
        and all(box.get(key) == boxes[0].get(key) for box in boxes)
    }
    return PieceSettings(FrozenMap(shared), first.params, first.origins)
