"""A folder of autosaves. Each is a plain scenario, record or piece set, with metadata in a first comment."""

from __future__ import annotations

import hashlib
import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..files import disk
from .timeline import Snapshot

HEADING = "# table: "
ORIGINALS = "originals"  # the folder of the files that autosaved sessions were opened from
UNTOUCHED = "untouched"  # the sort of a table that was started or opened, and not changed
MOST_KEPT = 50  # of each sort: sessions, replaced branches, and files as they were before Save


def digest(data: bytes) -> str:
    """A short hash, for use in file names."""
    return hashlib.sha256(data).hexdigest()[:16]


def as_text(snapshot: Snapshot, path: disk.PathLike) -> str:
    """The snapshot as the TOML of a file at `path`."""
    return disk.as_toml(snapshot.document().to_table(path))


class SavedSessions:
    """The autosaves of one file, or of one folder in which `highway play` is started without a file."""

    def __init__(self, home: Path, key: Path) -> None:
        self.folder = home / f"{key.stem[:40]}-{digest(bytes(key))}"
        disk.make_folder(self.folder)

    def new_name(self) -> Path:
        """A path for a new autosave. Each running session has its own, so two servers lose nothing."""
        return self.folder / f"table-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}.toml"

    def name_for(self, sort: str, content: bytes, suffix: str = ".toml") -> Path:
        """A path that depends on the content, so that the same content is kept only once."""
        return self.folder / f"{sort}-{digest(content)}{suffix}"

    def put(self, path: Path, data: bytes) -> None:
        """Write a file, and delete the oldest of its sort if there are too many."""
        if not self.folder.is_dir():
            disk.make_folder(self.folder)
        is_new = not path.exists()
        disk.write_bytes(path, data)
        for old in list(self.listed(path.name.partition("-")[0]))[MOST_KEPT:] if is_new else ():
            with suppress(OSError):
                old.unlink()

    def put_session(self, path: Path, text: str, metadata: Mapping[str, Any]) -> None:
        """Write an autosave with its metadata."""
        self.put(path, f"{HEADING}{json.dumps(metadata)}\n{text}".encode())

    def put_original(self, content: bytes) -> None:
        """Keep the file that a session was opened from, and delete those that no autosave needs."""
        path = self.folder / ORIGINALS / digest(content)
        if path.exists():
            return
        needed = {metadata_of(kept).get("original") for kept in self.listed()}
        disk.make_folder(path.parent)
        for old in path.parent.glob("[!.]*"):
            with suppress(OSError):
                if old.name not in needed:
                    old.unlink()
        disk.write_bytes(path, content)

    def original(self, name: str) -> bytes:
        """The content that has this digest, or nothing if it is not kept."""
        try:
            return (self.folder / ORIGINALS / Path(name).name).read_bytes()
        except (OSError, ValueError):
            return b""

    def listed(self, sort: str = "*") -> dict[Path, float]:
        """The files with their times, the newest first."""
        times = {}
        for path in self.folder.glob(f"{sort}-*"):
            with suppress(OSError):  # another server has just taken it
                times[path] = path.stat().st_mtime
        return dict(sorted(times.items(), key=lambda item: -item[1]))

    def distinct(self, but: Path) -> dict[Path, float]:
        """The `listed` files other than `but` and untouched tables, with only the newest of any alike."""
        found: dict[bytes, tuple[Path, float]] = {}
        for path, written in self.listed().items():
            if path != but and not path.name.startswith(UNTOUCHED):
                with suppress(OSError):
                    content = path.read_bytes()
                    table = content.partition(b"\n")[2] if content.startswith(HEADING.encode()) else content
                    found.setdefault(table, (path, written))
        return dict(found.values())


def metadata_of(path: Path) -> dict[str, Any]:
    """The metadata in an autosave's first line, or an empty dict if there is none."""
    try:
        with path.open(encoding="utf-8") as file:
            found = json.loads(file.readline(10_000).removeprefix(HEADING))
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
