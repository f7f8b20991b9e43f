"""Finds a player's moves in lines and heights in place of solids, far more quickly than the referee could."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...geometry.from_above import Block, Line
from ...model.box import BUILDING, Box
from ...model.game import GameState
from ...model.game_setup import Options
from ...model.space import heading, scale
from ..ruleset import Proposal
from . import road_tries
from .highways import LEAST_JUNCTION, discs_and_roads, is_junction, pillar_name
from .road_tries import CHOICE, CROSSED, GRIP, HOLDS, TO_X, TO_Y, try_roads
from .scoring import can_be_scored_against, cars_in_hand, counts_crossings

MOST_CLIMB = 3  # discs by which a junction differs from the pillar before it


class Hand(NamedTuple):
    """How many pieces of each kind a player has left."""

    grey: int
    yellow: int
    roads: int
    cars: int


class Pillar(NamedTuple):
    """A pillar that carries a road."""

    name: str
    player: str
    x: float
    y: float
    discs: int
    branches: int  # how many more roads may leave it; with any, it is an open end


class Road(NamedTuple):
    """A road, and whether an opponent would score by passing over or under it."""

    name: str
    player: str
    block: Block
    line: Line  # from tip to tip
    pillars: tuple[int, int]  # those that it lies on, as indices of `TopView.pillars`; -1 for the table
    over: bool
    under: bool


class Choice(NamedTuple):
    """An open end, as an index of `TopView.pillars`, and the pillar to build after it."""

    end: int
    discs: int  # 0 for an exit
    junction: bool


class Move(NamedTuple):
    """A whole turn: a new pillar and the road to it, or an exit."""

    end: int
    discs: int
    junction: bool
    to: tuple[float, float] | float  # the new pillar's spot, or an exit's direction in degrees
    road: Block
    scores: tuple[tuple[str, str | None], ...]  # for each car that it earns: the way, and the road crossed
    cars: int  # how many of those stay on it: none, if it is too steep

    @property
    def holds_its_cars(self) -> bool:
        """Whether no car would slide off the road, and perhaps knock something down."""
        return self.cars == len(self.scores)


@dataclass(frozen=True)
class TopView:
    """The table between two turns as seen from above, and the pieces in hand."""

    box: Box
    options: Options
    hands: Mapping[str, Hand]
    pillars: tuple[Pillar, ...]
    roads: tuple[Road, ...]
    obstacles: tuple[Block, ...]  # the cars and the buildings

    def ends(self, player: str) -> list[int]:
        """The player's open ends, as indices of `pillars`."""
        return [n for n, pillar in enumerate(self.pillars) if pillar.branches and pillar.player == player]

    def step(self, end: int, discs: int, junction: bool, to: tuple[float, float] | float) -> Proposal:
        """The one line that a record has for a move."""
        step: Proposal = {"exit": to}
        if isinstance(to, tuple):
            spot = [int(value) if value.is_integer() else value for value in map(self.box.typed, to)]
            step = {"to": spot, "discs": discs, **({"junction": True} if junction else {})}
        start = self.pillars[end]
        return {**step, "after": start.name} if len(self.ends(start.player)) > 1 else step

    @cached_property
    def arrays(self) -> tuple[road_tries.Sizes, np.ndarray, np.ndarray]:
        """The sizes, the pillars and the blocks, for `try_roads`."""
        box, seats = self.box, list(self.hands)
        road = box["road.long"], box["road.width"], box["road.thickness"]
        table_slope = scale(
            heading(self.options.get("slope_toward", 0.0)),
            math.tan(math.radians(self.options.get("slope", 0.0))),
        )
        sizes = (
            *road,
            box.diameter / 2,
            box["disc.height"],
            box["friction.car"],
            box.scale,
            *table_slope[:2],
        )
        rows = [(*r.block, seats.index(r.player), r.over, r.under, *r.pillars) for r in self.roads]
        rows += [(*block, -1, False, False, -1, -1) for block in self.obstacles]
        blocks = np.fromiter(itertools.chain(*rows), float).reshape(-1, road_tries.BLOCK_COLUMNS)
        return sizes, np.array([pillar[2:5] for pillar in self.pillars], float), blocks


