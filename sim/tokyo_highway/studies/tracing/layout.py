"""Where the marked pillars and roads lie for each height that they might have, and how well that fits."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ...files.marks import Marks
from ...geometry.from_above import Block, Line, headroom
from ...lengths import shown_length
from ...model.box import Box
from ...model.space import Vec, add, sub, unit
from .camera import Camera, refined
from .highways import Road

# These are assumed, and are shares of a disc's diameter.
LAP = 0.32  # of a top that a road usually covers
SPAN_ERROR = 0.13  # the standard deviation of the distance between a road's two ends, among one game's roads
COMMON_ERROR = 0.07  # and of its mean, among games
SPOT_ERROR = 0.07  # of a pillar's spot, against its neighbours
NEAR_TIP = 0.15  # between a low end and a road's centre line
MOST_MISFIT = 0.25  # by which the marks may break a rule of placing

Heights = Mapping[str, int]  # discs by the pillar's id


class Misfit(NamedTuple):
    """Minus the logarithm of a likelihood. If it is infinite, `why` names the pillar or the road."""

    cost: float = 0.0
    why: str = ""


class Layout:
    """The marks as one camera sees them. A road is its index, with the discs at its start and at its end.

    The table is 0 discs high. `longer` is the mean by which this game's spans exceed the usual one, in mm.
    """

    def __init__(
        self, marks: Marks, box: Box, roads: Sequence[Road], camera: Camera, longer: float = 0.0
    ) -> None:
        self.marks, self.box, self.roads, self.camera, self.longer = marks, box, roads, camera, longer
        self.ends, self.line, self.height_above = (
            cache(self._ends),
            cache(self._line),
            cache(self._height_above),
        )
        self.block, self.passes_tip = cache(self._block), cache(self._passes_tip)
        self.span_misfit, self.clash = cache(self._span_misfit), cache(self._clash)

    def discs_of(self, n: int, heights: Heights) -> tuple[int, int]:
        road = self.roads[n]
        return heights[road.start] if road.start else 0, heights[road.end] if road.end else 0

    def refined(self, heights: Heights) -> Layout:
        """The layout with the camera that fits the roads' length best, if the pillars have these heights."""
        discs = [self.discs_of(n, heights) for n in range(len(self.roads))]
        pixels = np.array([self._pixels(road) for road in self.roads])
        levels = np.array([[self._level(one) for one in both] for both in discs])
        usual, diameter = np.array([self._usual_span(*both) for both in discs]), self.box.diameter
        shares = np.where(np.min(discs, axis=1) > 0, 1.0, 0.5)

        def misses(camera: Camera, longer: float) -> np.ndarray:
            spots = camera.spots(pixels, levels)
            spans = np.nan_to_num(np.hypot(*(spots[:, 1] - spots[:, 0]).T))
            return np.asarray(
                np.append((spans - usual - shares * longer) / SPAN_ERROR, longer / COMMON_ERROR) / diameter
            )

        return Layout(self.marks, self.box, self.roads, *refined(self.marks, self.camera, misses))

    def _pixels(self, road: Road) -> list[tuple[float, float] | None]:
        return [self.marks.pillars[name].top if name else road.mark.down for name in (road.start, road.end)]

    def _level(self, discs: int) -> float:
        return discs * self.box["disc.height"] or self.box["road.thickness"] / 2

    def _run(self, start: int, end: int) -> float:
        """A road's length as seen from above."""
        return math.sqrt(
            max(self.box["road.long"] ** 2 - ((end - start) * self.box["disc.height"]) ** 2, 0.0)
        )

    def _usual_span(self, start: int, end: int) -> float:
        return self._run(start, end) + (bool(start) + bool(end)) * (0.5 - LAP) * self.box.diameter

    def _ends(self, n: int, start: int, end: int) -> tuple[Vec, Vec]:
        """The middles of a road's two tops, or of one top and its low end."""
        levels = [self._level(start), self._level(end)]
        (ax, ay), (bx, by) = self.camera.spots(
            np.array(self._pixels(self.roads[n])), np.array(levels)
        ).tolist()
        if math.isnan(ax + bx):
            raise self.marks.where.at(self.roads[n].mark.name).error(
                "it is marked above the table's horizon."
            )
        return (ax, ay, levels[0]), (bx, by, levels[1])

    def _line(self, n: int, start: int, end: int) -> Line:
        """A road's centre line, from its lower tip to the rim of the higher top."""
        low, high = sorted(self.ends(n, start, end), key=lambda point: point[2])
        way, half = unit((*sub(high, low)[:2], 0.0)), (0.0, 0.0, self.box["road.thickness"] / 2)
        if start and end:
            low = add(add(low, half), way, (0.5 - LAP) * self.box.diameter)
        return Line(low, add(add(high, half), way, -self.box.diameter / 2))

    def _block(self, n: int, start: int, end: int) -> Block:
        """A road from tip to tip, pointing from its start to its end."""
        (a, b), (low, _), box = self.ends(n, start, end), self.line(n, start, end), self.box
        dx, dy, _ = way = unit((*sub(b, a)[:2], 0.0))
        slope, half = math.copysign(self.slope(n, start, end), end - start), self._run(start, end) / 2
        x, y, _ = add(
            a, way, math.dist(a[:2], b[:2]) / 2 + (bool(start) - bool(end)) * (0.5 - LAP) * box.diameter / 2
        )
        z = low[2] + slope * ((x - low[0]) * dx + (y - low[1]) * dy)
        return Block(x, y, z, dx, dy, slope, half, box["road.width"] / 2, box["road.thickness"] / 2)

    def _height_above(self, first: tuple[int, int, int], second: tuple[int, int, int]) -> float | None:
        """How far one road passes over another, or None if they do not cross."""
        if self.roads[first[0]].pillars & self.roads[second[0]].pillars:
            return None
        return self.line(*first).height_above(self.line(*second))

    def _passes_tip(self, road: tuple[int, int, int], low: tuple[int, int, int]) -> bool:
        """Whether a road passes so near another's low end that marks cannot tell if the two cross."""
        if self.roads[road[0]].pillars & self.roads[low[0]].pillars:
            return False
        return self.line(*road).distance_to(self.line(*low).a) < NEAR_TIP * self.box.diameter

    def near_tips(self, heights: Heights) -> list[tuple[int, int]]:
        """Each road that `passes_tip`, with that entrance or exit."""
        roads = [(n, *self.discs_of(n, heights)) for n in range(len(self.roads))]
        return [
            (one[0], low[0]) for low in roads if 0 in low[1:] for one in roads if self.passes_tip(one, low)
        ]

    def usual_share(self) -> float:
        """The median distance between a road's marks over the usual one, if all lay on the table."""
        spots = self.camera.spots(np.array([self._pixels(road) for road in self.roads]), np.zeros((1, 2)))
        return float(np.median(np.nan_to_num(np.hypot(*(spots[:, 1] - spots[:, 0]).T)))) / self._usual_span(
            1, 2
        )

    def slope(self, n: int, start: int, end: int) -> float:
        """A road's rise for each mm."""
        low, high = self.line(n, start, end)
        return (high[2] - low[2]) / max(math.dist(low[:2], high[:2]), 1e-6)

    def _span_misfit(self, n: int, start: int, end: int) -> Misfit:
        """How well the distance between a road's two marks fits its length."""
        (a, b), diameter, tops = self.ends(n, start, end), self.box.diameter, bool(start) + bool(end)
        span, name = math.dist(a[:2], b[:2]), self.roads[n].mark.name
        if abs(span - self._run(start, end)) > (tops / 2 + MOST_MISFIT) * diameter:
            return Misfit(
                math.inf,
                f"{name}: its two marks are {shown_length(span, 0)} apart, and a road is "
                f"{shown_length(self.box['road.long'], None)} long. Check them, their heights, "
                "and the sheet's size",
            )
        if start and self.roads[n].cars and self.slope(n, start, end) > 1.15 * self.box["friction.car"]:
            return Misfit(math.inf, f"{name}: from {start} discs to {end}, it is too steep for a car")
        miss = abs(span - self._usual_span(start, end) - tops / 2 * self.longer) / (SPAN_ERROR * diameter)
        return Misfit(miss**2 / 2 if miss < 2 else 2 * miss - 2)

    def _clash(self, first: tuple[int, int, int], second: tuple[int, int, int]) -> Misfit:
        """How far two roads that share no pillar, and their new pillars, are in each other's way."""
        box, (one, other) = self.box, (self.roads[road[0]] for road in (first, second))
        height = self.height_above(first, second)
        thickness = box["road.thickness"]
        sunk = 0.0 if height is None else max(-headroom(self.block(*first), self.block(*second), 0.0), 0.0)
        cost = (sunk / (thickness / 4)) ** 2 / 2
        if sunk > 0.75 * thickness:
            return Misfit(
                math.inf,
                f"{one.mark.name}: it would run into {other.mark.name}. Check the heights of their pillars",
            )
        for (own, pillar), (passing, road) in (
            ((first, one), (second, other)),
            ((second, other), (first, one)),
        ):
            if not pillar.end:
                continue
            top = self.ends(*own)[1]
            depth = (box.diameter + box["road.width"]) / 2 - self._spine(*passing).distance_to(top)
            if road.end:
                depth = max(depth, box.diameter - math.dist(top[:2], self.ends(*passing)[1][:2]))
            if depth > MOST_MISFIT * box.diameter:
                return Misfit(
                    math.inf,
                    f"pillar {pillar.end}: seen from above, it is in the way of {road.mark.name}. "
                    "Check its mark and its height",
                )
            cost += (max(depth, 0.0) / (SPOT_ERROR * box.diameter)) ** 2 / 2
        return Misfit(cost)

    def _spine(self, n: int, start: int, end: int) -> Line:
        """`line`, without the round tip at its lower end."""
        low, high = self.line(n, start, end)
        return Line(add(low, unit(sub(high, low)), self.box["road.width"] / 2), high)
