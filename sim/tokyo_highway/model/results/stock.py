"""The wood to buy for `export`, and how to saw it."""

from __future__ import annotations

from dataclasses import dataclass

from ..json_result import JsonResult


@dataclass(frozen=True)
class Bar(JsonResult):
    """One length of stock: how many of each piece to saw from it, and the mm that are left."""

    cuts: dict[str, int]
    left: float


@dataclass(frozen=True)
class Stock(JsonResult):
    """What to buy for one kind of piece. `section` is a diameter, or a strip's width and thickness."""

    kind: str
    section: tuple[float, ...]
    length: float
    count: int
    bars: tuple[Bar, ...]
