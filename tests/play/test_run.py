"""What each step means, and how a result reads."""

import dataclasses
import itertools
import math

import pytest

import tokyo_highway as th
from tokyo_highway.files.finding import examples
from tokyo_highway.play.run import run_to_verdict

STREET = {"road": "r", "size": "long", "on": ["short A3", "short A6"]}  # its top is at z = 20, y = 60
CAR = {"car": "c", "on": "r"}


def run(*steps, pieces=None, **options):
    return th.run(th.Scenario(steps, **options), pieces=pieces)


def states(result, *names):
    return [result.pieces[name].state for name in names]


def events(result):
    return [(event.step, event.kind, event.piece, event.by) for event in result.events]


@pytest.mark.parametrize("name", [name for name in examples() if isinstance(th.load(name), th.Scenario)])
def test_each_example_does_what_it_says(name):
    assert th.run(name).expected is True


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("ramp-slips", {"friction.wood": 0.6}),
        ("sliding-car", {"friction.car": 0.4}),
        ("cantilever", {"params.out": 50}),
        ("strike-from-above", {"params.height": 28}),
    ],
)
def test_the_changes_that_examples_suggest(name, change):
    result = th.run(name, pieces=change)
    assert (result.verdict, result.events) == ("stands", ())


def test_the_fields_of_a_piece():
    result = run(STREET, {**CAR, "along": 10, "mass": 2})
    assert result.to_dict()["pieces"]["c"] == {
        "kind": "car",
        "state": "standing",
        "position": [10, 60, 23.5],
        "tilt": 0,
        "moved": 0,
        "mass": 2,
        "size": [16, 8, 7],
        "xyzw": [0, 0, 0, 1],
        "room": 25,
        "size_name": None,
    }
    assert result.pieces["r"].mass == pytest.approx(150 * 16 * 3 * 0.0007)


def test_a_result_is_read_only():
    result = run(STREET)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.verdict = "collapses"
    with pytest.raises(TypeError):
        result.pieces["r"] = None


@pytest.mark.parametrize(("grip", "speed"), [(1, 300), (2, 300), (1, 500)])
def test_a_flicked_car_slides_as_far_as_friction_lets_it(grip, speed):
    result = run({**STREET, "fixed": True}, {**CAR, "grip": grip}, {"push": "c", "speed": [speed, 0, 0]})
    assert result.pieces["c"].moved == pytest.approx(speed**2 / (2 * 0.3 * grip * 9810), rel=0.03)
    assert (result.verdict, events(result)) == ("slides", [(3, "slid", "c", None)])


def test_a_short_slide_still_stands():
    speed = math.sqrt(2 * 0.3 * 9810 * 0.8)
    result = run(STREET, CAR, {"push": "c", "speed": [speed, 0, 0]})
    assert result.verdict == "stands"
    assert result.pieces["c"].moved == pytest.approx(0.8, abs=0.1)


def test_a_car_that_falls_is_no_collapse():
    result = run(STREET, {**CAR, "across": 10})
    assert (result.verdict, states(result, "c")) == ("slides", ["fallen"])


def test_a_car_slides_into_a_pillar_at_the_time_that_the_slope_gives():
    ramp = {"road": "r", "size": "long", "on": ["short A3", "tall A6"]}
    stop = {"block": "stop", "size": [4, 10, 8], "on": "r", "along": -50, "fixed": True}
    result = run(ramp, stop, {**CAR, "along": 20})
    slope = math.atan(1 / 3)
    seconds = math.sqrt(2 * (60 - 0.1) / (9810 * (math.sin(slope) - 0.3 * math.cos(slope))))
    assert events(result) == [(3, "slid", "c", None), (3, "eliminated", "c", "stop")]
    assert result.events[1].time - result.recording.clips[-1].start == pytest.approx(seconds, rel=0.02)
    assert result.verdict == "slides"


