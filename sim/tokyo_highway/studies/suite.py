"""Runs several scenarios, or replays several games, against their `[expect]`. A bad file stops no other."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..files import values
from ..files.disk import PathLike
from ..files.finding import matching
from ..files.loading import KINDS, Pieces, as_kind, files_of
from ..files.records import Record
from ..files.scenarios import Scenario
from ..lengths import report_unit, units
from ..model.errors import (
    BAD_INPUT,
    FAILED,
    NO_VERDICT,
    OK,
    InputError,
    SimulationError,
    Where,
    choices,
    quoted,
)
from ..model.json_result import JsonResult
from ..model.results.replay import ReplayData
from ..model.results.run import RunData
from ..parallel import map_jobs
from ..progress import Progress
from ..text_encoding import encoding_warnings, warn_of_encoding
from ..views.tabular import Table, Tables, Tabular
from ..views.text import columns

LABELS = {OK: "ok", FAILED: "FAILED", BAD_INPUT: "BAD INPUT", NO_VERDICT: "NO VERDICT"}
JOBS = {"run": Scenario, "replay": Record}
_OPTIONS = {"run": ("skipping",), "replay": ("follow", "until", "fit")}


@dataclass(frozen=True)
class FileResult:
    """The result for one file: its status, its line in a suite's summary, its JSON and its report."""

    status: int
    summary: str
    document: dict[str, Any] = field(repr=False)
    report: str = field(default="", repr=False)
    error: str = ""
    file: str = ""


@dataclass(frozen=True)
class SuiteResult(JsonResult, Tabular):
    """The results of several files. It has the fields of the command's JSON, and prints as its summary."""

    results: tuple[FileResult, ...]
    _noun: str = field(repr=False)

    @property
    def passed(self) -> int:
        return sum(one.status == OK for one in self.results)

    @property
    def failed(self) -> int:
        return len(self.results) - self.passed

    def _json_fields(self) -> dict[str, Any]:
        results = [{"file": one.file, "status": one.status, **one.document} for one in self.results]
        return {"results": results, "passed": self.passed, "failed": self.failed}

    def _tables(self) -> Tables:
        rows = (
            (one.file, one.document.get("title"), one.status, one.summary or None, one.error or None)
            for one in self.results
        )
        return {"files": lambda: Table(("file", "title", "status", "summary", "error"), rows)}

    def __str__(self) -> str:
        counts, total = Counter(one.status for one in self.results), len(self.results)
        totals = ", ".join(
            f"{counts[status]} {text.lower()}" for status, text in LABELS.items() if counts[status]
        )
        lines = columns([(LABELS[one.status], one.file, one.summary) for one in self.results])
        return "\n".join([*lines, "", f"{total} {self._noun}{'s' * (total != 1)}: {totals}"])


def suite(
    files: PathLike | Iterable[PathLike],
    *,
    job: str = "run",
    jobs: int | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> SuiteResult:
    """Do the `job`, "run" or "replay", on paths, patterns, examples' names, and the fitting files in folders.

    `options` go to that job: `skipping` for a run, and `follow`, `until` and `fit` for a replay. The files
    are done in this process, or in `jobs` new ones. `progress(done, total)` is called after each.
    """
    job = values.word(job, Where(("job",)), tuple(JOBS))
    jobs = values.jobs(jobs)
    for name in options.keys() - _OPTIONS[job]:
        raise InputError(f"{quoted(name)} is not an option of {job}. {choices(name, _OPTIONS[job])}")
    given = list(files) if isinstance(files, Iterable) and not isinstance(files, str) else [files]
    if not given or not all(isinstance(name, str | os.PathLike) for name in given):
        raise InputError("files: give one or more paths, folders or examples' names.")
    names = [name for typed in given for path in matching(typed) for name in files_of(path, JOBS[job])]
    one = partial(do_file, job, {"pieces": pieces, "set": set, **options})
    return run_suite(
        job, names, one, jobs, lambda done, name: progress(done, len(names)) if progress else None
    )


def do_file(
    job: str, options: Mapping[str, Any], name: str, save: Callable[[Any], None] = lambda result: None
) -> FileResult:
    """Run or replay one file. `save` gets the result, which is a partial one if there was no verdict."""
    loaded: Any = as_kind(JOBS[job], name, pieces=options["pieces"], changes=options["set"])
    from ..play.replay import replay  # only now, so that bad input is refused without loading the engine
    from ..play.run import run

    try:
        result = run(loaded, **options) if job == "run" else replay(loaded, **options)
    except SimulationError as error:
        save(error.result)
        document = {**error.result.to_dict(), "error": str(error)}
        return FileResult(NO_VERDICT, "", document, str(error.result), str(error))
    save(result)
    problems, outcome = _judged(result)
    return FileResult(
        FAILED if problems else OK, "; ".join(problems) or outcome, result.to_dict(), str(result)
    )


def _judged(result: RunData | ReplayData) -> tuple[Sequence[str], str]:
    """What did not go as the file says, and the outcome in a few words."""
    if isinstance(result, RunData):
        return result.unmet, f"{result.verdict}{'' if result.expected else ' (no [expect])'}"
    problems = [f"turn {result.differs.turn} differs"] if result.differs and not result.followed else []
    problems += [f"{result.illegal.rule} in turn {result.illegal.turn}"] if result.illegal else []
    return [*problems, *result.unmet], f"{result.result}{f' ({result.reason})' if result.reason else ''}"


def run_suite(
    job: str,
    names: Sequence[str],
    one: Callable[[str], FileResult],
    jobs: int | None,
    finished: Callable[[int, str], None],
) -> SuiteResult:
    """Call `one` on each file. After each, `finished` gets the number that are done, and that file's name."""
    results: dict[int, FileResult] = {}
    with closing(map_jobs(partial(_in_worker, report_unit(), one), names, jobs=jobs)) as answers:
        for n, given in answers:
            answer, warnings = (given, []) if isinstance(given, Exception) else given
            for warning in warnings:
                warn_of_encoding(warning)
            if isinstance(answer, Exception):
                status = BAD_INPUT if isinstance(answer, InputError) else NO_VERDICT
                error = str(answer) if status == BAD_INPUT else f"{names[n]}: {answer}"
                answer = FileResult(status, "", {"error": error}, error=error)
            results[n] = replace(answer, file=names[n])
            finished(len(results), names[n])
    return SuiteResult(tuple(results[n] for n in range(len(names))), KINDS[JOBS[job]][0])


def _in_worker(
    unit: str, one: Callable[[str], FileResult], name: str
) -> tuple[FileResult | InputError, list[str]]:
    """A worker process does not inherit the report's unit, and must hand back its encoding warnings."""
    with units(unit), encoding_warnings() as warnings:
        try:
            return one(name), warnings
        except InputError as error:
            return error, warnings
