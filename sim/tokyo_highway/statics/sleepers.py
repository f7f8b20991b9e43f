"""Whether the pieces that the engine holds fixed bear the forces of those that it moves."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..model.frozen import FrozenMap
from ..model.position import Position
from ..model.space import Vec
from .island import Island, Load, with_joints
from .mechanism import moving_pieces
from .solver import LONGEST_STEP
from .verdict import NEAREST

FALL = 10.0  # mm; see `solver`
STIRS = 0.01  # mm; a longer step means an acceleration of over a thousandth of gravity, or a rocking


class Sleepers:
    """The pieces of a position without those that are awake. Only those `near` the latter are pushed."""

    def __init__(self, position: Position, awake: Collection[str], near: Sequence[str]) -> None:
        pieces = FrozenMap({name: piece for name, piece in position.pieces.items() if name not in awake})
        self._position, self._near = with_joints(replace(position, pieces=pieces))[0], list(near)
        self._reach = NEAREST // 2
        self._let_go()

    def _let_go(self) -> None:
        self._island = Island(self._position, self._near, self._reach)
        self._rows = [self._island.arrays.number[name] for name in self._near]

    def giving_way(self, pushes: np.ndarray, down: Vec) -> list[str]:
        """The pieces that start to move. `pushes` has a force and a moment for each piece that is near."""
        while True:
            island, fall = self._island.copy(), FALL
            added = np.zeros((len(island.pieces), 6))
            added[self._rows] = pushes
            while (step := island.step(Load(down), fall, added.ravel())).longest > LONGEST_STEP:
                fall *= 0.3 * LONGEST_STEP / step.longest
                if fall < 1e-9:
                    return self._near
            if step.longest > STIRS or fall < FALL:
                return [piece.id for piece in moving_pieces(island)]
            if not island.disturbed_edge(down, 0.05):
                return []
            self._reach *= 3
            self._let_go()
