"""The structure of one `[[seen]]` table, built once and then tilted with any frictions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...files.calibrations import Seen
from ...files.piece_sets import piece_set_of
from ...files.scenarios import resolve_scenario
from ...files.settings import PieceSettings
from ...model.errors import Where
from ...model.position import Position
from ...model.results.stability import FailureMode
from ...play.run import run_to_verdict
from ...progress import beat
from ..stability.weakest import weakest

# Frictions are fitted as slip angles in degrees, in which a reading's error is the same everywhere.
LOWEST, HIGHEST = 1.0, 71.0


def friction_of(slip_angle: float) -> float:
    return math.tan(math.radians(slip_angle))


def slip_angle_of(friction: float) -> float:
    return math.degrees(math.atan(friction))


class Structure:
    """A scenario that stands, and its margin toward one direction as a function of the fitted frictions."""

    def __init__(self, seen: Seen, settings: PieceSettings, keys: Sequence[str]) -> None:
        self.seen, self.settings, self.keys = seen, settings, keys
        self.simulated = False  # whether any margin so far needed PyBullet
        self._known: dict[tuple[float, ...], FailureMode | None] = {}
        plan = resolve_scenario(seen.scenario, settings)
        self.box, self.askew = plan.box, plan.tolerance["askew"]
        self.position = self._standing()
        pieces = [piece for piece in self.position.pieces.values() if piece.present]
        free = [piece for piece in pieces if piece.free]
        if not free:
            raise seen.where.error(f"every piece of {seen.name} is fixed, so no tilt can move it.")
        pillars = {piece.id for piece in pieces if piece.kind == "pillar"}
        self.rests_on_pillars = any(pillars.intersection(piece.carriers) for piece in free)
        self.has_free_pillar = any(piece.id in pillars for piece in free)
        alone = len(free) == 1 and not free[0].hole and not self.rests_on_pillars
        self.lone_pillar = alone and self.has_free_pillar

    def failure(self, slip_angles: Sequence[float]) -> FailureMode | None:
        """How it gives way with these slip angles for `keys`. None if it survives any tilt."""
        known = tuple(slip_angles)
        if known not in self._known:
            beat()
            frictions = dict(zip(self.keys, map(friction_of, known), strict=True))
            self._known[known] = self._tilted(replace(self.position, box=self._with(frictions).resolve()[0]))
        return self._known[known]

    def pillar_tips(self, slip_angles: Sequence[float]) -> bool:
        """Whether it is a single free pillar, which with these slip angles tips before it slides."""
        failure = self.failure(slip_angles) if self.lone_pillar else None
        return failure is not None and failure.mode == "tips"

    @property
    def usually_tips(self) -> bool:
        """Whether it is a single free pillar that tips with the piece set's frictions."""
        return self.pillar_tips([slip_angle_of(self.box[key]) for key in self.keys])

    def rebuilt(self, frictions: Mapping[str, float]) -> FailureMode | None:
        """How it gives way when it is also built with these frictions, as in `highway margin`."""
        position = self._build(frictions)
        return self._tilted(position) if position else self._falls_at_once()

    def _tilted(self, position: Position) -> FailureMode | None:
        failure, doubts = weakest(position, self.seen.toward)
        self.simulated |= bool(doubts)
        return failure

    def _falls_at_once(self) -> FailureMode:
        return FailureMode(0.0, self.seen.toward, "slides", (), None)

    def _with(self, frictions: Mapping[str, float]) -> PieceSettings:
        return self.settings.changed(frictions, Where(("fit",)))

    def _build(self, frictions: Mapping[str, float]) -> Position | None:
        built = run_to_verdict(self.seen.scenario, piece_set_of(self._with(frictions)))
        return built.recording.end if built.verdict == "stands" else None

    def _standing(self) -> Position:
        """Build it with the piece set's frictions, or with higher ones if those are too low."""
        for slip_angle in (0.0, 45.0, HIGHEST):
            frictions = {key: max(self.box[key], friction_of(slip_angle)) for key in self.keys}
            if position := self._build(frictions):
                return position
        raise self.seen.where.error(
            f"{self.seen.name} does not stand on a level table"
            f"{', however high the fitted frictions are' if self.keys else ''}. "
            "See why with `highway run`, and check its steps and the pieces' sizes."
        )
