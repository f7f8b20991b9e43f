"""Plans how to saw pieces from the fewest lengths of dowel or strip."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ...model.results.stock import Bar

_NOISE = 1e-6  # mm; floating-point error, which must not cost another length of stock


def pack(pieces: Sequence[tuple[str, float, int]], length: float, kerf: float) -> tuple[Bar, ...]:
    """Share out pieces, each a name, a length and a count, over the fewest bars of this `length`.

    Every piece costs one kerf, except one that ends at its bar's end. No piece may be longer than a bar.
    Of the plans with the fewest bars, this one leaves the longest offcut.

    The method is exact. For each number of pieces of each size, it keeps the order of sawing that starts the
    fewest bars and then uses the least of the last one. Its work is the product of the counts.
    """
    best: dict[tuple[int, ...], tuple[int, float, int]] = {}  # bars, mm used of the last, the last piece

    def without(counts: tuple[int, ...], n: int) -> tuple[int, ...]:
        return (*counts[:n], counts[n] - 1, *counts[n + 1 :])

    def ending_with(counts: tuple[int, ...], n: int) -> tuple[int, float, int]:
        bars, used, _ = best[without(counts, n)]
        size = pieces[n][1]
        fits = bars and used + size <= length + _NOISE
        return (bars, round(used + size + kerf, 9), n) if fits else (bars + 1, size + kerf, n)

    for counts in itertools.product(*(range(count + 1) for _, _, count in pieces)):
        orders = (ending_with(counts, n) for n, count in enumerate(counts) if count)
        best[counts] = min(orders, default=(0, 0.0, 0))

    counts = tuple(count for _, _, count in pieces)
    plan = [[0] * len(pieces) for _ in range(best[counts][0])]
    while any(counts):
        bar, _, n = best[counts]
        plan[bar - 1][n] += 1
        counts = without(counts, n)

    def described(taken: Sequence[int]) -> Bar:
        cuts = [(name, size, count) for (name, size, _), count in zip(pieces, taken, strict=True) if count]
        left = length - sum(count * (size + kerf) for _, size, count in cuts)
        return Bar({name: count for name, _, count in cuts}, round(max(0.0, left), 6))

    return tuple(map(described, plan))
