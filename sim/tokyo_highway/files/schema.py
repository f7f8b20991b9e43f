"""The JSON Schema with which an editor completes and checks files. It is generated from the declarations.

After changing a key, run `python -m tokyo_highway.files.schema` to update the copy in `schema.json`.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import WithDefaultSchema

from ..model.box import DEFAULTS
from ..model.editions import PRESET, PRESETS, RULE_OPTIONS
from . import disk
from .calibrations import CalibrationFile, SeenTable
from .comparisons import ComparisonFile, DesignTable
from .layouts import LAYOUT_SCHEMA, BuildingTable, EntranceTable
from .marks import MarksFile, PillarMark, RoadMark, SheetMark
from .piece_keys import PIECE_KEYS
from .piece_sets import PieceSetFile
from .records import SHORT_TURNS, SLOPE_KEYS, ExpectedEnding, RecordFile, TurnTable
from .scenarios import ExpectedOutcome, ScenarioFile
from .single_files import TELLING_KEYS
from .steps.kinds import GAME_STEPS, SCENARIO_STEPS, STEP_KINDS, AskewEnd, Leaning
from .steps.poses import ExactPose
from .steps.reader import Observation
from .study_tables import ScenarioEntry, SelfplayTable, StudyFile
from .tables import REFERENCE, Schema, Table, first_that_applies, having, reference, table_schema
from .tolerances import Tolerance

SCHEMA_FILE = Path(__file__).with_name("schema.json")

# Each kind of file, with the key that it must have.
_FILES: Mapping[type[Table], str] = {
    ScenarioFile: "steps",
    RecordFile: "turn",
    StudyFile: "vary",
    CalibrationFile: "seen",
    ComparisonFile: "design",
    MarksFile: "sheet",
    PieceSetFile: "pieces",
}
_PARTS = (
    *(AskewEnd, Leaning, ExactPose, ExpectedOutcome, Tolerance),
    *(Observation, ExpectedEnding, EntranceTable, BuildingTable),
    *(ScenarioEntry, SelfplayTable, SeenTable, DesignTable),
    *(SheetMark, PillarMark, RoadMark),
)


class _Generator(GenerateJsonSchema):
    """Leaves out the titles that pydantic makes from the names of keys, and empty defaults."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: WithDefaultSchema) -> Schema:
        if schema.get("default") in (None, (), {}):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)


def json_schema() -> dict[str, Any]:
    """One JSON Schema (draft 7) for every kind of file."""
    rules = {key: {"enum": list(words), "default": words[0]} for key, words in RULE_OPTIONS.items()}
    rules |= {name: key.json_schema() for name, key in SLOPE_KEYS.items()}
    rules[PRESET] = {"enum": list(PRESETS)}
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Tokyo Highway file",
        "description": "A scenario, game record, study, calibration, comparison, file of marks or piece set.",
        **_any_file(),
        "definitions": {
            **{model.__name__: _file(model, key) for model, key in _FILES.items()},
            **{model.__name__: _schema_of(model) for model in _PARTS},
            **_steps("ScenarioStep", _step_kinds(SCENARIO_STEPS)),
            **_steps("GameStep", _step_kinds(GAME_STEPS)),
            **_turns(),
            "Setup": LAYOUT_SCHEMA,
            "Pieces": _pieces(),
            "Rules": table_schema(rules),
        },
    }
    text = json.dumps(schema).replace(f'"{REFERENCE}"', '"$ref"')
    # With `false`, the error is the table's, and Taplo underlines all of it. This makes it the key's own.
    unknown = '"additionalProperties": {"not": {"title": "An unknown key"}}'
    found: dict[str, Any] = json.loads(text.replace('"additionalProperties": false', unknown))
    return found


def _schema_of(model: type[Table]) -> Schema:
    """Pydantic's schema of one table, adapted to draft 7."""
    schema = model.model_json_schema(schema_generator=_Generator)
    del schema["title"]
    for key in schema["properties"].values():
        if REFERENCE in key:  # in draft 7, a reference hides the description beside it
            key["allOf"] = [{REFERENCE: key.pop(REFERENCE)}]
    return schema


