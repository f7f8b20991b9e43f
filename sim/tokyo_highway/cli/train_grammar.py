"""The options of `highway train`."""

from __future__ import annotations

import argparse
from collections.abc import Callable

LANGUAGE = "bako (the default), lumi, tesh or wunda"


def add_train(command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    solve = command("solve", "find the fewest commands from one seating to another")
    seats = 'rows from the top, such as "yellow green / red blue / brown purple"'
    solve.add_argument("--from", dest="start", metavar="SEATS", required=True, help=seats)
    solve.add_argument("--to", dest="target", metavar="SEATS", required=True, help="the same passengers")
    solve.add_argument("--language", metavar="NAME", default="bako", help=LANGUAGE)

    match = command("match", "simulate a match")
    match.add_argument("--seed", metavar="S", type=int, default=0, help="(default: 0)")
    match.add_argument("--teams", metavar="N", type=int, help="made up from the seed: 2 (the default) to 4")
    match.add_argument(
        "--team",
        metavar="NAME:PACE:MISHEAR",
        action="append",
        default=[],
        help="such as Ueno:2.5:0.1; repeat it",
    )
    practice = command("practice", "be the guide, against the clock")
    practice.add_argument("--seed", metavar="S", type=int, help="(default: new cards each time)")
    practice.add_argument("--rounds", metavar="N", type=int, default=3, help="(default: 3)")
    practice.add_argument("--seconds", metavar="S", default="45", help="for each round (default: 45)")
    practice.add_argument("--language", metavar="NAME", default="bako", help=LANGUAGE)
    for parser, variants in ((match, "crossed-tracks, "), (practice, "")):
        summary = f"{variants}crowded-train or crazy-conducting; may be repeated"
        parser.add_argument("--variant", metavar="NAME", action="append", default=[], help=summary)

    cards = command("cards", "make cards to print, and say how far apart the guide cards are")
    cards.add_argument("--seed", metavar="S", type=int, default=0, help="of the guide deck (default: 0)")
    cards.add_argument(
        "--out", metavar="FILE", default="train-cards.pdf", help="PDF, PNG or SVG (default: train-cards.pdf)"
    )
