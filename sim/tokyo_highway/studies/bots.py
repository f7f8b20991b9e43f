"""The bots. Each is a function from a game and a random generator to steps."""

from __future__ import annotations

import importlib.util
import itertools
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..files import values
from ..model.errors import InputError, Where, choices, quoted
from ..model.figures import BOTS
from ..model.game import GameState, opponent
from ..model.position import Piece
from ..play.finder import Finder, Found
from ..play.game import Game, Steps
from ..rules import referee

Bot = Callable[[Game, random.Random], Steps]

STRIKE_SKETCHES = 120
CHOICES = 4  # of builds that are compared
SHELTERS = 8  # spots that are compared
THREATS = 16  # sketches of the other player's strikes at each of them


def random_bot(game: Game, rng: random.Random) -> Steps:
    """Any kind of move is as likely as any other that can be found."""
    return game.moves(count=1, seed=rng.getrandbits(32))[0]


def careful_bot(game: Game, rng: random.Random) -> Steps:
    """It builds first, and is then asked again, so that it shelters its car among what really stands."""
    finder = Finder(game._now.state, rng)
    if finder.state.road:
        shelter = _shelter(finder)
        return [shelter.step] if shelter else []
    build = _paying_strike(finder) or _safe_build(finder)
    return build.step if build else finder.last_resort()


def _paying_strike(finder: Finder) -> Found | None:
    """A strike pays if it is steady. One that wins the game is worth a risk."""
    risky = None
    for found in finder.legal("strike", STRIKE_SKETCHES):
        if found.steady:
            return found
        if not risky and found.state.result == finder.state.player and found.balances():
            risky = found
    return risky


def _safe_build(finder: Finder) -> Found | None:
    """Of a few steady builds, one that leaves pairs of pillars, which can always be used."""

    def odd_pillars(found: Found) -> int:
        used = [piece.size for _, piece in found.stages if piece.kind == "pillar"]
        return sum((count - used.count(size)) % 2 for size, count in finder.sketcher.stock.items())

    kinds = finder.rng.sample(("bridge", "ramp", "upper", "shared") * 2, 8)
    steady = (next((found for found in finder.legal(kind) if found.steady), None) for kind in kinds)
    return min(itertools.islice(filter(None, steady), CHOICES), key=odd_pillars, default=None)


def _shelter(finder: Finder) -> Found | None:
    """Move a car to where it is harder to strike. A car in the hand is safe, and stays there if it may."""
    state = finder.state
    due = referee.spare_due(state)
    cars = [car for car in finder.cars if car.present or car.id == due]
    if not cars:
        return None
    least, car = (
        (THREATS + 1, cars[0])
        if due
        else max(((_exposure(state, c, finder.rng), c) for c in cars), key=_first)
    )
    best = None
    spots = (found for found in finder.legal("car", 8 * SHELTERS, car) if found.steady)
    for found in itertools.islice(spots, SHELTERS) if least else ():
        if (
            exposure := _exposure(found.state, found.state.position.pieces[car.id], finder.rng, least)
        ) < least:
            least, best = exposure, found
        if not least:
            break
    return best or (finder.one("car", 500) if due else None)


def _first(pair: tuple[int, Piece]) -> int:
    return pair[0]


def _exposure(state: GameState, car: Piece, rng: random.Random, enough: int = THREATS) -> int:
    """How many of the other player's ideas for a strike would be legal."""
    theirs = Finder(GameState(state.position, state.options, opponent(state.player), state.position), rng)
    return sum(1 for _ in itertools.islice(theirs.legal("strike", THREATS, car), enough))


@dataclass(frozen=True)
class FileBot:
    """A function in a user's file. Each worker process loads it for itself."""

    path: str
    function: str

    def __call__(self, game: Game, rng: random.Random) -> Steps:
        return _loaded(self.path, self.function)(game, rng)


@lru_cache(maxsize=4)
def _loaded(path: str, function: str) -> Bot:
    spec = importlib.util.spec_from_file_location(f"_bot_{Path(path).stem}", path)
    if not spec or not spec.loader or not Path(path).is_file():
        raise InputError(f"{path}: there is no such Python file.")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(Path(path).parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: it cannot be loaded: {type(error).__name__}: {error}") from None
    found: Bot | None = getattr(module, function, None)
    if not callable(found):
        own = [name for name, item in vars(module).items() if getattr(item, "__module__", "") == spec.name]
        raise InputError(f"{path}: it has no function {quoted(function)}. {choices(function, own)}")
    return found


def bot_named(given: str | Bot, where: Where) -> tuple[str, Bot]:
    """A bot and its name, from `random`, `careful`, `FILE.py:FUNCTION` or a function."""
    if callable(given):
        return getattr(given, "__name__", type(given).__name__), given
    typed = values.text(given, where).strip()
    path, _, function = typed.rpartition(":")
    if path.endswith(".py"):
        bot = FileBot(str(Path(path).absolute()), function)
        _loaded.cache_clear()
        _loaded(bot.path, bot.function)
        return function, bot
    if typed.lower() not in BOTS:
        raise where.error(
            f"there is no bot {quoted(typed)}. {choices(typed, BOTS)} Your own is FILE.py:FUNCTION."
        )
    return typed.lower(), {"random": random_bot, "careful": careful_bot}[typed.lower()]
