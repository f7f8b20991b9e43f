"""The boxed edition for the search: which moves are worth a look, and the features of a position."""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter

from ...model.game import GameState
from ...rules.boxed.road_finder import Move, RoadFinder
from ..search.evaluation import WINS_NOW, Outcome
from ..search.tree import Model, Option
from .plan import BoxedPlan, best_score, plan_of, roads_left, targets_of

AIMED, SPREAD = 2, 3  # roads that are tried for each move that is wanted
THREAT_TRIES, MOBILITY_TRIES = 8, 6  # roads that are tried for each player, to evaluate a position
ALIKE = 0.3  # cars by which a move is put back for each better one that differs from it only in direction
DISC = 0.04  # cars that a disc is worth, for the order of the moves


def options(plan: BoxedPlan, rng: random.Random, count: int) -> list[Option[BoxedPlan]]:
    """A varied sample of the moves, with those that score most first."""
    finder, cars = plan.finder(rng), plan.hands[plan.player].cars
    moves = [*finder.aimed(AIMED * count), *finder.spread(SPREAD * count)]
    moves += finder.exits(4 * count) if cars == 1 else ()
    moves = moves or list(finder.spread(10 * SPREAD * count))
    moves = [move for move in moves if move.holds_its_cars]
    seen: Counter[tuple[object, ...]] = Counter()

    def promise(move: Move) -> float:
        sort = (move.end, move.discs, move.junction, move.scores)
        seen[sort] += 1
        if move.cars >= cars:
            return math.inf
        ends_play = not move.discs and len(finder.ends) == 1 and finder.ends[0].branches == 1
        return move.cars - ALIKE * seen[sort] - DISC * move.discs - 0.5 * (not move.discs) - 9 * ends_play

    best = sorted(dict.fromkeys(moves), key=promise, reverse=True)[:count]
    return [Option([plan.step(move)], plan.after(move)) for move in best]


def outcomes(plan: BoxedPlan, rng: random.Random, effort: int) -> list[Outcome]:
    """A win for each player who is still in, and a draw."""
    if len(plan.players) == 1:  # the other's last chance is an accident
        return [Outcome(plan.player, {WINS_NOW: 1.0})]
    turns = {player: _turns_left(plan, player) for player in plan.players}
    fewest_cars = min(plan.hands[player].cars for player in plan.players)
    horizon = 1.2 * fewest_cars + 1  # about how many more turns each player will have
    urgency = 1 / math.sqrt(min(horizon, min(turns.values()) + 1))
    found = []
    for seat, player in enumerate(plan.players):
        hand, own = plan.hands[player], plan.finder(rng, player)
        score, often = best_score(own, THREAT_TRIES * effort)
        if not seat and score >= hand.cars:
            others = (Outcome(other, {}) for other in plan.players[1:])
            return [Outcome(player, {WINS_NOW: 1.0}), *others]
        role = "waiting" if seat else "mover"
        free = own.count_spread(MOBILITY_TRIES * effort) / (MOBILITY_TRIES * effort)
        branches = sum(end.branches for end in own.ends)
        low_ends = sum(end.branches for end in own.ends if end.discs == 1)
        features = {
            "cars": hand.cars,
            f"{role} score": score,
            f"{role} scoring roads": often,
            "seat": seat / (len(plan.players) - 1),
            "threatens to win": score >= hand.cars,
            "lost turns": max(0.0, horizon - turns[player]),
            "spare discs": min(hand.grey + hand.yellow - 1.5 * horizon, 1.5 * horizon) / 5,
            "yellow discs": min(hand.yellow, hand.cars - 1),
            "ends": min(branches, hand.cars, 4),
            "exits": min(low_ends, hand.cars),
            "cars after exits": math.sqrt(max(0, hand.cars - branches)),
            "height": min((end.discs for end in own.ends), default=0) / 2,
            "mobility": math.sqrt(free),
            **_nearness(own),
        }
        late = {f"{name}, late": value * urgency for name, value in features.items()}
        found.append(Outcome(player, {**features, **late}))
    # Only the differences between the players count, so the draw is measured against their mean.
    mean: dict[str, float] = {}
    for name, value in itertools.chain(*(outcome.features.items() for outcome in found)):
        mean[name] = mean.get(name, 0.0) + value / len(found)
    level = len({plan.hands[player].cars for player in plan.players}) < len(plan.players)
    runs_out = max(turns.values()) < horizon
    all_out = plan.view.options["all_out"]
    draws = all_out == "draw" or (level and all_out == "most-cars")
    return [*found, Outcome("draw", {**mean, "draw": 1.0, "draw is near": float(runs_out and draws)})]


def _turns_left(plan: BoxedPlan, player: str) -> int:
    """How many more roads the player has the pieces for, with the lowest pillars possible."""
    grey, yellow, roads, _ = plan.hands[player]
    ends = [plan.view.pillars[n] for n in plan.view.ends(player)]
    height = min((end.discs for end in ends), default=0)
    return min(roads, roads_left(height, grey + yellow, roads) + sum(end.branches for end in ends))


def _nearness(finder: RoadFinder) -> dict[str, float]:
    """How many roads that would score are within reach; and how far the nearest is, in road lengths."""
    targets, length = targets_of(finder.view, finder.player), finder.view.box["road.long"]
    apart = [(math.hypot(end.x - t.x, end.y - t.y), t, end) for end in finder.ends for t in targets]
    near = {t for away, t, end in apart if away < 1.6 * length and t.distance_to(end.x, end.y) < length}
    nearest = min((away for away, _, _ in apart), default=math.inf)
    return {"targets": math.sqrt(len(near)), "distance": min(3.0, max(0.5, nearest / length))}


def can_plan(state: GameState) -> bool:
    return not state.road and not state.pillars


BOXED_MODEL = Model("boxed", plan_of, options, outcomes, can_plan)
