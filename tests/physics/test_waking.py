"""The engine moves only what cannot bear the forces on it, and groups that are far apart one by one."""

import math

import pytest

import tokyo_highway as th
from tokyo_highway.physics.engine import Engine

GAP = 4.0  # mm between the road's side and the pillar beside it
BESIDE = (16 / 2 + GAP + 12 / 2) / math.sqrt(2)
DIAGONAL = [
    {"pillar": "a", "size": "short", "at": [-40, -40], "fixed": True},
    {"pillar": "b", "size": "short", "at": [40, 40], "fixed": True},
    {"pillar": "beside", "size": "tall", "at": [BESIDE, -BESIDE]},
    {"pillar": "aside", "size": "tall", "at": [-40, 40]},
    {"road": "r", "size": "long", "on": ["a", "b"]},
]


@pytest.mark.parametrize("slide", [GAP / 2, 2 * GAP])
def test_a_flicked_road_wakes_only_the_pillar_that_it_reaches(slide, monkeypatch):
    moved = set()
    set_mass = Engine.set_mass
    monkeypatch.setattr(
        Engine, "set_mass", lambda e, name, *rest: moved.add(name) or set_mass(e, name, *rest)
    )
    each_way = math.sqrt(2 * 0.4 * 9810 * slide / 2)  # friction stops it after v² / (2 μ g)
    result = th.run(th.Scenario([*DIAGONAL, {"push": "r", "speed": [each_way, -each_way, 0]}]))
    assert (result.pieces["beside"].moved > 0) == (slide > GAP)
    assert moved == ({"r", "beside"} if slide > GAP else {"r"})


@pytest.mark.parametrize(("board", "wakes"), [(0.8, False), (0.2, True)])
def test_a_support_wakes_only_if_it_cannot_bear_the_friction(board, wakes):
    """A heavy block drags its plate by 0.4 of its weight."""
    steps = [
        {"block": "plate", "size": [60, 60, 4], "at": [0, 0]},
        {"block": "b", "size": [20, 20, 4], "on": "plate", "mass": 50},
        {"push": "b", "speed": [200, 0, 0]},
    ]
    scenario = th.Scenario(steps, pieces={"friction.board": board})
    result, alone = th.run(scenario), th.run(scenario, skipping=False)
    assert ("plate" in result.recording.clips[-1].tracks) == wakes
    for name in ("plate", "b"):
        assert result.pieces[name].moved == pytest.approx(alone.pieces[name].moved, abs=0.1)


def test_a_group_that_cannot_be_reached_changes_nothing():
    """The heavy load needs many solver iterations, which the tower beside it must not get."""
    tower = [{"road": "r", "size": "long", "on": ["tall -400 -60", "tall -400 60"]}]
    heavy = [
        {"block": "pad", "size": [20, 20, 5], "at": [400, 0]},
        {"block": "weight", "size": [40, 40, 20], "on": "pad", "mass": 200},
    ]
    shake, board = {"shake": 0.3, "hz": 2, "seconds": 0.5}, {"board.length": 1000}
    alone, beside = (th.run(th.Scenario([*tower, *more, shake], pieces=board)) for more in ([], heavy))
    assert alone.verdict == "collapses" and alone.pieces["r"].position == beside.pieces["r"].position


def test_groups_that_meet_after_all_are_simulated_together():
    steps = [
        {"block": "a", "size": [20, 20, 5], "at": [-100, 0]},
        {"block": "b", "size": [20, 20, 5], "at": [50, 0]},
        {"push": "a", "speed": [1100, 0, 0]},  # enough for 176 mm
    ]
    for skipping in (True, False):
        assert th.run(th.Scenario(steps), skipping=skipping).pieces["b"].moved > 5
