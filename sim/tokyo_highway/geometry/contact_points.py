"""The points at which two convex parts touch or nearly do, with their gaps and normals. It is compiled.

Each part turns one face toward the other. Seen along the direction between the parts, those two faces share
a convex region, and they stay apart exactly if they are apart at each of its corners. Those corners are the
contact's points. That holds alike for two faces, a rim on a face, crossed edges, and a side on a wall.
"""

from __future__ import annotations

import math

import numpy as np

from ..model.position import ON_PAD
from ..model.space import Quat, Vec
from .compiled import (
    Row,
    add,
    compose,
    dot,
    entry,
    inner,
    inverse,
    length,
    quat,
    rotate,
    scale,
    store,
    store_quat,
    sub,
    vec,
)
from .contact_arrays import BODY, CONTACT, CORNER, CURRENT, MOST_CORNERS, NEW, PART, POINT, records
from .contact_faces import FAR, Placed, direction_between, face_toward

REACH = 1.0  # mm; a point with a wider gap is left out
CLOSED = 0.03  # mm; a part that is first found this near above another lies on it, as the engine rounds edges
PLAY = 0.002  # mm; parts that touch, and of which neither lies on the other, begin this far apart
LEDGE = 0.05  # mm; faces that share less pass each other, as flush tiles do
ON_THE_EDGE = 1e-7  # mm
NARROWING = 0.02  # a gap that changes by less than this for each mm is between parallel faces


def outlines() -> np.ndarray:
    """Room for two faces. A row is a corner's x, y and z, and the inward normal of the edge after it."""
    return np.empty((2, MOST_CORNERS, 5))


@inner
def _placed(part: Row, body: Row, origin: Vec, frame: Quat) -> Placed:
    """A part's centre and rotation, in axes that begin at `origin` and are turned by `frame`."""
    centre = add(sub(vec(body.centre), origin), rotate(quat(body.xyzw), vec(part.centre)))
    return rotate(inverse(frame), centre), compose(inverse(frame), compose(quat(body.xyzw), quat(part.xyzw)))


@inner
def _set_inward_normals(face: np.ndarray, count: int, up: float) -> None:
    for i in range(count):
        j = i + 1 if i + 1 < count else 0
        x, y = face[j, 0] - face[i, 0], face[j, 1] - face[i, 1]
        size = up * math.sqrt(x * x + y * y + 1e-300)
        face[i, 3], face[i, 4] = -y / size, x / size


@inner
def _depth(face: np.ndarray, edge: int, x: float, y: float) -> float:
    """How far a point lies inside the line of a face's edge."""
    return float((x - face[edge, 0]) * face[edge, 3] + (y - face[edge, 1]) * face[edge, 4])


@inner
def _width(face: np.ndarray, count: int, other: np.ndarray, others: int) -> float:
    """The least distance by which the other face reaches in over an edge of this one, up to `REACH`."""
    width = REACH
    for i in range(count):
        deepest = -math.inf
        for j in range(others):
            deepest = max(deepest, _depth(face, i, other[j, 0], other[j, 1]))
            if deepest >= width:
                break
        width = min(width, deepest)
    return width


@inner
def _entry(
    face: np.ndarray, i: int, j: int, other: np.ndarray, others: int, slack: float
) -> tuple[float, int]:
    """The share of the edge from corner i to j after which it lies within the other face, and the edge that
    it crosses there. The edge is -1 if corner i lies within already, and the share is -1 if none of it does.
    """
    enter, leave, crossed = 0.0, 1.0, -1
    for edge in range(others):
        start = _depth(other, edge, face[i, 0], face[i, 1]) + slack
        end = _depth(other, edge, face[j, 0], face[j, 1]) + slack
        if start < 0 and end < 0:
            return -1.0, crossed
        if start < 0 and start / (start - end) > enter:
            enter, crossed = start / (start - end), edge
        elif end < 0:
            leave = min(leave, start / (start - end))
    return (enter if enter < leave - 1e-6 else -1.0), crossed


