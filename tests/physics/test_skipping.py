"""Only what a step can disturb is simulated, and that changes no verdict."""

import pytest

import tokyo_highway as th
from benchmarks.inputs.structures import random_highway
from tokyo_highway.physics.engine import Engine
from tokyo_highway.play.run import run_to_verdict


@pytest.mark.parametrize("seed", range(30, 54))
def test_random_structures_get_the_same_verdict_either_way(seed):
    scenario = th.Scenario(random_highway(seed))
    assert th.run(scenario).verdict == run_to_verdict(scenario, skipping=False).verdict


def test_gentle_steps_that_stand_never_start_the_engine(monkeypatch):
    monkeypatch.setattr(Engine, "add", lambda *given: pytest.fail("a body was loaded"))
    assert th.run("city").verdict == "stands"


def test_a_falling_piece_wakes_what_it_hits_and_nothing_else():
    dominoes = [{"block": f"d{n}", "size": [5, 20, 50], "at": [30 * n - 100, 0]} for n in range(6)]
    far = {"pillar": "far", "size": "tall", "at": [0, 120]}
    result = th.run(th.Scenario([*dominoes, far, {"push": "d0", "speed": [200, 0, 0]}]))
    assert [(e.piece, e.by) for e in result.events] == [
        ("d0", None),
        *((f"d{n + 1}", f"d{n}") for n in range(5)),
    ]
    assert all(event.kind == "fell" for event in result.events)
    assert result.pieces["far"].moved == 0


def test_an_eliminated_counterweight_wakes_its_road():
    steps = [
        {"pillar": "post", "size": "short", "on": "A4"},
        {"road": "r", "size": "long", "on": "post", "along": 12, "hold": True},
        {"car": "c", "on": "r", "along": -65, "mass": 0.7},
        {"block": "hammer", "size": [4, 4, 4], "pose": {"position": [-75, 60, 29]}, "fixed": True},
    ]
    assert th.run(th.Scenario(steps[:3])).verdict == "stands"
    result = th.run(th.Scenario(steps))
    assert (result.pieces["c"].state, result.pieces["r"].state) == ("eliminated", "fallen")
