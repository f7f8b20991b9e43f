"""Groups of pieces that cannot meet. Each is simulated apart, so that none slows or sways another."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..model.position import Piece
from ..model.space import Bounds, Vec

ROLLING = 500.0  # mm that a fallen piece may go down a tilted table


def groups_of(pieces: Sequence[Piece], down: Vec) -> list[list[str]]:
    """The ids of the pieces, in groups that are further apart than their pieces are likely to fall."""
    if len(pieces) < 2:
        return [[piece.id for piece in pieces]]
    bounds, slope = np.array([piece.bounds for piece in pieces]), math.hypot(down[0], down[1])
    way = np.array(down[:2]) * (ROLLING / slope if slope > 1e-3 else 0.0)
    height = np.maximum(bounds[:, 5:], 0.0) + 5.0
    low, high = bounds[:, :2] - height + np.minimum(way, 0), bounds[:, 3:5] + height + np.maximum(way, 0)
    count, numbers = connected_components(
        (low[:, None] <= high).all(axis=2) & (high[:, None] >= low).all(axis=2)
    )
    return [[pieces[n].id for n in np.flatnonzero(numbers == group).tolist()] for group in range(count)]


def enclosing(bounds: Sequence[Bounds]) -> Bounds:
    """The one box that encloses all of these."""
    sides = list(zip(*bounds, strict=True))
    x0, y0, z0, x1, y1, z1 = (*map(min, sides[:3]), *map(max, sides[3:]))
    return x0, y0, z0, x1, y1, z1
