"""A game's past as frozen data, from which its record, its recording and undo are made."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..files import values
from ..files.layouts import read_setup
from ..files.piece_sets import piece_set_of
from ..files.records import Record
from ..files.scenarios import Scenario
from ..files.settings import PieceSettings
from ..files.steps import writer as step_writer
from ..files.values import Numbers
from ..model.actions import Place, Rearrange
from ..model.errors import IllegalMove, InputError, SimulationError, Where
from ..model.frozen import FrozenMap
from ..model.game import GameMove, GameState, Observed, Stuck
from ..model.game_setup import Options
from ..model.recording import Clip, Recording
from ..rules.editions import ruleset_for
from ..rules.ruleset import Ruleset
from ..statics.mechanism import mechanism_of
from ..statics.verdict import after_change
from ..views.text import listed
from .game_step import Correction, SimulatedStep, read_move, simulate_move


@dataclass(frozen=True)
class PlayedStep:
    """One step that was played, and what came of it."""

    typed: Mapping[str, Any] | None  # as in a record; None for a change that a replay made to follow one
    observed: Observed
    clips: tuple[Clip, ...]
    state: GameState = field(repr=False)  # after the step, and before the turn was ended

    @property
    def turn(self) -> int:
        return self.state.turn

    @property
    def player(self) -> str:
        return self.state.player


@dataclass(frozen=True)
class History:
    """A game from its opening to its present state. Playing on gives a new history, and leaves this one."""

    ruleset: Ruleset
    settings: PieceSettings
    title: str
    numbers: Numbers = field(repr=False, compare=False)  # evaluates the formulas in typed steps
    opening: GameState = field(repr=False)
    state: GameState = field(repr=False)
    steps: tuple[PlayedStep, ...] = field(default=(), repr=False)
    layout: Mapping[str, Any] = field(default_factory=FrozenMap)  # the record's `[setup]` table, as typed

    @classmethod
    def start(
        cls, rules: Options, settings: PieceSettings, title: str, layout: Mapping[str, Any], where: Where
    ) -> History:
        """The history of a game in which no step has been played yet. `where` is the place of `layout`."""
        settings = settings.for_game(rules)
        box, numbers = settings.resolve()
        ruleset = ruleset_for(read_setup(rules, box, layout, where, numbers))
        try:
            opening = ruleset.opening(box)
        except IllegalMove as refusal:
            raise where.error(f"against the rule {refusal.rule}, {refusal.message}") from None
        _check_stands_on_slope(opening)
        return cls(ruleset, settings, title, numbers, opening, opening, layout=layout)

    @property
    def last_turn(self) -> int:
        """The number of the last turn in which a step was played, or 0."""
        return self.steps[-1].turn if self.steps else 0

    @property
    def next_place(self) -> Where:
        """The turn and number of the next step, for error messages."""
        return Where((f"turn {self.state.turn}", f"step {self.state.steps + 1}"))

    @property
    def recording(self) -> Recording:
        """The motion of the whole game, for drawing."""
        clips = tuple(clip for step in self.steps for clip in step.clips)
        return Recording(self.opening.position, clips, self.state.position)

    def read(self, step: Any, where: Where) -> GameMove:
        """Turn a typed step into actions in the present position, without playing it."""
        return read_move(self.state, step, where, self.numbers)

    def play(
        self,
        typed: Any,
        where: Where | None = None,
        correct: Correction | None = None,
        known_ids: frozenset[str] = frozenset(),
    ) -> tuple[History, SimulatedStep]:
        """The history after one more step, and what happened in that step. Raises `IllegalMove`."""
        where = self.next_place if where is None else where
        step = values.plain(typed, where)
        move = read_move(self.state, step, where, self.numbers, known_ids)
        try:
            simulated = simulate_move(self.ruleset, self.state, move, correct)
        except (InputError, SimulationError) as error:
            raise type(error)(where.says(error)) from None
        for stuck in (action for action in move.actions if isinstance(action, Stuck)):
            # Nothing moves, but the clip gives the step its line of commentary and its time in a playback.
            simulated.simulate(Rearrange((), "all-stuck" if stuck.both else "stuck", settle=False))
        if len(simulated.parts) == len(move.actions):
            return self.with_step(simulated, {k: v for k, v in step.items() if k != "expect"}), simulated
        history = self  # The step was abandoned, so record only the actions that were done.
        for action, part in zip(move.actions, simulated.parts, strict=False):
            done = (
                step_writer.place_step(action, self.state.position.box) if isinstance(action, Place) else None
            )
            history = history.with_step(part, done)
        return replace(history, state=simulated.state), simulated

    def with_step(self, simulated: SimulatedStep, typed: Mapping[str, Any] | None) -> History:
        """The history with a step added that has already been simulated."""
        state = simulated.state
        clips = tuple(clip.numbered(state.steps, state.turn) for clip in simulated.clips)
        played = PlayedStep(typed, simulated.observed(), clips, state)
        return replace(self, state=state, steps=(*self.steps, played))

    def check_turn(self, player: str | None = None) -> None:
        """Raise `IllegalMove` if the game is over, or if `player` is given and it is not their turn."""
        if broken := self.ruleset.first_broken(self.ruleset.check_turn(self.state, player)):
            raise broken

    def end_turn(self) -> History:
        """The history at the start of the next turn. Raises `IllegalMove` if this turn cannot end.

        The steps that the rules imply are played first, and may end the game.
        """
        self.check_turn()
        history = self
        while step := self.ruleset.implied_step(history.state):
            history, _ = history.play(step)
        return (
            history if history.state.is_over else replace(history, state=self.ruleset.end_turn(history.state))
        )

    def record(self) -> Record:
        """The game as a record, with what happened in each step as its `expect`."""
        state = self.state
        turns = []
        for number in range(1, state.turn + 1):
            if played := [step for step in self.steps if step.turn == number]:
                is_open = number == state.turn and state.result == "unfinished"
                turns.append({**_recorded_turn(played), **({"open": True} if is_open else {})})
        return Record(
            turns or [{"player": state.player, "steps": [], "open": True}],
            title=self.title,
            rules=state.options,
            setup=self.layout,
            pieces=piece_set_of(self.settings),
            expect={"result": state.result, **({"reason": state.reason} if state.reason else {})},
        )

    def scenario(self) -> Scenario:
        """A scenario that sets every piece exactly where it now lies, on a table with the game's slope."""
        options = self.state.options
        tilt = [{"tilt": options["slope"], "toward": options["slope_toward"]}] if options.get("slope") else []
        return Scenario(
            [*tilt, *step_writer.position_steps(self.state.position)],
            title=f"{self.title[:400] or 'A game'}, after turn {self.last_turn}",
            pieces=piece_set_of(self.settings.outside_game()),
        )


