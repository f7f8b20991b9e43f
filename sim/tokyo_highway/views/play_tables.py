"""The tables of `run` and `replay`: pieces, events, poses over time, and the turns of a game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..files.csv_files import Cell
from ..model.actions import Place
from ..model.recording import Event, Frame, Recording
from ..model.results.pieces import PieceResult
from ..model.results.replay import ReplayData
from ..model.space import Z, degrees_between
from .tabular import Table, in_one_cell, table_of

_POSE = ("x_mm", "y_mm", "z_mm", "tilt_deg", "qx", "qy", "qz", "qw")

TURN_COLUMNS = (
    *("turn", "player", "placed", "scored", "score", "discs_paid"),
    *("slid", "fell", "eliminated", "slid_pieces", "fallen_pieces", "eliminated_pieces"),
    *("nudges", "largest_nudge_mm", "close_calls", "differs", "illegal"),
)


def pieces_table(pieces: Mapping[str, PieceResult]) -> Table:
    """A row for each piece, as it was at the end."""
    sizes = ("length_mm", "width_mm", "height_mm", "mass_g")
    return Table(
        ("piece", "kind", "owner", "state", "moved_mm", "room_mm", *sizes, *_POSE, "sag_mm", "size_name"),
        (
            (
                *(name, p.kind, p.owner, p.state, p.moved, p.room),
                *(*p.size, p.mass, *p.position, p.tilt, *p.xyzw, p.sag, p.size_name),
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


def turns_table(game: ReplayData) -> Table:
    return Table(TURN_COLUMNS, _turns(game))


def scores_table(game: ReplayData) -> Table:
    return table_of(game.scores, "turn", "player", "road", "way", "crossed", "car")


def nudges_table(game: ReplayData) -> Table:
    return Table(
        ("turn", "step", "piece", "by_mm", "toward_deg"),
        ((nudge.turn, nudge.step, nudge.piece, nudge.by, nudge.toward) for nudge in game.nudges),
    )


def _turns(game: ReplayData) -> Iterator[Sequence[Cell]]:
    players = list(game.players)
    if game.illegal and game.illegal.turn > len(players):  # it was refused before it began
        players.append(game.to_move)
    for turn, player in enumerate(players, 1):
        clips = [clip for clip in game.recording.clips if clip.turn == turn]
        events = [event for clip in clips for event in clip.events]
        placed = dict.fromkeys(clip.action.id for clip in clips if isinstance(clip.action, Place))
        moved = [
            dict.fromkeys(event.piece for event in events if event.kind == kind)
            for kind in ("slid", "fell", "eliminated")
        ]
        scores = [score.turn for score in game.scores if score.player == player and score.turn <= turn]
        nudges = [nudge.by for nudge in game.nudges if nudge.turn == turn]
        yield (
            *(turn, player, in_one_cell(placed)),
            *(scores.count(turn), len(scores), sum(p.discs for p in game.penalties if p.turn == turn)),
            *map(len, moved),
            *map(in_one_cell, moved),
            *(len(nudges), max(nudges, default=0.0), sum(len(clip.close_calls) for clip in clips)),
            in_one_cell(one.message for one in game.differences if one.turn == turn),
            game.illegal.rule if game.illegal and game.illegal.turn == turn else None,
        )
