"""Improves a study's aim along the boundary of its requirements, where differential evolution is slow.

A structure that falls says nothing of how far it is from standing, so all is learnt from the inside. At a
point just within the boundary, each requirement is taken as a plane. A linear program finds the best point
within all planes so far. The way there from well inside meets the boundary again, and gives the next planes.
A point has one share of its range for each key.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from ...files.studies import Study
from ...files.study_tables import FIGURES
from ...model.results.tuning import Candidate

SPARE = 0.002  # of a requirement, by which a point is kept on the safe side
EXACT_STEP, NOISY_STEP = 0.01, 0.08  # of a range, over which a slope is measured
NEAR = 0.003  # of a range; a point this near the boundary counts as on it
ALIKE = 0.97  # the cosine above which a new plane replaces an old one
FIRST_REACH, LEAST_REACH = 0.5, 0.01  # of a range, from the best point so far
MOST_HALVINGS = 12


class _Point(NamedTuple):
    shares: np.ndarray
    met: bool
    cost: float
    spare: np.ndarray | None  # for each bound, the share by which it is cleared; None if it falls


def _spare(study: Study, candidate: Candidate) -> np.ndarray | None:
    found = []
    for studied in study.subjects if candidate.stands else ():
        measures = candidate.scenarios[studied.name]
        bands = {"margin": FIGURES["margin"]} if study.place_formulas else {}
        for figure, (least, most) in {**bands, **studied.bands}.items():
            value, (lowest, highest) = measures.figure(figure), FIGURES.get(figure, (-1e9, 1e9))
            if value is None:
                return None
            low, high = (measures.interval if figure == "odds" else None) or (value, value)
            found += [(low - least) / (abs(least) or 1)] * (least > lowest or figure in bands)
            found += [(most - high) / (abs(most) or 1)] * (most < highest)
    return np.array(found) if found else None


def follow_boundary(
    study: Study,
    cost: Callable[[Candidate], float],
    tried: Collection[tuple[np.ndarray, Candidate]],
    evaluate: Callable[[Sequence[np.ndarray]], list[Candidate]],
    count: int,
) -> bool:
    """Evaluate about `count` more points, which adds them to `tried`. False if there is no boundary."""

    def point_of(shares: np.ndarray, candidate: Candidate) -> _Point:
        return _Point(shares, candidate.met, cost(candidate), _spare(study, candidate))

    def at(points: Sequence[np.ndarray]) -> list[_Point]:
        return list(map(point_of, points, evaluate(points)))

    free = np.array([not span.choices for span in study.vary.values()])
    met = [one for one in (point_of(*item) for item in tried) if one.met and one.spare is not None]
    if free.sum() < 2 or not met:
        return False
    best = min(met, key=lambda one: one.cost)
    alike = [one for one in met if np.array_equal(one.shares[~free], best.shares[~free])]
    inside = max(alike, key=lambda one: (np.round(np.min(one.spare), 1), -one.cost))  # type: ignore[arg-type]
    noisy = any({"odds", "as_built"} & set(one.bands) for one in study.subjects)
    planes: list[np.ndarray] = []  # a point x is within each if plane · (x, 1) >= 0
    latest, reach, most = best, FIRST_REACH, len(tried) + count
    while len(tried) < most and reach > LEAST_REACH:
        slopes = _slopes(latest, free, NOISY_STEP if noisy else EXACT_STEP, at)
        for slope, spare in zip(slopes[1:], np.asarray(latest.spare), strict=True):
            if size := np.linalg.norm(slope):
                plane = np.append(slope, spare - SPARE - slope @ latest.shares) / size
                planes = [*(old for old in planes if old[:-1] @ plane[:-1] < ALIKE), plane]
        planes = [plane for plane in planes if plane @ np.append(best.shares, 1) > -EXACT_STEP]
        rows = np.reshape(planes, (-1, len(free) + 1))
        bounds = np.clip(best.shares[:, None] + reach * free[:, None] * [-1, 1], 0, 1)
        target = linprog(slopes[0], -rows[:, :-1], rows[:, -1], bounds=bounds).x
        found = best if target is None else _last_met(inside, at([target])[0], at)
        is_known = np.any(rows @ np.append(found.shares, 1) < EXACT_STEP / 2) or found is latest
        gains = found.cost < best.cost - NEAR * np.abs(slopes[0]).sum() / 10
        reach *= 1 if gains or (target is not None and not is_known) else 0.4
        latest, best = found, min(best, found, key=lambda one: one.cost)
    return True


def _slopes(
    point: _Point, free: np.ndarray, step: float, at: Callable[[Sequence[np.ndarray]], list[_Point]]
) -> np.ndarray:
    """A row with the slopes of the cost, and one with those of each spare. A step that falls is reversed."""
    values = np.append(point.cost, np.asarray(point.spare))
    slopes, unknown = np.zeros((len(values), len(free))), np.flatnonzero(free).tolist()
    for way in (-step, step):
        keys = [key for key in unknown if 0 <= point.shares[key] + way <= 1]
        for key, near in zip(
            keys, at([point.shares + way * np.eye(len(free))[k] for k in keys]), strict=True
        ):
            if near.spare is not None:
                slopes[:, key] = (np.append(near.cost, near.spare) - values) / way
                unknown.remove(key)
    return slopes


def _last_met(inner: _Point, outer: _Point, at: Callable[[Sequence[np.ndarray]], list[_Point]]) -> _Point:
    """The last point that meets the requirements on the way from one that does to another."""
    for _ in range(MOST_HALVINGS):
        if outer.met and outer.spare is not None:
            return outer
        length = np.abs(outer.shares - inner.shares).max()
        share = 0.5
        if inner.spare is not None and outer.spare is not None and (missed := outer.spare < 0).any():
            share = np.min((inner.spare[missed] - SPARE) / (inner.spare[missed] - outer.spare[missed]))
        if length * min(share, 0.5) < NEAR / 2:
            break
        middle = at([inner.shares + min(share, 1 - NEAR / 2 / length) * (outer.shares - inner.shares)])[0]
        inner, outer = (middle, outer) if middle.met and middle.spare is not None else (inner, middle)
    return inner
