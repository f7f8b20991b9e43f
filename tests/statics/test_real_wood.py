"""Statics on askew pillars, bowed and twisted roads, end grain and loose holes, against closed forms."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tokyo_highway as th
from benchmarks.inputs.cases import atan
from benchmarks.inputs.highways import by_statics


def margin(steps, toward=None, **pieces):
    values = {key.replace("_", ".", 1): value for key, value in pieces.items()}
    found = th.margin(th.Scenario(steps, eliminations=False, pieces=values), toward=toward)
    assert found.method == "statics"
    return found


def tipping(askew, sign, radius=6, height=60):
    """A pillar leans by `askew`, so its weight is nearer to the rim that it leans toward (`sign` 1)."""
    angle = math.radians(askew)
    return atan(
        (radius / math.cos(angle) - sign * height / 2 * math.sin(angle)) / (height / 2 * math.cos(angle))
    )


@settings(max_examples=15)
@given(st.floats(0.1, 8), st.floats(0, 360), st.sampled_from([1, -1]), st.floats(0, 360))
def test_a_pillar_on_an_askew_foot_tips_at_the_closed_form(askew, toward, sign, rotate):
    foot = {"askew": askew, "toward": toward}
    pillar = {"pillar": "p", "size": "tall", "at": [10, 20], "foot": foot, "rotate": rotate}
    found = margin([pillar], toward + 90 * (1 - sign))
    assert found.tilt == pytest.approx(tipping(askew, sign), abs=0.1)
    assert found.built.pieces["p"].tilt == pytest.approx(askew, abs=0.05)


def test_the_worst_direction_is_the_lean():
    found = margin([{"pillar": "p", "size": "tall", "at": [0, 0], "foot": {"askew": 2, "toward": 130}}])
    assert found.tilt == pytest.approx(9.38, abs=0.1)
    assert found.toward == pytest.approx(130, abs=10)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_pillar_on_an_askew_top_leans_toward_its_low_side(sign):
    base = {"pillar": "base", "size": 20, "at": [0, 0], "diameter": 30, "fixed": True}
    steps = [{**base, "top": {"askew": 3, "toward": 40}}, {"pillar": "p", "size": "tall", "on": "base"}]
    assert margin(steps, 40 + 90 * (1 - sign)).tilt == pytest.approx(atan(6 / 30) - sign * 3, abs=0.1)


def on_medium_pillars(first, second):
    feet = [{"foot": {"askew": 1.5, "toward": toward}} for toward in (first, second)]
    pillars = [
        {"pillar": name, "size": "medium", "at": [x, 0], **foot}
        for name, x, foot in zip("ab", (-60, 60), feet, strict=True)
    ]
    return [*pillars, {"road": "r", "size": "long", "on": ["a", "b"]}]


def test_a_bridge_whose_feet_lean_the_same_way_tips_as_one_body():
    pillar, road, angle = 2 * math.pi * 36 * 40, 150 * 16 * 3, math.radians(1.5)
    height = (pillar * 20 + road * 41.5) / (pillar + road)
    expected = atan((6 / math.cos(angle) - height * math.sin(angle)) / (height * math.cos(angle)))
    assert margin(on_medium_pillars(90, 90), 90).tilt == pytest.approx(expected, abs=0.2)


def test_feet_that_lean_opposite_ways_leave_each_pillar_its_load_on_the_rim():
    """The pillar that leans uphill carries half of the road on its downhill rim, 6 mm from its axis."""
    pillar, road, angle = math.pi * 36 * 40, 150 * 16 * 3 / 2, math.radians(1.5)
    height = (pillar * 20 + road * 40) / (pillar + road)
    one_pillar = atan((6 + height * math.sin(angle) - 6 * road / (pillar + road)) / height)
    assert one_pillar - 0.2 < th.margin(th.Scenario(on_medium_pillars(90, 270)), toward=90).tilt < 10


@pytest.mark.parametrize(("bow", "along"), [(2, 60), (2, -60), (-3, 50), (1, 0)])
def test_a_car_on_a_bowed_road_slides_sooner_by_the_slope_under_it(bow, along):
    road = {"road": "r", "size": "long", "on": ["medium A3", "medium A6"], "bow": bow, "fixed": True}
    slope = atan(8 * bow * along / 150**2)
    assert margin([road, {"car": "c", "on": "r", "along": along}], 0).tilt == pytest.approx(
        atan(0.3) - slope, abs=0.2
    )


@pytest.mark.parametrize(("twist", "along"), [(4, 60), (4, -30), (-6, 45)])
def test_a_car_on_a_twisted_road_slides_sooner_by_the_turn_under_it(twist, along):
    pose = {"position": [0, 0, 30]}
    road = {"road": "r", "size": "long", "pose": pose, "twist": twist, "fixed": True}
    assert margin([road, {"car": "c", "on": "r", "along": along}], 270).tilt == pytest.approx(
        atan(0.3) - twist * along / 150, abs=0.2
    )


@pytest.mark.parametrize("bow", [1.5, -1.5])
def test_a_bowed_road_on_the_board_stands_and_slides_at_the_boards_angle(bow):
    found = margin([{"road": "r", "size": "long", "at": [0, 0], "bow": bow}], 90)
    assert found.tilt == pytest.approx(atan(0.35), abs=0.2)


def test_end_grain_holds_a_road_on_pillars_and_not_a_block_on_the_road():
    bridge = [{"road": "r", "size": "long", "on": ["short A3", "short A6"]}]
    assert margin(bridge, 0, friction_end_grain=0.2).tilt == pytest.approx(atan(0.2), abs=0.1)
    loaded = [*bridge, {"block": "b", "size": [10, 10, 3], "on": "r"}]
    assert margin(loaded, 0, friction_end_grain=0.6, friction_wood=0.25).tilt == pytest.approx(
        atan(0.25), abs=0.1
    )


def test_a_pillar_that_its_hole_lets_lean_far_goes_like_a_free_one():
    found = margin([{"pillar": "p", "size": "tall", "on": "A1"}], 30, board_hole_diameter=12.6)
    assert found.tilt == pytest.approx(atan(6 / 30), abs=0.2)


def test_a_pillar_with_little_play_is_caught_by_its_hole():
    """It leans by atan(0.04 / 4) = 0.6°, which moves its centre by 0.3 mm."""
    steps = [{"pillar": "p", "size": "tall", "on": "A1"}]
    assert margin(steps, 30, board_hole_diameter=12.04, board_hole_depth=4).tilt > 40


@pytest.mark.parametrize(
    ("diameter", "lean"), [(12.05, atan(0.05 / (3 - 12 * math.radians(2)))), (13, 2), (0, 0)]
)
def test_an_askew_foot_leans_as_far_as_its_hole_lets_it(diameter, lean):
    steps = [{"pillar": "p", "size": "tall", "on": "B2", "foot": {"askew": 2, "toward": 70}}]
    built = th.run(th.Scenario(steps, pieces={"board.hole_diameter": diameter}))
    assert (built.verdict, built.pieces["p"].tilt) == ("stands", pytest.approx(lean, abs=0.15))


@pytest.mark.parametrize(("across", "holds"), [(0, True), (2, True), (6.5, False), (-6.5, False)])
def test_a_road_needs_its_centre_over_the_askew_tops(across, holds):
    pillars = [{"pillar": hole, "size": "short", "on": hole, "top": {"askew": 1}} for hole in ("A3", "A6")]
    assert (
        by_statics([*pillars, {"road": "r", "size": "long", "on": ["A3", "A6"], "across": across}])[0]
        == holds
    )


@pytest.mark.parametrize(("spare", "holds"), [(1.05, True), (0.95, False)])
def test_a_block_on_a_top_that_slopes_by_4_degrees_needs_a_friction_of_its_tangent(spare, holds):
    steps = [
        {"pillar": "p", "size": "short", "at": [0, 0], "foot": {"askew": 4}},
        {"block": "b", "size": [8, 8, 2], "on": "p", "grip": spare * math.tan(math.radians(4)) / 0.4},
    ]
    assert by_statics(steps)[0] == holds
