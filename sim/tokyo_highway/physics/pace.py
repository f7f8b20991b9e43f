"""How long the next ticks are, and the iterations and inertias with which the solver can balance them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..model.position import Piece
from ..model.space import Vec, cross, degrees_between, dot, length

TICK = 0.001  # s; the longest while any piece that is awake still stands
DEBRIS_TICK = 0.003  # s; the longest once all have toppled or are sure to fall
SHORTEST_TICK = TICK / 32
LANDING_TICK = TICK / 8  # in which a rocking piece lands on its other edge
TICK_TRAVEL = 0.25  # mm that a standing piece may go in one tick
DEBRIS_TRAVEL = (0.4, 1.2)  # the same for debris: this share of the thinnest piece, and at most so many mm
READING = 0.004  # s between two readings
DEBRIS_READING = 0.016
MOST_TICKS = 10  # between two readings
ROCKING = 0.3  # radians a second; the landing of a slower piece need not be exact
ROCKING_TIME = 0.5  # s after such a landing, in which even debris gets the ticks of a standing piece

ITERATIONS = 50  # in a millisecond; with too few, friction acts as viscous drag
FEWEST_ITERATIONS = 20
DEBRIS_ITERATIONS = 10  # in a tick
LANDING_ITERATIONS = 300  # with few, the corner that is solved last takes the blow and spins a dropped piece
ALONE = 2.0  # times as many without statics, since the engine must then hold pieces at their limit by itself
LOAD = 8.0  # times its own mass, above which a piece's load needs more iterations

WEDGES = 4.5  # joints in a chain that are not parallel, above which it needs more iterations
MASS_SHARE = 1 / 60
INERTIA_SHARE = 1 / 25


class Pace(NamedTuple):
    tick: float  # s
    ticks: int  # until the next reading


def pace_for(
    standing_speed: float, speed: float, thinnest: float, only_falling: bool, landing: float
) -> Pace:
    """The pace for the speeds of the fastest standing piece and of any, and `seconds_until_flat`."""
    debris_travel = min(max(TICK_TRAVEL, DEBRIS_TRAVEL[0] * thinnest), DEBRIS_TRAVEL[1])
    rate = max(
        speed / debris_travel, standing_speed / TICK_TRAVEL, 1 / (DEBRIS_TICK if only_falling else TICK)
    )
    tick = max(1 / rate, SHORTEST_TICK)
    ticks = min(MOST_TICKS, round((DEBRIS_READING if only_falling else READING) / tick))
    if landing < 1.5 * ticks * tick:
        tick = min(tick, max(landing / 3, LANDING_TICK))
        ticks = max(1, min(ticks, int(landing / tick / 1.5)))
    return Pace(tick, ticks)


def seconds_until_flat(up: Vec, normal: Vec, spin: Vec) -> float:
    """How soon a rocking piece lands flat on a support with this normal. Infinity if it is not about to."""
    way = cross(up, normal)
    angle = length(way)
    closing = dot(spin, way) / angle if 0 < angle < 0.2 else 0.0
    return angle / closing if closing > ROCKING else math.inf


def iterations_for(tick: float, effort: float, alone: bool) -> int:
    """For standing pieces, whose loads need `effort` times the usual iterations."""
    return int(max(FEWEST_ITERATIONS, ITERATIONS * tick / TICK) * max(ALONE if alone else 1.0, effort))


def effort_for_wedges(pieces: Sequence[Piece]) -> float:
    """A force that turns at each joint, as in an arch, needs iterations by the square of those joints."""
    turns: dict[str, tuple[int, Vec]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.pose.position[2]):
        up, under = piece.pose.up, (turns[name] for name in piece.carriers if name in turns)
        turns[piece.id] = max((n + (degrees_between(up, other) > 2) for n, other in under), default=0), up
    return (max((n for n, _ in turns.values()), default=0) / WEDGES) ** 2


class Carried(NamedTuple):
    """All that lies on a piece, directly or not."""

    mass: float  # g
    inertia: float  # g·mm², about a level axis through that piece


def carried_by(pieces: Sequence[Piece]) -> dict[str, Carried]:
    """The load of each of these pieces that carries another of them.

    The solver passes a force through a piece only as quickly as the piece's inertia allows. So a piece gets
    at least a small share of its load's inertia, for as long as it carries it. Its weight stays what it is.
    """
    loads: dict[str, dict[str, Piece]] = defaultdict(dict)
    found = {}
    for piece in sorted(pieces, key=lambda piece: -piece.pose.position[2]):
        if load := loads[piece.id].values():
            z, radius = piece.pose.position[2], min(piece.shape.size[:2]) / 2
            inertias = (
                one.mass * ((one.pose.position[2] - z) ** 2 + one.shape.size[2] ** 2 / 12 + radius**2)
                for one in load
            )
            found[piece.id] = Carried(sum(one.mass for one in load), sum(inertias))
        for name in piece.carriers:
            loads[name] |= {piece.id: piece, **loads[piece.id]}
    return found
