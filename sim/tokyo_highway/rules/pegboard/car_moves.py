"""The rules for moving a car. Each function yields every rule that is broken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...geometry import convex, gaps
from ...geometry.solids import Part
from ...lengths import shown_length
from ...model.actions import Place
from ...model.errors import IllegalMove
from ...model.game import GameState
from ...model.position import Piece, Position
from ...model.space import ZERO, Pose, Vec, Z, add, cross, degrees_between, dot, scale, sub, unit
from ..footprints import EXACT, back_inside, mm, on_board, overhang
from ..needs import Misplaced, Need

LENGTHWISE = 10.0  # degrees that a car may be turned from the direction of its road
LEVEL = 5.0  # mm; roads whose tops are this near in height are on one level


def check_right_to_move(state: GameState, name: str) -> Iterator[IllegalMove]:
    """Check that the car is the player's own and still in the game, and that no car has moved yet."""
    car = state.position.pieces[name]
    if state.car_moved:
        yield IllegalMove("one-car-move", f"{state.player} has moved a car in this turn already.")
    if car.owner != state.player:
        yield IllegalMove("not-your-car", f"{name} is {car.owner}'s, and this is {state.player}'s turn.")
    if car.state == "eliminated":
        yield IllegalMove("not-your-car", f"{name} has been eliminated.")


def check_car_seat(state: GameState, place: Place, car: Piece) -> Iterator[IllegalMove]:
    """Check that the car sits lengthwise and wholly on one road, and that it can get there."""

    def footing(problem: str, needs: Sequence[Need] = ()) -> IllegalMove:
        return Misplaced("car-footing", f"{car.id} {problem}.", needs)

    position = state.position
    supports = [position.pieces[name] for name in place.on]
    if len(supports) != 1 or supports[0].kind != "road":
        yield footing(f"must sit on one road, not on {' and '.join(place.on) or 'the board'}")
        return
    road = supports[0]
    askew = degrees_between(car.pose.forward, road.pose.forward)
    if min(askew, 180 - askew) > LENGTHWISE + EXACT:
        yield footing(f"is turned {min(askew, 180 - askew):.1f}° from {road.id}, and may be {LENGTHWISE:g}°")
    if (out := overhang(car, road)) > EXACT:
        yield footing(f"overhangs the road {road.id} by {mm(out)}", back_inside(car, road))
    for other in on_board(position, "pillar", "road", "car"):
        if other.id not in (car.id, road.id) and gaps.overlaps(car, other):
            yield footing(f"has no room on {road.id}: {other.id} is there")
    before = position.pieces[car.id]
    if before.present and before.road and state.options["car_moves"] == "level":
        yield from _check_level(car, position.pieces[before.road], road)
        yield from _check_route(position, before, car, road)


def _check_level(car: Piece, old: Piece, new: Piece) -> Iterator[IllegalMove]:
    """Check that the car's old road and its new road are on one level."""

    def top(road: Piece) -> list[float]:
        x, y, z = (side / 2 for side in road.shape.size)
        return [road.pose.to_board((a * x, b * y, z))[2] for a in (-1, 1) for b in (-1, 1)]

    apart = max(min(top(old)) - max(top(new)), min(top(new)) - max(top(old)))
    if apart > LEVEL + EXACT:
        yield IllegalMove(
            "car-level",
            f"{car.id} cannot go from {old.id} to {new.id}: their tops are {mm(apart)} apart in height, "
            f"and one level allows {shown_length(LEVEL, None)}.",
        )


def _check_route(position: Position, before: Piece, car: Piece, road: Piece) -> Iterator[IllegalMove]:
    """Check that no road or car is within 5 mm above or below the line from the car's old spot to its new."""
    feet = [pose.to_board((0.0, 0.0, -car.shape.size[2] / 2)) for pose in (before.pose, car.pose)]
    corners = tuple(add(foot, Z, rise) for foot in feet for rise in (-LEVEL, LEVEL))
    corridor = convex.Convex(Part("hull", ZERO, ZERO, 0.0, corners), Pose(ZERO))
    for other in on_board(position, "road", "car"):
        if other.id not in (car.id, road.id, before.road) and any(
            convex.gap(corridor, part).size <= 0 for part in gaps.parts_of(other.shape, other.pose)
        ):
            yield Misplaced(
                "car-route",
                f"{car.id} cannot reach its spot on {road.id}: the {other.kind} {other.id} is in the way, "
                f"within {shown_length(LEVEL, None)} of its height.",
                _out_of_the_way(car, feet[0], feet[1], other),
            )


def _out_of_the_way(car: Piece, start: Vec, end: Vec, other: Piece) -> Iterator[Need]:
    """The ways to pass a piece on either side: by moving that piece, or the end of the car's route."""
    route = sub(end, start)
    share = dot(sub(other.pose.position, start), route) / (dot(route, route) or 1.0)
    for sign in (1, -1):
        side = scale(unit(cross(Z, route)), sign)
        depth = gaps.reach(other.shape, other.pose, side) - dot(start, side)
        yield Need(car.id, None, end, scale(side, depth / max(0.1, min(1.0, share))))
        yield Need(other.id, None, other.pose.position, scale(side, -depth))
