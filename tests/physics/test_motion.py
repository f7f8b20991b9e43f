"""Flicks, throws and rocking, each against its closed form."""

import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tokyo_highway as th
from benchmarks.inputs.cases import FLICKED, G, flick, spins_kept

FAULTS = Path(__file__).parents[1] / "faults"


def fault(name, **options):
    return th.run(next(FAULTS.glob(f"{name}.*")), **options)


def stopping(speed, friction=0.35):
    return speed**2 / (2 * friction * G)


@settings(max_examples=12)
@given(st.sampled_from(sorted(FLICKED)), st.integers(0, 359), st.integers(200, 800))
def test_any_flicked_piece_goes_straight_and_as_far_as_friction_lets_it(name, toward, speed):
    far, veer = flick(FLICKED[name], speed, toward)
    assert far == pytest.approx(stopping(speed, 0.3 if name == "car" else 0.35), rel=0.02)
    assert abs(veer) < 0.5


@pytest.mark.parametrize("skipping", [True, False])
@pytest.mark.parametrize(
    ("name", "piece", "speed"), [("disc-flick", "disc", 1300), ("flick-on-the-table", "b", 1500)]
)
def test_a_fast_flick_gets_no_aid(name, piece, speed, skipping):
    result = fault(name, skipping=skipping)
    assert (result.verdict, result.aids) == ("slides", ())
    assert result.pieces[piece].moved == pytest.approx(stopping(speed), rel=0.01)


@pytest.mark.parametrize(("name", "speed"), [("heavy-nudge", 60), ("heavy-sinks", 30)])
def test_a_heavy_weight_slides_with_its_light_pad(name, speed):
    result = fault(name)
    assert result.verdict == "stands"
    assert result.pieces["weight"].moved == pytest.approx(stopping(speed), abs=0.03)
    assert [(aid.kind, aid.piece) for aid in result.aids] == [("inertia", "pad")]


def test_four_tiers_of_default_pieces_get_a_verdict():
    assert fault("four-tiers").verdict == "collapses"


def test_a_lying_pillar_rolls_off_the_board_on_the_slightest_slope():
    pillar = fault("lying-pillar").pieces["p"]
    assert pillar.state == "fallen" and pillar.position[0] > 190


def test_a_shaken_block_rocks_itself_over():
    assert fault("shaken-block").verdict == "collapses"


@pytest.mark.parametrize(("width", "height", "yaw"), [(10, 80, 0), (12, 60, 30), (20, 60, 70)])
def test_a_rocking_block_loses_what_housner_says(width, height, yaw):
    kept = 100 * (1 - 1.5 * math.sin(math.atan(width / height)) ** 2)
    assert spins_kept(width, height, yaw) == pytest.approx([kept] * 5, abs=1)


def test_a_thrown_piece_flies_on_a_parabola():
    thrown = {"block": "b", "size": [10, 10, 10], "at": [0, 0], "drop": 100, "speed": [300, 0, 500]}
    track = th.run(th.Scenario([{**thrown, "spin": [0, 0, 720]}])).recording.track("b")
    for time, pose in (frame for frame in track if 0.01 < frame.time < 0.18):
        assert pose.position == pytest.approx((300 * time, 0, 105 + 500 * time - G * time**2 / 2), abs=0.05)
        assert pose.yaw == pytest.approx(720 * time, abs=0.1)


@pytest.mark.parametrize("inertia", [100, 400])
def test_a_spun_block_stops_by_its_inertia(inertia):
    """Its four corners brake it with μ m g r, so it turns by I ω² / (2 μ m g r)."""
    block = {"block": "b", "size": [20, 20, 4], "at": [0, 0], "mass": 2, "inertia": [inertia] * 3}
    result = th.run(th.Scenario([block, {"push": "b", "spin": [0, 0, 720]}]))
    turned = inertia * math.radians(720) ** 2 / (2 * 0.35 * 2 * G * math.hypot(10, 10))
    assert result.recording.end.pieces["b"].pose.yaw == pytest.approx(math.degrees(turned), rel=0.03)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"inertia": [1, 1, 5]}, "at most the sum of the other two"),
        ({"speed": [1, 0, 0], "fixed": True}, "speed and fixed cannot go together"),
        ({"spin": [0, 0, 1e6]}, "10,000"),
    ],
)
def test_an_impossible_throw_is_refused(step, message):
    with pytest.raises(th.InputError, match=message):
        th.run(th.Scenario([{"block": "b", "size": [9, 9, 9], "at": [0, 0], **step}]))


def test_a_piece_that_is_stopped_on_the_table_is_reported():
    steps = [{"pillar": "p", "size": "tall", "at": [150, 0]}, {"tilt": 20}]
    assert [(aid.kind, aid.piece) for aid in th.run(th.Scenario(steps)).aids] == [("parking", "p")]
