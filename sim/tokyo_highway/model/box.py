"""A piece set's dimensions and frictions as numbers, and the shapes of its pieces."""

from __future__ import annotations

import math
import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .editions import DEFAULT_EDITION, DISCS, EDITIONS, Edition
from .frozen import FrozenMap
from .space import Vec, scale

Kind = Literal["pillar", "road", "car", "block"]
KINDS: tuple[Kind, ...] = ("pillar", "road", "car", "block")
BUILDING = "building"  # the size's name of a block that stands in the way in the boxed game
BUILDING_SIZE = (30.0, 30.0, 80.0)  # assumed

# Assumed values, not measurements of a real set. They belong to file format 1 and never change.
DEFAULTS: FrozenMap[float] = FrozenMap(
    {
        "pillar.diameter": 12.0,
        "pillar.short": 20.0,
        "pillar.medium": 40.0,
        "pillar.tall": 60.0,
        "road.short": 100.0,
        "road.long": 150.0,
        "road.width": 16.0,
        "road.thickness": 3.0,
        "car.length": 16.0,
        "car.width": 8.0,
        "car.height": 7.0,
        "board.length": 400.0,
        "board.width": 300.0,
        "board.thickness": 5.0,
        "board.holes": 8.0,
        "board.hole_spacing": 40.0,
        "board.row_spacing": 120.0,
        "board.hole_depth": 3.0,
        "friction.wood": 0.4,
        "friction.car": 0.3,
        "friction.board": 0.35,
        "wood.density": 700.0,
        "wood.bounce": 0.2,
        "board.rows": 2.0,
        "board.hole_diameter": 0.0,  # with none, every hole grips its pillar
        "friction.end_grain": 0.4,  # unless it is given, it follows friction.wood
        "friction.sliding": 1.0,
        "disc.diameter": 22.0,
        "disc.height": 10.0,
        "box.cars": 2.0,
        "box.pillar.short": 4.0,
        "box.pillar.medium": 4.0,
        "box.pillar.tall": 4.0,
        "box.road.short": 3.0,
        "box.road.long": 3.0,
        "box.disc.grey": 30.0,
        "box.disc.yellow": 3.0,
        "box.buildings": 0.0,
        "wood.stiffness": 10_000.0,
        "wood.strength": 100.0,
        "pillar.density": 700.0,
        "road.density": 700.0,
        "car.density": 700.0,
        "road.pads": 0.0,
        "friction.pad": 0.8,
        "scale": 1.0,
    }
)
# A key that is not given has the value of this other one.
FOLLOWS = {
    "friction.end_grain": "friction.wood",
    **dict.fromkeys(("pillar.density", "road.density", "car.density"), "wood.density"),
}
# The keys that take a unit of length, and that `scale` multiplies.
LENGTH_KEYS = frozenset(
    key
    for key in DEFAULTS
    if key.startswith(("pillar.", "road.", "car.", "board.", "disc."))
    and not key.endswith((".density", ".holes", ".rows"))
)
SNUG = 1e-6  # mm; a pillar with less play than this is fixed in its hole

# The keys of `[tolerance]` that make a piece imperfect. The others apply only to scenarios.
WOOD_ERRORS = ("askew", "bow", "twist", "diameter", "density")


def defaults_for(edition: str, players: int = 2) -> FrozenMap[float]:
    """The value of every key of the piece set that a file does not give."""
    own = EDITIONS[edition]
    return FrozenMap({**DEFAULTS, **own.dimensions, **own.counts.get(players, {})})


def foreign_keys(edition: str) -> tuple[str, ...]:
    """The beginnings of the piece keys that mean nothing in this edition."""
    return tuple(start for name, other in EDITIONS.items() if name != edition for start in other.own_keys)


def noun_for(kind: str, size: str | None) -> str:
    """What players call a piece: its kind, or else `disc` or `building`."""
    return "disc" if size in DISCS else BUILDING if size == BUILDING else kind


def shape_name(kind: str, size: str) -> str:
    """The name of a pillar or a road in a list of the box's contents: `pillar-tall`, `disc-grey`."""
    return f"{noun_for(kind, size)}-{size}"


@dataclass(frozen=True)
class MeshFile:
    """The bytes of a user's mesh file, so that shapes and recordings do not depend on the file."""

    suffix: str
    data: bytes = field(repr=False)
    path: str = field(default="", compare=False, repr=False)  # for a step that is written back


class Cut(NamedTuple):
    """A pillar's end that is `askew` degrees out of square. `toward` is in degrees anticlockwise from +x.

    On such a foot the pillar leans that way, and such a top is lowest that way.
    """

    askew: float = 0.0
    toward: float = 0.0

    def turned(self, degrees: float) -> Cut:
        """The same cut, with its direction turned anticlockwise."""
        return Cut(self.askew, (self.toward + degrees) % 360) if self.askew else Cut()


class Flaws(NamedTuple):
    """How a pillar or a road differs from a perfect one. Its directions are in the piece's own axes."""

    foot: Cut = Cut()
    top: Cut = Cut()
    bow: float = 0.0  # mm by which a road's middle lies above its ends
    twist: float = 0.0  # degrees by which a road's front end is turned against its rear, left edge upward


