"""The `careful` bot for the boxed edition, which goes for crossings and gives few away."""

from __future__ import annotations

import itertools
import math
import random

from ...play.game import Game, Steps
from ...play.legal_moves import MOST_JUDGED, MoveFinder
from ...rules.boxed.road_finder import Move
from .plan import BoxedPlan, best_score, plan_of, roads_left, targets_of

AIMED, SPREAD = 80, 60  # roads that are tried for the move itself
FINALISTS = 8  # of those, after which the next moves are tried too
MOST_ALIKE, LEAST_ANGLE = 3, 12.0  # finalists that differ only in direction, and the degrees between them
NEXT_AIMED, NEXT_SPREAD = 12, 30  # roads that are tried for a next move
FREE = 7  # legal ones among the spread roads, with which a player is in no danger of being walled in

# What things are worth, in cars.
WIN = 100.0
REPLY = 0.6  # each car that the next player could then score
FOLLOW_UP = 0.5  # each car that the player's own next road could score
BRANCH = 0.3  # an open end, which can become an exit
DISC = 0.03
LOST_TURN = 0.7  # each turn that the player will lack the discs or the open end for
TRAPPED = 4.0  # finding no road to lay next; less, the nearer it comes to finding `FREE`
DISTANCE = 0.5  # each road's length to the nearest road that can be scored against


def careful_bot(game: Game, rng: random.Random) -> Steps:
    """Play the best move of `ranked_moves` that the referee passes, and that statics expects to stand."""
    ruleset, state = game.history.ruleset, game.history.state
    if ruleset.has_built(state):
        return []
    finder, plan = MoveFinder(ruleset, state, rng, game.room), plan_of(state)
    checked = (finder.check(plan.step(move)) for move in (() if state.pillars else ranked_moves(plan, rng)))
    judged = itertools.islice(filter(None, checked), MOST_JUDGED)
    return [next((legal.step for legal in judged if legal.balances()), None) or finder.any_build_or_stuck()]


def careful_on_plan(plan: BoxedPlan, rng: random.Random) -> BoxedPlan | None:
    return next(map(plan.after, ranked_moves(plan, rng)), None)


def ranked_moves(plan: BoxedPlan, rng: random.Random) -> list[Move]:
    """A sample of the moves, with the best first. The first few are judged by what could follow them."""
    finder = plan.finder(rng)
    moves = [*finder.aimed(AIMED), *finder.spread(SPREAD)]
    worth = {move: move_worth(plan, move) for move in moves if move.holds_its_cars}
    moves = sorted(worth, key=worth.__getitem__, reverse=True)
    finalists: list[Move] = []
    for move in moves:
        if len(finalists) < FINALISTS and _adds_variety(move, finalists):
            finalists.append(move)
    finalists.sort(key=lambda move: worth[move] + _outlook(plan.after(move), plan.player, rng), reverse=True)
    return list(dict.fromkeys((*finalists, *moves)))


def move_worth(plan: BoxedPlan, move: Move) -> float:
    """What a move is worth by itself, in cars: its score, and the discs and open ends that it leaves."""
    player, view = plan.player, plan.view
    grey, yellow, roads, cars = plan.hands[player]
    if move.cars >= cars:
        return WIN
    kept = (n for n in view.ends(player) if n != move.end or view.pillars[n].branches > 1)
    ends = [(pillar.x, pillar.y, pillar.discs) for pillar in (view.pillars[n] for n in kept)]
    if isinstance(move.to, tuple):
        ends += [(*move.to, move.discs)] * (1 + move.junction)
    wanted = min(roads - 1, 2 * (cars - move.cars) + 1)
    discs = grey + yellow - move.discs
    lost = wanted - roads_left(min((height for _, _, height in ends), default=0), discs, wanted)
    targets = targets_of(view, player)
    away = [min((math.hypot(x - t.x, y - t.y) for t in targets), default=0.0) for x, y, _ in ends] or [0.0]
    distance = (min(away) + away[-1]) / 2  # of the nearest end, and of the newest
    return (
        move.cars
        + BRANCH * min(len(ends), wanted)
        - DISC * move.discs
        - LOST_TURN * (lost + 2 * bool(lost and not ends))
        - DISTANCE * max(distance / view.box["road.long"], 0.5)
    )


def _adds_variety(move: Move, chosen: list[Move]) -> bool:
    """Whether few of the chosen moves differ from this one in direction alone, and none by only a little."""
    sort = (move.end, move.discs, move.junction, move.scores)
    alike = [one.road for one in chosen if (one.end, one.discs, one.junction, one.scores) == sort]
    cosines = (move.road.dx * road.dx + move.road.dy * road.dy for road in alike)
    return len(alike) < MOST_ALIKE and all(cosine < math.cos(math.radians(LEAST_ANGLE)) for cosine in cosines)


def _outlook(plan: BoxedPlan, player: str, rng: random.Random) -> float:
    """What the next moves are worth to the player who has just moved, in cars."""
    if plan.result != "unfinished" or player not in plan.players:
        return WIN if plan.result == player else 0.0 if plan.result == "draw" else -WIN / 2
    worth = 0.0
    for rival in (other for other in plan.players if other != player):
        if rival == plan.player or plan.hands[rival].cars == 1:
            cars, _ = best_score(plan.finder(rng, rival), NEXT_AIMED)
            worth -= WIN / 4 if cars >= plan.hands[rival].cars else REPLY * cars / (len(plan.players) - 1)
    cars, _ = best_score(own := plan.finder(rng, player), NEXT_AIMED)
    if own.choices:
        worth -= TRAPPED * (1 - min(own.count_spread(NEXT_SPREAD), FREE) / FREE) ** 2
    return worth + FOLLOW_UP * cars * (3 if cars >= plan.hands[player].cars else 1)
