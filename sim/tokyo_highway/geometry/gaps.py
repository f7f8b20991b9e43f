"""Gaps, overlaps and sweeps between whole pieces."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace

from ..model.box import Shape
from ..model.position import TOUCH, Piece
from ..model.space import Bounds, Pose, Vec, X, Y, Z, dot, length, scale, sub
from . import convex
from .convex import Convex, Gap
from .solids import solid_of

OVERLAP = 0.045  # mm; a shallower overlap is a rounding error, which the engine gently removes


def parts_of(shape: Shape, pose: Pose) -> list[Convex]:
    """The convex parts of a shape at a pose."""
    return [Convex(part, part.placed(pose)) for part in solid_of(shape).parts]


def reach(shape: Shape, pose: Pose, toward: Vec) -> float:
    """How far a shape extends along a unit direction."""
    return max(part.reach(toward) for part in parts_of(shape, pose))


def bounds_meet(a: Bounds, b: Bounds, within: float) -> bool:
    """Whether two bounding boxes are at most `within` mm apart along every axis."""
    return (
        a[0] - within <= b[3]
        and b[0] - within <= a[3]
        and a[1] - within <= b[4]
        and b[1] - within <= a[4]
        and a[2] - within <= b[5]
        and b[2] - within <= a[5]
    )


def gap(a: Piece, b: Piece, enough: float = math.inf) -> Gap:
    """The least distance between two pieces, and its direction from `b` to `a`.

    A distance above `enough` may be given too small, though still above `enough`.
    """
    return min(convex.gap(p, q, enough) for p, q in _near_pairs(a, b, enough))


def touching(piece: Piece, others: Iterable[Piece], within: float = TOUCH) -> list[tuple[Piece, Gap]]:
    """The pieces among `others` that are at most `within` mm from the piece, each with its gap."""
    own = piece.bounds
    near = (other for other in others if other.id != piece.id and bounds_meet(own, other.bounds, within))
    return [(other, found) for other in near if (found := gap(piece, other, within)).size <= within]


def overlaps(a: Piece, b: Piece) -> bool:
    """Whether two pieces overlap by more than a rounding error."""
    if not bounds_meet(a.bounds, b.bounds, -OVERLAP / 4):
        return False
    return any(convex.gap(p, q, 0.0).size < -_depth(p, q) for p, q in _near_pairs(a, b, 0.0))


def overlaps_by(a: Piece, b: Piece, depth: float) -> bool:
    """Whether two pieces overlap by more than about `depth` mm."""

    def thinned(piece: Piece) -> Piece:
        x, y, z = (max(side - depth, side / 2) for side in piece.shape.size)
        return replace(piece, shape=replace(piece.shape, size=(x, y, z)))

    return overlaps(a, b) and overlaps(thinned(a), thinned(b))


def first_touch(a: Piece, b: Piece, direction: Vec) -> float | None:
    """How far `a` must be shifted along the unit vector `direction` to just touch `b`, in mm.

    `a` approaches from far behind its present pose, so the result may be negative. It is None if `a` would
    pass `b` without touching.
    """
    hits = (convex.first_touch(p, q, direction, _behind(a, b)) for p, q in _pairs(a, b))
    return min((hit for hit in hits if hit is not None), default=None)


def touch_span(a: Piece, b: Piece, direction: Vec, brushing: bool = True) -> list[tuple[float, float]]:
    """Slide `a` along a line. For each pair of parts that meet, give where their contact starts and ends.

    Without `brushing`, only parts that would pass through each other count.
    """
    spans = []
    back = scale(direction, -1)
    for p, q in _pairs(a, b):
        # Faces that slide along each other touch all the way, so look for a real overlap and step back.
        depth = _depth(p, q)
        for deep in (depth, 0.0, -TOUCH / 2) if brushing else (depth,):
            enter = convex.first_touch(p, q, direction, _behind(a, b), deep)
            leave = convex.first_touch(p, q, back, _behind(a, b), deep)
            if enter is not None and leave is not None:
                spans.append((enter - max(deep, 0.0), max(deep, 0.0) - leave))
                break
    return spans


def lowest_free(piece: Piece, others: list[Piece]) -> Piece:
    """Raise the piece straight up, by as little as possible, until it overlaps none of `others`."""
    down = scale(Z, -1)
    while True:
        blockers = [other for other in others if other.id != piece.id and overlaps(piece, other)]
        pairs = [(p, q, _behind(piece, other)) for other in blockers for p, q in _pairs(piece, other)]
        hits = [
            convex.first_touch(p, q, down, start)
            for p, q, start in pairs
            if convex.gap(p, q).size < -_depth(p, q)
        ]
        if not hits:
            return piece
        piece = piece.at(piece.pose.shifted(Z, max(OVERLAP / 4, *(-(hit or 0.0) for hit in hits))))


def carriers(piece: Piece, others: Iterable[Piece]) -> tuple[str, ...]:
    """The ids of the pieces among `others` that touch the piece from below."""
    return tuple(
        other.id for other, found in touching(piece, others) if dot(push(piece, other, found), Z) > 0.3
    )


def push(piece: Piece, other: Piece, found: Gap) -> Vec:
    """The direction in which `other` presses on a piece that it touches."""
    if any(found.normal):
        return found.normal
    # The cores meet, so take the face of either piece along which they overlap least.
    axes = [axis for pose in (piece.pose, other.pose) for axis in (pose.forward, pose.left, pose.up)]
    axes += [X, Y, Z]
    return min(
        (scale(axis, sign) for axis in axes for sign in (1, -1)),
        key=lambda n: reach(other.shape, other.pose, n) + reach(piece.shape, piece.pose, scale(n, -1)),
    )


def _pairs(a: Piece, b: Piece) -> Iterable[tuple[Convex, Convex]]:
    return itertools.product(parts_of(a.shape, a.pose), parts_of(b.shape, b.pose))


def _near_pairs(a: Piece, b: Piece, within: float) -> Iterable[tuple[Convex, Convex]]:
    """Like `_pairs`, but some that are plainly more than `within` mm apart are left out."""
    if not (a.shape.flaws or b.shape.flaws):
        return _pairs(a, b)
    return itertools.product(_parts_near(a, b, within), _parts_near(b, a, within))


def _parts_near(piece: Piece, other: Piece, within: float) -> list[Convex]:
    """The parts of an imperfect piece lie in a row. Keep those beside the other piece, and at least one."""
    parts = solid_of(piece.shape).parts
    if piece.shape.flaws and not piece.shape.mesh:
        n, axis = (2, piece.pose.up) if piece.kind == "pillar" else (0, piece.pose.forward)
        x0, y0, z0, x1, y1, z1 = other.bounds
        middle = dot(sub(other.pose.position, piece.pose.position), axis)
        half = (abs(axis[0]) * (x1 - x0) + abs(axis[1]) * (y1 - y0) + abs(axis[2]) * (z1 - z0)) / 2
        slant = piece.shape.extra_height if n else piece.shape.size[2] / 2
        apart = [
            abs((p.frame.position[n] if p.frame else 0.0) - middle) - p.half[n] - half - slant for p in parts
        ]
        most = max(within, min(apart))
        parts = tuple(part for part, distance in zip(parts, apart, strict=True) if distance <= most)
    return [Convex(part, part.placed(piece.pose)) for part in parts]


def _depth(p: Convex, q: Convex) -> float:
    """How deep two parts must overlap for it to count. `convex.gap` cannot measure below their skins."""
    return min(OVERLAP, 0.9 * (p.part.edge + q.part.edge))


def _behind(a: Piece, b: Piece) -> float:
    """A negative distance in mm that moves `a` clear of `b` along any direction."""
    return -(length(sub(a.pose.position, b.pose.position)) + a.shape.radius + b.shape.radius + 1)
