"""The keys that all kinds of file share, and how to tell which kind a file is."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from ..model import limits
from ..model.errors import InputError, Where
from . import disk, values
from .tables import HERE, TEXT, Key, Table, map_schema, number_schema, reference
from .values import ANY_NUMBER

FORMAT = 1
# For each kind of file, the advice for someone who gave it to the wrong command.
HOW_TO_USE = {
    "scenario": "Use `highway run`, or `highway sweep` with --vary.",
    "game": "Use `highway replay`.",
    "study": "Use `highway tune`, or `highway sweep` without --vary.",
    "calibration": "Use `highway calibrate`.",
    "comparison": "Use `highway compare`.",
    "file of marks": "Use `highway trace`.",
    "piece set": "Give it as --pieces.",
}


class FileTable(Table):
    """The keys that every kind of file may have."""

    format: Annotated[Any, Key("The version of the file format.", {"enum": [FORMAT, str(FORMAT)]})] = FORMAT
    title: Annotated[
        str,
        Key("A title for reports.", {**TEXT, "maxLength": limits.TEXT}, lambda v, _: values.text(v, HERE)),
    ] = ""
    pieces: Annotated[Any, Key("Dimensions, density and frictions of the pieces.", reference("Pieces"))] = (
        None
    )
    params: Annotated[
        Any, Key("Named numbers that formulas can use.", map_schema(number_schema(ANY_NUMBER)))
    ] = None


def check_format(table: Mapping[str, Any], where: Where) -> None:
    """Refuse a file of a later format. This comes first, because such a file may have unknown keys."""
    version = table.get("format", FORMAT)
    if isinstance(version, bool) or version not in (FORMAT, str(FORMAT)):
        raise where.at("format").error(
            f"this release reads format {FORMAT}, not {values.shown(version)}. Upgrade for a later format."
        )


def wrong_kind_error(found: str, wanted: str, where: Where) -> InputError:
    return where.error(f"there is nothing to do: this is a {found}, not a {wanted}. {HOW_TO_USE[found]}")


def heading(title: str) -> dict[str, Any]:
    """The keys that every saved file begins with."""
    return {"format": FORMAT, **({"title": title} if title else {})}


def locate(source: disk.PathLike | None) -> tuple[Where, Path | None]:
    """How errors name a file, and the folder that relative paths in it start from."""
    return (Where(), None) if source is None else (Where((str(source),)), Path(source).parent)


class Document:
    """The base of each kind of file, such as `Scenario`.

    They are read in two stages. `_read` checks what does not depend on the piece set, and the rest is
    checked once `--pieces` and `--set` are known. A constructor does both stages.
    """

    noun: ClassVar[str]  # what messages call this kind of file

    @classmethod
    def unchecked(cls, table: Mapping[str, Any], source: disk.PathLike | None, *more: Any) -> Self:
        """Build one from the keys of a file with the first stage only. `loading.check` does the second."""
        document = cls.__new__(cls)
        document._read(table, source, *more)  # noqa: SLF001 (an instance of this very class)
        return document

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> object:
        """Set the fields from the keys of a file."""
        raise NotImplementedError
