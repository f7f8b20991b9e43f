"""A cheap model of a boxed game between turns, on which bots try thousands of moves a second.

It has lines and heights in place of solids, and assumes that nothing falls. The referee still has the last
word on the move that a bot chooses.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...geometry.from_above import Block, headroom
from ...model.box import Box
from ...model.game import GameState
from ...rules.boxed.endings import result_if_nobody_can_build
from ...rules.boxed.highways import has_pieces_for_a_road
from ...rules.boxed.road_finder import Hand, Move, Pillar, Road, RoadFinder, TopView, top_view, with_road
from ...rules.boxed.scoring import can_be_scored_against
from ...rules.boxed.short_form import CLEARANCE, car_spots
from ...rules.ruleset import Proposal
from ..turn_order import pass_turn, without_mover


class BoxedPlan(NamedTuple):
    """The start of a turn. It is never changed, so a search may keep any number of plans."""

    view: TopView
    turn: int
    players: tuple[str, ...]  # those who are still in, in turn order, beginning with the one to move
    result: str = "unfinished"  # or the winner's name, or "draw"
    move: Move | None = None  # the one that led here

    @property
    def player(self) -> str:
        return self.players[0]

    @property
    def hands(self) -> Mapping[str, Hand]:
        return self.view.hands

    def finder(self, rng: random.Random, player: str | None = None) -> RoadFinder:
        """Finds the moves of the player to move, or of another."""
        return RoadFinder(self.view, player or self.player, rng)

    def step(self, move: Move) -> Proposal:
        """The move as the one line that a record has for it."""
        return self.view.step(move.end, move.discs, move.junction, move.to)

    def after(self, move: Move) -> BoxedPlan:
        """The start of the next turn, or the end of the game, once the player has made this move.

        A player who cannot build is out at once: without accidents, a last chance brings no discs.
        """
        view, player, block = self.view, self.player, move.road
        pillars, on = list(view.pillars), (move.end, len(view.pillars) if move.discs else -1)
        pillars[move.end] = pillars[move.end]._replace(branches=pillars[move.end].branches - 1)
        if isinstance(move.to, tuple):
            pillars.append(Pillar(f"p{self.turn}", player, *move.to, move.discs, 1 + move.junction))
        scored = can_be_scored_against(view.options, True, bool(move.discs))
        road = Road(f"r{self.turn}", player, block, block.centre_line(), on, scored, scored)
        obstacles = list(view.obstacles)
        for _ in range(move.cars):
            obstacles += _car_on(block, view.box, [*obstacles, *(other.block for other in view.roads)])
        grey, yellow, roads, cars = self.hands[player]
        cars -= len(obstacles) - len(view.obstacles)
        hand = Hand(grey - move.discs + move.junction, yellow - move.junction, roads - 1, cars)
        table = (tuple(pillars), with_road(view.roads, road), tuple(obstacles))
        plan = self._replace(
            view=TopView(view.box, view.options, {**self.hands, player: hand}, *table), move=move
        )
        return plan.next_turn() if cars else plan._replace(result=player)

    def after_stuck(self) -> BoxedPlan:
        """The next turn, or the end of the game, once the player has found no move and is out."""
        return self._replace(players=without_mover(self.players), move=None).next_turn()

    @property
    def blocks(self) -> list[Block]:
        """The roads."""
        return [road.block for road in self.view.roads]

    @property
    def reason(self) -> str:
        """Why the game ended."""
        if self.result in self.hands and not self.hands[self.result].cars:
            return "all-cars"
        by_cars = len(self.players) > 1 and self.result != "draw"
        return "most-cars" if by_cars and self.view.options["all_out"] == "most-cars" else "cannot-build"

    def events_since(self, before: BoxedPlan) -> Iterator[str]:
        """The names of self-play's statistics, such as `scores.over`, for what the last turn did."""
        if not (move := self.move):
            return
        scores = move.scores[: before.hands[before.player].cars - self.hands[before.player].cars]
        for way, _ in scores:
            yield from ("scores", f"scores.{way}")
        crossing = any(crossed for _, crossed in scores)
        traits = {"all": True, "crossing": crossing, "junction": move.junction, "exit": not move.discs}
        yield from (f"builds.{trait}" for trait, has in traits.items() if has)

    def next_turn(self) -> BoxedPlan:
        view = self.view

        def can_build(player: str) -> bool:
            heights = (view.pillars[end].discs for end in view.ends(player))
            return has_pieces_for_a_road(heights, *view.hands[player][:3])

        def last_result(players: tuple[str, ...]) -> str:
            return result_if_nobody_can_build(view.options, {one: view.hands[one].cars for one in players})

        return BoxedPlan(view, self.turn + 1, *pass_turn(self.players, can_build, last_result), self.move)


def plan_of(state: GameState) -> BoxedPlan:
    """The plan of a game in which the player to move has not laid a road yet."""
    players = (state.player, *(rival for rival in state.rivals if rival != state.last_chance))
    return BoxedPlan(top_view(state), state.turn, players, state.result)


def roads_left(height: int, discs: int, most: int) -> int:
    """How many roads can follow a pillar of this height, up to `most`, with the lowest pillars possible."""
    for turns in range(most if height else 0):
        height += 1 if height == 1 else -1
        if (discs := discs - height) < 0:
            return turns
    return most if height else 0


def best_score(finder: RoadFinder, tries: int) -> tuple[int, float]:
    """The most cars that a road is found to score, and the mean of the tries. Only a winning exit counts."""
    if finder.view.hands[finder.player].cars == 1 and any(finder.exits(tries)):
        return 1, 1.0
    scores = [move.cars for move in finder.aimed(tries)]
    return max(scores, default=0), sum(scores) / tries


def targets_of(view: TopView, player: str) -> list[Block]:
    """The roads against which the player could still score."""
    return [road.block for road in view.roads if road.player != player and (road.over or road.under)]


def _car_on(road: Block, box: Box, others: list[Block]) -> list[Block]:
    """The car that stands as near to the road's middle as there is room, or none if the road is full."""
    length, width, height = (size / 2 for size in box.car().size)
    level, clearance = road.half_length / (box["road.long"] / 2), CLEARANCE * box.scale
    for along in (spot * level for spot in car_spots(box)):
        z = road.z + along * road.slope + road.half_height + height
        centre = (road.x + along * road.dx, road.y + along * road.dy, z)
        car = Block(*centre, road.dx, road.dy, road.slope, length, width, height)
        if all(headroom(car, other, clearance) >= clearance for other in reversed(others)):
            return [car]
    return []
