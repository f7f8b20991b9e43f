"""The positions that a record types, and how a shift of each is written back into its step."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from ...model.actions import Place
from ...model.box import Box
from ...model.frozen import thaw

Shift = tuple[float, float]  # mm: in x and y for a spot, and otherwise along and across
Form = Literal["spot", "offset", "along", "across", "exit"]


class Key(NamedTuple):
    """Names one placement of a game. The pieces of the set-up have turn 0."""

    turn: int
    step: int
    piece: str


@dataclass(frozen=True)
class TypedPosition:
    """A placement that can be shifted. An `exit` is shifted along itself, and its low end sideways."""

    key: Key
    place: Place  # as it was typed
    form: Form
    path: tuple[str | int, ...] = ()  # to the key or the item that holds it, if not `at` or `along`
    implied: bool = False  # whether the record leaves it to the rules

    @property
    def axes(self) -> tuple[int, ...]:
        """Which parts of a shift it can take."""
        return (0,) if self.form == "along" else (1,) if self.form == "across" else (0, 1)

    def moved(self, place: Place, shift: Shift) -> Place:
        """This placement, or a later version of it, after a shift."""
        a, b = shift
        if self.form == "spot" and place.at:
            return replace(place, at=(place.at[0] + a, place.at[1] + b))
        if self.form == "exit":
            turned = (place.down or 0.0) + math.degrees(b / place.shape.size[0])
            return replace(place, along=place.along + a, down=turned)
        if place.lap:
            return replace(place, lap=(place.lap[0], max(0.0, place.lap[1] + a)), across=place.across + b)
        return replace(place, along=place.along + a, across=place.across + b)

    def written(self, typed: Mapping[str, Any], shift: Shift, box: Box) -> dict[str, Any]:
        """The step, or the `[setup]` table, with this position shifted."""
        table: dict[str, Any] = thaw(typed)
        place = self.moved(self.place, shift)
        along, across, *spot = (
            round(box.typed(x), 6) for x in (place.along, place.across, *(place.at or ()))
        )
        if self.path:
            holder: Any = table
            for part in self.path[:-1]:
                holder = holder[part]
            last = self.path[-1]
            if self.path[0] == "on":
                name, equals, _ = holder[last].rpartition("=")
                where = f"{place.on[0]} {along}" if place.on else f"{spot[0]} {spot[1]}"
                holder[last] = f"{name}{equals} {place.size} {where}".strip()
            else:
                holder[last] = spot or along
        elif self.form == "spot":
            table["at"] = spot
        elif self.form == "exit" and not shift[0]:
            table["exit"] = round(place.down or 0.0, 4)
        else:
            seat = {"along": along, "across": across, "rotate": place.rotate}
            table |= {key: value for key, value in seat.items() if value or key in table}
            table |= {"lap": {place.lap[0]: round(box.typed(place.lap[1]), 6)}} if place.lap else {}
            table |= {"exit": round(place.down or 0.0, 4)} if self.form == "exit" else {}
            table |= {"along": along} if self.implied else {}  # or else the rules would choose the seat again
        return table


def typed_position(
    key: Key, typed: Mapping[str, Any], place: Place, step: Sequence[Place]
) -> TypedPosition | None:
    """What can be shifted of one of the placements in `step`, or None if its position is not typed."""
    if place.hole:
        return None
    if "to" in typed or "exit" in typed:
        return _of_short_turn(key, typed, place, step)
    if place.id != step[-1].id:  # a new pillar in the list of supports
        item = () if isinstance(typed["on"], str) else (step[-1].on.index(place.id),)
        return TypedPosition(key, place, "spot" if place.at else "along", ("on", *item))
    return TypedPosition(key, place, "spot" if place.at else "across" if place.against else "offset")


def _of_short_turn(
    key: Key, typed: Mapping[str, Any], place: Place, step: Sequence[Place]
) -> TypedPosition | None:
    if place.kind == "pillar":
        return TypedPosition(key, place, "spot", ("to",)) if place.at else None
    if place.kind == "road":
        implied = not {"along", "across", "rotate"} & typed.keys()
        return TypedPosition(key, place, "exit" if "exit" in typed else "offset", implied=implied)
    number = [one.id for one in step if one.kind == "car"].index(place.id)
    return TypedPosition(
        key, place, "along", ("cars", number) if isinstance(typed["cars"], list | tuple) else ("cars",)
    )


def set_up_position(layout: Mapping[str, Any], place: Place) -> TypedPosition | None:
    """What can be shifted of a piece of the boxed edition's set-up."""
    key = Key(0, 0, place.id)
    if place.kind == "block":
        return TypedPosition(key, place, "spot", ("buildings", int(place.id.rpartition("-")[2]) - 1, "at"))
    if place.at and place.owner and "at" in layout.get(place.owner, ()):
        return TypedPosition(key, place, "spot", (place.owner, "at"))
    return None
