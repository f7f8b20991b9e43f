"""When a car is eliminated: it is touched, its road is moved, or it is put on a road that touches another.

Falling does not in itself eliminate a car. A falling car is eliminated if it touches a pillar or another road
(see `TouchedCars`). Otherwise `collapses.py` returns it to its owner's hand.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping

from ...geometry import gaps
from ...model.game import GameState
from ...model.position import MOVED, Piece
from ...model.watcher import Loss
from ..footprints import on_board
from ..positions import TouchedCars

# A car this many mm from its road still counts as on it. A road that drops from under a car opens a gap
# before it is seen to have moved.
SITTING = 3.0


class Eliminations(TouchedCars):
    """Watches one action of a turn. `placed` is the car that the action puts on a road, if any."""

    def __init__(self, state: GameState, placed: str | None = None) -> None:
        self.state = state
        self.placed = placed

    def touched(self, piece: Piece, other: Piece) -> Loss | None:
        if piece.id == self.placed and other.id == piece.road:
            road = self.state.position.pieces[other.id]  # as it lay when the car was put on
            for neighbour, _ in gaps.touching(road, on_board(self.state.position, "road")):
                return Loss(piece.id, "road-in-contact", neighbour.id)
        return super().touched(piece, other)

    def moved(self, piece: Piece, pieces: Mapping[str, Piece]) -> Iterator[Loss]:
        cars = self.opposing_cars_on(piece.id, pieces)
        if cars and _corner_travel(piece, self.state.opening.pieces[piece.id]) > MOVED:
            yield from (
                Loss(car.id, "road-moved", piece.id) for car in cars if gaps.gap(car, piece).size < SITTING
            )

    def opposing_cars_on(self, road: str, pieces: Mapping[str, Piece]) -> list[Piece]:
        """The cars on a road that belong to any player but the one whose turn it is."""
        cars = (pieces[name] for name in self.state.setup.car_ids)
        return [car for car in cars if car.road == road and car.owner != self.state.player and car.upright]


def _corner_travel(now: Piece, before: Piece) -> float:
    """The furthest that any corner of a piece has moved, in mm."""
    halves = ((-side / 2, side / 2) for side in now.shape.size)
    corners = ((x, y, z) for x, y, z in itertools.product(*halves))
    return max(math.dist(now.pose.to_board(corner), before.pose.to_board(corner)) for corner in corners)
