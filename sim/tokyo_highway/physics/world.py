"""The running simulation of one group of pieces.

A piece is "awake" while the engine moves it. Those that it may touch are loaded too, but "sleep": they are
fixed for as long as statics shows that they bear the forces on them. After every few ticks the world takes a
reading: it records the poses, chooses the next ticks, and loads what a moving piece could reach by then.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from types import TracebackType

import numpy as np

from ..geometry.holes import hole_under
from ..geometry.movement import is_debris
from ..geometry.solids import Solid, solid_of
from ..model.errors import SimulationError
from ..model.position import BOARD, TOUCH, Piece, pair_frictions
from ..model.recording import Aid
from ..model.space import GRAVITY, Bounds, Pose, Vec, Z, length, scale
from ..progress import beat
from . import pace
from .engine import Engine, Layer, Surface
from .holes import Holes, wall_name
from .imperfect_solids import RoadFacets, pillar_solid
from .measuring import ForceRecorder
from .pace import INERTIA_SHARE, MASS_SHARE, carried_by
from .parking import Parking
from .scene import FRAME_TRAVEL, BoundsIndex, Scene
from .surfaces import ground_surface, surface_of

BLOWN_UP = 30_000.0  # mm/s
SUNK = 1.5  # mm; two standing pieces that overlap by more show that the solver has failed
FALLING_TIME = 1.0  # s; a doomed piece that has not toppled by then is simulated as a standing one
WATCHED_GAP = 20.0  # mm; a wider gap between two pieces that must not touch is not measured exactly

# Takes a force and a moment for each sleeping piece, and gravity's direction. Gives those that start to move.
Giving = Callable[[np.ndarray, Vec], Sequence[str]]
# Takes the pieces that are awake, and those that sleep.
Statics = Callable[[Collection[str], Sequence[str]], Giving]


class GroupsMeet(Exception):
    """A piece has come near one of another group, so the groups cannot be simulated apart."""


def _layer_of(piece: Piece, awake: bool) -> Layer:
    return "peg" if not awake else "car" if piece.material == "car" else "wood"


class World:
    """Moves a scene's pieces in an engine of its own. Use it in a `with` block.

    Without `statics`, no piece sleeps. `doomed` pieces are known to fall, and are simulated as cheaply as
    debris from the start. `others` belong to other groups.
    """

    def __init__(
        self,
        scene: Scene,
        statics: Statics | None = None,
        doomed: Collection[str] = (),
        others: Collection[str] = (),
        recorder: ForceRecorder | None = None,
    ) -> None:
        self.scene, self._statics, self._others, self._recorder = scene, statics, others, recorder
        self.engine = engine = Engine(self._frictions, scene.box["friction.sliding"])
        self.awake: dict[str, Pose] = {}  # each with its last reading
        self.carried: str | None = None  # the one of them that the hand is moving
        self.debris: set[str] = set()  # those of them that have toppled
        self.speeds: dict[str, float] = {}  # of their fastest points, at the last reading
        self.speed = 0.0  # the greatest of those
        self.overlap = 0.0  # mm; the deepest in the last tick
        self.gravity = scale(scene.down, GRAVITY)
        self.pace = pace.Pace(pace.TICK, 1)
        self.is_landing = False  # whether a dropped piece may land in the next tick
        self.visited: list[Bounds] = []  # wherever a piece has been
        self._doomed, self._doomed_until = set(doomed), scene.time + FALLING_TIME
        self._loaded: dict[str, Piece] = {}
        self._sleeping: list[str] = []
        self._giving: Giving | None = None  # for the pieces that sleep now
        self._ground: set[tuple[str, bool]] = set()
        # These three hold values of `Engine.travelled`, at which something must be done again.
        self._next_pose: dict[str, float] = {}
        self._next_look: dict[str, float] = {}
        self._next_gap: dict[tuple[str, str], float] = {}  # for the pairs whose touch the watcher cares about
        self._unmet: list[int] = []  # the engine's joints that have not yet borne a load
        self._joints_seen, self._needs_priming = 0, False
        self._raised: set[str] = set()  # the pieces that have more than their own inertia
        self._effort: float | None = None  # None while the inertias are out of date
        self._thinnest, self._rocks_until = math.inf, -math.inf
        self._parking = Parking(engine, scene)
        self._holes = Holes(engine, scene.box, scene.ground.floor)
        self._facets = RoadFacets(engine, scene)

    def __enter__(self) -> World:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._parking.report()
        if self._recorder:
            self._recorder.end_sample()
        self.engine.__exit__(kind, error, trace)

    @property
    def only_falling(self) -> bool:
        """Whether every piece that is awake is debris or doomed, and none of them rocks."""
        falling = (name in self.debris or name in self._doomed for name in self.awake)
        return self.scene.time > self._rocks_until and all(falling)

    def _frictions(self, first: str, second: str) -> Vec:
        return pair_frictions(self.scene.box, self._loaded[first], self._loaded[second])

    # Waking, sleeping and loading

    def wake(self, names: Iterable[str]) -> None:
        """Let these pieces move, with all that lies on them."""
        scene = self.scene
        queue = [name for name in dict.fromkeys(names) if name not in self.awake]
        queue = [name for name in queue if scene.pieces[name].present and scene.pieces[name].free]
        for name in queue:
            loads = (p for p in scene.neighbours(scene.pieces[name]) if name in p.carriers and p.free)
            queue += [p.id for p in loads if p.id not in self.awake and p.id not in queue]
        # The solver works from the ground up.
        pieces = sorted((scene.pieces[name] for name in queue), key=lambda p: (p.pose.position[2], p.id))
        for piece in pieces:
            if piece.id in self._loaded:
                self.unload(piece.id)
            self._load(piece, awake=True)
        if pieces:
            self._needs_priming = True
            self._look_around(queue)

    def put_to_sleep(self, names: Collection[str]) -> None:
        """Fix these pieces where they lie, unless they lie on one that stays awake. It needs statics."""
        pieces = self.scene.pieces
        for name in sorted(names if self._statics else (), key=lambda name: pieces[name].pose.position[2]):
            if not any(under in self.awake for under in pieces[name].carriers):
                pose = self.awake[name]
                self.unload(name)
                self._load(pieces[name].at(pose), awake=False)
                self._needs_priming = True
                self._next_look = dict.fromkeys(self.awake, -math.inf)

    def unload(self, name: str) -> None:
        self.engine.remove(name)
        del self._loaded[name]
        self._facets.bearings.pop(name, None)
        self._holes.remove(name)
        self._next_gap = {pair: due for pair, due in self._next_gap.items() if name not in pair}
        self._sleeping = [other for other in self._sleeping if other != name]
        self._giving = self._effort = None
        self.awake.pop(name, None)
        self.debris.discard(name)

    def _load(self, piece: Piece, awake: bool) -> None:
        scene, name = self.scene, piece.id
        if name in self._others:
            raise GroupsMeet
        self._loaded[name] = piece
        self._thinnest = min(self._thinnest, *piece.shape.size)
        if piece.free:
            scene.simulated[name] = None
        if awake:
            self.awake[name] = piece.pose
            self._next_pose[name] = self._next_look[name] = -math.inf
            self.debris |= {name} if is_debris(piece) else set()
            self._giving = self._effort = None
        elif piece.free:
            self._sleeping.append(name)
            self._giving = None
        self._add_body(piece, piece.pose)
        if awake and (hole := hole_under(scene.box, piece)):
            self._holes.add(piece, hole)
            self._loaded[wall_name(name)] = self._loaded[BOARD] = scene.ground.slabs[0]

    def _add_body(self, piece: Piece, pose: Pose) -> None:
        awake = piece.id in self.awake
        layer = _layer_of(piece, awake)
        self.engine.add(piece.id, self._solid(piece), pose, piece.mass * awake, self._surface(piece), layer)
        self.engine.set_size(piece.id, piece.shape.size, piece.mass * (piece.free and not awake))

    def _solid(self, piece: Piece) -> Solid:
        if not piece.shape.flaws or piece.shape.mesh:
            solid = solid_of(piece.shape)
        elif piece.kind == "pillar":
            solid = pillar_solid(piece.shape)
        else:
            solid = self._facets.solid(piece)
        if piece.inertia:
            return replace(
                solid, centre=Pose(solid.centre.position), gyration=scale(piece.inertia, 1 / piece.mass)
            )
        return solid

    def _surface(self, piece: Piece) -> Surface:
        """Nothing is anchored while the hand carries a piece, which would catch on the points kept."""
        scene = self.scene
        surface = surface_of(scene.box, piece, scene.pieces, scene.stacked_with(piece))
        return replace(surface, anchored=False) if self.carried else surface

    def _renew_surfaces(self) -> None:
        for name in self._loaded.keys() & self.scene.pieces.keys():
            self.engine.set_surface(name, self._surface(self.scene.pieces[name]))

    def _look_around(self, names: Collection[str]) -> None:
        """Load what these pieces can reach soon, and watch their gaps to those that they must not touch."""
        scene, margin, travelled = self.scene, 2 * self._reach(), self.engine.travelled()
        moving = BoundsIndex([(name, scene.pieces[name].bounds) for name in self.awake])
        in_reach = []
        for name in names:
            piece = scene.pieces[name]
            self._next_look[name] = travelled[self.engine.rows[name]] + margin
            self.visited.append(piece.bounds)
            self._load_ground(piece, margin)
            near = [other for other in scene.near(piece.bounds, margin) if other.id not in self.awake]
            for other in (other for other in near if other.id not in self._loaded):
                if other.free and not self._statics:
                    in_reach.append(other.id)
                else:
                    self._load(other, awake=False)
            near += [scene.pieces[one] for one in moving.near(piece.bounds, 2 * margin) if one != name]
            for other in near:
                if other.id in self._loaded and scene.losses(piece, other):
                    self._next_gap.setdefault((min(name, other.id), max(name, other.id)), -math.inf)
        self.wake(in_reach)

    def _reach(self) -> float:
        """How far any point may go before the next reading. A lever can triple a speed."""
        span = max(self.pace.tick * self.pace.ticks, pace.READING)
        return 2 * TOUCH + 3 * span * (self.speed + length(self.gravity) * span)

    def _load_ground(self, piece: Piece, reach: float) -> None:
        under_cars = piece.material == "car"
        x0, y0, z0, x1, y1, z1 = piece.bounds
        for slab in self.scene.ground.within_reach(
            (x0 - reach, y0 - reach, z0, x1 + reach, y1 + reach, z1), reach
        ):
            if (slab.id, under_cars) not in self._ground:
                self._ground.add((slab.id, under_cars))
                self._loaded[slab.id] = slab
                surface = ground_surface(self.scene.box, under_cars)
                layer: Layer = "ground-car" if under_cars else "ground-wood"
                self.engine.add(slab.id, solid_of(slab.shape), slab.pose, 0.0, surface, layer)

    def _choose_inertias(self) -> float:
        """Raise those of the loaded pieces. Gives how many times the usual iterations their loads need."""
        pieces = self.scene.pieces
        standing = [pieces[name] for name in self.awake if name not in self.debris]
        loads = carried_by(standing)
        ratio = 1.0
        for name in (name for name in self.awake if name != self.carried):
            piece, (mass, inertia) = pieces[name], loads.get(name, (0.0, 0.0))
            if mass or name in self._raised:
                self.engine.set_mass(name, piece.mass, mass * MASS_SHARE, inertia * INERTIA_SHARE)
                ratio = max(ratio, min(mass / piece.mass, 1 / MASS_SHARE))
            if mass * MASS_SHARE > piece.mass:
                message = f"{name} is so light under its load that it was simulated with more inertia"
                self.scene.aids[Aid(name, "inertia", message)] = None
        self._raised = set(loads)
        return max(ratio / pace.LOAD, pace.effort_for_wedges(standing))

    # The hand

    def take_hold(self, name: str, in_hole: bool) -> None:
        """Give a piece to the hand. A pillar on its way into a hole must pass through the flat board."""
        self.carried = name
        self._renew_surfaces()
        self._facets.bearings.pop(name, None)  # the hand's body is not to be made anew
        if in_hole:
            self.engine.set_layer(name, "peg")

    def release(self, name: str) -> None:
        """Unload the carried piece. The next reading loads it anew: still, and free or fixed."""
        self.carried = None
        self.unload(name)
        self._renew_surfaces()
        self.scene.reindex()
        self.scene.disturbed.append(self.scene.pieces[name].bounds)

    def flick(self, name: str, velocity: Vec, spin: Vec) -> None:
        """Set a piece moving, in mm/s and degrees a second."""
        self.engine.set_velocity(name, velocity, scale(spin, math.radians(1)))
        self.scene.stir(name)
        self.speed = length(velocity) + length(spin) * math.radians(1) * self.scene.pieces[name].shape.radius
        self.pace = pace.Pace(pace.LANDING_TICK, 1)  # the first reading then finds the true speeds
        self._look_around([name])

    # Running

    def run(self, before_tick: Callable[[], None] | None = None) -> None:
        """Advance by a few ticks, then take a reading."""
        only_falling = self.only_falling
        for _ in range(self.pace.ticks):
            if before_tick:
                before_tick()
            self._tick(only_falling)
        self.take_reading()

    def _tick(self, only_falling: bool) -> None:
        """One tick. It is done again with any sleeping piece that gives way in it."""
        scene, engine, seconds = self.scene, self.engine, self.pace.tick
        while self.awake:
            if self._needs_priming:
                self._needs_priming = False
                engine.prime(self.awake, math.degrees(math.atan2(self.gravity[1], self.gravity[0])))
            self._effort = self._effort or self._choose_inertias()
            iterations = pace.iterations_for(seconds, self._effort, alone=not self._statics)
            iterations = pace.DEBRIS_ITERATIONS if only_falling else iterations
            tick = engine.tick(
                seconds, max(iterations, pace.LANDING_ITERATIONS * self.is_landing), self.gravity
            )
            self._note_hits()
            if not (giving := self._sleepers_giving_way(tick.has_new_pushes)):
                self.overlap = tick.overlap
                break
            engine.undo_tick()
            self.wake(giving)
            only_falling = self.only_falling
        scene.time += seconds
        if self._recorder and self.awake:
            self._recorder.add_tick(engine.contact_points(), seconds)
        if self._next_gap:
            self._judge_touches()

    def _sleepers_giving_way(self, has_new_pushes: bool) -> Sequence[str]:
        if not self._statics or not self._sleeping or (self._giving and not has_new_pushes):
            return ()
        self._giving = self._giving or self._statics(self.awake, self._sleeping)
        return self._giving(self.engine.pushes(self._sleeping), scale(self.gravity, 1 / GRAVITY))

    def _note_hits(self) -> None:
        """Tell the scene when two pieces that were not stacked first press on each other."""
        scene, names = self.scene, self.engine.joint_names
        for joint in range(self._joints_seen, len(names)):
            a, b = (scene.pieces.get(name) for name in names[joint])
            self._unmet += [joint] if a and b and a.id not in b.carriers and b.id not in a.carriers else []
        self._joints_seen = len(names)
        for joint in [joint for joint in self._unmet if self.engine.is_loaded(joint)]:
            self._unmet.remove(joint)
            for struck, by in (names[joint], names[joint][::-1]):
                if by == self.carried or scene.has_stirred(by):
                    scene.hit(struck, by)

    def _judge_touches(self) -> None:
        """Measure each watched gap that may have closed, and eliminate the cars that are touched."""
        scene, travelled, rows, touches = self.scene, self.engine.travelled(), self.engine.rows, []
        for (a, b), due in self._next_gap.items():
            if (gone := travelled[rows[a]] + travelled[rows[b]]) >= due:
                gap = self.engine.distance(a, b, WATCHED_GAP) - TOUCH
                self._next_gap[a, b] = gone + gap
                touches += [(a, b)] if gap <= 0 else []
        if touches:
            self._read_poses()
            for a, b in touches:
                if scene.pieces[a].present and scene.pieces[b].present:
                    for loss in scene.losses(scene.pieces[a], scene.pieces[b]):
                        scene.lose(loss)
            self._follow_the_scene()

    def take_reading(self) -> None:
        """Read poses and speeds, and get ready for whatever can happen before the next reading."""
        beat()
        scene, pieces, rows = self.scene, self.scene.pieces, self.engine.rows
        speeds = self.engine.speeds()
        if not sum(speeds) < BLOWN_UP * len(speeds) + 1 or max(speeds, default=0.0) >= BLOWN_UP:
            raise SimulationError("the simulation blew up: a piece reached an impossible speed")
        moved = self._read_poses()
        if scene.time > self._doomed_until:
            self._doomed.clear()
        for name in (name for name in moved if name not in self.debris and is_debris(pieces[name])):
            self.debris.add(name)
            self._effort = None
            self.engine.set_surface(name, self._surface(pieces[name]))
        if self.overlap > SUNK and not self.debris and not self._doomed and not self.carried:
            raise SimulationError(
                "this is beyond the solver: one piece sank into another. Use thicker pieces or a lighter load"
            )
        if self._holes.walls or self._facets.bearings:
            self._follow_loose_and_imperfect_pieces()
        if self._parking.update(self.awake, self.debris, self.carried) or scene.disturbed:
            self._follow_the_scene()
        speeds, travelled = self.engine.speeds(), self.engine.travelled()
        self.speeds = {name: speeds[rows[name]] for name in self.awake}
        self._choose_pace()
        reach = self._reach()
        if due := [name for name in self.awake if travelled[rows[name]] + reach > self._next_look[name]]:
            self._look_around(due)

    def _read_poses(self) -> list[str]:
        """Tell the scene of each piece that may have moved, and give those."""
        scene, travelled, rows = self.scene, self.engine.travelled(), self.engine.rows
        moved = [name for name in self.awake if travelled[rows[name]] > self._next_pose[name]]
        for name in moved:
            self._next_pose[name] = travelled[rows[name]] + FRAME_TRAVEL / 4
            pose = self.awake[name] = self.engine.pose(name)
            if scene.pieces[name].present:
                (scene.carry if name == self.carried else scene.move)(name, pose)
        return moved

    def _choose_pace(self) -> None:
        falling = self.debris | self._doomed
        self.speed = max(self.speeds.values(), default=0.0)
        standing = max((speed for name, speed in self.speeds.items() if name not in falling), default=0.0)
        landing = min(map(self._seconds_until_flat, self.awake), default=math.inf)
        if landing < pace.TICK:
            self._rocks_until = self.scene.time + pace.ROCKING_TIME
        self.pace = pace.pace_for(standing, self.speed, self._thinnest, self.only_falling, landing)

    def _seconds_until_flat(self, name: str) -> float:
        """How soon a piece that rocks on a still support lands on its other edge. Infinity for any other."""
        pieces, piece, pose = self.scene.pieces, self.scene.pieces[name], self.awake[name]
        if self.speeds[name] < 1 or piece.shape.size[2] <= min(piece.shape.size[:2]) or pose.up[2] < 0.9:
            return math.inf
        if any(under in self.awake and self.scene.has_stirred(under) for under in piece.carriers):
            return math.inf
        normal = next((pieces[under].pose.up for under in piece.carriers if under in pieces), Z)
        return pace.seconds_until_flat(pose.up, normal, self.engine.velocity(name)[1])

    def _follow_the_scene(self) -> None:
        """Take out what was eliminated, parked or let go. Wake what was let go, or lay on what has gone."""
        scene = self.scene
        for name, loaded in list(self._loaded.items()):
            piece = scene.pieces.get(name, loaded)
            if not piece.present or piece.held != loaded.held:
                self.unload(name)
        disturbed, scene.disturbed = scene.disturbed, []
        affected = [piece for piece in scene.affected_by(disturbed) if piece.id not in self._others]
        self.wake(piece.id for piece in affected if not self._statics or piece.bounds in disturbed)
        for piece in (piece for piece in affected if piece.id not in self._loaded):
            self._load(piece, awake=False)

    def _follow_loose_and_imperfect_pieces(self) -> None:
        """Free each piece that has left its hole, and make each road anew whose facets are out of date."""
        scene, engine = self.scene, self.engine
        for name in [name for name in self._holes.walls if name != self.carried and scene.has_stirred(name)]:
            if not hole_under(scene.box, scene.pieces[name]):
                self._holes.remove(name)
                engine.set_layer(name, _layer_of(scene.pieces[name], awake=True))
        if self._facets.bearings and not self.only_falling:
            standing = (self._loaded.keys() & scene.pieces.keys()) - self.debris
            for road in self._facets.update([scene.pieces[name] for name in sorted(standing)]):
                velocity = engine.velocity(road.id)
                engine.remove(road.id)
                self._add_body(road, self.awake.get(road.id, road.pose))
                engine.set_velocity(road.id, *velocity)
                self._needs_priming, self._effort = True, None
