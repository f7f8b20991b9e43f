"""Stops the fallen pieces that have left the board. A round pillar would otherwise roll on for metres."""

from __future__ import annotations

import math
from collections.abc import Collection

from ..geometry import gaps
from ..model.position import MOVED, TABLE, Piece
from ..model.recording import Aid
from ..model.space import scale
from .engine import Engine
from .scene import Scene

KEEP_CLEAR = 200.0  # mm; a piece on the table is not stopped this near to one that stands there
PARKING_TIME = 0.25  # s in which a piece on the table comes to a stop
DRAG = 10.0  # per second
ON_THE_TABLE = 0.5  # mm above it


class Parking:
    """Slows each fallen piece that lies on the table and touches no other piece, and then leaves it there."""

    def __init__(self, engine: Engine, scene: Scene) -> None:
        self.engine, self.scene = engine, scene
        self._since: dict[str, float] = {}  # when each came to lie on the table
        self._last_update = scene.time
        self._slowed: dict[str, None] = {}
        self._on_the_table = [piece.id for piece in scene.pieces.values() if TABLE in piece.carriers]

    def update(self, awake: Collection[str], debris: Collection[str], carried: str | None) -> bool:
        """Slow the pieces on the table, and say whether any has been parked for good."""
        scene, parked = self.scene, False
        drag, self._last_update = math.exp(DRAG * (self._last_update - scene.time)), scene.time
        lowest = scene.ground.table.bounds[5] + ON_THE_TABLE
        for name in awake:
            piece = scene.pieces[name]
            is_down = name != carried and (name in self._since or piece.bounds[2] < lowest)
            if not is_down or not self._is_lost(piece, debris) or self._touches_a_piece(piece):
                self._since.pop(name, None)
                continue
            (vx, vy, vz), spin = self.engine.velocity(name)
            self.engine.set_velocity(name, (vx * drag, vy * drag, vz), scale(spin, drag))
            self._slowed[name] = None
            waited = scene.time - self._since.setdefault(name, scene.time)
            if waited > PARKING_TIME and (abs(vz) < 20 or vz < -5_000):  # or it fell off the table
                scene.pieces[name], parked = piece.changed(parked=True), True
        return parked

    def report(self) -> None:
        """Add one aid to the scene for all the pieces that were slowed."""
        if self._slowed:
            first, *more = self._slowed
            who = (
                f"{first} and {len(more)} more fell on the table, and were"
                if more
                else f"{first} fell on the table, and was"
            )
            self.scene.aids[Aid(first, "parking", f"{who} stopped there")] = None

    def _is_lost(self, piece: Piece, debris: Collection[str]) -> bool:
        """Whether a piece has fallen off the board, and cannot reach one that stands on the table."""
        pieces = self.scene.pieces
        has_fallen = piece.id in debris or piece.seat.position[2] - piece.pose.position[2] > MOVED
        if not has_fallen or not piece.present or self.scene.ground.is_over_board(piece.pose.position):
            return False
        standing = (pieces[name] for name in self._on_the_table if name != piece.id and name not in debris)
        return not any(
            one.upright and gaps.bounds_meet(piece.bounds, one.bounds, KEEP_CLEAR) for one in standing
        )

    def _touches_a_piece(self, piece: Piece) -> bool:
        return any(other in self.scene.pieces for other in self.engine.pressing_on(piece.id))
