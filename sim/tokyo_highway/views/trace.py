"""The report of a game that was traced from a photo."""

from __future__ import annotations

from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.trace import TraceData, TracedTurn
from .text import columns


def trace_headline(result: TraceData) -> str:
    ending = {"unfinished": "it is unfinished", "draw": "it is a draw"}.get(
        result.result, f"{result.result} wins"
    )
    return f"The marks fit a legal game of {len(result.turns)} turns, and {ending}."


def describe_trace(result: TraceData) -> str:
    rows = [
        (
            "turn",
            "player",
            "road",
            "discs",
            "cars",
            "roads that fit the turn" * any(turn.could_be for turn in result.turns),
        ),
        *(_row(result, turn) for turn in result.turns),
    ]
    lines = [result.title, trace_headline(result), "", *columns(rows, right=(0, 4)), ""]
    if not all(pillar.given for pillar in result.pillars.values() if pillar.name.startswith("p")):
        lines.append("Heights in brackets were inferred.")
    if result.shifted:
        lines.append(
            f"Positions were shifted by up to {shown_length(result.shifted)}, to make every turn legal."
        )
    lines += [f"Open: {doubt}" for doubt in result.doubts] or ["No other heights and no other order fit."]
    lines += (
        [f"To settle the most: {result.question} Answer with `discs` or `turn`."] if result.question else []
    )
    return "\n".join(map(printable, lines))


def _row(result: TraceData, turn: TracedTurn) -> tuple[str, ...]:
    road, discs = "is stuck", ""
    if len(turn.on) == 2:
        pillar = result.pillars[turn.on[1]]
        road, discs = " to ".join(turn.on), str(pillar.discs) if pillar.given else f"({pillar.discs})"
    elif turn.on:
        road = f"exit from {turn.on[0]}"
    others = [name.removeprefix("the road ") for name in turn.could_be]
    return str(turn.turn), turn.player, road, discs, str(turn.cars or ""), ", ".join(others)
