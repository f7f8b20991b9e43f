"""Plans how to saw pieces from the fewest lengths of dowel or strip, and knows the sizes that shops sell."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from .json_result import JsonResult
from .units import MM_PER_UNIT

_INCH = MM_PER_UNIT["in"]
_NOISE = 1e-6  # mm; floating-point error, which must not cost another length of stock
_NEAR = 1.25  # the ratio within which the smallest or the largest size in a shop may stand in for another

# Assumed: the usual sizes in hobby and hardware shops, in mm, for a metric shop and for one in inches.
STOCK_LENGTH = {"mm": 1000.0, "in": 914.4}
_THICKNESSES = {
    "mm": (1, 1.5, 2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 18),
    "in": tuple(n * _INCH / 32 for n in (1, 2, 3, 4, 6, 8, 12, 16, 24)),
}
_DIAMETERS = {
    "mm": (3, 4, 5, 6, 8, 10, 12, 14, 15, 16, 18, 20, 22, 25, 28, 30),
    "in": tuple(n * _INCH / 16 for n in (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20)),
}
SHOP_SIZES = {
    "pillar.diameter": _DIAMETERS,
    "disc.diameter": _DIAMETERS,
    "road.thickness": _THICKNESSES,
    "board.thickness": _THICKNESSES,
}


@dataclass(frozen=True)
class Bar(JsonResult):
    """One length of stock: how many of each piece to saw from it, and the mm that are left."""

    cuts: dict[str, int]
    left: float


@dataclass(frozen=True)
class Stock(JsonResult):
    """What to buy for one kind of piece. `section` is a diameter, or a strip's width and thickness."""

    kind: str
    section: tuple[float, ...]
    length: float
    count: int
    bars: tuple[Bar, ...]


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


def is_in_shop_range(key: str, size: float, shop: str) -> bool:
    """Whether a shop in "mm" or "in" sells anything near this size."""
    sold = SHOP_SIZES[key][shop]
    return min(sold) / _NEAR <= size <= max(sold) * _NEAR


def nearest_shop_sizes(key: str, size: float, shop: str) -> tuple[float, ...]:
    """The sizes just below and above this one that a shop in "mm" or "in" sells.

    There are none if it sells this size, or nothing near it.
    """
    sold = SHOP_SIZES[key][shop]
    if not is_in_shop_range(key, size, shop) or any(abs(size - other) < 0.005 for other in sold):
        return ()
    below, above = [other for other in sold if other < size], [other for other in sold if other > size]
    return tuple(round(float(other), 6) for other in (*below[-1:], *above[:1]))
