"""What the still pictures and the animation share: colours, outlines, and safe text."""

from __future__ import annotations

import io
import itertools
import logging
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import manifold3d
import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, FuncFormatter
from rich.cells import cell_len, set_cell_size
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ..geometry.meshes import ROAD_SLICES, round_ended_road, sliced_road, with_flaws
from ..geometry.solids import Part, solid_of
from ..lengths import MM_PER_UNIT, report_unit
from ..model.box import BUILDING, Shape
from ..model.editions import GREY, YELLOW
from ..model.errors import printable
from ..model.position import Piece
from ..model.space import Pose
from . import fonts
from .playback import colour_of

INK, SOFT, BOARD, FAILURE, OUT = "#25282d", "#666c75", "#e6e9ec", "#d96a00", "#8b1fa9"
# static/looks.js has the same colours for the 3D pages.
PAINT = {"red": "#c8322b", "blue": "#2360b8", "green": "#1d8048", "white": "#f7f7f4", None: "#e0a81c"}
ROAD_STAIN = {"red": "#eda493", "blue": "#9dbbe8", "green": "#9fd0a2", "white": "#ffffff"}
BOXED_PAINT = {GREY: "#a9adb3", YELLOW: "#f2c318", BUILDING: "#6f7b8a"}  # by the name of the size
# The players' colours also differ by a pattern on their cars, and by a mark on their roads.
HATCH = {"red": "....", "blue": "----", "green": "////", "white": "xxxx", None: ""}
MARKER = {"red": "o", "blue": "s", "green": "^", "white": "D"}
MARKER_LETTERS = {"red": "●", "blue": "■", "green": "▲", "white": "◆"}
WOOD = {"pillar": "#d9b27c", "road": "#ecd5a8", "block": "#c4935a"}
TABLE = "#ebe6db"
SIDES = 20

SAFE = "#2f7d5b"


def paint_of(piece: Piece) -> str:
    """The colour in which a piece is drawn. Cars and roads show their owner."""
    if piece.kind == "car":
        return PAINT[colour_of(piece)]
    if piece.kind == "road" and piece.owner:
        return ROAD_STAIN[piece.owner]
    return BOXED_PAINT.get(piece.size or "", WOOD[piece.kind])


