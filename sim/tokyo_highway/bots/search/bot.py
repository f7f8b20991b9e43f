"""The `search` bot."""

from __future__ import annotations

import random
from dataclasses import dataclass

from ...play.game import Game, Steps
from ..editions import bots_for
from .analysis import DEFAULT, analyse

CAR_MOVE = 0.4  # times the positions, for choosing a car's place anew once the road stands


@dataclass(frozen=True)
class SearchBot:
    """Plays the best move that `analyse` finds with so many positions."""

    positions: int = DEFAULT

    def __call__(self, game: Game, rng: random.Random) -> Steps:
        """Where cars move, it builds first. When asked again, it moves one among what really stands."""
        ruleset, state = game.history.ruleset, game.history.state
        built, moves_cars = ruleset.has_built(state), "car" in ruleset.move_kinds
        if built and (not moves_cars or state.player in state.out):
            return []
        positions = round(self.positions * (CAR_MOVE if built else 1))
        found = analyse(
            game.history, rng, positions=positions, unsteadiness=game.unsteadiness, room=game.room
        )
        if not found.moves:  # every sampled move fell when it was simulated
            return bots_for(state).careful(game, rng)
        steps = found.moves[0].steps
        return steps[0] if moves_cars and not built else steps
