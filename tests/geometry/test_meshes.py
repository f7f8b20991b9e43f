import math

import numpy as np
import pytest
import trimesh

import tokyo_highway as th
from tokyo_highway.bundled import bundled
from tokyo_highway.geometry import meshes, solids
from tokyo_highway.model.box import Box, Shape
from tokyo_highway.model.space import X, Y, Z, rotate


def test_the_bundled_meshes_are_what_the_generator_makes():
    made = meshes.box_meshes(Box())
    assert sorted(path.stem for path in bundled("assets/meshes").glob("*.stl")) == sorted(
        [*made, "arch-wedge"]
    )
    for name, mesh in made.items():
        saved = trimesh.load_mesh(bundled("assets/meshes") / f"{name}.stl")
        assert saved.is_volume
        assert saved.volume == pytest.approx(mesh.volume, rel=1e-6)
        corners = [np.unique(np.float32(m.vertices).round(3) + 0.0, axis=0) for m in (saved, mesh)]
        np.testing.assert_allclose(*corners, atol=2e-3)


def test_the_simulation_weighs_the_bundled_file(tmp_path, monkeypatch):
    trimesh.creation.box((100, 16, 6)).export(tmp_path / "road-short.stl")
    monkeypatch.setattr(meshes, "bundled", lambda folder: tmp_path)
    solids.solid_of.cache_clear()
    solids._moments.cache_clear()
    try:
        result = th.run(th.Scenario([{"road": "r", "size": "short", "at": [0, 0]}]))
    finally:
        solids.solid_of.cache_clear()
        solids._moments.cache_clear()
    assert result.pieces["r"].mass == pytest.approx(100 * 16 * 6 * 0.0007)


def test_the_board_has_its_holes():
    board = meshes.generate_board(Box())
    assert 400 * 300 * 5 - board.volume == pytest.approx(16 * math.pi * 6**2 * 3, rel=0.002)
    assert Box().holes()["A1"] == (-140, 60) and Box().holes()["B8"] == (140, -60)


@pytest.mark.parametrize(("d", "h"), [(12, 60), (9, 31)])
def test_a_pillar_has_a_cylinders_inertia(d, h):
    solid = solids.solid_of(Shape("pillar", (d, d, h)))
    across = (3 * d * d / 4 + h * h) / 12
    assert solid.mass(700) == pytest.approx(math.pi * d * d / 4 * h * 0.0007, rel=2e-4)
    assert solid.gyration == pytest.approx((across, across, d * d / 8), rel=2e-4)


@pytest.mark.parametrize("size", [(16, 8, 7), (30, 11, 9)])
def test_a_cars_centre_and_inertia_are_those_of_its_two_boxes(size):
    length, width, height = size
    boxes = [
        (np.array([0, 0, -0.2 * height]), np.array([length, width, 0.6 * height])),
        (np.array([-length / 6, 0, 0.3 * height]), np.array([2 * length / 3, width, 0.4 * height])),
    ]
    volume = sum(sides.prod() for _, sides in boxes)
    centre = sum(middle * sides.prod() for middle, sides in boxes) / volume
    spread = (
        sum(s.prod() * (np.diag(s**2 / 12) + np.outer(m - centre, m - centre)) for m, s in boxes) / volume
    )

    solid = solids.solid_of(Shape("car", size))
    axes = np.array([rotate(solid.centre.xyzw, axis) for axis in (X, Y, Z)]).T
    assert solid.volume == pytest.approx(volume)
    assert solid.centre.position == pytest.approx(centre, abs=1e-5)
    inertia = np.trace(spread) * np.eye(3) - spread
    np.testing.assert_allclose(axes @ np.diag(solid.gyration) @ axes.T, inertia, atol=1e-4)
