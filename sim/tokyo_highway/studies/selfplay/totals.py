"""Running totals over self-play games, and over pairs of games that share their random numbers.

They do not depend on the order of the games, and use constant memory.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable

from scipy.special import ndtri

from ...model.editions import PLAYERS
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.selfplay_stats import MEANS, MEASURES, SHARES, UNITS, Difference, Estimate, figures_for
from ...rules.setups import DEFAULT_SETUP
from ..intervals import UNSEEN, half_width, interval
from .match import Played

ALL_EQUAL = 0.1  # of a figure's step; games with a smaller standard deviation tell nothing of its spread

Z = float(ndtri(0.975))
POWER = float(ndtri(0.8))  # enough games find a real difference four times out of five


def unseen_gap(name: str, variance: float, size: float) -> float:
    """By how much a kind of game that was never seen is taken to differ, in the figure's counting unit.

    That is one event, turn or other small step. If all games were equal, it is at least `size`.
    """
    step = MEASURES.get(name, 1.0) / UNITS.get(name, 1.0)
    return max(step, size) if math.sqrt(variance) < ALL_EQUAL * step else step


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


class PairedTotals:
    """Adds up the second setup's counts minus the first's. It keeps a game only until its partner comes."""

    def __init__(self) -> None:
        self.pairs = 0
        self.sums: Counter[str] = Counter()
        self.squares: Counter[str] = Counter()
        self._waiting: dict[int, Counter[str]] = {}

    def count(self, number: int, side: int, counts: Counter[str]) -> None:
        """Take the counts of a game of the first setup (`side` 0) or of the second."""
        if (partner := self._waiting.pop(number, None)) is None:
            self._waiting[number] = counts
            return
        first, second = (partner, counts) if side else (counts, partner)
        for name in {*first, *second}:
            self.sums[name] += second[name] - first[name]
            self.squares[name] += (second[name] - first[name]) ** 2
        self.pairs += 1

    def differences(self, names: Iterable[str]) -> FrozenMap[Difference]:
        """The difference in each of these figures that is a share or a mean. One pair gives none."""
        known = (name for name in names if name in (*SHARES, *MEANS) and self.pairs > 1)
        return FrozenMap({name: self._difference(name) for name in known})

    def _difference(self, name: str) -> Difference:
        count, total, squares = self.pairs, self.sums[name], self.squares[name]
        mean, gap = total / count, 1.0
        if name in SHARES:  # Bonett and Price's interval, which adds one pair that differs each way
            middle = total / (count + 2)
            variance = (squares + 2) / (count + 2) - middle**2
            reach = Z * math.sqrt(variance / (count + 2))
            low, high = max(-1.0, middle - reach), min(1.0, middle + reach)
        else:
            variance = (count * squares - total * total) / (count * (count - 1))
            gap = unseen_gap(name, variance, 2 * abs(mean))  # a pair may go the other way by as much
            reach = half_width(count, variance, gap)
            low, high = mean - reach, mean + reach
        games = max(2, math.ceil((Z + POWER) ** 2 * variance / mean**2)) if total else None
        if games and low <= 0 <= high:  # for rare events or equal pairs, the variance is too small
            games = max(games, count + 1, math.ceil(UNSEEN * gap / abs(mean)))
        mean, low, high = (round(UNITS.get(name, 1.0) * value, 6) for value in (mean, low, high))
        return Difference(mean, low, high, games)
