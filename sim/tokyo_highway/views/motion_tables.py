"""The tables that `run` and `replay` share: pieces, events, and poses over time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..files.csv_files import Cell
from ..model.recording import Event, Frame, Recording
from ..model.results import PieceResult
from ..model.space import Z, degrees_between
from .tabular import Table

_POSE = ("x_mm", "y_mm", "z_mm", "tilt_deg", "qx", "qy", "qz", "qw")


def pieces_table(pieces: Mapping[str, PieceResult]) -> Table:
    """A row for each piece, as it was at the end."""
    sizes = ("length_mm", "width_mm", "height_mm", "mass_g")
    return Table(
        ("piece", "kind", "owner", "state", "moved_mm", "room_mm", *sizes, *_POSE, "sag_mm"),
        (
            (
                *(name, p.kind, p.owner, p.state, p.moved, p.room),
                *(*p.size, p.mass, *p.position, p.tilt, *p.xyzw, p.sag),
            )
            for name, p in pieces.items()
        ),
    )


def events_table(events: Sequence[Event]) -> Table:
    """A row for each slide, fall, elimination and return to a hand."""
    return Table(
        ("time_s", "turn", "step", "kind", "piece", "by", "reason"),
        ((round(e.time, 6), e.turn, e.step, e.kind, e.piece, e.by, e.reason) for e in events),
    )


def poses_table(recording: Recording) -> Table:
    """A row for each piece when it is put down, and for each frame in which it moves, in order of time."""
    return Table(("time_s", "turn", "step", "piece", *_POSE), _poses(recording))


def _poses(recording: Recording) -> Iterator[Sequence[Cell]]:
    for piece in recording.start.pieces.values():
        yield _pose_row(Frame(recording.start.time, piece.pose), None, 0, piece.id)
    for clip in recording.clips:
        tracks = {**{piece.id: (Frame(clip.start, piece.pose),) for piece in clip.shown}, **clip.tracks}
        frames = [(frame, name) for name, track in tracks.items() for frame in track]
        for frame, name in sorted(frames, key=lambda pair: pair[0].time):
            yield _pose_row(frame, clip.turn, clip.step, name)


def _pose_row(frame: Frame, turn: int | None, step: int, piece: str) -> Sequence[Cell]:
    time, pose = frame
    place = (round(float(value), 6) for value in (*pose.position, degrees_between(pose.up, Z)))
    return (round(time, 6), turn, step, piece, *place, *(round(float(part), 9) for part in pose.xyzw))
