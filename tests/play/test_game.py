import pickle
import random

import pytest

import tokyo_highway as th
from tests.games import EAST, WEST, car, game, pillar, random_step


def snapshot(played):
    return played.pieces, played.hands, played.player, played.turn, played.result, played.record()


def test_a_step_leaves_the_turn_open_and_a_list_ends_it():
    played = game(WEST)
    assert played.player == "red"
    played.end_turn()
    played.play([EAST])
    assert (played.player, played.turn) == ("red", 3)
    with pytest.raises(th.IllegalMove, match="no-road"):
        played.end_turn()


def test_a_refused_move_changes_nothing():
    played = game([WEST])
    before = snapshot(played)
    with pytest.raises(th.IllegalMove) as refusal:
        played.play([EAST, car("red-2", "east")])
    assert pickle.loads(pickle.dumps(refusal.value)).rule == "not-your-car"
    for bad in ({"raod": "x"}, pillar("west", "short", "A8")):
        with pytest.raises(th.InputError, match="turn 2: step 1: "):
            played.play(bad)
    assert played.check([EAST]) is None
    assert snapshot(played) == before


def test_a_copy_is_independent():
    played = game([WEST])
    twin = played.copy()
    twin.play([EAST])
    played.undo()
    assert ("east" in twin.pieces, "west" in twin.pieces, "west" in played.pieces) == (True, True, False)
    with pytest.raises(th.InputError, match="nothing to take back"):
        played.undo()
    assert pickle.loads(pickle.dumps(twin)).pieces == twin.pieces


def test_a_saved_game_holds_its_pieces_rules_and_format(tmp_path):
    game([WEST], pieces={"pillar.diameter": 10}, strikes="foul").save(tmp_path / "g.toml")
    text = (tmp_path / "g.toml").read_text()
    assert all(
        line in text for line in ("format = 1", 'strikes = "foul"', "pillar.diameter = 10", "[[turn]]")
    )
    assert th.replay(tmp_path / "g.toml").pieces["west-a"].size == (10, 10, 40)


def test_a_game_can_be_saved_before_its_first_step(tmp_path):
    game(first="blue").save(tmp_path / "g.toml")
    assert th.replay(tmp_path / "g.toml").to_move == "blue"


@pytest.mark.parametrize("seed", range(10))
def test_random_games(seed, tmp_path):
    rng = random.Random(seed)
    played = game(collapse=("return", "restore")[seed % 2], car_moves="anywhere")
    for _ in range(22):
        step, before = random_step(rng, played), snapshot(played)
        try:
            played.play([step] if rng.random() < 0.7 else step)
        except th.IllegalMove:
            assert snapshot(played) == before
            continue
        twin = played.copy()
        twin.undo()
        assert snapshot(twin) == before

        # No piece is lost or doubled, and none lies fallen between steps.
        pieces = [piece for name, piece in played.pieces.items() if "start" not in name]
        assert all(piece.state != "fallen" for piece in pieces)
        for kind, counts, whole in (("pillar", "pillars", 24), ("road", "roads", 12)):
            held = [count for hand in played.hands.values() for count in getattr(hand, counts).values()]
            assert min(held) >= 0
            assert sum(held) + sum(p.kind == kind and p.state != "in-hand" for p in pieces) == whole
        assert sum(piece.kind == "car" for piece in pieces) == 4

    played.save(tmp_path / "g.toml")
    again = th.replay(tmp_path / "g.toml")
    assert (again.illegal, again.differs, again.expected) == (None, None, True)
    assert (again.pieces, again.hands, again.to_move) == (played.pieces, played.hands, played.player)

    other = {"friction.wood": (0.2, 0.9)[seed // 2 % 2], "friction.car": (0.1, 0.7)[seed // 4 % 2]}
    followed = th.replay(tmp_path / "g.toml", pieces=other, follow=True)
    assert (followed.illegal, followed.result, followed.hands) == (None, played.result, played.hands)
    for name, piece in played.pieces.items():
        there = piece.state in ("standing", "slid")
        assert (followed.pieces[name].state in ("standing", "slid")) == there
        assert not there or followed.pieces[name].position == pytest.approx(piece.position, abs=0.1)
