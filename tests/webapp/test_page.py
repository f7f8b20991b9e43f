"""Short uses of the page in a real browser. They share one server and one page."""

import numpy as np
import pytest

import tokyo_highway as th
from tests.games import WEST, car
from tests.webapp.served import Served, Visits

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def shared(browser, tmp_path_factory):
    server, visits = Served(tmp_path_factory.mktemp("table"), "--seed", 1), Visits(browser)
    me = visits(server, has_touch=True)
    me.server = server
    yield me
    visits.close()
    assert "Traceback" not in server.kill()


@pytest.fixture
def me(shared):
    """The page, at a desktop's size and with a new game of the pegboard edition."""
    shared.page.set_viewport_size({"width": 1100, "height": 700})
    do(shared, "new", mode="game", set={"pillar.diameter": "", "board.holes": ""})
    return shared


def do(me, name, /, **more):
    """Set the scene for a test, without the clicks."""
    assert me.page.evaluate(
        "([name, more]) => app.connection.command(name, more).then(Boolean)", [name, more]
    )
    me.wait()


def test_a_boxed_game_for_three_is_set_up_and_played(me, tmp_path):
    me.press("New game")
    me.page.check("[name=edition][value=boxed]")
    me.page.check("[name=players][value='3']")
    me.page.select_option("#new-seats [name=green]", "random")
    assert me.page.locator("#new-rules [name=exits]").count() == 1
    assert me.page.locator("#new-rules [name=strikes], #new-seats [name=white]").count() == 0
    me.press("What is in the box")
    me.page.fill("[name='box.buildings']", "2")
    me.press("Start")
    assert me.text("status") == "Setting up, blue: set a building."
    me.click((150, -150, 0))

    me.press("junction")
    me.page.keyboard.press("ArrowUp")
    me.click((-120, 90, 0))  # well inside the ring
    me.page.keyboard.press("Enter")
    me.until("app.connection.state.turn === 2")
    me.press("exit")
    assert me.point(-40, -150, 0) == "It scores 1 car: an exit."
    me.click((-40, -150, 0))
    me.press("place a car")
    me.click(me.page.evaluate("app.scene.cast.poses().r2.position"))
    saved = th.load(me.download("Download TOML", tmp_path / "three.toml"))
    first, second = (turn["steps"] for turn in saved.turns)
    assert (first[0]["discs"], first[0]["junction"], second[1]["car"]) == (3, True, "blue-2")
    assert saved.setup["buildings"][1]["at"] == pytest.approx((150, -150), abs=1)
    assert [(score.player, score.way) for score in th.replay(saved).scores] == [("blue", "exit")]


def test_a_long_simulation_can_be_cancelled_and_the_table_downloaded_meanwhile(me, tmp_path):
    do(me, "open", source="example", name="city")
    before = me.text("status")
    me.press("Exact numbers")
    for stop in ("#cancel", "#undo"):
        me.page.fill("[name=typed]", "shake = 0.05, seconds = 120")
        me.page.keyboard.press("Enter")
        me.until("app.connection.state.busy")
        assert me.text("status").startswith("Simulating…")
        with me.page.expect_download() as got:
            me.page.click("#download")
        got.value.save_as(tmp_path / "meanwhile.toml")
        me.page.click(stop)
        me.wait()
        assert me.text("status") == before and "cancelled" in me.text("notice")
    assert got.value.suggested_filename == "city.toml"
    assert th.load(tmp_path / "meanwhile.toml").steps == th.load("city").steps
    me.press("Exact numbers")


def test_one_click_plays_one_step_and_a_red_ghost_plays_none(me):
    me.point(-100, 120, 0)
    me.page.mouse.dblclick(*me.page.evaluate("app.scene.onScreen([-100, 120, 0])"), delay=60)
    me.wait()
    assert me.text("commentary").count("Sets") == 1
    assert me.page.evaluate("app.scene.ghosts.length") == 0  # it would stand on the new pillar
    me.click((-100, 120, 35))
    assert me.page.get_attribute("#hint", "class") == "refused" and me.text("notice") == me.text("hint")
    assert me.text("commentary").count("Sets") == 1 and "pillar-footing" not in me.text("hint")


