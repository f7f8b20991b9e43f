"""Lays a recording out on a timeline for viewing: placing a piece is given time, and idle time is
shortened.

Times here are playback times. While something moves, playback runs at the speed of the simulation.
"""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model.actions import Place, Rearrange, Shake
from ..model.editions import PLAYERS
from ..model.game import Score
from ..model.position import Piece
from ..model.recording import Clip, Event, Frame, Recording
from ..model.space import GRAVITY, ZERO, Pose, Vec, Z, cross, degrees_between, heading, scale, turn, unit
from .text import first_movers

LEAD_IN = 0.3  # s before the first step
PLACING = 0.55  # s to lower a piece
PLACING_DISC = 0.2  # s; a pillar has several
HOVER = 14.0  # mm above its place, where a piece appears
PAUSE = 0.45  # s of pause after an event
IDLE = 0.05  # s; a longer time without motion is shortened to this
STATES = {"slid": "slid", "fell": "fallen", "eliminated": "eliminated", "returned": "in-hand"}


@dataclass(eq=False)
class AnimatedPiece:
    """A piece's poses and states from when it is placed until it is removed. An id that is placed again
    gets a new one.
    """

    piece: Piece
    appears: float
    frames: list[Frame]
    disappears: float = math.inf
    states: list[tuple[float, str]] = field(default_factory=list)

    @property
    def colour(self) -> str | None:
        return colour_of(self.piece)

    def state_at(self, time: float) -> str:
        return next((state for when, state in reversed(self.states) if when <= time), "standing")

    def pose_at(self, time: float) -> Pose:
        return pose_at(self.frames, time)


class Segment(NamedTuple):
    """The span of playback time that one recorded clip takes."""

    clip: Clip
    start: float
    release: float  # when the piece is let go and the simulated motion starts
    end: float


class TimedEvent(NamedTuple):
    """An event, with its playback time and the piece that it happened to."""

    time: float
    event: Event
    animated: AnimatedPiece


class Highlight(NamedTuple):
    """Some pieces, and the span of playback time in which they are marked."""

    time: float
    until: float
    pieces: tuple[AnimatedPiece, ...]


def colour_of(piece: Piece) -> str | None:
    """Return the piece's owner. Scenarios have no owners, so there a car whose id starts with a player's
    colour takes that colour.
    """
    named = (c for c in PLAYERS if piece.kind == "car" and piece.id.lower().startswith(c))
    return piece.owner or next(named, None)


def pose_at(frames: list[Frame], time: float) -> Pose:
    """Interpolate the pose between the two frames around `time`."""
    n = bisect.bisect_right(frames, time, key=lambda frame: frame.time)
    if n in (0, len(frames)):
        return frames[max(n - 1, 0)].pose
    (t0, a), (t1, b) = frames[n - 1 : n + 1]
    share = (time - t0) / (t1 - t0)
    sign = math.copysign(1, np.dot(a.xyzw, b.xyzw))
    x, y, z = (p + share * (q - p) for p, q in zip(a.position, b.position, strict=True))
    i, j, k, w = (p + share * (sign * q - p) for p, q in zip(a.xyzw, b.xyzw, strict=True))
    size = math.hypot(i, j, k, w)
    return Pose((x, y, z), (i / size, j / size, k / size, w / size))


