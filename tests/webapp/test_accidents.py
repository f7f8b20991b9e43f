"""Copying a real game on the page: "Put it back", and an accident with several pieces."""

import pytest

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, car, pillar, ram, road
from tests.rules.test_boxed import ACROSS_THE_WAY
from tests.webapp.test_session import do, pieces
from tokyo_highway.webapp.page_state import page_state
from tokyo_highway.webapp.timeline import open_document

BOXED = {"edition": "boxed"}
CAR_END, RADIUS = 8, 6  # mm from the middle of a car to its end, and of a pillar to its side
GRAZES = [  # of blue-1, since 0.1 mm is a touch; each with a later step
    (pillar("p", "short", "blue-start", along=CAR_END + RADIUS + 0.05), pillar("q", "short", "A1")),
    (road("r", "short 0 -22", "medium 0 -142"), car("red-2", "r")),
]


@pytest.mark.parametrize(("step", "later"), GRAZES)
def test_a_grazed_car_is_put_back_and_stays_in_the_game(session, step, later):
    view = do(session, "play", step=step)
    assert pieces(session)["blue-1"].state == "eliminated" and view["toPutBack"] == "blue-1"
    assert not do(session, "overrule")["canOverrule"]
    do(session, "play", step=later)
    assert pieces(session)["blue-1"].state == "standing"
    assert th.replay(session.timeline.now.document(), follow=True).pieces["blue-1"].state == "standing"


@pytest.mark.parametrize("step", [ram("p", "blue-1", "blue-start"), {"touched": "blue-1"}])
def test_what_the_player_reported_is_not_offered(session, step):
    assert not do(session, "play", step=step)["canOverrule"]
    with pytest.raises(th.InputError, match="nothing to put back"):
        do(session, "overrule")


def test_only_a_piece_that_would_not_stay_is_said_to_be_held(session):
    do(session, "play", step=STEEP)
    assert "Held in place until something disturbs it: steep." in do(session, "overrule")["notice"]
    do(session, "new", mode="game")
    do(session, "play", step=WEST)
    do(session, "end-turn")
    do(session, "play", step=EAST)
    do(session, "play", step={"push": "west", "speed": [900, 0, 0]})
    assert do(session, "overrule")["notice"] == "Put back: west. Replay the saved record with --follow."


def test_a_fall_that_is_set_up_again_for_free_is_not_offered(session):
    do(session, "new", mode="game", rules=BOXED)
    do(session, "play", step={"to": [0, 105], "discs": 2})
    do(session, "end-turn")
    assert do(session, "play", step={"knocked": ["p1-2"]})["canOverrule"]  # blue pays for red's road
    do(session, "play", step={"to": [120, -102], "discs": 2})
    do(session, "end-turn")
    view = do(session, "play", step={"knocked": ["p1-2"]})  # red's own
    assert any("r1" in line["text"] for line in view["lines"] if line["index"] == view["at"])
    assert not view["canOverrule"]


def test_both_pages_tell_a_score_that_is_lost(session):
    record = th.Record(
        [{"to": [-57, 114], "discs": 4, "junction": True}],
        rules=BOXED,
        setup=ACROSS_THE_WAY,
        pieces={"friction.car": 0.1},
    )
    session.start(open_document(record))
    told = "r1 passes over blue-entrance, but is too steep to hold a car: red loses that score."
    assert told in [line["text"] for line in page_state(session)["lines"]]
    assert told in th.replay(record).html()
