"""The keys of a step, typed so that an editor completes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

Number = float | str  # a string is a formula


class PoseTable(TypedDict, total=False):
    position: Sequence[Number]
    xyzw: Sequence[Number]


class Seen(TypedDict, total=False):
    """What was seen at the table in a turn or a step. A key that is left out says nothing."""

    fell: Sequence[str]
    eliminated: Sequence[str]
    slid: Mapping[str, PoseTable] | Sequence[str]


class Step(TypedDict, total=False):
    """One step, as in a file. It has exactly one of the keys from `pillar` to `touched`."""

    pillar: str
    road: str
    car: str
    block: str
    remove: str
    wait: Number
    tilt: Number
    shake: Number
    push: str
    stuck: bool | str
    knocked: Sequence[str]
    touched: str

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
    expect: Seen


class Turn(TypedDict, total=False):
    player: str
    steps: Sequence[Step]
    expect: Seen
    open: bool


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

NOT_IN_GAMES = ("block", "approach", "pose", "fixed", "drop", "hold", "remove", "tilt")
GAME_STEPS: Mapping[str, tuple[str, ...]] = {
    verb: (*(key for key in keys if key not in NOT_IN_GAMES), "expect")
    for verb, keys in {**SCENARIO_STEPS, "stuck": (), "knocked": (), "touched": ()}.items()
    if verb not in NOT_IN_GAMES
}
