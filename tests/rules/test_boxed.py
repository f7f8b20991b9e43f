"""The boxed edition. Red's first disc is at (-57, 0) and blue's at (57, 0). The entrances point outward."""

import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import tokyo_highway as th
from tokyo_highway.model.box import Box, defaults_for
from tokyo_highway.model.frozen import FrozenMap
from tokyo_highway.rules.boxed.ruleset import BoxedRuleset
from tokyo_highway.rules.editions import piece_set_warnings

RECORDS = Path(__file__).with_name("boxed_records")


def to(x, y, discs, **more):
    return {"to": [x, y], "discs": discs, **more}


def game(*turns, pieces=None, setup=None, **rules):
    played = th.Game(rules={"edition": "boxed", **rules}, pieces=pieces, setup=setup)
    for turn in turns:
        played.play(turn if isinstance(turn, list) else [turn])
    return played


def scored(played):
    return [(score.turn, score.player, score.way, score.crossed) for score in played.scores]


RED, BLUE = to(-57, 120, 2), to(57, -120, 2)
# Red's r3 climbs from 2 to 3 discs, and blue's r4 goes down from 2 to 1 across its middle.
CROSSING = [to(0, 105, 2), to(120, 102, 2), to(110, 150, 3), to(8, 145, 1)]
ACROSS_THE_WAY = {"blue": {"at": [50, 52], "toward": 180}}  # its entrance ends at about (-68, 52)


@pytest.mark.parametrize("rule", BoxedRuleset.rule_order)
def test_a_short_record_breaks_each_rule(rule):
    record = th.load(RECORDS / f"{rule}.toml")
    illegal = th.replay(record).illegal
    assert illegal and illegal.rule == rule, illegal
    assert f"`{rule}`" in (Path(__file__).parents[2] / "docs" / "boxed.md").read_text("utf-8")


def test_a_message_has_the_millimetres():
    assert "by 2.0 mm" in th.replay(RECORDS / "pillar-touches.toml").illegal.message  # 22 - 20
    run = 114 * math.cos(math.atan(10 / (140 - 11 - (140 - 114) / 2)))
    short = float(th.replay(RECORDS / "road-reach.toml").illegal.message.split()[2])
    assert short == pytest.approx((140 - 22 - run) / 2, abs=0.2)


@pytest.mark.parametrize(
    ("players", "cars", "grey", "yellow", "roads"), [(2, 10, 30, 3, 15), (3, 8, 25, 2, 12), (4, 7, 20, 2, 9)]
)
def test_the_set_up_takes_a_disc_a_road_and_a_car_from_each_hand(players, cars, grey, yellow, roads):
    played = game(players=players)
    names = ["red", "blue", "green", "white"][:players]
    hand = {"pillars": {"grey": grey - 1, "yellow": yellow}, "roads": {"long": roads - 1}, "cars": cars - 1}
    assert {name: one.to_dict() for name, one in played.hands.items()} == dict.fromkeys(names, hand)
    discs = [played.pieces[f"{name}-start"] for name in names]
    assert [(disc.kind, disc.owner) for disc in discs] == [("disc", name) for name in names]
    for disc, following in zip(discs, [*discs[1:], discs[0]], strict=True):
        assert math.dist(disc.position, following.position) == pytest.approx(114)
    assert th.run(played.scenario()).verdict == "stands"


def test_buildings_are_placed_in_reverse_turn_order():
    spots = [{"at": [200, 200]}, {"at": [-200, 200]}, {"at": [200, -200]}, {"at": [0, 300]}]
    pieces = game(players=3, first="blue", setup={"buildings": spots}).pieces
    assert [p.owner for p in pieces.values() if p.kind == "building"] == ["red", "green", "blue", "red"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"setup": {"blue": {"at": [157, 0]}}}, "setup-distance.*214.0 mm apart"),
        ({"setup": {"red": {"toward": 0}}}, "setup-touches"),
        ({"setup": {"buildings": [{"at": [0, 200]}]}}, "a game for 2 has 0 buildings"),
        ({"setup": {"green": {}}}, "unknown key 'green'"),
        ({"players": 5}, "Valid: 2, 3, 4"),
        ({"first": "white"}, "white does not play in a game for 2"),
        ({"spare_car": "forced"}, "the boxed edition does not have this option"),
        ({"pieces": {"pillar.diameter": 20}}, "only the pegboard edition.*disc.diameter"),
        ({"pieces": {"edition": "pegboard"}}, "these pieces are for the pegboard edition"),
        ({"pieces": {"box.cars": 1}}, "at least 2"),
        ({"pieces": {"box.cars": 2.5}}, "not a whole number"),
        ({"pieces": {"friction.car": 0.05}}, "would slide"),
    ],
)
def test_a_wrong_set_up_is_refused(options, said):
    with pytest.raises(th.InputError, match=said):
        game(**options)


