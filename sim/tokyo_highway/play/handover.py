"""What the engine asks statics while it runs, and what statics asks the engine while it raises a tilt."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..geometry.movement import has_moved_since
from ..model.frozen import FrozenMap, changed
from ..model.position import Piece, Position
from ..model.space import DOWN, degrees_between
from ..model.watcher import Watcher
from ..physics import rest
from ..physics.scene import Scene, Stopped
from ..physics.tilt_trial import PATIENCE
from ..physics.world import Giving, World
from ..statics.island import Island, Load, islands, with_joints
from ..statics.mechanism import mechanism_of
from ..statics.near_limit import has_room
from ..statics.settle import Outcome, settle
from ..statics.sleepers import Sleepers


class SceneStatics:
    """Statics of a scene's pieces, as they lie at the moment."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def position(self) -> Position:
        """The position, with its joints up to date."""
        position, self._scene.forces = with_joints(self._scene.position())
        return position

    def islands(self, names: Iterable[str]) -> Iterable[Island]:
        return islands(self.position(), list(names))

    def sleepers(self, awake: Collection[str], sleeping: Sequence[str]) -> Giving:
        return Sleepers(self._scene.position(), awake, sleeping).giving_way

    def holds(self, names: Collection[str], with_room: bool) -> bool:
        """Whether these pieces rest, if asked with room to spare."""
        down = self._scene.down
        outcomes = (settle(island, Load(down), follow=False) for island in self.islands(names))
        return all(
            outcome.rests and (not with_room or has_room(outcome.island, down)) for outcome in outcomes
        )


class Jumps:
    """Simulates each jump to a new rest that a rising tilt leads to. See `statics.limits.Jump`."""

    def __init__(self) -> None:
        self.reasons: list[tuple[float, str]] = []  # for each: the tilt, and why statics could not decide

    def __call__(self, island: Island, load: Load, outcome: Outcome) -> Island | None:
        movers, tilt = [piece.id for piece in mechanism_of(outcome).pieces], degrees_between(load.down, DOWN)
        what = "jumps to a new rest" if outcome.kind == "jumps" else "finds no rest by statics"
        self.reasons.append((tilt, f"{movers[0]} {what} at {tilt:.1f}°"))
        before = island.moved_pieces()

        def has_given_way(piece: Piece) -> bool:
            return has_moved_since(before, piece, scene.pieces, scene.ground)

        position = replace(island.position, pieces=FrozenMap(before), forces=island.kept(island.position))
        scene = Scene(replace(position, down=load.down), Watcher(), has_given_way)
        statics = SceneStatics(scene)
        try:
            with suppress(rest.NeverRests), World(scene, statics.sleepers) as world:
                world.wake(movers)
                rest.settle(world, PATIENCE, statics.holds)
        except Stopped:
            return None
        after = settle(Island(statics.position(), island.members), load, swings=False)
        return None if after.kind == "moves" else changed(after.island, was_listed_anew=True)
