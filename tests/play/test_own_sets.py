"""A set at another scale, of other materials or with meshes; a game on a slope, stacked ends, and a hand."""

import math
import pickle
import statistics

import pytest
import trimesh

import tokyo_highway as th
from tests.shapes import lipped_road, wedge

BOXED = {"edition": "boxed"}


@pytest.mark.parametrize("scale", [0.5, 4])
@pytest.mark.parametrize(
    "name",
    [
        "counterweight",
        "counterweight-removed",
        "ramp-holds",
        "ramp-slips",
        "sliding-car",
        "tower",
        "shared-pillar",
    ],
)
def test_a_scenario_has_the_same_verdict_at_any_scale(name, scale):
    assert th.run(name, set={"scale": scale}).verdict == th.load(name).expect["verdict"]


@pytest.mark.parametrize("name", ["counterweight", "ramp-holds", "city"])
def test_margins_stay_and_slack_grows_with_the_scale(name):
    usual, large = (th.margin(name, set={"scale": scale}, trials=0) for scale in (1, 4))
    assert large.tilt == pytest.approx(usual.tilt, abs=0.2)
    assert large.slack == pytest.approx(4 * usual.slack, rel=0.05)


@pytest.mark.parametrize("scale", [0.5, 4])
@pytest.mark.parametrize("name", ["boxed-two", "boxed-four", "two-strikes"])
def test_a_record_replays_at_any_scale(name, scale):
    usual, scaled = (th.replay(name, set={"scale": one}) for one in (1, scale))
    assert (scaled.illegal, scaled.differs, scaled.result, scaled.scores) == (
        None,
        None,
        usual.result,
        usual.scores,
    )
    for piece, found in usual.pieces.items():
        if found.state == "standing":
            assert scaled.pieces[piece].position == pytest.approx(
                [scale * x for x in found.position], abs=0.5
            )


def test_scale_multiplies_formulas_once_and_masses_by_its_cube():
    steps = [{"block": "b", "size": [10, 20, 30], "at": ["road.long / 3", "1 in"], "mass": 5}]
    found = th.run(th.Scenario(steps, pieces={"scale": 2})).pieces["b"]
    assert (found.position, found.size, found.mass) == (
        pytest.approx((100, 50.8, 30), abs=0.01),
        (20, 40, 60),
        40,
    )
    assert th.PieceSet(th.PieceSet({"scale": 2}).to_dict())["road.long"] == 150


def test_a_parameter_called_scale_is_only_a_parameter():
    scenario = th.Scenario([{"pillar": "p", "size": "short", "at": ["scale", 0]}], params={"scale": 50})
    assert th.run(scenario).pieces["p"].position == pytest.approx((50, 0, 10), abs=0.01)
    assert th.run(scenario, set={"scale": 2}).pieces["p"].position == pytest.approx((100, 0, 20), abs=0.01)


@pytest.mark.parametrize("edition", ["boxed", "pegboard"])
def test_a_game_with_an_unsteady_hand_at_another_scale_replays_from_its_record(edition):
    game = th.Game(rules={"edition": edition, "slope": 2}, pieces={"scale": 3}, unsteadiness=1, seed=4)
    for seed in range(4):
        game.play(next(move for move in game.moves(seed=seed, count=6) if move and not game.check(move)))
    again, position = th.replay(game.record()), th.run(game.scenario())
    assert (again.illegal, again.differs, position.verdict) == (None, None, "stands")
    for name, piece in game.pieces.items():
        if piece.state == "standing":
            assert again.pieces[name].position == pytest.approx(piece.position, abs=1e-3)
            assert position.pieces[name].position == pytest.approx(piece.position, abs=0.1)


def test_a_hand_errs_by_its_unsteadiness_at_any_scale():
    def landed(seed):
        game = th.Game(pieces={"scale": 4}, unsteadiness=2, seed=seed)
        game.play({"pillar": "p", "size": "short", "at": [10, 0]})
        return game.pieces["p"].position[0]

    spots = [landed(seed) for seed in range(60)]
    assert (statistics.mean(spots), statistics.stdev(spots)) == pytest.approx((40, 2), abs=0.6)
    assert landed(3) == spots[3]


def test_each_kind_has_its_density_and_discs_their_names():
    pieces = {"pillar.density": 1000, "car.density": 1100, "wood.density": 500}
    game = th.Game(rules=BOXED, pieces=pieces)
    game.play([{"to": [-57, 121], "discs": 2, "junction": True}])
    found = game.pieces
    assert found["p1-1"].mass == pytest.approx(math.pi * 11**2 * 10 * 1e-3, rel=1e-3)
    assert found["r1"].mass == pytest.approx((104 * 10 + math.pi * 25) * 2 * 0.5e-3, rel=1e-3)
    assert found["red-1"].mass == pytest.approx(15 * 7 * 6 * (0.6 + 0.4 * 2 / 3) * 1.1e-3, rel=1e-3)
    assert [found[name].to_dict()["size_name"] for name in ("p1-1", "p1-2", "red-1")] == [
        "grey",
        "yellow",
        None,
    ]


@pytest.mark.parametrize(("slope", "state"), [(10.5, "standing"), (12, "in-hand")])
def test_a_tall_pillar_tips_on_a_slope_beyond_its_own_angle(slope, state):
    game = th.Game(rules={"slope": slope, "slope_toward": 90})  # atan(12 / 60) is 11.3°
    game.play({"pillar": "p", "size": "tall", "at": [0, 20]})
    assert game.pieces["p"].state == state


