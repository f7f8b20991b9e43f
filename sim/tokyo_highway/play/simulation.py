"""Simulate an action, by the one rule for handing over between statics and the engine.

Statics decides whether anything starts to move. PyBullet simulates whatever does: every slide and fall,
every jump to a new rest, every action that has a motion of its own, and all that statics cannot settle.
Statics then looks at where the engine left the pieces.
"""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from ..geometry.movement import has_toppled
from ..model.actions import Action, Place, Push, Rearrange, Shake, Tilt, Wait
from ..model.position import CLOSE_TILT, Position
from ..model.recording import Clip
from ..model.results.run import verdict_of_step
from ..model.watcher import Watcher
from ..physics.scene import StopCondition, Stopped
from ..physics.step import Step
from ..physics.world import GroupsMeet
from ..statics.island import Island, Load, islands
from ..statics.limits import Limit, raise_load
from ..statics.margin import PRECISION
from ..statics.mechanism import mechanism_of
from ..statics.settle import Outcome
from ..statics.verdict import after_change, let_go
from ..statics.wood import Bending, bending_in
from .handover import Jumps, SceneStatics

MOST_HANDOVERS = 4  # after the first, in one step


class Simulated(NamedTuple):
    position: Position
    clip: Clip
    rests: tuple[Island, ...]  # the islands that the action affected, where statics finds them at rest
    bending: dict[str, Bending]  # of those of their roads that may bend too much
    in_engine: bool  # whether PyBullet was needed


def simulate(
    position: Position,
    action: Action,
    watcher: Watcher,
    stop_when: StopCondition | None = None,
    *,
    skipping: bool = True,
    falls: bool = True,
) -> Simulated:
    """Do an action, and bring the table to rest. It ends in mid-motion once `stop_when` is true of a piece.

    Without `skipping`, the engine alone moves every piece through the whole step, as a check on statics.
    Without `falls`, pieces that statics shows to move are left where they first count as moved.
    """
    cheaply = apart = True
    while True:
        simulation = _Simulation(Step(position, action, watcher, stop_when), skipping, falls, cheaply, apart)
        try:
            done = simulation.run()
        except GroupsMeet:
            apart = False
            continue
        if not simulation.doomed or verdict_of_step(done.clip, done.position) == "collapses":
            return done
        cheaply = False