def test_the_pegboard_refuses_what_only_the_boxed_edition_has():
    with pytest.raises(th.InputError, match="only the boxed edition"):
        th.Game().play(RED)
    with pytest.raises(th.InputError, match="only the boxed edition"):
        th.Game(setup={"red": {"at": [0, 0]}})
    with pytest.raises(th.InputError, match="only the boxed edition"):
        th.Game(pieces={"disc.height": 8})


def test_a_crossing_under_and_one_over():
    assert scored(game(*CROSSING)) == [(4, "blue", "under", "r3")]
    other_way = game(to(0, 105, 2), to(120, 102, 2), to(110, 150, 1), to(8, 145, 3))
    assert scored(other_way) == [(4, "blue", "over", "r3")]
    assert other_way.hands["blue"].cars == 8


@pytest.mark.parametrize(("option", "count"), [("scored", 1), ("safe", 0)])
def test_whether_an_entrance_can_be_scored_against(option, count):
    played = game(to(-57, 120, 2), setup=ACROSS_THE_WAY, entrances=option)
    assert scored(played) == [(1, "red", "over", "blue-entrance")] * count


@pytest.mark.parametrize(("option", "ways"), [("one", ["exit"]), ("crossings", ["exit", "over"])])
def test_whether_an_exit_also_scores_what_it_crosses(option, ways):
    setup = {"blue": {"at": [55, 25], "toward": 180}}
    played = game({"exit": 90}, setup=setup, exit_scores=option, players=2)
    assert [score.way for score in played.scores] == ways


@pytest.mark.parametrize(("option", "count"), [("scored", 1), ("safe", 0)])
def test_whether_an_exit_can_be_scored_against(option, count):
    turns = [to(-57, 120, 2, junction=True), to(150, 75, 2), to(-20, 235, 1), to(70, 165, 3)]
    played = game(*turns, {"exit": 0, "after": 3}, to(50, 283, 2), exits=option)
    assert scored(played) == [(5, "red", "exit", None)] + [(6, "blue", "over", "r5")] * count


def test_a_junction_has_any_height_and_two_branches():
    played = game(to(-57, 118, 3, junction=True), BLUE, to(-177, 118, 4), to(177, -120, 1))
    assert played.pieces["p1-3"].position[2] == pytest.approx(25, abs=0.05)
    assert played.check([to(63, 118, 2)]).rule == "open-end"  # it has two now, and must say which
    played.play([to(63, 118, 2, after=1)])
    played.play([to(177, -240, 2)])
    assert played.check([to(-57, 238, 2, after="p1")]).rule == "open-end"
    assert played.hands["red"].pillars == {"grey": 30 - 1 - 2 - 4 - 2, "yellow": 2}


def test_a_road_is_shifted_clear_of_the_one_that_shares_its_pillar():
    assert game(to(-57, 112, 2), BLUE).check([to(-169, 112, 3, along=0)]).rule == "road-touches-road"
    assert game(to(-57, 112, 2), BLUE).check([to(-169, 112, 3)]) is None


def test_a_car_slides_off_a_road_steeper_than_its_friction_and_is_not_scored():
    steep = to(-57, 114, 4, junction=True)  # it climbs by 30 mm in about 105, and tan 16° = 0.29
    holds = game(steep, setup=ACROSS_THE_WAY, pieces={"friction.car": 0.35})
    assert (len(holds.scores), holds.pieces["red-2"].state) == (1, "standing")
    slips = game(steep, setup=ACROSS_THE_WAY, pieces={"friction.car": 0.15})
    assert "red-2" in {event.piece for event in slips.recording.events}
    assert len(slips.scores) == (slips.pieces["red-2"].state != "in-hand")


def test_an_accident_is_set_up_again_and_paid_for():
    played = game(RED, BLUE)
    before = played.pieces
    played.play({"knocked": ["r2", "blue-1", "r1"]})
    assert {name: (p.position, p.state) for name, p in played.pieces.items()} == {
        name: (p.position, p.state) for name, p in before.items()
    }
    assert [(p.player, p.to, p.discs) for p in played.penalties] == [("red", "blue", 2)]
    assert [hand.pillars["grey"] for hand in played.hands.values()] == [27 - 2, 27 + 2]


