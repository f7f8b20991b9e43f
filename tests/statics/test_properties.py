"""What plainly stands also stands in PyBullet alone, mirrored, and beside an unrelated piece."""

import pytest

import tokyo_highway as th
from benchmarks.inputs.highways import imperfect_highway
from benchmarks.inputs.mixed_structures import mirrored, mixed_structure, with_bystander

SEEDS = range(24)


def plainly_stands(scenario):
    result = th.run(scenario)
    return result.verdict == "stands" and not result.close


@pytest.mark.parametrize("seed", SEEDS)
def test_what_plainly_stands_does_so_in_every_check(seed):
    while not plainly_stands(scenario := mixed_structure(seed)):
        seed += 1000
    try:
        assert th.run(scenario, skipping=False).verdict == "stands"
    except th.SimulationError as error:  # without statics, askew pieces can creep on their rims
        assert "never came to rest" in str(error) and any("foot" in step for step in scenario.steps)
    assert th.run(mirrored(scenario)).verdict == "stands"
    assert th.run(with_bystander(scenario)).verdict == "stands"


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_tilt_step_agrees_with_the_margin(seed):
    while not plainly_stands(scenario := mixed_structure(seed, tilted=False)):
        seed += 1000
    margin = th.margin(scenario, toward=37 * seed % 360).tilt
    for tilt, stands in ((margin - 0.6, True), (margin + 0.6, False)):
        step = {"tilt": min(max(tilt, 0), 45), "toward": 37 * seed % 360}
        result = th.run(th.Scenario([*scenario.steps, step], pieces=scenario.pieces))
        assert (result.verdict == "stands") == (stands or tilt > 45)


@pytest.mark.parametrize(("number", "toward"), [(20043, 335.1), (10063, 275.9)])
def test_a_margin_does_not_pass_over_a_jump_that_brings_the_structure_down(number, toward):
    """These hand-sawn highways snap to a new rest, which statics reaches with no energy to spare."""
    scenario = th.Scenario(imperfect_highway(number))
    ours, tilted = (th.margin(scenario, toward=toward, engine=name).tilt for name in ("auto", "pybullet"))
    assert ours == pytest.approx(tilted, abs=0.5)
