import csv
import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.stats import norm

import tokyo_highway as th
from tokyo_highway import progress
from tokyo_highway.studies.stability import measures
from tokyo_highway.studies.tuning.candidates import CandidateMeasurer

PILLAR = th.Scenario([{"pillar": "p", "size": "tall", "at": [0, 0]}])
DIAMETER = {"pillar.diameter": {"min": 4, "max": 20}}
STOCK = {"pillar.diameter": {"choices": [12, 8, 10]}}
THINNEST = 60 * math.tan(math.radians(9))  # that survives 9 degrees: 9.5 mm


def thinnest(vary=DIAMETER, margin=9, **more):
    return th.Study([PILLAR], vary=vary, minimize="pillar.diameter", require={"margin": margin}, **more)


def test_the_thinnest_pillar_for_a_tilt():
    found = th.tune(thinnest())
    assert found.best["pillar.diameter"] == pytest.approx(THINNEST, rel=0.01)
    assert found.check.figure("margin") == pytest.approx(9, abs=0.5) and not found.warnings
    assert found.start.figure("margin") == pytest.approx(math.degrees(math.atan(0.2)), abs=0.1)
    assert th.margin(PILLAR, pieces=found.piece_set).tilt >= 9


def test_stock_sizes_are_all_tried_and_workers_change_nothing():
    found = th.tune(thinnest(STOCK))
    assert (found.best, found.evaluations) == ({"pillar.diameter": 10}, 3)
    assert th.tune(thinnest(STOCK), jobs=2) == found


def test_a_parameter_against_an_expectation():
    deck = th.Scenario(th.load("cantilever").steps, params={"out": 30})
    found = th.tune(
        th.Study([deck], vary={"params.out": {"min": 30, "max": 68}}, maximize="params.out", evaluations=30)
    )
    assert found.best["params.out"] == pytest.approx(26 + 26 * 5.04 / 4.75, abs=0.7)


def test_odds_must_lie_in_their_band_with_their_whole_interval():
    """A block whose centre is x inside an edge stands as often as the normal curve is below x / 4."""
    ledge = {"block": "ledge", "size": [60, 200, 30], "at": [0, 0], "fixed": True}
    perched = th.Scenario(
        [ledge, {"block": "b", "size": [20, 10, 5], "on": "ledge", "along": "30 - x"}], params={"x": 1}
    )
    options = {"require": {"odds": {"min": 0.6, "max": 0.95}}, "tolerance": {"placement": 4}, "trials": 100}
    found = th.tune(th.Study([perched], vary={"params": {"x": {"choices": [1, 3.5, 14]}}}, **options))
    assert [candidate.met for candidate in found.tried] == [False, True, False]
    low, high = found.check.scenarios["scenario 1"].interval
    assert low < norm.cdf(3.5 / 4) < high


def test_a_game_must_still_go_as_recorded_and_an_impossible_set_is_a_miss():
    vary = {"car.height": {"choices": [4, 7]}, "board.hole_depth": {"choices": [3, 9]}}
    found = th.tune(th.Study(games=["two-strikes"], vary=vary, minimize="wood"))
    assert found.best == {"car.height": 7, "board.hole_depth": 3}
    assert any("rigid at any depth" in warning for warning in found.warnings)


def test_two_aims_give_the_trade_off():
    found = th.tune(th.Study([PILLAR], vary=STOCK, minimize="wood", maximize="margin"))
    margins = [math.degrees(math.atan(d / 60)) for d in (8, 10, 12)]
    assert [candidate.figure("margin") for candidate in found.front] == pytest.approx(margins, abs=0.1)


def test_keys_are_ranked_and_one_with_no_effect_is_named():
    found = th.tune(thinnest({"road.width": {"choices": [12, 20]}, **STOCK}))
    assert [influence.key for influence in found.ranking] == ["pillar.diameter", "road.width"]
    assert found.warnings == ("road.width has no effect on what stands here, only on the wood.",)


