"""Where one piece bears on another: the two faces that meet.

An imperfect piece has no single top or underside. A pillar's ends are tilted against its axis, and a road
is taken as its tangent plane at the place where it meets the other piece.
"""

from __future__ import annotations

import itertools
import math
from functools import lru_cache

from ..model.box import Shape
from ..model.position import Piece
from ..model.space import Pose, Vec, dot, inverse, rotate, sub
from .convex import Convex
from .solids import Part, facet, facet_parts, solid_of

FLAT_STRETCH = 25.0  # mm of a bowed or twisted road for which one tangent plane stands in
TOP, UNDERSIDE = 1, -1


def stretch_under(road: Piece, other: Piece) -> tuple[float, float]:
    """From where to where along its own x a road lies under or over another piece."""
    half_length, half_width = road.shape.size[0] / 2, road.shape.size[1] / 2
    length, width, height = other.shape.size
    side = math.copysign(height / 2, dot(sub(road.pose.position, other.pose.position), other.pose.up))
    x, y, _ = road.pose.to_own(other.pose.to_board((0.0, 0.0, side)))
    low, high = x - width / 2, x + width / 2
    if other.kind != "pillar":
        along, across, _ = rotate(inverse(road.pose.xyzw), other.pose.forward)
        ends, beside = [-length / 2, length / 2], half_width + width / 2 * abs(along)
        if abs(across) > 1e-6:  # only part of the other's centre line is near enough to the road's
            ends = [max(-length / 2, min(length / 2, (edge - y) / across)) for edge in (-beside, beside)]
        low, high = sorted(x + end * along for end in ends)
        low, high = low - width / 2 * abs(across), high + width / 2 * abs(across)
    return max(-half_length, min(half_length, low)), max(-half_length, min(half_length, high))


def face_toward(piece: Piece, side: int, other: Piece) -> Convex:
    """The part whose `TOP` or `UNDERSIDE` is the piece's face where it meets the other piece."""
    if piece.shape.flaws and piece.kind == "road":
        half = piece.shape.size[0] / 2
        part = facet(piece.shape, -half, half, sum(stretch_under(piece, other)) / 2)
        return Convex(part, part.placed(piece.pose))
    return _end_part(piece.shape, piece.pose, side)


def facets_toward(road: Piece, other: Piece) -> list[Part]:
    """The flat parts that stand in for an imperfect road where it meets the other piece."""
    (low, high), half = stretch_under(road, other), road.shape.size[0] / 2
    if high - low <= FLAT_STRETCH:
        return [facet(road.shape, -half, half, (low + high) / 2)]
    count = math.ceil((high - low) / FLAT_STRETCH) | 1  # odd, so that a sagging road has a facet to lie on
    ends = [low + (high - low) * n / count for n in range(count + 1)]
    return [part for start, end in itertools.pairwise(ends) for part in facet_parts(road.shape, start, end)]


def face_centre(face: Convex, side: int) -> Vec:
    """The centre of a part's `TOP` or `UNDERSIDE`, in the board's axes."""
    x, y, z = face.part.centre
    return face.pose.to_board((x, y, z + side * face.part.half[2]))


@lru_cache(maxsize=256)
def _end_part(shape: Shape, pose: Pose, side: int) -> Convex:
    parts = solid_of(shape).parts
    if shape.flaws:
        part = parts[-1 if side == TOP else 0]
    else:
        part = max(parts, key=lambda part: side * part.centre[2] + part.half[2])
    return Convex(part, part.placed(pose))
