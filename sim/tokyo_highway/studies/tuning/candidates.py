"""Measures one candidate piece set, and lists the study's requirements that it misses."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace

from ...files.piece_keys import without_noise
from ...files.piece_sets import PieceSet, piece_set_of
from ...files.place_formulas import place_value
from ...files.scenarios import Scenario
from ...files.settings import PieceSettings
from ...files.studies import Study
from ...files.study_reader import PlayTest, StudiedScenario
from ...files.study_tables import FIGURES
from ...files.tolerances import VARIED, varied_tolerance, wood_only
from ...lengths import units
from ...model.errors import InputError, SimulationError, Where
from ...model.frozen import FrozenMap
from ...model.results.tuning import Candidate, ScenarioMeasures
from ...model.selfplay_stats import TENSION, Estimate
from ...parallel import raise_if_machine_failed
from ...play.replay import replay
from ...play.run import RunResult, run_to_verdict
from ...rules.editions import piece_set_warnings
from ...statics.sag import bending_of
from ..intervals import interval
from ..selfplay.selfplay import selfplay
from ..stability.measures import as_built, least_room, least_slack, margin_of
from ..stability.trials import Trials, trials_of
from .export import wood_of

IMPOSSIBLE = 100.0  # the shortfall of a piece set that cannot exist


@dataclass(frozen=True)
class CandidateMeasurer:
    """A function from a candidate's values to its `Candidate`, which can be sent to worker processes.

    Every candidate is measured with the same seed, so differences between them are not due to chance.
    """

    study: Study
    settings: PieceSettings  # the study's own, with any overrides
    seed: int
    thorough: bool = False  # measure all, even once a requirement has failed

    def settings_for(self, own: PieceSettings, values: Mapping[str, float]) -> PieceSettings:
        """Return a file's own settings, overridden by the study's and then by the candidate's values."""
        settings = own.then(self.settings)
        known = {
            key: value
            for key, value in values.items()
            if key not in VARIED and (not key.startswith("params.") or key[7:] in settings.params)
        }
        return settings.changed(known, Where(("vary",)))

    def tolerance_for(self, values: Mapping[str, float]) -> dict[str, float]:
        """Return the errors that the study sets, overridden by the candidate's values."""
        return {**self.study.tolerance, **varied_tolerance(values)}

    def piece_set(self, own: PieceSettings, values: Mapping[str, float]) -> PieceSet:
        return piece_set_of(self.settings_for(own, values))

    @property
    def base(self) -> PieceSettings:
        """The settings that define the box that is weighed and that bots play with."""
        return self.study.base_settings

    def warnings(self, values: Mapping[str, float]) -> list[str]:
        """Return warnings about the parts of the game that a candidate's piece set rules out.

        A piece set that cannot exist gets no warnings, because it is already reported as missing the study's
        requirements.
        """
        try:
            return piece_set_warnings(self.settings_for(self.base, values).resolve()[0])
        except InputError:
            return []

    def play(
        self, test: PlayTest, values: Mapping[str, float], executor: Executor | None = None
    ) -> FrozenMap[Estimate]:
        return selfplay(
            **test.options,
            pieces=self.piece_set(self.base, values),
            tolerance=wood_only(self.tolerance_for(values)) if test.engine != "plan" else None,
            tension=any(name in TENSION for name in self.study.selfplay_figures),
            seed=self.seed,
            executor=executor,
        ).figures

    def needs(self, studied: StudiedScenario, figure: str) -> bool:
        """Whether the search depends on this figure of this scenario. Places are limited by the margin."""
        named = figure in studied.bands or (figure == "margin" and bool(self.study.place_formulas))
        return named or any(aim.figure == figure for aim in self.study.aims)

    def counts_odds(self, studied: StudiedScenario) -> bool:
        """Whether this scenario's odds are measured. Only they can show what a varied tolerance does."""
        return self.needs(studied, "odds") or (self.thorough and bool(self.study.varied_tolerances))

    def trials(
        self, studied: StudiedScenario, values: Mapping[str, float], built: RunResult, screened: bool = True
    ) -> Trials:
        scenario, errors = studied.scenario, self.tolerance_for(values)
        settings = self.settings_for(scenario.settings, values)
        return trials_of(scenario, settings, errors, built.recording, self.seed, screened)

    def build(self, scenario: Scenario, values: Mapping[str, float]) -> RunResult:
        return run_to_verdict(scenario, self.piece_set(scenario.settings, values))

    def __call__(self, values: FrozenMap[float]) -> Candidate:
        try:
            with units("mm"):  # its messages are cached, and may be made in another process
                return self._measure(values)
        except (InputError, SimulationError) as error:
            raise_if_machine_failed(error)
            raise_if_machine_failed(error.__cause__)  # of a game between bots that crashed
            what = "this piece set cannot be used" if isinstance(error, InputError) else "there is no verdict"
            return Candidate(values, None, FrozenMap(), (f"{what}: {error}",), IMPOSSIBLE)

    def _measure(self, values: FrozenMap[float]) -> Candidate:
        study = self.study
        wood = wood_of(self.settings_for(self.base, values).resolve()[0], self.base.players)
        misses: list[tuple[float, str]] = []
        measures: dict[str, ScenarioMeasures] = {}
        builds = {studied.name: self.build(studied.scenario, values) for studied in study.subjects}
        for studied in study.subjects:
            built = builds[studied.name]
            misses += [(1.0, f"{studied.name}: {unmet}") for unmet in built.unmet if studied.expect]
            if studied.expect and built.expected is None and not studied.bands and built.verdict != "stands":
                misses.append((1.0, f"{studied.name}: it {built.verdict}"))
            misses += _sagging_roads(studied, built)
            found = ScenarioMeasures(built.verdict)
            if self.needs(studied, "margin"):
                tilt, toward = margin_of(built)
                found = replace(found, margin=tilt, toward=toward)
                misses += _band_misses(studied, "margin", tilt, tilt)
            elif self.thorough:
                with suppress(SimulationError):  # a margin that is only reported does not decide anything
                    found = ScenarioMeasures(built.verdict, *margin_of(built))
            if self.needs(studied, "slack"):
                found = replace(found, slack=(slack := least_slack(built)))
                misses += _band_misses(studied, "slack", slack, slack)
            if self.needs(studied, "room"):
                found = replace(found, room=(room := least_room(built)))
                misses += _band_misses(studied, "room", room, room)
            found = replace(found, places=self._places(studied, values, built))
            if found.places and built.verdict != "stands":
                misses.append((1.0, f"{studied.name}: it {built.verdict}"))
            for formula, value in found.places.items():
                misses += _band_misses(studied, formula, value, value)
            measures[studied.name] = found
        for formula in study.place_formulas:
            if not any(formula in found.places for found in measures.values()):
                misses.append((1.0, f"{formula} has no value, since one of its pieces is not on the table"))
        for name, record in study.games:
            game = replay(record, pieces=self.piece_set(record.settings, values))
            problems = [f"turn {p.turn}: {p.message}" for p in (game.differs, game.illegal) if p]
            misses += [(1.0, f"{name}: {problem}") for problem in [*problems, *game.unmet][:1]]
        for studied in study.subjects:  # builds with errors cost most, so they come last
            if self.needs(studied, "as_built") and (self.thorough or not misses):
                by_hand = as_built(self.trials(studied, values, builds[studied.name]))
                measures[studied.name] = replace(measures[studied.name], as_built=by_hand)
                misses += _band_misses(studied, "as_built", by_hand.low, by_hand.low)
            elif self.needs(studied, "as_built"):
                misses.append((0.0, ""))
            if self.counts_odds(studied) and (self.thorough or not misses):
                stood, done = self._count(studied, self.trials(studied, values, builds[studied.name]))
                span = interval(stood, done)
                measures[studied.name] = replace(measures[studied.name], odds=stood / done, interval=span)
                misses += _band_misses(studied, "odds", *span)
            elif self.needs(studied, "odds"):
                misses.append((0.0, ""))
        played: FrozenMap[Estimate] = FrozenMap()
        if study.selfplay and (self.thorough or not misses):
            played = self.play(study.selfplay, values)
            misses += selfplay_misses(study.selfplay, played)
        elif study.selfplay:
            misses.append((0.0, ""))
        misses.sort(key=lambda miss: -miss[0])
        shortfall = sum(size or 1.0 for size, _ in misses)  # odds that were not reached count as missed
        texts = tuple(text for _, text in misses if text)
        return Candidate(values, round(wood, 3), FrozenMap(measures), texts, without_noise(shortfall), played)

    def _places(
        self, studied: StudiedScenario, values: Mapping[str, float], built: RunResult
    ) -> FrozenMap[float]:
        """The value of each of the study's formulas whose pieces this build has."""
        if not (formulas := self.study.place_formulas):
            return FrozenMap()
        names = self.settings_for(studied.scenario.settings, values).resolve()[1].names
        found = {formula: place_value(formula, built.recording.end.pieces, names) for formula in formulas}
        return FrozenMap({formula: value for formula, value in found.items() if value is not None})

    def _count(self, studied: StudiedScenario, trials: Trials) -> tuple[int, int]:
        """Return how many trials stood and how many were run. Stop early once the required odds are out of
        reach.
        """
        total, least = self.study.trials, studied.bands.get("odds", (0, 1))[0]
        stood = 0
        for number in range(total):
            stood += trials.stands(number)
            failed = number + 1 - stood
            if not self.thorough and number >= 19 and interval(total - failed, total)[0] < least:
                return stood, number + 1
        return stood, total


