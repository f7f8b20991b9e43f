"""The files that a command writes. Their paths are checked before anything is simulated.

An output that fails all the same costs neither the report nor the other outputs.
"""

from __future__ import annotations

import os
import sys
import tempfile
import uuid
import webbrowser
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from ..files.disk import check_output
from ..files.loading import Loaded
from ..files.overwriting import check_outputs, check_same_kind
from ..model.errors import InputError, SimulationError
from ..views.tabular import Tabular, check_csv_path
from .arguments import changes, file_names, is_suite
from .console import complain, say

PICTURES = ("html", "plot", "gif")
OPTIONS = (*PICTURES, "save_scenario", "save_record", "save_failure", "out", "csv")
SAVED_KINDS = {
    "save_scenario": "scenario",
    "save_failure": "scenario",
    "save_record": "game",
}


def check(arguments: SimpleNamespace, loaded: Loaded | None = None, saves: str = "piece set") -> None:
    """Refuse outputs that are inputs or unwritable. `loaded` is the job's file, if it was read.

    `saves` is the kind of file that `--out` writes.
    """
    wanted = {name: path for name in OPTIONS if (path := getattr(arguments, name, None)) is not None}
    check_rows(arguments)
    if is_suite(arguments):
        others = [name for name in ("open", "rows") if getattr(arguments, name, None)]
        for name in [*(name for name in wanted if name != "csv"), *others]:
            raise InputError(f"--{name.replace('_', '-')} takes one FILE, not a folder or several.")
        return
    for name, path in wanted.items():
        check_output(path, name)
    check_outputs(wanted.values(), [loaded, *file_names(arguments), arguments.pieces, changes(arguments)])
    if "csv" in wanted:
        check_csv_path(wanted["csv"])
    for name, kind in {**SAVED_KINDS, "out": saves}.items():
        if name in wanted:
            check_same_kind(wanted[name], kind)


def check_rows(arguments: SimpleNamespace) -> None:
    if getattr(arguments, "rows", None) and arguments.csv is None:
        raise InputError(f"--rows chooses the table that --csv saves. Add --csv {arguments.rows}.csv.")


def attempt(arguments: SimpleNamespace, path: str, write: Callable[[str], object]) -> bool:
    """Write one output, and return whether that worked. A failure is told, and kept for `console.show`."""
    try:
        if not arguments.interrupted:
            write(path)
            return True
    except KeyboardInterrupt:
        arguments.interrupted = True
    except (InputError, SimulationError, OSError) as error:
        problem = str(error) if str(error).startswith(path) else f"{path} was not written: {error}"
    if arguments.interrupted:
        problem = f"{path} was not written, because the command was interrupted."
    tell_unwritten(arguments, problem)
    return False


def tell_unwritten(arguments: SimpleNamespace, problem: str) -> None:
    complain(problem)
    arguments.unwritten.append(problem)


def save(arguments: SimpleNamespace, path: str | None, write: Callable[[str], object]) -> bool:
    """As `attempt`, for an output that may not have been asked for. It says what it wrote."""
    if not path or not attempt(arguments, path, write):
        return False
    say(f"Wrote {path}")
    return True


def save_rows(arguments: SimpleNamespace, result: object) -> None:
    """Write the table that `--csv` and `--rows` ask for."""
    if isinstance(result, Tabular):
        save(arguments, getattr(arguments, "csv", None), lambda path: result.csv(path, arguments.rows))


def draw(arguments: SimpleNamespace, result: object) -> None:
    """Write the table, pages and pictures that the options ask for. `--open` shows the first picture."""
    save_rows(arguments, result)
    paths = {name: path for name in PICTURES if (path := getattr(arguments, name, None))}
    if arguments.open and not paths:
        kind, suffix = ("html", ".html") if hasattr(result, "html") else ("plot", ".png")
        paths[kind] = str(Path(tempfile.gettempdir(), f"highway-{uuid.uuid4().hex}{suffix}"))
    written = [path for name, path in paths.items() if save(arguments, path, getattr(result, name))]
    if arguments.open and written:
        first = Path(written[0]).resolve()
        browse(first.as_uri(), first)


def browse(address: str, shown: object) -> None:
    if not _open_quietly(address):
        complain(f"no browser was found. Open {shown} yourself.")


def _open_quietly(address: str) -> bool:
    """Open a browser with its output sent to standard error, so that it cannot mix with the result."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        return webbrowser.open(address)
    finally:
        os.dup2(kept, 1)
        os.close(kept)
