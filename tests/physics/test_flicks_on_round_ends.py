"""A flick of a road with round ends is watched only until statics proves where it has stopped."""

import math
import random

import pytest

import tokyo_highway as th
from tokyo_highway.geometry.ground import ground_of
from tokyo_highway.geometry.movement import judge
from tokyo_highway.model.actions import Push
from tokyo_highway.model.space import turn
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.play.simulation import simulate

GRAVITY = 9810.0


def highway(*heights):
    """Two stacks of discs, and a road from one to the other."""
    steps = []
    for n, height in enumerate(heights):
        steps.append({"pillar": f"p{n}-1", "size": "grey", "at": [105 * n, 0]})
        steps += [{"pillar": f"p{n}-{k + 1}", "size": "grey", "on": f"p{n}-{k}"} for k in range(1, height)]
    steps.append({"road": "r", "size": "long", "on": [f"p0-{heights[0]}", f"p1-{heights[1]}"]})
    return th.run(th.Scenario(steps, pieces={"edition": "boxed"}, eliminations=False)).recording.end


@pytest.mark.parametrize("speed", [100, 160])
def test_a_level_road_slides_as_far_as_friction_lets_it(speed):
    before = highway(2, 2)
    after, _, *_ = simulate(before, Push("r", (speed, 0, 0)), Watcher())
    slid = math.dist(before.pieces["r"].pose.position, after.pieces["r"].pose.position)
    assert slid == pytest.approx(speed**2 / (2 * before.box["friction.wood"] * GRAVITY), rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_a_flicked_ramp_ends_as_it_does_when_watched_by_time(seed):
    rng = random.Random(seed)
    before, speed, angle = highway(2, 3), 100 + 35 * seed, rng.uniform(0, math.tau)
    push = Push("r", (speed * math.cos(angle), speed * math.sin(angle), 0))
    quick, clip, *_ = simulate(before, push, Watcher())
    slow = simulate(before, push, Watcher(), skipping=False).position
    assert {n: p.state for n, p in quick.pieces.items()} == {n: p.state for n, p in slow.pieces.items()}
    if all(piece.upright for piece in slow.pieces.values()):
        assert math.dist(quick.pieces["r"].pose.position, slow.pieces["r"].pose.position) < 0.15
    if seed == 0:  # it stops within 0.05 s, and watching by time takes 0.25 s more
        assert clip.end - clip.start < 0.25


@pytest.mark.parametrize(("axis", "state"), [("forward", "standing"), ("left", "fallen")])
def test_a_road_that_comes_down_on_another_has_fallen_only_if_its_edge_has_moved_a_millimetre(axis, state):
    """Turned by 1.5°, its side moves 5 mm × 0.026 = 0.13 mm, and its end 57 mm × 0.026 = 1.5 mm."""
    position = highway(2, 2)
    road = position.pieces["r"]
    turned = road.at(road.pose.turned(turn(getattr(road.pose, axis), math.radians(1.5)), road.pose.position))
    under = road.changed(id="under", pose=turned.pose.shifted(turned.pose.up, -2.0))
    assert judge(turned, [under], {}, ground_of(position.box)) == state
