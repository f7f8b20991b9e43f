"""Compare two setups game by game. Games with the same number share their random numbers, and form a pair."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

from scipy.special import ndtri

from ...model.frozen import FrozenMap
from ...model.selfplay_stats import MEANS, SHARES, UNITS, Difference
from .totals import UNSEEN, half_width, unseen_gap

Z = float(ndtri(0.975))
POWER = float(ndtri(0.8))  # enough games find a real difference four times out of five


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
