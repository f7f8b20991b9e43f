"""Ladders, lips, pads and the arch, against closed forms: within 0.2° in statics and 0.5° in PyBullet."""

import math
from pathlib import Path

import pytest
from scipy.optimize import brentq

import tokyo_highway as th
from tests.shapes import lipped_road

ENGINES = pytest.mark.parametrize(("engine", "error"), [("auto", 0.2), ("pybullet", 0.5)])
WALL = {"block": "wall", "size": [20, 60, 200], "at": [10, 0], "fixed": True}


def margin(steps, toward, engine, **pieces):
    found = th.margin(th.Scenario(steps, pieces=pieces), toward=toward, engine=engine, trials=0)
    assert found.stands
    return found.tilt


def ladder(angle=60, grip=1.0, **keys):
    lean = {"against": "wall", "angle": angle, "toward": 0}
    return [{**WALL, "grip": grip}, {"road": "ladder", "size": 150, "lean": lean, **keys}]


def ladder_slips_at(angle, floor, wall):
    """The tilt away from the wall at which both ends slip. Both are edges of the underside."""
    sine, cosine = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    x, z = 75 * cosine - 1.5 * sine, 75 * sine + 1.5 * cosine

    def spare(tilt):
        pressed = (x * math.cos(tilt) - z * math.sin(tilt)) / (150 * sine + wall * 150 * cosine)
        return floor * (math.cos(tilt) - wall * pressed) - pressed - math.sin(tilt)

    return math.degrees(brentq(spare, 0, 1))


@ENGINES
@pytest.mark.parametrize(("angle", "grip"), [(60, 0), (65, 0), (55, 1), (62, 1)])
def test_a_ladder_on_a_smooth_and_a_rough_wall(engine, error, angle, grip):
    wanted = ladder_slips_at(angle, 0.35, 0.4 * grip)
    assert margin(ladder(angle, grip), 180, engine) == pytest.approx(wanted, abs=error)


def test_a_ladder_lies_where_trigonometry_puts_it():
    found = th.run(th.Scenario(ladder(60, across=7))).pieces["ladder"]
    sine = math.sqrt(3) / 2
    assert found.position == pytest.approx((-37.5 - 1.5 * sine, 7, 75 * sine + 0.75), abs=0.03)


@pytest.mark.parametrize(
    ("kind", "size"), [("pillar", 120), ("block", [4, 20, 120]), ("block", [120, 20, 4])]
)
def test_any_piece_leans_along_its_longer_axis(kind, size):
    lean = {"against": "wall", "angle": 70, "toward": 90}
    steps = [{**WALL, "size": [100, 20, 200]}, {kind: "a", "size": size, "lean": lean, "fixed": True}]
    thickness, angle = 12 if kind == "pillar" else 4, math.radians(70)
    wanted = (
        10,
        -10 - 60 * math.cos(angle) - thickness / 2 * math.sin(angle),
        60 * math.sin(angle) + thickness / 2 * math.cos(angle),
    )
    assert th.run(th.Scenario(steps)).pieces["a"].position == pytest.approx(wanted, abs=0.1)


def test_no_trial_of_a_ladder_crashes_and_a_failing_one_can_be_run():
    assert th.odds(th.Scenario(ladder(70)), trials=40).stands == 1
    near = th.odds(th.Scenario(ladder(54.5, grip=0)), trials=30)  # its limit is at 54.2°
    assert near.crashed == 0
    assert 0 < near.stands < 1
    assert th.run(near.failing()).verdict != "stands"


def test_a_piece_that_leans_past_the_other_is_refused():
    with pytest.raises(th.InputError, match=r"step 2: lean: .* never meets 'wall'"):
        th.run(th.Scenario(ladder(across=50)))


TALL_SMOOTH_CAR = {"friction.car": 0, "car.length": 10, "car.height": 24}
CAR_AT_LIP = [
    {"road": "r", "size": "long", "at": [0, 0], "fixed": True},
    {"car": "c", "on": "r", "along": 68},
]


def car_tips_over_lip_at(lip):
    """It turns about the lip's edge. The cabin is 2/3 long and 0.4 high, on the rear of a body 0.6 high."""
    cabin = 2 / 3 * 0.4
    x, z = -10 / 6 * cabin / (0.6 + cabin), 24 * (0.3 * 0.6 + 0.8 * cabin) / (0.6 + cabin)
    return math.degrees(math.atan2(5 - x, z - lip))


@ENGINES
@pytest.mark.parametrize("lip", [2.0, 4.0])
def test_a_smooth_car_tips_over_a_lip(tmp_path, engine, error, lip):
    pieces = {"road.mesh": lipped_road(tmp_path / "r.stl", lip), **TALL_SMOOTH_CAR}
    assert margin(CAR_AT_LIP, 0, engine, **pieces) == pytest.approx(car_tips_over_lip_at(lip), abs=error)


@pytest.mark.parametrize("skipping", [True, False])
@pytest.mark.parametrize("flaws", [{}, {"bow": 0.4, "twist": 1}])
def test_a_lip_holds_a_car_that_would_slide_off(tmp_path, skipping, flaws):
    road = {"road": "r", "size": "short", "at": [0, 0], "fixed": True, **flaws}
    steps = [road, {"car": "c", "on": "r", "along": 40.2}, {"tilt": 30}]
    lipped = th.run(
        th.Scenario(steps, pieces={"road.mesh": lipped_road(tmp_path / "r.stl")}), skipping=skipping
    )
    assert lipped.verdict == "stands"
    assert lipped.pieces["c"].position[2] == pytest.approx(3 + 3.5, abs=0.5)
    assert th.run(th.Scenario(steps)).verdict == "slides"


