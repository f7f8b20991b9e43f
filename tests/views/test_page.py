"""The 3D replay, in a real browser."""

import math

import numpy as np
import pytest

import tokyo_highway as th
from tests.games import WEST, game, road
from tokyo_highway.views import replay_page as pages

NASTY = "</script><img src=x onerror=alert(1)>{{playback}}"


def drawn(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.screenshot(clip=page.locator("canvas").bounding_box())


def restored():
    plays = [[road("free", "tall -60 0", "tall 60 0")], {"knocked": ["free-a"]}, [WEST]]
    return th.replay(game(*plays, collapse="restore").record())


@pytest.mark.parametrize(
    "job",
    [
        lambda: th.run("chain-collapse"),
        lambda: th.run("tilted-table"),
        lambda: th.replay("rebuild"),
        restored,
    ],
)
def test_the_last_frame_is_the_recordings(show, job):
    result = job()
    poses = show(result.html()).evaluate("replay.poses()")
    there = {name: p for name, p in result.pieces.items() if p.state in ("standing", "slid", "fallen")}
    assert sorted(poses) == sorted(there)
    for name, piece in there.items():
        assert poses[name]["position"] == pytest.approx(piece.position, abs=1e-3)
        assert abs(np.dot(poses[name]["xyzw"], piece.xyzw)) == pytest.approx(1, abs=1e-6)


def test_scrubbing_views_and_orbiting_change_what_is_drawn(show):
    page = show(th.run("ramp-slips").html())
    pictures = [drawn(page)]
    page.locator("#scrub").click(position={"x": 200, "y": 10})
    pictures.append(drawn(page))
    assert 0 < page.evaluate("replay.time") < page.evaluate("playback.duration")
    page.get_by_role("button", name="Top", exact=True).click()
    pictures.append(drawn(page))
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(380, 220)
    page.mouse.up()
    pictures.append(drawn(page))
    assert len(set(pictures)) == 4


def test_keys_play_pause_and_slow_down(show):
    page = show(th.run("ramp-slips").html())
    for key in ["Home", *"-----", " "]:
        page.keyboard.press(key)
    page.wait_for_function("() => replay.time > 0")
    assert page.input_value("#speed") == "0.05"
    page.keyboard.press(" ")
    assert page.evaluate("replay.playing") is False


def test_a_game_shows_hands_turns_eliminations_and_what_is_pointed_at(show):
    result = th.replay("moved-road")
    page = show(result.html())
    assert page.locator(".flag:visible", has_text="✕").all_inner_texts() == [
        "✕ blue-1 out by r1",
        "✕ blue-2 out: road moved",
    ]
    counts = [int(text) for text in page.locator(".hand.red td").all_inner_texts()]
    hand = result.hands["red"]
    assert counts == [*hand.pillars.values(), *hand.roads.values(), hand.cars]

    page.get_by_role("button", name="Turn 2: blue").click()
    assert "Blue to move" in page.inner_text(".hand.moving")
    drawn(page)
    spot, stage = page.evaluate("replay.poses()")["red-1"]["screen"], page.locator("#stage").bounding_box()
    page.touchscreen.tap(stage["x"] + spot["x"], stage["y"] + spot["y"])
    assert page.inner_text("#tip").split("\n") == ["red-1", "car, 16 × 8 × 7 mm", "red's, standing"]
    page.get_by_role("button", name="weight fall").click()  # b1 may fall too, or rock back
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".flag.failure") == "▼ b1 moved first"


def test_titles_and_ids_stay_text(show):
    steps = [{"road": NASTY, "size": "short", "on": ["tall A1", "tall A8"]}]
    page = show(th.run(th.Scenario(steps, title=NASTY)).html())
    assert (page.title(), page.inner_text("h1"), page.locator("img").count()) == (NASTY, NASTY, 0)
    assert NASTY in page.inner_text(".flag")


