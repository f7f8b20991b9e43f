"""Simulates until nothing moves, or until statics can take over again."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection

from ..geometry.force_totals import ForceTotals
from ..model.errors import SimulationError
from ..model.forces import ContactForce
from ..model.position import Position
from ..model.recording import Aid
from ..model.space import GRAVITY, Pose, length, scale, sub, travel, unit
from ..model.watcher import Watcher
from .measuring import ForceRecorder
from .scene import Scene
from .world import World

# At rest, no point of any piece leaves a band of this many mm for this many seconds. The second band is
# for contacts that chatter, and allows no faster creep than the first.
STILL = ((0.02, 0.25), (0.15, 2.0))
DEBRIS_STILL = (0.3, 0.1)  # the same for pieces that have toppled
LONGEST_ROLL = 2.0  # s after the last standing piece moved, at which the debris is stopped
SLOW = 3.0  # mm/s; pieces that are slower may be handed back to statics
PUSHED_OUT = 0.005  # mm; an overlap from an impact must have been undone to this before that
FIRST_ASKING = 0.02  # s that the engine runs before that
LATER_ASKING = 1.6  # times as long, before statics is asked again
DROWSY = (1.0, 0.05)  # mm/s and s; a standing piece that has been slower for this long goes back to sleep
LONGEST = 20.0  # s
LAP = 1.5  # s between two checks for coasting
ROCKING_TIME = 0.6  # s before rocking is damped; its widest swings come first
DAMPING = (0.02, 0.2)  # s; its time constant, and how long it lasts after a peak of speed
ROCKING_SPEED = 30.0  # mm/s
IMPERFECT_ROCKING_SPEED = 120.0  # mm/s; imperfect pieces swing further from their seats to their rest
LEAN = GRAVITY * math.radians(0.3)  # is added for a coasting piece with each lap
COASTING = 0.15  # mm in a lap
CREEP_TIME = 0.5  # s over which the creep in a wait is measured
HARMLESS_CREEP = 0.25  # mm in the rest of a wait
SETTLING = 0.1  # s for the solver to build up the forces under pieces that are at rest

Holds = Callable[[Collection[str], bool], bool]  # whether these pieces rest, if asked with room to spare


class NeverRests(SimulationError):
    """Something was still moving when the time was up."""


class _Mark:
    """Where the pieces lay at some time."""

    def __init__(self, world: World) -> None:
        self.world, self.time, self.poses = world, world.scene.time, dict(world.awake)

    @property
    def age(self) -> float:
        return self.world.scene.time - self.time

    def travel(self, name: str) -> float:
        """How far a piece has moved since. Infinity if it was not awake then."""
        was, now = self.poses.get(name), self.world.awake[name]
        return travel(was, now, self.world.scene.pieces[name].shape.radius) if was else math.inf

    def went_to_and_fro(self, name: str) -> bool:
        """Whether a piece is much nearer to where it lay than its path is long. For the first mark only."""
        engine = self.world.engine
        return name not in self.poses or self.travel(name) < 0.3 * engine.travelled()[engine.rows[name]]

    def renewed(self, names: Collection[str], band: float) -> _Mark:
        """This mark, or a new one if any of these pieces has moved by more than `band`."""
        return _Mark(self.world) if any(self.travel(name) > band for name in names) else self


def settle(world: World, longest: float | None = None, holds: Holds | None = None) -> None:
    """Run until nothing moves.

    It ends sooner if all is slow, and `holds` says that the pieces rest where they lie. That must be with
    room to spare until they have only chattered for `LAP`.
    """
    start = lap = drowsy = debris = _Mark(world)
    marks, due, damper, last_standing = [start] * len(STILL), FIRST_ASKING, _RockingDamper(world), 0.0
    while world.awake:
        world.run()
        elapsed, standing = start.age, [name for name in world.awake if name not in world.debris]
        if holds and elapsed >= due and not world.debris and _is_slow(world, start):
            due = min(LATER_ASKING * elapsed, elapsed + LAP / 3)
            if holds(world.awake, elapsed < LAP):
                return
        if elapsed > ROCKING_TIME:
            damper.damp([name for name in standing if start.went_to_and_fro(name)])
        if lap.age >= LAP:
            _lean_after_coasting(world, lap.poses)
            lap = _Mark(world)
        marks = [mark.renewed(standing, band) for mark, (band, _) in zip(marks, STILL, strict=True)]
        debris = debris.renewed(world.debris, DEBRIS_STILL[0])
        if standing and all(mark.age < seconds for mark, (_, seconds) in zip(marks, STILL, strict=True)):
            last_standing = elapsed
        elif debris.age >= DEBRIS_STILL[1]:
            return
        elif elapsed - last_standing > LONGEST_ROLL:
            name = max(sorted(world.debris), key=world.speeds.__getitem__)
            message = f"{name} had fallen and kept moving, and was stopped"
            world.scene.aids[Aid(name, "parking", message)] = None
            return
        if holds and drowsy.age > max(DROWSY[1], elapsed / 8):
            # What was woken for its own sake may be starting very slowly.
            may_sleep = (name for name in standing if world.debris or name not in start.poses)
            world.put_to_sleep([name for name in may_sleep if drowsy.travel(name) < DROWSY[0] * drowsy.age])
            drowsy = _Mark(world)
        if elapsed > (longest or LONGEST):
            restless = max(world.speeds, key=world.speeds.__getitem__)
            raise NeverRests(
                f"it never came to rest: {restless!r} was still moving after {longest or LONGEST:g} s"
            )


def _is_slow(world: World, start: _Mark) -> bool:
    """Whether statics may take over. After `LAP`, pieces that only chatter count as slow too."""
    if start.age < LAP:
        return world.speed < SLOW and world.overlap < PUSHED_OUT
    quick = (name for name, speed in world.speeds.items() if speed >= SLOW)
    return world.speed < ROCKING_SPEED and all(map(start.went_to_and_fro, quick))


class _RockingDamper:
    """Damps a gentle rocking, which wood would absorb and rigid bodies keep up for minutes.

    It slows the pieces only for a while after their speed has peaked, which a slide or a topple never does.
    """

    def __init__(self, world: World) -> None:
        self.world, self.peak, self.until, self.last = world, 0.0, -math.inf, world.scene.time

    def damp(self, names: Collection[str]) -> None:
        world, scene = self.world, self.world.scene
        speed = max((world.speeds[name] for name in names), default=0.0)
        share, self.last = math.exp(max((self.last - scene.time) / DAMPING[0], -1.0)), scene.time
        self.peak = max(self.peak, speed)
        if speed < 0.85 * self.peak and scene.time > self.until:
            imperfect = any(scene.pieces[name].shape.flaws for name in names)
            if self.peak < (IMPERFECT_ROCKING_SPEED if imperfect else ROCKING_SPEED):
                self.until = scene.time + DAMPING[1]
                if names and self.peak > SLOW and not any(aid.kind == "damping" for aid in scene.aids):
                    name = max(names, key=world.speeds.__getitem__)
                    message = f"{name} kept rocking, and was damped to bring it to rest"
                    scene.aids[Aid(name, "damping", message)] = None
            self.peak = 0.0
        for name in names if scene.time <= self.until else ():
            linear, spin = world.engine.velocity(name)
            world.engine.set_velocity(name, scale(linear, share), scale(spin, share))


def _lean_after_coasting(world: World, before: dict[str, Pose]) -> None:
    """With its friction exactly at the limit, a piece would coast for minutes. Lean its gravity after it."""
    leans, world.engine.leans = world.engine.leans, {}
    for name in before.keys() & world.awake.keys() - world.debris:
        way = sub(world.awake[name].position, before[name].position)
        if length(way) > COASTING and world.speeds.get(name, 0.0) < ROCKING_SPEED:
            lean = length(leans.get(name, (0.0, 0.0, 0.0))) + LEAN
            world.engine.leans[name] = scale(unit((way[0], way[1], 0.0)), min(lean, 4 * LEAN))
    if coasting := sorted(world.engine.leans):
        message = f"{coasting[0]} kept creeping, so its gravity was leaned after it to end its slide"
        world.scene.aids[Aid(coasting[0], "lean", message)] = None


def run_for(world: World, seconds: float) -> None:
    until = world.scene.time + seconds - 1e-9
    while world.awake and world.scene.time < until:
        world.run()


def stays_still(world: World, seconds: float, whole: bool) -> bool:
    """Simulate a wait, and say whether nothing moved in it.

    Unless the `whole` of it is wanted, it ends early once the creep of the last half second, kept up for the
    rest of the wait, would take no piece far enough to count as moving.
    """
    scene = world.scene
    end = scene.time + seconds
    run_for(world, min(seconds, CREEP_TIME))
    while world.awake and (left := end - scene.time) > 1e-6:
        before = dict(world.awake)
        run_for(world, min(left, CREEP_TIME))
        standing = (name for name in world.awake if name in before and name not in world.debris)
        creep = max((math.dist(before[n].position, world.awake[n].position) for n in standing), default=0.0)
        if not whole and creep / CREEP_TIME * left < HARMLESS_CREEP:
            break
    return not any(map(scene.has_stirred, world.awake))


def forces_at_rest(position: Position, names: Collection[str]) -> tuple[ContactForce, ...]:
    """The engine's forces on pieces at rest, for those that statics cannot balance."""
    scene = Scene(position, Watcher())
    recorder, totals = ForceRecorder(scene), ForceTotals()
    with World(scene, recorder=recorder) as world:
        world.wake(names)
        run_for(world, 2 * SETTLING)
    settled = [sample for sample in recorder.samples if sample.time > position.time + SETTLING]
    for sample in settled:
        for force in sample.forces:
            if force.piece in names or force.on in names:
                totals.add(force, sample.duration)
    return tuple(totals.contacts(sum(sample.duration for sample in settled)))
