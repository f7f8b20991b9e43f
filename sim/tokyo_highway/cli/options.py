"""The options that several commands share, and helpers that declare one in a line."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import click

from ..model import limits
from ..model.errors import InputError, choices, quoted


def option(spelling: str, help: str, name: str | None = None, **settings: Any) -> click.Option:
    """Declare an option as `--help` shows it: "--html FILE" takes a value, and "--open" is a switch."""
    flag, _, metavar = spelling.partition(" ")
    settings |= {"metavar": metavar, "show_default": True} if metavar else {"is_flag": True}
    return click.Option([flag, name] if name else [flag], help=help, **settings)


def repeated(spelling: str, help: str) -> click.Option:
    return option(spelling, f"{help}; may be repeated", multiple=True)


def whole(least: int, most: int) -> Callable[[str | int], int]:
    """The type of an option that counts something. Thousands may be marked as the error marks them."""

    def read(typed: str | int) -> int:
        digits = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", str(typed).strip())
        if not re.fullmatch(r"\d{1,18}", digits) or not least <= int(digits) <= most:
            raise click.BadParameter(f"{quoted(typed)} is not a whole number from {least:,} to {most:,}")
        return int(digits)

    return read


def plot(what: str) -> list[click.Option]:
    return [
        option("--plot FILE", f"draw {what}, as PNG, SVG or PDF"),
        option("--open", "show the result in your browser"),
    ]


def tables(*names: str) -> list[click.Option]:
    """`--csv` and `--rows`, for a job whose result has these `tables`. The default table comes first."""

    def known(context: click.Context, parameter: click.Parameter, given: str | None) -> str | None:
        if given is not None and given not in names:
            raise InputError(f"--rows: there is no table {quoted(given)}. {choices(given, names)}")
        return given

    return [
        option("--csv FILE", "save a table for a spreadsheet"),
        option(
            "--rows NAME", f"the table to save: {', '.join(names)}  [default: {names[0]}]", callback=known
        ),
    ]


JSON = option("--json", "print one JSON document instead of the report")
UNITS = option("--units mm|cm|in", "the unit of lengths in the report; JSON is always in mm", default="mm")
UNTIL = option("--until TURN", "stop the game after this turn", type=whole(1, limits.STEPS))
FOLLOW_AND_FIT = [
    option("--follow", "where the simulation differs from the record, continue as the record says"),
    option("--fit MM", "shift typed positions by up to this much, so that the game goes as recorded"),
]
JOBS = option("--jobs N", "how many processes to use  [default: one per core]", type=whole(1, limits.JOBS))
ENGINE = option(
    "--engine auto|pybullet",
    "auto calculates from forces where it can; pybullet always simulates",
    default="auto",
)
TOLERANCE = repeated("--tolerance KEY=VALUE", "set a key of [tolerance], such as askew=1 or preset=hand-sawn")
PIECES = [
    option("--pieces FILE", "use the piece set in this file"),
    repeated("--set KEY=VALUE", 'change one key, such as params.gap=80 or "pillar.diameter=1/2 in"'),
]
SUITE = [
    click.Argument(["files"], metavar="FILE...", nargs=-1, required=True),
    *PIECES,
    option("--html FILE", "write a 3D replay, as one page that needs no network"),
    option("--gif FILE", "write an animation"),
    *plot("the pieces before and after"),
    JOBS,
    UNITS,
]
SEED = option("--seed S", "the seed of every random choice", type=int, default=0)
REPORT = option("--html FILE", "write a report to send, as one page that needs no network")
GAME_ENGINE = option(
    "--engine auto|plan", "plan plays on the bots' plan of the table, where nothing falls  [default: auto]"
)
CACHE = [
    option("--cache DIR", "save finished measurements here, so that an interrupted run can resume"),
    option("--no-cache", "neither use nor save finished measurements"),
]
WORKERS = [
    SEED,
    JOBS,
    option("--scheduler ADDRESS", "run on this Dask cluster"),
]
STUDY = [
    click.Argument(["file"], metavar="STUDY"),
    *PIECES,
    *WORKERS,
    REPORT,
    *plot("the piece sets that were tried"),
    *CACHE,
    UNITS,
]
