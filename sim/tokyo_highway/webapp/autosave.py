"""Keep a copy of the session on disk after every step, and write the user's own file on Save."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..files import disk
from ..files.editing import document as editing
from ..files.loading import Pieces, load, load_with_overrides, overridden
from ..model import limits
from ..model.errors import InputError, Where
from ..text_encoding import decode_text
from .commentary_lines import step_words
from .file_update import revised
from .game_session import GameSession
from .sandbox import Sandbox
from .saved_sessions import UNTOUCHED, SavedSessions, as_text, digest, metadata_of
from .timeline import Opened, Snapshot, Timeline, open_document


def content_of(path: Path | None) -> bytes:
    """The bytes of a file, or none if there is no such file."""
    return disk.read_bytes(path, limits.FILE_BYTES, Where((str(path),))) if path and path.exists() else b""


def about_steps(timeline: Timeline) -> list[str]:
    """Sentences that say which steps were written, where that may not be what the page shows."""
    later = timeline.last.progress[0] - timeline.now.progress[0]
    undone = timeline.snapshots[-1].progress[0] - timeline.last.progress[0]
    said = [f"It includes the {_steps(later)} after the one that is shown."] if later else []
    return said + ([f"It leaves out the {_steps(undone)} that you undid."] if undone else [])


def about_replaced_steps(timeline: Timeline) -> str:
    """The notice for going on from the step that is shown, if that replaces later steps."""
    later = timeline.last.progress[0] - timeline.now.progress[0]
    them = "it" if later == 1 else "them"
    return f"This replaces the {_steps(later)} that came later. Undo brings {them} back." if later else ""


def _steps(count: int) -> str:
    return "step" if count == 1 else f"{count} steps"


def _detail(timeline: Timeline) -> str:
    """What tells a session from others of its length under Open: its last step, and its own dimensions."""
    last = timeline.snapshots[-1]
    step = next(filter(None, map(step_words, reversed(timeline.snapshots))), "")
    reached = [f"Turn {last.state.turn}"] if isinstance(last, GameSession) else []
    changed = ", ".join(f"{key} = {typed}" for key, typed in reversed(list(last.settings.pieces.items())))
    return " · ".join(filter(None, [*reached, step[:80], changed[:120]]))


class Autosave:
    """The files of one run of `highway play`.

    The command opens `source`, and Save writes to `own`. `pieces` and `changes` are its `--pieces` and
    `--set`, and `options` is a text that stands for both.
    """

    def __init__(
        self,
        saved_sessions: SavedSessions,
        source: Path | None = None,
        own: Path | None = None,
        options: str = "",
        *,
        pieces: Pieces = None,
        changes: Mapping[str, Any] | None = None,
    ) -> None:
        self._overrides = pieces, changes
        self.saved_sessions, self.source, self.own = saved_sessions, source, own
        self._command = digest(
            f"{options} {own and own.resolve()}".encode(errors="replace")
            + content_of(None if source == own else source)
        )
        self._own_content = content_of(own)  # as `own` was last read or written
        self._written = b""
        self.path = saved_sessions.new_name()
        self.bound = False  # whether Save may write this session to `own`
        self.original = b""  # the file that the session was opened from, whose comments and layout are kept
        self.name = ""  # of that file, which a download gets too
        self.saved: Snapshot | None = None
        self.has_work = False  # whether the session has changed since it was opened
        self.keeps_untouched = False  # whether the user has chosen another table than the command opens

    @property
    def openable(self) -> dict[str, Path]:
        """The user's files that the Open dialog offers, by name."""
        return {path.name: path for path in (self.source, self.own) if path and path.exists()}

    def open(self, path: Path) -> Opened:
        """Open a file with its own settings, or with the command's overrides if it needs them."""
        try:
            document = load(path)
        except InputError:
            document = load_with_overrides(path, *self._overrides)
            return replace(
                open_document(document, overridden(document.settings, *self._overrides)), overridden=True
            )
        return open_document(document)

    def original_of(self, kept: Path) -> bytes:
        """The content of the file that an autosave was opened from. A backup is its own original."""
        if kept.name.startswith("before-"):
            return content_of(kept)
        metadata = metadata_of(kept)
        if "original" in metadata and not metadata["original"]:
            return b""
        is_bound = self._same_launch(metadata) and metadata.get("bound")
        return self.saved_sessions.original(str(metadata.get("original"))) or (
            self._own_content if is_bound else b""
        )

    def last_session(self) -> tuple[Path | None, bool]:
        """The newest autosave from the same command and file, and whether there is any newer one."""
        tables = self.saved_sessions.listed("table")
        times = {**self.saved_sessions.listed(UNTOUCHED), **tables}
        newest_first = sorted(times, key=lambda path: -times[path])
        own = next((path for path in newest_first if self._same_launch(metadata_of(path))), None)
        return own, bool(tables) and own not in (newest_first[0], next(iter(tables)))

    def start_session(
        self, *, bound: bool, saved: Snapshot | None = None, original: bytes = b"", name: str = ""
    ) -> None:
        """Begin a new autosave file, for a session that was just created or opened.

        `bound` says that the session came from the user's file. Save may only write to that file if so, or if
        the file is empty, so that an unrelated session never replaces the user's work. `saved` is the
        snapshot that is already saved, and `original` and `name` are those of the file that was opened.
        """
        self.path, self.has_work, self.saved = self.saved_sessions.new_name(), False, saved
        self.bound = self.own is not None and (bound or not self._own_content)
        self.original, self.name = original, self.own.name if self.own and self.bound else name

    def read_own(self) -> None:
        """Remember the present content of the user's file, so that Save can tell if it changes."""
        self._own_content = content_of(self.own)

    def continue_session(self, kept: Path, last: Snapshot) -> None:
        """Go on with an earlier autosave, which becomes this session's file."""
        metadata = metadata_of(kept)
        bound = kept.name.startswith("before-") or (
            self._same_launch(metadata) and bool(metadata.get("bound"))
        )
        saved = (
            last
            if bound
            and metadata.get("saved")
            and list(last.progress) == metadata.get("end", metadata.get("at"))
            else None
        )
        name = str(metadata.get("name", ""))
        self.start_session(bound=bound, saved=saved, original=self.original_of(kept), name=name)
        self.has_work, self.keeps_untouched = not kept.name.startswith(UNTOUCHED), True
        if kept.name.startswith("table-"):
            with suppress(OSError):  # another server took it first
                kept.replace(self.path)

    def keep(self, timeline: Timeline, seats: Mapping[str, Any]) -> None:
        """Write the autosave.

        A session that has not changed since it was opened is only kept for a restart. Those of one command
        share a file, so that they push no work out of the list under Open.
        """
        if not self.has_work and not self.keeps_untouched:
            return
        untouched = self.saved_sessions.name_for(UNTOUCHED, self._launch_key().encode())
        path = self.path if self.has_work else untouched
        if self.original:
            self.saved_sessions.put_original(self.original)
        text = as_text(timeline.snapshots[-1], path)
        self.saved_sessions.put_session(path, text, self._metadata(timeline, seats))
        if self.has_work:
            with suppress(OSError):
                untouched.unlink()

    def keep_branch(self, timeline: Timeline, seats: Mapping[str, Any]) -> None:
        """Write a separate autosave of steps that are about to be replaced."""
        text, metadata = (
            as_text(timeline.snapshots[-1], self.path),
            self._metadata(timeline.showing(len(timeline.snapshots) - 1), seats),
        )
        path = self.saved_sessions.name_for("branch", text.encode())
        self.saved_sessions.put_session(
            path, text, {**metadata, "what": f"{metadata['what']}, replaced by other steps"}
        )

    def save(self, timeline: Timeline) -> str:
        """Write the session to the user's file, and return a notice. The old content stays under Open."""
        if not self.own:
            raise InputError("this table has no file. Download it, or start with: highway play --out FILE.")
        if not self.bound:
            raise InputError(f"this table is not the one in {self.own}. Download it instead.")
        if isinstance(timeline.last, Sandbox) and not timeline.last.steps and timeline.undone:
            raise InputError("the board is empty, so there is nothing to save.")
        old = content_of(self.own)
        if old not in (self._own_content, b""):
            raise InputError(
                f"{self.own} has been changed by another program, so it is not overwritten. "
                "Download the table instead, or open the file again."
            )
        as_json = editing.is_json(old) or self.own.suffix.lower() == ".json"
        try:
            new, notes = revised(self.original, timeline.last, self.own, as_json)
        except InputError as error:
            raise InputError(
                f"{self.own} is not saved, and is unchanged: {error} Download TOML gives the table as it is."
            ) from None
        if new != old:
            if old not in (b"", self._written):
                self.saved_sessions.put(
                    self.saved_sessions.name_for("before-saving", old, self.own.suffix), old
                )
                notes.append("What it held before is under Open.")
            disk.write_bytes(self.own, new)
            self._own_content = self._written = new
        self.saved, self.has_work = timeline.last, True
        done = f"Saved {self.own}." if new != old else f"{self.own} already holds this table."
        return " ".join([done, *about_steps(timeline), *notes])

    def download(self, timeline: Timeline) -> tuple[str, list[str]]:
        """The session as TOML, with the comments of the file that it came from, and notices about it."""
        path = (self.original and (self.own or self.source)) or Path("download.toml")
        try:
            content, notes = revised(self.original, timeline.last, path, as_json=False)
        except InputError as error:
            lacking = f"It lacks the comments and expectations of the file that was opened: {error}"
            return as_text(timeline.last, path), [lacking]
        return decode_text(content).text, notes

    def _metadata(self, timeline: Timeline, seats: Mapping[str, Any]) -> dict[str, Any]:
        """What an autosave needs beyond its steps in order to be resumed."""
        last = timeline.snapshots[-1]
        kind = f"{last.position.box.edition.capitalize()} sandbox"
        if isinstance(last, GameSession):
            kind = kind.replace("sandbox", f"game for {len(last.state.setup.players)}")
        steps = last.progress[0]
        return {
            "at": timeline.now.progress,
            "end": timeline.last.progress,
            "setting_up": isinstance(last, GameSession) and last.setting_up,
            "original": digest(self.original) if self.original else "",
            "seats": seats,
            "start": self._launch_key(),
            "bound": self.bound,
            "saved": self.saved is timeline.last,
            "name": self.name,
            "what": f"{last.heading[:40] or self.name or kind}, {steps} step{'s' * (steps != 1)}",
            "detail": _detail(timeline),
        }

    def _launch_key(self) -> str:
        """A text that is the same for two runs with the same options and the same file contents."""
        return f"{self._command} {digest(self._own_content)}"

    def _same_launch(self, metadata: Mapping[str, Any]) -> bool:
        return metadata.get("start") == self._launch_key()