def test_a_bot_takes_over_two_pillars_that_no_road_reaches(me):
    for name, hole in (("a", "A1"), ("b", "A8")):
        do(me, "play", step={"pillar": name, "size": "short", "on": hole})
    title = me.text("title")
    me.press("Players and rules")
    me.page.select_option("#seats [name=red]", "random")
    me.until("app.connection.state.turn === 2")
    assert "a and b" in me.text("notice") and "Sets b" not in me.text("commentary")
    assert me.text("title") == title
    me.press("Players and rules")


def test_ending_the_game_is_confirmed_and_a_moved_road_is_put_back(me):
    do(me, "play", step=WEST)
    do(me, "play", step=car("red-2", "west"))
    me.press("End turn")
    me.press("Accidents")
    me.press("Neither can")
    me.press("Play on")
    do(me, "play", step={"push": "west", "speed": [0, 250, 0]})
    assert "red-2 is eliminated" in me.text("commentary")
    me.press("Put it back")
    assert "eliminated" not in me.text("commentary")
    me.press("Neither can")
    me.press("End the game")
    me.until("app.connection.state.result === 'draw'")
    me.press("Accidents")


def is_in_reach(me, selector):
    """Whether all of each such button is on the screen, with nothing over its corners."""
    return me.page.eval_on_selector_all(
        selector,
        """(buttons) => buttons.length && buttons.every((button) => {
          const { left, right, top, bottom } = button.getBoundingClientRect();
          const corners = [left + 4, right - 4].flatMap((x) => [top + 4, bottom - 4].map((y) => [x, y]));
          return corners.every((corner) => button.contains(document.elementFromPoint(...corner)));
        })""",
    )


@pytest.mark.parametrize("size", [(390, 720), (844, 340)])
def test_a_phone_shows_every_button_and_a_tap_only_moves_the_ghost(me, size):
    me.page.set_viewport_size({"width": size[0], "height": size[1]})
    assert is_in_reach(me, "#end-turn, #undo, #menu-button, #tools button, nav button")
    x, y = me.page.evaluate("app.scene.onScreen([0, -110, 0])")
    spots = []
    for shift in (0, 10):
        me.page.touchscreen.tap(x + shift, y)
        me.wait()
        spots.append(me.page.evaluate("app.pointerTool.step.at"))
        assert "press Place" in me.text("hint") and me.server.state["at"] == 0
    me.press("Place")
    assert spots[0] != spots[1] == me.page.evaluate("app.scene.cast.poses().p1.position")[:2]


def test_large_text_covers_no_button(me):
    me.page.evaluate("document.body.style.fontSize = '26px'")
    do(me, "open", source="example", name="tower")
    banner, views = (me.page.locator(part).bounding_box() for part in ("#status", "nav"))
    me.page.evaluate("document.body.style.fontSize = ''")
    assert banner["x"] >= views["x"] + views["width"] or banner["y"] >= views["y"] + views["height"]


def test_the_tilt_form_asks_for_a_number_and_leaves_undo_working(me):
    do(me, "new", mode="sandbox")
    do(me, "play", step={"pillar": "p", "size": "short", "at": [0, 0]})
    for typed, shown in (("", "notice"), ("2", "status")):
        me.page.fill("#tilt [name=tilt]", typed)
        me.page.keyboard.press("Enter")
        me.wait()
        assert me.text(shown).startswith("The table is tilted" if typed else "Type the tilt in degrees")
    me.page.keyboard.press("Control+z")
    me.wait()
    assert me.text("status").startswith("It stands")


