"""A restart gives the table that was left, and the page shows and says what a step has changed."""

from pathlib import Path

import pytest

import tokyo_highway as th
from tests.games import EAST, WEST
from tests.webapp.test_session import do, down
from tokyo_highway.files.settings import PieceSettings
from tokyo_highway.webapp import commands, startup
from tokyo_highway.webapp.autosave import Autosave
from tokyo_highway.webapp.page_state import dialog_choices, page_state
from tokyo_highway.webapp.session import Session
from tokyo_highway.webapp.timeline import open_document

THREE = ("new", {"mode": "game", "rules": {"edition": "boxed", "players": 3}})
BUILDING = ("play", {"step": {"building": [150, -150]}})
BUILD = ("play", {"step": {"to": [-120, 90], "discs": 2}})
END, UNDO = ("end-turn", {}), ("undo", {})


def restarted(session):
    again = Session(Autosave(session.autosave.saved_sessions), session.worker)
    startup.start_opening(again, None, PieceSettings(), pytest.fail)
    with again.lock:
        return again


def table(session):
    shown = page_state(session)
    return session.timeline.last.document(), shown["at"], shown.get("settingUp"), shown.get("player")


@pytest.mark.parametrize(
    "done",
    [
        [("new", {"mode": "sandbox", "set": {"pillar.diameter": 9}})],
        [("new", {"mode": "sandbox", "rules": {"edition": "boxed"}})],
        [("new", {"mode": "game", "rules": {"players": 4, "first": "blue"}})],
        [("open", {"source": "example", "name": "cantilever"}), ("jump", {"to": 1})],
        [THREE, END],
        [THREE, BUILDING],
        [THREE, BUILDING, END],
        [THREE, BUILDING, END, UNDO],
        [THREE, BUILDING, END, BUILD, UNDO],
    ],
)
def test_a_restart_gives_the_table_as_it_was_left(session, done):
    do(session, "play", step=WEST)
    for name, more in done:
        do(session, name, **more)
    again = restarted(session)
    assert table(again) == table(session)
    assert again.notice == "This is the table as you left it. New and Open start another."
    assert table(restarted(again)) == table(session)


def test_a_new_table_with_typed_dimensions_stays_under_open(session):
    do(session, "new", mode="sandbox", set={"pillar.diameter": 9})
    do(session, "open", source="example", name="cantilever")
    assert [kept["detail"] for kept in dialog_choices(session)["kept"]] == ["pillar.diameter = 9"]


def drawn(view):
    return {actor["id"] for actor in view["film"]["actors"] if actor["leaves"] is None}


def test_buildings_are_drawn_as_soon_as_they_are_set(session):
    views = [do(session, THREE[0], **THREE[1], seats={"green": "random"})]
    views += [do(session, name, **more) for name, more in (BUILDING, END, BUILD)]
    views += [do(session, "jump", to=n) for n in range(views[-1]["at"])]
    assert {"building-1"} < drawn(views[0]) and {"building-2"} < drawn(views[1])
    assert all(drawn(view) == set(view["supports"]) for view in views)


def test_new_pieces_take_no_id_of_a_skipped_step(session):
    scenario = th.load(Path(__file__).parents[1] / "faults/three-tiers-from-the-page.toml")
    session.start(open_document(th.Scenario(scenario.steps, pieces={"pillar.diameter": 4})))
    assert "red-1" not in session.timeline.now.position.pieces  # its step is skipped
    heads = [tool["head"] for tool in page_state(session)["tools"] if tool["head"]]
    assert {next(iter(head.values())) for head in heads} == {"p7", "r4", "red-2", "blue-1", "b1"}
    aim = {"tool": "pillar", "which": "short", "ray": down(150, 120)}
    assert commands.ghost(session.timeline.now, {"aim": aim})["step"]["pillar"] == "p7"
    assert "p7" in do(session, "play", aim=aim)["supports"]


@pytest.mark.parametrize(("mode", "step"), [("sandbox", {"tilt": 2}), ("game", EAST)])
def test_going_on_from_an_earlier_line_says_what_it_replaces(session, mode, step):
    do(session, "new", mode=mode)
    assert do(session, "play", step=WEST)["notice"] == ""
    if mode == "game":
        do(session, "end-turn")
    at = session.timeline.at
    do(session, "play", step={"pillar": "a", "size": "short", "on": "A7"})
    do(session, "play", step={"pillar": "b", "size": "short", "on": "B7"})
    do(session, "jump", to=at)
    said = do(session, "play", step=step)["notice"]
    assert said == "This replaces the 2 steps that came later. Undo brings them back."
    do(session, "undo")
    assert {"a", "b"} < set(session.timeline.last.position.pieces)


def test_the_page_lights_both_roads_of_the_last_turns_scores(session):
    do(session, "open", source="example", name="boxed-two")
    snapshots = session.timeline.snapshots
    at, score = next((n, s) for n, one in enumerate(snapshots) for s in one.state.scores if s.crossed)
    film = do(session, "jump", to=at)["film"]
    lit = [{film["actors"][n]["id"] for n in one["actors"]} for one in film["scores"]]
    assert {score.road, score.crossed} in lit
    assert do(session, "jump", to=at - 1)["film"]["scores"] == []
