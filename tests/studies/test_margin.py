import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tokyo_highway as th
from benchmarks.inputs import cases
from benchmarks.inputs.cases import IN_HOLES, atan, bridge
from tokyo_highway.statics.island import islands
from tokyo_highway.statics.margin import joint_margins

TILTED = [
    case for case in cases.odd_limits(4, seed=4) if "tilt" in case.build(1)[-1] and "Ramp" not in case.name
]
PILLAR = {"pillar": "p", "size": "tall", "at": [0, 0]}


def margin(steps, **options):
    return th.margin(th.Scenario(steps, eliminations=False), **options)


@pytest.mark.parametrize("case", TILTED, ids=lambda case: f"{case.name}, {case.variant}")
def test_statics_meets_the_closed_forms(case):
    *steps, last = case.build(1)
    found = margin(steps, toward=last["toward"], pieces=case.keys)
    assert (found.method, found.mode) == ("statics", "tips" if "tips" in case.name else "slides")
    assert found.tilt == pytest.approx(case.truth, abs=0.1)
    upper_tier_sideways = cases.tipping(th.PieceSet(), [("short", "short")])
    worst = upper_tier_sideways if case.name.startswith("Two tiers") else case.truth
    assert margin(steps, pieces=case.keys).tilt == pytest.approx(worst, abs=0.15)


@settings(max_examples=25)
@given(st.floats(8, 30), st.floats(8, 30), st.floats(0, 360), st.floats(0, 360))
def test_a_block_tips_over_whichever_edge_comes_first(length, width, yaw, toward):
    block = [{"block": "b", "size": [length, width, 100], "at": [0, 0], "rotate": yaw}]
    askew = math.radians(toward - yaw)
    truth = atan(1 / max(100 * abs(math.cos(askew)) / length, 100 * abs(math.sin(askew)) / width, 1 / 0.35))
    found = margin(block, toward=toward)
    assert found.tilt == pytest.approx(truth, abs=0.2 if found.method == "statics" else 0.6)
    assert margin(block).tilt == pytest.approx(atan(min(length, width) / 100), abs=0.1)


def test_the_worst_direction_the_joint_and_the_bump():
    found = margin(
        [*bridge("medium", "medium", 120, 30, fixed=False), {**PILLAR, "size": "short", "at": [150, 0]}]
    )
    assert found.toward % 180 == pytest.approx(120, abs=3)
    assert (sorted(found.weakest), found.joint[1]) == (["a", "b", "r"], "board")
    assert found.bump == pytest.approx(math.tan(math.radians(found.tilt)), abs=1e-3)


def test_loads_follow_the_lever_rule():
    found = margin([*IN_HOLES, {"block": "w", "size": [10, 10, 10], "on": "r", "along": 30, "mass": 20}])
    carried = {(joint.piece, joint.on): joint.load for joint in found.loads}
    assert carried == pytest.approx(
        {("w", "r"): 20, ("r", "r-a"): 2.52 + 5, ("r", "r-b"): 2.52 + 15}, rel=0.02
    )


def test_a_ramp_has_its_margin_by_statics():
    ramp, slope = bridge("short", "medium", 120, 0, fixed=True), atan(20 / 120)
    sideways, worst = margin(ramp, toward=90), margin(ramp)
    assert (sideways.method, sideways.mode) == ("statics", "slides")
    assert 18 <= sideways.tilt <= 20.2
    assert (worst.tilt, worst.toward) == (
        pytest.approx(atan(0.4) - slope, abs=0.3),
        pytest.approx(180, abs=15),
    )
    assert sum(joint.load for joint in worst.loads) == pytest.approx(
        5.04 * math.cos(math.radians(slope)), rel=0.05
    )


def test_a_neighbour_at_the_side_does_not_hold_a_pillar():
    found = margin([PILLAR, {**PILLAR, "pillar": "q", "at": [12.01, 0]}], toward=90)
    assert found.method == "statics"
    assert found.tilt == pytest.approx(atan(0.2), abs=0.1)


@pytest.mark.parametrize(
    ("size", "truth", "mode"), [("tall", atan(0.2), "tips"), ("short", atan(0.35), "slides")]
)
def test_pybullet_finds_the_same_by_tilting(size, truth, mode):
    found = margin([{**PILLAR, "size": size}], toward=70, engine="pybullet")
    assert (found.method, found.mode, found.weakest) == ("pybullet", mode, ("p",))
    assert found.tilt == pytest.approx(truth, abs=0.4)


def test_what_does_not_stand_and_what_cannot_move():
    fallen, pegged = th.margin("ramp-slips"), margin([{"pillar": "p", "size": "tall", "on": "A1"}])
    assert (fallen.stands, fallen.tilt, fallen.weakest) == (False, 0, ("ramp",))
    assert "does not stand" in str(fallen)
    assert (pegged.stands, pegged.tilt, pegged.mode) == (True, 90, None)


def test_the_margin_counts_from_level():
    assert margin([PILLAR, {"tilt": 5}], toward=0).tilt == pytest.approx(atan(0.2), abs=0.1)


def test_the_rose_and_the_joints_own_margins():

    found = margin(bridge("tall", "tall", 120, 0, fixed=False))
    truth = cases.tipping(th.PieceSet(), [("tall", "long")])
    assert min(found.by_direction().values()) == pytest.approx(truth, abs=0.1)
    joints = joint_margins(next(islands(found.built.recording.end)), None, 90)
    by_piece = {piece: tilt for (piece, _), tilt in joints.items()}
    assert by_piece == pytest.approx({"a": truth, "b": truth, "r": atan(0.4)}, abs=0.15)


def test_the_command(highway):
    ran = highway("margin", "counterweight", "--toward", -90, "--json", "--plot", "m.svg", "--html", "m.html")
    assert (ran.status, ran.json["toward"], ran.json["method"]) == (0, 270, "statics")
    assert {"tilt", "mode", "weakest", "loads"} <= set(ran.json)
    assert highway("margin", "ramp-slips", "--plot", "m.png", "--html", "m.html").status == 0
    for bad in (("--engine", "pybulet"), ("--toward", "north")):
        assert highway("margin", "counterweight", *bad).status == 2
