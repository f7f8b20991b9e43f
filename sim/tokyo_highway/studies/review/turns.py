"""The work of reviewing one turn, which any process can do: searches, a margin and a slack."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...bots.search.analysis import Analysis, Estimate, RatedMove, analyse
from ...model.errors import IllegalMove, SimulationError
from ...model.position import Piece, Position
from ...play.game import Game
from ...play.history import History
from .stability import Stability, stability_alone, stability_of

SECOND_LOOKS = 2  # of a turn's best moves, that are searched again before the one played is called a mistake


class TurnToReview(NamedTuple):
    """A turn's start, with no past, and what stood after it. Nothing follows the end of the last turn."""

    before: History
    standing: Position | None
    own: tuple[str, ...] = ()  # the pieces that it placed, and that stand
    is_move: bool = False  # whether it only placed pieces, with no accident and no `stuck`
    parts: Mapping[frozenset[Piece], Position | None] = {}  # see `parts_of`; None if an earlier turn had it


class Findings(NamedTuple):
    """What was found out about one turn: the search from its start, and the stability after it."""

    analysis: Analysis
    parts: Mapping[frozenset[Piece], Stability] = {}  # those that no earlier turn had
    alone: Stability = Stability()  # of the turn's own pieces


@dataclass(frozen=True)
class TurnReviewer:
    """Its findings depend only on the turn and the seed."""

    seed: int
    positions: int
    unsteadiness: float

    def first_look(self, turn: TurnToReview) -> Findings:
        analysis = self._search(turn.before)
        if not turn.standing:
            return Findings(analysis)
        parts = {pieces: stability_of(part) for pieces, part in turn.parts.items() if part}
        return Findings(analysis, parts, stability_alone(turn.standing, turn.own))

    def second_look(self, turn: tuple[History, Sequence[RatedMove]]) -> RatedMove | None:
        """The best of a turn's best moves, when each is played and then searched as the recorded one was."""
        before, moves = turn
        rated = []
        for move in moves[:SECOND_LOOKS]:
            if after := played_out(before, move.steps):
                found = estimate_of(self._search(after))
                rated.append(RatedMove(found.chances, found.error, move.steps))
        return max(rated, key=lambda move: move.worth(before.state.player), default=None)

    def _search(self, history: History) -> Analysis:
        rng = random.Random(f"{self.seed} {history.state.turn}")
        return analyse(history, rng, positions=self.positions, unsteadiness=self.unsteadiness)


def estimate_of(analysis: Analysis) -> Estimate:
    """The chances in the position that was searched."""
    return Estimate(analysis.chances, analysis.moves[0].error if analysis.moves else 0.0)


def played_out(before: History, steps: Sequence[Mapping[str, Any]]) -> History | None:
    """The history after a move, or None if the simulation refuses what the search passed by statics."""
    game = Game.from_history(before)
    try:
        game.play(steps)
    except (IllegalMove, SimulationError):
        return None
    return game.history
