"""`highway list`."""

from __future__ import annotations

import argparse

from ..files.loading import examples, load
from ..views.text import columns
from .output import OK, print_json

_KINDS = {"Scenario": "scenario", "PieceSet": "piece set"}
_ORDER = list(_KINDS.values())


def main(arguments: argparse.Namespace) -> int:
    loaded = {name: load(path) for name, path in examples().items()}
    rows = [(name, _KINDS[type(found).__name__], found.title) for name, found in loaded.items()]
    rows.sort(key=lambda row: _ORDER.index(row[1]))
    if arguments.json:
        print_json({"examples": [{"name": name, "kind": kind, "title": title} for name, kind, title in rows]})
    else:
        print("\n".join(columns([("name", "kind", "title"), *rows])))
        print("\nRun a scenario with `highway run NAME`; copy one with `highway new MINE --from NAME`.")
    return OK
