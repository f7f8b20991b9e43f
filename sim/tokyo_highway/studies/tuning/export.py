"""Writes the files from which to make a full box: STL meshes, cutting lists and a drawing for a laser."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...files import values
from ...files.csv_files import csv_bytes
from ...files.disk import PathLike, make_folder, with_home, write_all
from ...files.loading import Pieces, overridden
from ...files.overwriting import check_outputs
from ...files.records import read_rules
from ...files.settings import PieceSettings
from ...geometry.meshes import generate, generate_board
from ...geometry.solids import solid_of
from ...lengths import decimal_number, read_unit, report_unit, shown_length, shown_number
from ...lengths import units as shown_in
from ...model.box import BUILDING, SNUG, Box, Shape
from ...model.editions import EDITIONS
from ...model.errors import InputError, Where
from ...model.frozen import FrozenMap
from ...model.json_result import JsonResult
from ...model.results.stock import Stock
from ...rules.editions import piece_set_warnings
from ...rules.setups import box_contents
from ...views import cutting_list
from ...views.cutting_list import SHOP_SIZES, nearest_shop_sizes
from ...views.laser import Sheet, laser_drawing, too_thick
from ...views.tabular import Row, Tables, Tabular
from ...views.text import columns
from .sawing import pack

# Assumed values, in mm. Guides to filament printing ask for 0.2 to 0.3 mm on each side of a peg.
CLEARANCE = 0.5  # by which a hole is wider than a pillar
PRESS_FIT = 0.4  # a printed hole with less clearance than this grips too hard, or does not take the pillar
KERF = 1.0  # of a fine hand saw
LASER_KERF = 0.2
STOCK_LIMITS = (1, 10_000)
SAWN = ("pillar", "road", "car")
CUTTING_LIST, STOCK_LIST, LASER = "cutting-list.csv", "stock-list.csv", "laser.svg"

_size = partial(shown_length, digits=None)


def wood_of(box: Box, players: int = 2) -> float:
    """The mass of a full box in grams, without the board and the buildings."""
    shapes, counts = box.named_shapes(), box_contents(box, players)
    return sum(
        count * solid_of(shapes[name]).mass(box.density(shapes[name].kind)) for name, count in counts.items()
    )


class TextRows(tuple[tuple[str, ...], ...]):
    """The cutting list's heading and rows as text. Calling it does what `rows()` does on any other result."""

    result: Tabular

    def __call__(self, table: str | None = None) -> list[Row]:
        return Tabular.rows(self.result, table)


@dataclass(frozen=True)
class ExportResult(JsonResult, Tabular):
    """What was written. It has the fields of `highway export --json`, and prints as the cutting list."""

    files: tuple[str, ...]  # the STL files
    cutting_list: str
    clearance: float
    wood: float
    # `field()` keeps the inherited method from becoming this field's default.
    rows: TextRows = field()
    warnings: tuple[str, ...] = ()
    hole_diameter: float = 0.0
    kerf: float = KERF
    stock_list: str = ""
    stock: tuple[Stock, ...] = field(default=(), hash=False)
    shop_sizes: Mapping[str, tuple[float, ...]] = field(default_factory=FrozenMap)
    laser: str = ""
    laser_kerf: float = LASER_KERF
    sheets: tuple[Sheet, ...] = field(default=(), hash=False)
    _report: str = field(default="", repr=False)
    _stock_rows: tuple[tuple[str, ...], ...] = field(default=(), repr=False)

    _json_omit = ("rows",)

    def __post_init__(self) -> None:
        rows = TextRows(self.rows)
        rows.result = self
        object.__setattr__(self, "rows", rows)

    def _tables(self) -> Tables:
        return {
            "pieces": lambda: cutting_list.with_numbers(self.rows),
            "stock": lambda: cutting_list.with_numbers(self._stock_rows),
        }

    def __str__(self) -> str:
        return self._report


