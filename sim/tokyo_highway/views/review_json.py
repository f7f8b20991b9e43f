"""What the replay page of a review adds to a plain one: the graph, the remarks and the ghosts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..model.results import ReviewData, TurnReview
from ..model.results.review import NEAR_SLACK, NEAR_TILT
from .captions import Line
from .playback import Playback
from .playback_json import ghost_json
from .review import margin_text, marks, percentages, remarks, review_headline, slack_text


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
