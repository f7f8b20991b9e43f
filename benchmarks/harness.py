"""What every figure shares: its registration, its sample size, running and timing jobs, and publishing."""

import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tokyo_highway.files.disk import write_bytes
from tokyo_highway.parallel import cores, map_jobs
from tokyo_highway.studies.intervals import interval

DOCS = Path(__file__).parents[1] / "docs"
ACCURACY, SPEED = "accuracy.md", "speed.md"
Item, Answer = TypeVar("Item"), TypeVar("Answer")


class Options(NamedTuple):
    """What the command line tells each figure."""

    scale: float = 1.0
    tosses: Path | None = None

    def count(self, full: int) -> int:
        """The size of a sample that has `full` members when it is published."""
        return max(2, round(full * self.scale))


Measure = Callable[[Options], str]
FIGURES: dict[str, tuple[str, Measure]] = {}  # by name: the page, and the function that gives its Markdown


def figure(page: str) -> Callable[[Measure], Measure]:
    """Register a function whose text stands on this page, between markers with the function's name."""

    def register(measure: Measure) -> Measure:
        FIGURES[measure.__name__] = (page, measure)
        return measure

    return register


def each(job: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """The job's answer for each item, in order, found on all cores."""
    listed = list(items)
    answers = dict(map_jobs(job, listed, jobs=cores()))
    for number, answer in answers.items():
        if isinstance(answer, Exception):
            raise RuntimeError(f"the job failed for {listed[number]!r:.200}") from answer
    return [answers[number] for number in range(len(listed))]


def timed(job: Callable[[], Answer], clock: Callable[[], float] = time.process_time) -> tuple[Answer, float]:
    """The job's answer, and its seconds of processor time, or of `clock`."""
    began = clock()
    return job(), clock() - began


def medians(
    *jobs: Callable[[], object], rounds: int = 3, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """The median seconds of each job. They take turns, after one round to warm up."""
    times = [[timed(job, clock)[1] for job in jobs] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def with_peak_memory(job: Callable[..., Answer], *arguments: Any) -> tuple[Answer, float]:
    """The job's answer from a new process, and the most memory that this process used, in MB. Needs Linux."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        answer = pool.submit(job, *arguments).result()
        status = pool.submit(Path("/proc/self/status").read_text).result()
    return answer, int(status.partition("VmHWM:")[2].split()[0]) / 1024


def share(count: int, whole: int) -> str:
    return f"{count} of {whole} ({count / max(whole, 1):.1%})"


def share_with_interval(count: int, whole: int) -> str:
    return "{:.0%} ({:.0%} to {:.0%})".format(count / whole, *interval(count, whole)) if whole else "-"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def publish(page: str, name: str, text: str) -> None:
    """Put text between its markers in a docs page."""
    start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    before, rest = (DOCS / page).read_text("utf-8").split(start)
    _, after = rest.split(end)
    write_bytes(DOCS / page, f"{before}{start}{text}\n{end}{after}".encode())