@inner
def _crossing_slope(upper: Vec, lower: Vec, upper_in: Vec, lower_in: Vec) -> Vec:
    """The slope of the plane of contact where two edges cross, from their faces' slopes and inward normals.

    It contains both edges if the gap widens away from both. Otherwise one edge lies on the other's face.
    """
    x, y, _ = sub(upper, lower)
    area = upper_in[0] * lower_in[1] - upper_in[1] * lower_in[0]
    area = math.copysign(max(abs(area), 1e-9), area)
    from_upper, from_lower = (
        (x * lower_in[1] - y * lower_in[0]) / area,
        (y * upper_in[0] - x * upper_in[1]) / area,
    )
    if from_lower <= 0:
        return lower
    return upper if from_upper <= 0 else add(lower, scale(lower_in, from_lower))


@inner
def _is_leaving(face: np.ndarray, count: int, i: int, other: np.ndarray, others: int, widening: Vec) -> bool:
    """Whether corner i is about to pass under the other face's edge, which lies on this face.

    The other face's plane would catch such a corner, though that face ends before it gets there.
    `widening` is the slope of the gap.
    """
    narrows = False
    for j in ((i + 1) % count, (i + count - 1) % count):
        edge = (face[j, 0] - face[i, 0], face[j, 1] - face[i, 1], 0.0)
        narrows |= dot(widening, edge) < -NARROWING * length(edge)
    depth = math.inf
    for n in range(others if narrows else 0):
        depth = min(depth, _depth(other, n, face[i, 0], face[i, 1]))
    return depth < LEDGE


@inner
def _shared_corners(
    faces: np.ndarray, counts: tuple[int, int], slopes: tuple[Vec, Vec], points: np.ndarray, start: int
) -> int:
    """Write the corners of the region that two faces share into `points`. Gives where they end.

    Each corner is where one edge, of either face, begins to lie within the other face.
    """
    for side in range(2):
        face, other = faces[side], faces[1 - side]
        for edge in range(counts[side]):
            j = edge + 1 if edge + 1 < counts[side] else 0
            i, j = (edge, j) if side else (j, edge)  # both go anticlockwise as seen from above
            slack = ON_THE_EDGE * (1 - 2 * side)  # of two edges that coincide, only the first counts
            share, crossed = _entry(face, i, j, other, counts[1 - side], slack)
            if share < 0:
                continue
            slope = slopes[1 - side]
            if crossed >= 0:
                own, met = (face[edge, 3], face[edge, 4], 0.0), (other[crossed, 3], other[crossed, 4], 0.0)
                slope = _crossing_slope(slopes[0], slopes[1], met if side else own, own if side else met)
            elif _is_leaving(face, counts[side], i, other, counts[1 - side], sub(slopes[0], slopes[1])):
                slope = slopes[side]
            x = face[i, 0] + share * (face[j, 0] - face[i, 0])
            y = face[i, 1] + share * (face[j, 1] - face[i, 1])
            high = faces[0, 0, 2] + dot(slopes[0], (x - faces[0, 0, 0], y - faces[0, 0, 1], 0.0))
            low = faces[1, 0, 2] + dot(slopes[1], (x - faces[1, 0, 0], y - faces[1, 0, 1], 0.0))
            point = points[start]
            store(point.on_first, (x, y, high))
            store(point.on_second, (x, y, low))
            store(point.normal, scale((-slope[0], -slope[1], 1.0), 1 / math.sqrt(1 + dot(slope, slope))))
            start += 1
    return start


@inner
def _slope(normal: Vec) -> Vec:
    return scale((normal[0], normal[1], 0.0), -1 / math.copysign(max(abs(normal[2]), 0.05), normal[2]))


@inner
def _on_pad(part: Row, at: Vec, upward: float) -> bool:
    """Whether a point is on a pad. `upward` is the cosine between the push there and the body's up axis."""
    return bool(upward > ON_PAD and not part.pads[0] < at[0] < part.pads[1])


