"""A replay with shifted positions, which goes as far as its first fault and reuses the turns that it can."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...files.records import SHORT_TURNS, ResolvedTurn
from ...model.actions import Place
from ...model.errors import IllegalMove, InputError, SimulationError
from ..history import History
from ..replayer import Replayer
from .least_shifts import Condition
from .seating import Placed, Seating
from .typed_positions import Key, Shift, TypedPosition, set_up_position, typed_position

END_OF_TURN = 10**6  # in place of a step's number


@dataclass(frozen=True)
class Attempt:
    """One set of shifts, the conditions that they were found from, and the replay that they give."""

    shifts: Mapping[Key, Shift]
    conditions: tuple[Condition, ...]
    stages: tuple[Replayer, ...] = field(repr=False)  # before the first turn, and after each one played
    fault: tuple[int, int] | None = None  # the turn and the step at which it first went wrong

    @property
    def replayer(self) -> Replayer:
        return self.stages[-1]


class Attempts:
    """Makes attempts at one record. It remembers every typed position that has been looked at."""

    def __init__(self, start: Replayer, turns: int) -> None:
        self.start, self.turns = start, turns
        self.positions: dict[Key, TypedPosition] = {}
        self.given_up: set[int] = set()  # the turns whose differences are let stand

    def turn(self, number: int, shifts: Mapping[Key, Shift]) -> ResolvedTurn:
        """A turn of the record, with the shifts written into its steps."""
        turn = self.start.plan.turns[number - 1]
        steps = list(turn.steps)
        for key in (key for key in shifts if key.turn == number):
            steps[key.step - 1] = self.positions[key].written(
                steps[key.step - 1], shifts[key], self.start.plan.box
            )
        return turn._replace(steps=steps)

    def changed(
        self, old: Attempt, shifts: Mapping[Key, Shift], conditions: tuple[Condition, ...]
    ) -> Attempt | None:
        """Play again from the first turn that other shifts change. None if that cannot be played at all."""
        turns = [key.turn for key in {*shifts, *old.shifts} if shifts.get(key) != old.shifts.get(key)]
        if not turns:
            return None
        try:
            stages = old.stages[: min(turns)] or (self._with_set_up(shifts),)
            return self.played_on(Attempt(shifts, conditions, stages))
        except (InputError, SimulationError):
            return None

    def played_on(self, attempt: Attempt) -> Attempt:
        """Play the turns after the attempt's last stage, up to the first fault."""
        stages, fault = list(attempt.stages), None
        while len(stages) <= self.turns and not fault:
            number, replayer = len(stages), stages[-1].copy()
            replayer.follow = self.start.follow and number in self.given_up
            replayer.play_turn(number, self.turn(number, attempt.shifts))
            fault = self._fault(number, replayer)
            stages.append(replayer)
        return replace(attempt, stages=tuple(stages), fault=fault)

    def _fault(self, number: int, replayer: Replayer) -> tuple[int, int] | None:
        steps = [one.step for one in replayer.differences if one.turn == number]
        if number == len(replayer.plan.turns) and (replayer.unmet() or _last_road_fell(replayer)):
            steps.append(None)
        steps = [] if number in self.given_up else steps
        steps += [replayer.illegal.step] if replayer.illegal else []
        return (number, min(step or END_OF_TURN for step in steps)) if steps else None

    def _with_set_up(self, shifts: Mapping[Key, Shift]) -> Replayer:
        replayer, history = self.start.copy(), self.start.history
        layout = history.layout
        for key in (key for key in shifts if key.turn == 0):
            layout = self.positions[key].written(layout, shifts[key], self.start.plan.box)
        where = replayer.record.where.at("setup")
        replayer.history = History.start(
            history.state.options, history.settings, history.title, layout, where
        )
        replayer.histories = [replayer.history]
        return replayer

    def seating(self, attempt: Attempt, number: int, step: int) -> Seating | None:
        """The pieces of one step on their seats. None if the attempt did not get there, or they have none."""
        typed = self.turn(number, attempt.shifts).steps[step - 1 : step]
        histories = reversed(attempt.replayer.histories)
        before = next((h for h in histories if (h.state.turn, h.state.steps) == (number, step - 1)), None)
        if not before:
            return None
        try:
            actions = before.read(typed[0], before.next_place).actions if typed else ()
            own = self._placed(number, step, [action for action in actions if isinstance(action, Place)])
            return Seating(before.state.position, own, self._earlier(before), attempt.shifts)
        except (InputError, IllegalMove):
            return None

    def _earlier(self, history: History) -> dict[str, Placed]:
        """The last placement of each piece so far."""
        found = {}
        for place in history.state.setup.set_up:
            found[place.id] = self._kept(place, set_up_position(history.layout, place))
        for played in history.steps:
            places = [clip.action for clip in played.clips if isinstance(clip.action, Place)]
            found |= {one.place.id: one for one in self._placed(played.turn, played.state.steps, places)}
        return found

    def _placed(self, number: int, step: int, places: list[Place]) -> list[Placed]:
        """A step that the rules implied has no typed positions, nor has one that a fall cut short."""
        typed = self.start.plan.turns[number - 1].steps[step - 1 : step]
        whole = typed and places and {places[-1].kind, *SHORT_TURNS} & typed[0].keys()
        keys = (Key(number, step, place.id) for place in places)
        return [
            self._kept(place, typed_position(key, typed[0], place, places) if whole else None)
            for key, place in zip(keys, places, strict=True)
        ]

    def _kept(self, place: Place, typed: TypedPosition | None) -> Placed:
        """A position is first seen before it is ever shifted, so the first version is the typed one."""
        return Placed(place, typed and self.positions.setdefault(typed.key, typed))


def _last_road_fell(replayer: Replayer) -> bool:
    """Whether the record's last turn is left unfinished by a fall of which the record says nothing."""
    turn, history = replayer.plan.turns[-1], replayer.history
    if turn.open or history.state.is_over or history.state.turn != len(replayer.plan.turns):
        return False
    says = any(seen and seen.fell is not None for seen in (turn.expect, *turn.step_expects))
    return not says and any(step.observed.fell for step in history.steps if step.turn == history.state.turn)
