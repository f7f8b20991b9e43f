"""Tell a file's kind by its keys, and build the kinds that others name: scenario, record and piece set."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from ..model.errors import InputError, Where
from . import disk, values
from .file_kinds import FileTable, check_format, wrong_kind_error
from .finding import examples, find
from .piece_sets import PieceSet
from .records import Record
from .scenarios import Scenario, ScenarioFile
from .study_tables import StudyFile

Named = TypeVar("Named", Scenario, Record)


def is_calibration(table: Mapping[str, Any]) -> bool:
    """Whether the keys of a file are those of a calibration."""
    return not {"steps", "turn"} & set(table) and bool({"fit", "seen"} & set(table))


def read_single_file(table: Mapping[str, Any], source: disk.PathLike) -> Scenario | Record | PieceSet:
    """Build the file without the checks that depend on the piece set."""
    return single_file_kind(table, Where((str(source),))).unchecked(table, source)


def single_file_kind(table: Mapping[str, Any], where: Where) -> type[Scenario | Record | PieceSet]:
    """Tell the kind of a file from its keys."""
    check_format(table, where)
    if is_calibration(table) or is_study(table):
        raise wrong_kind_error("study" if is_study(table) else "calibration", "scenario or a game", where)
    if "turn" in table or "rules" in table:
        return Record
    values.table(table, where, (*ScenarioFile.model_fields, "turn", "rules"))
    for section in ("pieces", "params", "expect", "tolerance"):
        if "steps" not in table and isinstance(table.get(section), dict) and "steps" in table[section]:
            raise where.error(f"steps stands under [{section}]. Move it above the first [table] heading.")
    if any(key not in FileTable.model_fields for key in table):
        return Scenario
    if "pieces" in table:
        return PieceSet
    raise where.error("there is nothing to do: the file has no steps, no [[turn]] and no [pieces] table.")


def is_study(table: Mapping[str, Any]) -> bool:
    """Whether the keys of a file are those of a study."""
    own_keys = StudyFile.model_fields.keys() - ScenarioFile.model_fields.keys()
    return not {"steps", "turn"} & set(table) and any(key in own_keys for key in table)


def load_named(kind: type[Named], given: Any, folder: Path, where: Where) -> tuple[str, Named]:
    """Load a file that a study or a calibration in `folder` names, and give it with that name.

    Its steps are checked later, with the pieces of the file that names it.
    """
    typed = values.text(values.plain(given, where), where).strip().replace("\\", "/")
    is_example = typed in examples() and not os.path.lexists(folder / typed)
    try:
        path = find(typed if is_example else (folder / typed).absolute())
        table = disk.read_table(path, Where((str(path),)))
        if is_study(table) or is_calibration(table):
            noun = "study" if is_study(table) else "calibration"
            raise InputError(f"{path}: this is a {noun}, not a {kind.noun}. Such a file cannot name another.")
        found = read_single_file(table, path)
        if not isinstance(found, kind):
            raise wrong_kind_error(found.noun, kind.noun, Where((str(path),)))
    except InputError as error:
        raise where.error(str(error)) from None
    return typed, found
