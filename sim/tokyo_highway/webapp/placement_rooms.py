"""The room that fingers have for each placement, as the page words it."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ..model.actions import Place
from ..model.box import Box
from ..model.position import Position
from ..model.recording import Clip, Recording
from ..play.rooms import Rooms
from ..views.text import room_remark, room_words
from .timeline import Snapshot

# Every change rewrites the whole commentary, so a snapshot's rooms are measured only once.
_measured: WeakKeyDictionary[Snapshot, dict[str, float]] = WeakKeyDictionary()


def rooms_of(before: Position, clips: Sequence[Clip], after: Position) -> dict[str, float]:
    """The room in mm of each piece that these clips place, by id."""
    rooms = Rooms(Recording(before, tuple(clips), after))
    placed = (clip.action.id for clip in clips if isinstance(clip.action, Place))
    return {name: room for name in placed if (room := rooms.of(name)) is not None}


def rooms_of_step(before: Snapshot, snapshot: Snapshot) -> dict[str, float]:
    """The rooms of the step that led from `before` to `snapshot`."""
    if snapshot not in _measured:
        _measured[snapshot] = rooms_of(before.position, snapshot.clips, snapshot.position)
    return _measured[snapshot]


def room_summary(rooms: dict[str, float]) -> str:
    """The room of a step's pieces. If their rooms differ, it is that of the piece with the least."""
    words = {name: room_words(room) for name, room in rooms.items()}
    if len(set(words.values())) <= 1:
        return next(iter(words.values()), "")
    tightest = min(rooms, key=rooms.__getitem__)
    return f"{tightest}: {words[tightest]}"


def room_warnings(box: Box, rooms: dict[str, float]) -> list[str]:
    """A sentence for each piece that needs tweezers or cannot be reached."""
    return [f"{remark}." for name, room in rooms.items() if (remark := room_remark(box, name, room))]
