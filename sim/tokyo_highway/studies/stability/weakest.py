"""What gives way first when the table tilts: by statics, or simulated where pieces jump."""

from __future__ import annotations

from dataclasses import replace

from ...geometry import gaps
from ...model.errors import SimulationError
from ...model.frozen import FrozenMap
from ...model.position import Position
from ...model.results import FailureMode
from ...statics.island import Island, islands
from ...statics.margin import Doubt, margin_of
from . import tilt_search


def islands_of(position: Position) -> list[Island]:
    return list(islands(position))


def weakest(
    position: Position, found: list[Island], toward: float | None, engine: str, ceiling: float = 90.0
) -> tuple[FailureMode | None, list[str]]:
    """The failure at the least tilt, or None if there is none below `ceiling`; and the doubts of statics."""
    best: FailureMode | None = None
    doubts, simulated = [], []
    for island in found:
        try:
            if engine == "pybullet":
                simulated.append(island)
            else:
                best = margin_of(island, toward, min(ceiling, tilt_of(best)) - 0.01) or best
        except Doubt as doubt:
            doubts.append(doubt)
            simulated.append(island)
    # A doubt at a tilt beyond another island's limit does not matter.
    if engine != "pybullet":
        kept = [n for n, doubt in enumerate(doubts) if doubt.tilt < tilt_of(best)]
        doubts, simulated = [doubts[n] for n in kept], [simulated[n] for n in kept]
    for island in simulated:
        alone, below = _only(position, island), min(ceiling, tilt_of(best))
        try:
            failure = (
                tilt_search.worst(alone, below)
                if toward is None
                else tilt_search.toward(alone, toward, below)
            )
        except SimulationError as error:
            raise SimulationError(
                f"no margin was found, because while the table was tilted {error}"
            ) from None
        best = failure or best
    return best, [str(doubt) for doubt in doubts]


def tilt_of(failure: FailureMode | None) -> float:
    return round(failure.tilt, 2) if failure else 90.0


def _only(position: Position, island: Island) -> Position:
    """The position with only this island and the fixed pieces near it."""
    fixed = (piece for piece in position.pieces.values() if piece.present and not piece.free)
    near = [
        piece for piece in fixed if any(gaps.bounds_meet(piece.bounds, p.bounds, 5) for p in island.pieces)
    ]
    return replace(position, pieces=FrozenMap({piece.id: piece for piece in (*near, *island.pieces)}))
