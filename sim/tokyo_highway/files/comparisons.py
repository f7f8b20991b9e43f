"""A comparison: named designs, and the games and scenarios on which they are compared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from ..model import limits
from ..model.box import foreign_keys
from ..model.editions import EDITIONS
from ..model.errors import Where, choices
from ..model.frozen import FrozenMap, thaw
from ..model.selfplay_stats import MEANS, SHARES, TENSION, figures_for
from . import disk, values
from .file_kinds import Document, FileTable, heading, locate
from .piece_sets import PieceSet, read_settings
from .records import changed_rules
from .scenarios import Scenario, resolve_scenario
from .settings import PieceSettings
from .single_files import load_named
from .studies import Override, path_from
from .study_reader import PlayTest, StudyReader
from .study_tables import MOST_FILES
from .tables import (
    HERE,
    TEXT,
    Key,
    Table,
    by_type,
    list_schema,
    map_schema,
    number,
    number_schema,
    one_or_list_schema,
    reference,
)
from .tolerances import read_tolerance

_FIGURES = (*SHARES, *MEANS)


def _read_figures(given: Any, _: values.Numbers) -> tuple[str, ...]:
    typed = [given] if isinstance(given, str) else values.items(given, HERE, len(_FIGURES), "figures")
    return tuple(dict.fromkeys(values.word(name, HERE, _FIGURES) for name in typed))


class DesignTable(Table):
    """One design. What it does not give is as in the rest of the file, and not as in the baseline."""

    name: Annotated[
        str,
        Key(
            "What the report calls it.",
            TEXT,
            lambda value, _: values.name(value, HERE),
            if_missing='a design needs a name, as in name = "thin discs".',
        ),
    ]
    pieces: Annotated[
        Any,
        Key(
            "Its keys of the piece set, or the path of a piece set.",
            by_type(TEXT, object=reference("Pieces")),
        ),
    ] = None
    params: Annotated[
        Any,
        Key("Its values for the parameters of the scenarios.", map_schema(number_schema(values.ANY_NUMBER))),
    ] = None
    rules: Annotated[Any, Key("Its rule options.", reference("Rules"))] = None
    tolerance: Annotated[Any, Key("Its errors of making and placing.", reference("Tolerance"))] = None
    unsteadiness: Annotated[
        float | None, number("The error of the bots' hands with it.", limits.UNSTEADINESS, "mm")
    ] = None


class ComparisonFile(FileTable):
    """A comparison: named designs, and the games and scenarios on which they are compared."""

    design: Annotated[
        Any,
        Key(
            "The designs. The first is the baseline.",
            list_schema(reference("DesignTable"), limits.DESIGNS, 2),
        ),
    ] = ()
    scenarios: Annotated[
        Any,
        Key("The scenarios to measure: paths, or names of examples.", one_or_list_schema(TEXT, MOST_FILES)),
    ] = ()
    selfplay: Annotated[
        Any, Key("The games that bots play with each design.", reference("SelfplayTable"))
    ] = None
    figures: Annotated[
        tuple[str, ...],
        Key(
            "The figures of the games that the question is about.",
            one_or_list_schema({"enum": list(_FIGURES)}, len(_FIGURES)),
            _read_figures,
        ),
    ] = ()
    trials: Annotated[float, number("The number of builds behind a scenario's odds.", (2, 10_000))] = 200
    tolerance: Annotated[Any, Key("Errors that replace each scenario's own.", reference("Tolerance"))] = None


class Design(NamedTuple):
    """A design that has been checked."""

    name: str
    typed: Mapping[str, Any]  # its own keys
    tolerance: FrozenMap[float]
    scenarios: tuple[PieceSettings, ...]  # for each of the comparison's
    games: PlayTest | None
    game_settings: PieceSettings


@dataclass(frozen=True, init=False)
class Comparison(Document):
    """The keys of a comparison file, with `designs` for `[[design]]`. They are checked at once."""

    noun = "comparison"

    title: str
    scenarios: tuple[tuple[str, Scenario], ...]
    settings: PieceSettings
    figures: tuple[str, ...]
    trials: int
    games: int | None  # if `[selfplay]` gives their number
    where: Where = field(compare=False, repr=False)
    _designs: tuple[tuple[Mapping[str, Any], PieceSettings], ...]  # their keys, and their pieces
    _selfplay: Mapping[str, Any] | None
    _tolerance: Any
    _piece_files: tuple[str, ...] = field(compare=False, repr=False)

    def __init__(
        self,
        designs: Sequence[Mapping[str, Any]] = (),
        *,
        scenarios: Sequence[Scenario | disk.PathLike] = (),
        selfplay: Mapping[str, Any] | None = None,
        figures: str | Sequence[str] = (),
        trials: int | str = 200,
        tolerance: Mapping[str, float | str] | None = None,
        title: str = "",
        pieces: PieceSet | Mapping[str, Any] | None = None,
        params: Mapping[str, float | str] | None = None,
        source: disk.PathLike | None = None,
    ) -> None:
        table: dict[str, Any] = {"title": title, "pieces": pieces, "params": params, "design": designs}
        table.update(
            scenarios=scenarios, selfplay=selfplay, figures=figures, trials=trials, tolerance=tolerance
        )
        self._read(table, source)
        self.designs()

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        if isinstance(table.get("design"), Mapping):
            raise where.at("design").error(
                "each design has its own heading, with double brackets: [[design]]."
            )
        file = ComparisonFile.read(table, where)
        if len(values.items(file.design, where.at("design"), limits.DESIGNS, "designs")) < 2:
            raise where.error("there is nothing to compare: give two or more [[design]], the baseline first.")
        reader = StudyReader(where, folder or Path(), values.Numbers())
        named = (
            reader.document(Scenario, one, "scenarios") for one in reader.listed(file.scenarios, "scenarios")
        )
        piece_files: list[str] = []
        designs = []
        for n, typed in enumerate(file.design, 1):
            here = where.at(f"design {n}")
            pieces = values.table(typed, here, DesignTable.declared_keys()).get("pieces")
            if pieces is not None and not isinstance(pieces, Mapping | PieceSet):
                name, pieces = load_named(PieceSet, pieces, folder or Path(), here.at("pieces"))
                piece_files.append(str(Path(folder or "", name)))
            own = read_settings(pieces, typed.get("params"), here, folder)
            designs.append((values.plain({**typed, **own.tables(Path(folder or "", "file"))}, here), own))
        selfplay = None if file.selfplay is None else values.plain(file.selfplay, where)
        test = reader.play_test(selfplay, FrozenMap(), PieceSettings())
        vars(self).update(
            title=file.title,
            scenarios=tuple(named),
            settings=read_settings(file.pieces, file.params, where, folder),
            figures=file.figures,
            trials=round(file.trials),
            games=test.games if "games" in (selfplay or ()) else None,
            where=where,
            _designs=tuple(designs),
            _selfplay=selfplay,
            _tolerance=values.plain(file.tolerance, where),
            _piece_files=tuple(piece_files),
        )

    def save(self, path: disk.PathLike) -> None:
        """Write it as TOML or JSON. A scenario that has no file is saved beside it."""
        target = Path(path)
        disk.check_writable(path)
        disk.check_distinct(
            [path], [*self.design_files, *(file for one in self.documents for file in one.where.parts)]
        )
        table = {
            **heading(self.title),
            "scenarios": [
                path_from(target, one, f"{target.stem}-scenario-{n}")
                for n, one in enumerate(self.documents, 1)
            ],
            "figures": self.figures,
            "trials": self.trials,
            "tolerance": self._tolerance,
            **self.settings.tables(path),
            "selfplay": self._selfplay,
            "design": [{**typed, **own.tables(path)} for typed, own in self._designs],
        }
        disk.write_table(
            path, thaw({key: value for key, value in table.items() if value not in (None, (), [])})
        )

    @property
    def documents(self) -> list[Scenario]:
        return [scenario for _, scenario in self.scenarios]

    @property
    def design_files(self) -> list[str]:
        """The piece sets and the meshes that the designs name."""
        return [*self._piece_files, *(mesh for _, own in self._designs for mesh in own.mesh_files())]

    @property
    def plays(self) -> bool:
        """Whether bots play. They do unless the file is only about its scenarios."""
        for_games = any("rules" in typed or "unsteadiness" in typed for typed, _ in self._designs)
        return self._selfplay is not None or not self.scenarios or for_games or bool(self.figures)

    def designs(self, override: Override = lambda settings: settings) -> list[Design]:
        """Check the designs. `override` changes the file's own pieces, under those of each design."""
        inherited = FrozenMap({key: v for one in self.documents for key, v in one.params.items()})
        whole = override(PieceSettings(params=inherited).then(self.settings))
        shared = replace(
            whole, params=FrozenMap((k, v) for k, v in whole.params.items() if k in whole.origins)
        )
        found: list[Design] = []
        for n, (typed, own) in enumerate(self._designs, 1):
            design = self._design(typed, shared, own, self.where.at(f"design {n}"))
            if any(other.name == design.name for other in found):
                raise self.where.at(f"design {n}").error(f"another design is called {design.name!r} too.")
            found.append(design)
        if baseline := found[0].games:
            valid = [name for name in figures_for(baseline.rules) if name in _FIGURES]
            for name in (name for name in self.figures if name not in valid):
                raise self.where.at("figures").error(
                    f"the baseline's games have no {name}. {choices('', valid)}"
                )
        return found

    @property
    def tension(self) -> bool:
        return any(name in TENSION for name in self.figures)

    def _design(
        self, typed: Mapping[str, Any], shared: PieceSettings, own: PieceSettings, where: Where
    ) -> Design:
        table, numbers = DesignTable.read(typed, where), shared.pieces_only().resolve()[1]
        known = {*shared.params, *(name for one in self.documents for name in one.params)}
        values.table(table.params or {}, where.at("params"), sorted({*known, *own.pieces_only().params}))
        changes = shared.then(own)
        first = self.documents[0].settings if self.documents else PieceSettings()
        test = self._play_test(table, first.then(changes), where) if self.plays else None
        editions = [one.settings.edition for one in self.documents] + (
            [test.rules["edition"]] if test else []
        )
        for key in changes.pieces:
            if all(key.startswith(foreign_keys(edition)) for edition in editions):
                owner = next(name for name, edition in EDITIONS.items() if key.startswith(edition.own_keys))
                raise changes.origins[key].error(
                    f"only the {owner} edition has this key, and no game or scenario here is of it. "
                    f'For games, add rules = {{ edition = "{owner}" }} to [selfplay].'
                )
        settings = []
        for scenario in self.documents:
            settings.append(scenario.settings.then(changes.without_foreign_keys(scenario.settings.edition)))
            resolve_scenario(scenario, settings[-1])
        for_games = PieceSettings()
        if test:
            edition = test.rules["edition"]
            start = first if first.edition == edition else PieceSettings(params=first.params)
            for_games = start.then(changes).without_foreign_keys(edition).pieces_only().for_game(test.rules)
            for_games.resolve()
        errors = {
            **read_tolerance(self._tolerance, self.where.at("tolerance"), numbers),
            **read_tolerance(table.tolerance, where.at("tolerance"), numbers),
        }
        shown = {key: value for key, value in typed.items() if key != "name"}
        return Design(table.name, shown, FrozenMap(errors), tuple(settings), test, for_games)

    def _play_test(self, design: DesignTable, pieces: PieceSettings, where: Where) -> PlayTest:
        """The games of `[selfplay]`, with a design's own rules and hand."""
        reader, typed = StudyReader(self.where, Path(), values.Numbers()), dict(self._selfplay or {})
        rules = reader.play_test({"rules": typed.get("rules")}, FrozenMap(), pieces).rules
        typed["rules"] = changed_rules(rules, design.rules or {}, where.at("rules"))
        typed |= {} if design.unsteadiness is None else {"unsteadiness": design.unsteadiness}
        return reader.play_test(typed, FrozenMap(), pieces)
