"""The parts of a study, and the reader of those keys that name files or depend on other keys."""

from __future__ import annotations

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..model.box import DEFAULTS
from ..model.editions import PLAYERS
from ..model.errors import Where, choices, quoted
from ..model.frozen import FrozenMap
from ..model.game_setup import Options
from ..model.results.tuning import Candidate
from ..model.selfplay_stats import STUDIED
from . import values
from .piece_keys import is_count, read_value
from .place_formulas import PLACE_PARTS, is_place_formula
from .records import Record, read_rules, saved_rules
from .scenarios import Scenario
from .settings import PieceSettings
from .single_files import Named, load_named
from .study_tables import (
    FIGURE_UNITS,
    FIGURES,
    MOST_CHOICES,
    MOST_FILES,
    MOST_KEYS,
    ScenarioEntry,
    SelfplayTable,
    check_bot_count,
)
from .tolerances import VARIED, read_varied
from .values import ANY_NUMBER, Numbers


class Range(NamedTuple):
    """The values that a key may take: any from `low` to `high`, or one of the `choices`."""

    low: float
    high: float
    choices: tuple[float, ...] = ()


class StudiedScenario(NamedTuple):
    """A scenario of a study, with all that is required of it."""

    name: str
    scenario: Scenario
    bands: FrozenMap[tuple[float, float]]  # of the figures in `FIGURES`, and of formulas of places
    expect: bool


class Aim(NamedTuple):
    """One figure that a study minimises, maximises or brings near a target."""

    figure: str  # "wood", a varied key, or a figure of the scenarios or of the bots' games
    sign: int  # 1 to minimise, -1 to maximise
    target: float | None = None  # if there is one, the distance from it is minimised

    def cost(self, candidate: Candidate) -> float:
        """How badly a candidate meets the aim. Lower is better."""
        value = candidate.figure(self.figure) or 0.0
        return self.sign * value if self.target is None else abs(value - self.target)


class PlayTest(NamedTuple):
    """The games that bots play with each candidate, and what is required of them."""

    games: int
    bots: tuple[str, ...]  # one for each seat
    unsteadiness: float
    room: float
    rules: Options
    bands: FrozenMap[tuple[float, float]]
    engine: str

    @property
    def options(self) -> dict[str, Any]:
        """The keys of `[selfplay]`, which are those of `selfplay()` too."""
        hand: dict[str, Any] = {
            "unsteadiness": self.unsteadiness,
            **({"room": self.room} if self.room else {}),
        }
        hand |= {"engine": self.engine} if self.engine == "plan" else {}
        return {"games": self.games, "bots": self.bots, **hand, "rules": saved_rules(self.rules)}


