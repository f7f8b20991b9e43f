"""The time of builds, margins, odds and collapses against tuned MuJoCo."""

from __future__ import annotations

import math
import random
import statistics
from collections.abc import Callable
from functools import partial

import tokyo_highway as th

from .. import peer
from ..harness import SPEED, Options, figure, medians, table
from ..inputs.cases import Steps, at

TRIALS = 40
Jobs = tuple[Callable[[], object], Callable[[], object]]  # ours, and MuJoCo's


def three_tiers(seed: int) -> tuple[Steps, float]:
    """A tower on free pillars, and the direction in which it tips most easily."""
    rng = random.Random(seed)
    yaw, span = rng.uniform(0, 180), rng.uniform(100, 125)
    steps: Steps = [
        {"pillar": name, "size": "tall", "at": at(side * span / 2, yaw)}
        for name, side in (("a", -1), ("b", 1))
    ]
    steps.append({"road": "low", "size": "long", "on": ["a", "b"]})
    for name, road, below, pillar, apart in (
        ("mid", "long", "low", "medium", 40),
        ("top", "short", "mid", "short", 30),
    ):
        middle = rng.uniform(-5, 5)
        on = [f"{pillar} {below} {middle + side * apart:.1f}" for side in (-1, 1)]
        steps.append({"road": name, "size": road, "on": on})
    return [*steps, {"car": "c", "on": "top", "along": rng.uniform(-15, 15)}], yaw + 90


def loaded_ramp(seed: int, name: str = "r", y: float = 0.0) -> Steps:
    """A ramp of 6° to 13° with a car on it, on pillars that are fixed for every other seed."""
    rng = random.Random(f"{seed} {name}")
    yaw, span = rng.uniform(-20, 20), rng.uniform(95, 125)
    rise = span * math.tan(math.radians(rng.uniform(6, 13)))
    steps: Steps = []
    for end, side, height in (("a", -1, 20), ("b", 1, 20 + rise)):
        x, dy = at(side * span / 2, yaw)
        steps.append(
            {"pillar": name + end, "size": round(height, 1), "at": [x, y + dy], "fixed": seed % 2 == 1}
        )
    steps.append({"road": name, "size": "long", "on": [f"{name}a", f"{name}b"]})
    return [*steps, {"car": f"{name}-car", "on": name, "along": rng.uniform(-35, 35)}]


def two_ramps(seed: int) -> th.Scenario:
    return th.Scenario([*loaded_ramp(seed, "r", 60), *loaded_ramp(seed, "s", -60)])


def collapse(seed: int) -> Jobs:
    steps, toward = three_tiers(seed)
    tilt = 6 + seed % 4 * 2
    scenario = th.Scenario([*steps, {"tilt": tilt, "toward": toward}])
    model = peer.model_for(th.run(th.Scenario(steps)).recording.end)

    def ours() -> None:
        assert th.run(scenario).verdict == "collapses"

    return ours, partial(peer.tilt_and_hold, model, tilt, toward, 1.0, 1.0)


def build(scenario: th.Scenario) -> Jobs:
    models = peer.prepare(th.run(scenario).recording.end)

    def ours() -> None:
        assert th.run(scenario).verdict == "stands"

    return ours, partial(peer.build, models)


def margin(seed: int) -> Jobs:
    scenario, toward = th.Scenario(loaded_ramp(seed)), random.Random(seed).uniform(0, 360)
    model = peer.model_for(th.run(scenario).recording.end)
    return partial(th.margin, scenario, toward=toward), partial(peer.bisect_tilt, model, toward)


def odds(seed: int) -> Jobs:
    scenario = two_ramps(seed)
    models = peer.prepare(th.run(scenario).recording.end)
    return partial(th.odds, scenario, trials=TRIALS, seed=seed), lambda: [
        peer.build(models) for _ in range(TRIALS)
    ]


JOBS = {
    "The 40 level pieces of `city`, built": (lambda _: build(th.load("city")), "0.1 s for each step"),
    "Three tiers built, and tilted until they fall, to the verdict at rest": (
        collapse,
        "a tilt over 1 s, and 1 s more",
    ),
    "Two ramps with cars, built": (lambda seed: build(two_ramps(seed)), "0.1 s for each step"),
    "A loaded ramp built, and its margin in one direction": (margin, "seven bisections of 2 s"),
    f"Odds of those two ramps, {TRIALS} trials": (odds, "0.1 s for each step of each trial"),
}


@figure(SPEED)
def against_mujoco(options: Options) -> str:
    rows = []
    for name, (prepare, theirs) in JOBS.items():
        times = [medians(*prepare(seed), rounds=1) for seed in range(options.count(8))]
        ours, mujoco = (statistics.mean(side) for side in zip(*times, strict=True))
        ratios = [peer_time / own for own, peer_time in times]
        speed = f"{mujoco / ours:.1f}× ({min(ratios):.1f}× to {max(ratios):.1f}×)"
        rows.append((name, theirs, f"{1000 * ours:.0f} ms", speed))
    return table(("Job", "What MuJoCo simulates", "Our time", "Our speed against MuJoCo's"), rows)
