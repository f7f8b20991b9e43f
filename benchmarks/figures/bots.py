"""How well the bots play, and what the rule options and the dimensions do in their games."""

import random
import tempfile
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from scipy.stats import chisquare

import tokyo_highway as th
from tokyo_highway.bots.boxed.careful import ranked_moves
from tokyo_highway.bots.boxed.plan import plan_of
from tokyo_highway.bots.buildings import random_buildings
from tokyo_highway.model.editions import EDITIONS, PLAYERS
from tokyo_highway.parallel import cores, processes
from tokyo_highway.views.selfplay import estimated

from ..harness import ACCURACY, Options, each, figure, share_with_interval, table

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
        duel = play(bots="search", rules={"preset": "duel"})
    rows.append(("`preset=duel`, with `search` bots", *cells(duel, *figures)))
    return table((f"{games} games each", "Red wins", "Blue wins", "Draws", "Turns", "Collapses"), rows)


def result_on_plan(players: int, number: int) -> str:
    """The result of one boxed game between `careful` bots on the plan, where nothing is simulated."""
    rules, rng = {**BOXED, "players": players}, random.Random(f"{players} {number}")
    box = th.Game(rules=rules).history.state.position.box
    plan = plan_of(th.Game(rules=rules, setup={"buildings": random_buildings(rules, box, rng)}).history.state)
    while plan.result == "unfinished":
        moves = ranked_moves(plan, rng)
        plan = plan.after(moves[0]) if moves else plan.after_stuck()
    return plan.result


@figure(ACCURACY)
def seats(options: Options) -> str:
    rows, games = [], options.count(200)
    for players in (2, 3, 4):
        results = Counter(each(partial(result_on_plan, players), range(games)))
        wins = [results[player] for player in PLAYERS[:players]]
        shares = [share_with_interval(count, games) for count in wins] + [""] * (len(PLAYERS) - players)
        draws = share_with_interval(results["draw"], games)
        rows.append((f"{players} players", *shares, draws, f"{chisquare(wins).pvalue:.2g}"))
    return table((f"{games} games each", "First seat wins", "Second", "Third", "Fourth", "Draws", "p"), rows)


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
