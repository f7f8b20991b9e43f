"""The JSON Schema, and the declarations that it is generated from."""

import json
from pathlib import Path

import pytest
import tomli
from jsonschema import Draft7Validator

import tokyo_highway as th
from tokyo_highway.files.finding import examples
from tokyo_highway.files.piece_keys import MESHES, PIECE_KEYS
from tokyo_highway.files.schema import SCHEMA_FILE, json_schema
from tokyo_highway.files.steps.kinds import STEP_KINDS
from tokyo_highway.files.steps.step_kind import PieceIds, StepContext
from tokyo_highway.files.values import Numbers
from tokyo_highway.model.box import DEFAULTS, Box
from tokyo_highway.model.errors import Where
from tokyo_highway.rules.setups import DEFAULT_SETUP

SHIPPED = json.loads(SCHEMA_FILE.read_text("utf-8"))
FILES = [*examples().values(), *sorted((Path(__file__).parent / "format-1").glob("*.toml"))]
SCENARIO = 'steps = [{ pillar = "p", size = "tall", at = [0, 0] }]\n'
RECORD = '[[turn]]\nplayer = "red"\nsteps = [{ car = "red-1", on = "red-start" }]\n'
STUDY = 'scenarios = ["s.toml"]\n[vary]\nroad.width = { min = 9, max = 12 }\n'


def test_the_shipped_copy_is_current():
    Draft7Validator.check_schema(SHIPPED)
    assert json_schema() == SHIPPED, "run: python -m tokyo_highway.files.schema"


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_bundled_and_format_1_files_are_valid(path):
    Draft7Validator(SHIPPED).validate(tomli.loads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (SCENARIO, "pillar", "piller"),
        (SCENARIO, "steps", "step"),
        (SCENARIO, 'size = "tall", ', ""),
        (SCENARIO, '"tall"', "0.06"),
        (SCENARIO, "[0, 0]", "[0, 0, 0]"),
        (SCENARIO, "[0, 0]", "[0, 0], wait = 1"),
        (SCENARIO, "[0, 0]", "[0, 0], expect = {}"),
        (SCENARIO + '[expect]\nverdict = "stands"', "stands", "stand"),
        (SCENARIO + "[tolerance]\nplacement = 1", "placement", "placment"),
        (RECORD, '"red"', '"rde"'),
        (RECORD, "on =", "fixed = true, on ="),
        (RECORD + '[rules]\nstrikes = "foul"', "foul", "no"),
        (STUDY, "min", "least"),
        (STUDY + "[require]\nodds = 0.9", "0.9", "90"),
        ("[pieces]\npillar.diameter = 9", "diameter", "diamter"),
        ('[pieces]\n"wood.density" = 700', "700", "0.7"),
        ("[pieces]\nboard.holes = 7", "7", "7.5"),
    ],
)
def test_a_typical_mistake_is_invalid(text, right, wrong, tmp_path):
    assert Draft7Validator(SHIPPED).is_valid(tomli.loads(text))
    assert not Draft7Validator(SHIPPED).is_valid(tomli.loads(text.replace(right, wrong)))
    (tmp_path / "s.toml").write_text(SCENARIO)
    (tmp_path / "wrong.toml").write_text(text.replace(right, wrong))
    with pytest.raises(th.InputError):
        th.load(tmp_path / "wrong.toml")


def test_every_piece_key_has_a_declaration_and_a_default():
    assert list(PIECE_KEYS) == [*DEFAULTS, *MESHES, "edition"]


def test_the_step_type_hint_has_exactly_the_declared_keys():
    declared = {key for kind in STEP_KINDS.values() for key in kind.declared_keys()}
    assert set(th.Step.__annotations__) == {*declared, "expect"}


STEPS = {
    "pillar": {
        "pillar": "p",
        "size": "tall",
        "at": (0, 0),
        "grip": 0,
        "speed": (1, 2, 3),
        "spin": (4, 5, 6),
        "inertia": (7, 8, 9),
    },
    "road": {"road": "r", "size": 90, "on": ("red-start", "blue-start"), "lap": {"red-start": 4}},
    "car": {"car": "red-1", "at": (0, 0), "along": 2, "against": "red-2", "hold": True},
    "block": {"block": "b", "size": (1, 2, 3), "pose": {"position": [0, 0, 9], "xyzw": [0, 0, 0, 1]}},
    "remove": {"remove": "red-1"},
    "wait": {"wait": 2},
    "tilt": {"tilt": 3, "toward": 90},
    "shake": {"shake": 1, "hz": 2, "seconds": 3, "toward": 4},
    "push": {"push": "red-1", "speed": (1, 2, 3), "spin": (0, 0, 90)},
    "stuck": {"stuck": "both"},
    "knocked": {"knocked": ("red-1",)},
    "touched": {"touched": "red-1"},
    "to": {"to": (1, 2), "discs": 2, "junction": True, "after": "red-start", "along": 0, "cars": (3,)},
    "exit": {"exit": 90, "across": 1},
}


@pytest.mark.parametrize("verb", STEP_KINDS)
def test_each_kind_of_step_is_written_back_as_it_was_read(verb):
    ids = PieceIds.at_start_of_game(DEFAULT_SETUP)
    ids.in_game = False
    kind, box = STEP_KINDS[verb], Box(edition="boxed" if verb in ("to", "exit") else "pegboard")
    (action,) = kind.read(STEPS[verb], Where()).actions(StepContext(box, Numbers(), ids), Where())
    assert kind.write(action) == STEPS[verb]


@pytest.mark.parametrize(
    ("text", "right", "wrong", "place"),
    [
        (SCENARIO, "at =", "att =", ["steps", 0, "att"]),
        (SCENARIO, "pillar", "piller", ["steps", 0, "piller"]),
        (SCENARIO, "[0, 0]", "[0, 90000]", ["steps", 0, "at", 1]),
        (SCENARIO, "steps", "stpes", ["stpes"]),
        (RECORD, '"red"', '"rde"', ["turn", 0, "player"]),
        (RECORD, "on =", "onn =", ["turn", 0, "steps", 0, "onn"]),
        (STUDY, "vary", "vray", ["vray"]),
        (STUDY, "min", "mni", ["vary", "road", "width", "mni"]),
        ("[pieces]\npillar.diameter = 9", "diameter", "diamter", ["pieces", "pillar", "diamter"]),
        (
            'fit = "friction.car"\n[[seen]]\nscenario = "s"\ntoward = 0\ntilt = [9]',
            "9",
            "99",
            ["seen", 0, "tilt", 0],
        ),
    ],
)
def test_one_typo_is_one_error_in_its_place(text, right, wrong, place):
    errors = list(Draft7Validator(SHIPPED).iter_errors(tomli.loads(text.replace(right, wrong))))
    assert [list(error.path) for error in errors] == [place]
    assert errors[0].validator != "anyOf"
