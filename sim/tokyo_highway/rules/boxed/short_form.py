"""Turn a one-line turn into placements: the discs, a seat for the road, and spots for the cars.

Typed records depend on the seats that are chosen here, so the choice must stay the same in every release.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from ...geometry import gaps
from ...geometry.from_above import Line, spine
from ...geometry.seats import seated, top_centre
from ...model.actions import Place
from ...model.box import Box
from ...model.editions import GREY, YELLOW
from ...model.errors import IllegalMove
from ...model.game import Build, GameState, built_ids
from ...model.position import TOUCH, Piece
from ...model.space import Vec, Z, add, cross, heading, sub, unit
from .highways import Pillar, open_ends, pillar_name, pillar_of
from .scoring import cars_in_hand

# These lengths grow with the piece set's `scale`, so that a record has the same seats at any size.
CLEARANCE = 1.5  # mm that a chosen seat leaves to the other roads on its pillar, and a car to all else
LEAST_LAP = 3.0  # mm of a pillar's top that a road still covers after it was shifted to make room
SHIFT_STEP = 0.5  # mm between the seats that are tried along a road
SIDE_STEPS = (0.0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3)  # the same sideways, as shares of a disc's diameter
CAR_STEP = 2.0  # mm between the spots that are tried for a car


def placements(state: GameState, build: Build) -> list[Place]:
    """The discs from the bottom up, the road, and the cars whose spots are given."""
    box, pieces = state.position.box, state.position.pieces
    support = pieces[_chosen_end(state, build.after)[-1]]
    start = top_centre(support)
    discs, name = built_ids(state.turn, build.discs)
    places = []
    road = Place(name, box.sized("road", "long"), "long", on=(support.id, *discs[-1:]))
    if isinstance(build.to, tuple) and discs:
        for below, disc in zip((None, *discs), discs, strict=False):
            size = YELLOW if build.junction and disc == discs[-1] else GREY
            spot = Place(disc, box.sized("pillar", size), size, at=build.to)
            places.append(replace(spot, at=None, on=(below,)) if below else spot)
        end = (*build.to, build.discs * box["disc.height"])
    else:
        to = build.to
        down = math.degrees(math.atan2(to[1] - start[1], to[0] - start[0])) if isinstance(to, tuple) else to
        road, end = replace(road, down=down), _exit_reach(state, start, down)
    given = (build.along, build.across, build.rotate)
    along, across, rotate = _clear_seat(state, support, end) if given == (None,) * 3 else given
    places.append(replace(road, along=along or 0.0, across=across or 0.0, rotate=rotate or 0.0))
    cars = cars_in_hand(state, state.player)
    if len(build.cars) > len(cars):
        raise IllegalMove("not-in-hand", f"{state.player} needs {len(build.cars)} cars, and has {len(cars)}.")
    spots = zip(cars, build.cars, strict=False)
    return places + [Place(car, box.car(), on=(name,), along=spot) for car, spot in spots]


def _chosen_end(state: GameState, after: str | None) -> Pillar:
    """The pillar that `after` names, or else the player's only open end. It may not be an open one."""
    ends = open_ends(state, state.player)
    named = ", ".join(map(pillar_name, ends)) or "none"
    if after is None and len(ends) != 1:
        raise IllegalMove(
            "open-end", f"say with `after` which end the road continues. {state.player}'s open ends: {named}."
        )
    pillar = ends[0] if after is None else pillar_of(state, after)
    if pillar is None:
        raise IllegalMove("open-end", f"no highway ends at {after}. {state.player}'s open ends: {named}.")
    return pillar


def _exit_reach(state: GameState, start: Vec, down: float) -> Vec:
    """Where a second pillar would stand, if an exit with its usual lap lay centred between two."""
    box = state.position.box
    run = math.sqrt(max(box["road.long"] ** 2 - start[2] ** 2, 1.0))
    return add((start[0], start[1], 0.0), heading(down), run + box.diameter / 3)


