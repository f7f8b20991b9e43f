"""Measures every case with a known answer, and remakes the table. Use: python -m benchmarks.accuracy"""

from __future__ import annotations

from collections import defaultdict

from tokyo_highway.parallel import map_jobs

from . import boxed_cases, cases, wood_cases
from .report import publish, table

CASES = [
    *cases.long_figures(45),
    *cases.limits("default", 0, 0),
    *cases.limits("default", 45, 45),
    *cases.odd_limits(4, seed=1),
    *(case for toward in (0, 33, 225) for case in cases.extreme_pillars(toward)),
    *cases.figures("default", 0),
    *cases.figures("default", 45),
    *(case for toward in (0, 33, 135, 250) for case in cases.flicks(toward)),
    *cases.figures("slim", 200),
    *cases.figures("stout", 117),
    *(case for toward in (0, 33) for case in wood_cases.every_case(toward)),
    *(case for yaw in (0, 33) for case in (*boxed_cases.limits(yaw), *boxed_cases.figures(yaw))),
]


def measure(number: int) -> float:
    return CASES[number].measure()


def main() -> int:
    found = dict(map_jobs(measure, range(len(CASES))))
    groups = defaultdict(list)
    for number, case in enumerate(CASES):
        if isinstance(found[number], Exception):
            raise found[number]
        groups[case.name].append((case, found[number]))
    rows, misses = [], 0
    for name, results in sorted(groups.items(), key=lambda group: group[0].startswith("Drift")):
        first, value = results[0]
        errors = [value - case.truth for case, value in results]
        missed = sum(not case.allowed[0] <= value - case.truth <= case.allowed[1] for case, value in results)
        misses += missed
        digits = 3 if first.unit == "g" or name.startswith(("Drift", "Height")) else 2
        rows.append(
            (
                f"{name} ({first.unit})",
                f"{first.truth:.{digits}f}",
                f"{value:.{digits}f}",
                f"{min(errors):+.{digits}f} to {max(errors):+.{digits}f}" + (" **missed**" if missed else ""),
                f"{first.allowed[0]:+.2f} to {first.allowed[1]:+.2f}",
                str(len(results)),
            )
        )
    publish(
        "accuracy.md", "cases", table(("Case", "Truth", "Result", "Error, all runs", "Allowed", "Runs"), rows)
    )
    return 1 if misses else 0


if __name__ == "__main__":
    raise SystemExit(main())
