"""Copying a real game on the page: "Put it back", and an accident with several pieces."""

import pytest

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, pillar, ram, road
from tests.webapp.test_session import do, pieces

BOXED = {"edition": "boxed"}
CAR_END, RADIUS = 8, 6  # mm from the middle of a car to its end, and of a pillar to its side
GRAZES = [
    (pillar("p", "short", "blue-start", along=CAR_END + RADIUS + 0.05), "blue-1"),  # 0.1 mm is a touch
    (road("r", "short 0 -22", "medium 0 -142"), "blue-1"),
]


@pytest.mark.parametrize(("step", "car"), GRAZES)
def test_a_grazed_car_is_put_back_and_stays_in_the_game(session, step, car):
    view = do(session, "play", step=step)
    assert pieces(session)[car].state == "eliminated" and view["canOverrule"] and car in view["toPutBack"]
    while view["canOverrule"]:
        view = do(session, "overrule")
    do(session, "play", step={"shake": 0.01, "seconds": 0.1})
    assert pieces(session)[car].state == "standing"
    assert th.replay(session.timeline.now.document(), follow=True).pieces[car].state == "standing"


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
