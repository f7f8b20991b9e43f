"""Loads the floor and the wall of each hole that a piece is in or over. `geometry/holes.py` shapes them."""

from __future__ import annotations

import math

from ..geometry.holes import Hole
from ..geometry.solids import solid_of
from ..model.box import Box
from ..model.errors import SimulationError
from ..model.position import BOARD, Piece
from ..model.space import Pose
from .engine import MOST_HOLES, Engine
from .surfaces import ground_surface


class Holes:
    """The holes that are loaded in one engine."""

    def __init__(self, engine: Engine, box: Box, floor: Piece | None) -> None:
        self._engine, self._box, self._floor = engine, box, floor
        self._floor_is_loaded = False
        self.walls: dict[str, tuple[Hole, int]] = {}  # for each piece: its hole, and the number of its layer

    def add(self, piece: Piece, hole: Hole) -> None:
        """Load the hole of a piece that is loaded."""
        engine, surface = self._engine, ground_surface(self._box, under_cars=piece.material == "car")
        near = (
            layer
            for other, layer in self.walls.values()
            if math.dist(other.centre, hole.centre) < 1.5 * max(hole.reach, other.reach)
        )
        layer = min(set(range(MOST_HOLES)).difference(near), default=None)
        if layer is None:
            raise SimulationError(
                f"this is beyond the solver: more than {MOST_HOLES} pillars are loose in holes near "
                f"{hole.name}. Glue some of them, or set board.hole_diameter to 0"
            )
        if self._floor and not self._floor_is_loaded:
            floor = ground_surface(self._box, under_cars=False)
            engine.add(BOARD, solid_of(self._floor.shape), self._floor.pose, 0.0, floor, "floor")
            self._floor_is_loaded = True
        # A rounded rim would make its own hole seem shallower.
        rounding = solid_of(piece.shape).parts[0].edge if piece.hole else 0.0
        engine.add(wall_name(piece.id), hole.wall, Pose((*hole.centre, rounding)), 0.0, surface, "floor")
        engine.put_in_hole(piece.id, wall_name(piece.id), layer)
        self.walls[piece.id] = (hole, layer)

    def remove(self, piece: str) -> None:
        if self.walls.pop(piece, None):
            self._engine.remove(wall_name(piece))


def wall_name(piece: str) -> str:
    return f" hole of {piece}"
