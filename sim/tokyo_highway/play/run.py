"""Run a scenario to its verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..files.disk import PathLike
from ..files.loading import Pieces, as_kind, overridden
from ..files.scenarios import ResolvedScenario, Scenario, resolve_scenario
from ..model.actions import Action, Move, Place, Remove
from ..model.box import shape_name
from ..model.errors import InputError, SimulationError
from ..model.lazy import later
from ..model.position import Position
from ..model.recording import Clip, Recording
from ..model.results.pieces import piece_results
from ..model.results.run import Note, RunData, deciding_close_calls, verdict_of, verdict_of_step
from ..model.watcher import Watcher
from ..physics.scene import StopCondition
from ..progress import Progress, reporting
from ..rules.positions import TouchedCars
from ..rules.setups import box_contents
from ..statics.sag import Sags
from ..views.play_tables import events_table, pieces_table, poses_table
from ..views.plottable import Drawn
from ..views.run import describe_run
from ..views.tabular import Tables, Tabular
from ..views.text import plain_name
from .close_calls import is_past_saving, simulate_checked
from .forces import forces_table, measured_clips
from .rooms import Rooms
from .scenario_step import play_step


@dataclass(frozen=True)
class RunResult(RunData, Drawn, Tabular):
    """What came of a scenario. It has the fields of `highway run --json`, and prints as its report."""

    _watcher: Watcher = field(default_factory=Watcher, kw_only=True, repr=False, compare=False)
    _skipping: bool = field(default=True, kw_only=True, repr=False, compare=False)

    def _tables(self) -> Tables:
        return {
            "pieces": lambda: pieces_table(self.pieces),
            "events": lambda: events_table(self.events),
            "poses": lambda: poses_table(self.recording),
            "forces": lambda: forces_table(
                self.recording.start, measured_clips(self.recording, self._watcher, self._skipping)
            ),
        }

    def __str__(self) -> str:
        return describe_run(self)


def run(
    scenario: Scenario | PathLike,
    *,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    skipping: bool = True,
    progress: Progress | None = None,
) -> RunResult:
    """Simulate a scenario, given as an object, a path or an example's name.

    `pieces` overrides its piece set, with a `PieceSet`, a file, or keys such as `{"friction.car": 0.4}`
    or `{"params.gap": 80}`. `set` then overrides single keys. `skipping=False` simulates every piece
    through every step. `progress(done, total)` is called after each step, and every two seconds during a
    long one. An exception that it raises cancels the run.

    Raises `InputError` for bad input, and `SimulationError` if there can be no verdict.
    """
    scenario = as_kind(Scenario, scenario, pieces=pieces, changes=set)
    planned = resolve_scenario(scenario, overridden(scenario.settings, pieces, set))
    build = _Build(scenario, planned, skipping)
    with reporting(progress, len(planned.moves)) as report:
        for number, move in enumerate(planned.moves, 1):
            build.play(number, move)
            report(number, len(planned.moves))
    return build.result()


def run_to_verdict(scenario: Scenario, pieces: Pieces = None, skipping: bool = True) -> RunResult:
    """Like `run`, for a study that needs only the verdict and the position of a structure that stands.

    No step is repeated to look for close calls. A collapse ends the run in mid-fall, unless the scenario
    expects certain states of its pieces.
    """
    planned = resolve_scenario(scenario, overridden(scenario.settings, pieces, None))
    build = _Build(scenario, planned, skipping)
    build.decided = True
    build.stop_when = None if planned.states else is_past_saving
    for number, move in enumerate(planned.moves, 1):
        done = len(build.clips)
        build.play(number, move)
        verdicts = (verdict_of_step(clip, build.position) for clip in build.clips[done:])
        if build.stop_when and "collapses" in verdicts:
            break
    return build.result()


def beyond_the_box(recording: Recording) -> list[Note]:
    """A note for each size of which the table holds more pieces than the box, at the first one too many."""
    contents = box_contents(recording.start.box)
    out: dict[str, set[str]] = {name: set() for name in contents}
    first: dict[str, int] = {}
    most = dict.fromkeys(contents, 0)
    for clip in recording.clips:
        if isinstance(action := clip.action, Remove):
            for ids in out.values():
                ids.discard(action.id)
        elif isinstance(action, Place):
            name = shape_name(action.kind, action.size) if action.size else action.kind
            if name in contents:
                out[name].add(action.id)
                most[name] = max(most[name], len(out[name]))
                if most[name] > contents[name]:
                    first.setdefault(name, clip.step)
    return [
        Note(
            step,
            f"it uses {most[name]} {plain_name(name)}s, and the box for two players holds {contents[name]}",
        )
        for name, step in first.items()
    ]


class _Build:
    """Plays a scenario's steps one by one, and collects their clips and notes."""

    def __init__(self, scenario: Scenario, planned: ResolvedScenario, skipping: bool) -> None:
        self.title = scenario.title
        self.planned = planned
        self.skipping = skipping
        self.watcher = TouchedCars() if scenario.eliminations else Watcher()
        self.start = self.position = Position(planned.box)
        self.decided = False  # once it has surely collapsed, no later close call can change the verdict
        self.stop_when: StopCondition | None = None
        self.clips: list[Clip] = []
        self.skipped: list[Note] = []
        self.notes: list[Note] = []

    def play(self, number: int, move: Move) -> None:
        last = number == len(self.planned.moves)
        try:
            played = play_step(self.position, move, number, self._simulate, last=last)
        except InputError as error:
            raise move.where.error(str(error)) from None
        except SimulationError as error:
            failure = SimulationError(move.where.says(error))
            failure.result = replace(self.result(), verdict=None, expected=None, unmet=(), close_calls=())
            raise failure from None
        self.position = played.position
        self.clips += played.clips
        self.skipped += [Note(number, played.skipped)] if played.skipped else []
        self.notes += [Note(number, played.note)] if played.note else []

    def _simulate(self, position: Position, action: Action) -> tuple[Position, Clip]:
        after, clip = simulate_checked(
            position,
            action,
            self.watcher,
            skipping=self.skipping,
            repeat=not self.decided,
            stop_when=self.stop_when,
        )
        self.decided |= verdict_of_step(clip, after) == "collapses" and not clip.close_calls
        return after, clip

    def result(self) -> RunResult:
        recording = Recording(self.start, tuple(self.clips), self.position)
        rooms = Rooms(recording)
        verdict, pieces = (
            verdict_of(recording),
            piece_results(self.position, rooms.of, Sags(self.position).of),
        )
        notes = [*(Note(clip.step, note) for clip in self.clips for note in clip.notes), *self.notes]
        notes += beyond_the_box(recording)
        planned = self.planned
        unmet = (
            [f"the verdict is {verdict}, not {planned.verdict}"]
            if planned.verdict not in (None, verdict)
            else []
        )
        for name, state in planned.states.items():
            found = pieces[name].state if name in pieces else "never placed"
            unmet += [f"{name} is {found}, not {state}"] if found != state else []
        return RunResult(
            title=self.title,
            verdict=verdict,
            pieces=pieces,
            events=recording.events,
            simulated=round(self.position.time, 6),
            skipped=tuple(self.skipped),
            notes=later(rooms.notes, tuple(notes)),
            expected=not unmet if planned.verdict or planned.states else None,
            unmet=tuple(unmet),
            recording=recording,
            close_calls=deciding_close_calls(recording),
            aids=recording.aids,
            _watcher=self.watcher,
            _skipping=self.skipping,
            warnings=tuple(
                f"step {clip.step}: {warning}" for clip in self.clips for warning in clip.warnings
            ),
        )
