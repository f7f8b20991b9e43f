"""Find the piece set that meets a study's requirements best."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ...files.disk import PathLike
from ...files.loading import Pieces, as_kind
from ...files.piece_keys import EDITION
from ...files.piece_sets import PieceSet
from ...files.settings import PieceSettings
from ...files.studies import Study
from ...files.tolerances import wood_only
from ...model.box import DEFAULTS
from ...model.editions import DEFAULT_EDITION
from ...model.errors import SimulationError
from ...model.frozen import FrozenMap
from ...model.results.tuning import Candidate, ScenarioMeasures, TuneData
from ...parallel import map_jobs, raise_if_machine_failed
from ...play.run import beyond_the_box
from ...progress import Progress
from ...rules.editions import piece_set_warnings
from ...views.candidate_tables import tune_tables
from ...views.plottable import Plotted, Reported
from ...views.report import Report, ReportTable
from ...views.tabular import Tables, Tabular
from ...views.tuning import describe_tune, tune_answer, tune_rows
from ..command_lines import command_line
from ..intervals import interval
from ..stability.trials import Trials
from ..stability.weakest import weakest
from .candidates import CandidateMeasurer, selfplay_misses
from .evaluator import Evaluator, open_evaluator
from .search import scorer, search

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENGINE_ERROR = 0.5  # degrees; see docs/accuracy.md
CHECK_TRIALS = 60  # at most; each is simulated in full


@dataclass(frozen=True)
class TuneResult(TuneData, Plotted, Reported, Tabular):
    """What a study found. It has the fields of `highway tune --json`, and prints as its report."""

    piece_set: PieceSet | None = field(repr=False)  # the winner, ready to save
    _measurer: CandidateMeasurer = field(repr=False, compare=False)
    _command: str = field(repr=False, compare=False)

    def _report(self) -> Report:
        from . import illustrations

        chosen = {"at the start": self.start, "the best" if self.best else "the nearest": self.winner}
        portraits = illustrations.portraits(self._measurer, chosen)
        return Report(
            title=self.title or "A study of the pieces",
            answer=tune_answer(self),
            warnings=self.warnings,
            plots=[self._figure()],
            about_plots="Each dot is a piece set that was tried.",
            portraits=portraits,
            collapse=illustrations.collapse(self._measurer, self.winner),
            tables=[ReportTable("Before and after, with 95% intervals", tune_rows(self))],
            assumptions=illustrations.assumptions(self._measurer, portraits),
            command=self._command,
        )

    def _tables(self) -> Tables:
        return tune_tables(self)

    def _figure(self) -> Figure:
        from ...views.tuning_plots import plot_tune

        return plot_tune(self)

    def __str__(self) -> str:
        return describe_tune(self)


def tune(
    study: Study | PathLike,
    *,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> TuneResult:
    """Search a study, given as an object, a path or an example's name.

    `jobs` and `executor` are as for `odds`. With a `cache` folder, finished candidates are kept there, and
    the same call goes on from them.
    """
    study = as_kind(Study, study, pieces=pieces, changes=set)
    _check_trials(study)
    options: dict[str, Any] = {
        "seed": seed,
        "jobs": jobs,
        "executor": executor,
        "cache": cache,
        "pieces": pieces,
    }
    with open_evaluator(study, changes=set, progress=progress, **options) as evaluator:
        grid = math.prod(len(span.choices or ()) or study.evaluations for span in study.vary.values())
        with evaluator.counting(min(grid, study.evaluations)):
            tried = search(evaluator)
        winner = min(tried, key=lambda c: [scorer([(aim, 1)])(c) for aim in study.aims] or [c.shortfall])
        start, measured = evaluator.evaluate([evaluator.start, winner.values], thorough=True)
        ranking, warnings = evaluator.ranking(winner.values)
        check = _recheck(evaluator, measured, warnings) if winner.met else None
    warnings += [*_idle_tolerances(evaluator), *evaluator.cache.warnings]
    piece_set = _piece_set(evaluator, winner) if winner.met else None
    if piece_set:
        # The saved set leaves out the keys that only a scenario gives, so it may differ from the studied one.
        saved = piece_set_warnings(
            replace(piece_set.settings, game=evaluator.measurer.base.game).resolve()[0]
        )
        warnings += dict.fromkeys([*saved, *evaluator.measurer.warnings(winner.values)])
    return TuneResult(
        title=study.title,
        best=winner.values if winner.met else None,
        winner=measured,
        start=start,
        check=check,
        front=_pareto_front(study, tried),
        aims=tuple(aim.figure for aim in study.aims),
        played=study.selfplay_figures,
        binding=None if winner.met else (measured.misses or winner.misses)[0],
        ranking=tuple(ranking),
        warnings=tuple(warnings),
        evaluations=len(tried),
        tried=tuple(tried),
        piece_set=piece_set,
        _measurer=evaluator.measurer,
        _command=command_line("tune", study, tune, seed=seed, pieces=pieces, set=set),
    )


def _check_trials(study: Study) -> None:
    """Refuse a study with too few trials for any confidence interval to fit inside the required odds."""
    spans = [interval(stood, study.trials) for stood in range(study.trials + 1)]
    for studied in study.subjects:
        least, most = studied.bands.get("odds", (0, 1))
        if not any(least <= low and high <= most for low, high in spans):
            raise study.where.at("trials").error(
                f"{study.trials} trials can never show that the odds of {studied.name} lie between "
                f"{least:g} and {most:g}. Raise trials, or widen the band."
            )


def _idle_tolerances(evaluator: Evaluator) -> list[str]:
    """Warn if the study has imperfect wood, but judges its candidates only by builds with no errors."""
    study = evaluator.study
    if study.selfplay or any(
        evaluator.measurer.needs(one, figure) for one in study.subjects for figure in ("odds", "as_built")
    ):
        return []
    return [
        f"{key} did not count in the search: only odds and bots' games have random errors. "
        "Require odds, as in require = { odds = 0.9 }."
        for key in study.varied_tolerances or ["[tolerance]"] * bool(wood_only(study.tolerance))
    ]


def _pareto_front(study: Study, tried: list[Candidate]) -> tuple[Candidate, ...]:
    """With two aims, return the candidates that no other beats in both."""
    if len(study.aims) < 2:
        return ()
    first, second = (scorer([(aim, 1)]) for aim in study.aims)
    front: list[Candidate] = []
    for candidate in sorted((c for c in tried if c.met), key=lambda c: (first(c), second(c))):
        if not front or second(candidate) < second(front[-1]):
            front.append(candidate)
    return tuple(front)


def _recheck(evaluator: Evaluator, winner: Candidate, warnings: list[str]) -> Candidate:
    """Measure the winner again independently: simulate its tilt in PyBullet, and run trials and games with
    a new seed.
    """
    measurer = replace(evaluator.measurer, seed=evaluator.measurer.seed + 1)
    checked = {}
    for studied in evaluator.study.subjects:
        found, built = winner.scenarios[studied.name], measurer.build(studied.scenario, winner.values)
        again = ScenarioMeasures(built.verdict)
        warnings += [f"{studied.name}: {note.message}." for note in beyond_the_box(built.recording)]
        if built.close:
            warnings.append(
                f"{studied.name}: with the winner it {built.verdict}, but that is a close call "
                "and could go either way."
            )
        if measurer.needs(studied, "margin") and found.margin is not None and found.toward is not None:
            position = built.recording.end
            try:
                failure, _ = weakest(position, found.toward, "pybullet")
            except SimulationError as error:
                warnings.append(f"{studied.name}: PyBullet could not check the margin: {error}")
            else:
                tilt = round(failure.tilt, 2) if failure else 90.0
                again = replace(again, margin=tilt, toward=found.toward)
                if abs(tilt - found.margin) > ENGINE_ERROR:
                    warnings.append(
                        f"{studied.name}: PyBullet finds a margin of {tilt:.1f}°, not {found.margin:.1f}°, "
                        f"which is more than its error of {ENGINE_ERROR}°."
                    )
        if found.interval:
            count = min(evaluator.study.trials, CHECK_TRIALS)
            trials = measurer.trials(studied, winner.values, built, screened=False)
            stood = _count_standing(trials, count, evaluator.executor)
            low, high = interval(stood, count)
            again = replace(again, odds=stood / count, interval=(low, high))
            if high < found.interval[0] or low > found.interval[1]:
                warnings.append(f"{studied.name}: PyBullet disagrees: {stood} of {count} fresh trials stand.")
        checked[studied.name] = again
    if test := evaluator.study.selfplay:
        winner = replace(winner, selfplay=measurer.play(test, winner.values, evaluator.executor))
        warnings += [
            f"{miss}, in fresh games. Raise games." for _, miss in selfplay_misses(test, winner.selfplay)
        ]
    return replace(winner, scenarios=FrozenMap(checked))


def _count_standing(trials: Trials, count: int, executor: Executor | None) -> int:
    stood = 0
    with closing(map_jobs(trials, range(count), jobs=1, executor=executor)) as outcomes:
        for _, outcome in outcomes:
            if isinstance(outcome, Exception):  # as in `odds`, a trial with no verdict does not stand
                raise_if_machine_failed(outcome)
            else:
                stood += outcome.failure is None
    return stood


def _piece_set(evaluator: Evaluator, winner: Candidate) -> PieceSet:
    own: PieceSettings = evaluator.measurer.settings
    params = {
        key.removeprefix("params."): value
        for key, value in winner.values.items()
        if key.startswith("params.")
    }
    pieces = {key: value for key, value in winner.values.items() if key in DEFAULTS}
    title = f"Tuned: {evaluator.study.title[:400]}" if evaluator.study.title else "Tuned pieces"
    edition = evaluator.measurer.base.then(own).edition
    named = {} if edition == DEFAULT_EDITION else {EDITION: edition}
    return PieceSet({**named, **own.pieces, **pieces}, params={**own.params, **params}, title=title)
