"""The solids with which imperfect pieces collide in the engine.

A bowed or twisted road is made of flat boxes, and a piece that slides over a seam between two boxes catches
on it. So each piece that touches the road gets a box of its own there, which is laid anew when it has moved.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ..geometry import gaps
from ..geometry.bearing import FLAT_STRETCH, TOP, UNDERSIDE, stretch_under
from ..geometry.solids import MOST_FACETS, Part, Solid, facet_parts, solid_of
from ..model.box import Shape
from ..model.position import TOUCH, Piece
from ..model.space import ZERO, Pose, Z, add, travel
from .engine import Engine
from .scene import Scene

END_DISC = 1.0  # mm thick, for a square end
THINNEST_DISC = 0.2  # mm
SHAFT_CLEARANCE = 0.15  # mm between a square end and the shaft
SPARE_LENGTH = 3.0  # mm by which a facet reaches beyond the piece that it is for
STALE = 1.0  # mm that such a piece may move before the facets are laid anew
LAYER = 0.7  # of the road's thickness, for the facets of the top and for those of the underside


class Bearing(NamedTuple):
    """Where a piece touches a road: on its `TOP` or `UNDERSIDE`, and from where to where along its own x."""

    side: int
    start: float
    end: float


@lru_cache(maxsize=256)
def pillar_solid(shape: Shape) -> Solid:
    """An askew pillar as a shaft between two round discs."""
    solid = solid_of(shape)
    foot, top = (end.askew for end in shape.flaws[:2]) if shape.flaws else (0.0, 0.0)
    shaft = solid.parts[1 if foot else 0]
    radius, half, middle = shaft.half[0], shaft.half[2], shaft.placed(Pose(ZERO)).position[2]
    discs = []
    thickness, clearance = min(END_DISC, half), min(SHAFT_CLEARANCE, half / 2)
    for side, askew, part in ((UNDERSIDE, foot, solid.parts[0]), (TOP, top, solid.parts[-1])):
        if angle := math.radians(askew):  # a thicker disc would stick out of the pillar's side
            thin = min(part.half[2], max(THINNEST_DISC, radius * math.tan(angle / 2)) / 2)
            discs.append(
                replace(part, centre=(0.0, 0.0, side * (part.half[2] - thin)), half=(radius, radius, thin))
            )
        else:
            centre = (0.0, 0.0, side * (shape.size[2] - thickness) / 2)
            discs.append(Part("cylinder", centre, (radius, radius, thickness / 2), shaft.edge))
            half, middle = half - clearance / 2, middle - side * clearance / 2
    shaft = Part("cylinder", (0.0, 0.0, middle), (radius, radius, half), shaft.edge)
    return replace(solid, parts=(discs[0], shaft, discs[1]))


class RoadFacets:
    """Keeps track of where the imperfect roads of one world are touched."""

    def __init__(self, engine: Engine, scene: Scene) -> None:
        self._engine, self._scene = engine, scene
        self.bearings: dict[
            str, dict[str, Bearing]
        ] = {}  # for each road, those that its facets were laid for
        self._checked: dict[str, Pose] = {}  # where each piece lay when the bearings were last found

    def solid(self, road: Piece) -> Solid:
        if road.id not in self.bearings:
            self.bearings[road.id] = _bearings_on(road, self._scene.stacked_with(road))
        return _road_solid(road.shape, self.bearings[road.id].values())

    def update(self, loaded: list[Piece]) -> Iterator[Piece]:
        """Each road along which a piece has moved, or onto which one has come."""
        stirred, checked = self._scene.has_stirred, self._checked
        if all(p.id in checked and travel(checked[p.id], p.pose, p.shape.radius) < STALE / 2 for p in loaded):
            return
        self._checked = {piece.id: piece.pose for piece in loaded}
        for road in (piece for piece in loaded if piece.id in self.bearings):
            laid = self.bearings[road.id]
            near = [p for p in loaded if p is not road and gaps.bounds_meet(p.bounds, road.bounds, 2 * TOUCH)]
            moved = (p for p in near if stirred(road.id) or stirred(p.id))
            now = _bearings_on(
                road, (p for p in moved if self._engine.distance(road.id, p.id, 1.0) <= 2 * TOUCH)
            )
            if any(name not in laid or math.dist(laid[name], found) > STALE for name, found in now.items()):
                self.bearings[road.id] = {p.id: laid[p.id] for p in near if p.id in laid} | now
                yield road


def _bearings_on(road: Piece, others: Iterable[Piece]) -> dict[str, Bearing]:
    """Where each of these pieces touches a road, leaving out those that lie along much of it."""
    found = {}
    for other in others:
        start, end = stretch_under(road, other)
        if end - start <= max(FLAT_STRETCH, other.shape.size[1] + 1e-6):
            side = TOP if road.pose.to_own(other.pose.position)[2] > 0 else UNDERSIDE
            found[other.id] = Bearing(side, start, end)
    return found


def _road_solid(shape: Shape, bearings: Iterable[Bearing]) -> Solid:
    """A bowed or twisted road as two rows of facets, one for its top and one for its underside."""
    solid, half = solid_of(shape), shape.size[0] / 2
    own: list[tuple[Bearing, float]] = []  # each with the x at which it is tangent
    between: list[Bearing] = []
    merged = _merged(sorted(bearings))
    for side in (UNDERSIDE, TOP):
        row, reached = [bearing for bearing in merged if bearing.side == side], -half
        for bearing, following in zip(row, [*row[1:], None], strict=False):
            start, end = bearing.start - SPARE_LENGTH, bearing.end + SPARE_LENGTH
            if start > reached + SPARE_LENGTH:
                between.append(Bearing(side, reached, start))
                reached = start
            if following:
                end = min(end, (bearing.end + following.start) / 2)
            elif end > half - SPARE_LENGTH:
                end = half
            own.append((Bearing(side, reached, end), (bearing.start + bearing.end) / 2))
            reached = end
        if reached < half:
            between.append(Bearing(side, reached, half))
    spare = MOST_FACETS - len(own) - len(between) - 4 * shape.round_ends  # each row has a disc at each end
    if spare < 0 or len(solid.parts) == 1:
        return solid
    counts, longest = dict.fromkeys(between, 1), 2 * shape.size[0] / len(solid.parts)
    for _ in range(spare if between else 0):
        worst = max(between, key=lambda stretch: (stretch.end - stretch.start) / counts[stretch])
        counts[worst] += worst.end - worst.start > longest * counts[worst]
    for (side, start, end), count in counts.items():
        step = (end - start) / count
        for middle in (start + (n + 0.5) * step for n in range(count)):
            own.append((Bearing(side, middle - step / 2, middle + step / 2), middle))
    parts = (_layer(part, b.side) for b, at in own for part in facet_parts(shape, b.start, b.end, at))
    return replace(solid, parts=tuple(parts))


def _merged(ordered: list[Bearing]) -> list[Bearing]:
    """Pieces that lie side by side share a facet."""
    merged: list[Bearing] = []
    for bearing in ordered:
        if merged and merged[-1].side == bearing.side and bearing.start < merged[-1].end + STALE:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, bearing.end))
        else:
            merged.append(bearing)
    return merged


def _layer(part: Part, side: int) -> Part:
    """A facet that keeps its face on this side, and ends short of the other."""
    x, y, z = part.half
    return replace(part, centre=add(part.centre, Z, side * z * (1 - LAYER)), half=(x, y, z * LAYER))
