"""Moving the table. The board's axes go with it, so all that changes is gravity."""

from __future__ import annotations

import math

from ..model.actions import Shake
from ..model.space import DOWN, GRAVITY, Vec, add, cross, degrees_between, heading, rotate, scale, turn, unit
from .scene import Scene
from .world import World

TILT_TIME = 1.0  # s
MOVING = 10.0  # mm/s; while anything is this fast the tilt waits, so that things fail in their true order
LONGEST_PAUSE = 5.0  # s, in all
LEAN_INTERVAL = 0.02  # s between two recorded tilts


class TiltMotion:
    """The table on its way from its present tilt to the scene's final one. It starts and ends gently."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.start = scene.down
        self.degrees = degrees_between(scene.down, scene.final_down)
        self.done = 0.0  # the share of the tilt's time that has passed
        self._is_recording = True
        self._record()

    def go_back_to(self, done: float) -> None:
        """Begin again from there, for another group of pieces. The recording keeps the first group's tilt."""
        self.done, self._is_recording = done, False
        self._advance(0.0)

    def _record(self) -> None:
        if self._is_recording:
            self.scene.leans.append((self.scene.time, self.scene.down))

    def down_after(self, degrees: float) -> Vec:
        """Gravity's direction after this many degrees of the way."""
        if degrees >= self.degrees:
            return self.scene.final_down
        axis = unit(cross(self.start, self.scene.final_down), unit(cross(self.start, DOWN)))
        return rotate(turn(axis, math.radians(degrees)), self.start)

    def skip_to(self, degrees: float) -> None:
        """Pass over the first degrees of the way, in which nothing can move."""
        until = math.acos(1 - 2 * degrees / self.degrees) / math.pi if degrees < self.degrees else 1.0
        while self.done < until:
            seconds = min(LEAN_INTERVAL, (until - self.done) * TILT_TIME)
            self.scene.time += seconds
            self._advance(seconds + 1e-12)
            self._record()

    def simulate(self, world: World) -> None:
        """Tilt the rest of the way with the world running."""
        scene, paused = self.scene, 0.0

        def lean() -> None:
            nonlocal paused
            if world.speed > MOVING and paused < LONGEST_PAUSE and not world.only_falling:
                paused += world.pace.tick
            else:
                self._advance(world.pace.tick)
                world.gravity = scale(scene.down, GRAVITY)

        while self.done < 1 and world.awake:
            world.run(lean)
            if scene.time - scene.leans[-1][0] >= LEAN_INTERVAL or self.done >= 1:
                self._record()
        self.skip_to(self.degrees)

    def _advance(self, seconds: float) -> None:
        self.done = min(1.0, self.done + seconds / TILT_TIME)
        self.scene.down = self.down_after(self.degrees * (1 - math.cos(math.pi * self.done)) / 2)


def shake(world: World, action: Shake) -> None:
    scene = world.scene
    began = scene.time

    def sway() -> None:
        elapsed = scene.time - began + world.pace.tick / 2
        push = action.peak * math.sin(2 * math.pi * action.hz * elapsed) if elapsed < action.seconds else 0.0
        world.gravity = scale(add(scene.down, heading(action.toward), -push), GRAVITY)

    while scene.time - began < action.seconds:
        world.run(sway)
    world.gravity = scale(scene.down, GRAVITY)
