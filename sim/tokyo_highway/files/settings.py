"""The `[pieces]` and `[params]` tables of a file, and the overrides that are applied to them."""

from __future__ import annotations

import graphlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..lengths import shown_length
from ..model import limits
from ..model.box import DEFAULTS, FOLLOWS, LENGTH_KEYS, Box, MeshFile, Shape, defaults_for, foreign_keys
from ..model.editions import DEFAULT_EDITION, EDITIONS, PRESET, PRESETS
from ..model.errors import Where, choices, quoted
from ..model.frozen import FrozenMap
from . import disk, formulas, values
from .mesh_paths import NOT_FROM_THE_PAGE, MeshPath
from .piece_keys import EDITION, MESHES, PIECE_KEYS, SCALE, read_value, without_noise
from .values import Numbers


@dataclass(frozen=True)
class PieceSettings:
    """Piece keys and parameters under dotted names, with formulas not yet evaluated.

    `origins` says in which file or option each was given, for error messages.
    """

    pieces: FrozenMap[Any] = field(default_factory=FrozenMap)
    params: FrozenMap[Any] = field(default_factory=FrozenMap)
    origins: FrozenMap[Where] = field(default_factory=FrozenMap, compare=False)
    game: tuple[str, int] | None = None  # the edition and the number of players, which choose the defaults

    @property
    def edition(self) -> str:
        return self.game[0] if self.game else str(self.pieces.get(EDITION, DEFAULT_EDITION))

    @property
    def players(self) -> int:
        return self.game[1] if self.game else 2

    @property
    def defaults(self) -> FrozenMap[float]:
        """The value of each key that is not given."""
        return defaults_for(self.edition, self.players)

    @property
    def piece_keys(self) -> list[str]:
        """The keys that have an effect. A piece set that names no edition may be meant for either."""
        if not self.game and EDITION not in self.pieces:
            return list(PIECE_KEYS)
        return [key for key in PIECE_KEYS if not key.startswith(foreign_keys(self.edition))]

    def for_game(self, rules: Mapping[str, Any]) -> PieceSettings:
        """The same settings in a game with these rule options, which `read_rules` has checked.

        The pieces of a preset fill in the keys that are not given.
        """
        usual = PRESETS[rules[PRESET]].pieces if PRESET in rules else {}
        settings = PieceSettings.read(usual, None, Where((PRESET,))).then(self) if usual else self
        return replace(settings, game=(rules["edition"], rules["players"]))

    def without_foreign_keys(self, edition: str) -> PieceSettings:
        """A copy that names no edition, and has only the keys that this one uses."""
        dropped = (EDITION, *foreign_keys(edition))
        return replace(
            self, pieces=FrozenMap((k, v) for k, v in self.pieces.items() if not k.startswith(dropped))
        )

    def outside_game(self) -> PieceSettings:
        """Settings that give the same dimensions to a scenario as these do to a game."""
        named = {} if self.edition == DEFAULT_EDITION else {EDITION: self.edition}
        return PieceSettings(FrozenMap({**named, **self.pieces}), self.params, self.origins)

    @classmethod
    def read(cls, pieces: Any, params: Any, where: Where, folder: Path | None = None) -> PieceSettings:
        """Read the two tables of a file. The relative path of a mesh starts from `folder`.

        An unknown key is refused by `resolve`, which knows the edition whose keys to suggest.
        """
        given = flat_keys(pieces, where.at("pieces"))
        for key in given.keys() & MESHES:
            given[key] = MeshPath.from_typed(given[key], folder, where.at("pieces").at(key))
        if EDITION in given:
            given[EDITION] = values.word(given[EDITION], where.at("pieces").at(EDITION), EDITIONS)
        named = dict(values.table({} if params is None else values.plain(params, where), where.at("params")))
        values.items(list(named), where.at("params"), limits.PARAMS, "parameters")
        for key in named:
            if not re.fullmatch(formulas.NAME, key):
                raise where.at("params").error(
                    f"{quoted(key)} is no name for a formula: use letters, digits and _."
                )
        origins = {key: where.at("pieces").at(key) for key in given}
        origins |= {key: where.at("params").at(key) for key in named}
        return cls(FrozenMap(given), FrozenMap(named), FrozenMap(origins))

    def changed(self, changes: Any, where: Where) -> PieceSettings:
        """A copy with some keys set, as by `--set`. A parameter is `params.NAME`, and must exist."""
        given = flat_keys(changes, where)
        params = {key: given.pop(key) for key in list(given) if key.startswith("params.")}
        values.table(params, where, [f"params.{key}" for key in self.params])
        params = {key.removeprefix("params."): value for key, value in params.items()}
        new = PieceSettings.read(given, params, where)
        return self.then(
            PieceSettings(new.pieces, new.params, FrozenMap({k: where.at(k) for k in new.origins}))
        )

    def then(self, later: PieceSettings) -> PieceSettings:
        """A copy in which the keys and parameters of `later` replace these."""
        return PieceSettings(
            FrozenMap({**self.pieces, **later.pieces}),
            FrozenMap({**self.params, **later.params}),
            FrozenMap({**self.origins, **later.origins}),
            self.game or later.game,
        )

    def mesh_files(self) -> list[str]:
        """The paths of the car's and the road's meshes, if there are any."""
        return [self.pieces[key] for key in MESHES if key in self.pieces]

    def pieces_only(self) -> PieceSettings:
        """A copy without the parameters that no piece key depends on."""
        wanted = [value for value in self.pieces.values() if isinstance(value, str)]
        params: dict[str, Any] = {}
        while wanted:
            for key in formulas.names_in(wanted.pop()):
                if key in self.params and key not in params:
                    params[key] = self.params[key]
                    wanted.append(str(params[key]))
        return PieceSettings(self.pieces, FrozenMap(params), self.origins)

    def resolve(self) -> tuple[Box, Numbers]:
        """Evaluate and check every value. Give the box, and a reader for formulas that use the values."""
        for key in self.pieces:
            if key not in PIECE_KEYS:
                valid = [*(f"params.{name}" for name in self.params), *self.piece_keys]
                table = Where(self.origins.get(key, Where()).parts[:-1])
                raise table.error(f"unknown key {quoted(key)}. {choices(key, valid)}")
        # `scale` is no name in a formula, so that a parameter may have that name.
        own = {key: value for key, value in self.pieces.items() if key not in (SCALE, *MESHES)}
        typed = {**FOLLOWS, **own, **self.params}
        meshes, size = self._meshes()
        if typed.pop(EDITION, self.edition) != self.edition:
            other = self.pieces[EDITION]
            raise self.origins[EDITION].error(
                f"these pieces are for the {other} edition, and the game is of the {self.edition} edition. "
                f'A game takes its edition from the rule option edition = "{other}".'
            )
        known = {key: value for key, value in self.defaults.items() if key != SCALE}
        known |= {**size, **dict.fromkeys(self.params, math.nan)}
        uses = {key: formulas.names_in(v) if isinstance(v, str) else [] for key, v in typed.items()}
        try:
            order = list(graphlib.TopologicalSorter(uses).static_order())
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            raise next(self.origins[key] for key in circle if key in self.origins).error(
                f"its formula goes in a circle: {' -> '.join(circle)}."
            ) from None
        numbers = Numbers(known, frozenset(PIECE_KEYS).difference(self.piece_keys))
        for key in order:
            if key in FOLLOWS and key not in self.pieces:
                known[key] = known[FOLLOWS[key]]
            elif key in typed:
                name = f"params.{key}" if key in self.params else key
                known[key] = read_value(name, typed[key], self.origins[key], numbers)
        self._refuse_unused(known)
        box = Box(self._scaled(known, numbers), meshes.get("car.mesh"), self.edition, meshes.get("road.mesh"))
        for size_name in box.sizes["road"] if box["road.pads"] else ():
            check_pads(box.sized("road", size_name), self.origins["road.pads"])
        return box, numbers

    def _meshes(self) -> tuple[dict[str, MeshFile], dict[str, float]]:
        """Each mesh by its key, and the sizes that they give to the keys that are not typed."""
        meshes, sizes = {}, {}
        for key in (key for key in MESHES if key in self.pieces):
            meshes[key], extents = self.pieces[key].read(self.origins[key])
            if key == "road.mesh" and extents[0] < max(extents):
                found = " × ".join(f"{side:.4g}" for side in extents)
                raise self.origins[key].error(
                    f"it measures {found} mm. A road's length must run along x, with z upward: turn the mesh."
                )
            for name, side in zip(MESHES[key], extents, strict=True):
                if name and name not in self.pieces:
                    where = self.origins[key].at(f"its {name.partition('.')[2]}")
                    Numbers().one(round(side, 6), where, limits.DIMENSION, "mm")
                    sizes[name] = side
        return meshes, sizes

    def _scaled(self, known: Mapping[str, float], numbers: Numbers) -> FrozenMap[float]:
        """The value of every key, with the lengths multiplied by `scale`."""
        where, found = self.origins.get(SCALE, Where()), {key: known.get(key, 1.0) for key in DEFAULTS}
        found[SCALE] = scale = read_value(SCALE, self.pieces.get(SCALE, 1), where, numbers)
        least, most = limits.DIMENSION
        for key in sorted(LENGTH_KEYS) if scale != 1 else ():
            found[key] = without_noise(known[key] * scale)
            is_used = not key.startswith(foreign_keys(self.edition))
            if is_used and known[key] >= least and not least <= found[key] <= most:
                raise where.error(
                    f"{scale:g} makes {key} {found[key]:g} mm, "
                    f"which is not between {least:g} and {most:,g} mm."
                )
        return FrozenMap(found)

    def _refuse_unused(self, known: Mapping[str, float]) -> None:
        """Refuse a changed key that only the other edition has, since it would do nothing."""
        if not self.game and self.edition == DEFAULT_EDITION:
            return  # a piece set that names no edition may be meant for either
        other = next(edition for edition in EDITIONS if edition != self.edition)
        for key in self.pieces:
            if key.startswith(EDITIONS[other].own_keys) and known[key] != DEFAULTS[key]:
                valid = (name for name in DEFAULTS if not name.startswith(EDITIONS[other].own_keys))
                raise self.origins[key].error(
                    f"only the {other} edition has this key, and this is the {self.edition} edition. "
                    f"{choices(key.replace('pillar', 'disc'), valid)}"
                )

    def tables(self, path: disk.PathLike) -> dict[str, Any]:
        """The tables to save in a file at `path`."""
        pieces = self.pieces.copy()
        pieces |= {key: pieces[key].saved_in(path) for key in MESHES if key in pieces}
        return {name: found for name, found in (("pieces", pieces), ("params", self.params.copy())) if found}


