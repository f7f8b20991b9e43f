"""How well the bots play, and what the rule options and the dimensions do in their games."""

import random
import statistics
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from scipy.stats import chisquare

import tokyo_highway as th
from tokyo_highway.bots.players import bot_named
from tokyo_highway.files.records import read_rules
from tokyo_highway.model.editions import EDITIONS, PLAYERS
from tokyo_highway.model.errors import Where
from tokyo_highway.model.selfplay_stats import usual_figures
from tokyo_highway.parallel import cores, processes
from tokyo_highway.studies.selfplay.match import Match, Played
from tokyo_highway.studies.selfplay.paired_games import CHECKS, PairedGames
from tokyo_highway.views.selfplay import estimated

from ..harness import ACCURACY, Options, each, figure, share, share_with_interval, table

SEED = 2000
FORCED = {"spare_car": "forced"}
BOXED = {"edition": "boxed"}
# With the spare car in the hand nothing else decides a game, so the other options are changed with it forced.
RULE_VARIANTS = [
    {},
    {"exhaustion": "mover-loses"},
    FORCED,
    *(
        {**FORCED, key: value}
        for key, values in EDITIONS["pegboard"].options.items()
        for value in values[1:]
        if key not in FORCED
    ),
]
SIZE_CHANGES = ({}, {"road.long": 90}, {"road.long": 140}, {"disc.height": 6}, {"disc.height": 15})


def named(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"`{key}={value}`" for key, value in changes.items()) or "the defaults"


def cells(result: th.SelfplayResult, *figures: str) -> list[str]:
    return [estimated(name, result.figures[name]) for name in figures]


def replays_as_played(path: Path) -> bool:
    game = th.replay(path)
    return not (game.illegal or game.differs or game.unmet)


@figure(ACCURACY)
def strength(options: Options) -> str:
    pairings = (
        ("careful", "random", "Pegboard, spare car forced", {"rules": FORCED}, 40),
        ("search", "careful", "Pegboard, spare car forced", {"rules": FORCED}, 10),
        ("search", "careful", "Boxed, steady hands", {"rules": BOXED, "unsteadiness": 0}, 15),
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder, processes(cores()) as pool:
        for n, (bot, other, label, setup, full) in enumerate(pairings):
            play = partial(th.selfplay, games=options.count(full), seed=SEED, executor=pool, **setup)
            first = play(red=bot, blue=other, out=Path(folder, f"{n}-first")).wins
            second = play(red=other, blue=bot, out=Path(folder, f"{n}-second")).wins
            won, decided = first["red"] + second["blue"], sum(first.values()) + sum(second.values())
            played = f"{decided} of {2 * options.count(full)}"
            rows.append((f"`{bot}` against `{other}`", label, played, share_with_interval(won, decided)))
        same = each(replays_as_played, sorted(Path(folder).rglob("*.toml")))
    replayed = f"{sum(same)} of these {len(same)} records replay as they were played."
    return f"{table(('Bots', 'Game', 'Decided', 'Won by the first bot'), rows)}\n\n{replayed}"


@figure(ACCURACY)
def rule_options(options: Options) -> str:
    figures, games = ("red", "blue", "draw", "turns", "collapses"), options.count(40)
    with processes(cores()) as pool:
        play = partial(th.selfplay, games=games, seed=SEED, executor=pool)
        rows = [(named(rules), *cells(play(rules=rules), *figures)) for rules in RULE_VARIANTS]
    return table((f"{games} games each", "Red wins", "Blue wins", "Draws", "Turns", "Collapses"), rows)


@figure(ACCURACY)
def duel(options: Options) -> str:
    figures = ("red", "blue", "draw", "unfinished", "turns", "collapses")
    rows = []
    for bots in ("careful", "search"):
        found = th.selfplay(
            games=options.count(200), seed=SEED, bots=bots, rules={"preset": "duel"}, jobs=cores()
        )
        rows.append((f"`{bots}`", found.games, *cells(found, *figures)))
    return table(
        ("Bots", "Games", "Red wins", "Blue wins", "Draws", "Unfinished", "Turns", "Collapses"), rows
    )


@figure(ACCURACY)
def seats(options: Options) -> str:
    rows = []
    for bots, players, full in (
        ("careful", 2, 400),
        ("careful", 3, 400),
        ("careful", 4, 400),
        ("search", 2, 100),
    ):
        games, rules = options.count(full), {**BOXED, "players": players}
        found = th.selfplay(games=games, seed=SEED, bots=bots, rules=rules, engine="plan", jobs=cores())
        shares = cells(found, *found.wins) + [""] * (len(PLAYERS) - players)
        chance = f"{chisquare(list(found.wins.values())).pvalue:.2g}"
        rows.append((f"{players} `{bots}` bots", games, *shares, *cells(found, "draw"), chance))
    return table(("Players", "Games", "First seat wins", "Second", "Third", "Fourth", "Draws", "p"), rows)


def equal_designs(match: Match, pool: list[Played], designs: int, games: int, seed: int) -> tuple[bool, int]:
    """Whether a comparison settles any difference, and its games. With 0 `games`, it runs until settled."""
    rng = random.Random(f"{designs} {games} {seed}")
    paired = PairedGames([match.rules] * designs, usual_figures("auto"), until_settled=not games)
    while paired.games < (games or CHECKS[-1]) and not paired.may_stop():
        paired.count(rng.choices(pool, k=designs))
    return any(one.settled for n in range(designs) for one in paired.differences(n).values()), paired.games


@figure(ACCURACY)
def comparisons(options: Options) -> str:
    rules, bots = read_rules(FORCED, Where()), (bot_named("careful", Where()),) * 2
    match = Match(bots, rules, th.PieceSet(), 2.0, SEED)
    pool, rows = each(match, range(options.count(200))), []
    for designs, games, full in ((2, 20, 1000), (2, 0, 400), (12, 100, 400), (12, 0, 100)):
        job = partial(equal_designs, match, pool, designs, games)
        wrong, played = zip(*each(job, range(options.count(full))), strict=True)
        stop = (
            f"After {games} games"
            if games
            else f"When settled: a median of {statistics.median(played):g} games"
        )
        rows.append((designs, stop, share(sum(wrong), len(wrong))))
    return table(("Equal designs", "It stops", "Comparisons with any settled difference"), rows)


@figure(ACCURACY)
def sizes(options: Options) -> str:
    rows, games = [], options.count(30)
    with processes(cores()) as pool:
        for change in SIZE_CHANGES:
            found = th.selfplay(
                games=games, seed=SEED, rules=BOXED, set=change, unsteadiness=0, executor=pool
            )
            all_cars = share_with_interval(found.endings.get("all-cars", 0), games)
            rows.append(
                (
                    named(change),
                    all_cars,
                    *cells(found, "turns", "scores.over", "scores.under", "scores.exit"),
                )
            )
    return table(
        (f"{games} games each", "Won with all cars", "Turns", "Cars over", "Cars under", "Exits"), rows
    )
