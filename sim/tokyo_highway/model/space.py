"""Vectors, rotations and poses as plain tuples, which for three numbers are far quicker than arrays."""

from __future__ import annotations

import math
from typing import NamedTuple

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]  # x, y, z, w
Bounds = tuple[float, float, float, float, float, float]  # least x, y and z, then greatest

ZERO: Vec = (0.0, 0.0, 0.0)
X: Vec = (1.0, 0.0, 0.0)
Y: Vec = (0.0, 1.0, 0.0)
Z: Vec = (0.0, 0.0, 1.0)
UNTURNED: Quat = (0.0, 0.0, 0.0, 1.0)
DOWN: Vec = (0.0, 0.0, -1.0)  # gravity's direction on a level table
GRAVITY = 9810.0  # mm/s²


def add(a: Vec, b: Vec, times: float = 1.0) -> Vec:
    """`a + times * b`."""
    return (a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2])


def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vec, times: float) -> Vec:
    return (a[0] * times, a[1] * times, a[2] * times)


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def length(a: Vec) -> float:
    return math.hypot(*a)


def unit(a: Vec, otherwise: Vec = X) -> Vec:
    """`a` scaled to length 1, or `otherwise` if its length is zero."""
    size = math.hypot(*a)
    return scale(a, 1 / size) if size > 1e-12 else otherwise


def degrees_between(a: Vec, b: Vec) -> float:
    return math.degrees(math.atan2(length(cross(a, b)), dot(a, b)))


def heading(degrees: float) -> Vec:
    """The horizontal unit vector at this angle anticlockwise from +x."""
    return (math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 0.0)


def downhill(tilt: float, toward: float) -> Vec:
    """Gravity's direction on a table that is tilted by `tilt` degrees, with `toward` as its low side."""
    angle = math.radians(tilt)
    return add((0.0, 0.0, -math.cos(angle)), heading(toward), math.sin(angle))


def turn(axis: Vec, radians: float) -> Quat:
    """The rotation by an angle about a unit axis."""
    sine = math.sin(radians / 2)
    return (axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(radians / 2))


def compose(a: Quat, b: Quat) -> Quat:
    """The rotation that results from applying `b` and then `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Quat) -> Quat:
    return (-q[0], -q[1], -q[2], q[3])


def rotate(q: Quat, v: Vec) -> Vec:
    x, y, z, w = q
    tx, ty, tz = 2 * (y * v[2] - z * v[1]), 2 * (z * v[0] - x * v[2]), 2 * (x * v[1] - y * v[0])
    return (v[0] + w * tx + y * tz - z * ty, v[1] + w * ty + z * tx - x * tz, v[2] + w * tz + x * ty - y * tx)


class Pose(NamedTuple):
    """Where a piece lies: the centre of its own bounding box in the board's axes, and its rotation."""

    position: Vec
    xyzw: Quat = UNTURNED

    @property
    def forward(self) -> Vec:
        """The piece's own x axis, along its length."""
        x, y, z, w = self.xyzw
        return (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w))

    @property
    def left(self) -> Vec:
        """The piece's own y axis, across its width."""
        x, y, z, w = self.xyzw
        return (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w))

    @property
    def up(self) -> Vec:
        """The piece's own z axis."""
        x, y, z, w = self.xyzw
        return (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y))

    def to_board(self, point: Vec) -> Vec:
        """Convert a point from the piece's own axes to the board's."""
        return add(self.position, rotate(self.xyzw, point))

    def to_own(self, point: Vec) -> Vec:
        """Convert a point from the board's axes to the piece's own."""
        return rotate(inverse(self.xyzw), sub(point, self.position))

    @property
    def yaw(self) -> float:
        """The direction of the piece's own x axis as seen from above, in degrees anticlockwise from +x."""
        x, y, _ = self.forward
        return math.degrees(math.atan2(y, x))

    def turned(self, by: Quat, about: Vec) -> Pose:
        """The same pose, rotated about a point in the board's axes."""
        return Pose(add(about, rotate(by, sub(self.position, about))), compose(by, self.xyzw))

    def shifted(self, by: Vec, times: float = 1.0) -> Pose:
        """The same pose, moved by `times * by`."""
        return Pose(add(self.position, by, times), self.xyzw)


def travel(a: Pose, b: Pose, radius: float) -> float:
    """The most that a point within `radius` of the centre can have moved between two poses."""
    (ax, ay, az, aw), (bx, by, bz, bw) = a.xyzw, b.xyzw
    cosine = ax * bx + ay * by + az * bz + aw * bw  # of half the angle between them
    sine = math.hypot(ax - cosine * bx, ay - cosine * by, az - cosine * bz, aw - cosine * bw)
    return math.dist(a.position, b.position) + 2 * radius * sine
