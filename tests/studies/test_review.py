"""`review`, on composed games whose mistakes follow from the rules."""

import itertools
import json
import math
from contextlib import nullcontext
from dataclasses import replace

import pytest

import tokyo_highway as th
from tests.games import EAST, WEST, pillar, ram, road
from tokyo_highway.cli import arguments
from tokyo_highway.cli.main import main

QUICK = {"positions": 100}
STRIKE = [ram("ram", "red-1", "red-start")]


def record(*turns, **keys):
    return th.Record([turn if isinstance(turn, dict) else {"steps": turn} for turn in turns], **keys)


def wins_with(game, turn):
    """The result after the review's best move is played in place of the recorded one."""
    played = (
        th.replay(game, until=turn.turn - 1).game()
        if turn.turn > 1
        else th.Game(rules=game.rules, pieces=game.pieces, setup=game.setup)
    )
    played.play(turn.best)
    return played.result


@pytest.fixture(scope="module")
def missed_strike():
    """With one car each, a strike wins. Red builds elsewhere, and blue strikes."""
    game = record([WEST], STRIKE, pieces={"box.cars": 1}, title="<b>=1</b>")
    return game, th.review(game, **QUICK)


def worth(chances, player):
    return chances[player] + (1 - sum(chances.values())) / len(chances)


def assert_agrees_with_itself(result):
    befores = [result.start, *(turn.chances for turn in result.turns)]
    for before, turn in zip(befores, result.turns, strict=False):
        assert turn.best_chances == before
        lost = worth(before, turn.player) - worth(turn.chances, turn.player)
        assert turn.loss == pytest.approx(lost, abs=0.003)
    losses = [result.turns[number - 1].loss for number in result.costliest]
    assert losses == sorted(losses, reverse=True)
    assert losses[0] == max(turn.loss for turn in result.turns)


def test_a_missed_winning_strike_is_the_mistake(missed_strike):
    game, result = missed_strike
    assert_agrees_with_itself(result)
    first, second = result.turns
    assert (first.mistake, second.mistake, result.turning_point, result.result) == (True, False, 1, "blue")
    assert not result.warnings
    assert first.loss > 0.6 and first.confidence > 0.95
    assert result.start["red"] > 0.8 and first.chances["blue"] > 0.8
    assert second.chances == {"red": 0, "blue": 1}
    assert wins_with(game, first) == "red"
    assert {piece.owner for piece in first.best_pieces} == {"red"}


def test_the_margin_is_that_of_the_closed_form(missed_strike):
    first = missed_strike[1].turns[0]
    assert first.margin == pytest.approx(math.degrees(math.atan(0.3)), abs=0.2)  # a car slides
    assert not first.near_fall
    # That car is not the turn's own. The road slides off its pillars, which stand in holes.
    friction = th.Game().history.state.position.box["friction.wood"]
    assert first.own_margin == pytest.approx(math.degrees(math.atan(friction)), abs=0.2)
    assert (first.own_weakest, first.own_slack_piece) == ("west", "west")


def test_a_turns_own_margin_leaves_out_weaker_pieces_of_earlier_turns():
    tower = [pillar("p", "tall", [-60, 0]), pillar("q", "tall", [60, 0]), road("r", "p", "q")]
    first, second = th.review(record(tower, [EAST]), **QUICK).turns
    assert first.own_margin == first.margin == second.margin < 12  # it tips sideways
    assert second.own_weakest == "east" and second.own_margin > 21


def test_the_car_on_the_entrance_is_not_the_own_margin_of_a_boxed_turn():
    turn = {"to": [-57, 110], "discs": 7, "junction": True}
    pieces = {"friction.wood": 0.9, "friction.board": 0.9}
    tall, low = (
        th.review(record(one, rules={"edition": "boxed"}, pieces=pieces), **QUICK).turns[0]
        for one in (turn, {"to": [-57, 120], "discs": 2})
    )
    assert low.weakest in ("red-1", "blue-1")
    assert low.own_margin > tall.own_margin + 5 and low.own_margin > low.margin + 5


def test_a_player_who_gives_up_has_a_turn_and_loses():
    result = th.review(record([WEST], [{"stuck": True}]), **QUICK)
    assert_agrees_with_itself(result)
    last = result.turns[-1]
    assert (last.chances, last.own_margin, result.turning_point) == ({"red": 1, "blue": 0}, None, 2)
    assert "Turn  2  blue  cannot build." in str(result.replay)


