"""Draws the flat parts of a box as an SVG file for a laser cutter. One unit of the drawing is one millimetre.

Every line is the path of the beam's centre. It runs half a kerf outside a part and half a kerf inside a hole,
so that the parts come out at their true size.

Each cut is a `path` with its own colour, in the order of cutting. LaserGRBL takes no colour from a group,
and cuts every `rect` of a group before its first `circle`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..geometry.meshes import car_boxes
from ..model.box import Box, shape_name
from ..model.editions import DISCS
from ..model.json_result import JsonResult

GAP = 3.0  # mm between the paths of neighbouring parts, and round the drawing
SHEET_GAP = 15.0  # mm between the parts of one sheet and those of the next
LINE_WIDTH = 0.025  # mm; many cutters engrave a line that is wider than a thousandth of an inch
THICKEST = 15.0  # mm; assumed, as the most that a workshop's laser cuts
ROW = 380.0  # mm; the length of a row of parts, where no board decides it
COLOURS = {"red": "#ff0000", "blue": "#0000ff", "green": "#00a000", "magenta": "#ff00ff"}

Point = tuple[float, float]


@dataclass(frozen=True)
class Sheet(JsonResult):
    """The parts that are cut from one thickness, their colour in the drawing, and the sheet's size."""

    thickness: float
    length: float
    width: float
    colour: str
    parts: dict[str, int]


class _Part(NamedTuple):
    """A part as the beam travels round it, from its top left corner, with y running down the page."""

    name: str
    copies: int
    thickness: float
    length: float
    width: float
    notch: Point | None = None  # the inner corner of a notch in its top right corner
    holes: Sequence[Point] = ()
    rounded: bool = False  # whether its ends are half circles; a disc is such a part, as long as it is wide


def laser_drawing(
    box: Box, counts: Mapping[str, int], hole: float, kerf: float
) -> tuple[str, tuple[Sheet, ...]]:
    """The text of the SVG file, and the sheets that it needs. `hole` is the diameter of a finished hole.

    Parts that are thicker than `THICKEST` are left out. If all are, there is no sheet.
    """
    parts = [part for part in _parts(box, counts, kerf) if part.thickness <= THICKEST]
    row_length = max([*(part.length for part in parts), 0.0 if box.has_board else ROW])
    lines: list[str] = []
    sheets: list[Sheet] = []
    top = GAP
    for thickness, colour in zip(dict.fromkeys(part.thickness for part in parts), COLOURS, strict=False):
        own = [part for part in parts if part.thickness == thickness]
        lines.append(f'<g id="sheet-{len(sheets) + 1}">')
        lines.append(f"<title>Cut from a sheet {thickness:g} mm thick</title>")
        length = width = 0.0
        for part, number, (x, y) in _in_rows(own, row_length):
            cuts = _cuts(part, number, (GAP + x, top + y), hole - kerf)
            lines += (_path(name, outline, COLOURS[colour]) for name, outline in cuts)
            length, width = max(length, x + part.length), max(width, y + part.width)
        lines.append("</g>")
        size = (float(math.ceil(side + 2 * GAP)) for side in (length, width))
        sheets.append(Sheet(thickness, next(size), next(size), colour, {p.name: p.copies for p in own}))
        top += width + SHEET_GAP
    across, down = _mm(row_length + 2 * GAP), _mm(top - SHEET_GAP + GAP)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}mm" height="{down}mm" '
        f'viewBox="0 0 {across} {down}">'
    )
    about = f"<desc>The paths already allow for a kerf of {kerf:g} mm. Each colour is one thickness.</desc>"
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', head, about, *lines, "</svg>\n"]), tuple(
        sheets
    )


def too_thick(box: Box, counts: Mapping[str, int]) -> list[str]:
    """The names of the flat parts that no laser cuts."""
    return [part.name for part in _parts(box, counts, 0.0) if part.thickness > THICKEST]


