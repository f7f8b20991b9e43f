"""One action as a pure function: the same position and action give the same result, bit for bit."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping

from ..geometry.gaps import bounds_meet
from ..model.actions import Action, LetGo, Place, Push, Rearrange, Remove, Shake, Tilt, Wait
from ..model.forces import MeasuredAction
from ..model.frozen import changed
from ..model.position import Position
from ..model.recording import Clip
from ..model.space import ZERO, Pose, downhill
from ..model.watcher import Watcher
from . import hand, rest
from .groups import enclosing, groups_of
from .measuring import ForceRecorder, is_measuring
from .scene import Scene, StopCondition
from .tilt_and_shake import TiltMotion, shake
from .world import GroupsMeet, Statics, World

ROLLING_TIME = 0.06  # s that a replay shows for a piece's roll from its seat to its rest
GROUP_GAP = 5.0  # mm; groups that came nearer than this may have met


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
        self._recorder = ForceRecorder(scene) if is_measuring() else None
        if isinstance(action, Place):
            hand.bring(scene, position, action)
            if not action.approach or not scene.pieces[action.id].present:
                _open_hand(scene, action)
        elif isinstance(action, Remove):
            scene.take(action.id, "removed")
        elif isinstance(action, Rearrange):
            for piece in action.pieces:
                scene.exchange(piece)
        elif isinstance(action, LetGo):
            hand.let_go(scene, None, held_too=True)
        elif isinstance(action, Tilt):
            scene.final_down = downhill(action.degrees, action.toward)
            self.tilt = TiltMotion(scene)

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
        names: Iterable[str],
        statics: Statics | None = None,
        holds: rest.Holds | None = None,
        doomed: Collection[str] = (),
        apart: bool = True,
    ) -> None:
        """Wake these pieces, and run the engine until nothing moves, or what has slowed down `holds`.

        The first call does the action's own motion. A later one only lets the pieces go. `statics` and
        `doomed` are as for `World`. Groups that are simulated `apart` raise `GroupsMeet` if they come near.
        """
        scene, action, self._has_acted = self.scene, None if self._has_acted else self.action, True
        pieces = [
            piece for name in dict.fromkeys(names) if (piece := scene.pieces[name]).present and piece.free
        ]
        groups = groups_of(pieces, scene.final_down) if apart else [[piece.id for piece in pieces]]
        scene.disturbed, start, ends, visited = [], scene.time, [], []
        tilted = self.tilt.done if self.tilt else 0.0
        for n, group in enumerate(groups):
            scene.time, others = start, {piece.id for piece in pieces}.difference(group)
            if self.tilt and n:
                self.tilt.go_back_to(tilted)
            with World(scene, statics, doomed, others, self._recorder) as world:
                world.wake(group)
                if not self._act(world, action, whole_wait=not statics):
                    rest.settle(world, holds=holds)
            ends.append(scene.time)
            visited += [enclosing(world.visited)] if world.visited else []
            scene.reindex()
        scene.time = max(ends)
        if any(bounds_meet(a, b, GROUP_GAP) for a, b in itertools.combinations(visited, 2)):
            raise GroupsMeet

    def _act(self, world: World, action: Action | None, whole_wait: bool) -> bool:
        """Do an action's own motion in one group. Says whether that has shown the group to be at rest."""
        if isinstance(action, Place) and action.id in world.awake:
            if action.approach:
                hand.carry_in(world, action)
                _open_hand(self.scene, action)
                world.take_reading()
            if action.is_thrown:
                world.flick(action.id, action.speed or ZERO, action.spin or ZERO)
            elif action.drop:
                hand.watch_drop(world, action.id, action.drop)
        elif isinstance(action, Push) and action.id in world.awake:
            world.flick(action.id, action.speed, action.spin)
        elif isinstance(action, Shake):
            shake(world, action)
        elif isinstance(action, Wait):
            return rest.stays_still(world, action.seconds, whole_wait)
        elif self.tilt:
            self.tilt.simulate(world)
        return False

    def finish(self) -> tuple[Position, Clip]:
        """Judge the pieces, and give the new position and what happened."""
        if isinstance(self.action, Wait):
            self.scene.time = max(self.scene.time, self.scene.start + self.action.seconds)
        after, clip = self.scene.finish(self.action)
        if self._recorder:
            clip = changed(clip, measured=(MeasuredAction(tuple(self._recorder.samples), after),))
        return after, clip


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
