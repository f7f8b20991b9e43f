"""Fits the frictions and the saw's error in turn, and compares each table of readings with the result."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from ...model.results.calibration import ASKEW, PillarLean, SeenTilt
from ..stability.weakest import tilt_of
from . import explanations
from .askew_fit import ROUGH_CUT, Pillar, Tipping, fit_askew
from .friction_fit import Evidence, FrictionFit, Interval
from .readings import NO_FIT, Reading
from .structures import friction_of, slip_angle_of
from .tilt_table import TiltTable

MOST_REFINEMENTS = 3
MISMATCH = 0.7  # degrees between the margin that was fitted and that of a new build, which earn a warning


class JointFit:
    """`values` and `intervals` have every fitted key. An undecided key's value is only one of many that fit.

    A first fit of the frictions says which single pillars tip rather than slide. Those give the saw's error,
    which then widens the errors of structures with pillars in a second fit of the frictions.
    """

    def __init__(
        self, tables: Sequence[TiltTable], readings: Sequence[Reading], keys: Sequence[str], fit_saw: bool
    ) -> None:
        self.tables, self.readings, self.keys, self.fit_saw = tables, readings, keys, fit_saw
        self.values: dict[str, float] = {}
        self.intervals: dict[str, Interval] = {}
        self.leans: list[PillarLean] = []
        # For a single pillar's table: its tilt, and whether it fits.
        self._tipping: dict[int, tuple[float, bool]] = {}
        rough = self._fit_frictions(ROUGH_CUT if fit_saw else None)
        self._frictions = self._fit_frictions(self._fit_askew(rough.best.tolist()) if fit_saw else None)
        for n, key in enumerate(keys):
            low, high, disputed = self._frictions.interval(n)
            self.values[key] = round(friction_of(self._frictions.best[n]), 3)
            ends = (None if end is None else round(friction_of(end), 3) for end in (low, high))
            self.intervals[key] = Interval(next(ends), next(ends), disputed)

    def shown_by(self, key: str) -> bool:
        """Whether any table that fits depends on this key at all."""
        if key == ASKEW:
            return any(fits for _, fits in self._tipping.values())
        tables = (table for index, table in enumerate(self.tables) if self._fits(index))
        return any(self.keys.index(key) in table.curves for table in tables)

    def compared(self, index: int, number: int, warnings: list[str]) -> SeenTilt:
        """One table beside the margin of its scenario when that is built with the fitted frictions."""
        table, reading = self.tables[index], self.readings[index]
        seen = table.structure.seen
        failure = table.structure.rebuilt({key: self.values[key] for key in self.keys})
        predicted, fitted = tilt_of(failure), float(table(self._frictions.best))
        fits = self._fits(index)
        if fits and abs(predicted - fitted) > MISMATCH:
            warnings.append(
                f"seen {number} gives way at {predicted:.1f}° when built with the fitted frictions, but "
                f"the fit counted on {fitted:.1f}°. Use a simpler structure"
            )
        if index in self._tipping:
            predicted = self._tipping[index][0]
        return SeenTilt(
            number=number,
            scenario=seen.name,
            label=seen.label,
            toward=seen.toward,
            tilt=seen.tilts,
            left_out=reading.left_out,
            mean=round(reading.mean, 2),
            error=round(reading.error, 2),
            predicted=round(predicted, 2),
            mode=failure.mode if failure else None,
            fits=fits,
            problem=None if fits else explanations.why_no_fit(table, reading, predicted, self.fit_saw),
        )

    def _fits(self, index: int) -> bool:
        return self._tipping[index][1] if index in self._tipping else self._frictions.misfits[index] < NO_FIT

    def _fit_frictions(self, askew: float | None) -> FrictionFit:
        """Fit them with this saw's error, or else with that of each scenario's `[tolerance]`."""
        # A wrong diameter shifts every pillar's tilt alike, so together they count as one table.
        pillars = sum(table.structure.usually_tips for table in self.tables)
        evidence = []
        for table, reading in zip(self.tables, self.readings, strict=True):
            weight = 1 / pillars if table.structure.usually_tips else 1.0
            evidence.append(
                Evidence(table, reading, table.structure.askew if askew is None else askew, weight)
            )
        box = self.tables[0].structure.box
        given = [slip_angle_of(box[key]) for key in self.keys]
        fit = FrictionFit(evidence, given)
        for _ in range(MOST_REFINEMENTS):
            if not sum(table.refine(fit.best) for table in self.tables):
                break
            fit = FrictionFit(evidence, given)
        return fit

    def _fit_askew(self, slip_angles: Sequence[float]) -> float:
        """Fit the saw's error, and return it, or an assumed one if the pillars set it no upper limit."""
        groups: dict[tuple[object, str], list[Tipping]] = defaultdict(list)  # by scenario and label
        for index, (table, reading) in enumerate(zip(self.tables, self.readings, strict=True)):
            seen = table.structure.seen
            if table.structure.pillar_tips(slip_angles):
                group = groups[seen.scenario.where.parts or id(seen.scenario), seen.label]
                group.append(Tipping(index, seen.toward, table.ceiling, reading))
        pillars = [Pillar(group) for group in groups.values()]
        askew, (low, high, _) = fit_askew(pillars)
        self.values[ASKEW] = round(askew, 2)
        self.intervals[ASKEW] = Interval(low and round(low, 2), high and round(high, 2))
        for pillar, group in zip(pillars, groups.values(), strict=True):
            size, direction = pillar.lean(askew)
            for tipping in group:
                self._tipping[tipping.number] = float(tipping.tilt(size, direction)), tipping in pillar.tables
            if len({tipping.toward for tipping in pillar.tables}) >= 3:  # fewer do not show the whole lean
                seen = self.tables[group[0].number].structure.seen
                toward = float(round(math.degrees(direction)) % 360)
                self.leans.append(PillarLean(seen.name, seen.label, round(size, 2), toward))
        return ROUGH_CUT if high is None else askew
