"""Pieces that touch each other, and so stand or fall together, in the solver's arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..geometry.contact_arrays import BODY, NEW
from ..geometry.contacts import BODY_FIELDS, body_record, pose_of
from ..geometry.movement import has_toppled
from ..model.frozen import FrozenMap, changed
from ..model.position import MOVED, TOPPLED, Piece, Position
from ..model.space import DOWN, ZERO, Pose, Vec, travel
from .joints import Arrays, Body, Joints, Pair, joints_of
from .solver import GRIP, SPRING, take_step

# A piece that is held still must be let go if the force left on it is over this share of all that acts on it.
DISTURBED = 3e-3


class Load(NamedTuple):
    """What acts on the pieces."""

    down: Vec = DOWN  # gravity's direction
    offset: Vec = ZERO  # mm from each piece's centre, at which its weight acts
    narrowest: float = 0.0  # mm; contacts that are less wide bear nothing


class Step(NamedTuple):
    """What `solver.take_step` gives."""

    longest: float
    balanced: bool
    stale: int
    friction_work: float
    cosine: float
    iterations: int


class Island:
    """Pieces that are let go together, with their poses and forces.

    The `members` are all that is joined to some seeds, or only those near them. Any other piece is held still
    where it last balanced. Glued pieces and the ground join nothing. A pillar in a gripping hole cannot move
    either, but it is a member, since its hole bears all that it carries.
    """

    def __init__(self, position: Position, seeds: Iterable[str], reach: float = math.inf) -> None:
        """The members are at most `reach` joints from a seed, or else carry one that is."""
        self.position, whole = with_joints(position)
        self.whole = whole
        self.members, self._edge = _members(whole, seeds, reach)
        self.pieces = [piece for name in self.members if (piece := whole.bodies[name].piece).free]
        pairs = {pair: None for name in (*self.members, *self._edge) for pair in whole.bodies[name].pairs}
        names = [*(piece.id for piece in self.pieces), *self.members, *(n for pair in pairs for n in pair)]
        self.arrays = arrays = Arrays(whole, list(dict.fromkeys(names)), list(pairs))
        own, awake, numbers = {*self.members, *self._edge}, len(self.pieces), arrays.numbers.tolist()
        self._open_contacts = [
            (contact, name)
            for contact, pair in enumerate(numbers)
            if min(pair) < awake <= max(pair) and (name := arrays.names[max(pair)]) not in own
            if can_be_a_member(whole.bodies[name].piece)
        ]
        self.travel = 0.0  # no point has moved further than this, in mm, since the joints were listed
        self.was_listed_anew = self.keeps_joints = False
        self._heaviest = 10 * float(arrays.bodies["mass"].sum() + arrays.bodies["pressed"].sum())
        self._no_pushes = np.zeros(6 * awake)
        self._make_room()

    def _make_room(self) -> None:
        """Make the arrays in which the solver works, for the contacts that have points. Copies share them."""
        arrays = self.arrays
        has_points = arrays.contacts["count"] > 0
        rows, size = _rows(len(self.pieces), arrays.numbers[has_points].tolist())
        moves, grips = np.empty((2, 6 * len(arrays.bodies))), np.empty(len(has_points), GRIP)
        self._room = [np.empty(0, SPRING), grips, np.empty(size), rows, *moves, np.empty(36)]
        self._left_out = np.flatnonzero(~has_points)

    def _find_points(self, stale: int) -> None:
        self.arrays.find_points(stale)
        if len(self._left_out) and self.arrays.contacts["count"][self._left_out].any():
            self._make_room()

    def copy(self) -> Island:
        """A copy that can take steps of its own."""
        return changed(self, arrays=self.arrays.copy())

    def rearranged(self, moved: Mapping[str, Piece]) -> Island:
        """A copy in which these pieces begin at other poses. They keep their joints, and get no new ones."""
        island, number = self.copy(), self.arrays.number
        arrays, data = island.arrays, island.arrays.bodies.view(np.uint8).data
        is_moved = np.zeros(len(arrays.bodies), bool)
        for name, piece in moved.items():
            data[number[name] * BODY.itemsize : (number[name] + 1) * BODY.itemsize] = body_record(piece)
            is_moved[number[name]] = True
        arrays.contacts["state"][stale := is_moved[arrays.numbers].any(axis=1)] = NEW
        island._find_points(int(stale.sum()))  # noqa: SLF001
        pieces = {name: moved.get(name) or self.whole.bodies[name].piece for name in arrays.names}
        island.pieces = [pieces[piece.id] for piece in self.pieces]
        island.position, island.keeps_joints = Position(self.whole.box, FrozenMap(pieces)), True
        return island

    def step(self, load: Load, fall: float, pushes: np.ndarray | None = None) -> Step:
        """Move toward rest, as far as `fall` allows. A step over `solver.LONGEST_STEP` changes nothing.

        `pushes` has six numbers for each of `pieces`: a further force, and its moment about the centre.
        """
        arrays, room = self.arrays, self._room
        if len(room[0]) < len(arrays.points):
            room[0] = np.empty(2 * len(arrays.points), SPRING)
        state: list[Any] = [arrays.bodies, arrays.numbers, arrays.contacts, arrays.points, *room]
        state += (self._no_pushes if pushes is None else pushes, *load, fall, self._heaviest)
        step = Step(*take_step(*state))
        if step.stale:
            self._find_points(step.stale)
        return step

    @property
    def bodies(self) -> np.ndarray:
        """The records of `pieces`."""
        return self.arrays.bodies[: len(self.pieces)]

    @property
    def is_heap(self) -> bool:
        """Whether any of it has fallen. A heap is left to the engine, whose rolling resistance holds it."""
        return any(not piece.upright or has_toppled(piece, self.position.pieces) for piece in self.pieces)

    @property
    def has_stirred(self) -> bool:
        """Whether its pieces may have moved by more than the springs' give."""
        return self.was_listed_anew or self.travel > 0.01

    @cached_property
    def harmless_travel(self) -> float:
        """How far the pieces can go, in mm, before any of them could count as moved."""
        tipping = math.radians(TOPPLED) * min(self.bodies["lever"].tolist(), default=0.0)
        moved = (travel(p.seat, p.pose, p.shape.radius) for p in self.pieces if p.pose is not p.seat)
        return min(MOVED / 2, tipping) - max(moved, default=0.0)

    def poses(self) -> dict[str, Pose]:
        """Where the pieces lie now."""
        rows = zip(self.pieces, self.body_rows(), strict=True)
        return {piece.id: pose_of(piece.shape, row[:3], row[3:7]) for piece, row in rows}

    def body_rows(self) -> list[tuple[Any, ...]]:
        """For each piece, the numbers of its record in a row. They begin with `centre`, `xyzw` and `mass`."""
        return list(BODY_FIELDS.iter_unpack(self.bodies.tobytes()))

    def disturbed_edge(self, down: Vec, share: float = DISTURBED) -> list[str]:
        """The pieces that were left out and are held still, although their forces no longer balance."""
        found = []
        for name in (name for name in self._edge if self.whole.bodies[name].piece.free):
            _, _, mass, _, lever, force, moment, pressed, _, _ = self.arrays.bodies[
                self.arrays.number[name]
            ].item()
            left = max(math.hypot(*(force + np.multiply(down, mass))), math.hypot(*moment) / lever)
            found += [name] if left > share * (mass + pressed) else []
        return found

    def struck(self) -> list[str]:
        """The pieces of other islands that a member has come to press on."""
        loads = self.arrays.contacts["load"]
        return [name for contact, name in self._open_contacts if loads[contact] > 0]

    def kept(self, position: Position) -> Joints:
        """The joints of a position with the forces found here, for the next step to start from.

        The position has the members where the island began.
        """
        whole, data, size = joints_of(position), self.arrays.bodies.tobytes(), BODY.itemsize
        bodies, own = dict(whole.bodies), self.arrays.unpacked()
        for name in self.members:
            n, body = self.arrays.number[name], bodies[name]
            bodies[name] = Body(body.piece, data[n * size : (n + 1) * size], body.pairs, True)
        joints = whole.joints | {pair: joint for pair, joint in own.items() if pair in whole.joints}
        return Joints(whole.box, whole.down, bodies, joints)

    def moved_pieces(self) -> dict[str, Piece]:
        """Every piece of the position, with those of the island where they lie now."""
        pieces = self.position.pieces.copy()
        return pieces | {name: pieces[name].at(pose) for name, pose in self.poses().items()}

    def listed_anew(self, more: Iterable[str] = ()) -> Island:
        """The same members and `more`, with the joints that they have where they lie now."""
        if self.keeps_joints:
            return changed(self, travel=0.0, was_listed_anew=True)
        position = replace(
            self.position, pieces=FrozenMap(self.moved_pieces()), forces=self.kept(self.position)
        )
        seeds = [*self.members, *more]
        return changed(Island(position, seeds, 0 if self._edge else math.inf), was_listed_anew=True)

    def joint_of(self, contact: int) -> Pair:
        """The names of a contact's two pieces, the upper one first."""
        upper, lower = self.arrays.numbers[contact].tolist()
        return self.arrays.names[upper], self.arrays.names[lower]


