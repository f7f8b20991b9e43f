"""Whether pieces stand after a change, as `run`, the trials of `odds`, ghosts and bots all ask it."""

from __future__ import annotations

from collections.abc import Iterable

from ..model.position import Position
from .island import Island, Load, can_be_a_member, with_joints
from .near_limit import giving_way, upset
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


def likely_stands(position: Position, new: Iterable[str], tilt: float = 0.0) -> bool:
    """Whether new pieces stand, and are no close call, even with the table tilted by this many degrees."""
    outcome = after_change(position, new)
    return not outcome or (outcome.rests and not giving_way(outcome.island, position.down, max(tilt, 0.5)))
