"""How `search` fares against `careful`. Use: python -m benchmarks.search_bot pegboard|boxed [GAMES]

GAMES are played from each seat. A game takes a few seconds on the pegboard, and 15 in the boxed game.
"""

from __future__ import annotations

import random
import sys
import time
from collections import Counter

import tokyo_highway as th
from tokyo_highway.bots.search.bot import SearchBot
from tokyo_highway.studies.stability.intervals import interval

from .report import publish, table

SEED = 1000
SETUPS = {  # a label, the arguments of `selfplay`, and the share of GAMES
    "pegboard": [
        ('`spare_car = "forced"`', {"rules": {"spare_car": "forced"}}, 1.0),
        ("the defaults", {}, 0.2),
    ],
    "boxed": [("no placing errors", {"rules": {"edition": "boxed"}, "unsteadiness": 0}, 1.0)],
}


class TimedSearch:
    """The `search` bot, which adds up the processor time of each of its turns."""

    def __init__(self) -> None:
        self.turns: list[float] = []

    def __call__(self, game: th.Game, rng: random.Random):
        if not game.history.state.steps or not self.turns:
            self.turns.append(0.0)
        began = time.process_time()
        steps = SearchBot()(game, rng)
        self.turns[-1] += time.process_time() - began
        return steps


def measured(label: str, options: dict, games: int) -> list[str]:
    bot, counts = TimedSearch(), Counter[str]()
    for seat, other in (("red", "blue"), ("blue", "red")):
        result = th.selfplay(**{seat: bot}, games=games, seed=SEED, **options)
        counts.update({seat: result.wins[seat], "lost": result.wins[other]})
        print(label, seat, dict(result.wins), dict(result.endings), flush=True)
    won = counts["red"] + counts["blue"]
    decided, share = won + counts["lost"], "-"
    if decided:
        share = "{:.0%} ({:.0%} to {:.0%})".format(won / decided, *interval(won, decided))
    seconds = f"{sum(bot.turns) / len(bot.turns):.1f}, {max(bot.turns):.1f}"
    return [label, f"{decided} of {2 * games}", f"{counts['red']} + {counts['blue']}", share, seconds]


def main(edition: str, games: int = 25) -> None:
    rows = [measured(label, options, round(games * share)) for label, options, share in SETUPS[edition]]
    header = (edition.capitalize(), "Decided", "Won as red + blue", "Share won", "Seconds a turn: mean, most")
    publish("bots.md", f"search-{edition}", table(header, rows))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
