"""The only module that imports PyBullet. No engine id, unit or error gets out of it.

Outside, everything is in millimetres, grams and seconds, and a pose is that of a piece's bounding box.
Inside, units are centimetres and kilograms, and a body's frame is its centre of mass and principal axes.
docs/physics.md gives the reason for each setting.
"""

from __future__ import annotations

import importlib
import os
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ..geometry.contact_arrays import records
from ..geometry.hull_file import hull_file
from ..geometry.solids import NO_PADS, Part, Solid, tip_outline
from ..model.errors import SimulationError
from ..model.space import (
    GRAVITY,
    UNTURNED,
    ZERO,
    Pose,
    Vec,
    X,
    Z,
    add,
    compose,
    heading,
    inverse,
    rotate,
    scale,
    turn,
)
from .friction import CM, JOINT, MOTION, SKIN, TOUCH_POINT, correct_tick


def _import_quietly() -> Any:
    """PyBullet prints its build time on standard error, from C."""
    try:
        kept = os.dup(2)
    except OSError:  # there is no standard error
        return importlib.import_module("pybullet")
    sys.stderr.flush()
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            return importlib.import_module("pybullet")
        finally:
            os.dup2(kept, 2)
            os.close(kept)


if TYPE_CHECKING:
    import pybullet
else:
    pybullet = _import_quietly()

KG = 0.001  # per g
FORCE = CM * KG

PUSH_OUT = 20.0  # per second: the rate at which an overlap is undone
PULL_BACK = 50.0  # per second: the rate at which a friction anchor undoes creep
WARM_START = 0.5
NEAR = 0.02  # mm; a wider gap is no contact yet, or it would swallow the bounce
BOUNCE_SPEED = 100.0  # mm/s
TIP_EDGES = 32  # round each round end of a road, which is then within 0.12% of its radius

# Which bodies meet, as (group, mask). The ground exists twice, so that wood and cars each get their own
# friction on it: the engine only multiplies one number of each body.
Layer = Literal["wood", "car", "peg", "ground-wood", "ground-car", "floor"]
_LAYERS: dict[Layer, tuple[int, int]] = {
    "wood": (1, 1 | 2 | 4 | 8),
    "car": (2, 1 | 2 | 4 | 16),
    "peg": (4, 1 | 2),  # a fixed piece, or a pillar on its way into a hole
    "ground-wood": (8, 1),
    "ground-car": (16, 2),
    "floor": (32, 1),  # of the holes, which only the loose pillars meet
}
MOST_HOLES = 24  # layers, one for the wall of each hole, in the bits above those

MOST_BODIES = 2_000  # made on one connection before it is reset, which frees what removed bodies leave behind


_STATE = struct.Struct("13d")
_POINT = struct.Struct(f"16s16d{TOUCH_POINT.itemsize - 144}x")


@dataclass(frozen=True)
class Surface:
    """One body's share of each contact property. The engine's friction and bounce of a pair are products."""

    friction: float
    bounce: float
    anchored: bool = True
    rolling: float = 0.0  # mm; the lever of its rolling resistance. A pair has the greater one.
    side_rolling: float = 0.0  # the same on a pillar's side, and on any other piece
    is_pillar: bool = False
    is_round: bool = False  # whether it is a true cylinder
    pads: tuple[float, float] = NO_PADS  # as `solids.pads_of` gives them


class Tick(NamedTuple):
    """What a tick has shown."""

    has_new_pushes: bool  # whether the forces on a sleeping body have changed noticeably
    overlap: float  # mm; the deepest


class ContactPoint(NamedTuple):
    """A point at which two bodies touched in the last tick, with the forces on the first in g·mm/s²."""

    first: str
    second: str
    position: Vec
    normal: Vec
    load: float
    friction: Vec


@dataclass(slots=True)
class _Body:
    number: int  # PyBullet's
    row: int  # in the array of motions
    solid: Solid
    centred: bool  # its frame is the piece's own
    mass: float = 0.0  # g
    inertial_mass: float = 0.0


