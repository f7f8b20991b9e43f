"""Seeded structures whose pieces touch at the side: walls, kerbs, slots, roofs, neighbours and ladders."""

from __future__ import annotations

import math
import random
from typing import Any

from tokyo_highway.model.space import Y, Z, compose, turn

from .cases import Steps, at, bridge

KINDS = ("wall", "kerb", "slot", "neighbours", "ladder", "bridge at a wall", "prop", "roof")


def side_contact(seed: int) -> Steps:
    rng, kind = random.Random(f"side {seed}"), KINDS[seed % len(KINDS)]
    yaw = rng.uniform(0, 360)

    def block(name: str, size: list[float], x: float, **more: Any) -> dict[str, Any]:
        return {"block": name, "size": size, "at": at(x, yaw), "rotate": yaw, **more}

    length, width, height = rng.uniform(10, 25), rng.uniform(10, 25), rng.uniform(10, 70)
    subject = block("s", [length, width, height], 0)
    if seed // len(KINDS) % 2 and kind != "roof":
        subject = {"pillar": "s", "size": height, "diameter": length, "at": [0, 0]}
    gap = rng.choice([0, 0, rng.uniform(0.1, 0.6)])
    beside = length / 2 + gap + 10
    if kind in ("wall", "kerb"):
        rise = rng.uniform(20, 80) if kind == "wall" else rng.uniform(1, 4)
        return [block("w", [20, 80, rise], beside, fixed=True), subject]
    if kind == "slot":
        walls = [block(f"w{n}", [20, 80, 40], n * (beside + 0.05), fixed=True) for n in (-1, 1)]
        return [*walls, subject]
    if kind == "neighbours":
        return [block("n", [20, rng.uniform(15, 40), rng.uniform(10, 60)], beside), subject]
    if kind == "roof":
        roof = {
            "block": "roof",
            "size": [60, 60, 5],
            "fixed": True,
            "pose": {"position": [0, 0, height + 2.6 + gap]},
        }
        return [subject, roof]
    if kind == "bridge at a wall":
        size = rng.choice(["short", "medium", "tall"])
        return [*bridge(size, size, 100, yaw, fixed=False), block("w", [20, 80, 90], 85 + gap, fixed=True)]
    # A road leans with its upper end on a glued wall, or on a free and heavy block.
    slope = math.radians(rng.uniform(60, 78))
    centre = [
        *at(-50 * math.cos(slope) - 1.5 * math.sin(slope), yaw),
        50 * math.sin(slope) + 1.5 * math.cos(slope),
    ]
    xyzw = compose(turn(Z, math.radians(yaw)), turn(Y, -slope))
    road = {"road": "s", "size": 100, "pose": {"position": centre, "xyzw": list(xyzw)}}
    return [block("w", [40, 50, 110], 20, fixed=kind == "ladder"), road]
