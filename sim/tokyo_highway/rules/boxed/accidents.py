"""What follows a fall: everything is set up again, and the player pays for the opponents' pieces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ...model.box import BUILDING
from ...model.editions import GREY
from ...model.game import GameState, Penalty
from ...model.position import Piece
from ...model.space import degrees_between, scale
from .scoring import with_lost_scores

MOST_DROPPED_CARS = 3  # in one turn; a car that falls after that is not tried again


def set_up_again(state: GameState) -> tuple[Piece, ...]:
    """The pieces that change when all goes back to where it lay before the accident.

    The piece that was being placed returns to the hand. If it is a disc or a road, so do the turn's discs.
    """
    pieces, before = state.position.pieces, (state.settled or state.opening).pieces
    changes = {name: old for name, old in before.items() if old != pieces[name]}
    if state.placing:
        taken = (state.placing, *(() if pieces[state.placing].kind == "car" else state.pillars))
        changes |= {name: pieces[name].changed(state="in-hand", parked=False) for name in taken}
    return tuple(changes.values())


def with_penalties(state: GameState, fell: Sequence[str]) -> GameState:
    """Pay each opponent a grey disc for each of their pieces that fell, while the player has any."""
    pieces = state.position.pieces
    for other in state.setup.others(state.player):
        if theirs := tuple(n for n in fell if pieces[n].owner == other and pieces[n].size != BUILDING):
            discs = min(len(theirs), state.in_hand(state.player, "pillar", GREY))
            penalty = Penalty(state.turn, state.player, other, theirs, discs)
            state = replace(state, penalties=(*state.penalties, penalty))
    return state


def without_taken_back(state: GameState) -> GameState:
    """Forget the turn's pieces that have gone back to the hand. A car is due again if it can stay."""
    pieces = state.position.pieces
    state = replace(state, pillars=tuple(name for name in state.pillars if pieces[name].upright))
    if state.road and not pieces[state.road].upright:
        links = tuple(link for link in state.links if link.road != state.road)
        scores = tuple(score for score in state.scores if score.road != state.road)
        return replace(state, road=None, links=links, scores=scores)
    dropped = next((s for s in state.scores if s.car and not pieces[s.car].upright), None)
    if not dropped:
        return state
    slope = math.radians(degrees_between(pieces[dropped.road].pose.up, scale(state.position.down, -1)))
    state = replace(state, dropped_cars=state.dropped_cars + 1)
    if math.tan(slope) >= state.position.box["friction.car"]:
        return with_lost_scores(state, [dropped], "too-steep")
    if state.dropped_cars >= MOST_DROPPED_CARS:
        return with_lost_scores(state, [dropped], "dropped")
    return replace(state, scores=tuple(replace(s, car=None) if s is dropped else s for s in state.scores))
