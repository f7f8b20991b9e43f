import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tokyo_highway as th

STREET = {"road": "r", "size": "long", "on": ["short A3", "short A6"]}  # its top is at z = 20, y = 60


def seat(*steps, **keys):
    """The seat of the last step's piece, whether it is sound or not."""
    result = th.run(th.Scenario(steps, eliminations=False), pieces=keys)
    return list(result.recording.end.pieces.values())[-1].seat


def posts(low, high, span, yaw=0.0):
    x, y = span / 2 * math.cos(math.radians(yaw)), span / 2 * math.sin(math.radians(yaw))
    return [
        {"pillar": "a", "size": low, "at": [-x, -y], "fixed": True},
        {"pillar": "b", "size": high, "at": [x, y], "fixed": True},
    ]


def test_a_pillar_in_a_hole_stands_lower():
    assert seat({"pillar": "p", "size": "tall", "on": "b2"}).position == (-100, -60, 27)


def test_on_the_board_shifts_count_in_its_axes():
    pose = seat({"block": "b", "size": [9, 8, 6], "at": [10, 20], "along": 3, "across": 4, "rotate": 90})
    assert pose.position == (13, 24, 3)
    assert pose.forward == pytest.approx((0, 1, 0))


def test_on_a_piece_shifts_count_in_that_pieces_axes():
    road = {"road": "r", "size": "long", "at": [0, 0], "rotate": 90}
    pose = seat(road, {"car": "c", "on": "r", "along": 30, "across": 2, "rotate": 90})
    assert pose.position == pytest.approx((-2, 30, 6.5))
    assert pose.forward == pytest.approx((-1, 0, 0))


@settings(max_examples=25)
@given(st.floats(15, 60), st.floats(15, 60), st.floats(70, 115), st.floats(0, 360))
def test_a_road_lies_on_the_rims(low, high, span, yaw):
    slope = math.atan((high - low) / span)
    pose = seat(*posts(low, high, span, yaw), {"road": "r", "size": "long", "on": ["a", "b"]})
    height = (low + high) / 2 + 6 * abs(math.tan(slope)) + 1.5 / math.cos(slope)
    assert pose.position == pytest.approx((0, 0, height), abs=0.04)
    turned = math.radians(yaw)
    along = (math.cos(slope) * math.cos(turned), math.cos(slope) * math.sin(turned), math.sin(slope))
    assert pose.forward == pytest.approx(along, abs=1e-4)


def test_a_car_sits_parallel_to_a_ramp_above_a_spot():
    ramp = [*posts(20, 40, 120), {"road": "r", "size": "long", "on": ["a", "b"]}]
    slope = math.atan(20 / 120)
    pose = seat(*ramp, {"car": "c", "on": "r", "at": [30, 1]})
    top = 30 + (6 + 30) * math.tan(slope) + 3 / math.cos(slope)
    assert pose.to_board((0, 0, -3.5)) == pytest.approx((30, 1, top), abs=0.03)
    assert pose.up == pytest.approx((-math.sin(slope), 0, math.cos(slope)), abs=1e-3)


@pytest.mark.parametrize(("name", "centre"), [("a", -60 + 6 - 4 + 75), ("b", 60 - 6 + 4 - 75)])
def test_lap(name, centre):
    pose = seat(*posts(20, 20, 120), {"road": "r", "size": "long", "on": ["a", "b"], "lap": {name: 4}})
    assert pose.position == pytest.approx((centre, 0, 21.5))


def test_a_lapped_ramp_rests_its_end_on_the_low_pillars_top():
    pose = seat(*posts(20, 40, 120), {"road": "r", "size": "long", "on": ["a", "b"], "lap": {"a": 4}})
    assert pose.to_board((-75, 0, -1.5)) == pytest.approx((-58, 0, 20), abs=0.02)
    assert pose.forward[2] / pose.forward[0] == pytest.approx(20 / (54 + 58), abs=1e-3)


@pytest.mark.parametrize("length", [16, 30])
@pytest.mark.parametrize(("start", "side"), [(50, 1), (-50, -1), (2, 1), (-9, -1)])
def test_against_stops_at_the_touch_whatever_the_size(length, start, side):
    ram = {"pillar": "p", "size": "short", "on": "r", "along": start, "against": "c"}
    pose = seat(STREET, {"car": "c", "on": "r"}, ram, **{"car.length": length})
    assert pose.position == pytest.approx((side * (length / 2 + 6), 60, 30), abs=0.05)


def test_against_what_cannot_be_reached_is_bad_input():
    with pytest.raises(th.InputError, match=r"step 3: against: .*never brings it to 'c'"):
        seat(STREET, {"car": "c", "on": "r"}, {"block": "b", "size": [5, 5, 5], "at": [0, 0], "against": "c"})


def test_a_low_middle_support_is_not_touched_and_a_high_one_is():
    def over(height):
        middle = {"pillar": "m", "size": height, "at": [-30, 0]}
        return seat(*posts(20, 20, 120), middle, {"road": "r", "size": "long", "on": ["a", "m", "b"]})

    assert over(15).position[2] == pytest.approx(21.5, abs=1e-3)
    assert over(29).forward[2] / over(29).forward[0] == pytest.approx(-9 / 90, abs=1e-3)


def test_a_road_across_two_ramps_lies_flat_on_both():
    ramps = [
        {"road": "n", "size": "long", "on": ["short A3", "medium A6"]},
        {"road": "s", "size": "long", "on": ["short B3", "medium B6"]},
    ]
    slope = math.atan(20 / 120)
    pose = seat(*ramps, {"road": "x", "size": "long", "on": ["s", "n"]})
    assert pose.up == pytest.approx((-math.sin(slope), 0, math.cos(slope)), abs=1e-3)


def test_a_blocked_seat_is_on_top_of_what_blocks_it():
    first = {"block": "a", "size": [20, 20, 9], "at": [0, 0]}
    assert seat(first, {"pillar": "p", "size": "short", "at": [2, 0]}).position == pytest.approx(
        (2, 0, 19), abs=1e-3
    )


def test_a_seat_under_a_bridge_is_free():
    assert seat(STREET, {"block": "b", "size": [9, 9, 10], "at": [0, 60]}).position == (0, 60, 5)
