"""The result of replaying a game record."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..frozen import FrozenMap
from ..game import LostScore, Penalty, Score
from ..game_setup import GameSetup
from ..json_result import JsonResult
from ..lazy import lazy_fields
from ..recording import Aid, CloseCall, Event, Recording
from .pieces import PieceResult
from .run import Note


@dataclass(frozen=True)
class Hand(JsonResult):
    """The pieces that a player has not yet placed."""

    pillars: FrozenMap[int]  # by size; in the boxed edition, the discs by colour
    roads: FrozenMap[int]
    cars: int


@lazy_fields("advice")
@dataclass(frozen=True)
class Illegal(JsonResult):
    """The move that stopped a replay. `step` is None for a rule about the whole turn."""

    turn: int
    step: int | None
    rule: str
    message: str
    advice: str | None = field(default=None, compare=False)  # which small shifts would make it legal

    _json_keys = ("turn", "step", "rule", "message", "advice")


@dataclass(frozen=True)
class Nudge(JsonResult):
    """A shift of one typed position, with which a replay goes as its record says."""

    turn: int  # 0 for a piece of the set-up
    piece: str
    by: float  # mm
    toward: float  # degrees anticlockwise from +x
    step: int


@dataclass(frozen=True)
class Difference(JsonResult):
    """A point at which the simulation disagrees with what the record says happened."""

    turn: int
    step: int | None
    message: str


@lazy_fields("notes")
@dataclass(frozen=True)
class ReplayData(JsonResult):
    """The fields of a `ReplayResult`."""

    title: str
    result: str | None  # None only in the partial result of a SimulationError
    reason: str | None
    pieces: FrozenMap[PieceResult]
    events: tuple[Event, ...]
    simulated: float  # seconds
    hands: FrozenMap[Hand]
    illegal: Illegal | None
    differs: Difference | None  # the first of `differences`
    differences: tuple[Difference, ...]
    followed: bool
    players: tuple[str, ...]  # who played each turn that was begun
    to_move: str  # whose turn it is, or would be if the game had not ended
    expected: bool | None  # whether `[expect]` was met; None if there is none, or the replay was cut short
    unmet: tuple[str, ...]
    recording: Recording = field(repr=False)
    setup: GameSetup = field(repr=False, kw_only=True)  # the game's players and pieces
    scores: tuple[Score, ...] = field(default=(), kw_only=True)
    lost_scores: tuple[LostScore, ...] = field(default=(), kw_only=True)
    penalties: tuple[Penalty, ...] = field(default=(), kw_only=True)
    out: tuple[str, ...] = field(default=(), kw_only=True)  # the players who take no more turns
    out_after: tuple[int, ...] = field(default=(), kw_only=True, repr=False)  # the turn, for each of them
    nudges: tuple[Nudge, ...] = field(default=(), kw_only=True)
    fit: float | None = field(default=None, kw_only=True)  # the most that a nudge could be
    close_calls: tuple[CloseCall, ...] = field(default=(), kw_only=True)
    aids: tuple[Aid, ...] = field(default=(), kw_only=True)
    # On the placements that need tweezers or cannot be reached.
    notes: tuple[Note, ...] = field(default=(), kw_only=True, compare=False)

    _json_keys = (
        *("title", "result", "reason", "pieces", "events", "simulated", "hands", "illegal", "differs"),
        *("differences", "close_calls", "aids", "turns", "expected", "unmet", "notes"),
        *("scores", "lost_scores", "penalties", "out", "nudges"),
    )

    @property
    def turns(self) -> int:
        """The number of turns that were begun."""
        return len(self.players)
