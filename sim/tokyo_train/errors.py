"""The error for bad input, and a check that raises it."""

from __future__ import annotations

import difflib
from collections.abc import Collection


class InputError(ValueError):
    """A seating, a word or a number is wrong. The message names it, and what would be valid."""


def one_of(typed: object, valid: Collection[str], what: str) -> str:
    """Return the valid word that matches in any letter case, or raise `InputError`."""
    word = str(typed).strip().lower()
    if word in valid:
        return word
    typos = difflib.get_close_matches(word[:40], valid, n=1, cutoff=0.75)
    hint = "".join(f"Did you mean {near!r}? " for near in typos)
    raise InputError(f"{str(typed)[:40]!r} is not a {what}. {hint}Valid: {', '.join(valid)}.")
