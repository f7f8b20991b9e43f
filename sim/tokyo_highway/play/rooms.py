"""The room that fingers had for each placement of a recording. It is measured only when it is asked for."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..geometry.fingers import finger_room
from ..model.actions import Place
from ..model.box import Box
from ..model.limits import MOST_ROOM
from ..model.position import Piece
from ..model.recording import Clip, Recording
from ..model.results.run import Note
from ..views.text import room_remark


@dataclass(frozen=True)
class _Placement:
    """A piece on its seat, and the pieces that lay on the table when it was put there."""

    box: Box
    clip: Clip
    piece: Piece
    others: tuple[Piece, ...]

    @cached_property
    def room(self) -> float:
        return finger_room(self.box, self.piece, self.others)


class Rooms:
    """Measures the room of a recording's placements, each at most once. Making one costs nothing."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    def of(self, piece: str) -> float | None:
        """The room with which a piece was last placed, in mm. None if no step placed it."""
        return next((one.room for one in reversed(self._placements) if one.piece.id == piece), None)

    def least(self) -> float:
        """The least room of any placement, in mm."""
        return min((one.room for one in self._placements), default=MOST_ROOM)

    def notes(self, earlier: tuple[Note, ...] = ()) -> tuple[Note, ...]:
        """The `earlier` notes, and one for each placement that needs tweezers or cannot be reached."""
        remarks = ((one.clip, room_remark(one.box, one.piece.id, one.room)) for one in self._placements)
        return (*earlier, *(Note(clip.step, remark, clip.turn) for clip, remark in remarks if remark))

    @cached_property
    def _placements(self) -> list[_Placement]:
        start, found = self._recording.start, []
        lying = {name: piece for name, piece in start.pieces.items() if piece.present}
        for clip in self._recording.clips:
            if isinstance(clip.action, Place) and clip.shown:
                piece, struck = clip.shown[0], _struck_cars(clip, clip.action)
                others = tuple(other for name, other in lying.items() if name not in struck)
                found.append(_Placement(start.box, clip, piece.at(piece.seat), others))
            lying |= {piece.id: piece for piece in clip.shown}
            lying |= {n: lying[n].at(frames[-1].pose) for n, frames in clip.tracks.items() if n in lying}
            for name in clip.gone:
                lying.pop(name, None)
        return found


def _struck_cars(clip: Clip, place: Place) -> set[str]:
    """The cars that the piece eliminated on its way to its seat. They were not in its way."""
    return {
        event.piece
        for event in clip.events
        if event.kind == "eliminated"
        and event.by == place.id
        and (place.approach or event.time == clip.start)
    }
