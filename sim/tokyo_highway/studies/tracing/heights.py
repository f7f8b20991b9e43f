"""Find the heights of the pillars that fit the marks and the rules, with a beam search from the entrances."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...model.editions import GREY
from ...rules.boxed.highways import LEAST_JUNCTION
from ...views.text import listed
from .layout import Heights, Layout

BEAM = 1_500  # sets of heights that are kept after each pillar
QUICK_BEAM = 100  # the same, where only the best is wanted
SEARCHED = 30.0  # a set whose cost is so much above the best is dropped at once


class Guess(NamedTuple):
    """Heights for the pillars, and their `Misfit`'s cost."""

    cost: float
    heights: Heights


class Guesses(NamedTuple):
    """The likeliest sets of heights, best first. Any that were left out cost at least `dropped`."""

    found: list[Guess]
    dropped: float


class _Partial(NamedTuple):
    bound: float  # the least that it can cost in the end
    cost: float
    discs: tuple[tuple[int, int], ...]  # at the start and at the end of each road so far
    grey: dict[str, int]  # the fewest grey discs that each player needs in the end


def likely_heights(layout: Layout, beam: int = BEAM, strict: bool = True) -> Guesses:
    """Raises `InputError`, which names the pillar or the road, if no heights fit.

    Without `strict`, only the rules of heights must hold, since the camera may still be far off.
    """
    return _Search(layout, strict).run(beam)


