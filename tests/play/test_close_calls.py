"""A verdict that could go either way says so, and one that does not say so can be relied on."""

import itertools
import math
import re
from pathlib import Path

import pytest

import tokyo_highway as th
from benchmarks.inputs import highways, structures
from benchmarks.inputs.cases import IN_HOLES, atan, bridge, overhang
from tests.games import STEEP, replay
from tokyo_highway.physics import world
from tokyo_highway.play.run import run_to_verdict

FAULTS = Path(__file__).parents[1] / "faults"
PILLAR = {"pillar": "p", "size": "tall", "at": [0, 0]}


def run(steps, **options):
    return th.run(th.Scenario(steps, **options))


def moved(steps, degrees=0.0, mirrored=False):
    """The same structure, mirrored in the x axis if asked, and then turned about the board's centre."""
    sign, cos, sin = -1 if mirrored else 1, math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    for step in map(dict, steps):
        for key in {"at", "speed", "approach"} & set(step):
            x, y, *z = step[key]
            step[key] = [x * cos - sign * y * sin, x * sin + sign * y * cos, *z]
        if "across" in step:
            step["across"] *= sign
        if "at" in step or "rotate" in step:
            step["rotate"] = sign * step.get("rotate", 0) + degrees * ("at" in step)
        if "tilt" in step or "shake" in step:
            step["toward"] = sign * step.get("toward", 0) + degrees
        yield step


def renamed(steps):
    """With ids that sort the other way round."""
    ids = sorted(
        {step[kind] for step in steps for kind in ("pillar", "road", "car", "block") if kind in step}
    )
    names = {name: f"n{999 - n}" for n, name in enumerate(ids)}

    def rename(value):
        if isinstance(value, str):
            return re.sub(r"\S+", lambda word: names.get(word[0], word[0]), value)
        return [rename(item) for item in value] if isinstance(value, list | tuple) else value

    return [{key: rename(value) for key, value in step.items()} for step in steps]


def variants(steps, seed):
    yield "mirrored", list(moved(steps, mirrored=True))
    yield "turned", list(moved(steps, 37.0 * seed + 11))
    yield "renamed and left for a minute", [*renamed(steps), {"wait": 60}]


def nearby(steps):
    """The structure on a table that is tilted by 1°, and with each piece shifted by half a millimetre."""
    for toward in range(0, 360, 45):
        yield [{"tilt": 1, "toward": toward}, *steps]
    for n, step in reversed(list(enumerate(steps))):
        for key, by in itertools.product(("along", "across"), (-0.5, 0.5)) if "on" in step else ():
            yield [*steps[:n], {**step, key: step.get(key, 0) + by}, *steps[n + 1 :]]


@pytest.mark.parametrize(
    ("generate", "seed"),
    [
        *((highways.highway, seed) for seed in range(0, 30, 2)),
        *((structures.random_highway, n) for n in range(8)),
    ],
)
def test_a_close_verdict_can_be_overturned_and_another_survives_mirroring_turning_renaming_and_a_wait(
    generate, seed
):
    steps = generate(seed)
    result = run(steps)
    if result.close:
        stands = result.verdict == "stands"
        assert any(
            (run_to_verdict(th.Scenario(near)).verdict == "stands") != stands for near in nearby(steps)
        )
    else:
        found = {how: run_to_verdict(th.Scenario(varied)).verdict for how, varied in variants(steps, seed)}
        assert found == dict.fromkeys(found, result.verdict)


@pytest.mark.parametrize("degrees", [0, 53])
def test_a_tier_that_is_still_tipping_is_not_left_standing(degrees):
    result = run(list(moved(th.load(FAULTS / "close-call.toml").steps, degrees)))
    assert (result.verdict, result.close) == ("collapses", True)


@pytest.mark.parametrize(
    ("steps", "limit", "piece"),
    [
        ([PILLAR], atan(12 / 60), "p"),
        ([{"car": "c", "at": [0, 0]}], atan(0.3), "c"),
        (bridge("short", "medium", 120, 180, fixed=True), atan(0.4) - atan(20 / 120), "r"),
    ],
)
@pytest.mark.parametrize("beyond", [-1.5, -0.3, 0.2, 1.5])
def test_a_tilt_is_close_within_half_a_degree_of_the_limit(steps, limit, piece, beyond):
    result = run([*steps, {"tilt": limit + beyond}])
    assert [call.piece for call in result.close_calls] == [piece] * (abs(beyond) < 0.5)
    assert abs(beyond) < 0.5 or (result.verdict == "stands") == (beyond < 0)


