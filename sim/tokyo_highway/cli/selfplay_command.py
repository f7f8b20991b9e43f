"""`highway selfplay`."""

from __future__ import annotations

import argparse

from ..files.disk import check_output
from ..model.errors import printable
from . import outputs
from .console import INTERRUPTED, OK
from .study_options import running
from .suite import Outcome, pairs, show


def main(arguments: argparse.Namespace) -> int:
    rules = pairs(arguments.rule, "--rule", "spare_car=forced")
    versus = {
        "rules": pairs(arguments.versus_rule, "--versus-rule", "spare_car=forced"),
        "pieces": arguments.versus_pieces,
        "set": pairs(arguments.versus_set, "--versus-set", "pillar.diameter=10"),
    }
    if arguments.plot is not None:
        check_output(arguments.plot, "plot")
    from ..studies.selfplay import (
        selfplay,
    )  # only now, so that bad input is refused without loading the engine

    with running(arguments, "Games") as options:
        result = selfplay(
            red=arguments.red,
            blue=arguments.blue,
            games=arguments.games,
            rules=rules,
            unsteadiness=arguments.unsteadiness,
            versus=versus if any(versus.values()) else None,
            out=arguments.out,
            **options,
        )
    outputs.draw(arguments, result)
    saved = (
        f"The records are in {printable(arguments.out)}." if arguments.out else "--out DIR saves the records."
    )
    status = INTERRUPTED if result.interrupted else OK
    return show(Outcome(status, "", result.to_dict(), f"{result}\n{saved}"), arguments.json)
