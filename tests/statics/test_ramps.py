"""Statics on pieces that rock before they hold, against closed forms and against tilting in PyBullet."""

import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import tokyo_highway as th
from benchmarks.inputs import highways
from benchmarks.inputs.cases import at, atan, bridge

FAULTS = Path(__file__).parents[1] / "faults"
WOOD, CAR = atan(0.4), atan(0.3)


def margin(steps, **options):
    return th.margin(th.Scenario(steps, eliminations=False), **options)


def ramp(slope, yaw, span=100):
    """It rises toward `yaw`, on fixed pillars."""
    return bridge("short", f"{20 + span * math.tan(math.radians(slope))}", span, yaw, fixed=True)


@settings(max_examples=20)
@given(st.floats(1, 15), st.floats(0, 360), st.booleans(), st.booleans())
def test_lengthwise_the_slope_and_the_tilt_add_up(slope, yaw, downhill, car):
    found = margin(ramp(slope, yaw) + [{"car": "c", "on": "r"}] * car, toward=yaw + 180 * downhill)
    assert (found.method, found.mode) == ("statics", "slides")
    assert found.tilt == pytest.approx((CAR if car else WOOD) + (-slope if downhill else slope), abs=0.2)


@pytest.mark.parametrize("slope", [4, 9, 14])
@pytest.mark.parametrize("downhill", [True, False])
def test_an_end_on_a_level_top_has_the_tops_friction_cone(slope, downhill):
    """The lever rule gives each end's load square to the road. The low end's cone is turned by the slope."""
    *pillars, road = ramp(slope, 0)
    found = margin([*pillars, {**road, "lap": {"a": 6}}], toward=180 * downhill)
    # Sliding down flattens the ramp and so holds it again, until it has gone the 1 mm that counts as moved.
    built = margin([*pillars, {**road, "lap": {"a": 6 + downhill}}], toward=0).built.pieces["r"]
    sign, rise, half = (1 if downhill else -1), math.radians(built.tilt), built.size[2] / 2
    end = built.position[0] - 80 * math.cos(rise) + half * math.sin(rise)
    span = (50 - 6 - end) / math.cos(rise)  # from the road's end to the near rim of the high pillar
    turned = math.tan(math.radians(WOOD) + sign * rise)
    # With t the tangent of gravity to the road's normal, the low end bears 1 - (80 - sign·t·half) / span.
    share, gain = 1 - 80 / span, sign * half / span
    t = (0.4 + (turned - 0.4) * share) / (1 - (turned - 0.4) * gain)
    assert found.method == "statics"
    assert found.tilt == pytest.approx(atan(t) - sign * built.tilt, abs=0.2)


@pytest.mark.parametrize("count", [3, 5])
def test_a_stack_of_discs_tips_as_one_pillar(count):
    discs = [{"pillar": "d0", "size": 12, "at": at(20, 70)}]
    discs += [{"pillar": f"d{n}", "size": 12, "on": f"d{n - 1}"} for n in range(1, count)]
    found = margin(discs)
    assert (found.method, found.mode) == ("statics", "tips")
    assert found.tilt == pytest.approx(atan(12 / (12 * count)), abs=0.1)


@pytest.mark.parametrize("seed", [8, 13, 31, 34, 45])
def test_ramps_with_each_kind_of_load_agree_with_pybullet(seed):
    scenario, toward = highways.ramp(seed)
    found, tilted = (th.margin(scenario, toward=toward, engine=engine) for engine in ("auto", "pybullet"))
    assert found.method == "statics"
    assert found.tilt == pytest.approx(tilted.tilt, abs=0.5)


def test_the_worst_direction_is_no_better_than_any_other():
    found = th.margin(FAULTS / "stacked-discs.toml")
    assert found.method == "statics"
    for toward in range(0, 360, 45):
        assert th.margin(FAULTS / "stacked-discs.toml", toward=toward).tilt >= found.tilt - 0.15


def test_a_very_slender_tower_stands_and_is_shaken_down():
    tower = [dict(step) for step in th.load(FAULTS / "slender-tower.toml").steps]
    result = th.run(th.Scenario(tower), set={"pillar.diameter": 1})
    assert result.verdict == "stands"  # every load lies between its two pillars, and on their line
    shake = {"shake": 0.1, "hz": 1, "toward": 90}
    assert th.run(th.Scenario([*tower, shake]), set={"pillar.diameter": 1}).verdict == "collapses"


def test_a_pillar_that_tips_and_is_caught_has_the_margin_of_pybullet():
    """The pillars tip until their tops lie against the ramp."""
    scenario, toward = highways.ramp(98)
    found, tilted = (th.margin(scenario, toward=toward, engine=engine) for engine in ("auto", "pybullet"))
    assert found.tilt == pytest.approx(tilted.tilt, abs=0.5)


def test_a_jump_on_the_way_is_simulated():
    """The pillar tips at atan(6 / 30), and its hole catches it."""
    loose = th.Scenario([{"pillar": "p", "size": "tall", "on": "A4"}], pieces={"board.hole_diameter": 12.2})
    found = th.margin(loose, toward=0)
    assert found.tilt > 20 and found.method == "pybullet" and "p jumps to a new rest" in found.note


@pytest.mark.parametrize("lap", [3, 4.75, 7, 9])
def test_an_end_on_a_top_is_not_caught_by_the_rim_as_it_slides(lap):
    """The table falls toward the high end, so the low end slides over its pillar's top, toward the rim."""
    run, rise, friction = (
        120 - 12 + lap - 1,
        27,
        0.4,
    )  # the ramp gets steeper during the 1 mm that it may slip
    slope = math.atan(rise / run)
    sine, cosine = math.sin(slope), math.cos(slope)

    def unbalanced(tilt):
        on_rim = (75 * math.cos(slope - tilt) - 1.5 * math.sin(slope - tilt)) / math.hypot(run, rise)
        on_top = math.cos(tilt) - on_rim * (cosine - friction * sine)
        return math.sin(tilt) - friction * on_top - on_rim * (sine + friction * cosine)

    a, b, road = bridge(40, 40 + rise, 120, 30, fixed=True)
    found = margin([a, b, {**road, "lap": {"a": lap}}], toward=30)
    assert found.tilt == pytest.approx(math.degrees(brentq(unbalanced, 0, 1)), abs=0.1)
