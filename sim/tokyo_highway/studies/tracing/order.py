"""Find the orders in which the roads can have been laid.

Whose turn each was follows from how many roads each player has. Which road they laid follows from the
branches, and from the cars on each road, which are what it scored then.

A set of roads is an integer with a bit for each.
"""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...model.editions import GREY, PLAYERS, YELLOW
from ...rules.boxed.highways import has_pieces_for_a_road
from ...rules.boxed.scoring import can_be_scored_against, counts_crossings
from .layout import Heights, Layout

MOST_SETS = 60_000  # of roads that are looked at for one table


class TooManyOrders(Exception):
    """The search has looked at `MOST_SETS`."""


class Turn(NamedTuple):
    player: str
    is_stuck: bool = False  # whether they gave up, although they had the pieces for a road


class Table(NamedTuple):
    """All that the order depends on. Many sets of heights give the same one."""

    turns: tuple[Turn, ...]
    above: tuple[int, ...]  # for each road, the set of those that cross over it
    steep: int  # the roads on which a car may not have stayed


def able_players(layout: Layout, heights: Heights) -> dict[str, bool]:
    """For each player with an open end at last, whether they have the pieces for another road."""
    box, pillars, able = layout.box, layout.marks.pillars, {}
    leaving = Counter(road.start for road in layout.roads)
    for player in PLAYERS[: layout.marks.rules["players"]]:
        roads = [road for road in layout.roads if road.player == player]
        own = [pillars[road.end] for road in roads if road.end]
        yellow = sum(pillar.junction for pillar in own)
        grey = box.count("pillar", GREY) - sum(heights[pillar.id] for pillar in own) + yellow
        if ends := [heights[one.id] for one in own if leaving[one.id] <= one.junction]:
            left = (grey, box.count("pillar", YELLOW) - yellow, box.count("road", "long") - len(roads))
            able[player] = has_pieces_for_a_road(ends, *left)
    return able


def turns_of(layout: Layout, first: str, able: Mapping[str, bool]) -> tuple[Turn, ...] | None:
    """Whose turn each was. None if the game would have ended before all its roads were laid."""
    players = list(PLAYERS[: layout.marks.rules["players"]])
    waiting = players[players.index(first) :] + players[: players.index(first)]
    left, turns = Counter(road.player for road in layout.roads if road.start), []
    while left.total():
        player = waiting.pop(0)
        if left[player]:
            left[player] -= 1
            turns.append(Turn(player))
            waiting.append(player)
        elif len(waiting) > 1:
            turns += [Turn(player, True)] * able.get(player, False)
        elif not (
            len(players) == 2 and able.get(player) is False and left.total() == 1
        ):  # the other's last turn
            return None
    return tuple(turns)


def tables_of(layout: Layout, heights: Heights, turns: tuple[Turn, ...]) -> Iterator[Table]:
    """The table as it is marked; and then with the other outcomes where a road passes another's low end."""
    roads = [(n, *layout.discs_of(n, heights)) for n in range(len(layout.roads))]
    above = [0] * len(roads)
    for one, other in itertools.combinations(roads, 2):
        if height := layout.height_above(one, other):
            upper, lower = (one[0], other[0]) if height > 0 else (other[0], one[0])
            above[lower] |= 1 << upper
    holds = 0.85 * layout.box["friction.car"] - abs(layout.marks.rules.get("slope", 0.0)) / 50
    steep, unsure = (
        sum(1 << road[0] for road in roads if layout.slope(*road) > holds),
        layout.near_tips(heights)[:3],
    )
    for flips in itertools.product((False, True), repeat=len(unsure)):
        own = list(above)
        for upper, lower in itertools.compress(unsure, flips):
            own[lower] ^= 1 << upper
        yield Table(turns, tuple(own), steep)


