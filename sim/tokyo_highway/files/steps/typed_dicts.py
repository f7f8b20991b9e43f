"""Type hints for steps and turns that are written in Python, so that an editor completes their keys.

Type checkers cannot read the declarations in `kinds.py`. A test keeps the two in agreement.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

Number = float | str  # a string is a formula


class PoseTable(TypedDict, total=False):
    position: Sequence[Number]
    xyzw: Sequence[Number]


class AskewTable(TypedDict, total=False):
    askew: Number
    toward: Number


class LeanTable(TypedDict, total=False):
    against: str
    angle: Number
    toward: Number


class Seen(TypedDict, total=False):
    """What was seen at the table in a turn or a step. A key that is left out says nothing."""

    fell: Sequence[str]
    eliminated: Sequence[str]
    slid: Mapping[str, PoseTable] | Sequence[str]


class Step(TypedDict, total=False):
    """One step, as in a file. It has exactly one of the keys from `pillar` to `exit`."""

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
    to: Sequence[Number]
    exit: Number | Sequence[Number]

    size: Number | Sequence[Number]
    at: Sequence[Number]
    on: str | Sequence[str]
    along: Number
    across: Number
    rotate: Number
    lap: Mapping[str, Number]
    against: str
    pose: PoseTable
    lean: LeanTable
    mesh: str
    fixed: bool
    approach: Sequence[Number]
    mass: Number
    density: Number
    diameter: Number
    foot: AskewTable
    top: AskewTable
    down: Number
    bow: Number
    twist: Number
    grip: Number
    drop: Number
    hold: bool
    toward: Number
    hz: Number
    seconds: Number
    speed: Sequence[Number]
    spin: Sequence[Number]
    inertia: Sequence[Number]
    after: str | int
    discs: Number
    junction: bool
    cars: Number | Sequence[Number]
    expect: Seen


class Turn(TypedDict, total=False):
    """One turn of a game record."""

    player: str
    steps: Sequence[Step]
    expect: Seen
    open: bool
