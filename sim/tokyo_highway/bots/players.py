"""The bots by name. A bot is a function from a game and a random generator to steps."""

from __future__ import annotations

import os
import random
from dataclasses import dataclass
from pathlib import Path

from ..files import values
from ..model.errors import Where, choices, quoted
from ..model.game import GameState
from ..model.selfplay_stats import BOTS
from ..play.game import Game, Steps
from ..play.legal_moves import sample_moves
from ..rules.boxed.highways import open_ends
from ..rules.boxed.scoring import cars_in_hand
from .editions import bots_for
from .search.analysis import DEFAULT, analyse
from .user_bots import Bot, FileBot

CAR_MOVE = 0.4  # times the positions, for choosing a car's place anew once the road stands


def random_bot(game: Game, rng: random.Random) -> Steps:
    """Play a random legal move. Each kind of move that can be found is equally likely.

    An exit that would put the player out of the game is played only if there is nothing else.
    """
    ruleset, state = game.history.ruleset, game.history.state
    kinds = [kind for kind in ruleset.move_kinds if kind != "exit" or not _exit_ends_play(state)]
    moves = sample_moves(ruleset, state, random.Random(rng.getrandbits(32)), 1, kinds, game.room)
    return next(iter(moves), [])


def careful_bot(game: Game, rng: random.Random) -> Steps:
    """Play a move that is steady and scores, and that leaves the next player little."""
    return bots_for(game.history.state).careful(game, rng)


def _exit_ends_play(state: GameState) -> bool:
    """Whether an exit would close the player's only open end, with cars and roads still to play."""
    ends = open_ends(state, state.player)
    has_more = len(cars_in_hand(state, state.player)) > 1 and state.in_hand(state.player, "road", "long") > 1
    return len(ends) == 1 and has_more


def bot_files(*names: str) -> list[str]:
    """The files of those bots that are named as `FILE.py:FUNCTION`."""
    return [path for name in names if (path := name.strip().rpartition(":")[0]).endswith(".py")]


def bot_argument(name: str, bot: Bot) -> str:
    """A bot as `--bots` takes it. The file of a function from Python is not known."""
    if isinstance(bot, FileBot):
        return f"{os.path.relpath(bot.source.path)}:{name}"
    return name if name in BOTS else f"FILE.py:{name}"


def bot_named(given: str | Bot, where: Where) -> tuple[str, Bot]:
    """A bot and its name, from `random`, `careful`, `search`, `FILE.py:FUNCTION` or a function."""
    if callable(given):
        return getattr(given, "__name__", type(given).__name__), given
    typed = values.text(given, where).strip()
    path, _, function = typed.rpartition(":")
    if path.endswith(".py"):
        bot = FileBot.read(Path(path).absolute(), function)
        bot.load()
        return function, bot
    if typed.lower() not in BOTS:
        raise where.error(
            f"there is no bot {quoted(typed)}. {choices(typed, BOTS)} Your own is FILE.py:FUNCTION."
        )
    bundled: dict[str, Bot] = {"random": random_bot, "careful": careful_bot, "search": SearchBot()}
    return typed.lower(), bundled[typed.lower()]


@dataclass(frozen=True)
class SearchBot:
    """Plays the best move that `analyse` finds with so many positions."""

    positions: int = DEFAULT

    def __call__(self, game: Game, rng: random.Random) -> Steps:
        """Where cars move, it builds first. When asked again, it moves one among what really stands."""
        ruleset, state = game.history.ruleset, game.history.state
        built, moves_cars = ruleset.has_built(state), "car" in ruleset.move_kinds
        if built and (not moves_cars or state.player in state.out):
            return []
        positions = round(self.positions * (CAR_MOVE if built else 1))
        found = analyse(
            game.history, rng, positions=positions, unsteadiness=game.unsteadiness, room=game.room
        )
        if not found.moves:  # every sampled move fell when it was simulated
            return bots_for(state).careful(game, rng)
        steps = found.moves[0].steps
        return steps[0] if moves_cars and not built else steps
