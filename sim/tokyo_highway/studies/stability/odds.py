"""How often a structure stands when it is built with small random errors, as by a real hand."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...files import values
from ...files.disk import PathLike
from ...files.loading import Pieces, overridden
from ...files.piece_sets import PieceSet, piece_set_of
from ...files.records import Record
from ...files.scenarios import Scenario
from ...files.steps import writer as step_writer
from ...files.tolerances import read_tolerance
from ...model import limits
from ...model.errors import Where
from ...model.frozen import FrozenMap
from ...model.position import Position
from ...model.results.stability import ErrorCost, FailureCount, OddsData
from ...parallel import LocalPool, map_jobs, raise_if_machine_failed
from ...play.quick_build import Failure
from ...play.rooms import Rooms
from ...play.run import run
from ...progress import Progress, reporting
from ...views.odds import describe_odds, error_cost_rows, failure_rows, odds_answer
from ...views.plottable import Plotted, Reported
from ...views.report import Collapse, Portrait, Report, ReportTable, assumed_errors, assumed_pieces
from ...views.tabular import Table, Tables, Tabular, table_of
from ..command_lines import command_line
from ..intervals import interval
from .error_costs import MOST_REPEATED, error_costs_of
from .game_position import load_scenario_or_game, scenario_of
from .margin import ENGINES
from .trial_tables import errors_table, trials_table
from .trials import Trials, trials_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRIALS = 200


@dataclass(frozen=True)
class OddsResult(OddsData, Plotted, Reported, Tabular):
    """The odds of a scenario. It has the fields of `highway odds --json`, and prints as its report."""

    _trials: Trials = field(repr=False, compare=False)
    _pieces: PieceSet = field(repr=False, compare=False)
    _exact: Position = field(repr=False, compare=False)
    _command: str = field(repr=False, compare=False)
    _jobs: int = field(default=1, repr=False, compare=False)

    def _report(self) -> Report:
        collapse: Collapse | str = "No trial failed."
        if failing := self.failing():
            words = f"Trial {self.failures[0].trial}, which failed in the commonest way. Press Play to watch."
            collapse = Collapse(words, run(failing))
        tables = {"How it fails": failure_rows(self), "What each error costs": error_cost_rows(self)}
        return Report(
            title=self.title or "How often it stands",
            answer=odds_answer(self),
            warnings=[
                *self.warnings,
                *[f"{self.crashed:,} trials crashed, and count as falls."] * bool(self.crashed),
            ],
            plots=[self._figure()],
            about_plots="The whiskers are 95% confidence intervals.",
            portraits=[Portrait("as planned", "With no errors.", self._exact)],
            collapse=collapse,
            tables=[ReportTable(heading, rows) for heading, rows in tables.items() if rows[1:]],
            assumptions=[assumed_errors(self.tolerance.items()), *assumed_pieces([self._exact.box])],
            command=self._command,
        )

    def failing(self) -> Scenario | None:
        """Return a trial that failed in the commonest way, as a scenario up to its failing step. None if
        all stood.
        """
        if not self.failures:
            return None
        number = self.failures[0].trial
        return Scenario(
            step_writer.action_steps(self._trials(number, keep_actions=True).actions, self._trials.plan.box),
            title=f"{self.title[:400] or 'A scenario'}: trial {number} of seed {self.seed}",
            pieces=self._pieces,
            eliminations=self._trials.eliminations,
        )

    def _tables(self) -> Tables:
        return {
            "trials": lambda: trials_table(self._trials, self.trials, self._jobs),
            "errors": lambda: errors_table(self._trials, self.trials, self._jobs),
            "failures": lambda: table_of(self.failures, "step", "piece", "how", "count", "trial"),
            "error_costs": lambda: Table(
                ("error", "saved", "repeated", "share", "share_low", "share_high"),
                ((c.error, c.saved, c.repeated, c.share, *c.interval) for c in self.error_costs),
            ),
        }

    def _figure(self) -> Figure:
        from ...views.stability_plots import plot_odds

        return plot_odds(self)

    def __str__(self) -> str:
        return describe_odds(self)


def odds(
    scenario: Scenario | Record | PathLike,
    *,
    trials: int = TRIALS,
    seed: int = 0,
    engine: str = "auto",
    tolerance: Mapping[str, float | str] | None = None,
    error_costs: bool = True,
    jobs: int | None = None,
    executor: Executor | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    until: int | None = None,
    progress: Progress | None = None,
) -> OddsResult:
    """Build a scenario many times with the errors of its `[tolerance]`.

    For a game record, its last position is built, or that after turn `until`. A piece that is given by its
    pose is aimed at the pieces that it lies on, so that it follows their errors.

    `tolerance` replaces keys of that table. With `error_costs`, failed trials are built again without each
    kind of error in turn, to find which costs the most.

    The trials run in this process, in `jobs` new ones, or on any `executor`; a seed gives the same answer on
    all. With `engine="pybullet"` statics screens no step. Ctrl-C gives the result so far, in which
    `stands` and `interval` are None if no trial had finished. If the executor fails, `SimulationError` is
    raised.
    """
    loaded = load_scenario_or_game(scenario, pieces, set)
    trials = values.whole(trials, Where(("trials",)), 1, limits.TRIALS)
    seed = values.seed(seed)
    jobs = values.jobs(jobs)
    screened = values.word(engine, Where(("engine",)), ENGINES) == "auto"
    error_costs = values.flag(error_costs, Where(("error_costs",)))
    flags = {"trials": trials, "seed": seed, "engine": engine, "tolerance": tolerance, "until": until}
    command = command_line(
        "odds", loaded, odds, **flags, no_error_costs=not error_costs, pieces=pieces, set=set
    )
    with reporting(progress, trials):
        scenario, game, game_warnings = scenario_of(loaded, until, pieces, set)
    if game:
        pieces = set = None  # its piece set already includes the overrides
    settings = overridden(scenario.settings, pieces, set)
    given = read_tolerance(tolerance, Where(("tolerance",)), settings.resolve()[1])
    with reporting(progress, trials):
        exact = run(scenario, pieces=pieces, set=set)
    job = trials_of(scenario, settings, given, exact.recording, seed, screened)

    counts = _TrialCounts()
    interrupted = False
    costs: tuple[ErrorCost, ...] = ()
    costliest: tuple[str, ...] = ()
    try:
        with ExitStack() as stack:
            if executor is None and min(jobs, trials) > 1:
                executor = stack.enter_context(LocalPool(min(jobs, trials)))
            report = stack.enter_context(reporting(progress, trials))
            with closing(map_jobs(job, range(trials), jobs=1, executor=executor)) as outcomes:
                for number, outcome in outcomes:
                    if isinstance(outcome, Exception):
                        raise_if_machine_failed(outcome)
                        counts.crash(number, outcome)
                    else:
                        counts.count(number, outcome.failure, outcome.in_engine)
                    report(counts.done, trials)
            if error_costs and exact.verdict == "stands":
                costs, costliest = error_costs_of(job, counts.first_failed, trials, executor)
    except KeyboardInterrupt:
        interrupted = True
    stood = counts.done - counts.failures.total() - counts.crashed
    ranked = sorted(counts.failures.items(), key=lambda item: (-item[1], item[0]))
    return OddsResult(
        title=scenario.title,
        stands=stood / counts.done if counts.done else None,
        interval=interval(stood, counts.done) if counts.done else None,
        trials=counts.done,
        in_engine=counts.in_engine,
        crashed=counts.crashed,
        crash=counts.first_crash[1] if counts.first_crash else None,
        failures=tuple(FailureCount(*failure, count, counts.examples[failure]) for failure, count in ranked),
        exact=exact.verdict,
        warnings=(
            *game_warnings,
            *exact.warnings,
            *(f"step {n.step}: {n.message}" for n in Rooms(exact.recording).notes()),
        ),
        seed=seed,
        interrupted=interrupted,
        tolerance=FrozenMap(job.plan.tolerance),
        error_costs=costs,
        costliest=costliest,
        _trials=job,
        _jobs=jobs,
        _exact=exact.recording.end,
        _command=command,
        _pieces=piece_set_of(settings),
    )


class _TrialCounts:
    """Running totals over trials. They do not depend on the order of the trials, and use constant memory."""

    def __init__(self) -> None:
        self.done = self.in_engine = self.crashed = 0
        self.failures: Counter[Failure] = Counter()
        self.examples: dict[Failure, int] = {}
        self.first_failed: list[int] = []  # the lowest numbers, in order
        self.first_crash: tuple[int, str] | None = None

    def count(self, number: int, failure: Failure | None, in_engine: bool) -> None:
        if failure:
            self.examples[failure] = min(number, self.examples.get(failure, number))
            self.failures[failure] += 1
            bisect.insort(self.first_failed, number)
            del self.first_failed[MOST_REPEATED:]
        self.in_engine += in_engine
        self.done += 1

    def crash(self, number: int, error: Exception) -> None:
        crash = (number, f"trial {number}: {str(error) or type(error).__name__}")
        self.first_crash = min(crash, self.first_crash or crash)
        self.crashed += 1
        self.done += 1
