"""The search over a study's keys: SciPy's differential evolution, then a walk up to the boundary."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import differential_evolution
from scipy.stats import qmc

from ..files.studies import Range
from ..model.results import Candidate
from .bench import Bench

Score = Callable[[Candidate], float]
MISSED = 1e12  # worse than any candidate that meets the requirements
FINEST = 1 / 1000  # of a range
WALKING = 0.3  # of the evaluations


def value_at(span: Range, share: float) -> float:
    """The value that lies this far through a range, rounded as a person would write it."""
    share = min(max(share, 0.0), 1.0)
    if span.choices:
        return span.choices[min(int(share * len(span.choices)), len(span.choices) - 1)]
    digits = 3 - math.floor(math.log10(span.high - span.low))
    return min(max(round(span.low + share * (span.high - span.low), digits), span.low), span.high)


def scorer(weights: Sequence[tuple[str, float]]) -> Score:
    """Lower is better. Of two that miss, the nearer is."""

    def score(candidate: Candidate) -> float:
        if not candidate.met:
            return MISSED * (1 + candidate.shortfall)
        return sum(weight * (candidate.figure(name) or 0.0) for name, weight in weights)

    return score


def search(bench: Bench) -> list[Candidate]:
    """Every candidate that was tried. A seed always tries the same ones, so that a study can go on."""
    study = bench.study
    spans = list(study.vary.values())
    tried: dict[tuple[float, ...], tuple[np.ndarray, Candidate]] = {}

    def evaluate(points: Sequence[np.ndarray]) -> list[Candidate]:
        batch = [
            dict(zip(study.vary, map(value_at, spans, map(float, point)), strict=True)) for point in points
        ]
        found = bench.evaluate(batch)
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

    rng = np.random.default_rng(bench.judge.seed)
    size = max(6, min(4 * len(spans), study.evaluations // 3))
    first = np.vstack(
        [np.zeros(len(spans)), np.ones(len(spans)), qmc.LatinHypercube(len(spans), seed=rng).random(size - 2)]
    )
    found = evaluate(list(first))
    aims = [[(aim.figure, float(aim.sign))] for aim in study.aims] or [[]]
    if len(aims) == 2:  # each aim alone, and three blends of them
        scales = [max(np.ptp([c.figure(aim.figure) or 0.0 for c in found]), 1e-9) for aim in study.aims]
        aims += [
            [
                (aim.figure, aim.sign * w / s)
                for aim, w, s in zip(study.aims, (share, 1 - share), scales, strict=True)
            ]
            for share in (0.5, 0.25, 0.75)
        ]
    for n, weights in enumerate(aims):
        score = scorer(weights)
        budget = len(tried) + (study.evaluations - len(tried)) // (len(aims) - n)
        population = np.array([p for p, _ in sorted(tried.values(), key=lambda item: score(item[1]))[:size]])
        generations = int((budget - len(tried)) * (1 - WALKING)) // size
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
        step = 1 / 16
        while step >= FINEST and len(tried) + 2 * len(spans) <= budget:
            point, best = min(tried.values(), key=lambda item: score(item[1]))
            strides = np.diag([1 / len(span.choices) if span.choices else step for span in spans])
            if min(map(score, evaluate([*(point + strides), *(point - strides)]))) >= score(best):
                step /= 2
    return [candidate for _, candidate in tried.values()]
