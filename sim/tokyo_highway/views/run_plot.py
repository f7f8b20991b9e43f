"""The still picture of a run: top and side views before and after, and how far each piece moved."""

from __future__ import annotations

import math
import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon, Rectangle
from rich.cells import cell_len

from ..geometry.meshes import hole_width
from ..lengths import report_unit, shown_length
from ..model.box import Box
from ..model.editions import PLAYERS
from ..model.errors import printable
from ..model.recording import Clip
from ..model.space import Pose
from . import captions, drawing
from .captions import RecordedResult
from .drawing import FAILURE, INK, OUT, SOFT
from .playback import AnimatedPiece, Playback
from .text import flaw_words, size_words

MOST_LABELS = 70
CROWDED = 40  # pieces; with more, the plan is larger and fewer pieces are labelled
MOST_NAMED_HOLES = 150
MOST_PANELS = 4
MOST_CURVES = 10  # that are named
MARKERS = {"slid": "D", "fell": "v", "eliminated": "X"}


class PieceOutline(NamedTuple):
    """A piece at one moment, with the corners of its convex parts."""

    animated: AnimatedPiece
    parts: list[np.ndarray]
    state: str
    pose: Pose


def plot(result: RecordedResult) -> Figure:
    playback = Playback(result.recording)
    first_eventful = next((segment for segment in playback.segments if segment.clip.events), None)
    if first_eventful:
        clip = first_eventful.clip
        step = f"turn {clip.turn}, step {clip.step}" if clip.turn else f"step {clip.step}"
        moments = {
            f"Before: as {step} is let go": first_eventful.release - 1e-6,
            "After: at the end": playback.duration,
        }
    else:
        moments = {f"As built: nothing moved more than {shown_length(1, 0)}": playback.duration}
    outlines = [_outlines(playback, time) for time in moments.values()]
    points = np.vstack(
        [np.zeros((0, 3)), *(part for row in outlines for outline in row for part in outline.parts)]
    )
    points = points if len(points) else np.array([(-50.0, -50, 0), (50, 50, 20)])
    low, high = points.min(axis=0) - (32, 32, 0), points.max(axis=0) + np.array((32, 32, 22))
    built = np.ptp(np.vstack([part for outline in outlines[0] for part in outline.parts] or [points]), axis=0)
    along = 0 if built[0] >= built[1] else 1
    moving_steps = [
        segment.clip for segment in playback.segments if segment.clip.tracks and segment.clip.events
    ][:MOST_PANELS]

    width = 12.0 if first_eventful else 9.0
    panel = width / len(moments) - 0.7
    plan, side = (high - low)[1] / (high - low)[0], (high[2] + 22) / (high - low)[along]
    tallest = 10.0 if len(outlines[-1]) > CROWDED else 5.0
    heights = [min(max(panel * ratio, 1.8), tallest) + 0.7 for ratio in (plan, side)]
    with drawing.style():
        figure = Figure((width, sum(heights) + 1.3 + 2.8 * bool(moving_steps)), dpi=110, layout="constrained")
        title = drawing.wrap(printable(captions.title(result)), int(width * 9))
        figure.suptitle(f"{title}\n{captions.outcome(result)}", fontsize=12, fontweight="bold")
        rows = figure.subfigures(
            1 + bool(moving_steps),
            1,
            squeeze=False,
            height_ratios=[sum(heights), 2.8][: 1 + bool(moving_steps)],
        )
        grid = rows[0, 0].subplots(2, len(moments), squeeze=False, height_ratios=heights)
        for column, (heading, row) in enumerate(zip(moments, outlines, strict=True)):
            _plan(grid[0, column], playback, row, low, high)
            _side(grid[1, column], playback, row, low, high, along)
            grid[0, column].set_title(heading, fontweight="bold")
        rows[0, 0].supxlabel(textwrap.fill(_sizes(playback), int(width * 15)), fontsize=8, color=SOFT)
        if moving_steps:
            _travel(rows[1, 0], moving_steps)
        drawing.choose_fonts(figure)
        figure.draw_without_rendering()  # labels are placed by where things come out on the page
        figure.set_layout_engine("none")
        for column, row in enumerate(outlines):
            _label(grid[0, column], playback, row, [0, 1])
            _label(grid[1, column], playback, row, [along, 2])
        drawing.choose_fonts(figure)  # again, for the labels
    return figure


