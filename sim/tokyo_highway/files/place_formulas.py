"""Formulas of where a scenario's pieces end, such as "roof.top" or "b5.x + 50", for a study's aims."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from ..model.errors import InputError, Where, choices, quoted
from ..model.position import Piece
from .formulas import evaluate

PLACE_PARTS = ("x", "y", "top")
_PART = rf"\.({'|'.join(PLACE_PARTS)})(?![\w.])"


def is_place_formula(text: object) -> bool:
    return isinstance(text, str) and bool(re.search(_PART, text))


def _with_names(formula: str, ids: Collection[str]) -> tuple[str, list[tuple[str, str]]]:
    """The formula with a plain name for each place, since an id may have hyphens; and the places."""
    places: list[tuple[str, str]] = []

    def named(found: re.Match[str]) -> str:
        places.append((found[1], found[2]))
        return f"place_{len(places)}"

    any_id = "|".join(map(re.escape, sorted(ids, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.])({any_id}){_PART}", named, formula), places


def has_places(formula: str, ids: Collection[str]) -> bool:
    """Whether every piece that a formula names is one of these."""
    return not is_place_formula(_with_names(formula, ids)[0])


def check_formula(formula: str, ids: Collection[str], names: Mapping[str, float], where: Where) -> None:
    """Refuse a formula that cannot be read, or that names a piece which is not one of these."""
    text, places = _with_names(formula, ids)
    if unknown := re.search(rf"([\w-]*){_PART}", text):
        raise where.error(
            f"{quoted(formula)}: no scenario places {unknown[1]!r}. {choices(unknown[1], sorted(ids))}"
        )
    _evaluated(formula, text, [1.0 + n * n / 7 for n in range(len(places))], names, where)


def place_value(formula: str, pieces: Mapping[str, Piece], names: Mapping[str, float]) -> float | None:
    """A formula's value in mm, or None if one of its pieces is not on the table."""
    text, places = _with_names(formula, [name for name, piece in pieces.items() if piece.present])
    if is_place_formula(text):
        return None
    ends = {name: (*pieces[name].pose.position[:2], pieces[name].bounds[5]) for name, _ in places}
    found = [ends[name][PLACE_PARTS.index(part)] for name, part in places]
    return round(_evaluated(formula, text, found, names, Where()), 4)


def _evaluated(
    formula: str, text: str, places: list[float], names: Mapping[str, float], where: Where
) -> float:
    own = {f"place_{n}": value for n, value in enumerate(places, 1)}
    try:
        return evaluate(text, {**names, **own}, where, unlisted=own)
    except InputError as error:
        raise InputError(str(error).replace(quoted(text), quoted(formula))) from None
