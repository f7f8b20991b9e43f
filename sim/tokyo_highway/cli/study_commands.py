"""The commands that are made of many runs, such as `margin`, `odds`, `tune` and `selfplay`.

Each job is imported only after its input has been checked, so that bad input is refused without waiting for
the physics to load.
"""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..files.calibrations import Calibration
from ..files.comparisons import Comparison
from ..files.disk import check_distinct, check_output, with_home
from ..files.loading import as_kind
from ..files.marks import Marks
from ..files.overwriting import check_outputs
from ..files.records import Record
from ..files.scenarios import Scenario
from ..files.studies import Study
from ..files.sweep_ranges import study_varying, typed_range
from ..model.errors import FAILED, NO_VERDICT, OK, InputError, printable, quoted
from ..parallel import cores
from ..studies.stability.game_position import load_scenario_or_game
from ..views.tabular import check_csv_path
from . import outputs
from .arguments import cache, changes, pairs, running, tolerance
from .console import INTERRUPTED, complain, progress_bar, say, show

STEPS_FOR_A_WORKER = 150  # of the builds of `margin`; fewer are done sooner than a process starts
PIECES_IN_A_TURN = 4


def margin_command(arguments: SimpleNamespace) -> int:
    scenario = load_scenario_or_game(arguments.file, arguments.pieces, changes(arguments))
    outputs.check(arguments)
    steps = len(scenario.steps) if isinstance(scenario, Scenario) else len(scenario.turns) * PIECES_IN_A_TURN
    jobs = min(arguments.jobs or cores(), arguments.trials * steps // STEPS_FOR_A_WORKER)
    from ..studies.stability.margin import margin

    with progress_bar("Building, then tilting") as progress:
        result = margin(
            scenario,
            toward=arguments.toward,
            until=arguments.until,
            engine=arguments.engine,
            trials=arguments.trials,
            tolerance=tolerance(arguments),
            seed=arguments.seed,
            jobs=max(jobs, 1),
            pieces=arguments.pieces,
            set=changes(arguments),
            progress=progress,
        )
        data = result.to_dict()  # which finds the slack and the margin as built
        outputs.draw(arguments, result)
    return show(arguments, OK, data, str(result))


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


def calibrate_command(arguments: SimpleNamespace) -> int:
    calibration = as_kind(Calibration, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, calibration)
    from ..studies.calibration.calibrate import calibrate

    with progress_bar("Tilting, then fitting") as progress:
        result = calibrate(calibration, pieces=arguments.pieces, set=changes(arguments), progress=progress)
    report = str(result)
    if result.piece_set and arguments.out:
        if outputs.attempt(arguments, arguments.out, result.save):
            report += "\n\n" + printable(f"Wrote {arguments.out}. Every command takes it with --pieces.")
    elif result.piece_set:
        report += "\n\n--out FILE saves the piece set."
    elif arguments.out:
        complain(f"{arguments.out} was not written, because the readings decide no key.")
    outputs.draw(arguments, result)
    return show(arguments, OK if result.piece_set else FAILED, result.to_dict(), report)


def review_command(arguments: SimpleNamespace) -> int:
    record = as_kind(Record, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, record)
    from ..studies.review.review import POSITIONS, review

    with running(arguments, "Turns") as options:
        result = review(
            record,
            positions=arguments.positions or POSITIONS,
            unsteadiness=arguments.unsteadiness,
            follow=arguments.follow,
            until=arguments.until,
            fit=arguments.fit,
            **options,
        )
    outputs.draw(arguments, result)
    status = INTERRUPTED if result.interrupted else FAILED if result.replay.illegal else OK
    return show(arguments, status, result.to_dict(), str(result))


def selfplay_command(arguments: SimpleNamespace) -> int:
    arguments.red, arguments.blue = (bot and with_home(bot) for bot in (arguments.red, arguments.blue))
    arguments.bots = ",".join(with_home(bot.strip()) for bot in arguments.bots.split(","))
    rules = pairs(arguments.rule, "--rule", "spare_car=forced")
    versus: dict[str, Any] = {
        "rules": pairs(arguments.versus_rule, "--versus-rule", "spare_car=forced"),
        "pieces": arguments.versus_pieces,
        "set": pairs(arguments.versus_set, "--versus-set", "pillar.diameter=10"),
    }
    for kind in ("plot", "html"):
        if (path := getattr(arguments, kind)) is not None:
            check_output(path, kind)
    outputs.check_rows(arguments)
    # Imported only now, so that bad input is refused without loading the engine.
    from ..bots.players import bot_files
    from ..studies.selfplay.selfplay import selfplay
    from ..views.selfplay import unsaved_words

    check_outputs(
        [path for path in (arguments.out, arguments.plot, arguments.html, arguments.csv) if path is not None],
        [arguments.pieces, changes(arguments), versus["pieces"], versus["set"]],
        bot_files(arguments.red or "", arguments.blue or "", *arguments.bots.split(",")),
    )
    if arguments.csv is not None:
        check_csv_path(arguments.csv)

    with running(arguments, "Games") as options:
        result = selfplay(
            red=arguments.red,
            blue=arguments.blue,
            bots=arguments.bots,
            games=arguments.games,
            rules=rules,
            unsteadiness=arguments.unsteadiness,
            tolerance=tolerance(arguments),
            room=0.0 if arguments.room is None else arguments.room,
            tension=arguments.tension,
            engine=arguments.engine or "auto",
            versus=versus if any(versus.values()) else None,
            out=arguments.out,
            **options,
        )
    if result.unsaved:
        outputs.tell_unwritten(arguments, unsaved_words(result))
    outputs.draw(arguments, result)
    which = "The records that were saved" if result.unsaved else "The records"
    saved = f"{which} are in {printable(arguments.out)}." if arguments.out else "--out DIR saves the records."
    status = INTERRUPTED if result.interrupted else OK
    return show(arguments, status, result.to_dict(), f"{result}\n{saved * (result.engine != 'plan')}".strip())


def compare_command(arguments: SimpleNamespace) -> int:
    comparison = as_kind(Comparison, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, comparison)
    from ..studies.compare import compare

    own = {"games": arguments.games, "minutes": arguments.minutes, "engine": arguments.engine}
    with running(arguments, "Games" if comparison.plays else "Scenarios") as options:
        result = compare(comparison, cache=cache(arguments), **own, **options)
    outputs.draw(arguments, result)
    hint = "\nThe same command goes on from here." * (result.interrupted and not arguments.no_cache)
    return show(arguments, INTERRUPTED if result.interrupted else OK, result.to_dict(), f"{result}{hint}")


def fix_command(arguments: SimpleNamespace) -> int:
    scenario = as_kind(Scenario, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, scenario, saves="scenario")
    from ..studies.fixing.fix import fix

    with progress_bar("Trying changes") as progress:
        options: dict[str, Any] = {
            "pieces": arguments.pieces,
            "set": changes(arguments),
            "progress": progress,
        }
        result = fix(scenario, margin=arguments.margin, **options)
    if result.fixes:
        outputs.save(arguments, arguments.out, result.save)
    elif arguments.out:
        say(f"{arguments.out} was not written, because there is no fix to save.")
    outputs.save_rows(arguments, result)
    hint = "\n\n--out FILE saves the scenario with the first fix." * bool(result.fixes and not arguments.out)
    return show(
        arguments, FAILED if result.needed and not result.fixes else OK, result.to_dict(), f"{result}{hint}"
    )


def trace_command(arguments: SimpleNamespace) -> int:
    marks = as_kind(Marks, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, marks, saves="game")
    from ..studies.tracing.trace import trace

    result = trace(marks, pieces=arguments.pieces, set=changes(arguments))
    outputs.save(arguments, arguments.out, result.save)
    outputs.save_rows(arguments, result)
    hint = "\n\n--out FILE saves the record, for `highway replay` and `highway review`." * (not arguments.out)
    return show(arguments, OK, result.to_dict(), f"{result}{hint}")


def tune_command(arguments: SimpleNamespace) -> int:
    study = as_kind(Study, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, study)
    from ..studies.tuning.tune import tune

    with running(arguments, "Candidates") as options:
        result = tune(study, cache=cache(arguments), **options)
    report = str(result)
    if result.piece_set and arguments.out:
        if outputs.attempt(arguments, arguments.out, result.piece_set.save):
            report += f"\n\nWrote {arguments.out}. Every command takes it with --pieces."
    elif result.piece_set:
        report += "\n\n--out FILE saves the piece set."
    outputs.draw(arguments, result)
    return show(arguments, OK if result.piece_set else FAILED, result.to_dict(), report)


def sweep_command(arguments: SimpleNamespace) -> int:
    ranges = dict(map(_range, arguments.vary))
    if ranges:
        study = study_varying(arguments.file, ranges, arguments.pieces, changes(arguments))
    else:
        study = as_kind(Study, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, study)
    from ..studies.tuning.sweep import sweep

    given: dict[str, Any] = {
        "vary": ranges or None,
        "keys": arguments.key or None,
        "points": arguments.points,
    }
    with running(arguments, "Points") as options:
        result = sweep(
            study.subjects[0].scenario if ranges else study, **given, cache=cache(arguments), **options
        )
    outputs.draw(arguments, result)
    return show(arguments, OK, result.to_dict(), str(result))


def _range(typed: str) -> tuple[str, dict[str, object]]:
    """Parse one `--vary` into a key and its entry in a study's [vary] table."""
    key, equals, values = typed.partition("=")
    if not equals:
        raise InputError(f"--vary: {quoted(typed)} is not KEY=MIN:MAX or KEY=A,B,C.")
    return key.strip(), typed_range(values, "--vary")


def export_command(arguments: SimpleNamespace) -> int:
    from ..studies.tuning.export import SAWN, export, possible_files

    stock = {kind: typed for typed in arguments.stock if "=" not in typed for kind in SAWN}
    stock |= pairs([typed for typed in arguments.stock if "=" in typed], "--stock", "road=300")
    outputs.check_rows(arguments)
    if arguments.csv is not None:
        check_outputs([arguments.csv], [arguments.pieces, changes(arguments)])
        for file in possible_files(arguments.folder):
            check_distinct([file, arguments.csv], [])
        parent = Path(arguments.csv).resolve().parent
        if parent.exists() or not Path(arguments.folder).resolve().is_relative_to(
            parent
        ):  # or else it is made
            check_csv_path(arguments.csv)
    result = export(
        arguments.folder,
        pieces=arguments.pieces,
        set=changes(arguments),
        clearance=arguments.clearance,
        kerf=arguments.kerf,
        stock=stock,
        laser_kerf=arguments.laser_kerf,
        units=arguments.units,
        rules=pairs(arguments.rule, "--rule", "edition=boxed"),
    )
    outputs.save_rows(arguments, result)
    return show(arguments, OK, result.to_dict(), str(result))
