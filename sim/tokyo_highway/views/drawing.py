"""What the still pictures and the animation share: colours, outlines, and safe text."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib import font_manager
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ..geometry.solids import Part, solid_of
from ..model.box import Shape
from ..model.space import Pose
from .film import Actor

INK, SOFT, BOARD, FAILURE, OUT = "#25282d", "#666c75", "#e6e9ec", "#d96a00", "#8b1fa9"
PAINT = {"red": "#c8322b", "blue": "#2360b8", None: "#e0a81c"}
HATCH = {"red": "....", "blue": "----", None: ""}
WOOD = {"pillar": "#d9b27c", "road": "#ecd5a8", "block": "#c4935a"}
SIDES = 20
_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Microsoft YaHei", "Arial Unicode MS")


def colour_of(actor: Actor) -> str:
    return PAINT[actor.colour] if actor.piece.kind == "car" else WOOD[actor.piece.kind]


@contextmanager
def style() -> Iterator[None]:
    """A $ in an id is not mathematics, and a letter that no font has is no cause for a warning."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcParams.update({"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"})
        matplotlib.rcParams.update({"font.family": fonts, "font.size": 9, "text.color": INK})
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield


def placed(points: np.ndarray, pose: Pose) -> np.ndarray:
    return np.asarray(points @ Rotation.from_quat(pose.xyzw).as_matrix().T + pose.position)


def ring(part: Part) -> np.ndarray:
    """The outline of a box or a cylinder seen from above, anticlockwise."""
    if part.form == "box":
        return np.asarray(np.array([(1, -1), (1, 1), (-1, 1), (-1, -1)]) * part.half[:2])
    angles = np.arange(SIDES) * 2 * np.pi / SIDES
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * part.half[0])


@lru_cache(maxsize=256)
def corners(shape: Shape) -> list[np.ndarray]:
    """The corners of each convex part, in the piece's axes."""

    def of(part: Part) -> np.ndarray:
        if part.form == "hull":
            return np.array(part.corners)
        return np.array([(x, y, side * part.half[2]) for x, y in ring(part) for side in (-1, 1)])

    return [of(part) + part.centre for part in solid_of(shape).parts]


def outline(points: np.ndarray) -> np.ndarray:
    """The convex outline of points in a plane."""
    return np.asarray(points[ConvexHull(points, qhull_options="QJ").vertices])
