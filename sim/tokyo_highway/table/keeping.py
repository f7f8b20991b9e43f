"""The table on disk: a kept copy of every step, and the user's own file."""

from __future__ import annotations

import hashlib
import json
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import disk
from ..model import limits
from ..model.errors import InputError, Where
from .line import Stop

HEADING = "# table: "  # begins a kept file, which is otherwise a plain scenario, record or piece set
MOST_KEPT = 50  # for each file, and for each folder in which a table was started without one


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def as_text(stop: Stop, path: disk.PathLike) -> str:
    """The TOML of a file at that path."""
    return disk.as_toml(stop.document()._table(path))


@dataclass
class OwnFile:
    """The one path that the user gave, and its content as it was last read or written."""

    path: Path
    seen: str | None = None

    def __post_init__(self) -> None:
        self.seen = self._digest()

    def content(self) -> bytes | None:
        where = Where((str(self.path),))
        return disk.read_bytes(self.path, limits.FILE_BYTES, where) if self.path.exists() else None

    def save(self, stop: Stop, shelf: Shelf) -> None:
        """What it held is put on the shelf first, since comments and later steps are not saved again."""
        if self._digest() not in (self.seen, None):
            raise InputError(
                f"{self.path} has been changed by another program, so it is not overwritten. "
                "Download the table instead, or open the file again."
            )
        if old := self.content():
            shelf.back_up(old, self.path.suffix)
        stop.document().save(self.path)
        self.seen = self._digest()

    def _digest(self) -> str | None:
        data = self.content()
        return None if data is None else digest(data)


class Shelf:
    """A folder of kept tables. Each running table has a file of its own, so two servers lose nothing."""

    def __init__(self, home: Path, key: Path) -> None:
        self.folder = home / f"{key.stem[:40]}-{digest(bytes(key))}"
        disk.make_folder(self.folder)
        self.path = self._new_name()

    def keep(self, stop: Stop, facts: Mapping[str, Any]) -> None:
        disk.make_folder(self.folder)
        disk.write_bytes(self.path, f"{HEADING}{json.dumps(facts)}\n{as_text(stop, self.path)}".encode())

    def turn_over(self, resumed: Path | None = None) -> None:
        """Go on in a new file, which takes the place of `resumed`."""
        self.path = self._new_name()
        try:
            if resumed:
                resumed.replace(self.path)
            for pattern in ("table-*", "before-saving-*"):
                for old in self._newest(pattern)[MOST_KEPT:]:
                    old.unlink()
        except OSError:  # another server took it first
            return

    def back_up(self, data: bytes, suffix: str) -> None:
        disk.make_folder(self.folder)
        disk.write_bytes(self._new_name("before-saving").with_suffix(suffix), data)

    def tables(self) -> list[Path]:
        """The newest first."""
        return self._newest("table-*.toml")

    def _newest(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern), key=lambda path: path.stat().st_mtime_ns, reverse=True)

    def _new_name(self, what: str = "table") -> Path:
        return self.folder / f"{what}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.toml"


def facts_of(path: Path) -> dict[str, Any]:
    """What a kept file says beyond its steps; nothing, if that line has been spoilt."""
    try:
        with path.open(encoding="utf-8") as file:
            found = json.loads(file.readline(10_000).removeprefix(HEADING))
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
