"""The replay page on a phone, either way up, in a real browser."""

import itertools

import pytest

import tokyo_highway as th

BOXES = """selector => [...document.querySelectorAll(selector)]
    .filter(one => one.checkVisibility({visibilityProperty: true}))
    .map(one => one.getBoundingClientRect().toJSON())"""
WALK = """button => playback.lines.map(() => {
    document.querySelector(`[aria-label=${button}]`).click();
    const now = document.querySelector("#commentary .now");
    return [replay.items.indexOf(now), now?.getBoundingClientRect().toJSON()];
})"""


def inside(box, frame):
    across = frame["left"] - 1 <= box["left"] and box["right"] <= frame["right"] + 1
    return across and frame["top"] - 1 <= box["top"] and box["bottom"] <= frame["bottom"] + 1


def apart(a, b):
    return min(a["right"], b["right"]) <= max(a["left"], b["left"]) or (
        min(a["bottom"], b["bottom"]) <= max(a["top"], b["top"])
    )


@pytest.fixture(scope="module")
def text():
    return th.replay("rebuild").html()


@pytest.mark.parametrize(("width", "height"), [(390, 720), (844, 340)])
def test_everything_is_on_the_screen_and_nothing_is_covered(show, text, width, height):
    page = show(text, width, height)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    screen = {"left": 0, "top": 0, "right": width, "bottom": height}
    stage, commentary = page.evaluate(BOXES, "#stage, #commentary")
    assert inside(stage, screen) and inside(commentary, screen) and commentary["height"] >= 100
    buttons = page.evaluate(BOXES, "#transport button")
    assert len(buttons) == 3 and all(
        inside(b, screen) and min(b["width"], b["height"]) >= 40 for b in buttons
    )

    overlays = page.evaluate(BOXES, ".flag, #stage nav, .compass")
    assert len(overlays) == 4 and all(inside(box, stage) for box in overlays)  # both of red's cars are out
    assert all(apart(a, b) for a, b in itertools.combinations(overlays, 2))
    marks = page.evaluate(BOXES, "#marks span")
    assert page.locator("#marks .turn").all_inner_texts() == ["1", "2", "3", "4"]
    assert page.locator("#marks .eliminated").count() == 2
    assert all(apart(a, b) for a, b in itertools.combinations(marks, 2))

    times = page.evaluate("playback.lines.map(line => line.time)")
    assert len(set(times)) < len(times)  # some lines share a time
    back, forth = page.evaluate(WALK, "Previous"), page.evaluate(WALK, "Next")
    assert [number for number, _ in back] == list(range(len(times) - 2, -2, -1))
    assert [number for number, _ in forth] == list(range(len(times)))
    assert all(inside(box, commentary) for _, box in back[:-1] + forth)
    page.keyboard.press("p")
    page.keyboard.press("p")
    page.keyboard.press("n")
    assert page.evaluate("replay.line") == len(times) - 2


def test_four_players_leave_room_for_the_commentary_and_no_control_covers_a_piece(show):
    record = th.Record([{"to": [-120, 90], "discs": 2}], rules={"edition": "boxed", "players": 4})
    page = show(th.review(record, positions=100, jobs=1).html(), 375, 553)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(BOXES, "#commentary")[0]["height"] >= 3 * 26  # three lines
    (stage,), controls = page.evaluate(BOXES, "#stage"), page.evaluate(BOXES, "#stage nav, #best, .compass")
    for pose in page.evaluate("replay.poses()").values():
        x, y = stage["left"] + pose["screen"]["x"], stage["top"] + pose["screen"]["y"]
        spot = {"left": x - 1, "right": x + 1, "top": y - 1, "bottom": y + 1}
        assert inside(spot, stage) and all(apart(spot, box) for box in controls)
    page.click("#cars")
    (aside,), hands = page.evaluate(BOXES, "aside"), page.evaluate(BOXES, ".hand")
    assert len(hands) == 4 and all(inside(hand, aside) for hand in hands[:3])
