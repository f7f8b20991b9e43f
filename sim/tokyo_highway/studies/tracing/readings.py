"""The readings of a photo: each set of heights that fits it, with an order of turns."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...files.marks import Marks
from ...lengths import shown_length
from ...model.box import Box
from ...model.editions import PLAYERS
from ...views.text import listed
from .camera import camera_from_sheet
from .heights import QUICK_BEAM, Guesses, likely_heights
from .highways import Road
from .layout import Heights, Layout
from .order import MOST_SETS, Orders, Table, TooManyOrders, able_players, tables_of, turns_of

DOUBTFUL = (
    9.0  # a reading whose cost is this much above the best is 8,000 times less likely, and is ruled out
)
STUCK = 2.0  # the cost of a player who gave up with pieces in hand; assumed
_ABOUT_CARS = (
    "Check its cars, those of the roads that it crosses, and any turns that you gave. "
    "Count a car that was scored too, even if it fell off or had no room"
)


class Reading(NamedTuple):
    cost: float
    heights: Heights
    table: Table
    order: list[int | None]


class Readings(NamedTuple):
    layout: Layout
    first: str  # who began
    found: list[Reading]  # the likeliest first
    is_whole: bool  # whether no other can fit
    overruled: str  # why far likelier heights give no game, if there are such


def layout_of(marks: Marks, box: Box, roads: Sequence[Road]) -> Layout:
    """The layout with a camera that has been refined for the likeliest heights."""
    layout = Layout(marks, box, roads, camera_from_sheet(marks))
    if len(roads) > 3 and not 0.88 < (share := layout.usual_share()) < 1.25:
        raise marks.where.at("sheet").error(
            f"with a sheet of {marks.sheet.size[0]:g} × {marks.sheet.size[1]:g} mm, the roads come out about "
            f"{shown_length(share * box['road.long'], 0)} long, "
            f"and not {shown_length(box['road.long'], None)}. "
            "Check the sheet's size, and road.long and scale in the piece set."
        )
    for _ in range(2 if roads else 0):
        layout = layout.refined(likely_heights(layout, QUICK_BEAM, strict=False).found[0].heights)
    return layout


def readings_of(layout: Layout) -> Readings:
    """Raises `InputError` if there is none. If the marks do not say who began, red is tried first."""
    marks, guesses, reasons = layout.marks, likely_heights(layout), []
    for first in [marks.rules["first"]] if marks.names_first else PLAYERS[: marks.rules["players"]]:
        readings, why = _with_orders(layout, guesses, first)
        if readings.found:
            return readings
        reasons.append(why)
    counts = Counter(road.player for road in layout.roads if road.start)
    each = listed([f"{one} has {counts[one]}" for one in PLAYERS[: marks.rules["players"]]])
    uneven = (
        f"the players take turns, but beside the entrances {each} "
        "roads. Look for a road that is not marked, and check who began"
    )
    raise marks.where.error(f"{next(filter(None, reasons), uneven)}.")


def _with_orders(layout: Layout, guesses: Guesses, first: str) -> tuple[Readings, str]:
    """The guesses for which an order fits, and why none fits the likeliest, if that is known."""
    orders: dict[Table, list[int | None] | None] = {}
    found: list[Reading] = []
    why, best, dropped, looked_at = "", math.inf, guesses.dropped, 0
    for cost, heights in guesses.found:
        if cost > best + DOUBTFUL or looked_at > 3 * MOST_SETS:
            dropped = min(dropped, cost)
            break
        if (turns := turns_of(layout, first, able_players(layout, heights))) is None:
            continue
        for table in tables_of(layout, heights, turns):
            if table not in orders:
                search = Orders(layout, table)
                try:
                    orders[table] = search.first()
                    why = why or (search.why_none and f"{search.why_none}. {_ABOUT_CARS}")
                except TooManyOrders:
                    orders[table], dropped = None, min(dropped, cost)
                    why = (
                        why
                        or "there are too many orders of turns to try. Give some of the roads their `turn`"
                    )
                looked_at += search.looked_at
            if (order := orders[table]) is not None:
                found.append(Reading(cost + STUCK * order.count(None), heights, table, order))
                best = min(best, found[-1].cost)
                break
    found = sorted((one for one in found if one.cost <= best + DOUBTFUL), key=lambda one: one.cost)
    overruled = why if best > guesses.found[0].cost + DOUBTFUL else ""
    return Readings(layout, first, found, dropped > best + DOUBTFUL, overruled), why
