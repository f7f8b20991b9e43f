"""Simulates until nothing has moved for a while."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..model.errors import SimulationError
from ..model.recording import Aid
from ..model.space import GRAVITY, ZERO, Pose, Vec, add, heading, length, scale, sub, travel, unit
from .world import World

# At rest, no point of any piece leaves a band of this many mm for this many seconds. The second band is
# for contacts that chatter, and allows no faster creep than the first.
# In that second band a piece that has already toppled may creep further, as heaps of round pillars do.
STILL = ((0.02, 0.1, 0.25), (0.15, 5.0, 2.0))  # mm, mm for debris, s
SLOW = 3.0  # mm/s; pieces that are slower may be handed back to statics
FIRST_ASKING = 0.04  # s that the engine runs before that
LATER_ASKING = 1.6  # times as long, before statics is asked again
LONGEST = 20.0  # s
WOBBLE = math.radians(0.15)  # the table leans by this much, two ways in turn, before the watch begins
WOBBLE_TIME = 0.05  # s each way
ROCKING_TIME = 0.6  # s before rocking is damped; its widest swings come first
ROCKING_SPEED = 30.0  # mm/s
IMPERFECT_ROCKING_SPEED = 120.0  # mm/s; imperfect pieces swing further from their seats to their rest
STEADY_DAMPING = 0.02  # s; against this time constant, 0.03° of slope still moves a piece too fast for rest
VISIBLE_SPEED = 3.0  # mm/s; damping a slower motion only quiets the solver, and is not reported
CREEP_TIME = 0.5  # s over which the creep in a wait is measured
HARMLESS_CREEP = 0.25  # mm in the rest of a wait
LAP = 1.5  # s between two checks for coasting and creep
MOST_LEAN = 8.0  # times the wobble; the lean after a coasting piece doubles with each lap
CREEPING = 3.0  # mm/s; a motion that stays this slow may be the solver's
COASTING = (0.15, 200.0)  # mm in a lap


class NeverRests(SimulationError):
    """Something was still moving when the time was up."""


def settle(world: World, longest: float | None = None, holds: Callable[[bool], bool] | None = None) -> None:
    """Run until nothing moves. A slight lean at the start tips whatever stands only by exact symmetry.

    It ends sooner if all is slow, and `holds` says that the pieces rest where they lie. That must be with
    room to spare, as its argument says, until they have only chattered for `LAP`.
    """
    scene = world.scene
    longest, start, due = longest or LONGEST, scene.time, FIRST_ASKING

    def is_proved() -> bool:
        nonlocal due
        elapsed = scene.time - start
        if (
            not holds
            or world.debris
            or elapsed < due
            or world.speed >= (SLOW if elapsed < LAP else ROCKING_SPEED)
        ):
            return False
        due = min(LATER_ASKING * elapsed, elapsed + LAP / 3)
        return holds(elapsed < LAP)

    gravity = scale(scene.down, GRAVITY)
    lean = GRAVITY * min(WOBBLE, world.least_friction() / 2)  # which must not itself make anything slide
    for direction in (37.0, 127.0):
        world.gravity = add(gravity, heading(direction), lean)
        if run_for(world, WOBBLE_TIME, is_proved):
            return
    world.gravity = gravity
    began = scene.time
    marks = [(began, dict(world.awake)) for _ in STILL]
    lap, lap_poses = began, dict(world.awake)
    damp, extra_lean = _RockingDamper(world), 0.0
    while world.awake:
        world.run()
        if is_proved():
            return
        if scene.time - began > ROCKING_TIME:
            damp(debris_too=scene.time - began > 2 * LAP)
        if scene.time - began > LAP:
            damp.steadily()
        if scene.time - lap >= LAP:
            standing = {name: pose for name, pose in world.awake.items() if name not in world.debris}
            coaster, coasting = _coasting(lap_poses, standing)
            extra_lean = min(max(2 * extra_lean, 1.0), MOST_LEAN) if any(coasting) else 0.0
            world.gravity = add(gravity, coasting, lean * extra_lean)
            if any(coasting):
                message = f"{coaster} kept creeping, so the table was leaned after it to end its slide"
                scene.aids[Aid(coaster, "lean", message)] = None
            if (any(coasting) and world.speed < CREEPING) or damp.has_imperfect_rocking:
                world.iterations.increase()
            lap, lap_poses = scene.time, dict(world.awake)
        for n, ((band, debris_band, seconds), (since, poses)) in enumerate(zip(STILL, marks, strict=True)):
            if poses.keys() != world.awake.keys() or any(
                travel(poses[name], pose, scene.pieces[name].shape.radius)
                > (debris_band if name in world.debris else band)
                for name, pose in world.awake.items()
            ):
                marks[n] = (scene.time, dict(world.awake))
            elif scene.time - since >= seconds:
                return
        if scene.time - began > longest:
            restless = max(world.awake, key=world.speed_of)
            raise NeverRests(f"it never came to rest: {restless!r} was still moving after {longest:g} s")


class _RockingDamper:
    """Damps a gentle rocking, which wood would absorb and rigid bodies keep up for minutes.

    It slows the pieces only just after their speed has peaked, which a slide or a topple never does.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.peak = 0.0
        self.last = 0.0
        self._steadied = world.scene.time

    def __call__(self, debris_too: bool) -> None:
        world = self.world
        self.peak = max(self.peak, world.speed)
        if world.speed < 0.85 * self.peak and world.scene.time - self.last > 0.05:
            imperfect = not world.debris and any(world.scene.pieces[n].shape.flaws for n in world.awake)
            gentle = self.peak < (IMPERFECT_ROCKING_SPEED if imperfect else ROCKING_SPEED)
            if gentle and self.peak > VISIBLE_SPEED:
                self._report()
            for name in world.awake:
                if gentle or (debris_too and name in world.debris):
                    linear, spin = world.engine.velocity(name)
                    world.engine.set_velocity(name, scale(linear, 0.3), scale(spin, 0.3))
            self.peak, self.last = 0.0, world.scene.time

    @property
    def has_imperfect_rocking(self) -> bool:
        """Whether an imperfect piece still stands, and a rocking was damped within the last lap."""
        world = self.world
        standing = (world.scene.pieces[name] for name in world.awake if name not in world.debris)
        return world.scene.time - self.last < LAP and any(piece.shape.flaws for piece in standing)

    def steadily(self) -> None:
        """Slow imperfect pieces at every reading, for as long as they keep rocking.

        The engine's contact points lag behind a rolling rim, which can feed the rocking between two peaks.
        """
        world, now = self.world, self.world.scene.time
        share, self._steadied = math.exp(max((self._steadied - now) / STEADY_DAMPING, -1.0)), now
        if self.has_imperfect_rocking and world.speed < ROCKING_SPEED:
            for name in [name for name in world.awake if name not in world.debris]:
                linear, spin = world.engine.velocity(name)
                world.engine.set_velocity(name, scale(linear, share), scale(spin, share))

    def _report(self) -> None:
        world = self.world
        rocking = [name for name in world.awake if name not in world.debris and world.scene.has_stirred(name)]
        if rocking and not any(aid.kind == "damping" for aid in world.scene.aids):
            name = max(rocking, key=world.speed_of)
            world.scene.aids[
                Aid(name, "damping", f"{name} kept rocking, and was damped to bring it to rest")
            ] = None


def _coasting(before: dict[str, Pose], now: dict[str, Pose]) -> tuple[str, Vec]:
    """The piece that has gone furthest; and its direction if that is a slow, steady slide, or else zero.

    With its friction exactly at the limit, a piece would coast for minutes. Leaning the table after it
    by the wobble's angle gets it to where it was going.
    """
    ways = {name: sub(pose.position, before[name].position) for name, pose in now.items() if name in before}
    name, way = max(ways.items(), key=lambda item: length(item[1]), default=("", ZERO))
    return name, unit((way[0], way[1], 0.0), ZERO) if COASTING[0] < length(way) < COASTING[1] else ZERO


def run_for(world: World, seconds: float, is_done: Callable[[], bool] = lambda: False) -> bool:
    """Simulate for this long, and say whether `is_done` ended it sooner."""
    until = world.scene.time + seconds - 1e-9
    while world.awake and world.scene.time < until:
        world.run()
        if is_done():
            return True
    return False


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
