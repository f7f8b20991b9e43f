"""Fits slip angles to readings by least squares, with a profile-likelihood interval for each.

A margin is the least of several ways to fail, so the misfit has plateaus on which a gradient says nothing.
The search therefore scans the whole range of one key at a time, from several starts.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...progress import beat
from .readings import CHI_SQUARE_95, LEVEL_ERROR, NO_FIT, WORN_EDGES, Reading
from .structures import HIGHEST, LOWEST
from .tilt_table import TiltTable

COARSE = np.linspace(LOWEST, HIGHEST, 71)  # slip angles, a degree apart
NEARBY = np.linspace(-1.0, 1.0, 41)  # degrees around the best of those
MOST_SWEEPS = 12
TIE_BREAK = 1e-6  # misfit for each degree from the piece set's value, which so wins on a plateau


class Evidence(NamedTuple):
    """One `[[seen]]` table, with the margins that it is compared with."""

    table: TiltTable
    reading: Reading
    askew: float  # degrees; the standard deviation of the saw's error
    weight: float = 1.0  # less than 1 if other tables share its errors

    def misfit(self, slip_angles: np.ndarray) -> np.ndarray:
        """The square of the error in standard errors, up to `NO_FIT`, so that a wrong reading cannot pull."""
        structure, (mean, error, _) = self.table.structure, self.reading
        saw = self.askew**2 / 2  # the variance of one end's slope in any one direction
        variance = error**2 + saw * structure.rests_on_pillars
        tilts = self.table(slip_angles)
        misfit = (tilts - mean) ** 2 / variance
        if self.table.at_best and self.table.at_best.mode == "tips":
            # If it had not slid by then, it may have tipped earlier or later than perfect pieces do.
            variance += WORN_EDGES**2 + saw * structure.has_free_pillar
            not_slid = np.maximum(0.0, min(mean, self.table.ceiling) - tilts) ** 2 / error**2
            misfit = np.minimum(misfit, (self.table.ceiling - mean) ** 2 / variance + not_slid)
        return np.asarray(np.minimum(misfit, NO_FIT))


class Interval(NamedTuple):
    """The values that the readings allow. An end is None where they set no limit."""

    low: float | None
    high: float | None
    disputed: bool = False  # whether it spans values that each fit only if other tables are left out

    @property
    def decided(self) -> bool:
        return self.low is not None and self.high is not None and not self.disputed


class FrictionFit:
    """The slip angles that fit best. Among equally good ones, they are the nearest to `given`."""

    def __init__(self, evidence: Sequence[Evidence], given: Sequence[float]) -> None:
        self.evidence, self.given = evidence, np.clip(given, LOWEST, HIGHEST)
        self._keys = range(len(given))
        starts = np.array([self.given, np.full(len(given), HIGHEST)])
        found = self._descend(starts, self._keys)
        for key in self._keys:  # holding each key at each value gets past every plateau
            best = found[self._cost(found).argmin()]
            profile = self._profile(best, key, COARSE)
            found = self._descend(np.array([best, profile[self._cost(profile).argmin()]]), self._keys)
        self.best = found[self._cost(found).argmin()]
        self.misfits = [float(each.misfit(self.best)) for each in evidence]

    def interval(self, key: int) -> Interval:
        """The slip angles of one key at which the misfit, with the other keys fitted again, is near its
        least. It is widened where the tables disagree more than their errors explain.
        """
        most = float(self._misfit(self.best)) + min(CHI_SQUARE_95 * self._disagreement(key), 0.75 * NO_FIT)

        def allowed(angles: np.ndarray) -> np.ndarray:
            points = self._profile(self.best, key, np.clip(angles, LOWEST, HIGHEST))
            return np.asarray(points[self._misfit(points) <= most])

        best = float(self.best[key])
        points = np.vstack([self.best, allowed(COARSE)])
        angles = np.sort(points[:, key])
        left_out = np.array([each.misfit(points) >= NO_FIT for each in self.evidence])
        disputed = bool((np.diff(angles) > 1.5).any() and (left_out != left_out[:, :1]).any())
        angles = np.append(angles, allowed(np.concatenate([angles[0] + NEARBY, angles[-1] + NEARBY]))[:, key])
        least_width = math.sqrt(CHI_SQUARE_95) * LEVEL_ERROR  # one level's error is in every table
        low, high = min(angles.min(), best - least_width), max(angles.max(), best + least_width)
        if angles.max() >= HIGHEST:  # on a plateau, the best value is no centre to widen around
            low = angles.min()
        return Interval(
            float(low) if low > LOWEST else None, float(high) if high < HIGHEST else None, disputed
        )

    def _disagreement(self, key: int) -> float:
        """The misfit per degree of freedom of the tables that this key limits, and at least 1."""
        lower = self.best.copy()
        lower[key] = max(LOWEST, lower[key] - 1)
        misfits = [
            misfit
            for misfit, each in zip(self.misfits, self.evidence, strict=True)
            if misfit < NO_FIT and each.table(self.best) - each.table(lower) > 0.1
        ]
        return max(1.0, sum(misfits) / max(1, len(misfits) - 1))

    def _misfit(self, points: np.ndarray, key: int | None = None) -> np.ndarray:
        """The misfit of all tables, or of those that depend on one key."""
        concerned = (each for each in self.evidence if key is None or key in each.table.curves)
        return sum((each.weight * each.misfit(points) for each in concerned), np.zeros(points.shape[:-1]))

    def _cost(self, points: np.ndarray, key: int | None = None) -> np.ndarray:
        return np.asarray(self._misfit(points, key) + TIE_BREAK * np.abs(points - self.given).sum(axis=-1))

    def _profile(self, best: np.ndarray, key: int, angles: np.ndarray) -> np.ndarray:
        """For each of these slip angles of one key, the point with the best values of the others."""
        starts = np.array([[best] * len(angles), np.full((len(angles), len(best)), HIGHEST)])
        starts[..., key] = angles
        found = self._descend(starts.reshape(-1, len(best)), [n for n in self._keys if n != key])
        found = found.reshape(starts.shape)
        return np.asarray(found[self._cost(found).argmin(axis=0), np.arange(len(angles))])

    def _descend(self, starts: np.ndarray, keys: Sequence[int]) -> np.ndarray:
        """Improve each start by moving one of `keys` at a time to its best value, until none moves."""
        points, moving = starts.copy(), np.arange(len(starts))
        for _ in range(MOST_SWEEPS):
            beat()
            before = points[moving]
            after = before
            for key in keys:
                after = self._scan(after, key, np.tile(COARSE, (len(after), 1)))
                after = self._scan(after, key, np.clip(after[:, key, None] + NEARBY, LOWEST, HIGHEST))
            points[moving] = after
            moving = moving[self._cost(after) < self._cost(before) - 1e-4]
            if not len(moving):
                break
        return points

    def _scan(self, points: np.ndarray, key: int, angles: np.ndarray) -> np.ndarray:
        """Give one key of each point the best of its row of `angles`, unless it has a better value."""
        trials = np.repeat(points[:, None], angles.shape[1] + 1, axis=1)
        trials[:, 1:, key] = angles
        return np.asarray(trials[np.arange(len(points)), self._cost(trials, key).argmin(axis=1)])
