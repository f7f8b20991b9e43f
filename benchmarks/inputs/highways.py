"""Seeded highways and ramps of the pegboard edition, of perfect and of hand-sawn pieces."""

from __future__ import annotations

import math
import random
from collections.abc import Callable

import numpy as np

import tokyo_highway as th
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.files.steps.writer import action_steps
from tokyo_highway.model.position import Position
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.physics.step import set_down
from tokyo_highway.play.wood_errors import DRAWS, with_wood_errors
from tokyo_highway.statics.island import Load, islands
from tokyo_highway.statics.settle import settle

from .cases import Steps, at, bridge

LOADS = ("bare", "car", "block", "post", "tier", "end on a top", "discs", "edge across a top")


def by_statics(steps: Steps) -> tuple[bool, Position]:
    """Whether each step balances, with no allowance; and the position with every piece on its seat."""
    scenario = th.Scenario(steps, eliminations=False)
    planned = resolve_scenario(scenario, scenario.settings)
    position, verdicts = Position(planned.box), []
    for action in (action for move in planned.moves for action in move.actions):
        position, near = set_down(position, action, Watcher())
        verdicts += [
            settle(island, Load(position.down), swings=False).rests for island in islands(position, near)
        ]
    return all(verdicts), position


def highway(seed: int) -> Steps:
    """A ramp, a cantilever or up to three tiers. Every other one is built very near its limit."""
    rng = random.Random(seed)
    near, kind = seed % 2 == 0, ("tiers", "cantilever", "tiers", "cantilever", "ramp")[seed // 2 % 5]
    yaw, fixed, size = rng.uniform(0, 180), rng.random() < 0.4, rng.choice(["short", "medium", "tall"])
    if kind == "ramp":
        car = rng.random() < 0.5
        slope = (16.7 if car else 21.8) + rng.uniform(-1.2, 0.6) if near else rng.uniform(4, 14)
        ramp = bridge("short", f"{20 + 100 * math.tan(math.radians(slope)):.2f}", 100, yaw, fixed)
        return ramp + [{"car": "c", "on": "r", "along": rng.uniform(-30, 30)}] * car
    steps = bridge(
        size, size, rng.uniform(25, 45) if kind == "cantilever" else rng.uniform(80, 125), yaw, fixed
    )
    build: Callable[[float], Steps]
    if kind == "cantilever":
        steps += [{"car": "c", "on": "r", "along": rng.uniform(-40, 0)}] * (rng.random() < 0.5)
        load = {"pillar": "load", "size": "tall", "on": "r", "across": rng.uniform(-1.5, 1.5)}
        build, low, high, hair = (lambda x: [*steps, {**load, "along": x}]), 20.0, 69.0, 2.0
    else:
        below = "r"
        for tier in range(rng.choice([1, 1, 2])):
            size, middle, apart = rng.choice(["short", "medium"]), rng.uniform(-8, 8), rng.uniform(20, 32)
            on = [f"{size} {below} {middle + side * apart:.1f}" for side in (-1, 1)]
            below = f"t{tier}"
            steps.append({"road": below, "size": "short", "on": on, "along": rng.uniform(-10, 10)})
        build, low, high, hair = (lambda x: [*steps[:-1], {**steps[-1], "across": x}]), 0.0, 8.0, 1.0
    start = low
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if by_statics(build(middle))[0] else (low, middle)
    return build(low + hair * rng.uniform(-1, 0.5) if near else start + (low - start) * rng.uniform(0, 0.6))


def imperfect_highway(seed: int) -> Steps:
    """One of the random highways, with every pillar and road drawn from the `hand-sawn` preset."""
    scenario, rng = th.Scenario(highway(seed), tolerance={"preset": "hand-sawn"}), np.random.default_rng(seed)
    plan = resolve_scenario(scenario, scenario.settings)
    actions = [action for move in plan.moves for action in move.actions]
    draws = rng.standard_normal((len(actions), DRAWS)).tolist()
    empty = Position(plan.box)
    return action_steps(
        [with_wood_errors(empty, a, plan.tolerance, d) for a, d in zip(actions, draws, strict=True)], plan.box
    )


def ramp(seed: int) -> tuple[th.Scenario, float]:
    """A ramp of 1° to 15° on fixed or free pillars, and a direction. Every third one is nearly lengthwise."""
    rng, load = random.Random(seed), LOADS[seed % len(LOADS)]
    yaw, span, fixed = rng.uniform(0, 360), rng.uniform(70, 125), rng.random() < 0.35
    slope = rng.uniform(1, 5 if load in ("post", "tier") else 15)
    low = rng.choice([20, 20, 40])
    high = low + span * math.tan(math.radians(slope))
    steps: Steps = [
        {"pillar": "a", "size": low, "at": at(-span / 2, yaw), "fixed": fixed},
        {"pillar": "b", "size": round(high, 2), "at": at(span / 2, yaw), "fixed": fixed},
    ]
    road = {"road": "r", "size": "long", "on": ["a", "b"], "across": rng.uniform(-0.8, 0.8)}
    pieces, along = {}, rng.uniform(-25, 25)
    if load == "discs":
        count, pieces = rng.randint(1, 4), {"pillar.diameter": 22, "road.width": 10, "road.thickness": 2}
        steps = [
            {"pillar": f"{name}{n}", "size": 10, **({"on": f"{name}{n - 1}"} if n else {"at": at(x, yaw)})}
            for name, x, height in (("a", -48, count), ("b", 48, count + 1))
            for n in range(height)
        ]
        road |= {"size": 114, "on": [f"a{count - 1}", f"b{count}"]}
    elif load == "end on a top":
        road |= {"lap": {"a": rng.uniform(3, 9)}}
    elif load == "edge across a top":
        road |= {"rotate": rng.choice([-1, 1]) * math.degrees(rng.uniform(4, 7) / (span / 2))}
    extra: dict[str, Steps] = {
        "car": [{"car": "c", "on": "r", "along": along, "across": rng.uniform(-2, 2)}],
        "block": [{"block": "k", "size": [20, 12, rng.uniform(5, 20)], "on": "r", "along": along}],
        "post": [{"pillar": "p", "size": rng.choice(["short", "medium"]), "on": "r", "along": along}],
        "tier": [{"road": "t", "size": "short", "on": ["short r -25", "short r 25"]}],
    }
    toward = yaw + (rng.choice([0, 180]) + rng.uniform(-15, 15) if seed % 3 == 0 else rng.uniform(0, 360))
    return th.Scenario([*steps, road, *extra.get(load, [])], pieces=pieces), round(toward % 360, 1)
