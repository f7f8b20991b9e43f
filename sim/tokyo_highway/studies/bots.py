"""The bots. Each is a function from a game and a random generator to steps."""

from __future__ import annotations

import importlib.util
import itertools
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..files import values
from ..model.errors import InputError, Where, choices, quoted
from ..model.figures import BOTS
from ..model.game import GameState
from ..model.position import Piece
from ..play.finder import Finder, Found, is_ramp, vet, waiting_player
from ..play.game import Game, Steps
from ..rules import referee
from ..rules.hands import cars_of

Bot = Callable[[Game, random.Random], Steps]

STRIKE_SKETCHES = 120
CHOICES = 3  # of builds that are compared, of each sort
SHELTERS = (3, 3)  # roads that are tried for a car, and spots on each
SAFE = 80  # sketches of the other player's strikes that a sheltered car withstands


def random_bot(game: Game, rng: random.Random) -> Steps:
    """Any kind of move is as likely as any other that can be found."""
    return next(iter(game.moves(count=1, seed=rng.getrandbits(32))), [])


def careful_bot(game: Game, rng: random.Random) -> Steps:
    """It builds first, and is then asked again, so that it shelters its car among what really stands."""
    state = game._now.state
    if state.road:
        _, shelter = _shelter(state, rng)
        return [shelter.step] if shelter else []
    finder = Finder(state, rng)
    strikes = list(itertools.islice(_strikes(finder), CHOICES))
    if winning := [found for found in strikes if found.state.result == state.player]:
        return next((found for found in winning if found.steady), winning[0]).step
    builds = [found for found in strikes if found.steady] or _plain_builds(finder)
    if _in_danger(state):  # a strike does not pay if a ramp would have sheltered the last car instead
        ramps = (found for found in finder.legal("ramp", STRIKE_SKETCHES) if found.steady)
        builds += sorted(itertools.islice(ramps, 3 * CHOICES), key=_top, reverse=True)[:CHOICES]
        safeties = []
        for found in builds:
            safeties.append(_shelter(found.state, rng)[0])
            if safeties[-1] >= SAFE:
                break
        builds = [found for found, safety in zip(builds, safeties, strict=False) if safety == max(safeties)]
    return builds[0].step if builds else finder.last_resort()


def _strikes(finder: Finder) -> Iterator[Found]:
    return (found for found in finder.legal("strike", STRIKE_SKETCHES) if found.balances())


def _plain_builds(finder: Finder) -> list[Found]:
    """A few steady builds; first those that leave pairs of pillars, which can always be used."""

    def odd_pillars(found: Found) -> int:
        used = [piece.size for _, piece in found.stages if piece.kind == "pillar"]
        return sum((count - used.count(size)) % 2 for size, count in finder.sketcher.stock.items())

    kinds = finder.rng.sample(("bridge", "ramp", "upper", "shared") * 2, 8)
    steady = (next((found for found in finder.legal(kind) if found.steady), None) for kind in kinds)
    return sorted(itertools.islice(filter(None, steady), CHOICES), key=odd_pillars)


def _top(found: Found) -> float:
    return found.stages[-1][1].bounds[5]


def _in_danger(state: GameState) -> bool:
    """Whether one strike could end the game after this turn."""
    left = [car for car in cars_of(state.position, state.player) if car.state != "eliminated"]
    return len(left) == 1 and (left[0].present or bool(referee.spare_due(state)))


def _shelter(state: GameState, rng: random.Random) -> tuple[int, Found | None]:
    """The safest move for a car, if any beats staying, and its safety. A car in the hand stays if it may."""
    finder, due = Finder(state, rng), referee.spare_due(state)
    cars = [car for car in finder.cars if car.present or car.id == due]
    if not cars:
        return SAFE, None
    most, _, car = min((0 if due else _safety(state, car, rng), car.id, car) for car in cars)
    best = None
    roads = sorted(finder.sketcher.roads, key=lambda road: (is_ramp(road), road.bounds[5]), reverse=True)
    for road in roads[: SHELTERS[0]]:  # a ramp takes no pillar, and a high road is hard to reach
        for _ in range(SHELTERS[1]):
            found = vet(state, finder.sketcher.car_move(car, road)) if most < SAFE else None
            if found and (safety := _safety(found.state, found.stages[0][1], rng)) > most and found.steady:
                most, best = safety, found
    return most, best or (finder.one("car", 500) if due else None)


def _safety(state: GameState, car: Piece, rng: random.Random) -> int:
    """How many sketches the other player needs to find two strikes."""
    theirs = Finder(waiting_player(state), rng)
    hits = (n for n in range(1, SAFE) for _ in theirs.legal("strike", 1, car))
    return next(itertools.islice(hits, 1, None), SAFE)


@dataclass(frozen=True)
class FileBot:
    """A function in a user's file. Each worker process loads it for itself."""

    path: str
    function: str

    def __call__(self, game: Game, rng: random.Random) -> Steps:
        with redirect_stdout(sys.stderr):  # standard output carries the result alone
            return _loaded(self.path, self.function)(game, rng)


@lru_cache(maxsize=4)
def _loaded(path: str, function: str) -> Bot:
    spec = importlib.util.spec_from_file_location(f"_bot_{Path(path).stem}", path)
    if not spec or not spec.loader or not Path(path).is_file():
        raise InputError(f"{path}: there is no such Python file.")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(Path(path).parent))
    try:
        with redirect_stdout(sys.stderr):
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
