"""The position before the first turn of the boxed edition."""

from __future__ import annotations

import itertools
import math

from ...geometry import gaps
from ...geometry.from_above import apart, covered_by
from ...geometry.ground import ground_of
from ...geometry.seats import seated
from ...model.actions import Place
from ...model.box import Box
from ...model.editions import GREY
from ...model.errors import IllegalMove, InputError
from ...model.game import GameState, Link
from ...model.game_setup import GameSetup
from ...model.position import Position, pair_friction
from ...model.space import Z, degrees_between
from ..footprints import EXACT, describe_touch, mm
from ..positions import with_pieces

LEEWAY = 0.1  # the share of a road's length by which the first discs may be further apart or nearer
HAND = (0.0, -9000.0)  # where the cars in hand are kept, out of every picture


def opening_state(setup: GameSetup, box: Box) -> GameState:
    """Place what `setup.set_up` lists. Raises `IllegalMove` if that breaks a rule."""
    _check_box(box)
    position = Position(box, down=setup.down)
    for place in setup.set_up:
        piece = seated(position, place)
        standing = list(position.pieces.values())
        for other, _ in gaps.touching(piece, (one for one in standing if one.id not in place.on)):
            raise IllegalMove("setup-touches", f"{piece.id} {describe_touch(piece, other)}.")
        under = gaps.carriers(piece, [*standing, *ground_of(box).slabs])
        road = place.on[0] if place.kind == "car" else None
        position = with_pieces(position, piece.changed(carriers=under, road=road))
    _check_first_discs(setup, position)
    _check_entrance_holds(position, setup.players[0])
    for player in setup.players:
        cars = (
            seated(position, Place(car, box.car(), at=HAND, owner=player)) for car in setup.cars[player][1:]
        )
        position = with_pieces(position, *(car.changed(state="in-hand") for car in cars))
    links = tuple(Link(f"{player}-entrance", player, (), (f"{player}-start",)) for player in setup.players)
    return GameState(position, setup, setup.options["first"], position, links=links)


def _check_box(box: Box) -> None:
    """Refuse a piece set with which the set-up leaves nothing to play."""
    for key, least, why in (
        ("box.cars", 2, "one for the entrance, and one to play for"),
        ("box.road.long", 2, "the entrance, and one to build with"),
        (f"box.disc.{GREY}", 1, "the first disc"),
    ):
        if box[key] < least:
            raise InputError(f"{key}: it is {box[key]:g}, and each player needs at least {least}: {why}.")
    if box["road.long"] <= max(box.diameter, box["disc.height"], box["road.width"]):
        raise InputError(
            f"road.long: a road of {mm(box['road.long'])} is no longer than it is wide, or than a disc is "
            "wide or high, so it cannot be an entrance."
        )


def _check_first_discs(setup: GameSetup, position: Position) -> None:
    """Each first disc is a road's length from the nearest other, between their centres or their rims."""
    box, pieces = position.box, position.pieces
    least, most = box["road.long"] * (1 - LEEWAY), box["road.long"] * (1 + LEEWAY) + box.diameter
    for player in setup.players:
        disc = pieces[f"{player}-start"]
        distance, nearest = min((apart(disc, pieces[f"{p}-start"]), p) for p in setup.others(player))
        if not least - EXACT <= distance <= most + EXACT:
            raise IllegalMove(
                "setup-distance",
                f"{disc.id} and {nearest}-start are {mm(distance)} apart, centre to centre. "
                f"They must be a road's length apart: from {mm(least)} to {mm(most)}.",
            )
    for player, other in itertools.permutations(setup.players, 2):
        if (covered := covered_by(pieces[f"{player}-entrance"], pieces[f"{other}-start"])) > EXACT:
            raise IllegalMove("setup-touches", f"{player}-entrance covers {mm(covered)} of {other}-start.")


def _check_entrance_holds(position: Position, player: str) -> None:
    """Refuse pieces with which the opening, which is not simulated, would not stand."""
    box = position.box
    disc, road, car = (position.pieces[f"{player}-{name}"] for name in ("start", "entrance", "1"))
    slope = degrees_between(road.pose.up, Z)
    for key, lower, upper in (
        ("friction.car", road, car),
        ("friction.end_grain", disc, road),
        ("friction.board", ground_of(box).table, road),
    ):
        pad = upper is road and road.shape.pads > (box.diameter / 3 if lower is disc else 0)
        key = "friction.pad" if pad else key
        holds = math.degrees(math.atan(pair_friction(box, lower, upper, lower is disc, pad)))
        if holds <= slope:
            raise InputError(
                f"{key}: it holds up to {holds:.1f}°, and an entrance has a slope of {slope:.1f}°, so "
                f"{upper.id} would slide. Make it greater, disc.height lower or road.long longer."
            )
