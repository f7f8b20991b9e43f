"""The requests that the page may make. Each is a JSON object, and is checked as strictly as a file."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..files import disk, values
from ..files.finding import examples
from ..files.loading import Loaded, from_table
from ..files.mesh_paths import NOT_FROM_THE_PAGE
from ..files.piece_keys import PIECE_KEYS
from ..files.piece_sets import PieceSet
from ..files.records import Record, read_rules
from ..files.settings import refuse_mesh
from ..files.single_files import TELLING_KEYS, noun_of
from ..files.steps.kinds import NUMERIC_KEYS, AskewEnd
from ..lengths import shown_number
from ..model import limits
from ..model.box import Flaws
from ..model.errors import InputError, Where, choices, quoted
from ..play.replay import replay
from ..play.run import run
from ..text_encoding import encoding_warnings
from .autosave import about_steps, content_of
from .dimensions import for_edition, with_changes
from .ghosts import Ghost
from .pointing import read_aim, step_for_aim
from .session import Session
from .timeline import Snapshot, cannot_open, open_document


def step_of(snapshot: Snapshot, body: Mapping[str, Any]) -> tuple[Any, str | None]:
    """The step that a request means, and the piece that a click chooses, if any.

    The request has a pointer's `aim`, a form's `step`, or `typed` TOML. An aim may come with the `flaws` of
    its piece, as keys of the step.
    """
    if "aim" in body:
        aim = read_aim(body["aim"], snapshot.position)
        step, chooses = step_for_aim(aim, snapshot)
        flaws = _form(body, "flaws") if "flaws" in body else {}
        return step and {**step, **values.table(flaws, Where(("flaws",)), Flaws._fields)}, chooses
    if "typed" not in body:
        return _form(body, "step"), None
    typed = values.text(body["typed"], Where(("typed",))).strip().removesuffix(",")
    inline = typed if typed.startswith("{") else f"{{ {typed} }}"
    return disk.parse_table(f"step = {inline}".encode(), "", Where())["step"], None


def _form(body: Mapping[str, Any], key: str) -> Any:
    return _numeric(values.plain(values.table(body.get(key), Where((key,))), Where()))


def _numeric(typed: Any, key: str = "") -> Any:
    """Turn a form's text into numbers wherever the key takes a number and the text is a plain one."""
    if isinstance(typed, Mapping):
        return {name: _numeric(value, name) for name, value in typed.items()}
    if isinstance(typed, tuple):
        return [_numeric(value, key) for value in typed]
    counts = "." in key or key in (*NUMERIC_KEYS, "building", "scale") or key in AskewEnd.declared_keys()
    if counts and isinstance(typed, str) and re.fullmatch(r"\s*-?[0-9]{1,9}(\.[0-9]{1,9})?\s*", typed):
        return float(typed) if "." in typed else int(typed)
    return typed


def ghost(snapshot: Snapshot, body: Mapping[str, Any]) -> dict[str, Any]:
    """Answer a request for the preview of a step."""
    step, chooses = step_of(
        snapshot, values.table(body, Where(), ("version", "aim", "flaws", "step", "typed"))
    )
    return {
        "step": step,
        "chooses": chooses,
        "lengths": _shown_lengths(step) if step and "aim" in body else {},
        "ghost": None if step is None else Ghost(snapshot, step).to_dict(),
    }


def _shown_lengths(step: Mapping[str, Any]) -> dict[str, str]:
    """The lengths of a step that the pointer chose, in the page's unit, for the form of exact numbers."""
    spot = step.get("at") or step.get("to") or step.get("building") or ()
    lengths = {**dict(zip("xy", spot, strict=False)), **step}
    return {key: shown_number(lengths[key], None) for key in ("x", "y", "along", "across") if key in lengths}


def download(session: Session, kind: Any) -> str:
    """The text of a TOML file or a replay page. The session's notice is set to say what it contains."""
    with session.cancellable("Making the file"):
        if values.word(kind, Where(("kind",)), ("toml", "html")) == "toml":
            text, notes = session.autosave.download(session.timeline)
        else:
            text, notes = _replay_page(session.timeline.last), []
    session.notice = " ".join(["The file is downloaded.", *about_steps(session.timeline), *notes])
    session.animate_from = session.timeline.at
    session.on_change()
    return text


def _replay_page(snapshot: Snapshot) -> str:
    document = snapshot.document()
    if isinstance(document, PieceSet):
        raise InputError("there is nothing to replay yet.")
    return (replay(document, follow=True) if isinstance(document, Record) else run(document)).html()


def _play(session: Session, body: Mapping[str, Any]) -> None:
    session.play(step_of(session.timeline.now, body)[0])


