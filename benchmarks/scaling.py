"""What one connected structure costs at 400 pieces against 40. Use: python -m benchmarks.scaling"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tokyo_highway as th
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.studies.stability.trials import Trials

from .report import medians, publish, table
from .structures import chain_of_roads, wall

STRUCTURES: dict[str, Callable[[int], th.Scenario]] = {
    "A level viaduct": partial(chain_of_roads, rise=0),
    "A chain of ramps": chain_of_roads,
    "A wall of four courses": wall,
}
SMALL_ERRORS = {"placement": 0.1, "rotate": 0.1, "height": 0.01}  # so that every trial is built to its end


def run(scenario: th.Scenario) -> None:
    assert th.run(scenario).verdict == "stands"


def margin(scenario: th.Scenario) -> None:
    assert th.margin(scenario).slack


def trial(scenario: th.Scenario) -> None:
    plan = resolve_scenario(scenario, scenario.settings)
    assert not Trials(plan._replace(tolerance={**plan.tolerance, **SMALL_ERRORS}), False, (), 0, True)(
        0
    ).failure


def measure(name: str) -> list[str]:
    """A row of the table. It runs in a process of its own, whose peak memory is the last cell."""
    cells = [name]
    for job in (run, margin, trial):
        small, large = medians(*(partial(job, STRUCTURES[name](count)) for count in (40, 400)), rounds=1)
        cells.append(f"{large / small:.1f}× ({large:.2f} s)")
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line)
    return [*cells, f"{int(peak.split()[1]) / 1024:.0f} MB"]


def main() -> None:
    rows = [json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, n])) for n in STRUCTURES]
    header = ("400 pieces against 40", "`run`", "The worst margin with slack", "A trial", "Peak memory")
    publish("speed.md", "scaling", table(header, rows))


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1]))) if sys.argv[1:] else main()
