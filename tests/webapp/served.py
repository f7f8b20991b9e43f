"""A real `highway play` in a process of its own, and a person at its page."""

import json
import subprocess
import sys
import urllib.error
import urllib.request


class Served:
    def __init__(self, folder, *words):
        command = [
            sys.executable,
            "-m",
            "tokyo_highway",
            "play",
            "--no-browser",
            "--keep",
            "kept",
            "--port",
            "0",
        ]
        self.process = subprocess.Popen(
            [*command, *map(str, words)],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        first = self.process.stdout.readline()
        assert first, self.process.stderr.read()
        self.url = first.split()[-1]
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def request(self, route, body=None, **headers):
        """The status and the JSON. A body that is not bytes is sent as JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **{k.replace("_", "-"): v for k, v in headers.items()}}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(urllib.request.Request(self.url + route, data, headers)) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    @property
    def state(self):
        """The page's state, once the table has been opened."""
        while (state := self.request("page/state")[1]).get("busy", {}).get("what") == "Opening":
            pass
        return state

    def do(self, name, /, **more):
        return self.request("page/do", {"version": self.state["version"], "do": name, **more})

    def kill(self):
        self.process.kill()
        return self.process.communicate()[1]


class Visits:
    """Opens pages. `close` fails if one had a script error, a dialog or a request to anywhere else."""

    def __init__(self, browser):
        self.browser, self.trouble, self.contexts = browser, [], []

    def __call__(self, server, size=(1100, 700), **options):
        options |= {"device_scale_factor": 0.5}  # drawing without a graphics card is slow
        viewport = {"width": size[0], "height": size[1]}
        self.contexts.append(self.browser.new_context(viewport=viewport, reduced_motion="reduce", **options))
        page = self.contexts[-1].new_page()
        page.on("pageerror", lambda error: self.trouble.append(error))
        page.on("dialog", lambda dialog: self.trouble.append(dialog))
        page.on("request", lambda asked: server.url not in asked.url and self.trouble.append(asked.url))
        return Person(page, server.url)

    def close(self):
        for context in self.contexts:
            context.close()
        assert self.trouble == []


class Person:
    """Uses the mouse and the keyboard alone. The page is only asked where a point of the board is drawn."""

    def __init__(self, page, url, opened=True):
        self.page = page
        page.goto(url)
        self.until("window.app" + " && !app.connection.state.busy" * opened)

    def until(self, condition):
        for _ in range(3000):
            if self.page.evaluate(f"!!({condition})"):
                return
            self.page.wait_for_timeout(20)
        raise TimeoutError(condition)

    def wait(self):
        self.until(
            "!app.connection.busy && !app.connection.editing "
            "&& !app.pointerTool.asking && !app.connection.state.working "
            "&& !app.connection.state.hint?.searching"
        )

    def pixel_of(self, spot):
        """Asked after the next frame, since a camera that has moved is only up to date once it has drawn."""
        return self.page.evaluate(
            "spot => new Promise(requestAnimationFrame).then(() => app.scene.onScreen(spot))", list(spot)
        )

    def point(self, *spot):
        self.page.mouse.move(*self.pixel_of(spot))
        self.wait()
        return self.text("hint")

    def click(self, *spots):
        for spot in spots:
            self.point(*spot)
            self.page.mouse.down()
            self.page.mouse.up()
            self.wait()

    def press(self, label):
        within = "dialog[open]" if self.page.locator("dialog[open]").count() else "body"
        self.page.locator(f"{within} :is(button, summary):visible", has_text=label).first.click()
        if label in ("New game", "New sandbox", "Open"):
            self.until("document.querySelector('dialog[open]')")
        self.wait()

    def tap(self, *spot):
        self.page.touchscreen.tap(*self.pixel_of(spot))
        self.wait()

    def text(self, name):
        return self.page.inner_text(f"#{name}")

    def download(self, label, path):
        with self.page.expect_download() as got:
            self.press(label)
        got.value.save_as(path)
        return path
