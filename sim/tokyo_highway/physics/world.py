"""The running simulation of one step. It holds only the pieces that the step has disturbed.

Time advances in ticks. After every few ticks the world takes a reading: it reads poses and speeds, chooses
the next ticks' length, and loads whatever a moving piece could reach before the next reading.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable

from ..geometry import gaps
from ..geometry.holes import hole_under
from ..geometry.movement import is_debris
from ..geometry.solids import Solid, solid_of
from ..model.errors import SimulationError
from ..model.heartbeat import beat
from ..model.position import BOARD, TOUCH, Piece, pair_friction
from ..model.space import GRAVITY, ZERO, Bounds, Pose, Vec, Z, length, scale, travel
from .engine import Engine, Joint, Layer, Surface
from .friction_correction import FrictionCorrection
from .holes import Holes, wall_name
from .imperfect_solids import RoadFacets, pillar_solid
from .parking import Parking
from .scene import Scene
from .solver_iterations import TOO_DIFFICULT, SolverIterations
from .surfaces import ground_surface, joint_friction, rolls_freely, surface_of
from .uneven_friction import UnevenFriction, is_uneven

TICK = 0.001  # s; the longest time step while any piece that is awake still stands
TICK_TRAVEL = 0.25  # mm; ticks are halved until no such piece moves further in one
DEBRIS_TICK = 0.003  # s; the longest once all have toppled or are sure to fall
# In one tick, debris may move by this share of the thinnest piece, and at most by so many mm.
DEBRIS_TRAVEL = (0.4, 1.2)
MOST_HALVINGS = 5
TICKS_PER_READING = 4
DEBRIS_READING = (0.008, 0.016)  # s between two readings when there is only debris: the least, and the most
BLOWN_UP = 30_000.0  # mm/s
STRAINED = 0.7  # of a joint's friction; above it the joint is checked on every tick
IMPACT = 4.0  # times the weight of all that is awake, on one joint
MOST_WORK = 8e6  # iterations times bodies, in one step of a structure that is too difficult for the solver


def _layer_of(piece: Piece) -> Layer:
    return "peg" if not piece.free else "car" if piece.material == "car" else "wood"


class World:
    """Moves a scene's pieces in an engine. A piece is "awake" once it is loaded there and free to move.

    `doomed` pieces are known to fall. They are simulated as cheaply as debris from the start.
    """

    def __init__(self, engine: Engine, scene: Scene, doomed: Collection[str] = ()) -> None:
        self.engine = engine
        self.scene = scene
        self.awake: dict[str, Pose] = {}  # the pieces that can move, each with its last reading
        self.carried: str | None = None  # the one of them that the hand is moving
        self.debris: set[str] = set()  # those of them that have toppled
        self.speed = 0.0  # of the fastest point, at the last reading
        self.gravity = scale(scene.down, GRAVITY)
        self.tick_length = TICK
        self.iterations = SolverIterations()
        self._doomed = set(doomed)
        self.only_falling = False  # whether every piece that is awake is debris or doomed
        self._loaded: dict[str, Piece] = {}
        self._ground: set[tuple[str, bool]] = set()
        self._watched: list[tuple[str, str]] = []  # the pairs whose touch the watcher cares about
        self._near_pairs: list[tuple[str, str]] = []  # those of them that might touch before the next reading
        self._last_gaps: dict[tuple[str, str], tuple[Pose, float]] = {}  # see `_is_in_reach`
        self._joints: list[Joint] = []
        self._frictions: dict[tuple[str, str], float] = {}
        self._met: set[tuple[str, str]] = set()
        self._rolling: set[str] = set()
        self._parking = Parking(engine, scene)
        self._holes = Holes(engine, scene.box, scene.ground.floor)
        self._facets = RoadFacets(engine, scene)
        self._strained = True
        self._correction = FrictionCorrection([], {})
        self._uneven = UnevenFriction(engine, scene.box, self.awake) if is_uneven(scene.box) else None
        self._impact = False
        self._weight = 0.0  # of all that has woken
        self._debris_travel = DEBRIS_TRAVEL[1]
        self._halvings = 0
        self._ticks_per_reading = TICKS_PER_READING
        self._work = 0

    def solid(self, piece: Piece) -> Solid:
        if not piece.shape.flaws:
            return solid_of(piece.shape)
        if piece.kind == "pillar":
            return pillar_solid(piece.shape, in_hole=bool(piece.hole))
        return self._facets.solid(piece)

    def surface(self, piece: Piece) -> Surface:
        scene = self.scene
        return surface_of(scene.box, piece, scene.pieces, scene.stacked_with(piece), scene.final_down)

    def friction(self, joint: Joint) -> float:
        """The true coefficient of static friction in a joint."""
        if self._uneven:
            a, b = (self.scene.pieces.get(name) or self._loaded[name] for name in (joint.a, joint.b))
            return joint_friction(self.scene.box, a, b, joint.normal)
        pair = (joint.a, joint.b)
        if pair not in self._frictions:
            self._frictions[pair] = pair_friction(
                self.scene.box, self._loaded[joint.a], self._loaded[joint.b]
            )
        return self._frictions[pair]

    def least_friction(self) -> float:
        """The least coefficient between any piece that is awake and what it was put on."""
        pieces = (self.scene.pieces[name] for name in self.awake)
        pairs = ((p, self._loaded[name]) for p in pieces for name in p.carriers if name in self._loaded)
        return min((joint_friction(self.scene.box, a, b, Z) for a, b in pairs), default=math.inf)

    # Loading and unloading pieces

    def wake(self, regions: Iterable[Bounds]) -> None:
        """Load the pieces near these regions, and all that they touch in turn, up to the fixed ones."""
        self._wake_pieces(self.scene.connected(regions, self._loaded))

    def _wake_pieces(self, new: list[Piece]) -> None:
        scene = self.scene
        if not new:
            return
        for piece in new:
            loaded = (other for other in self._loaded.values() if other.id in scene.pieces)
            self._watched += [(piece.id, other.id) for other in loaded if scene.losses(piece, other)]
            self._loaded[piece.id] = piece
        new.sort(key=lambda piece: (piece.pose.position[2], piece.id))  # the solver works from the ground up
        for piece in new:
            self._load(piece)
        downhill = math.degrees(math.atan2(self.gravity[1], self.gravity[0]))
        self.engine.prime([piece.id for piece in new], downhill)
        if any(piece.free for piece in new):
            self.iterations.note_waking(scene.time)
            self.debris |= {piece.id for piece in new if piece.free and is_debris(piece)}
            self._choose_iterations()

    def unload(self, name: str) -> None:
        self.engine.remove(name)
        del self._loaded[name]
        self._facets.bearings.pop(name, None)
        self._holes.remove(name)
        self._watched = [pair for pair in self._watched if name not in pair]
        self._near_pairs = [pair for pair in self._near_pairs if name not in pair]
        self._joints = [joint for joint in self._joints if name not in (joint.a, joint.b)]
        if self.awake.pop(name, None) and name not in self.debris:
            self._choose_iterations()

    def take_hold(self, name: str, in_hole: bool) -> None:
        """Give a piece to the hand. A pillar on its way into a hole must pass through the flat board."""
        self.carried = name
        self._facets.bearings.pop(name, None)  # the hand's body is not to be made anew
        if in_hole:
            self.engine.set_layer(name, "peg")
        self.take_reading()

    def release(self, name: str) -> None:
        """Load the carried piece anew: still, with its own mass, and free or fixed as the scene has it."""
        self.carried = None
        self.unload(name)
        self.scene.reindex()
        self.scene.disturbed.append(self.scene.pieces[name].bounds)

    def flick(self, name: str, velocity: Vec) -> None:
        self.engine.set_velocity(name, velocity, ZERO)
        self.scene.stir(name)
        self.take_reading()

    def _load(self, piece: Piece) -> None:
        for other in self.scene.stacked_with(piece):
            self._met |= {(piece.id, other.id), (other.id, piece.id)}
        self._debris_travel = min(
            self._debris_travel, max(TICK_TRAVEL, DEBRIS_TRAVEL[0] * min(piece.shape.size))
        )
        if piece.free:
            self._load_ground(piece, 2 * TOUCH)
            self.awake[piece.id] = piece.pose
            self.scene.woken[piece.id] = None
            self._weight += piece.mass * GRAVITY
        self._add_body(piece, piece.pose)
        if hole := hole_under(self.scene.box, piece):
            self._holes.add(piece, hole)
            self._loaded[wall_name(piece.id)] = self._loaded[BOARD] = self.scene.ground.slabs[0]

    def _add_body(self, piece: Piece, pose: Pose) -> None:
        mass = piece.mass if piece.free else 0.0
        self.engine.add(piece.id, self.solid(piece), pose, mass, self.surface(piece), _layer_of(piece))

    def _follow_loose_and_imperfect_pieces(self) -> None:
        """Free each piece that has left its hole, and make each road anew whose facets are out of date."""
        scene, engine = self.scene, self.engine
        for name in [name for name in self._holes.walls if name != self.carried and scene.has_stirred(name)]:
            if not hole_under(scene.box, scene.pieces[name]):
                self._holes.remove(name)
                engine.set_layer(name, _layer_of(scene.pieces[name]))
        if self._facets.bearings and not self.only_falling:
            standing = (self._loaded.keys() & scene.pieces.keys()) - self.debris
            for road, near in self._facets.update([scene.pieces[name] for name in sorted(standing)]):
                velocity = engine.velocity(road.id)
                engine.remove(road.id)
                self._add_body(road, self.awake.get(road.id, road.pose))
                engine.set_velocity(road.id, *velocity)
                engine.prime(near, 0)

    def _load_ground(self, piece: Piece, reach: float) -> None:
        """Load the board or the table, if the piece may meet it before the next reading."""
        under_cars = piece.material == "car"
        for slab in self.scene.ground.within_reach(piece.bounds, reach):
            if (slab.id, under_cars) not in self._ground:
                self._ground.add((slab.id, under_cars))
                self._loaded[slab.id] = slab
                surface = ground_surface(self.scene.box, under_cars)
                layer: Layer = "ground-car" if under_cars else "ground-wood"
                self.engine.add(slab.id, solid_of(slab.shape), slab.pose, 0.0, surface, layer)

    def _choose_iterations(self) -> None:
        pieces = self.scene.pieces
        upright = [pieces[name] for name in self.awake if name not in self.debris]
        standing = [piece for piece in upright if piece.id not in self._doomed]
        self.only_falling = not standing
        self.iterations.choose_for(standing, pieces, any_doomed=bool(upright))
        self._correction = FrictionCorrection(upright, pieces)

    def _unload_the_gone(self) -> None:
        """Take out what was eliminated, parked or let go, and wake whatever is there or lay on it."""
        scene = self.scene
        for name, loaded in list(self._loaded.items()):
            piece = scene.pieces.get(name, loaded)
            if not piece.present or piece.held != loaded.held:
                self.unload(name)
        disturbed, scene.disturbed = scene.disturbed, []
        self.wake(disturbed)

    # Running

    def run(self, before_tick: Callable[[], None] | None = None) -> None:
        """Advance by a few ticks, then take a reading."""
        for _ in range(self._ticks_per_reading):
            if before_tick:
                before_tick()
            self._tick()
        self.take_reading()

    def integrate(self, iterations: int) -> None:
        """One tick of the engine alone."""
        self.engine.set_gravity(self.gravity)
        self.engine.tick(self.tick_length, iterations, warm=not self._impact)
        self.scene.time += self.tick_length

    def _tick(self) -> None:
        scene = self.scene
        iterations = self.iterations.count(scene.time, self._halvings)
        self._work += iterations * len(self.awake)
        self.integrate(iterations)
        if self._strained:
            self._read_joints()
            # Starting the next tick from an impact's forces would leave friction behind, as a sideways kick.
            self._impact = max((joint.load for joint in self._joints), default=0.0) > IMPACT * self._weight
            # At speed the engine's friction follows the slip, and is right unless it is uneven.
            if not self._impact and (self._uneven or not self._halvings):
                self._correct_friction()
        touches = self._near_pairs and [pair for pair in self._near_pairs if self.engine.within(*pair, TOUCH)]
        if touches:
            self._read_poses()
            for a, b in touches:
                if scene.pieces[a].present and scene.pieces[b].present:
                    for loss in scene.losses(scene.pieces[a], scene.pieces[b]):
                        scene.lose(loss)
            self._unload_the_gone()

    def take_reading(self) -> None:
        """Read poses and speeds, and get ready for whatever can happen before the next reading."""
        beat()
        scene, pieces = self.scene, self.scene.pieces
        if not self._strained and any(
            not scene.has_stirred(name) or not self.only_falling for name in self.awake
        ):
            self._read_joints()
        self._read_poses()
        stirred = (name for name in self.awake if name not in self.debris and scene.has_stirred(name))
        if toppled := {name for name in stirred if is_debris(pieces[name])}:
            self.debris |= toppled
            for name in sorted(toppled) if self._uneven else ():
                self.engine.set_surface(name, self.surface(pieces[name]))
            self._choose_iterations()
        self._free_rolling_pillars()
        if self._holes.walls or self._facets.bearings:
            self._follow_loose_and_imperfect_pieces()
        parked = self._parking.update(self.awake, self.debris, self.carried)
        if parked or scene.disturbed:
            self._unload_the_gone()
        self._choose_tick_length()
        self._strained = not self.only_falling and (
            self.speed > 20 or any(j.rub > STRAINED * self.friction(j) * j.load for j in self._joints)
        )
        if not self._strained:
            self._impact = self.only_falling and self.speed > 100  # debris is not checked for impacts
        self._wake_what_is_in_reach()
        if self.iterations.difficulty > TOO_DIFFICULT and self._work > MOST_WORK:
            raise SimulationError(
                "this is beyond the solver: a piece is too slender, or carries too many times its own mass, "
                "for its motion to be simulated. Use thicker pieces or a lighter load"
            )

    def _choose_tick_length(self) -> None:
        speeds = {name: self.speed_of(name) for name in self.awake}
        self.speed = max(speeds.values(), default=0.0)
        if not sum(speeds.values()) < BLOWN_UP * len(speeds) + 1 or self.speed >= BLOWN_UP:
            raise SimulationError("the simulation blew up: a piece reached an impossible speed")
        # A fast piece needs short ticks only while its exact path can still matter.
        exact = {name for pair in self._near_pairs for name in pair} if not self.only_falling else set()
        exact |= self.awake.keys() - self.debris - self._doomed
        pace = max(
            self.speed / self._debris_travel, *(speeds.get(name, 0.0) / TICK_TRAVEL for name in exact), 1.0
        )
        longest = DEBRIS_TICK if self.only_falling else TICK
        self._halvings = min(MOST_HALVINGS, max(0, math.ceil(math.log2(pace * longest))))
        self.tick_length = longest / (1 << self._halvings)
        if self.only_falling:
            self.tick_length = max(min(longest, 1 / pace), TICK / (1 << MOST_HALVINGS))
            span = min(max(10 * self.tick_length, DEBRIS_READING[0]), DEBRIS_READING[1])
            self._ticks_per_reading = round(span / self.tick_length)
        else:
            self._ticks_per_reading = TICKS_PER_READING

    def _read_poses(self) -> None:
        scene = self.scene
        for name in self.awake:
            pose = self.awake[name] = self.engine.pose(name)
            if scene.pieces[name].present:
                (scene.carry if name == self.carried else scene.move)(name, pose)

    def _read_joints(self) -> None:
        self._joints = self.engine.joints()
        for joint in self._joints:
            if joint.load > 0 and (joint.a, joint.b) not in self._met:
                self._met |= {(joint.a, joint.b), (joint.b, joint.a)}
                for struck, by in ((joint.a, joint.b), (joint.b, joint.a)):
                    if by == self.carried or self.scene.has_stirred(by):
                        self.scene.hit(struck, by)

    def _correct_friction(self) -> None:
        # Debris is left alone: in a jammed heap the correction would keep it creeping.
        joints = [
            joint for joint in self._joints if joint.a not in self.debris and joint.b not in self.debris
        ]
        if self._uneven:
            joints = self._uneven.correct(joints, self.friction)
        for joint, excess in self._correction.excesses(joints, self.friction):
            for name, sign in ((joint.a, -1), (joint.b, 1)):
                if name in self.awake:
                    self.engine.press(name, scale(excess, sign), joint.rub_centre, joint)

    def _free_rolling_pillars(self) -> None:
        """Let each pillar that has come to lie on a tilted table roll as an ideal cylinder would."""
        for name in sorted(self.debris - self._rolling):
            if name in self.awake and rolls_freely(piece := self.scene.pieces[name], self.scene.final_down):
                self._rolling.add(name)
                self.engine.set_surface(name, self.surface(piece))

    def speed_of(self, name: str) -> float:
        """The speed of a piece's fastest point, in mm/s."""
        linear, (x, y, z) = self.engine.velocity(name)
        (long, width, height), pose = self._loaded[name].shape.size, self.awake[name]
        # Rolling about its own axis turns a pillar or a road fast, but only at a small radius.
        if self._loaded[name].shape.kind == "pillar":
            (ax, ay, az), radius = pose.up, width / 2
        else:
            (ax, ay, az), radius = pose.forward, math.hypot(width, height) / 2
        tumbling = (
            math.hypot(y * az - z * ay, z * ax - x * az, x * ay - y * ax)
            * math.hypot(long, width, height)
            / 2
        )
        return math.hypot(*linear) + tumbling + abs(x * ax + y * ay + z * az) * radius

    def _is_in_reach(self, moving: Piece, asleep: Piece, reach: float) -> bool:
        """Whether two pieces are within `reach`. Their gap is measured again only if it may have closed."""
        if not gaps.bounds_meet(moving.bounds, asleep.bounds, reach):
            return False
        pair = (moving.id, asleep.id)
        pose, gap = self._last_gaps.get(pair, (moving.pose, 0.0))
        if gap - travel(pose, moving.pose, moving.shape.radius) > reach:
            return False
        gap = gaps.gap(moving, asleep, 2 * reach).size
        self._last_gaps[pair] = (moving.pose, gap)
        return gap <= reach

    def _wake_what_is_in_reach(self) -> None:
        """Load what might be hit before the next reading, and list the gaps to watch until then."""
        scene = self.scene
        span = self._ticks_per_reading * self.tick_length
        reach = 2 * TOUCH + 3 * span * (
            self.speed + length(self.gravity) * span
        )  # a lever can triple a speed
        moving = {n: scene.pieces[n] for n in self.awake if scene.has_stirred(n) or n == self.carried}
        asleep = [p for p in scene.near_all(moving.values(), reach) if p.id not in self._loaded]
        if reached := [p for p in asleep if any(self._is_in_reach(m, p, reach) for m in moving.values())]:
            self._wake_pieces(scene.joined_to(reached, self._loaded))
        for piece in moving.values():
            if piece.bounds[2] < reach:
                self._load_ground(piece, reach)
        self._near_pairs = [
            (a, b)
            for a, b in self._watched
            if (a in moving or b in moving)
            and gaps.bounds_meet(scene.pieces[a].bounds, scene.pieces[b].bounds, reach)
        ]
