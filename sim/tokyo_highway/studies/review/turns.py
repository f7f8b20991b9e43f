"""The work of reviewing one turn, which any process can do; and each turn's verdict from that work."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...bots.search.analysis import Analysis, Estimate, RatedMove, analyse
from ...model.errors import IllegalMove, SimulationError
from ...model.position import Piece, Position
from ...model.results.review import MISTAKE
from ...play.game import Game
from ...play.history import History
from .stability import Stability, stability_alone, stability_of

SECOND_LOOKS = 2  # of a turn's best moves, that are searched again before the one played is called a mistake

DOUBTFUL = 2 * MISTAKE / 3  # a loss from which the best move is searched again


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


class Verdict(NamedTuple):
    """The chances before and after one turn."""

    before: Estimate
    after: Estimate
    best: RatedMove | None  # None if no better move than the played one was found
    loss: float
    is_checked: bool  # false while the best move still needs its second look


def verdicts_of(
    turns: Sequence[TurnToReview], found: Sequence[Findings], second_looks: Mapping[int, RatedMove | None]
) -> list[Verdict]:
    """A verdict on each of the first turns, as far as `found` has both its start and what follows it.

    The chances before a turn are those of its best move, and the chances after it are those before the next.
    The move that was played is a candidate too, so the estimates are worked out from the last turn backward.
    """
    if not found:
        return []
    # A turn that was left open has no next one, and counts as if it went on in the best way.
    is_open = len(found) == len(turns) and turns[-1].standing is not None
    after = estimate_of(found[-1].analysis)
    verdicts = []
    for n in reversed(range(len(found) - (not is_open))):
        player = turns[n].before.state.player
        best = next(iter(found[n].analysis.moves), None)
        is_doubtful = best is not None and best.worth(player) - after.worth(player) >= DOUBTFUL
        best = (second_looks.get(n) or best) if is_doubtful else best
        loss = best.worth(player) - after.worth(player) if best else 0.0
        if loss < 0 and turns[n].is_move:
            best = None
        verdicts.append(
            Verdict(best or after, after, best, max(0.0, loss), not is_doubtful or n in second_looks)
        )
        after = best or after
    return verdicts[::-1]
