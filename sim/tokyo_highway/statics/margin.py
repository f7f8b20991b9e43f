"""The tilt at which an island gives way, in one direction or in the worst, and that of each of its joints."""

from __future__ import annotations

import cmath
import math

from ..model.position import CLOSE_SHIFT, Position
from ..model.results.stability import FailureMode
from ..model.space import downhill
from .island import Island, Load, islands
from .limits import Jump, nearest_failure, raise_load
from .mechanism import mechanism_of
from .settle import Outcome, settle

PRECISION = 0.02  # degrees, in one direction
WORST_PRECISION = 0.06  # degrees, of the search over all directions
HALVINGS = 3
STEEPEST = 89.0  # degrees; an island that survives this in the search over all directions survives any tilt


def margin_of(
    island: Island, toward: float | None, ceiling: float, jump: Jump, precision: float = PRECISION
) -> FailureMode | None:
    """How an island gives way as the table is tilted from level. None if it survives `ceiling`."""
    found = _first_to_give(island, toward, ceiling, jump, precision)
    if not found:
        return None
    tilt, toward, outcome = found
    pieces, joints, slides = mechanism_of(outcome)
    joint = (joints[0][0], joints[0][1].strip()) if joints else None
    return FailureMode(
        tilt, toward, "slides" if slides else "tips", tuple(piece.id for piece in pieces), joint
    )


def level_islands(position: Position) -> list[Island]:
    """Each island with the forces that hold it on a level table."""
    return [settle(island, Load(), swings=False).island for island in islands(position)]


def joint_margins(island: Island, toward: float | None, ceiling: float) -> dict[tuple[str, str], float]:
    """The tilt at which each joint gives way or jolts, if all the weaker joints were glued.

    Joints that survive `ceiling` get infinity. Those for which statics has no answer are left out.
    """
    level = settle(island, Load(), swings=False)
    island, reached = level.island.copy(), 0.0
    names = [island.joint_of(n) for n in range(len(island.arrays.contacts))]
    margins: dict[tuple[str, str], float] = {}
    while level.rests:
        if not (found := _first_to_give(island, toward, ceiling)):
            margins = dict.fromkeys(names, math.inf) | margins
            break
        if not (giving := [joint for joint in mechanism_of(found[2]).joints if joint not in margins]):
            break
        reached = max(reached, round(found[0], 2))
        margins |= dict.fromkeys(giving, reached)
        island.arrays.contacts["glued"] = [name in margins for name in names]
    return {(upper, lower.strip()): tilt for (upper, lower), tilt in margins.items()}


def _first_to_give(
    island: Island,
    toward: float | None,
    ceiling: float,
    jump: Jump | None = None,
    precision: float = PRECISION,
) -> tuple[float, float, Outcome] | None:
    """The least tilt that an island does not survive, its direction, and what happens there."""
    level = settle(island, Load(), swings=False)
    start = level.island if level.rests else None
    if not (start := start or (jump(island, Load(), level) if jump and level.kind != "moves" else None)):
        return 0.0, toward or 0.0, level

    def along(degrees: float, most: float) -> tuple[float, Outcome] | None:
        limit = raise_load(start, lambda tilt: Load(downhill(tilt, degrees)), most, precision, jump)
        return (limit.held + precision / 2, limit.outcome) if limit.outcome else None

    if toward is not None:
        found = along(toward, ceiling)
        return (found[0], toward, found[1]) if found else None

    # The tilts that are survived are a convex region when each is drawn as its tangent.
    rests = {0j: start}  # by those points

    def reaches(point: complex, halvings: int) -> bool:
        """Go on from the nearest rest. A long way may jump by its own suddenness, and is then halved."""
        nearest = min(rests, key=lambda known: abs(point - known))
        load = Load(downhill(_tilt(abs(point)), math.degrees(cmath.phase(point))))
        outcome = settle(rests[nearest], load, follow=False, most_swing=CLOSE_SHIFT)
        if outcome.rests:
            rests[point] = outcome.island
        elif outcome.kind == "jumps" and halvings:
            return reaches((nearest + point) / 2, halvings - 1) and reaches(point, halvings - 1)
        return outcome.rests

    def survives(angle: float, tangent: float) -> bool:
        return tangent < 1 and reaches(cmath.rect(tangent, angle), HALVINGS)

    def first_failure(angle: float, tangent: float) -> tuple[float, Outcome] | None:
        found = along(math.degrees(angle), _tilt(tangent))
        return (_tangent(found[0]), found[1]) if found else None

    longest = max(island.pieces, key=lambda piece: piece.shape.size[0], default=None)
    across = math.radians(longest.pose.yaw + 90) if longest else 0.0
    worst = nearest_failure(
        survives,
        first_failure,
        _tangent(min(ceiling, STEEPEST)),
        _tangent(max(precision, WORST_PRECISION)),
        across,
        8,
    )
    return (_tilt(worst.distance), math.degrees(worst.angle), worst.failure) if worst else None


def _tangent(tilt: float) -> float:
    return math.tan(math.radians(tilt))


def _tilt(tangent: float) -> float:
    return math.degrees(math.atan(tangent))
