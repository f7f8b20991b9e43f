"""`highway run` and `highway replay`, on one file or on a suite."""

from __future__ import annotations

import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..files.loading import files_of
from ..files.overwriting import check_outputs
from ..model.errors import BAD_INPUT, FAILED, NO_VERDICT, OK
from ..studies.suite import JOBS, do_file, run_suite
from ..views.tabular import check_csv_path
from . import outputs
from .arguments import changes, is_suite
from .console import complain, progress_bar, say, show


def run_command(arguments: SimpleNamespace) -> int:
    return _do(arguments, "run", "Steps", skipping=not arguments.no_skipping)


def replay_command(arguments: SimpleNamespace) -> int:
    return _do(
        arguments, "replay", "Turns", follow=arguments.follow, until=arguments.until, fit=arguments.fit
    )


def _do(arguments: SimpleNamespace, job: str, label: str, **options: Any) -> int:
    outputs.check(arguments)
    options |= {"pieces": arguments.pieces, "set": changes(arguments)}
    if is_suite(arguments):
        return _do_suite(arguments, job, options)
    with progress_bar(label) as progress:
        done = do_file(job, {**options, "progress": progress}, arguments.files[0], partial(_save, arguments))
    if done.error:
        complain(done.error)
    return show(arguments, done.status, done.document, done.report)


def _save(arguments: SimpleNamespace, result: Any) -> None:
    if getattr(result, "result", None):  # a replay that reached a verdict
        outputs.save(arguments, arguments.save_scenario, lambda path: result.scenario().save(path))
        outputs.save(arguments, arguments.save_record, lambda path: result.game().save(path))
    outputs.draw(arguments, result)


def _do_suite(arguments: SimpleNamespace, job: str, options: dict[str, Any]) -> int:
    """Do the job on each file. In a folder, files that hold another kind of thing are passed over."""
    names = [name for typed in arguments.files for name in files_of(typed, JOBS[job])]
    if arguments.csv is not None:
        check_outputs([arguments.csv], [options["pieces"], options["set"]], names)
        check_csv_path(arguments.csv)
    with progress_bar("Files") as progress:

        def finished(done: int, name: str) -> None:
            progress(done, len(names))
            if not sys.stderr.isatty():
                say(f"[{done}/{len(names)}] {name}")

        progress(0, len(names))
        result = run_suite(job, names, partial(do_file, job, options), arguments.jobs, finished)
    for one in result.results:
        if one.error:
            complain(one.error)
    outputs.save_rows(arguments, result)
    statuses = {one.status for one in result.results}
    status = next((status for status in (BAD_INPUT, NO_VERDICT, FAILED) if status in statuses), OK)
    return show(arguments, status, result.to_dict(), str(result))