def export(
    folder: PathLike,
    *,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    clearance: float | str | None = None,
    kerf: float | str = KERF,
    stock: float | str | Mapping[str, float | str] | None = None,
    laser_kerf: float | str = LASER_KERF,
    units: str | None = None,
    rules: Mapping[str, str | int] | None = None,
) -> ExportResult:
    """Write an STL file for each piece and the board, a cutting list, the stock to buy, and a laser's SVG.

    `clearance` is how much wider a hole is than a pillar. `kerf` and `laser_kerf` are the widths of a cut.
    `stock` is the length in which wood is sold: one for all, or a table by "pillar", "road" and "car".
    `units` is "mm", "cm" or "in", for the lists and the report. The meshes and the drawing are always in mm.
    `rules` chooses the `edition` and the number of `players` that the box is for.
    The files are written all or not at all, so that a folder never mixes two sets.
    """
    folder = with_home(folder)
    unit = report_unit() if units is None else read_unit(units)
    shop = "in" if unit == "in" else "mm"
    settings, where = overridden(PieceSettings(), pieces, set), Where(("rules",))
    options = read_rules({"edition": settings.edition, **values.table(rules or {}, where)}, where)
    box, numbers = settings.for_game(options).resolve()
    counts = {name: count for name, count in box_contents(box, options["players"]).items() if count}
    kerf = numbers.one(kerf, Where(("kerf",)), (0, 10), "mm")
    laser_kerf = numbers.one(laser_kerf, Where(("laser_kerf",)), (0, 2), "mm")
    if clearance is not None:
        clearance = numbers.one(clearance, Where(("clearance",)), (0, 5), "mm")
    with shown_in(unit):
        hole = _hole_diameter(box, clearance)
        _check_holes(box, hole, laser_kerf)
        plans = tuple(_plan_stock(box, counts, _stock_lengths(stock, numbers), shop, kerf))
        rows = cutting_list.piece_rows(box, counts, hole, kerf, decimal_number)
        stock_rows = cutting_list.stock_rows(plans, counts)
    meshes = {str(Path(folder, f"{name}.stl")): data for name, data in _stl_files(box, counts, hole)}
    drawing, sheets = laser_drawing(box, counts, hole, laser_kerf)
    with shown_in("mm"):
        warnings = tuple(_warnings(box, hole))
    nearest = {key: nearest_shop_sizes(key, box[key], shop) for key in SHOP_SIZES if box.uses(key)}
    result = ExportResult(
        files=tuple(meshes),
        cutting_list=str(Path(folder, CUTTING_LIST)),
        clearance=round(hole - box.diameter, 9),
        wood=round(wood_of(box, options["players"]), 2),
        rows=TextRows(rows),
        _stock_rows=stock_rows,
        warnings=warnings,
        hole_diameter=hole,
        kerf=kerf,
        stock_list=str(Path(folder, STOCK_LIST)),
        stock=plans,
        shop_sizes=FrozenMap({key: sizes for key, sizes in nearest.items() if sizes}),
        laser=str(Path(folder, LASER)) if sheets else "",
        laser_kerf=laser_kerf,
        sheets=sheets,
    )
    contents = {
        **meshes,
        result.cutting_list: csv_bytes(rows),
        result.stock_list: csv_bytes(stock_rows),
        **({result.laser: drawing.encode()} if sheets else {}),
    }
    check_outputs(contents, [pieces, set])
    make_folder(folder)
    write_all(contents)
    with shown_in(unit):
        return replace(result, _report=_report(box, counts, result, shop))


def possible_files(folder: PathLike) -> list[Path]:
    """Every file that `export` may write in a folder, for any edition."""
    shapes = {name for edition in EDITIONS for name in Box(edition=edition).named_shapes()}
    meshes = (f"{name}.stl" for name in {*shapes, "board", BUILDING})
    return [Path(folder, name) for name in (*meshes, CUTTING_LIST, STOCK_LIST, LASER)]


