"""Marking a rendered photo in a real browser, by touch, as far as the review."""

import math

import pytest

import tokyo_highway as th
from tests.photos import photographed, rendered


class Marker:
    """Taps and drags. The page is only asked where a pixel of the photo is drawn."""

    def __init__(self, page):
        self.page = page

    def wait(self):
        for _ in range(6000):
            if self.page.evaluate("!window.app?.waiting"):
                return
            self.page.wait_for_timeout(20)
        raise TimeoutError

    def on_screen(self, pixel):
        script = "p => new DOMPoint(...p).matrixTransform(app.view.svg.getScreenCTM()).toJSON()"
        found = self.page.evaluate(script, list(pixel))
        return found["x"], found["y"]

    def tap(self, *pixels):
        for pixel in pixels:
            self.page.touchscreen.tap(*self.on_screen(pixel))

    def press(self, name):
        self.page.get_by_role("button", name=name).filter(visible=True).tap()

    def mark(self, marks):
        self.tap(
            *(marks["sheet"]["corners"][n] for n in (1, 0, 3, 2))
        )  # clockwise, which the page turns round
        for pillar in marks["pillar"]:
            self.tap(pillar["top"])
            for key in pillar.keys() & {"discs", "start"}:
                self.page.select_option(f"[name={key}]", str(pillar[key]))
            self.page.set_checked("[name=junction]", "junction" in pillar)
        tops, cars = {pillar["id"]: pillar["top"] for pillar in marks["pillar"]}, []
        for road in marks["road"]:
            a, b = (tops[road["on"]], road["down"]) if "down" in road else map(tops.get, road["on"])
            self.press("Roads")
            self.tap(a, b)
            cars += [[0.58 * x + 0.42 * y for x, y in zip(a, b, strict=True)]] * road["cars"]
        self.press("Cars")
        self.tap(*cars)
        self.wait()


@pytest.mark.long
def test_a_photo_is_marked_by_touch_and_reviewed(serve, visit, tmp_path):
    played = th.replay("boxed-two", until=5)
    photo = photographed(played, 3, noise=0)
    rendered(played, photo, tmp_path / "table.jpg")
    server = serve()
    page = visit(server, (1300, 800), has_touch=True).page
    marker = Marker(page)
    marker.press("From a photo")
    (tmp_path / "broken.jpg").write_bytes(b"nothing")
    for name, said in (("broken.jpg", "damaged"), ("table.jpg", "")):
        page.set_input_files("#file", tmp_path / name)
        marker.wait()
        assert said in page.text_content("#notice")
    marker.mark(photo.marks)
    assert page.is_hidden("#notice")
    assert page.locator("#model polygon").count() == sum(photo.discs.values()) + 2 * len(photo.discs)

    before, top = page.evaluate("app.marks"), photo.marks["pillar"][0]["top"]
    page.mouse.move(*marker.on_screen(top))
    page.mouse.down()
    page.mouse.move(*marker.on_screen((top[0] + 100, top[1])), steps=3)
    assert page.is_visible("#magnifier")
    page.mouse.up()
    assert math.dist(page.evaluate("app.marks.pillar[0].top"), (top[0] + 100, top[1])) < 8
    marker.press("Undo")
    marker.wait()

    server.kill()
    page.goto(f"{(server := serve('--port', server.port)).url}photo")
    marker.wait()
    assert page.evaluate("app.marks") == before
    marker.press("Check the game")
    marker.wait()
    assert "a legal game of 5 turns" in page.text_content("#headline")
    (saved,) = tmp_path.glob("kept/*/photos/*.toml")
    found = sorted(pillar.at for pillar in th.trace(saved).pillars.values())
    assert max(min(math.dist(spot, other) for other in found) for spot in photo.spots.values()) < 3
    marker.press("Replay and review")
    page.wait_for_url("**/*.html", timeout=120_000)
    page.wait_for_selector("canvas")
    assert "inferred" in page.text_content("h1")


def test_the_page_cannot_name_a_file(serve, tmp_path):
    played = th.replay("boxed-two", until=1)
    rendered(played, photographed(played, 0), tmp_path / "table.jpg")
    server, data = serve(), (tmp_path / "table.jpg").read_bytes()
    assert server.request("page/photo/open", data, Content_Type="image/jpeg")[0] == 415
    _, opened = server.request("page/photo/open", data, Content_Type="application/octet-stream")
    assert opened["marks"]["size"] == [4000, 3000]
    for body in ({**opened, "name": "../table"}, {**opened, "marks": {"photo": "table.jpg"}}):
        assert server.request("page/photo/sketch", body)[0] == 400
    server.do("new", mode="sandbox")
    status, refusal = server.do("play", step={"block": "b", "mesh": "table.stl", "at": [0, 0]})
    assert (status, "cannot name a file" in refusal["error"]) == (400, True)
