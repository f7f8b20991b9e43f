"""The board's holes, as statics and the engine both see them.

The board is a flat slab. A piece in or over a hole passes through it, and meets instead a floor at the holes'
depth and the wall of that hole, which reaches far enough to stand in for the board around it.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from ..model.box import Box
from ..model.position import TOUCH, Piece
from ..model.space import DOWN, ZERO, Pose, Z, degrees_between, turn
from . import gaps
from .bearing import UNDERSIDE, face_centre, face_toward
from .solids import HULL_EDGE, Part, Solid

SIDES = 16  # of a wall. The play toward a corner is 2% more than toward a side, however small the play is.
TIPPED_OVER = 45.0  # degrees


class Hole(NamedTuple):
    """A hole, as one piece meets it."""

    name: str
    centre: tuple[float, float]
    reach: float  # mm from the centre to the wall's outer edge
    wall: Solid  # about the centre, with its top at z = 0


def hole_under(box: Box, piece: Piece) -> Hole | None:
    """The hole whose wall a free piece may meet: its own, or one that it is small enough to tip into."""
    diameter, depth = box["board.hole_diameter"], box["board.hole_depth"]
    reach = (diameter or piece.shape.size[0]) + 2 * piece.shape.radius
    if not piece.free or not box.has_board:
        return None
    if piece.hole:
        if has_left_its_hole(box, piece):
            return None
        play = box.play_in_hole(piece.shape)
        play = play if play > 0 else 2 * depth  # the hole gripped it, and has been crushed
        return Hole(
            piece.hole, box.holes()[piece.hole], reach, _wall(piece.shape.size[0], play, depth, reach)
        )
    x0, y0, z0, x1, y1, _ = piece.bounds
    half = max(x1 - x0, y1 - y0) / 2
    if half >= diameter or z0 > TOUCH:
        return None
    for name, centre in box.holes().items():
        if math.dist(centre, piece.pose.position[:2]) < diameter / 2 + half - TOUCH:
            return Hole(name, centre, reach, _wall(0.0, diameter, depth, reach))
    return None


def has_left_its_hole(box: Box, pillar: Piece) -> bool:
    """Whether a pillar is wholly above the board, and not about to drop back into its hole."""
    if not pillar.hole or is_below_the_board(pillar):
        return not pillar.hole
    foot = face_centre(face_toward(pillar, UNDERSIDE, pillar), UNDERSIDE)
    beside = math.dist(foot[:2], box.holes()[pillar.hole]) > box["board.hole_diameter"] / 2
    return beside or degrees_between(pillar.pose.up, Z) > TIPPED_OVER


def is_in_its_hole(piece: Piece) -> bool:
    """Whether a piece is a pillar with the whole of its foot inside a hole."""
    if not piece.hole:
        return False
    foot = face_toward(piece, UNDERSIDE, piece)
    heel = face_centre(foot, UNDERSIDE)[2] + foot.part.half[0] * math.hypot(*foot.pose.up[:2])
    return heel < TOUCH and is_below_the_board(piece)


def is_below_the_board(piece: Piece) -> bool:
    """Whether any of a piece lies below the board's surface."""
    return gaps.reach(piece.shape, piece.pose, DOWN) > TOUCH


@lru_cache(maxsize=64)
def _wall(diameter: float, play: float, depth: float, reach: float) -> Solid:
    """Overlapping boxes round a hole, with their tops at z = 0."""
    corner = math.pi / SIDES
    inner = diameter / 2 + play / 2 * math.sqrt(math.cos(corner))  # as much too tight as too wide
    half = ((reach - inner) / 2, reach * math.tan(corner), depth / 2 + 1)
    centre = (inner + half[0], 0.0, -half[2])
    frames = (Pose(ZERO, turn(Z, 2 * corner * side)) for side in range(SIDES))
    parts = tuple(Part("box", centre, half, HULL_EDGE, frame=frame) for frame in frames)
    return Solid(parts, diameter + play, Pose(ZERO), half)
