"""`calibrate`. Every reading here is made up, from a formula or from MuJoCo."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import tomli
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft7Validator

import tokyo_highway as th
from tokyo_highway.files.schema import SCHEMA_FILE
from tokyo_highway.model.results.stability import FailureMode
from tokyo_highway.studies.calibration.structures import Structure

WOOD, CAR, BOARD, ASKEW = "friction.wood", "friction.car", "friction.board", "tolerance.askew"
BASE = {"road": "base", "size": "long", "at": [0, 0], "fixed": True}
CAR_ON_ROAD = th.Scenario([BASE, {"car": "car", "on": "base"}])
ROAD_ON_ROAD = th.Scenario([BASE, {"road": "top", "size": "short", "on": "base"}])
STACK = th.Scenario([*ROAD_ON_ROAD.steps, {"car": "car", "on": "top"}])
PILLAR = th.Scenario([{"pillar": "p", "size": "tall", "at": [0, 0]}])
RAMP = th.Scenario([{"road": "r", "size": "long", "on": ["short A3", "medium A6"]}, {"car": "c", "on": "r"}])


def tan(degrees):
    return math.tan(math.radians(degrees))


def atan(value):
    return math.degrees(math.atan(value))


def seen(scenario, tilt, toward=0, **more):
    return {"scenario": scenario, "toward": toward, "tilt": tilt, **more}


def fit(keys, *tables, **more):
    return th.calibrate(th.Calibration(tables, fit=keys, **more))


def leaning(askew, toward, label):
    """The four tables of a tall pillar that leans along one axis. It tips once its centre is over its rim."""
    lean = math.radians(askew)
    rims = {0: 6 / math.cos(lean) - 30 * math.sin(lean), 180: 6 / math.cos(lean) + 30 * math.sin(lean)}
    return [
        seen(PILLAR, [atan(rims.get(turn, 6) / (30 * math.cos(lean)))] * 2, toward + turn, label=label)
        for turn in (0, 90, 180, 270)
    ]


@settings(max_examples=5)
@given(st.floats(5, 50), st.floats(5, 50))
def test_a_friction_is_the_tangent_of_its_slip_angle(car, wood):
    result = fit([CAR, WOOD], seen(CAR_ON_ROAD, car), seen(ROAD_ON_ROAD, wood))
    for key, angle, table in zip((CAR, WOOD), (car, wood), result.seen, strict=True):
        assert atan(result.best[key]) == pytest.approx(angle, abs=0.1)
        assert table.predicted == pytest.approx(angle, abs=0.1)
        # One reading has the level's error of 0.5° and a scatter of 1°.
        half = 1.96 * math.hypot(0.5, 1)
        assert [atan(end) for end in result.intervals[key]] == pytest.approx(
            [angle - half, angle + half], abs=0.12
        )


def test_no_number_of_repeats_beats_the_level():
    low, high = fit(CAR, *[seen(CAR_ON_ROAD, [20] * 50)] * 6).intervals[CAR]
    assert (atan(low), atan(high)) == pytest.approx((19, 21), abs=0.1)


def test_known_values_are_recovered_from_mujoco():
    pytest.importorskip("mujoco")
    from benchmarks.inputs.readings import holds, protocol_readings

    truth = {CAR: 0.22, WOOD: 0.55, BOARD: 0.45, "friction.end_grain": 0.3, ASKEW: 2.0}
    tables = protocol_readings(truth, np.random.default_rng(1))
    result = fit(list(truth), *tables)
    assert all(holds(result.intervals[key], value) for key, value in truth.items())
    assert all(table.fits for table in result.seen) and not result.undecided
    for key in truth.keys() - {ASKEW}:
        assert result.best[key] == pytest.approx(truth[key], abs=0.04)


def test_a_ramp_that_does_not_stand_with_the_given_friction_is_fitted():
    slope = atan(20 / 120)
    result = fit(CAR, seen(RAMP, 17 - slope, 180), pieces={CAR: 0.05})
    assert result.best[CAR] == pytest.approx(tan(17), abs=0.004)


def test_a_ramp_that_nearly_tips_does_not_rule_out_the_friction_with_which_it_slid():
    road = {**RAMP.steps[0], "on": ["short -60 0", "medium 60 0"]}
    free, slope = th.Scenario([road, RAMP.steps[1]]), math.atan(20 / 120)
    across = math.degrees(math.acos(math.cos(math.atan(0.25)) / math.cos(slope)))
    low, high = fit([CAR, BOARD], seen(free, [across] * 3, 90)).intervals[CAR]
    assert 0.2 < low < 0.25 and high is None


def test_two_frictions_that_share_a_load(monkeypatch):
    """A formula stands in for the margin of a road that lies half on cars and half on wood, because the
    real one is simulated, and takes many seconds to fit.
    """
    tilted = Structure._tilted

    def half_on_each(self, position):
        if self.seen.scenario is not STACK:
            return tilted(self, position)
        return FailureMode(atan((position.box[CAR] + position.box[WOOD]) / 2), 0, "slides", ("top",), None)

    monkeypatch.setattr(Structure, "_tilted", half_on_each)
    result = fit([CAR, WOOD], seen(STACK, [atan(0.4)] * 3), seen(CAR_ON_ROAD, [atan(0.2)] * 3))
    assert result.best == pytest.approx({CAR: 0.2, WOOD: 0.6}, abs=0.01) and not result.warnings


def test_a_friction_that_never_slips_first_has_only_a_lower_limit():
    result = fit([CAR, WOOD], seen(CAR_ON_ROAD, [28] * 3), seen(STACK, [28] * 3))
    low, high = result.intervals[WOOD]
    assert (result.best[WOOD], high) == (None, None) and 26 < atan(low) < 28
    assert list(result.undecided) == [WOOD] and list(result.piece_set.settings.pieces) == [CAR]
    assert "keeps friction.wood at 0.4, which the readings rule out" in str(result)


def test_a_reading_that_either_friction_explains_decides_neither():
    result = fit([CAR, WOOD, BOARD], seen(STACK, 20))
    assert result.best == {CAR: None, WOOD: None, BOARD: None} and result.piece_set is None
    assert result.intervals[BOARD] == (None, None) and "no usable reading" in result.undecided[BOARD]
    assert result.seen[0].predicted == pytest.approx(20, abs=0.1)


def test_a_pillar_that_tips_a_little_early_is_not_taken_to_slide():
    assert fit(BOARD, seen(PILLAR, [atan(12 / 60) - 1.5] * 3)).best[BOARD] is None


@pytest.mark.parametrize(
    ("wrong", "problem"),
    [(seen(PILLAR, 40), "p tips at 11.3°"), (seen(CAR_ON_ROAD, 35), "the other readings put it at 20.0°")],
)
def test_a_reading_that_does_not_fit_does_not_pull(wrong, problem):
    result = fit([CAR, BOARD], seen(CAR_ON_ROAD, [20, 20, 62]), seen(CAR_ON_ROAD, 20, 90), wrong)
    assert result.best[CAR] == pytest.approx(tan(20), abs=0.002)
    assert [table.fits for table in result.seen] == [True, True, False] and problem in str(result)
    assert result.seen[0].left_out == (62,)


def test_tables_that_disagree_a_little_widen_only_their_own_key():
    def widths(apart):
        cars = seen(CAR_ON_ROAD, 20 - apart / 2), seen(CAR_ON_ROAD, 20 + apart / 2)
        result = fit([CAR, WOOD], *cars, seen(ROAD_ON_ROAD, 25))
        return [atan(high) - atan(low) for low, high in result.intervals.values()]

    (car, wood), (wider_car, same_wood) = widths(0), widths(3)
    misfit = 2 * 1.5**2 / (0.5**2 + 1**2)
    assert (wider_car, same_wood) == pytest.approx((car * misfit**0.5, wood), abs=0.6)


def test_two_tables_that_contradict_each_other_decide_nothing():
    result = fit(CAR, seen(CAR_ON_ROAD, 15), seen(CAR_ON_ROAD, 30))
    low, high = result.intervals[CAR]
    assert "contradict" in result.undecided[CAR] and low < tan(15) and high > tan(30)


def test_the_saws_error_is_the_root_mean_square_of_the_leans():
    leans = {"a": (1, 0), "b": (2, 90), "c": (3, 180), "d": (4, 270)}
    tables = [table for label, lean in leans.items() for table in leaning(*lean, label)]
    result = fit(ASKEW, *tables, seen(PILLAR, 19, 45, label="a"))
    assert result.best[ASKEW] == pytest.approx(math.sqrt(30 / 4), abs=0.15)
    assert [table.fits for table in result.seen] == [True] * 16 + [False]
    for pillar in result.pillars:
        assert (pillar.askew, pillar.toward) == pytest.approx(leans[pillar.label], abs=0.2)


@pytest.mark.parametrize("diameter", [6, 18])
def test_a_wrong_diameter_is_blamed_on_neither_the_board_nor_the_saw(diameter):
    slide = seen(th.Scenario([{"road": "r", "size": "short", "at": [0, 0]}]), [25] * 3)
    pillars = [table for label in "abc" for table in leaning(0, 0, label)]
    result = fit([BOARD, ASKEW], slide, *pillars, pieces={"pillar.diameter": diameter})
    assert result.best == {BOARD: pytest.approx(tan(25), abs=0.003), ASKEW: None}
    assert [table.fits for table in result.seen] == [True] + [False] * 12
    assert "pieces' sizes" in result.seen[1].problem


def test_pillars_that_all_tip_late_earn_a_warning():
    result = fit(ASKEW, *leaning(0, 0, "a"), pieces={"pillar.diameter": 9})
    assert f"{atan(12 / 60) - atan(9 / 60):.1f}° later" in result.warnings[0]


def test_a_fitted_lean_is_the_foot_that_a_step_would_give():
    askew = th.Scenario([{**PILLAR.steps[0], "foot": {"askew": 2.5, "toward": 60}}])
    tables = [seen(PILLAR, [th.margin(askew, toward=d).tilt] * 3, d) for d in (0, 90, 180, 270)]
    (pillar,) = fit(ASKEW, *tables).pillars
    assert pillar.askew == pytest.approx(2.5, abs=0.2) and pillar.toward == pytest.approx(60, abs=4)


def test_square_pillars_and_slides_do_not_decide_the_saws_error():
    square = fit(ASKEW, *(table for label in "abc" for table in leaning(0, 0, label)))
    assert square.best[ASKEW] is None and square.intervals[ASKEW][1] < 1
    assert fit([CAR, ASKEW], seen(CAR_ON_ROAD, 20)).intervals[ASKEW] == (None, None)


@pytest.fixture
def mine(highway):
    """The protocol, with its first table filled in."""
    assert highway("new", "mine", "--from", "calibrate").status == 0
    path = Path("mine.toml")
    path.write_text(path.read_text("utf-8").replace("tilt = []", 'tilt = [19, "20°", 21]', 1), "utf-8")
    return path


def test_the_protocol_is_blank_and_valid(highway):
    files = highway("new", "it's mine", "--from", "calibrate", "--json").json["files"]
    validator = Draft7Validator(json.loads(SCHEMA_FILE.read_text("utf-8")))
    for name in files:
        validator.validate(tomli.loads(Path(name).read_text("utf-8")))
    assert not any(table.tilts for table in th.load(files[0]).seen)
    ran = highway("calibrate", files[0])
    assert ran.status == 2 and "fill in tilt" in ran.err and "it's mine-car.toml" in ran.err


def test_the_protocol_replaces_no_file(highway):
    Path("mine-road.toml").write_text("mine")
    assert highway("new", "mine", "--from", "calibrate").status == 2
    assert [path.name for path in Path().glob("*.toml")] == ["mine-road.toml"]


def test_the_piece_set_keeps_the_users_values(highway, mine):
    Path("old.toml").write_text('[pieces]\npillar.tall = "3 * unit"\nfriction.car = 0.9\n[params]\nunit = 22')
    words = ["--pieces", "old.toml", "--set", "road.width=14", "--out", "new.toml", "--plot", "fit.svg"]
    ran = highway("calibrate", mine, *words, "--json")
    assert ran.status == 0 and "blank in seen 2, 3" in ran.json["warnings"][0]
    assert ran.json["best"][CAR] == 0.364 and ran.json["seen"][0]["predicted"] == pytest.approx(20, abs=0.05)
    saved = th.load("new.toml").settings
    assert saved.pieces == {"pillar.tall": "3 * unit", CAR: 0.364, "road.width": "14"}
    assert saved.params == {"unit": 22} and "mine-car.toml" in Path("fit.svg").read_text("utf-8")


@pytest.mark.parametrize("name", ["mine.toml", "mine-pillar.toml", "old.toml"])
def test_an_input_is_never_overwritten(highway, mine, name):
    Path("old.toml").write_text("[pieces]\nroad.width = 14")
    before = Path(name).read_bytes()
    ran = highway("calibrate", mine, "--pieces", "old.toml", "--out", name)
    assert ran.status == 2 and "an input too" in ran.err
    with pytest.raises(th.InputError, match="an input too"):
        th.calibrate(mine, pieces="old.toml").save(name)
    assert Path(name).read_bytes() == before


def test_nothing_is_saved_if_nothing_is_decided(highway, mine):
    mine.write_text('fit = "friction.wood"\n[[seen]]\nscenario = "mine-car"\ntoward = 0\ntilt = 17')
    assert highway("calibrate", mine, "--out", "new.toml").status == 1 and not Path("new.toml").exists()


@pytest.mark.parametrize(
    "words", [["run"], ["margin"], ["odds"], ["tune"], ["replay"], ["play"], ["run", "tower", "--pieces"]]
)
def test_other_commands_name_the_right_one(highway, mine, words):
    ran = highway(*words, mine)
    assert ran.status == 2 and "`highway calibrate" in ran.err


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("friction.car", "friction.cra", "Did you mean 'friction.car'"),
        ("friction.car", "friction.sliding", "starts to slide"),
        ("friction.car", "pillar.diameter", "give it in [pieces]"),
        ('fit = ["friction.car"]', "", "fit is missing"),
        ("= 20", "= 95", "seen 1: tilt: 95 is no tilt"),
        ("= 20", "= [20, -20]", "without a sign"),
        ("= 20", "= nan", "seen 1: tilt: nan"),
        ("= 20", '= "20,5"', "decimals with a point"),
        ("= 20", '= 20\nfit = "friction.car"', "top of the file"),
        ("toward = 0", "", "toward is missing"),
        ("mine-car", "mine-cra", "no such file"),
        ("mine-car", "mine", "a calibration, not a scenario"),
        ("mine-car", "falls", "does not stand on a level table"),
        ("mine-car", "glued", "is fixed"),
    ],
)
def test_bad_input_is_named(highway, mine, right, wrong, message):
    th.Scenario([BASE]).save("glued.toml")
    th.Scenario([{"road": "r", "size": "long", "on": ["short A3", "short A4"], "along": 40}]).save(
        "falls.toml"
    )
    good = 'fit = ["friction.car"]\n[[seen]]\nscenario = "mine-car"\ntoward = 0\ntilt = 20\n'
    mine.write_text(good.replace(right, wrong))
    ran = highway("calibrate", mine)
    assert ran.status == 2 and message in ran.err
