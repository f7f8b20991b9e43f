"""The one way to find a seat: lower a piece onto its supports, and let it tilt until it lies on them.

It pitches until it lies lowest at its middle, or between its outer supports if its middle is beyond them. It
rolls only as far as it takes to lie square on one support or another, since a hand holds a road level.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..model import space
from ..model.position import Piece
from ..model.space import ZERO, Pose, Vec, Z
from . import gaps
from .bearing import TOP, UNDERSIDE, face_toward
from .compiled import add, cross, dot, entry, inner, quat, rotate, sub, vec
from .contact_arrays import BODY, CONTACT, POINT, records
from .contacts import contact_arrays

PRECISION = 1e-5  # radians; what is left after a smaller correction is of second order
ROUNDING = 1e-10  # mm or radians; a smaller correction is not made, so that an exact pose stays exact
MOST_TURN = 0.3  # radians in one round
MOST_ROUNDS = 12


def lowered(
    piece: Piece, supports: Sequence[Piece], up: Vec = Z, aim: Callable[[Pose], Pose] | None = None
) -> Pose:
    """The pose in which a piece lies on its supports, found by moving it along `up` from where it is.

    `aim` brings it back over its place after each tilt. A support that it misses is taken to reach under it.
    """
    for _ in range(MOST_ROUNDS):
        pose = piece.pose
        bodies, pairs, contacts, points = contact_arrays(piece, supports, space.unit(space.add(up, pose.up)))
        heights = np.empty((len(points) + len(supports), 4))
        count = _heights(bodies, pairs, contacts, points, up, heights)
        met = set(heights[:count, 3].tolist())
        for n, support in enumerate(supports, 1):
            if n not in met:
                heights[count], count = (*_missed(piece, support, up), n), count + 1
        rolls = [_square_roll(piece, support) for support in supports]
        rise, pitch, roll = _lowest_plane(heights[:count], len(supports), min(rolls), max(rolls))
        if max(abs(rise), abs(pitch), abs(roll)) < ROUNDING:
            break
        share = min(1.0, MOST_TURN / max(abs(pitch), abs(roll), ROUNDING))
        centre, level = (
            tuple(bodies["centre"][0].tolist()),
            space.unit(space.cross(Z, pose.forward), pose.left),
        )
        for axis, angle in ((pose.forward, roll), (level, -pitch)):
            pose = pose.turned(space.turn(axis, share * angle), centre) if abs(angle) > ROUNDING else pose
        pose = pose.shifted(up, share * rise)
        piece = piece.at(aim(pose) if aim else pose)
        if max(abs(pitch), abs(roll)) < PRECISION and (
            up == pose.up or abs(rise) < 0.01 or up == Z == pose.up
        ):
            break
    return piece.pose


def _square_roll(piece: Piece, support: Piece) -> float:
    """The roll in radians that makes a piece's underside parallel to a support's top, across its width."""
    under = face_toward(piece, UNDERSIDE, support).pose if piece.shape.flaws else piece.pose
    top = face_toward(support, TOP, piece).pose if support.shape.flaws else support.pose
    left, up = piece.pose.left, piece.pose.up
    a, b = (math.atan2(space.dot(face.up, left), space.dot(face.up, up)) for face in (under, top))
    return a - b


def _missed(piece: Piece, support: Piece, up: Vec) -> Vec:
    """As a row of `_heights`: where a support's highest point would meet a piece's endless underside."""
    normal = piece.pose.up
    part = max(gaps.parts_of(support.shape, support.pose), key=lambda part: part.reach(normal))
    x, y, z = piece.pose.to_own(space.add(part.core_point(normal), normal, part.part.edge))
    steepness = max(space.dot(normal, up), 0.1)
    return x / steepness, y / steepness, (z + piece.shape.size[2] / 2) / steepness


@entry(records(BODY), np.zeros((0, 2), np.int64), records(CONTACT), records(POINT), ZERO, np.zeros((0, 4)))
def _heights(
    bodies: np.ndarray,
    pairs: np.ndarray,
    contacts: np.ndarray,
    points: np.ndarray,
    up: Vec,
    heights: np.ndarray,
) -> int:
    """Write a row for each point: how far a pitch and a roll of one radian lift it, how far it must rise, and
    the number of its support.
    """
    piece, count = bodies[0], 0
    forward = rotate(quat(piece.xyzw), (1.0, 0.0, 0.0))
    size = math.sqrt(forward[0] ** 2 + forward[1] ** 2)
    right = (forward[1] / size, -forward[0] / size, 0.0)
    for n in range(len(contacts)):
        support = bodies[pairs[n, 1]]
        for _ in range(int(contacts[n].count)):
            point = points[count]
            arm = rotate(quat(piece.xyzw), vec(point.on_first))
            other = add(
                sub(vec(support.centre), vec(piece.centre)), rotate(quat(support.xyzw), vec(point.on_second))
            )
            normal = rotate(quat(support.xyzw), vec(point.normal))
            steepness, lever = max(dot(normal, up), 0.1), cross(arm, normal)
            heights[count, 0], heights[count, 1] = (
                dot(lever, right) / steepness,
                dot(lever, forward) / steepness,
            )
            heights[count, 2], heights[count, 3] = dot(sub(other, arm), normal) / steepness, pairs[n, 1]
            count += 1
    return count


@inner
def _lowest_line(heights: np.ndarray, middle: float, roll: float) -> tuple[float, float, float]:
    """At one roll, the line over all points that is lowest at `middle`: its rise, its pitch, and how far to
    the left it is carried there.
    """
    pitch = rise = beside = 0.0
    for _ in range(40):
        rear = front = -1
        behind = ahead = -math.inf
        for n in range(len(heights)):
            height = heights[n, 2] - pitch * heights[n, 0] - roll * heights[n, 1]
            if heights[n, 0] <= middle and height > behind:
                rear, behind = n, height
            elif heights[n, 0] > middle and height > ahead:
                front, ahead = n, height
        rise = max(behind, ahead)
        if rear < 0 or front < 0 or heights[front, 0] - heights[rear, 0] < 1e-6:
            break
        run = heights[front, 0] - heights[rear, 0]
        beside = heights[rear, 1] + (heights[front, 1] - heights[rear, 1]) * (middle - heights[rear, 0]) / run
        if abs(ahead - behind) < 1e-11:
            break
        pitch += (ahead - behind) / run
    return rise, pitch, beside


@entry(np.zeros((0, 4)), 0, 0.0, 0.0)
def _lowest_plane(heights: np.ndarray, supports: int, low: float, high: float) -> Vec:
    """The rise, the pitch and the roll, from `low` to `high`, with which a piece lies lowest on points."""
    rearmost, foremost = math.inf, -math.inf  # the inner edges of the outer supports
    rear, front = math.inf, -math.inf  # and their outer edges
    for support in range(1, supports + 1):
        start, end = math.inf, -math.inf
        for n in range(len(heights)):
            if heights[n, 3] == support:
                start, end = min(start, heights[n, 0]), max(end, heights[n, 0])
        rearmost, foremost = min(rearmost, end), max(foremost, start)
        rear, front = min(rear, start), max(front, end)
    if rearmost < foremost:
        rear, front = rearmost, foremost
    centre, half = (rear + front) / 2, 0.45 * (front - rear) if supports > 1 else 0.0
    middle = min(max(0.0, centre - half), centre + half)
    while high - low > 1e-7:
        roll = (low + high) / 2
        low, high = (roll, high) if _lowest_line(heights, middle, roll)[2] > 0 else (low, roll)
    rise, pitch, _ = _lowest_line(heights, middle, (low + high) / 2)
    return rise, pitch, (low + high) / 2
