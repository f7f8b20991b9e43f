"""How rules hear from the physics, which knows none."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .position import Piece


class Loss(NamedTuple):
    """A watcher's order to take a piece out of the world at once."""

    piece: str
    reason: str
    by: str


class Watcher:
    """Says what touches and movements mean. This base lets everything pass.

    Both methods must depend on their arguments alone: the physics also asks ahead of time, to learn
    which gaps are worth measuring.
    """

    def touched(self, piece: Piece, other: Piece) -> Loss | None:
        """What follows for `piece` if it touches `other`."""
        return None

    def moved(self, piece: Piece, pieces: Mapping[str, Piece]) -> Iterable[Loss]:
        """What follows now that `piece` lies at its new pose, among `pieces`."""
        return ()
