"""Margins by statics against tilting in PyBullet. Use: python -m benchmarks.margins [COUNT] [FIRST_SEED]"""

from __future__ import annotations

import random
import sys

import tokyo_highway as th
from tokyo_highway.parallel import map_jobs

from .disc_highways import BOXED
from .disc_highways import highway as disc_highway
from .highways import highway, imperfect_highway, ramp
from .report import publish, share, table
from .side_contacts import side_contact

COUNT = 300
FIRST_SEED = 30_000
FAMILIES = ("Perfect ramps and highways", "Hand-sawn highways", "Side contacts")

Found = tuple[str, float, float]  # the method that `margin` chose, its answer, and PyBullet's


def structure(seed: int) -> tuple[th.Scenario, float]:
    """A structure of the family `seed % 3`, and a direction in which to tilt it."""
    family, number = seed % 3, seed // 3
    toward = round(random.Random(-seed).uniform(0, 360), 1)
    if family == 0 and number % 10 == 9:
        return th.Scenario(disc_highway(number, 2, sloppy=2), pieces=BOXED, eliminations=False), toward
    if family == 0:
        return ramp(number // 2) if number % 2 else (th.Scenario(highway(number // 2)), toward)
    return th.Scenario(imperfect_highway(number) if family == 1 else side_contact(number)), toward


def compare(seed: int) -> Found:
    """The margins of this seed's structure, or of the next one of its kind that plainly stands."""
    while True:
        scenario, toward = structure(seed)
        if (found := th.margin(scenario, toward=toward)).stands and not found.close:
            break
        seed += 3_000_000
    if found.method != "statics":
        return found.method, found.tilt, found.tilt
    return found.method, found.tilt, th.margin(scenario, toward=toward, engine="pybullet").tilt


def row(name: str, found: list[Found]) -> list[str]:
    errors = [ours - tilted for method, ours, tilted in found if method == "statics"]
    return [
        name,
        share(len(found) - len(errors), len(found)),
        share(sum(abs(error) <= 0.5 for error in errors), len(errors)),
        str(sum(error > 1 for error in errors)),
        f"{max(errors):+.2f}° and {min(errors):+.2f}°",
    ]


def main(count: int = COUNT, first: int = FIRST_SEED) -> None:
    families: list[list[Found]] = [[] for _ in FAMILIES]
    for number, found in map_jobs(compare, range(first, first + count)):
        print(first + number, found, file=sys.stderr, flush=True)
        if isinstance(found, Exception):
            raise found
        families[(first + number) % 3].append(found)
    rows = [*map(row, FAMILIES, families), row("All", [found for family in families for found in family])]
    header = ("Structures", "Needed PyBullet", "Within 0.5°", "Over 1° late", "The latest and the earliest")
    publish("accuracy.md", "margins", table(header, rows), timed=False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
