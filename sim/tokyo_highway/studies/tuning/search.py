"""The search over a study's keys: SciPy's differential evolution, then along and toward the boundary."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.optimize import differential_evolution
from scipy.stats import qmc

from ...files.piece_keys import without_noise
from ...files.study_reader import Aim, Range
from ...model.results.tuning import Candidate
from .boundary import follow_boundary
from .evaluator import Evaluator

Score = Callable[[Candidate], float]
Weights = Sequence[tuple[Aim, float]]
MISSED = 1e12  # worse than any candidate that meets the requirements
FINEST = 1 / 1000  # of a range
TRISECTIONS = 4  # they leave 1/81 of a range, which is finer than odds can be measured
EVOLVING, FOLLOWING = 0.25, 0.85  # of the evaluations, and of those that are then left


def value_at(span: Range, share: float) -> float:
    """The value that lies this far through a range, rounded as a person would write it."""
    share = min(max(share, 0.0), 1.0)
    if span.choices:
        return without_noise(span.choices[min(int(share * len(span.choices)), len(span.choices) - 1)])
    digits = 3 - math.floor(math.log10(span.high - span.low))
    value = round(span.low + share * (span.high - span.low), digits)
    return without_noise(min(max(value, span.low), span.high))


def _cost(weights: Weights, candidate: Candidate) -> float:
    return sum(weight * aim.cost(candidate) for aim, weight in weights)


def scorer(weights: Weights) -> Score:
    """Return a function that scores a candidate; lower is better. Of two that miss the requirements, the
    nearer wins.
    """

    def score(candidate: Candidate) -> float:
        if not candidate.met:
            return MISSED * (1 + candidate.shortfall)
        return _cost(weights, candidate)

    return score


def _largest_that_passes(passes: Callable[[Sequence[float]], list[bool]]) -> None:
    """Close in on the share of a range above which candidates miss, by trying two shares at a time."""
    low, high = 0.0, 1.0
    if passes([low, high]) != [True, False]:
        return
    for _ in range(TRISECTIONS):
        left, right = low + (high - low) / 3, high - (high - low) / 3
        left_passes, right_passes = passes([left, right])
        low, high = (low, left) if not left_passes else (left, right) if not right_passes else (right, high)


def search(evaluator: Evaluator) -> list[Candidate]:
    """Choose the candidates to measure, and return every one that was tried.

    A small grid of choices is tried in full, and the largest value of a lone tolerance is found by
    trisection. Otherwise a Latin hypercube gives the first candidates. Then,
    for each aim, differential evolution breeds from the best so far, `follow_boundary` follows that of the
    requirements, and ever smaller steps in each key refine the best.

    A seed always gives the same candidates, so a study can resume from its cache.
    """
    study = evaluator.study
    spans = list(study.vary.values())
    tried: dict[tuple[float, ...], tuple[np.ndarray, Candidate]] = {}

    def evaluate(points: Sequence[np.ndarray]) -> list[Candidate]:
        batch = [
            dict(zip(study.vary, map(value_at, spans, map(float, point)), strict=True)) for point in points
        ]
        found = evaluator.evaluate(batch)
        tried.update(
            {tuple(c.values.values()): (np.clip(p, 0, 1), c) for p, c in zip(points, found, strict=True)}
        )
        return found

    if (
        all(span.choices for span in spans)
        and math.prod(len(span.choices) for span in spans) <= study.evaluations
    ):
        grid = itertools.product(
            *((np.arange(len(span.choices)) + 0.5) / len(span.choices) for span in spans)
        )
        return evaluate([np.array(point) for point in grid])

    if len(spans) == 1 and study.varied_tolerances and study.aims == (Aim(study.varied_tolerances[0], -1),):
        _largest_that_passes(lambda shares: [c.met for c in evaluate([np.array([s]) for s in shares])])
        # With a greatest value for the odds, or with bots' games, too small an error can miss as well.
        capped = study.selfplay or any(s.bands.get("odds", (0, 1))[1] < 1 for s in study.subjects)
        if not capped or any(candidate.met for _, candidate in tried.values()):
            return [candidate for _, candidate in tried.values()]

    rng = np.random.default_rng(evaluator.measurer.seed)
    size = max(6, min(4 * len(spans), study.evaluations // 3))
    first = np.vstack(
        [np.zeros(len(spans)), np.ones(len(spans)), qmc.LatinHypercube(len(spans), seed=rng).random(size - 2)]
    )
    found = evaluate(list(first))
    aims = [[(aim, 1.0)] for aim in study.aims] or [[]]
    if len(aims) == 2:  # each aim alone, and three blends of them
        scales = [max(np.ptp([aim.cost(c) for c in found]), 1e-9) for aim in study.aims]
        aims += [
            [(aim, w / s) for aim, w, s in zip(study.aims, (share, 1 - share), scales, strict=True)]
            for share in (0.5, 0.25, 0.75)
        ]
    for n, weights in enumerate(aims):
        score = scorer(weights)
        budget = len(tried) + (study.evaluations - len(tried)) // (len(aims) - n)
        population = np.array([p for p, _ in sorted(tried.values(), key=lambda item: score(item[1]))[:size]])
        generations = int((budget - len(tried)) * EVOLVING) // size
        if generations and len(population) >= 5:
            differential_evolution(
                lambda points, score=score: np.array([score(c) for c in evaluate(list(points.T))]),
                [(0, 1)] * len(spans),
                strategy="randtobest1bin",
                init=population,
                maxiter=generations,
                recombination=0.9,
                tol=0,
                seed=rng,
                polish=False,
                updating="deferred",
                vectorized=True,
            )
        count = int((budget - len(tried)) * FOLLOWING)
        cost = partial(_cost, weights)
        followed = bool(weights) and follow_boundary(study, cost, tried.values(), evaluate, count)
        step = 1 / 128 if followed else 1 / 16
        while step >= FINEST and len(tried) + 2 * len(spans) <= budget:
            point, best = min(tried.values(), key=lambda item: score(item[1]))
            strides = np.diag([1 / len(span.choices) if span.choices else step for span in spans])
            if min(map(score, evaluate([*(point + strides), *(point - strides)]))) >= score(best):
                step /= 2
    return [candidate for _, candidate in tried.values()]
