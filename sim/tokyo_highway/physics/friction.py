"""Brings the forces of one tick of the engine into line with Coulomb's law. It is compiled.

PyBullet limits friction on two axes separately, and fixes those axes before it solves. So a joint can hold up
to √2 times too much, and a sliding point runs on like a skate where it should turn. It also has only one
coefficient for each body. After each tick, a few sweeps of projected Gauss-Seidel start from the engine's
forces, and end at ones for which

    |friction| ≤ coefficient × load at each point, with the friction opposed to the slip wherever it slips.

The same sweeps add the resistance to spinning and rolling.

PyBullet also begins each solve with no friction, and what it has not built up by its last iteration shows as
creep. So the friction of each joint that sticks is given to its bodies again before the next tick, and
PyBullet has to find only the change.

Units are the engine's, and forces are impulses.
"""

from __future__ import annotations

import math

import numpy as np

from ..geometry.compiled import (
    Row,
    add,
    cross,
    dot,
    entry,
    inner,
    length,
    quat,
    rotate,
    scale,
    store,
    store_quat,
    sub,
    vec,
)
from ..geometry.contact_arrays import records
from ..model.position import END_GRAIN, ON_PAD, PATCH
from ..model.space import ZERO, Vec

CM = 0.1  # per mm
SKIN = 0.001  # mm added all round, and allowed as overlap: boxes find contacts only while they overlap
MOST_SWEEPS = 20
CONVERGED = 0.02 * CM  # per second; the sweeps end when they change no point's velocity by more
BREAKS_LOOSE = 3.0 * CM  # per second; a joint that slips faster has sliding friction
GRIPS_AGAIN = 1.0 * CM  # per second; and it has static friction again below this
STICKS = 1.0 * CM  # per second; the friction of a joint that slips less is kept for the next tick
NOTICEABLE = 0.03  # of a sleeping body's weight and load; a smaller change in the forces on it is ignored

_VEC = ("f8", (3,))
MOTION = np.dtype(
    [
        ("centre", _VEC),  # of mass
        ("xyzw", ("f8", (4,))),  # of its principal axes, in which its own vectors are given
        ("velocity", _VEC),
        ("spin", _VEC),
        ("inverse_mass", "f8"),  # 0 if it is fixed
        ("inverse_inertia", _VEC),
        ("own_axis", _VEC),  # of a pillar
        ("is_round", "f8"),  # 1 if no normal force can turn it about that axis
        ("rolling", "f8"),  # the lever of its rolling resistance
        ("side_rolling", "f8"),  # the same on a pillar's side
        ("reach", _VEC),  # from its centre to an end, along the longest of its own axes
        ("lever", "f8"),  # from that axis to its edge
        ("sleeping_weight", "f8"),  # if it is fixed only for as long as it bears the forces on it
        ("speed", "f8"),  # of its fastest point
        ("travelled", "f8"),  # by that point, in all
        ("force", _VEC),  # of the last tick on a fixed body, as a force and not an impulse
        ("moment", _VEC),
        ("reported_force", _VEC),  # the last that were noticeably new
        ("reported_moment", _VEC),
        ("kept_velocity", _VEC),  # what the friction that is kept adds before the next tick
        ("kept_spin", _VEC),
        ("axis", _VEC),  # `own_axis` in the board's axes
        ("turn_x", _VEC),  # the spin that a unit moment about the board's x gives it
        ("turn_y", _VEC),
        ("turn_z", _VEC),
        ("own_forward", _VEC),  # the piece's own x and z axes, if it has pads
        ("own_up", _VEC),
        ("pads", ("f8", (2,))),  # they lie behind and beyond these distances along `own_forward`
    ]
)
# Two bodies that have touched. Forces act on the first.
JOINT = np.dtype(
    [
        ("first", "i8"),
        ("second", "i8"),
        ("side_friction", "f8"),
        ("end_friction", "f8"),
        ("pad_friction", "f8"),
        ("slides", "f8"),
        ("slip", "f8"),  # its speed after the last tick
        ("load", "f8"),
        ("start", "i8"),  # of its points
        ("end", "i8"),
        ("normal", _VEC),
        ("spinning", "f8"),  # the levers of its resistances
        ("rolling", "f8"),
        ("moment", _VEC),  # of those
    ]
)
TOUCH_POINT = np.dtype(
    [
        ("order", "i8"),  # by which the points are sorted
        ("joint", "i8"),
        ("at", _VEC),
        ("normal", _VEC),
        ("gap", "f8"),
        ("load", "f8"),
        ("first_rub", "f8"),  # the engine's friction, along each of its two directions
        ("first_way", _VEC),
        ("second_rub", "f8"),
        ("second_way", _VEC),
        ("rub", _VEC),
        ("kept", _VEC),  # the friction that is given again before the next tick
        ("kept_moment", _VEC),  # the same of its joint's resistances, for the first point of each joint
        ("coefficient", "f8"),
        ("lever_a", _VEC),  # the moment of a unit load about the first body's centre
        ("lever_b", _VEC),
        ("parting", "f8"),  # the least velocity along the normal
        ("give", "f8"),  # the velocity that a unit impulse along the normal makes
        ("side_give", "f8"),
    ]
)


