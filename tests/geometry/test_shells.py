"""Meshes of several shells. Each expected volume is arithmetic on boxes, or a count of unit cubes."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import tokyo_highway as th
from tokyo_highway.geometry.meshes import read_mesh
from tokyo_highway.model.box import MeshFile

FAULTS = Path(__file__).parents[1] / "faults"
OUT, IN = False, True


def box(low, high, inward=OUT):
    mesh = trimesh.creation.box(bounds=[np.broadcast_to(low, 3), np.broadcast_to(high, 3)])
    return mesh.triangles[:, ::-1] if inward else mesh.triangles


def read(triangles, suffix="stl"):
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    data = trimesh.Trimesh(triangles.reshape(-1, 3), faces, process=False).export(file_type=suffix)
    return read_mesh(MeshFile(suffix, data.encode() if isinstance(data, str) else data))


CASES = {
    "overlapping": ([(0, 10), (8, 12)], 1000 + 64 - 8),
    "inside out, poking out": ([(0, 10), (8, 12, IN)], 1000 + 64 - 8),
    "inside out, apart": ([(0, 10), (12, 16, IN)], 1000 + 64),
    "inside out, apart, of equal size": ([(0, 10), (12, 22, IN)], 2000),
    "inside out, flush with the surface": ([(0, 10), ((2, 2, 6), (6, 6, 10), IN)], 1000),
    "buried": ([(0, 10), (2, 6)], 1000),
    "cavity": ([(0, 10), (2, 6, IN)], 1000 - 64),
    "thin walls": ([(0, 10), (0.01, 9.99, IN)], 1000 - 9.98**3),
    "overlapping cavities": ([(0, 10), (1, 5, IN), (4, 7, IN)], 1000 - 64 - 27 + 1),
    "cavity and an overlapping part": ([(0, 10), (2, 6, IN), (8, 12)], 1000 - 64 + 56),
    "cavity and an inside-out part": ([(0, 10), (2, 6, IN), (8, 12, IN)], 1000 - 64 + 56),
    "cavity in an inside-out part": ([(0, 10), (12, 18, IN), (14, 16)], 1000 + 216 - 8),
    "solid in a cavity": ([(0, 10), (1, 9, IN), (3, 6)], 1000 - 512 + 27),
    "inside-out solid in a cavity": ([(0, 10), (1, 9, IN), (3, 6, IN)], 1000 - 512 + 27),
    "inside-out solid on a cavity's floor": ([(0, 10), (1, 9, IN), ((3, 3, 1), (6, 6, 4), IN)], 515),
    "hollow solid in a cavity": ([(0, 10), (1, 9, IN), (2, 8), (3, 7, IN)], 1000 - 512 + 216 - 64),
    "axle through a cavity": ([(0, 10), (2, 8, IN), ((-1, 4, 4), (11, 5, 5))], 1000 - 216 + 6 + 2),
    "cavity across two parts": ([(0, 10), ((9, 1, 1), (20, 9, 9)), ((5, 4, 4), (15, 6, 6), IN)], 1600),
    "sharing an edge": ([(0, 10), ((10, 10, 0), (15, 15, 10), IN)], 1250),
    "sharing a face": ([(0, 10), ((0, 0, 10), (10, 10, 14))], 1400),
    "sharing a face, inside out": ([(0, 10), ((0, 0, 10), (10, 10, 14), IN)], 1400),
    "written twice": ([(0, 10), (2, 6, IN), (0, 10), (2, 6, IN)], 1000 - 64),
}


@pytest.mark.parametrize("case", CASES)
def test_the_volume_does_not_depend_on_how_the_file_is_written(case):
    shells, volume = CASES[case]
    turn = Rotation.from_euler("xyz", (10, 20, 30), degrees=True).as_matrix()
    for suffix, order, winding in itertools.product(("stl", "obj"), (1, -1), (1, -1)):
        triangles = np.vstack([box(*shell) for shell in shells[::order]])[:, ::winding]
        assert read(triangles, suffix).volume == pytest.approx(volume, abs=1e-3)
        assert read(triangles @ turn, suffix).volume == pytest.approx(volume, abs=1e-2)
        shuffled = np.random.default_rng([order + 1, winding + 1]).permutation(triangles)
        assert read(shuffled, suffix).volume == pytest.approx(volume, abs=1e-3)


@pytest.mark.parametrize("seed", range(40))
def test_boxes_wound_at_random_fill_the_unit_cubes_that_they_cover(seed):
    """They all stand on the floor, so none is a cavity. On so small a grid many share edges and faces."""
    random = np.random.default_rng(seed)
    filled, shells = np.zeros((4, 4, 4), dtype=bool), []
    for _ in range(random.integers(2, 6)):
        low = np.array([*random.integers(0, 3, 2), 0])
        high = low + random.integers(1, 3, 3)
        filled[tuple(map(slice, low, high))] = True
        shells.append(box(low, high, random.random() < 0.5))
    mesh = read(np.vstack(shells))
    assert mesh.volume == pytest.approx(filled.sum())
    centre = (cubes := np.argwhere(filled)).mean(axis=0) - (cubes.min(axis=0) + cubes.max(axis=0)) / 2
    assert mesh.center_mass == pytest.approx(centre, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_flipped_and_shuffled_triangles_keep_a_cavity(seed):
    random = np.random.default_rng(seed)
    triangles = np.vstack([box(0, 10), box(2, 6, IN), box(8, 12)])
    flipped = random.choice(len(triangles), 5, replace=False)
    triangles[flipped] = triangles[flipped, ::-1]
    assert read(random.permutation(triangles)).volume == pytest.approx(1000 - 64 + 56)


@pytest.mark.parametrize(
    ("name", "volume"),
    [("cabin-inside-out", 16 * 8 * 4 + 8 * 6 * 2.9), ("one-flipped-triangle", 16 * 8 * 7)],
)
def test_the_mass_of_a_badly_wound_file(name, volume):
    result = th.run(th.Scenario([{"car": "c", "at": [0, 0]}]), pieces={"car.mesh": FAULTS / f"{name}.stl"})
    assert result.pieces["c"].mass == pytest.approx(volume * 0.0007, rel=1e-5)


def test_the_error_says_where_a_hole_is():
    with pytest.raises(th.InputError, match=r"edge from \(\d+, \d+, \d+\) to .* has only one triangle"):
        read(box(0, 10)[1:])


def test_a_sheet_with_two_sides_is_refused():
    side = np.array([[(0, 0, 0), (9, 0, 0), (9, 9, 0)], [(0, 0, 0), (9, 9, 0), (0, 9, 0)]], dtype=float)
    with pytest.raises(th.InputError, match="no volume"):
        read(np.vstack([side, side[:, ::-1]]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "shift_jis"])
def test_a_comment_may_be_in_any_encoding(encoding):
    text = "# 20° ± 1\n" + trimesh.creation.box((2, 3, 4)).export(file_type="obj")
    assert read_mesh(MeshFile("obj", text.encode(encoding))).volume == pytest.approx(24)


def test_a_binary_header_may_hold_any_bytes():
    data = b"\xff\xfe\x81" + trimesh.creation.box((2, 3, 4)).export(file_type="stl")[3:]
    assert read_mesh(MeshFile("stl", data)).volume == pytest.approx(24)


@pytest.mark.parametrize("header", [bytes(80), b"solid box".ljust(80)])
@pytest.mark.parametrize("tail", [b"\n", b"\0", b"\r\n", b"\x1a", b"endsolid box\n", bytes(100)])
def test_bytes_after_the_triangles_of_a_binary_file_are_ignored(header, tail):
    data = header + trimesh.creation.box((2, 3, 4)).export(file_type="stl")[80:]
    assert read_mesh(MeshFile("stl", data + tail)).volume == pytest.approx(24)
    with pytest.raises(th.InputError, match="counts 12 triangles, and it holds 11"):
        read_mesh(MeshFile("stl", data[:-20]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_text_stl_file_is_not_taken_for_a_binary_one(encoding):
    text = trimesh.creation.box((2, 3, 4)).export(file_type="stl_ascii")
    assert read_mesh(MeshFile("stl", text.encode(encoding))).volume == pytest.approx(24)
