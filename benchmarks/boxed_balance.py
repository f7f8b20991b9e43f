"""Remakes the boxed game's figures in docs/balance.md.

Use: python -m benchmarks.boxed_balance [SEAT_GAMES [SIZE_GAMES]] (12 minutes of processor time)
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from concurrent.futures import Executor

from scipy.stats import chisquare

import tokyo_highway as th
from tokyo_highway.bots.boxed.careful import ranked_moves
from tokyo_highway.bots.boxed.plan import plan_of
from tokyo_highway.bots.buildings import random_buildings
from tokyo_highway.model.editions import PLAYERS
from tokyo_highway.model.selfplay_stats import Estimate
from tokyo_highway.parallel import cores, processes
from tokyo_highway.studies.stability.intervals import interval
from tokyo_highway.views.selfplay import estimated

from .report import publish, table

SEAT_GAMES, SIZE_GAMES = 200, 30
CHANGES = ({}, {"road.long": 90}, {"road.long": 140}, {"disc.height": 6}, {"disc.height": 15})
FIGURES = ("turns", "scores.over", "scores.under", "scores.exit", "height")


def result_on_plan(job: tuple[int, int]) -> str:
    """The result of one game between `careful` bots on the plan, where nothing is simulated."""
    players, number = job
    rules, rng = {"edition": "boxed", "players": players}, random.Random(f"{players} {number}")
    box = th.Game(rules=rules).history.state.position.box
    plan = plan_of(th.Game(rules=rules, setup={"buildings": random_buildings(rules, box, rng)}).history.state)
    while plan.result == "unfinished":
        moves = ranked_moves(plan, rng)
        plan = plan.after(moves[0]) if moves else plan.after_stuck()
    return plan.result


def share(count: int, games: int) -> str:
    return estimated("draw", Estimate(count / games, *interval(count, games)))


def seat_row(players: int, games: int, pool: Executor) -> list[str]:
    results = Counter(pool.map(result_on_plan, [(players, number) for number in range(games)]))
    wins = [results[player] for player in PLAYERS[:players]]
    seats = [share(count, games) for count in wins] + [""] * (len(PLAYERS) - players)
    return [str(players), *seats, share(results["draw"], games), f"{chisquare(wins).pvalue:.2g}"]


def size_row(change: dict[str, int], games: int, pool: Executor) -> list[str]:
    found = th.selfplay(games=games, rules={"edition": "boxed"}, set=change, unsteadiness=0, executor=pool)
    label = ", ".join(f"`{key} = {value}`" for key, value in change.items()) or "the defaults"
    figures = (estimated(name, found.figures[name]) for name in FIGURES)
    return [label, share(found.endings.get("all-cars", 0), games), *figures]


def main(seat_games: int = SEAT_GAMES, size_games: int = SIZE_GAMES) -> None:
    with processes(cores()) as pool:
        header = ["Players", "First seat wins", "Second", "Third", "Fourth", "Draws", "p"]
        rows = [seat_row(players, seat_games, pool) for players in (2, 3, 4)]
        publish("balance.md", "seats", f"{seat_games} games for each row.\n\n{table(header, rows)}", False)
        header = ["Pieces", "Won with all cars", "Turns", "Cars over", "Cars under", "Exits", "Height (mm)"]
        rows = [size_row(change, size_games, pool) for change in CHANGES]
        publish("balance.md", "sizes", f"{size_games} games for each row.\n\n{table(header, rows)}", False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
