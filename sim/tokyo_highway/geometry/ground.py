"""What everything stands on: a pegboard on a table, or a bare table."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from ..model.box import Box, Shape
from ..model.position import BOARD, TABLE, Piece
from ..model.space import Bounds, Pose, Vec

TABLE_SIDE = 30_000.0  # mm
TABLE_THICKNESS = 100.0  # mm


@dataclass(frozen=True)
class Ground:
    """The board and the table as fixed blocks. The top of the higher one is at z = 0.

    A piece in or over a hole meets that hole's floor and wall instead. See `holes.py`.
    """

    board: Piece | None
    table: Piece
    floor: Piece | None = None  # the board, as it carries a pillar in a hole: its top is the holes' floor

    @property
    def slabs(self) -> tuple[Piece, ...]:
        """The board, if there is one, and the table."""
        return (self.board, self.table) if self.board else (self.table,)

    def slabs_for(self, piece: Piece) -> tuple[Piece, ...]:
        """The slabs that a piece can rest on. For a pillar in a hole, that is the floor of the hole."""
        return (self.floor,) if piece.hole and self.floor else self.slabs

    def slab_under(self, bounds: Bounds) -> Piece:
        """The slab on which a piece with these bounds would be set down."""
        if self.board:
            x0, y0, _, x1, y1, _ = self.board.bounds
            if bounds[0] < x1 and x0 < bounds[3] and bounds[1] < y1 and y0 < bounds[4]:
                return self.board
        return self.table

    def is_over_board(self, point: Vec) -> bool:
        """Whether there is a board, and the point is within its outline as seen from above."""
        return bool(
            self.board and abs(point[0]) <= self.board.bounds[3] and abs(point[1]) <= self.board.bounds[4]
        )

    def within_reach(self, bounds: Bounds, reach: float) -> tuple[Piece, ...]:
        """The slabs that a piece with these bounds may meet if it moves by `reach`."""
        x0, y0, z0, x1, y1, _ = bounds
        if z0 >= reach:
            return ()
        over_board = self.is_over_board((x0, y0, 0.0)) and self.is_over_board((x1, y1, 0.0))
        return self.slabs[:1] if over_board else self.slabs


def ground_of(box: Box) -> Ground:
    """The board and the table for a piece set."""
    size = (box["board.length"], box["board.width"], box["board.thickness"]) if box.has_board else None
    return _ground(size, box["board.hole_depth"])


@lru_cache(maxsize=16)
def _ground(size: Vec | None, hole_depth: float) -> Ground:
    table = _slab(TABLE, (TABLE_SIDE, TABLE_SIDE, TABLE_THICKNESS), -size[2] if size else 0.0)
    return Ground(size and _slab(BOARD, size, 0.0), table, size and _slab(BOARD, size, -hole_depth))


def _slab(name: str, size: Vec, top: float) -> Piece:
    pose = Pose((0.0, 0.0, top - size[2] / 2))
    return Piece(name, Shape("block", size), 0.0, pose, pose, mount="glue", material="ground")
