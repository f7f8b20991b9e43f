"""Build a scenario only to learn whether it stands: as `run` does, but without following a fall."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..model.actions import Action, Move
from ..model.frozen import changed
from ..model.position import Position
from ..model.recording import Clip, first_mover
from ..model.watcher import Watcher
from ..rules.positions import TouchedCars
from .close_calls import is_past_saving
from .scenario_step import play_step
from .simulation import simulate


class Failure(NamedTuple):
    step: int
    piece: str
    how: str  # "goes": it slid or fell; or "eliminated"


@dataclass(frozen=True)
class QuickBuild:
    """A build after some steps. After a failure, its pieces lie where they first count as moved."""

    position: Position
    eliminations: bool
    may_lose: frozenset[str] = frozenset()  # the cars whose elimination is no failure
    screened: bool = True  # if not, PyBullet simulates every piece in every step
    steps: int = 0
    done: tuple[Action, ...] = ()
    in_engine: bool = False
    failure: Failure | None = None

    def after(
        self, move: Move, last: bool, alter: Callable[[Position, Action], Action] = lambda _, action: action
    ) -> QuickBuild:
        """The build after one more step. `alter` may change each action just before it is done."""
        watcher, step = TouchedCars() if self.eliminations else Watcher(), self.steps + 1
        done, in_engine, failure = self.done, self.in_engine, self.failure

        def do(position: Position, action: Action) -> tuple[Position, Clip]:
            nonlocal done, in_engine, failure
            action = alter(position, action)
            found = simulate(position, action, watcher, is_past_saving, skipping=self.screened, falls=False)
            done, in_engine, events = (*done, action), in_engine or found.in_engine, found.clip.events
            if mover := first_mover(events):
                failure = Failure(step, mover, "goes")
            elif lost := [event.piece for event in events if event.piece not in self.may_lose]:
                failure = Failure(step, lost[0], "eliminated")
            return found.position, found.clip

        played = play_step(self.position, move, step, do, last=last, stop_after=lambda _: bool(failure))
        return changed(
            self, position=played.position, steps=step, done=done, in_engine=in_engine, failure=failure
        )