def _outlines(playback: Playback, time: float) -> list[PieceOutline]:
    ghosts = [
        mark.animated for mark in playback.marks if mark.event.kind == "eliminated" and mark.time <= time
    ]
    return [
        PieceOutline(
            a,
            [drawing.placed(part, a.pose_at(time)) for part in drawing.corners(a.piece.shape)],
            a.state_at(time),
            a.pose_at(time),
        )
        for a in [*playback.present_at(time), *ghosts]
    ]


def _draw(
    axes: Axes, playback: Playback, outlines: list[PieceOutline], seen: list[int], depth: int, sign: int
) -> None:
    failed = playback.moved_first
    for outline in sorted(outlines, key=lambda s: sign * float(np.vstack(s.parts)[:, depth].mean())):
        animated, out = outline.animated, outline.state == "eliminated"
        for corners in drawing.silhouettes(animated.piece.shape, [part[:, seen] for part in outline.parts]):
            shape = Polygon(corners, facecolor=drawing.paint_of(animated.piece), edgecolor="#5c4420")
            shape.set(linewidth=0.6, alpha=0.45 if out else 0.92, zorder=2)
            if animated.piece.kind == "car":
                ink = INK if animated.colour in (None, "white") else "white"
                axes.add_patch(Polygon(corners, fill=False, edgecolor=INK, linewidth=1.6, zorder=2))
                shape.set(hatch=drawing.HATCH[animated.colour], edgecolor=ink, linewidth=0)
            if out or animated in failed:
                shape.set(edgecolor=OUT if out else FAILURE, linewidth=1.8)
            axes.add_patch(shape)
        if depth == 2 and animated.piece.kind == "road" and animated.colour:
            _mark_owner(axes, outline, animated.colour)
    axes.set_aspect("equal", adjustable="box")
    axes.tick_params(labelsize=8, colors=SOFT)
    axes.spines[:].set_color("#c9ccd1")


def _mark_owner(axes: Axes, road: PieceOutline, player: str) -> None:
    """Put the player's mark near both ends of a road in the plan."""
    reach = 0.38 * road.animated.piece.shape.size[0]
    x, y, _ = drawing.placed(np.array([(-reach, 0, 0), (reach, 0, 0)]), road.pose).T
    ink = INK if player == "white" else drawing.PAINT[player]
    axes.scatter(x, y, 9, ink, marker=drawing.MARKER[player], linewidths=0, zorder=2)


def _board_from_above(axes: Axes, box: Box, low: np.ndarray, high: np.ndarray) -> None:
    length, width = box["board.length"], box["board.width"]
    axes.add_patch(
        Rectangle((-length / 2, -width / 2), length, width, facecolor=drawing.BOARD, edgecolor=SOFT)
    )
    holes = {
        name: (x, y)
        for name, (x, y) in box.holes().items()
        if low[0] + 6 < x < high[0] - 6 and low[1] + 6 < y < high[1] - 6 and box.over_board((x, y, 0))
    }
    circles = [Circle(centre, hole_width(box) / 2) for centre in holes.values()]
    axes.add_collection(PatchCollection(circles, facecolor="white", edgecolor="#b9bec5"), autolim=False)
    for name, (x, y) in holes.items() if len(holes) <= MOST_NAMED_HOLES else ():
        axes.text(x, y, name, ha="center", va="center", fontsize=5.5, color=SOFT, zorder=1)


def _plan(
    axes: Axes, playback: Playback, outlines: list[PieceOutline], low: np.ndarray, high: np.ndarray
) -> None:
    if playback.box.has_board:
        _board_from_above(axes, playback.box, low, high)
    else:
        axes.set_facecolor(drawing.TABLE)
    _draw(axes, playback, outlines, [0, 1], 2, 1)
    for outline in outlines:
        if (
            outline.animated.piece.kind == "pillar" and outline.state != "fallen"
        ):  # most are hidden under a road
            hidden = drawing.outline(outline.parts[0][:, :2])
            axes.add_patch(
                Polygon(hidden, fill=False, edgecolor="#5c4420", linewidth=0.5, linestyle=":", zorder=2)
            )
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    drawing.label_lengths(axes.xaxis, "Plan: x")
    drawing.label_lengths(axes.yaxis, "y")
    _dimensions(axes, outlines, [0, 1], floor=None)