def _clear_seat(state: GameState, support: Piece, end: Vec) -> tuple[float, float, float]:
    """The `along`, `across` and `rotate` nearest to zero with which the road clears the others on `support`.

    If no seat has the full clearance, it is the one with the most. If road ends may be stacked and no seat
    clears them, the road is centred.
    """
    box, start = state.position.box, top_centre(support)
    length, width, radius = box["road.long"], box["road.width"], box.diameter / 2
    span = math.dist(start[:2], end[:2])
    pitch = math.atan2(abs(end[2] - start[2]), max(span - 4 * radius / 3, 1.0))
    run = length * math.cos(pitch)
    lap = (run - span) / 2 + radius  # of each pillar's top, with the road centred
    forward = unit(sub((*end[:2], 0.0), (*start[:2], 0.0)))
    left = cross(Z, forward)
    sharing = (link.road for link in state.links if support.id in (*link.start, *link.end))
    others = [state.position.pieces[name] for name in sharing]
    least_lap, step = LEAST_LAP * box.scale, SHIFT_STEP * box.scale
    most_shift = min(lap - least_lap, 2 * radius - lap - box.scale)
    shifts = [n * step for n in range(max(0, math.floor(most_shift / step)) + 1)]
    seats = [(shift, share * 2 * radius) for shift in shifts for share in SIDE_STEPS]
    best, most = (0.0, 0.0), -math.inf
    for shift, aside in sorted(seats, key=lambda seat: seat[0] + 2 * abs(seat[1])):
        tip = radius - lap + shift
        if aside and math.hypot(tip, aside) > radius - least_lap / 2:
            continue
        own = Line(add(add(start, forward, tip + width / 2), left, aside), end)
        clearance = min((_clearance(own, other) for other in others), default=math.inf)
        if clearance > most:
            best, most = (shift, aside), clearance
        if clearance >= CLEARANCE * box.scale:
            break
    if most <= TOUCH and state.options["road_ends"] == "stacked":
        return 0.0, 0.0, 0.0
    shift, aside = best
    return shift, round(aside / 2, 2), round(-math.degrees(math.atan2(aside, span)), 2) + 0.0


def _clearance(own: Line, other: Piece) -> float:
    """The distance as seen from above between a road with this spine and another of its shape."""
    width = other.shape.size[1]
    if not other.shape.mesh:
        return own.distance_from(spine(other)) - width
    return min(
        a.distance_from(b) for a in _square_outline(own, width) for b in _square_outline(spine(other), width)
    )


def _square_outline(middle: Line, width: float) -> list[Line]:
    """The edges of a road with square ends. A mesh is taken to fill those."""
    along = unit((*sub(middle.b, middle.a)[:2], 0.0))
    rear, front, left = add(middle.a, along, -width / 2), add(middle.b, along, width / 2), cross(Z, along)
    corners = [
        add(end, left, side * width / 2) for end, side in ((rear, 1), (front, 1), (front, -1), (rear, -1))
    ]
    return [Line(corners[n - 1], corners[n]) for n in range(4)]


def car_spots(box: Box) -> Iterator[float]:
    """Each `along` that is tried for a car, from the road's middle outward."""
    furthest = (box["road.long"] - box["car.length"] - box["road.width"]) / 2
    step = CAR_STEP * box.scale
    for n in range(max(0, math.floor(furthest / step)) + 1):
        yield from dict.fromkeys((n * step, -n * step))


def car_spot(state: GameState, car: str, road: Piece) -> float | None:
    """The `along` nearest to the road's middle at which a car is clear of all else, or None if it is full."""
    position = state.position
    scale = position.box.scale
    near = [
        p
        for p in position.pieces.values()
        if p.present and gaps.bounds_meet(p.bounds, road.bounds, 30 * scale)
    ]
    others = [piece for piece in near if piece.id != road.id]
    for clearance in (CLEARANCE * scale, max(0.2 * scale, 1.5 * TOUCH)):
        for along in car_spots(position.box):
            piece = seated(position, Place(car, position.box.car(), on=(road.id,), along=along))
            if not gaps.touching(piece, others, clearance):
                return along
    return None
