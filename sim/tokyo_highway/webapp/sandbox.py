"""A snapshot of a scenario that is being built in the browser."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from ..files import values
from ..files.piece_sets import PieceSet, piece_set_of
from ..files.scenarios import Scenario, resolve_scenario
from ..files.settings import PieceSettings
from ..files.steps.reader import read_scenario_step
from ..files.steps.step_kind import PieceIds, StepContext
from ..model.actions import Move, Place
from ..model.errors import InputError, SimulationError, Where
from ..model.frozen import FrozenMap
from ..model.position import Position
from ..model.recording import Clip, CloseCall, Recording
from ..model.results.run import deciding_close_calls, verdict_of, verdict_of_step
from ..model.watcher import Watcher
from ..play.close_calls import simulate_checked
from ..play.scenario_step import play_step, why_impossible
from ..progress import beat
from ..rules.positions import TouchedCars


@dataclass(frozen=True, eq=False)
class Sandbox:
    """A scenario after one of its steps. Playing a step returns a new snapshot."""

    settings: PieceSettings
    position: Position
    origin: Scenario | None = None  # the file that it came from, whose other keys are saved with it
    title: str = ""
    steps: tuple[Mapping[str, Any], ...] = ()
    history: tuple[Clip, ...] = field(default=(), repr=False)
    clips: tuple[Clip, ...] = ()  # of the last step
    remarks: tuple[str, ...] = ()

    @classmethod
    def empty(cls, settings: PieceSettings, origin: Scenario | None = None) -> Sandbox:
        return cls(settings, Position(settings.resolve()[0]), origin, origin.title if origin else "")

    @property
    def progress(self) -> tuple[int, int]:
        """The number of steps and a turn of 0, which identify this snapshot after saving and opening."""
        return len(self.steps), 0

    @property
    def verdict(self) -> str:
        return verdict_of(self._recording)

    @property
    def has_margin(self) -> bool:
        """Whether something stands on its own, so that its margin can be asked for."""
        return any(piece.upright for piece in self.position.pieces.values()) and not self.position.held

    @property
    def has_just_fallen(self) -> bool:
        """Whether the last step is the first in which something slid or fell."""
        moved = (event for event in self._recording.events if event.kind in ("slid", "fell"))
        return next((event.step for event in moved), None) == len(self.steps)

    @property
    def heading(self) -> str:
        return self.title

    @property
    def close_calls(self) -> tuple[CloseCall, ...]:
        """The close calls that could change the verdict."""
        return deciding_close_calls(self._recording)

    @property
    def used_ids(self) -> set[str]:
        """The id of every piece that one of the steps places, even if that step was skipped."""
        return self._reader.names.ever

    @property
    def watcher(self) -> Watcher:
        return Watcher() if self.origin and not self.origin.eliminations else TouchedCars()

    def read(self, step: Any) -> Move:
        """Read the next step. One that a run would skip is refused, since the user can choose another."""
        reader, names = self._reader, self._reader.names
        own = PieceIds(dict(names.in_use), set(names.fixed), set(names.ever))
        move = read_scenario_step(StepContext(reader.box, reader.numbers, own), step, Where())
        if problem := why_impossible(self.position, move):
            raise InputError(f"{problem}. Undo goes back to before that.")
        return move

    def after_step(self, typed: Any) -> Sandbox:
        """Simulate one more step."""
        step = values.plain(typed, Where())
        move = self.read(step)
        if not self.position.pieces and not any(isinstance(action, Place) for action in move.actions):
            raise InputError("place a piece first.")
        replace(self, steps=(*self.steps, step)).document()  # what a whole file may not hold is refused too
        return self.after_move(step, move)

    def rebuilt(self, settings: PieceSettings) -> list[Sandbox]:
        """Play all steps again with other settings. The first snapshot returned is the empty board."""
        snapshots = [replace(Sandbox.empty(settings, self.origin), title=self.title)]
        moves = resolve_scenario(self._scenario(settings, {}), settings).moves if self.steps else ()
        for step, move in zip(self.steps, moves, strict=True):
            try:
                snapshots.append(snapshots[-1].after_move(step, move))
            except (InputError, SimulationError) as error:
                raise type(error)(move.where.says(error)) from None
        return snapshots

    def document(self) -> Scenario | PieceSet:
        """The sandbox as it is saved: a scenario, or only a piece set if there is no step yet."""
        if not self.steps:
            return PieceSet(self.settings.pieces, params=self.settings.params, title=self.title)
        origin = self.origin
        unchanged = origin and (origin.steps, origin.settings) == (self.steps, self.settings)
        return self._scenario(self.settings, origin.expect if origin and unchanged else {})

    def _scenario(self, settings: PieceSettings, expect: Mapping[str, Any]) -> Scenario:
        origin = self.origin
        return Scenario(
            self.steps,
            title=self.title,
            pieces=piece_set_of(settings),
            eliminations=origin.eliminations if origin else True,
            expect=expect,
            tolerance=origin.tolerance if origin else FrozenMap(),
        )

    @property
    def _recording(self) -> Recording:
        return Recording(Position(self.position.box), self.history, self.position)

    @cached_property
    def _surely_collapsed(self) -> bool:
        """Whether a step collapsed beyond doubt, so that later steps need no check for close calls."""
        return any(
            verdict_of_step(clip, self.position) == "collapses" and not clip.close_calls
            for clip in self.history
        )

    @cached_property
    def _reader(self) -> StepContext:
        reader = StepContext(*self.settings.resolve())
        for step in self.steps:
            read_scenario_step(reader, step, Where())
        return reader

    def after_move(self, step: Mapping[str, Any], move: Move) -> Sandbox:
        """Simulate a step that has already been read into `move`."""
        beat()
        simulate = partial(simulate_checked, watcher=self.watcher, repeat=not self._surely_collapsed)
        played = play_step(self.position, move, len(self.steps) + 1, simulate)
        position, clips = played.position, played.clips
        remarks = [note for clip in clips for note in clip.notes]
        remarks += [f"Skipped: {played.skipped}"] if played.skipped else []
        return replace(
            self,
            position=position,
            steps=(*self.steps, step),
            history=(*self.history, *clips),
            clips=tuple(clips),
            remarks=tuple(remarks),
        )
