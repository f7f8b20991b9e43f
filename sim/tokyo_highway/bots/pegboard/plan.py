"""A cheap model of a pegboard game. It has blocks in place of solids, and assumes that nothing falls."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ...geometry.from_above import Block
from ...geometry.solids import solid_of
from ...model.box import Box
from ...model.game import GameState
from ...model.game_setup import Options
from ...model.position import Piece, Position
from ...rules.footprints import UPRIGHT, is_ramp, on_board
from ...rules.pegboard.proposals import EDGE, unused_road_id
from ...rules.pegboard.ruleset import result_if_nobody_can_build
from ..turn_order import pass_turn, without_mover

BALANCE = 7.0  # mm by which a road's centre of weight, with any car on it, stays between its supports
LEVEL_ENOUGH = 0.002  # radians; a level road is tried on any table
GRIP = 0.8  # the share of the friction that a slope may use, if a car is to stay on it

# mm along a road from its middle, as seen from above; empty if the first is greater
Span = tuple[float, float]


class Sizes(NamedTuple):
    """What the model needs of a piece set."""

    pillars: Mapping[str, float]
    roads: Mapping[str, float]
    radius: float
    width: float
    thickness: float
    car: tuple[float, float, float]
    car_as_road: float  # the length of road that weighs as much as a car
    board: tuple[float, float]  # how far from the origin a pillar's centre may stand
    steepest: float  # the slope of a road that stays on its pillars
    steepest_for_car: float
    typed: Callable[[float], float]  # `Box.typed`

    @classmethod
    def of(cls, box: Box, table_slope: float = 0.0) -> Sizes:
        """`table_slope` is in degrees. A road is taken to slope the same way as the table."""

        def beyond_table(radians: float) -> float:
            return math.tan(max(radians - math.radians(abs(table_slope)), LEVEL_ENOUGH))

        radius, width, thickness = box.diameter / 2, box["road.width"], box["road.thickness"]
        road = box.sized("road", "long")
        return cls(
            {size: box[f"pillar.{size}"] for size in box.sizes["pillar"]},
            {size: box[f"road.{size}"] for size in box.sizes["road"]},
            radius,
            width,
            thickness,
            box.car().size,
            solid_of(box.car()).mass(box.density("car"))
            / solid_of(road).mass(box.density("road"))
            * road.size[0],
            (box["board.length"] / 2 - radius - EDGE, box["board.width"] / 2 - radius - EDGE),
            beyond_table(0.88 * math.atan(min(box["friction.end_grain"], box["friction.wood"]))),
            beyond_table(math.atan(GRIP * box["friction.car"])),
            box.typed,
        )


class Pillar(NamedTuple):
    """An upright pillar."""

    x: float
    y: float
    bottom: float
    top: float


class Road(NamedTuple):
    """A road, and where it can carry more."""

    name: str
    block: Block
    pillar_span: Span | None  # None on a ramp
    car_span: Span | None  # None if no car would stay on it

    def top_at(self, along: float) -> tuple[float, float, float]:
        """The point of its top that lies `along` mm from its middle, as seen from above."""
        x, y, z, dx, dy, slope, _, _, half_height = self.block
        return x + along * dx, y + along * dy, z + along * slope + half_height


class Car(NamedTuple):
    """A car on a road."""

    name: str
    owner: str
    road: int  # as an index of `PegboardPlan.roads`
    along: float
    block: Block


class Hand(NamedTuple):
    """The pieces that a player has left."""

    pillars: Mapping[str, int]
    roads: Mapping[str, int]
    cars: tuple[str, ...]


class PegboardPlan(NamedTuple):
    """A position. It is never changed, so a search may keep any number of plans."""

    sizes: Sizes
    options: Options
    players: tuple[str, ...]  # those who are still in, in turn order, beginning with the one to move
    hands: Mapping[str, Hand]
    pillars: tuple[Pillar, ...]
    roads: tuple[Road, ...]
    cars: tuple[Car, ...]
    road_name: str  # for this turn's road
    built: bool = False  # whether this turn's road stands
    car_moved: bool = False
    car_due: bool = False
    result: str = "unfinished"  # or the winner's name, or "draw"

    @property
    def player(self) -> str:
        return self.players[0]

    def lives(self, player: str) -> int:
        """How many of the player's cars have not been eliminated."""
        return len(self.hands[player].cars) + sum(car.owner == player for car in self.cars)

    def roads_left(self, player: str) -> int:
        return sum(self.hands[player].roads.values())

    def without(self, struck: Car) -> PegboardPlan:
        """The plan once the mover has eliminated another player's car."""
        plan = self._replace(cars=tuple(car for car in self.cars if car is not struck))
        players = tuple(player for player in self.players if player != struck.owner or plan.lives(player))
        return plan._replace(players=players, result=self.player if len(players) == 1 else self.result)

    def with_car(self, car: Car) -> PegboardPlan:
        """The plan once the mover has put a car here, from the hand or from another place."""
        hand = self.hands[self.player]
        hand = hand._replace(cars=tuple(name for name in hand.cars if name != car.name))
        cars = (*(other for other in self.cars if other.name != car.name), car)
        return self._replace(
            hands={**self.hands, self.player: hand}, cars=cars, car_moved=True, car_due=False
        )

    def next_turn(self) -> PegboardPlan:
        if self.result != "unfinished":
            return self
        last_result = partial(result_if_nobody_can_build, self.options)
        players, result = pass_turn(self.players, lambda player: self.roads_left(player) > 0, last_result)
        if result != "unfinished":
            return self._replace(result=result)
        on_road = any(car.owner == players[0] for car in self.cars)
        due = self.options["spare_car"] == "forced" and not on_road
        name = f"{self.road_name}'"  # only the first turn's steps are ever played
        return self._replace(players=players, road_name=name, built=False, car_moved=False, car_due=due)

    def after_stuck(self) -> PegboardPlan:
        """The next turn, or the end of the game, once the player has found no move and is out."""
        return self._replace(players=without_mover(self.players)).next_turn()

    @property
    def blocks(self) -> list[Block]:
        """The roads."""
        return [road.block for road in self.roads]

    @property
    def reason(self) -> str:
        """Why the game ended."""
        return "cars" if sum(bool(self.lives(player)) for player in self.hands) == 1 else "cannot-build"

    def events_since(self, before: PegboardPlan) -> Iterator[str]:
        """The names of self-play's statistics, such as `builds.ramp`, for what the last turn did."""
        struck = sum(before.lives(player) - self.lives(player) for player in self.hands)
        yield from ("eliminations", "eliminations.strike") * struck
        pillars, roads = self.pillars[len(before.pillars) :], self.roads[len(before.roads) :]
        traits = {
            "all": bool(pillars),
            "upper": any(pillar.bottom > 0 for pillar in pillars),
            "ramp": any(abs(road.block.slope) > math.tan(math.radians(UPRIGHT)) for road in roads),
            "strike": bool(struck),
        }
        yield from (f"builds.{trait}" for trait, has in traits.items() if has)

    def result_without_strikes(self) -> str:
        """How the game ends if every player builds until the roads run out."""
        left = {player: self.roads_left(player) for player in self.players}
        order = sorted(self.players, key=left.__getitem__)  # in which they find their hands empty
        last, before = order[-1], order[-2]
        moves_earlier = self.players.index(last) < self.players.index(before)
        together = left[last] - left[before] <= moves_earlier
        return result_if_nobody_can_build(self.options, order) if together else last


