"""Replay a game record under the full rules."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Integral

from ..files.disk import PathLike
from ..files.loading import Pieces, as_kind, overridden
from ..files.records import Record
from ..files.scenarios import Scenario
from ..files.values import Numbers
from ..model import limits
from ..model.errors import InputError, SimulationError, Where, quoted
from ..model.lazy import later
from ..model.recording import Recording
from ..model.results.pieces import piece_results
from ..model.results.replay import ReplayData
from ..physics.measuring import measuring_forces
from ..progress import Progress, reporting
from ..statics.sag import Sags
from ..views.commentary import describe_replay
from ..views.play_tables import (
    events_table,
    nudges_table,
    pieces_table,
    poses_table,
    scores_table,
    turns_table,
)
from ..views.plottable import Drawn
from ..views.tabular import Tables, Tabular
from .fitting.search import Fitter, advice_for
from .forces import forces_table
from .game import Game
from .history import History
from .replayer import Replayer
from .rooms import Rooms


@dataclass(frozen=True)
class ReplayResult(ReplayData, Drawn, Tabular):
    """The result of a replay. It has the fields of `highway replay --json`, and prints as a commentary."""

    _histories: tuple[History, ...] = field(repr=False, compare=False)
    _rewound: Replayer = field(repr=False, compare=False)

    def histories(self) -> tuple[History, ...]:
        """The game's history at the opening, after each step, and after each turn."""
        return self._histories

    def game(self) -> Game:
        """A `Game` in the position that the replay reached, to play on from."""
        return Game.from_history(self._histories[-1])

    def scenario(self) -> Scenario:
        """The position reached, for the stability commands."""
        return self._histories[-1].scenario()

    def _tables(self) -> Tables:
        return {
            "turns": lambda: turns_table(self),
            "scores": lambda: scores_table(self),
            "nudges": lambda: nudges_table(self),
            "pieces": lambda: pieces_table(self.pieces),
            "events": lambda: events_table(self.events),
            "poses": lambda: poses_table(self.recording),
            "forces": lambda: forces_table(self.recording.start, _measured_again(self._rewound).clips),
        }

    def __str__(self) -> str:
        return describe_replay(self)


def replay(
    record: Record | PathLike,
    *,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    follow: bool = False,
    until: int | None = None,
    fit: float | str | None = None,
    progress: Progress | None = None,
) -> ReplayResult:
    """Play a record, given as an object, a path or an example's name. `pieces` and `set` are as for `run`.

    With `follow`, each difference from an `expect` is reported, and the game goes on from the record.
    `until` stops after that turn. An illegal move ends the replay, and is the result's `illegal`.
    With `fit`, typed positions are shifted by up to that many mm where the game would not go as recorded.
    """
    record = as_kind(Record, record, pieces=pieces, changes=set)
    if until is not None and (isinstance(until, bool) or not isinstance(until, Integral) or until < 1):
        raise InputError(f"until: {quoted(until)} is not a turn. Turns count from 1.")
    settings = overridden(record.settings, pieces, set)
    replayer = Replayer(record, settings, follow)
    count = len(record.turns[:until])
    fitter = None if fit is None else Fitter(replayer, count, _checked_fit(fit))
    try:
        with reporting(progress, count) as report:
            if fitter:
                fitter.search(report)
            else:
                _play(replayer, count, report)
    except SimulationError as error:
        error.result = replace(_result(fitter.replayer if fitter else replayer, whole=False), result=None)
        raise
    whole = count == len(record.turns)
    if fitter:
        return replace(_result(fitter.replayer, whole), nudges=fitter.nudges(), fit=fitter.most)
    result = _result(replayer, whole)
    if result.illegal:
        advice = later(advice_for, record, settings, follow, result.illegal.turn)
        return replace(result, illegal=replace(result.illegal, advice=advice))
    return result


def _checked_fit(fit: float | str) -> float:
    return Numbers().one(fit, Where(("fit",)), limits.FIT, "mm")


def _play(replayer: Replayer, count: int, report: Progress) -> None:
    for number, turn in enumerate(replayer.plan.turns[:count], 1):
        replayer.play_turn(number, turn)
        if replayer.illegal:
            break
        report(number, count)


def _measured_again(rewound: Replayer) -> Recording:
    """The recording of the same turns, played again with their forces measured."""
    replayer = rewound.copy()
    with measuring_forces(), suppress(SimulationError):  # a partial result ends at the same error
        for number, (turn, follow) in enumerate(rewound.played, 1):
            replayer.follow = follow
            replayer.play_turn(number, turn)
    return replayer.history.recording


def _result(replayer: Replayer, whole: bool) -> ReplayResult:
    """The result so far. `[expect]` is only checked if the `whole` record was played."""
    history, plan, histories = replayer.history, replayer.plan, replayer.histories
    state, recording = history.state, history.recording
    unmet, rooms = replayer.unmet() if whole else [], Rooms(recording)
    return ReplayResult(
        title=replayer.record.title,
        result=state.result,
        reason=state.reason,
        pieces=piece_results(recording.end, rooms.of, Sags(recording.end).of),
        events=recording.events,
        simulated=round(recording.end.time, 6),
        hands=history.ruleset.hands(state),
        illegal=replayer.illegal,
        differs=replayer.differences[0] if replayer.differences else None,
        differences=tuple(replayer.differences),
        followed=replayer.follow,
        players=tuple(replayer.players),
        to_move=state.player,
        expected=not unmet if whole and (plan.result or plan.reason) else None,
        unmet=tuple(unmet),
        recording=recording,
        setup=state.setup,
        scores=state.scores,
        lost_scores=state.lost_scores,
        penalties=state.penalties,
        out=state.out,
        out_after=tuple(_last_turn_in(histories, player) for player in state.out),
        close_calls=tuple(call for clip in recording.clips for call in clip.close_calls),
        aids=recording.aids,
        notes=later(rooms.notes),
        _rewound=replayer.rewound(),
        _histories=(*histories, *([] if history is histories[-1] else [history])),
    )


def _last_turn_in(histories: list[History], player: str) -> int:
    """The turn during or after which a player went out."""
    return max((history.state.turn for history in histories if player not in history.state.out), default=0)
