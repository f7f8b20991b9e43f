"""The position before the first turn of the pegboard edition."""

from __future__ import annotations

import string
from dataclasses import replace

from ...geometry import gaps
from ...geometry.seats import seated
from ...lengths import shown_length
from ...model.actions import Place
from ...model.box import Box
from ...model.errors import InputError
from ...model.game_setup import GameSetup
from ...model.position import Piece, Position
from ..positions import with_pieces

FIRST_STARTER_HOLE, LAST_STARTER_HOLE = 3, 6


def opening_position(setup: GameSetup, box: Box) -> Position:
    """Each player has a starter road with one car on it. The other cars are in hand, beside the board."""
    if box["board.holes"] < LAST_STARTER_HOLE:
        raise InputError(
            f"board.holes: the starter roads need holes {FIRST_STARTER_HOLE} and {LAST_STARTER_HOLE}, "
            f"and a row has {box['board.holes']:g}."
        )
    rows = string.ascii_uppercase[: round(box["board.rows"])]
    if len(rows) < 2:
        raise InputError(
            f"board.rows: each of the 2 starter roads needs a row of holes, and the board has {len(rows)}."
        )
    if not any(setup.stock["road"].values()):
        raise InputError("box.road.short and box.road.long are both 0, and a game needs a road to build.")
    if box.play_in_hole(box.pillar(box["pillar.short"])) < 0:
        raise InputError(
            f"board.hole_diameter: the starter pillars are {shown_length(box['pillar.diameter'], None)} "
            f"thick, and do not fit in holes that are {shown_length(box['board.hole_diameter'], None)} wide."
        )
    position = Position(box, down=setup.down)
    for player, (first, last, side) in zip(setup.players, _starter_holes(box, rows), strict=False):
        road, short = f"{player}-start", box.pillar(box["pillar.short"])
        reach = 2 * box["car.width"]
        beside = (side[0] * (box["board.length"] / 2 + reach), side[1] * (box["board.width"] / 2 + reach))
        first_car, *spare_cars = setup.cars[player]
        for place in (
            Place(f"{road}-a", short, "short", hole=first),
            Place(f"{road}-b", short, "short", hole=last),
            Place(road, box.road(box["road.long"]), "long", on=(f"{road}-a", f"{road}-b"), fixed=True),
            Place(first_car, box.car(), on=(road,)),
            *(Place(car, box.car(), at=beside) for car in spare_cars),
        ):
            piece = replace(seated(position, place), owner=player, carriers=place.on)
            if place.kind == "car":
                piece = replace(piece, road=road) if place.on else replace(piece, state="in-hand")
            if player in setup.players[2:] and piece.present:
                _check_clear(position, piece)
            position = with_pieces(position, piece)
    return position


def _starter_holes(box: Box, rows: str) -> list[tuple[str, str, tuple[int, int]]]:
    """For each seat: the two holes of its starter road, and its side of the board.

    Red and blue have the first and the last row. Green and white join the middle rows at their two ends.
    """
    upper, lower = rows[len(rows) // 2 - 1], rows[len(rows) // 2]
    last = round(box["board.holes"])
    return [
        (f"{rows[0]}{FIRST_STARTER_HOLE}", f"{rows[0]}{LAST_STARTER_HOLE}", (0, 1)),
        (f"{rows[-1]}{FIRST_STARTER_HOLE}", f"{rows[-1]}{LAST_STARTER_HOLE}", (0, -1)),
        (f"{upper}1", f"{lower}1", (-1, 0)),
        (f"{upper}{last}", f"{lower}{last}", (1, 0)),
    ]


def _check_clear(position: Position, piece: Piece) -> None:
    """Refuse a board on which a third or a fourth player's starter pieces would touch another's."""
    others = (other for other in position.pieces.values() if other.present and other.owner != piece.owner)
    for other, _ in gaps.touching(piece, others):
        raise InputError(
            f"players: the board is too small for {piece.owner}, since {piece.id} would touch {other.id}. "
            "Make board.holes or board.hole_spacing greater."
        )
