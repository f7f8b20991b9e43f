"""The forces between pieces that touch. They are worked out only when a user asks for them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .position import Position
from .space import Vec


class ContactForce(NamedTuple):
    """The whole force on `piece` in one contact, in g·mm/s² and the board's axes."""

    piece: str
    on: str
    point: Vec  # the centre of pressure
    normal: Vec  # a unit vector from `on` to `piece`
    load: float  # along the normal
    friction: Vec
    coefficient: float  # of static friction


class ForceSample(NamedTuple):
    """The forces at a moment, or their means over the `duration` that ends then."""

    time: float
    duration: float
    source: Literal["pybullet", "statics"]
    forces: tuple[ContactForce, ...]


class MeasuredAction(NamedTuple):
    """The forces in the engine while one action was simulated, and the position after it."""

    samples: tuple[ForceSample, ...]
    after: Position
