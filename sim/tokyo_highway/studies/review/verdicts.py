"""Each turn's best move and loss, from one estimate of the chances between each two turns.

The chances before a turn are those of its best move, and the chances after it are those before the next. The
move that was played is a candidate too, so the estimates are worked out from the last turn backward.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...bots.search.analysis import Estimate, RatedMove
from ...model.results.review import MISTAKE
from .turns import Findings, TurnToReview, estimate_of

DOUBTFUL = 2 * MISTAKE / 3  # a loss from which the best move is searched again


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
    """A verdict on each of the first turns, as far as `found` has both its start and what follows it."""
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
