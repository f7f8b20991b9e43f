"""How every road of a position bends."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..model.position import Position
from .island import Load, islands
from .settle import settle
from .wood import Bending, bending_in


def bending_of(position: Position, all_roads: bool = False) -> dict[str, Bending]:
    """The bending of the free roads that are at rest. See `bending_in` for `all_roads`."""
    found: dict[str, Bending] = {}
    for island in islands(position):
        if not island.is_heap and (outcome := settle(island, Load(position.down), swings=False)).rests:
            found |= bending_in(outcome.island, position.down, all_roads)
    return found


@dataclass(frozen=True)
class Sags:
    """Works out the sag of all roads when the first is asked for."""

    position: Position

    @cached_property
    def _bending(self) -> dict[str, Bending]:
        return bending_of(self.position, all_roads=True)

    def of(self, name: str) -> float | None:
        """A road's sag in mm. A glued road has none, and one that has fallen or is gone gives None."""
        piece = self.position.pieces[name]
        if piece.kind != "road" or not piece.upright:
            return None
        return round(self._bending[name].sag, 4) if name in self._bending else None if piece.free else 0.0