@contextmanager
def style() -> Iterator[None]:
    """Draw a $ as itself, and do not warn of a letter that no font has or of a font with no bold weight."""

    def is_no_weight_notice(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    log = logging.getLogger("matplotlib.font_manager")
    families = fonts.preferred_families()
    with matplotlib.rc_context({"hatch.linewidth": 0.6}), warnings.catch_warnings():
        matplotlib.rcParams.update({"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"})
        matplotlib.rcParams.update({"font.family": families, "font.size": 9, "text.color": INK})
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        log.addFilter(is_no_weight_notice)
        try:
            yield
        finally:
            log.removeFilter(is_no_weight_notice)


def choose_fonts(figure: Figure, later: str = "") -> None:
    """Give the figure's texts fonts that have all their letters, and the letters of text added `later`."""
    texts = figure.findobj(Text)
    families = fonts.families_for(later + "".join(text.get_text() for text in texts))
    for text in texts:
        text.set_fontfamily(families)


def shorten(text: str, columns: int) -> str:
    """Cut text to one line of this width. A wide letter, such as a Japanese one, takes two columns."""
    text = " ".join(text.split())
    return text if cell_len(text) <= columns else set_cell_size(text, columns - 1).rstrip() + "…"


def wrap(text: str, columns: int) -> str:
    """Fit text into at most two lines of this width."""
    text = " ".join(text.split())
    fitting = len(set_cell_size(text, columns).rstrip())
    if fitting == len(text):
        return text
    first = textwrap.wrap(text, fitting)[0]
    return f"{first}\n{shorten(text[len(first) :], columns)}"


def placed(points: np.ndarray, pose: Pose) -> np.ndarray:
    return np.asarray(points @ Rotation.from_quat(pose.xyzw).as_matrix().T + pose.position)


def ring(part: Part) -> np.ndarray:
    """The outline of a box, a cylinder or a stadium seen from above, anticlockwise."""
    if part.form == "box":
        return np.asarray(np.array([(1, -1), (1, 1), (-1, 1), (-1, -1)]) * part.half[:2])
    if part.form == "stadium":
        angles = np.linspace(-np.pi / 2, np.pi / 2, SIDES // 2)
        tip = np.column_stack([np.cos(angles), np.sin(angles)]) * part.half[1]
        end = tip + np.array([part.half[0] - part.half[1], 0])
        return np.vstack([end, -end])
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * part.half[0])


def perfect_parts(shape: Shape) -> tuple[Part, ...]:
    """The convex parts that a shape would have without its flaws."""
    return solid_of(replace(shape, flaws=None)).parts


@lru_cache(maxsize=256)
def corners(shape: Shape) -> list[np.ndarray]:
    """The corners of each convex part, in the piece's axes. A bowed or twisted road is cut into slices."""
    if shape.is_faceted:
        points = (round_ended_road if shape.round_ends else sliced_road)(shape.size).vertices
        reach = (shape.size[0] - shape.round_ends * shape.size[1]) / 2
        cuts = [-np.inf, *np.linspace(-reach, reach, ROAD_SLICES + 1)[1:-1], np.inf]
        x = points[:, 0]
        slices = (points[(x > start - 1e-3) & (x < end + 1e-3)] for start, end in itertools.pairwise(cuts))
        return [with_flaws(one, shape) for one in slices]

    def of(part: Part) -> np.ndarray:
        if part.form == "hull":
            return np.array(part.corners)
        return np.array([(x, y, side * part.half[2]) for x, y in ring(part) for side in (-1, 1)])

    return [with_flaws(of(part) + part.centre, shape) for part in perfect_parts(shape)]


def outline(points: np.ndarray) -> np.ndarray:
    """The convex outline of points in a plane."""
    return np.asarray(points[ConvexHull(points, qhull_options="QJ").vertices])


def silhouettes(shape: Shape, parts: list[np.ndarray]) -> list[np.ndarray]:
    """A piece's outlines, from the corners of its parts in a plane. A road's slices are joined."""
    outlines = [outline(part) for part in parts]
    if shape.kind != "road" or len(parts) == 1:
        return outlines
    joined = manifold3d.CrossSection(outlines).offset(1e-3, manifold3d.JoinType.Miter)  # closes the seams
    return [np.asarray(polygon) for polygon in joined.to_polygons()]


def label_lengths(axis: Axis, name: str) -> None:
    """Label an axis whose data are in mm, with ticks at round values in the unit of reports."""
    factor = MM_PER_UNIT[report_unit()]
    axis.set_label_text(f"{name} ({report_unit()})")
    if factor != 1:
        axis.set_major_locator(_ScaledLocator(factor))
        axis.set_major_formatter(
            FuncFormatter(lambda mm, _: f"{round(mm / factor, 9) + 0:g}".replace("-", "−"))
        )


class _ScaledLocator(AutoLocator):
    """Puts ticks at round multiples of `factor`."""

    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return np.asarray(super().tick_values(vmin / self.factor, vmax / self.factor)) * self.factor


def titled(size: tuple[float, float], title: str, headline: str) -> Figure:
    figure = Figure(size, dpi=110, layout="constrained")
    lines = [wrap(printable(line), 95) for line in (title, headline) if line]
    figure.suptitle("\n".join(lines), fontsize=11, fontweight="bold")
    return figure


def render(figure: Figure, kind: str) -> bytes:
    """The figure as a PNG, SVG or PDF file."""
    file = io.BytesIO()
    with style():
        choose_fonts(figure)
        figure.savefig(file, format=kind)
    return file.getvalue()
