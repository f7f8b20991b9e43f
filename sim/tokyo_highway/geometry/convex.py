"""Distances and sweeps between two convex parts.

PyBullet can measure distances too, but only between bodies that have been loaded into a simulation.
Each part is a sharp core inside a thin rounded skin, as `solids.py` explains.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..model.space import ZERO, Pose, Quat, Vec, add, dot, inverse, rotate
from .contact_faces import cores_apart
from .packed_parts import core_tables
from .solids import Part

PRECISION = 1e-6  # mm
MOST_ROUNDS = 64


class Convex(NamedTuple):
    """One convex part of a piece, with the pose of the axes in which it is given."""

    part: Part
    pose: Pose

    def core_point(self, toward: Vec) -> Vec:
        """The point of the part's core that lies furthest in a direction, in the board's axes."""
        position, xyzw = self.pose
        return add(position, rotate(xyzw, self.part.core_point(rotate(inverse(xyzw), toward))))

    def reach(self, toward: Vec) -> float:
        """How far the part extends along a unit direction."""
        return dot(self.core_point(toward), toward) + self.part.edge

    def shifted(self, by: Vec, times: float) -> Convex:
        """The same part, moved by `times * by`."""
        return Convex(self.part, self.pose.shifted(by, times))


class Gap(NamedTuple):
    """The distance between two parts, and its direction.

    `size` is negative if they overlap. It never goes below minus the two skins, however deep the overlap.
    """

    size: float
    normal: Vec  # from the second part to the first; zero if the cores meet


def gap(a: Convex, b: Convex, enough: float = math.inf) -> Gap:
    """The least distance between two parts. If it exceeds `enough`, a lower bound may be returned."""
    skins = a.part.edge + b.part.edge
    normal, apart = cores_apart(*_core(a), *_core(b), enough + skins)
    return Gap(apart - skins, normal) if apart > 0 else Gap(-skins, ZERO)


def _core(one: Convex) -> tuple[np.ndarray, np.ndarray, Vec, Quat, float]:
    part, pose = one
    return (
        *core_tables(part),
        pose.to_board(part.centre) if any(part.centre) else pose.position,
        pose.xyzw,
        part.edge,
    )


def first_touch(a: Convex, b: Convex, direction: Vec, start: float, depth: float = 0.0) -> float | None:
    """How far `a` must move along a unit direction to be `depth` mm inside `b`, or None if it misses.

    The search begins with `a` moved by `start`, and the parts must not touch there.
    """
    distance = start
    for _ in range(MOST_ROUNDS):
        size, normal = gap(a.shifted(direction, distance), b)
        if size + depth < 10 * PRECISION:
            return distance
        closing = -dot(normal, direction)
        if closing < 1e-6:
            return None
        distance += (size + depth) / closing
    return distance
