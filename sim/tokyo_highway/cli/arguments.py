"""Turns the arguments that several commands share into those of the library."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..files.loading import as_folder
from ..folders import cache_folder
from ..model.errors import InputError, quoted
from ..parallel import cluster, cores
from .console import progress_bar


def changes(arguments: SimpleNamespace) -> dict[str, str]:
    """The keys and values of `--set`."""
    return pairs(arguments.set, "--set", "pillar.diameter=10")


def pairs(given: Sequence[str], flag: str, example: str) -> dict[str, str]:
    """Parse the KEY=VALUE texts of a repeated option."""
    found = {}
    for typed in given:
        key, equals, value = typed.partition("=")
        if not equals or not value.strip():
            raise InputError(f"{flag}: {quoted(typed)} is not KEY=VALUE, such as {example}.")
        found[key.strip()] = _unquoted(value)
    return found


def _unquoted(typed: str) -> str:
    """Remove quotes only in pairs. A single one may mean inches or feet, and must not be dropped."""
    value = typed.strip()
    while len(value) > 1 and value[0] + value[-1] in ('""', "''", "“”", "‘’"):
        value = value[1:-1]
    return value


def file_names(arguments: SimpleNamespace) -> Sequence[str]:
    return getattr(arguments, "files", None) or [arguments.file]


def is_suite(arguments: SimpleNamespace) -> bool:
    names = file_names(arguments)
    return len(names) > 1 or bool(as_folder(names[0]))


@contextmanager
def running(arguments: SimpleNamespace, label: str) -> Iterator[dict[str, Any]]:
    """Connect to the cluster, if any, and show a progress bar. Yield the keyword arguments for the job."""
    options = {"seed": arguments.seed, "jobs": arguments.jobs or cores(), "pieces": arguments.pieces}
    options["set"] = changes(arguments)
    with (
        cluster(arguments.scheduler) if arguments.scheduler else nullcontext() as executor,
        progress_bar(label) as bar,
    ):
        yield {**options, "executor": executor, "progress": bar}


def tolerance(arguments: SimpleNamespace) -> dict[str, str]:
    return pairs(arguments.tolerance, "--tolerance", "askew=1")


def cache(arguments: SimpleNamespace) -> Path | None:
    return None if arguments.no_cache else Path(arguments.cache or cache_folder())