class _Simulation:
    """One action under way.

    With `cheaply`, pieces that topple get the longer ticks of debris at once. With `apart`, groups of pieces
    that are far from each other are simulated one by one.
    """

    def __init__(self, step: Step, skipping: bool, falls: bool, cheaply: bool, apart: bool) -> None:
        self.step, self.scene, self.statics = step, step.scene, SceneStatics(step.scene)
        self.skipping, self.falls, self.cheaply, self.apart = skipping, falls, cheaply, apart
        self.doomed: set[str] = set()
        self.rests: list[Island] = []
        self.bending: dict[str, Bending] = {}
        self.in_engine = False

    def run(self) -> Simulated:
        action = self.step.action
        if not isinstance(action, Rearrange) or action.settle:
            with suppress(Stopped):
                moving, doomed = self._begin(), self.doomed
                for _ in range(MOST_HANDOVERS + 1):
                    if not moving:
                        break
                    self._run_engine(moving, doomed)
                    moving, doomed = self._look_again(), set()
        return Simulated(*self.step.finish(), tuple(self.rests), self.bending, self.in_engine)

    def _begin(self) -> list[str]:
        """Do what statics can of the action, and give the pieces with which the engine must go on."""
        step, scene, action = self.step, self.scene, self.step.action
        if not self.skipping or isinstance(action, Shake):
            return list(scene.pieces)
        if step.tilt:
            return self._tilt()
        if isinstance(action, Wait):
            return self._take(
                [let_go(island, Load(scene.down)) for island in islands(self.statics.position())]
            )
        if isinstance(action, Push) or (isinstance(action, Place) and not action.is_gentle):
            return [action.id, *(piece.id for piece in scene.present() if piece.bounds in scene.disturbed)]
        outcome = after_change(self.statics.position(), step.near_the_change())
        return self._take([outcome] if outcome else [])

    def _tilt(self) -> list[str]:
        """Tilt the table up to where the first island gives way, or else all the way."""
        tilt, jumps = self.step.tilt, Jumps()
        assert tilt

        def limit_of(island: Island) -> Limit:
            start = let_go(island, Load(tilt.start), swings=False)
            if not start.rests:
                return Limit(0.0, island, start)
            return raise_load(
                start.island, lambda at: Load(tilt.down_after(at)), tilt.degrees, PRECISION, jumps
            )

        limits = [limit_of(island) for island in islands(self.statics.position())]
        giving = [(held, island, outcome) for held, island, outcome in limits if outcome]
        first = min((held for held, _, _ in giving), default=tilt.degrees)
        tilt.skip_to(first)
        self.in_engine = bool(jumps.reasons)
        if not giving:
            return self._take([let_go(limit.island, Load(self.scene.down), swings=False) for limit in limits])
        soon = [(island, outcome) for held, island, outcome in giving if held - first < CLOSE_TILT]
        self.step.move_to({name: pose for island, _ in soon for name, pose in island.poses().items()})
        if not self._hand_over([outcome for _, outcome in soon]):
            return []
        later = (outcome for held, _, outcome in giving if held - first >= CLOSE_TILT and self.falls)
        self._hand_over([outcome for outcome in later if not outcome.torn_out])
        return [name for _, island, _ in giving for name in island.members]

    def _take(self, outcomes: list[Outcome]) -> list[str]:
        """Bring what rests to its rest, and give the pieces for which the engine is needed."""
        self.scene.disturbed = []
        for outcome in outcomes:
            if outcome.rests:
                self._keep(outcome.island)
        return self._hand_over([outcome for outcome in outcomes if not outcome.rests])

    def _keep(self, island: Island) -> None:
        """Take over an island's rest, and break each road that cannot bear its load there."""
        scene = self.scene
        self.rests.append(island)
        if self.skipping:
            scene.forces = island.kept(scene.position())
            if island.has_stirred:
                self.step.move_to(island.poses())
        self.bending |= (bending := bending_in(island, scene.down))
        strength = scene.box["wood.strength"]
        stress, name = max(((one.stress, name) for name, one in bending.items()), default=(0.0, ""))
        if stress > strength:
            scene.notes.append(
                f"{name} broke under a bending stress of {stress:.0f} MPa; it bears {strength:g}"
            )
            scene.break_road(name)
            self.rests.pop()

    def _hand_over(self, restless: list[Outcome]) -> list[str]:
        """Get the engine ready for what does not rest, and give the pieces that it must wake."""
        scene = self.scene
        moving = [piece.id for piece in scene.affected_by(scene.disturbed)]  # at a road that has broken
        for outcome in restless:
            going = outcome.island.pieces if outcome.island.is_heap else mechanism_of(outcome).pieces
            if name := outcome.torn_out:
                pillar = scene.pieces[name]
                scene.notes.append(f"{name} crushed hole {pillar.hole}, which is too shallow for its load")
                scene.exchange(pillar.changed(mount="free"))
            elif outcome.kind == "moves" and not self.falls:
                self.step.move_to(outcome.island.poses())
                return []
            elif outcome.kind == "moves" and self.cheaply and not scene.simulated:
                fallen = outcome.island.moved_pieces()
                if any(piece.kind != "car" and has_toppled(fallen[piece.id], fallen) for piece in going):
                    self.doomed |= {piece.id for piece in going}
            moving += [piece.id for piece in going]
        scene.disturbed = []
        return moving

    def _run_engine(self, moving: list[str], doomed: set[str]) -> None:
        self.in_engine, self.rests = True, []
        if self.skipping:
            self.step.simulate(moving, self.statics.sleepers, self.statics.holds, doomed, self.apart)
        else:
            self.step.simulate(self.scene.pieces, apart=self.apart)

    def _look_again(self) -> list[str]:
        """Ask statics about the pieces where the engine left them. Gives those with which that must go on.

        The engine can hold a piece by forces that nothing supplies, or miss a very slow start. Such a piece
        is put where statics takes it, and falls from there.
        """
        scene = self.scene
        scene.disturbed = []
        everything = isinstance(self.step.action, Tilt | Shake | Wait)
        moving = []
        for island in self.statics.islands(scene.pieces if everything else scene.simulated):
            outcome = let_go(island, Load(scene.down), swings=False)
            if outcome.rests:
                self._keep(outcome.island)
            elif outcome.torn_out:
                moving.append(outcome)
            elif outcome.kind == "moves" and self.skipping:
                self.step.move_to(outcome.island.poses())
                moving.append(outcome)
        return self._hand_over(moving)
