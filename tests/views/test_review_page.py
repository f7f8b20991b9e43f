"""The replay page of a review, in a real browser."""

from dataclasses import replace

import pytest

import tokyo_highway as th
from tests.games import WEST, pillar, ram
from tests.views.test_page import NASTY
from tests.views.test_phone import BOXES, apart, inside

GHOSTS = "Object.fromEntries(replay.ghosts.map(mesh => [mesh.userData.id, mesh.position.toArray()]))"
SETTLE = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def review():
    """With one car each, a strike wins. Red builds elsewhere, and blue strikes."""
    turns = [{"steps": [WEST]}, {"steps": [ram("ram", "red-1", "red-start")]}]
    return th.review(th.Record(turns, pieces={"box.cars": 1}), positions=100)


def test_a_mistake_shows_the_better_move_in_the_position_before_it(show, review):
    first, second = review.turns
    first = replace(first, best_words=NASTY, fell=(NASTY,))
    page = show(replace(review, turns=(first, second)).html())
    page.evaluate(SETTLE)
    assert "The costliest mistake was red's, in turn 1." in page.inner_text("#outcome")
    assert page.locator("#readout .share").all_inner_texts() == ["● 0%", "≡ 100%", "draw 0%"]
    assert page.inner_text("#commentary").count(NASTY) == 2 and not page.locator("img").count()

    page.click("#graph .mark.mistake")
    assert page.evaluate(GHOSTS) == {one.id: pytest.approx(one.pose.position) for one in first.best_pieces}
    assert set(page.evaluate("replay.poses()")) == set(
        th.Game(pieces={"box.cars": 1}).history.state.position.pieces
    )
    assert page.inner_text(".flag.best").startswith("Better move")
    assert page.inner_text("#commentary .now").startswith("Mistake.")

    page.keyboard.press("b")
    assert not page.evaluate(GHOSTS) and not page.locator(".flag.best").count()
    assert WEST["road"] in page.evaluate("replay.poses()")
    assert "After turn 1" in page.inner_text("#readout") and "16.7°" in page.inner_text(
        "#readout"
    )  # atan 0.3
    for key in ("ArrowDown", "b"):
        page.keyboard.press(key)
    assert {piece.id for piece in second.best_pieces} == set(page.evaluate(GHOSTS))
    assert "ram" not in page.evaluate("replay.poses()")

    for key in ("Home", " "):  # playback waits at the mistake, and then goes on
        page.keyboard.press(key)
    page.wait_for_function("() => replay.playing && replay.best?.turn === 1")
    page.wait_for_function("() => replay.playing && !replay.best")


@pytest.mark.parametrize(("width", "height"), [(390, 720), (844, 340)])
def test_on_a_phone_the_graph_lines_up_and_takes_taps(show, review, width, height):
    page = show(review.html(), width, height)
    page.evaluate(SETTLE)
    screen = {"left": 0, "top": 0, "right": width, "bottom": height}
    boxes = page.evaluate(BOXES, "#stage, #commentary, #transport, #graph, #readout, #speed")
    assert all(inside(box, screen) for box in boxes) and min(box["height"] for box in boxes[:2]) >= 100
    assert all(apart(a, b) for n, a in enumerate(boxes) for b in boxes[:n])

    (graph,), (_, number) = page.evaluate(BOXES, "#graph"), page.evaluate(BOXES, "#marks .turn")
    page.touchscreen.tap(number["left"] + 5, graph["top"] + 5)
    assert "After turn 2" in page.inner_text("#readout")
    page.tap("#best")
    assert "Before turn 2" in page.inner_text("#readout") and page.evaluate(GHOSTS)
    (cursor,) = page.evaluate(BOXES, "#graph .cursor")
    assert cursor["left"] == pytest.approx(number["left"], abs=2)


def test_a_turn_in_which_a_player_gives_up_has_a_line_and_its_part_of_the_graph(show):
    review = th.review(th.Record([{"steps": [WEST]}, {"steps": [{"stuck": True}]}]), positions=100)
    last = replace(review.turns[1], best_chances={"red": 0.05, "blue": 0.05})
    page = show(replace(review, turns=(review.turns[0], last)).html())
    page.evaluate(SETTLE)
    assert page.locator("#commentary .step").all_inner_texts()[-1] == "Cannot build"
    is_red_at_the_top_right = """band => {
      const { clientWidth, clientHeight } = band.ownerSVGElement;
      return band.isPointInFill(new DOMPoint(clientWidth - 3, clientHeight / 10));
    }"""
    assert page.eval_on_selector(".band.red", is_red_at_the_top_right)
    page.keyboard.press("m")
    assert page.inner_text(".flag.best") == "Better move: 5% win, 90% draw"


def test_a_game_whose_first_step_is_illegal_has_a_page(show):
    page = show(th.review(th.Record([{"steps": [pillar("p", "tall", "A3")]}]), positions=100).html())
    for key in ("b", "m", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    assert "At the start" in page.inner_text("#readout") and page.is_disabled("#best")
