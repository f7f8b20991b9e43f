"""Convex parts as the records that compiled code reads."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..model.space import UNTURNED, ZERO, Vec, sub
from .contact_arrays import CORNER, MOST_CORNERS, PART, records
from .solids import HULL_EDGE, NO_PADS, Part

_PART = struct.Struct(f"{PART.itemsize // 8}d")
_CUBE = tuple((x, y, z) for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0))
_CUBE_ROWS = 24


class PackedPart(NamedTuple):
    """A convex part as a record of `PART`, and if it is a hull, its corners as records of `CORNER`."""

    record: bytes
    corners: bytes


def packed(
    part: Part, centre_of_mass: Vec, end_grain: bool, pads: tuple[float, float] = NO_PADS
) -> PackedPart:
    """A part of a body whose centre of mass is at this point of its piece's own axes."""
    centre = sub(part.frame.to_board(part.centre) if part.frame else part.centre, centre_of_mass)
    corners = _hull_corners(part) if part.form == "hull" else b""
    rows = _CUBE_ROWS if part.form == "box" else len(corners) // CORNER.itemsize
    straight = part.half[0] - part.half[1] if part.form == "stadium" else 0.0
    xyzw = part.frame.xyzw if part.frame else UNTURNED
    return PackedPart(_PART.pack(*centre, *xyzw, *part.half, straight, 0, rows, end_grain, *pads), corners)


def part_tables(parts: Sequence[PackedPart]) -> tuple[np.ndarray, np.ndarray]:
    """An array of `PART` for these parts, and the array of `CORNER` that it refers to."""
    table = records(PART, b"".join([part.record for part in parts]))
    hulls = [(n, part.corners) for n, part in enumerate(parts) if part.corners]
    if not hulls:
        return table, _cube()
    joined, starts = _cube().tobytes(), {}
    for n, corners in hulls:
        if corners not in starts:
            starts[corners], joined = len(joined) // CORNER.itemsize, joined + corners
        table["first"][n] = starts[corners]
    return table, records(CORNER, joined)


@lru_cache(maxsize=1024)
def core_tables(part: Part) -> tuple[np.ndarray, np.ndarray]:
    """The same for one part whose faces are not needed, so a hull may be flat."""
    if part.form != "hull":
        return part_tables([packed(part, ZERO, False)])
    record = _PART.pack(*ZERO, *UNTURNED, *[1 + part.edge] * 3, 0, 0, len(part.corners), False, *NO_PADS)
    corners = np.array([(*corner, *ZERO, 0.0) for corner in part.corners])
    return records(PART, record), records(CORNER, corners.tobytes())


@lru_cache(maxsize=1)
def _cube() -> np.ndarray:
    return records(CORNER, _faces(np.array(_CUBE), np.ones(3)))


@lru_cache(maxsize=256)
def _hull_corners(part: Part) -> bytes:
    half = np.array(part.half)
    return _faces(np.array(part.corners) / np.maximum(1 - HULL_EDGE / half, 0.1), half)


def _faces(points: np.ndarray, half: np.ndarray) -> bytes:
    """The faces of the hull of these points, as records of `CORNER`. Triangles in one plane are one face."""
    from scipy.spatial import ConvexHull

    hull, rows = ConvexHull(points), []
    done = np.zeros(len(hull.equations), bool)
    for face, plane in enumerate(hull.equations):
        if done[face]:
            continue
        same = np.abs(hull.equations - plane).max(axis=1) < 1e-4
        done |= same
        corners, normal = points[np.unique(hull.simplices[same])], plane[:3]
        offsets = corners - corners.mean(axis=0)
        order = np.argsort(np.arctan2(offsets @ np.cross(normal, offsets[0]), offsets @ offsets[0]))
        kept = order[:: math.ceil(len(order) / MOST_CORNERS)]
        rows += [(*corner, *normal, face) for corner in corners[kept] / half]
    return np.array(rows, float).tobytes()
