"""`highway replay`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial

from ..files.loading import as_kind
from ..files.records import Record
from ..model.errors import SimulationError
from . import outputs
from .console import FAILED, NO_VERDICT, OK, progress_bar
from .suite import Outcome, changes, is_suite, run_suite, show


def main(arguments: argparse.Namespace) -> int:
    job = partial(replay_file, arguments, changes(arguments))
    outputs.check(arguments)
    if is_suite(arguments):
        return run_suite(arguments, Record, job)
    with progress_bar("Turns") as progress:
        outcome = job(arguments.files[0], progress)
    return show(outcome, arguments.json)


def replay_file(
    arguments: argparse.Namespace,
    keys: dict[str, str],
    name: str,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    record = as_kind(Record, name)
    from ..play.replay import replay  # only now, so that bad input is refused without loading the engine

    try:
        result = replay(
            record,
            pieces=arguments.pieces,
            set=keys,
            follow=arguments.follow,
            until=arguments.until,
            progress=progress,
        )
    except SimulationError as error:
        outputs.draw(arguments, error.result)
        return Outcome(
            NO_VERDICT, "", {**error.result.to_dict(), "error": str(error)}, str(error.result), str(error)
        )
    outputs.draw(arguments, result)
    if arguments.save_scenario:
        result.scenario().save(arguments.save_scenario)
    if arguments.save_record:
        result.game().save(arguments.save_record)
    problems = [f"turn {result.differs.turn} differs"] if result.differs and not arguments.follow else []
    problems += [f"{result.illegal.rule} in turn {result.illegal.turn}"] if result.illegal else []
    problems += result.unmet
    summary = "; ".join(problems) or f"{result.result}{f' ({result.reason})' if result.reason else ''}"
    return Outcome(FAILED if problems else OK, summary, result.to_dict(), str(result))
