"""The cutting list and the stock to buy, as a report and as CSV files, in the unit of reports."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from ..files.csv_files import Cell
from ..geometry.solids import solid_of
from ..lengths import MM_PER_UNIT, decimal_number, report_unit, shown_length, shown_number
from ..model.box import BUILDING, Box
from ..model.results.stock import Stock
from .laser import THICKEST, Sheet
from .tabular import Table
from .text import columns

Rows = tuple[tuple[str, ...], ...]
_TIMBER = 25.0  # mm; wood with a larger section is sold as timber, and not as dowel or strip

_INCH = MM_PER_UNIT["in"]
_NEAR = 1.25  # the ratio within which the smallest or the largest size in a shop may stand in for another

# Assumed: the usual sizes in hobby and hardware shops, in mm, for a metric shop and for one in inches.
_LENGTHS = {"mm": (1000.0, 2400.0), "in": (914.4, 2438.4)}  # of dowel and strip, and of timber
_THICKNESSES = {
    "mm": (1, 1.5, 2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 18, 21, 27, 33, 44),
    "in": tuple(n * _INCH / 32 for n in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)),
}
_DIAMETERS = {
    "mm": (
        3,
        4,
        5,
        6,
        8,
        10,
        12,
        14,
        15,
        16,
        18,
        20,
        22,
        25,
        28,
        30,
        35,
        40,
        45,
        50,
        60,
        70,
        80,
        90,
        100,
        120,
    ),
    "in": tuple(
        n * _INCH / 16 for n in (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 24, 32, 40, 48, 64, 80)
    ),
}
SHOP_SIZES = {
    "pillar.diameter": _DIAMETERS,
    "disc.diameter": _DIAMETERS,
    "road.thickness": _THICKNESSES,
    "board.thickness": _THICKNESSES,
}


def stock_length(section: Sequence[float], shop: str) -> float:
    """The length in which a shop in "mm" or "in" sells wood with this diameter, or this width and height."""
    return _LENGTHS[shop][max(section) > _TIMBER]


def _sold_as(section: Sequence[float], count: int = 1) -> str:
    is_round, plural = len(section) == 1, "s" * (count != 1)
    if max(section) > _TIMBER:
        return f"{'round' if is_round else 'planed'} timber{plural}"
    return f"{'dowel' if is_round else 'strip'}{plural}"


def _size(*sides: float) -> str:
    return f"{' × '.join(shown_number(side, None) for side in sides)} {report_unit()}"


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def piece_rows(
    box: Box, counts: Mapping[str, int], hole: float, kerf: float, number: Callable[[float], str]
) -> Rows:
    """A heading, and a row for each size of piece and for the board. `number` writes a dimension."""
    sides = ("length", "width", "height")
    rows = [("piece", "count", *(f"{side}_{report_unit()}" for side in sides), "grams_each", "note")]
    for name in counts:
        shape = box.named_shapes()[name]
        pillar = shape.kind == "pillar"
        total = _size(counts[name] * (shape.size[2 if pillar else 0] + kerf))
        sold_as = _sold_as(shape.size[:1] if pillar else shape.size[1:]).replace("dowel", "round dowel")
        sold_as += ", with its ends rounded" * shape.round_ends
        note = f"{sold_as}; total with kerf: {total}"
        mass = f"{solid_of(shape).mass(box.density(shape.kind)):.2f}"
        note = "print it" if shape.mesh else note
        note += f"; a pad of {_size(shape.pads)} under each end" * bool(shape.pads)
        rows.append((name, str(counts[name]), *map(number, shape.size), mass, note))
    if not box.has_board:
        building = (
            BUILDING,
            f"{box['box.buildings']:g}",
            *map(number, box.building_size),
            "",
            "any block will do",
        )
        return (*rows, building) if box["box.buildings"] else tuple(rows)
    holes = (
        f"{len(box.holes())} holes {_size(hole)} wide and {shown_number(box['board.hole_depth'], None)} deep "
        f"({_size(round(hole - box['pillar.diameter'], 9))} clearance)"
    )
    board = (number(box[f"board.{side}"]) for side in ("length", "width", "thickness"))
    return (*rows, ("board", "1", *board, "", holes if box.holes() else "no holes"))


def stock_rows(stock: Sequence[Stock], names: Collection[str]) -> Rows:
    """A heading, and a row for each length of stock to buy, with how many of each piece to saw from it."""
    unit = report_unit()
    rows = [("stock", f"width_{unit}", f"height_{unit}", f"length_{unit}", *names, f"left_{unit}")]
    for item in stock:
        size = [decimal_number(side) for side in (item.section[0], item.section[-1], item.length)]
        for n, bar in enumerate(item.bars, 1):
            cuts = (str(bar.cuts.get(name, 0)) for name in names)
            rows.append((f"{item.kind} {_sold_as(item.section)} {n}", *size, *cuts, decimal_number(bar.left)))
    return tuple(rows)


def with_numbers(rows: Rows) -> Table:
    """A list as a table, with numbers in every column but the first and the note."""

    def value(column: str, text: str) -> Cell:
        if column in (rows[0][0], "note") or not text:
            return text or None
        return int(text) if "_" not in column else float(text)  # a measure's name ends in its unit

    return Table(rows[0], ([*map(value, rows[0], row)] for row in rows[1:]))


def stock_report(box: Box, stock: Sequence[Stock], kerf: float) -> list[str]:
    """What to buy, and what to saw from each length. Lengths that are sawn alike share a line."""
    lines = [f"To saw the pieces, with a kerf of {_size(kerf)}, buy:"]
    for item in stock:
        sold_as = _sold_as(item.section, item.count)
        lines.append(f"  {item.count} {sold_as} of {_size(*item.section)}, {_size(item.length)} long")
        alike: dict[str, int] = {}
        for bar in item.bars:
            cuts = f"{_listed(bar.cuts)}; {shown_length(bar.left, 0)} left"
            alike[cuts] = alike.get(cuts, 0) + 1
        lines += [f"    from {f'each of {n}' if n > 1 else 'one'}: {cuts}" for cuts, n in alike.items()]
    board = _size(box["board.length"], box["board.width"], box["board.thickness"])
    return [*lines, f"  1 sheet of {board}, for the board"] if box.has_board else lines


def shop_report(box: Box, shop_sizes: Mapping[str, Sequence[float]], shop: str) -> list[str]:
    """The dimensions that shops do not usually sell, with the nearest that they do, if any is near."""
    lines = [
        f"  {key} is {_size(box[key])}: {' or '.join(map(_size, sizes))}" for key, sizes in shop_sizes.items()
    ]
    heading = "The nearest sizes that shops usually sell, to check with --set before you buy:"
    if lines and box.scale != 1:
        lines.append(f"  Divide each by the scale, {box.scale:g}, to give it as a key.")
    unusual = [
        f"{key} is {_size(box[key])}, and shops usually sell only {shown_number(sold[shop][0], None)} to "
        f"{_size(sold[shop][-1])}. It must be made or ordered specially."
        for key, sold in SHOP_SIZES.items()
        if box.uses(key) and not is_in_shop_range(key, box[key], shop)
    ]
    return [heading, *lines, *unusual] if lines else unusual


def laser_report(sheets: Sequence[Sheet], kerf: float, too_thick: Sequence[str]) -> list[str]:
    """The sheet that each colour of the drawing is cut from."""
    rows = [
        (
            sheet.colour,
            f"{_size(sheet.thickness)} thick",
            f"{shown_number(sheet.length, 0)} × {shown_length(sheet.width, 0)}",
            _listed(sheet.parts),
        )
        for sheet in sheets
    ]
    heading = f"Or cut the flat parts by laser, with a kerf of {_size(kerf)}, from these sheets:"
    lines = [heading, *(f"  {line}" for line in columns(rows))] if rows else []
    sawn = f"A laser cuts up to about {_size(THICKEST)}, so these must be sawn: {', '.join(too_thick)}."
    return [*lines, sawn] if too_thick else lines


def is_in_shop_range(key: str, size: float, shop: str) -> bool:
    """Whether a shop in "mm" or "in" sells anything near this size."""
    sold = SHOP_SIZES[key][shop]
    return min(sold) / _NEAR <= size <= max(sold) * _NEAR


def nearest_shop_sizes(key: str, size: float, shop: str) -> tuple[float, ...]:
    """The sizes just below and above this one that a shop in "mm" or "in" sells.

    There are none if it sells this size, or nothing near it.
    """
    sold = SHOP_SIZES[key][shop]
    if not is_in_shop_range(key, size, shop) or any(abs(size - other) < 0.005 for other in sold):
        return ()
    below, above = [other for other in sold if other < size], [other for other in sold if other > size]
    return tuple(round(float(other), 6) for other in (*below[-1:], *above[:1]))
