"""The photo that is being marked in the browser, and its marks. Both are kept beside the autosaves."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..files import disk, values
from ..files.file_kinds import heading
from ..files.photos import read_photo
from ..files.settings import PieceSettings
from ..model import limits
from ..model.errors import InputError, Where
from ..model.frozen import thaw
from .saved_sessions import digest

PAGE_KEYS = ("size", "focal", "rules", "sheet", "pillar", "road")  # none of them names a file


class MarkedPhotos:
    """Each photo has a name that follows from its content, so opening it again brings its marks back."""

    def __init__(self, autosaves: Path) -> None:
        self.folder = autosaves / "photos"

    def add(self, data: bytes) -> dict[str, Any]:
        """Keep an upright copy of a photo, and give its name with its marks so far."""
        photo, name = read_photo(data, Where(("the photo",))), digest(data)
        disk.make_folder(self.folder)
        disk.write_bytes(self.photo_file(name), photo.jpeg)
        new = {"size": photo.size, **({"focal": photo.focal} if photo.focal else {})}
        new |= {
            "rules": {"edition": "boxed"},
            "sheet": {"size": "A4", "corners": []},
            "pillar": [],
            "road": [],
        }
        marks = self._read(name) if self.marks_file(name).exists() else new
        self.keep(name, marks, PieceSettings())
        return {"name": name, "marks": marks}

    def latest(self) -> dict[str, Any] | None:
        """The photo that was marked last, as `add` gives it."""
        newest = max(self.folder.glob("*.toml"), key=lambda path: path.stat().st_mtime_ns, default=None)
        return {"name": newest.stem, "marks": self._read(newest.stem)} if newest else None

    def keep(self, name: Any, marks: Any, settings: PieceSettings) -> Path:
        """Write the marks as a file for `highway trace`, however unfinished they are, and give its path."""
        path, where = self.marks_file(name), Where(("marks",))
        if not self.photo_file(name).exists():
            raise InputError("that photo is not kept any more. Open it again.")
        table = {**heading(""), **thaw(values.table(values.plain(marks, where), where, PAGE_KEYS))}
        if _has_null(table):
            raise where.error("a value is null.")
        disk.write_table(path, {**table, **settings.tables(path)})
        return path

    def photo_file(self, name: Any) -> Path:
        if not (isinstance(name, str) and name.isascii() and name.isalnum() and len(name) <= limits.ID):
            raise InputError("that is not the name of a photo.")
        return self.folder / f"{name}.jpg"

    def marks_file(self, name: Any) -> Path:
        return self.photo_file(name).with_suffix(".toml")

    def _read(self, name: str) -> dict[str, Any]:
        table = disk.read_table(path := self.marks_file(name), Where((str(path),)))
        return {"pillar": [], "road": []} | {key: value for key, value in table.items() if key in PAGE_KEYS}


def _has_null(value: Any) -> bool:
    items = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    return value is None or any(map(_has_null, items))
