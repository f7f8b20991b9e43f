"""The command line: its grammar, and the one place where errors become messages and exit statuses."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from ..model.errors import InputError, SimulationError, choices
from .console import BAD_INPUT, INTERRUPTED, NO_VERDICT, complain, print_json
from .train_grammar import add_train

EXIT_STATUSES = """exit status:
  0  the job ran (a collapse is a result)
  1  an [expect] was not met, a move was illegal, or a study has no answer
  2  bad input
  3  the simulation blew up or never came to rest"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # No abbreviations: a flag added later would change what one means.
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print(f"highway {import_module('importlib.metadata').version('tokyo-highway-sim')}")
        parser.exit()


def _positive(typed: str) -> int:
    if not typed.strip().isdecimal() or len(typed) > 9 or int(typed) < 1:
        raise argparse.ArgumentTypeError(f"{typed!r} is not a whole number from 1")
    return int(typed)


def _add_piece_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--pieces", metavar="FILE", help="use the [pieces] table of this file")
    command.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change one key, such as pillar.diameter=10 or params.gap=80; may be repeated",
    )


def _add_suite_options(command: argparse.ArgumentParser, what: str) -> None:
    command.add_argument("files", metavar="FILE", nargs="+", help=f"a {what}, a folder, or an example's name")
    _add_piece_options(command)
    command.add_argument(
        "--html", metavar="FILE", help="write a 3D replay, as one page that needs no network"
    )
    command.add_argument("--plot", metavar="FILE", help="draw it before and after, as PNG, SVG or PDF")
    command.add_argument("--gif", metavar="FILE", help="write an animation")
    command.add_argument("--open", action="store_true", help="show the result in your browser")
    command.add_argument(
        "--jobs", metavar="N", type=_positive, help="processes for a suite (default: one a core)"
    )


def _add_study_options(command: argparse.ArgumentParser, plot: str) -> None:
    command.add_argument("files", metavar="FILE", nargs=1, help="a scenario, or an example's name")
    _add_piece_options(command)
    command.add_argument(
        "--engine", metavar="auto|pybullet", default="auto", help="pybullet leaves statics out"
    )
    command.add_argument("--plot", metavar="FILE", help=f"{plot}, as PNG, SVG or PDF")
    command.add_argument("--open", action="store_true", help="show the result in your browser")


def _add_worker_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--seed", metavar="S", type=int, default=0, help="of the random errors (default: 0)")
    command.add_argument("--jobs", metavar="N", type=_positive, help="processes (default: one a core)")
    command.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _add_search_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("files", metavar="STUDY", nargs=1, help="a study, or an example's name")
    _add_piece_options(command)
    _add_worker_options(command)
    command.add_argument("--plot", metavar="FILE", help="draw the candidates, as PNG, SVG or PDF")
    command.add_argument("--open", action="store_true", help="show the result in your browser")
    command.add_argument("--cache", metavar="DIR", help="keep finished candidates here, to go on later")
    command.add_argument("--no-cache", action="store_true", help="neither use nor keep finished candidates")


def _add_selfplay_options(command: argparse.ArgumentParser) -> None:
    for seat in ("--red", "--blue"):
        command.add_argument(
            seat, metavar="BOT", default="careful", help="random, careful (the default) or FILE.py:FUNCTION"
        )
    command.add_argument("--games", metavar="N", type=_positive, default=100, help="(default: 100)")
    repeated: dict[str, Any] = {"metavar": "KEY=VALUE", "action": "append", "default": []}
    command.add_argument(
        "--rule", **repeated, help="set an option, such as spare_car=forced; may be repeated"
    )
    command.add_argument("--unsteadiness", metavar="MM", default="1", help="of the bots' hands (default: 1)")
    _add_piece_options(command)
    command.add_argument("--versus-rule", **repeated, help="compare with games under this option")
    command.add_argument("--versus-pieces", metavar="FILE", help="compare with games with this piece set")
    command.add_argument("--versus-set", **repeated, help="compare with games with this key changed")
    _add_worker_options(command)
    command.add_argument("--out", metavar="DIR", help="save each game's record there")
    command.add_argument("--plot", metavar="FILE", help="draw the figures, as PNG, SVG or PDF")
    command.add_argument("--open", action="store_true", help="show the result in your browser")