def _sagging_roads(studied: StudiedScenario, built: RunResult) -> list[tuple[float, str]]:
    """A miss if a road bends so much that the figures of a rigid one would not hold for it."""
    end = built.recording.end
    bent = bending_of(end) if built.verdict == "stands" else {}
    return [
        (1.0, f"{studied.name}: {name} sags by {bending.sag:.2f} mm, too much for it to be taken as rigid")
        for name, bending in bent.items()
        if bending.matters(end.pieces[name])
    ][:1]


def selfplay_misses(test: PlayTest, played: Mapping[str, Estimate]) -> list[tuple[float, str]]:
    """Return the size and message of each self-play requirement that its statistic's mean misses."""
    return [
        (size, f"selfplay: {name} is {played[name].mean:.3g}, and must be {side} {bound:g}")
        for name, band in test.bands.items()
        for size, side, bound in _excess(band, played[name].mean, played[name].mean)
    ]


def _excess(band: tuple[float, float], low: float, high: float) -> list[tuple[float, str, float]]:
    """If an interval leaves the allowed band, return by what fraction, on which side, and that side's
    bound.
    """
    least, most = band
    if low < least:
        return [(max((least - low) / (abs(least) or 1), 1e-9), "at least", least)]
    return [(max((high - most) / (abs(high) or 1), 1e-9), "at most", most)] if high > most else []


def _band_misses(studied: StudiedScenario, figure: str, low: float, high: float) -> list[tuple[float, str]]:
    """Return the size and message of the miss, if a measurement's interval is outside the required band."""
    name = {"as_built": "the margin as built"}.get(figure, f"the {figure}" if figure in FIGURES else figure)
    show = {"margin": "{:.2f}°", "as_built": "{:.2f}°", "odds": "{:.1%}"}.get(figure, "{:.2f} mm").format
    found = f"the odds are {show(low)} to {show(high)}" if figure == "odds" else f"{name} is {show(low)}"
    return [
        (size, f"{studied.name}: {found}, and must be {side} {show(bound)}")
        for size, side, bound in _excess(studied.bands.get(figure, (-math.inf, math.inf)), low, high)
    ]