def _side(
    axes: Axes,
    playback: Playback,
    outlines: list[PieceOutline],
    low: np.ndarray,
    high: np.ndarray,
    along: int,
) -> None:
    box, holes = playback.box, playback.box.holes()
    size, thickness = box["board.width" if along else "board.length"], box["board.thickness"]
    if box.has_board:
        slab = Rectangle((-size / 2, -thickness), size, thickness, facecolor="#c3c9d0", edgecolor=SOFT)
        axes.add_patch(slab)
    else:
        axes.axhspan(-1e4, 0, facecolor=drawing.TABLE, edgecolor=SOFT, linewidth=0.6)
    wide, deep = box["board.hole_diameter"], box["board.hole_depth"]
    for name in (
        sorted({outline.animated.piece.hole or "" for outline in outlines} & holes.keys()) if wide else ()
    ):
        corner = (holes[name][along] - wide / 2, -deep)
        axes.add_patch(Rectangle(corner, wide, deep, facecolor="white", edgecolor=SOFT, linewidth=0.5))
    _draw(axes, playback, outlines, [along, 2], 1 - along, 1 if along else -1)
    axes.set(xlim=(low[along], high[along]), ylim=(-thickness - 19, high[2]))
    drawing.label_lengths(axes.xaxis, f"Side: {'xy'[along]}")
    drawing.label_lengths(axes.yaxis, "z")
    _dimensions(axes, outlines, [along, 2], floor=0.0)


def _dimensions(axes: Axes, outlines: list[PieceOutline], seen: list[int], floor: float | None) -> None:
    """Draw dimension lines for the overall size of the pieces that still stand."""
    standing = [part[:, seen] for s in outlines if s.state in ("standing", "slid") for part in s.parts]
    if not standing:
        return
    (x0, y0), (x1, y1) = np.vstack(standing).min(axis=0), np.vstack(standing).max(axis=0)
    y0 = y0 if floor is None else floor
    below, beside = axes.get_ylim()[0] + 7, axes.get_xlim()[1] - 9
    for a, b, size, turn in (
        ((x0, below), (x1, below), x1 - x0, 0),
        ((beside, y0), (beside, y1), y1 - y0, 90),
    ):
        arrow = {
            "arrowstyle": "|-|",
            "mutation_scale": 3,
            "color": SOFT,
            "linewidth": 0.7,
            "shrinkA": 0,
            "shrinkB": 0,
        }
        axes.annotate("", a, b, arrowprops=arrow)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        x, y = np.mean([a, b], axis=0)
        axes.text(
            x,
            y,
            shown_length(size, 0),
            ha="center",
            va="center",
            rotation=turn,
            fontsize=7,
            color=SOFT,
            bbox=backing,
        )


def _lower_discs(outlines: list[PieceOutline]) -> set[str]:
    """The ids of the discs on which another disc stands. A stack is labelled once, at its top."""
    discs = {
        one.animated.piece.id: one.pose.position
        for one in outlines
        if one.animated.piece.noun == "disc" and one.state == "standing"
    }
    radius = {one.animated.piece.id: one.animated.piece.shape.size[0] / 2 for one in outlines}
    return {
        name
        for name, (x, y, z) in discs.items()
        if any(w > z and math.hypot(u - x, v - y) < radius[name] for u, v, w in discs.values())
    }


