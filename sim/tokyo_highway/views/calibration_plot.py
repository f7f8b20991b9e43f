"""The picture of `calibrate`: each predicted tilt against the measured one."""

from __future__ import annotations

from matplotlib.figure import Figure

from ..model.errors import printable
from ..model.results.calibration import CalibrationData
from . import drawing
from .calibration import calibration_headline, key_rows, seen_name
from .drawing import FAILURE, SOFT, titled

COLOURS = ("#2f7d5b", "#2360b8", "#8b1fa9", "#8a6d1d", "#0f8b99", "#b03a6e", "#25282d")
MARKERS = "osD^v"
MOST_NAMES = 14  # in the legend


def plot_calibration(result: CalibrationData) -> Figure:
    with drawing.style():
        figure = titled((10.5, 5.8), result.title, calibration_headline(result))
        axes, side = figure.subplots(1, 2)
        tilts = [tilt for seen in result.seen for tilt in (*seen.tilt, seen.predicted)]
        span = (max(0.0, min(tilts) - 3), max(tilts) + 3)
        axes.plot(span, span, color=SOFT, linewidth=0.8, label="predicted = seen")
        names = list(dict.fromkeys(map(seen_name, result.seen)))
        for n, name in enumerate(names):
            group = [seen for seen in result.seen if seen_name(seen) == name]
            colour = COLOURS[n % len(COLOURS)]
            for seen in group:
                axes.plot(seen.tilt, [seen.predicted] * len(seen.tilt), "|", color=colour, markersize=11)
            axes.errorbar(
                [seen.mean for seen in group],
                [seen.predicted for seen in group],
                xerr=[2 * seen.error for seen in group],
                fmt=MARKERS[n % len(MARKERS)],
                color=colour,
                markersize=5,
                linewidth=0.8,
                label=drawing.wrap(printable(name)[-90:].lstrip("_"), 50) if n < MOST_NAMES else None,
            )
        if misfits := [(seen.mean, seen.predicted, seen.number) for seen in result.seen if not seen.fits]:
            means, predicted, _ = zip(*misfits, strict=True)
            axes.plot(means, predicted, "o", color=FAILURE, fillstyle="none", ms=14, label="does not fit")
            for mean, tilt, number in misfits:
                offset = {"xytext": (0, 10), "textcoords": "offset points"}
                axes.annotate(f"seen {number}", (mean, tilt), ha="center", color=FAILURE, **offset)
        axes.set(xlim=span, ylim=span, ylabel="Predicted tilt")
        axes.set_xlabel("Seen tilt: each reading, and their mean ± 2 standard errors")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}°")
        axes.grid(alpha=0.25)
        side.axis("off")
        side.legend(*axes.get_legend_handles_labels(), loc="lower left", frameon=False)
        values = side.table(
            key_rows(result),
            colLabels=("key", "value", "95% interval"),
            loc="upper left",
            cellLoc="left",
            colLoc="left",
            edges="horizontal",
        )
        values.scale(1, 1.3)
    return figure
