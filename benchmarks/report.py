"""What the benchmarks share: timing, and writing figures into the docs."""

from __future__ import annotations

import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tokyo_highway.files.disk import write_bytes

DOCS = Path(__file__).parents[1] / "docs"


def medians(
    *jobs: Callable[[], object], rounds: int = 5, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Seconds of processor time for each job, or of `clock`. They take turns, after one round to warm up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            began = clock()
            job()
            taken.append(clock() - began)
    return [statistics.median(taken[1:]) for taken in times]


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def share(count: int, whole: int) -> str:
    return f"{count} of {whole} ({count / whole:.1%})"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def publish(page: str, block: str, text: str, timed: bool = True) -> None:
    """Print the figures, and put them between their markers in a docs page."""
    text = f"{text}\n\nMeasured on: {machine()}." if timed else text
    print(text)
    start, end = f"<!-- {block} -->\n", f"\n<!-- /{block} -->"
    before, found, rest = (DOCS / page).read_text("utf-8").partition(start)
    assert found, f"{page} has no {start}"
    write_bytes(DOCS / page, f"{before}{start}{text}{end}{rest.partition(end)[2]}".encode())
