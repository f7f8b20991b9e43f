"""Which faces two convex parts turn toward each other. All of it is compiled.

The direction between the parts is found by the Gilbert-Johnson-Keerthi method. It needs them apart, so it
is given their cores, which are a little smaller.
"""

from __future__ import annotations

import math

import numpy as np

from ..model.space import UNTURNED, ZERO, Quat, Vec
from .compiled import Row, add, cross, dot, entry, inner, inverse, length, rotate, scale, sub, vec
from .contact_arrays import CORNER, PART, records

SKIN = 0.25  # mm by which a core is smaller than its part
PRECISION = 1e-11  # mm
MOST_ROUNDS = 48
FAR = 1.5  # mm; parts that are further apart are not looked at closely

# A rim has a corner at every `COARSE`-th of `STOPS` fixed places, and more round the point that touches.
# That point travels round the rim as a face rolls on it, and can only roll from one corner to the next.
STOPS, COARSE = 2048, 64
_CLOSE = np.array([-34, -21, -13, -8, -5, -3, -2, -1, 0, 1, 2, 3, 5, 8, 13, 21, 34])
_COSINES = np.cos(np.arange(STOPS) * math.tau / STOPS)
STRIP = 0.01  # mm; half the width of the flat strip that stands in for a round side
FLAT_SIDE = math.sin(math.radians(3))  # within this angle, a round-ended road meets with its flat side

Placed = tuple[Vec, Quat]  # a part's centre and rotation
Core = tuple[Row, np.ndarray, Placed, float]  # a part, its table of corners, its place, and its skin


@inner
def _core_point(core: Core, toward: Vec) -> Vec:
    """The point of a part's core that lies furthest in a direction."""
    part, corners, placed, skin = core
    x, y, z = rotate(inverse(placed[1]), toward)
    a, b, c = vec(part.half)
    a, b, c = max(a - skin, a / 8), max(b - skin, b / 8), max(c - skin, c / 8)
    point, best = (0.0, 0.0, 0.0), -math.inf
    for n in range(int(part.first), int(part.first + part.rows)):
        u, v, w = vec(corners[n].at)
        reach = a * u * x + b * v * y + c * w * z
        if reach > best:
            point, best = (a * u, b * v, c * w), reach
    if not part.rows:
        a = b if part.straight else a
        size = math.sqrt(a * a * x * x + b * b * y * y) + 1e-300
        point = (a * a * x / size + math.copysign(part.straight, x), b * b * y / size, math.copysign(c, z))
    return add(placed[0], rotate(placed[1], point))


@inner
def _nearest_in_triangle(new: Vec, b: Vec, c: Vec) -> tuple[Vec, Vec, Vec]:
    """A triangle's point nearest the origin, which is not on the edge opposite `new`, and the two other
    corners that span it. `new` stands in for one that is not needed.
    """
    normal = cross(sub(b, new), sub(c, new))
    area = dot(normal, normal)
    inside = min(dot(cross(new, b), normal), dot(cross(b, c), normal), dot(cross(c, new), normal)) >= 0
    if area > 1e-24 and inside:
        return scale(normal, dot(normal, new) / area), b, c
    best, kept = new, new
    for other in (b, c):
        edge = sub(other, new)
        point = add(new, scale(edge, min(1.0, max(0.0, -dot(new, edge) / (dot(edge, edge) + 1e-300)))))
        if dot(point, point) < dot(best, best):
            best, kept = point, other
    return best, kept, new


@inner
def _cores_apart(first: Core, second: Core, enough: float) -> tuple[Vec, float]:
    """The unit vector from the second core to the first, and their distance.

    That is not positive if they overlap. If it is over `enough`, a lower bound may be given.
    """
    direction = nearest = p = q = r = (0.0, 0.0, 1.0)  # the last three are the simplex
    upper, lower = math.inf, -math.inf
    for round_ in range(MOST_ROUNDS):
        toward = scale(nearest, 1 / length(nearest))
        new = sub(_core_point(first, scale(toward, -1.0)), _core_point(second, toward))
        if dot(new, toward) > lower:
            lower, direction = dot(new, toward), toward
        if upper - lower < PRECISION or lower > enough:
            break
        if round_ == 0:
            p = q = r = new
        was = upper
        for u, v in ((p, q), (q, r), (r, p)):
            point, u, v = _nearest_in_triangle(new, u, v)
            if length(point) < upper:
                nearest, upper, q, r = point, length(point), u, v
        p = new
        if upper == was or upper < 1e-7:
            break
    return direction, lower


@entry(*(records(PART), records(CORNER), ZERO, UNTURNED, 0.0) * 2, 0.0)
def cores_apart(
    first: np.ndarray, first_corners: np.ndarray, a: Vec, a_xyzw: Quat, first_skin: float,
    second: np.ndarray, second_corners: np.ndarray, b: Vec, b_xyzw: Quat, second_skin: float, enough: float,
) -> tuple[Vec, float]:  # fmt: skip
    """`_cores_apart` for Python, which gives each part as an array of one record."""
    return _cores_apart(
        (first[0], first_corners, (sub(a, b), a_xyzw), first_skin),
        (second[0], second_corners, (ZERO, b_xyzw), second_skin),
        enough,
    )


