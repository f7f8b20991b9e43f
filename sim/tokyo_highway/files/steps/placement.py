"""Work out where a step puts its piece: its shape, its supports, and the new pillars that it sets."""

from __future__ import annotations

import itertools
import math
import re
import string
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...lengths import shown_length, shown_number
from ...model import limits
from ...model.actions import Place
from ...model.box import Kind, Shape
from ...model.errors import InputError, Where, choices, quoted
from ...model.space import Vec, scale
from .. import formulas, values
from ..mesh_paths import NOT_FROM_THE_PAGE, MeshPath
from ..settings import check_pads
from .step_kind import StepContext

DISTANCE = (0, limits.DIMENSION[1])  # mm
_SHORT_FORMS = '"tall A1" (in a hole), "tall r1 -40" (along a piece) or "tall -60 0" (on the board)'


class PlacementReader:
    """Reads the keys of one placement that refer to the piece set or to earlier steps.

    `step` holds the keys that were given, already validated by their `PlacementStep`.
    """

    def __init__(self, kind: Kind, step: Mapping[str, Any], context: StepContext, where: Where) -> None:
        self.kind, self.step, self.where = kind, step, where
        self.box, self.numbers, self.names = context.box, context.numbers, context.names
        self.pillars: list[Place] = []

    def read(self) -> tuple[Place, ...]:
        """The new pillars in the step's list of supports, and then the step's own piece."""
        kind, step, where = self.kind, self.step, self.where
        name = step[kind]
        if kind == "car" and self.names.in_game:
            self.names.game_car(name, where.at(kind))
        copied = {key: value for key, value in step.items() if key not in (kind, "size", "mesh", "on", "lap")}
        shape, size = self._shape(kind, step.get("size"), where)
        if diameter := step.get("diameter"):
            shape = replace(shape, size=(diameter, diameter, shape.size[2]))
        place = Place(name, shape, size, lets_go=not self.names.in_game, **copied)
        self._check_ends(place)
        if "on" in step:
            place = self._supports(place, step["on"])
        elif not (place.at or place.pose or place.lean):
            raise where.error(f"say where {name!r} goes, with at = [x, y] or on = ID.")
        if place.down is not None and len(place.on) != 1:
            raise where.at("down").error("a road down to the ground has one support, as in on = ID.")
        if place.against:
            self.names.existing(place.against, where.at("against"))
        if place.lean:
            self.names.existing(place.lean.against, where.at("lean").at("against"))
        if "lap" in step:
            place = replace(place, lap=self._lap(place))
        if name in place.needs:
            raise where.error(f"{name!r} cannot be placed on or against itself.")
        self.names.add(place, self.box, where.at(kind))
        places = (*self.pillars, place)
        for placed in places:
            if self.names.in_game and placed.kind != "car":
                self._check_game_piece(placed)
        return places

    def _check_ends(self, place: Place) -> None:
        """Refuse a pillar whose askew ends could cut through each other."""
        diameter, _, height = place.shape.size
        slopes = sum(math.tan(math.radians(end.askew)) for end in (place.foot, place.top) if end)
        if height <= diameter * slopes:
            raise self.where.error(
                f"{place.id!r} is too short for ends so far out of square: "
                f"it is {shown_length(height, None)} high, "
                f"and they need over {shown_length(diameter * slopes)}."
            )

    def _check_game_piece(self, place: Place) -> None:
        """In a game, a pillar or a road has one of the box's sizes, and an id of its own."""
        setup = self.names.setup
        if place.id in (*setup.car_ids, *setup.starters, *(one.id for one in setup.set_up)):
            raise self.where.at(self.kind).error(
                f"the id {place.id!r} is that of a piece of the box. Choose another."
            )
        if place.size is None:
            valid = ", ".join(self.box.sizes[place.kind])
            raise self.where.at("size").error(f"in a game a {place.kind}'s size is a name: {valid}.")

    def _shape(self, kind: Kind, size: Any, where: Where) -> tuple[Shape, str | None]:
        """The piece's shape, and the name of its size if it was given by name."""
        if kind == "car":
            return self.box.car(), None
        if kind == "block":
            return self._block(size), None
        where = where.at("size")
        named = None
        if isinstance(size, str) and size.strip().isalpha() and size.strip() not in self.numbers.names:
            named = values.word(size, where, self.box.sizes[kind])
        elif isinstance(size, str) and size.strip() in self.box.sizes[kind]:  # and not a parameter
            named = size.strip()
        if named:
            return self.box.sized(kind, named), named
        mm = self.numbers.one(size, where, limits.DIMENSION, "mm")
        shape = self.box.pillar(mm) if kind == "pillar" else self.box.road(mm)
        check_pads(shape, where)
        return shape, None

    def _block(self, size: Vec | None) -> Shape:
        if size:
            return Shape("block", size)
        if "mesh" not in self.step:
            raise self.where.error('a block needs a size: [length, width, height], or else mesh = "FILE".')
        where = self.where.at("mesh")
        if not isinstance(self.step["mesh"], MeshPath):  # a scenario has located each of its own
            raise where.error(NOT_FROM_THE_PAGE)
        mesh, extents = self.step["mesh"].read(where)
        sides = zip(("length", "width", "height"), extents, strict=True)
        for name, side in sides:
            self.numbers.one(round(side, 6), where.at(f"its {name}"), limits.DIMENSION, "mm")
        return Shape("block", scale(extents, self.box.scale), mesh)

    def _supports(self, place: Place, on: Any) -> Place:
        """Read `on`: a piece, a hole, or a list of supports."""
        where = self.where.at("on")
        if not isinstance(on, list | tuple):
            name = values.name(on, where)
            if name in self.names.in_use:
                return replace(place, on=(name,))
            if hole := self._hole(name):
                return self._in_hole(place, hole, where, own=True)
            if " " not in name and not self.names.known(name):
                raise self._unknown_error(name, where, place.kind == "pillar")
            on = [on]
        if not values.items(on, where, limits.SUPPORTS, "supports"):
            raise where.error("the list of supports is empty.")
        if place.at and len(on) > 1:
            raise self.where.error(
                "at cannot go with several supports. Shift the piece with along and across."
            )
        taken = {place.id, *(values.text(item, where).partition("=")[0].strip() for item in on)}
        free_ids = (
            name for name in _pillar_ids(place.id) if name not in self.names.in_use and name not in taken
        )
        supports = tuple(self._support(item, where, free_ids) for item in on)
        if len(set(supports)) < len(supports):
            raise where.error("a support is named twice.")
        return replace(place, on=supports)

    def _support(self, item: Any, where: Where, free_ids: Iterator[str]) -> str:
        """The id of one support. An item in the short form, such as "tall A1", also sets a new pillar."""
        typed = " ".join(values.text(item, where).split())
        if " " not in typed.replace("=", " ") or self.names.known(typed):
            name = values.name(typed, where)
            if name not in self.names.in_use and (hole := self._hole(name)):
                raise where.error(f'{name!r} is a hole. To set a pillar in it, add a size: "medium {hole}".')
            return self.names.existing(name, where)
        where = where.at(quoted(typed))
        own_name, named, rest = typed.rpartition("=")
        size, spot = self._size_and_spot(rest.strip())
        name = values.name(own_name, where) if named else next(free_ids)
        pillar = self._position_pillar(
            Place(name, *self._shape("pillar", size, where), lets_go=False), spot, where
        )
        self.names.add(pillar, self.box, where)
        self.pillars.append(pillar)
        return name

    def _size_and_spot(self, typed: str) -> tuple[str, str]:
        """Split a short form after its size, which may have spaces in it, as in "1 1/2 in A1"."""
        size, _, spot = typed.partition(" ")
        words = spot.split()
        starts = (" ".join(words[: count + 1]) for count in range(len(words)))
        if words and not any(self.names.known(start) for start in starts):  # a piece may be called "m"
            size = formulas.words_in(typed)[0]
        return size, typed.removeprefix(size).strip()

    def _position_pillar(self, pillar: Place, spot: str, where: Where) -> Place:
        """Where the short form puts its pillar: in a hole, on a piece, or on the board."""

        def mm(typed: str) -> float:
            return self.numbers.one(typed, where, limits.OFFSET, "mm")

        words = spot.split()
        for count in range(len(words), 0, -1):  # an id may have spaces in it
            support = " ".join(words[:count])
            if support in self.names.in_use or (self.names.known(support) and not self._hole(spot)):
                return replace(pillar, on=(support,), along=mm(" ".join(words[count:]) or "0"))
        if hole := self._hole(spot):
            return self._in_hole(pillar, hole, where, own=False)
        if len(words) == 1 and re.match(r"[^\W\d]", spot):
            raise self._unknown_error(spot, where, holes=True)
        words = formulas.words_in(spot)
        if len(words) != 2:
            hint = "A formula here has no spaces."
            if len(words) == 1 and " " in spot:
                hint = f'{quoted(spot)} is one length. Put a comma between x and y: "tall -60, 1/2 in".'
            raise where.error(f"a new pillar is written {_SHORT_FORMS}. {hint}")
        if re.fullmatch(r"[^\W\d][\w-]*", words[0]) and not any(
            part in self.numbers.names for part in words[0].split("-")
        ):
            raise self._unknown_error(words[0], where, holes=False)
        return replace(pillar, at=(mm(words[0].removesuffix(",")), mm(words[1])))

    def _hole(self, typed: str) -> str | None:
        """The name of the hole that is meant, or None if the board has no such hole."""
        name = typed.replace(" ", "").upper()
        return name if name in self.box.holes() else None

    def _unknown_error(self, name: str, where: Where, holes: bool) -> InputError:
        if holes and re.fullmatch(r"[A-Za-z]\d+", name) and name not in self.names.ever:
            valid = [*self.box.holes(), *self.names.in_use]
            return where.error(f"there is no hole or piece {name!r}. {choices(name, valid)}")
        return self.names.unknown_error(name, where, tuple(self.box.holes()) if holes else ())

    def _in_hole(self, place: Place, hole: str, where: Where, own: bool) -> Place:
        """Put a pillar in a hole that it fits. `own` is false for a pillar in the short form."""
        if place.kind != "pillar":
            raise where.error(f"only a pillar goes in a hole. For a {place.kind} there, write at = [x, y].")
        if own:
            for key in ("at", "along", "across", "lap", "against", "drop"):
                if key in self.step and (key in ("lap", "against") or getattr(place, key)):
                    raise self.where.error(f"a pillar in a hole cannot have {key}.")
        box, radius = self.box, place.shape.size[0] / 2
        x, y = box.holes()[hole]
        if not box.over_board((abs(x) + radius, abs(y) + radius, 0)):
            size = f"{shown_number(box['board.length'], None)} × {shown_length(box['board.width'], None)}"
            raise where.error(f"hole {hole}, at ({x:g}, {y:g}), does not fit on a board of {size}.")
        if box.play_in_hole(place.shape) < 0:
            raise where.error(
                f"{place.id!r} is {shown_length(2 * radius, None)} thick, "
                f"and does not fit in hole {hole}, which is "
                f"{shown_length(box['board.hole_diameter'], None)} wide. "
                "Make board.hole_diameter at least pillar.diameter."
            )
        depth = box["board.hole_depth"]
        if depth > box["board.thickness"] or depth >= place.shape.size[2]:
            raise where.error(
                f"a hole {shown_length(depth, None)} deep needs a board at least that thick "
                f"(it is {shown_length(box['board.thickness'], None)}) "
                f"and a taller pillar (it is {shown_length(place.shape.size[2], None)})."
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
        return name, self.numbers.one(typed, where.at(name), DISTANCE, "mm")


def _pillar_ids(name: str) -> Iterator[str]:
    """Ids for new pillars under the piece `name`: name-a to name-z, then name-aa and so on."""
    for count in itertools.count(1):
        for letters in itertools.product(string.ascii_lowercase, repeat=count):
            yield f"{name}-{''.join(letters)}"
