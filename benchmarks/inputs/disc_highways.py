"""Seeded highways of the boxed edition: roads with round ends on stacks of loose discs."""

from __future__ import annotations

import math
import random

from .cases import Steps

BOXED = {"edition": "boxed"}


def stack(name: str, discs: int, at: list[float], offsets: list[tuple[float, float]] | None = None) -> Steps:
    """A stack whose top disc is called `name`. `offsets` has each upper disc's shift from the one below."""
    names = [*(f"{name}-{n}" for n in range(1, discs)), name]
    steps: Steps = [{"pillar": names[0], "size": "grey", "at": at}]
    for below, disc, (along, across) in zip(names, names[1:], offsets or [(0, 0)] * discs, strict=False):
        steps.append({"pillar": disc, "size": "grey", "on": below, "along": along, "across": across})
    return steps


def highway(seed: int, roads: int, sloppy: float = 1.0, name: str = "", y: float = 0.0) -> Steps:
    """An entrance and a chain of roads toward +x. `sloppy` scales every error; at 1 they are about 1 mm."""
    rng, x, discs, heading = random.Random(seed), 0.0, 1, 0.0

    def error(size: float) -> float:
        return round(rng.uniform(-size, size) * sloppy, 2)

    steps = [
        *stack(f"{name}p0", 1, [x, y]),
        {"road": f"{name}r0", "size": "long", "on": f"{name}p0", "down": 180 + error(10), "across": error(1)},
        {"car": f"{name}c0", "on": f"{name}r0"},
    ]
    for n in range(1, roads + 1):
        heading = rng.uniform(max(-40, heading - 70), min(40, heading + 70))
        span = rng.uniform(117, 122) + error(1)
        x, y = x + span * math.cos(math.radians(heading)), y + span * math.sin(math.radians(heading))
        change = rng.choice([-1, 1]) * (2 if rng.random() < 0.2 else 1)
        discs = discs + change if 1 <= discs + change <= 5 else discs - change
        steps += stack(f"{name}p{n}", discs, [x, y], [(error(0.4), error(0.4)) for _ in range(discs)])
        road, on = f"{name}r{n}", [f"{name}p{n - 1}", f"{name}p{n}"]
        steps.append({"road": road, "size": "long", "on": on, "along": error(1), "across": error(1.5)})
        if rng.random() < 0.7:
            steps.append(
                {"car": f"{name}c{n}", "on": road, "along": rng.uniform(-35, 35), "across": error(1)}
            )
    return steps
