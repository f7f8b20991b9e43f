"""The report to send, for each job that has one."""

import html
import re
import shlex
from pathlib import Path

import pytest

import tokyo_highway as th

MARKUP = "<script>alert(1)</script> {{ 7 * 7 }}"
FILES = {
    "p.toml": f'title = "{MARKUP}"\nsteps = [{{ pillar = "p", size = "tall", at = [0, 0] }}]',
    "study.toml": 'scenarios = ["p.toml"]\nminimize = "wood"\nrequire.margin = 8\n'
    'vary."pillar.diameter".choices = [6, 10]',
    "compare.toml": f'scenarios = ["p.toml"]\ntrials = 5\n[[design]]\nname = "{MARKUP}"\n'
    '[[design]]\nname = "thin"\npieces.pillar.diameter = 6',
    "seen.toml": 'fit = ["friction.car"]\n[[seen]]\nscenario = "car.toml"\ntoward = 0\ntilt = [20, 20.5]',
    "car.toml": 'steps = [{ car = "c", at = [0, 0] }]',
}
JOBS = {
    "odds p.toml --trials 12 --tolerance askew=15 --seed 2 --jobs 1": "It stands in",
    "tune study.toml --jobs 1": "Choose pillar.diameter = 10",
    "sweep p.toml --vary pillar.tall=40:60 --points 2 --set friction.board=0.5 --jobs 1": "goes from 11.3",
    "compare compare.toml --jobs 1": "a smaller margin, 5.7° against 11.3°",
    "calibrate seen.toml": "friction.car is 0.37",
    "selfplay --games 2 --bots random --unsteadiness 6 --versus-set road.width=8 --jobs 1": "collapses",
}


def section(page, name):
    return html.unescape(re.search(rf'<section id="{name}">(.*?)</section>\n', page, re.DOTALL)[1])


@pytest.mark.parametrize("command", JOBS, ids=lambda command: command.split()[0])
def test_a_report_leads_with_the_answer_and_its_command_repeats_it(highway, command):
    for name, text in FILES.items():
        Path(name).write_text(text)
    first = highway(*command.split(), "--html", "r.html", "--json").json
    page = Path("r.html").read_text("utf-8")
    order = ["answer", "plots", "designs", "collapse", "assumptions", "figures", "command"]
    assert re.findall(r'<section id="(\w+)"', page) == order
    assert JOBS[command] in section(page, "answer") and "<iframe" in page and "<script" not in page
    _, *words = shlex.split(re.search("<code>(.*)</code>", section(page, "command"))[1])
    assert highway(*words, *["--jobs", 1] * ("--jobs" in command), "--json").json == first


def test_it_fits_a_phone_replays_its_collapse_and_prints_a_still(show):
    pillar = th.Scenario([{"pillar": "p", "size": "tall", "at": [0, 0]}])
    designs = [{"name": MARKUP}, {"name": "x" * 60, "pieces": {"pillar.diameter": 6}}]
    page = show(th.compare(th.Comparison(designs, scenarios=[pillar], trials=5)).html(), 360, 640)
    assert (
        MARKUP in page.inner_text("#answer") and page.evaluate("document.documentElement.scrollWidth") <= 360
    )
    replay = page.frames[1]
    replay.wait_for_function("window.replay")
    assert replay.evaluate("replay.time > 0 && replay.time < playback.duration && !replay.playing")
    page.emulate_media(media="print")
    shown = page.is_visible("#still"), page.is_visible("iframe")
    page.emulate_media(media="screen")
    assert shown == (True, False)


def test_the_page_of_a_margin_has_an_arrow_for_each_contact(show):
    page = show(th.margin("counterweight", trials=0).html())
    visible = "replay.forces.filter((arrow) => arrow.visible).length"
    assert page.evaluate(visible) == 4  # two pillars under the deck, and two on it
    page.uncheck("#forces")
    assert page.evaluate(visible) == 0