def _any_file() -> Schema:
    """The keys tell the kind of a file, as they do when it is loaded."""
    own = {model: model.model_fields.keys() - PieceSetFile.model_fields.keys() for model in _FILES}
    telling = [
        (MarksFile, sorted(TELLING_KEYS["file of marks"])),
        (RecordFile, ["turn", "rules"]),
        (ScenarioFile, ["steps"]),
        (CalibrationFile, sorted(own[CalibrationFile])),
        (ComparisonFile, ["design", "figures"]),
        (StudyFile, sorted(own[StudyFile] - own[ScenarioFile])),
    ]
    cases = [(having(*keys), reference(model.__name__)) for model, keys in telling]
    cases.append((_having_only(PieceSetFile.model_fields), reference(PieceSetFile.__name__)))
    return first_that_applies(cases, _of_no_kind(key for model in _FILES for key in model.model_fields))


def _file(model: type[Table], key: str) -> Schema:
    """One kind of file. A missing key marks the whole file, so it is not asked for while one is misspelt."""
    schema = _schema_of(model)
    schema.pop("required", None)
    return {**schema, "if": _having_only(model.model_fields), "then": {"required": [key]}}


def _having_only(keys: Iterable[str]) -> Schema:
    return {"propertyNames": {"enum": list(keys)}}


def _of_no_kind(keys: Iterable[str]) -> Schema:
    """A table that lacks its telling key, and so is invalid. Most likely that key is misspelt."""
    known = table_schema({key: {} for key in keys})
    return {"if": known, "then": {"not": {}}, "else": known}


def _step_kinds(steps: Mapping[str, tuple[str, ...]]) -> dict[str, Schema]:
    """For each verb, the schema of its step."""
    kinds = {}
    for verb, keys in steps.items():
        schema = _schema_of(STEP_KINDS[verb])
        known = {"expect": reference("Observation"), **schema["properties"]}
        kinds[verb] = {**schema, "properties": {key: known[key] for key in (verb, *keys)}}
    return kinds


def _steps(name: str, kinds: Mapping[str, Schema]) -> dict[str, Schema]:
    """The definition `name` of a table whose kind is told by one of its keys, and those of the kinds."""
    cases = [(having(key), reference(f"{name}-{key}")) for key in kinds]
    untold = _of_no_kind(key for kind in kinds.values() for key in kind["properties"])
    return {name: first_that_applies(cases, untold)} | {f"{name}-{key}": kinds[key] for key in kinds}


def _turns() -> dict[str, Schema]:
    """A turn with a list of steps, or one that is written as its only step."""
    long = _schema_of(TurnTable)
    own = {key: schema for key, schema in long["properties"].items() if key != "steps"}
    steps = _step_kinds({verb: GAME_STEPS[verb] for verb in SHORT_TURNS})
    short = {verb: {**step, "properties": {**step["properties"], **own}} for verb, step in steps.items()}
    return _steps("Turn", {"steps": long, **short})


def _pieces() -> Schema:
    """Each key is valid both as `"pillar.tall"` and as `tall` in a `pillar` table."""
    flat = {name: key.json_schema() for name, key in PIECE_KEYS.items()}
    for name, default in DEFAULTS.items():
        flat[name]["default"] = default
    return _with_groups(flat)


def _with_groups(flat: Mapping[str, Schema]) -> Schema:
    groups: dict[str, dict[str, Schema]] = defaultdict(dict)
    for name, schema in flat.items():
        group, dot, rest = name.partition(".")
        if dot:
            groups[group][rest] = schema
    return table_schema({**{group: _with_groups(keys) for group, keys in groups.items()}, **flat})


if __name__ == "__main__":
    disk.write_table(SCHEMA_FILE, json_schema())
