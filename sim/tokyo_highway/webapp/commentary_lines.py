"""The list of steps beside the table, with what came of each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..model.game import GameState
from ..play.pinning import is_pinned
from ..views import commentary
from ..views.text import listed, sentence
from . import buildings
from .game_session import GameSession
from .margin_summary import ground_word
from .placement_rooms import room_summary, room_warnings, rooms_of_step
from .timeline import Snapshot, Timeline

Line = tuple[str, str]  # its kind and its text


def commentary_lines(timeline: Timeline) -> list[dict[str, Any]]:
    """The lines of commentary, each with the index of the snapshot that a click on it shows."""
    lines = []
    for n, snapshot in enumerate(timeline.snapshots):
        before = timeline.snapshots[max(0, n - 1)]
        player = before.player if isinstance(before, GameSession) else ""
        room = room_summary(rooms_of_step(before, snapshot))
        lines += [
            {"index": n, "kind": kind, "text": text, "room": room if kind == "step" else "", "player": player}
            for kind, text in _lines_for(before, snapshot)
        ]
    return lines


def step_words(snapshot: Snapshot) -> str:
    """What was done in the step that led to a snapshot. It is empty if that only ended a turn."""
    done = [clip for clip in snapshot.clips if commentary.describe_action(clip)]
    if snapshot.position.box.traits.has_discs and isinstance(snapshot, GameSession):
        return sentence(commentary.join_actions(done).removesuffix("."))
    return sentence("; ".join(map(commentary.describe_action, done)))


def ending_words(state: GameState) -> str:
    return f"{commentary.decision(state.result, state.reason, state.setup)}."


def put_back_words(fall: GameSession, after: GameSession) -> str:
    """The notice for "Put it back", which names the pieces, and those of them that have to be held."""
    said = f"Put back: {listed(fall.to_put_back)}."
    if held := [name for name in fall.to_put_back if is_pinned(after.position.pieces[name])]:
        said += f" Held in place until something disturbs {'them' if held[1:] else 'it'}: {listed(held)}."
    return f"{said} Replay the saved record with --follow."


def _lines_for(before: Snapshot, snapshot: Snapshot) -> Iterator[Line]:
    """The lines about the step from `before` to `snapshot`."""
    if deeds := step_words(snapshot):
        yield "step", deeds
    for clip in snapshot.clips:
        yield from (("event", text) for text in commentary.consequences(clip))
    for clip in snapshot.clips:
        yield from (("warning", text) for text in commentary.cautions(clip.close_calls, clip.aids))
    yield from (
        ("warning", text) for text in room_warnings(before.position.box, rooms_of_step(before, snapshot))
    )
    if isinstance(snapshot, GameSession):
        assert isinstance(before, GameSession)
        yield from _game_lines(before, snapshot)
    elif snapshot is before:
        yield "turn", f"The empty {ground_word(snapshot.position)}"
    else:
        yield from (("warning", remark) for remark in snapshot.remarks)


def _game_lines(before: GameSession, now: GameSession) -> Iterator[Line]:
    old, state = before.state, now.state
    if now is before and now.setting_up:
        yield "turn", "Setting up"
    for building in buildings.placed(now.history)[len(buildings.placed(before.history)) :]:
        yield "step", sentence(f"{building.owner} sets {building.id}")
    if scores := state.scores[len(old.scores) :]:
        cars = f"{len(scores)} car{'s' * (len(scores) > 1)}"
        ways = listed([commentary.score_words(score) for score in scores])
        yield "score", sentence(f"{scores[0].player} scores {cars}: {ways}.")
    for lost in state.lost_scores[len(old.lost_scores) :]:
        yield "event", commentary.lost_score_words(lost)
    for penalty in state.penalties[len(old.penalties) :]:
        yield "event", sentence(commentary.penalty_words(penalty))
    if state.is_over:
        yield "end", ending_words(state)
        return
    yield from (("event", sentence(f"{player} is out.")) for player in state.out[len(old.out) :])
    if state.last_chance and not old.last_chance:
        yield "event", sentence(f"{state.last_chance} has run out of pieces.")
    if not now.setting_up and (now is before or before.setting_up or state.turn != old.turn):
        yield "turn", f"Turn {state.turn}: {state.player}"
