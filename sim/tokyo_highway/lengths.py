"""Units of length, and the one in which reports show lengths. Results and JSON are always in millimetres."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction

from .model.box import LENGTH_KEYS
from .model.errors import InputError, choices, quoted

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
REPORT_UNITS = ("mm", "cm", "in")
_FINEST_FRACTION = 64  # of an inch, as on a workshop's rule
_FRACTION_ERROR = 0.0005  # mm by which a length may differ from the fraction that is shown for it
_EXTRA_DECIMALS = {"mm": 0, "cm": 1, "in": 2}  # so that no unit shows a length more coarsely than mm
_report_unit: ContextVar[str] = ContextVar("report_unit", default="mm")


def is_length(key: str) -> bool:
    """Whether a key of a piece set, such as `road.width`, is a length."""
    return key in LENGTH_KEYS


@contextmanager
def units(unit: str) -> Iterator[None]:
    """Show the lengths in reports in "mm", "cm" or "in", within a `with` block.

    Run the job and print its result inside the block. The numbers in results and in JSON stay in millimetres,
    and so does a bare number in the input.
    """
    token = _report_unit.set(read_unit(unit))
    try:
        yield
    finally:
        _report_unit.reset(token)


def read_unit(typed: object) -> str:
    """Check the name of a unit for reports, and give its short form."""
    unit = str(typed).strip().lower()
    unit = "in" if unit in ("inch", "inches") else unit
    if unit not in REPORT_UNITS:
        raise InputError(f"units: {quoted(typed)} is not a unit for reports. {choices(unit, REPORT_UNITS)}")
    return unit


def report_unit() -> str:
    """The unit in which reports show lengths now."""
    return _report_unit.get()


def shown_length(mm: float, digits: int | None = 1) -> str:
    """A length with its unit, for a report. `digits` is the number of decimals that it has in millimetres.

    With None it has as many as it needs, which suits a size that the user typed.

    >>> with units("in"):
    ...     shown_length(57.15), shown_length(12), shown_length(12, None)
    ('2 1/4 in', '0.472 in', '0.4724 in')
    """
    return f"{shown_number(mm, digits)} {report_unit()}"


def shown_number(mm: float, digits: int | None = 1) -> str:
    """As `shown_length`, without the unit, for a table whose heading names it."""
    unit = report_unit()
    if unit == "in" and (fraction := _inch_fraction(mm)):
        return fraction
    if digits is None:
        return decimal_number(mm)
    return f"{mm / MM_PER_UNIT[unit]:.{digits + _EXTRA_DECIMALS[unit]}f}"


def decimal_number(mm: float) -> str:
    """A length in the unit of reports, never as a fraction, which a spreadsheet would read as a date."""
    value = mm / MM_PER_UNIT[report_unit()]
    return f"{round(value, 4) if report_unit() == 'in' else value:g}"


def _inch_fraction(mm: float) -> str | None:
    """The length as a workshop writes it, such as "2 1/4", or None if it is no such fraction of an inch."""
    if not math.isfinite(mm):
        return None
    inches = Fraction(round(abs(mm) / MM_PER_UNIT["in"] * _FINEST_FRACTION), _FINEST_FRACTION)
    if abs(inches * MM_PER_UNIT["in"] - abs(mm)) > _FRACTION_ERROR:
        return None
    whole, part = divmod(inches, 1)
    return ("-" if mm < 0 and inches else "") + (" ".join(str(n) for n in (whole, part) if n) or "0")
