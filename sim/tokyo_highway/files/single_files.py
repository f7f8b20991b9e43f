"""Build a scenario, a record or a piece set from the keys of a file. Studies name files of these kinds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..model.errors import Where
from . import disk, values
from .file_kinds import FileTable, wrong_kind_error
from .piece_sets import PieceSet
from .records import Record
from .scenarios import Scenario, ScenarioFile


def is_calibration(table: Mapping[str, Any]) -> bool:
    """Whether the keys of a file are those of a calibration."""
    return not {"steps", "turn"} & set(table) and bool({"fit", "seen"} & set(table))


def read_single_file(table: Mapping[str, Any], source: disk.PathLike) -> Scenario | Record | PieceSet:
    """Build the file without the checks that depend on the piece set."""
    return single_file_kind(table, Where((str(source),))).unchecked(table, source)


def single_file_kind(table: Mapping[str, Any], where: Where) -> type[Scenario | Record | PieceSet]:
    """Tell the kind of a file from its keys."""
    if is_calibration(table):
        raise wrong_kind_error("calibration", "scenario or a game", where)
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
