"""What happens to fallen pieces once all is at rest: they return to a hand, or are set up again."""

from __future__ import annotations

from dataclasses import replace

from ...geometry import gaps
from ...model.game import GameState
from ...model.position import Piece
from ...model.space import Pose, compose, inverse
from ..positions import fallen_pieces


def to_hand(piece: Piece) -> Piece:
    """The piece, returned to its owner's hand."""
    return replace(piece, state="in-hand", parked=False)


def restorable(state: GameState, name: str) -> bool:
    """Whether the option `collapse = "restore"` sets this piece up again."""
    old = state.opening.pieces.get(name)
    stood = old is not None and old.present and old.kind != "car" and name not in state.built
    return stood and state.options["collapse"] == "restore"


def cleared(state: GameState, restore: bool) -> tuple[Piece, ...]:
    """The pieces that change when the fallen ones are cleared away, in their new states."""
    pieces, down = state.position.pieces, fallen_pieces(state.position)
    if not restore or state.options["collapse"] != "restore" or all(piece.kind == "car" for piece in down):
        return tuple(map(to_hand, down))
    old = state.opening.pieces
    reset = {name: old[name] for name in old if restorable(state, name) and pieces[name] != old[name]}
    changes = {piece.id: to_hand(piece) for piece in down} | reset

    # Whatever else still stands moves with what carries it, and goes back to its hand if it is in the way.
    others = (piece for piece in pieces.values() if piece.upright and not restorable(state, piece.id))
    for piece in sorted(others, key=lambda piece: piece.pose.position[2]):
        carrier = next((changes[name] for name in piece.carriers if name in changes), None)
        if carrier and not carrier.present:
            changes[piece.id] = to_hand(piece)
            continue
        if carrier and carrier.pose != (was := pieces[carrier.id].pose):
            pose = _along_with(piece.pose, was, carrier.pose)
            piece = changes[piece.id] = replace(piece, pose=pose, seat=pose, state="standing", footing=())
        neighbours = [other for other in reset.values() if other.id not in piece.carriers]
        if gaps.touching(piece, neighbours, 0.1 if piece.kind == "car" else -0.04):
            changes[piece.id] = to_hand(piece)
    return tuple(changes.values())


def _along_with(pose: Pose, was: Pose, now: Pose) -> Pose:
    """Where a piece at `pose` ends up if it moves with a support that goes from `was` to `now`."""
    return Pose(
        now.to_board(was.to_own(pose.position)), compose(now.xyzw, compose(inverse(was.xyzw), pose.xyzw))
    )
