"""Find the builds of a `PegboardPlan` with plain arithmetic: strikes, ramps and level roads.

Every build has two new pillars, and balances. A strike may use the part of a road that overhangs its pillars.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from ...geometry.from_above import Block, headroom
from ...rules.footprints import UPRIGHT
from ...rules.pegboard.proposals import EDGE, STRIKE_OVERLAP
from ...rules.ruleset import Proposal
from .plan import BALANCE, Car, PegboardPlan, Pillar, Road, Sizes, Span, road_on

MARGIN, STRIKE_MARGIN = 2.7, 1.15  # mm left around the new pieces; a little more than `MoveFinder` asks for
LEVEL = math.tan(math.radians(UPRIGHT))
LEAST_RAMP = 1.3 * LEVEL
HIT = (0.25, 0.85)  # the heights, as shares of a car's, between which a striking road's underside passes it


def _typed(mm: float, sizes: Sizes) -> float:
    return sizes.typed(round(mm, 1))


class Post(NamedTuple):
    """A new pillar, on the board or on a level road."""

    x: float
    y: float
    bottom: float
    top: float
    size: str
    base: Road | None = None
    along: float = 0.0

    def written(self, sizes: Sizes) -> str:
        """The support as a step gives it."""
        if self.base:
            return f"{self.size} {self.base.name} {_typed(self.along, sizes)}"
        return f"{self.size} {_typed(self.x, sizes)} {_typed(self.y, sizes)}"


class Build(NamedTuple):
    """A road on two new pillars, or a lone pillar that wins the game."""

    posts: tuple[Post, ...]
    size: str = ""
    block: Block | None = None
    supports: Span = (0.0, 0.0)
    shift: float = 0.0  # of the road from the middle of its pillars, toward the second
    struck: Car | None = None

    def step(self, name: str, sizes: Sizes) -> Proposal:
        if not self.block:
            post = self.posts[0]
            assert post.base
            return {
                "pillar": f"{name}-a",
                "size": post.size,
                "on": post.base.name,
                "along": _typed(post.along, sizes),
            }
        step: Proposal = {"road": name, "size": self.size, "on": [post.written(sizes) for post in self.posts]}
        return {**step, "along": _typed(self.shift, sizes)} if round(self.shift, 1) else step

    def after(self, plan: PegboardPlan) -> PegboardPlan:
        """The plan once the mover has built this. The turn has not ended."""
        hand = plan.hands[plan.player]
        pillars, roads = dict(hand.pillars), dict(hand.roads)
        for post in self.posts:
            pillars[post.size] -= 1
        if self.block:
            roads[self.size] -= 1
            road = road_on(
                plan.road_name, self.block, self.supports, abs(self.block.slope) < LEVEL, plan.sizes
            )
            plan = plan._replace(roads=(*plan.roads, road))
        plan = plan._replace(
            hands={**plan.hands, plan.player: hand._replace(pillars=pillars, roads=roads)},
            pillars=(*plan.pillars, *(Pillar(*post[:4]) for post in self.posts)),
            built=True,
        )
        return plan.without(self.struck) if self.struck else plan


class Builder:
    """Tries builds for one player. Each try gives a build that is clear of all else, or None."""

    def __init__(self, plan: PegboardPlan, player: str, rng: random.Random) -> None:
        hand, sizes = plan.hands[player], plan.sizes
        self.plan, self.sizes, self.rng, self.stock = plan, sizes, rng, hand.pillars
        self.heights = [(size, height) for size, height in sizes.pillars.items() if hand.pillars[size] > 0]
        self.lengths = sorted((length, size) for size, length in sizes.roads.items() if hand.roads[size] > 0)
        self.bases = [road for road in plan.roads if road.pillar_span]
        self.least_run = 4 * sizes.radius + 2 * BALANCE
        floor = max((road.top_at(0.0)[2] for road in self.bases), default=0.0)
        self.highest = floor + max((height for _, height in self.heights), default=0.0)  # of a pillar's top

    @property
    def can_build(self) -> bool:
        return bool(self.lengths) and sum(self.stock.values()) >= 2

    def strikes(self, car: Car, tries: int) -> Iterator[tuple[int, Build]]:
        """The strikes on a car that so many tries find, each with the number of its try."""
        plan, allowed = self.plan, self.plan.options["strikes"]
        if allowed == "foul" or not self.can_build:
            return
        by_pillar = allowed == "allowed" and abs(plan.roads[car.road].block.slope) < LEVEL
        wins = len(plan.players) == 2 and plan.lives(car.owner) == 1
        anchors = self._anchors(car)
        for n in range(tries if anchors or by_pillar else 0):
            if by_pillar and (n % 4 < 2 or not anchors):
                build = self._pillar_strike(car, 1 if n % 2 else -1, wins)
            else:
                build = self._road_strike(car, *self.rng.choice(anchors))
            if build:
                yield n, build

    def plain(self, ramp: bool, high: bool) -> Build | None:
        """A level road, or a ramp on which a car stays. With `high`, it favours high pillars."""
        tops = (self._random_post() for _ in range(4 if high else 1))
        first = max(tops, key=lambda post: post.top)
        return self._from(first, ramp, high, MARGIN) if self._stands_clear(first, MARGIN) else None

    def _random_post(self) -> Post:
        rng, (size, height) = self.rng, self.rng.choice(self.heights)
        if self.bases and rng.random() < 0.6:
            base = rng.choice(self.bases)
            return _post_on(base, rng.uniform(*base.pillar_span or (0, 0)), size, height)
        x, y = (rng.uniform(-reach, reach) for reach in self.sizes.board)
        return Post(x, y, 0.0, height, size)

    def _from(
        self, first: Post, ramp: bool, high: bool, margin: float, car: Car | None = None
    ) -> Build | None:
        """A road from one pillar to a random second one, level or at a slope that holds a car."""
        rng, sizes = self.rng, self.sizes
        length, size = rng.choice(self.lengths)
        longest = length - 2 * sizes.radius - 1
        seconds = []
        for name, height in self._heights_beside(first):
            heading, run = rng.uniform(0, math.tau), rng.uniform(self.least_run, longest)
            if ramp and (least := abs(height - first.top) / sizes.steepest_for_car) > run:
                run = rng.uniform(least, longest)
            x, y = first.x + run * math.cos(heading), first.y + run * math.sin(heading)
            seconds.append(Post(x, y, 0.0, height, name))
            seconds += (_post_on(b, rng.uniform(*b.pillar_span or (0, 0)), name, height) for b in self.bases)

        def suits(post: Post) -> bool:
            run, rise = math.hypot(post.x - first.x, post.y - first.y), abs(post.top - first.top)
            if run < self.least_run or math.hypot(run, rise) > longest:
                return False
            return LEAST_RAMP <= rise / run <= sizes.steepest_for_car if ramp else rise < 0.5

        if not (seconds := list(filter(suits, seconds))):
            return None
        second = (
            max(seconds, key=lambda post: post.top) if high and rng.random() < 0.5 else rng.choice(seconds)
        )
        # A ramp reaches higher if it overhangs its upper pillar.
        upward = rng.choice((0.0, 0.5, 1.0)) * math.copysign(1, second.top - first.top) if ramp else 0.0
        return self._laid(first, second, length, size, margin, car, lean=upward)

    def _anchors(self, car: Car) -> list[tuple[Road | None, str, float]]:
        """The bases and sizes of pillars from whose tops a road could rise or fall to the car."""
        (x, y, z), length = self.plan.roads[car.road].top_at(car.along), self.lengths[-1][0]
        z, reach = z + HIT[1] * self.sizes.car[2], length - self.sizes.radius
        climb = self.sizes.steepest * reach
        if z > self.highest + self.sizes.steepest * (length / 2 - BALANCE) + self.sizes.car[2] / 2:
            return []
        near = [base for base in self.bases if base.block.distance_to(x, y) < reach]
        floors: list[tuple[Road | None, float]] = [
            (None, 0.0),
            *((base, base.top_at(0.0)[2]) for base in near),
        ]
        return [
            (base, size, height)
            for base, floor in floors
            for size, height in self.heights
            if abs(floor + height - z) < climb * (0.7 if base else 0.5)
        ]

    def _pillar_strike(self, car: Car, side: int, wins: bool) -> Build | None:
        """A pillar that clips one end of the car, and the road that it then needs."""
        sizes, base = self.sizes, self.plan.roads[car.road]
        overlap = min(STRIKE_OVERLAP, sizes.radius / 2)
        along = car.along + side * (sizes.car[0] / 2 + sizes.radius - overlap)
        low, high = (-math.inf, math.inf) if wins else base.pillar_span or (math.inf, -math.inf)
        if abs(along) > base.block.half_length - sizes.radius or 2 * sizes.radius > sizes.width:
            return None
        post = _post_on(base, along, *self.rng.choice(self.heights))
        if not low <= along <= high or not self._stands_clear(post, STRIKE_MARGIN, car):
            return None
        if wins:
            return Build((post,), struck=car)
        return self._from(post, self.rng.random() < 0.6, self.rng.random() < 0.5, MARGIN, car)

    def _road_strike(self, car: Car, base: Road | None, size: str, height: float) -> Build | None:
        """A road from a pillar of this size on this base, or on the board, through the car's upper half."""
        rng, sizes, radius = self.rng, self.sizes, self.sizes.radius
        x, y, floor = self.plan.roads[car.road].top_at(car.along)
        reach = self.lengths[-1][0] - radius - EDGE
        if base:
            first = _post_on(base, rng.uniform(*base.pillar_span or (0, 0)), size, height)
        else:
            heading, back = rng.uniform(0, math.tau), rng.uniform(radius + sizes.width / 2, reach)
            first = Post(x + back * math.cos(heading), y + back * math.sin(heading), 0.0, height, size)
        near = math.hypot(x - first.x, y - first.y)
        if not 2 * radius < near < reach:
            return None
        heading = math.atan2(y - first.y, x - first.x) + rng.uniform(-0.3, 0.3) * sizes.width / near
        dx, dy = math.cos(heading), math.sin(heading)
        low, high = (floor + share * sizes.car[2] - first.top for share in HIT)
        aim = high - (high - low) * rng.random() ** 2 / 2
        slope = aim / (near + math.copysign(radius, aim))
        if abs(slope) > sizes.steepest:
            return None
        seconds: list[tuple[float, Post]] = []
        crossings = list(self._crossings(first, dx, dy, reach))
        for name, tall in self._heights_beside(first):
            rise = tall - first.top
            run = rise / slope if rise and slope else rng.uniform(-reach, reach)
            seconds.append((run, Post(first.x + run * dx, first.y + run * dy, 0.0, tall, name)))
            seconds += ((run, _post_on(other, along, name, tall)) for run, other, along in crossings)
        rng.shuffle(seconds)
        for run, second in seconds:
            if not self.least_run <= abs(run) < reach:
                continue
            slope = (second.top - first.top) / run
            if abs(slope) <= sizes.steepest and low <= slope * near + abs(slope) * radius <= high:
                for length, road in self.lengths:
                    covers = math.copysign(near + EDGE, run)
                    if build := self._laid(first, second, length, road, STRIKE_MARGIN, car, covers):
                        return build
        return None

    def _crossings(
        self, first: Post, dx: float, dy: float, reach: float
    ) -> Iterator[tuple[float, Road, float]]:
        """Where a line through a pillar meets the level roads: how far along the line, and along the road."""
        for base in self.bases:
            block, (low, high) = base.block, base.pillar_span or (0, 0)
            if abs(skew := block.dx * dy - block.dy * dx) > 0.05 and base is not first.base:
                x, y = first.x - block.x, first.y - block.y
                along, run = (x * dy - y * dx) / skew, (x * block.dy - y * block.dx) / skew
                if low <= along <= high and abs(run) < reach:
                    yield run, base, along

    def _heights_beside(self, first: Post) -> list[tuple[str, float]]:
        return [one for one in self.heights if one[0] != first.size or self.stock[first.size] > 1]

    def _laid(
        self,
        first: Post,
        second: Post,
        length: float,
        size: str,
        margin: float,
        struck: Car | None,
        covers: float | None = None,
        lean: float = 0.0,
    ) -> Build | None:
        """The road on two pillars, if it covers both tops, balances, and is clear.

        It also reaches to `covers` mm from the first pillar toward the second, and so may pass through the
        struck car. It lies as centrally as it can, or is shifted by `lean` times the most that is possible.
        """
        sizes, radius = self.sizes, self.sizes.radius
        run = math.hypot(second.x - first.x, second.y - first.y)
        dx, dy, slope = (second.x - first.x) / run, (second.y - first.y) / run, (second.top - first.top) / run
        level = 1 / math.hypot(1, slope)
        half, rim = length * level / 2, math.copysign(radius, slope) if abs(slope) > 0.005 else 0.0
        balance = BALANCE * (2 if lean else 1)  # leaves something for the car
        least = max(max(run + radius + 0.5, covers or 0.0) - half, balance - rim)
        most = min(min(-radius - 0.5, covers or 0.0) + half, run - rim - balance)
        if least > most:
            return None
        middle = min(max(run / 2, least), most)
        middle += lean * (most - middle if lean > 0 else middle - least)
        half_height = sizes.thickness / level / 2
        z = first.top + slope * middle + abs(slope) * radius + half_height
        centre = (first.x + middle * dx, first.y + middle * dy, z)
        block = Block(*centre, dx, dy, slope, half, sizes.width / 2, half_height)
        clipped = struck if covers is None else None  # by the first pillar, which has been checked
        if not self._lies_clear(block, margin, struck) or not self._stands_clear(second, margin, clipped):
            return None
        if covers is not None and not self._stands_clear(first, margin):
            return None
        supports = (-rim - middle, run - rim - middle)
        return Build((first, second), size, block, supports, (middle - run / 2) / level, struck)

    def _stands_clear(self, post: Post, margin: float, ignored: Car | None = None) -> bool:
        x, y, bottom, top = post[:4]
        radius, (most_x, most_y) = self.sizes.radius, self.sizes.board
        if not post.base and (abs(x) > most_x or abs(y) > most_y):
            return False
        for road in self.plan.roads:
            if road is not post.base and _meets(road.block, x, y, bottom, top, radius, margin):
                return False
        for px, py, low, high in self.plan.pillars:
            if (
                low < top + margin
                and high > bottom - 0.5
                and math.hypot(x - px, y - py) < 2 * radius + margin
            ):
                return False
        cars = (car.block for car in self.plan.cars if car is not ignored)
        return not any(_meets(block, x, y, bottom, top, radius, MARGIN) for block in cars)

    def _lies_clear(self, block: Block, margin: float, ignored: Car | None) -> bool:
        plan = self.plan
        return (
            all(headroom(block, road.block, margin) >= margin for road in plan.roads)
            and is_clear_of_pillars(block, plan, margin)
            and all(headroom(block, car.block, MARGIN) >= MARGIN for car in plan.cars if car is not ignored)
        )


def is_clear_of_pillars(block: Block, plan: PegboardPlan, margin: float) -> bool:
    """Whether a road or a car stays `margin` mm from every pillar that stands."""
    radius = plan.sizes.radius
    return not any(_meets(block, x, y, low, high, radius, margin) for x, y, low, high in plan.pillars)


def _meets(block: Block, x: float, y: float, bottom: float, top: float, radius: float, margin: float) -> bool:
    """Whether an upright pillar comes within `margin` mm of a block."""
    bx, by, z, dx, dy, slope, half_length, half_width, half_height = block
    x, y, reach = x - bx, y - by, radius + margin
    if (across := abs(y * dx - x * dy) - half_width) > reach:
        return False
    along = x * dx + y * dy
    beyond = abs(along) - half_length
    if beyond > reach or (beyond > 0 and across > 0 and math.hypot(beyond, across) > reach):
        return False
    z, half_height = z + slope * along, half_height + abs(slope) * radius + margin
    return z + half_height > bottom and z - half_height < top


def _post_on(base: Road, along: float, size: str, height: float) -> Post:
    x, y, z = base.top_at(along)
    return Post(x, y, z, z + height, size, base, along)
