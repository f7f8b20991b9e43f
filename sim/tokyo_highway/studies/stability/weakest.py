"""What gives way first when the table tilts: by statics with each jump simulated, or in PyBullet alone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

from ...geometry import gaps
from ...model.errors import SimulationError
from ...model.frozen import FrozenMap
from ...model.position import Position
from ...model.results.stability import FailureMode
from ...physics.tilt_trial import try_tilt
from ...play.handover import Jumps
from ...statics import margin as statics
from ...statics.island import Island, islands

PRECISION = 0.15  # degrees
OVERSHOOT = 2.0  # degrees by which the table has usually gone on when something is seen to give
FIRST_TRY = 26.0  # degrees
BETWEEN = 1.09  # a limit that lies between two of eight directions shows in them as up to this much higher


def weakest(
    position: Position,
    toward: float | None = None,
    engine: str = "auto",
    ceiling: float = 90.0,
    precision: float = statics.PRECISION,
    seeds: Iterable[str] | None = None,
) -> tuple[FailureMode | None, list[str]]:
    """The failure at the least tilt, or None if none is below `ceiling`; and why PyBullet was needed.

    `precision` is that of statics, in degrees. With `seeds`, only the islands of those pieces count.
    """
    best: FailureMode | None = None
    jumps = Jumps()
    try:
        for island in islands(position, seeds):
            below = min(ceiling, tilt_of(best))
            if engine != "pybullet":
                best = statics.margin_of(island, toward, below - precision / 2, jumps, precision) or best
            elif toward is None:
                best = _worst_in_engine(_only(position, island), below) or best
            else:
                best = _in_engine(_only(position, island), toward, below) or best
    except SimulationError as error:
        raise SimulationError(f"no margin was found, because while the table was tilted {error}") from None
    return best, [reason for tilt, reason in sorted(jumps.reasons)[:1] if tilt < tilt_of(best) + 1]


def tilt_of(failure: FailureMode | None) -> float:
    return round(failure.tilt, 2) if failure else 90.0


def _only(position: Position, island: Island) -> Position:
    """The position with only this island and the fixed pieces near it."""
    fixed = (piece for piece in position.pieces.values() if piece.present and not piece.free)
    near = [
        piece for piece in fixed if any(gaps.bounds_meet(piece.bounds, p.bounds, 5) for p in island.pieces)
    ]
    return replace(position, pieces=FrozenMap({piece.id: piece for piece in (*near, *island.pieces)}))


def _in_engine(
    position: Position, direction: float, below: float = 90.0, precision: float = PRECISION
) -> FailureMode | None:
    """How it gives way in one direction, by halving the range of tilts. None if it survives `below`."""
    failure, low = try_tilt(position, min(below, FIRST_TRY), direction), 0.0
    if not failure and below > FIRST_TRY:
        failure, low = try_tilt(position, below, direction), FIRST_TRY
    if not failure:
        return None
    step = OVERSHOOT if failure.tilt < min(below, FIRST_TRY) - 0.01 else 2 * precision
    while failure.tilt - low > precision:
        angle = max((low + failure.tilt) / 2, failure.tilt - step)
        step *= 2
        if found := try_tilt(position, angle, direction):
            failure = found
        else:
            low = angle
    return replace(failure, tilt=(low + failure.tilt) / 2)


def _worst_in_engine(position: Position, below: float = 90.0) -> FailureMode | None:
    """Try eight directions, then close in around the weakest."""
    roads = (piece for piece in position.pieces.values() if piece.free and piece.kind == "road")
    first = next((_across(road.pose.left) for road in roads), 0.0)
    found: list[FailureMode] = []
    for turn in (0, 180, 90, 270, 45, 135, 225, 315):
        least = min([below, *(failure.tilt for failure in found)])
        ceiling = min(90.0, least * BETWEEN + PRECISION)
        if failure := _in_engine(position, (first + turn) % 360, ceiling, 2 * PRECISION):
            found.append(failure)
    if not found:
        return None
    found.sort(key=lambda failure: failure.tilt)
    best = _in_engine(position, found[0].toward, found[0].tilt + PRECISION) or found[0]
    for candidate in [failure for failure in found if failure.tilt < found[0].tilt * BETWEEN][:3]:
        centre = candidate.toward
        for step in (22.5, 11.0):
            for direction in ((centre + step) % 360, (centre - step) % 360):
                if best.tilt > 2 * PRECISION and (
                    lower := _in_engine(position, direction, best.tilt - PRECISION)
                ):
                    best, centre = lower, direction
                    break
    return best if best.tilt < below else None


def _across(left: tuple[float, float, float]) -> float:
    return round(math.degrees(math.atan2(left[1], left[0])), 1) % 360
