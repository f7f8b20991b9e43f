"""The one contact model: which convex parts of two pieces may meet, and the points at which they do."""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..model.box import Shape
from ..model.position import Piece
from ..model.space import ZERO, Pose, Vec, X, Y, Z, add, rotate, scale
from .bearing import facets_toward
from .contact_arrays import BODY, CONTACT, MOST_POINTS, POINT, records
from .contact_points import find_points, outlines
from .packed_parts import PackedPart, packed, part_tables
from .solids import pads_of, solid_of

BODY_FIELDS, _CONTACT = (struct.Struct(f"{dtype.itemsize // 8}d") for dtype in (BODY, CONTACT))


class Points(NamedTuple):
    """The points of contact between two pieces, in the board's axes. Each array has a row for each."""

    on_first: np.ndarray
    on_second: np.ndarray
    normals: np.ndarray  # from the second piece to the first
    gaps: np.ndarray  # along the normals; negative where the pieces overlap


def body_record(piece: Piece) -> bytes:
    """A piece as a record of `BODY`, with no force on it."""
    own, reach, lever = _body_sizes(piece.shape)
    centre = piece.pose.to_board(own) if any(own) else piece.pose.position
    return BODY_FIELDS.pack(*centre, *piece.pose.xyzw, piece.mass, *reach, lever, *[0.0] * 13)


def pose_of(shape: Shape, centre: Vec, xyzw: tuple[float, float, float, float]) -> Pose:
    """The pose of a piece whose body has this centre of mass and rotation."""
    own = _body_sizes(shape)[0]
    return Pose(add(centre, rotate(xyzw, own), -1) if any(own) else centre, xyzw)


def contact_record(frictions: Vec, stiffness: float, carries: bool) -> bytes:
    """A record of `CONTACT` whose points are yet to be found."""
    return _CONTACT.pack(*frictions, stiffness, carries, *[0.0] * (CONTACT.itemsize // 8 - 5))


def parts_toward(piece: Piece, other: Piece) -> Sequence[PackedPart]:
    """The convex parts of a piece that the other may meet."""
    if piece.shape.is_faceted:
        return [packed(part, ZERO, False, pads_of(piece.shape)) for part in facets_toward(piece, other)]
    return _parts_of(piece.shape)


def contact_arrays(first: Piece, others: Sequence[Piece], along: Vec = ZERO) -> tuple[np.ndarray, ...]:
    """The bodies of a piece and others, the two bodies of each contact between them, those, and their points.

    The points are those that are less than a millimetre apart. With a unit vector `along`, toward the first
    piece, they are instead all that could meet along that line, however far apart or overlapping they are.
    """
    pairs = []
    parts: list[PackedPart] = []
    for n, other in enumerate(others, 1):
        for both in itertools.product(parts_toward(first, other), parts_toward(other, first)):
            pairs.append((0, n))
            parts += both
    bodies = records(BODY, b"".join([body_record(piece) for piece in (first, *others)]))
    numbers, contacts = np.array(pairs), records(CONTACT, bytes(CONTACT.itemsize * len(pairs)))
    points = np.empty(MOST_POINTS * len(pairs), POINT)
    count = find_points(bodies, numbers, contacts, *part_tables(parts), points[:0], points, outlines(), along)
    return bodies, numbers, contacts, points[:count]


def points_between(first: Piece, second: Piece) -> Points:
    """Where two pieces touch, or are less than a millimetre apart."""
    bodies, _, _, points = contact_arrays(first, [second])
    own = points.view(float).reshape(len(points), POINT.itemsize // 8)
    (a, b), (turn_a, turn_b) = bodies["centre"], (axes_of(first.pose), axes_of(second.pose))
    on_first, on_second, normals = own[:, :3] @ turn_a + a, own[:, 3:6] @ turn_b + b, own[:, 6:9] @ turn_b
    return Points(on_first, on_second, normals, ((on_first - on_second) * normals).sum(axis=1))


def axes_of(pose: Pose) -> np.ndarray:
    """A pose's own x, y and z axes, as rows."""
    return np.array([pose.forward, pose.left, pose.up])


@lru_cache(maxsize=1024)
def _body_sizes(shape: Shape) -> tuple[Vec, Vec, float]:
    """A shape's centre of mass in its own axes, and its `reach` and `lever`."""
    thin, middle, longest = sorted(shape.size)
    reach = scale((X, Y, Z)[shape.size.index(longest)], longest / 2)
    return solid_of(shape).centre.position, reach, math.hypot(thin, middle) / 2


@lru_cache(maxsize=1024)
def _parts_of(shape: Shape) -> list[PackedPart]:
    solid = solid_of(shape)
    return [
        packed(part, solid.centre.position, shape.kind == "pillar", pads_of(shape)) for part in solid.parts
    ]
