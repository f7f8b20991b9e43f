"""A study: which dimensions to vary, what must hold, and what to aim for."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..model.box import DEFAULTS
from ..model.editions import DEFAULT_EDITION, EDITIONS
from ..model.errors import InputError, Where, choices
from ..model.frozen import FrozenMap, thaw
from ..model.game_setup import Options
from ..model.selfplay_stats import STUDIED, figures_for
from . import disk, values
from .file_kinds import Document, heading, locate
from .piece_sets import PieceSet, read_settings
from .place_formulas import check_formula, has_places, is_place_formula
from .records import Record, resolve_record
from .scenarios import ResolvedScenario, Scenario, resolve_scenario
from .settings import PieceSettings
from .study_reader import Aim, PlayTest, Range, StudiedScenario, StudyReader
from .study_tables import (
    FIGURES,
    StudyFile,
)
from .tolerances import VARIED, read_tolerance
from .values import Numbers

Override = Callable[[PieceSettings], PieceSettings]  # applies `--pieces` and `--set`
MOST_COMBINATIONS = 81  # of varied values, tried before a scenario is refused; all of them for four keys


@dataclass(frozen=True, init=False)
class Study(Document):
    """The keys of a study file, checked at once. Scenarios and games are paths, names or objects."""

    noun = "study"
    title: str
    subjects: tuple[StudiedScenario, ...]
    games: tuple[tuple[str, Record], ...]
    vary: FrozenMap[Range]
    aims: tuple[Aim, ...]
    selfplay: PlayTest | None
    settings: PieceSettings
    tolerance: FrozenMap[float]  # only the errors that it sets, over each scenario's own
    trials: int
    evaluations: int
    where: Where = field(compare=False, repr=False)
    _typed: Mapping[str, Any] = field(compare=False, repr=False)

    def __init__(
        self,
        scenarios: Sequence[Scenario | disk.PathLike | Mapping[str, Any]] = (),
        *,
        vary: Mapping[str, Mapping[str, Any]] | None = None,
        games: Sequence[Record | disk.PathLike] = (),
        minimize: str | Sequence[str] = (),
        maximize: str | Sequence[str] = (),
        require: Mapping[str, Any] | None = None,
        target: Mapping[str, float | str] | None = None,
        selfplay: Mapping[str, Any] | None = None,
        tolerance: Mapping[str, float | str] | None = None,
        trials: int | str = 200,
        evaluations: int | str | None = None,
        title: str = "",
        pieces: PieceSet | Mapping[str, Any] | None = None,
        params: Mapping[str, float | str] | None = None,
        source: disk.PathLike | None = None,
    ) -> None:
        table: dict[str, Any] = {"title": title, "pieces": pieces, "params": params, "vary": vary}
        table.update(scenarios=scenarios, games=games, selfplay=selfplay, tolerance=tolerance, trials=trials)
        table.update(minimize=minimize, maximize=maximize, target=target, require=require)
        table.update(evaluations=evaluations)
        for document in self._read(table, source):
            _check_steps(self, document, self.settings)
        _check_places(self, self.settings)

    def _read(
        self, table: Mapping[str, Any], source: disk.PathLike | None, override: Override | None = None
    ) -> list[Scenario | Record]:
        """Set the fields. Give the scenarios and games that came from files, whose steps are not checked."""
        where, folder = locate(source)
        settings = read_settings(table.get("pieces"), table.get("params"), where, folder)
        numbers = _own_numbers(settings, override)
        given = {key: value for key, value in table.items() if key != "evaluations" or value is not None}
        file = StudyFile.read(given, where, numbers)
        reader = StudyReader(where, folder or Path(), numbers)
        shared = reader.requirements(file.require, where.at("require"), {**FIGURES, **STUDIED})
        subjects = tuple(
            reader.subject(entry, shared) for entry in reader.listed(file.scenarios, "scenarios")
        )
        records = tuple(
            reader.document(Record, entry, "games") for entry in reader.listed(file.games, "games")
        )
        owners = [settings, *(s.scenario.settings for s in subjects), *(r.settings for _, r in records)]
        first = next(iter(owners[1:]), PieceSettings()).then(settings)
        bands = FrozenMap({key: band for key, band in shared.items() if key in STUDIED})
        test = reader.play_test(file.selfplay, bands, first)
        if (game := first.for_game(test.rules)).edition != DEFAULT_EDITION:  # its ranges may use its defaults
            reader.numbers = _own_numbers(replace(settings, game=game.game), override)
        keys = [*DEFAULTS, *(f"params.{name}" for s in owners for name in s.params), *VARIED]
        users = first if file.selfplay is None else game
        ranges = reader.ranges(file.vary, keys, DEFAULTS.keys() - users.piece_keys)
        aims = reader.aims(file.minimize, file.maximize, file.target, ranges, bool(subjects))
        played = [*bands, *(aim.figure for aim in aims if aim.figure in STUDIED)]
        plays = file.selfplay is not None or played
        if not subjects and not records and not plays:
            raise where.error("there is nothing to do: a study needs scenarios, games or [selfplay].")
        _check_figures(played, test.rules, where)
        users = [*(own.then(settings) for own in owners[1:]), *([game] if plays else [])]
        _check_varied_keys(ranges, users, where.at("vary"))
        if not subjects and (unused := [key for key in shared if key in FIGURES or is_place_formula(key)]):
            raise where.at("require").error(
                f"{unused[0]} is a scenario's figure, and the study has no scenarios."
            )
        vars(self).update(
            title=file.title,
            subjects=subjects,
            games=records,
            vary=ranges,
            aims=aims,
            selfplay=test if plays else None,
            settings=settings,
            tolerance=read_tolerance(file.tolerance or {}, where.at("tolerance"), numbers),
            trials=round(file.trials),
            evaluations=round(
                file.evaluations
                or 20 + (100 if any(is_place_formula(aim.figure) for aim in aims) else 50) * len(ranges)
            ),
            where=where,
            _typed=values.plain({"require": file.require or {}, "vary": file.vary, "own": reader.own}, where),
        )
        return reader.from_files

    @property
    def documents(self) -> list[Scenario | Record]:
        """The study's scenarios and games."""
        return [*(subject.scenario for subject in self.subjects), *(game for _, game in self.games)]

    @property
    def file_settings(self) -> list[PieceSettings]:
        """The settings of each of the study's scenarios and games."""
        return [document.settings for document in self.documents]

    @property
    def base_settings(self) -> PieceSettings:
        """The settings of the box that is weighed and that bots play with: those of the first file."""
        first = next(iter(self.file_settings), PieceSettings())
        return first.for_game(self.selfplay.rules) if self.selfplay else first

    @property
    def varied_tolerances(self) -> list[str]:
        """The keys of `[vary]` that are tolerances, such as `tolerance.askew`."""
        return [key for key in self.vary if key in VARIED]

    @property
    def place_formulas(self) -> tuple[str, ...]:
        """The formulas of where pieces end, that the study aims at or requires."""
        named = [*(aim.figure for aim in self.aims), *(key for one in self.subjects for key in one.bands)]
        return tuple(
            dict.fromkeys(name for name in named if is_place_formula(name) and name not in self.vary)
        )

    @property
    def selfplay_figures(self) -> tuple[str, ...]:
        """The figures of the bots' games that the study aims at or requires. By default, the collapses."""
        if not self.selfplay:
            return ()
        named = [*(aim.figure for aim in self.aims if aim.figure in STUDIED), *self.selfplay.bands]
        return tuple(dict.fromkeys(named)) or ("collapses",)

    def save(self, path: disk.PathLike) -> None:
        """Write it as TOML or JSON. A scenario or game that has no file is saved beside it.

        Only `path` is ever replaced, and it may not be one of the files that the study names.
        """
        target = Path(path)

        named = partial(path_from, target)
        disk.check_writable(path)
        meshes = [mesh for settings in (*self.file_settings, self.settings) for mesh in settings.mesh_files()]
        meshes += [mesh for subject in self.subjects for mesh in subject.scenario.block_meshes]
        disk.check_distinct(
            [path], [*(file for document in self.documents for file in document.where.parts), *meshes]
        )
        files = [named(s.scenario, f"{target.stem}-scenario-{n}") for n, s in enumerate(self.subjects, 1)]
        own = self._typed["own"]
        table = {
            **heading(self.title),
            "scenarios": [{"file": f, "require": r} if r else f for f, r in zip(files, own, strict=True)],
            "games": [named(game, f"{target.stem}-game-{n}") for n, (_, game) in enumerate(self.games, 1)],
            "minimize": [aim.figure for aim in self.aims if aim.sign > 0 and aim.target is None],
            "maximize": [aim.figure for aim in self.aims if aim.sign < 0],
            "target": {aim.figure: aim.target for aim in self.aims if aim.target is not None},
            "trials": self.trials,
            "evaluations": self.evaluations,
            "require": self._typed["require"],
            "vary": self._typed["vary"],
            "selfplay": self.selfplay and self.selfplay.options,
            "tolerance": self.tolerance,
            **self.settings.tables(path),
        }
        disk.write_table(path, thaw({key: value for key, value in table.items() if value}))


