"""One step toward rest, for any bodies and contacts. It is compiled.

The bodies start from rest, and make the small movement q that minimises

    q·M q / (2 fall)  -  weights·q  +  the energy of stiff springs at the contacts.

The first term is an inertia: a free body would go `fall` mm. Each point of a contact is a spring that can
only push. Each contact also has one spring for its friction, at its centre of pressure, which slips when

    force² + (moment about the normal / radius of the pressed area)²  >  (friction × load)².

The force that is left in it is remembered. So forces come only from pressing, they are unique, and nothing
is clamped by itself.

With the limits of friction held fixed, the energy is convex. Newton's method minimises it, and the limits
follow the pushes between iterations. The step has converged when every body balances with limits that are up
to date.
"""

from __future__ import annotations

import math

import numpy as np

from ..geometry.compiled import (
    Row,
    add,
    compose,
    cross,
    dot,
    entry,
    inner,
    inner_sum,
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
from ..geometry.contact_arrays import BODY, CONTACT, POINT, STALE, records
from ..geometry.contact_points import relative_pose
from ..model.position import PATCH
from ..model.space import ZERO, Vec

SINK = 1e-5  # mm by which a contact's load would press a single point in
# A contact at a side is this much less stiff, since no weight has pressed it flat. So it bears only what the
# contacts underneath cannot, and its friction is never counted on more than it must be.
SIDE = 0.003
# A side that slopes does bear weight, as in an arch, which would sag on such soft contacts.
SLOPING_SIDE, LEAST_SLOPE = 0.03, 0.2  # the same share, where the normal's upward part is above this
# A face presses all over, and not only at the corners that stand for it. Under an evenly pressed disc, the
# mean distance of the pressure from the centre is this share of the radius.
MEAN_RADIUS = 2 / 3
LONGEST_STEP = 0.3  # mm; the contacts are taken as linear within one step
BALANCED = 1e-4  # the force that may be left on a body, over its weight and a tenth of what presses on it
ROUGHLY = 0.03  # the same share; the limits of friction are renewed once the forces balance this well
PATIENT = 10  # iterations, after which the limits are renewed by halves, as they may be going to and fro
MOST_ITERATIONS = 40
# After this much relative movement, in mm and in radians, a contact's points are found anew.
STALE_SHIFT, STALE_TURN = 0.005, 2e-4

_VEC = ("f8", (3,))
# A point that may touch in this step. A `rate` is the change in a whole Newton step.
SPRING = np.dtype(
    [
        ("friction", "f8"),
        ("normal", _VEC),
        ("lever", _VEC),  # the moment of a unit push about the first body's centre
        ("arm", _VEC),  # from that centre
        ("push", "f8"),  # negative across a gap
        ("rate", "f8"),
        ("point", "i8"),
    ]
)
# A contact's friction in this step.
GRIP = np.dtype(
    [
        ("start", "i8"),  # of the contact's springs
        ("end", "i8"),
        ("arm", _VEC),  # from the first body's centre to the centre of pressure
        ("normal", _VEC),
        ("radius", "f8"),  # of the pressed area
        ("stiffness", "f8"),
        ("limit", "f8"),
        # The friction if it never slipped. Its part along the normal is the moment about that, over `radius`.
        ("shear", _VEC),
        ("rate", _VEC),
    ]
)

Movement = tuple[Vec, Vec]  # a shift at the first body's centre, and a turn


@inner
def _relative(moves: np.ndarray, bodies: np.ndarray, first: int, second: int) -> Movement:
    """The movement of the first body against the second."""
    a, b = 6 * first, 6 * second
    turn = (moves[b + 3], moves[b + 4], moves[b + 5])
    carried = cross(turn, sub(vec(bodies[first].centre), vec(bodies[second].centre)))
    shift = (moves[a] - moves[b], moves[a + 1] - moves[b + 1], moves[a + 2] - moves[b + 2])
    return sub(shift, carried), sub((moves[a + 3], moves[a + 4], moves[a + 5]), turn)


@inner
def _travel(body: Row, shift: Vec, turn: Vec) -> float:
    """The most that any point of a body goes in a small movement."""
    swing = cross(turn, rotate(quat(body.xyzw), vec(body.reach)))
    return float(length(shift) + length(swing) + body.lever * length(turn))


@inner
def _shear_of(grip: Row, movement: Movement, stiffness: float) -> Vec:
    """The shear with which a contact resists a movement."""
    (shift, turn), normal = movement, vec(grip.normal)
    move = add(shift, cross(turn, vec(grip.arm)))
    return scale(add(move, scale(normal, grip.radius * dot(turn, normal) - dot(move, normal))), -stiffness)


@inner
def _wrench(grip: Row, shear: Vec) -> tuple[Vec, Vec]:
    """The force of a shear, and its moment about the first body's centre."""
    normal = vec(grip.normal)
    twist = dot(shear, normal)
    force = sub(shear, scale(normal, twist))
    return force, add(cross(vec(grip.arm), force), scale(normal, grip.radius * twist))


@inner
def _held(grip: Row, shear: Vec) -> float:
    """The share of a shear that friction can hold."""
    return float(min(1.0, grip.limit / (length(shear) + 1e-300)))


@inner
def _renew(
    grip: Row, contact: Row, springs: np.ndarray, movement: Movement, least: float, share: float
) -> None:
    """Bring a contact's friction this share of the way to the place and the limit that its pushes call for.

    Each point that touches counts as pushing by at least `least`.
    """
    load, centre, normal, spread, most = 0.0, ZERO, ZERO, 0.0, 0.0
    for i in range(grip.start, grip.end):
        push, arm = springs[i].push, vec(springs[i].arm)
        if push > -least or contact.glued:
            push = max(abs(push), least)
            load, spread, most = load + push, spread + push * dot(arm, arm), most + push * springs[i].friction
            centre, normal = add(centre, scale(arm, push)), add(normal, scale(vec(springs[i].normal), push))
    grip.limit = math.inf if contact.glued else grip.limit + share * (most - grip.limit)
    if load > 0:
        contact.friction = most / load
        centre, normal = scale(centre, 1 / load), scale(normal, 1 / length(normal))
        store(grip.arm, add(scale(centre, share), scale(vec(grip.arm), 1 - share)))
        store(grip.normal, normal)
        radius = max(PATCH, MEAN_RADIUS * math.sqrt(max(spread / load - dot(centre, centre), 0.0)))
        grip.radius += share * (radius - grip.radius)
    rub, normal = vec(contact.rub), vec(grip.normal)
    twist = dot(sub(vec(contact.rub_moment), cross(vec(grip.arm), rub)), normal) / grip.radius
    remembered = add(rub, scale(normal, twist - dot(rub, normal)))
    store(grip.shear, add(remembered, _shear_of(grip, movement, grip.stiffness)))


@inner
def _make_springs(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, points: np.ndarray, springs: np.ndarray,
    grips: np.ndarray, narrowest: float,
) -> None:  # fmt: skip
    read = count = 0
    for n in range(len(contacts)):
        contact, grip, a, b = contacts[n], grips[n], bodies[pairs[n, 0]], bodies[pairs[n, 1]]
        slopes = contact.count > 0 and abs(rotate(quat(b.xyzw), vec(points[read].normal))[2]) > LEAST_SLOPE
        share = 1.0 if contact.carries else SLOPING_SIDE if slopes else SIDE
        grip.start, grip.stiffness = count, contact.stiffness * share
        for i in range(read, read + int(contact.count) if contact.width >= narrowest else read):
            point, spring = points[i], springs[count]
            arm, normal = rotate(quat(a.xyzw), vec(point.on_first)), rotate(quat(b.xyzw), vec(point.normal))
            other = add(sub(vec(b.centre), vec(a.centre)), rotate(quat(b.xyzw), vec(point.on_second)))
            gap = dot(sub(arm, other), normal) + contact.clearance
            if gap < (SINK if contact.glued else LONGEST_STEP):
                store(spring.arm, arm)
                store(spring.normal, normal)
                store(spring.lever, cross(arm, normal))
                spring.push = point.push if contact.glued else -grip.stiffness * gap
                spring.friction, spring.rate, spring.point, count = point.friction, 0.0, i, count + 1
        read, grip.end, grip.radius, grip.limit = read + int(contact.count), count, PATCH, 0.0
        store(grip.arm, ZERO)
        store(grip.normal, (0.0, 0.0, 1.0))
        store(grip.rate, ZERO)
        # A contact that did not slip last time begins as stuck, and gets its true limit once forces balance.
        _renew(grip, contact, springs, (ZERO, ZERO), contact.stiffness * SINK * 1e-3, 1.0)
        if grip.limit > 0 and not contact.glued:
            load = contact.load if contact.slip > 0 else 2 * (contact.load + contact.stiffness * SINK)
            grip.limit = contact.friction * load


@inner
def _sum_forces(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, springs: np.ndarray, grips: np.ndarray,
    moves: np.ndarray, share: float, renew: float,
) -> None:  # fmt: skip
    """Go this share of a Newton step, `renew` the friction by that share, and sum the forces on each body."""
    for n in range(len(bodies)):
        store(bodies[n].force, ZERO)
        store(bodies[n].moment, ZERO)
        bodies[n].pressed = 0.0
    for n in range(len(contacts)):
        contact, grip, a, b = contacts[n], grips[n], bodies[pairs[n, 0]], bodies[pairs[n, 1]]
        force, moment, load = ZERO, ZERO, 0.0
        for i in range(grip.start, grip.end):
            spring = springs[i]
            spring.push = push = spring.push + share * spring.rate
            if push > 0 or contact.glued:
                force = add(force, scale(vec(spring.normal), push))
                moment, load = add(moment, scale(vec(spring.lever), push)), load + abs(push)
        shear = add(vec(grip.shear), scale(vec(grip.rate), share))
        store(grip.shear, shear)
        if renew:
            _renew(grip, contact, springs, _relative(moves, bodies, pairs[n, 0], pairs[n, 1]), 0.0, renew)
        rub, rub_moment = _wrench(grip, scale(vec(grip.shear), _held(grip, vec(grip.shear))))
        force, moment = add(force, rub), add(moment, rub_moment)
        store(a.force, add(vec(a.force), force))
        store(a.moment, add(vec(a.moment), moment))
        store(b.force, sub(vec(b.force), force))
        store(b.moment, sub(vec(b.moment), add(moment, cross(sub(vec(a.centre), vec(b.centre)), force))))
        a.pressed, b.pressed, contact.load = a.pressed + load, b.pressed + load, load


@inner
def _add_spring(block: np.ndarray, force: Vec, moment: Vec, stiffness: float) -> None:
    """Add to the lower half of a 6 by 6 matrix a spring that acts with this unit force and moment."""
    row = force + moment
    for i in range(6):
        weighted = stiffness * row[i]
        for j in range(i + 1):
            block[6 * i + j] += weighted * row[j]


@inner
def _add_contacts(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, springs: np.ndarray, grips: np.ndarray,
    matrix: np.ndarray, rows: np.ndarray, block: np.ndarray,
) -> None:  # fmt: skip
    """Add each contact's stiffness to the lower half of the matrix, whose entry i, j is `rows[i, 0] + j`."""
    for n in range(len(contacts)):
        contact, grip, k = contacts[n], grips[n], grips[n].stiffness
        if grip.start == grip.end:
            continue
        for i in range(36):
            block[i] = 0.0
        for i in range(grip.start, grip.end):
            if springs[i].push > -1e-3 * k * SINK or contact.glued:
                _add_spring(block, vec(springs[i].normal), vec(springs[i].lever), k)
        shear = vec(grip.shear)
        held = _held(grip, shear)
        way = scale(shear, 1 / length(shear)) if 0 < held < 1 else (1.0, 0.0, 0.0)
        across = cross(way, (1.0, 0.0, 0.0) if abs(way[0]) < 0.7 else (0.0, 1.0, 0.0))
        across = scale(across, 1 / length(across))
        directions = (across, cross(way, across), way)
        for i in range(3 if held == 1 else 2):  # friction that slips has no stiffness along its slip
            force, moment = _wrench(grip, directions[i])
            _add_spring(block, force, moment, k * held)
        for i in range(6):
            for j in range(i):
                block[6 * j + i] = block[6 * i + j]
        # The block is about the first body's centre. Move its columns, and then its rows, to the second's.
        a, b = 6 * pairs[n, 0], 6 * pairs[n, 1]
        apart = sub(vec(bodies[pairs[n, 0]].centre), vec(bodies[pairs[n, 1]].centre))
        for stage in range(3 if b < len(rows) else 1):
            top, left = (a, a) if stage == 0 else (a, b) if stage == 1 else (b, b)
            for i in range(6 if stage else 0):
                at, step = (6 * i, 1) if stage == 1 else (i, 6)
                added = cross(apart, (block[at], block[at + step], block[at + 2 * step]))
                for c in range(3):
                    block[at + (3 + c) * step] += added[c]
            for i in range(6 if top < len(rows) else 0):
                for j in range(6 if stage == 1 else i + 1):
                    at = rows[max(top + i, left + j), 0] + min(top + i, left + j)
                    matrix[at] += -block[6 * i + j] if stage == 1 else block[6 * i + j]


@inner_sum
def _row_product(matrix: np.ndarray, first: int, other: np.ndarray, second: int, count: int) -> float:
    total = 0.0
    for k in range(count):  # unsigned indices are not checked for being negative, which is quicker
        total += matrix[np.uint64(first + k)] * other[np.uint64(second + k)]
    return total


@inner
def _solve(matrix: np.ndarray, rows: np.ndarray, x: np.ndarray) -> None:
    """Solve in place by Cholesky's method. Row i begins at column `rows[i, 1]`, and all before that is 0."""
    for i in range(len(rows)):
        own, start = rows[i, 0], rows[i, 1]
        for j in range(start, i + 1):
            shared = max(start, rows[j, 1])
            known = _row_product(matrix, own + shared, matrix, rows[j, 0] + shared, j - shared)
            if j < i:
                matrix[own + j] = (matrix[own + j] - known) * matrix[rows[j, 0] + j]
            else:  # the diagonal holds its inverse
                matrix[own + j] = 1 / math.sqrt(max(matrix[own + j] - known, 1e-14 * matrix[own + j]))
        x[i] = (x[i] - _row_product(matrix, own + start, x, start, i - start)) * matrix[own + i]
    for i in range(len(rows) - 1, -1, -1):
        x[i] *= matrix[rows[i, 0] + i]
        for j in range(rows[i, 1], i):
            x[j] -= matrix[rows[i, 0] + j] * x[i]


@inner
def _line_search(
    contacts: np.ndarray, springs: np.ndarray, grips: np.ndarray, slope: float, linear: float, square: float
) -> float:
    """The share of a Newton step, up to 1, at which the energy is about least. It begins with `slope`.

    `linear` and `square` are the first and second derivatives of the inertia and the weights.
    """
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(60):
        first, second = linear + share * square, square
        for n in range(len(contacts)):
            grip, glued = grips[n], contacts[n].glued
            rate = vec(grip.rate)
            shear = add(vec(grip.shear), scale(rate, share))
            held, along = _held(grip, shear), dot(rate, shear)
            work = held * along
            stiffness = held * (dot(rate, rate) - (along**2 / dot(shear, shear) if 0 < held < 1 else 0.0))
            for i in range(grip.start, grip.end):
                push = springs[i].push + share * springs[i].rate
                if push > 0 or glued:
                    work, stiffness = work + push * springs[i].rate, stiffness + springs[i].rate ** 2
            first, second = first + work / grips[n].stiffness, second + stiffness / grips[n].stiffness
        if abs(first) < -0.1 * slope or (share == 1 and first < 0):
            break
        low, high = (share, high) if first < 0 else (low, share)
        share -= first / second
        if not low < share < high:
            share = (low + high) / 2
    return share


@inner
def _move(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, points: np.ndarray, springs: np.ndarray,
    grips: np.ndarray, moves: np.ndarray, awake: int,
) -> tuple[float, int]:  # fmt: skip
    """Make the step, and remember its forces. Gives the work of friction, and how many contacts are stale."""
    for i in range(len(points)):
        points[i].push = 0.0
    work, stale = 0.0, 0
    for n in range(len(contacts)):
        contact, grip, (shift, turn) = (
            contacts[n],
            grips[n],
            _relative(moves, bodies, pairs[n, 0], pairs[n, 1]),
        )
        shear = vec(grip.shear)
        held = _held(grip, shear)
        rub, rub_moment = _wrench(grip, scale(shear, held))
        store(contact.rub, rub)
        store(contact.rub_moment, rub_moment)
        contact.slip = (1 - held) * length(shear) / grip.stiffness
        work += held * length(shear) * contact.slip
        contact.motion = contact.slip
        for i in range(grip.start, grip.end):
            spring = springs[i]
            points[spring.point].push = spring.push if contact.glued else max(spring.push, 0.0)
            opening = dot(shift, vec(spring.normal)) + dot(turn, vec(spring.lever))
            contact.motion = max(contact.motion, abs(opening))
    for n in range(awake):
        body, (shift, turn) = bodies[n], _relative(moves, bodies, n, len(bodies) - 1)
        store(body.shift, shift)
        store(body.turn, turn)
        # The centre follows an arc, so that pieces which turn together stay together.
        bend = scale(cross(turn, shift), 0.5)
        store(body.centre, add(vec(body.centre), add(add(shift, bend), scale(cross(turn, bend), 0.5))))
        size = math.sqrt(4 + dot(turn, turn))
        store_quat(body.xyzw, compose(scale(turn, 1 / size) + (2 / size,), quat(body.xyzw)))  # noqa: RUF005
    for n in range(len(contacts)):
        contact = contacts[n]
        anchor, xyzw = relative_pose(contact, bodies[pairs[n, 0]], bodies[pairs[n, 1]])
        x, y, z, _ = compose(xyzw, inverse(quat(contact.found_xyzw)))
        moved = length(sub(anchor, vec(contact.found_at))) > STALE_SHIFT or 2 * length((x, y, z)) > STALE_TURN
        if moved and not contact.glued:
            contact.state, stale = STALE, stale + 1
    return work, stale


@entry(
    *(records(BODY), np.zeros((0, 2), np.int64), records(CONTACT), records(POINT), records(SPRING)),
    *(records(GRIP), np.zeros(0), np.zeros((0, 2), np.int64), np.zeros(0), np.zeros(0), np.zeros(0)),
    np.zeros(0),
    *(ZERO, ZERO, 1.0, 0.0, 1.0),
)
def take_step(
    bodies: np.ndarray, pairs: np.ndarray, contacts: np.ndarray, points: np.ndarray, springs: np.ndarray,
    grips: np.ndarray, matrix: np.ndarray, rows: np.ndarray, moves: np.ndarray, newton: np.ndarray,
    block: np.ndarray, pushes: np.ndarray, down: Vec, offset: Vec, narrowest: float, fall: float,
    heaviest: float,
) -> tuple[float, bool, int, float, float, int]:  # fmt: skip
    """Move the bodies that have rows in the matrix, unless the step would be longer than `LONGEST_STEP`.

    Each weight acts along `down`, and `offset` from its body's centre. `pushes` adds a force and a moment for
    each body. Contacts under `narrowest` mm wide are left out. A contact gets stiffer with its load, up to a
    load of `heaviest`. The arrays from `springs` to `block`, apart from `rows`, are only room to work in.

    Gives the longest movement, whether the forces balance, how many contacts need their points found anew,
    the work of friction, the cosine between this step and the one before, and the number of iterations.
    """
    awake, weight = len(rows) // 6, down + cross(offset, down)
    for i in range(len(moves)):
        moves[i] = newton[i] = 0.0
    _make_springs(bodies, pairs, contacts, points, springs, grips, narrowest)
    share, renew, balanced, iterations = 0.0, 0.0 if awake else 1.0, False, 0
    while True:
        _sum_forces(bodies, pairs, contacts, springs, grips, moves, share, renew)
        for i in range(len(matrix)):
            matrix[i] = 0.0
        worst, longest, alike, now, before = 0.0, 0.0, 0.0, 1e-300, 1e-300
        for n in range(awake):
            body, (shift, turn) = bodies[n], _relative(moves, bodies, n, len(bodies) - 1)
            held, last = vec(body.force) + vec(body.moment), vec(body.shift) + vec(body.turn)
            for c in range(6):
                i, squared = 6 * n + c, 1.0 if c < 3 else body.lever**2
                matrix[rows[i, 0] + i] = inertia = body.mass * squared / fall
                newton[i] = held[c] + body.mass * weight[c] + pushes[i] - inertia * moves[i]
                worst = max(worst, newton[i] ** 2 / squared / (body.mass + 0.1 * body.pressed) ** 2)
                alike += squared * moves[i] * last[c]
                now, before = now + squared * moves[i] ** 2, before + squared * last[c] ** 2
            longest = max(longest, _travel(body, shift, turn))
        worst = math.sqrt(worst)
        balanced = renew == 1 and worst < BALANCED
        if balanced or iterations == MOST_ITERATIONS or (iterations > 4 and longest > 10 * LONGEST_STEP):
            break
        if iterations and (worst < BALANCED or (not renew and worst < ROUGHLY)):
            share, renew = 0.0, 1.0 if iterations < PATIENT or worst < BALANCED else 0.5
            continue
        iterations += 1
        _add_contacts(bodies, pairs, contacts, springs, grips, matrix, rows, block)
        _solve(matrix, rows, newton)
        slope = linear = square = 0.0
        for n in range(awake):
            body = bodies[n]
            held = vec(body.force) + vec(body.moment)
            for c in range(6):
                i, inertia = 6 * n + c, body.mass * (1.0 if c < 3 else body.lever**2) / fall
                linear += (inertia * moves[i] - body.mass * weight[c] - pushes[i]) * newton[i]
                square, slope = square + inertia * newton[i] ** 2, slope - held[c] * newton[i]
        for n in range(len(contacts)):
            movement, k = _relative(newton, bodies, pairs[n, 0], pairs[n, 1]), grips[n].stiffness
            store(grips[n].rate, _shear_of(grips[n], movement, k))
            for i in range(grips[n].start, grips[n].end):
                spring = springs[i]
                spring.rate = -k * (
                    dot(movement[0], vec(spring.normal)) + dot(movement[1], vec(spring.lever))
                )
        share = _line_search(contacts, springs, grips, min(slope + linear, -1e-300), linear, square)
        for i in range(6 * awake):
            moves[i] += share * newton[i]
        renew = 0.0 if iterations % 8 else 0.5

    work, stale = 0.0, 0
    if longest <= LONGEST_STEP:
        work, stale = _move(bodies, pairs, contacts, points, springs, grips, moves, awake)
    for n in range(len(contacts) if balanced else 0):
        wanted = min(contacts[n].load, heaviest) / SINK
        if wanted > 8 * contacts[n].stiffness:
            contacts[n].stiffness, balanced = wanted, False
    return longest, balanced, stale, work, alike / math.sqrt(now) / math.sqrt(before), iterations
