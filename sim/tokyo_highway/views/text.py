"""The report of `run`, and helpers for all reports. They are plain text, so no id or title is read as
markup.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from ..model.errors import printable
from ..model.recording import CloseCall, Event, first_mover
from ..model.results import RunData
from ..model.units import shown_length

MOST_ROWS = 24
MOST_NAMES = 8


def columns(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    """Rows as aligned lines. `right` lists the columns of numbers."""
    numeric = set(right)
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(cell_len(cell) for cell in column) for column in zip(*cells, strict=True)]

    def padded(n: int, cell: str) -> str:
        spaces = " " * (widths[n] - cell_len(cell))  # a joiner takes no room, and a kanji that of two letters
        return spaces + cell if n in numeric else cell + spaces

    return ["  ".join(padded(n, cell) for n, cell in enumerate(row)).rstrip() for row in cells]


def listed(names: Sequence[str]) -> str:
    """Join names as in "a, b and c", shortening a long list."""
    if len(names) > MOST_NAMES:
        return f"{', '.join(names[: MOST_NAMES - 1])} and {len(names) - MOST_NAMES + 1} more"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def cause(event: Event) -> str:
    """Return the cause of an event in a few words, or "" if the piece moved by itself."""
    phrases = {
        "touched": f"touched by {event.by}",
        "struck": f"struck by {event.by}",
        "carried": f"went with {event.by}",
        "support-gone": f"{event.by} was taken from under it",
    }
    return phrases.get(event.reason or "", event.reason or "")


def close_call_words(calls: Sequence[CloseCall]) -> str:
    """Such as "a close call for r1 and r2", or nothing."""
    return f"a close call for {listed(list(dict.fromkeys(call.piece for call in calls)))}" if calls else ""


def heading_lines(title: str, calls: Sequence[CloseCall]) -> list[str]:
    """Return the report's title line, if it has a title. It names any close call, which must be on the
    first line.
    """
    return [printable(f"{title} ({close_call_words(calls)})" if calls else title)] if title else []


def caution_lines(calls: Sequence[CloseCall], warnings: Sequence[str]) -> list[str]:
    lines = [f"Close call in step {call.step}: {call.message}." for call in calls[:MOST_NAMES]]
    return lines + [f"Warning: {warning}." for warning in warnings[:MOST_NAMES]]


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


def first_movers(movements: Sequence[Event]) -> list[str]:
    """The ids of the pieces that gave way first, given the slides and falls. Several can go together."""
    first = movements[0]
    at_once = (e for e in movements if (e.step, e.kind, e.time) == (first.step, first.kind, first.time))
    together = [event.piece for event in at_once if not event.by]
    return together if first.piece in together else [first_mover(movements) or first.piece]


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
