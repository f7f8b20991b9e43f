"""A quick verdict on a gentle step, given only where the engine could not disagree."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry import gaps
from ..model.position import Piece, Position
from ..model.space import ZERO, add, heading, unit
from .contacts import Contact, Fit, Island, islands
from .equilibrium import Balance

# It must stand with every face shrunk and its friction cut, or fall with both enlarged. The allowances are
# wider than the engine's measured errors.
SHRUNK = Fit(sides=12, inset=0.45, parallel=1.0, rocking=2.5)
GROWN = Fit(sides=16, inset=-0.45, parallel=1.0)
ROUGH = Fit(sides=8, inset=0.3, parallel=1.0)
GRIP = 0.92
CATCH = 3.0  # mm; anything this near may catch a piece that starts to go


def stands(position: Position, disturbed: Sequence[Piece]) -> bool:
    found = islands(position.box, position.pieces.values(), disturbed, SHRUNK)
    return all(not i.doubtful and Balance(i, grip=GRIP).holds(position.down, 6, 4)[0] for i in found)


def likely_stands(position: Position, disturbed: Sequence[Piece], tilt: float = 0.0) -> bool:
    """A guess that covers ramps too, with the table tilted each way. It picks moves, and gives no verdict."""
    leans = [heading(toward) for toward in (0, 90, 180, 270)] if tilt else [ZERO]
    downs = [unit(add(position.down, lean, math.tan(math.radians(tilt)))) for lean in leans]
    for island in islands(position.box, position.pieces.values(), disturbed, ROUGH):
        contacts = tuple(
            _widened(contact, position.box["pillar.diameter"] / 4) for contact in island.contacts
        )
        balance = Balance(Island(island.pieces, contacts), grip=GRIP)
        if not all(balance.holds(down, 4, 8)[0] for down in downs):
            return False
    return True


def _widened(contact: Contact, reach: float) -> Contact:
    """A ramp meets a rim in one point. But the point travels along the rim as it rolls, and that holds it."""
    if contact.flat:
        return contact
    return replace(contact, outline=contact.outline + np.outer((-reach, reach), contact.upper.pose.left))


def falling(position: Position, disturbed: Sequence[Piece]) -> list[Piece]:
    """The pieces that surely go, from the lowest up. Empty if statics is not sure that any does."""
    for island in islands(position.box, position.pieces.values(), disturbed, GROWN):
        if island.doubtful:
            continue
        holds, motion = Balance(island, grip=1 / GRIP / math.cos(math.pi / 8)).holds(position.down, 24, 8)
        if holds:
            continue
        speeds = np.abs(motion).max(axis=1)
        going = [
            piece for piece, speed in zip(island.pieces, speeds, strict=True) if speed > 0.01 * speeds.max()
        ]
        joined = {(c.upper.id, c.lower.id) for c in island.contacts}
        others = [*(piece for piece in position.pieces.values() if piece.present), *gaps.ground(position.box)]
        if all(
            (piece.id, other.id) in joined or (other.id, piece.id) in joined or other in going
            for piece in going
            for other, _ in gaps.touching(piece, others, CATCH)
        ) and all(any(piece.id == upper for upper, _ in joined) for piece in going):
            return sorted(going, key=lambda piece: piece.pose.position[2])
    return []