@inner
def _turned_by(body: Row, moment: Vec) -> Vec:
    x, y = scale(vec(body.turn_x), moment[0]), scale(vec(body.turn_y), moment[1])
    return add(add(x, y), scale(vec(body.turn_z), moment[2]))


@inner
def _apply(a: Row, b: Row, force: Vec, on_a: Vec, on_b: Vec) -> None:
    """Give the first body an impulse and the moment `on_a`, and the second the opposite with `on_b`."""
    store(a.velocity, add(vec(a.velocity), scale(force, a.inverse_mass)))
    store(a.spin, add(vec(a.spin), _turned_by(a, on_a)))
    store(b.velocity, sub(vec(b.velocity), scale(force, b.inverse_mass)))
    store(b.spin, sub(vec(b.spin), _turned_by(b, on_b)))


@inner
def _give(a: Row, b: Row, on_a: Vec, on_b: Vec) -> float:
    turning = dot(on_a, _turned_by(a, on_a)) + dot(on_b, _turned_by(b, on_b))
    return float(a.inverse_mass + b.inverse_mass + turning)


@inner
def _passing(point: Row, a: Row, b: Row) -> Vec:
    """The velocity of the first body against the second, at a point."""
    at = vec(point.at)
    turning = sub(cross(vec(a.spin), sub(at, vec(a.centre))), cross(vec(b.spin), sub(at, vec(b.centre))))
    return add(sub(vec(a.velocity), vec(b.velocity)), turning)


@inner
def _slip(point: Row, a: Row, b: Row) -> Vec:
    passing, normal = _passing(point, a, b), vec(point.normal)
    return sub(passing, scale(normal, dot(passing, normal)))


@inner
def _slip_speed(joint: Row, a: Row, b: Row, points: np.ndarray) -> float:
    """The mean over a joint's load."""
    load, slip = 1e-300, 0.0
    for n in range(joint.start, joint.end):
        load, slip = load + points[n].load, slip + points[n].load * length(_slip(points[n], a, b))
    return slip / load


@inner
def _parting(point: Row, a: Row, b: Row) -> float:
    turning = dot(vec(a.spin), vec(point.lever_a)) - dot(vec(b.spin), vec(point.lever_b))
    return dot(sub(vec(a.velocity), vec(b.velocity)), vec(point.normal)) + turning


@inner
def _false_moment(body: Row, lever: Vec) -> Vec:
    """The part of a normal force's moment that comes only from its point lagging behind a rolling pillar."""
    return scale(vec(body.axis), body.is_round * dot(vec(body.axis), lever))


@inner
def _speed(body: Row) -> float:
    swing = cross(vec(body.spin), rotate(quat(body.xyzw), vec(body.reach)))
    return float(length(vec(body.velocity)) + length(swing) + body.lever * length(vec(body.spin)))


