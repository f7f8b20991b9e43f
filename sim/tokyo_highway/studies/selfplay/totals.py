"""Running totals over self-play games. They do not depend on the order of the games, and use constant
memory.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter

from scipy.special import stdtrit

from ...model.editions import DEFAULT_SETUP, PLAYERS
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.selfplay_stats import MEANS, MEASURES, SHARES, UNITS, Estimate, figures_for
from ..stability.intervals import interval
from .match import Played

UNSEEN = -math.log(0.025)  # the upper 95% bound on the expected count of an event that was never seen
ALL_EQUAL = 0.1  # of a figure's step; games with a smaller standard deviation tell nothing of its spread


def unseen_gap(name: str, variance: float, size: float) -> float:
    """By how much a kind of game that was never seen is taken to differ, in the figure's counting unit.

    That is one event, turn or other small step. If all games were equal, it is at least `size`.
    """
    step = MEASURES.get(name, 1.0) / UNITS.get(name, 1.0)
    return max(step, size) if math.sqrt(variance) < ALL_EQUAL * step else step


def half_width(count: int, variance: float, gap: float) -> float:
    """Half of a mean's 95% interval: Student's t, or else the room that unseen games with this `gap` need."""
    return max(float(stdtrit(count - 1, 0.975)) * math.sqrt(variance / count), UNSEEN * gap / count)


class GameTotals:
    """Adds up each game's counts, and turns them into shares and means with 95% intervals."""

    def __init__(self) -> None:
        self.games = 0
        self.sums: Counter[str] = Counter()
        self.squares: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()
        self.lengths: Counter[int] = Counter()

    def count(self, played: Played) -> None:
        self.sums.update(played.counts)
        self.squares.update({name: count * count for name, count in played.counts.items()})
        self.endings[played.ending] += 1
        self.lengths[played.counts["turns"]] += 1
        self.games += 1

    def figures(self, rules: Options = DEFAULT_SETUP.options, tension: bool = False) -> FrozenMap[Estimate]:
        """Every figure that games with these rule options have. With `tension`, also those of tension."""
        if not self.games:
            return FrozenMap()
        names = figures_for(rules, tension)
        shares = {
            name: Estimate(round(self.sums[name] / self.games, 6), *interval(self.sums[name], self.games))
            for name in names
            if name in SHARES
        }
        imbalance = _widest_gap([shares[player] for player in PLAYERS if player in shares])
        return FrozenMap(
            {**shares, "imbalance": imbalance, **{n: self._mean(n) for n in names if n in MEANS}}
        )

    def _mean(self, name: str) -> Estimate:
        """Return a mean with its 95% interval."""
        count, total, unit = self.games, self.sums[name], UNITS.get(name, 1.0)
        if count < 2:
            return Estimate(round(unit * total, 6), None, None)
        variance = (count * self.squares[name] - total * total) / (count * (count - 1))
        mean = total / count
        reach = half_width(count, variance, unseen_gap(name, variance, mean))
        return Estimate(*(round(unit * value, 6) for value in (mean, max(0.0, mean - reach), mean + reach)))


def _widest_gap(shares: list[Estimate]) -> Estimate:
    """Return the greatest share minus the least, with the range that their intervals allow."""
    pairs = list(itertools.permutations(shares, 2))
    gap = max(a.mean - b.mean for a, b in pairs)
    least = max((a.low or 0) - (b.high or 0) for a, b in pairs)
    most = max((a.high or 0) - (b.low or 0) for a, b in pairs)
    return Estimate(*(round(x, 6) for x in (gap, max(0.0, least), most)))
