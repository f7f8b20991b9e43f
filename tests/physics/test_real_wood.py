"""The cases of benchmarks/inputs/wood_cases.py, each within its allowance."""

import math
import random

import pytest

import tokyo_highway as th
from benchmarks.inputs import cases, wood_cases
from benchmarks.inputs.highways import by_statics, imperfect_highway
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.physics.tilt_trial import try_tilt
from tokyo_highway.play.simulation import simulate

LIMITS = [*wood_cases.friction_limits(33), *wood_cases.imperfect_limits(110)]
FIGURES = [
    *wood_cases.friction_figures(200),
    *wood_cases.imperfect_figures(70),
    *wood_cases.hole_figures(160),
]


@pytest.mark.parametrize("case", LIMITS, ids=lambda case: case.name)
def test_limit(case):
    early, late = case.allowed
    assert case.holds(case.truth + early)
    assert not case.holds(case.truth + late)


@pytest.mark.parametrize("case", FIGURES, ids=lambda case: case.name)
def test_figure(case):
    low, high = case.allowed
    assert low <= case.measure() - case.truth <= high


def test_an_imperfect_tower_is_within_the_solvers_reach():
    """With every foot 1° askew the same way, its margin is about 1° less than that of the perfect tower."""
    foot = {"foot": {"askew": 1, "toward": 90}}
    a, b, road, *upper = cases.stack(0)
    position = cases.run([a | foot, b | foot, road | {"bow": 1}, *upper], {}).recording.end
    limit = cases.tipping(th.PieceSet(), cases.STACK_TIERS, car=True) - 1
    assert not try_tilt(position, limit - 0.5, 90)
    assert try_tilt(position, limit + 0.5, 90).mode == "tips"


@pytest.mark.parametrize("seed", range(4))
def test_any_flicked_car_stops_by_its_sliding_friction(seed):
    rng = random.Random(seed)
    speed, share, static = rng.uniform(150, 300), rng.uniform(0.4, 1), rng.uniform(0.2, 0.5)
    steps = [{"car": "c", "at": [0, 0]}, {"push": "c", "speed": [*cases.at(speed, rng.uniform(0, 360)), 0]}]
    car = cases.run(steps, {"friction.sliding": share, "friction.car": static}).pieces["c"]
    assert math.hypot(*car.position[:2]) == pytest.approx(speed**2 / (2 * cases.G * static * share), rel=0.04)


@pytest.mark.long
def test_imperfect_tiers_come_to_rest_after_their_top_road_has_fallen():
    steps = imperfect_highway(50)
    assert not by_statics(steps)[0]
    scenario, before = th.Scenario(steps), th.run(th.Scenario(steps[:-1])).recording.end
    (top_road,) = resolve_scenario(scenario, scenario.settings).moves[-1].actions
    assert simulate(before, top_road, Watcher()).position.pieces["t1"].state == "fallen"


def test_imperfect_tiers_stop_rocking_on_a_tilt_within_their_margin():
    """Toward 59°, statics and MuJoCo both give a margin of over 5.5°."""
    position = th.run(th.Scenario(imperfect_highway(21))).recording.end
    assert not try_tilt(position, 4, 59.38)
