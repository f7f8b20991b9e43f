"""Each player's highway as a tree of pillars and roads: its open ends, and what can be built on them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...model.editions import GREY, YELLOW
from ...model.game import GameState

Pillar = tuple[str, ...]  # the ids of its discs, from the bottom up
LEAST_JUNCTION = 2  # discs


def pillar_name(pillar: Pillar) -> str:
    """What a record calls a pillar: `p3` for the discs `p3-1` and `p3-2`."""
    return re.sub(r"-1$", "", pillar[0])


def is_junction(state: GameState, pillar: Pillar) -> bool:
    return state.position.pieces[pillar[-1]].size == YELLOW


def pillars(state: GameState) -> list[Pillar]:
    """Every pillar that carries a road."""
    return [link.end for link in state.links if link.end]


def pillar_of(state: GameState, name: str) -> Pillar | None:
    """The pillar that has this disc, or at which this road ends."""
    return next((link.end for link in state.links if link.end and name in (link.road, *link.end)), None)


def open_ends(state: GameState, player: str) -> list[Pillar]:
    """The player's pillars that a road may still leave: two may leave a junction, and one any other."""
    own = [link for link in state.links if link.player == player]
    left = [link.start for link in own]
    return [one.end for one in own if one.end and left.count(one.end) < 1 + is_junction(state, one.end)]


def heights_after(state: GameState, player: str, end: Pillar) -> list[int]:
    """The heights in discs of the grey pillars that the player can afford to build after this end."""
    grey = state.in_hand(player, "pillar", GREY)
    return [height for height in (len(end) - 1, len(end) + 1) if 1 <= height <= grey]


def junction_heights(state: GameState, player: str) -> range:
    """The heights in discs of the junctions that the player can afford."""
    grey, yellow = (state.in_hand(player, "pillar", size) for size in (GREY, YELLOW))
    return range(LEAST_JUNCTION, grey + 2 if yellow else 0)


def can_build(state: GameState, player: str) -> bool:
    """Whether the player has an open end, and the pieces for a road from it."""
    return has_pieces_for_a_road(map(len, open_ends(state, player)), *discs_and_roads(state, player))


def discs_and_roads(state: GameState, player: str) -> list[int]:
    """How many grey discs, yellow discs and roads the player has in hand."""
    return [state.in_hand(player, *one) for one in (("pillar", GREY), ("pillar", YELLOW), ("road", "long"))]


def has_pieces_for_a_road(end_heights: Iterable[int], grey: int, yellow: int, roads: int) -> bool:
    """Whether these pieces make a road from an end of one of these heights: a disc lower, or a junction."""
    has_junction = yellow > 0 and grey >= LEAST_JUNCTION - 1
    return roads > 0 and any(has_junction or height - 1 <= grey for height in end_heights)
