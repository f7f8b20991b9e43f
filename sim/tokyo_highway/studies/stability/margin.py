"""How far the table can tilt under a finished structure."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ...files import values
from ...files.disk import PathLike, write_bytes
from ...files.loading import Pieces, overridden
from ...files.records import Record
from ...files.scenarios import Scenario, without_last_tilts
from ...files.tolerances import read_tolerance
from ...model import limits
from ...model.errors import Where
from ...model.lazy import later
from ...model.position import Position
from ...model.recording import first_mover
from ...model.results.replay import ReplayData
from ...model.results.stability import AsBuilt, FailureMode, JointLoad, MarginData
from ...model.space import DOWN, degrees_between
from ...play.run import RunResult, run
from ...progress import Progress, reporting
from ...statics.forces import joint_forces, joint_loads
from ...statics.island import Island, islands
from ...statics.margin import joint_margins, level_islands
from ...statics.slack import Slack, slack_of
from ...views.plottable import Plotted
from ...views.stability import describe_margin, safe_joint_tilt
from ...views.tabular import Table, Tables, Tabular
from .game_position import load_scenario_or_game, scenario_of
from .measures import AS_BUILT_TRIALS, as_built
from .trials import trials_of
from .weakest import tilt_of, weakest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENGINES = ("auto", "pybullet")


@dataclass(frozen=True)
class MarginResult(MarginData, Plotted, Tabular):
    """The margin of a structure. It has the fields of `highway margin --json`, and prints as its report."""

    built: RunResult
    _asked_toward: float | None = field(default=None, repr=False, compare=False)
    _game: ReplayData | None = field(default=None, repr=False, compare=False)  # if it is a game's position

    def by_direction(self) -> dict[float, float]:
        """Return the margin for each downhill direction: 72 of them by statics, or 12 if simulation is
        needed.
        """
        position = self.built.recording.end
        quick = self.method == "statics"
        directions = [(self.toward or 0) % 5 + n for n in range(0, 360, 5)] if quick else range(0, 360, 30)
        curve = {
            float(d): tilt_of(weakest(position, d, self.engine)[0]) if self.stands else 0.0
            for d in directions
        }
        return dict(sorted({**curve, self.toward or 0.0: self.tilt}.items()))

    def _tables(self) -> Tables:
        return {
            "joints": self._joints_table,
            "directions": lambda: Table(("toward_deg", "margin_deg"), self.by_direction().items()),
        }

    def _joints_table(self) -> Table:
        """A joint that survives the highest tilt that is tried gets that tilt, and `or_more`."""
        highest = safe_joint_tilt(self)
        return Table(
            ("piece", "on", "load_g", "x_mm", "y_mm", "z_mm", "margin_deg", "or_more"),
            (
                (
                    j.piece,
                    j.on,
                    j.load,
                    *j.at,
                    *((round(highest, 2), True) if j.margin == math.inf else (j.margin, False)),
                )
                for j in self._loads_with_margins()
            ),
        )

    def _figure(self) -> Figure:
        from ...views.stability_plots import plot_margin

        return plot_margin(self, self.by_direction(), (self._game or self.built).recording)

    def html(self, path: PathLike | None = None) -> str:
        """The 3D replay of the building, with each joint coloured by how near it is to failing."""
        from ...views.replay_page import page

        shown = self._game if self._game and self.stands else self.built  # the latter shows what gives way
        text = page(shown, replace(self, loads=self._loads_with_margins()))
        if path is not None:
            write_bytes(path, text.encode())
        return text

    def _loads_with_margins(self) -> tuple[JointLoad, ...]:
        """Each joint with its own margin. None is below that of the whole, which may have been simulated."""
        ceiling = safe_joint_tilt(self)
        margins: dict[tuple[str, str], float] = {}
        for island in islands(self.built.recording.end) if self.stands else ():
            margins |= joint_margins(island, self._asked_toward, ceiling)
        margins = {joint: max(margin, self.tilt) for joint, margin in margins.items()}
        margins |= {self.joint: self.tilt} if self.joint else {}
        return tuple(replace(joint, margin=margins.get((joint.piece, joint.on))) for joint in self.loads)

    def __str__(self) -> str:
        return describe_margin(self)


def margin(
    scenario: Scenario | Record | PathLike,
    *,
    toward: float | None = None,
    engine: str = "auto",
    trials: int = AS_BUILT_TRIALS,
    tolerance: Mapping[str, float | str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    until: int | None = None,
    progress: Progress | None = None,
) -> MarginResult:
    """Build a scenario, and find how far the table can tilt from level before a piece slides or tips.

    A game record is replayed, and measured in its last position or after turn `until`. An illegal move, or
    a difference from the record, is reported in `warnings`.

    The result also has the `slack`: the least shift of one piece's seat, in mm, that would bring it down.
    And it has `as_built`: the margins of `trials` builds with random errors, for which `tolerance`, `seed`,
    `jobs` and `executor` are as for `odds`. Without workers, each of the two is found when it is first read.

    `toward` is the downhill direction; without it, the worst direction is found. With `engine="auto"` the
    answer is calculated by statics where that is reliable, and simulated elsewhere. `pieces` and `set` are
    as for `run`. `progress(done, total)` counts two stages, building and tilting, and is also called
    every two seconds. An exception that it raises cancels the job.
    """
    engine = values.word(engine, Where(("engine",)), ENGINES)
    if toward is not None:
        toward = values.Numbers().one(toward, Where(("toward",)), limits.ANGLE, "degrees") % 360
    trials = values.whole(trials, Where(("trials",)), 0, limits.MARGIN_TRIALS)
    seed, jobs = values.seed(seed), values.jobs(jobs)
    loaded = load_scenario_or_game(scenario, pieces, set)
    with reporting(progress, 2) as report:
        reached, game, game_warnings = scenario_of(loaded, until, pieces, set)
        if game:
            pieces = set = None  # its piece set already includes the overrides
        level, settings = without_last_tilts(reached), overridden(reached.settings, pieces, set)
        errors = read_tolerance(tolerance, Where(("tolerance",)), settings.resolve()[1])
        built = run(level, pieces=pieces, set=set)
        report(1, 2)
        job = trials_of(level, settings, errors, built.recording, seed)
        find = partial(as_built, job, trials, toward, jobs, executor)
        with_errors = None if not trials else find() if executor or jobs > 1 else later(find)
        result = _measure(built, toward, engine, game_warnings, game, with_errors)
        report(2, 2)
    return result


def _slope_warning(position: Position) -> list[str]:
    slope = degrees_between(position.down, DOWN)
    said = (
        f"the table slopes by {slope:.1f}° already. The margin counts from level, so up to that much is used"
    )
    return [said] if slope > 0.05 else []


def _measure(
    built: RunResult,
    toward: float | None,
    engine: str,
    game_warnings: list[str],
    game: ReplayData | None,
    with_errors: AsBuilt | None,
) -> MarginResult:
    """Tilt a finished build. One that does not stand has a margin of 0, and what went first is named."""
    level: list[Island] = []
    if built.verdict == "stands":
        position = built.recording.end
        failure, doubts = weakest(position, toward, engine)
        level = level_islands(position)
    else:
        moved = [event for event in built.events if event.kind in ("slid", "fell")]
        same_step = (event.piece for event in moved if event.step == moved[0].step)
        going = tuple(dict.fromkeys([first_mover(moved) or moved[0].piece, *same_step]))
        failure = FailureMode(
            0.0, toward or 0.0, "tips" if moved[0].kind == "fell" else "slides", going, None
        )
        doubts = [f"{moved[0].piece} {moved[0].kind} in step {moved[0].step}"]
    tilt, slack = tilt_of(failure), _SlackSearch(built.recording.end)
    stands = built.verdict == "stands"
    return MarginResult(
        title=built.title,
        stands=stands,
        tilt=tilt,
        toward=round(failure.toward, 1) % 360 if failure and (toward is not None or stands) else toward,
        mode=failure.mode if failure else None,
        weakest=failure.weakest if failure else (),
        joint=failure.joint if failure else None,
        bump=round(math.tan(math.radians(tilt)), 4) if failure else None,
        method="pybullet" if doubts or engine == "pybullet" else "statics",
        note="; ".join(doubts) or None,
        loads=tuple(joint for island in level for joint in joint_loads(island)),
        forces=tuple(force for island in level for force in joint_forces(island)),
        as_built=with_errors,
        engine=engine,
        built=built,
        _game=game,
        _asked_toward=toward,
        close_calls=tuple(call for call in built.close_calls if "stands" in (call.could_be, built.verdict)),
        warnings=(*game_warnings, *built.warnings, *_slope_warning(built.recording.end)),
        slack=later(slack.mm) if stands else 0.0,
        slack_piece=later(slack.piece) if stands else failure.weakest[0] if failure else None,
        slack_toward=later(slack.toward) if stands else None,
    )


@dataclass(frozen=True)
class _SlackSearch:
    """Finds a position's slack once, when the first of its three fields is read."""

    position: Position

    @cached_property
    def _found(self) -> Slack | None:
        return slack_of(self.position)

    def mm(self) -> float | None:
        return self._found.mm if self._found else None

    def piece(self) -> str | None:
        return self._found.piece if self._found else None

    def toward(self) -> float | None:
        return self._found.toward if self._found else None
