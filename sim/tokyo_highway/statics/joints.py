"""The joints of a whole position, with the forces that were last found in them.

A position carries these along, so that a step finds only the joints of what has changed, and starts from the
last rest. They are kept as the bytes of the solver's records, which are quick to join into its arrays.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..geometry.contact_arrays import BODY, CONTACT, CURRENT, MOST_POINTS, POINT, records
from ..geometry.contact_points import find_points, outlines
from ..geometry.contacts import body_record, contact_record, parts_toward
from ..geometry.gaps import bounds_meet
from ..geometry.ground import ground_of
from ..geometry.holes import Hole, hole_under
from ..geometry.packed_parts import PackedPart, packed, part_tables
from ..geometry.solids import solid_of
from ..model.box import Box
from ..model.position import TOUCH, Piece, Position, pair_frictions
from ..model.space import ZERO, Pose, Vec, sub
from .solver import SINK

NEAR = 3.0  # mm between two pieces' bounds, within which they have a joint that may close

Pair = tuple[str, str]


class Body(NamedTuple):
    """A piece, with its pose as the solver left it. That differs from its own by the springs' give."""

    piece: Piece
    record: bytes  # of `BODY`
    pairs: tuple[Pair, ...] = ()  # its joints
    balanced: bool = False  # whether its joints' forces were last found together with it


class Joint(NamedTuple):
    """All contacts between two pieces that touch, or are near enough to come to. The first is the upper."""

    parts: tuple[PackedPart, ...]  # two for each contact
    contacts: bytes  # of `CONTACT`
    points: bytes = b""  # of `POINT`
    touches: bool = False


@dataclass(frozen=True)
class Joints:
    """The bodies and joints of a position. Neither mapping is changed once this has been handed out."""

    box: Box
    down: Vec
    bodies: dict[str, Body] = field(default_factory=dict)  # with the board and the table
    joints: dict[Pair, Joint] = field(default_factory=dict)


