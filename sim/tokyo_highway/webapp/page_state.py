"""Everything that the page shows, as plain data. The page itself knows no rules."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ..files.finding import examples
from ..lengths import units
from ..model.box import Shape
from ..model.editions import EDITION_OPTIONS, EDITIONS, PLAYERS, RULE_OPTIONS
from ..model.selfplay_stats import BOTS
from ..model.space import DOWN, degrees_between
from ..rules.setups import DEFAULT_SETUP
from ..views.captions import VERDICTS
from ..views.playback import Playback
from ..views.playback_json import meshes_json, playback_json
from ..views.text import close_call_words, listed
from .boxed_turns import ends_json
from .commentary_lines import commentary_lines, ending_words
from .dimensions import dimension_fields, new_table_fields
from .game_session import GameSession
from .margin_summary import ground_word
from .pointing import BLOCK
from .sandbox import Sandbox
from .saved_sessions import metadata_of
from .seats import PERSON, Seats
from .session import Session
from .timeline import Snapshot
from .toolbars import game_tools, sandbox_tools, suggested_tool

MOST_NAMED = 3  # pieces, on the button that puts them back
# The label of each rule option in the New dialog, followed by the words for each of its values.
OPTION_LABELS = {
    "first": ("Who begins", *RULE_OPTIONS["first"]),
    "pillars": ("A road may rest on", "any pillars", "the builder's own"),
    "strikes": ("Striking a car is", "allowed", "a foul", "allowed with a road only"),
    "car_moves": ("A car may move", "on its own level", "to any road"),
    "spare_car": ("With no car on a road, the spare", "may stay in the hand", "must be played"),
    "collapse": ("Fallen pieces", "go back to the hand", "are set up again"),
    "exhaustion": ("When nobody can build", "it is a draw", "the player to move loses"),
    "entrances": ("Crossing an entrance", "scores", "does not score"),
    "exits": ("Crossing an exit", "scores", "does not score"),
    "exit_scores": ("An exit earns", "one car", "one, and its crossings"),
    "all_out": ("When nobody can build", "the most cars win", "it is a draw", "the last to move wins"),
    "road_ends": ("Two roads' ends on a pillar", "lie apart", "may lie on each other"),
}


def page_state(session: Session) -> dict[str, Any]:
    """The session as the page draws it."""
    with units(session.unit):
        return _state(session)


def _state(session: Session) -> dict[str, Any]:
    timeline, now, autosave = session.timeline, session.timeline.now, session.autosave
    position = now.position
    return {
        "version": session.version,
        "sessionId": session.session_id,
        "title": now.heading,
        "name": autosave.name,
        "notice": session.notice,
        "unit": session.unit,
        "edition": position.box.edition,
        "hasDiscs": position.box.traits.has_discs,
        "file": autosave.own.name if autosave.own and autosave.bound else None,
        "saved": autosave.saved is timeline.last,
        "props": _props(now),
        "film": _film(session),
        "filmFrom": session.animate_from,
        "lines": commentary_lines(timeline),
        "at": timeline.at,
        "canUndo": bool(session.past or timeline.at),
        "canRedo": bool(session.future or not timeline.at_end),
        "working": session.job is not None,
        "hint": session.hint and session.hint.to_json(),
        "margin": session.margin,
        "slack": session.slack,
        "supports": [piece.id for piece in position.pieces.values() if piece.upright],
        **(_game_state(session, now) if isinstance(now, GameSession) else _sandbox_state(session, now)),
    }


def _film(session: Session) -> dict[str, Any]:
    """The animation of the last change, with the scores of the turns that it shows."""
    now, recording = session.timeline.now, session.timeline.recording(session.animate_from)
    turns = {clip.turn for clip in recording.clips}
    scores = [one for one in now.state.scores if one.turn in turns] if isinstance(now, GameSession) else []
    return playback_json(Playback(recording), scores)


def dialog_choices(session: Session) -> dict[str, Any]:
    """The editions, rule options, players and files that the New and Open dialogs offer."""
    autosave = session.autosave
    kept = autosave.saved_sessions.distinct(but=autosave.path)
    with units(session.unit):
        editions = {
            edition: {
                "label": traits.title,
                "about": traits.summary,
                "options": [key for key in EDITION_OPTIONS[edition] if key in OPTION_LABELS],
                "fields": new_table_fields(session.timeline.now.settings, edition),
            }
            for edition, traits in EDITIONS.items()
        }
    return {
        "options": {
            key: {"label": label, "values": dict(zip(RULE_OPTIONS[key], words, strict=True))}
            for key, (label, *words) in OPTION_LABELS.items()
        },
        "slope": {
            "slope": "The table slopes by, in degrees",
            "slope_toward": "Its low side, in degrees from +x",
        },
        "editions": editions,
        "colours": PLAYERS,
        "players": {PERSON: "a person", **{bot: f"{bot} bot" for bot in BOTS}},
        "seats": Seats().to_json(DEFAULT_SETUP.players),
        "files": list(autosave.openable),
        "examples": [name for name, path in examples().items() if path.parent.name != "studies"],
        "kept": [
            {
                "name": path.name,
                "what": str(metadata.get("what", "Your file before saving")),
                "detail": str(metadata.get("detail", "")),
                "time": time,
            }
            for path, time in kept.items()
            for metadata in [metadata_of(path)]
        ],
    }


@lru_cache(maxsize=4)
def _props(now: Snapshot) -> dict[str, Any]:
    """The board and the meshes of a piece set, with a key that tells the page when they change.

    The view keeps `headroom` free above each piece, for the ghost of the next.
    """
    box, clips = now.position.box, now.history if isinstance(now, Sandbox) else ()
    own = tuple(
        {
            p.shape.mesh: p.shape for clip in clips for p in clip.shown if p.kind == "block" and p.shape.mesh
        }.values()
    )
    stacked = [shape for shape in box.named_shapes().values() if shape.kind in ("pillar", "car")]
    return {
        "key": str(hash((box, own))),
        "headroom": max(shape.size[2] for shape in stacked),
        **meshes_json(box, [*box.named_shapes().values(), Shape("block", BLOCK), *own]),
    }


def _sandbox_state(session: Session, now: Sandbox) -> dict[str, Any]:
    held, ground = now.position.held, ground_word(now.position)
    if not now.steps or held:
        status = f"The hand still holds {', '.join(held)}." if held else f"The {ground} is empty."
    else:
        margin = session.margin["text"] if session.margin else "Finding the margin…" if session.job else ""
        verdict = VERDICTS[now.verdict]
        if calls := now.close_calls:
            verdict = f"{verdict.removesuffix('.')}, but it is {close_call_words(calls)}."
        if now.verdict != "stands":
            margin = margin.replace("Margin:", "Margin of what now stands:")
        status = f"{verdict} {margin}"
    tilt = degrees_between(now.position.down, DOWN)
    status = f"The table is tilted by {tilt:.1f}°. {status}" if tilt > 0.01 else status
    return {
        "mode": "sandbox",
        "status": status.strip(),
        "tilted": tilt > 0.01,
        "tools": sandbox_tools(now),
        "dimensions": dimension_fields(now.settings, now.position.box),
    }


def _game_state(session: Session, now: GameSession) -> dict[str, Any]:
    ruleset, state = now.history.ruleset, now.state
    playing = not state.is_over and not session.bot
    in_turn, has_built = playing and not now.setting_up, ruleset.has_built(state)
    tools, put_back = game_tools(now, playing), now.to_put_back
    return {
        "mode": "game",
        "status": _game_status(session, now),
        "turn": state.turn,
        "player": None if state.is_over else now.player,
        "result": state.result,
        "hands": {player: hand.to_dict() for player, hand in ruleset.hands(state).items()},
        "out": state.out,
        "rules": dict(state.options),
        "seats": session.seats.to_json(state.setup.players),
        "tools": tools,
        "ends": ends_json(state) if in_turn and not has_built and state.setup.traits.has_discs else [],
        "suggested": suggested_tool(now, tools) if playing else None,
        "playing": in_turn,
        "settingUp": now.setting_up,
        "canEnd": playing and (now.setting_up or (has_built and not ruleset.car_due(state))),
        "canBeStuck": in_turn and not has_built,
        "canOverrule": bool(put_back),
        "toPutBack": listed(put_back) if 0 < len(put_back) <= MOST_NAMED else f"{len(put_back)} pieces",
        "botWaits": bool(session.bot) and not session.bot_is_thinking,
        "margins": session.margins,
    }


def _game_status(session: Session, now: GameSession) -> str:
    state = now.state
    if state.is_over:
        return ending_words(state)
    doing = "set a building." if now.setting_up else now.history.ruleset.instruction(state)
    if session.bot:
        doing = "the bot is thinking…" if session.bot_is_thinking else "the bot waits."
    if state.last_chance:
        doing += f" {state.last_chance.capitalize()} has run out, and loses unless this turn pays it discs."
    return f"{'Setting up' if now.setting_up else f'Turn {state.turn}'}, {now.player}: {doing}"
