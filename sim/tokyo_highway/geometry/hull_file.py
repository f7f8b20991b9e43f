"""Writes a solid's convex parts to a temporary OBJ file that C code can read on any system.

The engine parses numbers in the process's locale, and on Windows it opens files by a name in the old
8-bit code page. So the numbers here have no decimal point, and the path is ASCII wherever that is possible.
"""

from __future__ import annotations

import ctypes
import os
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from ..model.errors import SimulationError
from ..model.space import add, scale
from .solids import Solid

_OCTANTS = [(x, y, z) for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)]


@contextmanager
def hull_file(solid: Solid, units_per_mm: float) -> Iterator[str]:
    """The path of a file with one object for each part, in the solid's principal axes."""
    content = _obj(solid, units_per_mm)
    problems = []
    for folder in _folders():
        path = Path(folder, f"highway-{uuid.uuid4().hex}.obj")
        try:
            try:
                with path.open("xb") as file:
                    file.write(content)
            except OSError as error:
                problems.append(f"{folder} ({error.strerror})")
                continue
            yield str(path)
            return
        finally:
            with suppress(OSError):
                path.unlink()
    raise SimulationError(
        f"a mesh needs a temporary file, and none could be written in {', '.join(problems)}. "
        "Set the environment variable TMPDIR to a writable folder."
    )


@lru_cache(maxsize=16)
def _obj(solid: Solid, units_per_mm: float) -> bytes:
    """The text of the OBJ file."""
    lines: list[str] = []
    count = 0
    for n, part in enumerate(solid.parts):
        corners = [add(part.centre, c) for c in part.corners] or [part.core_point(s) for s in _OCTANTS]
        lines.append(f"o part{n}")
        for corner in corners:
            point = scale(
                solid.centre.to_own(part.frame.to_board(corner) if part.frame else corner), units_per_mm
            )
            lines.append("v " + " ".join(f"{round(value * 1e9)}e-9" for value in point))
        # Only a hull's corners matter, but the reader drops any corner that is in no face.
        lines += [f"f {count + 1} {count + k} {count + k + 1}" for k in range(2, len(corners))]
        count += len(corners)
    return "\n".join([*lines, ""]).encode("ascii")


def _folders() -> Iterator[str]:
    """Folders to try in turn. A user's own temporary folder often has the user's name in its path."""
    own = tempfile.gettempdir()
    if sys.platform == "win32":
        short = ctypes.create_unicode_buffer(32_768)
        ctypes.windll.kernel32.GetShortPathNameW(own, short, len(short))  # stays empty if this fails
        others = [short.value, os.environ.get("PUBLIC", ""), os.environ.get("PROGRAMDATA", "")]
    else:
        others = ["/tmp"]
    yield from dict.fromkeys(folder for folder in (own, *others) if folder and folder.isascii())
    if not own.isascii():
        yield own
