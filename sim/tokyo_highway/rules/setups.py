"""The players, pieces and set-up that follow from a game's rule options."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..model.actions import Place
from ..model.box import BUILDING, Box, Shape
from ..model.editions import DEFAULT_EDITION, EDITION_OPTIONS, EDITIONS, GREY, PLAYERS
from ..model.frozen import FrozenMap
from ..model.game_setup import Entrance, GameSetup, Layout, Options, Starter
from ..model.space import heading, scale

_PEGBOARD_STARTERS = {  # by what follows the player's name in the id
    "start-a": Starter("pillar", "short"),
    "start-b": Starter("pillar", "short"),
    "start": Starter("road", "long"),
}


def setup_for(options: Options, box: Box, layout: Layout | None = None) -> GameSetup:
    """The players and pieces of a game with these rule options, which `read_rules` has checked."""
    edition, players = options["edition"], PLAYERS[: options["players"]]
    numbers = range(1, round(box["box.cars"]) + 1)
    cars = FrozenMap({player: tuple(f"{player}-{n}" for n in numbers) for player in players})
    stock = {kind: FrozenMap({size: box.count(kind, size) for size in s}) for kind, s in box.sizes.items()}
    starters = {f"{player}-{end}": one for player in players for end, one in _PEGBOARD_STARTERS.items()}
    turn_order = players[players.index(options["first"]) :] + players[: players.index(options["first"])]
    return GameSetup(
        edition=edition,
        options=options,
        players=players,
        cars=cars,
        stock=FrozenMap(stock),
        starters=FrozenMap(starters if EDITIONS[edition].has_board else {}),
        reasons=EDITIONS[edition].reasons,
        set_up=()
        if EDITIONS[edition].has_board
        else tuple(_boxed_set_up(turn_order, box, layout or Layout())),
    )


def box_contents(box: Box, players: int = 2) -> dict[str, int]:
    """How many pillars, roads and cars a game needs in all, by names such as `pillar-short` and `car`."""
    defaults = {key: values[0] for key, values in EDITION_OPTIONS[box.edition].items()}
    return setup_for(FrozenMap({**defaults, "edition": box.edition, "players": players}), box).box_contents()


def usual_entrances(players: int, box: Box) -> dict[str, Entrance]:
    """The first discs at the corners of a regular polygon, a road's length apart. Entrances point outward."""
    radius = box["road.long"] / (2 * math.sin(math.pi / players))
    entrances = {}
    for seat, player in enumerate(PLAYERS[:players]):
        outward = (180 + 360 * seat / players) % 360
        x, y, _ = scale(heading(outward), radius)
        entrances[player] = Entrance((round(x, 6) + 0.0, round(y, 6) + 0.0), outward)
    return entrances


def _boxed_set_up(turn_order: tuple[str, ...], box: Box, layout: Layout) -> Iterator[Place]:
    """Each player's first disc, entrance road and car; then the buildings, in reverse turn order."""
    entrances = {**usual_entrances(len(turn_order), box), **layout.entrances}
    for player in turn_order:
        disc, road, (at, toward) = f"{player}-start", f"{player}-entrance", entrances[player]
        yield Place(disc, box.sized("pillar", GREY), GREY, at=at, owner=player)
        yield Place(road, box.sized("road", "long"), "long", on=(disc,), down=toward, owner=player)
        yield Place(f"{player}-1", box.car(), on=(road,), rotate=180.0, owner=player)
    for number, (at, size, rotate) in enumerate(layout.buildings, 1):
        owner = turn_order[-number % len(turn_order)]
        yield Place(f"building-{number}", Shape("block", size), BUILDING, at=at, rotate=rotate, owner=owner)


DEFAULT_SETUP = setup_for(
    FrozenMap({key: v[0] for key, v in EDITION_OPTIONS[DEFAULT_EDITION].items()}), Box()
)
