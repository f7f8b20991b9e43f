"""`highway list`."""

from __future__ import annotations

import argparse

from ..files.loading import KINDS, examples, load
from ..views.text import columns
from .console import OK, print_json

_ORDER = [noun for noun, _ in KINDS.values()]


def main(arguments: argparse.Namespace) -> int:
    loaded = {name: load(path) for name, path in examples().items()}
    rows = [(name, KINDS[type(found)][0], found.title) for name, found in loaded.items()]
    rows.sort(key=lambda row: _ORDER.index(row[1]))
    if arguments.json:
        print_json({"examples": [{"name": name, "kind": kind, "title": title} for name, kind, title in rows]})
    else:
        print("\n".join(columns([("name", "kind", "title"), *rows])))
        print("\nGive a name to run, replay or tune, or copy one with `highway new MINE --from NAME`.")
    return OK