def test_a_slope_on_which_the_opening_slides_is_refused():
    th.Game(rules={**BOXED, "slope": 11})  # an entrance has 5.4°, and a car holds up to 16.7°
    with pytest.raises(th.InputError, match=r"slope: .*blue-1 would move"):
        th.Game(rules={**BOXED, "slope": 12})


@pytest.mark.parametrize(
    "rules", [{**BOXED, "slope": 6, "road_ends": "stacked"}, {"slope": 4, "slope_toward": 40}]
)
def test_bots_play_a_large_set_on_a_slope_without_fouls(rules):
    found = th.selfplay(games=1, rules=rules, set={"scale": 4}, unsteadiness=0, seed=2)
    assert found.figures["turns"].mean > 6
    assert (dict(found.broken), found.figures["collapses"].mean) == ({}, 0)


def test_an_end_lies_on_the_end_before_it_only_if_the_rules_allow_it():
    turns = [{"to": [-57, 107], "discs": 2}, {"to": [57, -121], "discs": 2}, {"to": [43, 107], "discs": 3}]
    assert th.replay(th.Record(turns, rules=BOXED)).illegal.rule == "road-touches-road"
    stacked = th.replay(th.Record(turns, rules={**BOXED, "road_ends": "stacked"}))
    assert (stacked.illegal, stacked.events) == (None, ())
    position = stacked.recording.end
    assert "r1" in position.pieces["r3"].carriers
    assert position.pieces["r3"].bounds[2] >= 20 + 2
    assert th.replay(stacked.game().record()).illegal is None


def test_a_block_keeps_its_mesh_when_saved_elsewhere_or_sent_to_a_worker(tmp_path):
    wedge(tmp_path / "w.stl", 40, 60, 20, 30)
    (tmp_path / "s.toml").write_text('steps = [{ block = "w", mesh = "w.stl", at = [0, 0] }]')
    scenario = th.load(tmp_path / "s.toml")
    (tmp_path / "sub").mkdir()
    scenario.save(tmp_path / "sub/s.toml")
    assert '"../w.stl"' in (tmp_path / "sub/s.toml").read_text()
    grams = (60**2 - 40**2) / 2 * math.sin(math.radians(20)) * 30 * 700e-6
    assert th.run(tmp_path / "sub/s.toml").pieces["w"].mass == pytest.approx(grams, rel=1e-4)
    (tmp_path / "w.stl").unlink()
    assert th.run(pickle.loads(pickle.dumps(scenario))).verdict == "stands"


def test_a_mesh_is_stretched_to_each_road(tmp_path):
    steps = [{"road": "r", "size": "short", "at": [0, 0]}]
    found = th.run(th.Scenario(steps, pieces={"road.mesh": lipped_road(tmp_path / "r.stl")})).pieces["r"]
    assert found.size == (100, 16, 5)
    assert found.mass == pytest.approx((150 * 3 + 2 * 2) * 16 * 100 / 150 * 700e-6, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('steps = [{ block = "b", mesh = "bad.stl", at = [0, 0] }]', "step 1: mesh: .*bad.stl: it "),
        ('steps = [{ block = "b", mesh = "no.stl", at = [0, 0] }]', "step 1: mesh: .*no.stl"),
        ('steps = [{ block = "b", mesh = "r.stl", size = [1, 2, 3], at = [0, 0] }]', "mesh and size cannot"),
        ('[pieces]\nroad.mesh = "bad.stl"', "road.mesh: .*bad.stl: it "),
        ('[pieces]\nroad.mesh = "r.stl"', "length must run along x"),
        ("[pieces]\nroad.pads = 51", "road.pads: a pad of 51 mm is longer than half of a road of 100 mm"),
        (
            'steps = [{ road = "r", size = 30, at = [0, 0] }]\npieces.road.pads = 16',
            "step 1: size: a pad of 16",
        ),
        ("[pieces]\nscale = 0", "scale: 0 is not between 0.1 and 20"),
        ("[pieces]\nscale = 0.1", "scale: 0.1 makes board.hole_depth 0.3 mm"),
        ('steps = [{ car = "c", at = [3000, 0] }]\npieces.scale = 4', "at a scale of 4, 3000 gives 12000"),
    ],
)
def test_bad_input_names_its_place(tmp_path, text, words):
    (tmp_path / "bad.stl").write_text("solid nothing")
    lipped_road(tmp_path / "r.stl", length=10)
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(th.InputError, match=words):
        th.load(tmp_path / "s.toml")


def test_a_garden_set_is_sawn_from_timber(tmp_path):
    found = th.export(tmp_path, pieces="garden")
    assert {item.kind: item.length for item in found.stock} == dict.fromkeys(("pillar", "road", "car"), 2400)
    assert [sheet.thickness for sheet in found.sheets] == [8]
    assert not found.shop_sizes
    assert "round timber" in str(found)
    assert "must be sawn: disc-grey, disc-yellow, car" in str(found)


def test_square_ends_get_a_seat_of_their_own_at_a_right_angle(tmp_path):
    trimesh.creation.box((114, 10, 2)).export(tmp_path / "road.stl")
    found = th.replay(th.Record([{"exit": 90}], rules=BOXED, pieces={"road.mesh": tmp_path / "road.stl"}))
    assert (found.illegal, found.events) == (None, ())
