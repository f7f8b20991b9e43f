"""Slack against closed forms, and against `run` with the shift really applied."""

import math
import pickle
import random

import pytest

import tokyo_highway as th
from benchmarks.inputs.slack import built, measure
from tokyo_highway.geometry.contact_points import LEDGE
from tokyo_highway.statics.slack import slack_of

RADIUS = 6.0
BRIDGE = {"road": "r", "size": "long", "on": ["medium A3", "medium A6"]}


def slack(steps):
    result = built(steps)
    assert result.verdict == "stands"
    return slack_of(result.recording.end)


def about(mm):
    return pytest.approx(mm, abs=0.03, rel=0.006)


@pytest.mark.parametrize("out", [45, 50, 52.4])
def test_a_cantilever_takes_its_load_along(out):
    found = th.margin("cantilever", set={"params.out": out}, toward=0)
    deck, load = (found.built.pieces[name].mass for name in ("deck", "load"))
    expected = 20 + RADIUS - load * out / (deck + load)  # from their centre of mass to the outer rim
    assert (found.slack, found.slack_piece, found.slack_toward) == (about(expected), "deck", 0)
    assert "with deck placed that much further toward the board's +x side" in str(found)


@pytest.mark.parametrize("seed", range(4))
def test_a_harmonic_stack(seed):
    """The nth block from the top may overhang by a length over 2n, with all that lies on it."""
    rng, length = random.Random(seed), 60
    spares = [rng.uniform(0.5, 3) for _ in range(4)]
    steps = [{"block": "b5", "size": [length, 20, 5], "at": [0, 0], "rotate": 77 * seed, "fixed": True}]
    for n in (4, 3, 2, 1):
        inner = spares[n - 2] * (n - 1) / n if n > 1 else 0.0  # what the blocks above leave unused
        along = length / (2 * n) + inner - spares[n - 1]
        steps.append({"block": f"b{n}", "size": [length, 20, 5], "on": f"b{n + 1}", "along": along})
    found = slack(steps)
    assert found == (about(min(spares)), f"b{spares.index(min(spares)) + 1}", pytest.approx(77 * seed))


def test_a_road_goes_at_the_rims_and_a_car_at_the_edge():
    assert slack([BRIDGE])[:2] == (about(RADIUS), "r")
    assert slack([BRIDGE, {"car": "c", "on": "r", "across": 6.5, "mass": 0.1}]) == (about(1.5), "c", 90)


def test_a_road_that_loses_its_support():
    found = slack([{"road": "r", "size": 114, "on": ["medium A3", "medium A6"]}])
    assert found[:2] == (about(57 - (60 - RADIUS) - LEDGE), "r")


def test_a_disc_goes_in_any_direction():
    discs = [
        {"pillar": "a", "size": 5, "at": [0, 0]},
        {"pillar": "b", "size": 5, "on": "a", "along": 3, "across": 1},
    ]
    assert slack(discs) == (about(RADIUS - math.hypot(3, 1)), "b", pytest.approx(18.4, abs=6))


def test_a_ramp_rolls_off_sooner_than_a_level_road():
    """At a roll of 5°, it touches each rim r φ / √(sin²(slope) + φ²) from the middle."""
    roll, sine = math.radians(5), math.sin(math.atan(20 / 120))
    expected = RADIUS * roll / math.hypot(sine, roll) - 1.5 * roll
    found = slack([{"road": "r", "size": "long", "on": ["short A3", "medium A6"]}])
    assert found[:2] == (pytest.approx(expected, abs=0.1), "r")


def test_a_nearer_pillar_makes_a_ramp_too_steep():
    span, rise = 60, 23.8
    pillars = [
        {"pillar": "a", "size": 20, "on": "A4"},
        {"pillar": "b", "size": 17 + rise, "at": [span - 20, 60], "fixed": True},
    ]
    found = slack([*pillars, {"road": "r", "size": "short", "on": ["a", "b"]}])
    assert found == (pytest.approx(span - rise / 0.4, abs=0.1), "b", 180)


def test_where_nothing_or_only_the_board_matters():
    glued = {"block": "b", "size": [9, 9, 9], "at": [0, 0], "fixed": True}
    found = th.margin(th.Scenario([{"pillar": "p", "size": "tall", "on": "A1"}, glued]))
    assert (found.to_dict()["slack"], found.to_dict()["slack_piece"]) == (None, None)
    assert slack([{"pillar": "p", "size": "tall", "at": [0, 100]}]) == (about(50), "p", 90)


def test_a_build_that_fails_has_none():
    found = th.margin("cantilever")
    assert (found.slack, found.slack_piece) == (0, found.weakest[0])


@pytest.mark.parametrize("seed", range(3))
def test_run_agrees_on_either_side_of_it(seed):
    found = measure(seed)
    assert found["under"] and found["over"] and all(found["others"])


def test_slack_is_found_once_and_only_when_it_is_read(monkeypatch):
    calls = []
    monkeypatch.setattr("tokyo_highway.studies.stability.margin.slack_of", calls.append)
    found = th.margin("counterweight", toward=0)
    assert pickle.loads(pickle.dumps(found)) == found and not calls
    assert (found.slack, found.slack_piece, len(calls)) == (None, None, 1)
