"""One action as a pure function: the same position and action give the same result, bit for bit."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from ..model.actions import Action, LetGo, Place, Push, Rearrange, Remove, Shake, Tilt, Wait
from ..model.forces import ForceSample, MeasuredAction
from ..model.frozen import changed
from ..model.position import Position
from ..model.recording import Clip
from ..model.space import Pose, downhill
from ..model.watcher import Watcher
from . import hand, rest
from .engine import Engine
from .measuring import MeasuringEngine, is_measuring
from .scene import Scene, StopCondition
from .tilt_and_shake import TiltMotion, shake
from .world import World

ROLLING_TIME = 0.06  # s that a replay shows for a piece's roll from its seat to its rest


def is_gentle(action: Action) -> bool:
    """Whether the action only sets pieces down or takes them away, with no motion of its own."""
    if isinstance(action, Place):
        return not (action.drop or action.approach)
    return isinstance(action, Remove | LetGo | Rearrange)


class Step:
    """An action under way. Making one does what the hand does at once, and no time has passed yet.

    The caller then brings the world to rest, and calls `finish`. `stop_when` is asked about each piece that
    moves. Once it is true, `Stopped` is raised in mid-motion.
    """

    def __init__(
        self, position: Position, action: Action, watcher: Watcher, stop_when: StopCondition | None = None
    ) -> None:
        self.action = action
        self.scene = scene = Scene(position, watcher, stop_when)
        self.tilt: TiltMotion | None = None
        self._has_acted = False
        self._samples: list[ForceSample] | None = [] if is_measuring() else None
        if isinstance(action, Place):
            hand.bring(scene, position, action)
            if not action.approach:
                _open_hand(scene, action)
        elif isinstance(action, Remove):
            scene.take(action.id, "removed")
        elif isinstance(action, Rearrange):
            for piece in action.pieces:
                scene.exchange(piece)
        elif isinstance(action, LetGo):
            hand.let_go(scene, None, held_too=True)
        elif isinstance(action, Push):
            scene.disturbed.append(scene.pieces[action.id].bounds)
        else:
            self.disturb([piece.id for piece in scene.present()])
        if isinstance(action, Tilt):
            scene.final_down = downhill(action.degrees, action.toward)
            self.tilt = TiltMotion(scene)

    def disturb(self, names: Collection[str]) -> None:
        """Simulate these pieces and what they touch, in place of those that the action disturbs."""
        pieces = (self.scene.pieces[name] for name in names)
        self.scene.disturbed = [piece.bounds for piece in pieces if piece.present and piece.free]

    def near_the_change(self) -> list[str]:
        """The pieces whose bounds come near what the action has changed."""
        scene = self.scene
        return list({piece.id: None for region in scene.disturbed for piece in scene.near(region)})

    def move_to(self, poses: Mapping[str, Pose]) -> None:
        """Put pieces at the poses that statics has found, with no simulation."""
        for name in self.scene.roll_to(poses, ROLLING_TIME):
            hand.judge_touches(self.scene, self.scene.pieces[name])

    def simulate(
        self,
        doomed: Collection[str] = (),
        whole_wait: bool = False,
        holds: Callable[[bool], bool] | None = None,
    ) -> None:
        """Run the engine until nothing moves, or what has slowed down `holds`. `doomed` pieces will fall.

        The first call does the action's own motion. A later one only lets the disturbed pieces go.
        """
        action, self._has_acted = None if self._has_acted else self.action, True
        with self._engine() as engine:
            world = World(engine, self.scene, doomed)
            world.take_reading()
            if isinstance(action, Place) and action.approach:
                if self.scene.pieces[action.id].present:
                    hand.carry_in(world, action)
                _open_hand(self.scene, action)
                world.take_reading()
            elif isinstance(action, Place) and action.drop:
                hand.watch_drop(world, action.id, action.drop)
            elif isinstance(action, Push) and action.id in world.awake:
                world.flick(action.id, action.speed)
            elif self.tilt:
                self.tilt.simulate(world)
            elif isinstance(action, Shake):
                shake(world, action)
            elif isinstance(action, Wait) and rest.stays_still(world, action.seconds, whole_wait):
                return
            rest.settle(world, holds=holds)

    def finish(self) -> tuple[Position, Clip]:
        """Judge the pieces, and give the new position and what happened."""
        if isinstance(self.action, Wait):
            self.scene.time = max(self.scene.time, self.scene.start + self.action.seconds)
        after, clip = self.scene.finish(self.action)
        if self._samples is not None:
            clip = changed(clip, measured=(MeasuredAction(tuple(self._samples), after),))
        return after, clip

    def _engine(self) -> Engine:
        return Engine() if self._samples is None else MeasuringEngine(self.scene, self._samples)


def set_down(position: Position, action: Action, watcher: Watcher) -> tuple[Position, list[str]]:
    """Do a gentle action with no time passing. Also gives the pieces near what it changed."""
    step = Step(position, action, watcher)
    return step.scene.position(), step.near_the_change()


def hold_in_place(position: Position, place: Place, watcher: Watcher) -> tuple[Position, Clip]:
    """Bring a piece to where the hand would let go of it, and stop there."""
    scene = Scene(position, watcher)
    hand.bring(scene, position, place)
    return scene.finish(place)


def _open_hand(scene: Scene, place: Place) -> None:
    hand.let_go(scene, place.id, held_too=place.lets_go and not place.hold)
