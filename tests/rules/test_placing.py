"""Each placing rule, from both sides of its boundary."""

import math

import pytest

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, broken, car, game, pillar, ram, replay, road


def p(where, size="short", **more):
    return pillar("p", size, where, **more)


@pytest.mark.parametrize(
    ("legal", "illegal"),
    [
        (p("A2"), p("A3")),
        (p([194, 0]), p([194.2, 0])),
        (p([0, -144]), p([0, -144.2])),
        (p("red-start", along=40, across=2), p("red-start", along=40, across=2.2)),
        (p("red-start", along=69), p("red-start", along=69.2)),
        (p("red-start", along=8.2), p("red-start", along=7.8)),  # clips the car; centre above it
        (p("red-start", along=40), p("red-1")),
        (p("red-start", along=40), p("red-start-a")),
        (p("red-start", along=40), {**p("x"), "on": ["red-start", "blue-start"]}),
    ],
)
def test_pillar_footing(legal, illegal):
    assert (broken(legal), broken(illegal)) == (None, "pillar-footing")


def test_the_message_has_the_numbers():
    assert (
        "overhangs the road red-start by 2.0 mm" in game().check(p("red-start", along=40, across=4)).message
    )


@pytest.mark.parametrize(("lean", "rule"), [(2.8, None), (3.2, "pillar-upright")])
def test_pillar_upright(lean, rule):
    pieces = {"pillar.medium": 20 + 120 * math.tan(math.radians(lean))}
    assert broken([road("r", "short A1", "medium B1")], p("r"), pieces=pieces) == rule


@pytest.mark.parametrize(("gap", "rule"), [(0.15, None), (0.05, "pillar-touches"), (-2, "pillar-touches")])
def test_pillar_touches(gap, rule):
    assert broken(pillar("q", "short", [0, 0]), p([12 + gap, 0])) == rule
    assert broken(p([0, 60 - 8 - 6 - gap], "medium")) == rule  # the starter road's side


def test_a_pillar_may_stand_under_a_road_that_it_does_not_reach():
    assert (broken([WEST], p([-140, 0])), broken([WEST], p([-140, 0], "medium"))) == (None, "pillar-touches")


def test_too_many_pillars():
    two = [pillar("a", "short", "A1"), pillar("b", "short", "B1")]
    assert broken(*two, road("r", "a", "b")) is None
    assert broken(*two, p("A8")) == "too-many-pillars"
    assert broken(two[0], WEST | {"on": ["short A2", "short B2"]}) == "too-many-pillars"


def test_not_in_hand():
    reds = [road(f"r{n}", f"short A{n}", f"short B{n}") for n in (1, 2)]
    turns = [[reds[0]], [EAST], [reds[1]], [road("b", "tall A7", "tall B7")]]
    assert broken(*turns, p([0, 0], "medium")) is None
    assert broken(*turns, p([0, 0])) == "not-in-hand"
    turns += [[road("r3", "tall -60 120", "tall 60 120")], [road("b3", "short -60 -120", "short 60 -120")]]
    assert broken(*turns, road("r4", "medium -40 0", "medium 40 0", size="short")) is None
    assert broken(*turns, road("r4", "medium -40 0", "medium 40 0")) == "not-in-hand"


def shared(lap):
    """A turn that leaves a part of the pillar `hub` free."""
    return [road("w", "medium -120 0", "hub = medium 0 0", lap={"hub": lap})]


@pytest.mark.parametrize(("lap", "rule"), [(5.85, None), (5.95, "road-touches-road")])
def test_road_touches_road(lap, rule):
    assert broken(shared(6), road("e", "hub", "medium 120 0", lap={"hub": lap})) == rule


def test_a_road_laid_over_the_end_of_another_is_illegal_and_no_collapse():
    refusal = game(shared(6)).check(road("e", "hub", "medium 120 0"))
    assert refusal.rule == "road-support" and "It touches w" in refusal.message


@pytest.mark.parametrize(("gap", "rule"), [(0.15, None), (0.05, "road-touches-pillar")])
def test_road_touches_pillar(gap, rule):
    high = [road("high", "tall 0 0", "tall 0 120")]
    y = -(6 + 8 + gap)
    assert broken(high, road("r", f"short -60 {y}", f"short 60 {y}")) == rule


def test_unused_pillar():
    assert broken(p("A1", "medium"), road("r", "p", "medium B1")) is None
    assert broken(shared(5), p([0, 100]), road("e", "hub", "medium 120 0", lap={"hub": 5})) == "unused-pillar"


def test_road_support():
    assert broken(road("r", "medium A1", rotate=90)) == "road-support"  # balanced on one
    assert broken({"road": "r", "size": "short", "at": [0, 0]}) == "road-support"


def test_a_road_may_rest_on_three_pillars():
    first = [road("r", "medium -60 0", "medium 60 0"), {"knocked": ["r"]}, WEST]
    assert broken(first, road("s", "r-a", "medium 0 0", "r-b")) is None


def test_a_road_that_falls_is_not_illegal():
    assert broken(road("r", "medium A1", "medium B8", size="short")) is None


