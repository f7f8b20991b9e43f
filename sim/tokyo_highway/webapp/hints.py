"""The hint: the best move that the search finds for the person to move. It is searched in the background."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, NamedTuple

from ..bots.hand_error import play_with_hand_error
from ..bots.search.analysis import DEFAULT, analyse
from ..model.actions import Place
from ..model.errors import IllegalMove, InputError, SimulationError
from ..play.game import Game
from ..play.history import History
from ..views.commentary import move_words
from ..views.playback_json import ghost_json
from ..views.text import listed
from .cancelling import Job
from .game_session import GameSession

POSITIONS = 2 * DEFAULT  # as many as a review looks at for a turn


class Hint(NamedTuple):
    """What the page shows of a hint, and its move. `steps` is None if there is no move to play."""

    text: str
    steps: Sequence[Mapping[str, Any]] | None = None
    chances: Mapping[str, float] | None = None  # after the move
    pieces: Sequence[Mapping[str, Any]] = ()

    def to_json(self) -> dict[str, Any]:
        playable = self.steps is not None
        return {"text": self.text, "playable": playable, "chances": self.chances, "pieces": self.pieces}


def find_hint(history: History, unsteadiness: float) -> Hint:
    """The best way to play the turn, or what is left of it. A position always gets the same hint."""
    state, rng = history.state, random.Random(0)
    built = history.ruleset.has_built(state)
    if state.pillars and not built:
        return Hint(f"A hint plans a road together with its pillars. Undo {listed(state.pillars)} first.")
    if built and (state.setup.traits.scores_cars or state.player in state.out):  # there is nothing to choose
        ended = _played_out(history, [])
        found = analyse(ended.history, rng, positions=POSITIONS, unsteadiness=unsteadiness)
        return _described(ended, state.player, [], found.chances)
    for move in analyse(history, rng, positions=POSITIONS, unsteadiness=unsteadiness).moves:
        with suppress(IllegalMove, SimulationError):  # the search checks its moves by statics alone
            game = _played_out(history, move.steps)
            if not any(event.kind == "fell" for clip in game.recording.clips for event in clip.events):
                return _described(game, state.player, move.steps, move.chances)
    return Hint("The search found no move that stands.")


def _played_out(history: History, steps: Sequence[Mapping[str, Any]]) -> Game:
    game = Game.from_history(history)
    game.play(steps)
    return game


def _described(
    game: Game, player: str, steps: Sequence[Mapping[str, Any]], chances: Mapping[str, float]
) -> Hint:
    """The hint for a move that `game` has played, and nothing before it."""
    clips = game.recording.clips
    nothing = "cannot build." if any("stuck" in step for step in steps) else "ends the turn."
    text = f"{player.capitalize()} {move_words(clips) or nothing}{' That wins.' * (game.result == player)}"
    pieces = [ghost_json(clip.shown[0]) for clip in clips if isinstance(clip.action, Place)]
    return Hint(text, steps, dict(chances), pieces)


def played_hint(
    now: GameSession, steps: Sequence[Mapping[str, Any]], unsteadiness: float, rng: random.Random
) -> list[GameSession]:
    """A snapshot after each step, and after the turn's end. If the hand spoils a step, the rest is left."""
    game = Game.from_history(now.without_steps())
    histories = []
    for step in steps:
        goes_on = play_with_hand_error(game, step, unsteadiness, rng)
        histories.append(game.history)
        if not goes_on:
            return now.continued(histories)
    if game.turn == now.state.turn:
        game.end_turn()
        histories.append(game.history)
    return now.continued(histories)


class HintSearch:
    """The search for one snapshot's hint. `on_end` is called, on a thread of its own, when it has ended."""

    def __init__(
        self, worker: Executor, game: GameSession, unsteadiness: float, on_end: Callable[[], None]
    ) -> None:
        self.game, self.unsteadiness = game, unsteadiness
        try:
            self._job = Job(worker, find_hint, game.without_steps(), unsteadiness)
        except RuntimeError:
            raise InputError(
                "the process for hints has ended. Restart highway play: nothing is lost."
            ) from None
        self._job.future.add_done_callback(lambda _: threading.Thread(target=on_end, daemon=True).start())

    @property
    def found(self) -> Hint | None:
        """The hint, or None while the search goes on."""
        try:
            return self._job.future.result() if self._job.future.done() else None
        except (IllegalMove, InputError, SimulationError, RuntimeError) as error:
            return Hint(f"No hint: {error}")

    def cancel(self) -> None:
        self._job.cancel()

    def to_json(self) -> dict[str, Any]:
        found = self.found
        return {**(found or Hint("Looking for the best move…")).to_json(), "searching": found is None}
