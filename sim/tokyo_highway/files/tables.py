"""Declare the tables of a file as pydantic models, and validate them with errors that name the place.

Each field of a `Table` is annotated with one `Key`, made by a function such as `number` or `word`. Both
the validation and the JSON Schema come from that `Key`.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError
from pydantic_core import ErrorDetails, SchemaValidator, core_schema

from ..model import limits
from ..model.errors import InputError, Where
from . import values
from .values import Numbers

Schema = dict[str, Any]  # a part of a JSON Schema
Bounds = tuple[float, float]

HERE = Where()  # the place that a key's reader gives; `Table.read` puts the file and the key in front
REFERENCE = "x-reference"  # stands for "$ref", which pydantic would try to resolve within one model
TEXT: Schema = {"type": ["string", "number"]}
_BUILDING = threading.Lock()  # the web app reads files in several threads


@dataclass(frozen=True, eq=False)
class Key:
    """One key of a table: what it means, which values an editor should accept, and how it is read."""

    description: str
    schema: Schema
    read: Callable[[Any, Numbers], Any] = lambda value, _: value
    table: type[Table] | None = None  # for a nested table, which pydantic reads in place of `read`
    if_missing: str = ""  # the error message, if the key is required
    in_games: bool = True  # false for a key of a step that only scenarios may have
    numeric: bool = False  # whether its value is a number or a list of numbers

    def __get_pydantic_core_schema__(self, _: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        if self.table:
            return handler.generate_schema(self.table)
        return core_schema.with_info_plain_validator_function(lambda v, info: self.read(v, info.context))

    def __get_pydantic_json_schema__(self, *_: Any) -> Schema:
        return self.json_schema()

    def read_at(self, value: Any, where: Where, numbers: Numbers | None = None) -> Any:
        """Read a value outside a `Table`, with its place in any error."""
        try:
            return self.read(value, numbers or Numbers())
        except InputError as error:
            raise where.error(str(error)) from None

    def json_schema(self) -> Schema:
        return {"description": self.description, **self.schema}


class Table(BaseModel):
    """A TOML or JSON table with a fixed set of keys. Its validator is built when it is first used."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    @cache
    def declared_keys(cls) -> Mapping[str, Key]:
        """The table's keys by name: the class's own first, and then the inherited ones."""
        fields = sorted(cls.model_fields.items(), key=lambda item: item[0] not in cls.__annotations__)
        return {name: field.metadata[0] for name, field in fields}

    @classmethod
    def read(cls, given: Any, where: Where, numbers: Numbers | None = None) -> Self:
        """Validate a table, or raise `InputError` for its first mistake. `numbers` evaluates formulas."""
        try:
            found: Self = _validator(cls).validate_python(given, context=numbers or Numbers())
        except ValidationError as error:
            raise _input_error(cls, given, where, error.errors()[0]) from None
        return found


@cache
def _validator(model: type[Table]) -> SchemaValidator:
    with _BUILDING:
        model.model_rebuild()
        return model.__pydantic_validator__  # type: ignore[return-value]


def _input_error(model: type[Table], given: Any, where: Where, error: ErrorDetails) -> InputError:
    """Put pydantic's error into our words. An unknown key comes first, since it may explain the others."""
    keys, path = model.declared_keys(), error["loc"]
    values.table(given, where, keys)
    name = str(path[0])
    if error["type"] == "missing" and len(path) == 1:
        return where.error(keys[name].if_missing or f"{name} is missing.")
    if inner := keys[name].table:
        return _input_error(inner, given[name], where.at(name), {**error, "loc": path[1:]})
    return where.at(name).error(str(error.get("ctx", {}).get("error", error["msg"])))


def reference(name: str) -> Schema:
    """The schema of a definition in `schema.py`, such as a `Table` by the name of its class."""
    return {REFERENCE: f"#/definitions/{name}"}


def number_schema(bounds: Bounds) -> Schema:
    """A number within the bounds, or a string, which is a formula."""
    return {"type": ["number", "string"], "minimum": bounds[0], "maximum": bounds[1]}


def list_schema(item: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def first_that_applies(cases: Sequence[tuple[Schema, Schema]], otherwise: Schema) -> Schema:
    """The schema of the first case whose condition holds.

    An editor then marks just the wrong key, where a failed `anyOf` would mark the whole value. Taplo
    completes keys only from an `anyOf`, so the cases are also listed in one that cannot fail.
    """
    chain = otherwise
    for condition, schema in reversed(cases):
        chain = {"if": condition, "then": schema, "else": chain}
    return {**chain, "anyOf": [*(schema for _, schema in cases), otherwise, {}]}


def having(*keys: str) -> Schema:
    """The condition that a table has one of these keys."""
    return {"anyOf": [{"required": [key]} for key in keys]}


def by_type(otherwise: Schema, **by_name: Schema) -> Schema:
    """A value whose schema depends on its JSON type, such as `array` or `object`."""
    return first_that_applies([({"type": name}, schema) for name, schema in by_name.items()], otherwise)


def one_or_list_schema(item: Schema, most: int, least: int = 0) -> Schema:
    return by_type(item, array=list_schema(item, most, least))


def map_schema(value: Schema) -> Schema:
    """A table whose keys the user chooses."""
    return {"type": "object", "additionalProperties": value}


def table_schema(properties: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": dict(properties), "additionalProperties": False}


def with_limits(description: str, bounds: Bounds, unit: str) -> str:
    other_units = ', or with a unit, as in "1/2 in"' if unit == "mm" else ""
    return f"{description} From {bounds[0]:,g} to {bounds[1]:,g} {unit}".rstrip() + f"{other_units}."


def number(description: str, bounds: Bounds, unit: str = "", **options: Any) -> Key:
    """A key that takes a number or a formula."""
    return Key(
        with_limits(description, bounds, unit),
        number_schema(bounds),
        lambda value, numbers: numbers.one(value, HERE, bounds, unit),
        numeric=True,
        **options,
    )


def vector(description: str, parts: Sequence[str], bounds: Bounds, unit: str = "", **options: Any) -> Key:
    """A key that takes one number or formula for each of `parts`, such as [x, y]."""
    return Key(
        with_limits(f"[{', '.join(parts)}]: {description}", bounds, unit),
        list_schema(number_schema(bounds), len(parts), len(parts)),
        lambda value, numbers: numbers.several(value, HERE, parts, bounds, unit),
        numeric=True,
        **options,
    )


def word(description: str, valid: Collection[str]) -> Key:
    """A key that takes one of a few words."""
    return Key(description, {"enum": list(valid)}, lambda value, _: values.word(value, HERE, valid))


def flag(description: str, **options: Any) -> Key:
    """A key that takes true or false."""
    return Key(description, {"type": "boolean"}, lambda value, _: values.flag(value, HERE), **options)


def piece_id(description: str) -> Key:
    """A key that takes the id of a piece."""
    schema = {**TEXT, "minLength": 1, "maxLength": limits.ID}
    return Key(description, schema, lambda value, _: values.name(value, HERE))


def nested(description: str, table: type[Table], **options: Any) -> Key:
    """A key that takes another table."""
    return Key(description, reference(table.__name__), table=table, **options)


def list_of(description: str, noun: str, item: Schema, **options: Any) -> Key:
    """A key that takes a list of steps or turns. The items are read later, one after another."""
    return Key(
        description,
        list_schema(item, limits.STEPS),
        lambda value, _: values.items(value, HERE, limits.STEPS, noun),
        **options,
    )
