"""Pieces as seen from above: as lines, and as sloping blocks. Their distances take only a few sums."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..model.position import Piece
from ..model.space import Vec, add

Spot = tuple[float, float]


class Line(NamedTuple):
    """A straight line between two points. Its heights matter only where it crosses another."""

    a: Vec
    b: Vec

    def distance_to(self, spot: Spot | Vec) -> float:
        """From the nearest point of the line to a spot, as seen from above."""
        (ax, ay, _), (bx, by, _) = self
        dx, dy, x, y = bx - ax, by - ay, spot[0] - ax, spot[1] - ay
        share = max(0.0, min(1.0, (x * dx + y * dy) / (dx * dx + dy * dy or 1.0)))
        return math.hypot(x - share * dx, y - share * dy)

    def height_above(self, other: Line) -> float | None:
        """How far this line lies above another where they cross as seen from above, or None."""
        (ax, ay, az), (bx, by, bz) = self
        (cx, cy, cz), (dx, dy, dz) = other
        area = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
        if abs(area) < 1e-9:
            return None
        own = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / area
        theirs = ((cx - ax) * (by - ay) - (cy - ay) * (bx - ax)) / area
        if not (0 <= own <= 1 and 0 <= theirs <= 1):
            return None
        return az + own * (bz - az) - cz - theirs * (dz - cz)

    def distance_from(self, other: Line) -> float:
        """The least distance between two lines, as seen from above."""
        if self.height_above(other) is not None:
            return 0.0
        return min(*map(self.distance_to, other), *map(other.distance_to, self))


class Block(NamedTuple):
    """A block that may slope along its length, and is level across it. Lengths are as seen from above."""

    x: float
    y: float
    z: float
    dx: float  # its direction, as a unit vector
    dy: float
    slope: float  # its rise for each mm in that direction
    half_length: float
    half_width: float
    half_height: float

    @classmethod
    def of(cls, piece: Piece) -> Block:
        (fx, fy, fz), (length, width, height) = piece.pose.forward, piece.shape.size
        level = max(math.hypot(fx, fy), 1e-6)
        direction = (fx / level, fy / level, fz / level)
        return cls(*piece.pose.position, *direction, length * level / 2, width / 2, height / level / 2)

    def centre_line(self, inset: float = 0.0) -> Line:
        """The line from end to end, shortened by `inset` mm at each."""
        return Line(*self.line_ends(inset))

    def line_ends(self, inset: float) -> tuple[Vec, Vec]:
        """The two ends of `centre_line` as a plain tuple, which compiled code can use too."""
        x, y, z, dx, dy, slope, half, _, _ = self
        half = max(half - inset, 0.0)
        dx, dy, dz = dx * half, dy * half, slope * half
        return (x - dx, y - dy, z - dz), (x + dx, y + dy, z + dz)

    def distance_to(self, x: float, y: float) -> float:
        """From the block's outline to a spot outside it, as seen from above."""
        centre_x, centre_y, _, dx, dy, _, half_length, half_width, _ = self
        x, y = x - centre_x, y - centre_y
        along, across = abs(x * dx + y * dy), abs(y * dx - x * dy)
        return math.hypot(max(along - half_length, 0.0), max(across - half_width, 0.0))


def headroom(a: Block, b: Block, margin: float) -> float:
    """The least height between two blocks, where they come within `margin` mm as seen from above.

    It is infinite if they never do, and negative if they run into each other.
    """
    if a[7] > b[7]:  # the narrower comes first; compiled code has plain tuples for blocks
        a, b = b, a
    x, y, z, dx, dy, slope, length, width, height = a
    bx, by, bz, bdx, bdy, b_slope, b_length, b_width, b_height = b
    # In b's axes, cut the long edges of a to the outline of b. The height between them changes linearly.
    x, y = x - bx, y - by
    cos, sin = dx * bdx + dy * bdy or 1e-12, dy * bdx - dx * bdy or 1e-12
    along, across = x * bdx + y * bdy, y * bdx - x * bdy
    b_length, b_width = b_length + margin, b_width + margin
    if abs(across) > b_width + length * abs(sin) + width or abs(along) > b_length + length * abs(cos) + width:
        return math.inf
    low, high = math.inf, -math.inf
    for side in (width, -width):
        u, v = along - side * sin, across + side * cos
        u_reach, v_reach = b_length / abs(cos), b_width / abs(sin)
        first = max(-length, -u / cos - u_reach, -v / sin - v_reach)
        last = min(length, -u / cos + u_reach, -v / sin + v_reach)
        if first <= last:
            rise, rate = z - bz - b_slope * u, slope - b_slope * cos
            low = min(low, rise + rate * first, rise + rate * last)
            high = max(high, rise + rate * first, rise + rate * last)
    return max(low, -high) - height - b_height


def centre_line(road: Piece, inset: float = 0.0) -> Line:
    """The line from tip to tip of a road, shortened by `inset` mm at each end."""
    half, centre, forward = road.shape.size[0] / 2 - inset, road.pose.position, road.pose.forward
    return Line(add(centre, forward, -half), add(centre, forward, half))


def spine(road: Piece) -> Line:
    """The line between the centres of a road's round ends. The road reaches half its width beyond it."""
    length, width, _ = road.shape.size
    return centre_line(road, min(length, width) / 2)


def covered_by(road: Piece, disc: Piece) -> float:
    """How many mm a road reaches over a disc, as seen from above. Negative if it passes beside it."""
    return (road.shape.size[1] + disc.shape.size[0]) / 2 - spine(road).distance_to(disc.pose.position)


def apart(a: Piece, b: Piece) -> float:
    """The distance between two pieces' centres, as seen from above."""
    return math.dist(a.pose.position[:2], b.pose.position[:2])