@inner
def _on_pad(body: Row, point: Row, sign: float) -> bool:
    """Whether a point is on one of a body's pads. `sign` is 1 for the joint's first body, and else -1."""
    if sign * dot(rotate(quat(body.xyzw), vec(body.own_up)), vec(point.normal)) <= ON_PAD:
        return False
    along = dot(rotate(quat(body.xyzw), vec(body.own_forward)), sub(vec(point.at), vec(body.centre)))
    return not body.pads[0] < along < body.pads[1]


@inner
def _prepare(joint: Row, a: Row, b: Row, points: np.ndarray, seconds: float, sliding: float) -> None:
    """Turn the engine's forces into impulses, and choose a joint's coefficients."""
    load, spread, centre, normal = 1e-300, 0.0, ZERO, ZERO
    for n in range(joint.start, joint.end):
        point = points[n]
        own, arm_a, arm_b = (
            vec(point.normal),
            sub(vec(point.at), vec(a.centre)),
            sub(vec(point.at), vec(b.centre)),
        )
        first, second = vec(point.first_way), vec(point.second_way)
        point.load *= seconds
        store(
            point.rub, add(scale(first, point.first_rub * seconds), scale(second, point.second_rub * seconds))
        )
        lever_a, lever_b = cross(arm_a, own), cross(arm_b, own)
        false_a, false_b = _false_moment(a, lever_a), _false_moment(b, lever_b)
        store(point.lever_a, sub(lever_a, false_a))
        store(point.lever_b, sub(lever_b, false_b))
        point.give = _give(a, b, vec(point.lever_a), vec(point.lever_b))
        point.side_give = max(
            _give(a, b, cross(arm_a, first), cross(arm_b, first)),
            _give(a, b, cross(arm_a, second), cross(arm_b, second)),
        )
        _apply(a, b, ZERO, scale(false_a, -point.load), scale(false_b, -point.load))
        load += point.load
        centre, normal = add(centre, scale(arm_a, point.load)), add(normal, scale(own, point.load))
        spread += point.load * dot(arm_a, arm_a)
    joint.slip = max(joint.slip, _slip_speed(joint, a, b, points))
    if load > 1e-200:  # a piece that skips along has not gripped again
        joint.slides = joint.slip > (GRIPS_AGAIN if joint.slides else BREAKS_LOOSE)
    normal, centre = scale(normal, 1 / (length(normal) + 1e-300)), scale(centre, 1 / load)
    end_a, end_b = abs(dot(vec(a.axis), normal)) > END_GRAIN, abs(dot(vec(b.axis), normal)) > END_GRAIN
    static = joint.end_friction if end_a or end_b else joint.side_friction
    most = 0.0
    for n in range(joint.start, joint.end):
        point = points[n]
        own_static = joint.pad_friction if _on_pad(a, point, 1.0) or _on_pad(b, point, -1.0) else static
        point.coefficient = own_static * (sliding if joint.slides else 1.0)
        most += point.coefficient * point.load
    joint.spinning = most / load * max(PATCH * CM - math.sqrt(abs(spread / load - dot(centre, centre))), 0.0)
    joint.rolling = max(a.rolling if end_a else a.side_rolling, b.rolling if end_b else b.side_rolling)
    joint.load = load
    store(joint.normal, normal)
    store(joint.moment, ZERO)


