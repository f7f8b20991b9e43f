"""What gives way first when the table tilts: by statics with each jump simulated, or in PyBullet alone."""

from __future__ import annotations

from dataclasses import replace

from ...geometry import gaps
from ...model.errors import SimulationError
from ...model.frozen import FrozenMap
from ...model.position import Position
from ...model.results import FailureMode
from ...play.handover import Jumps
from ...statics.island import Island, islands
from ...statics.margin import margin_of
from . import tilt_search


def islands_of(position: Position) -> list[Island]:
    return list(islands(position))


def weakest(
    position: Position, found: list[Island], toward: float | None, engine: str, ceiling: float = 90.0
) -> tuple[FailureMode | None, list[str]]:
    """The failure at the least tilt, or None if none is below `ceiling`; and why PyBullet was needed."""
    best: FailureMode | None = None
    jumps = Jumps()
    try:
        for island in found:
            below = min(ceiling, tilt_of(best))
            if engine != "pybullet":
                best = margin_of(island, toward, below - 0.01, jumps) or best
            elif toward is None:
                best = tilt_search.worst(_only(position, island), below) or best
            else:
                best = tilt_search.toward(_only(position, island), toward, below) or best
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