def test_a_player_who_really_cannot_build_made_no_mistake():
    no_pillars = {f"box.pillar.{size}": 0 for size in ("short", "medium", "tall")}
    (turn,) = th.review(record([{"stuck": True}], pieces=no_pillars), **QUICK).turns
    assert (turn.loss, turn.chances, turn.best_chances) == (0, {"red": 0, "blue": 1}, turn.chances)


def test_the_costliest_turns_are_named_when_none_is_a_mistake(missed_strike):
    result = missed_strike[1]
    small = tuple(replace(turn, mistake=False) for turn in result.turns)
    report = str(replace(result, turns=small, turning_point=None))
    assert "Red's costliest turn was 1." in report and "Turn 1: Red could have had" in report


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_an_interrupted_review_gives_the_turns_that_are_done(jobs, tmp_path, capsys, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(arguments, "progress_bar", lambda label: nullcontext(interrupt))
    page = tmp_path / "review.html"
    words = ["review", "three-tiers", "--positions", "100", "--jobs", jobs, "--json", "--html", str(page)]
    assert main(words) == 130
    printed = json.loads(capsys.readouterr().out)
    turns = printed["turns"]
    assert printed["interrupted"] and [turn["turn"] for turn in turns] in ([1], [1, 2], [1, 2, 3])
    assert all(a["chances"] == b["best_chances"] for a, b in itertools.pairwise(turns))
    assert f"interrupted after turn {len(turns)} of 4" in page.read_text("utf-8")


def test_a_missed_exit_that_would_have_won_the_boxed_game():
    turns = [{"to": [-57, 120], "discs": 2}, {"exit": 270}]
    game = record(*turns, rules={"edition": "boxed"}, pieces={"box.cars": 2})
    result = th.review(game, **QUICK)
    assert [turn.mistake for turn in result.turns] == [True, False]
    assert wins_with(game, result.turns[0]) == "red"


def test_a_near_fall_and_how_near_a_fall_was():
    # The second pillar's rim is 26 mm from the middle between the two.
    stands, falls = (
        road(name, f"medium {row}1", f"medium {row}2", along=along)
        for name, row, along in (("r", "A", 25.4), ("s", "B", 27))
    )
    first, second = th.review(record([stands], [falls, EAST]), positions=100).turns
    assert first.near_fall and first.slack == pytest.approx(0.6, abs=0.15)
    assert (second.fell, first.fall_slack) == (("s",), None)
    assert 1 <= second.fall_slack <= 2


def test_an_illegal_move_ends_the_review_with_a_warning():
    result = th.review(record([WEST], [pillar("p", "tall", "A1")]), positions=100)
    assert len(result.turns) == 1 and "illegal move in turn 2" in result.warnings[0]


def test_the_command_gives_the_same_review_on_two_processes(missed_strike, tmp_path, capsys):
    game, result = missed_strike
    game.save(tmp_path / "game.toml")
    files = {
        kind: tmp_path / f"review.{suffix}"
        for kind, suffix in (("csv", "csv"), ("plot", "png"), ("html", "html"))
    }
    outputs = [word for kind, path in files.items() for word in (f"--{kind}", str(path))]
    assert (
        main(["review", str(tmp_path / "game.toml"), "--positions", "100", "--jobs", "2", "--json", *outputs])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed["turns"] == result.to_dict()["turns"]
    assert {"turn", "player", "margin", "slack", "chances", "mistake", "best"} <= printed["turns"][0].keys()
    assert len(files["csv"].read_text("utf-8-sig").splitlines()) == 3
    assert "<b>=1</b>" not in files["html"].read_text("utf-8")


@pytest.mark.parametrize("wrong", [{"positions": 5}, {"seed": -1}, {"unsteadiness": 50}, {"until": 0}])
def test_a_wrong_argument_is_refused(wrong):
    with pytest.raises(th.InputError, match=next(iter(wrong))):
        th.review("two-strikes", **wrong)


def test_turning_a_draw_into_a_loss_is_a_mistake():
    """Blue's last car is safe in the hand, and blue puts it where red can strike it."""
    result = th.review("two-strikes", positions=300)
    assert [turn.mistake for turn in result.turns] == [False, True, False]
    assert_agrees_with_itself(result)
    assert not any(step.get("car") == "blue-2" for step in result.turns[1].best)