def _parts(box: Box, counts: Mapping[str, int], kerf: float) -> Iterator[_Part]:
    """The board or else the discs, the roads from the longest down, and the cars."""
    yield from _board(box, kerf) if box.has_board else ()
    discs = (shape_name("pillar", size) for size in DISCS)
    for name in (*discs, *(shape_name("road", size) for size in reversed(box.sizes["road"]))):
        if name in counts and not (shape := box.named_shapes()[name]).mesh:
            length, width, thickness = shape.size
            rounded = shape.round_ends or shape.kind == "pillar"
            yield _Part(name, counts[name], thickness, length + kerf, width + kerf, rounded=rounded)
    if not box.car_mesh:  # the default car is its side view, cut from a sheet as thick as the car is wide
        length, width, height = box.car().size
        _, (_, cabin) = car_boxes((length, width, height))
        yield _Part("car", counts["car"], width, length + kerf, height + kerf, (cabin[0] + kerf, cabin[2]))


def _board(box: Box, kerf: float) -> Iterator[_Part]:
    """A laser cuts right through, so a board with blind holes is a layer with holes, glued on a base."""
    length, width = box["board.length"] + kerf, box["board.width"] + kerf
    holes = [(length / 2 + x, width / 2 - y) for x, y in box.holes().values()]
    top = box["board.hole_depth"] if holes else box["board.thickness"]
    yield _Part("board", 1, top, length, width, holes=holes)
    if (base := round(box["board.thickness"] - top, 6)) > 0:
        yield _Part("board-base", 1, base, length, width)


def _in_rows(parts: Sequence[_Part], row_length: float) -> Iterator[tuple[_Part, int, Point]]:
    """Lay out every copy of the parts from left to right, and give each its number and its corner."""
    x = y = row_width = 0.0
    for part in parts:
        for number in range(1, part.copies + 1):
            if x + part.length > row_length:
                x, y, row_width = 0.0, y + row_width + GAP, 0.0
            yield part, number, (x, y)
            x, row_width = x + part.length + GAP, max(row_width, part.width)


def _cuts(part: _Part, number: int, corner: Point, hole: float) -> Iterator[tuple[str, str]]:
    """The id and the path data of each cut. Holes come first, since a part can shift once it is cut out."""
    left, top = corner
    name = f"{part.name}-{number}" if part.copies > 1 else part.name
    for n, (x, y) in enumerate(part.holes, 1):
        yield f"{name}-hole-{n}", _rounded_outline((left + x - hole / 2, top + y - hole / 2), hole, hole)
    if part.rounded:
        yield name, _rounded_outline(corner, part.length, part.width)
        return
    top_right = [(part.length, 0.0)]
    if part.notch:
        top_right = [(part.notch[0], 0.0), part.notch, (part.length, part.notch[1])]
    corners = [(0.0, 0.0), *top_right, (part.length, part.width), (0.0, part.width)]
    yield name, f"M {' L '.join(_point(left + x, top + y) for x, y in corners)} Z"


def _rounded_outline(corner: Point, length: float, width: float) -> str:
    """Two half circles, and the sides between them if it is longer than wide.

    They are drawn in quarters, because the centre of a half circle is ill defined by its rounded ends.
    """
    (left, top), radius = corner, min(length, width) / 2
    right, bottom = left + length, top + width
    quarters = [
        ((right - radius, top), (right, top + radius)),
        ((right, bottom - radius), (right - radius, bottom)),
        ((left + radius, bottom), (left, bottom - radius)),
        ((left, top + radius), (left + radius, top)),
    ]
    at = _point(left + radius, top)
    commands = [f"M {at}"]
    for start, end in quarters:
        commands += [f"L {_point(*start)}"] if _point(*start) != at else []
        at = _point(*end)
        commands.append(f"A {_point(radius, radius)} 0 0 1 {at}")
    return " ".join([*commands, "Z"])


def _path(name: str, outline: str, colour: str) -> str:
    """The colour is given twice, since some programs read only the attribute, and some only the style."""
    look = f'fill="none" stroke="{colour}" stroke-width="{LINE_WIDTH}" style="stroke:{colour};"'
    return f'<path id="{name}" {look} d="{outline}"/>'


def _point(x: float, y: float) -> str:
    return f"{_mm(x)},{_mm(y)}"


def _mm(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")
