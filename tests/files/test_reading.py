"""Files as people save and type them."""

import json
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tokyo_highway as th
from tokyo_highway.files.formulas import evaluate
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.files.steps.kinds import SCENARIO_STEPS
from tokyo_highway.model.errors import Where

CLEAN = """title = "Straße"
steps = [
  { road = "r", size = "long", on = ["short A3", "tall A6"] },
  { pillar = "p", size = "medium", on = "B2" },
  { car = "c", on = "r", along = -20, hold = false },
]
"""
PILLAR = {"pillar": "p", "size": "tall", "at": [0, 0]}


def actions(scenario):
    return [action for move in resolve_scenario(scenario, scenario.settings).moves for action in move.actions]


@pytest.fixture
def read(tmp_path):
    def load(content, name="s.toml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return th.load(tmp_path / name)

    return load


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    found = read(CLEAN.replace("\n", line_end).encode(encoding))
    assert found.title == "Straße"
    assert found == read(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"long"', '" LONG "'),
        ("short A3", "  Short   a3 "),
        ("short A3", "short A 3"),
        ('"B2"', '" b2"'),
        ("-20", '"-20"'),
        ("-20", '" −20.0 mm"'),
        ("-20", '"-020"'),
        ("-20", '"-(pillar.short)"'),
        ("false", '"False"'),
        ('on = "r"', 'on = " r "'),
        ('on = "r",', 'on = "r",\n'),
        ("title", "format = 1\ntitle"),
    ],
)
def test_other_spellings_mean_the_same(read, clean, typed):
    assert actions(read(CLEAN.replace(clean, typed))) == actions(read(CLEAN))


def test_json_is_read_alike(read):
    assert read(json.dumps({"steps": [PILLAR]}), "s.json") == th.Scenario([PILLAR])


def test_numpy_values_are_numbers():
    assert th.Scenario([{**PILLAR, "at": np.zeros(2), "along": np.int64(3)}]) == th.Scenario(
        [{**PILLAR, "along": 3}]
    )


def test_the_short_form():
    steps = [
        {"pillar": "r2-a", "size": "short", "at": [0, 0]},
        {"road": "r1", "size": 90, "at": [0, 50]},
        {
            "road": "r2",
            "size": "long",
            "on": ["tall A1", "hub = short r1 -40", "25 gap -7", "r2-a", "medium r1"],
        },
    ]
    found = [
        (a.id, a.shape.size[2], a.hole, a.on, a.along, a.at)
        for a in actions(th.Scenario(steps, params={"gap": 9}))
    ]
    assert found[2:] == [
        ("r2-b", 60, "A1", (), 0, None),
        ("hub", 20, None, ("r1",), -40, None),
        ("r2-c", 25, None, (), 0, (9, -7)),
        ("r2-d", 40, None, ("r1",), 0, None),
        ("r2", 3, None, ("r2-b", "hub", "r2-c", "r2-a", "r2-d"), 0, None),
    ]


def test_an_id_wins_over_a_hole():
    last = actions(th.Scenario([{**PILLAR, "pillar": "A1"}, {"pillar": "q", "size": "short", "on": "A1"}]))[
        -1
    ]
    assert (last.on, last.hole) == (("A1",), None)


def test_the_step_type_has_every_key():
    assert set(th.Step.__annotations__) >= {
        key for verb, keys in SCENARIO_STEPS.items() for key in (verb, *keys)
    }


def sums(inner):
    def join(a, operator, b):
        value = {"+": a[1] + b[1], "-": a[1] - b[1], "*": a[1] * b[1], "/": a[1] / (b[1] or 1)}[operator]
        return f"({a[0]} {operator} {b[0] if b[1] or operator != '/' else 1})", value

    return st.builds(join, inner, st.sampled_from("+-*/"), inner)


@given(st.recursive(st.integers(-9, 9).map(lambda n: (str(n), Fraction(n))), sums, max_leaves=6))
def test_formulas_agree_with_exact_arithmetic(formula):
    assert evaluate(formula[0], {}, Where()) == pytest.approx(float(formula[1]), abs=1e-9)


def test_precedence_and_names():
    assert evaluate("2 + 3 * 4 - 8 / 2 / 2 - -in + params.in", {"in": 5}, Where()) == 22


def test_keys_and_parameters_may_use_each_other_in_any_order():
    found = th.PieceSet(
        {"pillar.tall": "3 * pillar.short", "pillar": {"short": "unit + 1"}}, params={"unit": "road.width"}
    )
    assert (found["pillar.short"], found["pillar.tall"]) == (17, 51)


