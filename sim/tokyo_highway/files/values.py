"""Check single values from files, Python calls and web requests, and raise `InputError` for wrong ones."""

from __future__ import annotations

import math
import numbers
import os
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

from ..model import limits
from ..model.errors import Where, choices, quoted
from ..model.frozen import FrozenMap
from .formulas import Measure, evaluate

Word = TypeVar("Word", bound=str)

ANY_NUMBER = (-1e9, 1e9)  # the bounds of a value that may measure anything, such as a parameter
SCALE_POWERS = {"mm": 1, "g": 3, "g·mm²": 5}  # how a value with this unit grows with `scale`
_BARE_NUMBERS = ' Lengths are in millimetres, not metres or inches, unless they have a unit, as in "1/2 in".'
_UNITS = {"g": "g", "s": "s", "degrees": "°|deg|degrees?", "mm/s": "mm/s", "Hz": "hz"}


def plain(value: Any, where: Where, depth: int = 0) -> Any:
    """A frozen copy made only of what a file can hold. NumPy values, fractions and paths are converted."""
    if depth > limits.NESTING:
        raise where.error(f"lists and tables are nested more than {limits.NESTING} deep.")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return FrozenMap({str(key): plain(item, where, depth + 1) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return tuple(plain(item, where, depth + 1) for item in value)
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, int):
        return _as_float(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _as_float(number: numbers.Real | Decimal) -> float:
    """A number that no float can hold becomes infinity or NaN, which every range check refuses."""
    try:
        return float(number)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


def table(value: Any, where: Where, keys: Collection[str] | None = None) -> Mapping[str, Any]:
    """Check that a value is a table, and that it has no keys other than `keys`."""
    if not isinstance(value, Mapping):
        raise where.error(f"this must be a table, like {{ key = value }}, not {shown(value)}.")
    for key in value:
        if keys is not None and key not in keys:
            raise where.error(f"unknown key {quoted(key)}. {choices(key, keys)}")
    return value


def items(value: Any, where: Where, most: int, what: str) -> Sequence[Any]:
    """Check that a value is a list of at most `most` items. `what` names them in messages."""
    if not isinstance(value, list | tuple):
        raise where.error(f"this must be a list of {what} in [ ], not {shown(value)}.")
    if len(value) > most:
        raise where.error(f"there are {len(value):,} {what}; the limit is {most:,}.")
    return value


def text(value: Any, where: Where) -> str:
    """Read a text. A number is taken as the text that spells it."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise where.error(f"this must be text in quotes, not {shown(value)}.")
    found = value if isinstance(value, str) else quoted(value)
    if len(found) > limits.TEXT:
        raise where.error(f"this has {len(found):,} characters; the limit is {limits.TEXT}.")
    if any(unicodedata.category(letter) == "Cs" for letter in found):
        raise where.error(f"{quoted(found)} holds half of a character.")
    return found


def name(value: Any, where: Where) -> str:
    """Read a piece's id. Letter case counts, and extra spaces are dropped."""
    found = unicodedata.normalize("NFC", " ".join(text(value, where).split()))
    letters = re.sub(r"(?<=.)[\u200c\u200d](?=.)", "", found)  # Persian and emoji are spelled with joiners
    if not 0 < len(found) <= limits.ID or not letters.isprintable():
        raise where.error(f"an id has 1 to {limits.ID} printable characters, not {quoted(value)}.")
    return found


def word(value: Any, where: Where, valid: Collection[Word]) -> Word:
    """Read one of the `valid` words, in any letter case, and also in a Japanese keyboard's full width."""
    typed = unicodedata.normalize("NFKC", value).strip().lower() if isinstance(value, str) else value
    for option in valid:
        if option == typed:
            return option
    raise where.error(f"{shown(value)} is not valid here. {choices(value, valid)}")


def whole(value: Any, where: Where, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise where.error(f"{shown(value)} is not a whole number from {least:,} to {most:,}.")
    return int(value)


def seed(value: Any) -> int:
    """Read a job's `seed`."""
    return whole(value, Where(("seed",)), 0, 2**63)


def jobs(value: Any) -> int:
    """Read a job's number of processes, which by default is one."""
    return 1 if value is None else whole(value, Where(("jobs",)), 1, limits.JOBS)


def flag(value: Any, where: Where) -> bool:
    """Read true or false, which may stand in quotes."""
    value = plain(value, where)
    return value if isinstance(value, bool) else word(value, where, ("true", "false")) == "true"


def shown(value: Any) -> str:
    """Describe a value for an error message, in the terms of TOML and JSON."""
    if isinstance(value, Mapping):
        return "a table"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    return "null" if value is None else quoted(value)


@dataclass(frozen=True)
class Numbers:
    """Reads numbers, which may be formulas over these names. Messages leave out those that are `unlisted`.

    Each length that it reads is multiplied by `scale`, and a mass as that of a body so much larger.
    """

    names: Mapping[str, float] = field(default_factory=dict)
    unlisted: frozenset[str] = frozenset()
    scale: float = 1.0

    def one(self, value: Any, where: Where, bounds: tuple[float, float], unit: str = "") -> float:
        """Read a number or a formula, and check that it lies within `bounds`.

        If `unit` is "mm", or `bounds` is `ANY_NUMBER`, it may have units of length, as in "1/2 in".
        """
        if isinstance(value, str):
            measure: Measure = "length" if unit == "mm" else "either" if bounds == ANY_NUMBER else "other"
            found = evaluate(without_unit(value, unit), self.names, where, measure, self.unlisted)
        elif isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
            found = _as_float(value)
        else:
            raise where.error(f"this must be a number, or a formula in quotes, not {shown(value)}.")
        (low, high), factor = bounds, self.scale ** SCALE_POWERS.get(unit, 0)
        found *= factor
        if not low <= found <= high:
            typed = quoted(value) if factor == 1 else f"at a scale of {self.scale:g}, {quoted(value)}"
            said = f"{typed} gives {found:g}, which" if isinstance(value, str) or factor != 1 else typed
            hint = _BARE_NUMBERS if unit == "mm" and 0 < found < low else ""
            raise where.error(
                f"{said} is not between {low:,g} and {high:,g}{' ' + unit if unit else ''}.{hint}"
            )
        return found

    def several(
        self, value: Any, where: Where, parts: Sequence[str], bounds: tuple[float, float], unit: str = ""
    ) -> tuple[Any, ...]:
        """Read a list with one number for each of `parts`, such as [x, y]."""
        if not isinstance(value, list | tuple) or len(value) != len(parts):
            too_many = isinstance(value, list | tuple) and len(value) > len(parts)
            hint = " Write decimals with a point: 0.5." if too_many else ""
            raise where.error(f"this must be [{', '.join(parts)}], not {shown(value)}.{hint}")
        return tuple(
            self.one(item, where.at(part), bounds, unit) for item, part in zip(value, parts, strict=True)
        )


def without_unit(value: str, unit: str) -> str:
    """Remove the expected unit from a number, as in "12 g". The formula reads units of length."""
    if unit not in _UNITS or len(value) > limits.TEXT:
        return value
    found = re.fullmatch(rf"([-−+\d.\s]*\d)\s*(?:{_UNITS[unit]})\s*", value, re.IGNORECASE)
    return found[1] if found else value
