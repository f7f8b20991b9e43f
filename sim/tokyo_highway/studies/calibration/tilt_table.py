"""A structure's margin for all values of the fitted frictions, interpolated between a few dozen margins.

A margin never falls as a friction rises. Mostly one joint slips alone, and then the margin is the least of
one curve for each friction. Where joints of different frictions share a load, a grid is used as well.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from ..stability.weakest import tilt_of
from .readings import NO_FIT, Reading
from .structures import HIGHEST, LOWEST, Structure

PRECISION = 0.04  # degrees, of an interpolated margin
ROUGH_PRECISION = 0.2  # degrees; a margin that is simulated is itself no finer
SHARING = 0.5  # degrees by which a margin must lie under all its curves, for a grid to be needed
FINEST, WIDEST = 0.15, 9.0  # degrees of slip angle between two points of a curve
GRID_POINTS, SIMULATED_GRID_POINTS = 220, 9  # of the grid, before it is refined
AROUND = 4.0  # degrees of slip angle on either side of a point at which statics refines the grid


class TiltTable:
    """Call it with an array whose last axis holds a slip angle for each of the structure's `keys`."""

    def __init__(self, structure: Structure, reading: Reading) -> None:
        self.structure = structure
        self.at_best = structure.failure([HIGHEST] * len(structure.keys))  # with all the grip that there is
        self.ceiling = tilt_of(self.at_best)
        reach = 3.0 + reading.error * NO_FIT**0.5
        seen = min(reading.mean, self.ceiling)
        self._near = (seen - reach, seen + reach)  # only these tilts need be exact
        curves = {n: self._curve(n) for n in range(len(structure.keys))}
        self.curves = {n: c for n, c in curves.items() if c[1][0] < self.ceiling - 2 * self._precision}
        self._nodes: list[set[float]] = []
        self._grid: Callable[[np.ndarray], np.ndarray] | None = None
        if len(self.curves) > 1 and self._shares_load(seen):
            points = SIMULATED_GRID_POINTS if structure.simulated else GRID_POINTS
            count = max(2, round(points ** (1 / len(self.curves))))
            # Half of the nodes lie where the curves rise through the readings, and the rest above.
            tilts = np.linspace(*self._near, count // 2 + 1) if count > 3 else self._near[:1]
            for rising in zip(*(self._needed(float(tilt)) for tilt in tilts), strict=True):
                above = np.linspace(rising[-1], HIGHEST, count - len(set(rising)) + 1)
                self._nodes.append({LOWEST, *rising, *above.tolist()})
            self._fill_grid()

    def __call__(self, slip_angles: np.ndarray) -> np.ndarray:
        tilts = np.full(slip_angles.shape[:-1], self.ceiling)
        for n, curve in self.curves.items():
            tilts = np.minimum(tilts, np.interp(slip_angles[..., n], *curve))
        if self._grid:
            tilts = np.minimum(tilts, self._grid(slip_angles[..., list(self.curves)]).reshape(tilts.shape))
        return tilts

    def refine(self, slip_angles: np.ndarray) -> bool:
        """Add these slip angles to the grid if it is wrong there, and say whether it was."""
        if not self._nodes:
            return False
        margin = self._margin({n: float(slip_angles[n]) for n in self.curves})
        if abs(margin - float(self(slip_angles))) <= self._precision:
            return False
        steps = [0.0] if self.structure.simulated or len(self.curves) > 2 else [-AROUND, 0.0, AROUND]
        for nodes, n in zip(self._nodes, self.curves, strict=True):
            nodes.update(np.clip(slip_angles[n] + steps, LOWEST, HIGHEST).tolist())
        self._fill_grid()
        return True

    @property
    def _precision(self) -> float:
        return ROUGH_PRECISION if self.structure.simulated else PRECISION

    def _margin(self, slip_angles: dict[int, float]) -> float:
        """The margin with these slip angles, by the key's number, and the highest for all other keys."""
        angles = [slip_angles.get(n, HIGHEST) for n in range(len(self.structure.keys))]
        return tilt_of(self.structure.failure(angles))

    def _curve(self, key: int) -> tuple[np.ndarray, np.ndarray]:
        """Slip angles of one key and the margin at each, with more points where the curve bends."""
        points = {angle: self._margin({key: angle}) for angle in (LOWEST, HIGHEST)}
        spans = [(LOWEST, HIGHEST)]
        while spans:
            low, high = spans.pop()
            flat = points[high] - points[low] < self._precision
            far = points[high] < self._near[0] or points[low] > self._near[1]
            if flat or far or high - low < FINEST:
                continue
            middle = (low + high) / 2
            points[middle] = self._margin({key: middle})
            bend = abs(points[middle] - (points[low] + points[high]) / 2)
            if bend > self._precision or high - low > 2 * WIDEST:
                spans += [(low, middle), (middle, high)]
        angles = sorted(points)
        return np.array(angles), np.maximum.accumulate([min(points[a], self.ceiling) for a in angles])

    def _needed(self, tilt: float) -> list[float]:
        """For each key with a curve, the least slip angle with which the structure survives a tilt."""
        tilt = min(tilt, self.ceiling - SHARING)
        return [float(np.interp(tilt, tilts, angles)) for angles, tilts in self.curves.values()]

    def _shares_load(self, seen: float) -> bool:
        """Whether it gives way too early when every friction is only just enough by its own curve."""
        for tilt in (seen - 2, seen, seen + 2):
            angles = dict(zip(self.curves, self._needed(tilt), strict=True))
            by_curves = min(np.interp(angles[n], *curve) for n, curve in self.curves.items())
            if self._margin(angles) < by_curves - SHARING:
                return True
        return False

    def _fill_grid(self) -> None:
        axes = [sorted(nodes) for nodes in self._nodes]
        margins = [self._margin(dict(zip(self.curves, at, strict=True))) for at in itertools.product(*axes)]
        self._grid = RegularGridInterpolator(axes, np.reshape(margins, [len(axis) for axis in axes]))
