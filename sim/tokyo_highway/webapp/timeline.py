"""The snapshots of a structure or a game, one after each step, and which of them is shown."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..files.loading import Loaded
from ..files.piece_sets import PieceSet, piece_set_of
from ..files.records import Record, long_form
from ..files.scenarios import Scenario
from ..files.settings import PieceSettings
from ..model import limits
from ..model.errors import InputError
from ..model.recording import Recording
from ..play.replay import replay
from . import buildings
from .game_session import GameSession
from .sandbox import Sandbox

Snapshot = Sandbox | GameSession


@dataclass(frozen=True)
class Timeline:
    """A frozen list of snapshots with a cursor."""

    snapshots: tuple[Snapshot, ...]  # the first is before any step
    at: int = 0  # the index of the snapshot that is shown
    undone: int = 0  # how many of the last snapshots Undo has taken back; Redo can still reach them

    @property
    def now(self) -> Snapshot:
        """The snapshot that is shown."""
        return self.snapshots[self.at]

    @property
    def end(self) -> int:
        """The index of the last snapshot that has not been undone."""
        return len(self.snapshots) - 1 - self.undone

    @property
    def last(self) -> Snapshot:
        """The snapshot that Save and the downloads write. Looking at an earlier step does not change it."""
        return self.snapshots[self.end]

    @property
    def at_end(self) -> bool:
        return self.at == len(self.snapshots) - 1

    def continued_with(self, snapshots: Iterable[Snapshot]) -> Timeline:
        """Replace the snapshots after the one that is shown with `snapshots`, and show the last."""
        kept = (*self.snapshots[: self.at + 1], *snapshots)
        _check_length(kept[-1].progress[0])
        return Timeline(kept, len(kept) - 1)

    def showing(self, at: int) -> Timeline:
        """Show another snapshot. If it had been undone, it counts again."""
        return replace(self, at=at, undone=min(self.undone, len(self.snapshots) - 1 - at))

    def index_of(self, progress: object) -> int | None:
        """The index of the first snapshot whose `progress` is this list, if there is one."""
        return next((n for n, one in enumerate(self.snapshots) if list(one.progress) == progress), None)

    def undone_after(self, end: int) -> Timeline:
        """Mark the snapshots after index `end` as undone, and keep them for Redo."""
        return Timeline(self.snapshots, min(self.at, end), len(self.snapshots) - 1 - end)

    def includes(self, other: Timeline) -> bool:
        """Whether this timeline has all of the other's snapshots."""
        return self.snapshots[len(other.snapshots) - 1 : len(other.snapshots)] == other.snapshots[-1:]

    def steps_beyond(self, other: Timeline) -> int:
        """How many of this timeline's steps the other lacks. A change of dimensions loses no step."""
        last, theirs = self.snapshots[-1], other.snapshots[-1]
        if isinstance(last, Sandbox) and isinstance(theirs, Sandbox):
            alike = [a == b for a, b in zip(last.steps, theirs.steps, strict=False)]
            return len(last.steps) - [*alike, False].index(False)
        shared = [a for a, b in zip(self.snapshots, other.snapshots, strict=False) if a is b]
        return last.progress[0] - shared[-1].progress[0]

    def recording(self, first: int) -> Recording:
        """The motion from the snapshot at index `first` to the one that is shown.

        Setting a building has no motion, so the recording begins with all that have been set by then.
        """
        for n, snapshot in enumerate(self.snapshots[first : self.at + 1], first):
            if isinstance(snapshot, GameSession) and not snapshot.history.steps:
                first = n
        clips = tuple(clip for snapshot in self.snapshots[first + 1 : self.at + 1] for clip in snapshot.clips)
        return Recording(self.snapshots[first].position, clips, self.now.position)


@dataclass(frozen=True)
class Opened:
    """A file's timeline, and what the user should be told about it."""

    timeline: Timeline
    notice: str = ""
    whole: bool = True  # False if a record stops at an illegal move
    overridden: bool = False  # whether the file could only be opened with other settings than its own


def cannot_open(noun: str) -> str:
    return f"this is a {noun}. The table opens scenarios, game records and piece sets."


def check_openable(document: Loaded) -> None:
    """Refuse a study, or a file with too many steps. Nothing is simulated."""
    if isinstance(document, Scenario):
        _check_length(len(document.steps))
    elif isinstance(document, Record):
        _check_length(sum(len(long_form(turn)["steps"]) for turn in document.turns))
    elif not isinstance(document, PieceSet):
        raise InputError(cannot_open(document.noun))


def open_document(document: Loaded, settings: PieceSettings | None = None) -> Opened:
    """Play all steps of a file. Where the simulation differs from a record, the record is followed."""
    check_openable(document)
    settings = settings or document.settings
    if isinstance(document, PieceSet):
        return Opened(Timeline((replace(Sandbox.empty(settings), title=document.title),)))
    if isinstance(document, Scenario):
        snapshots = replace(Sandbox.empty(settings, document), steps=document.steps).rebuilt(settings)
        return Opened(Timeline(tuple(snapshots), len(snapshots) - 1))
    assert isinstance(document, Record)
    result = replay(document, pieces=piece_set_of(settings), follow=True)
    opening, *later = result.histories()
    set_up = [GameSession.at_opening(one) for one in (*buildings.openings_before(opening), opening)]
    if later and set_up[-1].setting_up:  # the game began with buildings to spare
        set_up.append(set_up[-1].after_turn())
    timeline = Timeline(tuple(set_up), len(set_up) - 1).continued_with(set_up[-1].continued(later))
    if illegal := result.illegal:
        stopped = f"Turn {illegal.turn} is illegal ({illegal.rule}): {illegal.message}"
        return Opened(timeline, f"{stopped} The game is shown up to there.", whole=False)
    differs = result.differs
    return Opened(
        timeline, f"In turn {differs.turn}, {differs.message} The record is followed." if differs else ""
    )


def _check_length(steps: int) -> None:
    if steps > limits.TABLE_STEPS:
        raise InputError(f"this makes {steps:,} steps, and the table takes {limits.TABLE_STEPS:,}.")
