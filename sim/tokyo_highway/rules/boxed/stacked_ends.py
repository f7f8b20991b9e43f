"""With `road_ends = "stacked"`, a road's end may lie on the end of a road that is on its pillar already."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ...geometry import gaps
from ...geometry.contacts import points_between
from ...geometry.seats import seated
from ...model.actions import Place
from ...model.game import GameState
from ...model.position import TOUCH, Piece
from ..positions import missing_pieces, with_pieces
from .highways import pillar_of


def in_turn(state: GameState, places: Sequence[Place]) -> list[Place]:
    """`with_ends_under` for each of a turn's placements, with the earlier ones on their seats."""
    if state.options["road_ends"] != "stacked":
        return list(places)
    found = []
    for place in places:
        found.append(with_ends_under(state, place))
        state = replace(state, position=with_pieces(state.position, seated(state.position, found[-1])))
    return found


def with_ends_under(state: GameState, place: Place) -> Place:
    """A road's placement, with the ends that are in its way as further supports.

    A road among its typed supports stands for the pillar at which that road ends.
    """
    if (
        state.options["road_ends"] != "stacked"
        or place.kind != "road"
        or missing_pieces(state.position, place)
    ):
        return place
    tops = (
        pillar[-1] if (pillar := pillar_of(state, name)) and name not in pillar else name for name in place.on
    )
    place = replace(place, on=tuple(dict.fromkeys(tops)))
    for link in (link for link in state.links if {*place.on} & {*link.start, *link.end}):
        if gaps.overlaps(seated(state.position, place), state.position.pieces[link.road]):
            place = replace(place, on_ends=(*place.on_ends, link.road))
    return place


def lies_on_end(state: GameState, road: Piece, other: Piece, top: Piece) -> bool:
    """Whether a road may touch another as it does: from above, and within a road's width of this disc."""
    if state.options["road_ends"] != "stacked" or not any(
        link.road == other.id and top.id in (*link.start, *link.end) for link in state.links
    ):
        return False
    points, reach = points_between(road, other), top.shape.size[0] / 2 + road.shape.size[1]
    return all(
        normal[2] > 0.7 and math.dist(at[:2], top.pose.position[:2]) <= reach and gap > -TOUCH
        for at, normal, gap in zip(points.on_first, points.normals, points.gaps, strict=True)
        if gap <= TOUCH
    )
