"""Write rows as CSV that opens well in a spreadsheet. Every CSV file of the project is written here."""

from __future__ import annotations

import codecs
import io
import re
import shutil
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

from .disk import PathLike, replacing

Cell = str | int | float | bool | None

IN_MEMORY = 4_000_000  # bytes; a longer file waits on disk until it is complete
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # the last four are full-width forms
# Where a formula could start. A spreadsheet that splits at semicolons or tabs takes no notice of quotes that
# open after a comma, so it also starts a cell after each of those separators, and after a line break.
_FORMULA = re.compile(rf'^(?=[\t\r\n])|(?:^|(?<=[;\t\r\n]))(?=[\s"]*{_SIGN})')
_WORD = re.compile(r"[\w.-]*")  # no spreadsheet splits this


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    """The rows as CSV. The first row is usually the heading."""
    return "".join(map(_line, rows))


def csv_bytes(rows: Iterable[Sequence[Cell]]) -> bytes:
    """The contents of a CSV file."""
    file = io.BytesIO()
    _write(file, rows)
    return file.getvalue()


def write_csv(path: PathLike, rows: Iterable[Sequence[Cell]]) -> None:
    """Save the rows, whole or not at all. They are read one at a time, so there may be any number."""
    with replacing(path) as file:
        _write(file, rows)


def _write(file: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
    """Write UTF-8, with a byte order mark unless it is all ASCII. Without one, Excel garbles accents."""
    is_ascii = True
    with SpooledTemporaryFile(IN_MEMORY) as body:
        for line in map(_line, rows):
            is_ascii &= line.isascii()
            body.write(line.encode(errors="backslashreplace"))
        body.seek(0)
        file.write(b"" if is_ascii else codecs.BOM_UTF8)
        shutil.copyfileobj(body, file)


def _line(row: Sequence[Cell]) -> str:
    """The `csv` module is not used: it quotes either too little, or empty cells and numbers in text too."""
    return (",".join(map(_cell, row)) or '""') + "\n"


def _cell(value: Cell) -> str:
    """True and false become 1 and 0. Text that a spreadsheet would calculate gets an apostrophe in front."""
    if not isinstance(value, str):
        return "" if value is None else str(int(value) if isinstance(value, bool) else value)
    text = _FORMULA.sub("'", value)
    return text if _WORD.fullmatch(text) else '"' + text.replace('"', '""') + '"'
