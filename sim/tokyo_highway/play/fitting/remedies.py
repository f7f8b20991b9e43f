"""New shifts to try after an attempt's first fault, with the likeliest first."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...model.errors import InputError
from ...model.game import Observed
from ...model.recording import Clip
from ...model.space import length, scale
from ...rules.needs import Misplaced
from ...statics.verdict import likely_stands
from . import causes
from .attempts import END_OF_TURN, Attempt, Attempts
from .causes import Cause
from .least_shifts import Condition, least_shifts
from .seating import Seating
from .typed_positions import Key, Shift

BALANCING = (0.1, 0.2, 0.35, 0.5, 0.7, 1.0, 1.4)  # shifts tried against a fall, as shares of the most
OTHER_WAYS = 3  # of meeting one cause, that are tried


class Remedy(NamedTuple):
    """Shifts, and all the conditions that they meet."""

    shifts: dict[Key, Shift]
    conditions: tuple[Condition, ...]


class Remedies:
    """Looks into the first fault of one attempt. `most` is the longest shift, in mm."""

    def __init__(self, attempts: Attempts, attempt: Attempt, most: float) -> None:
        self.attempts, self.attempt, self.most = attempts, attempt, most
        self.turn, self.step = attempt.fault or (0, 0)
        self.present = Remedy(dict(attempt.shifts), attempt.conditions)

    def by_cause(self) -> Iterator[Remedy]:
        """Remedies for what geometry and statics find: in the step itself, and then in earlier ones."""
        replayer = self.attempt.replayer
        count = len(replayer.plan.turns[self.turn - 1].steps)
        refused = replayer.illegal and (replayer.illegal.step or END_OF_TURN) == self.step
        for step in range(count, 0, -1) if self.step > count else (self.step,):
            needs = replayer.refusal.needs if refused and isinstance(replayer.refusal, Misplaced) else ()
            yield from self._for_step(self.turn, step, [list(needs)] if needs else [])
        if refused or self.step == END_OF_TURN:
            yield from self._for_unlisted()

    def _for_step(self, turn: int, step: int, known: list[Cause]) -> Iterator[Remedy]:
        if not (seating := self.attempts.seating(self.attempt, turn, step)):
            return
        seen = self._expected(turn, step)
        state = self.attempt.replayer.history.state
        may_strike = state.setup.car_ids if seen.eliminated is None else seen.eliminated
        missed = [car for car in seen.eliminated or () if state.position.pieces[car].state != "eliminated"]
        found = [*known, *causes.missed_strikes(seating, missed, 3 * self.most)]
        if not any(piece.id in (seen.fell or ()) for piece in seating.new):
            found += [*causes.clashes(seating, may_strike), *causes.short_roads(seating)]
        yield from self._for_all(seating, found or list(causes.clashes(seating, seen.eliminated or ())))
        clips = self._clips(turn, step)
        if not found and any(
            e.kind in ("fell", "slid") and e.piece not in (seen.fell or ()) for c in clips for e in c.events
        ):
            yield from self._for_balance(seating, clips)

    def _for_unlisted(self) -> Iterator[Remedy]:
        """Remedies for earlier falls, eliminations and near misses, where the record does not say."""
        history = self.attempt.replayer.history
        for played in reversed(history.steps):
            turn, step = played.turn, played.state.steps
            seen = self._expected(turn, step)
            fell, gone = seen.fell is None and played.observed.fell, seen.eliminated is None
            if fell or (gone and played.observed.eliminated):
                yield from self._for_step(turn, step, [])
            elif gone and (seating := self.attempts.seating(self.attempt, turn, step)):
                theirs = [car for other in played.state.rivals for car in played.state.setup.cars[other]]
                for cause in causes.missed_strikes(seating, theirs, 2 * self.most):
                    yield from self._for_all(seating, [cause])

    def _for_all(self, seating: Seating, found: Sequence[Cause]) -> Iterator[Remedy]:
        """Remedies that meet every cause that can be met, in a few ways for the first."""
        for remedy in (
            itertools.islice(self._ways(seating, found[0], self.present), OTHER_WAYS) if found else ()
        ):
            for cause in found[1:]:
                remedy = next(self._ways(seating, cause, remedy), remedy)
            yield remedy

    def _ways(self, seating: Seating, cause: Cause, before: Remedy) -> Iterator[Remedy]:
        """The remedies for each need of a cause, from the smallest up."""
        small = (need for need in cause if length(need.shift) < 4 * self.most)
        tried = [before.shifts]
        for condition in sorted(map(seating.condition, small), key=Condition.effort):
            if (remedy := self._with(before, condition)) and remedy.shifts not in tried[1:]:
                tried.append(remedy.shifts)
                yield remedy

    def _for_balance(self, seating: Seating, clips: Sequence[Clip]) -> Iterator[Remedy]:
        """For each way to move the load back, the least shift with which statics expects it to stand."""
        for load in seating.new[-1:]:
            for need in causes.imbalance(seating.position, load, clips):
                for share in BALANCING:
                    further = need._replace(shift=scale(need.shift, share * self.most))
                    if not (remedy := self._with(self.present, seating.condition(further))):
                        break
                    if _stands(seating, remedy):
                        yield remedy
                        break

    def at_random(self) -> Iterator[Remedy]:
        """Remedies that shift one of the turn's pieces further and further, for what has no clear cause."""
        rng = random.Random(f"{self.turn} {self.step}")
        last = min(self.step, len(self.attempt.replayer.plan.turns[self.turn - 1].steps))
        seatings = (self.attempts.seating(self.attempt, self.turn, step) for step in range(last, 0, -1))
        seating = next((one for one in seatings if one and one.new), None)
        typed = [one for piece in seating.new for one in seating.positions_under(piece.id)] if seating else []
        typed = [one for one in typed if one.key.turn == self.turn] or typed
        for count in range(1, 60 * bool(typed)):
            position, angle = rng.choice(typed), rng.uniform(0, math.tau)
            way = (math.cos(angle), math.sin(angle))
            if len(position.axes) == 1:
                way = (
                    math.copysign(position.axes == (0,), way[0]),
                    math.copysign(position.axes == (1,), way[1]),
                )
            distance = self.most * min(0.95, 0.2 + count / 10) * rng.uniform(0.6, 1)
            if remedy := self._with(self.present, Condition({position.key: way}, distance)):
                yield remedy

    def _with(self, before: Remedy, condition: Condition) -> Remedy | None:
        conditions = (*before.conditions, condition)
        shifts = least_shifts(conditions, self.attempts.positions, before.shifts, self.most)
        return None if shifts is None else Remedy(shifts, conditions)

    def _expected(self, turn: int, step: int) -> Observed:
        """What the record lists for a step: its own `expect`, or else its turn's."""
        recorded = self.attempt.replayer.plan.turns[turn - 1]
        own, whole = (
            (*recorded.step_expects[step - 1 :], None)[0] or Observed(),
            recorded.expect or Observed(),
        )
        return Observed(
            whole.fell if own.fell is None else own.fell,
            whole.eliminated if own.eliminated is None else own.eliminated,
        )

    def _clips(self, turn: int, step: int) -> list[Clip]:
        steps = self.attempt.replayer.history.steps
        return [clip for one in steps if (one.turn, one.state.steps) == (turn, step) for clip in one.clips]


def _stands(seating: Seating, remedy: Remedy) -> bool:
    try:
        position = seating.after(remedy.shifts)
    except InputError:
        return False
    return likely_stands(position, [piece.id for piece in seating.new])
