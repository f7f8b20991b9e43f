"""The search: its moves are legal, it finds wins in one, and its cheap pegboard agrees with the referee."""

import random

import pytest

import tokyo_highway as th
from tokyo_highway.bots.pegboard import search_model as pegboard
from tokyo_highway.bots.players import SearchBot
from tokyo_highway.bots.search.analysis import analyse
from tokyo_highway.bots.search.risk import risk_of
from tokyo_highway.bots.turns import play_turn
from tokyo_highway.play.legal_moves import MoveFinder

FORCED, BOXED = {"spare_car": "forced"}, {"edition": "boxed"}


def quick(game, seed=0, positions=60, **options):
    return analyse(game.history, random.Random(seed), positions=positions, **options)


@pytest.mark.parametrize("rules", [FORCED, {**FORCED, "players": 4}, BOXED, {**BOXED, "players": 3}])
def test_moves_end_the_turn_and_chances_are_shares(rules):
    game = th.Game(rules=rules)
    for turn in (1, 2, 3):
        found = quick(game, turn)
        assert list(found.chances) == list(game.hands)
        assert min(found.chances.values()) >= 0 and sum(found.chances.values()) <= 1 + 1e-9
        worths = [move.worth(game.player) for move in found.moves]
        assert worths == sorted(worths, reverse=True)
        assert found.positions <= 60
        game.play(found.moves[0].steps)
        assert game.turn == turn + 1 or game.result != "unfinished"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("rules", "cars"), [({}, 1), ({"strikes": "roads"}, 1), (BOXED, 2)], ids=["pillar", "road", "exit"]
)
def test_a_win_in_one_is_found_and_a_finished_game_is_certain(rules, cars, seed):
    game = th.Game(rules=rules, pieces={"box.cars": cars})
    best = quick(game, seed, unsteadiness=0).moves[0]
    assert (best.chances, best.error) == ({"red": 1.0, "blue": 0.0}, 0.0)
    game.play(best.steps)
    assert game.result == "red"
    over = quick(game)
    assert (over.chances, over.moves) == ({"red": 1.0, "blue": 0.0}, ())


def test_a_seed_repeats():
    game = th.Game(rules=BOXED)
    assert quick(game, unsteadiness=0).moves == quick(game, unsteadiness=0).moves


def test_a_last_car_that_is_left_open_to_a_strike_is_nearly_lost():
    game = th.Game(pieces={"box.cars": 1})
    game.play([{"road": "r", "size": "long", "on": ["short A1", "short B1"]}])
    assert quick(game).chances["blue"] > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_cheap_pegboard_agrees_with_the_referee(seed):
    rng, game = random.Random(seed), th.Game(rules={**FORCED, "players": 2 + seed}, pieces={"box.cars": 3})
    ruleset, state, tried, passed = game.history.ruleset, game.history.state, 0, []
    for _ in range(6):
        before = len(passed)
        for steps, plan in pegboard.options(pegboard.plan_of(state), rng, 5):
            after, tried = state, tried + 1
            for step in steps:
                after = (legal := after and MoveFinder(ruleset, after, rng).check(step)) and legal.state
            if after:
                real = pegboard.plan_of(after if after.is_over else ruleset.end_turn(after))
                assert (real.hands, real.players, real.car_due) == (plan.hands, plan.players, plan.car_due)
                meant = {car.name: car.block[:3] for car in plan.cars}
                assert {car.name: pytest.approx(car.block[:3], abs=1.2) for car in real.cars} == meant
                passed.append(after)
        if (state := rng.choice(passed[before:])).is_over:
            break
        state = ruleset.end_turn(state)
    assert len(passed) >= 0.9 * tried


def test_a_strike_that_barely_touches_is_risky_only_for_an_unsteady_hand():
    history = th.Game(pieces={"box.cars": 1}).history
    finder = MoveFinder(history.ruleset, history.state, random.Random(0))

    def risk(overlap, unsteadiness):  # half a car and half a pillar make 14 mm
        step = {"pillar": "p", "size": "short", "on": "blue-start", "along": 14 - overlap}
        return risk_of(history.state, finder.check(step), unsteadiness)

    assert risk(0.1, 0) == risk(4, 1) == 0
    assert 0.2 < risk(0.1, 2) < 0.8  # about every second error is away from the car


def test_a_bot_is_told_how_unsteady_its_hand_is():
    told = []

    def bot(game, rng):
        told.append(game.unsteadiness)
        return SearchBot(40)(game, rng)

    game = th.Game()
    play_turn(game, bot, 0.5, random.Random(0))
    assert set(told) == {0.5} and game.turn == 2
    with pytest.raises(th.InputError, match="unsteadiness"):
        game.unsteadiness = -1


def test_search_keeps_to_the_room_for_fingers_and_beats_random():
    found = th.selfplay(red=SearchBot(60), blue="random", games=2, rules=FORCED, room=6, unsteadiness=0)
    assert found.red == 2 and not found.broken
