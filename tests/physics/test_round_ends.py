"""Roads with round ends, on stacks of discs and a bare table."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

import tokyo_highway as th
from tokyo_highway.geometry import gaps, seats
from tokyo_highway.geometry.ground import ground_of
from tokyo_highway.geometry.meshes import generate
from tokyo_highway.geometry.solids import solid_of
from tokyo_highway.model.actions import Place
from tokyo_highway.model.box import Flaws, Shape
from tokyo_highway.model.position import Piece
from tokyo_highway.model.space import Pose, X, Y, Z, scale

STICK = Shape("road", (114.0, 10.0, 2.0), round_ends=True)
ENTRANCE = [
    {"pillar": "a", "size": "grey", "at": [0, 0]},
    {"road": "in", "size": "long", "on": "a", "down": 180},
    {"car": "car", "on": "in"},
]


def boxed(steps, **keys):
    return th.Scenario(steps, pieces={"edition": "boxed", **keys})


@pytest.mark.parametrize("size", [(114, 10, 2), (30, 20, 5)])
def test_the_mass_and_inertia_are_those_of_the_mesh(size):
    shape = Shape("road", size, round_ends=True)
    mesh, solid = generate(shape), solid_of(shape)
    length, width, thickness = size
    assert mesh.is_watertight
    assert mesh.extents == pytest.approx(size)
    assert solid.volume == pytest.approx(((length - width) * width + math.pi * width**2 / 4) * thickness)
    assert mesh.volume == pytest.approx(solid.volume, rel=2e-3)
    assert np.diag(mesh.moment_inertia) / mesh.volume == pytest.approx(solid.gyration, rel=2e-3)


def test_the_bounds_touch_the_road_in_any_pose():
    for xyzw in np.random.default_rng(0).standard_normal((20, 4)):
        pose = Pose((1.0, 2.0, 3.0), tuple(xyzw / np.linalg.norm(xyzw)))
        low = [-gaps.reach(STICK, pose, scale(axis, -1)) for axis in (X, Y, Z)]
        high = [gaps.reach(STICK, pose, axis) for axis in (X, Y, Z)]
        assert Piece("r", STICK, 1.0, pose, pose).bounds == pytest.approx([*low, *high], abs=0.02)


def test_a_bowed_and_twisted_road_keeps_its_round_ends():
    shape = Shape("road", STICK.size, flaws=Flaws(bow=0.5, twist=3), round_ends=True)
    diagonal = (math.sqrt(0.5), math.sqrt(0.5), 0.0)
    reach = 52 * math.sqrt(0.5) + 5
    assert gaps.reach(shape, Pose((0, 0, 0)), diagonal) == pytest.approx(reach, abs=0.05)
    assert (generate(shape).vertices @ diagonal).max() == pytest.approx(reach, abs=0.05)


@pytest.mark.parametrize("skipping", [True, False])
@pytest.mark.parametrize("flaws", [{}, {"bow": 0.4, "twist": 1.5}])
def test_an_entrance_stands_on_the_bare_table(skipping, flaws):
    result = th.run(boxed([ENTRANCE[0], ENTRANCE[1] | flaws, ENTRANCE[2]]), skipping=skipping)
    assert result.verdict == "stands"
    assert result.recording.end.pieces["in"].shape.round_ends
    assert result.recording.end.pieces["in"].bounds[2] < 0.01


def test_a_car_that_slides_off_an_entrance_has_fallen():
    result = th.run(boxed(ENTRANCE, **{"friction.car": 0.02}))
    states = {name: piece.state for name, piece in result.recording.end.pieces.items()}
    assert states == {"a": "standing", "in": "standing", "car": "fallen"}


@pytest.mark.parametrize("seed", range(24))
def test_a_ramp_s_seat_touches_both_supports_and_is_not_rolled(seed):
    rng = random.Random(seed)
    heights = rng.sample([10, 20, 30, 40], 2)
    steps = [
        {"pillar": "a", "size": heights[0], "at": [5, -7]},
        {"pillar": "b", "size": heights[1], "at": [5 + 108 * math.cos(seed), -7 + 108 * math.sin(seed)]},
    ]
    position = th.run(boxed(steps)).recording.end
    place = Place("r", STICK, on=("a", "b"), across=rng.uniform(-3, 3), rotate=rng.uniform(-1, 1))
    if seed % 3 == 0:
        place = replace(place, on=("a",), down=rng.uniform(0, 360))
    place = (
        replace(place, lap=("a", rng.uniform(6, 12)))
        if seed % 2
        else replace(place, along=rng.uniform(-2, 2))
    )
    road = seats.seated(position, place)
    supports = [
        position.pieces["a"],
        position.pieces["b"] if "b" in place.on else ground_of(position.box).table,
    ]
    # Measured between rounded edges, by the distance search that the seat does not use.
    assert [gaps.gap(road, support).size for support in supports] == pytest.approx([0.015] * 2, abs=0.02)
    assert road.pose.left[2] == pytest.approx(0, abs=1e-9)
