"""How well the three searches do: `calibrate`, `replay --fit` and `tune`."""

import itertools
import math
import statistics
from functools import partial
from typing import NamedTuple

import numpy as np

import tokyo_highway as th
from tokyo_highway.parallel import cores
from tokyo_highway.studies.tuning.evaluator import open_evaluator

from ..harness import ACCURACY, Options, each, figure, share, table, timed
from ..inputs.games import bots_game, roughly_typed
from ..inputs.readings import KEY_OF, holds, protocol_readings

TYPING_ERROR = 3.0  # mm
FITTED_GAMES = {  # the rules, and the hand's error in mm
    "Pegboard, steady hand": ({}, 0.0),
    "Pegboard, 1 mm hand": ({}, 1.0),
    "Boxed, steady hand": ({"edition": "boxed"}, 0.0),
    "Boxed, 1 mm hand": ({"edition": "boxed"}, 1.0),
}
RANGES = {"pillar.diameter": (6, 20), "road.thickness": (2, 6), "road.width": (8, 20)}


class Recovered(NamedTuple):
    truth: dict[str, float]
    best: dict[str, float | None]
    intervals: dict[str, tuple[float | None, float | None]]
    fits: list[bool]  # for each table of readings


def calibrated(seed: int) -> Recovered:
    rng = np.random.default_rng(seed)
    truth = {key: rng.uniform(0.15, 0.7) for key in KEY_OF.values()}
    truth["friction.board"] = rng.uniform(0.3, 0.7)  # so that a leaning pillar tips before it slides
    truth["tolerance.askew"] = rng.uniform(0.3, 2.5)
    result = th.calibrate(th.Calibration(protocol_readings(truth, rng), fit=list(truth)))
    return Recovered(truth, dict(result.best), dict(result.intervals), [seen.fits for seen in result.seen])


@figure(ACCURACY)
def calibration(options: Options) -> str:
    sets, rows = each(calibrated, range(options.count(40))), []
    for key in sets[0].truth:
        decided = [one for one in sets if one.best[key] is not None]
        errors = [one.best[key] - one.truth[key] for one in decided] or [math.nan]
        widths = [one.intervals[key][1] - one.intervals[key][0] for one in decided] or [math.nan]
        covered = sum(holds(one.intervals[key], one.truth[key]) for one in sets)
        shown = "{:.2f}°" if key == "tolerance.askew" else "{:.3f}"
        sizes = (math.hypot(*errors) / len(errors) ** 0.5, statistics.median(widths))
        rows.append(
            (
                f"`{key}`",
                f"{len(decided)} of {len(sets)}",
                *map(shown.format, sizes),
                share(covered, len(sets)),
            )
        )
    header = ("Key", "Decided", "RMS error", "Median interval's width", "Interval holds the truth")
    fits = [fit for one in sets for fit in one.fits]
    misfits = share(fits.count(False), len(fits))
    return f"{table(header, rows)}\n\nTables that were wrongly said not to fit: {misfits}."


class Fitted(NamedTuple):
    ends_without: bool
    ends_with: bool
    as_recorded: bool
    replay_seconds: float  # of the exact record
    fit_seconds: float


def fitted_game(kind: str, seed: int) -> Fitted:
    record = bots_game(*FITTED_GAMES[kind], seed)
    rough = roughly_typed(record, TYPING_ERROR, seed)
    plain = th.replay(rough)
    _, replay_seconds = timed(partial(th.replay, record))
    fitted, fit_seconds = timed(partial(th.replay, rough, fit=TYPING_ERROR))
    without, with_fit = (bool(result.expected and not result.illegal) for result in (plain, fitted))
    return Fitted(without, with_fit, with_fit and not fitted.differs, replay_seconds, fit_seconds)


@figure(ACCURACY)
def fit(options: Options) -> str:
    rows = []
    for kind in FITTED_GAMES:
        games = each(partial(fitted_game, kind), range(options.count(12)))
        counts = (f"{sum(one[n] for one in games)} of {len(games)}" for n in range(3))
        total = sum(one.fit_seconds for one in games) / sum(one.replay_seconds for one in games)
        worst = max(one.fit_seconds / one.replay_seconds for one in games)
        rows.append((kind, *counts, f"{total:.1f}× ({worst:.0f}×)"))
    header = (
        "Reach their end without `--fit`",
        "With it",
        "And with no difference",
        "Time against a replay (worst)",
    )
    return table(("Games", *header), rows)


@figure(ACCURACY)
def tuning(options: Options) -> str:
    bridge = th.Scenario([{"road": "r", "size": "long", "on": ["tall -60 0", "tall 60 0"]}])
    vary = {key: {"min": low, "max": high} for key, (low, high) in RANGES.items()}
    study = th.Study([bridge], vary=vary, minimize="wood", require={"margin": 10})
    axes = [np.linspace(low, high, options.count(12)).tolist() for low, high in RANGES.values()]
    unused = dict.fromkeys(("executor", "cache", "pieces", "changes", "progress"))
    with open_evaluator(study, seed=0, jobs=cores(), **unused) as evaluator:
        grid = evaluator.evaluate(dict(zip(RANGES, point, strict=True)) for point in itertools.product(*axes))
    best = min(candidate.wood for candidate in grid if candidate.met)
    found = [th.tune(study, seed=seed, jobs=cores()) for seed in range(options.count(5))]
    excess = [result.winner.wood / best - 1 for result in found]
    rows = [
        ("Wood of the search's winner, against the grid's best", f"{min(excess):+.1%} to {max(excess):+.1%}"),
        ("Candidates tried, against the grid", share(max(result.evaluations for result in found), len(grid))),
    ]
    return table(("Measure", "Result"), rows)
