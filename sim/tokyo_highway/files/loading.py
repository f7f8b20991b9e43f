"""Load a file of any kind, and check it against the piece set that `--pieces` and `--set` give it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..model.errors import InputError, Where
from ..text_encoding import encoding_warnings
from . import disk
from .calibrations import Calibration, scenario_settings
from .comparisons import Comparison
from .file_kinds import HOW_TO_USE, wrong_kind_error
from .finding import SUFFIXES, find
from .marks import Marks
from .piece_sets import PieceSet
from .records import Record, resolve_record
from .scenarios import Scenario, resolve_scenario
from .settings import PieceSettings
from .single_files import SINGLE_KINDS, noun_of
from .studies import Study, check_study

Pieces = PieceSet | Mapping[str, Any] | disk.PathLike | None  # what `--pieces` may be
Loaded = Scenario | Record | Study | Calibration | Comparison | Marks | PieceSet
Wanted = TypeVar("Wanted", Scenario, Record, Study, Calibration, Comparison, Marks)

# What each kind of file is called, and how it is used.
KINDS: Mapping[type[Loaded], tuple[str, str]] = {
    kind: (kind.noun, HOW_TO_USE[kind.noun])
    for kind in (Scenario, Record, Study, Calibration, Comparison, Marks, PieceSet)
}


def load(path: disk.PathLike) -> Loaded:
    """Read and check a file, or a bundled example. Its keys say what it holds."""
    found = load_unchecked(path)
    check(found)
    return found


def load_with_overrides(
    path: disk.PathLike, pieces: Pieces = None, changes: Mapping[str, Any] | None = None
) -> Loaded:
    """Read a file to play with, and check it against the settings that `--pieces` and `--set` give it.

    The result keeps the file's own settings, so the job still has to apply the overrides.
    """
    found = load_unchecked(path, pieces=pieces, changes=changes)
    if isinstance(found, Calibration | Comparison | Marks):
        raise wrong_kind_error(found.noun, "scenario or a game", found.where)
    check(found, pieces, changes)
    return found


def load_unchecked(
    path: disk.PathLike, *, pieces: Pieces = None, changes: Mapping[str, Any] | None = None
) -> Loaded:
    """Read a file without the checks that depend on the piece set. `check` makes those."""
    found = find(path)
    where = Where((str(found),))
    table = disk.read_table(found, where)
    noun = noun_of(table, where)
    if noun == Study.noun:
        return Study.unchecked(table, found, partial(overridden, pieces=pieces, changes=changes))
    kind: type[Loaded] = next(kind for kind in KINDS if kind.noun == noun)
    return kind.unchecked(table, found)


def check(found: Loaded, pieces: Pieces = None, changes: Mapping[str, Any] | None = None) -> None:
    """Raise `InputError` if the steps or the dimensions are wrong once the overrides are applied."""
    if isinstance(found, Study):
        check_study(found, partial(overridden, pieces=pieces, changes=changes))
    elif isinstance(found, Calibration):
        each = scenario_settings(found, partial(overridden, pieces=pieces, changes=changes))
        for scenario, settings in zip(found.documents, each, strict=True):
            resolve_scenario(scenario, settings)
    elif isinstance(found, Comparison):
        found.designs(partial(overridden, pieces=pieces, changes=changes))
    elif isinstance(found, Scenario):
        resolve_scenario(found, overridden(found.settings, pieces, changes))
    elif isinstance(found, Record):
        resolve_record(found, overridden(found.settings, pieces, changes))
    else:
        overridden(found.settings, pieces, changes).resolve()


def from_table(table: Mapping[str, Any], source: disk.PathLike) -> Scenario | Record | PieceSet:
    """Build and check a scenario, a record or a piece set from the keys of a file that is already parsed."""
    where = Where((str(source),))
    if (noun := noun_of(table, where)) not in SINGLE_KINDS:
        raise wrong_kind_error(noun, "scenario or a game", where)
    found = SINGLE_KINDS[noun].unchecked(table, source)
    check(found)
    return found


def as_kind(
    kind: type[Wanted],
    given: Loaded | disk.PathLike,
    *,
    pieces: Pieces = None,
    changes: Mapping[str, Any] | None = None,
) -> Wanted:
    """The document of this kind that a job was given, as an object, a path or an example's name.

    A file is checked against the settings that `pieces` and `changes` give it, but keeps its own settings.
    """
    if isinstance(given, Loaded):
        return _of_kind(kind, given, given)
    found = _of_kind(kind, load_unchecked(given, pieces=pieces, changes=changes), given)
    check(found, pieces, changes)
    return found


def unchecked_as_kind(kind: type[Wanted], path: disk.PathLike) -> Wanted:
    """Like `as_kind`, but without the checks that depend on the piece set."""
    return _of_kind(kind, load_unchecked(path), path)


def _of_kind(kind: type[Wanted], found: Loaded, given: Loaded | disk.PathLike) -> Wanted:
    if not isinstance(found, kind):
        raise wrong_kind_error(
            found.noun, kind.noun, Where(() if isinstance(given, Loaded) else (str(given),))
        )
    return found


def overridden(
    settings: PieceSettings, pieces: Pieces, changes: Mapping[str, Any] | None = None
) -> PieceSettings:
    """Apply a piece set (`--pieces`) to a file's own settings, and then single keys (`--set`)."""
    if isinstance(pieces, Mapping):
        settings = settings.changed(pieces, Where(("pieces",)))
    elif pieces is not None:
        found = pieces if isinstance(pieces, Loaded) else load_unchecked(pieces)
        if isinstance(found, Calibration):
            raise found.where.error(
                "this is a calibration, not a piece set. Make one with `highway calibrate --out FILE`."
            )
        if not isinstance(found, PieceSet) and not found.settings.pieces:
            raise InputError(f"{pieces}: it has no [pieces] table.")
        settings = settings.then(
            found.settings if isinstance(found, PieceSet) else found.settings.pieces_only()
        )
    return settings.changed(changes, Where(("--set",))) if changes else settings


def as_folder(typed: str) -> Path | None:
    try:
        return Path(typed) if typed and Path(typed).is_dir() else None
    except OSError:
        return None


def files_of(typed: str, kind: type[Loaded]) -> list[str]:
    """Return the files of the wanted kind in a folder, or the name itself if it is not a folder."""
    folder = as_folder(typed)
    if folder is None:
        return [typed]
    found = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
        and _may_hold(path, kind)
    ]
    if not found:
        raise InputError(
            f"{typed}: there is nothing to do: the folder holds no {KINDS[kind][0]} in a .toml or .json file."
        )
    return found


def _may_hold(path: Path, kind: type[Loaded]) -> bool:
    try:
        with encoding_warnings():  # those of the files that are kept come again when they are run
            return isinstance(load_unchecked(path), kind)
    except InputError:
        return True  # keep an unreadable file in the suite, so that its error is reported