@dataclass(frozen=True)
class Shape:
    """A kind of piece at one size: length, width and height along its own x, y and z.

    An imperfect piece has that size along its centre line, and reaches a little beyond it.
    """

    kind: Kind
    size: Vec
    mesh: MeshFile | None = None
    flaws: Flaws | None = None
    round_ends: bool = False  # whether a road's ends are half circles, as those of a craft stick are
    pads: float = 0.0  # mm of a road's underside at each end that have `friction.pad`

    @property
    def is_faceted(self) -> bool:
        """Whether it is a plain road that is bowed or twisted, for which flat facets stand in."""
        return bool(self.flaws) and self.kind == "road" and not self.mesh

    @property
    def extra_height(self) -> float:
        """How far its flaws make it reach above and below its size, at the most, in mm."""
        if not self.flaws:
            return 0.0
        foot, top, bow, twist = self.flaws
        steepest = max(foot.askew, top.askew, abs(twist) / 2)
        return abs(bow) * 2 / 3 + self.size[1] / 2 * math.tan(math.radians(steepest))

    @property
    def radius(self) -> float:
        """The distance in mm from the centre to a corner of the bounding box."""
        return math.hypot(*self.size) / 2


@dataclass(frozen=True)
class Box:
    """A piece set whose formulas have been evaluated. `box[key]` gives a value, such as `road.width`.

    Its lengths are the real ones: they have been multiplied by `scale`.
    """

    values: FrozenMap[float] = DEFAULTS
    car_mesh: MeshFile | None = None
    edition: str = DEFAULT_EDITION
    road_mesh: MeshFile | None = None

    def __getitem__(self, key: str) -> float:
        return self.values[key]

    @property
    def scale(self) -> float:
        return self.values["scale"]

    def typed(self, mm: float) -> float:
        """The number that a step needs for this real length, since `scale` will multiply it."""
        return mm if self.scale == 1 else round(mm / self.scale, 6)

    def unscaled(self) -> dict[str, float]:
        """Every value as a file gives it, before `scale` has multiplied the lengths."""
        return {key: self.typed(one) if key in LENGTH_KEYS else one for key, one in self.values.items()}

    def density(self, kind: str) -> float:
        """The density of a kind of piece, in kg/m³."""
        return self["wood.density" if kind == "block" else f"{kind}.density"]

    @property
    def building_size(self) -> Vec:
        return scale(BUILDING_SIZE, self.scale)

    @property
    def traits(self) -> Edition:
        return EDITIONS[self.edition]

    @property
    def has_board(self) -> bool:
        """Whether there is a board. Without one, everything stands on the bare table."""
        return self.traits.has_board

    @property
    def diameter(self) -> float:
        """The diameter of a pillar, or in the boxed edition of a disc."""
        return self["disc.diameter" if self.traits.has_discs else "pillar.diameter"]

    @property
    def sizes(self) -> Mapping[str, tuple[str, ...]]:
        """The names of the sizes of pillars and of roads."""
        return self.traits.sizes

    def uses(self, key: str) -> bool:
        """Whether a key of the piece set means anything in this edition."""
        return not key.startswith(foreign_keys(self.edition))

    def sized(self, kind: str, size: str) -> Shape:
        """The shape of a pillar or a road of one of `sizes`."""
        length = self["disc.height" if size in DISCS else f"{kind}.{size}"]
        return self.pillar(length) if kind == "pillar" else self.road(length)

    def count(self, kind: str, size: str) -> int:
        """How many pillars or roads of one of `sizes` each player has."""
        return round(self[f"box.{'disc' if size in DISCS else kind}.{size}"])

    def pillar(self, height: float) -> Shape:
        return Shape("pillar", (self.diameter, self.diameter, height))

    def road(self, length: float) -> Shape:
        size = (length, self["road.width"], self["road.thickness"])
        round_ends = self.traits.has_discs and length > size[1] and not self.road_mesh
        return Shape("road", size, self.road_mesh, round_ends=round_ends, pads=self["road.pads"])

    def car(self) -> Shape:
        return Shape("car", (self["car.length"], self["car.width"], self["car.height"]), self.car_mesh)

    def named_shapes(self) -> dict[str, Shape]:
        """Each shape in the box, under a name such as `pillar-tall`."""
        sized = ((kind, size) for kind, sizes in self.sizes.items() for size in sizes)
        return {**{shape_name(*one): self.sized(*one) for one in sized}, "car": self.car()}

    def holes(self) -> dict[str, tuple[float, float]]:
        """The x and y of each hole's centre, by its name, such as `A1`."""
        count = round(self["board.holes"]) if self.has_board else 0
        rows = string.ascii_uppercase[: round(self["board.rows"])]
        return {
            f"{row}{n + 1}": (
                (n - (count - 1) / 2) * self["board.hole_spacing"],
                ((len(rows) - 1) / 2 - down) * self["board.row_spacing"],
            )
            for down, row in enumerate(rows)
            for n in range(count)
        }

    def play_in_hole(self, pillar: Shape) -> float:
        """How much wider a hole is than the pillar, in mm. It is 0 if the hole grips it, and negative if the
        pillar does not fit.
        """
        play = self["board.hole_diameter"] - pillar.size[0]
        return play if self["board.hole_diameter"] and abs(play) > SNUG else 0.0

    def over_board(self, point: Vec) -> bool:
        """Whether a point is within the board's outline as seen from above."""
        return abs(point[0]) <= self["board.length"] / 2 and abs(point[1]) <= self["board.width"] / 2