def test_one_road():
    assert broken(STEEP, WEST) is None
    assert (broken(WEST, EAST), broken(WEST, p([0, 0])), broken(WEST, {"stuck": True})) == ("one-road",) * 3


def test_support_gone():
    assert broken(WEST, car("red-2", "west")) is None
    assert broken(STEEP, car("red-2", "steep")) == "support-gone"
    assert broken(STEEP, p("steep")) == "support-gone"


def test_the_first_rule_on_the_page_is_reported():
    assert broken(road("r", "short 0 47", "short A3")) == "pillar-footing"  # the first pillar only touches
    assert broken(WEST, p("A3")) == "one-road"
    assert broken(car("red-2", "red-start", along=40), car("blue-2", "red-1")) == "one-car-move"


def test_own_pillars():
    borrowing = [shared(5), road("e", "hub", "medium 120 0", lap={"hub": 5})]
    assert (broken(*borrowing), broken(*borrowing, pillars="own")) == (None, "own-pillars")
    assert broken(borrowing[0], [road("b", "tall A8", "tall B8")], borrowing[1], pillars="own") is None


@pytest.mark.parametrize(
    ("option", "by_road", "by_pillar"),
    [("allowed", None, None), ("roads", None, "touches-car"), ("foul", "touches-car", "touches-car")],
)
def test_strikes(option, by_road, by_pillar):
    assert broken(road("r", "short 0 -22", "medium 0 -142"), strikes=option) == by_road
    assert broken(ram("p", "blue-1", "blue-start"), strikes=option) == by_pillar
    assert broken(p("blue-start", along=14.2), strikes=option) is None


def test_one_car_move():
    first = car("red-1", "red-start", along=30)
    assert broken(first, WEST) is None
    assert broken(first, WEST, car("red-2", "west")) == "one-car-move"
    assert broken([first, WEST], [EAST], car("red-2", "west")) is None


def test_not_your_car():
    assert broken(car("blue-1", "blue-start", along=30)) == "not-your-car"
    assert broken({"touched": "red-1"}, car("red-1", "red-start")) == "not-your-car"


@pytest.mark.parametrize(
    ("legal", "illegal"),
    [
        ({"along": 67}, {"along": 67.2}),
        ({"along": 40, "across": 4}, {"along": 40, "across": 4.2}),
        ({"along": 40, "rotate": 10}, {"along": 40, "rotate": 10.2}),
        ({"along": 40, "rotate": 171}, {"along": 40, "rotate": 169}),
        ({"along": 16}, {"along": 15.8}),  # another car is there
        ({"along": 40}, {"on": "red-start-a"}),
        ({"along": 40}, {"on": "blue-1"}),
    ],
)
def test_car_footing(legal, illegal):
    assert [broken(car("red-2", "red-start") | keys) for keys in (legal, illegal)] == [None, "car-footing"]


def test_a_car_cannot_go_on_the_board():
    assert broken({"car": "red-2", "at": [0, 0]}) == "car-footing"


@pytest.mark.parametrize(("step_up", "rule"), [(4.9, None), (5.1, "car-level")])
def test_car_level(step_up, rule):
    plays = [WEST, car("red-1", "west")]
    assert broken(*plays, pieces={"pillar.medium": 20 + step_up}) == rule
    assert broken(*plays, pieces={"pillar.medium": 20 + step_up}, car_moves="anywhere") is None


def test_a_ramp_links_levels_and_a_spare_car_goes_anywhere():
    ramp = road("ramp", "short A1", "medium B1")
    assert (
        broken([ramp, car("red-1", "ramp")], [road("b", "medium A2", "medium B2")], car("red-1", "b")) is None
    )
    assert broken(road("high", "tall A1", "tall B1"), car("red-2", "high")) is None


@pytest.mark.parametrize(("clearance", "rule"), [(5.2, None), (4.8, "car-route")])
def test_car_route_under_a_third_road(clearance, rule):
    plays = [road("between", "medium -60 0", "medium 60 0"), car("red-1", "blue-start", along=40)]
    assert broken(*plays, pieces={"pillar.medium": 20 + clearance}) == rule
    assert broken(*plays, pieces={"pillar.medium": 20 + clearance}, car_moves="anywhere") is None


@pytest.mark.parametrize(("along", "rule"), [(13, None), (50, "car-route")])
def test_car_route_past_a_car(along, rule):
    blocked = [WEST], [EAST, car("blue-2", "red-start", along=30)]
    assert broken(*blocked, car("red-1", "red-start", along=along)) == rule


@pytest.mark.parametrize("step", [{"block": "b"}, {"remove": "red-1"}, {"tilt": 3}])
def test_scenario_steps_are_bad_input(step):
    with pytest.raises(th.InputError, match=r"turn 1: step 1: \w+ belongs to scenarios"):
        replay([step])


@pytest.mark.parametrize("key", ["approach", "pose", "fixed", "drop", "hold"])
def test_scenario_keys_are_bad_input(key):
    with pytest.raises(th.InputError, match=f"{key} belongs to scenarios"):
        replay([{**WEST, key: 1}])