def test_an_opened_file_keeps_its_name_and_many_earlier_tables_leave_room(me, tmp_path):
    for x in range(12):
        me.server.do("new", mode="sandbox")
        me.server.do("play", step={"pillar": f"p{x}", "size": "short", "on": "A1"})
    me.until("app.connection.state.supports[0] === 'p11'")
    th.Scenario([WEST], title="West").save(tmp_path / "mine.toml")
    me.press("Open")
    rows = me.page.locator("#sources small").all_inner_texts()
    assert len(set(rows)) >= 11 and is_in_reach(
        me, "#source-tabs button, #open-dialog form > :last-child button"
    )
    me.page.set_input_files("#upload", tmp_path / "mine.toml")
    me.until("document.getElementById('notice').textContent.includes('Save downloads a copy')")
    with me.page.expect_download() as got:
        me.press("Save a copy")
    assert me.text("name") == got.value.suggested_filename == "mine.toml"


def test_a_board_for_thin_pillars_has_no_line_across_it_and_the_compass_shows_a_direction(me):
    do(me, "new", mode="sandbox", set={"pillar.diameter": 8})
    ends = me.page.evaluate("[...app.scene.stage.board[1].children[0].geometry.attributes.position.array]")
    lines = np.reshape(ends, (-1, 2, 3))
    lengths = np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1)
    assert sorted(lengths[lengths > 8]) == [300] * 4 + [400] * 4  # the outline, above and below
    me.page.fill("#tilt [name=toward]", "135")
    me.until("document.querySelector('.compass .caption').textContent === 'toward 135°'")
    me.page.fill("#tilt [name=toward]", "0")


def test_a_hint_shows_a_winning_strike_and_plays_it(me):
    do(me, "new", mode="game", set={"box.cars": "1"})
    me.page.keyboard.press("h")
    me.until("app.connection.state.hint?.playable")
    assert "blue-1 is eliminated" in me.text("best") and "100%" in me.text("best")
    assert me.page.evaluate("app.scene.stage.bestMove.length") and me.page.locator(".flag.best").count() == 1
    me.press("Play it")
    assert me.text("status").startswith("Red wins") and me.page.is_disabled("#ask-hint")
    assert me.page.is_hidden("#best") and not me.page.evaluate("app.scene.stage.bestMove.length")
    do(me, "new", mode="game", set={"box.cars": ""})


def test_a_double_click_plays_one_step_and_none_behind_a_dialog(me):
    me.press("New sandbox")
    me.page.dblclick("#game-dialog .main", delay=150)
    me.wait()
    assert me.text("status") == "The board is empty."
    do(me, "play", step={"pillar": "p", "size": "short", "at": [0, 0]})
    for steps, button in enumerate(("#tilt button", "#shake button"), 2):
        me.page.click(button)
        me.wait()
        me.page.mouse.down(click_count=2)
        me.page.mouse.up(click_count=2)
        me.wait()
        assert me.server.state["at"] == steps


def test_escape_takes_back_a_half_typed_setting(me):
    for mode, panel, name in (("game", "Players", "unsteadiness"), ("sandbox", "Dimensions", "pillar.tall")):
        do(me, "new", mode=mode)
        me.press(panel)
        field, version = me.page.locator(f"aside [name='{name}']"), me.server.state["version"]
        before = field.input_value()
        field.select_text()
        me.page.keyboard.type("4.5")
        me.page.keyboard.press("Escape")
        me.wait()
        assert (field.input_value(), me.server.state["version"]) == (before, version)
        me.press(panel)


def test_a_road_down_gets_the_next_roads_flaws(me):
    do(me, "new", mode="sandbox", rules={"edition": "boxed"})
    do(me, "play", step={"pillar": "d", "size": "grey", "at": [0, 0]})
    me.press("Imperfect wood")
    me.page.fill("[name=bow]", "1")
    me.press("road down")
    me.click((0, 0, 8), (100, 0, 0))
    assert me.server.state["film"]["actors"][-1]["flaws"]["bow"] == 1
    assert me.page.input_value("[name=bow]") == ""
    me.press("Imperfect wood")
    do(me, "new", mode="sandbox", rules={"edition": "pegboard"})


