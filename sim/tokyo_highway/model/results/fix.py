"""The result of `fix`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..json_result import JsonResult
from ..position import Position

Steps = tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class Change(JsonResult):
    """One piece that is shifted, or one that is added as a counterweight."""

    kind: Literal["shift", "counterweight"]
    piece: str
    step: int  # the one that is changed or added
    mm: float | None = None  # of a shift
    toward: float | None = None
    size: str | None = None  # of a counterweight, such as "tall pillar"
    grams: float | None = None
    on: str | None = None
    along: float | None = None
    across: float | None = None
    held: str | None = None  # the piece that the hand must hold meanwhile

    _json_omit_none = True


@dataclass(frozen=True)
class Fix(JsonResult):
    """Changes with which a scenario stands. `kind` and `piece` are those of the first."""

    changes: tuple[Change, ...]  # more than one only if no single change was found
    words: str
    margin: float
    steps: Steps  # of the whole mended scenario
    end: Position = field(repr=False, compare=False)

    _json_keys = ("kind", "piece", "words", "margin", "changes", "steps")

    @property
    def kind(self) -> str:
        return self.changes[0].kind

    @property
    def piece(self) -> str:
        return self.changes[0].piece


@dataclass(frozen=True)
class FixData(JsonResult):
    """The fields of a `FixResult`."""

    title: str
    verdict: str  # as it was given
    margin: float  # likewise
    wanted: float  # the margin that a fix must have
    needed: bool
    fixes: tuple[Fix, ...]  # the smallest first
    tried: tuple[str, ...]  # the pieces whose changes were tried
    warnings: tuple[str, ...]
