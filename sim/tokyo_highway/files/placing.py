"""The steps that place a piece, and the short way to write a bridge."""

from __future__ import annotations

import itertools
import math
import re
import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..model import limits
from ..model.actions import Place
from ..model.box import SIZES, Box, Kind, Shape
from ..model.errors import InputError, Where, choices, quoted
from ..model.space import Pose
from . import values
from .values import Numbers

_SHIFTS = ("along", "across", "rotate", "lap", "against")
_EXCLUSIVE = {
    "pose": ("at", "on", "approach", "drop", *_SHIFTS),
    "lap": ("along", "against"),
    "drop": ("fixed", "approach"),
    "hold": ("fixed",),
}
_SHORT_FORMS = '"tall A1" (in a hole), "tall r1 -40" (along a piece) or "tall -60 0" (on the board)'


@dataclass
class Names:
    """The ids that the steps so far have brought into use."""

    in_use: dict[str, Kind] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)
    ever: set[str] = field(default_factory=set)
    # In a game, only the simulation can tell which pieces went back to a hand. So any id that was ever
    # used may be named or taken again, and the referee judges that.
    in_game: bool = False

    def known(self, name: str) -> bool:
        return name in (self.ever if self.in_game else self.in_use)

    def used(self, value: Any, where: Where) -> str:
        name = values.name(value, where)
        if not self.known(name):
            raise self.unknown(name, where)
        return name

    def unknown(self, name: str, where: Where, others: tuple[str, ...] = ()) -> InputError:
        if name in self.ever:
            return where.error(f"{name!r} has been removed by this step.")
        if name.lower() in ("board", "table"):
            return where.error("to put a piece on the board, write at = [x, y].")
        return where.error(
            f"no piece is called {name!r} by this step. {choices(name, [*self.in_use, *others])}"
        )

    def claim(self, place: Place, where: Where) -> None:
        if place.id in self.in_use and not self.in_game and not self.in_use[place.id] == place.kind == "car":
            raise where.error(
                f"the id {place.id!r} is already that of a {self.in_use[place.id]}. Choose another."
            )
        self.in_use[place.id] = place.kind
        self.ever.add(place.id)
        (self.fixed.add if place.fixed or place.hole else self.fixed.discard)(place.id)
        if len(self.in_use) > limits.PIECES and not self.in_game:
            raise where.error(f"this makes more than {limits.PIECES:,} pieces at once, which is the limit.")


def read_placement(
    kind: Kind, step: Mapping[str, Any], where: Where, box: Box, numbers: Numbers, names: Names
) -> tuple[Place, ...]:
    """The new pillars that the step names in passing, then its own piece."""
    return _Placement(step, where, box, numbers, names).read(kind)


def read_pose(typed: Any, where: Where, numbers: Numbers) -> Pose:
    pose = values.table(typed, where, ("position", "xyzw"))
    centre = numbers.several(pose.get("position"), where.at("position"), "xyz", limits.OFFSET, "mm")
    x, y, z, w = numbers.several(pose.get("xyzw", (0, 0, 0, 1)), where.at("xyzw"), "xyzw", (-2, 2))
    size = math.hypot(x, y, z, w)
    if abs(size - 1) > 0.02:
        raise where.at("xyzw").error(f"a rotation is a quaternion of length 1; this has length {size:.3g}.")
    size = 1.0 if abs(size - 1) < 1e-12 else size
    return Pose(centre, (x / size, y / size, z / size, w / size))