def top_view(state: GameState) -> TopView:
    """The view of a game in which the player to move has not laid a road yet."""
    pieces, links = state.position.pieces, state.links
    stacks = {link.end: link.player for link in links if link.end}
    numbers, starts = {stack: n for n, stack in enumerate(stacks)}, [link.start for link in links]
    pillars = (
        Pillar(
            *(pillar_name(stack), player, *pieces[stack[-1]].pose.position[:2], len(stack)),
            branches=1 + is_junction(state, stack) - starts.count(stack),
        )
        for stack, player in stacks.items()
    )
    roads: tuple[Road, ...] = ()
    for link in links:
        on, block = (numbers.get(link.start, -1), numbers.get(link.end, -1)), Block.of(pieces[link.road])
        scored = can_be_scored_against(state.options, bool(link.start), bool(link.end))
        roads = with_road(roads, Road(link.road, link.player, block, block.centre_line(), on, scored, scored))
    hands = {
        player: Hand._make([*discs_and_roads(state, player), len(cars_in_hand(state, player))])
        for player in state.setup.players
    }
    obstacles = (p for p in pieces.values() if p.present and (p.kind == "car" or p.size == BUILDING))
    return TopView(
        state.position.box, state.options, hands, tuple(pillars), roads, tuple(map(Block.of, obstacles))
    )


def with_road(roads: tuple[Road, ...], new: Road) -> tuple[Road, ...]:
    """The roads with one more. Where two cross, neither can be scored again from the other's side."""
    changed = list(roads)
    for n, road in enumerate(roads):
        shares_a_pillar = max({*new.pillars} & {*road.pillars}, default=-1) >= 0
        if (height := None if shares_a_pillar else new.line.height_above(road.line)) and height > 0:
            changed[n], new = road._replace(over=False), new._replace(under=False)
        elif height:
            changed[n], new = road._replace(under=False), new._replace(over=False)
    return (*changed, new)


class RoadFinder:
    """Tries roads from one player's open ends. Each method gives the legal ones among so many `tries`."""

    def __init__(self, view: TopView, player: str, rng: random.Random) -> None:
        self.view, self.player, self.rng = view, player, rng
        self.choices = [choice for end in view.ends(player) for choice in self._affordable(end)]
        self.ends = [view.pillars[end] for end in dict.fromkeys(choice.end for choice in self.choices)]

    def _affordable(self, end: int) -> list[Choice]:
        """What the player has the discs for, leaving out junctions to which a road would slide off."""
        box, own, (grey, yellow, roads, _) = self.view.box, self.view.pillars[end].discs, self._hand
        slope = GRIP * box["friction.end_grain"] - math.tan(
            math.radians(abs(self.view.options.get("slope", 0.0)))
        )
        steepest = slope * (box["road.long"] - box.diameter / 2)
        climb = max(1, min(MOST_CLIMB, int(steepest / box["disc.height"])))
        junctions = range(max(LEAST_JUNCTION, own - climb), min(own + climb, grey + 1) + 1) if yellow else ()
        plain = [Choice(end, discs, False) for discs in (own - 1, own + 1) if discs <= grey]
        return [*plain, *(Choice(end, discs, True) for discs in junctions)] if roads else []

    @property
    def _hand(self) -> Hand:
        return self.view.hands[self.player]

    def aimed(self, tries: int) -> Iterator[Move]:
        """Roads that pass over or under one which would score, and hold a car."""
        return self._moves(self.choices, self._try(self.choices, True, tries))

    def spread(self, tries: int, choices: Sequence[Choice] | None = None) -> Iterator[Move]:
        """Roads of every height, or of these `choices`, whose directions are spread round each end."""
        choices = self.choices if choices is None else choices
        return self._moves(choices, self._try(choices, False, tries))

    def exits(self, tries: int) -> Iterator[Move]:
        """Exits, with so many tries from each end that is low enough."""
        low = [choice for choice in self.choices if not choice.discs]
        return self.spread(tries * len(low), low)

    def count_spread(self, tries: int) -> int:
        """How many moves `spread` finds."""
        return len(self._try(self.choices, False, tries))

    def _try(self, choices: Sequence[Choice], aimed: bool, tries: int) -> np.ndarray:
        found, seat = np.empty((tries, road_tries.FOUND_COLUMNS)), list(self.view.hands).index(self.player)
        table = np.fromiter(itertools.chain(*choices), np.int64).reshape(-1, 3)
        return found[: try_roads(*self.view.arrays, seat, table, aimed, self.rng.getrandbits(32), found)]

    def _moves(self, choices: Sequence[Choice], found: np.ndarray) -> Iterator[Move]:
        view = self.view
        for row in found.tolist():
            end, discs, junction = choices[int(row[CHOICE])]
            scores: list[tuple[str, str | None]] = [] if discs else [("exit", None)]
            if row[CROSSED] and counts_crossings(view.options, is_exit=not discs):
                crossed = (int(number) for number in row[CROSSED:] if number)
                scores += [("over" if n > 0 else "under", view.roads[abs(n) - 1].name) for n in crossed]
            del scores[self._hand.cars :]
            to = (row[TO_X], row[TO_Y]) if discs else int(row[TO_X])
            yield Move(
                end, discs, junction, to, Block(*row[:9]), tuple(scores), len(scores) * int(row[HOLDS])
            )
