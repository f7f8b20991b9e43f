"""Find where the mover of a `PegboardPlan` may put a car."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator

from ...geometry.from_above import Block, headroom
from ...rules.pegboard.car_moves import LEVEL
from ...rules.ruleset import Proposal
from .builds import is_clear_of_pillars
from .plan import Car, PegboardPlan, Road

MARGIN = 2.7  # mm left around a car
NO_PILLAR = 25.0  # mm of height that a ramp is worth as a shelter, since no pillar can stand on it


def car_moves(plan: PegboardPlan, rng: random.Random, variety: float) -> Iterator[Car]:
    """Legal new places for the mover's cars, with the highest first, give or take `variety` mm.

    A car in hand is played only when it is due, because it cannot be lost there.
    """
    if plan.car_moved or plan.result != "unfinished":
        return
    own: list[Car | None] = [car for car in plan.cars if car.owner == plan.player]
    places = []
    for old in [None] if plan.car_due else own:
        for index, road in enumerate(plan.roads):
            if road.car_span and (not old or _may_change(plan, plan.roads[old.road], road)):
                for along in (road.car_span[road.block.slope > 0], rng.uniform(*road.car_span)):
                    shelter = road.top_at(along)[2] + NO_PILLAR * (not road.pillar_span)
                    places.append((shelter + variety * rng.random(), old, index, along))
    places.sort(key=lambda place: -place[0])
    for _, old, index, along in places:
        name = old.name if old else plan.hands[plan.player].cars[0]
        car = Car(name, plan.player, index, along, _car_block(plan, plan.roads[index], along))
        if _has_room(plan, car) and (not old or _has_route(plan, old, car)):
            yield car


def car_step(plan: PegboardPlan, car: Car) -> Proposal:
    """The step that puts the car in its place."""
    road = plan.roads[car.road]
    along = round(car.along * math.hypot(1, road.block.slope), 1)
    return {"car": car.name, "on": road.name, "along": plan.sizes.typed(along)}


def _may_change(plan: PegboardPlan, old: Road, new: Road) -> bool:
    """Whether the two roads share a level, or need not."""
    apart = abs(old.block.z - new.block.z) - sum(abs(r.block.slope) * r.block.half_length for r in (old, new))
    return apart < LEVEL - 0.5 or plan.options["car_moves"] == "anywhere"


def _car_block(plan: PegboardPlan, road: Road, along: float) -> Block:
    (x, y, z), (length, width, height) = road.top_at(along), plan.sizes.car
    return Block(x, y, z + height / 2, *road.block[3:6], length / 2, width / 2, height / 2)


def _has_room(plan: PegboardPlan, car: Car) -> bool:
    # The block is raised clear of the pillars that carry its road.
    raised = car.block._replace(z=car.block.z + MARGIN + abs(car.block.slope) * plan.sizes.radius)
    return is_clear_of_pillars(raised, plan, MARGIN) and all(
        headroom(car.block, block, MARGIN) >= MARGIN for block in _others(plan, car, car.road)
    )


def _has_route(plan: PegboardPlan, old: Car, new: Car) -> bool:
    if plan.options["car_moves"] == "anywhere":
        return True
    (ax, ay, az), (bx, by, bz) = (plan.roads[car.road].top_at(car.along) for car in (old, new))
    if (run := math.hypot(bx - ax, by - ay)) < 1:
        return False
    middle, direction = ((ax + bx) / 2, (ay + by) / 2, (az + bz) / 2), ((bx - ax) / run, (by - ay) / run)
    route = Block(*middle, *direction, (bz - az) / run, run / 2, 0.5, LEVEL)
    return all(headroom(route, block, 1.0) >= 0.5 for block in _others(plan, new, old.road, new.road))


def _others(plan: PegboardPlan, car: Car, *roads: int) -> Iterator[Block]:
    """The roads and cars other than these."""
    yield from (road.block for n, road in enumerate(plan.roads) if n not in roads)
    yield from (other.block for other in plan.cars if other.name != car.name)
