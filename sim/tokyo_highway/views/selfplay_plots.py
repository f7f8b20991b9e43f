"""The picture of `selfplay`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..model.selfplay_stats import CAUSES, SHARES, TENSION, SelfplayData
from . import drawing
from .drawing import SAFE, titled
from .selfplay import LABELS, conditions, selfplay_headline, setup, sides

COLOURS = (SAFE, "#e8a552")


def plot_selfplay(result: SelfplayData) -> Figure:
    shown = sides(result)
    with drawing.style():
        figure = titled(
            (11, 7), selfplay_headline(result), f"{conditions(result)} Whiskers are 95% intervals."
        )
        totals, singles = _known(shown, CAUSES), _known(shown, ("height", "fouls", "penalties"))
        tension = [name for name in TENSION if name in result.figures]
        heights = (4, 5, 1.3, *[1.3] * bool(tension))
        rows = figure.add_gridspec(len(heights), 1, height_ratios=heights)
        results, lengths = (figure.add_subplot(cell) for cell in _cells(rows[0], 2))
        _bars(results, shown, _known(shown, SHARES), "Results")
        results.set_xlim(0, 1.01)
        results.xaxis.set_major_formatter(PercentFormatter(1))
        _lengths(lengths, shown)
        for total, cell in zip(totals, _cells(rows[1], len(totals)), strict=True):
            names = [total, *(f"{total}.{cause}" for cause in CAUSES[total])]
            _bars(
                figure.add_subplot(cell), shown, names, f"{LABELS.get(total, total).capitalize()} in a game"
            )
        for row, names in enumerate(filter(None, (singles, tension)), 2):
            for name, cell in zip(names, _cells(rows[row], len(names)), strict=True):
                _bars(figure.add_subplot(cell), shown, [name], "")
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        if len(shown) > 1:
            labels = [textwrap.shorten(setup(a, b), 70) for a, b in zip(shown, shown[::-1], strict=True)]
            bars = [Patch(color=colour) for colour in COLOURS]
            figure.legend(bars, labels, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _known(shown: Sequence[SelfplayData], names: Iterable[str]) -> list[str]:
    """Those of these figures that the games of any side have. If none were played, all of them."""
    return [name for name in names if not shown or any(name in side.figures for side in shown)]


def _cells(row: SubplotSpec, count: int) -> list[SubplotSpec]:
    grid = row.subgridspec(1, count)
    return [grid[0, n] for n in range(count)]


def _bars(axes: Axes, shown: Sequence[SelfplayData], names: Sequence[str], title: str) -> None:
    for n, side in enumerate(shown):
        means, lows, highs = np.array([side.figures.get(name, [np.nan] * 3) for name in names], dtype=float).T
        rows = np.arange(len(names)) + (n - (len(shown) - 1) / 2) * 0.4
        whiskers = np.nan_to_num(np.abs([means - lows, highs - means]))
        axes.barh(
            rows, means, 0.75 / len(shown), xerr=whiskers, color=COLOURS[n], error_kw={"lw": 1, "capsize": 2}
        )
    axes.set_yticks(
        range(len(names)), ["in all" if name in CAUSES else LABELS.get(name, name) for name in names]
    )
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlim(left=0)
    axes.set_title(title)


def _lengths(axes: Axes, shown: Sequence[SelfplayData]) -> None:
    for n, side in enumerate(shown):
        turns = np.array([int(turns) for turns in side.lengths]) + (n - (len(shown) - 1) / 2) * 0.4
        axes.bar(turns, np.array([*side.lengths.values()]) / side.games, 0.8 / len(shown), color=COLOURS[n])
    axes.set(title="Length", xlabel="turns", xlim=(0, max(13.0, axes.get_xlim()[1])))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