@inner
def _sweep(joint: Row, a: Row, b: Row, points: np.ndarray) -> float:
    """Improve a joint's forces once. Gives the most by which that changed a point's velocity."""
    changed, joint.load = 0.0, 0.0
    for n in range(joint.start, joint.end):
        point = points[n]
        more = max((point.parting - _parting(point, a, b)) / point.give, -point.load)
        point.load += more
        joint.load += point.load
        _apply(
            a,
            b,
            scale(vec(point.normal), more),
            scale(vec(point.lever_a), more),
            scale(vec(point.lever_b), more),
        )
        rub = sub(vec(point.rub), scale(_slip(point, a, b), 1 / point.side_give))
        rub = scale(rub, min(1.0, point.coefficient * point.load / (length(rub) + 1e-300)))
        added, at = sub(rub, vec(point.rub)), vec(point.at)
        store(point.rub, rub)
        _apply(a, b, added, cross(sub(at, vec(a.centre)), added), cross(sub(at, vec(b.centre)), added))
        changed = max(changed, abs(more) * point.give, length(added) * point.side_give)
    normal = vec(joint.normal)
    for is_rolling in range(2):
        spin, moment = sub(vec(a.spin), vec(b.spin)), vec(joint.moment)
        about, held = scale(normal, dot(spin, normal)), scale(normal, dot(moment, normal))
        if is_rolling:
            about, held = sub(spin, about), sub(moment, held)
        give = dot(about, add(_turned_by(a, about), _turned_by(b, about))) + 1e-300
        wanted = sub(held, scale(about, dot(about, about) / give))
        limit = joint.load * (joint.rolling if is_rolling else joint.spinning)
        added = sub(scale(wanted, min(1.0, limit / (length(wanted) + 1e-300))), held)
        store(joint.moment, add(moment, added))
        _apply(a, b, ZERO, added, added)
    return changed


@inner
def _take_over(old: Row, joint: Row, a: Row, b: Row, points: np.ndarray) -> None:
    """Move the friction that a point of the last tick has kept to the nearest point of its joint."""
    impulse, nearest = vec(old.kept), joint.start
    _apply(a, b, scale(impulse, -1.0), scale(vec(old.lever_a), -1.0), scale(vec(old.lever_b), -1.0))
    if joint.end == joint.start:
        _apply(a, b, ZERO, scale(vec(old.kept_moment), -1.0), scale(vec(old.kept_moment), -1.0))
        return
    store(joint.moment, add(vec(joint.moment), vec(old.kept_moment)))
    for n in range(joint.start + 1, joint.end):
        if length(sub(vec(points[n].at), vec(old.at))) < length(sub(vec(points[nearest].at), vec(old.at))):
            nearest = n
    point = points[nearest]
    at, normal = vec(point.at), vec(point.normal)
    rub = sub(impulse, scale(normal, dot(impulse, normal)))
    store(point.rub, add(vec(point.rub), rub))
    _apply(a, b, rub, cross(sub(at, vec(a.centre)), rub), cross(sub(at, vec(b.centre)), rub))


@inner
def _has_new_forces(body: Row) -> bool:
    force, moment = vec(body.reported_force), vec(body.reported_moment)
    change = max(length(sub(vec(body.force), force)), length(sub(vec(body.moment), moment)) / body.lever)
    return bool(change > NOTICEABLE * (body.sleeping_weight + length(force)))


@inner
def _add_force(body: Row, point: Row, sign: float, time: float) -> Vec:
    """Add a point's forces to a body's sums. Gives the moment of the friction that the point keeps."""
    arm, kept = sub(vec(point.at), vec(body.centre)), vec(point.kept)
    force = scale(add(vec(point.rub), scale(vec(point.normal), point.load)), sign / time)
    store(body.force, add(vec(body.force), force))
    store(body.moment, add(vec(body.moment), cross(arm, force)))
    store(body.kept_velocity, add(vec(body.kept_velocity), scale(kept, sign * body.inverse_mass)))
    moment = add(cross(arm, kept), vec(point.kept_moment))
    store(body.kept_spin, add(vec(body.kept_spin), scale(_turned_by(body, moment), sign)))
    return cross(arm, kept)


@inner
def _sum_forces(bodies: np.ndarray, joints: np.ndarray, points: np.ndarray, time: float) -> bool:
    """Says whether the forces on any sleeping body are noticeably new."""
    for n in range(len(bodies)):
        store(bodies[n].force, ZERO)
        store(bodies[n].moment, ZERO)
        store(bodies[n].kept_velocity, ZERO)
        store(bodies[n].kept_spin, ZERO)
    for n in range(len(points)):
        point, joint = points[n], joints[points[n].joint]
        a, b = bodies[joint.first], bodies[joint.second]
        if n == joint.start:
            joint.slip = _slip_speed(joint, a, b, points)
            store(point.kept_moment, scale(vec(joint.moment), 1.0 * (joint.slip < STICKS)))
        store(point.kept, scale(vec(point.rub), 1.0 * (joint.slip < STICKS)))
        store(point.lever_a, _add_force(a, point, 1.0, time))
        store(point.lever_b, _add_force(b, point, -1.0, time))
    are_new = False
    for n in range(len(bodies)):
        are_new |= bodies[n].sleeping_weight > 0 and _has_new_forces(bodies[n])
    for n in range(len(bodies) if are_new else 0):
        store(bodies[n].reported_force, vec(bodies[n].force))
        store(bodies[n].reported_moment, vec(bodies[n].moment))
    return are_new


