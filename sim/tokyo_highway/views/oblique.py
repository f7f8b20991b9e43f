"""Draws pieces as seen from above and in front. Faces are painted from back to front."""

from __future__ import annotations

import itertools
import math
from collections.abc import Container, Iterable
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.spatial import ConvexHull

from ..geometry.meshes import hole_width, with_flaws
from ..geometry.solids import Part
from ..model.box import Box, Shape
from ..model.position import Piece, Position
from ..model.space import Pose
from . import drawing
from .playback import colour_of

PATCH = 9.0  # mm; faces are cut this small, so that sorting them by depth hides the right ones

MARKED = "#f08a24"
LEVEL = Pose((0.0, 0.0, 0.0))

_BACK = np.array([0.5, -1.0, 0.62]) / math.hypot(0.5, 1.0, 0.62)
_RIGHT = np.cross([0, 0, 1], _BACK) / np.linalg.norm(np.cross([0, 0, 1], _BACK))
SCREEN = np.array([_RIGHT, np.cross(_BACK, _RIGHT)]).T
_SUN = np.array([-0.45, -0.6, 1.0]) / math.hypot(0.45, 0.6, 1.0)


def painted(
    box: Box, pieces: Iterable[tuple[Piece, Pose, np.ndarray]], table: Pose = LEVEL
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The polygons of the ground and the pieces, and their colours, from back to front.

    Each piece comes with its pose and its `tints`.
    """
    polygons: list[np.ndarray] = []
    colours: list[np.ndarray] = []

    def flat(outline: np.ndarray, colour: str) -> None:
        polygons.append(drawing.placed(np.column_stack([outline, np.zeros(len(outline))]), table) @ SCREEN)
        colours.append(np.array(to_rgb(colour)))

    half = np.array([box["board.length"], box["board.width"]]) / 2 if box.has_board else np.full(2, 1e4)
    ground, shade = ("#8793a0", "#727e8a") if box.has_board else ("#d6cdbb", "#bab09c")
    flat(np.array([(1, -1), (1, 1), (-1, 1), (-1, -1)]) * half, ground)
    hole = drawing.ring(Part("cylinder", (0, 0, 0), (hole_width(box) / 2, 0, 0), 0))
    centres = np.array([centre for centre in box.holes().values() if box.over_board((*centre, 0))])
    if len(centres):
        rims = np.pad(centres[:, None] + hole, ((0, 0), (0, 0), (0, 1)))
        polygons += list(drawing.placed(rims, table) @ SCREEN)
        colours += [np.array(to_rgb("#5d6873"))] * len(rims)
    quads, all_tints = [np.zeros((0, 4, 3))], [np.zeros((0, 3))]
    for piece, pose, own_tints in pieces:
        own_faces, shadows = _posed(piece.shape, pose, tuple(half))
        for shadow in shadows:
            flat(shadow, shade)
        quads.append(own_faces)
        all_tints.append(own_tints)
    faces, tint = drawing.placed(np.vstack(quads), table), np.vstack(all_tints)
    normals = np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    lit = tint * (0.68 + 0.36 * np.clip(normals @ _SUN, 0, 1))[:, None]
    front = np.flatnonzero(normals @ _BACK > 0)
    # Height counts for more than its share of the depth, since what lies on a piece is always in front of it.
    order = front[np.argsort(faces[front].mean(axis=1) @ (_BACK + np.array([0, 0, 1.5])))]
    return [*polygons, *(faces[order] @ SCREEN)], [*colours, *np.clip(lit[order], 0, 1)]


@lru_cache(maxsize=512)
def _posed(shape: Shape, pose: Pose, half: tuple[float, ...]) -> tuple[np.ndarray, list[np.ndarray]]:
    """A piece's faces, and its shadows on a ground of half this size. Most pieces keep their pose."""
    parts = (drawing.placed(part, pose) for part in drawing.corners(shape))
    shadows = (p[:, :2] - np.outer(np.maximum(p[:, 2], 0), _SUN[:2] / _SUN[2]) for p in parts)
    outlines = [drawing.outline(np.clip(shadow, np.negative(half), half)) for shadow in shadows]
    return drawing.placed(_faces(shape), pose), outlines


@lru_cache(maxsize=256)
def _faces(shape: Shape) -> np.ndarray:
    """Four-cornered faces, anticlockwise from outside. A triangle repeats a corner."""
    faces: list[np.ndarray] = []
    for part in drawing.perfect_parts(shape):
        if part.form == "hull":
            points, hull = np.array(part.corners), ConvexHull(part.corners)
            for (a, b, c), plane in zip(hull.simplices, hull.equations, strict=True):
                outward = np.cross(points[b] - points[a], points[c] - points[a]) @ plane[:3] > 0
                faces.append(points[[a, b, c, c] if outward else [a, c, b, b]] + part.centre)
            continue
        rim, height = drawing.ring(part), part.half[2]
        top, bottom = (np.column_stack([rim, np.full(len(rim), z)]) + part.centre for z in (height, -height))
        for n in range(len(rim)):
            faces += _patches(bottom[n - 1], bottom[n], top[n - 1])
        for cap in (top, bottom[::-1]):
            if part.form == "box":
                faces += _patches(cap[0], cap[1], cap[3])
            elif part.form == "stadium":
                front, back = np.split(cap, 2)
                faces += _patches(front[0], front[-1], back[-1])
                for end in (front, back):
                    faces += [np.array([end[0], a, b, b]) for a, b in itertools.pairwise(end[1:])]
            else:
                faces += [
                    np.array([cap.mean(axis=0), cap[n - 2], cap[n - 1], cap[n]])
                    for n in range(0, len(cap), 2)
                ]
    return with_flaws(np.array(faces), shape)


def _patches(origin: np.ndarray, a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    """Cut a rectangle into small ones, so that sorting them by depth hides the right ones."""
    u, v = a - origin, b - origin
    across, up = (np.linspace(0, 1, 1 + min(20, math.ceil(np.linalg.norm(side) / PATCH))) for side in (u, v))
    return [
        np.array([origin + s * u + t * v for s, t in ((s0, t0), (s1, t0), (s1, t1), (s0, t1))])
        for s0, s1 in itertools.pairwise(across)
        for t0, t1 in itertools.pairwise(up)
    ]


def tints(piece: Piece, paint: str | None = None) -> np.ndarray:
    """A colour for each face of a piece. `paint` replaces its own."""
    faces = _faces(piece.shape)
    found = np.tile(to_rgb(paint or drawing.paint_of(piece)), (len(faces), 1))
    heights = faces[:, :, 2] / piece.shape.size[2]
    if piece.kind == "car":  # markings, so that the cars differ without colour
        roof, cabin, colour = heights.min(axis=1) > 0.49, heights.mean(axis=1) > 0.2, colour_of(piece)
        marked = {"blue": roof, "green": cabin & ~roof, "white": roof}.get(colour or "", [])
        found[marked] = 0.2 if colour == "white" else 0.95
    elif piece.noun == "disc":  # every other one is darker, so that a stack shows each disc
        found *= 0.84 if piece.seat.position[2] // piece.shape.size[2] % 2 else 1.0
    return found


def extent(position: Position) -> np.ndarray:
    """The least and the greatest x and y of the pieces in the picture, in mm, as two rows."""
    present = (piece for piece in position.pieces.values() if piece.present)
    parts = [drawing.placed(part, piece.pose) for piece in present for part in drawing.corners(piece.shape)]
    seen = np.vstack(parts or [np.zeros((1, 3))]) @ SCREEN
    return np.array([seen.min(axis=0), seen.max(axis=0)])


def draw_position(axes: Axes, position: Position, marked: Container[str] = (), width: float = 0.0) -> None:
    """Draw what lies on the table in axes of 4 by 3, at least `width` mm wide, with some pieces `marked`."""
    present = (piece for piece in position.pieces.values() if piece.present)
    pieces = ((p, p.pose, tints(p, MARKED if p.id in marked else None)) for p in present)
    polygons, colours = painted(position.box, pieces)
    axes.add_collection(PolyCollection(polygons, facecolor=colours, edgecolor=colours, linewidth=0.3), False)
    x, y = extent(position).mean(axis=0)
    half = max(width, width_for(position)) / 2
    axes.set(xlim=(x - half, x + half), ylim=(y - 0.75 * half, y + 0.75 * half), aspect="equal")
    axes.set_axis_off()


def picture(position: Position, marked: Container[str] = (), width: float = 0.0) -> Figure:
    """A figure that `draw_position` fills."""
    figure = Figure((4.4, 3.3), facecolor="#f1efe9")
    draw_position(figure.add_axes((0, 0, 1, 1)), position, marked, width)
    return figure


def width_for(position: Position) -> float:
    """How many mm wide a picture of 4 by 3 must be to show all the pieces."""
    across, up = np.ptp(extent(position), axis=0)
    return float(1.15 * max(across, up / 0.75, 50.0))
