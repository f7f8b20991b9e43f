"""The steps that only a game has, what a record says was observed, and the state of a game."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from .actions import Action
from .editions import GREY
from .errors import Where
from .frozen import FrozenMap
from .game_setup import GameSetup, Options
from .json_result import JsonResult
from .position import Position
from .space import Pose


@dataclass(frozen=True)
class Stuck:
    """The player declares that they cannot build, or with `both` that nobody can."""

    both: bool


@dataclass(frozen=True)
class Knock:
    """The player reports that these pieces were knocked down."""

    ids: tuple[str, ...]


@dataclass(frozen=True)
class Brush:
    """The player reports that this car was touched, which eliminates it."""

    id: str


@dataclass(frozen=True)
class Build:
    """A turn of the boxed game in short: a new pillar and the road to it, or an exit.

    The rule set turns it into placements. Where `along`, `across` and `rotate` are all None, it finds a seat.
    """

    after: str | None  # the open end that it continues, if the player has several
    to: tuple[float, float] | float  # the new pillar's spot; for an exit, a spot or a direction
    discs: int = 0  # 0 for an exit
    junction: bool = False
    along: float | None = None
    across: float | None = None
    rotate: float | None = None
    cars: tuple[float, ...] = ()  # how far along the road each stands


def built_ids(turn: int, discs: int) -> tuple[list[str], str]:
    """The ids that a `Build` gives to its discs, from the bottom up, and to its road."""
    return [f"p{turn}-{n}" for n in range(1, discs + 1)], f"r{turn}"


GameAction = Action | Stuck | Knock | Brush | Build


class Link(NamedTuple):
    """A road of the boxed game, with the discs of its two pillars from the bottom up."""

    road: str
    player: str
    start: tuple[str, ...]  # empty for an entrance
    end: tuple[str, ...]  # empty for an exit


@dataclass(frozen=True)
class Score(JsonResult):
    """One car that a road of the boxed game has earned."""

    turn: int
    player: str
    road: str
    way: Literal["over", "under", "exit"]
    crossed: str | None = None
    car: str | None = None  # None until it has been placed


# Why a road got no car: it is steeper than a car's friction allows, it has no room, or the car kept falling.
LossReason = Literal["too-steep", "no-room", "dropped"]


@dataclass(frozen=True)
class LostScore(Score):
    """A score for which no car could be placed."""

    reason: LossReason = field(kw_only=True)

    _json_omit = ("car",)

    @classmethod
    def of(cls, score: Score, reason: LossReason) -> LostScore:
        return cls(score.turn, score.player, score.road, score.way, score.crossed, reason=reason)


@dataclass(frozen=True)
class Penalty(JsonResult):
    """The discs that a player paid for knocking down another's pieces."""

    turn: int
    player: str
    to: str
    pieces: tuple[str, ...]
    discs: int  # fewer than the pieces, if the player had no more


@dataclass(frozen=True)
class Observed:
    """The pieces that fell, were eliminated and slid in a step or a turn.

    None means that the record does not say. An empty collection means that no piece did.
    """

    fell: tuple[str, ...] | None = None
    eliminated: tuple[str, ...] | None = None
    slid: FrozenMap[Pose | None] | None = None  # with where each came to lie, if that is known


@dataclass(frozen=True)
class GameMove:
    """One typed step of a turn, read into the actions that it stands for."""

    where: Where
    actions: tuple[GameAction, ...]
    expect: Observed | None = None


@dataclass(frozen=True)
class GameState:
    """The position, whose turn it is, what that player has done so far in it, and the result."""

    position: Position
    setup: GameSetup = field(repr=False)
    player: str  # whose turn it is
    opening: Position = field(repr=False)  # the position at the start of this turn
    turn: int = 1
    steps: int = 0  # how many were played in this turn
    pillars: tuple[str, ...] = ()  # set in this turn since the last fall
    built: frozenset[str] = frozenset()  # every pillar and road of this turn
    road: str | None = None  # this turn's road, while it stands
    car_moved: bool = False
    result: str = "unfinished"  # or the winner's name, or "draw"
    reason: str | None = None
    out: tuple[str, ...] = ()  # the players who take no more turns

    # Only the boxed edition uses the rest.
    links: tuple[Link, ...] = ()
    scores: tuple[Score, ...] = ()
    lost_scores: tuple[LostScore, ...] = ()
    penalties: tuple[Penalty, ...] = ()
    last_chance: str | None = None  # the one of two players who is out unless this turn brings discs
    settled: Position | None = field(default=None, repr=False)  # before the action that is under way
    placing: str | None = None  # the piece that this action places
    dropped_cars: int = 0  # in this turn

    @property
    def options(self) -> Options:
        """The value of every rule option."""
        return self.setup.options

    @property
    def is_over(self) -> bool:
        return self.result != "unfinished"

    def in_hand(self, player: str, kind: str, size: str | None) -> int:
        """How many pillars, discs or roads of one size the player has left."""
        paid = (p.discs * ((p.to == player) - (p.player == player)) for p in self.penalties if size == GREY)
        return self.setup.in_hand(self.position, player, kind, size) + sum(paid)

    @property
    def rivals(self) -> tuple[str, ...]:
        """The other players who are not out, in the order in which they move."""
        return tuple(other for other in self.setup.others(self.player) if other not in self.out)

    def with_turn_of(self, player: str, turn: int = 1) -> GameState:
        """The same position at the start of a turn of `player`."""
        return replace(
            self,
            player=player,
            opening=self.position,
            turn=turn,
            steps=0,
            pillars=(),
            built=frozenset(),
            road=None,
            car_moved=False,
            dropped_cars=0,
        )

    def next_turn(self) -> GameState:
        """The same position at the start of the next player's turn."""
        return self.with_turn_of(self.rivals[0], self.turn + 1)
