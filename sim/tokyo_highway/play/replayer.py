"""Play a record's turns one by one, and compare each step with what the record says was seen."""

from __future__ import annotations

import copy
import math
from dataclasses import replace

from ..files.records import SHORT_TURNS, Record, ResolvedTurn, resolve_record
from ..files.settings import PieceSettings
from ..model.box import LENGTH_KEYS
from ..model.errors import IllegalMove
from ..model.game import Observed
from ..model.results.replay import Difference, Illegal
from ..rules.judging import IdInUse
from .game_step import SimulatedStep
from .history import History
from .reconcile import RecordComparison, TurnExpectations

_LAYING = {"road", *SHORT_TURNS}  # the verbs of the steps that lay a road


class Replayer:
    """Plays a record's turns one by one, and collects the differences and the first illegal move."""

    def __init__(self, record: Record, settings: PieceSettings, follow: bool) -> None:
        history = History.start(record.rules, settings, record.title, record.setup, record.where.at("setup"))
        plan = resolve_record(record, settings)
        self.record, self.plan, self.history, self.follow = record, plan, history, follow
        own = record.settings.resolve()[0]
        self.as_recorded = own == plan.box
        was, now = own.unscaled(), plan.box.unscaled()
        places = {*LENGTH_KEYS, "board.holes", "board.rows"} - {"road.pads"}
        self.poses_fit = all(math.isclose(was[key], now[key], abs_tol=1e-5) for key in places)
        self.illegal: Illegal | None = None
        self.differences: list[Difference] = []
        self.players: list[str] = []
        self.histories = [history]
        self.refusal: IllegalMove | None = None  # what `illegal` was made from
        self.played: tuple[tuple[ResolvedTurn, bool], ...] = ()  # each turn as played, and its `follow`

    def copy(self) -> Replayer:
        """A replayer that can play on from here without changing this one."""
        other = copy.copy(self)
        other.differences, other.players = list(self.differences), list(self.players)
        other.histories = list(self.histories)
        return other

    def rewound(self) -> Replayer:
        """A replayer at this one's opening, which still knows the turns that were `played`."""
        other = copy.copy(self)
        other.history, other.histories = self.histories[0], self.histories[:1]
        other.differences, other.players, other.illegal, other.refusal = [], [], None, None
        return other

    def play_turn(self, number: int, turn: ResolvedTurn) -> None:
        """Play one turn, and end it unless the record leaves it open. Stores any illegal move."""
        step, last = None, number == len(self.plan.turns)
        self.played += ((turn, self.follow),)
        expected = TurnExpectations(turn.expect, turn.step_expects)
        try:
            self.history.check_turn(turn.player)
            self.players.append(self.history.state.player)
            for step in range(1, len(turn.steps) + 1):
                self._play_step(turn, step, expected)
                self.histories.append(self.history)
            while not turn.open and (implied := self.history.ruleset.implied_step(self.history.state)):
                turn = turn._replace(steps=(*turn.steps, implied), step_expects=(*turn.step_expects, None))
                self._play_step(turn, step := len(turn.steps), expected)
                self.histories.append(self.history)
            step = None
            self._compare_turn(number, expected, expected.pending(), self.follow)
            state = self.history.state
            if not state.is_over and not turn.open and (self.history.ruleset.has_built(state) or not last):
                self.history = self.history.end_turn()
        except IllegalMove as refusal:
            self.illegal, self.refusal = Illegal(number, step, refusal.rule, refusal.message), refusal
        self._note_history()

    def _note_history(self) -> None:
        if self.history is not self.histories[-1]:
            self.histories.append(self.history)

    def _play_step(self, turn: ResolvedTurn, step: int, expected: TurnExpectations) -> None:
        """Play a step. If it is illegal only because an expected fall did not happen, say so."""
        own = turn.step_expects[step - 1]
        number, before, known = self.history.state.turn, self.history, len(self.differences)
        try:
            self._attempt(turn, step, expected, own, self.follow)
        except IllegalMove as refusal:
            typed = turn.steps[step - 1]
            placed = str(typed.get("road", typed.get("pillar", ""))).strip()
            for explanation, earlier in expected.explanations(before.state, placed):
                trial = expected.copy()
                try:
                    if earlier:
                        self._compare_turn(number, trial, explanation, follow=True)
                    self._attempt(turn, step, trial, own if earlier else explanation, follow=True)
                except IllegalMove:
                    self.history = before
                    del self.differences[known:]
                    continue
                if self.follow:
                    return expected.adopt(trial)
                self.history = before
                break
            if isinstance(refusal, IdInUse) and self.as_recorded and not self.differences:
                raise turn.where.at(f"step {step}").error(f"{refusal.message} Choose another id.") from None
            raise

    def _attempt(
        self, turn: ResolvedTurn, step: int, expected: TurnExpectations, must: Observed | None, follow: bool
    ) -> None:
        """Play a step once, comparing it with what `must` happen in it. Raises `IllegalMove`."""
        # Every turn but the last ends with a road standing, so its last road cannot fall a second time.
        rebuilt = turn.where is self.plan.turns[-1].where or any(
            _LAYING & {*after} for after in turn.steps[step:]
        )
        may = expected.allowed(
            turn.step_expects[step - 1], again=not follow or (rebuilt and not any(turn.step_expects))
        )
        comparison = RecordComparison(must, may, follow=follow, poses_fit=self.poses_fit)
        number = self.history.state.turn
        try:
            self.history, simulated = self.history.play(
                turn.steps[step - 1], turn.where.at(f"step {step}"), comparison, self.plan.names
            )
        finally:
            self._note_differences(number, step, comparison)
        expected.note(simulated)

    def _compare_turn(self, number: int, expected: TurnExpectations, due: Observed, follow: bool) -> None:
        """Compare the position with what the turn's `expect` still has due, and with `follow` make it so."""
        may = replace(expected.allowed(None, again=True), slid=None)
        comparison = RecordComparison(due, may, follow=follow, poses_fit=self.poses_fit)
        ruleset = self.history.ruleset
        simulated = SimulatedStep(ruleset, self.history.state)
        comparison(simulated, True)
        self._note_differences(number, None, comparison)
        if simulated.clips:
            fell = simulated.pieces_that("fell")
            simulated.state = ruleset.after_step(
                ruleset.after_fall(simulated.state, fell) if fell else simulated.state
            )
            expected.note(simulated)
            self.history = self.history.with_step(simulated, None)

    def _note_differences(self, turn: int, step: int | None, comparison: RecordComparison) -> None:
        if comparison.differences:
            self.differences.append(Difference(turn, step, "; ".join(comparison.differences) + "."))

    def unmet(self) -> list[str]:
        """How the game's ending so far differs from the record's `[expect]`."""
        state, plan = self.history.state, self.plan
        endings = (("result", state.result, plan.result), ("reason", state.reason, plan.reason))
        return [
            f"the {what} is {found or 'none'}, not {wanted}"
            for what, found, wanted in endings
            if wanted not in (None, found)
        ]
