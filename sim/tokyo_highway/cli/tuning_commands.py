"""`highway tune`, `highway sweep` and `highway export`.

The job is imported only after the input has been checked, so that bad input is refused without waiting
for the physics engine to load.
"""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace

from ..files.disk import check_distinct
from ..files.loading import as_kind
from ..files.overwriting import check_outputs
from ..files.studies import Study
from ..files.sweep_ranges import study_varying, typed_range
from ..model.errors import InputError, quoted
from ..views.tabular import check_csv_path
from . import outputs
from .console import FAILED, OK, show
from .study_options import cache, running
from .suite import changes, pairs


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
    if arguments.vary:
        ranges = dict(map(_range, arguments.vary))
        study = study_varying(arguments.file, ranges, arguments.pieces, changes(arguments))
    else:
        study = as_kind(Study, arguments.file, pieces=arguments.pieces, changes=changes(arguments))
    outputs.check(arguments, study)
    from ..studies.tuning.sweep import sweep

    keys = arguments.key or (list(study.vary) if arguments.vary else None)
    with running(arguments, "Points") as options:
        result = sweep(study, keys=keys, points=arguments.points, cache=cache(arguments), **options)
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
