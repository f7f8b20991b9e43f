"""Seeded random highways, with tiers, ramps, cantilevers, cars and mishaps. About half of them fail."""

from __future__ import annotations

import random
from typing import Any

import tokyo_highway as th

from .cases import Steps, at

SIZES = ("short", "medium", "tall")


def random_highway(seed: int) -> Steps:
    rng = random.Random(seed)
    steps: Steps = []
    roads: list[tuple[str, float]] = []  # with their half lengths
    loose: list[str] = []

    def near(value: float) -> float:
        return round(rng.uniform(-value, value), 1)

    for n, x in enumerate(rng.sample([-85, 0, 85], rng.randint(1, 2))):
        size, yaw, span = rng.choice(SIZES), 90 + near(25), rng.choice([50, 90, 120])
        for end, side in (("a", -0.5), ("b", 0.5)):
            dx, dy = at(side * span, yaw)
            height = size if rng.random() < 0.8 else rng.choice(SIZES)
            spot = [round(x + dx, 1), round(dy, 1)]
            steps.append({"pillar": f"{n}{end}", "size": height, "at": spot, "fixed": rng.random() < 0.3})
            loose += [] if steps[-1]["fixed"] else [f"{n}{end}"]
        below, half = f"r{n}", 75.0
        steps.append(
            {"road": below, "size": "long", "on": [f"{n}a", f"{n}b"], "along": near(10), "across": near(3)}
        )
        roads.append((below, half))
        for tier in range(rng.choice([0, 1, 1, 2])):
            middle, apart, size = near(half - 40), rng.choice([15, 25, 32]), rng.choice(SIZES[:2])
            on = [f"{size} {below} {middle + side * apart:.1f}" for side in (-1, 1)]
            below, half = f"r{n}-{tier}", 50.0
            steps.append({"road": below, "size": "short", "on": on, "along": near(12), "across": near(3)})
            roads.append((below, half))

    for n in range(rng.randint(1, 3)):
        road, half = rng.choice(roads)
        extra: dict[str, Any] = (
            {"car": f"c{n}"} if rng.random() < 0.6 else {"pillar": f"w{n}", "size": "medium"}
        )
        steps.append({**extra, "on": road, "along": near(half - 8), "across": near(3)})

    mishaps: list[dict[str, Any]] = [
        {"remove": rng.choice(loose or [roads[-1][0]])},
        {"push": rng.choice(roads)[0], "speed": [near(150), near(150), 0]},
        {"block": "dropped", "size": [12, 12, 12], "on": roads[-1][0], "along": near(40), "drop": 15},
        {
            "block": "ram",
            "size": [10, 10, 15],
            "at": [near(100), near(60)],
            "approach": [near(40), near(40), 0],
        },
        {"tilt": round(rng.uniform(1, 9), 1), "toward": near(180)},
    ]
    return steps + ([rng.choice(mishaps)] if rng.random() < 0.6 else [])


def cities(count: int) -> th.Scenario:
    """Copies of the city's four stacks, on a board that has room for ten."""
    city = th.load("city").steps
    steps: Steps = []
    for n in range(count):
        for step in city:
            copy = {key: f"{n}{v}" if key in ("pillar", "road", "car") else v for key, v in step.items()}
            if "on" in step:
                on = step["on"]
                copy["on"] = f"{n}{on}" if isinstance(on, str) else [f"{n}{name}" for name in on]
            if "at" in step:
                copy["at"] = [step["at"][0] + 400 * (n % 2 - 0.5), step["at"][1] + 190 * (n // 2 - 2)]
            steps.append(copy)
    return th.Scenario(steps, pieces={"board.length": 800, "board.width": 1000})


def chain_of_roads(count: int, rise: float = 10.0) -> th.Scenario:
    """About `count` pieces that all hang together: roads from pillar to pillar, winding over the table.

    Every other pillar is higher by `rise`, which makes the roads ramps.
    """
    steps: Steps = []
    for n in range((count + 1) // 2):
        row, column = divmod(n, 11)
        x = 350 + 142 * (10 - column if row % 2 else column)
        steps.append(
            {"pillar": f"p{n}", "size": 20 + rise * (n % 2), "diameter": 30, "at": [x, 142 * row - 1400]}
        )
        steps += [{"road": f"r{n}", "size": 124, "on": [f"p{n - 1}", f"p{n}"]}] * (n > 0)
    return th.Scenario(steps)


def wall(count: int) -> th.Scenario:
    """A wall of up to four courses, in which each block lies across two."""
    longest = (count + 6) // 4
    steps: Steps = [
        {"block": f"0-{n}", "size": [20, 20, 8], "at": [22 * (n - longest / 2), 400]} for n in range(longest)
    ]
    for course in range(1, 4):
        for n in range(longest - course):
            below = [f"{course - 1}-{n}", f"{course - 1}-{n + 1}"]
            steps.append({"block": f"{course}-{n}", "size": [20, 20, 8], "on": below})
    return th.Scenario(steps)
