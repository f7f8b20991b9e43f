"""Refuse decimal commas in a list of numbers, where TOML and JSON would read 18,5 as 18 and 5.

Only lists of any length need this, since a list such as [x, y] is refused for its length. The text is
searched, because the spaces that tell the two kinds of comma apart are lost in parsing.
"""

from __future__ import annotations

import re

from ..model.errors import Where, quoted

# Strings and comments are matched too, so that a list inside one is passed over.
_LISTS = re.compile(
    r"""["']?\b(?P<key>tilt|choices|cars)["']?\s*[=:]\s*\[(?P<items>(?:[-\d\s,.]|#.*+)*+)\]"""
    r"""|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|#.*"""
)


def refuse_decimal_commas(text: str, where: Where) -> None:
    """Raise `InputError` for the first list in a file's text that may have decimal commas."""
    for found in _LISTS.finditer(text):
        items = " ".join(re.sub("#.*", "", found["items"] or "").split()).rstrip(", ")
        if items and may_have_decimal_commas(found["key"], items):
            meant = re.sub(r"(\d+),(\d+)(?:, ?| )?", r"\1.\2, ", items).rstrip(", ")
            line = text.count("\n", 0, found.start()) + 1
            raise (
                where.at(f"line {line}")
                .at(found["key"])
                .error(
                    f"{quoted(f'[{items}]')} seems to have decimal commas. Write a point, as in "
                    f"{quoted(f'[{meant}]')}. If these are whole numbers, put a space after each comma."
                )
            )


def may_have_decimal_commas(key: str, items: str) -> bool:
    """Whether the items of a list, as typed, have commas both within numbers and between them."""
    if key == "tilt" and re.fullmatch(r"\d+,\d(,\d+,\d)*", items):  # a phone's level shows tenths
        return True
    numbers = re.split(" ?, ", items)
    if len(numbers) < 2 or not all(re.fullmatch(r"-?\d+(,\d+)?", number) for number in numbers):
        return False
    return all("," in number for number in numbers) or any(number[-2:-1] == "," for number in numbers)
