"""The result of tracing a game from a photo."""

from __future__ import annotations

from dataclasses import dataclass

from ..frozen import FrozenMap
from ..json_result import JsonResult


@dataclass(frozen=True)
class TracedPillar(JsonResult):
    """A marked pillar, as the record has it."""

    at: tuple[float, float]  # mm from the sheet's first corner
    discs: int
    player: str
    name: str  # in the record, such as p3
    given: bool  # whether the marks give its height
    could_be: tuple[int, ...]  # all the heights that fit


@dataclass(frozen=True)
class TracedTurn(JsonResult):
    """A turn, as the record has it."""

    turn: int
    player: str
    on: tuple[str, ...]  # the marked pillars of its road, the old one first; none if the player was stuck
    cars: int
    could_be: tuple[str, ...]  # all the roads that fit this turn, if several do


@dataclass(frozen=True)
class TraceData(JsonResult):
    """The fields of a `TraceResult`."""

    title: str
    pillars: FrozenMap[TracedPillar]
    turns: tuple[TracedTurn, ...]
    result: str
    reason: str | None
    doubts: tuple[str, ...]
    question: str | None  # the one whose answer would settle most
    focal: float  # in pixels
    shifted: float  # mm; the most by which a position was mended
