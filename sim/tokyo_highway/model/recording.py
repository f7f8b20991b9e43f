"""What happened, as plain data: events, motion and the final position."""

from __future__ import annotations

import bisect
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from .actions import Action
from .frozen import FrozenMap
from .position import Piece, Position
from .space import Pose, Vec

EventKind = Literal["slid", "fell", "eliminated", "returned"]


@dataclass(frozen=True)
class Event:
    """Something that befell a piece. A slide or a fall is timed from when it passed 1 mm."""

    time: float
    step: int
    kind: EventKind
    piece: str
    turn: int | None = None
    by: str | None = None
    reason: str | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = {**vars(self), "time": round(self.time, 6)}
        return {key: value for key, value in fields.items() if value is not None}


class Frame(NamedTuple):
    time: float
    pose: Pose


@dataclass(frozen=True)
class Clip:
    """One action, from its start until the world was at rest again."""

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

    def numbered(self, step: int, turn: int | None = None) -> Clip:
        """The physics does not know which step of which turn it was asked for."""
        events = tuple(replace(event, step=step, turn=turn) for event in self.events)
        return replace(self, step=step, turn=turn, events=events)


@dataclass(frozen=True)
class Recording:
    """A whole run. Everything that is shown is drawn from this, with no second simulation."""

    start: Position
    clips: tuple[Clip, ...]
    end: Position

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for clip in self.clips for event in clip.events)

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
