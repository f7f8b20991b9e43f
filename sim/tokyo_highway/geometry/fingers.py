"""How thick the fingers may be that bring a piece to its seat and let go of it, touching nothing else.

A finger is a straight bar with a square section. Two of them pinch the piece on opposite sides, and carry
it in along their own length, or level just over its seat. Many grips are tried, and the one with
the most room counts.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from scipy.spatial.transform import Rotation

from ..model.box import Box
from ..model.limits import MOST_ROOM
from ..model.position import TOUCH, Piece
from ..model.space import Bounds, Pose, Quat, Vec, X, Y, Z, add, compose, cross, dot, heading, rotate, scale
from . import convex, gaps
from .convex import Convex
from .ground import ground_of
from .solids import box_part

# In mm, and all assumed.
LENGTH = 80.0  # of a finger, and of the straight way by which the piece comes in
OPENING = 1.0  # by which each finger moves outward to let go
LIFT = 1.0  # above its seat, at which a piece is carried in from the side
PAD = 3.0  # of a piece's side that a finger must cover; half of the side, if that is less

SPACING = 6.0  # mm between the grips along a side, and between the places where a piece may be lowered
MOST_STATIONS = 12  # grips on each side of the middle
ROUND_GRIPS = 12  # directions in which a pillar is pinched
LEVEL_DIRECTIONS = 12  # in which a piece may be slid to its seat
PRECISION = 0.01  # mm
TOUCHING = 1e-4  # mm between a finger and another piece


class _Grip(NamedTuple):
    """Where two fingers lie, in the axes of `_Hand`. The three directions are square to each other."""

    tip: Vec  # midway between the fingertips
    pinch: Vec  # from one finger to the other
    back: Vec  # along the fingers, toward the hand
    beside: Vec  # it points upward, if it is not level
    share: float  # of a finger's thickness that lies toward `beside` from the tip


class _LevelWay(NamedTuple):
    """A way out from just over the seat, in the board's axes. One shorter than `LENGTH` then goes up."""

    direction: Vec
    distance: float


def finger_room(box: Box, piece: Piece, others: Iterable[Piece]) -> float:
    """The thickest fingers that could place the piece where it lies, in mm, up to `MOST_ROOM`."""
    hand, room = _Hand(box, piece, others), 0.0
    for grip in hand.grips():
        if not hand.fits(grip, room + 5 * PRECISION):
            continue
        if hand.fits(grip, MOST_ROOM):
            return MOST_ROOM
        too_thick = MOST_ROOM
        while too_thick - room > PRECISION:
            middle = (room + too_thick) / 2
            room, too_thick = (middle, too_thick) if hand.fits(grip, middle) else (room, middle)
    return round(room, 1)


def has_room(box: Box, piece: Piece, others: Iterable[Piece], thickness: float) -> bool:
    """Whether fingers this thick could place the piece. It is quicker than `finger_room`."""
    hand = _Hand(box, piece, others)
    return any(hand.fits(grip, thickness) for grip in hand.grips())


