"""What helps to write a file: the list of examples, a file to start from, and the JSON Schema."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from ..model.errors import InputError, choices, quoted
from . import disk, finding
from .loading import KINDS, load
from .overwriting import SCHEMA, check_same_kind

TEMPLATE = Path(__file__).with_name("template.toml")
PROTOCOL = "calibrate"  # as an example, this name gives a calibration and its scenarios, from PROTOCOL_FOLDER
PROTOCOL_FOLDER = Path(__file__).with_name("protocol")
SCHEMA_FILE = ".highway.schema.json"  # hidden, so that `highway run FOLDER` does not take it for a scenario


def examples() -> list[dict[str, str]]:
    """The `name`, `kind` and `title` of each bundled example. A job takes such a name in place of a path."""
    loaded = {name: load(path) for name, path in finding.examples().items()}
    rows = [{"name": name, "kind": KINDS[type(one)][0], "title": one.title} for name, one in loaded.items()]
    return sorted(rows, key=lambda row: [noun for noun, _ in KINDS.values()].index(row["kind"]))


def new(name: disk.PathLike, *, example: str | None = None) -> list[str]:
    """Write a commented scenario to start from, or a copy of an example. No file is ever overwritten.

    Returns the paths written, the main file first. The example "calibrate" comes with its scenarios.
    """
    typed = disk.with_home(name).strip() if isinstance(name, str | os.PathLike) else ""
    if not Path(typed).name or typed.lower().endswith((".json", "/")):
        raise InputError(
            f"{quoted(typed or name)} is no name for a TOML file. Give one such as tower or tower.toml."
        )
    path = typed if typed.lower().endswith(".toml") else f"{typed}.toml"
    check_example(example, "example")
    if example == PROTOCOL:
        files = _protocol_files(path)
    else:
        files = {path: finding.examples().get(example or "", TEMPLATE).read_bytes()}
    for file in files:
        if os.path.lexists(file):
            raise InputError(f"{file}: it exists already, and was left as it is. Choose another name.")
    disk.write_all({file: f"#:schema ./{SCHEMA_FILE}\n".encode() + text for file, text in files.items()})
    if not os.path.lexists(beside := Path(path).with_name(SCHEMA_FILE)):
        schema(beside)
    return list(files)


def check_example(example: str | None, argument: str) -> None:
    known = [PROTOCOL, *finding.examples()]
    if example and example not in known:
        raise InputError(f"{argument}: there is no example {quoted(example)}. {choices(str(example), known)}")


def _protocol_files(path: str) -> dict[str, bytes]:
    """A blank calibration at `path`, and its scenarios under names that begin with its own."""
    text = (PROTOCOL_FOLDER / "calibration.toml").read_text("utf-8")
    scenarios = {}
    for source in sorted((PROTOCOL_FOLDER / "scenarios").glob("*.toml")):
        target = Path(path).with_name(f"{Path(path).stem}-{source.name}")
        text = text.replace(f'"scenarios/{source.name}"', disk.toml_value(target.name))
        scenarios[str(target)] = source.read_bytes()
    return {path: text.encode(errors="replace"), **scenarios}


def schema(path: disk.PathLike | None = None) -> dict[str, Any]:
    """The JSON Schema with which an editor completes and checks files, saved if there is a path."""
    from .schema import json_schema

    found = json_schema()
    if path is not None:
        check_schema_path(path, "path")
        disk.write_bytes(path, (json.dumps(found, indent=2) + "\n").encode())
    return found


def check_schema_path(path: disk.PathLike, argument: str) -> None:
    if Path(path).suffix.lower() != ".json":
        raise InputError(f"{argument}: {os.fspath(path)!r} must end in .json, as in {SCHEMA_FILE}.")
    check_same_kind(path, SCHEMA)