@dataclass
class _Placement:
    step: Mapping[str, Any]
    where: Where
    box: Box
    numbers: Numbers
    names: Names
    pillars: list[Place] = field(default_factory=list)

    def read(self, kind: Kind) -> tuple[Place, ...]:
        step, where = self.step, self.where
        name = values.name(step[kind], where.at(kind))
        shape, size = self._shape(kind, step.get("size"), where)
        place = Place(
            name,
            shape,
            size,
            at=self._several("at", ("x", "y")),
            approach=self._several("approach", ("dx", "dy", "dz")),
            pose=read_pose(step["pose"], where.at("pose"), self.numbers) if "pose" in step else None,
            along=self._number("along", limits.OFFSET, "mm") or 0.0,
            across=self._number("across", limits.OFFSET, "mm") or 0.0,
            rotate=self._number("rotate", limits.ANGLE, "degrees") or 0.0,
            drop=self._number("drop", (0, limits.DIMENSION[1]), "mm") or 0.0,
            mass=self._number("mass", limits.MASS, "g"),
            grip=self._number("grip", limits.GRIP),
            fixed=values.flag(step.get("fixed", False), where.at("fixed")),
            hold=values.flag(step.get("hold", False), where.at("hold")),
        )
        for key, others in _EXCLUSIVE.items():
            for other in others:
                if self._given(place, key) and self._given(place, other):
                    raise where.error(f"{key} and {other} cannot go together.")
        if "on" in step:
            place = self._supports(place, step["on"])
        elif not place.at and not place.pose:
            raise where.error(f"say where {name!r} goes, with at = [x, y] or on = ID.")
        if "against" in step:
            place = replace(place, against=self.names.used(step["against"], where.at("against")))
        if "lap" in step:
            place = replace(place, lap=self._lap(place))
        if name in (*place.on, place.against):
            raise where.error(f"{name!r} cannot be placed on or against itself.")
        self.names.claim(place, where.at(kind))
        return (*self.pillars, place)

    def _given(self, place: Place, key: str) -> bool:
        return bool(getattr(place, key)) if key in ("fixed", "hold", "drop") else key in self.step

    def _number(self, key: str, bounds: tuple[float, float], unit: str = "") -> float | None:
        return (
            self.numbers.one(self.step[key], self.where.at(key), bounds, unit) if key in self.step else None
        )

    def _several(self, key: str, parts: tuple[str, ...]) -> Any:
        if key not in self.step:
            return None
        return self.numbers.several(self.step[key], self.where.at(key), parts, limits.OFFSET, "mm")

    def _shape(self, kind: Kind, size: Any, where: Where) -> tuple[Shape, str | None]:
        if kind == "car":
            return self.box.car(), None
        if size is None:
            valid = "[length, width, height]" if kind == "block" else f"{', '.join(SIZES[kind])} or a number"
            raise where.error(f"a {kind} needs a size: {valid}.")
        where = where.at("size")
        if kind == "block":
            sides = self.numbers.several(size, where, ("length", "width", "height"), limits.DIMENSION, "mm")
            return Shape("block", sides), None
        named = None
        if isinstance(size, str) and size.strip().isalpha() and size.strip() not in self.numbers.names:
            named = values.word(size, where, SIZES[kind])
        elif isinstance(size, str) and size.strip() in SIZES[kind]:  # a size wins over a parameter
            named = size.strip()
        mm = self.box[f"{kind}.{named}"] if named else self.numbers.one(size, where, limits.DIMENSION, "mm")
        return (self.box.pillar(mm) if kind == "pillar" else self.box.road(mm)), named

    def _supports(self, place: Place, on: Any) -> Place:
        where = self.where.at("on")
        if not isinstance(on, list | tuple):
            name = values.name(on, where)
            if name in self.names.in_use:
                return replace(place, on=(name,))
            if hole := self._hole(name):
                return self._in_hole(place, hole, where)
            if " " not in name and not self.names.known(name):
                raise self._unknown(name, where, place.kind == "pillar")
            on = [on]
        if not values.items(on, where, limits.SUPPORTS, "supports"):
            raise where.error("the list of supports is empty.")
        if place.at and len(on) > 1:
            raise self.where.error(
                "at cannot go with several supports. Shift the piece with along and across."
            )
        taken = {place.id, *(values.text(item, where).partition("=")[0].strip() for item in on)}
        fresh = (name for name in _suffixed(place.id) if name not in self.names.in_use and name not in taken)
        supports = tuple(self._support(item, where, fresh) for item in on)
        if len(set(supports)) < len(supports):
            raise where.error("a support is named twice.")
        return replace(place, on=supports)

    def _support(self, item: Any, where: Where, fresh: Iterator[str]) -> str:
        typed = " ".join(values.text(item, where).split())
        if " " not in typed.replace("=", " ") or self.names.known(typed):
            name = values.name(typed, where)
            if name not in self.names.in_use and (hole := self._hole(name)):
                raise where.error(f'{name!r} is a hole. To set a pillar in it, add a size: "medium {hole}".')
            return self.names.used(name, where)
        where = where.at(quoted(typed))
        own_name, named, rest = typed.rpartition("=")
        size, _, spot = rest.strip().partition(" ")
        name = values.name(own_name, where) if named else next(fresh)
        pillar = self._spot(Place(name, *self._shape("pillar", size, where), lets_go=False), spot, where)
        self.names.claim(pillar, where)
        self.pillars.append(pillar)
        return name

    def _spot(self, pillar: Place, spot: str, where: Where) -> Place:
        """Where the short form puts its pillar: in a hole, on a piece, or on the board."""

        def mm(typed: str) -> float:
            return self.numbers.one(typed, where, limits.OFFSET, "mm")

        words = spot.split()
        for count in range(len(words), 0, -1):  # an id may have spaces in it
            support = " ".join(words[:count])
            if support in self.names.in_use or (self.names.known(support) and not self._hole(spot)):
                return replace(pillar, on=(support,), along=mm(" ".join(words[count:]) or "0"))
        if hole := self._hole(spot):
            return self._in_hole(pillar, hole, where)
        if len(words) == 1 and re.match(r"[^\W\d]", spot):
            raise self._unknown(spot, where, holes=True)
        if len(words) != 2:
            raise where.error(f"a new pillar is written {_SHORT_FORMS}. A formula here has no spaces.")
        if re.fullmatch(r"[^\W\d][\w-]*", words[0]) and not any(
            part in self.numbers.names for part in words[0].split("-")
        ):
            raise self._unknown(words[0], where, holes=False)
        return replace(pillar, at=(mm(words[0].removesuffix(",")), mm(words[1])))

    def _hole(self, typed: str) -> str | None:
        name = typed.replace(" ", "").upper()
        return name if name in self.box.holes() else None

    def _unknown(self, name: str, where: Where, holes: bool) -> InputError:
        if holes and re.fullmatch(r"[A-Za-z]\d+", name) and name not in self.names.ever:
            valid = [*self.box.holes(), *self.names.in_use]
            return where.error(f"there is no hole or piece {name!r}. {choices(name, valid)}")
        return self.names.unknown(name, where, tuple(self.box.holes()) if holes else ())

    def _in_hole(self, place: Place, hole: str, where: Where) -> Place:
        if place.kind != "pillar":
            raise where.error(f"only a pillar goes in a hole. For a {place.kind} there, write at = [x, y].")
        if place.lets_go:
            for key in ("at", "along", "across", "lap", "against", "drop"):
                if key in self.step and (key in ("lap", "against") or getattr(place, key)):
                    raise self.where.error(f"a pillar in a hole cannot have {key}.")
        box, radius = self.box, place.shape.size[0] / 2
        x, y = box.holes()[hole]
        if not box.over_board((abs(x) + radius, abs(y) + radius, 0)):
            size = f"{box['board.length']:g} × {box['board.width']:g} mm"
            raise where.error(f"hole {hole}, at ({x:g}, {y:g}), does not fit on a board of {size}.")
        depth = box["board.hole_depth"]
        if depth > box["board.thickness"] or depth >= place.shape.size[2]:
            raise where.error(
                f"a hole {depth:g} mm deep needs a board at least that thick "
                f"(it is {box['board.thickness']:g}) and a taller pillar (it is {place.shape.size[2]:g})."
            )
        return replace(place, hole=hole)

    def _lap(self, place: Place) -> tuple[str, float]:
        where = self.where.at("lap")
        lap = values.table(self.step["lap"], where)
        if len(lap) != 1:
            raise where.error(
                "give one support and a distance, as in lap = { hub = 5 }. One end fixes the other."
            )
        ((key, typed),) = lap.items()
        name = values.name(key, where)
        if name not in place.on:
            raise where.error(f"{name!r} is not one of this step's supports. {choices(name, place.on)}")
        return name, self.numbers.one(typed, where.at(name), (0, limits.DIMENSION[1]), "mm")


def _suffixed(name: str) -> Iterator[str]:
    """name-a to name-z, then name-aa and so on."""
    for count in itertools.count(1):
        for letters in itertools.product(string.ascii_lowercase, repeat=count):
            yield f"{name}-{''.join(letters)}"