@pytest.mark.parametrize(("gap", "state"), [(0.05, "eliminated"), (0.2, "standing")])
def test_a_touch_is_a_tenth_of_a_millimetre(gap, state):
    result = run(STREET, CAR, {"pillar": "p", "size": "short", "on": "r", "along": 14 + gap})
    assert (result.verdict, states(result, "c", "p")) == ("stands", [state, "standing"])


@pytest.mark.parametrize(("gap", "state"), [(0.05, "eliminated"), (0.3, "standing")])
def test_a_fast_glancing_pass_is_caught(gap, state):
    perch = {"road": "r", "size": 16, "on": ["tall A4"], "fixed": True}
    falling = {"block": "b", "size": [2, 2, 1], "at": [-20 + 9 + gap, 60], "drop": 300}
    assert states(run(perch, CAR, falling), "c") == [state]


def test_cars_may_touch_each_other():
    assert (
        states(run(STREET, CAR, {"car": "d", "on": "r", "along": 30, "against": "c"}), "c", "d")
        == ["standing"] * 2
    )


def test_a_car_put_on_a_pillar_is_out():
    assert events(run({"pillar": "p", "size": "short", "on": "A1"}, {"car": "c", "on": "p"})) == [
        (2, "eliminated", "c", "p")
    ]


def test_without_eliminations_a_piece_comes_to_lie_on_the_car():
    result = run(STREET, CAR, {"block": "b", "size": [6, 6, 2], "on": "r", "along": -3}, eliminations=False)
    assert result.verdict == "stands"
    assert result.pieces["b"].position[2] == pytest.approx(28, abs=0.01)
    assert "came to lie on c" in result.notes[0].message


def test_a_dropped_piece_eliminates_when_it_arrives():
    result = run(STREET, CAR, {"block": "b", "size": [6, 6, 2], "on": "r", "along": -3, "drop": 57})
    assert result.events[0].time - result.recording.clips[-1].start == pytest.approx(
        math.sqrt(100 / 9810), abs=0.002
    )
    assert result.pieces["b"].position[2] == pytest.approx(21, abs=0.05)


def test_naming_a_car_again_moves_it_and_its_road():
    other = {"road": "s", "size": "long", "on": ["short B3", "short B6"]}
    result = run(STREET, other, {**CAR, "mass": 3}, {"car": "c", "on": "s", "along": 5})
    assert (result.pieces["c"].position, result.pieces["c"].mass, result.events) == ((5, -60, 23.5), 3, ())


def test_the_hand_shoves_what_is_in_its_way_at_its_own_pace():
    crate = {"block": "crate", "size": [10, 10, 6], "at": [0, 0]}
    result = run(crate, {"block": "ram", "size": [10, 10, 6], "at": [5, 0], "approach": [-40, 0, 0]})
    assert result.pieces["crate"].position[0] == pytest.approx(15, abs=0.7)
    assert (result.pieces["ram"].moved, events(result)) == (0, [(2, "slid", "crate", "ram")])
    assert result.events[0].time == pytest.approx((25 + 1) / 50, abs=0.03)


def test_a_fixed_piece_stops_the_hand():
    wall = {"block": "wall", "size": [10, 30, 20], "at": [0, 0], "fixed": True}
    result = run(wall, {"block": "ram", "size": [10, 10, 6], "at": [30, 0], "approach": [-60, 0, 0]})
    assert result.pieces["ram"].position[0] == pytest.approx(-10, abs=0.2)
    assert "blocked" in result.notes[0].message


@pytest.mark.parametrize("approach", [[0, 30, 0], [20, 0, 0], [0, 0, 15], [0, 0, -30]])
def test_a_road_brought_in_does_not_drag_its_own_pillars(approach):
    bridge = {"road": "r", "size": "long", "on": ["tall -50 0", "tall 50 0"], "approach": approach}
    result = run(bridge)
    assert result.verdict == "stands"
    assert max(piece.moved for piece in result.pieces.values()) < 0.1


