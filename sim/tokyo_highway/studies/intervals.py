"""Confidence intervals of a share and of a mean."""

from __future__ import annotations

import math

from scipy.special import betaincinv, stdtrit

UNSEEN = -math.log(0.025)  # the upper 95% bound on the expected count of an event that was never seen


def interval(stood: int, trials: int) -> tuple[float, float]:
    """Return the Clopper-Pearson 95% confidence interval of a share, which errs on the wide side."""
    low = betaincinv(stood, trials - stood + 1, 0.025) if stood else 0.0
    high = betaincinv(stood + 1, trials - stood, 0.975) if stood < trials else 1.0
    return round(float(low), 6), round(float(high), 6)


def half_width(count: int, variance: float, gap: float) -> float:
    """Half of a mean's 95% interval: Student's t, or else the room that unseen games with this `gap` need."""
    return max(float(stdtrit(count - 1, 0.975)) * math.sqrt(variance / count), UNSEEN * gap / count)
