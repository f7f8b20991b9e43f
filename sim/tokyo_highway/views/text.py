"""The words and the layout that reports share. They are plain text, so no id or title is read as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from ..lengths import shown_length, shown_number
from ..model.actions import Place
from ..model.box import Box
from ..model.errors import printable
from ..model.limits import FINGER, MOST_ROOM, TWEEZERS
from ..model.position import Piece
from ..model.recording import CloseCall, Event, first_mover

MOST_ROWS = 24
MOST_NAMES = 8


def columns(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    """Rows as aligned lines. `right` lists the columns of numbers. An empty column is left out."""
    numeric = set(right)
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(cell_len(cell) for cell in column) for column in zip(*cells, strict=True)]

    def padded(n: int, cell: str) -> str:
        spaces = " " * (widths[n] - cell_len(cell))  # a joiner takes no room, and a kanji that of two letters
        return spaces + cell if n in numeric else cell + spaces

    return ["  ".join(padded(n, cell) for n, cell in enumerate(row) if widths[n]).rstrip() for row in cells]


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


def first_movers(movements: Sequence[Event]) -> list[str]:
    """The ids of the pieces that gave way first, given the slides and falls. Several can go together."""
    first = movements[0]
    at_once = (e for e in movements if (e.step, e.kind, e.time) == (first.step, first.kind, first.time))
    together = [event.piece for event in at_once if not event.by]
    return together if first.piece in together else [first_mover(movements) or first.piece]


def room_remark(box: Box, piece: str, room: float) -> str | None:
    """Say that a piece cannot be reached, or needs tweezers that the box does not have. Otherwise None."""
    if room < TWEEZERS:
        return (
            f"{piece} cannot be reached: even tweezers could not put it there without touching another piece"
        )
    if room < FINGER and not box.traits.has_tweezers:
        return f"{piece} needs tweezers: there is room only for fingers {shown_length(room)} thick"
    return None


def sentence(text: str) -> str:
    """The text with a capital letter, unless it begins with an id or a key, which must stay as it is."""
    return f"{text[0].upper()}{text[1:]}" if re.match(r"[a-z]+(?:'s|,)? ", text) else text


def size_words(piece: Piece) -> str:
    """The piece's kind and sides, without the unit, as in "tall pillar, 12 × 60"."""
    sides = (round(side, 4) for side in piece.shape.size[piece.kind == "pillar" :])
    numbers = " × ".join(shown_number(side, None) for side in sides)
    return f"{piece.size if piece.size not in (None, piece.noun) else ''} {piece.noun}, {numbers}".strip()


def room_words(room: float) -> str:
    """The room that fingers had for a piece, as in "room 8.5 mm"."""
    return f"room {shown_length(room)}" if room < MOST_ROOM else "ample room"


def flaw_words(piece: Piece | Place) -> list[str]:
    """A phrase for each way in which a piece, or the one that a step places, is imperfect."""
    flaws = piece if isinstance(piece, Place) else piece.shape.flaws
    if not flaws:
        return []
    ends = {"foot": flaws.foot, "top": flaws.top}
    said = [f"{name} {end.askew:.3g}° askew" for name, end in ends.items() if end and end.askew]
    said += [f"bow {shown_length(flaws.bow, 2)}"] if flaws.bow else []
    return said + ([f"twist {flaws.twist:.3g}°"] if flaws.twist else [])


def plain_name(shape_name: str) -> str:
    """What players call a piece of the box: "tall pillar" for `pillar-tall`."""
    return " ".join(reversed(shape_name.split("-")))
