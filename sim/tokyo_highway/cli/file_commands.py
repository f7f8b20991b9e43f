"""`highway list`, `highway new` and `highway schema`: the commands that help to write a file."""

from __future__ import annotations

import shlex
from types import SimpleNamespace

from ..files.starting_files import PROTOCOL, check_example, check_schema_path, examples, new, schema
from ..model.editions import PRESET, PRESETS
from ..model.errors import OK, printable
from ..views.text import columns
from .console import print_json, show


def list_command(arguments: SimpleNamespace) -> int:
    found = examples()
    presets = [{"name": name, "kind": PRESET, "title": preset.title} for name, preset in PRESETS.items()]
    table = columns([tuple(found[0]), *(tuple(row.values()) for row in (*found, *presets))])
    advice = "Give a name to run, replay, tune or compare, or copy one with `highway new MINE --from NAME`."
    measuring = f"To measure your own pieces, start with `highway new MINE --from {PROTOCOL}`."
    choosing = "Choose a preset with `--rule preset=NAME`, or in a record's [rules]."
    report = "\n".join([*table, "", advice, choosing, measuring])
    return show(arguments, OK, {"examples": found, "presets": presets}, report)


def new_command(arguments: SimpleNamespace) -> int:
    check_example(arguments.example, "--from")
    files = new(arguments.name, example=arguments.example)
    path = files[0]
    if arguments.example == PROTOCOL:
        advice = (
            f" Its {len(files) - 1} scenarios are beside it. Follow the instructions in it, type in your "
            f"readings, and run: highway calibrate {shlex.quote(path)}"
        )
    else:
        advice = "" if arguments.example else f" Run it with: highway run {shlex.quote(path)}"
    return show(arguments, OK, {"file": path, "files": files}, printable(f"Wrote {path}.{advice}"))


def schema_command(arguments: SimpleNamespace) -> int:
    if arguments.out is None:
        print_json(schema())
        return OK
    check_schema_path(arguments.out, "--out")
    schema(arguments.out)
    return show(arguments, OK, {"file": arguments.out}, printable(f"Wrote {arguments.out}."))
