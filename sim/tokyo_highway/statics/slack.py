"""The slack of a structure: the least shift of one piece's seat with which it would not stand.

A piece is shifted, and those above it follow as they do when a step of a scenario is changed. One that lies
on a single piece goes with it. One that spans two is aimed at them again: it goes half of the way, and turns.
One that leads down to the ground goes with its other support. Statics then says whether they rest.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

from ..geometry.gaps import gap, push
from ..geometry.lowering import lowered
from ..geometry.seats import top_centre
from ..model.frozen import FrozenMap
from ..model.position import BOARD, MOVED, TABLE, TOPPLED, Piece, Position
from ..model.space import (
    DOWN,
    ZERO,
    Pose,
    Vec,
    Z,
    add,
    compose,
    degrees_between,
    dot,
    heading,
    inverse,
    rotate,
    scale,
    sub,
    turn,
    unit,
)
from .island import Island, Load, can_be_a_member, islands, with_joints
from .joints import Joints, bearing_only
from .limits import nearest_failure
from .settle import settle

REACHES = (8.0, 40.0, 200.0, 1000.0)  # mm; the search goes on to the next of these only if it finds nothing
PRECISION = 0.03  # mm
DISTURBED = 0.03  # see `island.DISTURBED`; a shift changes loads by far more than that where it matters
LEANS = 25.0  # degrees against its only support, beyond which a piece does not lie on it

Motion = Pose  # a rigid motion: a rotation about the board's origin, and then a shift


class Slack(NamedTuple):
    """The least shift that brings a structure down."""

    mm: float
    piece: str
    toward: float  # degrees anticlockwise from +x


def slack_of(position: Position, enough: float = math.inf) -> Slack | None:
    """The slack of what stands, on a level table. None if no shift under `enough` mm matters."""
    structure = _Structure(position)
    # A road is most often the weakest, and a small slack that is found early makes the other searches short.
    aimed = sorted(
        filter(_was_aimed, structure.pieces.values()), key=lambda p: (-p.shape.size[0], -_height(p))
    )
    shifts = [shift for piece in aimed if (shift := _Shift(structure, piece)).seeds]
    for reach in REACHES:
        least = None
        for shift in shifts:
            least = shift.least(least.mm - PRECISION if least else min(reach, enough)) or least
        if least:
            return least._replace(mm=round(max(least.mm, 0.0), 2))
        if reach >= enough:
            break
    return None


def _was_aimed(piece: Piece) -> bool:
    """Whether a hand chose the piece's seat. Otherwise it has fallen, is in a hole, or is the ground."""
    return piece.upright and not piece.hole and piece.material != "ground"


def _leans(piece: Piece) -> bool:
    """Whether a piece was set down at a slant, with nothing but the ground under it."""
    slant = degrees_between(piece.pose.up, Z)
    return (
        piece.free
        and bool(piece.carriers)
        and {*piece.carriers} <= {BOARD, TABLE}
        and TOPPLED < slant < 90 - TOPPLED
    )


def _height(piece: Piece) -> float:
    return piece.pose.position[2]


class _Structure:
    """What lies on what, at rest on a level table. Only joints that bear a load are kept, so a neighbour
    neither blocks nor catches a shifted piece. Fallen pieces are glued.
    """

    def __init__(self, position: Position) -> None:
        glued = {p.id: p.changed(mount="glue") for p in position.pieces.values() if p.free and not p.upright}
        position = replace(position, pieces=FrozenMap(position.pieces.copy() | glued), down=DOWN)
        position, _ = with_joints(position)
        for island in islands(position):
            if (outcome := settle(island, Load(), swings=False)).rests:
                position = replace(position, forces=outcome.island.kept(position))
        self.whole: Joints = bearing_only(with_joints(position)[1])
        self.position = replace(position, forces=self.whole)
        self.pieces = {name: body.piece for name, body in self.whole.bodies.items()}
        self.supports: dict[str, list[Piece]] = {name: [] for name in self.pieces}
        self.loads: dict[str, list[str]] = {name: [] for name in self.pieces}
        self.leans_on: dict[str, str] = {}  # for each piece that leans from the ground on another
        for pair in self.whole.joints:
            for upper, lower in (pair, pair[::-1]):
                if (
                    self.pieces[upper].free
                    and not self.pieces[upper].hole
                    and lower in self.pieces[upper].carriers
                ):
                    self.supports[upper].append(self.pieces[lower])
                    self.loads[lower].append(upper)
                elif _leans(self.pieces[upper]) and self.pieces[lower].material != "ground":
                    self.leans_on[upper] = lower
                    self.loads[lower].append(upper)


