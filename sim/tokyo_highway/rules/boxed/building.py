"""The rules for discs, roads and cars. Each function yields every rule that is broken."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ...geometry import gaps
from ...geometry.from_above import apart, centre_line, covered_by
from ...model.actions import Place
from ...model.box import noun_for
from ...model.editions import YELLOW
from ...model.errors import IllegalMove
from ...model.game import GameState, Link
from ...model.position import Piece
from ...model.space import dot, sub
from ..footprints import EXACT, describe_touch, mm, on_board
from ..needs import Misplaced, away_from, onto
from .highways import LEAST_JUNCTION, Pillar, is_junction, open_ends, pillar_name, pillar_of, pillars
from .scoring import cars_due
from .stacked_ends import lies_on_end


def check_counts(state: GameState, places: Sequence[Place]) -> Iterator[IllegalMove]:
    """Check the limit of one road in a turn, and that the player has the pieces."""
    if state.road:
        yield IllegalMove("one-road", f"this turn's road, {state.road}, stands already.")
    for (kind, size), wanted in Counter((place.kind, place.size) for place in places).items():
        if wanted > (left := state.in_hand(state.player, kind, size)):
            noun = f"{size} {noun_for(kind, size)}" if kind == "pillar" else kind
            needs = f"{wanted} {noun}{'s' if wanted > 1 else ''}"
            yield IllegalMove("not-in-hand", f"{state.player} needs {needs}, and has {left} in hand.")


def check_disc(state: GameState, place: Place, disc: Piece) -> Iterator[IllegalMove]:
    """Check that a disc begins the turn's pillar on the table or goes on top of it, clear of all else."""
    stack = state.pillars
    if stack and not place.on:
        yield IllegalMove("one-pillar", f"this turn's pillar, {pillar_name(stack)}, has been begun already.")
    elif place.on != stack[-1:]:
        wanted = f"{stack[-1]}, the top of this turn's pillar" if stack else "the table"
        yield IllegalMove("pillar-footing", f"{disc.id} lies on {place.on[0]}, and must lie on {wanted}.")
    elif stack and is_junction(state, stack):
        yield IllegalMove(
            "pillar-footing", f"{disc.id} lies on {stack[-1]}, and a yellow disc must be on top."
        )
    if place.size == YELLOW and len(stack) + 1 < LEAST_JUNCTION:
        yield IllegalMove(
            "junction-height", f"a junction is at least {LEAST_JUNCTION} discs high, and this has 1."
        )
    others = [piece for piece in state.position.pieces.values() if piece.present and piece.id not in stack]
    for other, _ in gaps.touching(disc, others):
        yield IllegalMove("pillar-touches", f"{disc.id} {describe_touch(disc, other)}{_depth(disc, other)}.")
    for road in on_board(state.position, "road"):
        if (covered := covered_by(road, disc)) > EXACT:
            yield Misplaced(
                "pillar-covered",
                f"seen from above, {disc.id} and the road {road.id} overlap by {mm(covered)}.",
                [away_from(disc, road, covered)],
            )


def _depth(piece: Piece, other: Piece) -> str:
    """How far a disc overlaps a disc or a road as seen from above, to end a sentence about a touch."""
    if other.kind not in ("pillar", "road"):
        return ""
    radii = (piece.shape.size[0] + other.shape.size[0]) / 2
    depth = covered_by(other, piece) if other.kind == "road" else radii - apart(piece, other)
    return f", by {mm(depth)}" if depth > 0.1 else ""


def link_of(state: GameState, place: Place) -> Link:
    """The pillars that a new road joins, whichever way round it is laid."""
    old = (pillar_of(state, name) for name in place.on)
    end = state.pillars if place.down is None else ()
    return Link(place.id, state.player, next(filter(None, old), ()), end)


def check_route(state: GameState, place: Place) -> Iterator[IllegalMove]:
    """Check that a road leads from an open end to the turn's pillar of a legal height, or is a legal exit."""
    ends, link, stack = open_ends(state, state.player), link_of(state, place), state.pillars
    old = [pillar for name in place.on if (pillar := pillar_of(state, name))]
    own = [one.end for one in state.links if one.player == state.player]
    if len(old) > 1 and all(pillar in own for pillar in old):
        names = " and ".join(map(pillar_name, old))
        yield IllegalMove("road-loop", f"{place.id} joins {names}, which closes a loop.")
    elif link.start not in ends:
        found = (
            f"{pillar_name(link.start)} is no open end" if link.start else f"{place.id} leaves no open end"
        )
        named = ", ".join(map(pillar_name, ends)) or "none"
        yield IllegalMove("open-end", f"{found} of {state.player}'s highway. The open ends: {named}.")
    elif place.down is not None:
        if stack:
            yield IllegalMove(
                "unused-pillar", f"the new pillar {pillar_name(stack)} does not carry {place.id}."
            )
        if len(link.start) != 1:
            yield IllegalMove(
                "exit-height",
                "an exit leaves a pillar of one disc, "
                f"and {pillar_name(link.start)} has {_height(state, link.start)}.",
            )
    elif not stack or {*place.on} != {link.start[-1], stack[-1]}:
        wanted = f"{stack[-1]}, the top of the new pillar" if stack else "a new pillar"
        yield IllegalMove("road-support", f"{place.id} must lie on {link.start[-1]} and on {wanted}.")
    elif abs(len(stack) - len(link.start)) != 1 and not is_junction(state, stack):
        valid = " or ".join(str(n) for n in (len(link.start) - 1, len(link.start) + 1) if n)
        yield IllegalMove(
            "pillar-height",
            f"{pillar_name(stack)} has {_height(state, stack)}. After {pillar_name(link.start)}, "
            f"with {_height(state, link.start)}, it must have {valid}, or be a junction.",
        )


