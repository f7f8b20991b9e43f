"""Simulate an action, by the one rule for handing over between statics and the engine.

Statics decides whether anything starts to move. PyBullet simulates whatever does: every slide and fall,
every jump to a new rest, every action that has a motion of its own, and all that statics cannot settle.
Statics then looks at where the engine left the pieces.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ..geometry.movement import has_toppled
from ..model.actions import Action, Rearrange, Shake, Tilt, Wait
from ..model.position import CLOSE_TILT, Position
from ..model.recording import Clip
from ..model.results import verdict_of_step
from ..model.watcher import Watcher
from ..physics.scene import StopCondition, Stopped
from ..physics.step import Step, is_gentle
from ..statics.island import Island, Load, islands, with_joints
from ..statics.limits import Limit, raise_load
from ..statics.margin import PRECISION
from ..statics.mechanism import mechanism_of
from ..statics.near_limit import has_room
from ..statics.settle import Outcome, settle
from ..statics.verdict import after_change, let_go
from ..statics.wood import Bending, bending_in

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
    simulation = _Simulation(Step(position, action, watcher, stop_when), skipping, falls, cheaply=True)
    done = simulation.run()
    if simulation.doomed and verdict_of_step(done.clip, done.position) != "collapses":
        return _Simulation(Step(position, action, watcher, stop_when), skipping, falls, cheaply=False).run()
    return done


class _Simulation:
    """One action under way. With `cheaply`, pieces that topple get the longer ticks of debris at once."""

    def __init__(self, step: Step, skipping: bool, falls: bool, cheaply: bool) -> None:
        self.step, self.scene = step, step.scene
        self.skipping, self.falls, self.cheaply = skipping, falls, cheaply
        self.doomed: set[str] = set()
        self.rests: list[Island] = []
        self.bending: dict[str, Bending] = {}
        self.in_engine = False

    def run(self) -> Simulated:
        action = self.step.action
        if not isinstance(action, Rearrange) or action.settle:
            with suppress(Stopped):
                needs_engine = self._begin()
                for _ in range(MOST_HANDOVERS + 1):
                    if not needs_engine:
                        break
                    self._run_engine()
                    needs_engine = self._look_again()
        return Simulated(*self.step.finish(), tuple(self.rests), self.bending, self.in_engine)

    def _begin(self) -> bool:
        """Do what statics can of the action, and say whether the engine must go on from there."""
        step, scene = self.step, self.scene
        if not self.skipping:
            step.disturb(scene.pieces)
            return True
        if step.tilt:
            return self._tilt()
        if isinstance(step.action, Wait):
            return self._take([let_go(island, Load(scene.down)) for island in islands(self._position())])
        if not is_gentle(step.action):
            return True
        outcome = after_change(self._position(), step.near_the_change())
        return self._take([outcome] if outcome else [])

    def _tilt(self) -> bool:
        """Tilt the table up to where the first island gives way, or else all the way."""
        tilt = self.step.tilt
        assert tilt

        def limit_of(island: Island) -> Limit:
            start = let_go(island, Load(tilt.start), swings=False)
            if not start.rests:
                return Limit(0.0, island, start)
            return raise_load(start.island, lambda at: Load(tilt.down_after(at)), tilt.degrees, PRECISION)

        limits = [limit_of(island) for island in islands(self._position())]
        giving = [(held, island, outcome) for held, island, outcome in limits if outcome]
        first = min((held for held, _, _ in giving), default=tilt.degrees)
        tilt.skip_to(first)
        if not giving:
            return self._take([let_go(limit.island, Load(self.scene.down)) for limit in limits])
        soon = [(island, outcome) for held, island, outcome in giving if held - first < CLOSE_TILT]
        self.step.move_to({name: pose for island, _ in soon for name, pose in island.poses().items()})
        needs_engine = self._hand_over([outcome for _, outcome in soon])
        self.step.disturb([piece.id for _, island, _ in giving for piece in island.pieces])
        return needs_engine

    def _take(self, outcomes: list[Outcome]) -> bool:
        """Bring what rests to its rest, and say whether the engine is needed for the others."""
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

    def _hand_over(self, restless: list[Outcome]) -> bool:
        """Get the engine ready for what does not rest, and say whether it has anything to do."""
        for outcome in restless:
            if name := outcome.torn_out:
                pillar = self.scene.pieces[name]
                self.scene.notes.append(
                    f"{name} crushed hole {pillar.hole}, which is too shallow for its load"
                )
                self.scene.exchange(pillar.changed(mount="free"))
            elif outcome.kind == "moves" and not self.falls:
                self.step.move_to(outcome.island.poses())
                return False
            elif outcome.kind == "moves" and self.cheaply and not self.in_engine:
                going, fallen = mechanism_of(outcome).pieces, outcome.island.moved_pieces()
                if any(piece.kind != "car" and has_toppled(fallen[piece.id], fallen) for piece in going):
                    self.doomed |= {piece.id for piece in going}
            self.scene.disturbed += [self.scene.pieces[piece.id].bounds for piece in outcome.island.pieces]
        return bool(self.scene.disturbed)

    def _run_engine(self) -> None:
        doomed = () if self.in_engine else self.doomed
        self.in_engine, self.rests = True, []
        self.step.simulate(doomed, not self.skipping, self._holds if self.skipping and not doomed else None)

    def _holds(self, with_room: bool) -> bool:
        """Whether what the engine has woken rests where it lies now, if asked with room to spare."""
        down = self.scene.down
        outcomes = (settle(island, Load(down), follow=False) for island in self._islands(self.scene.woken))
        return all(
            outcome.rests and (not with_room or has_room(outcome.island, down)) for outcome in outcomes
        )

    def _look_again(self) -> bool:
        """Ask statics about the pieces where the engine left them. Says whether the engine must go on.

        The engine can hold a piece by forces that nothing supplies, or miss a very slow start. Such a piece
        is put where statics takes it, and falls from there.
        """
        scene = self.scene
        scene.reindex()
        scene.disturbed = []
        everything = isinstance(self.step.action, Tilt | Shake | Wait)
        moving = []
        for island in self._islands(scene.pieces if everything else scene.woken):
            outcome = let_go(island, Load(scene.down), swings=False)
            if outcome.rests:
                self._keep(outcome.island)
            elif outcome.torn_out:
                moving.append(outcome)
            elif outcome.kind == "moves" and self.skipping:
                self.step.move_to(outcome.island.poses())
                moving.append(outcome)
        return self._hand_over(moving)

    def _islands(self, names: Iterable[str]) -> Iterable[Island]:
        return islands(self._position(), list(names))

    def _position(self) -> Position:
        """The position at this moment, with its joints up to date."""
        position, self.scene.forces = with_joints(self.scene.position())
        return position
