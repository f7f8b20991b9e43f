"""The errors that the library raises, and helpers for wording their messages."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

# Control characters, halves of characters, non-characters, and the marks that reorder the rest of a line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_MOST_LISTED = 45

# How a job on one file can end. Each is also an exit status of the command.
OK, FAILED, BAD_INPUT, NO_VERDICT = 0, 1, 2, 3


class InputError(ValueError):
    """A file, a value or an option is wrong. The message says where, and what would be valid."""


class IllegalMove(Exception):
    """A step breaks a rule of the game. `rule` is its id in docs/rules.md. Nothing has changed."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(rule, message)
        self.rule = rule
        self.message = message

    def __str__(self) -> str:
        return f"{self.rule}: {self.message}"


class SimulationError(RuntimeError):
    """The simulation became unstable or never came to rest, so there is no verdict.

    `result` holds what was known before the step that failed, where a job has that to give.
    """

    result: Any = None


class ExecutorError(SimulationError):
    """The cluster, the worker processes or the machine failed. This says nothing about the pieces."""


@dataclass(frozen=True)
class Where:
    """A place in the user's input, such as `tower.toml: step 3: size`."""

    parts: tuple[str, ...] = ()

    def at(self, part: object) -> Where:
        return Where((*self.parts, str(part)))

    def error(self, message: str) -> InputError:
        return InputError(self.says(message))

    def says(self, message: object) -> str:
        return ": ".join((*self.parts, str(message)))


def printable(text: str) -> str:
    """Replace the control characters in a user's text, so that it is safe to print on a terminal."""
    return _UNSAFE.sub("?", re.sub(r"\s", " ", text))


def quoted(value: object) -> str:
    """Format a user's value for an error message: shortened, and with control characters escaped."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of over 60 digits"
    text = repr(value)
    return text if len(text) <= 70 else text[:67] + "..."


def choices(word: object, valid: Iterable[str]) -> str:
    """The end of a message about a wrong word: the one that it may be a typo of, and the valid ones."""
    words = list(valid)
    if not words:
        return "There is none at this point."
    typed = unicodedata.normalize("NFKC", str(word)[:100]).lower()
    likeness, nearest = max(((_likeness(typed, w.lower()), w) for w in words), key=lambda pair: pair[0])
    hint = f"Did you mean {nearest!r}? " if likeness else ""
    return f"{hint}Valid: {', '.join(words[:_MOST_LISTED])}{', ...' if len(words) > _MOST_LISTED else ''}."


def _likeness(typed: str, valid: str) -> float:
    """From 0 to 1, and 0 unless `typed` may be a typo of `valid`.

    Names are compared part by part, because a shared "pillar.", "--" or ".toml" does not make two alike.
    """
    ours, theirs = (re.findall(r"[^-_./\\\s]+", name) for name in (typed, valid))
    if len(ours) == len(theirs):
        alike = all(map(_is_typo, ours, theirs))
    else:  # a part is left out, as in "out" for "params.out", or a separator is
        fewer, more = sorted((ours, theirs), key=len)
        alike = fewer in (more[: len(fewer)], more[-len(fewer) :]) or _ratio(typed, valid) >= 0.85
    return _ratio(typed, valid) if ours and alike else 0.0


def _is_typo(typed: str, valid: str) -> bool:
    """Whether a word is cut short, has its letters in another order, or has few wrong ones."""
    if (len(typed) > 1 and valid.startswith(typed)) or sorted(typed) == sorted(valid):
        return True
    return _ratio(typed, valid) >= (0.66 if len(typed) == len(valid) == 3 else 0.75)


def _ratio(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, a, b).ratio()
