"""Compare named designs on the same games and the same builds."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..bots.players import bot_named
from ..files import values
from ..files.comparisons import Comparison, Design
from ..files.disk import PathLike
from ..files.loading import Pieces, as_kind, overridden
from ..files.piece_sets import piece_set_of
from ..files.scenarios import Scenario
from ..files.settings import PieceSettings
from ..files.tolerances import wood_only
from ..model import limits
from ..model.errors import InputError, SimulationError, Where
from ..model.frozen import FrozenMap
from ..model.results.comparison import CompareData, DesignResult
from ..model.results.tuning import ScenarioMeasures
from ..model.selfplay_stats import GAME_ENGINES, Difference, SelfplayData, usual_figures
from ..parallel import LocalPool, map_jobs, raise_if_machine_failed
from ..play.run import run_to_verdict
from ..progress import Progress, reporting
from ..views.comparison import answer, changes_words, comparison_report, describe_comparison, plotted_figures
from ..views.plottable import Plotted, Reported
from ..views.report import Portrait, Report, assumed_errors
from ..views.tabular import Table, Tables, Tabular
from .cache import Cache
from .command_lines import command_line
from .illustrations import first_collapse, game_collapse, game_portrait, scenario_collapse, scenario_portrait
from .intervals import RISK, interval
from .selfplay.game_rows import GameRows, games_table
from .selfplay.match import Match, check_playable
from .selfplay.paired_games import CHECKS, PairedGames
from .selfplay.series import Series
from .selfplay.totals import PairedTotals
from .stability.measures import as_built, least_slack, margin_of
from .stability.trials import trials_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class CompareResult(CompareData, Plotted, Reported, Tabular):
    """The designs side by side. It has the fields of `highway compare --json`, and prints as its report."""

    _comparison: Comparison = field(repr=False, compare=False)
    _designs: tuple[Design, ...] = field(repr=False, compare=False)
    _matches: tuple[Match, ...] = field(repr=False, compare=False)
    _games: tuple[GameRows, ...] = field(repr=False, compare=False)
    _command: str = field(repr=False, compare=False)

    def _tables(self) -> Tables:
        names = [design.name for design in self.designs]
        return {
            "figures": self._figures_table,
            "games": lambda: games_table("design", names, self._games),
            "scenarios": self._scenarios_table,
        }

    def _figures_table(self) -> Table:
        def rows(design: DesignResult) -> Any:
            for name, estimate in design.figures.items():
                found = design.differences.get(name)
                yield (design.name, name, *estimate, *((*found[:3], found.settled) if found else [None] * 4))

        differences = ("difference", "difference_low", "difference_high", "settled")
        columns = ("design", "figure", "mean", "low", "high", *differences)
        return Table(columns, (row for design in self.designs for row in rows(design)))

    def _scenarios_table(self) -> Table:
        figures = ("verdict", "margin", "toward", "slack", "odds")
        return Table(
            ("design", "scenario", *figures, "odds_low", "odds_high", "as_built_median", "as_built_low"),
            (
                (
                    *(design.name, name, *(getattr(found, key) for key in figures)),
                    *(found.interval or (None, None)),
                    *((found.as_built.median, found.as_built.low) if found.as_built else (None, None)),
                )
                for design in self.designs
                for name, found in design.scenarios.items()
            ),
        )

    def _figure(self) -> Figure:
        from ..views.comparison_plots import plot_comparison

        return plot_comparison(self.title, self.designs, plotted_figures(self.designs, self.asked))

    def _report(self) -> Report:
        names, scenarios = [design.name for design in self.designs], self._comparison.scenarios
        portraits: list[Portrait] = []
        for n, (design, own) in enumerate(zip(self.designs, self._designs, strict=True)):
            if self._matches:
                portraits.append(game_portrait(design.name, design.changes, self._matches[n]))
            else:
                portraits += scenario_portrait(
                    design.name, design.changes, scenarios[0][1], piece_set_of(own.scenarios[0])
                )
        of_games = map(game_collapse, (f"“{name}”" for name in names), self._matches, self._games)
        of_scenarios = (
            scenario_collapse(f"{name}, with “{names[0]}”", scenario, piece_set_of(settings))
            for (name, scenario), settings in zip(scenarios, self._designs[0].scenarios, strict=True)
        )
        built = ((name, one.as_built) for name, one in self.designs[0].scenarios.items())
        return comparison_report(
            *(self.title or "A comparison of designs", self.designs, self.asked, self._command),
            portraits=portraits,
            collapse=first_collapse(one for found in (of_games, of_scenarios) for one in found),
            stopped=self.stopped,
            warnings=self.warnings,
            assumptions=[
                f"{name}, baseline: {assumed_errors(one.tolerance.items())}" for name, one in built if one
            ],
        )

    def __str__(self) -> str:
        return describe_comparison(self)


def compare(
    comparison: Comparison | PathLike,
    *,
    games: int | None = None,
    minutes: float | str | None = None,
    engine: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> CompareResult:
    """Compare the designs of a comparison, given as an object, a path or an example's name.

    Bots play the same seeds with each design: that many `games`, or for that many `minutes`, whichever ends
    first. With neither, here or in the file, they play until the differences that it asks for are settled.
    `engine` is as for `selfplay`. `pieces` and `set` change the file's pieces, under each design's own.
    `jobs` and `executor` are as for `odds`, and so is Ctrl-C. With a `cache` folder, finished games and
    scenarios are kept there, for any later call that has the same design.
    """
    loaded = as_kind(Comparison, comparison, pieces=pieces, changes=set)
    designs = loaded.designs(partial(overridden, pieces=pieces, changes=set))
    seed, jobs = values.seed(seed), values.jobs(jobs)
    warnings = ["no bots played, since the file has only scenarios. Add a [selfplay] table."] * (
        not loaded.plays and (games, minutes, engine) != (None, None, None)
    )
    games = loaded.games if games is None else values.whole(games, Where(("games",)), 1, limits.GAMES)
    most_minutes = (
        math.inf if minutes is None else values.Numbers().one(minutes, Where(("minutes",)), limits.MINUTES)
    )
    engine = None if engine is None else values.word(engine, Where(("engine",)), GAME_ENGINES)
    matches = [_match(design, engine, seed, loaded.tension) for design in designs if design.games]
    asked = (loaded.figures or usual_figures(matches[0].engine)) if matches else ()
    series, builds = None, _Builds(loaded, designs, seed, cache)
    if matches:
        until_settled = games is None and minutes is None
        options: dict[str, Any] = {"tension": loaded.tension, "more_figures": len(loaded.scenarios)}
        paired = PairedGames([one.rules for one in matches], asked, until_settled=until_settled, **options)
        series = Series(matches, paired, cache)
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            executor = stack.enter_context(LocalPool(jobs))
        report = stack.enter_context(reporting(progress, 1))
        stopped = builds.measure(executor, report)
        if series and stopped != "interrupted":
            most = games or (CHECKS[-1] if series.paired.until_settled else limits.GAMES)
            series.play(most, report, minutes=most_minutes, executor=executor)
            stopped = series.stopped
    risk = series.paired.other_risk if series else RISK / len(loaded.scenarios) / (len(designs) - 1)
    found = tuple(
        DesignResult(
            *(design.name, changes_words(design.typed), SelfplayData(**series.fields(n)) if series else None),
            differences=series.paired.differences(n) if series else FrozenMap(),
            scenarios=builds.measures(n),
            odds_differences=builds.odds_differences(n, risk),
        )
        for n, design in enumerate(designs)
    )
    warnings += [f"{one.name}: {said}" for one in found if one.selfplay for said in one.selfplay.warnings]
    warnings += [
        said for one in (*builds.caches.values(), *(series.caches if series else ())) for said in one.warnings
    ][:1]
    played = series.paired.games if series else 0
    fixed = played if series and not series.paired.until_settled else None
    return CompareResult(
        *(
            loaded.title,
            tuple(answer(found, asked)),
            found,
            tuple(asked),
            played,
            stopped,
            seed,
            tuple(warnings),
        ),
        _comparison=loaded,
        _designs=tuple(designs),
        _matches=tuple(matches),
        _games=series.rows if series else (),
        _command=command_line(
            "compare", loaded, compare, games=fixed, engine=engine, seed=seed, pieces=pieces, set=set
        ),
    )


def _match(design: Design, engine: str | None, seed: int, tension: bool) -> Match:
    assert design.games
    test, pieces = design.games, piece_set_of(design.game_settings)
    bots = tuple(bot_named(name, Where()) for name in test.bots)
    if (engine or test.engine) != "plan":
        wood = wood_only(design.tolerance)
        match = Match(bots, test.rules, pieces, test.unsteadiness, seed, False, wood, test.room, tension)
    elif tension or test.room:
        raise InputError(
            "engine: nothing is simulated with plan, so there is no room for fingers and no tension."
        )
    else:
        match = Match(bots, test.rules, pieces, 0.0, seed, engine="plan")
    try:
        check_playable(match)
    except InputError as error:
        raise InputError(f"the design {design.name!r}: {error}") from None
    return match


class _Build(NamedTuple):
    """One scenario with one design."""

    scenario: Scenario
    settings: PieceSettings
    tolerance: FrozenMap[float]
    trials: int
    seed: int

    def measured(self) -> tuple[dict[str, Any], list[bool]]:
        """The JSON of its measures, and whether each trial stood."""
        built = run_to_verdict(self.scenario, piece_set_of(self.settings))
        trials = trials_of(self.scenario, self.settings, self.tolerance, built.recording, self.seed)
        stood = [trials.stands(number) for number in range(self.trials)]
        found = ScenarioMeasures(
            *(built.verdict, *margin_of(built), sum(stood) / self.trials, interval(sum(stood), self.trials)),
            slack=least_slack(built),
            as_built=as_built(trials),
        )
        return found.to_dict(), stood


class _Builds:
    """Measures each scenario with each design. All designs get the same random errors."""

    def __init__(
        self, comparison: Comparison, designs: Sequence[Design], seed: int, cache: PathLike | None
    ) -> None:
        self._builds = {
            (n, name): _Build(scenario, settings, design.tolerance, comparison.trials, seed)
            for n, design in enumerate(designs)
            for (name, scenario), settings in zip(comparison.scenarios, design.scenarios, strict=True)
        }
        self.caches = {
            key: Cache(cache, one, [*one.settings.mesh_files(), *one.scenario.block_meshes])
            for key, one in self._builds.items()
        }
        self._found = {key: own.entries[0] for key, own in self.caches.items() if own.entries}

    def measure(self, executor: Executor | None, report: Progress) -> str:
        """Measure those that are not in the cache. Gives "interrupted" after Ctrl-C, or else "games"."""
        missing = [key for key in self._builds if key not in self._found]
        answers = map_jobs(_Build.measured, [self._builds[key] for key in missing], jobs=1, executor=executor)
        with suppress(KeyboardInterrupt), closing(answers):
            for n, found in answers:
                if isinstance(found, Exception):
                    raise_if_machine_failed(found)
                    if not isinstance(found, InputError | SimulationError):
                        raise SimulationError(f"the scenario {missing[n][1]} crashed: {found!r}.") from found
                    found = ScenarioMeasures(None).to_dict(), [False] * self._builds[missing[n]].trials
                self._found[missing[n]] = found
                self.caches[missing[n]].add(found)
                report(len(self._found), len(self._builds))
            return "games"
        return "interrupted"

    def _of(self, design: int) -> dict[str, Any]:
        return {
            name: self._found[n, name] for n, name in self._builds if n == design and (n, name) in self._found
        }

    def measures(self, design: int) -> FrozenMap[ScenarioMeasures]:
        return FrozenMap(
            {name: ScenarioMeasures.from_dict(one) for name, (one, _) in self._of(design).items()}
        )

    def odds_differences(self, design: int, risk: float) -> FrozenMap[Difference]:
        found, baseline = {}, self._of(0) if design else {}
        for name, (_, stood) in ((name, own) for name, own in self._of(design).items() if name in baseline):
            totals = PairedTotals()
            for theirs, ours in zip(baseline[name][1], stood, strict=True):
                totals.count(Counter(odds=theirs), Counter(odds=ours))
            found[name] = totals.difference("odds", risk)
        return FrozenMap(found)