def plan_of(state: GameState) -> PegboardPlan:
    """The plan of a game, at the start of a turn or in its course."""
    position, setup = state.position, state.setup
    sizes = Sizes.of(position.box, state.options.get("slope", 0.0))
    roads = tuple(_road_of(position, road, sizes) for road in on_board(position, "road"))
    index = {road.name: n for n, road in enumerate(roads)}
    cars = []
    for car in on_board(position, "car"):
        if car.road in index and car.owner:
            block, road = Block.of(car), roads[index[car.road]].block
            along = (block.x - road.x) * road.dx + (block.y - road.y) * road.dy
            cars.append(Car(car.id, car.owner, index[car.road], along, block))
    hands = {
        player: Hand(
            {size: state.in_hand(player, "pillar", size) for size in sizes.pillars},
            {size: state.in_hand(player, "road", size) for size in sizes.roads},
            tuple(car.id for car in setup.cars_of(position, player) if car.state == "in-hand"),
        )
        for player in setup.players
    }
    pillars = (Pillar(*p.pose.position[:2], p.bounds[2], p.bounds[5]) for p in on_board(position, "pillar"))
    had_car = any(car.upright for car in setup.cars_of(state.opening, state.player))
    due = state.options["spare_car"] == "forced" and not had_car and not state.car_moved
    return PegboardPlan(
        *(sizes, state.options, (state.player, *state.rivals), hands, tuple(pillars), roads, tuple(cars)),
        road_name=unused_road_id(state),
        built=state.road is not None,
        car_moved=state.car_moved,
        car_due=due and bool(hands[state.player].cars),
        result=state.result,
    )


def road_on(name: str, block: Block, supports: Span, level: bool, sizes: Sizes) -> Road:
    """A road that rests at these two points. A pillar may stand between them, and a car a little beyond."""
    first, last = supports
    inner = block.half_length - sizes.radius - EDGE
    pillar_span = (max(first, -inner), min(last, inner))
    lever, inner = 2 * block.half_length / sizes.car_as_road, block.half_length - sizes.car[0] / 2 - EDGE - 1
    low, high = first + BALANCE, last - BALANCE
    car_span = (max(low * (1 + lever), -inner), min(high * (1 + lever), inner))
    holds_pillar = level and 2 * sizes.radius <= sizes.width and pillar_span[0] < pillar_span[1]
    holds_car = abs(block.slope) <= sizes.steepest_for_car and car_span[0] < car_span[1]
    return Road(name, block, pillar_span if holds_pillar else None, car_span if holds_car else None)


def _road_of(position: Position, road: Piece, sizes: Sizes) -> Road:
    block = Block.of(road)
    centres = (position.pieces[name].pose.position for name in road.carriers if name in position.pieces)
    rim = math.copysign(sizes.radius, block.slope) if is_ramp(road) else 0.0  # a ramp rests on the lower rims
    alongs = [(x - block.x) * block.dx + (y - block.y) * block.dy - rim for x, y, _ in centres] or [0.0]
    return road_on(road.id, block, (min(alongs), max(alongs)), not is_ramp(road), sizes)
