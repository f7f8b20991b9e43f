"""The pictures of `margin` and `odds`."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Polygon
from matplotlib.ticker import PercentFormatter

from ..model.position import Position
from ..model.recording import Recording
from ..model.results.stability import MarginData, OddsData
from ..model.space import length
from . import drawing
from .drawing import FAILURE, SAFE, SOFT, titled
from .oblique import SCREEN, draw_position
from .odds import describe_failure, odds_headline
from .stability import force_arrows, margin_headline

FORCE = "#0b3d91"
MOST_LABELLED = 12


def plot_margin(result: MarginData, curve: Mapping[float, float], recording: Recording) -> Figure:
    with drawing.style():
        figure = titled((13, 4.9), result.title, margin_headline(result))
        cells = figure.add_gridspec(1, 3, width_ratios=(1, 1, 1.4))
        polar = figure.add_subplot(cells[0], projection="polar")
        directions, tilts = (
            np.radians([*curve, next(iter(curve))]),
            [*curve.values(), next(iter(curve.values()))],
        )
        polar.fill(directions, tilts, color=SAFE, alpha=0.18)
        polar.plot(directions, tilts, color=SAFE, marker="." if len(curve) < 20 else "")
        polar.plot(np.radians(result.toward or 0), result.tilt, "o", color=FAILURE, markersize=8)
        polar.set_ylim(0, 1.1 * max(*tilts, 1))
        polar.yaxis.set_major_formatter("{x:g}°")
        polar.tick_params(colors=SOFT, labelsize=8)
        polar.set_xticks(np.radians([0, 90, 180, 270]), ["0°\n+x", "90° +y", "180°\n-x", "270° -y"])
        polar.set_title("How far the table can tilt, by downhill direction")

        plan = figure.add_subplot(cells[1], aspect="equal")
        pieces = [piece for piece in recording.end.pieces.values() if piece.present]
        for piece in sorted(pieces, key=lambda piece: piece.pose.position[2]):
            colour = FAILURE if piece.id in result.weakest else drawing.paint_of(piece)
            for part in drawing.corners(piece.shape):
                outline = drawing.outline(drawing.placed(part, piece.pose)[:, :2])
                plan.add_patch(
                    Polygon(outline, facecolor=colour, edgecolor="#5c4420", linewidth=0.6, alpha=0.7)
                )
        for joint in result.loads:
            if (joint.piece, joint.on) == result.joint:
                arrow = {"arrowstyle": "->", "color": drawing.INK}
                label = f"{joint.piece} on {joint.on}"
                plan.annotate(
                    label,
                    joint.at[:2],
                    (0, -34),
                    textcoords="offset points",
                    ha="center",
                    arrowprops=arrow,
                    bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1},
                )
        plan.margins(0.15)
        plan.autoscale_view()
        plan.set_aspect("equal", adjustable="datalim")
        plan.set(title="From above; what moves is orange")
        drawing.label_lengths(plan.xaxis, "x")
        drawing.label_lengths(plan.yaxis, "y")
        _plot_forces(figure.add_subplot(cells[2]), result, recording.end)
    return figure


def _plot_forces(axes: Axes, result: MarginData, position: Position) -> None:
    """Each contact's force as an arrow that ends where it acts. The largest few are labelled."""
    draw_position(axes, position)
    arrows = sorted(force_arrows(result.forces), key=lambda arrow: -length(arrow.force.force))
    for rank, (force, tail) in enumerate(arrows):
        start, end = np.array([tail, force.at]) @ SCREEN
        axes.add_patch(
            FancyArrowPatch(
                start, end, arrowstyle="-|>", mutation_scale=9, lw=1.5, color=FORCE, shrinkA=0, shrinkB=0
            )
        )
        axes.update_datalim([start])
        if rank < MOST_LABELLED:
            box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5}
            label = f"{length(force.force):.3g} g"
            axes.annotate(label, (start + end) / 2, (5, 0), textcoords="offset points", size=7, bbox=box)
    if arrows:
        (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
        axes.set(
            xlim=(min(left, axes.dataLim.x0), max(right, axes.dataLim.x1)),
            ylim=(min(low, axes.dataLim.y0), high),
        )
    axes.set_title("The forces that carry each piece, on a level table" * bool(arrows))


def _plot_error_costs(axes: Axes, result: OddsData) -> None:
    costs = result.error_costs
    colours = [FAILURE if cost.error in result.costliest else SOFT for cost in costs]
    labels = [f"without {cost.error}" for cost in costs]
    axes.barh(range(len(costs)), [cost.share for cost in costs], color=colours, tick_label=labels)
    for row, cost in enumerate(costs):
        axes.plot(cost.interval, (row, row), color=drawing.INK, marker="|", markersize=9)
    axes.invert_yaxis()
    axes.set(xlim=(0, 1.01), xlabel="share of the failed trials that stand when one error is left out")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)


def plot_odds(result: OddsData) -> Figure:
    if result.stands is None or result.interval is None:
        with drawing.style():
            return titled((8.5, 1.0), result.title, odds_headline(result))
    shown = result.failures[:10]
    bars = [("stands", result.stands * result.trials, SAFE)]
    bars += [
        (f"step {failure.step}: {describe_failure(failure)}", failure.count, FAILURE) for failure in shown
    ]
    others = sum(failure.count for failure in result.failures[10:])
    bars += [
        (name, count, SOFT)
        for name, count in (("other failures", others), ("crashed", result.crashed))
        if count
    ]
    with drawing.style():
        costs = result.error_costs
        height = 1.7 + 0.32 * len(bars) + (0.9 + 0.32 * len(costs)) * bool(costs)
        figure = titled((8.5, height), result.title, odds_headline(result))
        if costs:
            axes, below = figure.subplots(2, height_ratios=(len(bars), len(costs)))
            _plot_error_costs(below, result)
        else:
            axes = figure.add_subplot()
        shares = [count / result.trials for _, count, _ in bars]
        axes.barh(
            range(len(bars)), shares, color=[colour for *_, colour in bars], tick_label=[b[0] for b in bars]
        )
        axes.plot(result.interval, (0, 0), color=drawing.INK, marker="|", markersize=9)
        axes.invert_yaxis()
        axes.set(xlim=(0, 1.01), xlabel="share of the trials")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    return figure
