"""What the replay page says and shows is what happened."""

import itertools
import math

import numpy as np
import pytest

import tokyo_highway as th
from tokyo_highway.views.replay_page import page_data

FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def slope(ratio):
    return pytest.approx(math.degrees(math.atan(ratio)), abs=0.15)


def joint_margins(result):
    return {(joint.piece, joint.on): joint.margin for joint in result._loads_with_margins()}


def test_a_car_is_told_out_when_it_is_touched_and_not_when_its_slide_begins():
    result = th.replay("runaway-car")
    slid, touched = [event for event in result.events if event.piece == "red-2"][-2:]
    times = {line["text"].split(":")[0]: line["time"] for line in page_data(result)["lines"]}
    told = times["red-2 is eliminated"] - times["red-2 falls."]
    assert told == pytest.approx(touched.time - slid.time, abs=1e-6) and told > 0.1
    assert str(result).endswith("cars are eliminated.")


def test_the_lines_give_strengths_and_directions():
    steps = [
        {"car": "c", "at": [0, 0]},
        {"shake": 0.1, "hz": 4, "seconds": 0.25, "toward": 90},
        {"push": "c", "speed": [-3, 3, 0]},
        {"tilt": 2, "toward": -45},
        {"tilt": 0},
    ]
    result = th.run(th.Scenario(steps, pieces={"edition": "boxed"}))
    assert [line["text"] for line in page_data(result)["lines"] if line["kind"] == "step"] == [
        "1. Puts c on the table",
        "2. Shakes the table toward 90° and back, at 0.1 g and 4 Hz for 0.25 s",
        "3. Bumps c toward 135° at 4 mm/s",
        "4. Tilts the table by 2° toward 315°",
        "5. Levels the table",
    ]


def test_joints_at_one_height_have_margins_of_their_own():
    steps = [
        {"road": "base", "size": "long", "on": ["short A1", "short A4"]},
        {"pillar": "tall", "size": "tall", "on": "base", "along": -30},
        {"pillar": "medium", "size": "medium", "on": "base", "along": 30},
    ]
    margins = joint_margins(th.margin(th.Scenario(steps), toward=0))
    assert (margins["tall", "base"], margins["medium", "base"]) == (slope(12 / 60), slope(12 / 40))
    assert margins["base", "base-a"] == math.inf  # it slides at atan(0.4), over 10° beyond the margin


def test_a_car_on_a_ramp_has_the_margin_that_the_slope_leaves_it():
    steps = [{"road": "ramp", "size": "long", "on": ["short A1", "medium A4"]}, {"car": "c", "on": "ramp"}]
    steps += [{"pillar": "thin", "size": 120, "at": [0, -100]}]
    margins = joint_margins(th.margin(th.Scenario(steps)))
    left = math.degrees(math.atan(0.3) - math.atan(20 / 120))  # the ramp lies on the same side of both rims
    assert margins["c", "ramp"] == pytest.approx(left, abs=0.2) and None not in margins.values()


def test_the_joints_are_tilted_the_way_that_was_asked(show):
    page = show(th.margin("tower", toward=0).html())
    assert "can tilt 11.3°" in page.inner_text("#outcome")  # atan(12 / 60)
    assert page.inner_text(".flag.failure").endswith("on board, 11.3°")
    joints = dict(page.evaluate("replay.joints.map(({userData: joint}) => [joint.piece, joint.margin])"))
    assert (joints["low-a"], joints["mid-a"], joints["red-1"]) == (slope(12 / 60), slope(12 / 40), slope(0.3))
    page.evaluate(FRAME)
    assert page.text_content(".compass .caption") == "downhill toward 0°"