def ramp(lap):
    """A road from a fixed pillar down to the ground, of which `lap` mm lie over the pillar."""
    return [
        {"pillar": "p", "size": 30, "diameter": 40, "at": [0, 0], "fixed": True},
        {"road": "r", "size": "long", "on": "p", "down": 0, "lap": {"p": lap}},
    ]


def ramp_slips_at(steps, upper, lower):
    """The tilt downhill at which a ramp slips on the pillar's rim and on the ground at once."""
    slope = math.radians(th.run(th.Scenario(steps)).pieces["r"].tilt)
    span, sine, cosine = 30 / math.sin(slope), math.sin(slope), math.cos(slope)
    back, up = 75 * cosine - 1.5 * sine, 75 * sine + 1.5 * cosine  # the centre, from the low end

    def spare(tilt):
        rim = (back * math.cos(tilt) - up * math.sin(tilt)) / span
        ground = math.cos(tilt) - rim * (cosine + upper * sine)
        return lower * ground + rim * (upper * cosine - sine) - math.sin(tilt)

    return math.degrees(brentq(spare, 0, 1.2))


@ENGINES
@pytest.mark.parametrize(("lap", "pads", "upper"), [(8, 15, 0.7), (20, 10, 0.4)])
def test_a_padded_ramp_grips_only_where_a_pad_touches(engine, error, lap, pads, upper):
    found = margin(ramp(lap), 0, engine, **{"road.pads": pads, "friction.pad": 0.7})
    assert found == pytest.approx(ramp_slips_at(ramp(lap), upper, 0.7), abs=error)


@ENGINES
@pytest.mark.parametrize("pad", [0.15, 0.9])
def test_a_road_on_its_pads_slips_at_their_angle(engine, error, pad):
    found = margin(
        [{"road": "r", "size": "long", "at": [0, 0]}], 30, engine, **{"road.pads": 10, "friction.pad": pad}
    )
    assert found == pytest.approx(math.degrees(math.atan(pad)), abs=error)


@ENGINES
def test_a_car_above_a_pad_gets_no_grip_from_it(engine, error):
    steps = [{"road": "r", "size": "long", "at": [0, 0]}, {"car": "c", "on": "r", "along": 60}]
    assert margin(steps, 180, engine, **{"road.pads": 30}) == pytest.approx(
        math.degrees(math.atan(0.3)), abs=error
    )


def test_the_perfect_arch_falls_at_its_published_angle():
    assert th.margin("arch", trials=0).tilt == pytest.approx(8.2, abs=0.2)


def test_a_road_with_a_mesh_bends_as_its_thinnest_section_does(tmp_path):
    """The lip makes the bounding box 7 high, and the span is 3 thick."""
    steps = [
        {"road": "r", "size": "long", "on": ["short -65 0", "short 65 0"]},
        {"car": "c", "on": "r", "mass": 100},
    ]
    sag = th.run(th.Scenario(steps, pieces={"road.mesh": lipped_road(tmp_path / "r.stl", 4)})).pieces["r"].sag
    assert sag == pytest.approx(0.981 * 118**3 / (48 * 10_000 * 16 * 3**3 / 12), rel=0.06)


def test_a_hand_does_not_set_a_car_on_the_lip_that_it_is_put_against(tmp_path):
    steps = [CAR_AT_LIP[0], {"car": "c", "on": "r", "along": 50, "against": "r"}]
    scenario = th.Scenario(steps, pieces={"road.mesh": lipped_road(tmp_path / "r.stl")})
    assert th.run(scenario).pieces["c"].position == pytest.approx((73 - 8, 0, 6.5), abs=0.03)
    assert th.odds(scenario, trials=20).stands == 1
    with pytest.raises(th.InputError, match="has no lip"):
        th.run(th.Scenario(steps))


@pytest.mark.parametrize("scale", [1, 4])
def test_a_ladder_has_slack_until_its_middle_passes_the_end_of_the_wall(scale):
    """It is slid until it touches, so only a sideways shift counts. The wall is 60 wide, the ladder 16."""
    assert 22 <= th.margin(th.Scenario(ladder(70)), set={"scale": scale}, trials=0).slack / scale <= 38


def test_a_car_at_the_foot_of_a_ramp_rests_on_it():
    steps = [
        {"road": "r", "size": "long", "on": ["short A3", "medium A6"]},
        {"car": "c", "on": "r", "along": -55},
    ]
    assert ("c", "r") in [(joint.piece, joint.on) for joint in th.margin(th.Scenario(steps), trials=0).loads]


def test_errors_never_put_a_piece_with_a_pose_inside_another():
    ladder = th.odds(Path(__file__).parents[1] / "faults/ladder.toml", trials=20)
    arch = th.odds("arch", trials=5, tolerance={"placement": 0.1})
    assert [(one.crashed, one.stands) for one in (ladder, arch)] == [(0, 1), (0, 1)]
