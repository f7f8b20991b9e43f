"""A file of marks: where a sheet of paper, the pillars and the roads of a boxed game are in a photo."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from ..model import limits
from ..model.editions import PLAYERS
from ..model.errors import InputError, Where, choices, quoted
from ..model.game_setup import Options
from . import disk, values
from .file_kinds import Document, FileTable, locate
from .piece_keys import count_key
from .piece_sets import read_settings
from .records import read_rules
from .settings import PieceSettings
from .tables import (
    HERE,
    TEXT,
    Key,
    Table,
    flag,
    list_schema,
    nested,
    number_schema,
    one_or_list_schema,
    piece_id,
    reference,
    vector,
    word,
)
from .values import Numbers

Pixel = tuple[float, float]  # right and down from the top left of the upright picture
PAPER = {"a4": (297.0, 210.0), "a3": (420.0, 297.0), "letter": (279.4, 215.9)}  # mm
_PIXELS = (0, 100_000)


def _paper(value: Any, numbers: Numbers) -> tuple[float, ...]:
    if isinstance(value, list | tuple):
        return numbers.several(value, HERE, ("length", "width"), (20, limits.DIMENSION[1]), "mm")
    if not isinstance(value, str) or value.strip().lower() not in PAPER:
        raise HERE.error(f'{values.shown(value)} is not "A4", "A3", "Letter" or [length, width] in mm.')
    return PAPER[value.strip().lower()]


def _focal(value: Any, numbers: Numbers) -> float:
    try:
        return numbers.one(value, HERE, limits.FOCAL, "mm")
    except InputError:
        raise HERE.error(
            f"{values.shown(value)} is not a focal length as on 35 mm film, "
            f"from {limits.FOCAL[0]:g} to {limits.FOCAL[1]:g} mm. A phone's main camera has about 26."
        ) from None


def _corners(value: Any, numbers: Numbers) -> tuple[Any, ...]:
    if len(values.items(value, HERE, limits.MARKS, "corners")) != 4:
        raise HERE.error(f"a sheet has 4 corners, not {len(value)}.")
    return tuple(
        numbers.several(one, HERE.at(f"corner {n}"), "uv", _PIXELS) for n, one in enumerate(value, 1)
    )


def _ends(value: Any, _: Numbers) -> tuple[str, ...]:
    listed = values.items(value, HERE, 2, "pillars") if isinstance(value, list | tuple) else [value]
    return tuple(values.name(one, HERE) for one in listed)


def _marks(noun: str, table: str) -> Key:
    return Key(
        f"The {noun}, in any order.",
        list_schema(reference(table), limits.MARKS),
        lambda value, _: values.items(value, HERE, limits.MARKS, noun),
    )


class SheetMark(Table):
    """A sheet of paper that lies flat on the table."""

    size: Annotated[
        tuple[float, float],
        Key(
            '"A4", "A3", "Letter", or [length, width] in mm.',
            {"anyOf": [{"enum": ["A4", "A3", "Letter"]}, list_schema(number_schema(limits.DIMENSION), 2, 2)]},
            _paper,
            if_missing='say how large it is: size = "A4", "Letter" or [length, width].',
        ),
    ]
    corners: Annotated[
        tuple[Pixel, ...],
        Key(
            "Anticlockwise, beginning along a long side. The first is the origin, and +x runs to the second.",
            list_schema(list_schema(number_schema(_PIXELS), 2, 2), 4, 4),
            _corners,
        ),
    ]


class PillarMark(Table):
    """A pillar in the photo."""

    id: Annotated[str, piece_id("Any name, by which the roads refer to it.")]
    top: Annotated[Pixel, vector("The middle of its top.", "uv", _PIXELS, "pixels")]
    discs: Annotated[
        float | None, count_key("How many discs it has, if you can count them.", limits.DISCS)
    ] = None
    start: Annotated[str | None, word("The player whose first disc it is.", PLAYERS)] = None
    junction: Annotated[bool, flag("Its top disc is a yellow one.")] = False


class RoadMark(Table):
    """A road in the photo."""

    on: Annotated[
        tuple[str, ...],
        Key("Its two pillars, or the one of an entrance or an exit.", one_or_list_schema(TEXT, 2, 1), _ends),
    ]
    down: Annotated[
        Pixel | None, vector("The low end of an entrance or an exit.", "uv", _PIXELS, "pixels")
    ] = None
    cars: Annotated[float, count_key("How many cars stand on it.", (0, limits.CARS[1]))] = 0
    turn: Annotated[float | None, count_key("The turn in which it was laid, if you know.", (1, 1000))] = None

    @property
    def name(self) -> str:
        return f"the road {self.on[0]}–{self.on[1]}" if self.on[1:] else f"the road down from {self.on[0]}"


class MarksFile(FileTable):
    """A file of marks: where the pieces of a boxed game are in a photo."""

    photo: Annotated[
        str,
        Key(
            "A JPEG or PNG file, relative to this file.",
            {"type": "string"},
            lambda v, _: values.text(v, HERE),
        ),
    ] = ""
    size: Annotated[
        Pixel | None, vector("The upright picture's.", ("width", "height"), (16, _PIXELS[1]), "pixels")
    ] = None
    focal: Annotated[
        float | None,
        Key(
            "The focal length in mm, as on 35 mm film. By default the photo's.",
            number_schema(limits.FOCAL),
            _focal,
        ),
    ] = None
    rules: Annotated[Any, Key("The rule options.", reference("Rules"))] = None
    sheet: Annotated[
        SheetMark,
        nested(
            "The sheet of paper.",
            SheetMark,
            if_missing='mark a sheet of paper: sheet = { size = "A4", corners = […] }.',
        ),
    ]
    pillar: Annotated[Any, _marks("pillars", "PillarMark")] = ()
    road: Annotated[Any, _marks("roads", "RoadMark")] = ()


@dataclass(frozen=True, init=False)
class Marks(Document):
    """What a file of marks holds. Whether the marks fit a game is for `trace` to find."""

    noun = "file of marks"
    title: str
    photo: Path | None
    size: Pixel
    focal: float | None
    rules: Options
    names_first: bool  # whether the file says who began
    sheet: SheetMark
    pillars: Mapping[str, PillarMark]
    roads: tuple[RoadMark, ...]
    settings: PieceSettings
    where: Where

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        file = MarksFile.read(table, where)
        pillars: dict[str, PillarMark] = {}
        for n, typed in enumerate(file.pillar, 1):
            name = typed.get("id") if isinstance(typed, Mapping) else None
            pillar = PillarMark.read(
                typed, where.at(f"pillar {quoted(name) if isinstance(name, str) else n}")
            )
            if pillars.setdefault(pillar.id, pillar) is not pillar:
                raise where.at(f"pillar {n}").error(f"the id {pillar.id!r} is given twice.")
        roads = tuple(_road(typed, pillars, where.at(f"road {n}")) for n, typed in enumerate(file.road, 1))
        given = values.table(file.rules or {}, where.at("rules"))
        starts = max(2, len({pillar.start for pillar in pillars.values()} - {None}))
        rules = read_rules({"edition": "boxed", "players": starts, **given}, where.at("rules"))
        if rules["edition"] != "boxed":
            raise where.at("rules").error('only the boxed game can be traced. Write edition = "boxed".')
        photo = (
            (folder or Path()) / disk.with_home(file.photo.strip().replace("\\", "/")) if file.photo else None
        )
        size, focal = _size_and_focal(file, photo, where)
        vars(self).update(
            title=file.title,
            photo=photo,
            size=size,
            focal=focal,
            where=where,
            rules=rules,
            names_first="first" in given,
            sheet=file.sheet,
            pillars=pillars,
            roads=roads,
            settings=read_settings(file.pieces, file.params, where, folder).for_game(rules),
        )
        self._check_in_picture()

    def _check_in_picture(self) -> None:
        points = [(f"sheet: corner {n}", corner) for n, corner in enumerate(self.sheet.corners, 1)]
        points += [(f"pillar {pillar.id}", pillar.top) for pillar in self.pillars.values()]
        points += [(road.name, road.down) for road in self.roads if road.down]
        for name, (u, v) in points:
            if u > self.size[0] or v > self.size[1]:
                raise self.where.at(name).error(
                    f"[{u:g}, {v:g}] is outside the picture, "
                    f"which is {self.size[0]:g} × {self.size[1]:g} pixels."
                )


def _road(typed: Any, pillars: Mapping[str, PillarMark], where: Where) -> RoadMark:
    road = RoadMark.read(typed, where)
    for name in road.on:
        if name not in pillars:
            raise where.at("on").error(f"there is no pillar {name!r}. {choices(name, pillars)}")
    if len(set(road.on)) != len(road.on) or len(road.on) != (1 if road.down else 2):
        raise where.error('a road has two pillars, as in on = ["a", "b"], or else one and down = [u, v].')
    return road


def _size_and_focal(file: MarksFile, path: Path | None, where: Where) -> tuple[Pixel, float | None]:
    """Each as the file gives it, or else as the photo does."""
    if not path:
        if not file.size:
            raise where.error('give the picture\'s size = [width, height] in pixels, or photo = "FILE".')
        return file.size, file.focal
    from .photos import read_photo  # Pillow is slow to import

    here = where.at("photo").at(path)
    photo = read_photo(disk.read_bytes(path, limits.PHOTO_BYTES, here), here)
    width, height = file.size or photo.size
    if abs(width / height * photo.size[1] / photo.size[0] - 1) > 0.01:
        raise where.at("size").error(
            f"{width:g} × {height:g} is not the shape of the upright photo, which is "
            f"{photo.size[0]} × {photo.size[1]} pixels. Mark the photo as it is shown, and uncropped."
        )
    return (width, height), file.focal or photo.focal
