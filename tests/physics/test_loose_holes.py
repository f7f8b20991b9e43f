"""A pillar in a hole that is wider than it."""

import math
import random

import pytest

from benchmarks.inputs import cases
from benchmarks.inputs.wood_cases import hole_keys, lean_in_hole, tipped_in_hole
from tests.games import WEST, game

PILLAR = {"pillar": "p", "size": "tall", "on": "A4"}


@pytest.mark.parametrize("seed", range(5))
def test_a_tipped_pillar_leans_by_the_closed_form_or_falls_out(seed):
    rng = random.Random(seed)
    depth = rng.uniform(2, 6)
    play = depth**2 / 24 * (rng.uniform(0.4, 0.8) if seed % 2 else rng.uniform(1.5, 3))
    result = tipped_in_hole(rng.uniform(0, 360), hole_keys(depth, play))
    pillar, lean = result.recording.end.pieces["p"], lean_in_hole(12, depth, play)
    (note,) = result.recording.clips[-1].notes
    if lean is None:
        assert (pillar.state, pillar.hole, note) == ("fallen", None, "p came out of hole A4")
    else:
        assert (pillar.state, pillar.hole) == ("standing", "A4")
        assert float(note.removeprefix("p leans by ").split("°")[0]) == pytest.approx(lean, abs=0.5, rel=0.12)


@pytest.mark.parametrize(("askew", "depth", "play"), [(3, 3, 0.1), (6, 8, 0.5)])
def test_an_askew_pillar_leans_on_its_heel_until_it_meets_the_lip(askew, depth, play):
    steps = [{**PILLAR, "foot": {"askew": askew, "toward": 20}}, {"wait": 0.1}]
    result = cases.run(steps, hole_keys(depth, play), skipping=False)
    assert result.pieces["p"].tilt == pytest.approx(cases.atan(play / depth), abs=0.5)


def test_a_pillar_that_fell_out_lies_on_the_board():
    steps = [PILLAR, {"shake": 0.6, "hz": 2}, {"wait": 0.1}]
    pillar = cases.run(steps, hole_keys(1, 1)).pieces["p"]
    assert pillar.state == "fallen"
    assert pillar.position[2] == pytest.approx(6, abs=0.05)


def test_a_pillar_stands_up_again_when_the_table_is_levelled():
    result = cases.run([PILLAR, {"tilt": 14}, {"tilt": 0}], hole_keys(3, 0.2))
    assert result.pieces["p"].state == "standing"
    assert result.pieces["p"].position[2] == pytest.approx(27, abs=0.02)


def test_neighbours_each_meet_only_their_own_hole():
    keys = {**hole_keys(6, 0.5), "board.hole_spacing": 14}
    steps = [{"pillar": hole, "size": "tall", "on": hole} for hole in ("A3", "A4", "A5")]
    result = cases.run([*steps, {"tilt": 14, "toward": 90}], keys)
    assert [piece.tilt for piece in result.pieces.values()] == pytest.approx(
        [lean_in_hole(12, 6, 0.5)] * 3, abs=0.5
    )


def test_a_hole_stops_a_pillar_that_slides():
    steps = [{**PILLAR, "size": 8}, {"tilt": 25}]
    pillar = cases.run(steps, hole_keys(3, 4)).recording.end.pieces["p"]
    assert pillar.state == "slid"
    assert math.dist(pillar.pose.position, pillar.seat.position) == pytest.approx(2, abs=0.1)


def test_a_pillar_that_the_hand_brings_in_reaches_the_floor_of_its_hole():
    pillar = cases.run([{**PILLAR, "approach": [0, 0, 8]}], hole_keys(3, 0.4)).recording.end.pieces["p"]
    assert (pillar.state, pillar.hole) == ("standing", "A4")
    assert pillar.pose.position[2] == pytest.approx(27, abs=0.05)


def test_in_a_game_a_pillar_that_is_flicked_out_returns_to_the_hand_and_frees_its_hole():
    lone = {"pillar": "p", "size": "tall", "on": "A1"}
    played = game(lone, {"push": "p", "speed": [-300, 0, 0]}, pieces=hole_keys(2, 1))
    assert played.pieces["p"].state == "in-hand"
    assert played.check(WEST) is None
