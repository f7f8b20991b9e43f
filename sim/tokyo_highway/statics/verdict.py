"""Whether pieces stand after a change, as `run`, the trials of `odds`, ghosts and bots all ask it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..model.frozen import FrozenMap, changed
from ..model.position import CLOSE_TILT, Position
from .island import Island, Load, can_be_a_member, with_joints
from .near_limit import CORNERS, has_room, upset
from .settle import Outcome, settle

NEAREST = 4  # joints from a change, within which pieces are let go at first


def after_change(position: Position, near: Iterable[str], swings: bool = True) -> Outcome | None:
    """What happens to the pieces `near` a change, or None if it has changed the forces on none of them.

    Only pieces whose forces change are let go, so the cost does not grow with the rest of the highway.
    """
    position, whole = with_joints(position)
    bodies = (whole.bodies[name] for name in near if name in whole.bodies)
    seeds = [body.piece.id for body in bodies if not body.balanced and can_be_a_member(body.piece)]
    reach = NEAREST
    while seeds:
        outcome = let_go(Island(position, seeds, reach), Load(position.down), swings)
        if not outcome.rests or not outcome.island.disturbed_edge(position.down):
            return outcome
        reach *= 3
    return None


def let_go(island: Island, load: Load, swings: bool = True) -> Outcome:
    """Like `settle`, but a heap is left to the engine, and so is a balance that rests on exact symmetry."""
    if island.is_heap:
        return Outcome("unsettled", island, island)
    outcome = settle(island, load, swings=swings)
    return (upset(outcome.island, load.down) or outcome) if outcome.rests else outcome


def likely_stands(position: Position, new: Sequence[str], tilt: float = CLOSE_TILT) -> bool:
    """Whether all stands with new pieces, and those and what carries them would survive this much more tilt.

    A piece that was near its limit already does not count against them.
    """
    outcome = after_change(position, new)
    if not outcome or not outcome.rests:
        return not outcome
    island = outcome.island
    pieces = FrozenMap(island.moved_pieces()) if island.has_stirred else island.position.pieces
    at_rest = changed(island.position, pieces=pieces, forces=island.kept(island.position))
    own, tilt = Island(at_rest, new, reach=0), max(tilt, CLOSE_TILT)
    return any(has_room(own, position.down, tilt, corners=corners) for corners in (3, CORNERS))