def test_a_notebook_embeds_it(show):
    embedded = th.run("two-hands").html()._repr_html_()
    page = show(f'<link rel="icon" href="data:,">{embedded}')
    assert page.frame_locator("iframe").locator("#commentary li").count() == 4


def test_a_full_game_and_a_whole_box_falling_are_under_3_mb():
    assert len(th.replay("full-box-draw").html().encode()) < 3e6
    shaken = th.Scenario([*th.load("city").steps, {"shake": 1, "hz": 3, "seconds": 0.4, "toward": 80}])
    assert len(th.run(shaken).html().encode()) < 3e6


def test_idle_time_is_skipped_and_placements_take_time():
    data = pages.page_data(th.run(th.Scenario([WEST, {"wait": 600}])))
    assert 3 * 0.4 < data["duration"] < 4


def test_thinned_paths_stay_on_the_recorded_ones():
    result = th.run("ramp-slips")
    ramp = next(actor for actor in pages.page_data(result)["actors"] if actor["id"] == "ramp")
    rows = np.array(ramp["frames"])
    dense = np.column_stack(
        [np.interp(np.linspace(0, rows[-1, 0], 200_000), rows[:, 0], rows[:, n]) for n in (1, 2, 3)]
    )
    track = result.recording.track("ramp")
    assert len(rows) < len(track)
    assert max(math.sqrt(((dense - frame.pose.position) ** 2).sum(axis=1).min()) for frame in track) < 0.05


def test_the_margins_page_colours_the_joints(show):
    page = show(th.margin(th.Scenario([road("r", "tall -60 0", "tall 60 0")])).html())
    assert "Margin: the table can tilt 8." in page.inner_text("#outcome") and "on board" in page.inner_text(
        ".flag.failure"
    )
    colours = page.evaluate("replay.joints.map(joint => [joint.userData.on, joint.material.color.toArray()])")
    assert all((red > green) == (on == "board") for on, (red, green, _) in colours) and len(colours) == 4


def test_imperfect_pieces_are_drawn_as_they_are(show):
    steps = [
        {"pillar": "p", "size": 40, "diameter": 20, "on": "A1", "top": {"askew": 10, "toward": 90}},
        {"pillar": "q", "size": 40, "on": "A2"},
        {"road": "r", "size": 100, "at": [0, 0], "bow": 3, "twist": 8, "fixed": True},
    ]
    page = show(th.run(th.Scenario(steps)).html())
    corners = page.evaluate("replay.stage.pieces.map(mesh => [...mesh.geometry.attributes.position.array])")
    (_, y, z), perfect, road = (np.reshape(piece, (-1, 3)).T for piece in corners)
    assert z[z > 0] == pytest.approx(20 - math.tan(math.radians(10)) * y[z > 0], abs=1e-3)
    assert (y.max(), perfect[1].max(), *set(abs(perfect[2]))) == pytest.approx((10, 6, 20))
    x, y, z = road
    middle = 3 * (1 / 3 - (x / 50) ** 2) + y * np.tan(math.radians(8) * x / 100)
    assert abs(z - middle) == pytest.approx(1.5, abs=1e-3) and 0 in x


def test_a_score_lights_both_of_its_roads_and_no_other(show):
    result = th.replay("boxed-two", until=8)
    page = show(result.html())
    gold = """() => replay.cast.present().filter(mesh => mesh.material.color.equals(new THREE.Color(GOLD)))
        .map(mesh => mesh.userData.id)"""
    lines = page.evaluate("playback.lines.flatMap((line, n) => line.kind === 'score' ? [n] : [])")
    assert any(score.crossed for score in result.scores)
    walk = f"lines => lines.map(line => (replay.goToLine(line), ({gold})()))"
    before, *lit = page.evaluate(walk, [lines[0] - 2, *lines])
    assert before == []
    assert list(map(set, lit)) == [{score.road, score.crossed} - {None} for score in result.scores]
