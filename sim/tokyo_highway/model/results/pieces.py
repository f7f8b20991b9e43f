"""The final state of each piece, as `run` and `replay` report it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..frozen import FrozenMap
from ..json_result import JsonResult
from ..lazy import later, lazy_fields
from ..position import Piece, Position, State
from ..space import Quat, Vec, Z, degrees_between

Measure = Callable[[str], float | None]


@lazy_fields("room", "sag")
@dataclass(frozen=True)
class PieceResult(JsonResult):
    """The final state of a piece. A piece that was removed is described where it last lay."""

    kind: str  # pillar, road, car or block; in the boxed edition also disc or building
    state: State
    position: Vec  # the centre of its own bounding box, in the board's axes
    tilt: float  # degrees between its up axis and the board's
    moved: float  # mm from where it was placed
    mass: float  # g
    size: Vec
    xyzw: Quat
    # The thickest fingers that could have placed it, in mm. None if no step did.
    room: float | None = field(default=None, compare=False)
    owner: str | None = None  # in a game
    sag: float | None = field(default=None, compare=False)  # mm, of a road that statics finds at rest
    size_name: str | None = None  # such as grey or tall; None for a car, and for a size given in mm

    def _json_fields(self) -> dict[str, Any]:
        unused = {"owner": not self.owner, "sag": self.kind != "road"}
        return {key: value for key, value in super()._json_fields().items() if not unused.get(key)}

    @classmethod
    def of(cls, piece: Piece, room: float | None = None, sag: float | None = None) -> PieceResult:
        x, y, z = map(_rounded, piece.pose.position)
        a, b, c, d = (_rounded(part, 9) for part in piece.pose.xyzw)
        tilt = _rounded(degrees_between(piece.pose.up, Z))
        moved = _rounded(math.dist(piece.pose.position, piece.seat.position))
        mass, size = _rounded(piece.mass), piece.shape.size
        lying = (piece.noun, piece.state, (x, y, z), tilt, moved, mass, size, (a, b, c, d))
        return cls(*lying, room, piece.owner, sag, piece.size)


def piece_results(
    position: Position, room_of: Measure | None = None, sag_of: Measure | None = None
) -> FrozenMap[PieceResult]:
    """The result of each piece. Each measure is called with a piece's id when its field is first read."""
    return FrozenMap(
        {
            name: PieceResult.of(piece, *(later(of, name) if of else None for of in (room_of, sag_of)))
            for name, piece in position.pieces.items()
        }
    )


def _rounded(value: float, digits: int = 6) -> float:
    return round(value, digits) + 0.0  # which turns -0.0 into 0.0
