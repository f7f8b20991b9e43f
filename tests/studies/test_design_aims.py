"""The margin as built, the forces of a margin, and studies that aim at where pieces end."""

import math

import pytest
from scipy.stats import norm

import tokyo_highway as th

EXACT = {"placement": 0, "rotate": 0, "height": 0, "grip": 0}
PLINTH = {"block": "plinth", "size": [100, 40, 20], "at": [-50, 0], "fixed": True}
NEAR_AN_EDGE = [PLINTH, {"block": "b", "size": [30, 30, 60], "on": "plinth", "along": 46}]
TOWER = th.Scenario([{"pillar": "tall-1", "size": "tall", "at": [0, 0]}])


def test_the_margin_as_built_follows_the_hands_error():
    """The block's centre is 4 mm from the edge and 30 mm up. Its error has a deviation of 1 mm."""
    found = th.margin(
        th.Scenario(NEAR_AN_EDGE), toward=0, trials=150, tolerance={**EXACT, "placement": 1}
    ).as_built
    for measured, share in ((found.low, 0.05), (found.median, 0.5), (found.high, 0.95)):
        assert measured == pytest.approx(math.degrees(math.atan(norm.ppf(share, 4) / 30)), abs=0.7)


def test_with_no_errors_it_is_the_margin_and_a_fall_counts_as_zero():
    exact = th.margin(TOWER, trials=2, tolerance=EXACT)
    assert exact.as_built.low == exact.as_built.high == pytest.approx(math.degrees(math.atan(0.2)), abs=0.15)
    rough = th.margin(th.Scenario(NEAR_AN_EDGE, tolerance={"placement": 8}))
    assert rough.as_built.low == 0 < rough.as_built.fell and "fell" in str(rough)
    assert th.margin(TOWER, trials=0).to_dict()["as_built"] is None


def test_the_forces_of_a_margin_obey_the_lever():
    road = {"road": "r", "size": "long", "on": ["short A3", "short A6"], "mass": 6}
    forces = th.margin(th.Scenario([road, {"car": "c", "on": "r", "along": 30, "mass": 4}])).forces
    under = [one for one in forces if one.piece == "r"]
    car = next(one for one in forces if one.piece == "c")
    assert sum(one.force[2] for one in under) == pytest.approx(10, abs=0.01)
    assert sum(one.force[2] * one.at[0] for one in under) == pytest.approx(4 * car.at[0], abs=0.5)


def test_a_study_can_require_the_margin_as_built():
    vary = {"pillar.diameter": {"choices": [8, 10, 16]}}  # perfect, they tip at 7.6, 9.5 and 14.9 degrees
    study = th.Study([TOWER], vary=vary, minimize="wood", require={"as_built": 9}, tolerance={"askew": 2})
    assert th.tune(study).best == {"pillar.diameter": 16}


@pytest.mark.long
def test_the_longest_overhang_of_five_blocks_is_the_harmonic_stack():
    names = ["plinth", *(f"b-{n}" for n in range(1, 6))]
    blocks = [
        {"block": names[n], "size": [100, 30, 10], "on": names[n - 1], "along": f"a{n}"} for n in range(1, 6)
    ]
    stack = th.Scenario([PLINTH, *blocks], params={f"a{n}": 0 for n in range(1, 6)})
    vary = {f"params.a{n}": {"min": 0, "max": 70} for n in range(1, 6)}
    best = th.tune(th.Study([stack], vary=vary, maximize="b-5.x + 50", require={"margin": 0.1}), seed=21)
    assert 0.98 < best.winner.figure("b-5.x + 50") / sum(50 / n for n in range(1, 6)) <= 1


def test_the_highest_top_that_keeps_a_margin_and_a_required_place(tmp_path):
    vary = {"pillar.tall": {"min": 30, "max": 120}}
    study = th.Study([TOWER], vary=vary, maximize="tall-1.top", require={"margin": 10})
    assert th.tune(study).best["pillar.tall"] == pytest.approx(12 / math.tan(math.radians(10)), abs=0.5)
    study = th.Study([TOWER], vary=vary, maximize="margin", require={"tall-1": {"top": 45}})
    study.save(tmp_path / "s.toml")
    assert th.tune(tmp_path / "s.toml").best["pillar.tall"] == pytest.approx(45, abs=0.3)


@pytest.mark.parametrize(
    ("aim", "message"), [("tall-2.top", "places 'tall-2'. Valid: tall-1"), ("tall-1.x +", "tall-1.x")]
)
def test_a_bad_formula_is_refused(aim, message):
    with pytest.raises(th.InputError, match=message):
        th.Study([TOWER], vary={"pillar.tall": {"min": 30, "max": 90}}, maximize=aim)


def test_an_aim_that_no_varied_key_can_change_is_refused():
    with pytest.raises(th.InputError, match=r"params\.out can change only"):
        th.tune(th.Study(["cantilever"], vary={"params.out": {"min": 0, "max": 50}}, minimize="collapses"))


def test_more_pieces_than_the_box_holds_get_a_note():
    steps = [{"pillar": f"p{n}", "size": "tall", "at": [40 * n - 180, 0]} for n in range(9)]
    assert not th.run(th.Scenario([*steps[:8], {"remove": "p0"}, steps[8]])).notes
    (note,) = th.run(th.Scenario(steps)).notes
    assert note.step == 9 and "9 tall pillars" in note.message and "holds 8" in note.message
