"""The errors of real wood in trials, studies and games between bots."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest, norm

import tokyo_highway as th
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.files.steps.writer import place_step
from tokyo_highway.files.tolerances import PRESETS
from tokyo_highway.model.box import Box
from tokyo_highway.model.position import Position
from tokyo_highway.play.wood_errors import DRAWS, with_wood_errors
from tokyo_highway.studies.stability.error_costs import costliest
from tokyo_highway.studies.stability.trials import Trials

PILLAR = {"pillar": "p", "size": "tall", "at": [0, 0]}
ROAD = {"road": "r", "size": "long", "at": [0, 0]}
LEDGE = {"block": "ledge", "size": [40, 200, 30], "at": [0, 0], "fixed": True}
STEADY = {"placement": 0, "rotate": 0, "height": 0, "grip": 0}
# The block's centre is 3 mm inside the ledge's edge.
PERCHED = [LEDGE, {"block": "b", "size": [20, 10, 5], "on": "ledge", "along": 17}]


def plan_of(steps, **keys):
    scenario = th.Scenario(steps, **keys)
    return resolve_scenario(scenario, scenario.settings)


def drawn(step, tolerance, count=2000, pieces=None):
    plan = plan_of([step], pieces=pieces)
    rows = np.random.default_rng(1).standard_normal((count, DRAWS)).tolist()
    return [with_wood_errors(Position(plan.box), plan.moves[0].actions[0], tolerance, row) for row in rows]


def test_a_tables_own_keys_replace_its_presets():
    found = plan_of([PILLAR], tolerance={"askew": 0, "preset": "Hand-Sawn", "bow": "1/64 in"}).tolerance
    assert found["askew"] == 0 and found["bow"] == pytest.approx(25.4 / 64)
    assert found["twist"] == PRESETS["hand-sawn"]["twist"] and found["placement"] == 0.5
    with pytest.raises(th.InputError, match=r"preset.*hand-sawn"):
        th.Scenario([PILLAR], tolerance={"preset": "handsawn"})


@pytest.mark.parametrize(
    ("step", "tolerance", "field", "mean", "deviation"),
    [
        ({**ROAD, "bow": 1}, {"bow": 0.3}, "bow", 1, 0.3),
        ({**ROAD, "twist": -2}, {"twist": 1.5}, "twist", -2, 1.5),
        ({**PILLAR, "diameter": 10}, {"diameter": 0.2}, "diameter", 10, 0.2),
        (ROAD, {"density": 0.1}, "density", 700, 70),
        ({**ROAD, "density": 500}, {"density": 40}, "density", 500, 40),
    ],
)
def test_a_normal_error_adds_to_what_the_file_gives(step, tolerance, field, mean, deviation):
    found = [getattr(place, field) for place in drawn(step, tolerance)]
    assert kstest(found, norm(mean, deviation).cdf).pvalue > 0.001


def test_a_cut_errs_by_a_normal_angle_in_any_direction():
    places = drawn({**PILLAR, "foot": {"askew": 3, "toward": 90}}, {"askew": 1.5})
    assert kstest([p.top.askew for p in places], "halfnorm", (0, 1.5)).pvalue > 0.001
    assert kstest([p.top.toward for p in places], "uniform", (-180, 360)).pvalue > 0.001
    feet = np.array([p.foot.askew * np.exp(1j * math.radians(p.foot.toward)) for p in places])
    assert feet.mean() == pytest.approx(3j, abs=0.1) and feet.std() == pytest.approx(1.5, rel=0.05)


def test_a_pillar_too_thick_for_its_hole_is_sanded_to_fit():
    step = {"pillar": "p", "size": "tall", "on": "A1"}
    found = np.array(
        [p.diameter for p in drawn(step, {"diameter": 0.2}, pieces={"board.hole_diameter": 12.2})]
    )
    assert found.max() == 12.2 and np.mean(found == 12.2) == pytest.approx(norm.sf(1), abs=0.03)


@pytest.mark.parametrize("step", [{**PILLAR, "size": 2}, {**PILLAR, "mass": 3}, {**ROAD, "bow": 4}])
def test_the_wildest_wood_can_be_saved_and_read_again(step):
    for place in drawn(step, {"askew": 20, "bow": 5, "twist": 15, "diameter": 5, "density": 1}, count=60):
        again = plan_of([place_step(place, Box())]).moves[0].actions[0]
        assert (
            replace(again, shape=None) == replace(place, shape=None) and again.shape.size == place.shape.size
        )


def test_the_woods_errors_leave_the_hands_as_they_are():
    def actions(**tolerance):
        return Trials(plan_of(PERCHED, tolerance=tolerance), True, frozenset(), 3, True)(
            7, keep_actions=True
        ).actions

    scattered = actions(density=0.1)
    assert all(place.density for place in scattered)
    assert tuple(replace(place, density=None) for place in scattered) == actions()


def test_scatter_in_density_tips_a_lever_as_often_as_the_lever_rule_says():
    """A plank's centre is 10 mm past the edge, and a weight of the same volume 12 mm before it."""
    steps = [
        LEDGE,
        {"block": "plank", "size": [80, 10, 4], "on": "ledge", "along": 30, "hold": True},
        {"block": "weight", "size": [16, 10, 20], "on": "plank", "along": -22},
    ]
    found = th.odds(th.Scenario(steps), trials=120, tolerance={**STEADY, "density": 0.2, "grip": 0.05})
    assert found.interval[0] < norm.cdf(2 / (0.2 * math.hypot(10, 12))) < found.interval[1]
    assert found.costliest == ("density",)
    assert [(cost.error, cost.share) for cost in found.error_costs] == [("density", 1), ("grip", 0)]
    assert "costs the most: scatter in density" in str(found)