@pytest.mark.parametrize(("share", "close"), [(80, False), (99.5, True), (100.3, True), (115, False)])
def test_blocks_over_an_edge_are_close_near_their_limit(share, close):
    assert run(overhang(20, 60, share)).close == close


@pytest.mark.parametrize(("distance", "close"), [(0.4, False), (1.0, True), (3, False)])
def test_a_flick_is_close_if_the_piece_stops_at_about_a_millimetre(distance, close):
    speed = math.sqrt(2 * 0.3 * 9810 * distance)
    assert run([{"car": "c", "at": [0, 0]}, {"push": "c", "speed": [speed, 0, 0]}]).close == close


def test_a_close_step_does_not_matter_once_something_else_surely_collapses():
    balanced = {"block": "b", "size": [20, 20, 5], "on": "r", "across": 7.85}
    assert run([*IN_HOLES, balanced]).close
    assert not run([*IN_HOLES, balanced, {"road": "x", "size": "short", "on": ["tall B1", "tall B8"]}]).close


@pytest.mark.parametrize("title", ["", "On the edge"])
def test_the_first_line_the_json_and_the_page_name_the_piece(title):
    scenario = th.Scenario(
        [PILLAR, {"block": "lid", "size": [20, 20, 2], "on": "p", "along": 5.8}], title=title
    )
    for result in (th.run(scenario), th.margin(scenario)):
        assert "close call for lid" in str(result).splitlines()[0]
        assert result.to_dict()["close"] is True
        assert "close call for lid" in result.html()
    assert th.run("tower").to_dict()["close"] is False


def test_the_lean_after_a_coasting_piece_is_reported():
    result = run([*IN_HOLES, {"tilt": atan(0.3) - 0.001}, {"car": "c", "on": "r", "speed": [20, 0, 0]}])
    assert ("lean", "c") in [(aid.kind, aid.piece) for aid in result.aids]
    assert "leaned after it" in str(result)


def test_a_piece_that_follow_holds_up_is_reported():
    result = replay({"steps": [STEEP], "expect": {"fell": []}}, follow=True)
    assert ("held", "steep") in [(aid["kind"], aid["piece"]) for aid in result.to_dict()["aids"]]
    assert "--follow held" in str(result)


def test_a_blow_up_while_tilting_is_no_margin(monkeypatch):
    built, look = th.Scenario([PILLAR]), world.World.take_reading

    def blow_up(self):
        if self.scene.down[0] > 0.05:
            monkeypatch.setattr(world, "BLOWN_UP", 0.0)
        look(self)

    monkeypatch.setattr(world.World, "take_reading", blow_up)
    with pytest.raises(th.SimulationError, match=r"no margin .* blew up"):
        th.margin(built, toward=0, engine="pybullet")


def test_a_block_that_slides_onto_a_level_neighbour_has_slid():
    result = th.run(FAULTS / "flush-tiles.toml")
    assert (result.verdict, result.pieces["puck"].state) == ("slides", "slid")
    assert result.pieces["puck"].moved == pytest.approx(600**2 / (2 * 0.4 * 9810), rel=0.02)


@pytest.mark.parametrize(("height", "state"), [(6, "slid"), (3, "fallen")])
def test_it_has_fallen_only_if_the_neighbour_is_lower(height, state):
    tiles = [
        {"block": f"t{x}", "size": [40, 40, h], "at": [x, 0], "fixed": True}
        for x, h in ((0, 6), (40, height))
    ]
    steps = [
        *tiles,
        {"block": "puck", "size": [12, 12, 4], "on": "t0"},
        {"push": "puck", "speed": [510, 0, 0]},
    ]
    assert run(steps).pieces["puck"].state == state
    if state == "slid":
        assert run([*steps, {"remove": "t40"}]).events[-1].by == "t40"


def test_odds_names_the_road_that_tipped_and_not_the_car_that_it_shed():
    found = th.odds(FAULTS / "odds-blames-the-car.toml", trials=100, seed=1)
    assert {failure.piece for failure in found.failures} == {"r"}
    assert "First to move: r" in str(th.run(found.failing()))


@pytest.mark.parametrize("spot", [{"on": "A1"}, {"at": [-140, 60]}])
def test_a_second_pillar_in_one_hole_gets_a_warning(spot):
    scenario = th.Scenario(
        [{"pillar": "a", "size": "short", "on": "A1"}, {"pillar": "b", "size": "short", **spot}]
    )
    for result in (th.run(scenario), th.margin(scenario), th.odds(scenario, trials=1)):
        assert "Warning: step 2: a already stands in hole A1" in str(result)
        assert len(result.to_dict()["warnings"]) == 1
    assert not run([PILLAR, {"pillar": "q", "size": "short", "on": "p"}]).warnings
