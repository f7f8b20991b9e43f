"""A piece that `--follow` has put back takes part in all later play."""

import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

import tokyo_highway as th
from tests.games import EAST, WEST, car, random_step, replay, road
from tokyo_highway.views.playback import Playback

FAULTS = Path(__file__).parents[1] / "faults"
NOTHING = {"fell": [], "eliminated": [], "slid": []}
SLIPPERY_CARS = {"friction.car": 0.15}

# The ramp rises by 1 in 3, so its car only stays because the record says so.
RAMP_AND_CAR = {"steps": [road("ramp", "short A1", "tall B1"), car("red-2", "ramp")], "expect": NOTHING}
# Red's r1 climbs by 30 mm in about 105, over blue's entrance.
CLIMB = {"to": [-57, 114], "discs": 4, "junction": True}
BOXED = {"rules": {"edition": "boxed"}, "setup": {"blue": {"at": [50, 52], "toward": 180}}}


def boxed_replay(*turns):
    return th.replay(th.Record(list(turns), **BOXED), pieces=SLIPPERY_CARS, follow=True)


def held(result):
    return {aid.piece for aid in result.aids if aid.kind == "held"}


def fell(result, turn):
    return {event.piece for event in result.events if (event.kind, event.turn) == ("fell", turn)}


def test_a_car_that_was_put_back_stays_eliminated():
    result = th.replay(FAULTS / "put-back-then-knocked.toml", follow=True)
    assert (result.result, result.reason, result.hands["red"].cars) == ("blue", "cars", 0)
    assert result.pieces["red-2"].state == "eliminated"
    assert str(result).count("put where the record says") == 1


@pytest.mark.parametrize(
    "accident",
    [
        {"knocked": ["ramp"]},
        {"knocked": ["ramp-a"]},
        {"knocked": ["ramp-b"]},
        {"push": "ramp", "speed": [300, 0, 0]},
        {"touched": "red-2"},
    ],
    ids=str,
)
def test_a_held_car_is_eliminated_when_an_opponent_moves_its_road(accident):
    result = replay(RAMP_AND_CAR, [accident], pieces=SLIPPERY_CARS, follow=True)
    assert held(result) == {"red-2"}
    assert (result.pieces["red-2"].state, result.hands["red"].cars) == ("eliminated", 0)


@pytest.mark.parametrize(
    "accident", [{"shake": 0.1, "seconds": 0.3}, {"push": "red-2", "speed": [50, 0, 0]}], ids=str
)
def test_a_jolt_brings_down_a_held_car(accident):
    assert "red-2" in fell(replay(RAMP_AND_CAR, [accident], pieces=SLIPPERY_CARS, follow=True), 2)


def test_a_held_car_stays_while_play_goes_on_elsewhere():
    turns = [RAMP_AND_CAR, [EAST, {"push": "east", "speed": [300, 0, 0]}]]
    result = replay(*turns, pieces=SLIPPERY_CARS, follow=True)
    assert "east" in fell(result, 2) and result.pieces["red-2"].state == "standing"


def test_a_held_piece_falls_when_another_runs_into_it():
    # The road's centre is beyond its pillars, and the second road is flicked sideways at it.
    overhang = {"steps": [road("r", "medium A1", "medium B1", across=7)], "expect": NOTHING}
    ram = road("ram", "medium A2", "medium B2")
    quiet = replay(overhang, [ram], follow=True)
    assert (held(quiet), quiet.illegal, fell(quiet, 2)) == ({"r"}, None, set())
    assert "r" in fell(replay(overhang, [ram, {"push": "ram", "speed": [-1000, 0, 0]}], follow=True), 2)


def test_pieces_that_stand_where_they_are_put_back_are_not_held():
    bumped = {
        "steps": [WEST, car("red-2", "west"), {"push": "west", "speed": [300, 0, 0]}],
        "expect": NOTHING,
    }
    result, undisturbed = replay(bumped, follow=True), replay([WEST, car("red-2", "west")])
    assert result.differs and not held(result)
    assert result.game().history.state.position.pieces == undisturbed.game().history.state.position.pieces


