"""Update the file that a session was opened from, keeping the user's comments, layout and expectations."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..files import disk, values
from ..files.disk import toml_key, toml_value
from ..files.editing import document as editing
from ..files.editing.document import with_settings
from ..files.loading import from_table
from ..files.mesh_paths import saved_steps
from ..files.records import Record, long_form
from ..files.scenarios import Scenario, resolve_scenario
from ..model.errors import InputError, SimulationError, Where
from ..model.frozen import thaw
from ..model.results.pieces import piece_results
from ..play.replay import replay
from ..play.run import run
from .game_session import GameSession
from .sandbox import Sandbox
from .timeline import Snapshot

Keys = dict[str, Any]  # a table of a file, as it was parsed


@dataclass
class Revision:
    """What the file should hold, and what became of the expectations that the user wrote in it."""

    table: Keys
    notes: list[str] = field(default_factory=list)  # sentences for the user
    comments: list[str] = field(default_factory=list)  # expectations that can only stay as comments
    conflict: str = ""  # why an expectation had to become a comment, which JSON cannot hold


def revised(original: bytes, snapshot: Snapshot, path: Path, as_json: bool) -> tuple[bytes, list[str]]:
    """The content of a file at `path` that holds the snapshot, and notices about its expectations.

    `original` is the content of the file that the session was opened from, and is empty for a new session.
    """
    old = disk.parse_table(original, "", Where()) if original else {}
    is_record = "turn" in old or "rules" in old
    if "steps" in old and isinstance(snapshot, Sandbox) and not snapshot.steps:
        raise InputError("a scenario needs at least one step, and the board is empty.")
    if not old or is_record != isinstance(snapshot, GameSession):
        return _serialised(snapshot.document().to_table(path), as_json), []
    table = with_settings(old, snapshot.settings, path)
    if values.text(old.get("title", ""), Where()) != snapshot.title:
        table["title"] = snapshot.title
    if isinstance(snapshot, GameSession):
        revision = _revised_record(table, snapshot, path, original)
    else:
        revision = _revised_scenario(table, snapshot, path)
    if as_json and revision.conflict:
        raise InputError(f"the {revision.conflict}, and JSON has no comments in which to keep that.")
    if revision.comments:
        what = revision.conflict or "file had an expect for a step or turn that is gone"
        revision.notes.append(f"The {what}." + " That is kept in a comment at the end." * (not as_json))
    from_table(dict(revision.table), path)  # what would not open again is never written
    if editing.is_json(original) != as_json:
        original = _serialised(revision.table, as_json)
    return editing.edited(original, revision.table, revision.comments), revision.notes


def _serialised(table: Keys, as_json: bool) -> bytes:
    return (
        json.dumps(table, indent=2, ensure_ascii=False) + "\n" if as_json else disk.as_toml(table)
    ).encode()


def _revised_scenario(table: Keys, snapshot: Sandbox, path: Path) -> Revision:
    revision = Revision(table)
    if not snapshot.steps:
        return revision
    table["steps"] = saved_steps(snapshot.steps, path)
    if not table.get("expect"):
        return revision
    states = table["expect"].get("pieces", {})
    if unplaced := [name for name in states if values.name(name, Where()) not in snapshot.used_ids]:
        revision.conflict = f"[expect] names {', '.join(unplaced)}, which no step places any more"
        for name in unplaced:
            pair = f"{toml_key(['expect', 'pieces', name])} = {toml_value(states.pop(name))}"
            revision.comments.append(f"No step places this piece any more: {pair}")
    scenario = from_table(dict(table), path)
    assert isinstance(scenario, Scenario)
    if unmet := _unmet(scenario, snapshot):
        revision.notes.append(f"The [expect] is kept, but it no longer holds: {'; '.join(unmet)}.")
    return revision


def _unmet(scenario: Scenario, snapshot: Sandbox) -> list[str]:
    """A phrase for each part of the scenario's `[expect]` that the snapshot does not meet."""
    if snapshot.position.held:  # a run lets go of what the hand still holds, so its verdict may be another
        try:
            return list(run(scenario).unmet)
        except SimulationError as error:
            return [str(error).removesuffix(".")]
    planned = resolve_scenario(scenario, scenario.settings)
    states = {name: piece.state for name, piece in piece_results(snapshot.position).items()}
    checks = [("the verdict", snapshot.verdict, planned.verdict or snapshot.verdict)]
    checks += [(name, states.get(name, "never placed"), state) for name, state in planned.states.items()]
    return [f"{what} is {found}, not {wanted}" for what, found, wanted in checks if found != wanted]


