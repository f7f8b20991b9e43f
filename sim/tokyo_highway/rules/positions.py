"""Questions about a position, changes to it, and the one rule of a scenario. They hold in every edition."""

from __future__ import annotations

from dataclasses import replace

from ..model.actions import Place, Push
from ..model.frozen import FrozenMap
from ..model.game import Brush, GameAction, Knock
from ..model.position import Piece, Position
from ..model.watcher import Loss, Watcher


def with_pieces(position: Position, *pieces: Piece) -> Position:
    """The position with these pieces added, each replacing any piece that has its id."""
    return replace(position, pieces=FrozenMap(position.pieces.copy() | {piece.id: piece for piece in pieces}))


def fallen_pieces(position: Position) -> list[Piece]:
    """The pieces that have fallen and have not been cleared away."""
    return [piece for piece in position.pieces.values() if piece.state == "fallen"]


def missing_pieces(position: Position, action: GameAction) -> list[str]:
    """The ids of the pieces that an action needs, and that are not standing."""
    needs: tuple[str, ...] = ()
    if isinstance(action, Place):
        needs = action.needs
    elif isinstance(action, Knock):
        needs = action.ids
    elif isinstance(action, Push | Brush):
        needs = (action.id,)
    return [name for name in needs if not (name in position.pieces and position.pieces[name].upright)]


class TouchedCars(Watcher):
    """Eliminates a car that touches a pillar, a block, or a road other than the one that it was put on."""

    def touched(self, piece: Piece, other: Piece) -> Loss | None:
        if piece.kind == "car" and other.kind != "car" and other.id != piece.road:
            return Loss(piece.id, "touched", other.id)
        return None
