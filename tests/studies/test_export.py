"""What `export` writes, measured from the files: the meshes, the laser's paths and the stock to buy."""

import csv
import itertools
import math
import random
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from scipy.optimize import LinearConstraint, milp

import tokyo_highway as th
from tokyo_highway.studies.tuning.sawing import pack

SVG = "{http://www.w3.org/2000/svg}"
GRID = {"board.rows": 5, "board.holes": 7, "board.row_spacing": "2 in", "board.hole_spacing": "1 in"}


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def corners(element):
    """The ends of a path's segments. Arcs are quarters, so these include its extreme points."""
    ends = re.findall(r"([\d.]+),([\d.]+) (?=[LAZ])", element.get("d"))
    return np.array(ends, dtype=float)


def fewest_bars(pieces, length, kerf):
    """An integer program over every way to fill one bar."""
    counts = [count for _, _, count in pieces]
    ways = [
        way
        for way in itertools.product(*(range(count + 1) for count in counts))
        if sum(n * size for n, (_, size, _) in zip(way, pieces, strict=True)) + (sum(way) - 1) * kerf
        <= length
    ]
    return round(
        milp(np.ones(len(ways)), integrality=1, constraints=LinearConstraint(np.array(ways).T, counts)).fun
    )


def test_packing_cuts_every_piece_from_the_fewest_bars():
    rng = random.Random(1)
    for _ in range(60):
        pieces = [(name, rng.randint(15, 100), rng.randint(1, 6)) for name in "abc"]
        length, kerf = rng.randint(100, 300), rng.choice([0, 1, 3])
        bars, sizes = pack(pieces, length, kerf), {name: size for name, size, _ in pieces}
        assert len(bars) == fewest_bars(pieces, length, kerf)
        assert sum((Counter(bar.cuts) for bar in bars), Counter()) == {name: n for name, _, n in pieces}
        for bar in bars:
            left = length - sum(n * (sizes[name] + kerf) for name, n in bar.cuts.items())
            assert left >= -kerf and bar.left == max(0, left)


@pytest.mark.parametrize(("kerf", "bars"), [(0, 1), (0.01, 2)])
def test_an_exact_fit_in_inches_takes_one_bar_until_there_is_a_kerf(kerf, bars):
    assert len(pack([("a", 76.2, 12)], 914.4, kerf)) == bars


def test_the_stock_counts_the_kerf(highway):
    """The pillars are 12 × 20 + 8 × 40 + 8 × 60 = 1040 mm, with 27 cuts between them."""

    def dowels(*options):
        return highway("export", "box", *options, "--json").json["stock"][0]

    assert dowels("--kerf", "2 mm", "--stock", "109.4 cm")["count"] == 1
    assert dowels("--kerf", "2 mm", "--stock", 2000, "--stock", "pillar=1093")["count"] == 2
    bought = rows("box/stock-list.csv")
    for piece in rows("box/cutting-list.csv")[:-1]:
        assert sum(int(bar[piece["piece"]]) for bar in bought) == int(piece["count"])
    assert f"{12 * (20 + 2)} mm" in rows("box/cutting-list.csv")[0]["note"]


def test_the_lists_are_in_inches_and_the_json_in_mm(highway):
    sizes = ["--set", 'pillar.diameter=1/2"', "--set", "pillar.tall=2¼ in", "--units", "in"]
    report = highway("export", "box", *sizes).out
    assert "dowels of 1/2 in, 36 in long" in report and "2 1/4" in report and " mm" not in report
    assert "road.thickness is 0.1181 in: 3/32 in or 1/8 in" in report
    data = highway("export", "box", *sizes, "--json").json
    assert (data["hole_diameter"], data["stock"][0]["section"]) == (13.2, [12.7])
    assert "pillar.diameter" not in data["shop_sizes"]
    tall = rows("box/cutting-list.csv")[2]
    assert (tall["width_in"], tall["height_in"]) == ("0.5", "2.25")
    inches = {"pillar.diameter": "1/2 in", "pillar.tall": "2 1/4 in"}
    assert str(th.export("box", set=inches, units="in")) == report.rstrip()
    with th.units("in"):
        assert str(th.export("box", set=inches)) == report.rstrip()


@pytest.mark.parametrize(
    ("keys", "options", "hole", "warning"),
    [
        ({}, {}, 12.5, None),
        ({"board.hole_diameter": "1/2 in", "board.hole_depth": 5}, {}, 12.7, None),
        ({"board.hole_diameter": 12.2}, {}, 12.2, "press fit"),
        ({"board.hole_diameter": 13}, {"clearance": "1/64 in"}, 12 + 25.4 / 64, "simulated with"),
    ],
)
def test_the_mesh_and_the_drawing_have_the_same_holes(tmp_path, keys, options, hole, warning):
    result = th.export(tmp_path, set=GRID | keys, laser_kerf=0.3, **options)
    about_holes = [text for text in result.warnings if "clearance" in text]
    assert [warning in text for text in about_holes] == [True] * bool(warning)
    board, depth = trimesh.load_mesh(tmp_path / "board.stl"), keys.get("board.hole_depth", 3)
    assert board.is_volume and board.euler_number == (2 - 2 * 35 if depth == 5 else 2)
    assert 400 * 300 * 5 - board.volume == pytest.approx(35 * math.pi * hole**2 / 4 * depth, rel=0.002)

    svg = ElementTree.parse(result.laser).getroot()
    middle = corners(svg.find(".//*[@id='board']")).mean(axis=0)
    rims = [corners(path)[1:] for path in svg.iter(f"{SVG}path") if "-hole-" in path.get("id")]
    circles = np.array([(*rim.mean(axis=0), np.ptp(rim[:, 0]) / 2) for rim in rims])
    grid = [(25.4 * across, 50.8 * down) for down in range(-2, 3) for across in range(-3, 4)]
    assert circles[:, :2] - middle == pytest.approx(np.array(grid), abs=1e-3)
    assert 2 * circles[:, 2] + 0.3 == pytest.approx(hole, abs=1e-3)
    assert (svg.find(".//*[@id='board-base']") is None) == (depth == 5)


