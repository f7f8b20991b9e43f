"""The result of reviewing a game record."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..frozen import FrozenMap
from ..json_result import JsonResult
from ..position import Piece
from .replay import ReplayData

MISTAKE = 0.15  # the least loss that is a mistake
SURE, LIKELY = 0.975, 0.8  # confidence that a better move exists; a mistake needs the second
COSTLY, MOST_COSTLY = 0.01, 2  # each player's two costliest turns are named, if they lost this much
NEAR_TILT, NEAR_SLACK = 2.0, 1.0  # degrees and mm; a structure with less of either nearly falls


@dataclass(frozen=True)
class TurnReview(JsonResult):
    """One turn of a game: what stood after it, each player's chances, and the best move that was found."""

    turn: int
    player: str
    margin: float | None  # degrees; None if the simulation gave none
    slack: float | None  # mm; None if no shift matters
    weakest: str | None  # the piece that would go first in a tilt
    slack_piece: str | None
    # The same four for the turn's own pieces with what carries them. None if it left no piece standing.
    own_margin: float | None
    own_slack: float | None
    own_weakest: str | None
    own_slack_piece: str | None
    near_fall: bool
    fell: tuple[str, ...]
    fall_slack: float | None  # the greatest of the least shifts, in mm, with which nothing would have fallen
    chances: FrozenMap[float]  # after the turn
    mistake: bool
    costly: bool  # whether it is among the review's `costliest`
    loss: float  # in the player's share of wins, plus an equal part of the draws, against the best move
    error: float  # the standard error of `loss`
    confidence: float  # that the best move really is better
    best: tuple[Mapping[str, Any], ...]  # steps for `Game.play`
    best_chances: FrozenMap[float]  # which are the chances before the turn
    best_words: str
    best_pieces: tuple[Piece, ...] = field(repr=False)  # where that move puts them

    _json_omit = ("best_pieces",)


@dataclass(frozen=True)
class ReviewData(JsonResult):
    """The fields of a `ReviewResult`."""

    title: str
    result: str | None
    reason: str | None
    start: FrozenMap[float]  # each player's chances before the first turn
    turns: tuple[TurnReview, ...]
    turning_point: int | None  # the turn of the mistake that mattered most to the result
    costliest: tuple[int, ...]  # the turns that cost each player most, with the greatest loss first
    interrupted: bool
    warnings: tuple[str, ...]
    seed: int
    positions: int
    unsteadiness: float
    replay: ReplayData = field(repr=False)

    _json_omit = ("replay",)
