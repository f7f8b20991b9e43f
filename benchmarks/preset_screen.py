"""Screens rule options and boxes for an even game. Use: python -m benchmarks.preset_screen [GAMES]

The games are played on the search's cheap model, one turn ahead and with no placing errors. They only pick
candidates: `benchmarks.search_bot` then plays the preset in full, on other seeds.
"""

from __future__ import annotations

import random
import sys
from collections import Counter

import tokyo_highway as th
from tokyo_highway.bots.editions import EDITION_BOTS

from .report import publish, table
from .search_weights import model_game

BASE = {"spare_car": "forced", "exhaustion": "mover-loses"}
EIGHT_ROADS = {"box.road.long": 5, "box.pillar.medium": 6, "box.pillar.tall": 6}
CANDIDATES = [  # further rule options, and pieces
    ({}, {}),
    ({"strikes": "roads"}, {}),
    ({"car_moves": "anywhere"}, {}),
    ({}, {"box.cars": 1}),
    ({}, {"box.cars": 3}),
    ({}, EIGHT_ROADS),
    ({"strikes": "roads"}, EIGHT_ROADS),
    ({}, {"box.road.short": 0, "box.road.long": 6}),
    ({}, {"car.height": 12}),
]


def screened(rules: dict, pieces: dict, games: int) -> list[str]:
    opening = EDITION_BOTS["pegboard"].model.position_of(
        th.Game(rules={**BASE, **rules}, pieces=pieces).history.state
    )
    counts: Counter[str] = Counter()
    for number in range(games):
        *turns, last = model_game(opening, "pegboard", random.Random(f"screen {number}"))
        counts[last.result if len(last.players) == 1 else "roads"] += 1
        counts["turns"] += len(turns)
    changes = ", ".join(f"`{key} = {value}`" for key, value in {**rules, **pieces}.items()) or "none"
    return [
        changes,
        *(str(counts[key]) for key in ("red", "blue", "roads")),
        f"{counts['turns'] / games:.1f}",
    ]


def main(games: int = 50) -> None:
    rows = []
    for candidate in CANDIDATES:
        rows.append(screened(*candidate, games))
        print(rows[-1], flush=True)
    header = ("Further changes", "Red wins on cars", "Blue wins on cars", "No more roads or room", "Turns")
    publish("balance.md", "screen", f"{games} games for each row.\n\n{table(header, rows)}", False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