def _new(session: Session, body: Mapping[str, Any]) -> None:
    """Start a game or a sandbox with the pieces on the table, as far as they suit its edition."""
    in_game = values.word(body.get("mode"), Where(("mode",)), ("game", "sandbox")) == "game"
    settings = session.timeline.now.settings
    given = body.get("rules") or {}
    rules = read_rules(given if in_game or given else {"edition": settings.edition}, Where(("rules",)))
    changes = _form(body, "set") if "set" in body else {}
    refuse_mesh(changes, Where())
    taken_over = for_edition(settings, rules["edition"])
    pieces = with_changes(taken_over, changes, blanks=PIECE_KEYS)
    session.new(rules if in_game else None, body.get("seats"), pieces)
    session.autosave.has_work |= pieces.pieces != taken_over.pieces


def _open(session: Session, body: Mapping[str, Any]) -> None:
    """Open a file, and say how it was read if it is not Unicode."""
    with encoding_warnings() as warnings:
        _open_source(session, body)
    session.notice = " ".join([*(f"{one.removesuffix('.')}." for one in warnings), session.notice]).strip()


def _open_source(session: Session, body: Mapping[str, Any]) -> None:
    """Open the user's own file, an example, an autosave or an upload. No other path can be named."""
    autosave = session.autosave
    source = values.word(body.get("source"), Where(("source",)), ("file", "example", "kept", "upload"))
    name = values.text(body.get("name", ""), Where(("name",)))
    if source == "upload":
        document, content = _uploaded(name, body.get("data"))
        return session.start(open_document(document), original=content, name=Path(name).name)
    known = {
        "file": autosave.openable,
        "example": examples(),
        "kept": {path.name: path for path in autosave.saved_sessions.listed() if path != autosave.path},
    }[source]
    if name not in known:
        raise InputError(f"{quoted(name)} is not a file that this table was given. {choices(name, known)}")
    if source == "kept":
        return session.resume(known[name])
    found, is_own = autosave.open(known[name]), known[name] == autosave.own
    if is_own:
        autosave.read_own()
    saved = is_own and not found.overridden
    path = known[name]
    return session.start(
        found, bound=source == "file", saved=saved, original=content_of(path), name=path.name
    )


def _uploaded(name: str, data: Any) -> tuple[Loaded, bytes]:
    where = Where((name,))
    try:
        content = base64.b64decode(data, validate=True)
    except (TypeError, ValueError):
        raise where.error("its content must be sent in base 64.") from None
    if len(content) > limits.FILE_BYTES:
        raise where.error(f"it is larger than the limit of {limits.FILE_BYTES / 1e6:g} MB.")
    keys = disk.parse_table(content, Path(name).suffix, where)
    if (noun := noun_of(keys, where)) in TELLING_KEYS:
        raise where.error(cannot_open(noun))
    refuse_mesh(keys.get("pieces"), where.at("pieces"))
    steps = keys.get("steps")
    if isinstance(steps, list) and any(isinstance(step, Mapping) and "mesh" in step for step in steps):
        raise where.at("mesh").error(NOT_FROM_THE_PAGE)
    return from_table(keys, name), content


COMMANDS: Mapping[str, tuple[tuple[str, ...], Callable[[Session, Mapping[str, Any]], None]]] = {
    "play": (("aim", "flaws", "step", "typed"), _play),
    "end-turn": ((), lambda session, _: session.end_turn()),
    "play-hint": ((), lambda session, _: session.play_hint()),
    "overrule": ((), lambda session, _: session.overrule()),
    "wake-bot": ((), lambda session, _: session.wake_bot()),
    "undo": ((), lambda session, _: session.undo()),
    "redo": ((), lambda session, _: session.redo()),
    "save": ((), lambda session, _: session.save()),
    "jump": (("to",), lambda session, body: session.jump(body.get("to"))),
    "seat": (("seats",), lambda session, body: session.set_seats(body.get("seats"))),
    "units": (("unit",), lambda session, body: session.set_unit(body.get("unit"))),
    "resize": (("set",), lambda session, body: session.resize(_form(body, "set"))),
    "open": (("source", "name", "data"), _open),
    "margins": (("on",), lambda session, body: session.set_margins(body.get("on"))),
    "new": (("mode", "rules", "seats", "set"), _new),
}
# What the page says of a command that takes long.
ACTIVITIES = {"open": "Opening", "resize": "Rebuilding", "save": "Saving"}


def run_command(session: Session, body: Mapping[str, Any]) -> None:
    """Carry out a request. One that is refused or cancelled raises, and leaves the session unchanged."""
    name = values.word(body.get("do"), Where(("do",)), COMMANDS)
    keys, command = COMMANDS[name]
    with session.cancellable(ACTIVITIES.get(name, "Simulating")):
        command(session, values.table(body, Where(), ("version", "do", *keys)))
    session.autosave.keeps_untouched |= name in ("new", "open")
    session.after_change()
