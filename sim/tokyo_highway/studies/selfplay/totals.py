"""Running totals over self-play games, and over pairs of games that share their random numbers.

They do not depend on the order of the games, and use constant memory.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from scipy.special import ndtri

from ...model.editions import PLAYERS
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.selfplay_stats import MEANS, MEASURES, SHARES, UNITS, Difference, Estimate, figures_for
from ...rules.setups import DEFAULT_SETUP
from ..intervals import RISK, half_width, interval, unseen
from .match import Played

ALL_EQUAL = 0.1  # of a figure's step; games with a smaller standard deviation tell nothing of its spread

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

    def figures(
        self, rules: Options = DEFAULT_SETUP.options, tension: bool = False, risk: float = RISK
    ) -> FrozenMap[Estimate]:
        """Every figure that games with these rule options have. With `tension`, also those of tension."""
        if not self.games:
            return FrozenMap()
        names = figures_for(rules, tension)
        shares = {
            name: Estimate(
                round(self.sums[name] / self.games, 6), *interval(self.sums[name], self.games, risk)
            )
            for name in names
            if name in SHARES
        }
        imbalance = _widest_gap([shares[player] for player in PLAYERS if player in shares])
        return FrozenMap(
            {**shares, "imbalance": imbalance, **{n: self.mean(n, risk) for n in names if n in MEANS}}
        )

    def favoured(self, players: Sequence[str], risk: float) -> str | None:
        """The seat that wins most, if a sign test shows that it wins more often than another."""
        least, *_, most = sorted(players, key=self.sums.__getitem__)
        wins, pairs = self.sums[most], math.comb(len(players), 2)
        return most if interval(wins, wins + self.sums[least], risk / pairs)[0] > 0.5 else None

    def mean(self, name: str, risk: float) -> Estimate:
        """Return a mean with its interval."""
        count, total, unit = self.games, self.sums[name], UNITS.get(name, 1.0)
        if count < 2:
            return Estimate(round(unit * total, 6), None, None)
        variance = (count * self.squares[name] - total * total) / (count * (count - 1))
        mean = total / count
        reach = half_width(count, variance, unseen_gap(name, variance, mean), risk)
        return Estimate(*(round(unit * value, 6) for value in (mean, max(0.0, mean - reach), mean + reach)))


def _widest_gap(shares: list[Estimate]) -> Estimate:
    """Return the greatest share minus the least, with the range that their intervals allow."""
    pairs = list(itertools.permutations(shares, 2))
    gap = max(a.mean - b.mean for a, b in pairs)
    least = max((a.low or 0) - (b.high or 0) for a, b in pairs)
    most = max((a.high or 0) - (b.low or 0) for a, b in pairs)
    return Estimate(*(round(x, 6) for x in (gap, max(0.0, least), most)))


class PairedTotals:
    """Adds up a design's counts minus the baseline's."""

    def __init__(self) -> None:
        self.pairs = 0
        self.sums: Counter[str] = Counter()
        self.squares: Counter[str] = Counter()

    def count(self, baseline: Counter[str], design: Counter[str]) -> None:
        for name in {*baseline, *design}:
            self.sums[name] += design[name] - baseline[name]
            self.squares[name] += (design[name] - baseline[name]) ** 2
        self.pairs += 1

    def difference(self, name: str, risk: float = RISK) -> Difference:
        """The difference in a mean, or else in a share. It needs at least two pairs."""
        count, total, squares = self.pairs, self.sums[name], self.squares[name]
        mean, gap, z = total / count, 1.0, float(ndtri(1 - risk / 2))
        if name in MEANS:
            variance = (count * squares - total * total) / (count * (count - 1))
            gap = unseen_gap(name, variance, 2 * abs(mean))  # a pair may go the other way by as much
            reach = half_width(count, variance, gap, risk)
            low, high = mean - reach, mean + reach
        else:  # Bonett and Price's interval, which at 95% adds one pair that differs each way
            added = z * z / 2
            middle = total / (count + added)
            variance = (squares + added) / (count + added) - middle**2
            reach = z * math.sqrt(variance / (count + added))
            low, high = max(-1.0, min(mean, middle - reach)), min(1.0, max(mean, middle + reach))
        games = max(2, math.ceil((z + POWER) ** 2 * variance / mean**2)) if total else None
        if games and low <= 0 <= high:  # for rare events or equal pairs, the variance is too small
            games = max(games, count + 1, math.ceil(unseen(risk) * gap / abs(mean)))
        mean, low, high = (round(UNITS.get(name, 1.0) * value, 6) for value in (mean, low, high))
        return Difference(mean, low, high, games)