# At 35° a ladder on a peg needs about equal frictions of 0.28 at both ends.
LADDER = to(-57, 100, 7, junction=True)


def test_a_road_that_slips_off_goes_back_with_its_discs():
    played = game(LADDER, pieces={"friction.wood": 0.15})
    assert (played.turn, played.hands["red"].pillars) == (1, {"grey": 29, "yellow": 3})
    played.play([RED])
    assert played.player == "blue"
    assert th.replay(played.record()).pieces == played.pieces


SCANT = {"box.disc.yellow": 0}


def test_it_is_a_draw_if_both_run_out_of_discs_with_as_many_cars():
    played = game(RED, BLUE, to(-177, 120, 1), to(177, -120, 1), pieces={**SCANT, "box.disc.grey": 6})
    played.play([to(-177, 240, 2)])  # red has no disc left, and stands at two
    played.play([to(177, -240, 2)])
    assert (played.result, played.reason) == ("draw", "cannot-build")


def test_there_is_no_last_chance_for_a_player_who_is_stuck_or_has_no_open_end():
    for played in (game({"stuck": True}), game({"exit": 90}, BLUE)):
        assert (played.out, played.result, played.reason) == (("red",), "blue", "cannot-build")


@pytest.mark.parametrize("accident", [False, True])
def test_a_penalty_in_the_last_turn_brings_a_player_back(accident):
    played = game(
        RED, BLUE, [{"knocked": ["blue-1", "r2"]}, to(-177, 120, 3)], pieces={**SCANT, "box.disc.grey": 8}
    )
    played.play([to(177, -120, 1)])  # red has 8 - 1 - 2 - 2 - 3 = 0 discs
    assert (played.player, played.turn, played.result) == ("blue", 5, "unfinished")
    played.play([{"knocked": ["red-1", "r1"]}] * accident + [to(177, -240, 2)])
    assert (played.result, played.player) == (("unfinished", "red") if accident else ("blue", "red"))


@pytest.mark.parametrize(
    ("option", "result", "reason"),
    [
        ("most-cars", "red", "most-cars"),
        ("draw", "draw", "cannot-build"),
        ("last-wins", "blue", "cannot-build"),
    ],
)
def test_when_nobody_has_a_road_left(option, result, reason):
    played = game(RED, to(50, -68, 2), setup=ACROSS_THE_WAY, pieces={"box.road.long": 2}, all_out=option)
    assert (played.result, played.reason) == (result, reason)


def test_with_three_players_the_game_goes_on_without_one_who_is_out():
    played = game({"exit": 90}, [{"stuck": True}], players=3)
    assert (played.out, played.player, played.result) == (("blue",), "green", "unfinished")
    played.play(played.moves(kind="plain", count=1)[0])
    assert (played.out, played.result, played.reason) == (("blue", "red"), "green", "cannot-build")


def test_the_first_to_place_all_cars_wins_and_the_record_replays(tmp_path):
    played = game(*CROSSING, pieces={"box.cars": 2}, setup={"red": {"toward": 200}})
    assert (played.result, played.reason) == ("blue", "all-cars")
    played.save(tmp_path / "game.toml")
    again = th.replay(tmp_path / "game.toml")
    assert (again.pieces, again.expected, again.differs) == (played.pieces, True, None)
    assert again.to_dict()["scores"] == [
        {"turn": 4, "player": "blue", "road": "r4", "way": "under", "crossed": "r3", "car": "blue-2"}
    ]


def test_follow_keeps_a_road_that_falls_only_in_the_simulation():
    turns = [{**LADDER, "expect": {"fell": []}}, BLUE]
    result = th.replay(
        th.Record(turns, rules={"edition": "boxed"}),
        set={"friction.wood": 0.15},
        follow=True,
    )
    assert result.differences and not result.illegal
    assert {result.pieces[name].state for name in ("r1", "p1-1", "p1-3", "r2")} == {"standing"}


def test_only_a_piece_set_that_spoils_the_game_gets_a_warning():
    def warnings(**changes):
        changed = {key.replace("_", "."): value for key, value in changes.items()}
        return piece_set_warnings(Box(FrozenMap({**defaults_for("boxed"), **changed}), edition="boxed"))

    assert warnings() == []
    assert "cannot cross" in warnings(disc_height=2)[0]
    assert "share a pillar" in warnings(disc_diameter=10)[0]
    assert "a car slides" in warnings(disc_height=35)[0]