def test_a_study_goes_on_from_its_cache_and_a_changed_one_does_not(tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        th.tune(thinnest(STOCK), cache=tmp_path, progress=interrupt)
    (journal,) = tmp_path.iterdir()
    journal.write_text(journal.read_text() + '\n[false, {"val')  # as a kill leaves it
    measured, measure = [], CandidateMeasurer.__call__
    monkeypatch.setattr(
        CandidateMeasurer, "__call__", lambda self, v: measured.append(self.thorough) or measure(self, v)
    )
    resumed = th.tune(thinnest(STOCK), cache=tmp_path)
    assert measured.count(False) == 1 and resumed == th.tune(thinnest(STOCK))
    assert th.tune(thinnest(STOCK, margin=7), cache=tmp_path).best == {"pillar.diameter": 8}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('scenarios = ["tower"]\n[vary]\npillar.tall = { min = 9, max = 8 }', "upside down"),
        (
            'scenarios = ["tower"]\n[vary]\npillar.diamter = { min = 8, max = 9 }',
            "Did you mean 'pillar.diameter'",
        ),
        ('scenarios = ["tower"]\n[vary]\npillar.tall = { min = 0.02, max = 9 }', "not metres"),
        ('scenarios = ["tower"]\n[vary]\npillar.tall = { min = 8 }', "give min and max"),
        ('scenarios = ["towr.toml"]\n[vary]\npillar.tall = { choices = [8] }', "no such file"),
        ('scenarios = ["s.toml"]\n[vary]\npillar.tall = { choices = [8] }', "cannot name another"),
        ('scenarios = ["tower"]', "varies 1 to 12 keys"),
        ("[vary]\npillar.tall = { choices = [8] }", "nothing to do"),
        (
            'scenarios = ["tower"]\nminimize = "wod"\n[vary]\npillar.tall = { choices = [8] }',
            "Did you mean 'wood'",
        ),
        (
            'scenarios = ["tower"]\nrequire.odds = 95\n[vary]\npillar.tall = { choices = [8] }',
            "between 0 and 1",
        ),
        (
            'scenarios = ["tower"]\nrequire.odds = 0.999\n[vary]\npillar.tall = { choices = [8] }',
            "Raise trials",
        ),
    ],
)
def test_a_wrong_study_is_refused_before_any_trial(highway, monkeypatch, text, message):
    monkeypatch.setattr(CandidateMeasurer, "__call__", None)
    Path("s.toml").write_text(text)
    ran = highway("tune", "s.toml", "--jobs", 1)
    assert ran.status == 2 and message in ran.err


def test_the_command_with_an_answer_and_without(highway, tmp_path):
    thinnest(STOCK).save(tmp_path / "s.toml")
    ran = highway("tune", "s.toml", "--jobs", 1, "--json", "--out", "p.toml", "--plot", "t.svg")
    assert (ran.status, ran.json["best"], th.load("p.toml")["pillar.diameter"]) == (
        0,
        {"pillar.diameter": 10},
        10,
    )
    thinnest(STOCK, margin=15).save(tmp_path / "s.toml")
    ran = highway("tune", "s.toml", "--jobs", 1, "--json")
    assert (ran.status, ran.json["best"], ran.json["winner"]["values"]) == (1, None, {"pillar.diameter": 12})
    assert "the margin is 11." in ran.json["binding"] and "at least 15" in ran.json["binding"]


def test_a_sweep_is_the_closed_form_on_a_grid(highway, tmp_path):
    PILLAR.save(tmp_path / "p.toml")
    vary = ("--vary", "pillar.diameter=6:12", "--vary", "pillar.tall=50,70")
    ran = highway(
        "sweep", "p.toml", *vary, "--points", 3, "--jobs", 1, "--csv", "m.csv", "--plot", "m.png", "--json"
    )
    rows = list(csv.DictReader(Path("m.csv").read_text().splitlines()))
    truth = [math.degrees(math.atan(d / h)) for d in (6, 9, 12) for h in (50, 70)]
    assert [float(row["margin"]) for row in rows] == pytest.approx(truth, abs=0.1)
    assert (ran.status, len(ran.json["points"])) == (0, 6)
    assert len(th.sweep(thinnest(STOCK)).plot().axes[0].lines[0].get_xdata()) == 3


def test_export(highway):
    ran = highway("export", "box", "--set", "pillar.diameter=10", "--clearance", 0.4, "--json")
    meshes = {Path(path).stem: trimesh.load_mesh(path) for path in ran.json["files"]}
    assert len(meshes) == 7 and all(mesh.is_volume for mesh in meshes.values())
    assert meshes["pillar-tall"].extents == pytest.approx((10, 10, 60))
    assert 400 * 300 * 5 - meshes["board"].volume == pytest.approx(16 * math.pi * 5.2**2 * 3, rel=0.003)
    counts = {
        row["piece"]: int(row["count"])
        for row in csv.DictReader(Path("box/cutting-list.csv").read_text().splitlines())
    }
    assert list(counts.values()) == [8 + 4, 8, 8, 6, 6 + 2, 4, 1]
    assert highway("export", "box", "--set", "pillar.diameter=45").status == 2


@pytest.mark.parametrize("ends", [(6.1, 6.7), (13, 14)])
def test_a_sweep_ranks_only_what_its_grid_spans(ends):
    """The files' own diameter, 12, lies outside both ranges."""
    vary = {"pillar.diameter": dict(zip(("min", "max"), ends, strict=True))}
    (ranked,) = th.sweep(th.Study([PILLAR], vary=vary), points=2).ranking
    thin, thick = ends
    length = 12 * 20 + 8 * 40 + 8 * 60  # of all the pillars in a box
    assert ranked.wood == pytest.approx(math.pi / 4 * (thick**2 - thin**2) * length * 0.7e-3, rel=0.01)
    assert ranked.margin == pytest.approx(
        math.degrees(math.atan(thick / 60) - math.atan(thin / 60)), abs=0.05
    )