@dataclass
class StudyReader:
    """Reads the keys of a study that name files, or that depend on its other keys."""

    where: Where
    folder: Path
    numbers: Numbers
    own: list[Any] = field(default_factory=list)  # each scenario's own requirements, as typed
    names: list[str] = field(default_factory=list)
    from_files: list[Scenario | Record] = field(default_factory=list)  # their steps are not checked yet

    def listed(self, entries: Any, key: str) -> Sequence[Any]:
        """The entries of `scenarios` or `games`, where a single one needs no list."""
        single = isinstance(entries, str | os.PathLike | Scenario | Record)
        return [entries] if single else values.items(entries, self.where.at(key), MOST_FILES, key)

    def document(self, kind: type[Named], entry: Any, key: str) -> tuple[str, Any]:
        """Load a scenario or a game, and give it a name that is unique in the study."""
        where = self.where.at(key)
        name = f"{key[:-1]} {len(self.names) + 1}"
        if not isinstance(entry, kind):
            typed, entry = load_named(kind, entry, self.folder, where)
            name = Path(typed).stem
            self.from_files.append(entry)
        self.names.append(name)
        return f"{name} ({self.names.count(name)})" if self.names.count(name) > 1 else name, entry

    def subject(self, entry: Any, shared: Mapping[str, Any]) -> StudiedScenario:
        """Read one entry of `scenarios`. Its own requirements replace the study's `shared` ones."""
        where, own = self.where.at("scenarios"), None
        if isinstance(entry, Mapping):
            table = ScenarioEntry.read(entry, where)
            entry, own = table.file, table.require
        name, scenario = self.document(Scenario, entry, "scenarios")
        self.own.append(own)
        wanted = {**shared, **self.requirements(own, where.at(name).at("require"), FIGURES)}
        return StudiedScenario(
            name,
            scenario,
            FrozenMap({k: band for k, band in wanted.items() if k in FIGURES or is_place_formula(k)}),
            wanted.get("expect", True),
        )

    def requirements(
        self, typed: Any, where: Where, figures: Mapping[str, tuple[float, float]]
    ) -> dict[str, Any]:
        """Read a `require` table: the least and the greatest value of each figure, and `expect`."""
        found: dict[str, Any] = {}
        given = _with_dotted_places(values.table({} if typed is None else typed, where))
        figures = {**figures, **{key: ANY_NUMBER for key in given if is_place_formula(key)}}
        for key, value in values.table(given, where, (*figures, "expect")).items():
            here = where.at(key)
            if key == "expect":
                found[key] = values.flag(value, here)
                continue
            band = values.table(value if isinstance(value, Mapping) else {"min": value}, here, ("min", "max"))
            ends = zip(("min", "max"), figures[key], strict=True)
            low, high = (
                self.numbers.one(band.get(end, bound), here.at(end), figures[key], FIGURE_UNITS.get(key, ""))
                for end, bound in ends
            )
            found[key] = _in_order(low, high, here)
        return found

    def ranges(self, typed: Any, keys: list[str], unlisted: set[str]) -> FrozenMap[Range]:
        """Read `[vary]`, which may name any of `keys`. A message leaves out those that are `unlisted`."""
        where = self.where.at("vary")
        found: dict[str, Range] = {}

        def walk(table: Any, prefix: str) -> None:
            for key, value in values.table(table, where.at(prefix[:-1]) if prefix else where).items():
                if prefix + key in keys:
                    found[prefix + key] = self._range(prefix + key, value, where.at(prefix + key))
                elif isinstance(value, Mapping) and any(k.startswith(f"{prefix}{key}.") for k in keys):
                    walk(value, f"{prefix}{key}.")
                else:
                    valid = (name for name in keys if name not in unlisted)
                    raise where.error(f"unknown key {quoted(prefix + key)}. {choices(prefix + key, valid)}")

        walk(values.plain({} if typed is None else typed, where), "")
        if not 0 < len(found) <= MOST_KEYS:
            raise where.error(
                f'a study varies 1 to {MOST_KEYS} keys, as in "pillar.diameter" = {{ min = 8, max = 20 }}.'
            )
        return FrozenMap(found)

    def _range(self, key: str, typed: Any, where: Where) -> Range:
        def number(value: Any, part: str) -> float:
            here = where.at(part)
            if key in VARIED:
                return read_varied(key, value, here, self.numbers)
            return (
                read_value(key, value, here, self.numbers)
                if key in DEFAULTS
                else self.numbers.one(value, here, ANY_NUMBER)
            )

        given = values.table(typed, where, ("min", "max", "choices"))
        if set(given) == {"choices"}:
            listed = values.items(given["choices"], where.at("choices"), MOST_CHOICES, "choices")
            options = sorted({number(value, "choices") for value in listed})
            if not options:
                raise where.error("the list of choices is empty.")
            return Range(options[0], options[-1], tuple(options))
        if set(given) != {"min", "max"}:
            raise where.error("give min and max, or else choices.")
        low, high = _in_order(number(given["min"], "min"), number(given["max"], "max"), where)
        if is_count(key):
            return Range(low, high, tuple(map(float, range(int(low), int(high) + 1))))
        return Range(low, high, (low,) if low == high else ())

    def aims(
        self, minimize: Any, maximize: Any, target: Any, ranges: Mapping[str, Range], measured: bool
    ) -> tuple[Aim, ...]:
        """Read the aims. `measured` says whether there are scenarios to give a margin and odds."""
        aims = []
        valid, where = ["wood", *(FIGURES if measured else ()), *ranges, *STUDIED], self.where.at("target")
        target = _with_dotted_places(values.table({} if target is None else target, where))
        for name, value in values.table(target, where, [*valid, *filter(is_place_formula, target)]).items():
            bounds = {**FIGURES, **STUDIED}.get(name, ANY_NUMBER)
            unit = FIGURE_UNITS.get(name, "")
            aims.append(Aim(name, 1, self.numbers.one(value, where.at(name), bounds, unit)))
        for key, typed, sign in (("minimize", minimize, 1), ("maximize", maximize, -1)):
            for name in (
                [typed] if isinstance(typed, str) else values.items(typed, self.where.at(key), 2, "aims")
            ):
                aims.append(
                    Aim(
                        name
                        if name in valid or is_place_formula(name)
                        else values.word(name, self.where.at(key), valid),
                        sign,
                    )
                )
        if len(aims) > 2 or len({aim.figure for aim in aims}) < len(aims):
            raise self.where.error("a study has at most two aims, and they must differ.")
        return tuple(aims)

    def play_test(self, typed: Any, bands: FrozenMap[tuple[float, float]], first: PieceSettings) -> PlayTest:
        """Read `[selfplay]`. Unless it names an edition, that and the players are those of `first`."""
        where = self.where.at("selfplay")
        given = SelfplayTable.read({} if typed is None else typed, where, self.numbers)
        own = values.table({} if given.rules is None else given.rules, where.at("rules"))
        usual = {} if "edition" in own else {"edition": first.edition, "players": first.players}
        rules = read_rules({**usual, **own}, where.at("rules"))
        check_bot_count(given.bots, rules["players"], where.at("bots"))
        named = {"red": given.red, "blue": given.blue}
        seats = zip(PLAYERS[: rules["players"]], itertools.cycle(given.bots))
        bots = tuple(named.get(player) or bot for player, bot in seats)
        if given.engine == "plan" and given.room:
            raise where.at("room").error(
                "nothing is simulated with the engine plan. Leave out one of the two."
            )
        return PlayTest(round(given.games), bots, given.unsteadiness, given.room, rules, bands, given.engine)


def _with_dotted_places(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads roof.top = 5 as a table in a table, unless the key stands in quotes."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and value and all(part in PLACE_PARTS for part in value):
            found |= {f"{key}.{part}": item for part, item in value.items()}
        else:
            found[key] = value
    return found


def _in_order(low: float, high: float, where: Where) -> tuple[float, float]:
    if low > high:
        raise where.error(f"the range is upside down: min is {low:g}, and max is {high:g}.")
    return low, high