def islands(position: Position, seeds: Iterable[str] | None = None) -> Iterator[Island]:
    """Each island that has any of the `seeds`, which by default are all pieces."""
    position, whole = with_joints(position)
    seen: set[str] = set()
    for name in position.pieces if seeds is None else seeds:
        if name not in seen and name in whole.bodies and can_be_a_member(whole.bodies[name].piece):
            island = Island(position, [name])
            seen.update(island.members)
            yield island


def with_joints(position: Position) -> tuple[Position, Joints]:
    """The position with its joints brought up to date, and those joints."""
    whole = joints_of(position)
    return position if position.forces is whole else changed(position, forces=whole), whole


def can_be_a_member(piece: Piece) -> bool:
    return piece.mount == "free" or piece.mount == "hole"


def _members(whole: Joints, seeds: Iterable[str], reach: float) -> tuple[list[str], dict[str, None]]:
    """The members round some seeds, in the order of the solver's matrix; and the pieces that touch them.

    A piece whose forces are not known is never left out.
    """
    distances = dict.fromkeys(seeds, 0)
    queue = list(distances)
    touching: dict[str, list[str]] = {}
    for name in queue:
        touching[name] = others = []
        for pair in whole.bodies[name].pairs:
            body = whole.bodies[other := pair[pair[0] == name]]
            if whole.joints[pair].touches and can_be_a_member(body.piece):
                others.append(other)
                if other not in distances and (
                    distances[name] < reach or other == pair[1] or not body.balanced
                ):
                    distances[other] = distances[name] + 1
                    queue.append(other)
    # The reverse of a breadth-first walk from a far end keeps the rows short, as Cuthill and McKee showed.
    order: list[str] = []
    edge: dict[str, None] = {}
    for start in reversed(queue):
        walk = [start] if distances.pop(start, None) is not None else []
        for name in walk:
            walk += [other for other in touching[name] if distances.pop(other, None) is not None]
            edge.update((other, None) for other in touching[name] if other not in touching)
        order += walk
    return order[::-1], edge


def _rows(awake: int, numbers: list[list[int]]) -> tuple[np.ndarray, int]:
    """For each row of the matrix, where its column 0 would be stored and its first column; and the size."""
    first = list(range(awake))
    for a, b in numbers:
        if a < awake and b < awake:
            first[max(a, b)] = min(first[max(a, b)], a, b)
    rows: list[int] = []
    size = 0
    for i in range(6 * awake):
        start = 6 * first[i // 6]
        rows += (size - start, start)
        size += i - start + 1
    return np.array(rows, np.int64).reshape(-1, 2), size