@entry(
    *(records(MOTION), np.zeros(0, np.int64), np.zeros((0, 13)), records(JOINT)),
    *(records(TOUCH_POINT), records(TOUCH_POINT), 0.0, 0.0, 0.0),
)
def correct_tick(
    bodies: np.ndarray, free: np.ndarray, states: np.ndarray, joints: np.ndarray, points: np.ndarray,
    old: np.ndarray, seconds: float, force_time: float, sliding: float,
) -> tuple[bool, float]:  # fmt: skip
    """Correct the `states` of the `free` bodies: each row has a centre, a rotation, a velocity and a spin.
    `old` has the last tick's points.

    The tick took `seconds`, and gravity acted for `force_time`. `sliding` is the share of its friction that a
    sliding joint keeps. Gives whether the forces on a sleeping body are noticeably new, and the deepest
    overlap.
    """
    for n in range(len(free)):
        body, state = bodies[free[n]], states[n]
        for c in range(3):  # the poses stay those at which the points were found, until the end
            body.velocity[c], body.spin[c] = state[7 + c], state[10 + c]
        body.travelled += _speed(body) * seconds
        xyzw, turn_x, turn_y, turn_z = quat(body.xyzw), ZERO, ZERO, ZERO
        store(body.axis, rotate(xyzw, vec(body.own_axis)))
        for c in range(3):
            own = rotate(xyzw, (1.0 * (c == 0), 1.0 * (c == 1), 1.0 * (c == 2)))
            spin = scale(own, body.inverse_inertia[c])
            turn_x, turn_y = add(turn_x, scale(spin, own[0])), add(turn_y, scale(spin, own[1]))
            turn_z = add(turn_z, scale(spin, own[2]))
        store(body.turn_x, turn_x)
        store(body.turn_y, turn_y)
        store(body.turn_z, turn_z)
    for n in range(len(joints)):
        joints[n].start = joints[n].end = 0
        joints[n].load = 0.0
    overlap = 0.0
    for n in range(len(points)):
        point, joint = points[n], joints[points[n].joint]
        joint.start, joint.end = joint.start if joint.end else n, n + 1
        parting = dot(_passing(point, bodies[joint.first], bodies[joint.second]), vec(point.normal))
        point.parting = max(
            parting if point.load > 0 else -math.inf, -max(point.gap + 2 * SKIN * CM, 0.0) / seconds
        )
        overlap = max(overlap, -point.gap)
    for sweep in range(MOST_SWEEPS + 1):
        changed, n = 0.0, 0
        while n < len(points):
            joint = joints[points[n].joint]
            a, b, n = bodies[joint.first], bodies[joint.second], joint.end
            if sweep:
                changed = max(changed, _sweep(joint, a, b, points))
            else:
                _prepare(joint, a, b, points, seconds, sliding)
        if sweep and changed < CONVERGED:
            break
        for n in range(0 if sweep else len(old)):
            joint = joints[old[n].joint]
            _take_over(old[n], joint, bodies[joint.first], bodies[joint.second], points)
    are_new = _sum_forces(bodies, joints, points, force_time)
    for n in range(len(free)):
        body = bodies[free[n]]
        body.speed = _speed(body)
        store_quat(body.xyzw, (states[n, 3], states[n, 4], states[n, 5], states[n, 6]))
        for c in range(3):
            body.centre[c], states[n, 7 + c] = states[n, c], body.velocity[c] + body.kept_velocity[c]
            states[n, 10 + c] = body.spin[c] + body.kept_spin[c]
    return are_new, overlap
