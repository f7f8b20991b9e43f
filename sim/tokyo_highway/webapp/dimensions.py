"""The fields for the keys of a piece set: under Dimensions in the sandbox, and in the New dialog."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from ..files.piece_keys import EDITION, PIECE_KEYS, SCALE
from ..files.settings import PieceSettings
from ..lengths import is_length, report_unit, shown_number
from ..model.box import DEFAULTS, FOLLOWS, Box, defaults_for, foreign_keys
from ..model.editions import DEFAULT_EDITION, EDITIONS, RULE_OPTIONS
from ..model.errors import Where
from ..model.frozen import FrozenMap

GROUPS = {
    "pillar": "Pillars",
    "disc": "Discs",
    "road": "Roads",
    "car": "Cars",
    "board": "Board",
    "friction": "Friction",
    "wood": "Wood",
    "scale": "Whole set",
}
COUNTS = {"box": "Each player has"}  # only a game counts its pieces
# The labels that are not simply the last part of the key.
LABELS = {
    "board.holes": "holes in a row",
    "friction.wood": "wood on wood",
    "friction.car": "a car on anything",
    "friction.board": "wood on the board",
    "friction.end_grain": "end grain on wood",
    "friction.sliding": "sliding, share of static",
    "friction.pad": "a pad on anything",
    "road.pads": "pad at each end",
    "scale": "scale",
    **dict.fromkeys(("wood.density", "pillar.density", "road.density", "car.density"), "density, kg/m³"),
    "wood.stiffness": "stiffness, MPa",
    "wood.strength": "strength, MPa",
    "wood.bounce": "bounce, 0 to 1",
    "box.pillar.short": "short pillars",
    "box.pillar.medium": "medium pillars",
    "box.pillar.tall": "tall pillars",
    "box.road.short": "short roads",
    "box.road.long": "long roads",
    "box.disc.grey": "grey discs",
    "box.disc.yellow": "yellow discs",
    "box.buildings": "buildings, in all",
}
BARE_TABLE_LABELS = {"road.long": "length", "box.road.long": "roads", "friction.board": "wood on the table"}
# The keys whose field may be left blank, and what a blank means.
BLANKS = {
    **dict.fromkeys(FOLLOWS, "as the wood"),
    "friction.end_grain": "as wood on wood",
    "board.hole_diameter": "holes grip",
}
_WITHOUT_UNIT = re.compile(r"[-+\d\s./]+")  # `withUnit` in panels.js gives such a text the page's unit


def dimension_fields(settings: PieceSettings, box: Box) -> list[dict[str, Any]]:
    """Each field's key, group, label, help and value. Lengths are in the report's unit."""
    fields = [
        {**field, "value": _value(field["key"], settings.pieces.get(field["key"]), box)}
        for field in _fields(box.edition, GROUPS)
    ]
    return fields + [
        {"key": f"params.{name}", "group": "Parameters", "label": name, "help": "", "value": typed}
        for name, typed in settings.params.items()
    ]


def new_table_fields(settings: PieceSettings, edition: str) -> list[dict[str, Any]]:
    """The fields for a new table of an edition, with the values that it takes over from `settings`.

    A blank field has the default, which `defaults` gives for each number of players.
    """
    taken = for_edition(settings, edition)
    box = taken.resolve()[0]
    usual = {n: replace(box, values=defaults_for(edition, n)) for n in RULE_OPTIONS["players"]}
    fields = _fields(edition, {**COUNTS, **GROUPS})
    for field in fields:
        key = field["key"]
        field["value"] = _value(key, taken.pieces[key], box) if key in taken.pieces else ""
        field["defaults"] = {n: field["blank"] or _value(key, None, one) for n, one in usual.items()}
        field["isCount"] = key.startswith("box.")
    return fields


def for_edition(settings: PieceSettings, edition: str) -> PieceSettings:
    """The piece keys that a new table of this edition takes over, with the parameters that they need.

    From the other edition it takes only what means the same in both, such as the frictions.
    """
    kept = {key: typed for key, typed in settings.pieces.items() if key != EDITION}
    if edition != settings.edition:
        starts = ("friction.", "wood.", "car.mesh", "road.pads", SCALE, *FOLLOWS, *EDITIONS[edition].own_keys)
        kept = {key: typed for key, typed in kept.items() if key.startswith(starts)}
    named = {} if edition == DEFAULT_EDITION else {EDITION: edition}
    return PieceSettings(FrozenMap({**named, **kept}), settings.params, settings.origins).pieces_only()


def with_changes(
    settings: PieceSettings, changes: Mapping[str, Any], blanks: Container[str] = BLANKS
) -> PieceSettings:
    """The settings with these keys set. A key of `blanks` that is left blank is taken out."""
    blank = {key for key, typed in changes.items() if key in blanks and not str(typed).strip()}
    kept = FrozenMap({key: typed for key, typed in settings.pieces.items() if key not in blank})
    given = {key: typed for key, typed in changes.items() if key not in blank}
    return replace(settings, pieces=kept).changed(given, Where())


def _fields(edition: str, groups: Mapping[str, str]) -> list[dict[str, Any]]:
    """A field without a value for each key in these groups that the edition uses."""
    return [
        {
            "key": key,
            "group": group,
            "label": _label(key, edition),
            "help": f"{key}: {PIECE_KEYS[key].description}",
            "isLength": is_length(key),
            "blank": BLANKS.get(key, ""),
        }
        for prefix, group in groups.items()
        for key in DEFAULTS
        if _group_of(key, edition) == prefix and not key.startswith(foreign_keys(edition))
    ]


def _group_of(key: str, edition: str) -> str:
    prefix = key.partition(".")[0]
    return "disc" if prefix == "pillar" and EDITIONS[edition].has_discs else prefix


def _label(key: str, edition: str) -> str:
    labels = LABELS if EDITIONS[edition].has_board else {**LABELS, **BARE_TABLE_LABELS}
    label = labels.get(key, key.partition(".")[2].replace("_", " "))
    return f"{label}, {report_unit()}" if is_length(key) else label


def _value(key: str, typed: Any, box: Box) -> Any:
    """A formula or a length with a unit stays as it was typed."""
    if typed is None and key in BLANKS and (key in FOLLOWS or not box[key]):
        return ""
    is_plain = not isinstance(typed, str) or _WITHOUT_UNIT.fullmatch(typed)
    if is_length(key) and is_plain and report_unit() != "mm":
        return shown_number(box.unscaled()[key], None)
    return box.unscaled()[key] if typed is None else typed
