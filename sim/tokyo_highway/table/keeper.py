"""The table on disk: a kept copy of every step, and the user's own file, which only Save changes."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..files import disk
from ..model import limits
from ..model.errors import InputError, Where
from .contest import Contest
from .line import Line, Stop
from .shelf import Shelf, digest, facts_of


def _content(path: Path | None) -> bytes:
    return disk.read_bytes(path, limits.FILE_BYTES, Where((str(path),))) if path and path.exists() else b""


class Keeper:
    """The command opens `source`, and Save writes to `own`. `options` is all else that the command got."""

    def __init__(
        self, shelf: Shelf, source: Path | None = None, own: Path | None = None, options: str = ""
    ) -> None:
        self.shelf, self.source, self.own = shelf, source, own
        self._command = digest(
            f"{options} {own and own.resolve()}".encode(errors="replace")
            + _content(None if source == own else source)
        )
        self._seen = _content(own)  # as it was last read or written
        self.path = shelf.new_name("table")
        self.bound = False  # whether Save is for this table
        self.saved: Stop | None = None
        self.worked = False  # whether this table holds anything that opening it again would not give

    @property
    def openable(self) -> dict[str, Path]:
        return {path.name: path for path in (self.source, self.own) if path and path.exists()}

    def last_table(self) -> tuple[Path | None, bool]:
        """The newest table, if there is work in it, and whether it was started in just this way."""
        path = next(iter(self.shelf.listed("table")), None)
        facts = facts_of(path) if path else {}
        return path if facts.get("worked") else None, self._is_ours(facts)

    def turn_over(self, *, bound: bool, saved: Stop | None = None) -> None:
        """Another table. Save is for it too while that can overwrite nothing."""
        if not self.worked:
            with suppress(OSError):
                self.path.unlink()
        self.path, self.worked, self.saved = self.shelf.new_name("table"), False, saved
        self.bound = self.own is not None and (bound or not self._seen)

    def read_own(self) -> None:
        self._seen = _content(self.own)

    def take_over(self, kept: Path, now: Stop) -> None:
        """Go on with a table from the shelf."""
        facts = facts_of(kept)
        bound = self._is_ours(facts) and bool(facts.get("bound"))
        taken = self.shelf.new_name("table")
        if kept.name.startswith("table-"):
            with suppress(OSError):  # another server took it first
                kept.replace(taken)
        self.turn_over(bound=bound, saved=now if bound and facts.get("saved") else None)
        self.path, self.worked = taken, True

    def keep(self, line: Line, seats: Mapping[str, Any], path: Path | None = None) -> None:
        last = line.stops[-1]
        kind = "Game" if isinstance(last, Contest) else "Sandbox"
        facts = {
            "at": last.mark if path else line.now.mark,
            "seats": seats,
            "start": self._start(),
            "bound": self.bound,
            "saved": self.saved is line.now and not path,
            "worked": self.worked,
            "what": f"{last.title[:40] or kind}, {last.mark[0]} steps{', left for another way' * bool(path)}",
        }
        self.shelf.put_table(path or self.path, last, facts)

    def save(self, line: Line) -> str:
        """What the file held goes on the shelf first, since its comments are not saved again."""
        if not self.own or not self.bound:
            raise InputError("this table has no file. Download it, or start with: highway play --out FILE.")
        old = _content(self.own)
        if old not in (self._seen, b""):
            raise InputError(
                f"{self.own} has been changed by another program, so it is not overwritten. "
                "Download the table instead, or open the file again."
            )
        if old:
            self.shelf.put(self.shelf.new_name("before-saving", self.own.suffix), old)
        line.now.document().save(self.own)
        self.read_own()
        self.saved = line.now
        partly = " up to this step, without the later ones" * (not line.at_end)
        return f"Saved {self.own}{partly}.{' What it held before is under Open.' * bool(old)}"

    def _start(self) -> str:
        return f"{self._command} {digest(self._seen)}"

    def _is_ours(self, facts: Mapping[str, Any]) -> bool:
        return facts.get("start") == self._start()
