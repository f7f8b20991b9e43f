"""`replay --fit`. The starter roads are 16 mm wide, at y = ±60, and a pillar is 12 mm thick."""

import math

import pytest

import tokyo_highway as th
from benchmarks.inputs.games import bots_game, roughly_typed
from tests.games import WEST, car, pillar, replay, road
from tokyo_highway.cli.main import main

SPARE = 0.08  # mm by which a shift may exceed the least one
BOXED = {"edition": "boxed"}


def upper(across):
    """A road on two pillars that stand on red's starter road, which allows 2 mm to each side."""
    return [
        pillar("a", "medium", "red-start", along=-60, across=across),
        pillar("b", "medium", "red-start", along=-25),
        road("top", "a", "b", size="short"),
    ]


def only_nudge(result):
    assert (result.illegal, result.differences) == (None, ())
    (nudge,) = result.nudges
    return nudge


def test_an_overhang_is_taken_back_and_no_further():
    nudge = only_nudge(replay(upper(3), fit=3))
    assert (nudge.turn, nudge.piece, nudge.toward) == (1, "a", 270)
    assert nudge.by == pytest.approx(1, abs=SPARE)


def test_without_fit_the_error_says_which_way_and_how_far():
    result = replay(upper(-3))
    assert "Move a 1.03 mm toward +y" in str(result) and "--fit 3" in result.to_dict()["illegal"]["advice"]
    assert result.nudges == ()


def test_a_legal_record_is_left_alone():
    assert replay(upper(1.9), fit=3).nudges == ()


@pytest.mark.parametrize(
    ("steps", "rule"),
    [
        (upper(5.5), "pillar-footing"),  # it needs 3.5 mm
        ([road("r", "medium A3", "medium B1")], "pillar-footing"),  # a hole that is taken
        ([WEST, car("blue-2", "west")], "not-your-car"),
    ],
)
def test_what_no_small_shift_mends_stays_illegal(steps, rule):
    result = replay(steps, fit=3)
    assert (result.illegal.rule, result.nudges) == (rule, ())
    assert "found no shifts within 3 mm" in str(result)


def test_an_earlier_piece_is_shifted_if_the_later_one_is_in_a_hole():
    first = [road("r1", "short -140 48.5", "short -140 -30", size="short", along=15)]  # 11.5 mm from A1
    result = replay(first, [road("r2", "tall A1", "tall A2", size="short")], fit=2)
    nudge = only_nudge(result)
    assert (nudge.turn, nudge.piece) == (1, "r1-a")
    assert nudge.by == pytest.approx(12.1 - 11.5, abs=SPARE)


def test_a_strike_that_the_record_has_is_made_to_hit():
    steps = [
        pillar("ram", "short", "blue-start", along=-15.5),
        road("r", "short blue-start -60", "ram", size="short"),
    ]
    result = replay({"steps": steps, "expect": {"eliminated": ["blue-1"]}}, fit=3)
    assert only_nudge(result).by == pytest.approx(15.5 - 8 - 6, abs=0.11)
    assert result.pieces["blue-1"].state == "eliminated"


def test_a_touch_that_the_record_does_not_have_is_made_to_miss():
    steps = [
        pillar("ram", "short", "blue-start", along=-13),
        road("r", "short blue-start -60", "ram", size="short"),
    ]
    result = replay({"steps": steps, "expect": {"eliminated": []}}, fit=3)
    assert only_nudge(result).by == pytest.approx(14.1 - 13, abs=SPARE)


def test_a_road_that_would_tip_is_shifted_back_until_it_stands():
    # Its centre is 1 mm beyond the rim of the second pillar.
    tipping = [road("r", "medium A1", "medium A2", along=27)]
    assert replay(tipping).pieces["r"].state == "in-hand"
    result = replay(tipping, fit=3)
    assert 1 <= only_nudge(result).by <= 2.2 and result.pieces["r"].state == "standing"


def test_a_fall_that_the_record_has_is_made_to_happen():
    turn = {"steps": [road("r", "medium A1", "medium A2", along=25)], "expect": {"fell": ["r"]}}
    assert replay(turn).differs
    assert 1 <= only_nudge(replay(turn, fit=3)).by <= 3


def test_a_boxed_pillar_is_brought_within_reach_and_the_shift_is_saved(tmp_path, capsys):
    far = th.Record([{"to": [-57, 137], "discs": 2}, {"to": [57, -120], "discs": 2}], rules=BOXED)
    far.save(tmp_path / "far.toml")
    assert main(["replay", str(tmp_path / "far.toml")]) == 1
    assert (
        main(
            [
                "replay",
                str(tmp_path / "far.toml"),
                "--fit",
                "1/4 in",
                "--save-record",
                str(tmp_path / "fit.toml"),
            ]
        )
        == 0
    )
    assert "turn 1   p1-1 by" in capsys.readouterr().out
    saved = th.replay(tmp_path / "fit.toml")
    assert (saved.illegal, saved.differs, saved.turns) == (None, None, 2)
    assert 137 - 6.35 <= saved.pieces["p1-1"].position[1] <= 114 + 22


def test_a_building_of_the_set_up_can_be_shifted():
    setup = {"buildings": [{"at": [-38, 60]}]}  # its side is 4 mm from the middle of a road that is 10 wide
    record = th.Record([{"exit": 90}], rules=BOXED, setup=setup, pieces={"box.buildings": 1})
    nudge = only_nudge(th.replay(record, fit=1.5))
    assert (nudge.turn, nudge.piece, nudge.by) == (0, "building-1", pytest.approx(1.1, abs=SPARE + 0.03))


@pytest.mark.parametrize("fit", [-1, 21, "3 deg", True])
def test_a_wrong_distance_is_refused(fit):
    with pytest.raises(th.InputError, match="fit"):
        replay([WEST], fit=fit)


@pytest.mark.parametrize(("rules", "seed"), [({}, 1), ({}, 5), ({**BOXED, "players": 2}, 3)])
def test_a_roughly_typed_game_reaches_its_end_with_only_positions_changed(rules, seed):
    record = bots_game(rules, 0.0, seed)
    rough = roughly_typed(record, 3, seed)
    exact, fitted = th.replay(record), th.replay(rough, fit=3)
    assert (fitted.illegal, fitted.result, fitted.turns) == (None, exact.result, exact.turns)
    assert all(0 < nudge.by <= 3 for nudge in fitted.nudges)
    for name, piece in exact.pieces.items():
        other = fitted.pieces[name]
        assert (other.size, other.owner, other.state) == (piece.size, piece.owner, piece.state)
        assert piece.state != "standing" or math.dist(other.position, piece.position) < 20
