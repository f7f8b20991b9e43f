"""The mean of repeated readings of one tilt, and its error. The errors of a phone's level are assumed."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ...model.errors import Where

LEVEL_ERROR = 0.5  # degrees; the standard deviation of the level's own error, which repeats do not reduce
WORN_EDGES = 1.0  # degrees by which rounded edges and a wrong diameter may change a tilt at which pieces tip
STRAY = 6.0  # degrees from the median, within which a reading is never taken for a slip of the pen
GROUP_GAP = 3.0  # degrees; two tight groups that are nearer than this are taken for scatter
CHI_SQUARE_95 = 3.84  # the rise in misfit at the ends of a 95% interval
NO_FIT = 16.0  # the misfit, of four standard errors, from which a table is left out


class Errors(NamedTuple):
    """Standard deviations in degrees."""

    fixed: float  # of the error that all repeats in one table share
    scatter: float  # between repeats, until the repeats themselves show more or less


USUAL_ERRORS = Errors(LEVEL_ERROR, 1.0)
# A single pillar tips at much the same tilt each time, and an error in the level's zero acts as WORN_EDGES.
TIPPING_ERRORS = Errors(0.3, 0.4)


class Reading(NamedTuple):
    """The repeated readings of one `[[seen]]` table, in degrees."""

    mean: float
    error: float  # the standard error of the mean
    left_out: tuple[float, ...] = ()


def summarise(tables: Sequence[Sequence[float]], errors: Errors) -> list[Reading]:
    """Average the readings of each table.

    A few repeats may agree by luck, so a table's scatter is taken as at least that of all the tables.
    """
    kept = [_without_strays(tilts) for tilts in tables]
    variances = [statistics.variance(tilts) if len(tilts) > 1 else 0.0 for tilts in kept]
    repeats = [len(tilts) - 1 for tilts in kept]
    squares = sum(n * min(v, (STRAY / 2) ** 2) for n, v in zip(repeats, variances, strict=True))
    pooled = (errors.scatter**2 + squares) / (1 + sum(repeats))
    return [
        Reading(
            statistics.fmean(tilts),
            math.sqrt(errors.fixed**2 + max(variance, pooled) / len(tilts)),
            tuple(tilt for tilt in given if tilt not in tilts),
        )
        for given, tilts, variance in zip(tables, kept, variances, strict=True)
    ]


def check_one_group(tilts: Sequence[float], where: Where) -> None:
    """Refuse readings that fall into groups, since their mean is a tilt that nobody saw.

    Lone readings beside a group that has the majority are strays, which `summarise` leaves out.
    """
    groups = _two_tight_groups(tilts) or _groups(tilts)
    *others, largest = sorted(map(len, groups))
    if max(others, default=0) > 1 or largest <= sum(others):
        shown = " and ".join(f"[{', '.join(f'{tilt:g}' for tilt in group)}]" for group in groups)
        raise where.error(
            f"the readings fall into groups, {shown}, and cannot be averaged. "
            "If you typed decimal commas, write 18.5 for 18,5. Otherwise take the readings again, "
            "or keep only those that you trust."
        )


def _groups(tilts: Sequence[float]) -> list[list[float]]:
    """The readings in order, split wherever two neighbours are more than `STRAY` apart."""
    groups: list[list[float]] = []
    for tilt in sorted(tilts):
        if not groups or tilt - groups[-1][-1] > STRAY:
            groups.append([])
        groups[-1].append(tilt)
    return groups


def _two_tight_groups(tilts: Sequence[float]) -> list[list[float]]:
    """Two groups of several readings, if the gap between them is over four times the width of each."""
    ordered = sorted(tilts)
    for n in range(2, len(ordered) - 1):
        low, high = ordered[:n], ordered[n:]
        if high[0] - low[-1] > max(GROUP_GAP, 4 * (low[-1] - low[0]), 4 * (high[-1] - high[0])):
            return [low, high]
    return []


def _without_strays(readings: Sequence[float]) -> list[float]:
    tilts = max(_groups(readings), key=len)
    middle = statistics.median(tilts)
    spread = statistics.median(abs(tilt - middle) for tilt in tilts)
    return [tilt for tilt in tilts if abs(tilt - middle) <= max(STRAY, 6 * spread)]