class Orders:
    """The orders that fit one table. Each has a road's index for every turn, or None for a stuck player."""

    def __init__(self, layout: Layout, table: Table) -> None:
        self.roads, self.table, self.options = layout.roads, table, layout.marks.rules
        self.cars, numbers = round(layout.box["box.cars"]), range(len(self.roads))
        self.below = [sum(1 << other for other in numbers if table.above[other] >> n & 1) for n in numbers]
        self.needs = [
            sum(1 << n for n, one in enumerate(self.roads) if road.start and one.end == road.start)
            for road in self.roads
        ]
        self.own = {player: [n for n in numbers if self.roads[n].player == player] for player in PLAYERS}
        self.targets = [self._targets(n) for n in numbers]
        self.entrances = sum(1 << n for n in numbers if not self.roads[n].start)
        self.looked_at = 0
        self._counts: dict[tuple[int, int], int] = {}
        self._furthest = (-1, "")

    def _targets(self, n: int) -> list[tuple[int, int]]:
        """For each road that this one can score against: its bit, and the roads that take that score."""
        road, found = self.roads[n], []
        for other, one in enumerate(self.roads) if counts_crossings(self.options, not road.end) else ():
            if one.player != road.player and can_be_scored_against(
                self.options, bool(one.start), bool(one.end)
            ):
                found += [
                    (1 << other, side)
                    for side in (self.table.above[other], self.below[other])
                    if side >> n & 1
                ]
        return found

    def first(self) -> list[int | None] | None:
        """One order that fits, or None."""
        for n, road in enumerate(self.roads):
            if road.start and road.cars > (most := len(self.targets[n]) + (not road.end)):
                self._furthest = (
                    0,
                    f"{road.mark.name}: it has {_cars(road.cars)}, and can have scored {most}",
                )
                return None
        return self._completed(0, self.entrances)

    @property
    def why_none(self) -> str:
        """What went wrong in the order that got furthest."""
        return self._furthest[1]

    def _completed(self, turn: int, laid: int) -> list[int | None] | None:
        if turn == len(self.table.turns):
            return []
        if self._counts.get((turn, laid)) != 0:
            for n, after in self._choices(turn, laid):
                if (rest := self._completed(turn + 1, after)) is not None:
                    return [n, *rest]
            self._counts[turn, laid] = 0
        return None

    def count(self, turn: int = 0, laid: int | None = None) -> int:
        """How many orders fit from this turn on."""
        laid = self.entrances if laid is None else laid
        if turn < len(self.table.turns) and (turn, laid) not in self._counts:
            self._counts[turn, laid] = sum(
                self.count(turn + 1, after) for _, after in self._choices(turn, laid)
            )
        return self._counts.get((turn, laid), 1)

    def by_turn(self) -> Sequence[Counter[int | None]]:
        """For each turn, in how many of the orders each road is laid in it."""
        ways, found = {self.entrances: 1}, []
        for turn in range(len(self.table.turns)):
            following: dict[int, int] = defaultdict(int)
            found.append(Counter[int | None]())
            for laid, count in ways.items():
                for n, after in self._choices(turn, laid):
                    if completions := self.count(turn + 1, after):
                        following[after] += count
                        found[-1][n] += count * completions
            ways = following
        return found

    def _choices(self, turn: int, laid: int) -> Iterator[tuple[int | None, int]]:
        """Each road that can be laid in this turn, and the set with it."""
        self.looked_at += 1
        if self.looked_at > MOST_SETS:
            raise TooManyOrders
        player, is_stuck = self.table.turns[turn]
        if is_stuck:
            yield None, laid
            return
        in_hand = self.cars - sum(self.roads[n].cars for n in self.own[player] if laid >> n & 1)
        for n in self.own[player]:
            if laid >> n & 1 or self.needs[n] & ~laid:
                continue
            road = self.roads[n]
            score = (not road.end) + sum(
                bool(bit & laid and not side & laid) for bit, side in self.targets[n]
            )
            if road.cars != min(score, in_hand) and (road.cars or not self.table.steep >> n & 1):
                why = f"it has {_cars(road.cars)}, and would score {score}"
            elif road.cars == in_hand and turn + 1 < len(self.table.turns):
                why = f"it has {player}'s last car, and other roads would be laid after it"
            elif road.mark.turn not in (None, turn + 1):
                why = f"it would be laid, but it is marked as turn {road.mark.turn:g}"
            else:
                yield n, laid | 1 << n
                continue
            if turn > self._furthest[0]:
                self._furthest = (
                    turn,
                    f"{road.mark.name}: no order of turns fits. In turn {turn + 1}, {why}",
                )


def _cars(count: int) -> str:
    return f"{count} car{'s' * (count != 1)}"
