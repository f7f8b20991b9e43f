"""An unsteady hand: each piece lands a little off its target, and now and then a road is jolted."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ..files import values
from ..files.steps import writer as step_writer
from ..geometry.seats import missed
from ..model.actions import Place
from ..model.errors import IllegalMove, Where
from ..model.position import Position
from ..rules.judging import IdInUse
from .history import History

# The unsteadiness is the standard deviation of a placement, in mm each way. These figures are assumed.
TURNING = 1.0  # degrees for each mm
JOLT = 60.0  # mm/s for each mm; the standard deviation of the fingers' speed as they leave a road
LEAST_JOLT = 100.0  # mm/s; slower fingers do not move the road

# Where a player may adjust the turn's pieces:
ADJUSTMENTS = 8  # times that one piece is placed anew
ATTEMPTS = 6  # times that the step is begun again, with the same hand

Remake = Callable[[Position, Place], Place]  # gives the piece of a placement its flaws


class UnsteadyHand(NamedTuple):
    """Plays steps with random placing errors. With no unsteadiness and no `remake`, it makes none."""

    unsteadiness: float
    rng: random.Random
    remake: Remake | None = None

    def play(self, history: History, typed: Any) -> tuple[History, bool]:
        """The history after one step, and whether nothing fell and the game goes on.

        The record has the pieces as they landed, and a foul raises `IllegalMove`.
        Where the rules let a player adjust the turn's pieces, an error is not a foul.
        """
        where = history.next_place
        actions = history.read(values.plain(typed, where), where).actions if self.errs else ()
        places = [action for action in actions if isinstance(action, Place)]
        if places and not any(True for _ in history.ruleset.check_before(history.state, actions)):
            placing = _Placing(*self, where)
            return (placing.place_and_adjust if history.ruleset.allows_adjusting else placing.place)(
                history, places
            )
        try:
            after, simulated = history.play(typed)
        except IdInUse as mistake:
            raise where.error(f"{mistake.message} Choose another id.") from None
        return after, not simulated.pieces_that("fell") and not after.state.is_over

    def end_turn(self, history: History) -> History:
        """End the turn. The steps that this implies, such as the cars that are due, get errors too."""
        history.check_turn()
        while self.errs and (step := history.ruleset.implied_step(history.state)):
            history, _ = self.play(history, step)
        return history if history.state.is_over else history.end_turn()

    @property
    def errs(self) -> bool:
        return bool(self.unsteadiness or self.remake)


class _Placing(NamedTuple):
    """Places the pieces of one step. Each method gives the history after it, and whether the step goes on."""

    unsteadiness: float
    rng: random.Random
    remake: Remake | None
    where: Where

    def place_and_adjust(self, history: History, places: list[Place]) -> tuple[History, bool]:
        """Place the pieces. If one finds no legal seat, take all of them back, and try again.

        A step that this hand cannot make in all those attempts is a foul.
        """
        for _ in range(ATTEMPTS - 1):
            with suppress(IllegalMove):
                return self.place(history, places, ADJUSTMENTS)
        return self.place(history, places, ADJUSTMENTS)

    def place(self, history: History, places: list[Place], adjustments: int = 0) -> tuple[History, bool]:
        """Place the pieces. One that lands illegally is placed anew, up to `adjustments` times."""
        for place in places:
            history, goes_on = self._place_one(history, place, adjustments)
            if not goes_on:
                return history, False
        speed, heading = abs(self.rng.gauss(0, self.unsteadiness * JOLT)), self.rng.uniform(0, math.tau)
        if places[-1].kind == "road" and speed >= LEAST_JOLT:
            velocity = [round(speed * math.cos(heading)), round(speed * math.sin(heading)), 0]
            return self._play(history, {"push": places[-1].id, "speed": velocity})
        return history, True

    def _place_one(self, history: History, place: Place, adjustments: int) -> tuple[History, bool]:
        for _ in range(adjustments):
            with suppress(IllegalMove):
                return self._play(history, self._landed(history.state.position, place))
        return self._play(history, self._landed(history.state.position, place))

    def _landed(self, position: Position, place: Place) -> dict[str, Any]:
        sizes = (1, 1, TURNING * (place.kind != "pillar"))
        errors = (self.rng.gauss(0, self.unsteadiness * size) for size in sizes)
        made = self.remake(position, place) if self.remake else place
        return step_writer.place_step(_rounded(missed(position, made, *errors)), position.box)

    def _play(self, history: History, step: dict[str, Any]) -> tuple[History, bool]:
        after, simulated = history.play(step, self.where)
        return after, not simulated.pieces_that("fell") and not after.state.is_over


def _rounded(place: Place) -> Place:
    """The placement rounded as a record has it. For a piece on the board, the error becomes part of `at`."""
    along, across, rotate = (round(value, 2) for value in (place.along, place.across, place.rotate))
    if place.at and not place.on:
        at = round(place.at[0] + along, 2), round(place.at[1] + across, 2)
        return replace(place, at=at, along=0.0, across=0.0, rotate=rotate)
    lap = place.lap and (place.lap[0], round(place.lap[1], 2))
    return replace(place, along=along, across=across, rotate=rotate, lap=lap)
