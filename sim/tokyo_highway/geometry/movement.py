"""The one meaning of "it moved", for statics and the engine; and whether a piece stands, slid or fell."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ..model.box import Shape
from ..model.position import MOVED, TOPPLED, TOUCH, Piece, State
from ..model.space import Pose, compose, degrees_between, dot, inverse, sub, travel
from . import gaps
from .contacts import axes_of, points_between
from .ground import Ground
from .holes import is_below_the_board, is_in_its_hole

LEANING = 1.0  # degrees
FLUSH = 0.5  # mm; a piece that slides onto a neighbour this much lower has not dropped
CARRYING = 0.7  # the cosine between a piece's up axis and a push that carries it
SUPPORTING = 0.3  # the same for a push on which a piece has come down


def has_moved(piece: Piece, pieces: Mapping[str, Piece], ground: Ground) -> bool:
    """Whether a piece has slipped by over `MOVED` at a joint, or has toppled. Rocking alone is neither."""
    return has_toppled(piece, pieces) or slip_of(piece, pieces, ground, MOVED) > MOVED


def has_moved_since(
    before: Mapping[str, Piece], piece: Piece, pieces: Mapping[str, Piece], ground: Ground
) -> bool:
    """Whether a piece has come to count as moved. One that already did must have gone as far again."""
    was = before[piece.id]
    if was.state == "standing" and not has_moved(piece, pieces, ground):
        return False
    if was.state == "standing" and not has_moved(was, before, ground):
        return True
    return travel(was.pose, piece.pose, piece.shape.radius) > MOVED


def has_toppled(piece: Piece, pieces: Mapping[str, Piece]) -> bool:
    """Whether a piece has tipped by over `TOPPLED`, and no hole or carrier that leans with it holds it."""
    if piece.pose is piece.seat or degrees_between(piece.pose.up, piece.seat.up) <= TOPPLED:
        return False
    if is_in_its_hole(piece):
        return False
    for under in (pieces[name] for name in piece.carriers if name in pieces):
        leans_with_it = degrees_between(_carried(piece, under).up, piece.pose.up) <= TOPPLED
        if leans_with_it and under.pose.position[2] < piece.pose.position[2] and _is_held(under, pieces):
            return False
    return True


def _is_held(piece: Piece, pieces: Mapping[str, Piece]) -> bool:
    """Whether a piece leans by over `TOPPLED`, and yet has not toppled."""
    return degrees_between(piece.pose.up, piece.seat.up) > TOPPLED and not has_toppled(piece, pieces)


def is_debris(piece: Piece) -> bool:
    """Whether a piece has fallen or tipped too far to stand again. It need not be at rest yet."""
    return piece.state == "fallen" or (
        degrees_between(piece.pose.up, piece.seat.up) > TOPPLED and not is_in_its_hole(piece)
    )


def slip_of(piece: Piece, pieces: Mapping[str, Piece], ground: Ground, small: float = 0.0) -> float:
    """The furthest that any point of a piece's joints has slid along its carrier since it was let go, in mm.

    Rocking lowers no centre much, so a piece that has dropped has slipped by as much. If it lies on no
    carrier any more, it is at least the distance from its seat. A slip that is surely
    under `small` is not measured, and is given as 0.
    """
    slip, is_carried, slabs = 0.0, False, {slab.id: slab for slab in ground.slabs_for(piece)}
    for name in piece.carriers:
        if (under := pieces.get(name) or slabs.get(name)) and under.present:
            unslipped = _carried(piece, under)
            if travel(unslipped, piece.pose, piece.shape.radius) <= small:
                is_carried = True
                continue
            slip = max(slip, unslipped.position[2] - piece.pose.position[2])
            points, normals = _joint(piece.shape, piece.seat, under.shape, _laid_on(piece, under))
            moves = points @ (axes_of(piece.pose) - axes_of(unslipped))
            moves += sub(piece.pose.position, unslipped.position)
            normals = normals @ axes_of(unslipped)
            lifts = (moves * normals).sum(axis=1)
            slip = max(slip, np.linalg.norm(moves - lifts[:, None] * normals, axis=1).max(initial=0.0))
            is_carried |= np.abs(lifts).min(initial=math.inf) <= MOVED
    return float(slip if is_carried else max(slip, math.dist(piece.pose.position, piece.seat.position)))


def judge(piece: Piece, others: list[Piece], pieces: Mapping[str, Piece], ground: Ground) -> State:
    """Whether a piece is standing, slid or fallen. `others` include the ground, and its carriers have been
    judged already.
    """
    if piece.parked or has_toppled(piece, pieces) or (piece.hole and not is_below_the_board(piece)):
        return "fallen"
    if not piece.hole and piece.bounds[2] < -FLUSH and ground.is_over_board(piece.pose.position):
        return "fallen"  # into a hole
    has_slid = slip_of(piece, pieces, ground, MOVED) > MOVED
    if is_in_its_hole(piece):
        return "slid" if has_slid else "standing"
    tipped = degrees_between(piece.pose.up, piece.seat.up)
    moved = math.dist(piece.pose.position, piece.seat.position)
    if not has_slid and max(moved, _swing(piece, tipped)) <= MOVED:
        return "standing"

    pushes = {
        other.id: dot(gaps.push(piece, other, found), piece.pose.up)
        for other, found in gaps.touching(piece, others, 2 * TOUCH)
        if piece.id not in other.carriers
    }
    own = {*piece.carriers, *piece.aimed}
    dropped = dot(sub(piece.seat.position, piece.pose.position), piece.seat.up)
    if tipped <= LEANING and dropped <= FLUSH:  # it may have slid onto a level neighbour
        own |= {name for name, push in pushes.items() if push > CARRYING}
    # A see-saw comes down on something new while its centre hardly moves.
    least = SUPPORTING if tipped > LEANING else CARRYING
    if any(push > least for name, push in pushes.items() if name not in own):
        return "fallen"
    states = {pieces[name].state if name in pieces else "standing" for name in own if name in pushes}
    if "fallen" in states or (has_slid and not states):
        return "fallen"
    return "slid" if has_slid or ("slid" in states and moved > MOVED) else "standing"


def _laid_on(piece: Piece, carrier: Piece) -> Pose:
    """Where a carrier lay when the piece was let go."""
    return next((pose for name, pose in piece.footing if name == carrier.id), carrier.seat)


def _carried(piece: Piece, carrier: Piece) -> Pose:
    """Where a piece would lie if it had moved with its carrier ever since it was let go."""
    was, now = _laid_on(piece, carrier), carrier.pose
    if was == now:
        return piece.seat
    turned = compose(now.xyzw, compose(inverse(was.xyzw), piece.seat.xyzw))
    return Pose(now.to_board(was.to_own(piece.seat.position)), turned)


@lru_cache(maxsize=512)
def _joint(shape: Shape, seat: Pose, carrier: Shape, laid_on: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The points at which a piece on its seat touches a carrier, and their normals, in its own axes."""
    found = points_between(Piece("", shape, 0.0, seat, seat), Piece("", carrier, 0.0, laid_on, laid_on))
    touching = found.gaps <= found.gaps.min(initial=math.inf) + TOUCH
    to_own = axes_of(seat).T
    return (found.on_first[touching] - seat.position) @ to_own, found.normals[touching] @ to_own


def _swing(piece: Piece, tipped: float) -> float:
    """How far tipping has moved a piece's edge, in mm. A road on its round end rolls about its length."""
    if not piece.shape.round_ends:
        return math.radians(tipped) * piece.shape.radius
    (length, width, _), up, seat = piece.shape.size, piece.pose.up, piece.seat
    return (abs(dot(up, seat.forward)) * length + abs(dot(up, seat.left)) * width) / 2
