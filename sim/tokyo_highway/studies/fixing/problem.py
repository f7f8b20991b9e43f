"""A scenario that falls or has too little margin, and how well changed steps do in its place."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...files.piece_sets import piece_set_of
from ...files.scenarios import Scenario, resolve_scenario, without_last_tilts
from ...files.settings import PieceSettings
from ...model.actions import Move, Place, Tilt
from ...model.errors import InputError, SimulationError
from ...model.frozen import FrozenMap, changed
from ...model.position import Position
from ...model.results.fix import Change, Steps
from ...model.results.stability import FailureMode
from ...model.space import travel
from ...play.quick_build import QuickBuild
from ...play.run import RunResult, run
from ...progress import beat
from ..stability.weakest import tilt_of, weakest

FALLS = -1.0  # the score of steps that do not stand
SPARE = 0.05  # degrees over the wanted margin, so that the check at the end agrees
STIRRED = 0.2  # mm; a piece that went this far takes part in a fall
MOST_SUSPECTS = 8
# The work that failed attempts may take in all, counted in gentle actions of about a millisecond.
MOST_WORK, READING_WORK, TILT_WORK, ENGINE_WORK = 16_000, 2, 40, 150


class Mended(NamedTuple):
    """Steps with one change, which a full run has confirmed."""

    change: Change
    steps: Steps
    margin: float
    end: Position


class Problem:
    """A scenario, and the margin that it should have. With `focus`, only those pieces' islands need it."""

    def __init__(
        self, scenario: Scenario, settings: PieceSettings, wanted: float, focus: tuple[str, ...] | None = None
    ) -> None:
        self.scenario, self.settings, self.wanted, self.focus = scenario, settings, wanted, focus
        self.steps, self.plan = scenario.steps, resolve_scenario(scenario, settings)
        self.given = self._run(self.steps)
        self.gave_up, self._work = False, 0
        troubled = {event.step for event in self.given.events if event.kind != "eliminated"}
        struck = (
            one.piece for one in self.given.events if one.kind == "eliminated" and one.step not in troubled
        )
        self._builds = [QuickBuild(Position(self.plan.box), scenario.eliminations, frozenset(struck))]
        for number, move in enumerate(self.plan.moves, 1):
            if not self._builds[-1].failure:
                self._builds.append(self._builds[-1].after(move, number == len(self.steps)))
        self.build = self._builds.pop()  # the others are those that a changed scenario can begin with
        self._weak_toward = self.weakness.toward if self.weakness else None

    @cached_property
    def weakness(self) -> FailureMode | None:
        """How it gives way on a tilted table, if it stands."""
        return None if self.build.failure else weakest(self.build.position, seeds=self.focus)[0]

    @property
    def margin(self) -> float:
        return 0.0 if self.build.failure else tilt_of(self.weakness)

    @property
    def is_solved(self) -> bool:
        return not self.build.failure and self.margin >= self.wanted

    @property
    def failing_step(self) -> int:
        """The index of the step that fails. If none does, that after the last before any final tilts."""
        return self.build.steps - 1 if self.build.failure else len(without_last_tilts(self.scenario).steps)

    @cached_property
    def placements(self) -> dict[str, tuple[int, Place]]:
        """For each piece that is placed by then, the index of its last step, and that placement."""
        moves = enumerate(self.plan.moves[: self.failing_step + 1])
        return {one.id: (n, one) for n, move in moves for one in move.actions if isinstance(one, Place)}

    @cached_property
    def suspects(self) -> list[str]:
        """The pieces that give way, the latest first, and then those that carry them."""
        pieces = {
            name: piece for name, piece in self.build.position.pieces.items() if name in self.placements
        }
        if failure := self.build.failure:
            going = [n for n, p in pieces.items() if travel(p.seat, p.pose, p.shape.radius) > STIRRED]
            going += [
                failure.piece,
                *(n for n, (step, _) in self.placements.items() if step == self.failing_step),
            ]
        else:
            going = list(self.weakness.weakest if self.weakness else ())
        going = sorted({*going} & pieces.keys(), key=lambda name: (-self.placements[name][0], name))
        joint = (self.weakness and self.weakness.joint) or ()
        under = [one for name in going for one in (*self.placements[name][1].on, *pieces[name].carriers)]
        return [name for name in dict.fromkeys([*joint[:1], *going, *under]) if name in pieces][
            :MOST_SUSPECTS
        ]

    def before(self, step: int) -> Position:
        return self._builds[step].position

    def begin_piece(self) -> None:
        """Give the changes of another piece their own share of work."""
        self._work = 0

    def score(self, steps: Steps, to_beat: float = FALLS) -> float:
        """The margin of these steps, up to what is enough; or `FALLS`. Up to `to_beat` it may be too high."""
        beat()
        if self._work > MOST_WORK / (2 * len(self.suspects)):  # for its shifts, or for its counterweights
            self.gave_up = True
            return FALLS
        with suppress(InputError, SimulationError):
            build = self._quick_build(resolve_scenario(self._with(steps), self.settings).moves)
            if not build.failure and _unseated(build.position) <= _unseated(self.given.recording.end):
                return self._margin_of(build.position, to_beat)
        return FALLS

    @property
    def enough(self) -> float:
        return self.wanted + SPARE

    def is_enough(self, steps: Steps) -> bool:
        return self.score(steps, self.wanted) >= self.enough

    def confirmed(self, steps: Steps) -> tuple[float, Position] | None:
        """The margin and the end of these steps, if `run` finds that they stand with no new close call."""
        with suppress(InputError, SimulationError):
            found = self._run(steps)
            known = {call.piece for clip in self.given.recording.clips for call in clip.close_calls}
            new_calls = {call.piece for call in found.close_calls} - (known - {*self.suspects})
            if found.verdict == "stands" and not found.skipped and not new_calls:
                level = without_last_tilts(self._with(steps)).steps
                end = (found if level == steps else self._run(level)).recording.end
                margin = tilt_of(weakest(end, seeds=self.focus)[0])
                return (margin, end) if margin >= self.wanted else None
        return None

    def _with(self, steps: Steps) -> Scenario:
        return changed(self.scenario, steps=steps, expect=FrozenMap())

    def _run(self, steps: Steps) -> RunResult:
        return run(self._with(steps), pieces=piece_set_of(self.settings))

    def _quick_build(self, moves: tuple[Move, ...]) -> QuickBuild:
        alike = [a.actions == b.actions for a, b in zip(moves[:-1], self.plan.moves, strict=False)]
        start = build = self._builds[min([*alike, False].index(False), len(self._builds) - 1)]
        build = changed(build, in_engine=False)
        while not build.failure and build.steps < len(moves):
            build = build.after(moves[build.steps], build.steps + 1 == len(moves))
        if build.failure:
            actions = sum(TILT_WORK if isinstance(one, Tilt) else 1 for one in build.done[len(start.done) :])
            self._work += READING_WORK + actions + ENGINE_WORK * build.in_engine
        return build

    def _margin_of(self, position: Position, to_beat: float) -> float:
        """The direction that was weakest before is tried first, which often makes the others needless."""
        if to_beat > 0 and self._weak_toward is not None:
            failure, _ = weakest(position, self._weak_toward, ceiling=self.enough, seeds=self.focus)
            if failure and failure.tilt <= to_beat:
                return failure.tilt
        failure, _ = weakest(position, ceiling=self.enough, seeds=self.focus)
        self._weak_toward = failure.toward if failure else self._weak_toward
        return failure.tilt if failure else self.enough


def _unseated(position: Position) -> int:
    """How many pieces came to lie above the supports that their steps name."""
    return sum(bool(piece.aimed) for piece in position.pieces.values())
