"""How an island gives way: which pieces move, at which joint, and whether they slide or tip."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..model.position import BOARD, Piece
from .island import Island
from .joints import Pair
from .settle import Outcome

TAKES_PART = 0.1  # the share of the greatest movement from which a piece counts as moving
OPENS = 0.2  # the same for a joint
SLIDES = 0.3  # the share of a joint's movement that is slip, from which it slides


class Mechanism(NamedTuple):
    pieces: tuple[Piece, ...]  # from the lowest up
    joints: tuple[Pair, ...]  # those that slip or open, from the lowest up
    slides: bool  # whether the lowest of those slips


def moving_pieces(island: Island) -> list[Piece]:
    """The pieces that took part in an island's last step, from the lowest up."""
    bodies = island.bodies
    moves = np.linalg.norm(bodies["shift"], axis=1) + bodies["lever"] * np.linalg.norm(bodies["turn"], axis=1)
    going = [island.pieces[n] for n in np.flatnonzero(moves >= TAKES_PART * moves.max())]
    return sorted(going, key=lambda piece: (piece.pose.position[2], piece.id))


def mechanism_of(outcome: Outcome) -> Mechanism:
    """Read the mechanism from the first movement of an island that does not rest."""
    island = outcome.start
    if outcome.torn_out:
        return Mechanism((island.position.pieces[outcome.torn_out],), ((outcome.torn_out, BOARD),), False)
    going, contacts = moving_pieces(island), island.arrays.contacts
    motions = contacts["motion"] * (contacts["load"] > 0)
    opening = np.flatnonzero(motions > OPENS * motions.max(initial=0.0)).tolist()
    heights = {piece.id: n for n, piece in enumerate(going)}
    opening.sort(key=lambda n: (heights.get(island.joint_of(n)[0], len(going)), -contacts["load"][n]))
    slides = bool(opening) and contacts["slip"][opening[0]] > SLIDES * motions[opening[0]]
    return Mechanism(tuple(going), tuple(dict.fromkeys(map(island.joint_of, opening))), bool(slides))