def _check_stands_on_slope(opening: GameState) -> None:
    """Refuse a slope on which the opening, which is not simulated, would not stand."""
    position, slope = opening.position, opening.options.get("slope")
    if slope and (outcome := after_change(position, position.pieces)) and not outcome.rests:
        going = listed(sorted(piece.id for piece in mechanism_of(outcome).pieces))
        raise InputError(
            f"slope: on a slope of {slope:g}°, {going} would move before the first turn. "
            "Make the slope smaller, or the friction greater."
        )


def _recorded_turn(played: list[PlayedStep]) -> dict[str, Any]:
    """One `[[turn]]` of a record. What a replay changed between two steps is added to the earlier one."""
    steps: list[dict[str, Any]] = []
    observations: list[Observed] = []
    box = played[0].state.position.box
    for one in played:
        if one.typed is not None:
            steps.append(dict(one.typed))
            observations.append(one.observed)
        elif observations:
            observations[-1] = _merged([observations[-1], one.observed])
    for step, seen in zip(steps, observations, strict=True):
        if seen.fell or seen.eliminated or seen.slid:
            step["expect"] = step_writer.observed_table(seen, box)
    whole = replace(_merged(observations), slid=None)  # saved as empty: nothing slid but what the steps list
    return {"player": played[0].player, "steps": steps, "expect": step_writer.observed_table(whole, box)}


def _merged(observations: list[Observed]) -> Observed:
    return Observed(
        tuple(dict.fromkeys(name for seen in observations for name in seen.fell or ())),
        tuple(name for seen in observations for name in seen.eliminated or ()),
        FrozenMap({name: pose for seen in observations for name, pose in (seen.slid or {}).items()}),
    )
