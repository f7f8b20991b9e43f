"""`Game`, with which a script or a bot plays a game step by step."""

from __future__ import annotations

import copy
import random
from collections.abc import Mapping, Sequence
from typing import Any

from ..files import values
from ..files.disk import PathLike
from ..files.loading import Pieces, overridden
from ..files.records import Record, read_rules
from ..files.scenarios import Scenario
from ..files.settings import PieceSettings
from ..files.steps.typed_dicts import Step
from ..model import limits
from ..model.errors import IllegalMove, InputError, Where
from ..model.game import LostScore, Penalty, Score
from ..model.limits import ROOM
from ..model.recording import Event, Recording
from ..model.results.pieces import PieceResult, piece_results
from ..model.results.replay import Hand
from ..statics.sag import Sags
from .hand_error import UnsteadyHand
from .history import History
from .legal_moves import sample_moves
from .rooms import Rooms

Steps = Step | Mapping[str, Any] | Sequence[Step] | Sequence[Mapping[str, Any]]


class Game:
    """A game of Tokyo Highway under the full rules. A refused step changes nothing.

    `rules` sets options, such as `{"spare_car": "forced"}`. `pieces` is as for `run`.
    `setup` places the entrances and the buildings of the boxed edition, as a record's `[setup]` does.
    With `unsteadiness`, each piece lands off its target by that standard deviation in mm. `seed` draws that.
    """

    def __init__(
        self,
        *,
        rules: Mapping[str, str | int] | None = None,
        pieces: Pieces = None,
        title: str = "",
        setup: Mapping[str, Any] | None = None,
        unsteadiness: float = 0.0,
        seed: int = 0,
    ) -> None:
        title = values.text(title, Where(("title",)))
        settings = overridden(PieceSettings(), pieces)
        options, where = read_rules(rules, Where(("rules",))), Where(("setup",))
        self._begin(History.start(options, settings, title, values.plain(setup or {}, where), where))
        self.unsteadiness, self._rng = unsteadiness, random.Random(values.seed(seed))

    @classmethod
    def from_history(cls, history: History) -> Game:
        """A game that goes on from the end of a history, with nothing to undo yet."""
        game = cls.__new__(cls)
        cls._begin(game, history)
        return game

    def _begin(self, history: History) -> None:
        self._history = history
        self._undo_stack: tuple[History, ...] = ()
        self._room = 0.0
        self._unsteadiness, self._rng = 0.0, random.Random(0)

    @property
    def history(self) -> History:
        """Everything that has happened so far. It is frozen, so later moves do not change it."""
        return self._history

    @property
    def undo_stack(self) -> tuple[History, ...]:
        """The histories that `undo` goes back to, with the oldest first."""
        return self._undo_stack

    @property
    def room(self) -> float:
        """The room for fingers, in mm, that `moves` and the bots keep to. It is 0 until it is set."""
        return self._room

    @room.setter
    def room(self, room: float) -> None:
        self._room = _checked_room(room)

    @property
    def unsteadiness(self) -> float:
        """The standard deviation in mm with which `play` places each piece. The bots allow for it."""
        return self._unsteadiness

    @unsteadiness.setter
    def unsteadiness(self, unsteadiness: float) -> None:
        where = Where(("unsteadiness",))
        self._unsteadiness = values.Numbers().one(unsteadiness, where, limits.UNSTEADINESS, "mm")

    @property
    def player(self) -> str:
        """The player whose turn it is."""
        return self._history.state.player

    @property
    def turn(self) -> int:
        """The number of the present turn, counted from 1."""
        return self._history.state.turn

    @property
    def result(self) -> str:
        """The winner's name, `draw` or `unfinished`."""
        return self._history.state.result

    @property
    def reason(self) -> str | None:
        """Why the game ended, such as `cars` or `cannot-build`. None while it goes on."""
        return self._history.state.reason

    @property
    def hands(self) -> Mapping[str, Hand]:
        """The pieces that each player has in hand."""
        return self._history.ruleset.hands(self._history.state)

    @property
    def scores(self) -> tuple[Score, ...]:
        """Each car that a road of the boxed edition has earned."""
        return self._history.state.scores

    @property
    def lost_scores(self) -> tuple[LostScore, ...]:
        """Each score of the boxed edition for which no car could be placed."""
        return self._history.state.lost_scores

    @property
    def penalties(self) -> tuple[Penalty, ...]:
        """The discs that players of the boxed edition have paid for accidents."""
        return self._history.state.penalties

    @property
    def out(self) -> tuple[str, ...]:
        """The players who take no more turns."""
        return self._history.state.out

    @property
    def pieces(self) -> Mapping[str, PieceResult]:
        """The state and position of every piece that has been in play, by id."""
        position = self._history.state.position
        return piece_results(position, Rooms(self.recording).of, Sags(position).of)

    @property
    def recording(self) -> Recording:
        """The motion of the whole game, for drawing."""
        return self._history.recording

    def play(self, steps: Steps) -> tuple[Event, ...]:
        """Play one step, and leave the turn open; or play a list of steps, and end the turn.

        A list after which no new road stands leaves the turn open too, so that the player can build again.
        If an unsteady hand brings something down, the rest of the list is left out.
        Returns the events that happened, or raises `IllegalMove`.
        """
        history, hand = self._history, self._hand
        for step in [steps] if isinstance(steps, Mapping) else values.items(steps, Where(), 1000, "steps"):
            history, goes_on = hand.play(history, step)
            if hand.errs and not goes_on:
                break
        state = history.state
        if not isinstance(steps, Mapping) and history.ruleset.has_built(state) and not state.is_over:
            history = hand.end_turn(history)
        new_steps = history.steps[len(self._history.steps) :]
        self.advance_to(history)
        return tuple(event for step in new_steps for clip in step.clips for event in clip.events)

    def end_turn(self) -> None:
        """Pass the turn to the next player, or raise `IllegalMove`."""
        self.advance_to(self._hand.end_turn(self._history))

    @property
    def _hand(self) -> UnsteadyHand:
        return UnsteadyHand(self._unsteadiness, self._rng)

    def advance_to(self, history: History) -> None:
        """Go on from a history that was played on from `self.history`. One `undo` takes all of it back."""
        self._undo_stack, self._history = (*self._undo_stack, self._history), history

    def check(self, steps: Steps) -> IllegalMove | None:
        """The error that `play` would raise, or None if the move is legal. It is simulated to find out."""
        try:
            self.copy().play(steps)
        except IllegalMove as refusal:
            return refusal
        return None

    def moves(
        self, *, count: int = 24, seed: int = 0, kind: str | None = None, room: float | str | None = None
    ) -> list[list[dict[str, Any]]]:
        """A sample of the legal moves, each a list of steps for `play`. Nothing is simulated to find them.

        `kind` is one of `bridge`, `ramp`, `upper`, `shared`, `strike` and `car`; in the boxed edition, of
        `plain`, `over`, `under`, `junction` and `exit`. By default all are sampled.
        With `room`, fingers that many mm thick can place every piece. By default it is the game's `room`.
        """
        ruleset = self._history.ruleset
        count = values.whole(count, Where(("count",)), 1, limits.MOVES)
        rng = random.Random(values.whole(seed, Where(("seed",)), 0, 2**64))
        kinds = ruleset.move_kinds
        if kind is not None:
            kinds = (values.word(kind, Where(("kind",)), kinds),)
        thickness = self._room if room is None else _checked_room(room)
        return sample_moves(ruleset, self._history.state, rng, count, kinds, thickness)

    def undo(self) -> None:
        """Take back the last `play` or `end_turn`."""
        if not self._undo_stack:
            raise InputError("there is nothing to take back.")
        self._history, self._undo_stack = self._undo_stack[-1], self._undo_stack[:-1]

    def copy(self) -> Game:
        """An independent game with the same past. It is cheap, since all that they share is frozen."""
        other = copy.copy(self)
        other._rng = copy.copy(self._rng)  # noqa: SLF001
        return other

    def record(self) -> Record:
        """The game so far as a record, with what happened in each step, so that a replay can follow it."""
        return self._history.record()

    def save(self, path: PathLike) -> None:
        """Write the game's record to a file."""
        self.record().save(path)

    def scenario(self) -> Scenario:
        """The position as a scenario, for the stability commands. It fits only these dimensions."""
        return self._history.scenario()


def _checked_room(room: float | str) -> float:
    return values.Numbers().one(room, Where(("room",)), ROOM, "mm")
