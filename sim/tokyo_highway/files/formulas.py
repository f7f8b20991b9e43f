"""Evaluate formulas such as "road.long / 2 - 1/4 in". They are parsed, and never run as code.

A length with a unit is converted to millimetres. A fraction before a unit is one number, so "1/2 in" is
half an inch, and both "2 1/4 in" and "2-1/4 in" are two and a quarter inches. A length in two units is
their sum, as in "1 ft 3 in", "1 ft-3 in" and "1 m 20 cm".
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from ..lengths import MM_PER_UNIT, is_length
from ..model import limits
from ..model.errors import InputError, Where, choices, quoted

Measure = Literal["length", "other", "either"]  # what a formula must give

NAME = r"[^\W\d]\w*"
_SPELLINGS = {
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "m": r"m|met(?:er|re)s?",
    "in": r"inch(?:es)?|in\.?",
    "ft": r"ft\.?|foot|feet",
}
_INCH_MARK = r"""(?:["“”\u2033\uff02]|['‘’\u2032\u00b4]{2})"""
_UNIT = rf"(?:(?i:{'|'.join(_SPELLINGS.values())})(?![\w.])|{_INCH_MARK})"
_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_FRACTION_SIGN = "[¼-¾⅐-⅞]"
# Straight after a slash, as in "road.long/2-1/4 in", a number is a divisor and the hyphen is a minus.
_LENGTH = re.compile(
    r"(?:(?<!/)(?P<whole>[1-9][0-9]*)(?:\s+|-)(?=[0-9]+\s*/)|(?P<before_sign>[0-9]+)[\s-]?"
    rf"(?={_FRACTION_SIGN}))?"
    rf"(?:(?P<sign>{_FRACTION_SIGN})|(?P<top>{_NUMBER})(?:\s*/\s*(?P<bottom>{_NUMBER}))?)\s*(?P<unit>{_UNIT})"
)
_UNNAMED_LENGTH = re.sub(r"\?P<\w+>", "?:", _LENGTH.pattern)
_AMOUNT = _UNNAMED_LENGTH.removesuffix(f"(?:{_UNIT})")
_FOOT_MARK = r"['‘’\u2032\u00b4]"


def _in_two_units(large: str, *small: str) -> str:
    """The pattern of a whole number of a large unit, and then a length in one of the small ones."""
    spellings = "|".join(_SPELLINGS[unit] for unit in small)
    mark = f"|{_INCH_MARK}" if "in" in small else ""
    return rf"([0-9]+)\s*(?i:{large})({_AMOUNT}(?:(?i:{spellings})(?![\w.]){mark}))"


# For each large unit. After ft, a hyphen joins the two parts, and between spaces it is a minus.
_TWO_UNITS = {
    "ft": _in_two_units(rf"(?:{_SPELLINGS['ft']})(?:-|\s*)|{_FOOT_MARK}\s*(?:-\s*)?", "in"),
    "m": _in_two_units(rf"(?:{_SPELLINGS['m']})\s*", "cm", "mm"),
    "cm": _in_two_units(rf"(?:{_SPELLINGS['cm']})\s*", "mm"),
}
_UNNAMED_TWO_UNITS = re.sub(r"\((?!\?)", "(?:", "|".join(_TWO_UNITS.values()))
_FEET_AND_BARE_NUMBER = re.compile(rf"[0-9]\s*(?i:{_SPELLINGS['ft']})-[0-9][0-9./ ]*$")
_FEET_AND_LOPSIDED_HYPHEN = re.compile(
    rf"[0-9]\s*(?i:{_SPELLINGS['ft']})(?:\s+-|-\s+){_AMOUNT}(?:(?i:{_SPELLINGS['in']})(?!\w)|{_INCH_MARK})"
)
_TOKEN = re.compile(rf"{_UNNAMED_TWO_UNITS}|{_UNNAMED_LENGTH}|{_NUMBER}|{NAME}(?:\.{NAME})*|{_INCH_MARK}|\S")
_WORD = re.compile(rf"(?:{_UNNAMED_LENGTH}|{_NUMBER}|{NAME}|\S)+")
_HYPHENATED = re.compile(r"(?<=[0-9¼-¾⅐-⅞])-(inch|in)\b", re.IGNORECASE)
_AS_TYPED = str.maketrans({"−": "-", "–": "-", "\u2010": "-", "\u2011": "-", "×": "*", "\u2044": "/"})
_AS_TYPED |= {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F) if not chr(code).isalpha()}  # full width
_EXAMPLES = 'A length is in millimetres unless it has a unit, as in "2 1/4 in" or "1.5 cm".'


def names_in(formula: str) -> list[str]:
    """The keys and parameters that a formula uses, the parameters without their `params.`."""
    tokens = _TOKEN.findall(formula[: limits.TEXT].translate(_AS_TYPED))
    return [token.removeprefix("params.") for token in tokens if re.fullmatch(rf"{NAME}(\.{NAME})*", token)]


def has_unit(formula: str) -> bool:
    """Whether a formula holds a number with a unit of length."""
    return bool(_LENGTH.search(_HYPHENATED.sub(r" \1", formula[: limits.TEXT].translate(_AS_TYPED))))


def words_in(text: str) -> list[str]:
    """Split a text at its spaces, except those inside a length.

    >>> words_in("tall -1 1/2 in 20")
    ['tall', '-1 1/2 in', '20']
    """
    return [text[found.start() : found.end()] for found in _WORD.finditer(text.translate(_AS_TYPED))]


def evaluate(
    formula: str,
    names: Mapping[str, float],
    where: Where,
    measure: Measure = "either",
    unlisted: Collection[str] = (),
) -> float:
    """The value of a formula with + - * /, brackets, numbers, lengths and these `names`.

    The message about an unknown name leaves out the `unlisted` ones.
    """
    if len(formula) > limits.TEXT:
        raise where.error(f"a formula may have {limits.TEXT} characters; this has {len(formula):,}.")
    return _Parser(formula, names, where, measure, unlisted).result()


class _Quantity(NamedTuple):
    value: float
    power: int | None  # 0 for a plain number, 1 for a length, 2 for an area; None if a parameter hides it


class _Parser:
    """Evaluates one formula by recursive descent."""

    def __init__(
        self,
        formula: str,
        names: Mapping[str, float],
        where: Where,
        measure: Measure,
        unlisted: Collection[str],
    ) -> None:
        self.formula, self.names, self.where, self.measure = formula, names, where, measure
        # Shops write "1/2-inch". If a parameter has that name, the hyphen is a minus.
        text = _HYPHENATED.sub(lambda m: m[0] if m[1] in names else f" {m[1]}", formula.translate(_AS_TYPED))
        self.tokens = [*_TOKEN.findall(text), ""][::-1]
        self.unlisted, self.has_unit = unlisted, False
        if _FEET_AND_BARE_NUMBER.search(text):
            raise self._error(
                'may mean feet and inches. Give both units, as in "2 ft 6 in" or "2 ft - 6 mm".'
            )
        if _FEET_AND_LOPSIDED_HYPHEN.search(text):
            raise self._error(
                'may be a sum or a difference. Write "2 ft 6 in" to add, or "2 ft - 6 in" to subtract.'
            )

    def result(self) -> float:
        value, power = self._total(0)
        if self.tokens[-1]:
            raise self._out_of_place(self.tokens[-1])
        if self.has_unit and power not in ((1, None) if self.measure == "length" else (0, 1, None)):
            raise self._error(
                "multiplies or divides by a length, so its result is no length. A unit belongs to the number "
                'or the bracket before it, as in "(1 + 3/4) in / 2".'
            )
        return value

    def _total(self, depth: int) -> _Quantity:
        value, power = self._product(depth)
        while self.tokens[-1] in ("+", "-"):
            operator, other = self.tokens.pop(), self._product(depth)
            value += other.value if operator == "+" else -other.value
            # A plain number that is added to a length counts as millimetres.
            power = power or other.power or (None if None in (power, other.power) else 0)
        return _Quantity(value, power)

    def _product(self, depth: int) -> _Quantity:
        value, power = self._factor(depth)
        while self.tokens[-1] in ("*", "/"):
            times, other = self.tokens.pop() == "*", self._factor(depth)
            value = value * other.value if times else self._divided(value, other.value)
            power = (
                None if power is None or other.power is None else power + other.power * (1 if times else -1)
            )
        return _Quantity(value, power)

    def _factor(self, depth: int) -> _Quantity:
        if depth > 2 * limits.NESTING:
            raise self._error(f"is nested more than {2 * limits.NESTING} deep.")
        token = self.tokens.pop()
        if token in ("+", "-"):
            value, power = self._factor(depth + 1)
            return _Quantity(value if token == "+" else -value, power)
        if token == "(":
            inner = self._total(depth + 1)
            if (closing := self.tokens.pop()) != ")":
                raise self._out_of_place(closing)
            if not inner.power and re.fullmatch(_UNIT, self.tokens[-1]):
                return self._in_mm(inner.value, self.tokens.pop())
            return inner
        if re.fullmatch(_NUMBER, token):
            return _Quantity(float(token), 0)
        if length := _LENGTH.fullmatch(token):
            return self._length(length)
        for unit, pattern in _TWO_UNITS.items():
            if parts := re.fullmatch(pattern, token):
                return self._sum_of_units(float(parts[1]), unit, parts[2])
        if not re.match(NAME, token) or re.match(_FRACTION_SIGN, token):
            raise self._out_of_place(token)
        name = token.removeprefix("params.")
        if name not in self.names or (name != token and "." in name):
            valid = (known for known in self.names if known not in self.unlisted)
            raise self._error(f"uses the unknown name {quoted(token)}. {choices(name, valid)}")
        return _Quantity(self.names[name], int(is_length(name)) if "." in name else None)

    def _sum_of_units(self, whole: float, unit: str, rest: str) -> _Quantity:
        parts = _LENGTH.fullmatch(rest)
        assert parts
        large, small = self._in_mm(whole, unit).value, self._length(parts).value
        if small >= MM_PER_UNIT[unit]:
            raise self._error(
                f"has {rest!r}, which is 1 {unit} or more, after {whole:g} {unit}. "
                "To add or subtract them, write + or - between spaces."
            )
        return _Quantity(float(f"{large + small:.15g}"), 1)

    def _length(self, parts: re.Match[str]) -> _Quantity:
        if parts["sign"]:
            number = unicodedata.numeric(parts["sign"])
        else:
            number = self._divided(float(parts["top"]), float(parts["bottom"] or 1))
        whole = parts["whole"] or parts["before_sign"]
        if whole and number >= 1:
            raise self._error(f"has a fraction of 1 or more after the whole number {whole}. {_EXAMPLES}")
        return self._in_mm(float(whole or 0) + number, parts["unit"])

    def _in_mm(self, number: float, spelling: str) -> _Quantity:
        if self.measure == "other":
            raise self._error(f"has the unit of length {spelling!r}, but this value is not a length.")
        units = (unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, spelling, re.IGNORECASE))
        factor = MM_PER_UNIT[next(units, "in")]
        self.has_unit = True
        # Fifteen digits drop the error of the conversion, so that 3/8 in is exactly 9.525.
        return _Quantity(number if factor == 1 else float(f"{number * factor:.15g}"), 1)

    def _divided(self, top: float, bottom: float) -> float:
        if bottom == 0:
            raise self._error("divides by zero.")
        return top / bottom

    def _error(self, problem: str) -> InputError:
        return self.where.error(f"{quoted(self.formula)} {problem}")

    def _out_of_place(self, token: str) -> InputError:
        if token == ",":
            return self._error("has a comma. Write decimals with a point, as in 0.5.")
        found = f"{token!r} is out of place" if token else "it ends too soon"
        hint = "" if self.measure == "other" else f" {_EXAMPLES}"
        if hint and re.fullmatch("['‘’`\u2032\u00b4]", token):
            hint += " For a single mark, write in or ft."
        valid = "A formula has numbers, names, + - * / and brackets."
        return self._error(f"is not a number or a formula: {found}. {valid}{hint}")