def _check_figures(names: Sequence[str], rules: Options, where: Where) -> None:
    """Refuse a figure that the bots' games do not have, such as the wins of a player who has no seat."""
    valid = figures_for(rules)
    for name in (name for name in names if name not in valid):
        raise where.error(
            f"{name}: games of the {rules['edition']} edition for {rules['players']} have no such figure. "
            f"Change the rules in [selfplay], or the figure. {choices('', valid)}"
        )


def _check_varied_keys(ranges: Mapping[str, Range], users: Sequence[PieceSettings], where: Where) -> None:
    """Refuse a varied key that the edition of one of the study's games or scenarios does not have."""
    editions = {own.edition for own in users if own.game or own.edition != DEFAULT_EDITION}
    for key, (owner, edition) in itertools.product(ranges, EDITIONS.items()):
        if key.startswith(starts := edition.own_keys) and (others := editions - {owner}):
            raise where.at(key).error(
                f"only the {owner} edition has this key, and the study uses the {others.pop()} edition. "
                f"{choices(key.replace('pillar', 'disc'), (k for k in DEFAULTS if not k.startswith(starts)))}"
            )


def path_from(target: Path, document: Scenario | Record, stem: str) -> str:
    """How a file at `target` names a document. One that has no file is first saved beside it."""
    if not document.where.parts:
        return _save_without_replacing(document, target.parent, stem)
    return Path(os.path.relpath(document.where.parts[0], target.absolute().parent)).as_posix()


