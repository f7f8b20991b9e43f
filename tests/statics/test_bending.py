"""Roads as beams, against the textbook formulas."""

from pathlib import Path

import pytest

import tokyo_highway as th

E, WIDTH, GRAM = 10_000, 16, 9.81e-3  # MPa; mm; N


def knife_edge(name, x):
    return {"block": name, "size": [0.5, 30, 20], "at": [x, 0], "fixed": True}


def loaded_span(span, mass, along=0.0):
    """A road whose supports' inner edges are `span` apart, with a narrow weight on it."""
    return [
        knife_edge("a", -span / 2 - 0.25),
        knife_edge("b", span / 2 + 0.25),
        {"road": "r", "size": span + 2, "on": ["a", "b"]},
        {"block": "w", "size": [2, 12, 2], "on": "r", "mass": mass, "along": along},
    ]


def own_weight(thickness):
    """N for each mm of road."""
    return WIDTH * thickness * 0.7e-3 * GRAM


@pytest.mark.parametrize(("span", "thickness", "mass"), [(140, 3, 50), (300, 3, 20), (200, 1.5, 5)])
def test_a_span_sags_under_a_central_load(span, thickness, mass):
    rigidity = E * WIDTH * thickness**3 / 12
    sag = mass * GRAM * span**3 / (48 * rigidity) + 5 * own_weight(thickness) * span**4 / (384 * rigidity)
    result = th.run(th.Scenario(loaded_span(span, mass)), set={"road.thickness": thickness})
    assert result.pieces["r"].sag == pytest.approx(sag, rel=0.01)
    assert result.to_dict()["pieces"]["r"]["sag"] == result.pieces["r"].sag
    assert result.pieces["w"].sag is None


def test_a_load_off_centre():
    span, b, mass = 200, 40, 500
    sag = mass * GRAM * b * (span**2 - b**2) ** 1.5 / (9 * 3**0.5 * span * E * WIDTH * 27 / 12)
    result = th.run(th.Scenario(loaded_span(span, mass, span / 2 - b)))
    assert result.pieces["r"].sag == pytest.approx(sag, rel=0.02)


def test_the_ends_of_a_balanced_road_droop():
    steps = [{**knife_edge("a", 0), "size": [2, 30, 20]}, {"road": "r", "size": 600, "on": "a"}]
    result = th.run(th.Scenario(steps), set={"wood.stiffness": 5000})
    assert result.pieces["r"].sag == pytest.approx(own_weight(3) * 299**4 / (8 * 5000 * 36), rel=0.02)


@pytest.mark.parametrize("strength", [20, 45])
def test_a_road_breaks_at_its_strength(strength):
    """The greatest moment is P L / 4, and the section's modulus is b t² / 6."""
    breaking = strength * WIDTH * 3**2 / 6 * 4 / 140 / GRAM
    stiff = {"wood.strength": strength, "wood.stiffness": 500_000}
    results = [
        th.run(th.Scenario(loaded_span(140, share * breaking)), set=stiff) for share in (0.5, 0.95, 1.05)
    ]
    assert [(one.verdict, one.close) for one in results] == [
        ("stands", False),
        ("stands", True),
        ("collapses", True),
    ]
    assert (results[2].events[0].piece, results[2].events[0].reason) == ("r", "broke")


def test_no_thin_road_carries_five_kilograms():
    thin = Path(__file__).parents[1] / "faults" / "thin-road.toml"
    assert th.run(thin).verdict == "collapses"
    assert not th.margin(thin).stands
    assert th.odds(thin, trials=2, error_costs=False).stands == 0


def test_a_road_that_sags_by_a_tenth_of_its_thickness_is_a_close_call():
    firm, soft = (th.run(th.Scenario(loaded_span(200, mass))) for mass in (30, 90))
    assert firm.pieces["r"].sag < 0.2 and not firm.close
    assert soft.pieces["r"].sag > 0.3 and "sags" in soft.close_calls[0].message


def test_tune_does_not_choose_a_road_that_sags(tmp_path):
    steps = [{"road": "r", "size": "long", "on": ["medium A3", "medium A6"]}, {"car": "c", "on": "r"}]
    th.Scenario(steps).save(tmp_path / "bridge.toml")
    (tmp_path / "study.toml").write_text(
        'scenarios = ["bridge.toml"]\nminimize = "wood"\nrequire = { margin = 5 }\n'
        'vary = { "road.thickness" = { choices = [0.5, 2, 3] } }\n'
    )
    assert th.tune(tmp_path / "study.toml").best == {"road.thickness": 2}
