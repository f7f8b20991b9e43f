"""The text that accompanies a playback: a caption for each step and event."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..model.actions import Place
from ..model.recording import Aid, Clip, CloseCall
from ..model.results.replay import ReplayData
from ..model.results.run import RunData
from . import commentary
from .commentary import nudge_words
from .hands import penalty_times
from .playback import Playback, Segment
from .text import cause, close_call_words

RecordedResult = RunData | ReplayData
VERDICTS = {"stands": "It stands.", "slides": "Something slides.", "collapses": "It collapses."}


class Line(NamedTuple):
    """One caption, and the playback time at which it appears."""

    time: float
    kind: str  # "turn", "step", "event", "score", "note", "warning" or "end"
    text: str


def outcome(result: RecordedResult) -> str:
    """Return the verdict, or the result of the game, as a sentence."""
    if isinstance(result, ReplayData):
        return commentary.ending(result)
    if result.verdict and result.close:
        return f"{VERDICTS[result.verdict][:-1]}, but it is {close_call_words(result.close_calls)}."
    return VERDICTS.get(
        result.verdict or "", "No verdict: the next step became unstable or never came to rest."
    )


def title(result: RecordedResult) -> str:
    return result.title or (
        "A game of Tokyo Highway" if isinstance(result, ReplayData) else "A Tokyo Highway scenario"
    )


def lines(result: RecordedResult, playback: Playback) -> list[Line]:
    """Return every caption, ending with the outcome."""
    said = _turns(result, playback) if isinstance(result, ReplayData) else _steps(result, playback)
    said += [Line(playback.duration, "warning", f"Not as expected: {unmet}.") for unmet in result.unmet]
    return [*said, Line(playback.duration, "end", outcome(result))]


def _steps(result: RunData, playback: Playback) -> list[Line]:
    said: list[tuple[int, Line]] = []
    for clip, start, release, end in playback.segments:
        action = commentary.describe_action(clip, "board" if playback.box.has_board else "table")
        said.append((clip.step, Line(start, "step", f"{clip.step}. {_capitalized(action)}")))
        notes = {**dict.fromkeys(_room_remarks(result, clip), "note"), **dict.fromkeys(clip.notes, "warning")}
        said += [(clip.step, Line(release, kind, note)) for note, kind in notes.items()]
        calls = [call for call in result.close_calls if call in clip.close_calls]
        said += [(clip.step, line) for line in _cautions(end, calls, clip.aids)]
    for time, event, _ in playback.marks:
        verb = {"fell": "falls", "slid": "slides"}.get(event.kind, "is eliminated")
        why = f": {cause(event)}" if cause(event) else ""
        said.append((event.step, Line(time, "event", f"{event.piece} {verb}{why}")))
    for note in result.skipped:
        time = next(
            (segment.start for segment in playback.segments if segment.clip.step > note.step),
            playback.duration,
        )
        said.append((note.step, Line(time, "warning", f"{note.step}. Skipped: {note.message}")))
    return [line for _, line in sorted(said, key=lambda item: (item[1].time, item[0]))]


def _room_remarks(result: RecordedResult, clip: Clip) -> list[str]:
    """The result's notes about the piece that this clip places, which say if fingers have no room for it."""
    if not isinstance(clip.action, Place):
        return []
    notes = (note for note in result.notes if (note.turn, note.step) == (clip.turn, clip.step))
    return [note.message for note in notes if note.message.startswith(f"{clip.action.id} ")]


def _turns(result: ReplayData, playback: Playback) -> list[Line]:
    said = _nudges(result, 0, 0.0)
    segment_of = {id(segment.clip): segment for segment in playback.segments}
    payments = penalty_times(result, playback)
    for number, player in enumerate(result.players, 1):
        begins, ends = playback.end_of_turn(number - 1), playback.end_of_turn(number)
        told = [Line(begins, "turn", f"Turn {number}: {player}")]
        told += _nudges(result, number, begins)
        clips = [segment.clip for segment in playback.segments if segment.clip.turn == number]
        for group in commentary.merged_pillars(clips):
            if action := commentary.describe_group(group):
                told.append(Line(segment_of[id(group[0])].start, "step", _capitalized(action)))
            for clip in group:
                told += _after_action(result, playback, segment_of[id(clip)])
        laid = {c.action.id: segment_of[id(c)].release for c in clips if isinstance(c.action, Place)}
        told += [
            Line(laid[score.road], "score", f"{commentary.score_words(score)}, and earns {player} a car.")
            for score in result.scores
            if score.turn == number
        ]
        told += [
            Line(ends, "event", commentary.lost_score_words(lost))
            for lost in result.lost_scores
            if lost.turn == number
        ]
        told += [
            Line(time, "event", _capitalized(commentary.penalty_words(penalty)))
            for time, penalty in payments
            if penalty.turn == number
        ]
        told += [
            Line(ends, "warning", f"Differs: {d.message}") for d in result.differences if d.turn == number
        ]
        told += [
            Line(ends, "event", f"{other.capitalize()} is out.")
            for other, turn in zip(result.out, result.out_after, strict=True)
            if turn == number and len(result.setup.players) > 2  # with two, the ending says it
        ]
        said += sorted(told, key=lambda line: line.time)
    if result.illegal:
        said.append(
            Line(
                playback.duration,
                "warning",
                f"Illegal move ({result.illegal.rule}): {result.illegal.message}",
            )
        )
    return said


def _nudges(result: ReplayData, turn: int, time: float) -> list[Line]:
    """A line for each piece of a turn, or with 0 of the set-up, that is not drawn where it was typed."""
    shifted = (nudge for nudge in result.nudges if nudge.turn == turn)
    return [Line(time, "note", f"--fit shifted {one.piece} by {nudge_words(one)}.") for one in shifted]


def _after_action(result: ReplayData, playback: Playback, segment: Segment) -> list[Line]:
    """What one action of a game caused, each at the time at which it happened, and the remarks on it."""
    clip = segment.clip
    times = {id(mark.event): mark.time for mark in playback.marks}
    said = [Line(segment.release, "note", f"{remark}.") for remark in _room_remarks(result, clip)]
    said += [
        Line(times.get(id(event), segment.release), "event", text)
        for event, text in commentary.consequences_by_event(clip)
    ]
    return said + _cautions(segment.end, clip.close_calls, clip.aids)


def _cautions(time: float, calls: Sequence[CloseCall], aids: Sequence[Aid]) -> list[Line]:
    said = [Line(time, "warning", text) for text in commentary.cautions(calls, ())]
    return said + [Line(time, "note", text) for text in commentary.cautions((), aids)]


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
