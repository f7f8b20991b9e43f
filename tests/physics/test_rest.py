"""Slow slides and slow topples must not pass for rest."""

import math

import pytest

import tokyo_highway as th
from benchmarks.inputs.cases import IN_HOLES, atan, bridge, run
from benchmarks.inputs.structures import random_highway
from tokyo_highway.physics import rest, world


def car_on_a_slope(extra):
    return run([*IN_HOLES, {"tilt": atan(0.3) + extra}, {"car": "c", "on": "r", "along": 50}], {})


def test_a_car_just_past_its_limit_slides_away():
    assert car_on_a_slope(0.05).pieces["c"].state == "fallen"


def test_a_car_exactly_at_its_limit_is_a_close_call_and_one_just_under_it_stays():
    assert car_on_a_slope(0).close
    assert car_on_a_slope(-0.1).verdict == "stands"


def test_a_ramp_exactly_at_its_limit_is_a_close_call():
    assert run(bridge("short", "tall", 100, 0, fixed=True), {}).close


def test_a_pillar_placed_just_past_its_limit_topples():
    steps = [{"tilt": atan(12 / 60) + 0.15, "toward": 45}, {"pillar": "p", "size": "tall", "at": [0, 0]}]
    assert run(steps, {}).pieces["p"].state == "fallen"


def test_a_long_beam_barely_off_balance_topples():
    post = {"block": "post", "size": [20, 20, 60], "at": [0, 0]}
    verdicts = [
        run([post, {"road": "r", "size": 380, "on": "post", "along": x}], {}).verdict for x in (9.8, 10.1)
    ]
    assert verdicts == ["stands", "collapses"]


@pytest.mark.parametrize(("height", "verdict"), [(30, "stands"), (100, "collapses"), (140, "collapses")])
def test_a_symmetric_but_top_heavy_ramp_rolls_over(height, verdict):
    """On two rims a road rocks about an axis radius / tan(slope) above them: 72 mm at this slope, or 36."""
    rise = 10 if height < 100 else 20
    load = {"block": "load", "size": [40, 14, height], "on": "r"}
    assert run([*bridge("short", 20 + rise, 120, 0, fixed=True), load], {}).verdict == verdict


@pytest.mark.parametrize("mass", [50, 1000])
def test_a_heavy_load_does_not_sink(mass):
    steps = [
        *bridge("short", "short", 60, 20, fixed=False),
        {"block": "load", "size": [40, 14, 20], "on": "r", "mass": mass},
    ]
    result = run([*steps, {"wait": 0.3}], {})
    assert result.verdict == "stands"
    assert result.pieces["load"].position[2] == pytest.approx(33, abs=0.1)


def test_a_jammed_heap_comes_to_rest():
    assert th.run(th.Scenario(random_highway(99))).verdict == "collapses"


def test_what_never_rests_has_no_verdict(monkeypatch):
    monkeypatch.setattr(rest, "LONGEST", 2.0)
    spinning = [{"pillar": "p", "size": "short", "on": "A1"}, {"car": "c", "at": [0, 0], "drop": 200}]
    with pytest.raises(th.SimulationError, match="step 2: it never came to rest: 'c'") as caught:
        th.run(th.Scenario(spinning), pieces={"wood.bounce": 1, "friction.car": 0})
    assert caught.value.result.verdict is None
    assert list(caught.value.result.pieces) == ["p"]


def test_a_blow_up_has_no_verdict(monkeypatch):
    monkeypatch.setattr(world.Engine, "speeds", lambda self: [math.nan] * len(self.rows))
    with pytest.raises(th.SimulationError, match="blew up"):
        th.run("chain-collapse")