def test_error_costs_are_optional_and_change_no_odds():
    options = {"trials": 30, "tolerance": {"placement": 4, "askew": 1}}
    costed, plain = (th.odds(th.Scenario(PERCHED), error_costs=wanted, **options) for wanted in (True, False))
    assert costed.failures == plain.failures and not plain.error_costs
    assert costed.error_costs[0].error == "placement"
    assert {cost.error for cost in costed.error_costs} == {"placement", "rotate", "grip"}  # it has no pillar


def test_no_error_is_blamed_if_the_exact_build_falls():
    found = th.odds(th.Scenario([LEDGE, {**PERCHED[1], "along": 20.5}]), trials=10)
    assert found.failures and not found.error_costs and not found.costliest


def test_a_lead_that_chance_could_give_is_no_lead():
    """Five heads in a row have a two-sided chance of 1/16, and six of 1/32."""
    assert costliest({"a": set(range(15)), "b": set(range(10))}) == ("a", "b")
    assert costliest({"a": set(range(16)), "b": set(range(10))}) == ("a",)
    assert costliest({"a": set(), "b": set()}) == ()


def test_a_study_finds_the_largest_tolerance_that_passes(tmp_path):
    """Of 40 trials at least 35 must stand, so the edge lies at the sixth largest of the 40 errors."""
    study = th.Study(
        [th.Scenario(PERCHED, tolerance={**STEADY, "placement": 1})],
        vary={"tolerance.placement": {"min": 0, "max": "0.6 cm"}},
        maximize="tolerance.placement",
        require={"odds": 0.72},
        trials=40,
    )
    study.save(tmp_path / "study.toml")
    found = th.tune(tmp_path / "study.toml")
    errors = sorted(np.random.default_rng([0, n]).standard_normal((2, 5))[1, 0] for n in range(40))
    assert found.best["tolerance.placement"] == pytest.approx(3 / errors[-6], abs=0.25)
    assert found.evaluations == 10 and found.start.values == {"tolerance.placement": 1}
    assert not found.piece_set.settings.pieces