class _Search:
    def __init__(self, layout: Layout, strict: bool) -> None:
        self.strict = strict
        self.layout, self.roads, box = layout, layout.roads, layout.box
        self.after = [
            [n for n, one in enumerate(self.roads) if road.end and one.start == road.end]
            for road in self.roads
        ]
        self.before = {n: earlier for earlier, following in enumerate(self.after) for n in following}
        steepest = math.atan(max(box["friction.end_grain"], box["friction.pad"] * bool(box["road.pads"])))
        self.climb = math.ceil(box["road.long"] * math.sin(steepest) / box["disc.height"])
        self.stock = box.count("pillar", GREY)
        self.least = cache(self._least)
        self.why = ""  # of the last height that was refused

    def run(self, beam: int) -> Guesses:
        self._check_given()
        entrances = [(n, road) for n, road in enumerate(self.roads) if not road.start]
        grey = {road.player: 0 for _, road in entrances}
        partials, dropped = [_Partial(0.0, 0.0, (), grey)], math.inf
        for n in range(len(self.roads)):
            self.why = f"{self.roads[n].mark.name}: no heights of the pillars before it fit"
            near = self._near(n, partials[0])
            partials = sorted(
                (new for old in partials for new in self._continued(old, n, near)), key=lambda one: one.bound
            )
            if not partials:
                raise self.layout.marks.where.error(f"{self.why}.{self._about_guesses()}")
            kept = min(beam, sum(one.bound < partials[0].bound + SEARCHED for one in partials))
            dropped = min([dropped, *(one.bound for one in partials[kept : kept + 1])])
            del partials[kept:]
        found = [
            Guess(
                one.cost,
                {road.end: end for road, (_, end) in zip(self.roads, one.discs, strict=True) if road.end},
            )
            for one in partials
        ]
        return Guesses(found, dropped)

    def _check_given(self) -> None:
        """Refuse given heights that break the rules, whatever the others are."""
        possible: list[set[int]] = []
        given: list[str] = []  # for each road, the last pillar before or at its end whose height is known
        for n, road in enumerate(self.roads):
            starts, known = (
                (possible[self.before[n]], given[self.before[n]]) if road.start else ({0}, str(road.end))
            )
            possible.append({end for start in starts for end in self._heights(n, start)})
            pillar = self.layout.marks.pillars[road.end or str(road.start)]
            given.append(pillar.id if pillar.discs else known)
            if not possible[-1]:
                since = f" That follows from the height of {known}." * (known != road.start)
                valid = sorted(
                    {end for start in starts for end in self._allowed(n, start)} if road.end else starts
                )
                said = (
                    f"it has {pillar.discs or 0:g} discs, and after {road.start} it must have"
                    if road.end
                    else "an exit leaves a pillar of one disc, and it has"
                )
                raise self.layout.marks.where.at(f"pillar {pillar.id}").error(
                    f"{said} {' or '.join(map(str, valid))}.{since}"
                )

    def _about_guesses(self) -> str:
        pillars = [one for one in self.layout.marks.pillars.values() if not one.start]
        given = [one.id for one in pillars if one.discs]
        return f" The other heights were inferred, so the cause may be that of {listed(given)}." * (
            0 < len(given) < len(pillars)
        )

    def _near(self, n: int, likeliest: _Partial) -> list[int]:
        """The earlier roads that this one may meet, whatever their heights."""
        start = likeliest.discs[self.before[n]][1] if n in self.before else 0
        own, reach = (
            self.layout.line(n, start, (start + 1) * bool(self.roads[n].end)),
            self.layout.box["road.long"],
        )
        return [
            other
            for other, discs in enumerate(likeliest.discs)
            if not self.roads[other].pillars & self.roads[n].pillars
            and own.distance_from(self.layout.line(other, *discs)) < reach
        ]

    def _continued(self, old: _Partial, n: int, near: list[int]) -> Iterator[_Partial]:
        """The partial sets with each height that the road's new pillar may have."""
        road, clash = self.roads[n], self.layout.clash
        start = old.discs[self.before[n]][1] if road.start else 0
        counted_cost, counted_grey = self.least(n, start) if road.start else (0.0, 0)
        for end in self._heights(n, start):
            cost, why = self.layout.span_misfit(n, start, end)
            for other in near if not why else ():
                more, why = clash((n, start, end), (other, *old.discs[other]))
                if (cost := cost + more) == math.inf:
                    break
            if why and not self.strict:
                cost, why = SEARCHED / 3, ""
            later_cost, later_grey = self._beyond(n, end)
            grey = old.grey[road.player] - counted_grey + self._grey(n, end) + later_grey
            if grey > self.stock and not why:
                why = (
                    f"pillar {road.end}: with it and those after it, "
                    f"{road.player} needs more than the box's {self.stock} grey discs. "
                    "Check the heights. If discs changed hands after an accident, "
                    "raise box.disc.grey in [pieces]"
                )
            if why:
                self.why = why
            else:
                bound = old.bound - counted_cost + cost + later_cost
                yield _Partial(
                    bound, old.cost + cost, (*old.discs, (start, end)), {**old.grey, road.player: grey}
                )

    def _allowed(self, n: int, start: int) -> list[int]:
        """The discs that the rules allow at a road's end."""
        road = self.roads[n]
        if not road.end:
            return [0] * (start == 1)
        if self.layout.marks.pillars[road.end].junction:
            return list(range(max(LEAST_JUNCTION, start - self.climb), start + self.climb + 1))
        return [discs for discs in (start - 1, start + 1) if discs > 0]

    def _heights(self, n: int, start: int) -> list[int]:
        """Those of them that the marks allow too."""
        given = self.layout.marks.pillars[end].discs if (end := self.roads[n].end) else None
        return [discs for discs in self._allowed(n, start) if given in (None, discs)]

    def _grey(self, n: int, discs: int) -> int:
        end = self.roads[n].end
        return discs - self.layout.marks.pillars[end].junction if end else 0

    def _beyond(self, n: int, end: int) -> tuple[float, int]:
        """The least cost, and the fewest grey discs, of all that follows a road whose end has these discs."""
        found = [self.least(following, end) for following in self.after[n]]
        return sum(cost for cost, _ in found), sum(grey for _, grey in found)

    def _least(self, n: int, start: int) -> tuple[float, int]:
        """The same with the road itself, given the discs at its start. Clashes are left out.

        What is impossible gets a high cost, so that the search goes on to the place where it can say why.
        """
        costs, greys = [], []
        for end in self._heights(n, start):
            cost, grey = self._beyond(n, end)
            costs.append(min(self.layout.span_misfit(n, start, end).cost, 3 * SEARCHED) + cost)
            greys.append(self._grey(n, end) + grey)
        return min(costs, default=3 * SEARCHED), min(greys, default=0)
