"""Seeded structures, and the check of their slack against `run` with the shift really made."""

from __future__ import annotations

import math
import random
from typing import Any

import tokyo_highway as th
from tokyo_highway.statics.slack import slack_of

from .cases import Steps, at

ERROR = 0.3  # mm; PyBullet rounds a rim, and gives way up to 0.25 mm early
KINDS = ("pillar", "road", "car", "block")


def structure(seed: int) -> Steps:
    """A bridge with a tier, a cantilever, a ramp, or a bridge on stacks of discs. Most of them stand."""
    rng = random.Random(seed)
    kind, yaw = ("tier", "cantilever", "ramp", "discs")[seed % 4], rng.uniform(0, 180)
    span = rng.uniform(35, 60) if kind == "cantilever" else rng.uniform(80, 130)

    def near(most: float) -> float:
        return round(rng.uniform(-most, most), 2)

    steps: Steps = []
    for end, side in (("a", -0.5), ("b", 0.5)):
        rise = span * math.tan(math.radians(rng.uniform(5, 15))) if (kind, end) == ("ramp", "b") else 0.0
        size = 5 if kind == "discs" else 30 + rise
        steps.append(
            {"pillar": end, "size": size, "at": list(at(side * span, yaw)), "fixed": rng.random() < 0.3}
        )
        for n in range(3 if kind == "discs" else 0):
            below = steps[-1]["pillar"]
            steps.append(
                {"pillar": f"{end}{n}", "size": 5, "on": below, "along": near(1.5), "across": near(1.5)}
            )
    ends = ["a2", "b2"] if kind == "discs" else ["a", "b"]
    steps.append({"road": "r", "size": "long", "on": ends, "along": near(8), "across": near(1)})
    if kind == "tier":
        middle = near(30)
        for name, side in (("p", -25), ("q", 25)):
            steps.append(
                {"pillar": name, "size": "short", "on": "r", "along": middle + side, "across": near(4)}
            )
        steps.append({"road": "top", "size": "short", "on": ["p", "q"], "along": near(20), "across": near(3)})
    if kind == "cantilever":
        steps.append(
            {"pillar": "w", "size": "tall", "on": "r", "along": rng.uniform(35, 62), "across": near(2)}
        )
    on = "top" if kind == "tier" else "r"
    return [*steps, {"car": "c", "on": on, "along": near(22), "across": near(4)}]


def built(steps: Steps) -> th.RunResult:
    return th.run(th.Scenario(steps, eliminations=False))


def shifted(steps: Steps, exact: th.RunResult, piece: str, toward: float, mm: float) -> Steps:
    """The same steps, with one piece's `along` and `across` changed to move it `mm` toward a direction."""
    number = next(n for n, step in enumerate(steps) if piece in map(step.get, KINDS))
    step, pieces = steps[number], exact.recording.end.pieces
    on = step.get("on", ())
    x, y, z = (
        pieces[on].seat.forward if isinstance(on, str) else pieces[piece].seat.forward if on else (1, 0, 0)
    )
    along, across = at(mm, toward - math.degrees(math.atan2(y, x)))
    moved = {
        "along": step.get("along", 0) + along / math.sqrt(1 - z * z),
        "across": step.get("across", 0) + across,
    }
    return [*steps[:number], step | moved, *steps[number + 1 :]]


def measure(seed: int) -> dict[str, Any] | None:
    steps, rng = structure(seed), random.Random(seed)
    if (exact := built(steps)).verdict != "stands":
        return None
    slack = slack_of(exact.recording.end)
    assert slack

    def stands(piece: str, toward: float, mm: float) -> bool:
        changed = shifted(steps, exact, piece, toward, max(0.0, mm))
        # The hand holds the pieces to the end, so that only the finished structure is judged. A ramp is let
        # go, since it has rolled to its rest before anything is put on it.
        held = [step if step.get("fixed") else step | {"hold": True} for step in changed]
        try:
            return built(changed if exact.pieces["r"].tilt > 1 else held).verdict == "stands"
        except th.SimulationError:  # it never came to rest
            return False

    others = [(rng.choice(list(exact.pieces)), rng.uniform(0, 360)) for _ in range(4)]
    return {
        "under": stands(slack.piece, slack.toward, slack.mm - ERROR),
        "over": not stands(slack.piece, slack.toward, slack.mm + ERROR),
        "others": [stands(*other, slack.mm - ERROR) for other in others],
    }
