"""The margin and the slack of what stands in the sandbox, as the page shows it."""

from __future__ import annotations

from typing import Any

from ..lengths import shown_length
from ..model.errors import SimulationError
from ..model.position import Position
from ..rules.positions import with_pieces
from ..statics.forces import joint_loads
from ..statics.island import islands
from ..statics.margin import level_islands
from ..statics.slack import Slack
from ..studies.stability.weakest import weakest
from ..views.stability import slack_sentence


def slack_json(slack: Slack | None, ground: str) -> dict[str, Any]:
    """A sentence about the slack in the report's unit, and the piece to mark with its label."""
    if not slack:
        return {"text": slack_sentence(None, None, None)}
    return {
        "text": slack_sentence(slack.mm, slack.piece, slack.toward, ground),
        "piece": slack.piece,
        "label": f"slack {shown_length(slack.mm)}: {slack.piece}",
    }


def without_fallen(position: Position) -> Position:
    """The position with the fallen pieces out of the way."""
    fallen = (piece for piece in position.pieces.values() if piece.present and not piece.upright)
    return with_pieces(position, *(piece.changed(parked=True) for piece in fallen))


def ground_word(position: Position) -> str:
    return "board" if position.box.has_board else "table"


def margin_of(position: Position) -> dict[str, Any]:
    """The tilt at which the standing pieces give way, a sentence about it, and any weak joint."""
    if any(len({piece.upright for piece in island.pieces}) > 1 for island in islands(position)):
        text = "Fallen pieces touch what still stands, so that has no margin."
        return {"tilt": None, "text": text, "stands": False}
    position = without_fallen(position)
    try:
        failure, _ = weakest(position)
    except SimulationError as error:
        why = str(error).removesuffix(".")
        return {"tilt": None, "text": f"{why[:1].upper()}{why[1:]}."}
    if not failure:
        return {"tilt": 90.0, "text": "Margin: 90°. Nothing moves at any tilt."}
    tilt = round(failure.tilt, 2)
    text = (
        f"Margin: it {failure.mode} at a tilt of {tilt:.1f}° from level, toward {failure.toward % 360:.0f}°."
    )
    found_margin = {"tilt": tilt, "toward": round(failure.toward) % 360, "text": text}
    if not failure.joint:
        return found_margin
    joints = (joint for island in level_islands(position) for joint in joint_loads(island))
    at = next((joint.at for joint in joints if (joint.piece, joint.on) == failure.joint), None)
    joint = {"text": " on ".join(failure.joint), "at": at or position.pieces[failure.joint[0]].pose.position}
    return {**found_margin, "text": f"{text} Weak joint: {joint['text']}.", "joint": joint}
