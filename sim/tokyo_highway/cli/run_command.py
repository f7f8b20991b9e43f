"""`highway run`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial

from ..files.loading import as_kind
from ..files.scenarios import Scenario
from ..model.errors import SimulationError
from . import outputs
from .console import FAILED, NO_VERDICT, OK, progress_bar
from .suite import Outcome, changes, is_suite, run_suite, show


def main(arguments: argparse.Namespace) -> int:
    job = partial(run_file, arguments, changes(arguments))
    outputs.check(arguments)
    if is_suite(arguments):
        return run_suite(arguments, Scenario, job)
    with progress_bar("Steps") as progress:
        outcome = job(arguments.files[0], progress)
    return show(outcome, arguments.json)


def run_file(
    arguments: argparse.Namespace,
    keys: dict[str, str],
    name: str,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    scenario = as_kind(Scenario, name)
    from ..play.run import run  # only now, so that bad input is refused without loading the engine

    try:
        result = run(
            scenario, pieces=arguments.pieces, set=keys, skipping=not arguments.no_skipping, progress=progress
        )
    except SimulationError as error:
        outputs.draw(arguments, error.result)
        document = {**error.result.to_dict(), "error": str(error)}
        return Outcome(NO_VERDICT, "", document, str(error.result), str(error))
    outputs.draw(arguments, result)
    summary = "; ".join(result.unmet) or f"{result.verdict}{'' if result.expected else ' (no [expect])'}"
    return Outcome(FAILED if result.unmet else OK, summary, result.to_dict(), str(result))
