"""What a ghost costs, and whether the page answers meanwhile."""

from __future__ import annotations

import json
import shutil
import statistics
import tempfile
import time
from concurrent.futures import Executor, Future
from pathlib import Path

from playwright.sync_api import sync_playwright

import tokyo_highway as th
from tests.webapp.served import Person, Served
from tokyo_highway.files.finding import examples
from tokyo_highway.webapp import commands
from tokyo_highway.webapp.autosave import Autosave
from tokyo_highway.webapp.page_state import page_state
from tokyo_highway.webapp.saved_sessions import SavedSessions
from tokyo_highway.webapp.session import Session
from tokyo_highway.webapp.timeline import Timeline, open_document

from ..harness import SPEED, Options, figure, medians, table

# While the work goes on, a timer ticks in the page, and it asks the server one thing after another.
WATCH = """async (work) => {
  const pauses = [], answers = [], began = performance.now();
  let last = began, over = false;
  const timer = setInterval(() => pauses.push(-last + (last = performance.now())), 4);
  work(() => new Promise((done) => setTimeout(done, 1000))).then(() => (over = true));
  while (!over || app.connection.state.working) {
    const asked = performance.now();
    await fetch(`/page/state?stamp=${app.connection.state.stamp}`).then((response) => response.json());
    answers.push(performance.now() - asked);
  }
  clearInterval(timer);
  return [performance.now() - began, pauses, answers];
}"""


class Idle(Executor):
    """The margin is found in another process, and is no part of a step's cost."""

    def submit(self, *job, **options):
        return Future()


def costs(name: str, folder: Path) -> list[list[float]]:
    """For each placement in an example, the seconds of its ghost and of playing it, each up to its JSON."""
    session = Session(Autosave(SavedSessions(folder, Path(name))), Idle())
    timeline, found = open_document(th.load(name)).timeline, []
    for at, after in enumerate(timeline.snapshots[1:]):
        steps = after.steps[-1:] if hasattr(after, "steps") else [played.typed for played in after.new_steps]
        for step in (step for step in steps[:1] if step and {"pillar", "road", "car", "block"} & set(step)):

            def ghost(at=at, step=step) -> None:
                json.dumps(commands.ghost(timeline.snapshots[at], {"step": step}))

            def play(at=at, step=step) -> None:
                session.timeline = Timeline(
                    timeline.snapshots[: at + 1], at
                )  # with later steps, it would shelve them too
                with session.lock:
                    commands.run_command(session, {"do": "play", "step": step})
                json.dumps(page_state(session), default=dict)

            if not getattr(after, "remarks", ()):
                found.append(medians(ghost, play, rounds=1))
    return found


def waits(folder: Path) -> list[tuple[str, str]]:
    server, rows = Served(folder, "city", "--seed", 1), []
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
            )
            page = browser.new_page(viewport={"width": 1100, "height": 700}, device_scale_factor=0.5)
            Person(page, server.url).wait()
            page.evaluate(f"() => {{ window.watch = {WATCH}; }}")
            bot = {"seats": {"red": "careful"}}
            game = {"mode": "game", "rules": {"spare_car": "forced"}}
            for what, work in (
                ("it only turns its view", "(app.scene.stage.view('top'), second())"),
                ("`city` is shaken down", "app.connection.command('play', { step: { shake: 1 } })"),
                (None, f"app.connection.command('new', {json.dumps(game)})"),
                ("`careful` plays a turn", f"app.connection.command('seat', {json.dumps(bot)})"),
            ):
                time.sleep(8)  # for the last film to end
                whole, *series = page.evaluate(f"watch((second) => {work})")
                pause, answer = (f"{statistics.median(ms):.0f} and {max(ms):.0f} ms" for ms in series)
                if what:
                    found = f"pauses {pause}; answers {answer}; in {whole / 1000:.1f} s"
                    rows.append((f"The page while {what}", found))
    finally:
        server.kill()
    return rows


@figure(SPEED)
def browser(options: Options) -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for kind, what in ((th.Record, "games"), (th.Scenario, "scenarios")):
            names = [name for name in examples() if isinstance(th.load(name), kind)]
            pairs = [
                pair for name in names[: options.count(len(names))] for pair in costs(name, Path(folder))
            ]
            ghost, play = (1000 * statistics.mean(side) for side in zip(*pairs, strict=True))
            label = f"A ghost, and a played step: the mean of {len(pairs)} placements in the bundled {what}"
            rows.append((label, f"{ghost:.0f} and {play:.0f} ms"))
        rows += waits(Path(folder))
    return table(("Measure", "Result"), rows)
