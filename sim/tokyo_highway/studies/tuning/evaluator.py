"""Measures batches of candidates in parallel, and caches each finished one on disk."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...files import values as typed
from ...files.disk import PathLike
from ...files.loading import Pieces, overridden
from ...files.piece_keys import without_noise
from ...files.settings import PieceSettings
from ...files.studies import Study
from ...files.study_tables import FIGURES
from ...files.tolerances import DEFAULT_TOLERANCE, read_tolerance
from ...model import limits
from ...model.errors import ExecutorError, InputError, SimulationError, Where
from ...model.frozen import FrozenMap
from ...model.results.tuning import Candidate, KeyInfluence, ScenarioMeasures
from ...model.selfplay_stats import Estimate
from ...parallel import LocalPool, map_jobs, raise_if_machine_failed
from ...progress import Progress, reporting
from .candidates import CandidateMeasurer

Key = tuple[bool, tuple[float, ...]]


class Evaluator:
    """Measures candidates for one run of `tune` or `sweep`, and never measures the same one twice."""

    def __init__(
        self,
        measurer: CandidateMeasurer,
        executor: Executor | None,
        cache: PathLike | None,
        progress: Progress,
    ):
        self.measurer, self.executor, self.progress = measurer, executor, progress
        self.study = measurer.study
        self._planned = 0  # the candidates that `progress` is counting up to; 0 while it is not counting
        self._reported = (0, 0)
        self.start = self._start()  # this also reads every mesh, before any job is sent to a worker
        self.seen: dict[Key, Candidate] = {}
        self._cache_file = None if cache is None else Path(cache) / f"{_fingerprint(measurer)}.jsonl"
        self._cached = self._read()
        self.cache_warnings: list[str] = []  # one, once a candidate could not be kept

    def _start(self) -> dict[str, float]:
        """Return the values that the study's files give the varied keys."""
        found: dict[str, float] = {}
        for own in (self.measurer.base, *self.study.file_settings):
            settings = own.then(self.measurer.settings)
            names = settings.resolve()[1].names
            for key in self.study.vary:
                if (name := key.removeprefix("params.")) in names:
                    # A size that was not typed may come from an STL file, which keeps about seven digits.
                    typed_in = name in settings.pieces or name in settings.params
                    found.setdefault(key, names[name] if typed_in else float(f"{names[name]:.6g}"))
        errors = {**DEFAULT_TOLERANCE, **self._first_tolerance(), **self.study.tolerance}
        if errors["density"] > 1:  # in kg/m³, but it is varied as a share
            errors["density"] /= self.measurer.settings_for(self.measurer.base, {}).resolve()[0][
                "wood.density"
            ]
        found |= {f"tolerance.{name}": size for name, size in errors.items()}
        return {key: found[key] for key in self.study.vary}

    def _first_tolerance(self) -> Mapping[str, float]:
        """Return the errors that the study's first scenario sets."""
        if not self.study.subjects:
            return {}
        scenario = self.study.subjects[0].scenario
        numbers = self.measurer.settings_for(scenario.settings, {}).resolve()[1]
        return read_tolerance(scenario.tolerance, scenario.where.at("tolerance"), numbers)

    @contextmanager
    def counting(self, planned: int) -> Iterator[None]:
        """Report the candidates of a search or a grid to `progress`, but not the measurements after them."""
        self._planned = planned
        yield
        self._planned = len(self.seen)  # a search may need fewer than it was allowed
        self._report()
        self._planned = 0

    def _report(self) -> None:
        count = (len(self.seen), max(self._planned, len(self.seen)))
        if self._planned and count != self._reported:
            self._reported = count
            self.progress(*count)

    def evaluate(self, batch: Iterable[Mapping[str, float]], thorough: bool = False) -> list[Candidate]:
        """Measure each set of values. With `thorough`, keep measuring a candidate after it misses a
        requirement.
        """
        keys = [
            (thorough, tuple(without_noise(float(values[name])) for name in self.study.vary))
            for values in batch
        ]
        self.seen |= {key: self._cached[key] for key in keys if key in self._cached}
        if thorough and not self.study.subjects:  # then one that missed nothing has been measured in full
            quick = {key: self.seen.get((False, key[1])) for key in keys}
            self.seen |= {key: one for key, one in quick.items() if one and one.met}
        new = [key for key in dict.fromkeys(keys) if key not in self.seen]
        items = [FrozenMap(zip(self.study.vary, key[1], strict=True)) for key in new]
        job = replace(self.measurer, thorough=thorough)
        try:
            with closing(map_jobs(job, items, jobs=1, executor=self.executor)) as answers:
                for n, found in answers:
                    if isinstance(found, Exception):
                        raise_if_machine_failed(found)
                        raise SimulationError(
                            f"the candidate {items[n]} crashed: {found!r}.{self._how_to_resume()}"
                        ) from found
                    self.seen[new[n]] = found
                    self._write(thorough, found)
                    self._report()
        except ExecutorError as error:
            raise ExecutorError(f"{error}{self._how_to_resume()}") from error
        return [self.seen[key] for key in keys]

    def _how_to_resume(self) -> str:
        return " Finished candidates are kept, and the same command goes on from them." * bool(
            self._cache_file and not self.cache_warnings
        )

    def ranking(self, around: Mapping[str, float]) -> tuple[list[KeyInfluence], list[str]]:
        """Rank the keys by measuring each at both ends of its range, and warn of any that has no effect."""
        vary = self.study.vary
        ends = [{**around, key: end} for key, span in vary.items() for end in (span.low, span.high)]
        middle, *found = self.evaluate([around, *ends], thorough=True)
        ranking, warnings = [], []
        for n, key in enumerate(vary):
            group = found[2 * n : 2 * n + 2]
            if vary[key].low <= around[key] <= vary[key].high:
                group.append(middle)
            margin, odds, wood, slack, room = (
                _spread(group, figure) for figure in ("margin", "odds", "wood", "slack", "room")
            )
            outcomes = {(len(c.misses), *(m.verdict for m in c.scenarios.values())) for c in group}
            played = FrozenMap({figure: _spread(group, figure) for figure in self.study.selfplay_figures})
            ranking.append(KeyInfluence(key, margin, odds, wood, len(outcomes) > 1, played, slack, room))
            if key == "board.hole_depth" and not self._has_loose_holes(around):
                warnings.append(
                    f"{key} has no effect on how a pillar holds: "
                    "without board.hole_diameter, it is rigid at any depth."
                )
            elif (
                margin < 0.15
                and not any((odds, slack, room, *played.values()))
                and len(outcomes) == 1
                and vary[key].low < vary[key].high
            ):
                warnings.append(
                    f"{key} has no effect on what stands here{', only on the wood' * bool(wood)}."
                )
        ranking.sort(
            key=lambda one: (
                one.odds,
                one.margin,
                one.slack,
                one.room,
                *one.selfplay.values(),
                one.decides,
                one.wood,
            ),
            reverse=True,
        )
        return ranking, warnings

    def _has_loose_holes(self, values: Mapping[str, float]) -> bool:
        """Whether any of the study's files gives its holes a diameter."""
        with suppress(InputError):
            owners = self.study.file_settings or [PieceSettings()]
            boxes = (self.measurer.settings_for(own, values).resolve()[0] for own in owners)
            return any(box["board.hole_diameter"] for box in boxes)
        return False

    def _read(self) -> dict[Key, Candidate]:
        if self._cache_file is None:
            return {}
        try:
            self._cache_file.parent.mkdir(parents=True, exist_ok=True)
            self._cache_file.touch()
            lines = self._cache_file.read_text("utf-8", errors="replace").splitlines()
        except OSError as error:
            raise InputError(
                f"{self._cache_file.parent}: trials cannot be kept there: {error.strerror}. "
                "Choose another folder with --cache, or use --no-cache."
            ) from None
        kept = {}
        for line in lines:
            try:
                thorough, fields = json.loads(line)
                kept[thorough, tuple(fields["values"].values())] = _candidate(fields)
            except (ValueError, KeyError, TypeError):
                continue  # the half-written last line of a run that was killed
        return kept

    def _write(self, thorough: bool, candidate: Candidate) -> None:
        if self._cache_file:
            try:
                with self._cache_file.open("a", encoding="utf-8") as file:
                    file.write(f"\n{json.dumps([thorough, candidate.to_dict()])}")
            except OSError as error:
                self.cache_warnings = [
                    f"the cache in {self._cache_file.parent} could not be written: {error.strerror}. "
                    "The result is whole, but another run will measure some candidates again."
                ]


