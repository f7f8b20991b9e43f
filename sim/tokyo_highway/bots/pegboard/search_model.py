"""The pegboard edition for the search: which turns are worth a look, and the features of a position."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator

from ...model.game import GameState
from ...rules.ruleset import Proposal
from ..search.evaluation import HARD_TO_FIND, WINS_NOW, Outcome
from ..search.tree import Model, Option
from .builds import Build, Builder
from .cars import car_moves, car_step
from .plan import Car, PegboardPlan, plan_of

STRIKE_TRIES = 16  # on each car, for each move that is wanted
THREAT_TRIES = 60  # on each car, to evaluate a position
PLAIN_TRIES = 12  # for each build that is wanted
VARIETY = 25.0  # mm by which a lower place for a car may come before a higher one
HEIGHT = 40.0  # mm; the unit of the features that are heights


def options(plan: PegboardPlan, rng: random.Random, count: int) -> list[Option[PegboardPlan]]:
    """A sample of the turns: strikes first, and then high ramps and level roads, each with a car move."""
    if plan.built:
        return list(itertools.islice(_with_car_moves(plan, [], rng), count))
    builder, each = Builder(plan, plan.player, rng), 1 + count // 24  # car moves for each build
    found: list[Option[PegboardPlan]] = []
    for build in _builds(builder, math.ceil(count / each)):
        found += itertools.islice(
            _with_car_moves(build.after(plan), [build.step(plan.road_name, plan.sizes)], rng), each
        )
        if len(found) >= count:
            break
    return found


def _builds(builder: Builder, count: int) -> Iterator[Build]:
    plan, rng = builder.plan, builder.rng
    targets = sorted(
        (car for car in plan.cars if car.owner != plan.player), key=lambda car: plan.lives(car.owner)
    )
    for car in targets:
        strikes = (build for _, build in builder.strikes(car, STRIKE_TRIES * count))
        yield from itertools.islice(strikes, math.ceil(0.6 * count / len(targets)))
    for _ in range(PLAIN_TRIES * count if builder.can_build else 0):
        if build := builder.plain(rng.random() < 0.65, rng.random() < 0.75):
            yield build


def _with_car_moves(
    plan: PegboardPlan, steps: list[Proposal], rng: random.Random
) -> Iterator[Option[PegboardPlan]]:
    """The ways to end a turn whose road stands. To move no car comes second, or at times first."""
    moves = (
        Option([*steps, car_step(plan, car)], plan.with_car(car).next_turn())
        for car in car_moves(plan, rng, VARIETY)
    )
    yield from itertools.islice(moves, rng.random() < 0.85)
    if not plan.car_due or plan.result != "unfinished":
        yield Option(steps, plan.next_turn())
    yield from moves


def outcomes(plan: PegboardPlan, rng: random.Random, effort: int) -> list[Outcome]:
    """A win on cars for each player who is still in, and the end that comes if the roads run out."""
    players, tries = plan.players, THREAT_TRIES * effort
    builders = {player: Builder(plan, player, rng) for player in players}
    threats = {}
    for player in players:
        targets = sorted(
            (car for car in plan.cars if car.owner != player), key=lambda car: plan.lives(car.owner)
        )
        mover = player == plan.player
        firsts = (
            next(builders[player].strikes(car, tries if mover else tries // 3), None) for car in targets
        )
        threats[player] = threat = next(filter(None, firsts), None)
        if mover and threat and threat[1].after(plan).result == player:
            won = Outcome(player, {WINS_NOW: 1.0, HARD_TO_FIND: math.sqrt(threat[0] / THREAT_TRIES)})
            return [won, Outcome(players[1], {}), Outcome(plan.result_without_strikes(), {})]
    heights = {player: _shelter(plan, player, builders) for player in players}
    found = [Outcome(plan.result_without_strikes(), {})]
    for player in players:
        rivals = [other for other in players if other != player]
        if not _can_win_on_cars(plan, player, rivals):
            found.append(Outcome(player, {"no way to win": 1.0}))
            continue
        lives = sum(plan.lives(rival) for rival in rivals)
        turns = sum(plan.roads_left(other) for other in players) / 2
        features = {
            "base": 1.0,
            "turns": math.log(1 + max(0.0, turns - lives + 1)),
            "rival lives": lives / len(rivals) - 1,
            "own lives": plan.lives(player) - 1,
            "last car": plan.lives(player) == 1,
            "strikes": bool(threats[player]),
            "is struck": sum(bool(threats[rival]) for rival in rivals) / len(rivals),
            "own height": heights[player],
            "rival height": sum(heights[rival] for rival in rivals) / len(rivals),
            "own car is due": _has_no_car_out(plan, player),
            "rival car is due": sum(_has_no_car_out(plan, rival) for rival in rivals) / len(rivals),
            "own pillars": _tall_pillars(plan, player),
            "rival pillars": sum(_tall_pillars(plan, rival) for rival in rivals) / len(rivals),
            "own long roads": min(2, plan.hands[player].roads["long"]) / 2,
            "rival long roads": sum(min(2, plan.hands[rival].roads["long"]) for rival in rivals)
            / 2
            / len(rivals),
        }
        role = "mover" if player == plan.player else "waiting"
        found.append(Outcome(player, {f"{role}: {name}": value for name, value in features.items()}))
    return found


def _can_win_on_cars(plan: PegboardPlan, player: str, rivals: list[str]) -> bool:
    """Whether every rival's cars can be got at, with the roads that are left."""
    if plan.options["strikes"] == "foul":
        return False
    keeps_a_spare = plan.options["spare_car"] == "optional" and any(
        plan.hands[rival].cars for rival in rivals
    )
    roads = plan.roads_left(player) if len(rivals) == 1 else sum(map(plan.roads_left, plan.players))
    return not keeps_a_spare and sum(map(plan.lives, rivals)) <= roads


def _has_no_car_out(plan: PegboardPlan, player: str) -> bool:
    return not any(car.owner == player for car in plan.cars)


def _shelter(plan: PegboardPlan, player: str, builders: dict[str, Builder]) -> float:
    """How far the player's lowest car is above the highest pillar that a rival could set; 0 with no car."""
    own: list[Car] = [car for car in plan.cars if car.owner == player]
    reach = max(builder.highest for other, builder in builders.items() if other != player)
    return max(-1.0, min(1.0, min((car.block.z - reach for car in own), default=0.0) / HEIGHT))


def _tall_pillars(plan: PegboardPlan, player: str) -> float:
    """The mean height of the four tallest pillars in hand, as a share of the tallest in the box."""
    heights = plan.sizes.pillars
    in_hand = (
        heights[size] for size, count in plan.hands[player].pillars.items() for _ in range(min(count, 4))
    )
    return sum(sorted(in_hand)[-4:]) / 4 / max(heights.values())


def can_plan(state: GameState) -> bool:
    """The plan has no moves for a road that is half built."""
    return bool(state.road) or not state.pillars


def strikes_agree(real: GameState, planned: PegboardPlan) -> bool:
    """Whether the referee leaves as many cars on the roads as the plan does."""
    return len(plan_of(real).cars) == len(planned.cars)


PEGBOARD_MODEL = Model("pegboard", plan_of, options, outcomes, can_plan, strikes_agree)
