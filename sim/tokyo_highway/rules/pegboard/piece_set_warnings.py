"""Warnings about a piece set that rules out part of the game, or whose sizes are out of order."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from ...lengths import shown_length
from ...model.box import Box
from ...model.editions import EDITIONS
from ...model.position import TOUCH
from ..footprints import EXACT, UPRIGHT
from ..footprints import key_with_length as _key
from .opening import FIRST_STARTER_HOLE, LAST_STARTER_HOLE

SIZES = EDITIONS["pegboard"].sizes
_OVERHANG = 2 * EXACT  # mm by which the referee lets a centred piece be larger than its support


def piece_set_warnings(box: Box) -> list[str]:
    """One sentence for each problem, naming the keys and their values. The default set has none."""
    checks = (_size_order, _pieces_on_roads, _road_spans, _starter_roads, _holes, _ramps)
    return [warning for check in checks for warning in check(box)]


def _size_order(box: Box) -> Iterator[str]:
    for kind, sizes in SIZES.items():
        for smaller, larger in itertools.pairwise(f"{kind}.{size}" for size in sizes):
            if box[smaller] >= box[larger]:
                yield (
                    f"{_key(box, smaller)} is not less than {_key(box, larger)}, "
                    f"so the {kind} sizes are out of order."
                )
    if 0 < box["pillar.tall"] - box["pillar.short"] <= box["road.thickness"] + TOUCH:
        yield (
            f"{_key(box, 'pillar.tall')} exceeds {_key(box, 'pillar.short')} by too little to clear "
            f"{_key(box, 'road.thickness')}, so a road on tall pillars cannot cross one on short pillars."
        )


def _pieces_on_roads(box: Box) -> Iterator[str]:
    """The rules `pillar-footing` and `car-footing` want the whole piece on one road."""
    for width, length, nobody in (
        ("pillar.diameter", "pillar.diameter", "no pillar may legally stand"),
        ("car.width", "car.length", "no car may legally sit"),
    ):
        if box[width] > box["road.width"] + _OVERHANG:
            yield f"{_key(box, width)} is more than {_key(box, 'road.width')}, so {nobody} on a road."
        for size in SIZES["road"]:
            if box[length] > box[f"road.{size}"] + _OVERHANG:
                yield (
                    f"{_key(box, length)} is more than {_key(box, f'road.{size}')}, "
                    f"so {nobody} on a {size} road."
                )


def _road_spans(box: Box) -> Iterator[str]:
    """A road rests on two pillars (`road-support`), which may not touch each other (`pillar-touches`)."""
    diameter = box["pillar.diameter"]
    nearest = min("board.hole_spacing", "board.row_spacing", key=box.__getitem__)
    for size in SIZES["road"]:
        road = f"road.{size}"
        if box[road] <= 2 * diameter + TOUCH:
            yield (
                f"{_key(box, road)} is too short to cover two pillars of {_key(box, 'pillar.diameter')} "
                "that do not touch, and every road must rest on two."
            )
        if box["board.holes"] > 1 and box[road] <= box[nearest] - diameter:
            yield (
                f"{_key(box, road)} is too short for {_key(box, nearest)}, "
                f"so a {size} road cannot join pillars in any two holes."
            )


def _starter_roads(box: Box) -> Iterator[str]:
    holes = f"holes {FIRST_STARTER_HOLE} and {LAST_STARTER_HOLE}"
    if box["board.holes"] < LAST_STARTER_HOLE:
        yield (
            f"board.holes is {box['board.holes']:g}, but the starter roads need {holes} of each row, "
            "so no game can be set up."
        )
        return
    apart = (LAST_STARTER_HOLE - FIRST_STARTER_HOLE) * box["board.hole_spacing"]
    if box["road.long"] <= apart - box["pillar.diameter"]:
        yield (
            f"{_key(box, 'road.long')} is too short for a starter road: with "
            f"{_key(box, 'board.hole_spacing')}, "
            f"its pillars in {holes} are {shown_length(apart, None)} apart."
        )
    if box["board.row_spacing"] <= box["road.width"] + TOUCH:
        yield (
            f"{_key(box, 'board.row_spacing')} is too small for {_key(box, 'road.width')}, "
            "so the two starter roads touch each other."
        )


def _holes(box: Box) -> Iterator[str]:
    holes, diameter = box.holes(), box["pillar.diameter"]
    if not holes:
        return
    for spacing in ("board.hole_spacing", "board.row_spacing"):
        has_neighbours = spacing == "board.row_spacing" or box["board.holes"] > 1
        if has_neighbours and box[spacing] <= diameter + TOUCH:
            result = "neighbouring holes overlap"
            if box[spacing] >= diameter:
                result = "pillars in neighbouring holes touch, which is illegal"
            yield f"{_key(box, spacing)} is too small for {_key(box, 'pillar.diameter')}, so {result}."
    for axis, side in enumerate(("board.length", "board.width")):
        needed = 2 * max(abs(centre[axis]) for centre in holes.values()) + diameter
        if needed > box[side]:
            yield (
                f"{_key(box, side)} is less than the {shown_length(needed, None)} that the holes need, "
                "so some holes are not wholly on the board."
            )
    depth = _key(box, "board.hole_depth")
    if box["board.hole_depth"] > box["board.thickness"]:
        yield f"{depth} is more than {_key(box, 'board.thickness')}, so no pillar can be set in a hole."
    for size in SIZES["pillar"]:
        if box["board.hole_depth"] >= box[f"pillar.{size}"]:
            yield (
                f"{depth} is not less than {_key(box, f'pillar.{size}')}, "
                f"so a {size} pillar in a hole does not rise above the board."
            )


def _ramps(box: Box) -> Iterator[str]:
    """A ramp is a road that is too steep to take a pillar. A piece slides once tan(slope) > friction."""
    for key, result in (
        ("friction.car", "a car slides on every ramp"),
        ("friction.wood", "the road of every ramp slides on its pillars"),
    ):
        if box[key] <= math.tan(math.radians(UPRIGHT)):
            yield f"{key} ({box[key]:g}) does not hold on a slope of over {UPRIGHT:g}°, so {result}."
