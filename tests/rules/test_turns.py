"""Turns, eliminations, collapses and endings."""

import math

import pytest

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, car, game, pillar, ram, replay, road

FULL = {"pillars": {"short": 4, "medium": 4, "tall": 4}, "roads": {"short": 3, "long": 3}, "cars": 1}
FREE = road("free", "tall -60 0", "tall 60 0")


def illegal(result):
    return result.illegal and (result.illegal.turn, result.illegal.rule)


def eliminations(played):
    return [(e.piece, e.reason, e.by) for e in played.recording.events if e.kind == "eliminated"]


def test_the_opening():
    played = game()
    assert [hand.to_dict() for hand in played.hands.values()] == [FULL, FULL]
    assert played.pieces["red-1"].position == pytest.approx((0, 60, 23.5))
    assert played.pieces["blue-start-a"].position == (-60, -60, 7)
    assert played.pieces["blue-2"].state == "in-hand"


def test_out_of_turn_and_first():
    blue = {"player": "Blue", "steps": [WEST]}
    assert illegal(replay(blue)) == (1, "out-of-turn")
    assert illegal(replay(blue, {"player": "red", "steps": [EAST]}, rules={"first": "blue"})) is None


def test_no_road():
    assert illegal(replay([STEEP], [EAST])) == (1, "no-road")
    assert illegal(replay([STEEP, WEST], [EAST])) is None
    last = replay([WEST], [STEEP])
    assert (illegal(last), last.result, last.to_move) == (None, "unfinished", "blue")


def test_the_last_turn_ends_unless_it_is_open():
    assert replay([WEST]).to_move == "blue"
    assert replay({"steps": [WEST], "open": True}).to_move == "red"


def test_game_over():
    assert illegal(replay([{"stuck": True}], [EAST])) == (2, "game-over")
    assert illegal(replay([{"stuck": True}, pillar("p", "short", "A3")])) == (1, "game-over")


def test_a_strike_eliminates_and_the_build_counts():
    played = game([road("r", "short 0 -22", "medium 0 -142")])
    assert eliminations(played) == [("blue-1", "touched", "r")]
    assert (played.player, played.pieces["r"].state) == ("blue", "standing")


def test_a_player_can_strike_their_own_car():
    assert eliminations(game(ram("p", "red-1", "red-start"))) == [("red-1", "touched", "p")]


def flick(distance):
    return {"push": "west", "speed": [0, math.sqrt(2 * 0.4 * 9810 * distance), 0]}


@pytest.mark.parametrize(("distance", "lost"), [(0.8, []), (1.8, [("red-2", "road-moved", "west")])])
def test_the_other_player_moves_the_road(distance, lost):
    assert eliminations(game([WEST, car("red-2", "west")], flick(distance))) == lost


def test_small_moves_of_a_road_add_up_within_a_turn():
    assert eliminations(game([WEST, car("red-2", "west")], flick(0.8), flick(0.8))) == [
        ("red-2", "road-moved", "west")
    ]


def test_moving_ones_own_cars_road_is_safe():
    assert eliminations(game(WEST, car("red-2", "west"), flick(3))) == []


def test_a_knocked_road_loses_the_other_players_car_and_drops_ones_own():
    played = game([WEST, car("red-2", "west")], car("blue-2", "west", along=30), {"knocked": ["west"]})
    assert eliminations(played) == [("red-2", "road-moved", "west")]
    assert (played.pieces["blue-2"].state, played.hands["blue"].cars) == ("in-hand", 1)


def test_a_car_put_on_a_road_that_touches_another():
    sharing = [road("w", "medium -120 0", "hub = medium 0 0", lap={"hub": 5})]
    east = road("e", "hub", "medium 120 0", lap={"hub": 6.5})
    apart = game(sharing, east, car("blue-2", "e"))
    together = game(sharing, east, {"push": "e", "speed": [-90, 0, 0]}, car("blue-2", "e"))
    assert (eliminations(apart), eliminations(together)) == ([], [("blue-2", "road-in-contact", "w")])


def test_fallen_pieces_go_back_to_their_owners():
    played = game(
        [FREE], road("up", "short free -30", "short free 30", size="short"), {"knocked": ["free-a"]}
    )
    assert played.hands["blue"].to_dict() == FULL
    assert played.hands["red"].roads["long"] == 3
    returned = {event.piece for event in played.recording.events if event.kind == "returned"}
    assert returned >= {"free-a", "free", "up-a", "up-b", "up"}
    played.play([EAST])  # the turn's road fell, so building is open again
    assert played.player == "red"


def test_a_new_try_has_two_fresh_pillars_and_old_ones_stay():
    played = game(STEEP, [WEST])
    assert (played.pieces["steep-a"].state, played.player) == ("standing", "blue")


def test_a_bridge_is_abandoned_when_its_first_pillar_brings_its_footing_down():
    deck = [road("deck", "medium A7", "medium A8", along=10)]
    played = game(deck, road("up", "tall deck 65", "tall deck 0", size="short"))
    assert (played.pieces["up-a"].state, "up-b" in played.pieces) == ("in-hand", False)
    assert played.record().turns[-1]["steps"][0]["pillar"] == "up-a"
    assert th.replay(played.record()).pieces == played.pieces


def test_restore_sets_up_what_stood_and_returns_only_the_turns_own():
    plays = [[FREE], road("up", "short free -30", "short free 30", size="short"), {"knocked": ["free-a"]}]
    before, after = game(plays[0]).pieces, game(*plays, collapse="restore").pieces
    assert all(after[name] == before[name] for name in ("free", "free-a", "free-b"))
    assert [after[name].state for name in ("up", "up-a", "up-b")] == ["in-hand"] * 3


def test_losing_both_cars_and_losing_together():
    lone = [[{"touched": "red-1"}, WEST, car("red-2", "west")], [{"touched": "blue-1"}, EAST]]
    played = game(*lone, {"touched": "red-2"})
    assert (played.result, played.reason) == ("blue", "cars")
    lone[1].append(car("blue-2", "west", along=30))
    both = game(*lone, road("up", "short west -8.5", "short west 38.5", size="short"))
    assert (both.result, both.reason) == ("draw", "cars")


@pytest.mark.parametrize(
    ("stuck", "exhaustion", "result"),
    [(True, "draw", "blue"), ("both", "draw", "draw"), ("both", "mover-loses", "blue")],
)
def test_stuck(stuck, exhaustion, result):
    played = game({"stuck": stuck}, exhaustion=exhaustion)
    assert (played.result, played.reason) == (result, "cannot-build")


def test_running_out_of_roads():
    turns = [dict(turn) for turn in th.load("full-box-draw").turns]
    assert replay(*turns[:11]).result == "unfinished"
    assert replay(*turns).result == "draw"
    assert replay(*turns, rules={"exhaustion": "mover-loses"}).result == "blue"
    assert replay(*turns[:11], {**turns[11], "open": True}).result == "unfinished"
    spare = [{"knocked": ["b4"]}, *turns[11]["steps"]]  # blue gets a road back, so red alone is out
    assert replay(*turns[:11], spare).result == "blue"


def test_spare_car():
    turns = [[WEST, {"touched": "blue-1"}], [EAST]]
    forced = {"spare_car": "forced"}
    assert (illegal(replay(*turns)), illegal(replay(*turns, rules=forced))) == (None, (2, "spare-car"))
    assert illegal(replay(turns[0], [EAST, car("blue-2", "east")], rules=forced)) is None
    assert (
        illegal(replay([{"touched": "red-1"}, WEST], rules=forced)) is None
    )  # it was on a road at the start