class _Shift:
    """Shifts of one piece's seat."""

    def __init__(self, structure: _Structure, piece: Piece) -> None:
        self._structure, self._piece = structure, piece
        # Each piece comes after all that carry it. Roads that are woven into a ring stop after one round.
        above, queue = {piece.id: 0}, [piece.id]
        for name in queue:
            for load in structure.loads[name]:
                if above.get(load, -1) <= above[name] < len(above) and load != piece.id:
                    above[load] = above[name] + 1
                    queue.append(load)
        self._followers = [structure.pieces[name] for name in sorted(above, key=above.__getitem__)]
        bodies = structure.whole.bodies
        touched = (name for one in above for pair in bodies[one].pairs for name in pair)
        self.seeds = [name for name in dict.fromkeys(touched) if can_be_a_member(bodies[name].piece)]
        self._island: Island | None = None

    def least(self, below: float) -> Slack | None:
        """The least shift that brings something down, if there is one under `below` mm."""

        def first_failure(angle: float, high: float) -> tuple[float, None] | None:
            low = 0.0
            if self._stands(angle, high):
                return None
            while high - low > PRECISION / 3:
                middle = (low + high) / 2
                low, high = (middle, high) if self._stands(angle, middle) else (low, middle)
            return (low + high) / 2, None

        if below <= PRECISION:
            return None
        longest = max([self._piece, *self._structure.supports[self._piece.id], *self._followers], key=_length)
        found = nearest_failure(
            self._stands, first_failure, below, PRECISION, math.radians(longest.pose.yaw), 4
        )
        self._island = None
        return (
            Slack(found.distance, self._piece.id, round(math.degrees(found.angle), 1) % 360)
            if found
            else None
        )

    def _stands(self, angle: float, distance: float) -> bool:
        moved = self._moved(scale(heading(math.degrees(angle)), distance))
        while True:
            self._island = self._island or Island(self._structure.position, self.seeds, 0)
            outcome = settle(self._island.rearranged(moved), Load(), swings=False)
            if not outcome.rests or not (more := outcome.island.disturbed_edge(DOWN, DISTURBED)):
                return outcome.rests
            self.seeds, self._island = self.seeds + more, None

    def _moved(self, shift: Vec) -> dict[str, Piece]:
        """The piece and its followers, each on its new seat."""
        motions: dict[str, Motion] = {}
        moved: dict[str, Piece] = {}
        for piece in self._followers:
            supports = self._structure.supports[piece.id]
            ends, after = _furthest_apart(supports), [moved.get(one.id, one) for one in supports]
            below = [motions.get(end.id) for end in ends]
            if (wall := self._structure.leans_on.get(piece.id)) and (piece is self._piece or wall in motions):
                # The hand slides it until it touches, so in that direction it goes with the other piece.
                way = unit((*piece.pose.up[:2], 0.0))
                own, other = (shift, ZERO) if piece is self._piece else (ZERO, motions[wall].position)
                motion = Pose(add(own, way, dot(sub(other, own), way)))
            elif piece is self._piece:
                motion = Pose(shift)
            elif not any(below):
                continue
            elif below[0] is below[-1] or any(end.material == "ground" for end in ends):
                motion = next(filter(None, below))
            else:
                motion = _aimed_again(ends, [moved.get(end.id, end) for end in ends])
            pose = _then(piece.pose, motion)
            if not all(motions.get(one.id) is motion for one in supports) and _may_lie_otherwise(
                piece, after
            ):
                pose = lowered(piece.at(pose), after)
                motion = _then(Pose(piece.pose.to_own((0.0, 0.0, 0.0)), inverse(piece.pose.xyzw)), pose)
            footing = tuple((one.id, one.pose) for one in after)
            motions[piece.id], moved[piece.id] = motion, piece.changed(pose=pose, seat=pose, footing=footing)
        return moved


def _may_lie_otherwise(piece: Piece, supports: list[Piece]) -> bool:
    """Whether a level shift can change a piece's height or slope.

    One that leans, or lies on its side, keeps both.
    """
    if len(supports) == 1 and degrees_between(piece.pose.up, supports[0].pose.up) > LEANS:
        return False
    if not any(one.shape.flaws or one.pose.up[2] < 1 - 1e-10 for one in (piece, *supports)):
        return False
    return piece.kind != "block" or all(
        dot(push(piece, one, gap(piece, one)), piece.pose.up) > 0.5 for one in supports
    )


def _length(piece: Piece) -> float:
    return piece.shape.size[0] if piece.material != "ground" else 0.0


def _furthest_apart(pieces: list[Piece]) -> tuple[Piece, ...]:
    if len(pieces) < 3:
        return tuple(pieces)
    return max(
        itertools.combinations(pieces, 2), key=lambda pair: math.dist(*(top_centre(p)[:2] for p in pair))
    )


def _aimed_again(before: tuple[Piece, ...], after: list[Piece]) -> Motion:
    """The level motion that keeps a span centred on its two supports, and in line with them."""
    (a, b), (c, d) = map(top_centre, before), map(top_centre, after)
    angle = math.atan2(d[1] - c[1], d[0] - c[0]) - math.atan2(b[1] - a[1], b[0] - a[0])
    xyzw = turn(Z, angle if math.dist(a[:2], b[:2]) > MOVED else 0.0)
    return Pose(sub(scale(add(c, d), 0.5), rotate(xyzw, scale(add(a, b), 0.5))), xyzw)


def _then(first: Pose, motion: Motion) -> Pose:
    return Pose(motion.to_board(first.position), compose(motion.xyzw, first.xyzw))
