"""The report of `run`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..lengths import shown_length
from ..model.recording import Event, first_mover
from ..model.results.run import RunData
from .text import (
    MOST_NAMES,
    MOST_ROWS,
    cause,
    caution_lines,
    close_call_words,
    columns,
    first_movers,
    heading_lines,
    listed,
)


def describe_run(result: RunData) -> str:
    lines = heading_lines(result.title, result.close_calls)
    counts = Counter(piece.state for piece in result.pieces.values())
    states = ", ".join(f"{count} {state}" for state, count in counts.most_common())
    close = f", but it is {close_call_words(result.close_calls)}" if result.close else ""
    details = f"{states or 'no pieces'}; {result.simulated:.2f} s simulated"
    lines.append(f"Verdict: {result.verdict or 'none'}{close} ({details})")
    lines += caution_lines(result.close_calls, result.warnings)
    if first := _first_movement(result.events):
        lines.append(first)
    if result.events:
        lines += ["", *_event_table(result)]
    remarks = [f"Step {note.step} was skipped: {note.message}." for note in result.skipped]
    warned = {warning.partition(": ")[2] for warning in result.warnings[:MOST_NAMES]}
    remarks += [f"Step {note.step}: {note.message}." for note in result.notes if note.message not in warned]
    remarks += [f"Step {aid.step}: {aid.message}." for aid in result.aids]
    if len(remarks) > MOST_ROWS:
        remarks[MOST_ROWS:] = [f"... and {len(remarks) - MOST_ROWS} more; --json has them all."]
    if result.expected is not None:
        remarks.append("As expected." if result.expected else f"NOT as expected: {'; '.join(result.unmet)}.")
    return "\n".join([*lines, "", *remarks] if remarks else lines)


def _first_movement(events: Sequence[Event]) -> str:
    """Return a sentence on the piece that moved first, and those that it took with it."""
    movements = [event for event in events if event.kind in ("slid", "fell")]
    if not movements:
        return ""
    first = movements[0]
    same_step = [event for event in movements if event.step == first.step]
    if (leader := first_mover(movements)) not in [event.piece for event in same_step]:
        return f"First to move: {leader} tipped in step {first.step}, dropped {first.piece}, and tipped back."
    chain = [first.piece] if first.by else first_movers(movements)
    leaders = len(chain)
    for _ in same_step:
        chain += [event.piece for event in same_step if event.by in chain and event.piece not in chain]
    taken = f", and took {listed(chain[leaders:])} along" if chain[leaders:] else ""
    why = f" ({cause(first)})" if first.by else ""
    return f"First to move: {listed(chain[:leaders])} {first.kind} in step {first.step}{why}{taken}."


def _event_table(result: RunData) -> list[str]:
    shown = [e for n, e in enumerate(result.events) if n < MOST_ROWS or e.kind == "eliminated"]
    last_moves = {event.piece: event for event in result.events if event.kind != "eliminated"}
    rows = [("step", "time", "piece", "event", "moved", "why")]
    for event in shown:
        moved = shown_length(result.pieces[event.piece].moved) if last_moves.get(event.piece) is event else ""
        rows.append((str(event.step), f"{event.time:.3f} s", event.piece, event.kind, moved, cause(event)))
    hidden = len(result.events) - len(shown)
    return columns(rows, right=(0, 1, 4)) + (
        [f"... and {hidden} more; --json has them all."] if hidden else []
    )