def covered(me, points):
    """Those of these points of the board that are drawn outside the view, or under a text or a button."""
    return me.page.evaluate(
        """(points) => points.filter((point) => {
          const [x, y] = app.scene.onScreen(point);
          const has = (one) => {
            const { left, right, top, bottom } = one.getBoundingClientRect();
            return left < x && x < right && top < y && y < bottom;
          };
          const stage = document.getElementById("stage");
          return !has(stage) || [...stage.querySelectorAll("p, button, .compass")].some(has);
        })""",
        points,
    )


@pytest.mark.parametrize("size", [(1280, 800), (375, 553), (844, 340)])
def test_the_camera_keeps_tiers_rings_and_ghosts_uncovered(me, size):
    me.page.set_viewport_size({"width": size[0], "height": size[1]})
    do(me, "new", mode="sandbox")
    do(me, "play", step={"pillar": "mast", "size": 200, "on": "A4"})
    do(me, "play", step={"pillar": "top", "size": "tall", "on": "mast"})
    x, y, z = me.page.evaluate("app.scene.cast.poses().top.position")
    corners = [[a, b, 0] for a in (-200, 200) for b in (-150, 150)]
    assert covered(me, [*corners, *([x, y, height] for height in range(0, round(z) + 60, 10))]) == []

    do(me, "new", mode="game", rules={"edition": "boxed", "players": 4})
    me.press("No more buildings")
    (end,) = me.server.state["ends"]
    (x, y, _), radius = end["top"], end["rings"]["2"][1]
    ring = [[x + radius * np.cos(a), y + radius * np.sin(a), 0] for a in np.linspace(0, 2 * np.pi, 25)]
    me.tap(*ring[7])
    ghosts = me.page.evaluate("app.scene.ghosts.map((mesh) => mesh.position.toArray())")
    assert ghosts and covered(me, ring + ghosts) == []
    assert is_in_reach(me, "#ask-hint, #place, #tools button, nav button")
    do(me, "new", mode="sandbox", rules={"edition": "pegboard"})


def test_a_short_phone_still_shows_the_structure_beside_the_details(me):
    me.page.set_viewport_size({"width": 375, "height": 553})
    do(me, "new", mode="sandbox", rules={"edition": "pegboard"})
    do(me, "play", step={"road": "r", "size": "long", "on": ["tall A3", "tall A6"]})
    me.press("Details")
    me.until("app.connection.state.margin")
    assert covered(me, [[x, 60, z] for x in (-60, 60) for z in (0, 60)]) == []
    assert is_in_reach(me, "#tools > :first-child")
    me.press("Details")


def test_pieces_that_are_knocked_down_together_are_paid_for_once(me):
    do(me, "new", mode="game", rules={"edition": "boxed"})
    for to, discs in (([0, 105], 2), ([120, -102], 2), ([-60, 210], 1)):
        do(me, "play", step={"to": to, "discs": discs})
        do(me, "end-turn")
    me.press("Accidents")
    me.press("knocked down")
    me.press("Top")
    car_spot = me.page.evaluate("app.scene.cast.poses()['blue-1'].position")
    me.click((6, 110, 20), car_spot, (-64, 217, 10), car_spot)  # the second click on the car unmarks it
    assert me.page.evaluate("app.pointerTool.chosen") == ["p1-2", "p3-1"] and me.server.state["at"] == 6
    me.press("Done")
    (paid,) = [line["text"] for line in me.server.state["lines"] if "pays" in line["text"]]
    assert paid == "Blue pays red 4 discs."  # for two discs, r1, and r3, which lay on both
    me.press("Accidents")
    do(me, "new", mode="sandbox", rules={"edition": "pegboard"})
