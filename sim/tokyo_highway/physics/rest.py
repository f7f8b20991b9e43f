"""What "at rest" means. There are two ways to show it, and docs/physics.md states both."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

from ..geometry.solids import Solid, box_part, solid_of
from ..model.errors import SimulationError
from ..model.position import Piece
from ..model.space import GRAVITY, ZERO, Vec, add, cross, dot, heading, scale, travel, unit
from .engine import Engine, Joint, Surface
from .scene import Scene
from .world import World

# By time: no point of any piece leaves a band of this many mm for this many seconds. The second band is
# for contacts that chatter, and allows no faster creep than the first.
STILL = ((0.02, 0.25), (0.15, 2.0))
LONGEST = 20.0  # s
WOBBLE = math.radians(0.15)  # the table leans by this much, two ways in turn, before the watch begins
WOBBLE_TIME = 0.05  # s each way

# By forces.
BRIEF_TICKS = 4
BRIEF_ROUNDS = 4
BRIEF_ITERATIONS = 150
SLOW = 3.0  # mm/s
FRICTION_USE = 0.75
RESERVE = 0.3  # mm, between the centre of pressure and the edge of the support


def settle(world: World) -> None:
    """Run until nothing moves. The wobble tips whatever stands only because it is exactly symmetric."""
    scene = world.scene
    gravity = scale(scene.down, GRAVITY)
    for direction in (37.0, 127.0):
        world.gravity = add(gravity, heading(direction), GRAVITY * WOBBLE)
        run_for(world, WOBBLE_TIME)
    world.gravity = gravity
    began = scene.time
    marks = [(began, dict(world.awake)) for _ in STILL]
    while world.awake:
        world.run()
        for n, ((band, seconds), (since, poses)) in enumerate(zip(STILL, marks, strict=True)):
            if poses.keys() != world.awake.keys() or any(
                travel(poses[name], pose, scene.pieces[name].shape.radius) > band
                for name, pose in world.awake.items()
            ):
                marks[n] = (scene.time, dict(world.awake))
            elif scene.time - since >= seconds:
                return
        if scene.time - began > LONGEST:
            restless = max(world.awake, key=world.speed_of)
            raise SimulationError(f"it never came to rest: {restless!r} was still moving after {LONGEST:g} s")


def run_for(world: World, seconds: float) -> None:
    until = world.scene.time + seconds - 1e-9
    while world.awake and world.scene.time < until:
        world.run()


def plainly_stands(scene: Scene) -> bool:
    """Simulate the disturbed pieces for a few milliseconds, and see whether the forces prove them at rest.

    A slide, however slow, has its friction at the limit, and a topple has its load on an edge. If every
    piece lies flat with friction and footing to spare, neither can be under way.
    """
    began = scene.time
    with Engine() as engine:
        world = _SquaredWorld(engine, scene)
        world.wake(scene.disturbed)
        if not world.awake:
            return True
        if all(_lies_flat(scene.pieces[name], scene) for name in world.awake):
            for _ in range(BRIEF_ROUNDS):
                for _ in range(BRIEF_TICKS):
                    world.brief_tick(BRIEF_ITERATIONS)
                speed = max(map(world.speed_of, world.awake))
                if speed > 3 * SLOW:
                    break
                # Whatever speed there is came from forces that are out of balance by this share of g.
                unbalanced = speed / (GRAVITY * (scene.time - began))
                if speed < SLOW and _has_reserve(world, engine.joints(), unbalanced):
                    return True
    scene.time = began
    return False


class _SquaredWorld(World):
    """A world in which each pillar is the square post that fits inside it.

    Whatever stands on the posts stands on the pillars, and the engine finds a box's contacts at once.
    """

    def solid(self, piece: Piece) -> Solid:
        solid = solid_of(piece.shape)
        if piece.kind != "pillar":
            return solid
        side = (piece.shape.size[0] - 2 * solid.parts[0].edge) / math.sqrt(2)
        return replace(solid, parts=(box_part(ZERO, (side, side, piece.shape.size[2])),))

    def surface(self, piece: Piece) -> Surface:
        return replace(super().surface(piece), anchored=False, rolling=0.0, spinning=0.0)

    def brief_tick(self, iterations: int) -> None:
        self.engine.set_gravity(self.gravity)
        self.engine.tick(self.tick_length, iterations)
        self.scene.time += self.tick_length


def _lies_flat(piece: Piece, scene: Scene) -> bool:
    up = piece.pose.up
    tops = [scene.pieces[name].pose.up if name in scene.pieces else (0.0, 0.0, 1.0) for name in piece.carriers]
    return piece.upright and bool(tops) and all(dot(up, top) > 1 - 1e-6 for top in tops)


def _has_reserve(world: World, joints: list[Joint], unbalanced: float) -> bool:
    scene = world.scene
    top = max(pose.position[2] + scene.pieces[name].shape.size[2] / 2 for name, pose in world.awake.items())
    under: dict[str, list[tuple[Vec, float]]] = {name: [] for name in world.awake}
    for joint in joints:
        if joint.rub > (FRICTION_USE * world.friction(joint) - unbalanced) * joint.load:
            return False
        for name, normal in ((joint.a, joint.normal), (joint.b, scale(joint.normal, -1))):
            if name in under:
                rise = dot(normal, world.awake[name].up)
                if rise > 0.9999:
                    under[name] += joint.points
                elif rise > -0.9999 and joint.load > 0:
                    return False  # it leans on something
    return all(
        _footing(points, world.awake[name].up) > RESERVE + unbalanced * (top - points[0][0][2])
        if points
        else False
        for name, points in under.items()
    )


def _footing(points: list[tuple[Vec, float]], up: Vec) -> float:
    """How far the centre of pressure lies inside the outline of the contact points."""
    load = sum(force for _, force in points)
    if load <= 0:
        return 0.0
    u = unit(cross(up, (0.0, 1.0, 0.0)))
    v = cross(up, u)
    flat = [(dot(point, u), dot(point, v)) for point, _ in points]
    cx, cy = (sum(p[axis] * force for p, (_, force) in zip(flat, points, strict=True)) / load for axis in (0, 1))
    outline = _outline(sorted({(round(x - cx, 4), round(y - cy, 4)) for x, y in flat}))
    if len(outline) < 4:
        return 0.0
    return min((p[0] * q[1] - p[1] * q[0]) / math.dist(p, q) for p, q in itertools.pairwise(outline))


def _outline(ordered: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The convex hull of sorted points, anticlockwise and closed. SciPy's costs more than the simulation."""
    hull: list[tuple[float, float]] = []
    for chain in (ordered, ordered[::-1]):
        floor = max(len(hull), 1)
        for x, y in chain[1:] if hull else chain:
            while len(hull) > floor:
                (x0, y0), (x1, y1) = hull[-2:]
                if (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) > 0:
                    break
                hull.pop()
            hull.append((x, y))
    return hull
