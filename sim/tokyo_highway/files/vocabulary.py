"""The keys of a step, typed so that an editor completes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

Number = float | str  # a string is a formula


class PoseTable(TypedDict, total=False):
    position: Sequence[Number]
    xyzw: Sequence[Number]


class Step(TypedDict, total=False):
    """One step, as in a file. It has exactly one of the keys from `pillar` to `push`."""

    pillar: str
    road: str
    car: str
    block: str
    remove: str
    wait: Number
    tilt: Number
    shake: Number
    push: str

    size: Number | Sequence[Number]
    at: Sequence[Number]
    on: str | Sequence[str]
    along: Number
    across: Number
    rotate: Number
    lap: Mapping[str, Number]
    against: str
    pose: PoseTable
    fixed: bool
    approach: Sequence[Number]
    mass: Number
    grip: Number
    drop: Number
    hold: bool
    toward: Number
    hz: Number
    seconds: Number
    speed: Sequence[Number]


_SEATING = ("on", "at", "along", "across", "rotate", "lap", "against", "pose")
_PLACING = (*_SEATING, "fixed", "approach", "mass", "grip", "drop", "hold")

# The key that says what a step does, and the keys that may go with it.
SCENARIO_STEPS: Mapping[str, tuple[str, ...]] = {
    "pillar": ("size", *_PLACING),
    "road": ("size", *_PLACING),
    "car": _PLACING,
    "block": ("size", *_PLACING),
    "remove": (),
    "wait": (),
    "tilt": ("toward",),
    "shake": ("hz", "seconds", "toward"),
    "push": ("speed",),
}