@inner
def _find(
    contact: Row, first: Row, second: Row, a: Row, b: Row, corners: np.ndarray, faces: np.ndarray,
    points: np.ndarray, start: int, along: Vec,
) -> int:  # fmt: skip
    """Write one contact's points into `points`, from `start`. Gives where they end."""
    origin, frame, reach = vec(a.centre), (0.0, 0.0, 0.0, 1.0), math.inf
    store(contact.anchor, vec(first.centre))
    contact.gap = math.inf
    if length(along) == 0:
        placed = _placed(first, a, origin, frame), _placed(second, b, origin, frame)
        (along, distance), reach = direction_between(first, second, corners, placed[0], placed[1]), REACH
        if distance > FAR:
            return start
    size = math.sqrt(max(2 + 2 * along[2], 0.0))
    frame = (-along[1] / size, along[0] / size, 0.0, size / 2) if size > 1e-4 else (1.0, 0.0, 0.0, 0.0)
    above, down, first_end, first_side = face_toward(
        first, corners, _placed(first, a, origin, frame), -1.0, faces[0]
    )
    below, up, second_end, second_side = face_toward(
        second, corners, _placed(second, b, origin, frame), 1.0, faces[1]
    )
    _set_inward_normals(faces[0], above, -1.0)
    _set_inward_normals(faces[1], below, 1.0)
    contact.width = REACH
    if not (first_side and second_side):
        contact.width = min(
            _width(faces[0], above, faces[1], below), _width(faces[1], below, faces[0], above)
        )
    if contact.width < LEDGE:
        return start
    on_end_grain = (first_end and first.end_grain > 0) or (second_end and second.end_grain > 0)
    contact.friction = contact.end_friction if on_end_grain else contact.side_friction

    to_first, to_second = compose(inverse(quat(a.xyzw)), frame), compose(inverse(quat(b.xyzw)), frame)
    offset = rotate(inverse(quat(b.xyzw)), sub(origin, vec(b.centre)))
    end, least = start, math.inf
    for n in range(start, _shared_corners(faces, (above, below), (_slope(down), _slope(up)), points, start)):
        high, low, normal = vec(points[n].on_first), vec(points[n].on_second), vec(points[n].normal)
        gap, point = dot(sub(high, low), normal), points[end]
        if gap < reach:
            store(point.on_first, rotate(to_first, high))
            store(point.on_second, add(offset, rotate(to_second, low)))
            store(point.normal, rotate(to_second, normal))
            is_padded = _on_pad(first, vec(point.on_first), rotate(to_first, normal)[2]) or _on_pad(
                second, vec(point.on_second), -point.normal[2]
            )
            point.friction = contact.pad_friction if is_padded else contact.friction
            point.push, end = 0.0, end + 1
            if gap < least:
                least = gap
                store(contact.anchor, vec(point.on_first))
    contact.gap = least
    # An overlap that was not made by pressing must give no force, or it would clamp the parts.
    if contact.count == 0 or contact.state == NEW:
        if along[2] < 0.7:
            contact.carries = 0.0
        if contact.carries:
            contact.clearance = -least if least < (CLOSED if contact.state == NEW else 0.0) else 0.0
        else:
            contact.clearance = max(PLAY - least, 0.0)
    return end


@inner
def relative_pose(contact: Row, a: Row, b: Row) -> tuple[Vec, Quat]:
    """Where a contact's anchor lies in the second body's own axes, and how the first is turned in them."""
    back = inverse(quat(b.xyzw))
    anchor = add(sub(vec(a.centre), vec(b.centre)), rotate(quat(a.xyzw), vec(contact.anchor)))
    return rotate(back, anchor), compose(back, quat(a.xyzw))


@entry(
    *(records(BODY), np.zeros((0, 2), np.int64), records(CONTACT), records(PART), records(CORNER)),
    *(records(POINT), records(POINT), outlines(), (0.0, 0.0, 0.0)),
)
def find_points(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, parts: np.ndarray, corners: np.ndarray,
    old: np.ndarray, new: np.ndarray, faces: np.ndarray, along: Vec,
) -> int:  # fmt: skip
    """Write every contact's points into `new`, and give their number.

    Those that are `CURRENT` are copied from `old`. The others are found.
    `pairs` has each contact's two bodies, and `parts` two rows for each contact. With
    a unit vector `along`, the parts are seen along that, and every point is kept however wide its gap.
    """
    read = written = 0
    for n in range(len(contacts)):
        contact, count = contacts[n], int(contacts[n].count)
        end = written + count
        if contact.state == CURRENT:
            for i in range(count):
                new[written + i] = old[read + i]
        else:
            a, b = bodies[pairs[n, 0]], bodies[pairs[n, 1]]
            end = _find(contact, parts[2 * n], parts[2 * n + 1], a, b, corners, faces, new, written, along)
            anchor, xyzw = relative_pose(contact, a, b)
            store(contact.found_at, anchor)
            store_quat(contact.found_xyzw, xyzw)
            contact.count, contact.state = end - written, CURRENT
        read, written = read + count, end
    return written
