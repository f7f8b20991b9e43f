"""The search for shifts. It mends one fault after another, and simulates every remedy."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from ...files.records import Record
from ...files.settings import PieceSettings
from ...model.errors import InputError, SimulationError
from ...model.results.replay import Nudge
from ...model.space import add, scale
from ...progress import Progress
from ...views.commentary import nudge_words
from ...views.text import listed
from ..replayer import Replayer
from .attempts import Attempt, Attempts
from .remedies import Remedies, Remedy
from .typed_positions import Key

BY_CAUSE = 16  # remedies that are tried for one fault, including those for the faults that they bring
AT_RANDOM = 8  # more that are tried after those
MOST_GIVEN_UP = 3  # turns that still differ, after which the game has gone another way unless it is followed

REACHES = (3.0, 10.0)  # mm within which shifts are looked for, in this order


class Fitter:
    """Fits the first `turns` turns of a replayer's record, with shifts of at most `most` mm."""

    def __init__(self, start: Replayer, turns: int, most: float) -> None:
        self.most, self._follow = most, start.follow
        start = start.copy()
        start.poses_fit = False  # the poses in which pieces came to rest are no more exact than the rest
        self._attempts = Attempts(start, turns)
        self._best = Attempt({}, (), (start,))

    @property
    def replayer(self) -> Replayer:
        """The best replay so far."""
        replayer = self._best.replayer.copy()
        replayer.follow = self._follow
        return replayer

    def search(self, report: Progress, only_illegal: bool = False) -> None:
        """Get as far as possible. With `only_illegal`, a difference from the record is no fault."""
        attempts = self._attempts
        attempts.given_up = set(range(attempts.turns + 1)) if only_illegal else set()
        self._best = attempts.played_on(self._best)
        while fault := self._best.fault:
            turn = fault[0]
            report(turn - 1, attempts.turns)
            if better := self._past(self._best, fault):
                self._best = better
            elif turn in attempts.given_up or self._is_only_illegal(turn):
                return
            else:
                attempts.given_up.add(turn)
                if len(attempts.given_up) >= MOST_GIVEN_UP and not self._follow:
                    attempts.given_up.update(range(turn, attempts.turns + 1))
                self._best = attempts.played_on(replace(self._best, stages=self._best.stages[:turn]))
        report(attempts.turns, attempts.turns)

    def _is_only_illegal(self, turn: int) -> bool:
        """Whether the turn's fault is an illegal move that following the record could not mend."""
        replayer = self._best.replayer
        differs = any(difference.turn == turn for difference in replayer.differences)
        return bool(replayer.illegal) and not differs and not self._follow

    def _past(self, stuck: Attempt, fault: tuple[int, int]) -> Attempt | None:
        """An attempt whose first fault comes after that of `stuck`, or that has none."""
        by_cause = self._depth_first(stuck, fault, at_random=False)
        return by_cause or self._depth_first(stuck, fault, at_random=True)

    def _depth_first(self, stuck: Attempt, fault: tuple[int, int], at_random: bool) -> Attempt | None:
        """Try remedies, and for each that fails, the remedies for its own fault."""
        first, tried = self._remedies(stuck), [stuck.shifts]
        path: list[tuple[Attempt, Iterator[Remedy]]] = [
            (stuck, first.at_random() if at_random else first.by_cause())
        ]
        while path and len(tried) <= (AT_RANDOM if at_random else BY_CAUSE):
            old, remedies = path[-1]
            if not (remedy := next(remedies, None)):
                path.pop()
                continue
            if remedy.shifts in tried:
                continue
            tried.append(remedy.shifts)
            if not (new := self._attempts.changed(old, *remedy)):
                continue
            if not new.fault or new.fault > fault:
                return new
            further = self._remedies(new).by_cause()
            if not at_random:
                path.append((new, further))
            elif new.fault < fault:  # a random shift that spoils an earlier step gets one remedy
                path.append((new, itertools.islice(further, 1)))
        return None

    def _remedies(self, attempt: Attempt) -> Remedies:
        return Remedies(self._attempts, attempt, self.most)

    def nudges(self) -> tuple[Nudge, ...]:
        """The shifts of the best replay, in the order of play."""
        shifts = self._best.shifts
        return tuple(
            Nudge(key.turn, key.piece, round(math.hypot(*shifts[key]), 2), self._direction(key), key.step)
            for key in sorted(shifts)
        )

    def _direction(self, key: Key) -> float:
        """The direction on the board in which a shift moves its piece's centre."""
        a, b = self._best.shifts[key]
        seating = self._attempts.seating(self._best, key.turn, key.step) if key.turn else None
        if seating and key.piece in seating.placed:
            centre = seating.position.pieces[key.piece].pose.position
            along, across = (seating.motion(key.piece, centre, key, axis) for axis in (0, 1))
            a, b, _ = add(scale(along, a), across, b)
        return float(round(math.degrees(math.atan2(b, a))) % 360)


def advice_for(record: Record, settings: PieceSettings, follow: bool, turn: int) -> str | None:
    """A sentence with the shifts that get a replay past its illegal move in this turn, if there are any."""
    for most in REACHES:
        fitter = Fitter(Replayer(record, settings, follow), turn, most)
        try:
            fitter.search(lambda _done, _total: None, only_illegal=True)
        except (InputError, SimulationError):
            return None
        if (nudges := fitter.nudges()) and not fitter.replayer.illegal:
            shifts = listed([f"{one.piece} {nudge_words(one)}" for one in nudges])
            enough = max(REACHES[0], math.ceil(max(one.by for one in nudges) + 0.01))
            return f"Move {shifts}, or let --fit {enough:g} make such shifts all through the record."
    return None