@contextmanager
def open_evaluator(
    study: Study,
    *,
    seed: int,
    jobs: int | None,
    executor: Executor | None,
    cache: PathLike | None,
    pieces: Pieces,
    changes: Mapping[str, Any] | None,
    progress: Progress | None,
) -> Iterator[Evaluator]:
    """Check the options, and yield an `Evaluator` whose worker processes end with the block."""
    seed = typed.whole(seed, Where(("seed",)), 0, 2**62)
    jobs = 1 if jobs is None else typed.whole(jobs, Where(("jobs",)), 1, limits.JOBS)
    # A scenario's parameter may be set from outside, though the study itself does not have it.
    inherited = {k: v for studied in study.subjects for k, v in studied.scenario.params.items()}
    whole = overridden(PieceSettings(params=FrozenMap(inherited)).then(study.settings), pieces, changes)
    params = {k: v for k, v in whole.params.items() if k in whole.origins}
    measurer = CandidateMeasurer(study, replace(whole, params=FrozenMap(params)), seed)
    with ExitStack() as stack:
        if executor is None and jobs > 1:
            executor = stack.enter_context(LocalPool(jobs))
        report = stack.enter_context(reporting(progress, study.evaluations))
        yield Evaluator(measurer, executor, cache, report)


def _spread(group: Sequence[Candidate], figure: str) -> float:
    """Return the largest change of a measurement within any one scenario."""
    series = [[c.figure(figure) for c in group]]
    if figure in FIGURES:
        names = {name for c in group for name in c.scenarios}
        series = [
            [getattr(c.scenarios[name], figure) for c in group if name in c.scenarios] for name in names
        ]
    known = [[value for value in values if value is not None] for values in series]
    return round(max((max(values) - min(values) for values in known if values), default=0.0), 3)


def _candidate(fields: Mapping[str, Any]) -> Candidate:
    """Rebuild a candidate from its JSON in the cache."""
    scenarios = {
        name: ScenarioMeasures(**{**found, "interval": found["interval"] and tuple(found["interval"])})
        for name, found in fields["scenarios"].items()
    }
    values = FrozenMap(fields["values"])
    played = FrozenMap({name: Estimate(e["mean"], *e["interval"]) for name, e in fields["selfplay"].items()})
    return Candidate(
        values, fields["wood"], FrozenMap(scenarios), tuple(fields["misses"]), fields["shortfall"], played
    )


def _fingerprint(measurer: CandidateMeasurer) -> str:
    """Hash everything that a result depends on: the study, the files that it names, the seed, and this
    code.
    """
    study = measurer.study
    digest = hashlib.sha256(repr((study, measurer.settings, measurer.seed)).encode())
    for own in study.file_settings or [PieceSettings()]:
        if mesh := own.then(measurer.settings).resolve()[0].car_mesh:
            digest.update(mesh.data)
    for path in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:32]
