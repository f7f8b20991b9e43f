"""The statistics of games that several designs play with the same seeds, and the rule for stopping.

One chance in twenty of a wrong interval is shared out: between the moments at which the run may stop,
between the designs, and between the figures. Those that the question is about get half of it.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.selfplay_stats import MEANS, MEASURES, SHARES, Difference, figures_for
from ..intervals import RISK
from .match import Played
from .totals import GameTotals, PairedTotals

CHECKS = (25, 50, 100, 200, 400, 800, 1600)  # games after which a run of no set length may stop
NEGLIGIBLE = 0.1  # of all games for a share; for a mean, of the baseline's or of the figure's step


class PairedGames:
    """Running totals for each design's rules. The first design is the baseline.

    With `until_settled`, the intervals allow for a stop at any of the `CHECKS`. `more_figures` counts
    differences of each design that are found elsewhere, at `other_risk`.
    """

    def __init__(
        self,
        rules: Sequence[Options],
        asked: Sequence[str],
        *,
        tension: bool = False,
        until_settled: bool = False,
        more_figures: int = 0,
    ) -> None:
        self.asked, self.until_settled = asked, until_settled
        self.totals = [GameTotals() for _ in rules]
        self._paired = [PairedTotals() for _ in rules]
        known = [[n for n in figures_for(own, tension) if n in (*SHARES, *MEANS)] for own in rules]
        self._shared = [[], *([name for name in known[0] if name in own] for own in known[1:])]
        names = [name for own in self._shared for name in own]
        main = sum(name in asked for name in names)
        self.risk = RISK / (len(CHECKS) if until_settled else 1)  # at one moment
        self._asked_risk = self.risk / 2 / max(main, 1)
        self.other_risk = self.risk / 2 / max(len(names) - main + more_figures * (len(rules) - 1), 1)

    @property
    def games(self) -> int:
        """How many games each design has played."""
        return self.totals[0].games

    def count(self, games: Sequence[Played]) -> None:
        """Add the game with one number of each design."""
        for played, totals, paired in zip(games, self.totals, self._paired, strict=True):
            totals.count(played)
            paired.count(games[0].counts, played.counts)

    def differences(self, design: int) -> FrozenMap[Difference]:
        """A design's differences from the baseline. One game gives none."""
        names = self._shared[design] if self.games > 1 else ()
        risks = {name: self._asked_risk if name in self.asked else self.other_risk for name in names}
        return FrozenMap({name: self._paired[design].difference(name, risk) for name, risk in risks.items()})

    def may_stop(self) -> bool:
        """Whether this is one of the `CHECKS`, and each difference asked for is settled or negligible."""
        if not self.until_settled or self.games not in CHECKS:
            return False
        baseline = self.totals[0]
        return all(
            found.settled or max(-found.low, found.high) <= NEGLIGIBLE * _size(name, baseline)
            for design in range(1, len(self.totals))
            for name, found in self.differences(design).items()
            if name in self.asked
        )


def _size(name: str, baseline: GameTotals) -> float:
    """What a difference in a figure is judged against."""
    return max(MEASURES.get(name, 1.0), baseline.mean(name, RISK).mean)
