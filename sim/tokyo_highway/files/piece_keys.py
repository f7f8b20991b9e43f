"""The keys of a `[pieces]` table, each with its meaning, unit and limits.

Their default values are in `model.box.DEFAULTS`, where the physics can reach them.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..model import limits
from ..model.editions import EDITIONS
from ..model.errors import InputError, Where
from .tables import HERE, Key, number, number_schema, with_limits, word
from .values import ANY_NUMBER, Numbers

# Each key that names a mesh, with the keys whose defaults are that mesh's length, width and height.
MESHES = {
    "car.mesh": ("car.length", "car.width", "car.height"),
    "road.mesh": (None, "road.width", "road.thickness"),
}
SCALE = "scale"
EDITION = "edition"
_SLIP_ANGLE = re.compile(r"(.*[\d\s)])(?:°|deg|degrees?)\s*", re.IGNORECASE)


def _length(description: str) -> Key:
    return number(description, limits.DIMENSION, "mm")


def _density(of: str) -> Key:
    return number(f"The density of {of}, by default wood.density.", limits.DENSITY, "kg/m³")


def count_key(description: str, bounds: tuple[int, int], **options: Any) -> Key:
    """A key that takes a whole number, or a formula that gives one."""

    def read(value: Any, numbers: Numbers) -> float:
        count = without_noise(numbers.one(value, HERE, bounds))
        if count != round(count):
            raise HERE.error(f"{count:g} is not a whole number.")
        return count

    return Key(
        with_limits(description, bounds, ""), {**number_schema(bounds), "multipleOf": 1}, read, **options
    )


def _friction(between: str) -> Key:
    def read(value: Any, numbers: Numbers) -> float:
        if isinstance(value, str) and (angle := _SLIP_ANGLE.fullmatch(value[: limits.TEXT + 1])):
            steepest = math.floor(math.degrees(math.atan(limits.FRICTION[1])))
            return math.tan(math.radians(numbers.one(angle[1], HERE, (0, steepest), "degrees")))
        try:
            return numbers.one(value, HERE, limits.FRICTION)
        except InputError as error:
            raise InputError(f'{error} A slip angle is written as "21.8 deg".') from None

    description = f'The friction coefficient of {between}, or a slip angle such as "21.8 deg".'
    return replace(number(description, limits.FRICTION), read=read)


PIECE_KEYS: Mapping[str, Key] = {
    "pillar.diameter": _length("The diameter of every pillar."),
    "pillar.short": _length("The height of a short pillar."),
    "pillar.medium": _length("The height of a medium pillar."),
    "pillar.tall": _length("The height of a tall pillar."),
    "road.short": _length("The length of a short road."),
    "road.long": _length("The length of a long road, and of every road of the boxed edition."),
    "road.width": _length("The width of every road."),
    "road.thickness": _length("The thickness of every road."),
    "car.length": _length("The length of a car."),
    "car.width": _length("The width of a car."),
    "car.height": _length("The height of a car."),
    "board.length": _length("The board's size along x."),
    "board.width": _length("The board's size along y."),
    "board.thickness": _length("The board's thickness."),
    "board.holes": count_key("The number of holes in a row.", limits.HOLES),
    "board.hole_spacing": _length("The distance between the centres of neighbouring holes in a row."),
    "board.row_spacing": _length("The distance between the rows of holes."),
    "board.hole_depth": _length("The depth of a hole."),
    "friction.wood": _friction("wood on wood"),
    "friction.car": _friction("a car on anything"),
    "friction.board": _friction("wood on the board or the table"),
    "wood.density": number("The density of the pieces.", limits.DENSITY, "kg/m³"),
    "wood.bounce": number("The coefficient of restitution.", (0, 1)),
    "board.rows": count_key("The number of rows of holes, which are lettered from A.", limits.ROWS),
    "board.hole_diameter": number(
        "The diameter of a hole. A thinner pillar is loose in it. With 0, every hole grips its pillar.",
        (0, limits.DIMENSION[1]),
        "mm",
    ),
    "friction.end_grain": _friction("a pillar's end on wood (by default friction.wood)"),
    "friction.sliding": number("Sliding friction, as a share of static friction.", (0.1, 1)),
    "disc.diameter": _length("The diameter of a disc of the boxed edition."),
    "disc.height": _length("The height of a disc of the boxed edition."),
    "box.cars": count_key("How many cars each player has.", limits.CARS),
    "box.pillar.short": count_key("How many short pillars each player has.", limits.STOCK),
    "box.pillar.medium": count_key("How many medium pillars each player has.", limits.STOCK),
    "box.pillar.tall": count_key("How many tall pillars each player has.", limits.STOCK),
    "box.road.short": count_key("How many short roads each player has.", limits.STOCK),
    "box.road.long": count_key("How many long roads, or roads of the boxed edition, each has.", limits.STOCK),
    "box.disc.grey": count_key("How many grey discs each player of the boxed edition has.", limits.STOCK),
    "box.disc.yellow": count_key("How many yellow discs each player of the boxed edition has.", limits.STOCK),
    "box.buildings": count_key("How many buildings the boxed edition may have in all.", limits.BUILDINGS),
    "wood.stiffness": number("Young's modulus along a road.", limits.STIFFNESS, "MPa"),
    "wood.strength": number("The bending stress at which a road breaks.", limits.STRENGTH, "MPa"),
    "pillar.density": _density("pillars and discs"),
    "road.density": _density("roads"),
    "car.density": _density("cars"),
    "road.pads": number("The length of a pad under each end of a road.", (0, limits.DIMENSION[1]), "mm"),
    "friction.pad": _friction("a road's pad on anything"),
    SCALE: number("Multiplies every length of the set, and every length typed in a step.", limits.SCALE),
    "car.mesh": Key("An STL or OBJ file of the car, in mm, relative to this file.", {"type": "string"}),
    "road.mesh": Key("An STL or OBJ file of a road, which is stretched to each length.", {"type": "string"}),
    EDITION: word("With boxed: a bare table, discs, roads with round ends, and their sizes.", EDITIONS),
}
PARAMETER = number("A parameter, which formulas can use.", ANY_NUMBER)


def is_count(key: str) -> bool:
    """Whether a key takes only whole numbers."""
    return "multipleOf" in PIECE_KEYS.get(key, PARAMETER).schema


def read_value(key: str, given: Any, where: Where, numbers: Numbers) -> float:
    """The number that a piece key or a parameter was given, checked against the key's limits."""
    return without_noise(PIECE_KEYS.get(key, PARAMETER).read_at(given, where, numbers))


def without_noise(value: float) -> float:
    """Remove floating-point error from a value that is meant as a short decimal. Leave others unchanged.

    >>> without_noise(3 / 8 * 25.4), without_noise(1 / 3)
    (9.525, 0.3333333333333333)
    """
    short = round(float(f"{value:.10g}"), 13)
    return (short if math.isclose(short, value, rel_tol=1e-12, abs_tol=1e-15) else value) + 0.0