def above(a, b):
    """How far road a lies above road b where their centre lines cross, found by sampling both. Or None."""

    def points(road):
        forward = Rotation.from_quat(road.xyzw).apply([1, 0, 0])
        return road.position + np.linspace(-57, 57, 229)[:, None] * forward

    first, second = points(a), points(b)
    distances = np.linalg.norm(first[:, None, :2] - second[None, :, :2], axis=2)
    i, j = np.unravel_index(distances.argmin(), distances.shape)
    return first[i, 2] - second[j, 2] if distances[i, j] < 0.4 else None


@pytest.mark.parametrize("seed", range(4))
def test_scores_agree_with_a_simple_count_of_crossings(seed):
    rng = random.Random(seed)
    played = game(players=2 + seed % 3, pieces={"box.cars": 40})
    for _ in range(20):
        kinds = [*rng.sample(["over", "under"], 2), "plain", "junction"]
        samples = (played.moves(count=4, seed=rng.randrange(999), kind=kind) for kind in kinds)
        moves = [move for move in next(filter(None, samples), []) if "to" in move[0]]
        if moves and len(played.scores) < 6:  # the one nearest to the middle, so that the highways meet
            played.play(min(moves, key=lambda move: math.hypot(*move[0]["to"])))
    roads = {name: p for name, p in played.pieces.items() if p.kind == "road" and p.state != "in-hand"}
    expected, earlier = set(), []
    for new in roads:
        for old in earlier:
            height = above(roads[new], roads[old])
            if height and roads[new].owner != roads[old].owner:
                others = [above(roads[third], roads[old]) for third in earlier if third != old]
                if not any(other and (other > 0) == (height > 0) for other in others):
                    expected.add((new, "over" if height > 0 else "under", old))
        earlier.append(new)
    assert len(expected) >= 2
    assert {(score.road, score.way, score.crossed) for score in played.scores} == expected
    for player, hand in played.hands.items():
        assert hand.cars == 39 - sum(roads[road].owner == player for road, _, _ in expected)


def test_a_box_for_four_is_exported(tmp_path):
    result = th.export(tmp_path, rules={"edition": "boxed", "players": 4})
    counts = {row[0]: int(row[1]) for row in result.rows[1:]}
    assert counts == {"disc-grey": 80, "disc-yellow": 8, "road-long": 36, "car": 28, "building": 4}
    assert {Path(path).stem for path in result.files} == set(counts)
    disc, stick = math.pi * 11**2 * 10, (104 * 10 + math.pi * 5**2) * 2
    car = 15 * 7 * 6 * (1 - 0.4 / 3)
    assert result.wood == pytest.approx((88 * disc + 36 * stick + 28 * car) * 700e-6, rel=1e-3)
    outlines = re.findall(r' d="([^"]*)"', (tmp_path / "laser.svg").read_text())
    assert sum("A" in outline for outline in outlines) == 88 + 36  # only discs and roads have arcs


def test_a_score_that_is_lost_on_a_steep_road_is_told():
    steep = to(-57, 114, 4, junction=True)  # tan 16° = 0.29
    record = game(steep, setup=ACROSS_THE_WAY, pieces={"friction.car": 0.1}).record()
    result = th.replay(record)
    lost = {"turn": 1, "player": "red", "road": "r1", "way": "over", "crossed": "blue-entrance"}
    assert (result.scores, result.to_dict()["lost_scores"]) == ((), [{**lost, "reason": "too-steep"}])
    assert "r1 passes over blue-entrance, but is too steep to hold a car: red loses that score." in str(
        result
    )


def test_a_score_is_lost_and_told_when_its_car_falls_three_times():
    played = game(*CROSSING[:3])
    played.play(CROSSING[3])
    for _ in range(3):
        assert played.lost_scores == ()
        played.play({"car": "blue-2", "on": "r4", "along": 25, "across": 5})
    assert [lost.reason for lost in played.lost_scores] == ["dropped"]
    assert "but its car fell off too often: blue loses that score." in str(th.replay(played.record()))


def test_a_score_is_lost_and_told_when_the_road_has_no_room():
    record = game(*CROSSING, pieces={"car.height": 14, "car.length": 70}).record()
    result = th.replay(record)
    assert (result.scores, [lost.reason for lost in result.lost_scores]) == ((), ["no-room"])
    assert "r4 passes under r3, but has no room for the car: blue loses that score." in str(result)
