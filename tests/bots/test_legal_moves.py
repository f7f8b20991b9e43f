import math
import random
import statistics

import pytest

import tokyo_highway as th
from tests.games import EAST, WEST, car, game, pillar, road
from tokyo_highway.play.hand_error import UnsteadyHand

OPTIONS = [
    {},
    {"spare_car": "forced", "pillars": "own"},
    {"strikes": "foul", "car_moves": "anywhere"},
    {"strikes": "roads", "collapse": "restore", "first": "blue"},
]


@pytest.mark.parametrize("seed", range(len(OPTIONS)))
def test_the_referee_accepts_every_move_that_is_found(seed):
    pieces = {"pillar.diameter": 10, "road.width": 20, "road.long": 130} if seed % 2 else None
    played = th.Game(rules=OPTIONS[seed], pieces=pieces)
    for _ in range(3):
        moves = played.moves(count=5, seed=seed)
        assert [played.check(move) for move in moves] == [None] * 5
        played.play(played.moves(count=1, seed=seed, kind="bridge")[0])


def test_each_kind_of_move_does_what_its_name_says():
    def after(kind):
        played = game([road("half", "short -100 0", "short 0 0", size="short")])  # covers half of each top
        move = played.moves(count=1, kind=kind)[0]
        events = played.play(move)
        return played, played.pieces[move[-1].get("road") or move[-1]["car"]], events

    assert after("bridge")[1].tilt < 3 < after("ramp")[1].tilt
    assert after("upper")[1].position[2] > 20 + 20  # a short pillar on a starter road, at the least
    assert sum(after("shared")[0].hands["blue"].pillars.values()) > 12 - 2
    assert ("eliminated", "red-1") in [(event.kind, event.piece) for event in after("strike")[2]]
    played, moved, _ = after("car")
    assert (moved.kind, moved.state, played.player) == ("car", "standing", "blue")


def test_moves_are_seeded_and_change_nothing():
    played = game([WEST])
    before = played.record()
    assert played.moves(seed=1) == played.moves(seed=1) != played.moves(seed=2)
    assert played.record() == before


def test_what_is_offered_follows_the_state_of_the_turn():
    assert game(strikes="foul").moves(kind="strike") == []
    built = game(WEST).moves()
    assert [] in built and all("car" in step for move in built for step in move)
    assert game(WEST, car("red-2", "west")).moves() == [[]]
    assert game({"stuck": True}).moves() == []
    due = game([WEST], [{"touched": "red-1"}, EAST], spare_car="forced")
    assert all(move[0]["car"] == "red-2" for move in due.moves(count=8))


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 1001}, {"seed": -1}, {"kind": "tower"}])
def test_bad_options_are_named(options):
    with pytest.raises(th.InputError, match=next(iter(options))):
        game().moves(**options)


def test_the_hand_misses_by_its_unsteadiness():
    rng, errors = random.Random(0), []
    for _ in range(100):
        played = game()
        play_with_hand_error(played, pillar("p", "short", [0, 0]), 2.0, rng)
        errors += played.pieces["p"].position[:2]
    # Three standard errors of the mean, and of the standard deviation.
    assert abs(statistics.mean(errors)) < 3 * 2 / math.sqrt(200)
    assert statistics.stdev(errors) == pytest.approx(2, abs=3 * 2 / math.sqrt(400))


def test_the_record_holds_what_landed():
    played = game()
    play_with_hand_error(played, road("r", "short -40 0", "short 40 0"), 1.0, random.Random(1))
    assert played.pieces["r-a"].position[:2] != (-40, 0)
    assert th.replay(played.record()).pieces == played.pieces


def test_a_foul_takes_the_whole_step_back():
    """The second pillar's rim is 0.05 mm from the board's edge, so about half of all tries miss the board."""
    fouls = 0
    for seed in range(10):
        played = game()
        try:
            play_with_hand_error(played, road("r", "short 120 0", "short 193.95 0"), 1.0, random.Random(seed))
        except th.IllegalMove as foul:
            fouls += 1
            assert (foul.rule, played.pieces) == ("pillar-footing", game().pieces)
    assert 0 < fouls < 10


def play_with_hand_error(game, step, unsteadiness, rng):
    game.advance_to(UnsteadyHand(unsteadiness, rng).play(game.history, step)[0])
