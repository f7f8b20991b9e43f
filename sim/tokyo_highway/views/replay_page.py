"""Builds the 3D replay as a single HTML page that needs no network."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..model.results.replay import ReplayData
from ..model.results.review import NEAR_SLACK, NEAR_TILT, ReviewData, TurnReview
from ..model.results.stability import MarginData
from . import captions
from .captions import Line, RecordedResult
from .hands import hand_changes
from .playback import Playback
from .playback_json import ghost_json, meshes_json, playback_json
from .review import margin_text, marks, percentages, remarks, review_headline, slack_text
from .stability import (
    as_built_sentence,
    downhill_sentence,
    force_arrows,
    ground_under,
    margin_headline,
    safe_joint_tilt,
    slack_sentence,
)
from .text import room_words

STATIC = Path(__file__).with_name("static")
BEFORE_A_FALL = 0.3  # s
# The web app uses these scripts too.
DRAWING = ("looks.js", "compass.js", "uncovered.js", "flags.js", "viewport.js", "animated_pieces.js")


class Page(str):
    """The text of a replay page. A notebook shows it as the 3D view."""

    def _repr_html_(self) -> str:
        frame = (
            '<iframe sandbox="allow-scripts" style="width:100%;height:560px;border:0" srcdoc="{}"></iframe>'
        )
        return frame.format(html.escape(self))

    def __repr__(self) -> str:
        return f"<a replay page of {len(self):,} characters>"


def static(*names: str, folder: Path = STATIC) -> str:
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def three() -> str:
    return f"/*! three.js\n{static('three.LICENSE')}*/\n{static('three.min.js')}"


def page(result: RecordedResult, margin: MarginData | None = None) -> Page:
    """Return the replay page of a run or a game. With `margin`, the page also marks the joints."""
    data = page_data(result)
    if margin:
        data |= _margin_data(margin)
    return _filled(data)


def collapse_page(result: RecordedResult) -> Page:
    """Return a replay page that waits just before the last fall."""
    data = page_data(result)
    return _filled(data | {"waitsAt": max([0.0, *(one["time"] - BEFORE_A_FALL for one in data["failures"])])})


def review_page(review: ReviewData) -> Page:
    """Return the replay page of a reviewed game, with its graph and its better moves."""
    return _filled(page_data(review.replay, review), ("review.css",), ("review_graph.js", "review.js"))


def _filled(data: dict[str, Any], styles: tuple[str, ...] = (), scripts: tuple[str, ...] = ()) -> Page:
    parts = {
        "title": html.escape(data["title"]),
        "style": static("stage.css", "replay.css", *styles),
        "views": static("views.html"),
        "three": three(),
        "code": static(*DRAWING, "timeline_marks.js", "replay.js", *scripts, "replay_start.js"),
        # With no < in it, nothing that a user typed can end the script element.
        "playback": json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    }
    return Page(re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], static("replay.html")))


def _margin_data(margin: MarginData) -> dict[str, Any]:
    """What the page of `margin` has beyond, or in place of, that of a replay."""
    outcome = margin_headline(margin)
    if margin.stands and margin.as_built:
        outcome += f" {as_built_sentence(margin.as_built)}"
    downhill = margin.toward if margin.stands and margin.mode else None
    if downhill is not None:
        outcome += f" {downhill_sentence(margin, downhill)}"
    if margin.stands and margin.slack_piece:
        outcome += (
            f" {slack_sentence(margin.slack, margin.slack_piece, margin.slack_toward, ground_under(margin))}"
        )
    most = safe_joint_tilt(margin)
    joints = [
        {
            **vars(joint),
            "margin": joint.margin and min(joint.margin, most),
            "weak": (joint.piece, joint.on) == margin.joint,
        }
        for joint in margin.loads
    ]
    return {
        **({"title": margin.title} if margin.title else {}),
        "outcome": outcome,
        "joints": joints,
        "jointRange": [margin.tilt, most],
        "downhill": downhill,
        "forces": [{**arrow.force.to_dict(), "tail": arrow.tail} for arrow in force_arrows(margin.forces)],
    }


def page_data(result: RecordedResult, review: ReviewData | None = None) -> dict[str, Any]:
    """Return the JSON data that the page's JavaScript plays."""
    playback = Playback(result.recording)
    lines = captions.lines(result, playback)
    pieces = [animated.piece for animated in playback.pieces]
    pieces += [ghost for turn in review.turns for ghost in turn.best_pieces] if review else []
    data: dict[str, Any] = {
        "title": captions.title(result),
        "outcome": captions.outcome(result),
        **meshes_json(playback.box, (piece.shape for piece in pieces)),
        **playback_json(playback, result.scores if isinstance(result, ReplayData) else ()),
        "lines": [line._asdict() for line in lines],
    }
    for name, actor in {actor["id"]: actor for actor in data["actors"]}.items():  # the last with each id
        if name in result.pieces and (room := result.pieces[name].room) is not None:
            actor["words"].append(room_words(room))
    if isinstance(result, ReplayData):
        data["turns"] = result.players
        data["hands"] = hand_changes(result, playback)
    return data | review_json(review, playback, lines) if review else data