def _label(axes: Axes, playback: Playback, outlines: list[PieceOutline], seen: list[int]) -> None:
    """Write each id at the nearest free spot. Pieces that moved are labelled first."""
    failed = playback.moved_first
    point = axes.figure.dpi / 72
    frame = axes.get_window_extent()
    centres = [np.vstack(outline.parts)[:, seen].mean(axis=0) for outline in outlines]
    taken = [(x, y, 4 * point, 3 * point) for x, y in map(axes.transData.transform, centres)]
    order = sorted(
        zip(outlines, centres, strict=True),
        key=lambda s: (s[0].animated not in failed, s[0].state == "standing"),
    )
    left_out = _lower_discs(outlines)
    if len(outlines) > CROWDED:  # of the standing pieces, only the plan's roads and pillars
        standing = (one.animated.piece for one in outlines if one.state == "standing")
        left_out |= {piece.id for piece in standing if piece.kind == "car" or 2 in seen}
    order = [(one, centre) for one, centre in order if one.animated.piece.id not in left_out]
    for outline, centre in order[:MOST_LABELS]:
        text = outline.animated.piece.id + ("" if outline.state == "standing" else f" ({outline.state})")
        half = (2.1 * cell_len(text) + 2) * point, 4.6 * point
        x, y = axes.transData.transform(centre)
        spots = (
            (far * math.cos(turn) * 1.5, far * math.sin(turn))
            for far in (12, 21, 30, 42, 56)
            for turn in np.radians([90, 270, 45, 135, 315, 225, 0, 180])
        )
        for dx, dy in spots:
            u, v = x + dx * point, y + dy * point
            inside = (
                frame.x0 + half[0] < u < frame.x1 - half[0]
                and frame.y0 + 3 * half[1] < v < frame.y1 - half[1]
            )
            if inside and all(abs(u - a) > half[0] + w or abs(v - b) > half[1] + h for a, b, w, h in taken):
                taken.append((u, v, *half))
                colour = (
                    OUT if outline.state == "eliminated" else FAILURE if outline.animated in failed else INK
                )
                axes.annotate(
                    text,
                    (centre[0], centre[1]),
                    (dx, dy),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    fontsize=7,
                    color=colour,
                    bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.6},
                    arrowprops={
                        "arrowstyle": "-",
                        "color": SOFT,
                        "linewidth": 0.5,
                        "shrinkA": 0,
                        "shrinkB": 0,
                    },
                )
                break


def _sizes(playback: Playback) -> str:
    """The caption: the pieces' sizes and flaws, and what the orange outline means."""

    def sentence(items: list[str], most: int) -> str:
        return f"{'; '.join(items[:most])}{'; …' if len(items) > most else ''}."

    pieces = [animated.piece for animated in playback.pieces]
    sizes = sorted({size_words(piece).replace(",", "") for piece in pieces})
    flaws = [f"{piece.id}, {', '.join(flaw_words(piece))}" for piece in pieces if flaw_words(piece)]
    imperfect = f" Imperfect: {sentence(flaws, 4)}" if flaws else ""
    failure = " Orange outline: what moved first." if playback.failures else ""
    owners = [player for player in PLAYERS if any(p.owner == player and p.kind == "road" for p in pieces)]
    marks = ", ".join(f"{player}\u00a0{drawing.MARKER_LETTERS[player]}" for player in owners)
    roads = f" The roads' owners: {marks}." if owners else ""
    unit = "inches" if report_unit() == "in" else report_unit()
    return f"In {unit}: {sentence(sizes, 10)}{imperfect}{roads}{failure}"


def _travel(figure: SubFigure, moving_steps: list[Clip]) -> None:
    """Plot the distance moved against time, with one panel for each step in which something moved."""
    row = figure.subplots(1, len(moving_steps), squeeze=False, sharey=True)[0]
    names = list(
        dict.fromkeys(e.piece for clip in moving_steps for e in clip.events if e.piece in clip.tracks)
    )
    colours = {name: f"C{n}" for n, name in enumerate(names[:MOST_CURVES])}
    for axes, clip in zip(row, moving_steps, strict=True):
        for name, track in clip.tracks.items():
            times = [frame.time for frame in track]
            gone = [math.dist(frame.pose.position, track[0].pose.position) for frame in track]
            colour = colours.get(name, "#b9bec5")
            axes.plot(times, gone, color=colour, linewidth=1.3)
            for event in clip.events:
                if event.piece == name and event.kind in MARKERS:
                    distance = np.interp(event.time, times, gone)
                    axes.plot(
                        event.time, distance, MARKERS[event.kind], color=colour, markersize=7, mec="white"
                    )
        axes.set_title(
            f"Travel in {f'turn {clip.turn}, ' if clip.turn else ''}step {clip.step}", fontweight="bold"
        )
        axes.set_xlabel("simulated time (s)")
        axes.grid(color="#eceef0")
        axes.spines[["top", "right"]].set_visible(False)
    drawing.label_lengths(row[0].yaxis, "distance of the centre")
    kinds = [
        kind for kind in MARKERS if any(event.kind == kind for clip in moving_steps for event in clip.events)
    ]
    handles = [Line2D([], [], color=colour) for colour in colours.values()]
    handles += [Line2D([], [], color=INK, marker=MARKERS[kind], linestyle="") for kind in kinds]
    labels = [f" {name}" for name in [*colours, *kinds]]  # a legend drops labels that begin with _
    row[-1].legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1.1), fontsize=7.5, frameon=False)
