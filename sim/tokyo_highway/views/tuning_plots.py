"""The pictures of `tune` and `sweep`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ..lengths import MM_PER_UNIT, report_unit
from ..model.results.tuning import Candidate, SweepData, TuneData
from ..model.selfplay_stats import STUDIED
from . import drawing
from .drawing import FAILURE, INK, SAFE, titled
from .key_values import is_in_mm
from .tuning import tune_headline

LABELS = {
    "wood": "wood in a full box (g)",
    "margin": "lowest margin (° of table tilt)",
    "odds": "lowest odds of standing",
    "as_built": "lowest margin as built (°)",
    "slack": "least slack",
    "room": "least room for fingers",
}
MISSED = "#a9aeb5"


def _series(candidates: Sequence[Candidate], figure: str) -> np.ndarray:
    found = np.array([candidate.figure(figure) for candidate in candidates], dtype=float)
    return found / MM_PER_UNIT[report_unit()] if is_in_mm(figure) else found


def _label(figure: str) -> str:
    name = LABELS.get(figure, figure)
    if is_in_mm(figure):
        return f"{name} ({report_unit()})"
    return f"{name} (°)" if figure in ("tolerance.askew", "tolerance.twist", "tolerance.rotate") else name


def plot_tune(result: TuneData) -> Figure:
    """With two aims, their trade-off. Otherwise each key against the aim."""
    keys = list(result.winner.values)[:4]
    # A tolerance changes no wood, so the odds show more.
    by_odds = any(key.startswith("tolerance.") for key in keys) and result.winner.figure("odds") is not None
    aim = next((aim for aim in result.aims if aim not in keys), "odds" if by_odds else "wood")
    pairs = [(result.aims[0], result.aims[1])] if len(result.aims) == 2 else [(key, aim) for key in keys]
    with drawing.style():
        figure = titled((max(7.5, 3.6 * len(pairs)), 4.4), result.title, tune_headline(result))
        for axes, (x, y) in zip(
            figure.subplots(1, len(pairs), squeeze=False, sharey=True)[0], pairs, strict=True
        ):
            for met, colour, marker in ((False, MISSED, "x"), (True, SAFE, ".")):
                group = [candidate for candidate in result.tried if candidate.met == met]
                label = "meets the requirements" if met else "misses"
                axes.plot(
                    _series(group, x), _series(group, y), marker, color=colour, markersize=5, label=label
                )
            if result.front:
                axes.plot(_series(result.front, x), _series(result.front, y), color=SAFE, label="trade-off")
            best = "best" if result.best is not None else "nearest"
            for one, marker, colour, label in (
                (result.start, "s", INK, "start"),
                (result.winner, "*", FAILURE, best),
            ):
                size = 14 if marker == "*" else 6
                axes.plot(
                    _series([one], x), _series([one], y), marker, color=colour, markersize=size, label=label
                )
            axes.set(xlabel=_label(x), ylabel=_label(y))
            axes.label_outer()
            axes.spines[["top", "right"]].set_visible(False)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def plot_sweep(result: SweepData) -> Figure:
    points = result.points
    label = f"{result.figure}, in games between bots" if result.figure in STUDIED else _label(result.figure)
    xs, found = _series(points, result.keys[0]), _series(points, result.figure)
    standing, met = np.array([point.stands for point in points]), np.array([point.met for point in points])
    with drawing.style():
        figure = titled((7.5, 5.0), result.title, "")
        axes = figure.add_subplot(xlabel=_label(result.keys[0]))
        if len(result.keys) == 1:
            axes.plot(xs, found, color=MISSED)
            for mask, marker, colour, name in (
                (standing & met, "o", SAFE, "meets the requirements"),
                (standing & ~met, "s", FAILURE, "stands, but misses"),
                (~standing, "x", INK, "does not stand"),
            ):
                axes.plot(xs[mask], np.nan_to_num(found[mask]), marker, color=colour, label=name)
            axes.set_ylabel(label)
            figure.legend(loc="outside lower center", ncols=3, frameon=False)
            return figure
        x, y = np.unique(xs), np.unique(_series(points, result.keys[1]))
        cells = axes.pcolormesh(x, y, found.reshape(len(x), len(y)).T, shading="nearest", cmap="YlGnBu")
        figure.colorbar(cells, label=label)
        handles = []
        for mask, colour, style, name in (
            (standing, INK, "-", "stands"),
            (met, FAILURE, "--", "meets the requirements"),
        ):
            if mask.any() and not mask.all() and min(len(x), len(y)) > 1:
                axes.contour(
                    x, y, 1.0 * mask.reshape(len(x), len(y)).T, [0.5], colors=colour, linestyles=style
                )
                handles += axes.plot([], [], style, color=colour, label=f"edge of what {name}")
        handles += axes.plot(
            xs[~met], _series(points, result.keys[1])[~met], "x", color=FAILURE, ms=4, label="misses"
        )
        axes.set_ylabel(_label(result.keys[1]))
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure
