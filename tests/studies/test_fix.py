"""`highway fix`, against the law of the lever."""

import math
import random
from pathlib import Path

import pytest

import tokyo_highway as th

ROAD, TALL = 150 * 16 * 3 * 0.0007, math.pi * 36 * 60 * 0.0007  # g
RIM = 26  # mm from the middle of holes A4 and A5 to the outer rims of their pillars


def deck(row="A", **more):
    return {"road": f"deck{row}", "size": "long", "on": [f"medium {row}4", f"medium {row}5"], **more}


def load(along, row="A"):
    return {"pillar": f"load{row}", "size": "tall", "on": f"deck{row}", "along": along}


def check(result, margin):
    for number in range(1, len(result.fixes) + 1):
        found = th.margin(result.scenario(number))
        assert found.stands and not found.close and found.tilt >= margin


@pytest.mark.parametrize("seed", range(3))
def test_the_shifts_are_just_beyond_those_that_balance_the_lever(seed):
    out = random.Random(seed).randint(57, 68)
    result = th.fix(th.Scenario([deck(), load(out)]), margin=0)
    beyond = out * TALL / (ROAD + TALL) - RIM  # the centre of mass
    shifts = {one.piece: one.changes[0] for one in result.fixes if one.kind == "shift"}
    assert 0 < shifts["deckA"].mm - beyond < 0.6
    assert 0 < (shifts["loadA"].mm * TALL / (ROAD + TALL)) - beyond < 0.6
    assert [one.piece for one in result.fixes] == ["deckA", "loadA", "weight"]
    assert shifts["deckA"].toward == 180
    check(result, 0)


def test_a_road_that_falls_at_once_is_held_until_its_counterweight_is_on():
    result = th.fix(th.Scenario([deck(along=32)]))
    weight = next(one for one in result.fixes if one.kind == "counterweight")
    assert weight.steps[0]["hold"] and weight.changes[0].held == "deckA"
    assert weight.changes[0].grams * (RIM - 32 - weight.changes[0].along) > ROAD * (32 - RIM)
    check(result, 1)


def test_too_little_margin_is_mended_in_the_short_form_too():
    """A pillar 1 mm from an edge tips at atan(1/30), and at 5 degrees if it is 30 tan(5) from it."""
    block = {"block": "b", "size": [40, 40, 10], "at": [0, 0], "fixed": True}
    step = {"block": "cap", "size": [2, 2, 0.5], "on": ["p = tall b 19"]}
    found = th.fix(th.Scenario([block, step]), margin=5).fixes[0]
    assert found.piece == "p" and found.changes[0].mm == pytest.approx(
        30 * math.tan(math.radians(5)) - 1, abs=0.2
    )


def test_two_troubles_get_two_changes():
    result = th.fix(th.Scenario([deck(), load(65), deck("B"), load(-60, "B")]))
    assert [change.piece for change in result.fixes[0].changes] == ["deckA", "deckB"]
    check(result, 1)


def test_only_pieces_that_are_left_in_the_box_are_offered():
    empty = {
        f"box.{key}": 0 for key in ("pillar.short", "pillar.medium", "pillar.tall", "road.short", "road.long")
    }
    starters = [{"pillar": f"s{n}", "size": "short", "on": f"B{n}"} for n in (1, 2, 3, 4)]
    starters += [{"road": "spare", "size": "long", "at": [0, 0]}]
    result = th.fix(th.Scenario([*starters, deck(), load(65)], pieces=empty))
    assert {one.kind for one in result.fixes} == {"shift"}  # a car is too light


def test_the_command_keeps_the_file_and_its_comments(highway):
    text = Path(th.new("mine", example="cantilever")[0]).read_text().replace("out = 65", "out = 65  # far")
    Path("mine.toml").write_text(text)
    found = highway("fix", "mine.toml", "--out", "new.toml", "--json")
    assert found.status == 0 and th.Scenario(found.json["fixes"][1]["steps"], params={"out": 65})
    new = Path("new.toml").read_text()
    assert all(line in new for line in text.splitlines() if "#" in line)
    assert highway("run", "new.toml").status == 0 and Path("mine.toml").read_text() == text
    assert "an input too" in highway("fix", "mine.toml", "--out", "mine.toml").err
    assert "Nothing needs fixing" in highway("fix", "new.toml").out


def test_it_says_so_if_there_is_none(highway):
    Path("p.toml").write_text('steps = [{ pillar = "p", size = "tall", at = [0, 0] }]')
    found = highway("fix", "p.toml", "--margin", 12, "--out", "new.toml")  # it tips at 11.3 degrees anywhere
    assert found.status == 1 and "No fix was found" in found.out and not Path("new.toml").exists()
    assert highway("fix", "p.toml", "--margin", "much").status == 2