def test_the_margins_page_of_a_tilted_table_keeps_the_weak_direction(show):
    # A bridge on two loose pillars tips across its length, toward +y or -y.
    plank = {"road": "r", "size": "long", "on": ["tall -60 0", "tall 60 0"]}
    result = th.margin(th.Scenario([{"tilt": 3, "toward": 30}, plank]))
    toward = round(result.toward)
    assert toward % 180 == pytest.approx(90, abs=10)
    page = show(result.html())
    page.evaluate(FRAME)
    assert f"(--toward {toward})" in page.inner_text("#outcome")
    assert page.text_content(".compass .caption") == f"downhill toward {toward}°"
    assert page.text_content(".compass text.second") == "now 3.0° toward 30°"


def test_the_margins_page_of_a_fallen_structure_has_no_slack(show):
    steps = [{"pillar": "p", "size": "tall", "at": [0, 0]}, {"push": "p", "speed": [600, 0, 0]}]
    outcome = show(th.margin(th.Scenario(steps)).html()).inner_text("#outcome")
    assert outcome.startswith("No margin") and "Slack" not in outcome and "Downhill" not in outcome


def test_the_piece_that_went_first_stays_in_every_view(show):
    page = show(th.run("chain-collapse").html(), 390, 720)
    stage = page.locator("#stage").bounding_box()
    for key in "1234":
        page.keyboard.press(key)
        page.evaluate(FRAME)
        spot = page.evaluate("replay.poses().domino.screen")
        assert 0 < spot["x"] < stage["width"] and 0 < spot["y"] < stage["height"]
    assert page.locator(".flag.failure:visible").inner_text() == "▼ domino moved first"


def test_pieces_that_go_together_are_named_together():
    data = page_data(th.run("bumped-table"))
    (failure,) = data["failures"]
    assert failure["text"] == "high-a and high-b moved first" and len(failure["actors"]) == 2


def test_a_tilted_table_is_seen_from_above_and_the_compass_points_downhill(show):
    steps = [{"pillar": "p", "size": "tall", "on": "A4"}, {"tilt": 25, "toward": 135}]
    page = show(th.run(th.Scenario(steps)).html(), 500, 500)
    for key in "341":
        page.keyboard.press(key)
        page.evaluate(FRAME)
        assert page.evaluate("replay.stage.table.worldToLocal(replay.stage.camera.position.clone()).z") > 0
        assert page.text_content(".compass .caption") == "25.0° toward 135°"

    page.keyboard.press("2")
    page.evaluate(FRAME)
    tip = page.evaluate("(({x, y}) => [x, -y])(document.querySelector('.needle').getPointAtLength(0))")
    assert np.degrees(np.arctan2(*tip[::-1])) == pytest.approx(135, abs=12)  # from above, +x is to the right


def test_every_joint_of_a_boxed_highway_has_a_margin():
    turns = [{"to": [0, 105], "discs": 2}]
    result = th.margin(th.Record(turns, rules={"edition": "boxed"}))
    margins = joint_margins(result)
    assert None not in margins.values() and min(margins.values()) == result.tilt
    entrance = math.asin(10 / (114 - 22 / 3))  # it covers a third of its disc
    assert margins["red-1", "red-entrance"] == pytest.approx(math.degrees(math.atan(0.3) - entrance), abs=0.4)
    assert margins["red-entrance", "table"] > result.tilt + 3


def test_a_piece_that_was_shifted_to_fit_says_so():
    turns = [{"to": [-57, 137], "discs": 2}]  # a road spans at most 114 + 22 mm from red's first disc
    lines = page_data(th.replay(th.Record(turns, rules={"edition": "boxed"}), fit=3))["lines"]
    assert any(line["text"].startswith("--fit shifted p1") for line in lines)


def test_a_close_call_that_several_steps_of_a_turn_share_is_told_once():
    # The entrances slope by about 5.5°, and these cars slide from atan 0.1 = 5.7°.
    turns = [{"to": [60, 40], "discs": 2}, {"to": [-21, 94], "discs": 2}]
    record = th.Record(turns, rules={"edition": "boxed"}, pieces={"friction.car": 0.1})
    lines = str(th.replay(record)).splitlines()
    assert any("Close call" in line for line in lines)
    assert all(line != following for line, following in itertools.pairwise(lines))