def test_a_pillar_can_be_brought_into_its_hole():
    result = run({"pillar": "p", "size": "tall", "on": "A4", "approach": [10, 0, 10]}, {"tilt": 30})
    assert (result.verdict, result.pieces["p"].position) == ("stands", (-20, 60, 27))


def test_held_pieces_are_let_go_with_the_next_one():
    post = {"pillar": "post", "size": "medium", "on": "A4"}
    beam = {"road": "beam", "size": "long", "on": "post", "along": 20, "hold": True}
    held = run(post, beam, {"wait": 1})
    assert held.events[0].time > 1 and "let go of beam at the end" in held.notes[0].message
    assert "is held" in run(post, beam, {"push": "beam", "speed": [9, 0, 0]}).skipped[0].message
    for last in ({"car": "c", "at": [0, -100]}, {"car": "c", "at": [0, -100], "approach": [5, 0, 0]}):
        assert events(run(post, beam, last)) == [(3, "fell", "beam", None)]


def test_a_skipped_step_still_opens_the_hand():
    post = {"pillar": "post", "size": "medium", "on": "A4"}
    beam = {"road": "beam", "size": "long", "on": "post", "along": 20, "hold": True}
    lost = {"road": "lost", "size": "short", "on": ["tall B1", "tall B8"]}
    assert states(run(post, lost, beam, {"car": "c", "on": "lost"}), "beam") == ["fallen"]


def test_a_fixed_piece_stays_when_its_support_goes():
    result = run({**STREET, "fixed": True}, {"remove": "r-a"}, {"tilt": 40})
    assert (result.verdict, states(result, "r", "r-a")) == ("stands", ["standing", "removed"])


def test_a_removed_support_is_named():
    assert events(run(STREET, {"remove": "r-a"})) == [(2, "fell", "r", "r-a")]


def test_a_see_saw_has_fallen_though_its_centre_hardly_moved():
    fulcrum = {"block": "f", "size": [2, 20, 4], "at": [0, 0], "fixed": True}
    result = run(fulcrum, {"road": "r", "size": "long", "on": "f", "along": 2})
    assert result.pieces["r"].moved < 1
    assert result.verdict == "collapses"


def test_a_step_that_needs_a_fallen_piece_is_skipped():
    short = {"road": "r", "size": "short", "on": ["tall A1", "tall A8"]}
    result = run(
        short, {"road": "up", "size": "short", "on": ["short r -20", "short r 20"]}, {"car": "c", "on": "up"}
    )
    assert result.verdict == "collapses"
    assert [(note.step, note.message) for note in result.skipped] == [
        (2, "it needs r, which has fallen"),
        (3, "it needs up, which was never placed"),
    ]
    assert list(result.pieces) == ["r-a", "r-b", "r"]


def test_a_piece_that_leaves_the_board_stops_on_the_table():
    result = run({"pillar": "p", "size": "tall", "at": [150, 0]}, {"tilt": 30})
    x, _, z = result.pieces["p"].position
    assert states(result, "p") == ["fallen"]
    assert 200 < x < 400 and z <= 6
    assert result.simulated < 4


def test_the_table_stays_tilted_and_downhill_is_toward():
    result = run({"tilt": 20, "toward": 90}, {"car": "c", "at": [0, 0]})
    assert result.pieces["c"].position[1] > 150
    assert abs(result.pieces["c"].position[0]) < 10


def test_a_wait_counts_in_full():
    assert run(STREET, {"wait": 60}).simulated == pytest.approx(60, abs=0.05)


def test_a_pose_is_exact_and_one_inside_a_piece_is_refused():
    turned = {
        "block": "b",
        "size": [10, 6, 4],
        "pose": {"position": [1, 2, 3], "xyzw": [0.7071, 0, 0, 0.7071]},
    }
    result = run(turned)
    assert (result.verdict, result.pieces["b"].position) == ("stands", (1, 2, 3))
    with pytest.raises(th.InputError, match="step 1: pose: 'b' would lie inside the board"):
        run({**turned, "pose": {"position": [0, 0, 0]}})


