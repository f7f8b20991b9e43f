"""The table's hint, in positions whose best move follows from the rules."""

import threading
import time

import pytest

import tokyo_highway as th
from tests.games import WEST, pillar
from tokyo_highway.webapp import commands, hints
from tokyo_highway.webapp.cancelling import Cancelled
from tokyo_highway.webapp.page_state import page_state


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(hints, "POSITIONS", 100)


def do(session, name, /, **more):
    with session.lock:
        commands.run_command(session, {"do": name, **more})


def new_game(session, edition):
    cars = {"pegboard": "1", "boxed": "2"}[edition]  # so that a strike wins, or an exit
    do(session, "new", mode="game", rules={"edition": edition}, set={"box.cars": cars})


def hint(session):
    with session.lock:
        session.set_hint(True)
    while not session.hint.found:
        time.sleep(0.02)
    return page_state(session)["hint"]


@pytest.mark.parametrize("edition", ["pegboard", "boxed"])
def test_a_hint_finds_the_win_and_changes_nothing_until_it_is_played(session, edition, tmp_path):
    new_game(session, edition)

    def everything():
        files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return {**page_state(session), "hint": None}, session.rng.getstate(), files

    before, start = everything(), session.timeline.now
    found = hint(session)
    assert found["text"].endswith("That wins.") and found["chances"] == {"red": 1, "blue": 0}
    assert everything() == before

    do(session, "play-hint")
    assert session.hint is None and th.replay(session.timeline.now.document()).result == "red"
    for ghost in found["pieces"]:
        piece = session.timeline.now.position.pieces[ghost["id"]]
        assert piece.pose.position == pytest.approx(ghost["position"], abs=0.5)
    with pytest.raises(th.InputError, match="only a hint for a turn"):
        session.set_hint(True)
    do(session, "undo")
    assert session.timeline.now is start


@pytest.mark.parametrize(("edition", "step"), [("pegboard", WEST), ("boxed", {"to": [-57, 120], "discs": 2})])
def test_after_the_road_the_hint_finishes_the_turn(session, edition, step):
    do(session, "new", mode="game", rules={"edition": edition})
    do(session, "play", step=step)
    assert {piece["kind"] for piece in hint(session)["pieces"]} <= {"car"}
    do(session, "play-hint")
    assert (session.timeline.now.state.turn, session.timeline.now.player) == (2, "blue")


def test_a_pillar_without_a_road_must_be_undone(session):
    do(session, "play", step=pillar("p", "tall", "A1"))
    assert "Undo p first" in hint(session)["text"]
    with pytest.raises(th.InputError, match="no hint to play"):
        do(session, "play-hint")


def test_a_step_stops_the_search(session, monkeypatch):
    began, analyse = threading.Event(), hints.analyse

    def repeated(*arguments, **options):
        began.set()
        for _ in range(300):
            analyse(*arguments, **options)

    monkeypatch.setattr(hints, "analyse", repeated)
    session.set_hint(True)
    began.wait()
    search = session.hint._job.future
    do(session, "play", step=WEST)
    assert page_state(session)["hint"] is None
    assert isinstance(search.exception(), Cancelled)


def test_the_sandbox_offers_a_fix_after_a_fall(session):
    do(session, "open", source="example", name="cantilever")
    while not session.hint.found:
        time.sleep(0.02)
    offered = page_state(session)["hint"]
    assert offered["text"].startswith("A fix: Shift deck")
    assert {piece["id"] for piece in offered["pieces"]} == {"deck", "load"}
    do(session, "play-hint")
    assert session.timeline.now.verdict == "stands" and not session.hint
    do(session, "undo")
    assert session.timeline.now.verdict == "collapses"
