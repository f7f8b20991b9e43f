"""Pins, which keep a piece where a record has it standing although it would fall in the simulation.

A pin only holds a piece against its own weight. An action that jolts or strikes the piece, or moves anything
under it, is simulated without the pin.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..geometry import gaps
from ..model.actions import Action, Push, Rearrange, Shake
from ..model.errors import SimulationError
from ..model.position import Piece, Position
from ..model.recording import Clip, first_mover
from ..model.watcher import Watcher
from ..rules.positions import with_pieces
from .close_calls import simulate_checked

STRIKING = 1.0  # mm; a moving piece that is recorded this near may have touched between two frames


def pinned(piece: Piece) -> Piece:
    """The piece with a pin, unless a hole or glue holds it already."""
    return piece if piece.fixed else piece.changed(mount="record")


def is_pinned(piece: Piece) -> bool:
    return piece.upright and piece.mount == "record"


def without_needless_pins(position: Position, changes: Sequence[Piece], watcher: Watcher) -> list[Piece]:
    """These changes to a position, with a pin only on the pieces that would not stay where they are put."""
    unpinned = {piece.id for piece in changes if is_pinned(piece)}
    while unpinned:
        tried = [piece.changed(mount="free") if piece.id in unpinned else piece for piece in changes]
        try:
            _, clip = simulate_checked(
                with_pieces(position, *tried), Rearrange(tuple(tried), "tried"), watcher
            )
        except SimulationError:
            break
        if not clip.events:
            return tried
        movers = (first_mover(clip.events), *(event.piece for event in clip.events))
        if (first := next((name for name in movers if name in unpinned), None)) is None:
            break
        unpinned.remove(first)
    return list(changes)


def simulate_with_pins(position: Position, action: Action, watcher: Watcher) -> tuple[Position, Clip]:
    """Simulate an action, and again without the pin of each piece that it turns out to disturb."""
    pins = [piece for piece in position.pieces.values() if is_pinned(piece)]
    if not pins or (isinstance(action, Rearrange) and not action.settle):
        return simulate_checked(position, action, watcher)
    supports = {piece.id: _all_supports(position.pieces, piece) for piece in pins}
    targets = _targets(position, action)
    freed = [piece for piece in pins if targets & {piece.id, *supports[piece.id]}]
    while True:
        start = with_pieces(position, *(piece.changed(mount="free") for piece in freed))
        after, clip = simulate_checked(start, action, watcher)
        moved = {event.piece for event in clip.events if event.kind in ("slid", "fell")}
        # A piece that has slid has new carriers, so only one that was just placed is taken as it lies now.
        pieces = position.pieces.copy() | {piece.id: after.pieces[piece.id] for piece in clip.shown}
        disturbed = [
            piece
            for piece in pins
            if piece not in freed and (moved & supports[piece.id] or _is_struck(piece, moved, pieces, clip))
        ]
        if not disturbed:
            unmoved = (piece for piece in freed if after.pieces[piece.id] == start.pieces[piece.id])
            return with_pieces(after, *unmoved), clip
        freed += disturbed


def _targets(position: Position, action: Action) -> set[str]:
    """The ids of the pieces that an action jolts or takes away."""
    if isinstance(action, Shake):
        return set(position.pieces)
    if isinstance(action, Rearrange):
        return {piece.id for piece in action.pieces if not piece.present}
    return {action.id} if isinstance(action, Push) else set()


def _all_supports(pieces: Mapping[str, Piece], piece: Piece) -> set[str]:
    """The ids of what carries a piece, and of what carries those, down to the ground."""
    found: set[str] = set()
    queue = list(piece.carriers)
    while queue:
        if (name := queue.pop()) in pieces and name not in found:
            found.add(name)
            queue += pieces[name].carriers
    return found


def _is_struck(piece: Piece, moved: Collection[str], pieces: Mapping[str, Piece], clip: Clip) -> bool:
    """Whether one of the `moved` pieces ran into this one. A load that only slides off it does not count."""
    others = (pieces[name] for name in moved)
    return any(
        gaps.touching(piece, (other.at(frame.pose) for frame in clip.tracks.get(other.id, ())), STRIKING)
        for other in others
        if piece.id not in _all_supports(pieces, other)
    )
