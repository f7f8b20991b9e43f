import math
import random
from collections import Counter

import pytest

import tokyo_highway as th
from tokyo_highway.bots.boxed.careful import ranked_moves
from tokyo_highway.bots.boxed.plan import plan_of
from tokyo_highway.bots.buildings import random_buildings
from tokyo_highway.bots.players import careful_bot, random_bot
from tokyo_highway.bots.turns import play_turn
from tokyo_highway.geometry.from_above import Block, headroom
from tokyo_highway.play.legal_moves import MoveFinder

BOXED = {"edition": "boxed"}
# The first turns of the example in docs/boxed.md, after which blue can pass under r3.
OPENING = [{"to": [0, 105], "discs": 2}, {"to": [120, 102], "discs": 2}, {"to": [110, 150], "discs": 3}]


def new_game(seed=0, pieces=None, **options):
    rules = {**BOXED, "players": 2, **options}
    box = th.Game(rules=rules, pieces=pieces).history.state.position.box
    buildings = random_buildings(rules, box, random.Random(seed))
    return th.Game(rules=rules, pieces=pieces, setup={"buildings": buildings})


def opened():
    game = new_game()
    for turn in OPENING:
        game.play([turn])
    return game


def test_headroom_of_crossing_blocks():
    level = Block(0, 0, 10, 1, 0, 0, 50, 5, 1)
    ramp = Block(
        0, 0, 20, 0, 1, 0.1, 50, 5, 1
    )  # 0.5 mm lower at the level one's edge, and 0.2 more beyond it
    assert headroom(level, ramp, 0) == headroom(ramp, level, 0) == pytest.approx(10 - 0.5 - 2)
    assert headroom(ramp, level, 2) == pytest.approx(10 - 0.7 - 2)
    assert headroom(ramp._replace(z=10), level, 0) < 0
    assert headroom(ramp._replace(x=60), level, 2) == math.inf


@pytest.mark.parametrize(
    ("seed", "pieces", "options"),
    [
        (1, {"box.road.long": 7}, {"exit_scores": "crossings"}),
        (2, {"box.road.long": 5, "disc.height": 14, "disc.diameter": 28}, {"players": 3, "exits": "safe"}),
        (3, {"box.cars": 3, "road.long": 140}, {"players": 4, "entrances": "safe", "all_out": "last-wins"}),
    ],
)
def test_the_plan_agrees_with_the_referee(seed, pieces, options):
    """A whole game is played on the plan alone, and each turn is compared with the real one."""
    game, rng = new_game(seed, pieces, **options), random.Random(seed)
    plan, ways = plan_of(game.history.state), Counter()
    while plan.result == "unfinished":
        state, roads = game.history.state, plan.finder(rng)
        finder = MoveFinder(game.history.ruleset, state, rng)
        for move in [*roads.aimed(10), *roads.spread(6)]:
            legal = finder.check(plan.step(move))
            assert legal, plan.step(move)
            assert move.scores == tuple((s.way, s.crossed) for s in legal.state.scores[len(state.scores) :])
            assert move.road == pytest.approx(Block.of(legal.last_piece), abs=0.25)
            ways.update(way for way, _ in move.scores)
        move = ranked_moves(plan, rng)[0]
        game.play([plan.step(move)])
        plan, real = plan.after(move), plan_of(game.history.state)
        assert plan.hands == real.hands
        assert [(r.name, r.over, r.under) for r in plan.view.roads] == [
            (r.name, r.over, r.under) for r in real.view.roads
        ]
        assert [(p.name, p.branches) for p in plan.view.pillars] == [
            (p.name, p.branches) for p in real.view.pillars
        ]
        assert game.result != "unfinished" or plan.result != "unfinished" or plan.player == game.player
    while game.result == "unfinished":  # the last chance of a player who has run out
        play_turn(game, careful_bot, 0, rng)
    assert game.result == plan.result and ways["over"] and ways["exit"]


@pytest.mark.parametrize("kind", ["plain", "under", "junction"])
def test_moves_are_of_the_kind_that_was_asked_for(kind):
    moves = opened().moves(kind=kind, count=3)
    assert len(moves) == 3
    for move in moves:
        game = opened()
        game.play(move)
        found = {score.way for score in game.scores} | ({"junction"} if move[0].get("junction") else set())
        assert kind in (found or {"plain"})


def test_careful_takes_a_crossing_and_random_keeps_its_only_branch():
    for seed in range(4):
        game = opened()
        play_turn(game, careful_bot, 0, random.Random(seed))
        assert game.hands["blue"].cars < 9 and game.scores[0].crossed
    start = new_game()
    assert not any("exit" in random_bot(start, random.Random(seed))[0] for seed in range(20))
    assert start.moves(kind="exit", count=1)


@pytest.mark.parametrize("bot", [random_bot, careful_bot])
def test_a_bot_finishes_a_pillar_that_was_begun(bot):
    game = new_game()
    game.play({"pillar": "p1-1", "size": "grey", "at": [0, 105]})
    assert play_turn(game, bot, 0, random.Random(0)) == ((), False, False)
    assert (game.turn, game.out, game.pieces["p1-2"].state) == (2, (), "standing")


def test_a_very_unsteady_hand_adjusts_its_pieces_and_makes_no_foul(monkeypatch):
    monkeypatch.setattr("tokyo_highway.play.hand_error.JOLT", 0)
    for seed in range(3):
        game = opened()
        report = play_turn(game, lambda *_: [{"to": [8, 145], "discs": 1}], 2.5, random.Random(seed))
        assert report.fouls == () and game.hands["blue"].cars == 8
        disc, road, car = (step.typed for step in game.history.steps[-3:])
        assert disc["at"] != [8, 145] and road["across"] and car["across"]


@pytest.mark.parametrize("pieces", [{}, {"box.buildings": 12, "road.long": 60}, {"disc.diameter": 40}])
def test_random_buildings_are_legal_and_leave_every_player_a_move(pieces):
    for seed in range(4):
        plan = plan_of(new_game(seed, pieces, players=3 + seed % 2).history.state)
        assert len(plan.view.obstacles) - len(plan.players) == pieces.get("box.buildings", 4)
        for player in plan.players:
            assert any(plan.finder(random.Random(0), player).spread(60))


def test_a_stuck_player_is_out_on_the_plan_as_in_the_game():
    game = new_game(players=3)
    plan = plan_of(game.history.state)
    for _ in range(2):
        game.play([{"stuck": True}])
        plan = plan.after_stuck()
        assert plan.result == game.result and (plan.player == game.player or plan.result == "green")
    assert plan.result == "green"