class Playback:
    """Where every piece and the table are at any playback time."""

    def __init__(self, recording: Recording) -> None:
        self.box = recording.end.box
        lying = (
            piece for piece in recording.start.pieces.values() if piece.present or piece.state == "fallen"
        )
        self.pieces = [AnimatedPiece(p, 0.0, [Frame(0.0, p.pose)], states=[(0.0, p.state)]) for p in lying]
        self.table = [Frame(0.0, _leaning(recording.start.down))]  # the board's pose as it tilts and shakes
        self.segments: list[Segment] = []
        self.marks: list[TimedEvent] = []
        self.duration = LEAD_IN
        self._by_id = {animated.piece.id: animated for animated in self.pieces}
        for clip in recording.clips:
            self._add_clip(clip)

    @cached_property
    def failures(self) -> list[Highlight]:
        """What moved first in a scenario, or in each turn of a game, where the mark lasts for that turn."""
        moves = (m for m in self.marks if m.event.kind in ("slid", "fell") and m.event.reason != "knocked")
        found = []
        for number, group in itertools.groupby(moves, lambda mark: mark.event.turn):
            marks = list(group)
            names, time = first_movers([mark.event for mark in marks]), marks[0].time
            found.append(self._highlight(names, time, number))
        return found

    def roads_of(self, score: Score) -> Highlight:
        """The road that scored and the one that it crosses, from when it is laid until the next turn."""
        laid = [
            release
            for clip, _, release, _ in self.segments
            if clip.turn == score.turn and isinstance(clip.action, Place) and clip.action.id == score.road
        ]
        return self._highlight((score.road, score.crossed), laid[-1] if laid else 0.0, score.turn)

    def _highlight(self, names: Container[str | None], time: float, turn: int | None) -> Highlight:
        """Mark these pieces from `time` until another turn begins."""
        later = (s.start for s in self.segments if s.start > time and s.clip.turn != turn)
        pieces = (a for a in self.pieces if a.piece.id in names and a.appears <= time <= a.disappears)
        return Highlight(time, next(later, math.inf), tuple(pieces))

    @property
    def moved_first(self) -> tuple[AnimatedPiece, ...]:
        """The pieces of the first failure, if there is one."""
        return self.failures[0].pieces if self.failures else ()

    def end_of_turn(self, number: int) -> float:
        """The playback time at which a turn of a game is over."""
        return max((s.end for s in self.segments if (s.clip.turn or 0) <= number), default=LEAD_IN)

    def present_at(self, time: float) -> list[AnimatedPiece]:
        """Return the pieces that have been placed, and not yet removed, at this time."""
        return [animated for animated in self.pieces if animated.appears <= time < animated.disappears]

    def _add_clip(self, clip: Clip) -> None:
        """Append one clip to the timeline."""
        start = self.duration
        action = clip.action
        by_hand = isinstance(action, Place) and not action.approach
        release = start + (PLACING if by_hand or isinstance(action, Rearrange) or clip.gone else 0.0)
        if by_hand and clip.shown[0].noun == "disc":
            release = start + PLACING_DISC
        if isinstance(action, Place) and action.approach:
            release = start + 0.15
        for piece in clip.shown:
            self._show(piece, start, release, lowered=by_hand)

        moments = self._moments(clip)
        playback_times = release + np.concatenate([[0.0], np.minimum(np.diff(moments), IDLE).cumsum()])

        def at(time: float) -> float:
            return float(np.interp(time, moments, playback_times))

        for name, track in clip.tracks.items():
            self._by_id[name].frames += [Frame(at(time), pose) for time, pose in track]
        self.table += [Frame(at(time), _leaning(down)) for time, down in clip.leans]
        if isinstance(action, Shake):
            self._shake(action, clip.start, moments, playback_times.tolist())
        for event in clip.events:
            if animated := self._by_id.get(event.piece):
                animated.states.append((at(event.time), STATES[event.kind]))
                self.marks.append(TimedEvent(at(event.time), event, animated))
        for name, time in clip.gone.items():
            self._by_id[name].disappears = min(self._by_id[name].disappears, at(time))
        self.duration = float(playback_times[-1]) + (PAUSE if clip.events or clip.gone else 0.1)
        self.segments.append(Segment(clip, start, release, self.duration))

    def _show(self, piece: Piece, start: float, release: float, lowered: bool) -> None:
        """Animate a piece being lowered into place, or carried there if it is already on the table."""
        animated = self._by_id.get(piece.id)
        above = piece.pose.shifted(Z, HOVER)
        if (
            animated and animated.disappears > start and animated.piece.shape == piece.shape
        ):  # carried from where it lay
            was = animated.frames[-1].pose
            third = (release - start) / 3
            path = (was, was.shifted(Z, HOVER), above, piece.pose)
            animated.frames += [Frame(start + n * third, pose) for n, pose in enumerate(path)]
            animated.states.append((release, piece.state))
            return
        frames = [Frame(start, above if lowered else piece.pose), Frame(release, piece.pose)]
        self._by_id[piece.id] = AnimatedPiece(piece, start, frames, states=[(start, piece.state)])
        self.pieces.append(self._by_id[piece.id])

    @staticmethod
    def _moments(clip: Clip) -> list[float]:
        """Return the simulated times at which something visible changes."""
        times = {clip.start, *clip.gone.values(), *(event.time for event in clip.events)}
        times |= {frame.time for track in clip.tracks.values() for frame in track}
        times |= {time for time, _ in clip.leans}
        if isinstance(clip.action, Shake):
            count = min(2000, math.ceil(clip.action.seconds * max(30, 10 * clip.action.hz))) + 1
            times |= set(np.linspace(clip.start, clip.start + clip.action.seconds, count).tolist())
        return sorted(times)

    def _shake(self, shake: Shake, began: float, moments: list[float], playback_times: list[float]) -> None:
        """Add the table's sideways motion during a shake."""
        rest, rate = self.table[-1].pose, 2 * math.pi * shake.hz
        sway = scale(heading(shake.toward), -min(25.0, shake.peak * GRAVITY / rate**2))
        for time, playback_time in zip(moments, playback_times, strict=True):
            if time - began < shake.seconds:
                self.table.append(Frame(playback_time, rest.shifted(sway, math.sin(rate * (time - began)))))
        self.table.append(Frame(self.table[-1].time + 0.04, rest))


def _leaning(down: Vec) -> Pose:
    """The board's pose in the room when gravity, in the board's axes, points this way."""
    up = scale(down, -1)
    return Pose(ZERO, turn(unit(cross(up, Z)), math.radians(degrees_between(up, Z))))
