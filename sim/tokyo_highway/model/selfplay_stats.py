"""The statistics that are collected from games between bots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .editions import EDITIONS, PLAYERS
from .frozen import FrozenMap
from .game_setup import Options
from .json_result import JsonResult

BOTS = ("random", "careful", "search")
GAME_ENGINES = ("auto", "plan")
UNSTEADINESS = 1.0  # mm, by default
SHARES = (*PLAYERS, "draw", "unfinished")  # of the games
CAUSES = {
    "collapses": ("pillar", "road", "car", "jolt", "knocked"),
    "eliminations": ("strike", "touched", "road-moved", "road-in-contact"),
    "scores": ("over", "under", "exit"),
}
TENSION = ("least_margin", "near_falls", "lead_changes")  # measured only on request
MEANS = (  # in one game
    *("turns", "height", "fouls"),
    *(
        name
        for total, causes in CAUSES.items()
        for name in (total, *(f"{total}.{cause}" for cause in causes))
    ),
    "penalties",
    *TENSION,
)
# The means that are not counts of events, each with its step: a small difference between two games.
MEASURES = {"turns": 1.0, "height": 10.0, "least_margin": 1.0}
UNITS = {
    "height": 0.1,
    "least_margin": 0.01,
}  # mm and degrees; they are added up in these, so that sums are exact
# What a study can require or aim at, with the values that each can have.
STUDIED = {
    **dict.fromkeys((*SHARES, "imbalance"), (0.0, 1.0)),
    **dict.fromkeys(MEANS, (0.0, 10_000.0)),
}


def figures_for(rules: Options, tension: bool = True) -> tuple[str, ...]:
    """The names of the figures that games with these rule options have."""
    absent = PLAYERS[rules["players"] :]
    absent += ("eliminations",) if EDITIONS[rules["edition"]].scores_cars else ("scores", "penalties")
    absent += () if tension else TENSION
    return tuple(name for name in STUDIED if name.partition(".")[0] not in absent)


def usual_figures(engine: str) -> tuple[str, ...]:
    """The figures that a comparison is about, unless it names others."""
    return ("turns" if engine == "plan" else "collapses", PLAYERS[0])


class Estimate(NamedTuple):
    """A share or a mean, with its 95% confidence interval. A mean of a single game has no interval."""

    mean: float
    low: float | None
    high: float | None

    def to_dict(self) -> dict[str, Any]:
        return {"mean": self.mean, "interval": None if self.low is None else [self.low, self.high]}


class Difference(NamedTuple):
    """A figure of a design minus that of the baseline, over pairs of games.

    The intervals of all differences of one run hold together, 19 times in 20.
    """

    mean: float
    low: float
    high: float
    games: int | None  # with each setup, that would settle a difference of this size; None if there is none

    @property
    def settled(self) -> bool:
        """Whether the interval leaves out 0."""
        return not self.low <= 0 <= self.high

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean": self.mean,
            "interval": [self.low, self.high],
            "settled": self.settled,
            "games": self.games,
        }


def estimates_json(estimates: Mapping[str, Estimate | Difference]) -> dict[str, Any]:
    """Convert estimates to JSON objects. Pydantic would write a named tuple as a list."""
    return {name: estimate.to_dict() for name, estimate in estimates.items()}


@dataclass(frozen=True)
class SelfplayData(JsonResult):
    """The fields of a `SelfplayResult`."""

    red: int
    blue: int
    draw: int
    unfinished: int
    games: int
    figures: FrozenMap[Estimate]
    endings: FrozenMap[int]  # by reason
    broken: FrozenMap[int]  # fouls, by rule
    builds: FrozenMap[int]  # the roads laid, by the kinds in `Edition.builds`
    lengths: FrozenMap[int]  # by the number of turns
    bots: FrozenMap[str]  # by seat
    rules: Options
    pieces: FrozenMap[float]  # the keys that differ from the edition's defaults
    unsteadiness: float
    seed: int
    interrupted: bool
    versus: SelfplayData | None = field(repr=False)
    warnings: tuple[str, ...] = ()  # about the piece set
    tolerance: FrozenMap[float] = field(default_factory=FrozenMap)  # the wood's errors that are not 0
    room: float = 0.0  # mm; the thickness of the fingers for which every placement had to leave room
    green: int = 0  # the JSON has these two only if they play
    white: int = 0
    differences: FrozenMap[Difference] = field(default_factory=FrozenMap)  # of `versus`, on paired seeds
    unsaved: FrozenMap[str] = field(default_factory=FrozenMap)  # the error of each record that was not saved
    engine: str = "auto"
    favoured: str | None = None  # the seat that surely wins more often than another

    @property
    def wins(self) -> FrozenMap[int]:
        """The number of games that each player won, in the order of the seats."""
        return FrozenMap({player: getattr(self, player) for player in self.bots})

    def _json_fields(self) -> dict[str, Any]:
        fields = {key: value for key, value in super()._json_fields().items() if key not in PLAYERS}
        estimates = {"figures": estimates_json(self.figures), "differences": estimates_json(self.differences)}
        return {**self.wins, **fields, **estimates}