def _revised_record(table: Keys, snapshot: GameSession, path: Path, original: bytes) -> Revision:
    """Update a record. Turns that were not played again stay as the user wrote them."""
    before, legal_turns = _replayed(table, path)
    now = snapshot.document().to_table(path)
    if now.get("setup") != before.get("setup"):
        table = {
            **{key: value for key, value in table.items() if key != "setup"},
            "setup": now.get("setup", {}),
        }
    # A file that Save wrote in the middle of a game, and nobody edited, gets the game's present result.
    if table.get("expect") == {"result": "unfinished"} and original == _serialised(
        before, editing.is_json(original)
    ):
        table["expect"] = now["expect"]
    # A record is followed when it is opened, so a turn's old expect could force another game than this one.
    for keep_expects in (True, False):
        revision = Revision({**table, "turn": []})
        for index, turn in enumerate(now["turn"]):
            if index < min(len(table["turn"]), len(before["turn"])):
                typed, played = table["turn"][index], before["turn"][index]
                if index < legal_turns and _steps_and_outcomes(played) == _steps_and_outcomes(turn):
                    turn = typed if played.get("open") == turn.get("open") else _opened_like(typed, turn)
                else:
                    turn = _revised_turn(
                        revision, index + 1, thaw(long_form(typed)), played, turn, keep_expects
                    )
            revision.table["turn"].append(turn)
        for number, typed in enumerate(table["turn"][len(now["turn"]) :], len(now["turn"]) + 1):
            _keep_step_expects(revision, number, typed, 0)
            if "expect" in typed:
                revision.comments.append(f"Turn {number} had: expect = {toml_value(typed['expect'])}")
        if legal_turns < len(table["turn"]):
            revision.notes.append(
                f"It leaves out the illegal move of turn {legal_turns + 1}, and all after it."
            )
        if revision.table["turn"] == table["turn"] or _replays_as(revision.table, now, path):
            break
    else:
        raise InputError("the changed record would not replay as the game on the table.")
    unmet = [
        f"the {key} is {now['expect'].get(key, 'none')}, not {wanted}"
        for key, wanted in (table.get("expect") or {}).items()
        if now["expect"].get(key) != wanted.strip().lower()
    ]
    if unmet:
        revision.notes.append(f"The [expect] is kept, but it no longer holds: {'; '.join(unmet)}.")
    return revision


def _revised_turn(
    revision: Revision, number: int, typed: Keys, played: Keys, new: Keys, keep_expect: bool
) -> Keys:
    """`typed` is the turn in the file, `played` is how it went then, and `new` is how it goes now."""
    shared = 0
    for as_typed, then, now in zip(
        typed["steps"], _steps_and_outcomes(played), _steps_and_outcomes(new), strict=False
    ):
        if then != now or _without_expect(as_typed) != now[0]:
            break
        shared += 1
    _keep_step_expects(revision, number, typed, shared)
    turn = _opened_like({**typed, "steps": typed["steps"][:shared] + new["steps"][shared:]}, new)
    # The expect that Save wrote for an open turn is only what had happened so far.
    so_far = typed.get("open") and shared == len(typed["steps"]) and typed.get("expect") == played["expect"]
    if "expect" not in typed or so_far:
        turn["expect"] = new["expect"]
    elif not keep_expect:
        revision.conflict = f"expect of turn {number} does not fit the turn's new steps"
        revision.comments.append(f"Turn {number} had: expect = {toml_value(typed['expect'])}")
        turn["expect"] = new["expect"]
    elif not _holds(typed["expect"], new):
        revision.notes.append(f"The expect of turn {number} is kept, but it no longer holds.")
    return turn


def _keep_step_expects(revision: Revision, number: int, typed: Keys, first_gone: int) -> None:
    """Keep as comments the steps from index `first_gone` on that have an `expect`."""
    for place, step in enumerate(long_form(typed)["steps"][first_gone:], first_gone + 1):
        if "expect" in step:
            revision.comments.append(f"Turn {number}, step {place} was: {toml_value(step)}")


def _holds(expect: Keys, turn: Keys) -> bool:
    """Whether a turn's `expect` lists exactly what happened in its steps."""
    for key, listed in expect.items():
        names = {values.name(name, Where()) for name in ([listed] if isinstance(listed, str) else listed)}
        if names != {name for step in turn["steps"] for name in step.get("expect", {}).get(key, ())}:
            return False
    return True


def _opened_like(turn: Keys, other: Keys) -> Keys:
    """The turn, left open if the other one is."""
    if other.get("open"):
        return {**turn, "open": True}
    return {key: value for key, value in turn.items() if key != "open" or value is False}


def _without_expect(step: Keys) -> Keys:
    return {key: value for key, value in step.items() if key != "expect"}


def _steps_and_outcomes(turn: Keys) -> list[tuple[Keys, set[str], set[str]]]:
    """Each step of a played turn, with the pieces that fell and the cars that were eliminated in it."""
    seen = [step.get("expect", {}) for step in turn["steps"]]
    return [
        (_without_expect(step), set(expect.get("fell", ())), set(expect.get("eliminated", ())))
        for step, expect in zip(turn["steps"], seen, strict=True)
    ]


def _replayed(table: Keys, path: Path) -> tuple[Keys, int]:
    """The record as the game writes it after following this one, and how many of its turns are legal."""
    record = from_table(dict(table), path)
    assert isinstance(record, Record)
    result = replay(record, follow=True)
    return result.game().record().to_table(path), result.illegal.turn - 1 if result.illegal else len(
        record.turns
    )


def _replays_as(table: Keys, wanted: Keys, path: Path) -> bool:
    """Whether following the record leads to the wanted game."""
    try:
        found, legal_turns = _replayed(table, path)
    except (InputError, SimulationError):
        return False
    same_turns = list(map(_steps_and_outcomes, found["turn"])) == list(
        map(_steps_and_outcomes, wanted["turn"])
    )
    return same_turns and legal_turns == len(table["turn"]) and found["expect"] == wanted["expect"]
