"""Confidence intervals of a share and of a mean. `risk` is the chance that one misses the truth."""

from __future__ import annotations

import math

from scipy.special import betaincinv, stdtrit

RISK = 0.05


def unseen(risk: float = RISK) -> float:
    """The upper bound on the expected count of an event that was never seen."""
    return -math.log(risk / 2)


def interval(stood: int, trials: int, risk: float = RISK) -> tuple[float, float]:
    """Return the Clopper-Pearson interval of a share, which errs on the wide side."""
    low = betaincinv(stood, trials - stood + 1, risk / 2) if stood else 0.0
    high = betaincinv(stood + 1, trials - stood, 1 - risk / 2) if stood < trials else 1.0
    return round(float(low), 6), round(float(high), 6)


def half_width(count: int, variance: float, gap: float, risk: float = RISK) -> float:
    """Half of a mean's interval: Student's t, or else the room that unseen games with this `gap` need."""
    student = float(stdtrit(count - 1, 1 - risk / 2)) * math.sqrt(variance / count)
    return max(student, unseen(risk) * gap / count)
