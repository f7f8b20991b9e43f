"""Where the pieces of a position touch, and which of them lean on each other."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..geometry import gaps
from ..geometry.solids import Part, solid_of
from ..model.box import Box
from ..model.position import TOUCH, Piece, pair_friction
from ..model.space import Pose, Vec, degrees_between, dot, scale, sub

Point = tuple[float, float]


@dataclass(frozen=True)
class Contact:
    """`upper` is pushed along `normal` by `lower`, anywhere within the outline."""

    upper: Piece
    lower: Piece
    normal: Vec
    outline: np.ndarray  # its corners, in the board's axes
    friction: float
    flat: bool  # face on face; any other contact is one point, and leaves statics in doubt


@dataclass(frozen=True)
class Island:
    """Free pieces that touch each other, with all their contacts."""

    pieces: tuple[Piece, ...]
    contacts: tuple[Contact, ...]

    @property
    def doubtful(self) -> Contact | None:
        return next((contact for contact in self.contacts if not contact.flat), None)


@dataclass(frozen=True)
class Fit:
    """How contacts are drawn."""

    sides: int = 64  # of a pillar's rim
    inset: float = 0.0  # mm by which every face is shrunk
    parallel: float = 0.3  # degrees; a road that is tilted by less rocks too little to matter
    # A piece that lies slightly askew can rock over onto its other rim, and overshoot. The energy goes with
    # the angle, so the overshoot goes with its root: this many mm more inset at one degree.
    rocking: float = 0.0


def islands(box: Box, pieces: Iterable[Piece], seeds: Iterable[Piece], fit: Fit) -> list[Island]:
    """The islands that hold any of the `seeds`."""
    everything = [*(piece for piece in pieces if piece.present), *gaps.ground(box)]
    seen: set[str] = set()
    found = []
    for seed in seeds:
        if seed.id in seen or not seed.free or not seed.present:
            continue
        members, contacts, done = [seed], [], set()
        seen.add(seed.id)
        for piece in members:
            done.add(piece.id)
            for other in everything:
                if gaps.bounds_meet(piece.bounds, other.bounds, TOUCH) and other.id not in done:
                    new = between(box, piece, other, fit)
                    contacts += new
                    if new and other.free and other.id not in seen:
                        seen.add(other.id)
                        members.append(other)
        found.append(Island(tuple(members), tuple(contacts)))
    return found


def between(box: Box, a: Piece, b: Piece, fit: Fit) -> list[Contact]:
    upper, lower = (a, b) if dot(sub(a.pose.position, b.pose.position), a.pose.up) > 0 else (b, a)
    friction = pair_friction(box, a, b)
    if (askew := degrees_between(a.pose.up, b.pose.up)) <= fit.parallel:
        fit = replace(fit, inset=fit.inset + fit.rocking * math.sqrt(askew))
        outlines = [
            outline
            for top in solid_of(lower.shape).parts
            for bottom in solid_of(upper.shape).parts
            if (outline := _overlap(bottom, upper.pose, top, lower.pose, fit)) is not None
        ]
        if outlines:
            return [
                Contact(upper, lower, lower.pose.up, outline, friction, flat=True) for outline in outlines
            ]
    gap = gaps.gap(upper, lower)
    if gap.size > TOUCH:
        return []
    normal = gaps.push(upper, lower, gap)
    return [Contact(upper, lower, normal, np.array([_point(upper, lower, normal)]), friction, flat=False)]


def _face(part: Part, side: int, fit: Fit) -> list[Point]:
    """The outline of a part's top (1) or underside (-1), anticlockwise, in its piece's axes."""
    (x, y, _), a, b = part.centre, part.half[0] - fit.inset, part.half[1] - fit.inset
    if min(a, b) <= 0:
        return []
    if part.form == "box":
        return [(x + a, y - b), (x + a, y + b), (x - a, y + b), (x - a, y - b)]
    if part.form == "cylinder":
        angles = (2 * math.pi * n / fit.sides for n in range(fit.sides))
        return [(x + a * math.cos(angle), y + a * math.sin(angle)) for angle in angles]
    level = [
        (u * a / part.half[0], v * b / part.half[1])
        for u, v, w in part.corners
        if side * w > part.half[2] - 0.02
    ]
    if len(level) < 3:
        return []
    mx, my = np.mean(level, axis=0).tolist()
    return [(x + u, y + v) for u, v in sorted(level, key=lambda p: math.atan2(p[1] - my, p[0] - mx))]


def _overlap(bottom: Part, upper: Pose, top: Part, lower: Pose, fit: Fit) -> np.ndarray | None:
    """Where an underside lies on a top, or None if it does not."""
    height, depth = top.centre[2] + top.half[2], bottom.centre[2] - bottom.half[2]
    origin = lower.to_own(upper.to_board((0.0, 0.0, depth)))
    forward, left = (
        lower.to_own(sub(lower.position, scale(axis, -1))) for axis in (upper.forward, upper.left)
    )
    over = [
        (origin[0] + u * forward[0] + v * left[0], origin[1] + u * forward[1] + v * left[1])
        for u, v in _face(bottom, -1, fit)
    ]
    under = _face(top, 1, fit)
    shared = _clip(*sorted((over, under), key=len, reverse=True)) if over and under else []
    if len(shared) < 3:
        return None
    points = np.array(shared)
    apart = (
        origin[2]
        - height
        + (points - origin[:2]) @ (forward[2] * np.array(forward[:2]) + left[2] * np.array(left[:2]))
    )
    if not -2 * TOUCH < apart.min() < TOUCH / 2:
        return None
    return np.asarray(points @ np.array([lower.forward, lower.left]) + lower.to_board((0.0, 0.0, height)))


def _clip(polygon: list[Point], window: list[Point]) -> list[Point]:
    """The part of one convex polygon that lies in another."""
    for (x0, y0), (x1, y1) in zip(window, [*window[1:], window[0]], strict=True):
        inside = [(x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in polygon]
        if polygon and min(inside) < 0:
            kept = []
            for n, (x, y) in enumerate(polygon):
                if inside[n - 1] * inside[n] < 0:
                    (px, py), share = polygon[n - 1], inside[n - 1] / (inside[n - 1] - inside[n])
                    kept.append((px + share * (x - px), py + share * (y - py)))
                if inside[n] >= 0:
                    kept.append((x, y))
            polygon = kept
    return polygon


def _point(upper: Piece, lower: Piece, normal: Vec) -> Vec:
    """About where two pieces meet that are not face on face: the corner or rim that presses on the other."""
    tips = [
        (other, part.core_point(toward))
        for piece, other, toward in ((lower, upper, normal), (upper, lower, scale(normal, -1)))
        for part in gaps.parts_of(piece.shape, piece.pose)
    ]

    def clamped(other: Piece, tip: Vec) -> Vec:
        x, y, z = (
            max(-s / 2, min(s / 2, c)) for c, s in zip(other.pose.to_own(tip), other.shape.size, strict=True)
        )
        return other.pose.to_board((x, y, z))

    return clamped(*min(tips, key=lambda tip: math.dist(tip[1], clamped(*tip))))
