"""The `[setup]` table of a game record, which places the boxed edition's entrances and buildings."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from ..model import limits
from ..model.box import BUILDING_SIZE, Box
from ..model.editions import PLAYERS
from ..model.errors import Where
from ..model.frozen import FrozenMap
from ..model.game_setup import Building, Entrance, GameSetup, Layout, Options
from ..model.space import Vec
from ..rules.setups import setup_for, usual_entrances
from . import values
from .tables import Schema, Table, list_schema, number, reference, table_schema, vector
from .values import Numbers


class EntranceTable(Table):
    """Where a player begins."""

    at: Annotated[tuple[float, float] | None, vector("The first disc.", "xy", limits.OFFSET, "mm")] = None
    toward: Annotated[
        float | None,
        number("From that disc to the entrance's low end, anticlockwise from +x.", limits.ANGLE, "degrees"),
    ] = None


class BuildingTable(Table):
    """An obstacle on the table."""

    at: Annotated[
        tuple[float, float],
        vector("Its centre.", "xy", limits.OFFSET, "mm", if_missing="a building needs at = [x, y]."),
    ]
    size: Annotated[Vec, vector("Its size.", ("length", "width", "height"), limits.DIMENSION, "mm")] = (
        BUILDING_SIZE
    )
    rotate: Annotated[float, number("Turn it anticlockwise.", limits.ANGLE, "degrees")] = 0.0


LAYOUT_SCHEMA: Schema = table_schema(
    {
        **dict.fromkeys(PLAYERS, reference(EntranceTable.__name__)),
        "buildings": list_schema(reference(BuildingTable.__name__), limits.BUILDINGS[1]),
    }
)


def read_setup(
    rules: Options, box: Box, typed: Mapping[str, Any], where: Where, numbers: Numbers
) -> GameSetup:
    """The players and pieces of a game with these rules, this piece set and this `[setup]` table."""
    players, numbers = PLAYERS[: rules["players"]], replace(numbers, scale=box.scale)
    if typed and box.has_board:
        raise where.error('only the boxed edition has a set-up to choose. Add edition = "boxed" to [rules].')
    values.table(typed, where, (*players, "buildings"))
    usual, entrances = usual_entrances(len(players), box), {}
    for player in (player for player in players if player in typed):
        given = EntranceTable.read(typed[player], where.at(player), numbers)
        x, y = given.at or usual[player].at
        outward = math.degrees(math.atan2(y, x)) if x or y else usual[player].toward
        entrances[player] = Entrance((x, y), outward if given.toward is None else given.toward)
    here = where.at("buildings")
    listed = values.items(typed.get("buildings", ()), here, limits.BUILDINGS[1], "buildings")
    if len(listed) > box["box.buildings"]:
        raise here.error(
            f"a game for {len(players)} has {box['box.buildings']:g} buildings, "
            f"and this lists {len(listed)}. For more, set box.buildings in [pieces]."
        )
    tables = (BuildingTable.read(one, here.at(n), numbers) for n, one in enumerate(listed, 1))
    buildings = tuple(
        Building(one.at, one.size if "size" in one.model_fields_set else box.building_size, one.rotate)
        for one in tables
    )
    return setup_for(rules, box, Layout(FrozenMap(entrances), buildings))
