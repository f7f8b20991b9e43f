"""Random turns of the boxed edition, most of which are legal. The caller finds out which."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from functools import cached_property

from ...model.editions import GREY, YELLOW
from ...model.game import GameState, built_ids
from ...model.position import Piece
from ..ruleset import Proposal
from .highways import is_junction, junction_heights, open_ends
from .road_finder import Choice, Move, RoadFinder, top_view
from .road_tries import LAPS, pillar_spot

DRAWS = 12  # tried from above for one proposal, since each costs far less than the referee's check


class BoxedProposer:
    """Draws turns on the game's `TopView`, and aims those that should cross at roads which would score."""

    def __init__(self, state: GameState, rng: random.Random) -> None:
        self.state, self.rng = state, rng

    @cached_property
    def finder(self) -> RoadFinder:
        return RoadFinder(top_view(self.state), self.state.player, self.rng)

    def propose(self, kind: str, car: Piece | None = None) -> Proposal | None:
        if self.state.pillars:
            return self._on_begun_pillar()
        if move := next(self._moves(kind), None):
            return self.finder.view.step(move.end, move.discs, move.junction, move.to)
        return self._unchecked() if kind == "any" else None

    def car_move(self, car: Piece, road: Piece | None = None) -> Proposal:
        return {"car": car.id, "on": road.id if road else self.state.road}

    def _moves(self, kind: str) -> Iterator[Move]:
        if kind in ("over", "under"):
            return (move for move in self.finder.aimed(DRAWS) if move.cars and kind in dict(move.scores))
        choices = [
            choice
            for choice in self.finder.choices
            if kind in ("any", "junction" if choice.junction else "plain" if choice.discs else "exit")
        ]
        return (move for move in self.finder.spread(DRAWS, choices) if move.holds_its_cars)

    def _unchecked(self) -> Proposal | None:
        """A turn that the finder has not passed, so that a player who has only tight moves is not stuck."""
        state, rng, view = self.state, self.rng, self.finder.view
        highest = junction_heights(state, state.player)[-1:]
        steep = [Choice(end, discs, True) for end in view.ends(state.player) for discs in highest]
        if not (choices := self.finder.choices or steep):
            return None
        (end, discs, junction), direction = rng.choice(choices), rng.randrange(360)
        start = view.pillars[end]
        spot = pillar_spot(
            view.arrays[0], (start.x, start.y, start.discs), direction, discs, rng.uniform(*LAPS)
        )
        return view.step(end, discs, junction, spot if discs else direction)

    def _on_begun_pillar(self) -> Proposal | None:
        """The next single piece of a turn whose first discs stand already: the road, or one more disc."""
        state, rng, box = self.state, self.rng, self.state.position.box
        stack, pieces = state.pillars, state.position.pieces
        spot = pieces[stack[-1]].pose.position
        reach = box["road.long"] + box.diameter
        ends = open_ends(state, state.player)
        ends = [end for end in ends if math.dist(pieces[end[-1]].pose.position[:2], spot[:2]) < reach]
        if not ends:
            return None
        end, (discs, road) = rng.choice(ends), built_ids(state.turn, len(stack) + 1)
        if is_junction(state, stack) or abs(len(stack) - len(end)) == 1:
            along = box.typed(round(rng.uniform(0, box.diameter / 4), 1))
            return {"road": road, "size": "long", "on": [end[-1], stack[-1]], "along": along}
        size = GREY if len(stack) <= len(end) and state.in_hand(state.player, "pillar", GREY) else YELLOW
        return {"pillar": discs[-1], "size": size, "on": stack[-1]}
