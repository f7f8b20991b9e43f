"""The differences between designs with their intervals: a small plot for each figure."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..model.errors import printable
from ..model.results.comparison import DesignResult
from ..model.selfplay_stats import SHARES, Difference, Estimate
from . import drawing
from .drawing import INK, SAFE, SOFT, shorten, titled
from .selfplay import LABELS, estimated

WIDTH = 4.4  # inches, which a phone shows legibly


class _Panel(NamedTuple):
    title: str
    is_share: bool
    rows: Sequence[tuple[str, Estimate | Difference]]
    is_difference: bool = True

    @property
    def height(self) -> float:
        return 0.8 + 0.27 * len(self.rows)


def _panels(designs: Sequence[DesignResult], figures: Sequence[str]) -> Iterator[_Panel]:
    base, *others = designs
    if not others and figures:
        yield _Panel(
            "Results", True, [(LABELS.get(n, n), base.figures[n]) for n in figures if n in SHARES], False
        )
    for name in figures:
        label = LABELS.get(name, name).capitalize()
        if others:
            usual = estimated(name, base.figures[name]).partition(" (")[0]
            rows = [(one.name, one.differences[name]) for one in others if name in one.differences]
            yield _Panel(f"{label}: change from {usual}", name in SHARES, rows)
        elif name not in SHARES:
            yield _Panel(f"{label}, in a game", False, [("", base.figures[name])], False)
    for name, usual_build in base.scenarios.items():
        built = [one for one in others if name in one.odds_differences]
        odds = [(one.name, one.odds_differences[name]) for one in built]
        yield _Panel(f"Odds of {name}: change from {usual_build.odds or 0:.0%}", True, odds)
        margins = ((one.name, one.scenarios[name].as_built) for one in designs if name in one.scenarios)
        spans = [(label, Estimate(one.median, one.low, one.high)) for label, one in margins if one]
        yield _Panel(f"Margin of {name} as built, 5% to 95% (°)", False, spans, False)


def _draw(axes: Axes, panel: _Panel) -> None:
    for row, (_, found) in enumerate(panel.rows):
        is_sure = not isinstance(found, Difference) or found.settled
        colour = SAFE if is_sure else SOFT
        axes.plot([found.low or 0, found.high or 0], [row, row], color=colour, linewidth=2)
        axes.plot(found.mean, row, "o", color=colour, markerfacecolor=colour if is_sure else "white")
    axes.set_yticks(range(len(panel.rows)), [shorten(printable(label), 20) for label, _ in panel.rows])
    axes.set_ylim(len(panel.rows) - 0.4, -0.6)
    if panel.is_difference:
        reach = max(map(abs, axes.get_xlim()))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlim(-reach, reach)
    else:
        axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
    if panel.is_share:
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)


def comparison_plots(designs: Sequence[DesignResult], figures: Sequence[str]) -> list[Figure]:
    """A figure for each panel."""
    found = []
    with drawing.style():
        for panel in (panel for panel in _panels(designs, figures) if panel.rows):
            found.append(Figure((WIDTH, panel.height), layout="constrained"))
            found[-1].suptitle(shorten(printable(panel.title), 56), fontsize=10, x=0.01, ha="left")
            _draw(found[-1].add_subplot(), panel)
    return found


def plot_comparison(title: str, designs: Sequence[DesignResult], figures: Sequence[str]) -> Figure:
    """All panels in one figure."""
    panels = [panel for panel in _panels(designs, figures) if panel.rows]
    rows, height = math.ceil(len(panels) / 2), max((panel.height for panel in panels), default=0.0)
    with drawing.style():
        about = f"Differences from {designs[0].name}. A filled dot is settled."
        figure = titled((2 * WIDTH + 0.6, 0.7 + rows * height), title, about)
        for n, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, 2, n)
            axes.set_title(shorten(printable(panel.title), 50), fontsize=10, loc="left")
            _draw(axes, panel)
    return figure
