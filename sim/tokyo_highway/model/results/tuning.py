"""The results of `tune` and `sweep`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..frozen import FrozenMap, freeze
from ..json_result import JsonResult
from ..selfplay_stats import STUDIED, Estimate, estimates_json
from .stability import AsBuilt

SCENARIO_FIGURES = ("margin", "odds", "slack", "room", "as_built")


@dataclass(frozen=True)
class ScenarioMeasures(JsonResult):
    """One scenario's verdict and figures with one piece set. What was not measured is None."""

    verdict: str | None
    margin: float | None = None
    toward: float | None = None
    odds: float | None = None
    interval: tuple[float, float] | None = None
    slack: float | None = None  # mm
    room: float | None = None  # mm; the least of any placement
    as_built: AsBuilt | None = None
    places: FrozenMap[float] = field(default_factory=FrozenMap)  # mm; each formula of where pieces end

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> ScenarioMeasures:
        """The inverse of `to_dict`."""
        fields = dict(freeze(data))
        fields["as_built"] = fields["as_built"] and AsBuilt(**fields["as_built"])
        return cls(**fields)

    def figure(self, name: str) -> float | None:
        """One of `SCENARIO_FIGURES`, or a formula of places. The margin as built counts by its `low`."""
        if name == "as_built":
            return self.as_built.low if self.as_built else None
        return getattr(self, name) if name in SCENARIO_FIGURES else self.places.get(name)


@dataclass(frozen=True)
class Candidate(JsonResult):
    """One set of values for the keys that a study varies, with what was measured for it."""

    values: FrozenMap[float]
    wood: float | None  # g in a full box; None if the piece set cannot exist
    scenarios: FrozenMap[ScenarioMeasures]
    misses: tuple[str, ...]  # each requirement that it fails, the worst first
    shortfall: float  # the sum of the misses, each as a fraction of the required value
    selfplay: FrozenMap[Estimate] = field(default_factory=FrozenMap)  # if bots played with it

    _json_keys = ("values", "wood", "scenarios", "selfplay", "misses", "shortfall")

    def _json_fields(self) -> dict[str, Any]:
        return {**super()._json_fields(), "selfplay": estimates_json(self.selfplay)}

    @property
    def stands(self) -> bool:
        """Whether the piece set can exist, and every scenario stands with it."""
        return self.wood is not None and all(one.verdict == "stands" for one in self.scenarios.values())

    @property
    def met(self) -> bool:
        return not self.misses

    def figure(self, name: str) -> float | None:
        """Look up a varied key, `wood`, a self-play statistic, or a figure's lowest value in any scenario."""
        if name in STUDIED:
            return self.selfplay[name].mean if self.selfplay else None
        if name == "wood" or name in self.values:
            return self.wood if name == "wood" else self.values[name]
        found = [measures.figure(name) for measures in self.scenarios.values()]
        return min((value for value in found if value is not None), default=None)


@dataclass(frozen=True)
class KeyInfluence(JsonResult):
    """How much each measurement changes over one key's range, while the other keys stay fixed."""

    key: str
    margin: float  # degrees
    odds: float
    wood: float  # g
    decides: bool  # whether it changes a verdict, or which requirements are met
    selfplay: FrozenMap[float] = field(default_factory=FrozenMap)  # each figure that the study names
    slack: float = 0.0  # mm; like `room`, it is measured only if the study names it
    room: float = 0.0
    as_built: float = 0.0
    places: FrozenMap[float] = field(default_factory=FrozenMap)


@dataclass(frozen=True)
class TuneData(JsonResult):
    """The fields of a `TuneResult`."""

    title: str
    best: FrozenMap[float] | None
    winner: Candidate  # or, if nothing meets the requirements, the nearest
    start: Candidate
    check: Candidate | None  # the winner again, in PyBullet with fresh seeds
    front: tuple[Candidate, ...]  # with two aims: the candidates that no other beats in both
    aims: tuple[str, ...]
    played: tuple[str, ...]  # the figures of the bots' games that the study names
    binding: str | None  # if no candidate meets the requirements: the one that the nearest misses most
    ranking: tuple[KeyInfluence, ...]
    warnings: tuple[str, ...]
    evaluations: int
    tried: tuple[Candidate, ...] = field(repr=False)

    _json_omit = ("tried", "piece_set")


@dataclass(frozen=True)
class SweepData(JsonResult):
    """The fields of a `SweepResult`."""

    title: str
    keys: tuple[str, ...]
    figure: str  # the one that is drawn
    points: tuple[Candidate, ...]
    ranking: tuple[KeyInfluence, ...]
    warnings: tuple[str, ...]

    def _json_fields(self) -> dict[str, Any]:
        points = [{**point.to_dict(), "met": point.met, "stands": point.stands} for point in self.points]
        return {**super()._json_fields(), "points": points}
