"""The `careful` bot for the pegboard edition, which strikes cars and keeps its own out of reach."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator

from ...model.game import GameState
from ...model.position import Piece
from ...play.game import Game, Steps
from ...play.legal_moves import LegalStep, MoveFinder
from ...rules.footprints import is_ramp, on_board
from ..search.evaluation import worth
from ..search.tree import Tree
from .plan import PegboardPlan
from .search_model import PEGBOARD_MODEL

STRIKE_TRIES = 120  # proposals in a search for strikes or for ramps
CHOICES = 3  # how many builds of each sort are compared
PLAN_CHOICES = 12
SHELTER_ROADS, SHELTER_SPOTS = 3, 3  # how many roads are tried for a car, and how many spots on each
SAFE = 80  # a car counts as safe if this many proposed strikes do not hit it twice


def careful_bot(game: Game, rng: random.Random) -> Steps:
    """Build, with a strike if possible. When asked again, move a car to safety among what really stands."""
    ruleset, state = game.history.ruleset, game.history.state
    finder = MoveFinder(ruleset, state, rng, game.room)
    if ruleset.has_built(state):
        _, car_move = _safest_car_move(finder)
        return [car_move.step] if car_move else []
    stable_strikes = (legal for legal in finder.legal_steps("strike", STRIKE_TRIES) if legal.balances())
    strikes = list(itertools.islice(stable_strikes, CHOICES))
    if winning := [legal for legal in strikes if legal.state.result == state.player]:
        return next((legal for legal in winning if legal.steady), winning[0]).step
    builds = _steady_builds(finder, strikes)
    if _in_danger(finder):  # a strike does not pay if a ramp would have sheltered the last car instead
        best = _safest_build(finder, itertools.chain(builds, _high_ramps(finder)))
    else:
        best = next(builds, None)
    return best.step if best else finder.any_build_or_stuck()


def careful_on_plan(plan: PegboardPlan, rng: random.Random) -> PegboardPlan | None:
    """The best of a few turns by the search's evaluation, with no look at the replies."""
    tree, turns = Tree(PEGBOARD_MODEL), (one.after for one in PEGBOARD_MODEL.options(plan, rng, PLAN_CHOICES))
    return max(turns, key=lambda after: worth(tree.evaluate(after, rng).chances, plan.player), default=None)


def _steady_builds(finder: MoveFinder, strikes: list[LegalStep]) -> Iterator[LegalStep]:
    """The steady strikes or, if there are none, a few other steady builds, with the best first.

    Statics is the slow part, so a build is only found and checked when the caller asks for it.
    """
    if steady := [legal for legal in strikes if legal.steady]:
        return iter(steady)
    return itertools.islice((legal for legal in _plain_builds(finder) if legal.steady), CHOICES)


def _plain_builds(finder: MoveFinder) -> Iterator[LegalStep]:
    """Builds of random kinds that have a wide clearance.

    Of each few, those that leave pairs of equal pillars come first, because a pair is always usable.
    """
    in_hand = finder.ruleset.hands(finder.state)[finder.state.player].pillars

    def odd_pillars(legal: LegalStep) -> int:
        used = [piece.size for _, piece in legal.placements if piece.kind == "pillar"]
        return sum((count - used.count(size)) % 2 for size, count in in_hand.items())

    kinds = finder.rng.sample(("bridge", "ramp", "upper", "shared") * 2, 8)
    found = (next((legal for legal in finder.legal_steps(kind) if legal.roomy), None) for kind in kinds)
    waiting: list[LegalStep] = []
    for legal in filter(None, found):
        if not odd_pillars(legal):  # no other build can be better
            yield legal
            continue
        waiting.append(legal)
        if len(waiting) == CHOICES:
            yield from sorted(waiting, key=odd_pillars)
            waiting = []
    yield from sorted(waiting, key=odd_pillars)


def _high_ramps(finder: MoveFinder) -> Iterator[LegalStep]:
    """The highest few steady ramps of a sample, with the highest first."""
    ramps = (legal for legal in finder.legal_steps("ramp", STRIKE_TRIES) if legal.roomy)
    by_height = sorted(itertools.islice(ramps, 3 * CHOICES), key=_height, reverse=True)
    yield from itertools.islice((legal for legal in by_height if legal.steady), CHOICES)


def _safest_build(finder: MoveFinder, builds: Iterable[LegalStep]) -> LegalStep | None:
    """The first build after which the player's car can be made safe, or else the one that comes nearest."""
    most, best = -1, None
    for legal in builds:
        if (safety := _safest_car_move(finder.at(legal.state))[0]) > most:
            most, best = safety, legal
        if most >= SAFE:
            break
    return best


def _height(legal: LegalStep) -> float:
    return legal.last_piece.bounds[5]


def _in_danger(finder: MoveFinder) -> bool:
    """Whether one strike could take the player's last car after this turn."""
    state = finder.state
    left = [car for car in state.setup.cars_of(state.position, state.player) if car.state != "eliminated"]
    return len(left) == 1 and (left[0].present or bool(finder.ruleset.car_due(state)))


def _safest_car_move(finder: MoveFinder) -> tuple[int, LegalStep | None]:
    """The best safety for the most exposed car, and the move that gives it, or None if the car should stay.

    A car in hand stays there unless the rules say that it is due.
    """
    state, due = finder.state, finder.ruleset.car_due(finder.state)
    cars = [car for car in finder.movable_cars if car.present or car.id == due]
    if not cars:
        return SAFE, None
    most, _, car = min((0 if due else _safety(finder, state, car), car.id, car) for car in cars)
    best = None
    # No pillar can stand on a ramp, and a high road is hard to reach.
    roads = sorted(on_board(state.position, "road"), key=lambda r: (is_ramp(r), r.bounds[5]), reverse=True)
    for road in roads[:SHELTER_ROADS]:
        for _ in range(SHELTER_SPOTS):
            legal = finder.check(finder.proposer.car_move(car, road)) if most < SAFE else None
            if legal and (safety := _safety(finder, legal.state, legal.last_piece)) > most and legal.steady:
                most, best = safety, legal
    return most, best or (finder.first_stable("car", 500) if due else None)


def _safety(finder: MoveFinder, state: GameState, car: Piece) -> int:
    """How many proposals the rivals need, taking turns, to find two strikes on the car, up to `SAFE`."""
    theirs = [finder.at(state.with_turn_of(rival)) for rival in state.rivals]
    tries = zip(range(1, SAFE), itertools.cycle(theirs), strict=False)
    hits = (n for n, rival in tries for _ in rival.legal_steps("strike", 1, car))
    return next(itertools.islice(hits, 1, None), SAFE)