def _grammar() -> tuple[_Parser, dict[str, argparse.ArgumentParser]]:
    parser = _Parser(
        prog="highway",
        description="A physics sandbox for the stacking game Tokyo Highway.\nTry: highway run chain-collapse",
        epilog=EXIT_STATUSES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands: dict[str, argparse.ArgumentParser] = {}

    def command(name: str, summary: str, group: Any = subparsers) -> argparse.ArgumentParser:
        job, description = name.split()[-1], f"{summary[0].upper()}{summary[1:]}."
        epilog = None if name.startswith("train") else EXIT_STATUSES
        commands[name] = group.add_parser(job, help=summary, description=description, epilog=epilog)
        commands[name].set_defaults(job=job)
        commands[name].add_argument("--json", action="store_true", help="print one JSON document")
        return commands[name]

    run = command("run", "simulate a scenario to its verdict, or several against their [expect]")
    _add_suite_options(run, "scenario")
    run.add_argument(
        "--no-skipping", action="store_true", help="simulate every piece through every step (slow)"
    )
    replay = command("replay", "play a recorded game under the full rules, or several")
    _add_suite_options(replay, "game record")
    replay.add_argument(
        "--follow", action="store_true", help="where a fall goes otherwise, go on from the record"
    )
    replay.add_argument("--until", metavar="TURN", type=_positive, help="stop after this turn")
    replay.add_argument(
        "--save-scenario", metavar="FILE", help="save the position reached, for `highway run`"
    )
    replay.add_argument("--save-record", metavar="FILE", help="save the game with what happened in each step")
    margin = command("margin", "find how far the table can tilt under a structure, and where it is weak")
    _add_study_options(margin, "draw the margin by direction")
    margin.add_argument(
        "--toward", metavar="DIR", help="the direction downhill, in degrees (default: the worst)"
    )
    margin.add_argument("--html", metavar="FILE", help="write a 3D page with the joints coloured")
    odds = command("odds", "find how often an unsteady hand gets a structure to stand")
    _add_study_options(odds, "draw the odds and the failures")
    odds.add_argument("--trials", metavar="N", type=_positive, default=200, help="builds (default: 200)")
    _add_worker_options(odds)
    odds.add_argument("--save-failure", metavar="FILE", help="save a failing trial as a scenario to watch")
    tune = command("tune", "find the dimensions that meet a study's requirements best")
    _add_search_options(tune)
    tune.add_argument("--out", metavar="FILE", help="save the best piece set")
    sweep = command("sweep", "map one or two dimensions on a grid")
    _add_search_options(sweep)
    sweep.add_argument("--key", metavar="KEY", action="append", help="map this key (default: the first two)")
    sweep.add_argument("--vary", metavar="KEY=MIN:MAX", action="append", help="sweep a scenario, not a study")
    sweep.add_argument("--points", metavar="N", type=_positive, default=9, help="for each key (default: 9)")
    sweep.add_argument("--csv", metavar="FILE", help="save a row for each point")
    _add_selfplay_options(command("selfplay", "let bots play many games, to test dimensions and rules"))
    play = command("play", "build, play and record at a table in your browser")
    play.add_argument(
        "file", metavar="FILE", nargs="?", help="a scenario, a game record or an example's name"
    )
    play.add_argument("--port", metavar="N", type=int, help="(default: 8765, or else any that is free)")
    play.add_argument("--no-browser", action="store_true", help="only print the address")
    play.add_argument("--out", metavar="FILE", help="where Save writes (default: FILE, or else a download)")
    play.add_argument("--keep", metavar="DIR", help="where each step is kept, to go on after a restart")
    play.add_argument("--seed", metavar="S", type=int, help="of the bots and the unsteady hand")
    _add_piece_options(play)
    export = command("export", "write STL files and a cutting list for a full box")
    export.add_argument("folder", metavar="DIR", help="where to write them")
    _add_piece_options(export)
    export.add_argument(
        "--clearance", metavar="MM", default="0.2", help="a hole's extra width (default: 0.2)"
    )
    train = command("train", "Tokyo Train's seating puzzle: solve, match, practice, cards")
    jobs = train.add_subparsers(metavar="JOB")
    add_train(lambda job, summary: command(f"train {job}", summary, jobs))
    command("list", "show the bundled examples")
    new = command("new", "write a commented scenario to start from")
    new.add_argument("name", metavar="NAME", help="the file to write; .toml is added if it is missing")
    new.add_argument("--from", dest="example", metavar="EXAMPLE", help="copy this bundled example instead")
    return parser, commands


def _dispatch(words: list[str]) -> int:
    parser, commands = _grammar()
    if not words or words[0].startswith("-"):
        parser.parse_args([word for word in words[:1] if word != "--json"])
        if words:
            parser.error("the command comes first, as in `highway run city --json`")
        parser.print_help()
        return 0
    if words[0] not in commands or " " in words[0]:
        known = [name for name in commands if " " not in name]
        raise InputError(f"there is no command {words[0]!r}. {choices(words[0], known)}")
    name = " ".join(words[:2]) if words[0] == "train" else words[0]
    if name in ("train", "train -h", "train --help"):
        commands["train"].print_help()
        return 0
    if name not in commands:
        jobs = [known.split()[1] for known in commands if " " in known]
        raise InputError(f"train has no job {words[1]!r}. {choices(words[1], jobs)}")
    command = commands[name]
    arguments, strays = command.parse_known_intermixed_args(words[len(name.split()) :])
    if strays:
        flags = [flag for flag in command._option_string_actions if flag.startswith("--")]
        hint = " Put each seating in quotes." if name == "train solve" and strays[0][:1] != "-" else ""
        raise InputError(f"{strays[0]!r} is not an option of {name}.{hint} {choices(strays[0], flags)}")
    status: int = import_module(f"{__package__}.{words[0]}_command").main(arguments)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may not have every letter of an id
    try:
        try:
            status = _dispatch(words)
        except (InputError, SimulationError) as error:
            complain(error)
            status = BAD_INPUT if isinstance(error, InputError) else NO_VERDICT
            if "--json" in words:
                print_json({"error": str(error)})
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # as in `highway list | head -1`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
