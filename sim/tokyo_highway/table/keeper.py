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
from .sandbox import Sandbox
from .shelf import Shelf, as_text, digest, facts_of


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
        self._written = b""
        self.path = shelf.new_name()
        self.bound = False  # whether Save is for this table
        self.saved: Stop | None = None
        self.worked = False  # whether this table holds anything that opening it again would not give

    @property
    def openable(self) -> dict[str, Path]:
        return {path.name: path for path in (self.source, self.own) if path and path.exists()}

    def last_table(self) -> tuple[Path | None, bool]:
        """The newest table that was started in just this way, and whether there is a newer one."""
        kept = list(self.shelf.listed("table"))
        own = next((path for path in kept if self._is_ours(facts_of(path))), None)
        return own, bool(kept) and own != kept[0]

    def turn_over(self, *, bound: bool, saved: Stop | None = None) -> None:
        """Another table. Save is for it too while that can overwrite nothing."""
        self.path, self.worked, self.saved = self.shelf.new_name(), False, saved
        self.bound = self.own is not None and (bound or not self._seen)

    def read_own(self) -> None:
        self._seen = _content(self.own)

    def take_over(self, kept: Path, now: Stop) -> None:
        """Go on with a table from the shelf."""
        facts = facts_of(kept)
        bound = kept.name.startswith("before-") or (self._is_ours(facts) and bool(facts.get("bound")))
        self.turn_over(bound=bound, saved=now if bound and facts.get("saved") else None)
        self.worked = True
        if kept.name.startswith("table-"):
            with suppress(OSError):  # another server took it first
                kept.replace(self.path)

    def keep(self, line: Line, seats: Mapping[str, Any]) -> None:
        if self.worked:
            self.shelf.put_table(self.path, as_text(line.stops[-1], self.path), self._facts(line, seats))

    def set_aside(self, line: Line, seats: Mapping[str, Any]) -> None:
        """Keep steps that are about to leave the table."""
        text, facts = as_text(line.stops[-1], self.path), self._facts(line.to(len(line.stops) - 1), seats)
        path = self.shelf.name_for("branch", text.encode())
        self.shelf.put_table(path, text, {**facts, "what": f"{facts['what']}, left for another way"})

    def save(self, line: Line) -> str:
        """What the user wrote in the file goes on the shelf first, since its comments are not saved again."""
        if not self.own:
            raise InputError("this table has no file. Download it, or start with: highway play --out FILE.")
        if not self.bound:
            raise InputError(f"this table is not the one in {self.own}. Download it instead.")
        if isinstance(line.now, Sandbox) and not line.now.steps and not line.at_end:
            raise InputError("the board is empty, so there is nothing to save.")
        old = _content(self.own)
        if old not in (self._seen, b""):
            raise InputError(
                f"{self.own} has been changed by another program, so it is not overwritten. "
                "Download the table instead, or open the file again."
            )
        if theirs := old not in (b"", self._written):
            self.shelf.put(self.shelf.name_for("before-saving", old, self.own.suffix), old)
        line.now.document().save(self.own)
        self.read_own()
        self.saved, self.worked, self._written = line.now, True, self._seen
        partly = " up to this step, without the later ones" * (not line.at_end)
        return f"Saved {self.own}{partly}.{' What it held before is under Open.' * theirs}"

    def _facts(self, line: Line, seats: Mapping[str, Any]) -> dict[str, Any]:
        last = line.stops[-1]
        kind = "Game" if isinstance(last, Contest) else "Sandbox"
        return {
            "at": line.now.mark,
            "seats": seats,
            "start": self._start(),
            "bound": self.bound,
            "saved": self.saved is line.now,
            "what": f"{last.title[:40] or kind}, {last.mark[0]} steps",
        }

    def _start(self) -> str:
        return f"{self._command} {digest(self._seen)}"

    def _is_ours(self, facts: Mapping[str, Any]) -> bool:
        return facts.get("start") == self._start()
