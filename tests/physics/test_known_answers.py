"""The cases of docs/accuracy.md, each within its allowance."""

import pytest

from benchmarks.inputs import boxed_cases, cases

LIMITS = [
    *cases.limits("default", 45, 0),
    *cases.odd_limits(4, seed=2),
    *cases.extreme_pillars(0),
    *cases.extreme_pillars(217),
    *boxed_cases.limits(33),
]
FIGURES = [
    *cases.figures("default", 0),
    *cases.figures("default", 45),
    *cases.figures("slim", 200),
    *cases.figures("stout", 117),
    *boxed_cases.figures(33),
    *(pytest.param(case, marks=pytest.mark.long) for case in cases.long_figures(45, longest=2)),
]


def label(case):
    return f"{case.name}, {case.variant}"


@pytest.mark.parametrize("case", LIMITS, ids=label)
def test_limit(case):
    early, late = case.allowed
    assert case.holds(case.truth + early)
    assert not case.holds(case.truth + late / 2)  # a false "it stands" gets half the allowance


@pytest.mark.parametrize("case", FIGURES, ids=label)
def test_figure(case):
    low, high = case.allowed
    assert low <= case.measure() - case.truth <= high


@pytest.mark.parametrize("toward", [0, 30, 90, *range(7, 360, 11)])
def test_a_road_never_slips_late(toward):
    limit = cases.atan(0.4)
    verdicts = [
        cases.run(cases.tilted(cases.IN_HOLES, toward)(limit + extra), {}).verdict for extra in (-0.3, 0.2)
    ]
    assert verdicts == ["stands", "collapses"]


def test_the_slicker_of_two_supports_does_not_borrow_the_others_friction():
    """Sideways each pillar bears its own share, so the road pivots once the rims' twist is used up too."""
    base = {"block": "base", "size": [140, 60, 4], "at": [0, 0], "rotate": 30, "mass": 60}
    slick, plain = ({"pillar": n, "size": 10, "on": "base", "along": x} for n, x in (("a", -40), ("b", 40)))
    steps = [base, {**slick, "grip": 0.6}, plain, {"road": "r", "size": "short", "on": ["a", "b"]}]
    twist = (0.4 + 0.24) * 6 / 80  # at most, of both rims over their distance
    tilted = cases.tilted(steps, 120)(cases.atan(0.24 + twist / 2) + 0.3)
    assert cases.run(tilted, {"friction.board": 0.9}).verdict != "stands"


@pytest.mark.parametrize("yaw", range(3, 360, 30))
def test_the_overhang_stands_at_98_percent_in_any_direction(yaw):
    assert cases.run(cases.overhang(yaw, 60, 98), {}).verdict == "stands"


@pytest.mark.parametrize("yaw", [0, 77])
@pytest.mark.parametrize("fixed", [True, False])
def test_a_ramp_of_80_mm_slides_off(yaw, fixed):
    assert cases.run(cases.bridge("short", "tall", 80, yaw, fixed), {}).pieces["r"].state == "fallen"


@pytest.mark.parametrize(("extra", "state"), [(-0.5, "standing"), (0.5, "fallen")])
def test_a_car_on_a_car_has_the_cars_friction(extra, state):
    steps = [{"car": "a", "at": [0, 0], "fixed": True}, {"car": "b", "on": "a", "along": -2}]
    result = cases.run(cases.tilted(steps, 90)(cases.atan(0.3) + extra), {})
    assert result.pieces["b"].state == state