@dataclass
class _Connection:
    """A connection to PyBullet, with the shapes made on it. Connecting costs more than a quiet step does."""

    client: int
    visual: int = -1
    shapes: dict[Solid, int] = field(default_factory=dict)
    bodies_made: int = 0

    def reset(self) -> None:
        own = {"physicsClientId": self.client}
        pybullet.resetSimulation(pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, **own)
        pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_TINY_RENDERER, 0, **own)
        pybullet.setPhysicsEngineParameter(
            solverResidualThreshold=0,
            useSplitImpulse=0,
            contactSlop=2 * SKIN * CM,
            contactBreakingThreshold=0.02,
            restitutionVelocityThreshold=BOUNCE_SPEED * CM,
            deterministicOverlappingPairs=1,
            collisionFilterMode=0,  # both masks must agree
            enableFileCaching=0,
            **own,
        )
        # Nothing draws this box. A body with no visual shape gets one made from its collision shape, which
        # is slow for a cylinder, and for hulls prints warnings about their deleted file.
        self.visual = pybullet.createVisualShape(pybullet.GEOM_BOX, halfExtents=(1, 1, 1), **own)
        self.shapes, self.bodies_made = {}, 0


_idle_connections: list[_Connection] = []


class Engine:
    """An empty world with a connection of its own. Use it in a `with` block.

    `frictions` gives the true coefficients between two bodies: on their sides, on end grain, and on a pad.
    A joint that slides keeps the share `sliding` of that.
    """

    def __init__(self, frictions: Callable[[str, str], Vec], sliding: float = 1.0) -> None:
        try:
            self._connection = _idle_connections.pop()
        except IndexError:
            self._connection = _Connection(pybullet.connect(pybullet.DIRECT), bodies_made=MOST_BODIES)
        if self._connection.bodies_made >= MOST_BODIES:
            self._connection.reset()
        self._client = self._connection.client
        self._id = {"physicsClientId": self._client}
        self._frictions, self._sliding = frictions, sliding
        self._bodies: dict[str, _Body] = {}
        self._names: dict[int, str] = {}  # of every engine body; the ground has two under one name
        self.rows: dict[str, int] = {}  # of each body that was ever added, in `speeds` and `travelled`
        self._motions, self._joints, self._points = records(MOTION), records(JOINT), records(TOUCH_POINT)
        self._joint_keys: dict[tuple[int, int], bytes] = {}
        self.joint_names: list[tuple[str, str]] = []  # of each two bodies that have touched
        self._free: tuple[list[_Body], np.ndarray] | None = None  # with their rows
        self._lightened: dict[str, _Body] = {}  # those with more inertial mass than weight
        self.leans: dict[str, Vec] = {}  # an acceleration of some bodies, besides gravity
        self._pace = (0.0, 0, 0.0)
        self._last_tick = self._force_time = 0.0
        self._before = (b"", 0.0)

    def __enter__(self) -> Engine:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        failed = isinstance(error, pybullet.error)
        if failed:
            self._connection.bodies_made = MOST_BODIES
        for number in () if failed else reversed(self._names):
            pybullet.removeBody(number, **self._id)
        _idle_connections.append(self._connection)
        if failed:
            raise SimulationError(f"the physics engine failed: {error}") from error

    def add(self, name: str, solid: Solid, pose: Pose, mass: float, surface: Surface, layer: Layer) -> None:
        """Add a body. A mass of 0 makes it fixed."""
        connection = self._connection
        shape = known = connection.shapes.get(solid)
        if shape is None:
            shape = connection.shapes[solid] = (
                self._hulls(solid) if _needs_hulls(solid) else self._shape(solid)
            )
        body = _Body(-1, self._row_for(name), solid, solid.centre == Pose(ZERO, UNTURNED))
        position, xyzw = _to_engine(body, pose)
        connection.bodies_made += 1
        body.number = pybullet.createMultiBody(
            mass * KG, shape, connection.visual, position, xyzw, useMaximalCoordinates=True, **self._id
        )
        self._bodies[name] = body
        self._names[body.number] = name
        if known is None and _is_one_shape(solid):  # the margin belongs to the shape
            self._change(name, collisionMargin=solid.parts[0].edge * CM)
        self.set_layer(name, layer)
        self._change(name, linearDamping=0, angularDamping=0, contactProcessingThreshold=NEAR * CM)
        motion = self._motions[body.row]
        travelled = motion["travelled"]
        self._motions.view(float).reshape(len(self._motions), -1)[body.row] = 0.0
        motion["centre"], motion["xyzw"], motion["travelled"] = position, xyzw, travelled
        if surface.is_pillar:
            motion["own_axis"], motion["axis"] = rotate(inverse(solid.centre.xyzw), Z), pose.up
        self.set_surface(name, surface)
        if mass:
            self.set_mass(name, mass)

    def _row_for(self, name: str) -> int:
        if name not in self.rows and len(self.rows) == len(self._motions):
            self._motions = records(MOTION, self._motions.tobytes() + bytes(8 * MOTION.itemsize))
        return self.rows.setdefault(name, len(self.rows))

    def set_size(self, name: str, size: Vec, sleeping_mass: float = 0.0) -> None:
        """Give a piece's size, for its speed. With a mass, the forces on this fixed body are watched."""
        body, (thin, middle, longest) = self._bodies[name], sorted(size)
        reach = tuple(longest / 2 * CM * (n == size.index(longest)) for n in range(3))
        motion = self._motions[body.row]
        motion["reach"] = rotate(inverse(body.solid.centre.xyzw), (reach[0], reach[1], reach[2]))
        motion["lever"] = (thin**2 + middle**2) ** 0.5 / 2 * CM
        motion["sleeping_weight"] = sleeping_mass * GRAVITY * FORCE

    def remove(self, name: str) -> None:
        body = self._bodies.pop(name)
        del self._names[body.number]
        pybullet.removeBody(body.number, **self._id)
        self._motions[body.row]["sleeping_weight"] = self._motions[body.row]["speed"] = 0.0
        self._lightened.pop(name, None)
        self.leans.pop(name, None)
        self._joint_keys, self._free = {}, None  # PyBullet gives the number to the next body
        self._keep_no_friction()

    def set_layer(self, name: str, layer: Layer) -> None:
        pybullet.setCollisionFilterGroupMask(self._bodies[name].number, -1, *_LAYERS[layer], **self._id)

    def put_in_hole(self, pillar: str, wall: str, layer: int) -> None:
        """Make a pillar meet the holes' floor, and the walls in one layer, in place of the ground."""
        (group, mask), own = _LAYERS["wood"], 64 << layer
        mask = mask & ~_LAYERS["ground-wood"][0] | _LAYERS["floor"][0] | own
        pybullet.setCollisionFilterGroupMask(self._bodies[pillar].number, -1, group, mask, **self._id)
        pybullet.setCollisionFilterGroupMask(self._bodies[wall].number, -1, own, group, **self._id)

    def set_surface(self, name: str, surface: Surface) -> None:
        self._change(
            name,
            lateralFriction=surface.friction,
            restitution=surface.bounce,
            frictionAnchor=int(surface.anchored),
        )
        motion = self._motions[self.rows[name]]
        motion["rolling"], motion["side_rolling"] = surface.rolling * CM, surface.side_rolling * CM
        motion["is_round"] = surface.is_round
        if surface.pads != NO_PADS:
            unturn = inverse(self._bodies[name].solid.centre.xyzw)
            motion["own_forward"], motion["own_up"] = rotate(unturn, X), rotate(unturn, Z)
            motion["pads"] = [x * CM for x in surface.pads]

    def set_mass(self, name: str, mass: float, least_mass: float = 0.0, least_inertia: float = 0.0) -> None:
        """Give a free body its weight. It resists acceleration with at least this mass and this inertia."""
        self._keep_no_friction()
        body = self._bodies[name]
        body.mass, body.inertial_mass = mass, max(mass, least_mass)
        inertia = [max(mass * squared, least_inertia) * KG * CM * CM for squared in body.solid.gyration]
        # PyBullet resets either of the two when it is given only the other.
        self._change(name, mass=body.inertial_mass * KG, localInertiaDiagonal=inertia)
        motion, self._free = self._motions[body.row], None
        motion["inverse_mass"] = 1 / (body.inertial_mass * KG)
        motion["inverse_inertia"] = [1 / moment for moment in inertia]
        self._lightened.pop(name, None)
        self._lightened |= {name: body} if least_mass > mass else {}

    def prime(self, names: Iterable[str], first: float) -> None:
        """Give round and hull-shaped bodies their four contact points before the first tick.

        The engine finds one point a tick for them, so they would start on one leg. Here each is leaned by
        a millionth of a radian in four directions, the `first` of them in degrees, while no time passes.
        """
        bodies = [self._bodies[name] for name in names]
        bodies = [body for body in bodies if any(part.form != "box" for part in body.solid.parts)]
        poses = [pybullet.getBasePositionAndOrientation(body.number, **self._id) for body in bodies]
        speeds = [pybullet.getBaseVelocity(body.number, **self._id) for body in bodies]
        for quarter in range(4 if bodies else 0):
            axis = heading(first + 90 * (quarter + 1))
            for n, (body, (position, xyzw)) in enumerate(zip(bodies, poses, strict=True)):
                leaned = compose(turn(axis, 1e-6 * (1 + n % 3)), xyzw)  # unequal, for pillars on pillars
                pybullet.resetBasePositionAndOrientation(body.number, position, leaned, **self._id)
            pybullet.performCollisionDetection(**self._id)
        for body, pose, speed in zip(bodies, poses, speeds, strict=True):
            pybullet.resetBasePositionAndOrientation(body.number, *pose, **self._id)
            pybullet.resetBaseVelocity(body.number, *speed, **self._id)

    def tick(self, seconds: float, iterations: int, gravity: Vec) -> Tick:
        """Advance by one time step, and correct its friction."""
        if self._free is None:
            free = [body for body in self._bodies.values() if body.mass]
            self._free = free, np.array([body.row for body in free], np.int64)
        (free, rows), client = self._free, self._client
        self._before = (self._motions.tobytes(), self._last_tick)
        self._step(seconds, iterations, gravity)

        pose_of, velocity_of = pybullet.getBasePositionAndOrientation, pybullet.getBaseVelocity
        data = bytearray()
        for body in free:
            (position, xyzw), (linear, spin) = pose_of(body.number, client), velocity_of(body.number, client)
            data += _STATE.pack(*position, *xyzw, *linear, *spin)
        states = np.frombuffer(data).reshape(len(free), 13)
        old = self._points
        self._read_points()
        arrays = (self._motions, rows, states, self._joints, self._points, old)
        has_new_pushes, overlap = correct_tick(*arrays, seconds, self._force_time, self._sliding)
        for body, state in zip(free, _STATE.iter_unpack(data), strict=True):
            pybullet.resetBaseVelocity(body.number, state[7:10], state[10:], client)
        return Tick(has_new_pushes, overlap / CM)

    def _step(self, seconds: float, iterations: int, gravity: Vec) -> None:
        # A velocity belongs to the middle of its tick. So gravity acts from the middle of the last tick to
        # the middle of this one, or else each change of their length would cost energy.
        last_time, self._force_time = self._force_time, (self._last_tick + seconds) / 2
        self._last_tick, share = seconds, self._force_time / seconds
        warm = WARM_START * min(1.0, self._force_time / last_time) if last_time else 0.0
        if (seconds, iterations, warm) != self._pace:
            self._pace = (seconds, iterations, warm)
            pybullet.setPhysicsEngineParameter(
                fixedTimeStep=seconds,
                numSolverIterations=iterations,
                contactERP=PUSH_OUT * seconds,
                frictionERP=PULL_BACK * seconds,
                warmStartingFactor=warm,
                **self._id,
            )
        pybullet.setGravity(*scale(gravity, CM * share), self._client)
        for body in self._lightened.values():
            self._pull(body, scale(gravity, (body.mass - body.inertial_mass) * share))
        for name, lean in self.leans.items():
            self._pull(self._bodies[name], scale(lean, self._bodies[name].mass * share))
        pybullet.stepSimulation(self._client)

    def _pull(self, body: _Body, force: Vec) -> None:
        centre, _ = pybullet.getBasePositionAndOrientation(body.number, self._client)
        pybullet.applyExternalForce(
            body.number, -1, scale(force, FORCE), centre, pybullet.WORLD_FRAME, self._client
        )

    def _read_points(self) -> None:
        """They are sorted, since PyBullet's order depends on what the connection has simulated before."""
        keys, pack, near = self._joint_keys, _POINT.pack, NEAR * CM
        found = [
            pack(keys.get((a, b)) or self._joint_key(a, b), *at, *normal, gap, load, f1, *d1, f2, *d2)
            for _, a, b, _, _, at, _, normal, gap, load, f1, d1, f2, d2 in pybullet.getContactPoints(
                **self._id
            )
            if gap <= near  # any other point was not solved in this tick
        ]
        self._points = np.frombuffer(bytearray().join(sorted(found)), TOUCH_POINT)

    def _joint_key(self, a: int, b: int) -> bytes:
        """The first two fields of a point between two of PyBullet's bodies."""
        names = self._names[a], self._names[b]
        first, second = (self.rows[name] for name in names)
        if names not in self.joint_names:
            self.joint_names.append(names)
            record = struct.pack("2q3d", first, second, *self._frictions(*names)).ljust(JOINT.itemsize, b"\0")
            self._joints = records(JOINT, self._joints.tobytes() + record)
        key = struct.pack(">2i", first, second) + struct.pack("q", self.joint_names.index(names))
        return self._joint_keys.setdefault((a, b), key)

    def undo_tick(self) -> None:
        """Put every body back to where it was before the last tick."""
        self._motions, self._last_tick = records(MOTION, self._before[0]), self._before[1]
        for body in self._bodies.values():
            if body.mass:
                state = _STATE.unpack_from(self._before[0], body.row * MOTION.itemsize)
                pybullet.resetBasePositionAndOrientation(body.number, state[:3], state[3:7], self._client)
                pybullet.resetBaseVelocity(body.number, state[7:10], state[10:], self._client)
        self._keep_no_friction()

    def _keep_no_friction(self) -> None:
        """Begin the next tick from the bodies' true velocities. See `friction.py`."""
        self._points, motions = self._points[:0], self._motions
        keeping = np.asarray(motions["kept_velocity"].any(axis=1) | motions["kept_spin"].any(axis=1))
        if keeping.any():
            motions["kept_velocity"] = motions["kept_spin"] = 0.0
            for name in (name for name, body in self._bodies.items() if keeping[body.row]):
                self.set_velocity(name, *self.velocity(name))

    def speeds(self) -> list[float]:
        """By `rows`, the speed of each body's fastest point in mm/s."""
        return list((self._motions["speed"] / CM).tolist())

    def travelled(self) -> list[float]:
        """By `rows`, how far at most any point of each body has gone in all, in mm."""
        return list((self._motions["travelled"] / CM).tolist())

    def pushes(self, names: Iterable[str]) -> np.ndarray:
        """For each sleeping body, the last tick's force in grams, and its moment about the centre."""
        own = self._motions[[self.rows[name] for name in names]]
        return np.hstack([own["force"] / (FORCE * GRAVITY), own["moment"] / (CM * FORCE * GRAVITY)])

    def is_loaded(self, joint: int) -> bool:
        """Whether the two bodies of `joint_names[joint]` pressed on each other in the last tick."""
        return bool(self._joints["load"][joint] > 1e-100)

    def pressing_on(self, name: str) -> list[str]:
        """The bodies that pressed on this one in the last tick."""
        joints, row = self._joints, self.rows[name]
        own = np.flatnonzero(
            ((joints["first"] == row) | (joints["second"] == row)) & (joints["load"] > 1e-100)
        )
        return [other for joint in own.tolist() for other in self.joint_names[joint] if other != name]

    def contact_points(self) -> Iterator[ContactPoint]:
        """The points that bore a force in the last tick."""
        per_impulse = 1 / (FORCE * self._force_time)
        fields = (self._points[name].tolist() for name in ("joint", "at", "normal", "load", "rub"))
        for joint, at, normal, load, rub in zip(*fields, strict=True):
            if load:
                (first, second), friction = self.joint_names[joint], scale(rub, per_impulse)
                yield ContactPoint(
                    first, second, scale(at, 1 / CM), tuple(normal), load * per_impulse, friction
                )

    def pose(self, name: str) -> Pose:
        body = self._bodies[name]
        (x, y, z), xyzw = pybullet.getBasePositionAndOrientation(body.number, self._client)
        if body.centred:
            return Pose((x / CM, y / CM, z / CM), xyzw)
        own = compose(xyzw, inverse(body.solid.centre.xyzw))
        return Pose(add((x / CM, y / CM, z / CM), rotate(own, body.solid.centre.position), -1), own)

    def velocity(self, name: str) -> tuple[Vec, Vec]:
        """The velocity of the centre of mass in mm/s, and the spin in radians a second."""
        state = _STATE.unpack_from(self._motions.data, self.rows[name] * MOTION.itemsize)
        return (state[7] / CM, state[8] / CM, state[9] / CM), (state[10], state[11], state[12])

    def set_velocity(self, name: str, linear: Vec, spin: Vec) -> None:
        body, linear = self._bodies[name], scale(linear, CM)
        motion = self._motions[body.row]
        motion["velocity"], motion["spin"] = linear, spin
        kept = (add(linear, motion["kept_velocity"].tolist()), add(spin, motion["kept_spin"].tolist()))
        pybullet.resetBaseVelocity(body.number, *kept, self._client)

    def distance(self, a: str, b: str, most: float) -> float:
        """The gap between two bodies, up to `most`. The contact list is no guide: it misses boxes."""
        points = pybullet.getClosestPoints(
            self._bodies[a].number, self._bodies[b].number, most * CM, **self._id
        )
        return float(min([most, *(point[8] / CM + 2 * SKIN for point in points)]))

    def _change(self, name: str, **properties: Any) -> None:
        pybullet.changeDynamics(self._bodies[name].number, -1, **properties, **self._id)

    def _shape(self, solid: Solid) -> Any:
        first = solid.parts[0]
        if not _is_one_shape(solid):
            return self._compound(solid)
        if first.form == "cylinder":
            radius, _, half = _grown(first)
            return pybullet.createCollisionShape(
                pybullet.GEOM_CYLINDER, radius=radius, height=2 * half, **self._id
            )
        if first.form == "stadium":  # one hull, because a sliding piece would catch on a seam between parts
            half = first.half[2] - first.edge + SKIN
            corners = [scale((x, y, z), CM) for x, y in tip_outline(first, TIP_EDGES) for z in (half, -half)]
            return pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=corners, **self._id)
        return pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=_grown(first), **self._id)

    def _compound(self, solid: Solid) -> Any:
        parts, unturn = solid.parts, inverse(solid.centre.xyzw)
        halves = [_grown(part) for part in parts]
        centres = [part.frame.to_board(part.centre) if part.frame else part.centre for part in parts]
        shape = pybullet.createCollisionShapeArray(
            [pybullet.GEOM_CYLINDER if part.form == "cylinder" else pybullet.GEOM_BOX for part in parts],
            radii=[half[1] for half in halves],
            halfExtents=halves,
            lengths=[2 * half[2] for half in halves],
            collisionFramePositions=[scale(solid.centre.to_own(centre), CM) for centre in centres],
            collisionFrameOrientations=[compose(unturn, p.frame.xyzw) if p.frame else unturn for p in parts],
            **self._id,
        )
        # Its parts' margins can be set only through a multibody. With the default, their normals are noisy.
        setter = pybullet.createMultiBody(0, shape, self._connection.visual, **self._id)
        pybullet.changeDynamics(setter, -1, collisionMargin=max(part.edge for part in parts) * CM, **self._id)
        pybullet.removeBody(setter, **self._id)
        return shape

    def _hulls(self, solid: Solid) -> Any:
        """A compound of hulls, which PyBullet can only read from a file."""
        with hull_file(solid, CM) as path:
            return pybullet.createCollisionShape(pybullet.GEOM_MESH, fileName=path, **self._id)


def _is_one_shape(solid: Solid) -> bool:
    """Whether a solid is a single part about its centre of mass, and needs no compound."""
    return len(solid.parts) == 1 and not solid.parts[0].frame and solid.centre == Pose(ZERO, UNTURNED)


def _needs_hulls(solid: Solid) -> bool:
    """An array of shapes holds at most 16, and cannot be given a hull's corners."""
    return len(solid.parts) > 16 or any(part.form == "hull" for part in solid.parts)


def _grown(part: Part) -> Vec:
    return scale(add(part.half, (SKIN, SKIN, SKIN)), CM)


def _to_engine(body: _Body, pose: Pose) -> Pose:
    if body.centred:
        return Pose(scale(pose.position, CM), pose.xyzw)
    centre = body.solid.centre
    return Pose(scale(pose.to_board(centre.position), CM), compose(pose.xyzw, centre.xyzw))
