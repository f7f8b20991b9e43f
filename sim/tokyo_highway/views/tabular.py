"""The base class that gives a result `rows()` and `csv()`, and the form in which a result lists its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, overload

from ..files.csv_files import Cell, csv_text, write_csv
from ..files.disk import PathLike, check_writable
from ..model.errors import InputError, choices, quoted

Row = dict[str, Cell]
INPUT_ENDINGS = (".toml", ".json", ".stl", ".obj", ".py")  # of scenarios and records, meshes, and bots


class Table(NamedTuple):
    """Column names, and rows with a value for each column. The rows are read once, so they may be lazy."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]


Tables = Mapping[str, Callable[[], Table]]


def table_of(items: Iterable[object], *columns: str) -> Table:
    """A row for each item, with the attributes that have these names."""
    return Table(columns, ([getattr(item, name) for name in columns] for item in items))


def in_one_cell(names: Iterable[object]) -> str | None:
    """Several ids or sentences in one cell, which is empty if there are none."""
    return "; ".join(map(str, names)) or None


class Tabular:
    """A result that has tables. A subclass lists them in `_tables`."""

    def _tables(self) -> Tables:
        """For each table's name, a function that makes the table. The default table comes first."""
        raise NotImplementedError

    @property
    def tables(self) -> tuple[str, ...]:
        """The names that `rows` and `csv` take. The first is the default."""
        return tuple(self._tables())

    def rows(self, table: str | None = None) -> list[Row]:
        """One of the `tables` as flat dicts of plain values, which `pandas.DataFrame` takes."""
        columns, rows = self._table(table)
        return [dict(zip(columns, map(_plain, row), strict=True)) for row in rows]

    @overload
    def csv(self, path: None = None, table: str | None = None) -> str: ...
    @overload
    def csv(self, path: PathLike, table: str | None = None) -> str | None: ...
    def csv(self, path: PathLike | None = None, table: str | None = None) -> str | None:
        """Save one of the `tables` as CSV. Without a path, return the CSV as text."""
        if path is None:
            return csv_text(self._lines(table))
        check_csv_path(path)
        write_csv(path, self._lines(table))
        return None

    def _lines(self, table: str | None) -> Iterator[Sequence[Cell]]:
        columns, rows = self._table(table)
        return chain([columns], ([*map(_plain, row)] for row in rows))

    def _table(self, name: str | None) -> Table:
        tables = self._tables()
        if name is not None and (not isinstance(name, str) or name not in tables):
            raise InputError(f"table: there is no table {quoted(name)}. {choices(str(name), tables)}")
        return tables[name or next(iter(tables))]()


def check_csv_path(path: PathLike) -> None:
    """Refuse a path that cannot be written, and an existing file of a kind that jobs read."""
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"path: {quoted(path)} is not the name of a file.")
    check_writable(path)
    target = Path(path).resolve()
    if target.suffix.lower() in INPUT_ENDINGS and target.exists():
        raise InputError(
            f"{path}: this may be an input, and would be overwritten. Choose a name that ends in .csv."
        )


def _plain(value: Cell) -> Cell:
    """A NumPy number as Python's own, and -0.0 as 0.0."""
    value = value.item() if hasattr(value, "item") else value  # type: ignore[union-attr]
    return value + 0.0 if isinstance(value, float) else value
