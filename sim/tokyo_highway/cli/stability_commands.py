"""`highway margin` and `highway odds`.

The job is imported only after the input has been checked, so that bad input is refused without waiting
for the physics engine to load.
"""

from __future__ import annotations

from types import SimpleNamespace

from ..studies.stability.game_position import load_scenario_or_game
from . import outputs
from .console import INTERRUPTED, NO_VERDICT, OK, complain, progress_bar, say, show
from .study_options import running, tolerance
from .suite import changes


def margin_command(arguments: SimpleNamespace) -> int:
    scenario = load_scenario_or_game(arguments.file, arguments.pieces, changes(arguments))
    outputs.check(arguments)
    from ..studies.stability.margin import margin

    with progress_bar("Building, then tilting") as progress:
        result = margin(
            scenario,
            toward=arguments.toward,
            until=arguments.until,
            engine=arguments.engine,
            pieces=arguments.pieces,
            set=changes(arguments),
            progress=progress,
        )
        outputs.draw(arguments, result)
    return show(arguments, OK, result.to_dict(), str(result))


def odds_command(arguments: SimpleNamespace) -> int:
    scenario = load_scenario_or_game(arguments.file, arguments.pieces, changes(arguments))
    errors = tolerance(arguments)
    outputs.check(arguments)
    from ..studies.stability.odds import odds

    with running(arguments, "Trials") as options:
        result = odds(
            scenario,
            trials=arguments.trials,
            until=arguments.until,
            engine=arguments.engine,
            tolerance=errors,
            error_costs=not arguments.no_error_costs,
            **options,
        )
    if result.interrupted and arguments.csv:
        complain(f"{arguments.csv} was not written, because that would build every trial again.")
        arguments.csv = None
    outputs.draw(arguments, result)
    if arguments.save_failure:
        if failing := result.failing():
            outputs.save(arguments, arguments.save_failure, failing.save)
        else:
            say("No trial failed, so none was saved.")
    status = INTERRUPTED if result.interrupted else NO_VERDICT if result.crashed == result.trials else OK
    hint = "\n\n--save-failure FILE saves a failing trial to watch." * bool(
        result.failures and not arguments.save_failure
    )
    return show(arguments, status, result.to_dict(), f"{result}{hint}")
