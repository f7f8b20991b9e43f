"""The keys of a study file. `study_reader.py` reads those whose meaning depends on the study's other keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from ..model import limits
from ..model.editions import PLAYERS
from ..model.errors import Where
from ..model.limits import ROOM
from ..model.selfplay_stats import BOTS, GAME_ENGINES, STUDIED, UNSTEADINESS
from . import values
from .file_kinds import FileTable
from .place_formulas import PLACE_PARTS
from .tables import (
    HERE,
    TEXT,
    Bounds,
    Key,
    Schema,
    Table,
    by_type,
    first_that_applies,
    having,
    list_schema,
    map_schema,
    number,
    number_schema,
    one_or_list_schema,
    reference,
    table_schema,
    word,
)
from .values import ANY_NUMBER, Numbers

# The figures of a scenario, with the values that each can have.
FIGURES = {
    "margin": (0.0, 90.0),
    "odds": (0.0, 1.0),
    "slack": (0.0, limits.DIMENSION[1]),
    "room": ROOM,
    "as_built": (0.0, 90.0),
}
FIGURE_UNITS = {"margin": "degrees", "slack": "mm", "room": "mm", "height": "mm", "as_built": "degrees"}
MOST_FILES, MOST_KEYS, MOST_CHOICES = 100, 12, 100

_NUMBER = number_schema(ANY_NUMBER)
_RANGE = table_schema({"min": _NUMBER, "max": _NUMBER, "choices": list_schema(_NUMBER, MOST_CHOICES, 1)})
_AIMS = one_or_list_schema({"type": "string"}, 2)
_VARY = _RANGE
for _ in range(2):  # a dotted key, such as box.pillar.tall, is nested
    _VARY = first_that_applies([(having(*_RANGE["properties"]), _RANGE)], map_schema(_VARY))


def _requirements(figures: Mapping[str, Bounds]) -> Schema:
    ends = {name: number_schema(bounds) for name, bounds in figures.items()}
    bands = {name: by_type(end, object=table_schema({"min": end, "max": end})) for name, end in ends.items()}
    place = by_type(_NUMBER, object={})  # a formula of where pieces end, or the id before its dot
    table = table_schema({**bands, "expect": {"type": "boolean"}})
    dotted = {"type": "object", "propertyNames": {"enum": list(PLACE_PARTS)}}
    return {
        **table,
        "patternProperties": {rf"\.({'|'.join(PLACE_PARTS)})\b": place},
        "additionalProperties": dotted,
    }


def _bot_names(value: Any, numbers: Numbers) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else values.items(value, HERE, len(PLAYERS), "bots")
    return tuple(values.word(name, HERE, BOTS) for name in listed)


def check_bot_count(bots: Sequence[Any], players: int, where: Where) -> None:
    """Refuse a list of bots that has neither one for each seat nor one for all."""
    if len(bots) not in (1, players):
        hint = f", or set the rule option players = {len(bots)}" if bots else ""
        raise where.error(
            f"{len(bots)} bots are given for {players} players. Give one for each seat or one for all{hint}."
        )


class ScenarioEntry(Table):
    """A scenario with requirements of its own."""

    file: Annotated[
        Any,
        Key(
            "A path, or the name of an example.",
            TEXT,
            if_missing='an entry needs its file, as in { file = "ramp.toml", require = { margin = 3 } }.',
        ),
    ]
    require: Annotated[Any, Key("What this scenario must reach.", _requirements(FIGURES))] = None


class SelfplayTable(Table):
    """The games that bots play with each candidate piece set, or with each design."""

    games: Annotated[float, number("The number of games.", (2, 10_000))] = 20
    bots: Annotated[
        tuple[str, ...],
        Key(
            "The bot of each seat in turn, or one for all.",
            one_or_list_schema({"enum": list(BOTS)}, len(PLAYERS), 1),
            _bot_names,
        ),
    ] = ("careful",)
    red: Annotated[str | None, word("The bot that plays red, whatever bots says.", BOTS)] = None
    blue: Annotated[str | None, word("The bot that plays blue, whatever bots says.", BOTS)] = None
    unsteadiness: Annotated[float, number("The error of the bots' hands.", limits.UNSTEADINESS, "mm")] = (
        UNSTEADINESS
    )
    room: Annotated[float, number("The room for fingers that each move needs.", ROOM, "mm")] = 0.0
    rules: Annotated[Any, Key("The rule options.", reference("Rules"))] = None
    engine: Annotated[str, word("With plan, they play on their plan, where nothing falls.", GAME_ENGINES)] = (
        "auto"
    )


class StudyFile(FileTable):
    """A study: which dimensions to vary, what must hold, and what to aim for."""

    scenarios: Annotated[
        Any,
        Key(
            "The scenarios that each candidate is tried on: paths, or names of examples.",
            by_type(TEXT, array=list_schema(by_type(TEXT, object=reference("ScenarioEntry")), MOST_FILES)),
        ),
    ] = ()
    games: Annotated[
        Any, Key("Game records that must replay as written.", one_or_list_schema(TEXT, MOST_FILES))
    ] = ()
    vary: Annotated[
        Any,
        Key(
            "For each piece key, params.NAME or tolerance.NAME to vary: min and max, or choices.",
            map_schema(_VARY),
        ),
    ] = None
    minimize: Annotated[Any, Key("What to make small: wood, a varied key or a figure.", _AIMS)] = ()
    maximize: Annotated[
        Any,
        Key(
            "What to make large: a varied key, a figure, or a formula of ID.x, ID.y and ID.top.",
            _AIMS,
        ),
    ] = ()
    require: Annotated[
        Any, Key("For each figure: its least value, or min and max.", _requirements({**FIGURES, **STUDIED}))
    ] = None
    trials: Annotated[float, number("The number of builds behind each figure for odds.", (1, 10_000))] = 200
    evaluations: Annotated[float | None, number("The most candidates to try.", (20, 10_000))] = None
    target: Annotated[Any, Key("For a figure: the value to come nearest to.", map_schema(_NUMBER))] = None
    selfplay: Annotated[Any, Key("Let bots play with each candidate.", reference("SelfplayTable"))] = None
    tolerance: Annotated[Any, Key("Errors that replace each scenario's own.", reference("Tolerance"))] = None
