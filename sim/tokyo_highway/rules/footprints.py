"""Measurements that several placing rules share."""

from __future__ import annotations

import math

from ..geometry import gaps
from ..lengths import shown_length
from ..model.box import Box
from ..model.position import BOARD, Piece, Position
from ..model.space import Vec, Z, degrees_between, dot, scale, sub
from .needs import Need

EXACT = 0.005  # mm and degrees; a move that is right on a rule's boundary is legal
UPRIGHT = 3.0  # degrees that a pillar may lean, and so the steepest slope of a road that counts as level


def on_board(position: Position, *kinds: str) -> list[Piece]:
    """The pieces of these kinds that are in play."""
    return [piece for piece in position.pieces.values() if piece.present and piece.kind in kinds]


def is_ramp(road: Piece) -> bool:
    """Whether the road is too steep for a pillar to stand upright on it."""
    return degrees_between(road.pose.up, Z) > UPRIGHT


def is_stacked(pillar: Piece) -> bool:
    """Whether the pillar stands on another piece, and not on the ground."""
    return any(name != BOARD for name in pillar.carriers)


def overhang(piece: Piece, support: Piece) -> float:
    """How many mm a piece reaches past the edge of its rectangular support. Negative if it is inside."""
    return _worst_edge(piece, support)[0]


def back_inside(piece: Piece, support: Piece) -> list[Need]:
    """What a piece that overhangs its support needs, to be wholly on it again."""
    out, toward = _worst_edge(piece, support)
    return [Need(piece.id, support.id, piece.pose.position, scale(toward, -out))]


def _worst_edge(piece: Piece, support: Piece) -> tuple[float, Vec]:
    centre, (length, width, _) = support.pose.position, support.shape.size
    sides = ((support.pose.forward, length), (support.pose.left, width))
    edges = [(scale(axis, sign), size / 2) for axis, size in sides for sign in (1, -1)]
    offset = sub(piece.pose.position, centre)

    def half(toward: tuple[float, float, float]) -> float:
        if piece.kind == "pillar":
            return piece.shape.size[0] / 2
        along, across = abs(dot(piece.pose.forward, toward)), abs(dot(piece.pose.left, toward))
        return (along * piece.shape.size[0] + across * piece.shape.size[1]) / 2

    return max((dot(offset, toward) + half(toward) - edge, toward) for toward, edge in edges)


def stands_on(piece: Piece, other: Piece) -> bool:
    """Whether a piece that is lowered onto its seat would meet `other` right under its centre."""
    x, y, _ = other.pose.to_own(piece.pose.to_board((0.0, 0.0, -piece.shape.size[2] / 2)))
    length, width, _ = other.shape.size
    over = (
        math.hypot(x, y) < width / 2 if other.kind == "pillar" else abs(x) < length / 2 and abs(y) < width / 2
    )
    return over and piece.bounds[2] > other.bounds[2] - 5 and gaps.overlaps(piece, other)


def describe_touch(piece: Piece, other: Piece) -> str:
    """Words for how near `piece` is to `other`, to follow the piece's id in a message."""
    if gaps.overlaps(piece, other):
        return f"runs into {other.id}"
    gap = shown_length(max(0.0, gaps.gap(piece, other).size), 2)
    return f"comes within {gap} of {other.id}, and {shown_length(0.1)} is a touch"


def key_with_length(box: Box, key: str) -> str:
    """A key of the piece set and its value, for a warning."""
    return f"{key} ({shown_length(box[key], None)})"


def mm(length: float) -> str:
    """A length for a message, with a second decimal if it is below 0.1 mm."""
    return shown_length(length, 1 if length >= 0.1 else 2)
