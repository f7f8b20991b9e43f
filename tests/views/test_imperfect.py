"""Imperfect pieces and real pegboards, as the meshes and the still pictures have them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tokyo_highway as th
from tokyo_highway.geometry import meshes
from tokyo_highway.geometry.fingers import OPENING
from tokyo_highway.model.box import Box, Cut, Flaws, Shape
from tokyo_highway.model.frozen import FrozenMap
from tokyo_highway.views import drawing, oblique
from tokyo_highway.views.replay_page import page_data

CUTS = st.builds(Cut, st.floats(0, 20), st.floats(-360, 360))


def drawn_points(shape):
    """The corners of the mesh, of the still picture and of the animation."""
    return meshes.generate(shape).vertices, np.vstack(drawing.corners(shape)), oblique._faces(shape)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(CUTS, CUTS)
def test_a_pillar_is_drawn_between_the_planes_of_its_cuts(foot, top):
    def rise(cut, points):
        toward = math.radians(cut.toward)
        return math.tan(math.radians(cut.askew)) * (points[:, :2] @ (math.cos(toward), math.sin(toward)))

    shape = Shape("pillar", (12, 12, 18), flaws=Flaws(foot, top))
    for points in (found.reshape(-1, 3) for found in drawn_points(shape)):
        above, below = points[:, 2] - (-9 + rise(foot, points)), 9 - rise(top, points) - points[:, 2]
        for gaps in (above, below):
            assert gaps.min() > -1e-9 and (gaps < 1e-9).sum() >= drawing.SIDES
    assert meshes.generate(shape).volume == pytest.approx(math.pi * 36 * 18, rel=2e-4)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-5, 5), st.floats(-15, 15))
def test_a_road_is_drawn_round_its_mid_surface(bow, twist):
    shape = Shape("road", (160, 16, 3), flaws=Flaws(bow=bow, twist=twist))
    for x, y, z in (found.reshape(-1, 3).T for found in drawn_points(shape)):
        middle = bow * (1 / 3 - (x / 80) ** 2) + y * np.tan(math.radians(twist) * x / 160)
        assert abs(z - middle) == pytest.approx(1.5) and len(np.unique(x.round(6))) > 10
    assert meshes.generate(shape).is_volume


def test_a_bowed_road_has_one_hollow_outline():
    shape = Shape("road", (160, 16, 3), flaws=Flaws(bow=4))
    (outline,) = drawing.silhouettes(shape, [part[:, [0, 2]] for part in drawing.corners(shape)])
    x, z = outline.T
    assert abs(x @ np.roll(z, 1) - z @ np.roll(x, 1)) / 2 == pytest.approx(160 * 3, rel=0.01)


def test_a_board_has_holes_of_the_given_diameter():
    keys = {"board.rows": 5, "board.row_spacing": 30, "board.hole_diameter": 13}
    board = meshes.generate_board(Box(FrozenMap({**Box().values, **keys})))
    assert 400 * 300 * 5 - board.volume == pytest.approx(5 * 8 * math.pi * 6.5**2 * 3, rel=0.002)


def test_the_page_of_the_largest_grid_stays_small():
    keys = {"rows": 26, "holes": 100, "row_spacing": 15, "hole_spacing": 15, "length": 1000, "width": 500}
    scenario = th.Scenario([{"pillar": "p", "size": "tall", "on": "Z50"}], pieces={"board": keys})
    assert len(th.run(scenario).html()) < 1e6


def test_the_page_notes_a_piece_that_needs_tweezers():
    walls = ((0, 14, 60, 10), (0, -14, 60, 10), (18, 0, 10, 17), (-18, 0, 10, 17))  # 5 mm from the car
    steps = [
        {"block": f"w{n}", "size": [length, width, 60], "at": [x, y], "fixed": True}
        for n, (x, y, length, width) in enumerate(walls)
    ]
    data = page_data(th.run(th.Scenario([*steps, {"car": "c", "at": [0, 0]}])))
    assert data["lines"][-2]["text"].startswith("c needs tweezers")
    assert data["actors"][-1]["words"][-1] == f"room {5 - OPENING:.1f} mm"
