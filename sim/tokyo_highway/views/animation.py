"""Draws a playback as an animated GIF."""

from __future__ import annotations

import io
import math

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from ..model.errors import printable
from . import captions, drawing
from .captions import RecordedResult
from .oblique import MARKED, SCREEN, painted, tints
from .playback import Playback, pose_at

MOST_FRAMES = 160
FRAME = 0.04  # s
SLOWER = 2.0  # times, while something falls or slides
HOLD = 1.8  # s on the last frame


def gif(result: RecordedResult) -> bytes:
    playback = Playback(result.recording)
    times, pace = _times(playback)
    lines = captions.lines(result, playback)
    with drawing.style():
        figure = Figure((7.2, 4.8), dpi=100, facecolor="#f1efe9")
        canvas = FigureCanvasAgg(figure)
        axes = figure.add_axes((0, 0.07, 1, 0.85))
        seen = (
            np.vstack([_points(playback, time) for time in times[:: max(1, len(times) // 12)] + times[-1:]])
            @ SCREEN
        )
        seen = seen if len(seen) else np.zeros((1, 2))
        (x0, y0), (x1, y1) = seen.min(axis=0) - 25, seen.max(axis=0) + 15
        half = max(x1 - x0, (y1 - y0) * 7.2 / 4.08) / 2 * np.array([-1, 1])
        axes.set(xlim=(x0 + x1) / 2 + half, ylim=(y0 + y1) / 2 + half * 4.08 / 7.2)
        axes.set_axis_off()
        faces = axes.add_collection(PolyCollection([], linewidths=0.5), autolim=False)
        title = drawing.shorten(printable(captions.title(result)), 80)
        figure.text(0.02, 0.945, title, fontsize=11, fontweight="bold")
        caption = figure.text(0.02, 0.025, "", fontsize=10)
        drawing.choose_fonts(figure, later="".join(line.text for line in lines))
        images = []
        for time in times:
            polygons, colours = _paint(playback, time)
            faces.set(verts=polygons, facecolor=colours, edgecolor=colours)
            said = next((line.text for line in reversed(lines) if line.time <= time), "")
            caption.set_text(drawing.shorten(printable(said), 95))
            canvas.draw()  # type: ignore[no-untyped-call]
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
            images.append(image.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    file = io.BytesIO()
    durations = [round(1000 * pace)] * (len(images) - 1) + [round(1000 * HOLD)]
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()


def _times(playback: Playback) -> tuple[list[float], float]:
    """The moments to draw, closer together where something goes wrong, and how long each is shown."""
    edges, shown = [0.0], [0.0]
    for segment in playback.segments:
        for edge, slower in ((segment.release, 0.7), (segment.end, SLOWER if segment.clip.events else 0.7)):
            shown.append(shown[-1] + (edge - edges[-1]) * slower)
            edges.append(edge)
    count = max(2, min(MOST_FRAMES, math.ceil(shown[-1] / FRAME)))
    times = np.interp(np.linspace(0, shown[-1], count), shown, edges).tolist()
    return [*times[:-1], playback.duration], min(0.12, max(FRAME, shown[-1] / count))


def _points(playback: Playback, time: float) -> np.ndarray:
    pieces = [
        animated
        for animated in playback.present_at(time)
        if not playback.box.has_board or playback.box.over_board(animated.pose_at(time).position)
    ]
    parts = [drawing.placed(part, a.pose_at(time)) for a in pieces for part in drawing.corners(a.piece.shape)]
    return drawing.placed(np.vstack(parts), pose_at(playback.table, time)) if parts else np.zeros((0, 3))


def _paint(playback: Playback, time: float) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The polygons of one frame and their colours. The pieces that moved first are marked."""
    first = [one for f in playback.failures if f.time <= time < f.until for one in f.pieces]
    pieces = (
        (one.piece, one.pose_at(time), tints(one.piece, MARKED if one in first else None))
        for one in playback.present_at(time)
    )
    return painted(playback.box, pieces, pose_at(playback.table, time))