@inner
def direction_between(
    first: Row, second: Row, corners: np.ndarray, a: Placed, b: Placed
) -> tuple[Vec, float]:
    """The unit vector from the second part to the first, and about their distance if they are apart."""
    skin = SKIN
    while True:  # with ever smaller cores, while they overlap
        way, apart = _cores_apart((first, corners, a, skin), (second, corners, b, skin), 2 * skin + FAR)
        if apart > 1e-3 or skin > 100:
            return way, apart - 2 * skin
        skin *= 4


@inner
def _set_corner(outline: np.ndarray, n: int, placed: Placed, own: Vec) -> int:
    outline[n, 0], outline[n, 1], outline[n, 2] = add(placed[0], rotate(placed[1], own))
    return n + 1


@inner
def _flat_face(
    part: Row, corners: np.ndarray, placed: Placed, toward: Vec, outline: np.ndarray
) -> tuple[int, Vec]:
    """Of the faces at a polyhedron's furthest corner, the one that is most nearly square to a direction."""
    first, last, half = int(part.first), int(part.first + part.rows), vec(part.half)
    stretched = (toward[0] * half[0], toward[1] * half[1], toward[2] * half[2])
    chosen, best = first, -math.inf
    for n in range(first, last):
        score = dot(vec(corners[n].at), stretched) + 1e-3 * dot(vec(corners[n].normal), toward)
        if score > best:
            chosen, best = n, score
    count = 0
    for n in range(first, last):
        if corners[n].face == corners[chosen].face:
            u, v, w = vec(corners[n].at)
            count = _set_corner(outline, count, placed, (u * half[0], v * half[1], w * half[2]))
    return count, vec(corners[chosen].normal)


@inner
def _round_end(part: Row, placed: Placed, toward: Vec, outline: np.ndarray) -> int:
    """The top or the underside of a round part, anticlockwise as seen from outside."""
    a, b, c = vec(part.half)
    a, side = a - part.straight, math.copysign(1.0, toward[2])
    x, y = a * toward[0], b * toward[1] * side
    is_inclined = x * x + y * y > 1e-12 * a * b
    nearest = math.floor(math.atan2(y, x) / math.tau * STOPS + 0.5) if is_inclined else 0
    close = len(_CLOSE) if is_inclined else 0
    after = ((nearest + COARSE * 5 // 8) // COARSE + 1) * COARSE  # the first coarse stop past the close ones
    count, end, first_end = 0, 0.0, 0.0
    for n in range(close + STOPS // COARSE + 1):
        stop = nearest + _CLOSE[n] if n < close else after + (n - close) * COARSE
        is_past = stop > nearest + STOPS - COARSE * 5 // 8 if is_inclined else n == STOPS // COARSE
        was, end = end, 1.0 if (stop + STOPS // 4) % STOPS < STOPS // 2 else -1.0
        first_end = end if n == 0 else first_end
        end = first_end if is_past else end
        if part.straight and was == -end:  # a straight side lies between this corner and the last
            for way in (was, end):
                count = _set_corner(outline, count, placed, (way * part.straight, was * b * side, c * side))
        if is_past:
            break
        x, y = a * _COSINES[stop % STOPS], b * _COSINES[(stop - STOPS // 4) % STOPS]
        if not part.straight or stop % (STOPS // 2) != STOPS // 4:
            count = _set_corner(outline, count, placed, (x + end * part.straight, y * side, c * side))
    return count


@inner
def _round_side(part: Row, placed: Placed, toward: Vec, outline: np.ndarray) -> Vec:
    """The strip of a round part's side that faces a direction. Gives its normal."""
    a, b, c = vec(part.half)
    a, size = a - part.straight, math.sqrt(toward[0] ** 2 + toward[1] ** 2)
    x, y, wide = toward[0] / size, toward[1] / size, STRIP
    size = math.sqrt(a * a * x * x + b * b * y * y)
    u, v = a * a * x / size + math.copysign(part.straight, x), b * b * y / size
    if part.straight and abs(x) < FLAT_SIDE:
        x, y, u, v, wide = 0.0, math.copysign(1.0, y), 0.0, math.copysign(b, y), part.straight
    count = 0
    for along, z in ((-wide, -c), (wide, -c), (wide, c), (-wide, c)):
        count = _set_corner(outline, count, placed, (u - y * along, v + x * along, z))
    return (x, y, 0.0)


@inner
def face_toward(
    part: Row, corners: np.ndarray, placed: Placed, up: float, outline: np.ndarray
) -> tuple[int, Vec, bool, bool]:
    """Write into `outline` the corners of the face that looks up (`up` is 1) or down (-1).

    Gives their number, the face's outward normal, whether it is a round end, and whether a round side.
    """
    toward = rotate(inverse(placed[1]), (0.0, 0.0, up))
    is_end = not part.rows and abs(toward[2]) > 0.7
    if part.rows:
        count, normal = _flat_face(part, corners, placed, toward, outline)
    elif is_end:
        count, normal = _round_end(part, placed, toward, outline), (0.0, 0.0, math.copysign(1.0, toward[2]))
    else:
        count, normal = 4, _round_side(part, placed, toward, outline)
    return count, rotate(placed[1], normal), is_end, not part.rows and not is_end
