"""Turn the bytes of a user's file into text, and tell the user if they were not Unicode."""

from __future__ import annotations

import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it logs a false warning for an empty file

_LEGACY = {"cp1252": "Windows-1252", "latin-1": "Latin-1"}
_collected: ContextVar[list[str] | None] = ContextVar("encoding_warnings", default=None)


class DecodedText(NamedTuple):
    """`byte_order_mark + text.encode(encoding)` gives the file's bytes again."""

    text: str
    encoding: str
    byte_order_mark: bytes


def decode_text(data: bytes) -> DecodedText:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or else Windows-1252.

    The first candidate that fits is taken, because statistical detectors misread short files.
    `json.detect_encoding` names the Unicode form of any text that begins with ASCII. Latin-1 comes last
    and accepts the five bytes that Windows-1252 leaves undefined.
    """
    from bs4.dammit import UnicodeDammit  # slow to import, and not needed until a file is read

    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    mark = data[: len(data) - len(found.markup)]
    text = found.unicode_markup if data else ""  # some versions turn empty bytes into the text "b''"
    return DecodedText(text or "", found.original_encoding or "utf-8", mark)


def encoding_advice(decoded: DecodedText) -> str:
    """How a file that is not Unicode was read, and how to mend it. It is empty for a Unicode file."""
    if decoded.encoding not in _LEGACY:
        return ""
    as_utf8 = decoded.text.encode(decoded.encoding).decode(errors="replace")
    line = as_utf8.partition("\ufffd")[0].count("\n") + 1
    return (
        f"line {line} is not UTF-8, so the file was read as {_LEGACY[decoded.encoding]}. That garbles any "
        "other encoding, such as Shift-JIS, and UTF-8 with a stray byte. Save the file as UTF-8"
    )


def warn_of_encoding(message: str) -> None:
    """Give a warning to the innermost `encoding_warnings` block, or without one, to Python's `warnings`."""
    collected = _collected.get()
    if collected is None:
        warnings.warn(message, UnicodeWarning, stacklevel=2)
    elif message not in collected:
        collected.append(message)


@contextmanager
def encoding_warnings() -> Iterator[list[str]]:
    """Collect the warnings about the files that are read within a `with` block, to show them in a report."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
