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

Named = TypeVar("Named", Scenario, Record, PieceSet)


_STUDY_KEYS = StudyFile.model_fields.keys() - ScenarioFile.model_fields.keys()
# The kinds of file that have no steps and no turns, each with the keys that tell it. The first match counts.
TELLING_KEYS = {
    "file of marks": {"sheet", "photo", "focal", "size"},
    "calibration": {"fit", "seen"},
    "comparison": {"design", "designs", "figures"},
    "study": _STUDY_KEYS,
}
SINGLE_KINDS: Mapping[str, type[Scenario | Record | PieceSet]] = {
    kind.noun: kind for kind in (Scenario, Record, PieceSet)
}


def noun_of(table: Mapping[str, Any], where: Where) -> str:
    """Tell the kind of a file from its keys, as a noun such as "scenario"."""
    check_format(table, where)
    for noun, keys in TELLING_KEYS.items():
        if keys & table.keys() and not {"steps", "turn"} & table.keys():
            return noun
    if "turn" in table or "rules" in table:
        return Record.noun
    values.table(table, where, (*ScenarioFile.model_fields, "turn", "rules"))
    for section in ("pieces", "params", "expect", "tolerance"):
        if "steps" not in table and isinstance(table.get(section), dict) and "steps" in table[section]:
            raise where.error(f"steps stands under [{section}]. Move it above the first [table] heading.")
    if any(key not in FileTable.model_fields for key in table):
        return Scenario.noun
    if "pieces" in table:
        return PieceSet.noun
    raise where.error("there is nothing to do: the file has no steps, no [[turn]] and no [pieces] table.")


def load_named(kind: type[Named], given: Any, folder: Path, where: Where) -> tuple[str, Named]:
    """Load a file that a study or a calibration in `folder` names, and give it with that name.

    Its steps are checked later, with the pieces of the file that names it.
    """
    typed = values.text(values.plain(given, where), where).strip().replace("\\", "/")
    is_example = typed in examples() and not os.path.lexists(folder / typed)
    try:
        path = find(typed if is_example else (folder / typed).absolute())
        table = disk.read_table(path, Where((str(path),)))
        if (noun := noun_of(table, Where((str(path),)))) in TELLING_KEYS:
            raise InputError(f"{path}: this is a {noun}, not a {kind.noun}. Such a file cannot name another.")
        if noun != kind.noun:
            raise wrong_kind_error(noun, kind.noun, Where((str(path),)))
        return typed, kind.unchecked(table, path)
    except InputError as error:
        raise where.error(str(error)) from None