@pytest.mark.parametrize("keys", [{}, {"road.long": 500, "road.thickness": 4, "board.holes": 0}])
def test_the_laser_s_parts_are_true_to_size_and_lie_apart(tmp_path, keys):
    result = th.export(tmp_path, set=keys, laser_kerf="0.01 in")
    svg = ElementTree.parse(result.laser).getroot()
    _, _, width, height = svg.get("viewBox").split()
    assert (svg.get("width"), svg.get("height")) == (f"{width}mm", f"{height}mm")
    parts = {e.get("id"): corners(e) for e in svg.iter(f"{SVG}path") if "-hole-" not in e.get("id")}
    sizes = Counter(tuple((np.ptp(points, axis=0) - 0.254).round(3)) for points in parts.values())
    assert sizes == {
        (400, 300): 1 if keys else 2,
        (keys.get("road.long", 150), 16): 8,
        (100, 16): 6,
        (16, 7): 4,
    }
    for a, b in itertools.combinations(parts.values(), 2):
        assert max(*(a.min(axis=0) - b.max(axis=0)), *(b.min(axis=0) - a.max(axis=0))) > 1
    every = np.vstack(list(parts.values()))
    assert every.min() > 0 and (every.max(axis=0) < (float(width), float(height))).all()
    assert [sheet.thickness for sheet in result.sheets] == ([5, 4, 8] if keys else [3, 2, 8])

    # An outline with square corners that is offset by d gains its perimeter times d, and 4 d².
    x, y = parts["car-1"].T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    side = trimesh.load_mesh(tmp_path / "car.stl").volume / 8
    assert area == pytest.approx(side + 2 * (16 + 7) * 0.127 + 4 * 0.127**2, abs=0.01)


def test_a_car_with_its_own_mesh_is_only_printed(tmp_path):
    trimesh.creation.box((15, 7, 6)).export(tmp_path / "van.stl")
    result = th.export(tmp_path, set={"car.mesh": tmp_path / "van.stl"})
    assert [stock.kind for stock in result.stock] == ["pillar", "road"]
    assert not any("car" in sheet.parts for sheet in result.sheets)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--stock road=114", "road-long is 150 mm long, and cannot be cut from 114 mm"),
        ("--stock 36", "A bare number is in millimetres"),
        ("--stock raod=300", "Did you mean 'road'"),
        ("--kerf -1", "kerf: "),
        ("--laser-kerf 1in", "laser_kerf: "),
        ("--units yards", "not a unit for reports"),
        ("--set board.hole_diameter=11", "does not fit in a hole of 11 mm"),
        ("--set board.rows=4", "hole A1, 12.5 mm wide at (-140, 180), does not fit"),
        ("--set board.row_spacing=12", "A1 and B1"),
    ],
)
def test_bad_input_writes_nothing(highway, options, said):
    ran = highway("export", "box", *options.split())
    assert ran.status == 2 and said in ran.err and not Path("box").exists()


@pytest.mark.parametrize("edition", ["pegboard", "boxed"])
def test_every_cut_is_a_closed_path_with_its_own_colour_and_holes_come_first(tmp_path, edition):
    result = th.export(tmp_path, rules={"edition": edition})
    svg = ElementTree.parse(result.laser).getroot()
    assert {e.tag.removeprefix(SVG) for e in svg.iter()} == {"svg", "desc", "g", "title", "path"}
    colours = [{path.get("stroke") for path in group.iter(f"{SVG}path")} for group in svg.iter(f"{SVG}g")]
    assert colours == [{"#ff0000"}, {"#0000ff"}, {"#00a000"}]
    paths = list(svg.iter(f"{SVG}path"))
    assert all(p.get("d").endswith("Z") and f"stroke:{p.get('stroke')};" in p.get("style") for p in paths)
    if edition == "pegboard":
        assert [p.get("id") for p in paths[:17]] == [*(f"board-hole-{n}" for n in range(1, 17)), "board"]


@pytest.mark.parametrize(("size", "nearest"), [(188, None), (0.9, None), (130, (120,)), (26, (25, 28))])
def test_only_a_shop_size_that_is_near_is_offered(tmp_path, size, nearest):
    result = th.export(tmp_path, rules={"edition": "boxed"}, set={"disc.diameter": size})
    assert result.shop_sizes.get("disc.diameter") == nearest
    assert ("sell only 3 to 120 mm" in str(result)) == (nearest is None)