class Arrays:
    """Some bodies and joints, in the arrays that compiled code works on. The last body is the table."""

    def __init__(self, whole: Joints, names: Sequence[str], pairs: Sequence[Pair]) -> None:
        self.names, self.pairs = [*names, ground_of(whole.box).table.id], pairs
        self.joints = joints = [whole.joints[pair] for pair in pairs]
        self.number = number = {name: n for n, name in enumerate(self.names)}
        self.bodies = records(BODY, b"".join([whole.bodies[name].record for name in self.names]))
        self.contacts = records(CONTACT, b"".join([joint.contacts for joint in joints]))
        self.points = records(POINT, b"".join([joint.points for joint in joints]))
        self.parts, self.corners = part_tables([part for joint in joints for part in joint.parts])
        numbers = [
            (number[a], number[b]) * (len(joint.parts) // 2)
            for (a, b), joint in zip(pairs, joints, strict=True)
        ]
        self.numbers = np.fromiter(itertools.chain(*numbers), np.int64).reshape(
            -1, 2
        )  # of each contact's bodies

    def copy(self) -> Arrays:
        """A copy whose bodies, contacts and points can be changed."""
        copy = object.__new__(Arrays)
        copy.__dict__.update(self.__dict__)
        copy.bodies, copy.contacts = (
            records(BODY, self.bodies.tobytes()),
            records(CONTACT, self.contacts.tobytes()),
        )
        copy.points = records(POINT, self.points.tobytes())
        return copy

    def find_points(self, stale: int) -> None:
        """Find the points of the contacts that are not `CURRENT`, of which there are `stale`."""
        found = np.empty(len(self.points) + MOST_POINTS * stale, POINT)
        arrays = (self.bodies, self.numbers, self.contacts, self.parts, self.corners, self.points)
        self.points = found[: find_points(*arrays, found, outlines(), ZERO)]

    def unpacked(self) -> dict[Pair, Joint]:
        """The joints as they are now."""
        contacts, points, found = self.contacts.tobytes(), self.points.tobytes(), {}
        ends = [0, *itertools.accumulate(POINT.itemsize * int(n) for n in self.contacts["count"].tolist())]
        gaps, start = self.contacts["gap"].tolist(), 0
        for pair, joint in zip(self.pairs, self.joints, strict=True):
            end = start + len(joint.parts) // 2
            own = contacts[start * CONTACT.itemsize : end * CONTACT.itemsize]
            found[pair] = Joint(
                joint.parts, own, points[ends[start] : ends[end]], min(gaps[start:end]) <= TOUCH
            )
            start = end
        return found


def joints_of(position: Position) -> Joints:
    """The joints that a position carries, brought up to date with its pieces and its tilt."""
    box, known = position.box, position.forces
    if not isinstance(known, Joints) or (known.box is not box and known.box != box):
        slabs = {slab.id: Body(slab, body_record(slab)) for slab in ground_of(box).slabs}
        known = Joints(box, position.down, slabs)
    pieces, bodies = position.pieces.copy(), known.bodies
    changed = [
        piece
        for name, piece in pieces.items()
        if (bodies[name].piece is not piece if name in bodies else piece.present)
    ]
    gone = [name for name in bodies.keys() - pieces.keys() if bodies[name].piece.material != "ground"]
    if not changed and not gone and known.down == position.down:
        return known

    whole = Joints(box, position.down, dict(bodies), dict(known.joints))
    if known.down != position.down:
        whole.bodies.update({name: body._replace(balanced=False) for name, body in bodies.items()})
    for name in sorted(gone):
        _remove(whole, name)
    moved = []
    for piece in changed:
        body = whole.bodies.get(piece.id)
        if body and piece.present and _is_the_same_body(body, piece):
            whole.bodies[piece.id] = body._replace(piece=piece)
            moved += [piece] if piece.pose != body.piece.pose else []
            continue
        if body:
            _remove(whole, piece.id)
        if piece.present:
            whole.bodies[piece.id] = Body(piece, body_record(piece))
            moved.append(piece)
    _add_joints(whole, moved)
    return whole


def bearing_only(whole: Joints) -> Joints:
    """The same, without the joints that were found to bear no load."""
    unloaded = {
        pair
        for pair, joint in whole.joints.items()
        if whole.bodies[pair[0]].balanced or whole.bodies[pair[1]].balanced or not joint.touches
        if not np.frombuffer(joint.contacts, CONTACT)["load"].any()
    }
    bodies = {
        name: body._replace(pairs=tuple(pair for pair in body.pairs if pair not in unloaded))
        for name, body in whole.bodies.items()
    }
    joints = {pair: joint for pair, joint in whole.joints.items() if pair not in unloaded}
    return Joints(whole.box, whole.down, bodies, joints)


def _is_the_same_body(body: Body, piece: Piece) -> bool:
    """Whether a piece is where it was, or where the solver left it, and is otherwise alike to the solver."""
    was = body.piece
    if (was.shape, was.mass, was.grip, was.mount, was.hole) != (
        (piece.shape, piece.mass, piece.grip, piece.mount, piece.hole)
    ):
        return False
    if piece.pose == was.pose:
        return True
    own, kept = (np.frombuffer(record, float, 7) for record in (body_record(piece), body.record))
    return bool(np.abs(own - kept).max() < 1e-9)


def _remove(whole: Joints, name: str) -> None:
    for pair in whole.bodies.pop(name).pairs:
        other, touches = whole.bodies[pair[pair[0] == name]], whole.joints.pop(pair).touches
        pairs = tuple(one for one in other.pairs if one != pair)
        whole.bodies[other.piece.id] = other._replace(pairs=pairs, balanced=other.balanced and not touches)


def _add_joints(whole: Joints, pieces: list[Piece]) -> None:
    """Give these pieces a joint with each piece near them, unless they have one or neither can move."""
    bodies, new = whole.bodies, []
    for piece, near in zip(
        pieces, _neighbours(pieces, [body.piece for body in bodies.values()]), strict=True
    ):
        hole = hole_under(whole.box, piece)
        for other in near:
            on_ground = other.material == "ground"
            is_above = on_ground or piece.pose.position[2] > other.pose.position[2]
            upper, lower = (piece, other) if is_above else (other, piece)
            pair = (upper.id, lower.id)
            is_new = pair not in whole.joints and pair[::-1] not in whole.joints and other is not piece
            if is_new and (piece.free or other.free) and not (hole and other is ground_of(whole.box).table):
                whole.joints[pair] = _new_joint(whole.box, upper, lower, hole if on_ground else None)
                new.append(pair)
                for name in pair[: 2 - on_ground]:  # the ground keeps no list, since it would be long
                    bodies[name] = bodies[name]._replace(pairs=(*bodies[name].pairs, pair))
    if new:
        arrays = Arrays(whole, list(dict.fromkeys(itertools.chain(*new))), new)
        arrays.find_points(int((arrays.contacts["state"] != CURRENT).sum()))
        whole.joints.update(arrays.unpacked())


def _neighbours(pieces: list[Piece], everything: list[Piece]) -> list[list[Piece]]:
    """For each piece, those whose bounds come within `NEAR` of its own."""
    if len(pieces) > 8:
        table = np.array([other.bounds for other in everything])
        low, high = table[:, :3] - NEAR, table[:, 3:] + NEAR
        meet = (((low <= p.bounds[3:]) & (high >= p.bounds[:3])).all(axis=1) for p in pieces)
        return [[everything[n] for n in np.flatnonzero(one).tolist()] for one in meet]
    return [[other for other in everything if bounds_meet(p.bounds, other.bounds, NEAR)] for p in pieces]


def _new_joint(box: Box, upper: Piece, lower: Piece, hole: Hole | None) -> Joint:
    below = _hole_parts(box, hole) if hole else parts_toward(lower, upper)
    parts = tuple(itertools.chain(*itertools.product(parts_toward(upper, lower), below)))
    stiffness = (upper.mass if upper.free else lower.mass) / SINK
    return Joint(
        parts, contact_record(pair_frictions(box, upper, lower), stiffness, upper.free) * (len(parts) // 2)
    )


@lru_cache(maxsize=64)
def _hole_parts(box: Box, hole: Hole) -> list[PackedPart]:
    """A hole's floor and wall, as parts of the board."""
    ground = ground_of(box)
    assert ground.board and ground.floor
    middle = ground.board.pose.position
    floor = packed(solid_of(ground.floor.shape).parts[0], sub(middle, ground.floor.pose.position), False)
    return [
        floor,
        *(packed(part, Pose((*hole.centre, 0.0)).to_own(middle), False) for part in hole.wall.parts),
    ]
