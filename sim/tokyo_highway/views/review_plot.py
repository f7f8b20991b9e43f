"""The picture of `review`."""

from __future__ import annotations

import math

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..lengths import decimal_number, report_unit
from ..model.results.review import ReviewData
from . import drawing
from .drawing import FAILURE, INK, MARKER, PAINT, SAFE, SOFT, titled
from .review import draw_chance, review_headline


def _in_report_unit(mm: float | None) -> float | None:
    return None if mm is None else float(decimal_number(mm))


def plot_review(result: ReviewData) -> Figure:
    turns, numbers = result.turns, [turn.turn for turn in result.turns]
    with drawing.style():
        figure = titled((9, 7), result.title, review_headline(result))
        chances, margins, slacks = figure.subplots(3, sharex=True, height_ratios=(2, 1, 1))
        for seat, player in enumerate(result.replay.setup.players):
            size = 10 - 2 * seat  # so that equal chances do not hide each other
            shares = [result.start[player], *(turn.chances[player] for turn in turns)]
            line = SOFT if player == "white" else PAINT[player]
            chances.plot(
                [0, *numbers],
                shares,
                color=line,
                marker=MARKER[player],
                ms=size,
                mfc=PAINT[player],
                label=player,
            )
        draws = [draw_chance(one) for one in (result.start, *(turn.chances for turn in turns))]
        chances.plot([0, *numbers], draws, color=SOFT, ls="--", label="draw")
        for label, sign, marked in (
            ("mistake", "o", [turn for turn in turns if turn.mistake]),
            ("costly", "s", [turn for turn in turns if turn.costly and not turn.mistake]),
        ):
            if points := [(turn.turn, turn.chances[turn.player]) for turn in marked]:
                chances.plot(*zip(*points, strict=True), sign, ms=17, mfc="none", mec=INK, label=label)
        chances.set(ylim=(-0.06, 1.06), ylabel="Chance")
        chances.yaxis.set_major_formatter(PercentFormatter(1))
        tilts = [(turn.own_margin, turn.margin) for turn in turns]
        shifts = [(_in_report_unit(turn.own_slack), _in_report_unit(turn.slack)) for turn in turns]
        for axes, pairs, label in (
            (margins, tilts, "Margin (°)"),
            (slacks, shifts, f"Slack ({report_unit()})"),
        ):
            own, found = ([math.nan if pair[n] is None else pair[n] for pair in pairs] for n in (0, 1))
            axes.bar(numbers, own, color=SAFE, alpha=0.45, label="the turn's own pieces" * (axes is margins))
            axes.plot(numbers, found, color=INK, marker=".", label="all that stands" * (axes is margins))
            if near := [
                (turn.turn, value) for turn, value in zip(turns, found, strict=True) if turn.near_fall
            ]:
                axes.plot(*zip(*near, strict=True), "v", color=FAILURE, label="near fall" * (axes is margins))
            axes.set(ylabel=label, ylim=(0, None))
        for count, turn in enumerate(turn for turn in turns if turn.fell):
            for axes in (chances, margins, slacks):
                axes.axvline(turn.turn, color=FAILURE, ls=":", label="fall" * (not count and axes is chances))
        slacks.set_xlabel("After turn")
        slacks.xaxis.set_major_locator(MaxNLocator(integer=True))
        for axes in (chances, margins, slacks):
            axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=6, frameon=False)
    return figure