def test_a_sweep_of_a_tolerance_shows_the_odds():
    study = th.Study(
        [th.Scenario(PERCHED)], vary={"tolerance": {"placement": {"choices": [0, 5]}}}, trials=20
    )
    found = th.sweep(study)
    steady, shaky = (point.scenarios["scenario 1"] for point in found.points)
    assert found.figure == "odds" and steady.odds == 1
    assert shaky.interval[0] < norm.cdf(3 / 5) < shaky.interval[1] < 1
    assert any("did not count in the search" in warning for warning in th.tune(study).warnings)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("tolerance.askew", "1/2 in", r"tolerance.askew.*max"),
        ("tolerance.askew", 45, "between 0 and 20"),
        ("tolerance.density", 50, "share"),
        ("tolerance.askw", 1, "tolerance.askew"),
    ],
)
def test_a_wrong_varied_tolerance_is_refused(key, value, message):
    with pytest.raises(th.InputError, match=message):
        th.Study(["tower"], vary={key: {"min": 0, "max": value}})


def test_a_game_with_imperfect_wood_replays_with_the_same_wood(tmp_path):
    def bridge(game, rng):
        return [{"road": "r", "size": "long", "on": ["tall -60 0", "tall 60 0"]}]

    def stuck(game, rng):
        return {"stuck": True}

    found = th.selfplay(games=1, red=bridge, blue=stuck, tolerance={"preset": "hand-sawn"}, out=tmp_path)
    record = th.load(tmp_path / "game-0001.toml")
    steps = [step for turn in record.turns for step in turn["steps"]]
    assert all({"foot", "top", "diameter", "density"} <= step.keys() for step in steps if "pillar" in step)
    assert steps[0]["foot"] != steps[1]["foot"] and "height" not in found.tolerance
    again = th.replay(record)
    assert not again.differs and not again.illegal and again.result == "red" and found.red == 1
    assert again.recording.end.pieces["r"].shape.flaws.bow == steps[2]["bow"]


def test_games_refuse_the_errors_that_they_cannot_have():
    with pytest.raises(th.InputError, match=r"placement.*unsteadiness"):
        th.selfplay(games=1, tolerance={"placement": 1})


def test_a_study_can_require_slack():
    """The block's centre is 20 mm less its shift from the ledge's edge, and 1/4 in is 6.35 mm."""
    perched = th.Scenario([LEDGE, {**PERCHED[1], "along": "out"}], params={"out": 0})
    vary = {"params.out": {"choices": [11, 13, 14, 17]}}
    found = th.tune(th.Study([perched], vary=vary, maximize="params.out", require={"slack": "1/4 in"}))
    assert found.best == {"params.out": 13} and found.winner.figure("slack") == pytest.approx(7, abs=0.2)
    assert "the slack is" in found.tried[-1].misses[0]


def test_a_study_can_require_room():
    """Fingers must pass between the low road and the one above it, whose pillars are `medium`."""
    steps = [
        {"road": "low", "size": "long", "on": ["short -60 0", "short 60 0"]},
        {"road": "high", "size": "long", "on": ["medium 0 -60", "medium 0 60"]},
        {"car": "c", "on": "low"},
    ]
    vary = {"pillar.medium": {"choices": [26, 32, 36, 40, 50]}}
    study = th.Study([th.Scenario(steps)], vary=vary, minimize="wood", require={"room": "1.5 cm"})
    assert th.tune(study).best == {"pillar.medium": 40}  # gaps of 3 (too low for the car), 9, 13, 17, 27
    assert "room" in th.sweep(study).csv().splitlines()[0]
    with pytest.raises(th.InputError, match="between 0 and 25 mm"):
        th.Study(["tower"], vary=vary, require={"room": 30})
    cramped = th.odds(th.Scenario(steps), trials=1, set={"pillar.medium": 32})
    assert any("step 3: c needs tweezers" in warning for warning in cramped.warnings)
