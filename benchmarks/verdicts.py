"""Verdicts against those of PyBullet alone. Use: python -m benchmarks.verdicts [COUNT] [FIRST_SEED]"""

from __future__ import annotations

import sys
from typing import NamedTuple

import tokyo_highway as th
from tokyo_highway.parallel import map_jobs

from .mixed_structures import mirrored, mixed_structure, with_bystander
from .report import publish, share, table

COUNT = 400
FIRST_SEED = 40_000
FAMILIES = ("Side contacts", "Perfect highways", "Hand-sawn highways", "Extreme masses and sizes")


class Checked(NamedTuple):
    stands: bool
    close: bool
    alone: bool | None  # whether it stands in PyBullet alone; None if that gives no verdict
    same_elsewhere: bool  # mirrored, and beside a bystander


def stands(scenario: th.Scenario, **options: bool) -> bool | None:
    try:
        return th.run(scenario, **options).verdict == "stands"
    except th.SimulationError:
        return None


def check(seed: int) -> Checked:
    scenario = mixed_structure(seed)
    result = th.run(scenario)
    ours = result.verdict == "stands"
    same = not ours or result.close or all(map(stands, (mirrored(scenario), with_bystander(scenario))))
    return Checked(ours, result.close, stands(scenario, skipping=False), same)


def row(name: str, found: list[Checked]) -> list[str]:
    plain = [one for one in found if not one.close and one.alone is not None]
    standing, failing = ([one for one in plain if one.stands == side] for side in (True, False))
    return [
        name,
        share(sum(one.close for one in found), len(found)),
        f"{sum(one.alone is True for one in standing)} of {len(standing)}",
        f"{sum(one.same_elsewhere for one in standing)} of {len(standing)}",
        f"{sum(not one.alone for one in failing)} of {len(failing)}",
        str(sum(one.alone is None for one in found)),
    ]


def main(count: int = COUNT, first: int = FIRST_SEED) -> None:
    families: list[list[Checked]] = [[] for _ in FAMILIES]
    for number, found in map_jobs(check, range(first, first + count)):
        print(first + number, found, file=sys.stderr, flush=True)
        if isinstance(found, Exception):
            raise found
        families[(first + number) % len(FAMILIES)].append(found)
    header = (
        *("Structures", "Close calls", "Plainly stands, and does in PyBullet alone"),
        *("And does mirrored, and beside another piece", "Plainly fails, and does in PyBullet alone"),
        "No verdict in PyBullet alone",
    )
    publish("accuracy.md", "verdicts", table(header, list(map(row, FAMILIES, families))), timed=False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