def _save_without_replacing(document: Scenario | Record, folder: Path, stem: str) -> str:
    """Save under the first name that is free or already holds the same text, and give that name."""
    path = folder / f"{stem}.toml"
    data = disk.as_toml(document.to_table(path)).encode()
    number = 1
    while os.path.lexists(path):
        with suppress(OSError):
            if path.is_file() and path.read_bytes() == data:
                return path.name
        number += 1
        path = folder / f"{stem}-{number}.toml"
    disk.write_bytes(path, data)
    return path.name


def check_study(study: Study, override: Override) -> None:
    """Check the steps of each scenario and game against the study's pieces, with overrides applied."""
    inherited = {key: value for subject in study.subjects for key, value in subject.scenario.params.items()}
    whole = override(PieceSettings(params=FrozenMap(inherited)).then(study.settings))
    params = FrozenMap({key: value for key, value in whole.params.items() if key in whole.origins})
    for document in study.documents:
        _check_steps(study, document, PieceSettings(whole.pieces, params, whole.origins))
    _check_places(study, PieceSettings(whole.pieces, params, whole.origins))


def _check_places(study: Study, settings: PieceSettings) -> None:
    """Refuse a formula of places unless one scenario has all of its pieces."""
    for formula in study.place_formulas:
        known = [
            (resolved.ids, own.resolve()[1].names)
            for one in study.subjects
            for own, resolved in [_check_steps(study, one.scenario, settings)]
            if isinstance(resolved, ResolvedScenario)
        ]
        ids, names = next(
            (one for one in known if has_places(formula, one[0])), known[0] if known else ((), {})
        )
        check_formula(formula, ids, names, study.where)


def _check_steps(
    study: Study, document: Scenario | Record, settings: PieceSettings
) -> tuple[PieceSettings, object]:
    """Refuse a scenario or game only if it is also wrong for the values in `[vary]`.

    Gives settings with which it is right, and what it resolves to with them.
    """

    def check(changes: Mapping[str, float]) -> tuple[PieceSettings, object]:
        changed = start.changed(changes, study.where.at("vary"))
        if isinstance(document, Scenario):
            return changed, resolve_scenario(document, changed)
        return changed, resolve_record(document, changed)

    start = document.settings.then(settings)
    try:
        return check({})
    except InputError as error:
        keys = [*DEFAULTS, *(f"params.{name}" for name in start.params)]
        for changes in _sample({key: span for key, span in study.vary.items() if key in keys}):
            with suppress(InputError):
                return check(changes)
        where = study.where.at("scenarios" if isinstance(document, Scenario) else "games")
        raise (where.error(str(error)) if study.where.parts else error) from None


def _sample(ranges: Mapping[str, Range]) -> Iterator[dict[str, float]]:
    """The ends and the middle of each range: first for one key at a time, and then in combinations."""
    points = {
        key: dict.fromkeys((high, low, listed[len(listed) // 2] if listed else (low + high) / 2))
        for key, (low, high, listed) in ranges.items()
    }
    yield from ({key: value} for key in points for value in points[key])
    for combination in itertools.islice(itertools.product(*points.values()), MOST_COMBINATIONS):
        yield dict(zip(points, combination, strict=True))


def _own_numbers(settings: PieceSettings, override: Override | None) -> Numbers:
    """A study's formulas use its own keys. The overrides count only if its own cannot be worked out."""
    try:
        return settings.resolve()[1]
    except InputError:
        if override:
            with suppress(InputError):
                return override(settings).resolve()[1]
        raise
