"""Roofs, slots, kerbs, ladders and holes, each against its closed form."""

import math
from pathlib import Path

import pytest

import tokyo_highway as th
from benchmarks.inputs.structures import chain_of_roads, wall

FAULTS = Path(__file__).parents[1] / "faults"
ON_THE_BOARD, ON_WOOD, CAR = (math.degrees(math.atan(friction)) for friction in (0.35, 0.4, 0.3))


def load(name):
    return th.load(next(FAULTS.glob(f"{name}.*")))


def with_steps(scenario, *more):
    built = [step for step in scenario.steps if not {"tilt", "wait"} & set(step)]
    return th.Scenario([*built, *more], pieces=scenario.pieces)


@pytest.mark.parametrize("name", ["under-a-roof", "under-a-roof-with-a-bystander"])
def test_a_glued_roof_presses_with_no_force(name):
    scenario = load(name)
    assert th.run(scenario).pieces["b"].state != "standing"
    assert th.margin(scenario, toward=0).tilt == pytest.approx(ON_THE_BOARD, abs=0.1)
    assert th.run(with_steps(scenario, {"tilt": ON_THE_BOARD - 1})).verdict == "stands"


def test_a_slot_does_not_clamp_its_block():
    found = th.margin(load("slot"), toward=90)
    assert (found.tilt, found.mode) == (pytest.approx(math.degrees(math.atan(10 / 50)), abs=0.1), "tips")
    assert th.run(with_steps(load("slot"), {"tilt": 15, "toward": 90})).verdict == "collapses"


def test_a_light_block_is_judged_by_its_own_weight():
    assert th.run(load("light-on-heavy")).pieces["s"].state == "fallen"
    heavy, light = load("light-on-heavy").steps
    assert th.run(th.Scenario([heavy, {**light, "along": 139.6}])).verdict == "stands"


def test_a_nearly_level_ramp_gives_way_where_the_engine_does():
    found, tilted = (th.margin(load("nearly-level"), toward=126, engine=e) for e in ("auto", "pybullet"))
    assert found.method == "statics" and found.tilt == pytest.approx(tilted.tilt, abs=0.5)


def test_a_kerb_holds_a_block_that_slides_up_to_it():
    """The block's centre is lower than the kerb, so it cannot tip over it on any table that is not steep."""
    assert th.margin(load("kerb"), toward=90).tilt > 60
    assert th.margin(load("kerb"), toward=270).tilt == pytest.approx(ON_WOOD, abs=0.1)
    assert th.run(with_steps(load("kerb"), {"tilt": 40, "toward": 90})).verdict == "stands"


def test_a_ladder_on_a_smooth_wall():
    """It is 150 by 16 by 3 mm, and rises at 60°. Its lower edges touch the wall and the floor."""
    weight, slope = 150 * 16 * 3 * 0.7e-3, math.radians(60)
    thrust = weight * (75 * math.cos(slope) - 1.5 * math.sin(slope)) / (150 * math.sin(slope))
    found = th.margin(load("ladder"), toward=180)
    loads = {(joint.piece, joint.on): joint.load for joint in found.loads}
    assert loads == pytest.approx({("l", "board"): weight, ("l", "wall"): thrust}, abs=0.01)
    assert found.slack > 0.5 and found.built.pieces["l"].room > 1.5


def test_a_road_that_is_turned_on_its_pillar_has_slid():
    assert th.run(load("knocked-round")).pieces["r"].state == "slid"


def test_a_pillar_that_leans_in_its_hole_and_is_held_stands():
    result = th.run(load("leans-in-its-hole"))
    lean = math.acos(result.recording.end.pieces["p"].pose.up[2])
    assert result.verdict == "stands"
    assert 12 * math.cos(lean) + 3 * math.tan(lean) == pytest.approx(12.2, abs=0.02)


def test_margin_tilt_and_odds_agree_on_loose_holes():
    scenario = load("loose-holes")
    margin = th.margin(scenario, toward=0).tilt
    assert margin == pytest.approx(ON_WOOD, abs=1)
    steady = dict.fromkeys(("placement", "rotate", "height", "grip"), 0)
    for tilt, stands in ((15, True), (margin - 0.6, True), (margin + 0.6, False)):
        tilted = with_steps(scenario, {"tilt": tilt, "toward": 0})
        assert (th.run(tilted).verdict == "stands") == stands
        assert th.odds(tilted, trials=1, tolerance=steady).stands == stands


def test_a_block_just_inside_a_rim_stands_as_a_close_call():
    result = th.run(load("on-the-rim"))
    assert (result.verdict, result.close) == ("stands", True)


def test_slack_is_where_the_finished_stacks_fall():
    scenario = load("crooked-discs")
    found = th.margin(scenario)
    way = math.radians(found.slack_toward)

    def verdict(shift):
        steps = [{**step, "hold": True} for step in scenario.steps]
        step = next(step for step in steps if step.get("pillar") == found.slack_piece)
        step["along"] += shift * math.cos(way)
        step["across"] += shift * math.sin(way)
        del steps[-1]["hold"]
        return th.run(th.Scenario(steps, pieces=scenario.pieces), skipping=False).verdict

    assert (verdict(found.slack - 0.7), verdict(found.slack + 0.3)) == ("stands", "collapses")


@pytest.mark.parametrize("depth", [0.5, 1])
def test_a_gripping_hole_holds_what_its_depth_can_bear(depth):
    """The pillar's foot bears W D / 2, and the wall 5 MPa times D d² / 6."""
    pillar = {"pillar": "p", "size": 200, "on": "A4"}
    weight = math.pi * 6**2 * 200 * 0.7e-3 * 9.81e-3
    bears = 5 * 12 * depth**2 / 6 / weight
    limit = math.degrees(math.atan(6 / 100) + math.asin(bears / math.hypot(100, 6)))
    found = th.margin(th.Scenario([pillar], pieces={"board.hole_depth": depth}), toward=0)
    assert found.tilt == pytest.approx(limit, abs=0.1)


def test_a_pillar_falls_out_of_a_shallow_hole():
    assert th.run(load("shallow-hole")).verdict == "collapses"
    assert th.run(load("shallow-hole"), set={"board.hole_depth": 3}).verdict == "stands"


def test_a_thin_pillar_drops_into_the_hole_that_it_is_put_over():
    result = th.run(load("over-a-hole"), set={"board.hole_diameter": 12.2})
    assert result.pieces["p"].state == "fallen"
    assert result.pieces["p"].position[2] == pytest.approx(10 - 3, abs=0.2)


def test_a_margin_is_measured_from_a_level_table():
    found = th.margin(load("tilted-too-far"))
    assert found.stands and found.tilt == pytest.approx(math.degrees(math.atan(12 / 60)), abs=0.1)


def test_a_heavy_road_does_not_go_with_its_car():
    assert th.margin(load("garden-game"), toward=174).weakest == ("red-1",)


def test_a_long_viaduct_slides_as_its_single_pillars_do():
    assert th.margin(chain_of_roads(60, rise=0), toward=30).tilt == pytest.approx(ON_THE_BOARD, abs=0.1)


def test_a_wall_of_blocks_needs_no_engine():
    chances = th.odds(wall(40), trials=2, tolerance={"placement": 0.1, "rotate": 0.1})
    assert (chances.stands, chances.in_engine) == (1, 0)