class _Hand:
    """Tries grips on one piece. Its axes are the piece's own, with z the one that is nearest to upright."""

    def __init__(self, box: Box, piece: Piece, others: Iterable[Piece]) -> None:
        self.piece = piece
        own = [(axis, rotate(piece.pose.xyzw, axis)[2]) for axis in (Z, X, Y)]
        axis, rise = max(own, key=lambda pair: abs(pair[1]))
        up, forward = scale(axis, math.copysign(1, rise)), Y if axis == X else X
        self.on_its_side = axis != Z
        self.frame = Pose(piece.pose.position, compose(piece.pose.xyzw, _turn_to(forward, up)))
        self.half = [abs(dot(way, piece.shape.size)) / 2 for way in (forward, cross(up, forward), up)]
        self.sunk = box["board.hole_depth"] if piece.hole else 0.0
        near = (p for p in others if gaps.bounds_meet(piece.bounds, p.bounds, 2 * (LENGTH + MOST_ROOM)))
        self.obstacles = [*(p for p in near if p.id != piece.id), *ground_of(box).slabs]
        self._ways: dict[Vec, bool] = {}
        self._sides: dict[Vec, float] = {}

    def grips(self) -> Iterator[_Grip]:
        """Every grip that is tried: first from above, then from the side, and then slanting at 45°."""
        height = self.half[2]
        pad = min(PAD, height)
        # A car's bonnet, or a lying pillar's widest line, is well below its top.
        highest = -height / 3 if self.piece.kind == "car" or self.on_its_side else height - pad
        lowest = min(highest, self.sunk + TOUCH - height)
        is_round = self.piece.kind == "pillar" and not self.on_its_side
        # Each has the direction of the pinch, the level one square to it, and the side's half length.
        pinches = [(Y, X, self.half[0]), (X, Y, self.half[1])]
        if is_round:
            angles = (180 * n / ROUND_GRIPS for n in range(ROUND_GRIPS))
            pinches = [(heading(angle + 90), heading(angle), 0.0) for angle in angles]
        for pinch, along, half in pinches:
            for station in _stations(half):
                yield _Grip(add(scale(Z, highest), along, station), pinch, Z, along, 0.5)
        sides = [(pinch, scale(along, sign), half) for pinch, along, half in pinches for sign in (1, -1)]
        levels = ((highest, 1.0), (lowest, 1.0), (0.0, 0.5), (pad - height, 0.0))
        for pinch, back, half in sides:
            for level, share in levels:
                yield _Grip(add(scale(Z, level), back, _tip_from_end(half)), pinch, back, Z, share)
        for pinch, back, half in sides:
            slanting, beside = (scale(add(Z, back, sign), math.sqrt(0.5)) for sign in (1, -1))
            for station in _stations(half):
                yield _Grip(add(scale(Z, highest), back, station), pinch, slanting, beside, 1.0)
        if not is_round:  # one finger on top, and one below
            for along, back, half in sides:
                for station in _stations(abs(dot(along, (self.half[0], self.half[1], 0.0)))):
                    yield _Grip(add(scale(along, station), back, _tip_from_end(half)), Z, back, along, 0.5)

    def fits(self, grip: _Grip, thickness: float) -> bool:
        """Whether fingers this thick, and the piece between them, can come in and the fingers open."""
        if self._ways.get(grip.back) is False and not self._level_ways:
            return False
        fingers = []
        for side in (1, -1):
            fingers.append(self._finger(grip, side, thickness))
            if self._touches(fingers[-1]):
                return False
        if grip.back not in self._ways:
            self._ways[grip.back] = self._has_way_in(grip.back)
        return self._ways[grip.back] or any(
            all(self._can_follow(finger, way) for finger in fingers) for way in self._level_ways
        )

    def _finger(self, grip: _Grip, side: int, thickness: float) -> Convex:
        """All the space that one finger takes, from coming in with the piece to letting go."""
        outward, lift = scale(grip.pinch, side), 0.0 if grip.back == Z else LIFT + self.sunk
        if outward not in self._sides:
            way = rotate(self.frame.xyzw, outward)
            reach = gaps.reach(self.piece.shape, self.piece.pose, way)
            self._sides[outward] = reach - dot(self.frame.position, way)
        deep = thickness + max(OPENING, lift * outward[2])
        raised = lift * grip.beside[2]
        centre = add(add(grip.tip, grip.back, LENGTH / 2), outward, self._sides[outward] + deep / 2)
        centre = add(centre, grip.beside, (grip.share - 0.5) * thickness + raised / 2)
        pose = Pose(self.frame.to_board(centre), compose(self.frame.xyzw, _turn_to(grip.back, grip.beside)))
        return Convex(box_part((0.0, 0.0, 0.0), (LENGTH, deep, thickness + raised)), pose)

    def _touches(self, finger: Convex) -> bool:
        bounds = _bounds_of(finger)
        for number, other in enumerate(self.obstacles):
            if gaps.bounds_meet(bounds, other.bounds, TOUCHING) and any(
                convex.gap(finger, part, TOUCHING).size <= TOUCHING
                for part in gaps.parts_of(other.shape, other.pose)
            ):
                self.obstacles.insert(0, self.obstacles.pop(number))  # it is likely to block the next one too
                return True
        return False

    def _has_way_in(self, back: Vec) -> bool:
        """Whether the piece can be lifted off its seat and drawn out along `back`."""
        if back == Z:
            return self._can_move(self._raised(TOUCH), self.frame.up, LENGTH)
        way = rotate(self.frame.xyzw, back)
        return self._can_lift and self._can_move(self._raised(LIFT + self.sunk), way, LENGTH)

    def _raised(self, height: float) -> Piece:
        return self.piece.at(self.piece.pose.shifted(self._lift, height))

    @cached_property
    def _lift(self) -> Vec:
        """The direction in which the piece leaves its seat. One that leans on another goes straight up."""
        return self.frame.up if self._can_lift_along(self.frame.up) else Z

    @cached_property
    def _can_lift(self) -> bool:
        return self._lift != Z or self._can_lift_along(Z)

    def _can_lift_along(self, way: Vec) -> bool:
        return self._can_move(
            self.piece.at(self.piece.pose.shifted(way, TOUCH)), way, LIFT + self.sunk - TOUCH
        )

    @cached_property
    def _level_ways(self) -> list[_LevelWay]:
        """The ways by which the lifted piece can be drawn out level: until it can go up, or for `LENGTH`."""
        if not self._can_lift:
            return []
        lifted, (x, y, _) = self._raised(LIFT + self.sunk), self.frame.forward
        if self._can_move(lifted, Z, LENGTH):
            return [_LevelWay(X, 0.0)]
        ways = []
        for n in range(LEVEL_DIRECTIONS):
            way = heading(math.degrees(math.atan2(y, x)) + 360 * n / LEVEL_DIRECTIONS)
            free = self._free_travel(lifted, way, LENGTH)
            stops = (SPACING * k for k in range(1, int(free / SPACING) + 1))
            open_above = (
                d for d in stops if self._can_move(lifted.at(lifted.pose.shifted(way, d)), Z, LENGTH)
            )
            if distance := next(open_above, None):
                ways.append(_LevelWay(way, distance))
            if free == LENGTH:
                ways.append(_LevelWay(way, LENGTH))
        return ways

    def _can_follow(self, finger: Convex, way: _LevelWay) -> bool:
        """Whether a finger can go with the piece along a level way, and up from the end of a short one."""
        legs = [(finger, way.direction, way.distance)]
        if way.distance < LENGTH:
            legs.append((finger.shifted(way.direction, way.distance), Z, LENGTH))
        return not any(
            (hit := convex.first_touch(moving, part, direction, 0.0)) is not None and hit < distance
            for moving, direction, distance in legs
            for other in self._near_path(_bounds_of(moving), direction, distance)
            for part in gaps.parts_of(other.shape, other.pose)
        )

    def _near_path(self, bounds: Bounds, way: Vec, distance: float) -> Iterator[Piece]:
        """The obstacles that something with these bounds could meet as it moves this far."""
        x0, y0, z0 = (low + min(0.0, part * distance) for low, part in zip(bounds[:3], way, strict=True))
        x1, y1, z1 = (high + max(0.0, part * distance) for high, part in zip(bounds[3:], way, strict=True))
        return (p for p in self.obstacles if gaps.bounds_meet((x0, y0, z0, x1, y1, z1), p.bounds, 0.0))

    def _can_move(self, piece: Piece, way: Vec, distance: float) -> bool:
        return not any(hit < distance for hit in self._hits(piece, way, distance))

    def _free_travel(self, piece: Piece, way: Vec, most: float) -> float:
        return min([most, *self._hits(piece, way, most)])

    def _hits(self, piece: Piece, way: Vec, distance: float) -> Iterator[float]:
        """How far the piece moves before each thing that it meets. It may brush what it is flush with."""
        for other in self._near_path(piece.bounds, way, distance):
            if piece.hole and other.material == "ground" and way[2] > 0.5:
                continue  # it leaves its hole
            for own in gaps.parts_of(piece.shape, piece.pose):
                for part in gaps.parts_of(other.shape, other.pose):
                    hit = convex.first_touch(own, part, way, 0.0, 0.9 * (own.part.edge + part.part.edge))
                    if hit is not None:
                        yield hit


def _stations(half: float) -> list[float]:
    """Where to grip a side of this half length, from its middle outward."""
    last = half - min(PAD, half) / 2
    count = min(MOST_STATIONS, math.ceil(last / SPACING))
    return [0.0, *(sign * last * n / count for n in range(1, count + 1) for sign in (1, -1))]


def _tip_from_end(half: float) -> float:
    """How far from the middle of a side a finger ends, if it comes along that side. A pillar's has none."""
    return half - min(PAD, half) if half else -PAD / 2


@lru_cache(maxsize=256)
def _turn_to(forward: Vec, up: Vec) -> Quat:
    """The rotation that takes x to `forward` and z to `up`."""
    x, y, z, w = Rotation.from_matrix([forward, cross(up, forward), up]).inv().as_quat().tolist()
    return x, y, z, w


def _bounds_of(finger: Convex) -> Bounds:
    (length, width, height), pose = finger.part.half, finger.pose
    x, y, z = (
        abs(a) * length + abs(b) * width + abs(c) * height
        for a, b, c in zip(pose.forward, pose.left, pose.up, strict=True)
    )
    cx, cy, cz = pose.position
    return (cx - x, cy - y, cz - z, cx + x, cy + y, cz + z)