def test_the_other_swept_key_is_held_within_the_grid():
    vary = {"pillar.diameter": {"choices": [6, 7]}, "pillar.tall": {"choices": [70, 80]}}
    margins = {one.key: one.margin for one in th.sweep(th.Study([PILLAR], vary=vary)).ranking}
    assert margins["pillar.tall"] == pytest.approx(math.degrees(math.atan(0.1) - math.atan(7 / 80)), abs=0.03)


@pytest.mark.parametrize(
    "span", [{"choices": ["3 / 8 * 25.4", 9.525, 12]}, {"min": 3 / 8 * 25.4, "max": 12}], ids=str
)
def test_no_rounding_noise_is_saved_or_reported(tmp_path, span):
    study = th.Study(
        [th.Scenario(PILLAR.steps, params={"x": "0.1 + 0.2"})],
        vary={"pillar.diameter": span, "params.x": {"choices": ["0.1 * 3"]}},
        minimize="pillar.diameter",
        evaluations=20,
    )
    tuned, swept = th.tune(study), th.sweep(study, points=2)
    tuned.piece_set.save(tmp_path / "p.toml")
    assert len(swept.points) == 2 and tuned.best == {"pillar.diameter": 9.525, "params.x": 0.3}
    documents = json.dumps([tuned.to_dict(), swept.to_dict(), tuned.piece_set.to_dict()])
    for text in ((tmp_path / "p.toml").read_text(), swept.csv(), documents):
        assert "9.525" in text and "99999" not in text and "00000" not in text


@pytest.mark.parametrize("job", [th.tune, th.sweep])
def test_progress_counts_the_candidates(tmp_path, job, monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL", 1e9)  # or a slow machine would hear a count twice
    study = thinnest({**STOCK, "road.width": {"choices": [14, 18]}})
    fresh, cached = [], []
    job(study, cache=tmp_path, progress=lambda *count: fresh.append(count))
    job(study, cache=tmp_path, progress=lambda *count: cached.append(count))
    assert fresh == [(done, 6) for done in range(1, 7)] and cached == [(6, 6)]


@pytest.mark.parametrize(("job", "more"), [(th.tune, {}), (th.sweep, {"points": np.int8(2)})])
def test_numpy_integers_are_as_good_as_plain_ones(tmp_path, job, more):
    found = job(thinnest(STOCK), seed=np.int8(127), jobs=np.int64(1), cache=tmp_path, **more)
    assert json.dumps(found.to_dict()) == json.dumps(job(thinnest(STOCK), seed=127, cache=tmp_path).to_dict())
    assert len(list(tmp_path.iterdir())) == 1


def test_a_set_that_rules_out_part_of_the_game_is_warned_of():
    vary = {"pillar.diameter": {"choices": [8, 11, 12.7]}}
    study = th.Study([PILLAR], vary=vary, maximize="margin", pieces={"road.width": 10})
    (tuned,), (swept,) = th.tune(study).warnings, th.sweep(study).warnings
    assert "12.7 mm" in tuned and "no pillar may legally stand" in tuned
    assert "2 of 3 points (pillar.diameter from 11 to 12.7)" in swept and "no pillar may" in swept


def test_a_hole_that_only_an_override_makes(tmp_path):
    (tmp_path / "s.toml").write_text('steps = [{ pillar = "p", size = "tall", on = "A9" }]')
    (tmp_path / "t.toml").write_text('scenarios = ["s.toml"]\n[vary]\npillar.diameter = { choices = [10] }')
    holes = {"board.holes": 10}
    assert th.odds(tmp_path / "s.toml", trials=1, set=holes).stands == 1
    assert (
        th.tune(tmp_path / "t.toml", set=holes).best
        and th.sweep(tmp_path / "t.toml", set=holes).points[0].met
    )


def test_a_tilt_that_blows_up_gives_no_margin(monkeypatch):
    def blow_up(*arguments):
        raise th.SimulationError("it blew up.")

    monkeypatch.setattr(sys.modules[th.tune.__module__], "weakest", blow_up)
    found = th.tune(thinnest(STOCK))
    assert found.check.figure("margin") is None and "could not check the margin" in found.warnings[0]
    monkeypatch.setattr(measures, "weakest", blow_up)
    assert "no verdict" in th.tune(thinnest(STOCK)).binding
    unrequired = th.tune(th.Study([PILLAR], vary=STOCK, minimize="wood"))
    assert unrequired.best == {"pillar.diameter": 8} and unrequired.winner.figure("margin") is None


def test_a_winner_that_is_a_close_call_is_warned_of(monkeypatch):
    monkeypatch.setattr(th.RunResult, "close", True)
    (warning,) = th.tune(thinnest(STOCK)).warnings
    assert warning.startswith("scenario 1: ") and "close call" in warning