def _height(state: GameState, pillar: Pillar) -> str:
    return (
        f"{len(pillar)} disc{'s' * (len(pillar) > 1)} ({mm(len(pillar) * state.position.box['disc.height'])})"
    )


def check_road(state: GameState, link: Link, road: Piece) -> Iterator[IllegalMove]:
    """Check that a road ends on its pillars' tops, covers no other pillar, and touches nothing else."""
    pieces = state.position.pieces
    own = [pillar for pillar in (link.start, link.end) if pillar]
    tops = [pieces[pillar[-1]] for pillar in own]
    span = f" Its pillars are {mm(apart(*tops))} apart, centre to centre." if len(tops) == 2 else ""
    for pillar, top in zip(own, tops, strict=True):
        centre, name = top.pose.position, pillar_name(pillar)
        tip = min(centre_line(road), key=lambda end: math.dist(end[:2], centre[:2]))
        if (out := math.dist(tip[:2], centre[:2]) - top.shape.size[0] / 2) > EXACT:
            offset, outward = sub(tip, centre), sub(tip, road.pose.position)
            needs = [onto(road, tip, top, out)]
            if dot((*offset[:2], 0.0), outward) > 0:
                yield Misplaced(
                    "road-overhang", f"{road.id} sticks out {mm(out)} beyond {name}.{span}", needs
                )
            else:
                yield Misplaced("road-reach", f"{road.id} ends {mm(out)} short of {name}.{span}", needs)
    for pillar in pillars(state):
        if pillar not in own and (covered := max(covered_by(road, pieces[n]) for n in pillar)) > EXACT:
            yield Misplaced(
                "road-covers-pillar",
                f"seen from above, {road.id} covers {mm(covered)} of {pillar_name(pillar)}.",
                [away_from(pieces[pillar[0]], road, covered)],
            )
    carrying = {name for pillar in own for name in pillar}
    others = [piece for piece in pieces.values() if piece.present and piece.id not in carrying]
    for other, _ in gaps.touching(road, others):
        if link.start and lies_on_end(state, road, other, tops[0]):
            continue
        yield IllegalMove(
            f"road-touches-{'pillar' if other.kind == 'pillar' else other.noun}",
            f"{road.id} {describe_touch(road, other)}{_heights(road, other)}.{_about_ends(state, other)}",
        )


def _about_ends(state: GameState, other: Piece) -> str:
    stacks = state.options["road_ends"] == "stacked" and other.kind == "road"
    return " A road may lie on another only from above, and at the pillar that they share." * stacks


def _heights(road: Piece, other: Piece) -> str:
    """How much height two roads have between them where they cross, to end a sentence about a touch."""
    height = centre_line(road).height_above(centre_line(other)) if other.kind == "road" else None
    if height is None:
        return ""
    thickness = mm(road.shape.size[2])
    return f": where they cross, their heights differ by {mm(abs(height))}, and a road is {thickness} thick"


def check_car(state: GameState, place: Place, car: Piece) -> Iterator[IllegalMove]:
    """Check that the turn's road has earned this car, and that the car has room on it."""
    before = state.position.pieces[car.id]
    if before.owner != state.player:
        yield IllegalMove("not-your-car", f"{car.id} is {before.owner}'s, and this is {state.player}'s turn.")
    elif before.state != "in-hand":
        yield IllegalMove("not-your-car", f"{car.id} stands on {before.road}, and a car is never moved.")
    if not cars_due(state):
        count = sum(score.road == state.road for score in state.scores)
        scored = (
            f"{state.road} scores {count} car{'s' * (count != 1)}" if state.road else "no road is laid yet"
        )
        yield IllegalMove("no-score", f"{car.id} has not been earned: {scored}.")
    elif place.on != (state.road,):
        spot = " and ".join(place.on) or "the table"
        yield IllegalMove("car-footing", f"{car.id} must stand on the new road, {state.road}, not on {spot}.")
    else:
        road = state.position.pieces[place.on[0]]
        x, y, _ = road.pose.to_own(car.pose.position)
        if (out := max(abs(x) - road.shape.size[0] / 2, abs(y) - road.shape.size[1] / 2)) > EXACT:
            yield IllegalMove(
                "car-footing", f"the centre of {car.id} is {mm(out)} beyond the edge of {road.id}."
            )
        for other in state.position.pieces.values():
            if other.present and other.id not in (car.id, road.id) and gaps.overlaps(car, other):
                yield IllegalMove("car-footing", f"{car.id} has no room on {road.id}: {other.id} is there.")
