"""The report of `margin`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.stability import AsBuilt, JointForce, MarginData
from ..model.space import Vec, add, length, sub
from .text import MOST_ROWS, caution_lines, close_call_words, columns, heading_lines, listed

MANY_JOINTS = 60
LONGEST_ARROW = (30.0, 200.0)  # mm; between these, it grows with the structure


class Arrow(NamedTuple):
    """A force as it is drawn: from `tail` to the point at which it acts."""

    force: JointForce
    tail: Vec


def force_arrows(forces: Sequence[JointForce]) -> list[Arrow]:
    """An arrow for each force that is not negligible. Its length is in proportion to the force."""
    largest = max((length(one.force) for one in forces), default=0.0)
    shown = (one for one in forces if length(one.force) > largest / 1000)
    spread = max((length(sub(one.at, forces[0].at)) for one in forces), default=0.0)
    longest = min(max(spread / 4, LONGEST_ARROW[0]), LONGEST_ARROW[1])
    return [Arrow(one, add(one.at, one.force, -longest / largest)) for one in shown]


def safe_joint_tilt(result: MarginData) -> float:
    """The tilt from which the page draws a joint as safe.

    Each weaker joint takes a search, so a structure with many joints has a shorter scale.
    """
    return min(result.tilt + (10.0 if len(result.loads) <= MANY_JOINTS else 4.0), 90.0)


def margin_headline(result: MarginData) -> str:
    close = f" Whether it stands at all is {close_call_words(result.close_calls)}." if result.close else ""
    return _margin_sentence(result) + close


def _margin_sentence(result: MarginData) -> str:
    if not result.stands:
        return f"No margin: it does not stand even on a level table ({result.note})."
    if result.mode is None:
        return "Margin: the table can tilt a full 90°, and nothing moves."
    return f"Margin: the table can tilt {result.tilt:.1f}° before something {result.mode}."


def as_built_sentence(found: AsBuilt) -> str:
    """Say what margin to expect of a build with errors."""
    low = f"under {found.low:.1f}°" if found.low else "no margin at least"
    fell = f", of which {found.fell:,} fell" * bool(found.fell)
    builds = f"{found.trials:,} build{'s' * (found.trials != 1)} with random errors{fell}"
    return f"Built by hand: {found.median:.1f}°, and {low} one time in twenty ({builds})."


def slack_sentence(mm: float | None, piece: str | None, toward: float | None, ground: str = "board") -> str:
    """Say how far the least forgiving piece could be off its seat."""
    if mm is None:
        return "Slack: no shift of a single piece would bring it down."
    if not mm:
        return f"Slack: none. By statics, it would not stand with {piece} shifted at all."
    way = "off its seat" if toward is None else f"further toward {side_words(toward, ground)}"
    amount = shown_length(mm, 2 if mm < 1 else 1)
    return f"Slack: {amount}. It would not stand with {piece} placed that much {way}."


def downhill_sentence(result: MarginData, toward: float) -> str:
    return f"Downhill is {side_words(toward, ground_under(result))} (--toward {round(toward) % 360})."


def ground_under(result: MarginData) -> str:
    """The word for what the structure stands on."""
    supports = {joint.on for joint in result.loads}
    return "table" if "table" in supports and "board" not in supports else "board"


def side_words(degrees: float, ground: str) -> str:
    """Name a direction on the board or the table by its nearest axes."""
    axes = ("+x", "+x +y", "+y", "-x +y", "-x", "-x -y", "-y", "+x -y")[round(degrees / 45) % 8]
    place = f"{axes} {'corner' if ' ' in axes else 'side'}"
    return f"{'roughly ' * (round(degrees) % 45 != 0)}the {ground}'s {place}"


def describe_margin(result: MarginData) -> str:
    lines = [*heading_lines(result.title, result.close_calls), margin_headline(result)]
    lines += [as_built_sentence(result.as_built)] if result.stands and result.as_built else []
    lines += caution_lines(result.close_calls, result.warnings)
    if result.stands and result.toward is not None and result.bump is not None:
        lines.append(downhill_sentence(result, result.toward))
        lines.append(f"That tilt equals a steady sideways acceleration of {result.bump:.2f} times gravity.")
    if result.joint:
        lines.append(f"Weak joint: {result.joint[0]} on {result.joint[1]}.")
    if result.weakest:
        lines.append(f"Pieces that move: {listed(result.weakest)}.")
    if result.stands:
        why = f", because {result.note}" if result.note else ""
        lines.append(
            "Calculated from the balance of forces (statics)."
            if result.method == "statics"
            else f"Found by simulating the tilt in PyBullet{why}."
        )
        lines.append(
            slack_sentence(result.slack, result.slack_piece, result.slack_toward, ground_under(result))
        )
    if result.loads:
        heaviest = sorted(result.loads, key=lambda joint: -joint.load)
        rows = [(joint.piece, joint.on, f"{joint.load:.1f}") for joint in heaviest[: MOST_ROWS // 2]]
        lines += ["", *columns([("piece", "rests on", "load (grams)"), *rows], right=[2])]
        lines += [f"... and {len(heaviest) - len(rows)} lighter; --json has them all."] * (
            len(heaviest) > len(rows)
        )
    return "\n".join(map(printable, lines))
