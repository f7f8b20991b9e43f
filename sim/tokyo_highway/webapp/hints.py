"""The hint, which is searched in the background: a game's best move, or a fix after a fall in the sandbox."""

from __future__ import annotations

import random
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, NamedTuple

from ..bots.search.analysis import DEFAULT, analyse
from ..files.scenarios import Scenario
from ..model.actions import Place
from ..model.errors import IllegalMove, InputError, SimulationError
from ..play.game import Game
from ..play.hand_error import UnsteadyHand
from ..play.history import History
from ..play.run import run_to_verdict
from ..studies.fixing.fix import fix
from ..views.commentary import move_words
from ..views.playback_json import ghost_json
from ..views.text import listed
from .cancelling import Job
from .game_session import GameSession
from .timeline import Snapshot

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


def find_fix(scenario: Scenario) -> Hint:
    """The smallest fix of a scenario that falls. Its `steps` are all of the mended scenario's."""
    found = fix(scenario).fixes
    if not found:
        return Hint("No shift of a piece, and no counterweight from the box, was found to make it stand.")
    given = run_to_verdict(scenario).recording.end.pieces
    named = {change.piece for change in found[0].changes}
    mended = (piece for piece in found[0].end.pieces.values() if piece.present)
    pieces = [
        one for one in mended if one.id in named or one.id not in given or given[one.id].state != "standing"
    ]
    return Hint(f"A fix: {found[0].words}", found[0].steps, None, [ghost_json(piece) for piece in pieces])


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
    history, histories = now.without_steps(), []
    for step in steps:
        history, goes_on = UnsteadyHand(unsteadiness, rng).play(history, step)
        histories.append(history)
        if not goes_on:
            return now.continued(histories)
    if history.state.turn == now.state.turn:
        histories.append(history.end_turn())
    return now.continued(histories)


class HintSearch:
    """The search for one snapshot's hint. `on_end` is called, on a thread of its own, when it has ended."""

    def __init__(
        self, worker: Executor, snapshot: Snapshot, unsteadiness: float, on_end: Callable[[], None]
    ) -> None:
        self.snapshot, self.unsteadiness = snapshot, unsteadiness
        try:
            if isinstance(snapshot, GameSession):
                self._job = Job(worker, find_hint, snapshot.without_steps(), unsteadiness)
            else:
                self._job = Job(worker, find_fix, snapshot.document())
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
        wanted = "the best move" if isinstance(self.snapshot, GameSession) else "a fix"
        return {**(found or Hint(f"Looking for {wanted}…")).to_json(), "searching": found is None}
