"""Whether an island is near its limit, on either side."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from ..model.position import CLOSE_SHIFT, CLOSE_TILT
from ..model.space import Vec, Z, cross, heading, rotate, scale, turn, unit
from .island import Island, Load
from .settle import Outcome, settle

SLIGHT = 0.03  # degrees and mm; enough to start whatever is exactly at its limit, or stands by symmetry
CORNERS = 8
_TRIANGLE = [heading(way) for way in (10.0, 130.0, 250.0)]


def leaned(down: Vec, toward: Vec, degrees: float = CLOSE_TILT) -> Vec:
    """Gravity's direction after the table has tilted further toward a level direction."""
    return rotate(turn(unit(cross(toward, Z)), math.radians(degrees)), down)


def upset(island: Island, down: Vec) -> Outcome | None:
    """What happens to an island at rest, if it does not survive the slightest tilt and shift."""
    contacts = island.arrays.contacts
    least_friction = contacts["friction"][contacts["load"] > 0].min(initial=1.0)
    tilt = min(SLIGHT, math.degrees(least_friction) / 2)  # a level piece with no friction stays
    return _first_failure(island, (Load(leaned(down, way, tilt), scale(way, SLIGHT)) for way in _TRIANGLE))


def has_room(
    island: Island, down: Vec, tilt: float = CLOSE_TILT, shift: float = CLOSE_SHIFT, corners: int = 3
) -> bool:
    """Whether an island at rest surely survives this much more tilt and shift together, in any direction.

    With more `corners`, less room to spare is enough to be sure.
    """
    return not any(True for _ in _doubtful_ways(island, down, tilt, shift, corners))


def giving_way(
    island: Island, down: Vec, tilt: float = CLOSE_TILT, shift: float = CLOSE_SHIFT
) -> Outcome | None:
    """How an island at rest gives way with this much more tilt, or with its loads shifted this far."""
    if has_room(island, down, tilt, shift):
        return None
    tried: set[float] = set()
    for corner in _doubtful_ways(island, down, tilt, shift, CORNERS):
        degrees = {(corner + side * 180 / CORNERS) % 360 for side in (-1, 0, 1)} - tried
        tried |= degrees
        ways = [heading(one) for one in sorted(degrees)]
        loads = [
            *(Load(leaned(down, way, tilt)) for way in ways),
            *(Load(down, scale(way, shift), shift) for way in ways),
        ]
        if outcome := _first_failure(island, loads):
            return outcome
    return None


def _doubtful_ways(island: Island, down: Vec, tilt: float, shift: float, corners: int) -> Iterator[float]:
    """The corners of a polygon round that tilt and shift, in degrees, at which the island may not rest.

    What it survives is convex, so it has room in all directions between two corners at which it rests.
    """
    more = 1 / math.cos(math.pi / corners)
    for degrees in (360 * n / corners for n in range(corners)):
        load = Load(leaned(down, heading(degrees), more * tilt), scale(heading(degrees), more * shift), shift)
        if not settle(island, load, follow=False, swings=False).rests:
            yield degrees


def nearly_holds(island: Island, moving: Outcome, down: Vec) -> bool:
    """Whether an island that moves would rest with `CLOSE_TILT` or `CLOSE_SHIFT` in its favour."""
    bodies = moving.start.bodies
    x, y, _ = (bodies["mass"] @ bodies["shift"]).tolist()
    back = unit((-x, -y, 0.0))
    loads = (Load(leaned(down, back)), Load(down, scale(back, CLOSE_SHIFT)))
    return any(settle(island, load, follow=False, swings=False).rests for load in loads)


def _first_failure(island: Island, loads: Iterable[Load]) -> Outcome | None:
    return next((outcome for load in loads if not (outcome := settle(island, load)).rests), None)
