"""Searches for the least change that an island does not survive, be it a tilt or a shift."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from ..model.position import CLOSE_SHIFT
from .island import Island, Load
from .settle import Outcome, settle

T = TypeVar("T")
MOST_DIRECTIONS = 128
STRIDE = 6.0  # degrees; a search far past a limit costs more than a few below it
BEYOND = 0.2  # degrees; a jump that is followed this soon by a failure is that failure
# Degrees that a table goes on while pieces jump. It doubles if another jump follows at once.
PAST_A_JUMP = 1.6

# Lets the engine take an island through what statics found under a load. Gives it at rest, if it holds.
Jump = Callable[[Island, Load, Outcome], Island | None]


class Limit(NamedTuple):
    """How far a load can be raised."""

    held: float  # up to here the pieces rest
    island: Island  # at that rest
    outcome: Outcome | None  # just beyond it; None if the whole way was survived


def raise_load(
    island: Island, load_at: Callable[[float], Load], end: float, precision: float, jump: Jump | None = None
) -> Limit:
    """Raise a load slowly from 0, at which the island rests, until it no longer does or to the `end`.

    A long stride may only seem to fail, by the energy of its own suddenness. So the limit is bracketed with
    quick searches, and then confirmed from the rest just below it. Without `jump`, whatever statics
    cannot settle counts as the limit.
    """
    low, high, stride = 0.0, math.inf, STRIDE
    jumped, past = -math.inf, PAST_A_JUMP
    while low < end:
        is_near = min(high, end) - low <= precision
        target = min(high, end) if is_near else min(end, low + stride, (low + high) / 2)
        outcome = settle(island, load_at(target), follow=is_near, most_swing=CLOSE_SHIFT)
        if outcome.rests and outcome.went_far:  # for so small a rise in the load, that is a jump
            outcome = outcome._replace(kind="jumps")
        if outcome.rests:
            stride = 4 * precision if is_near else min(STRIDE, 2 * stride)
            low, high, island = target, math.inf if is_near else high, outcome.island
        elif not is_near:
            high = target
        elif outcome.kind == "moves":
            return Limit(low, island, outcome)
        else:
            past = 2 * past if low - jumped < 1 else PAST_A_JUMP
            while (beyond := settle(island, load_at(min(end, target + past)))).kind == "moves":
                if (past := past / 2) < BEYOND / 2:
                    return Limit(low, island, beyond)
            jumped = min(end, target + past)
            if not jump or not (after := jump(island, load_at(jumped), outcome)):
                return Limit(low, island, outcome)
            low, high, island = jumped, math.inf, after
    return Limit(end, island, None)


class Nearest(NamedTuple, Generic[T]):
    distance: float
    angle: float  # radians anticlockwise from +x
    failure: T


def nearest_failure(
    survives: Callable[[float, float], bool],
    first_failure: Callable[[float, float], tuple[float, T] | None],
    ceiling: float,
    precision: float,
    first_angle: float,
    directions: int,
) -> Nearest[T] | None:
    """The point of a plane nearest the origin at which something fails, if one is within `ceiling`.

    Both functions take an angle and a distance. `survives` is a quick test of that point, which may wrongly
    say no. `first_failure` searches the way there. The points that are survived form a convex region, so
    two of them clear all that lies on the origin's side of their chord. Chords are split until all clear.
    """
    best: Nearest[T] | None = None
    safe: dict[float, float] = {}  # for each angle that was tried, a distance that is survived

    def probe(angle: float, half_gap: float) -> None:
        nonlocal best, ceiling
        far, near = ceiling / math.cos(half_gap), ceiling - 0.7 * precision
        if survives(angle, far):
            safe[angle] = far
        elif best and survives(angle, near):
            safe[angle] = near
        elif found := first_failure(angle, near if best else ceiling):
            best, ceiling = Nearest(found[0], angle % math.tau, found[1]), found[0]
            safe[angle] = ceiling
        else:
            safe[angle] = near

    gap = math.tau / directions
    for n in range(directions):
        probe(first_angle + n * gap, gap / 2)
    while ceiling > precision and len(safe) < MOST_DIRECTIONS:
        angles = sorted(safe)
        ends = zip(angles, [*angles[1:], angles[0] + math.tau], [*angles[1:], angles[0]], strict=True)
        distance, a, b = min((_chord_distance(safe[a], safe[key], b - a), a, b) for a, b, key in ends)
        if distance >= ceiling - precision:
            break
        probe((a + b) / 2, (b - a) / 4)
    return best


def _chord_distance(first: float, second: float, angle: float) -> float:
    """How near the origin a segment comes, whose ends lie at these distances and this angle apart."""
    cosine = math.cos(angle)
    if first <= second * cosine or second <= first * cosine:
        return min(first, second)
    return first * second * math.sin(angle) / math.sqrt(first**2 + second**2 - 2 * first * second * cosine)
