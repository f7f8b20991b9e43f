"""Statics for roads that rest on a round end: the lever rule, slack, margins and odds."""

import math
import random

import pytest

import tokyo_highway as th
from benchmarks.inputs.boxed_cases import DISC, LENGTH, entrance, ramp
from benchmarks.inputs.disc_highways import BOXED, highway, stack
from tokyo_highway.geometry.seats import seated
from tokyo_highway.model.actions import Place
from tokyo_highway.model.frozen import FrozenMap
from tokyo_highway.model.position import Position
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.physics.step import set_down
from tokyo_highway.statics.slack import slack_of
from tokyo_highway.statics.verdict import likely_stands
from tokyo_highway.studies.stability.trials import trials_of


def boxed(steps):
    return th.Scenario(steps, pieces=BOXED, eliminations=False)


@pytest.mark.parametrize(("lap", "close"), [(0.2, True), (3.0, False)])
def test_a_road_on_a_sliver_of_a_top_is_a_close_call(lap, close):
    *pillars, road = ramp(DISC, 20)
    result = th.run(boxed([*pillars, road | {"lap": {"b": lap}}]))
    assert (result.verdict, result.close) == ("stands", close)


def test_the_slack_of_an_entrance_is_its_lap():
    disc, road = entrance(40)
    slack = slack_of(th.run(boxed([disc, road | {"lap": {"a": 2.0}}])).recording.end)
    assert slack.piece == "r"
    assert slack.mm == pytest.approx(2.0, abs=0.15)


@pytest.mark.parametrize("yaw", [0, 130])
def test_a_ramp_stands_with_less_than_its_slack_and_not_with_more(yaw):
    *pillars, road = ramp(DISC, yaw)
    road = {key: value for key, value in road.items() if key != "lap"}
    slack = slack_of(th.run(boxed([*pillars, road])).recording.end)
    assert slack.piece == "r"

    def verdict(mm):
        way = math.radians(slack.toward - yaw)
        shifted = road | {"along": mm * math.cos(way), "across": mm * math.sin(way)}
        return th.run(boxed([*pillars, shifted])).verdict

    assert (verdict(slack.mm - 0.7), verdict(slack.mm + 0.3)) == ("stands", "collapses")


def test_the_margin_of_a_long_highway_is_that_of_the_car_on_its_steepest_road():
    steps = [step for step in highway(3, 6, sloppy=0) if "car" not in step]
    found = th.margin(boxed([*steps, *({"car": f"c{n}", "on": f"r{n}"} for n in range(7))]))
    roads = (piece for piece in found.built.recording.end.pieces.values() if piece.kind == "road")
    steepest = max(math.acos(road.pose.up[2]) for road in roads)
    assert found.tilt == pytest.approx(math.degrees(math.atan(0.3) - steepest), abs=0.2)


def test_a_game_s_poses_become_seats_on_the_same_spots():
    scenario = th.replay("boxed-two", until=6).scenario()
    exact = th.run(scenario).recording
    plan = trials_of(scenario, scenario.settings, {}, exact, 0).plan
    lying = {}
    for place in (move.actions[0] for move in plan.moves):
        lying[place.id] = piece = seated(Position(plan.box, FrozenMap(lying)), place)
        assert place.pose is None
        assert math.dist(piece.pose.position, exact.end.pieces[place.id].pose.position) < 0.3


def test_the_odds_of_a_game_follow_errors_in_the_discs():
    """No error in height can bring down a ramp whose supports are a whole disc apart."""
    errors = {"placement": 0, "rotate": 0, "height": 0.5, "diameter": 0.2}
    found = th.odds("boxed-two", until=4, trials=5, tolerance=errors)
    assert (found.stands, found.crashed, found.in_engine) == (1.0, 0, 0)
    assert "after turn 4" in found.title


def test_only_a_game_has_turns_for_its_odds():
    with pytest.raises(th.InputError, match="only a game record has turns"):
        th.odds("tower", until=2)


def furthest_shift(seed):
    """A ramp between two stacks, shifted in a random direction as far as it is no close call."""
    rng = random.Random(seed)
    stacks = [*stack("a", 1, [0, 0]), *stack("b", rng.choice([2, 2, 3, 4]), [rng.uniform(114, 124), 0])]
    start, way, turn = th.run(boxed(stacks)).recording.end, rng.uniform(0, math.tau), rng.uniform(-3, 3)
    low, high = 0.0, 16.0

    def shift(mm):
        return {"along": mm * math.cos(way), "across": mm * math.sin(way), "rotate": turn}

    for _ in range(10):
        place = Place("r", start.box.road(LENGTH), on=("a", "b"), **shift(middle := (low + high) / 2))
        laid, near = set_down(start, place, Watcher())
        low, high = (middle, high) if likely_stands(laid, near) else (low, middle)
    return [
        *stacks,
        {"road": "r", "size": "long", "on": ["a", "b"], **shift(low - 0.15)},
    ]  # PyBullet rounds both edges


@pytest.mark.parametrize("seed", range(4))
def test_the_furthest_shift_that_is_no_close_call_stands_in_pybullet_alone(seed):
    assert th.run(boxed(furthest_shift(seed)), skipping=False).verdict == "stands"