def refuse_mesh(pieces: Any, where: Where) -> None:
    """Refuse a mesh in keys from the browser, which may not make the server read a file."""
    for key in flat_keys(pieces, where).keys() & MESHES:
        raise where.at(key).error(NOT_FROM_THE_PAGE)


def check_pads(road: Shape, where: Where) -> None:
    """Refuse pads that would overlap under a road."""
    if road.pads > (half := road.size[0] / 2):
        raise where.error(
            f"a pad of {shown_length(road.pads, None)} is longer than half of a road of "
            f"{shown_length(road.size[0], None)}. Make road.pads at most half of the shortest road, "
            f"so that the pads are at most {shown_length(half, None)} long."
        )


def flat_keys(nested: Any, where: Where) -> dict[str, Any]:
    """The keys under dotted names: `pillar.tall`, `"pillar.tall"` and `[pieces.pillar]` mean the same."""
    flat: dict[str, Any] = {}

    def walk(table: Mapping[str, Any], prefix: str) -> None:
        for key, value in table.items():
            if isinstance(value, Mapping) and value and prefix + key not in PIECE_KEYS:
                walk(value, f"{prefix}{key}.")
            elif prefix + key in flat:
                raise where.error(f"{prefix + key} is given twice.")
            elif value != {} or not any(known.startswith(f"{prefix}{key}.") for known in PIECE_KEYS):
                flat[prefix + key] = value

    walk(values.table({} if nested is None else values.plain(nested, where), where), "")
    return flat