def test_expectations():
    assert run(STREET).expected is None
    result = run(STREET, CAR, expect={"verdict": "Slides", "pieces": {"c": "fallen", "r": "standing"}})
    assert result.unmet == ("the verdict is stands, not slides", "c is standing, not fallen")


def test_the_recording_ends_where_the_result_does():
    result = th.run("cantilever")
    for name, piece in result.pieces.items():
        times = [frame.time for frame in result.recording.track(name)]
        assert times == sorted(times)
        assert result.recording.pose_at(name, math.inf).position == pytest.approx(piece.position, abs=1e-5)


@pytest.mark.parametrize(
    "piece", [{"car": "x"}, {"road": "x", "size": "long"}, {"pillar": "x", "size": "tall"}]
)
@pytest.mark.parametrize("height", [10, 60, 61, 80])
def test_a_flat_drop_comes_straight_down(piece, height):
    assert run({**piece, "at": [10, 5], "rotate": 20, "drop": height}).pieces["x"].moved < 0.1


def test_a_named_support_that_did_not_carry_it_is_something_new():
    bridge = {"road": "r", "size": "long", "on": ["short -60 0", "14 40 0", "far = short 60 0"]}
    assert run(bridge).verdict == "stands"
    assert run(bridge, {"remove": "far"}).verdict == "collapses"


def test_without_friction_a_level_piece_stays():
    assert run({"block": "b", "size": [20, 20, 5], "at": [0, 0], "grip": 0}).verdict == "stands"
    assert run(STREET, CAR, pieces={"friction.car": 0, "friction.wood": 0}).verdict == "stands"


def test_a_road_that_hangs_on_its_pillar_comes_to_rest():
    post = {"pillar": "p", "size": "medium", "on": "A4"}
    beam = {"road": "r", "size": "long", "on": "p", "along": 7, "rotate": 195}
    assert run(post, beam, pieces={"friction.wood": 0.6}).verdict == "collapses"


def test_pieces_stand_on_the_table_beside_the_board():
    bridge = {"road": "r", "size": "long", "on": ["medium 260 -50", "medium 260 50"]}
    result = run(bridge, CAR, {"wait": 0.5})
    assert (result.verdict, result.notes) == ("stands", ())
    assert result.pieces["r-a"].position == (260, -50, 40 / 2 - 5)  # the table is the board's thickness lower
    pillar = th.Scenario([{"pillar": "p", "size": "tall", "at": [260, 0]}])
    assert th.margin(pillar).tilt == pytest.approx(math.degrees(math.atan(12 / 60)), abs=0.1)
    assert run(bridge, {"tilt": 15}).verdict == "collapses"


def test_a_piece_that_falls_off_the_board_can_strike_one_on_the_table():
    domino = {"size": [5, 20, 60]}
    steps = [{"block": "a", **domino, "at": [190, 0]}, {"block": "b", **domino, "at": [230, 0]}]
    assert events(run(*steps, {"push": "a", "speed": [250, 0, 0]}))[-1] == (3, "fell", "b", "a")


@pytest.mark.parametrize("name", ["chain-collapse", "counterweight", "sliding-car"])
def test_a_study_gets_the_same_verdict_with_no_more_simulation(name):
    scenario = th.Scenario([dict(step) for step in th.load(name).steps])
    whole, short = th.run(scenario), run_to_verdict(scenario, None)
    assert short.verdict == whole.verdict
    assert short.simulated < whole.simulated if whole.verdict == "collapses" else short.pieces == whole.pieces


def test_debris_that_slides_is_recorded_with_no_halts():
    """On 30° a fallen block only gains speed, since tan 30° is more than its friction."""
    result = run({"block": "b", "size": [6, 20, 60], "at": [-190, 0]}, {"tilt": 30, "toward": 0})
    xs = [
        frame.pose.position[0] for frame in result.recording.track("b") if -60 < frame.pose.position[0] < 150
    ]
    assert len(xs) > 10 and all(a < b for a, b in itertools.pairwise(xs))
