"""Room for fingers, against gaps whose width is known."""

import math
import pickle
import random

import pytest

import tokyo_highway as th
from tokyo_highway.bots.players import careful_bot, random_bot
from tokyo_highway.bots.turns import play_turn

OPENING = LIFT = 1.0
MOST = 25.0
BRIDGE = {"road": "r", "size": "long", "on": ["medium A3", "medium A6"]}


def built(steps):
    return th.run(th.Scenario(steps, eliminations=False))


def well(inside, yaw=0.0):
    """Four high walls round a square."""
    steps = []
    for n in range(4):
        angle, out = math.radians(yaw + 90 * n), inside / 2 + 2
        at = [out * math.cos(angle), out * math.sin(angle)]
        steps.append(
            {"block": f"w{n}", "size": [4, inside, 90], "at": at, "rotate": yaw + 90 * n, "fixed": True}
        )
    return steps


def roof(height, length=200, width=200):
    pose = {"position": [0, 0, height + 1.5]}
    return {"block": "roof", "size": [length, width, 3], "pose": pose, "fixed": True}


def test_pieces_in_the_open_have_all_the_room():
    ramp = {"road": "ramp", "size": "long", "on": ["short B3", "medium B6"]}
    discs = [{"pillar": "d0", "size": 2, "at": [0, 0]}, {"pillar": "d1", "size": 2, "on": "d0"}]
    result = built([BRIDGE, {"car": "c", "on": "r"}, ramp, {"car": "e", "on": "ramp"}, *discs])
    assert {piece["room"] for piece in result.to_dict()["pieces"].values()} == {MOST}
    assert result.notes == ()


@pytest.mark.parametrize("seed", range(6))
def test_in_a_well_the_fingers_fill_the_gap_less_their_opening(seed):
    rng = random.Random(seed)
    gap, yaw = rng.uniform(3, 20), rng.uniform(0, 90)
    cube = {"block": "b", "size": [10, 10, 10], "at": [0, 0], "rotate": yaw}
    result = built([*well(10 + 2 * gap, yaw), cube])
    assert result.pieces["b"].room == pytest.approx(gap - OPENING, abs=0.11)
    assert ("b needs tweezers" in str(result)) == (gap - OPENING < 15)


@pytest.mark.parametrize("headroom", [9, 14, 20])
def test_under_a_roof_the_fingers_come_from_the_side(headroom):
    room = built([roof(headroom), {"car": "c", "at": [0, 0]}]).pieces["c"].room
    assert room == pytest.approx(headroom - LIFT - 0.1, abs=0.11)  # they pass 0.1 mm above the board


@pytest.mark.parametrize("width", [4, 16])
def test_a_car_with_a_hair_to_spare_has_no_way_in(width):
    """Fingers would fit on both ends of the car, beside the narrower road."""
    result = built([roof(7.3, width, 150), {"car": "c", "at": [0, 0]}])
    assert (result.verdict, result.pieces["c"].room) == ("stands", 0)
    assert [(note.step, note.message[:19]) for note in result.notes] == [(2, "c cannot be reached")]


def test_a_pillar_must_be_lifted_out_of_its_hole():
    def room(spare):
        cover = {**roof(17 + spare, 6, 6), "pose": {"position": [-20, 60, 18.5 + spare]}}
        return built([cover, {"pillar": "p", "size": "short", "on": "A4"}]).pieces["p"].room

    assert (room(3.8), room(4.2)) == (0, MOST)  # the hole is 3 mm deep


def test_a_road_is_gripped_wherever_it_is_free():
    walls = [{"block": f"w{y}", "size": [120, 4, 90], "at": [-15, y]} for y in (-11, 11)]
    assert built([*walls, {"road": "r", "size": "long", "at": [0, 0]}]).pieces["r"].room == MOST


@pytest.mark.parametrize("seed", range(3))
def test_a_piece_is_lowered_beside_a_bar_and_slid_under_it(seed):
    """The well bars every straight way. Fingers from above pinch the stick's free end, between two walls."""
    inside, width = 70, random.Random(seed).uniform(30, 45)
    stick = {"block": "b", "size": [30, width, 3], "at": [-10, 0]}
    bar = {**roof(5, 6, inside - 1), "pose": {"position": [-20, 0, 6.5]}}
    across = (inside - width) / 2 - OPENING
    assert built([*well(inside), bar, stick]).pieces["b"].room == pytest.approx(across, abs=0.11)


def test_a_piece_cannot_be_slid_under_a_bar_if_there_is_nowhere_to_lower_it():
    stick = {"block": "b", "size": [40, 10, 3], "at": [0, 0]}
    assert built([*well(70), roof(5, 6, 69), stick]).pieces["b"].room == 0  # 32 mm are open on each side


def test_only_what_stood_at_the_time_counts():
    car = {"car": "c", "at": [0, 0]}
    assert built([car, roof(7.3)]).pieces["c"].room == MOST
    assert built([roof(7.3), {"remove": "roof"}, car]).pieces["c"].room == MOST
    assert built([roof(7.3), car, {"remove": "roof"}]).pieces["c"].room == 0


def test_room_is_measured_only_when_it_is_read(monkeypatch):
    measured = []
    monkeypatch.setattr("tokyo_highway.play.rooms.finger_room", lambda _, p, __: measured.append(p.id) or 7.0)
    result = built([BRIDGE])
    copy = pickle.loads(pickle.dumps(result))
    assert not measured
    assert (copy.pieces["r"].room, copy.pieces["r"].room, measured) == (7.0, 7.0, ["r"])
    assert copy == result


@pytest.mark.parametrize("bot", [random_bot, careful_bot])
def test_bots_keep_to_the_room_that_is_required(bot):
    game, rng = th.Game(), random.Random(3)
    while game.turn < 6 and game.result == "unfinished":
        assert play_turn(game, bot, 0.0, rng, room=22).fouls == ()
    rooms = [piece.room for piece in th.replay(game.record()).pieces.values() if piece.room is not None]
    assert len(rooms) > 5 and min(rooms) >= 22


def test_a_step_without_room_is_not_offered_and_is_a_foul():
    game = th.Game()

    def least_room(move):
        trial = game.copy()
        trial.play(move)
        return min(piece.room for piece in trial.pieces.values() if piece.room is not None)

    game.play(game.moves(count=1, kind="bridge")[0])
    assert all(least_room(move) >= 24 for move in game.moves(count=12, room=24))
    tight = next(move for move in game.moves(count=60) if least_room(move) < 24)
    fouls = play_turn(game, lambda *_: tight, 0.0, random.Random(0), room=24).fouls
    assert {foul.rule for foul in fouls} == {"no-room"}
    with pytest.raises(th.InputError, match="room"):
        game.moves(room=26)


@pytest.mark.parametrize(("edition", "noted"), [("pegboard", True), ("boxed", False)])
def test_tweezers_are_noted_only_where_the_box_has_none(edition, noted):
    walls = [{"block": f"w{y}", "size": [200, 10, 60], "at": [0, y]} for y in (-15, 15)]
    walls += [{"block": f"e{x}", "size": [10, 18, 60], "at": [x, 0]} for x in (-15, 15)]
    steps = [*walls, {"block": "b", "size": [8, 8, 8], "at": [0, 0]}]
    result = th.run(th.Scenario(steps, pieces={"edition": edition}))
    assert 1.5 < result.pieces["b"].room <= 6  # the gap on each side
    assert ("b needs tweezers" in str(result)) == noted
