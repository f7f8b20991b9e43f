"""Keeps a light piece under a heavy load within what the engine's solver can balance.

That solver passes a force through a piece only as quickly as the piece's inertia allows. So a piece gets at
least a small share of its load's inertia, for as long as it carries it. Its weight stays what it is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..model.position import Piece

MASS_SHARE = 1 / 60
INERTIA_SHARE = 1 / 25


class Carried(NamedTuple):
    """All that lies on a piece, directly or not."""

    mass: float  # g
    inertia: float  # g·mm², about a level axis through that piece


def carried_by(pieces: Sequence[Piece]) -> dict[str, Carried]:
    """The load of each of these pieces that carries another of them."""
    loads: dict[str, dict[str, Piece]] = defaultdict(dict)
    found = {}
    for piece in sorted(pieces, key=lambda piece: -piece.pose.position[2]):
        if load := loads[piece.id].values():
            z, radius = piece.pose.position[2], min(piece.shape.size[:2]) / 2
            inertias = (
                one.mass * ((one.pose.position[2] - z) ** 2 + one.shape.size[2] ** 2 / 12 + radius**2)
                for one in load
            )
            found[piece.id] = Carried(sum(one.mass for one in load), sum(inertias))
        for name in piece.carriers:
            loads[name] |= {piece.id: piece, **loads[piece.id]}
    return found
