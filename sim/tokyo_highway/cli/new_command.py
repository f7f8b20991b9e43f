"""`highway new`."""

from __future__ import annotations

import argparse
import os
import shlex
from pathlib import Path

from ..files import disk
from ..files.loading import examples
from ..model.errors import InputError, choices, printable
from .console import OK, print_json

TEMPLATE = Path(__file__).with_name("template.toml")


def main(arguments: argparse.Namespace) -> int:
    typed = arguments.name.strip()
    if not Path(typed).name or typed.lower().endswith((".json", "/")):
        raise InputError(f"{typed!r} is no name for a TOML file. Give one such as tower or tower.toml.")
    path = typed if typed.lower().endswith(".toml") else f"{typed}.toml"
    known = examples()
    if arguments.example and arguments.example not in known:
        raise InputError(
            f"--from: there is no example {arguments.example!r}. {choices(arguments.example, known)}"
        )
    if os.path.lexists(path):
        raise InputError(f"{path}: it exists already, and was left as it is. Choose another name.")
    disk.write_bytes(path, known.get(arguments.example, TEMPLATE).read_bytes())
    if arguments.json:
        print_json({"file": path})
    else:
        advice = "" if arguments.example else f" Run it with: highway run {shlex.quote(path)}"
        print(printable(f"Wrote {path}.{advice}"))
    return OK
