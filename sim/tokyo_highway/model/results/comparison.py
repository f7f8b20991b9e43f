"""The result of `compare`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..frozen import FrozenMap
from ..json_result import JsonResult
from ..selfplay_stats import Difference, Estimate, SelfplayData, estimates_json
from .tuning import ScenarioMeasures


@dataclass(frozen=True)
class DesignResult(JsonResult):
    """What was measured for one design. Its JSON also has the fields of its `selfplay`."""

    name: str
    changes: str  # what it sets, in words
    selfplay: SelfplayData | None = field(repr=False)  # None if no bots played
    differences: FrozenMap[Difference]  # from the baseline, which has none
    scenarios: FrozenMap[ScenarioMeasures] = field(default_factory=FrozenMap)
    odds_differences: FrozenMap[Difference] = field(default_factory=FrozenMap)  # by scenario

    @property
    def figures(self) -> FrozenMap[Estimate]:
        return self.selfplay.figures if self.selfplay else FrozenMap()

    def _json_fields(self) -> dict[str, Any]:
        games = self.selfplay.to_dict() if self.selfplay else {}
        return {
            "name": self.name,
            "changes": self.changes,
            **{key: value for key, value in games.items() if key not in ("versus", "unsaved")},
            "figures": estimates_json(self.figures),
            "differences": estimates_json(self.differences),
            "scenarios": self.scenarios,
            "odds_differences": estimates_json(self.odds_differences),
        }


@dataclass(frozen=True)
class CompareData(JsonResult):
    """The fields of a `CompareResult`."""

    title: str
    answer: tuple[str, ...]  # in plain words
    designs: tuple[DesignResult, ...]  # the baseline first
    asked: tuple[str, ...]  # the figures that the question is about
    games: int  # with each design
    stopped: str  # "games", "minutes", "settled" or "interrupted"
    seed: int
    warnings: tuple[str, ...]

    @property
    def interrupted(self) -> bool:
        return self.stopped == "interrupted"

    def _json_fields(self) -> dict[str, Any]:
        return {**super()._json_fields(), "interrupted": self.interrupted}
