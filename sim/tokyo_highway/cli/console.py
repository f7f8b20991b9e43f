"""Exit statuses and printing. Only the result goes to standard output; errors and progress go to standard
error.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace
from typing import Any, TextIO

from ..lengths import read_unit, units
from ..model.errors import BAD_INPUT, InputError, SimulationError, printable
from ..text_encoding import encoding_warnings

INTERRUPTED = 130
LOG_INTERVAL = 10.0  # s between two lines of progress in a log


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def keeping_remarks(arguments: SimpleNamespace) -> Iterator[None]:
    """Keep what `show` adds to a result: the `warnings` about input files, and the `unwritten` outputs.

    If the command ends in an error, that gets the warnings, since they may name its real cause.
    """
    arguments.unwritten, arguments.interrupted = [], False
    with encoding_warnings() as arguments.warnings:
        try:
            yield
        except (InputError, SimulationError) as error:
            if arguments.warnings:
                error.args = (" ".join([str(error), *warning_lines(arguments.warnings)]),)
            raise


def warning_lines(warnings: list[str]) -> list[str]:
    return [printable(f"Warning: {warning}.") for warning in warnings]


def show(arguments: SimpleNamespace, status: int, data: dict[str, Any], report: str) -> int:
    """Print a command's result, as JSON under `--json` and otherwise as its report. Return the exit status.

    That is `status`, unless an output could not be written.
    """
    if arguments.warnings:
        data = {**data, "warnings": [*data.get("warnings", ()), *arguments.warnings]}
        report = "\n".join([report, "", *warning_lines(arguments.warnings)])
    if arguments.unwritten:
        data = {**data, "error": " ".join(filter(None, [data.get("error"), *arguments.unwritten]))}
        status = INTERRUPTED if arguments.interrupted or status == INTERRUPTED else BAD_INPUT
    if arguments.json:
        print_json(data)
    else:
        print(report)
    return status


def report_units(arguments: SimpleNamespace) -> AbstractContextManager[None]:
    """Show lengths as `--units` asks. Under `--json` they stay in millimetres, even inside sentences."""
    unit = read_unit(getattr(arguments, "units", "mm"))
    return units("mm" if arguments.json else unit)


def complain(error: object) -> None:
    say(f"highway: {error}")


def say(line: str) -> None:
    """Print a line on standard error. If that is a log on a full disk, the job still goes on."""
    try:
        print(printable(line), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send what is left of a stream that failed to nowhere, so that it does not fail again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `progress(done, total)` callback. It draws a bar on a terminal, and otherwise logs a line at
    intervals.
    """
    if not sys.stderr.isatty():
        last = time.monotonic()

        def line(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > LOG_INTERVAL:
                last = time.monotonic()
                say(f"{label}: {done} of {total}")

        yield line
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    parts = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