@pytest.mark.parametrize("typed", ["20 deg", "20°", " 20 Degrees", "(40 / 2) deg"])
def test_a_friction_may_be_a_slip_angle(typed):
    assert th.PieceSet({"friction.car": typed})["friction.car"] == pytest.approx(math.tan(math.radians(20)))


def test_overrides_come_in_order_and_formulas_follow_them():
    scenario = th.Scenario(
        [PILLAR], pieces={"pillar.tall": "k * pillar.short", "pillar.diameter": 9}, params={"k": 2}
    )
    pieces = th.PieceSet({"pillar.short": 10, "pillar.diameter": 10})
    result = th.run(scenario, pieces=pieces, set={"pillar.diameter": 11, "params.k": 3})
    assert result.pieces["p"].size == (11, 11, 30)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"piller": "q", "size": "tall"}, "unknown key 'piller'. Did you mean 'pillar'?"),
        ({"car": "c", "on": "p", "alnog": 3}, "'alnog' is not a key of a car step. Did you mean 'along'?"),
        ({"car": "c", "on": "p", "size": "long"}, "'size' is not a key of a car step"),
        ({"wait": 1, "toward": 3}, "It takes no other key"),
        ({"wait": 1, "tilt": 3}, "a step does one thing"),
        ({}, "does not say what to do"),
        ("wait", "must be a table"),
        ({"pillar": "q", "size": "tal", "at": [0, 0]}, "size: 'tal' is not valid here. Did you mean 'tall'?"),
        ({"road": "q", "size": "tall", "at": [0, 0]}, "Valid: short, long"),
        ({"pillar": "q", "at": [0, 0]}, "needs a size"),
        ({"pillar": "q", "size": 0.06, "at": [0, 0]}, "not metres"),
        ({"block": "q", "size": [1, 2], "at": [0, 0]}, "[length, width, height]"),
        ({"car": "c", "on": "P"}, "no piece is called 'P' by this step. Did you mean 'p'?"),
        ({"car": "c", "on": "board"}, "write at = [x, y]"),
        ({"car": "c", "on": "A1"}, "only a pillar goes in a hole"),
        ({"car": "c"}, "say where 'c' goes"),
        ({"car": "p", "at": [0, 0]}, "already that of a pillar"),
        ({"car": "", "at": [0, 0]}, "printable characters"),
        ({"car": "\x1b[2J", "at": [0, 0]}, "printable characters"),
        ({"pillar": "q", "size": "tall", "on": "A9"}, "no hole or piece 'A9'"),
        ({"pillar": "q", "size": "tall", "on": "A1", "along": 3}, "cannot have along"),
        ({"pillar": "q", "size": 2, "on": "A1"}, "a taller pillar"),
        ({"road": "r", "size": "long", "on": ["p", "A1"]}, 'add a size: "medium A1"'),
        ({"road": "r", "size": "long", "on": ["p", "p"]}, "named twice"),
        ({"road": "r", "size": "long", "on": []}, "empty"),
        ({"road": "r", "size": "long", "on": ["p", "shrot A1"]}, "Did you mean 'short'?"),
        ({"road": "r", "size": "long", "on": ["p", "short pp 10"]}, "no piece is called 'pp'"),
        ({"road": "r", "size": "long", "on": ["p", "short 10"]}, "a new pillar is written"),
        (
            {"road": "r", "size": "long", "on": ["p", "tall A1"], "lap": {"x": 3}},
            "not one of this step's supports",
        ),
        (
            {"road": "r", "size": "long", "on": ["p", "tall A1"], "lap": {"p": 3}, "along": 1},
            "cannot go together",
        ),
        ({"car": "c", "at": [0, math.nan]}, "at: y: nan is not between"),
        ({"car": "c", "at": [0, 10**400]}, "not between"),
        ({"car": "c", "at": [0, True]}, "must be a number"),
        ({"car": "c", "at": [0, "1,5"]}, "decimals with a point"),
        ({"car": "c", "at": [0, "2 yd"]}, "'yd' is out of place"),
        ({"car": "c", "at": [0, "road.lnog / 2"]}, "Did you mean 'road.long'?"),
        ({"car": "c", "at": [0, "1 / (2 - 2)"]}, "divides by zero"),
        ({"car": "c", "at": [0, "9 ** 9 ** 9"]}, "out of place"),
        ({"car": "c", "at": [0, "__import__('os').getcwd()"]}, "unknown name"),
        ({"car": "c", "at": [0, "(" * 200 + "1" + ")" * 200]}, "nested more than"),
        ({"car": "c", "pose": {"position": [0, 0, 9], "xyzw": [0, 0, 0, 0]}}, "length 1"),
        ({"push": "p"}, "needs speed"),
        ({"wait": 1e9}, "not between 0 and 3,600 s"),
        ({"wait": -1}, "not between"),
    ],
)
def test_a_wrong_step_names_the_file_the_step_and_the_fix(read, step, message):
    with pytest.raises(th.InputError, match=rf"s\.json: step 2: .*{re.escape(message)}"):
        read(json.dumps({"steps": [PILLAR, step]}), "s.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "nothing to do"),
        ("steps = []", "nothing to do"),
        ("steps = [{ wait = 1 }]", "nothing to do"),
        ("stpes = []", "Did you mean 'steps'?"),
        ("format = 2\n" + CLEAN, "reads format 1, not 2"),
        ("[pieces]\nroad.width = 9\n" + CLEAN, "steps stands under [pieces]"),
        (CLEAN.replace('"long"', "long"), "line 3, column 24: this is not valid TOML"),
        (CLEAN.replace('"long"', "“long”"), "straight quotes"),
        (CLEAN + "[pieces]\npillar.diamter = 9", "Did you mean 'pillar.diameter'?"),
        (CLEAN + "[pieces.pilar]", "unknown key 'pilar'"),
        (
            CLEAN + "[pieces]\npillar.diameter = 0.012",
            "pillar.diameter: 0.012 is not between 0.5 and 5,000 mm",
        ),
        (CLEAN + "[pieces]\nwood.density = 0.7", "kg/m³"),
        (CLEAN + "[pieces]\nfriction.car = 17", '"21.8 deg"'),
        (CLEAN + "[pieces]\nboard.holes = 7.5", "whole number"),
        (CLEAN + "[pieces]\nboard.length = 100", "does not fit on a board"),
        (CLEAN + '[pieces]\nroad.width = 9\n"road.width" = 8', "given twice"),
        (CLEAN + '[params]\na = "b"\nb = "a + 1"', "goes in a circle"),
        (CLEAN + '[params]\n"a-b" = 1', "no name for a formula"),
        (CLEAN + '[expect]\nverdict = "stand"', "Did you mean 'stands'?"),
        (CLEAN + '[expect]\npieces.cc = "slid"', "no step places 'cc'"),
        (CLEAN + "[tolerance]\nplacment = 1", "Did you mean 'placement'?"),
        ('{"steps": [], "steps": []}', "stands twice"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a text file"),
        pytest.param("#" * 2_000_001, "limit of 2 MB", id="size"),
        pytest.param("steps = " + "[" * 5000 + "]" * 5000, "nested more than", id="deep toml"),
        pytest.param('{"steps": ' + "[" * 100_000, "nested more than", id="deep json"),
        pytest.param("steps = " + "[" * 30 + "]" * 30, "nested more than", id="deep"),
        pytest.param("steps = [" + "{wait=0}," * 10_001 + "]", "limit is 10,000", id="steps"),
        pytest.param("steps = [" + "{wait=3000}," * 2 + "]", "add up to 6,000 s", id="seconds"),
        pytest.param(
            "steps = [" + "".join(f"{{car={n},at=[0,0]}}," for n in range(1001)) + "]",
            "1,000 pieces",
            id="pieces",
        ),
    ],
)
def test_a_wrong_file(read, content, message):
    with pytest.raises(th.InputError, match=rf"s\.toml: .*{re.escape(message)}"):
        read(content)


KEYS = sorted(th.Step.__annotations__)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
WORDS = st.sampled_from(["p", "A1", "tall", "tall A1", "x = short p 3", "= ", "long", "tall p", "1 2 3"])
JUNK = st.recursive(
    SCALARS | WORDS,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["p", "position", "xyzw"]), inner)
    ),
    max_leaves=5,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=2), min_size=30, max_size=30))
def test_junk_is_read_or_refused_and_never_crashes(changes):
    for change in changes:
        try:
            scenario = th.Scenario([PILLAR, {"road": "r", "size": "long", "on": "p", **change}])
        except th.InputError as error:
            assert str(error).startswith("step 2: ")
        else:
            assert actions(scenario)[-1].kind == "road"
