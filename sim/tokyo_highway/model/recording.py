"""The record of a simulation as frozen data: its events, its motion and its final position."""

from __future__ import annotations

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from .actions import Action
from .forces import MeasuredAction
from .frozen import FrozenMap, changed
from .json_result import JsonResult
from .position import Piece, Position
from .space import Pose, Vec

EventKind = Literal["slid", "fell", "eliminated", "returned"]
Verdict = Literal["stands", "slides", "collapses"]
VERDICTS: tuple[Verdict, ...] = ("stands", "slides", "collapses")  # from the best to the worst


@dataclass(frozen=True)
class Event(JsonResult):
    """Something that happened to a piece. A slide or a fall has the time at which it had moved 1 mm."""

    time: float
    step: int
    kind: EventKind
    piece: str
    turn: int | None = None
    by: str | None = None
    reason: str | None = None

    _json_omit_none = True

    def _json_fields(self) -> dict[str, Any]:
        return {**super()._json_fields(), "time": round(self.time, 6)}


def first_mover(events: Iterable[Event]) -> str | None:
    """The id of the piece that gave way first, or None if nothing slid or fell.

    That piece has no event of its own if it tipped, dropped its load, and rocked back into place.
    """
    first = next((event for event in events if event.kind in ("slid", "fell")), None)
    if first is None:
        return None
    return first.by if first.reason == "carried" and first.by else first.piece


@dataclass(frozen=True)
class CloseCall(JsonResult):
    """A warning that a step is so near a limit that the simulation's error could change its verdict."""

    piece: str
    could_be: Verdict  # the other verdict
    message: str
    step: int = 0
    turn: int | None = None

    _json_omit_none = True


@dataclass(frozen=True)
class Aid(JsonResult):
    """A note that something other than plain physics acted on a piece, and may have changed the result."""

    piece: str
    kind: Literal["lean", "damping", "parking", "inertia", "held"]
    message: str
    step: int = 0
    turn: int | None = None

    _json_omit_none = True


class Frame(NamedTuple):
    """A piece's pose at one time, in seconds."""

    time: float
    pose: Pose


@dataclass(frozen=True)
class Clip:
    """The motion and events of one action, from its start until every piece was at rest again."""

    action: Action
    start: float
    end: float
    shown: tuple[Piece, ...]  # the pieces that were put down, as they first appeared
    tracks: FrozenMap[tuple[Frame, ...]]  # only the pieces that moved
    gone: FrozenMap[float]  # when each piece was taken away
    leans: tuple[tuple[float, Vec], ...]  # gravity's direction over time, while the table tilts
    events: tuple[Event, ...]
    notes: tuple[str, ...]
    step: int = 0
    turn: int | None = None
    warnings: tuple[str, ...] = ()  # the notes that suggest a mistake in the input
    aids: tuple[Aid, ...] = ()
    close_calls: tuple[CloseCall, ...] = ()
    measured: tuple[MeasuredAction, ...] = ()  # empty, unless it was simulated again for its forces

    def numbered(self, step: int, turn: int | None = None) -> Clip:
        """A copy in which the clip and its events, aids and close calls have this step and turn."""
        events = tuple(replace(event, step=step, turn=turn) for event in self.events)
        aids = tuple(replace(aid, step=step, turn=turn) for aid in self.aids)
        calls = tuple(replace(call, step=step, turn=turn) for call in self.close_calls)
        return changed(self, step=step, turn=turn, events=events, aids=aids, close_calls=calls)


@dataclass(frozen=True)
class Recording:
    """The clips of a whole run. Pictures and replays are drawn from it, with no second simulation."""

    start: Position
    clips: tuple[Clip, ...]
    end: Position

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for clip in self.clips for event in clip.events)

    @property
    def eliminated(self) -> frozenset[str]:
        return frozenset(event.piece for event in self.events if event.kind == "eliminated")

    @property
    def aids(self) -> tuple[Aid, ...]:
        return tuple(aid for clip in self.clips for aid in clip.aids)

    def track(self, piece: str) -> tuple[Frame, ...]:
        """The poses of a piece over time. It is still between two frames with equal poses."""
        frames = [Frame(self.start.time, self.start.pieces[piece].pose)] if piece in self.start.pieces else []
        for clip in self.clips:
            if piece in clip.tracks:
                frames += clip.tracks[piece]
            else:
                frames += [Frame(clip.start, shown.pose) for shown in clip.shown if shown.id == piece]
        if not frames:
            raise KeyError(piece)
        return tuple(frames)

    def pose_at(self, piece: str, time: float) -> Pose:
        """The last recorded pose of a piece at or before `time`, or else its first."""
        frames = self.track(piece)
        return frames[max(0, bisect.bisect_right(frames, time, key=lambda frame: frame.time) - 1)].pose
