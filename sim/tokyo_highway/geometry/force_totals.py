"""Adds up the forces at single points into one force for each contact, for statics and the engine."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..model.forces import ContactForce
from ..model.space import ZERO, Vec, add, dot, length, scale, unit

SAME_SIDE = math.cos(math.radians(30))  # two points whose normals differ by more are two contacts


@dataclass
class _Sum:
    side: Vec
    coefficient: float
    load: float = 0.0
    pressing: Vec = ZERO
    moment: Vec = ZERO  # each point times its load
    friction: Vec = ZERO


@dataclass
class ForceTotals:
    """Adds up the forces at single points into one force for each contact."""

    _sums: dict[tuple[str, str], list[_Sum]] = field(default_factory=dict)

    def add(self, force: ContactForce, weight: float = 1.0) -> None:
        if force.piece > force.on:
            force = _reaction(force)
        sums = self._sums.setdefault((force.piece, force.on), [])
        total = next((one for one in sums if dot(one.side, force.normal) > SAME_SIDE), None)
        if total is None:
            sums.append(total := _Sum(force.normal, force.coefficient))
        load = force.load * weight
        total.load += load
        total.pressing = add(total.pressing, force.normal, load)
        total.moment = add(total.moment, force.point, load)
        total.friction = add(total.friction, force.friction, weight)

    def contacts(self, weight: float = 1.0) -> Iterator[ContactForce]:
        """Each contact that bears a load, as the force on the upper piece, divided by `weight`."""
        for (piece, on), sums in self._sums.items():
            for total in (one for one in sums if one.load > 0):
                point, friction = scale(total.moment, 1 / total.load), scale(total.friction, 1 / weight)
                load = length(total.pressing) / weight
                force = ContactForce(
                    piece, on, point, unit(total.pressing), load, friction, total.coefficient
                )
                on_ground = piece.startswith(" ") or on.startswith(" ")
                is_below = piece.startswith(" ") if on_ground else force.normal[2] < -0.1
                yield _reaction(force) if is_below else force


def _reaction(force: ContactForce) -> ContactForce:
    return force._replace(
        piece=force.on, on=force.piece, normal=scale(force.normal, -1), friction=scale(force.friction, -1)
    )
