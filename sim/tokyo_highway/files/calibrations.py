"""A calibration: the tilts at which a user's real structures gave way, and the keys to fit to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from ..model import limits
from ..model.errors import Where, choices, quoted
from ..model.results.calibration import ASKEW, FRICTIONS
from . import disk, values
from .file_kinds import Document, FileTable, locate
from .piece_keys import PIECE_KEYS
from .piece_sets import PieceSet, read_settings
from .scenarios import Scenario
from .settings import PieceSettings
from .single_files import load_named
from .tables import HERE, TEXT, Key, Table, number, one_or_list_schema, reference
from .values import Numbers

FITTABLE = (*FRICTIONS, ASKEW)
MOST_SEEN, MOST_READINGS = 200, 100
_READING: Mapping[str, Any] = {"type": ["number", "string"], "exclusiveMinimum": 0, "exclusiveMaximum": 90}


def _read_fit(given: Any, _: Numbers) -> tuple[str, ...]:
    typed = [given] if isinstance(given, str) else values.items(given, HERE, limits.PARAMS, "keys")
    keys = [values.text(key, HERE).strip().lower() for key in typed]
    valid = f"Valid: {', '.join(FITTABLE)}."
    if not keys:
        raise HERE.error(f"name at least one key to fit. {valid}")
    for key in keys:
        if key == "friction.sliding":
            raise HERE.error(
                f"{key} cannot be fitted: a tilt shows when a piece starts to slide, and no more. {valid}"
            )
        if key not in FITTABLE and key in PIECE_KEYS:
            raise HERE.error(f"{key} cannot be fitted to tilts. Measure it, and give it in [pieces]. {valid}")
        if key not in FITTABLE:
            raise HERE.error(f"{quoted(key)} cannot be fitted. {choices(key, FITTABLE)}")
    return tuple(dict.fromkeys(keys))


def _read_tilts(given: Any, numbers: Numbers) -> tuple[float, ...]:
    given = values.plain(given, HERE)
    if isinstance(given, str) and "," in given:
        raise HERE.error(
            f"{quoted(given)} has a comma. Write decimals with a point, and several readings as [23.5, 24]."
        )
    if not isinstance(given, tuple):
        given = () if isinstance(given, str) and not given.strip() else (given,)
    tilts = []
    for item in values.items(given, HERE, MOST_READINGS, "readings"):
        tilt = numbers.one(item, HERE, limits.ANGLE, "degrees")
        if not 0 < tilt < 90:
            raise HERE.error(
                f"{quoted(item)} is no tilt at which a structure gives way. Give the angle from level, "
                "above 0 and below 90 degrees, without a sign."
            )
        tilts.append(tilt)
    return tuple(tilts)


class SeenTable(Table):
    """A structure that you built, and tilted until it gave way."""

    scenario: Annotated[
        Any,
        Key(
            "The structure: a path, or the name of an example.",
            TEXT,
            if_missing='scenario is missing. Name the structure\'s file, as in scenario = "bridge.toml".',
        ),
    ]
    toward: Annotated[
        float,
        number(
            "The downhill direction: 0 is +x, 90 is +y.",
            limits.ANGLE,
            "degrees",
            if_missing="toward is missing. Give the downhill direction in degrees: 0 is +x, 90 is +y.",
        ),
    ]
    tilt: Annotated[
        Any,
        Key(
            "The tilt in degrees at which it gave way: one reading, or several.",
            one_or_list_schema(dict(_READING), MOST_READINGS),
            _read_tilts,
        ),
    ] = ()
    label: Annotated[
        str,
        Key(
            "Tells apart builds of one scenario from different pieces, such as several pillars.",
            TEXT,
            lambda value, _: values.name(value, HERE),
        ),
    ] = ""


class CalibrationFile(FileTable):
    """A calibration: tilts that you measured, and the keys to fit to them."""

    fit: Annotated[
        Any,
        Key(
            "The keys to fit.",
            one_or_list_schema({"enum": list(FITTABLE)}, len(FITTABLE), 1),
            _read_fit,
            if_missing='fit is missing. Begin the file with the keys to fit, as in fit = ["friction.wood"].',
        ),
    ]
    seen: Annotated[
        Any,
        Key(
            "The structures that you tilted.",
            one_or_list_schema(reference("SeenTable"), MOST_SEEN, 1),
            lambda value, _: (
                [value] if isinstance(value, Mapping) else values.items(value, HERE, MOST_SEEN, "tables")
            ),
        ),
    ] = ()


class Seen(NamedTuple):
    """One `[[seen]]` table. It has no `tilts` while it is left blank."""

    name: str  # of the scenario, as it was typed
    scenario: Scenario
    label: str
    toward: float
    tilts: tuple[float, ...]
    where: Where


@dataclass(frozen=True, init=False)
class Calibration(Document):
    """The keys of a calibration file. Each item of `seen` has the keys of a `[[seen]]` table, and its
    `scenario` is a path, an example's name or a `Scenario`.
    """

    noun = "calibration"
    title: str
    fit: tuple[str, ...]
    seen: tuple[Seen, ...]
    settings: PieceSettings
    where: Where = field(compare=False, repr=False)

    def __init__(
        self,
        seen: Sequence[Mapping[str, Any]] = (),
        *,
        fit: str | Sequence[str] = (),
        title: str = "",
        pieces: PieceSet | Mapping[str, Any] | None = None,
        params: Mapping[str, float | str] | None = None,
        source: disk.PathLike | None = None,
    ) -> None:
        self._read({"title": title, "fit": fit, "seen": seen, "pieces": pieces, "params": params}, source)

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        sections = [*(table["seen"] if isinstance(table.get("seen"), list) else ()), table.get("pieces")]
        if any(isinstance(section, Mapping) and "fit" in section for section in sections):
            raise where.error("fit stands under a heading in brackets. Move it to the top of the file.")
        file = CalibrationFile.read(table, where)
        if not file.seen:
            raise where.error("there is nothing to do: a calibration needs at least one [[seen]] table.")
        seen: list[Seen] = []
        for n, given in enumerate(file.seen, 1):
            place = where.at(f"seen {n}")
            entry = SeenTable.read(given, place)
            name, scenario = _scenario(entry.scenario, folder or Path(), place.at("scenario"), n)
            seen.append(Seen(name, scenario, entry.label, entry.toward % 360, entry.tilt, place))
        settings = read_settings(file.pieces, file.params, where, folder)
        vars(self).update(title=file.title, fit=file.fit, seen=tuple(seen), settings=settings, where=where)

    @property
    def documents(self) -> list[Scenario]:
        """The scenario of each `[[seen]]` table."""
        return [seen.scenario for seen in self.seen]


def _scenario(given: Any, folder: Path, where: Where, number: int) -> tuple[str, Scenario]:
    """Load the scenario that a table names, and give it with its name. Its steps are checked later."""
    if isinstance(given, Scenario):
        return given.title or f"scenario {number}", given
    return load_named(Scenario, given, folder, where)


def scenario_settings(
    calibration: Calibration, override: Callable[[PieceSettings], PieceSettings]
) -> list[PieceSettings]:
    """For each `[[seen]]` table: its scenario's settings, then the calibration's, then the overrides.

    An override may name a parameter that only some of the scenarios have.
    """
    shared = PieceSettings()
    for scenario in calibration.documents:
        shared = shared.then(
            PieceSettings(params=scenario.settings.params, origins=scenario.settings.origins)
        )
    return [override(shared.then(s.settings).then(calibration.settings)) for s in calibration.documents]