def _report(box: Box, counts: Mapping[str, int], result: ExportResult, shop: str) -> str:
    hole = result.hole_diameter
    rows = cutting_list.piece_rows(box, counts, hole, result.kerf, partial(shown_number, digits=None))
    written = (f"{len(result.files)} STL files", result.cutting_list, result.stock_list, result.laser)
    *most, last = filter(None, written)
    closing = [f"Wrote {', '.join(most)} and {last}. The pieces weigh {result.wood:.0f} g."]
    if box.holes() and not box["board.hole_diameter"] and result.clearance:
        closing.append(
            "This piece set is simulated with holes that grip their pillars. "
            "If yours turn out loose, measure one and set board.hole_diameter."
        )
    parts = [
        columns(rows, right=range(1, 6)),
        cutting_list.stock_report(box, result.stock, result.kerf),
        cutting_list.laser_report(result.sheets, result.laser_kerf, too_thick(box, counts)),
        cutting_list.shop_report(box, result.shop_sizes, shop),
        [*closing, *(f"Warning: {warning}" for warning in _warnings(box, hole))],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _stl_files(box: Box, counts: Mapping[str, int], hole: float) -> Iterator[tuple[str, bytes]]:
    meshes = {name: generate(shape) for name, shape in box.named_shapes().items() if name in counts}
    if box.has_board:
        drilled = FrozenMap({**box.values, "pillar.diameter": hole, "board.hole_diameter": 0.0})
        meshes["board"] = generate_board(replace(box, values=drilled))
    elif box["box.buildings"]:
        meshes[BUILDING] = generate(Shape("block", box.building_size))
    for name, mesh in meshes.items():
        mesh.apply_translation((0, 0, -mesh.bounds[0, 2]))  # onto the printer's bed
        yield name, mesh.export(file_type="stl")


def _stock_lengths(typed: object, numbers: values.Numbers) -> dict[str, float]:
    """The length of stock for each kind of piece for which the user gave one."""
    where = Where(("stock",))
    if isinstance(typed, Mapping):
        given = values.table(typed, where, SAWN)
        return {kind: numbers.one(value, where.at(kind), STOCK_LIMITS, "mm") for kind, value in given.items()}
    return {} if typed is None else dict.fromkeys(SAWN, numbers.one(typed, where, STOCK_LIMITS, "mm"))


def _plan_stock(
    box: Box, counts: Mapping[str, int], lengths: Mapping[str, float], shop: str, kerf: float
) -> Iterator[Stock]:
    """What to buy for each kind of piece. A piece with a mesh of its own is printed, and needs no stock."""
    for kind in SAWN:
        shapes = {
            name: s
            for name, s in box.named_shapes().items()
            if s.kind == kind and not s.mesh and name in counts
        }
        if not shapes:
            continue
        cuts = [(name, s.size[2 if kind == "pillar" else 0], counts[name]) for name, s in shapes.items()]
        name, longest, _ = max(cuts, key=lambda cut: cut[1])
        section = shapes[name].size[:1] if kind == "pillar" else shapes[name].size[1:]
        length = lengths.get(kind, max(cutting_list.stock_length(section, shop), longest))
        if longest > length + SNUG:
            raise InputError(
                f"stock: a {name} is {_size(longest)} long, and cannot be cut from {_size(length)}. "
                f"Give longer stock for each {kind}, or a smaller piece. A bare number is in millimetres."
            )
        bars = pack(cuts, length, kerf)
        yield Stock(kind, section, length, len(bars), bars)


def _hole_diameter(box: Box, clearance: float | None) -> float:
    """A given clearance comes first, then the piece set's own diameter, and then the default clearance."""
    pillar, own = box.diameter, box["board.hole_diameter"]
    if clearance is not None or not own:
        return round(pillar + (CLEARANCE if clearance is None else clearance), 9)
    if box.holes() and own < pillar - SNUG:
        raise InputError(
            f"board.hole_diameter: a pillar is {_size(pillar)} thick, "
            f"and does not fit in a hole of {_size(own)}."
        )
    return own


def _warnings(box: Box, hole: float) -> Iterator[str]:
    yield from piece_set_warnings(box)
    own, play = box["board.hole_diameter"], round(hole - box["pillar.diameter"], 9)
    if box.holes() and own and abs(hole - own) > SNUG:
        yield (
            f"The clearance makes the holes {_size(hole)} wide, "
            f"but the piece set is simulated with board.hole_diameter ({_size(own)})."
        )
    elif box.holes() and own and play < PRESS_FIT:
        yield (
            f"board.hole_diameter leaves {_size(play)} of clearance, a press fit in a printed board. "
            f"To print it, give a clearance of {_size(CLEARANCE)}."
        )


def _check_holes(box: Box, hole: float, laser_kerf: float) -> None:
    """Refuse holes that are deeper than the board, reach over its edge, overlap, or cannot be cut."""
    holes = box.holes()
    if not holes:
        return
    if box["board.hole_depth"] > box["board.thickness"]:
        raise InputError(
            f"board.hole_depth: {_size(box['board.hole_depth'])} is more than the board's thickness."
        )
    for name, (x, y) in holes.items():
        if not box.over_board((abs(x) + 0.51 * hole, abs(y) + 0.51 * hole, 0)):
            at = f"({shown_number(x, None)}, {shown_number(y, None)})"
            raise InputError(f"board: hole {name}, {_size(hole)} wide at {at}, does not fit on the board.")
    for neighbour, key in (("A2", "board.hole_spacing"), ("B1", "board.row_spacing")):
        if neighbour in holes and box[key] <= 1.01 * hole:
            raise InputError(
                f"board: holes A1 and {neighbour} are {_size(hole)} wide and only {_size(box[key])} apart."
            )
    if laser_kerf >= hole:
        raise InputError(f"laser_kerf: a beam {_size(laser_kerf)} wide cannot cut a hole of {_size(hole)}.")