@pytest.mark.parametrize("knocked", ["r1", "p1-4"])
def test_a_held_car_of_the_boxed_game_falls_with_its_road_and_is_paid_for(knocked):
    accident = {"steps": [{"knocked": [knocked]}], "open": True}
    result = boxed_replay(
        {**CLIMB, "expect": NOTHING},
        accident,
    )
    assert held(result) == {"red-2"} and fell(result, 2) >= {knocked, "r1", "red-2"}
    (penalty,) = (penalty for penalty in result.penalties if penalty.to == "red")
    assert penalty.discs == sum(result.pieces[name].owner == "red" for name in fell(result, 2))
    assert (result.pieces["red-2"].state, len(result.scores)) == ("standing", 1)


def assert_each_piece_is_in_one_place(result):
    setup, pieces = result.setup, result.pieces
    gone = Counter(event.piece for event in result.events if event.kind == "eliminated")
    assert gone == Counter(name for name, piece in pieces.items() if piece.state == "eliminated")
    assert all(piece.state != "fallen" for piece in pieces.values())
    standing = {name for name, piece in pieces.items() if piece.state in ("standing", "slid")}
    for player, cars in setup.cars.items():
        assert result.hands[player].cars + len({*cars} & standing) + len({*cars} & {*gone}) == len(cars)
    for name in standing & {*setup.car_ids}:  # no car is left in the air
        assert result.game().history.state.position.pieces[name].road in standing
    opening = result.histories()[0]
    for kind in ("pillar", "road"):
        counts = [
            sum(piece.kind == kind and piece.upright for piece in history.state.position.pieces.values())
            + sum(
                sum(getattr(hand, f"{kind}s").values())
                for hand in history.ruleset.hands(history.state).values()
            )
            for history in (opening, result.histories()[-1])
        ]
        assert counts[0] == counts[1]


@pytest.mark.parametrize("seed", range(8))
def test_after_any_accident_each_piece_is_in_exactly_one_place(seed):
    rng, is_boxed = random.Random(seed), seed == 0
    if is_boxed:
        result = boxed_replay({**CLIMB, "expect": NOTHING})
    else:
        rules = {"collapse": rng.choice(["return", "restore"])}
        result = replay(RAMP_AND_CAR, rules=rules, pieces=SLIPPERY_CARS, follow=True)
    game = result.game()
    for _ in range(3):
        standing = [n for n, p in game.pieces.items() if p.state in ("standing", "slid") and "start" not in n]
        loose = [name for name in standing if game.pieces[name].kind != "pillar"]
        steps = [{"knocked": [name]} for name in standing]
        steps += [{"push": name, "speed": [rng.randint(-200, 200), 90, 0]} for name in loose]
        steps += [] if is_boxed else [random_step(rng, game) for _ in range(3)]
        with suppress(th.IllegalMove):
            game.play(rng.choice(steps))
    assert_each_piece_is_in_one_place(th.replay(game.record(), follow=True))


@pytest.mark.parametrize(
    ("fallen", "told"),
    [
        ([], "p1-2 and r1 are put where the record says."),
        (["p1-2"], "p1-2 falls. p1-2 is set up again. r1 is put where the record says."),
    ],
)
def test_only_what_the_record_lets_fall_is_set_up_again(fallen, told):
    bump = {"steps": [{"push": "p1-2", "speed": [600, 0, 0]}], "expect": {"fell": fallen}, "open": True}
    record = th.Record([{"to": [0, 105], "discs": 2}, bump], rules={"edition": "boxed"})
    result = th.replay(record, follow=True)
    assert told in str(result) and str(result).count("set up again") == len(fallen)
    seats = th.replay(record, until=1).game().history.state.position.pieces
    for drawn in Playback(result.recording).pieces:
        assert drawn.frames[-1].pose.position == pytest.approx(seats[drawn.piece.id].pose.position, abs=0.05)
