import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from tokyo_highway.geometry import gaps
from tokyo_highway.model.box import Shape
from tokyo_highway.model.position import Piece
from tokyo_highway.model.space import UNTURNED, Pose

ROAD, PILLAR = Shape("road", (100, 16, 3)), Shape("pillar", (12, 12, 40))
ROUNDING = 0.08  # of the edges, which the independent answers leave sharp


def piece(name, shape, position, xyzw=UNTURNED):
    pose = Pose(tuple(position), tuple(xyzw))
    return Piece(name, shape, 1.0, pose, pose)


def scattered(seed):
    rng = np.random.default_rng(seed)
    return [
        piece(
            name,
            (ROAD, PILLAR)[rng.integers(2)],
            rng.uniform(-20, 20, 3),
            Rotation.random(None, rng).as_quat(),
        )
        for name in "ab"
    ]


def distance_by_optimising(a, b):
    turns = [Rotation.from_quat(p.pose.xyzw).as_matrix() for p in (a, b)]
    offset = np.subtract(a.pose.position, b.pose.position)
    both = np.hstack([turns[0], -turns[1]])
    rims = [
        {"type": "ineq", "fun": lambda x, n=n: 36 - x[n] ** 2 - x[n + 1] ** 2}
        for n, p in ((0, a), (3, b))
        if p.kind == "pillar"
    ]
    found = minimize(
        lambda x: ((offset + both @ x) ** 2).sum(),
        np.zeros(6),
        jac=lambda x: 2 * both.T @ (offset + both @ x),
        bounds=[(-side / 2, side / 2) for p in (a, b) for side in p.shape.size],
        constraints=rims,
        method="SLSQP",
        options={"ftol": 1e-10, "maxiter": 300},
    )
    return math.sqrt(found.fun)


@given(st.integers(0, 10**6))
def test_a_gap_is_the_least_distance(seed):
    a, b = scattered(seed)
    assert max(0, gaps.gap(a, b).size) == pytest.approx(distance_by_optimising(a, b), abs=ROUNDING)


@given(st.integers(0, 10**6))
def test_the_lowest_free_spot_is_free_and_no_higher_than_it_must_be(seed):
    a, b = scattered(seed)
    lifted = gaps.lowest_free(a, [b])
    assert not gaps.overlaps(lifted, b)
    assert lifted.pose.position[:2] == a.pose.position[:2]
    assert lifted == a or distance_by_optimising(lifted, b) < ROUNDING


@given(st.integers(0, 10**6))
def test_bounds_are_tight(seed):
    a, _ = scattered(seed)
    reaches = [
        sign * gaps.reach(a.shape, a.pose, tuple(sign * axis)) for sign in (-1, 1) for axis in np.eye(3)
    ]
    assert a.bounds == pytest.approx(reaches, abs=ROUNDING)


def test_pieces_that_only_touch_do_not_overlap():
    pillar = piece("p", PILLAR, (0, 0, 20))
    for other in (
        piece("r", ROAD, (30, 0, 41.5)),
        piece("q", PILLAR, (12, 0, 20)),
        piece("q", PILLAR, (0, 0, 60)),
    ):
        assert gaps.gap(pillar, other).size == pytest.approx(0, abs=1e-4)
        assert not gaps.overlaps(pillar, other)
