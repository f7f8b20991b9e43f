"""Let a bot play one whole turn, with limits on its fouls and rebuilds."""

from __future__ import annotations

import random
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..files import values
from ..lengths import shown_length
from ..model.actions import Place
from ..model.errors import IllegalMove, InputError, SimulationError
from ..model.recording import Recording
from ..physics.step import hold_in_place
from ..play.game import Game, Steps
from ..play.hand_error import Remake, UnsteadyHand
from ..play.legal_moves import TRIES, MoveFinder
from ..play.rooms import Rooms
from .user_bots import Bot

MOST_REBUILDS = 8  # in one turn
MOST_FOULS = 5  # in one turn
MOST_CALLS = 30  # of a bot in one turn


class TurnReport(NamedTuple):
    """How a bot's turn went."""

    fouls: tuple[IllegalMove, ...]
    capped: bool  # whether a limit was reached with the turn still open
    gave_up: bool = False  # whether it had built nothing when it reached the limit on fouls


def play_turn(
    game: Game,
    bot: Bot,
    unsteadiness: float,
    rng: random.Random,
    room: float = 0.0,
    remake: Remake | None = None,
) -> TurnReport:
    """Ask the bot for steps until its turn is over. Its steps mean what they do in `Game.play`.

    With `room`, a step is a foul unless fingers that many mm thick could place its pieces as it means them.
    """
    number, rebuilds, hand = game.turn, 0, UnsteadyHand(unsteadiness, rng, remake)
    fouls: list[IllegalMove] = []
    for _ in range(MOST_CALLS):
        if game.player in game.out:
            game.end_turn()
            return TurnReport(tuple(fouls), False)
        steps, where = _call_bot(bot, game, rng, room, unsteadiness), game.history.next_place
        listed = [steps] if isinstance(steps, Mapping) else values.items(steps, where, 100, "steps")
        try:
            for step in listed:
                _check_claim(game, step, room)
                _check_room(game, step, room)
                history, goes_on = hand.play(game.history, step)
                game.advance_to(history)
                if not goes_on:
                    rebuilds += 1
                    break
            else:
                if not isinstance(steps, Mapping) and (_has_built(game) or not steps):
                    game.advance_to(hand.end_turn(game.history))
        except IllegalMove as foul:
            fouls.append(foul)
            if len(fouls) >= MOST_FOULS:
                stuck = not _has_built(game)
                return TurnReport(tuple(fouls), not _give_up(game), stuck)
        if game.turn != number or game.result != "unfinished":
            return TurnReport(tuple(fouls), False)
        if rebuilds > MOST_REBUILDS:
            break
    return TurnReport(tuple(fouls), True)


def _has_built(game: Game) -> bool:
    return game.history.ruleset.has_built(game.history.state)


def _check_claim(game: Game, step: Any, room: float) -> None:
    """Refuse a false claim that nobody can build. The rules trust it, so a bot could force a draw."""
    if isinstance(step, Mapping) and str(step.get("stuck")).strip().lower() == "both":
        finder = MoveFinder(game.history.ruleset, game.history.state, random.Random(0), room)
        if builder := finder.other_builder(TRIES):
            raise IllegalMove("false-claim", f"{builder} can still build.")


def _check_room(game: Game, step: Any, room: float) -> None:
    """Refuse a step that leaves fingers too little room. One that breaks a rule is left to the referee."""
    if not room:
        return
    history, where = game.history, game.history.next_place
    state, position = history.state, history.state.position
    actions = history.read(values.plain(step, where), where).actions
    if any(True for _ in history.ruleset.check_before(state, actions)):
        return
    for place in (action for action in actions if isinstance(action, Place)):
        before = position
        position, clip = hold_in_place(before, place, history.ruleset.watcher(state, place))
        found = Rooms(Recording(before, (clip,), position)).least()
        if found < round(room, 1):
            raise IllegalMove(
                "no-room",
                f"{place.id} has room for fingers {shown_length(found)} thick, "
                f"and {shown_length(room)} is required.",
            )


def _give_up(game: Game) -> bool:
    """End the turn, or declare the player stuck if nothing is built. Returns whether the rules allow it."""
    try:
        game.play([] if _has_built(game) else [{"stuck": True}])
    except IllegalMove:  # a car is still due
        return False
    return True


def _call_bot(bot: Bot, game: Game, rng: random.Random, room: float, unsteadiness: float) -> Steps:
    """Call the bot on a copy of the game. If it raises, name the line of the user's code in the error."""
    own = game.copy()
    own.room, own.unsteadiness = room or game.room, unsteadiness
    try:
        return bot(own, rng)
    except SimulationError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = str(Path(__file__).parents[1])
        frame = next((frame for frame in reversed(frames) if not frame.filename.startswith(ours)), frames[-1])
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise InputError(f"turn {game.turn}: it raised {type(error).__name__} at {place}: {error}") from None