def review_json(review: ReviewData, playback: Playback, lines: Sequence[Line]) -> dict[str, Any]:
    """The page's data that a review adds or replaces. `lines` is the commentary of the plain replay."""
    return {
        "outcome": review_headline(review),
        "lines": [line._asdict() for line in _with_remarks(review, playback, lines)],
        "review": {
            "players": review.replay.setup.players,
            "start": dict(review.start),
            "near": {"margin": NEAR_TILT, "slack": NEAR_SLACK},
            "turns": [_turn_json(turn, playback) for turn in review.turns],
        },
    }


def _turn_json(turn: TurnReview, playback: Playback) -> dict[str, Any]:
    name = "Better move" if turn.mistake else "Best move"
    shown = percentages(turn.best_chances)
    return {
        "turn": turn.turn,
        "player": turn.player,
        "begins": playback.end_of_turn(turn.turn - 1),
        "ends": playback.end_of_turn(turn.turn),
        "chances": dict(turn.chances),
        "margin": _measure_json(turn.own_margin, turn.margin, margin_text),
        "slack": _measure_json(turn.own_slack, turn.slack, slack_text),
        "mistake": turn.mistake,
        "marks": marks(turn),
        "best": {
            "label": f"{name}: {shown[turn.player]}% win"
            + (f", {shown['draw']}% draw" if shown["draw"] else ""),
            "words": f"{turn.player.capitalize()} {turn.best_words}" if turn.best_words else "",
            "pieces": [ghost_json(piece) for piece in turn.best_pieces],
        },
    }


def _measure_json(own: float | None, whole: float | None, text: Callable[[float], str]) -> dict[str, Any]:
    """A margin or a slack, of the turn's own pieces and of all that stands."""
    values = {"own": own, "all": whole}
    return {key: None if one is None else {"value": one, "text": text(one)} for key, one in values.items()}


def _with_remarks(review: ReviewData, playback: Playback, lines: Sequence[Line]) -> list[Line]:
    """A mistake is told as its turn begins, where the better move can be shown, and the rest as it ends."""
    told = list(lines)
    starts = [n for n, line in enumerate(lines) if line.kind == "turn"] + [len(lines) - 1]
    for turn in reversed(review.turns):  # from the end, so that `starts` stays true
        said = list(zip(marks(turn), remarks(turn), strict=True))
        first, following = starts[turn.turn - 1 : turn.turn + 1]
        ends = max(playback.end_of_turn(turn.turn), lines[following - 1].time)
        told[following:following] = [Line(ends, "remark", text) for _, text in said[turn.mistake :]]
        if turn.mistake:
            mark, text = said[0]
            told.insert(first + 1, Line(lines[first].time, "mistake", f"{mark.capitalize()}. {text}"))
    return told
