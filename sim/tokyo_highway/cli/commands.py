"""Declares every command and its options. The code of a command is imported only when it runs."""

from __future__ import annotations

from importlib import import_module
from types import SimpleNamespace
from typing import Any

import click
from click import Argument

from ..model import limits
from .console import keeping_remarks, report_units
from .options import (
    CACHE,
    ENGINE,
    FOLLOW_AND_FIT,
    GAME_ENGINE,
    JOBS,
    JSON,
    PIECES,
    REPORT,
    SEED,
    STUDY,
    SUITE,
    TOLERANCE,
    UNITS,
    UNTIL,
    WORKERS,
    option,
    plot,
    repeated,
    tables,
    whole,
)
from .parser import Command, Group, with_paths_expanded

# Click does not rewrap a paragraph that starts with \b.
EXIT_STATUSES = """\b
Exit status:
  0  the job ran (a collapse is a result)
  1  an [expect] was not met, a move was illegal, or a study has no answer
  2  bad input, or an output could not be written
  3  the simulation became unstable or never came to rest"""

highway = Group(
    "highway",
    help="A physics sandbox for the stacking game Tokyo Highway.\n\nTry: highway run chain-collapse",
    epilog=EXIT_STATUSES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
click.version_option(package_name="tokyo-highway-sim", message="highway %(version)s")(highway)
train = Group("train", short_help="Solve, simulate, practise or print the party game Tokyo Train.")
train.help = train.short_help


def command(path: str, summary: str, details: str, *params: click.Parameter, group: Group = highway) -> None:
    """Declare a command. With the path "study.sweep", it calls `sweep_command` in `study_commands.py`."""
    module, name = path.split(".")

    def call(**arguments: Any) -> Any:
        function = getattr(import_module(f"{__package__}.{module}_commands"), f"{name}_command")
        given = SimpleNamespace(**with_paths_expanded(params, arguments))
        with report_units(given), keeping_remarks(given):
            return function(given)

    texts: dict[str, Any] = {"short_help": summary, "help": f"{summary}\n\n{details}", "epilog": group.epilog}
    group.add_command(Command(name, callback=call, params=[*params, JSON], **texts))


command(
    "simulation.run",
    "Simulate a scenario, and say whether it stands, slides or collapses.",
    "FILE is a scenario, a folder or an example's name. Several are each checked against their [expect].",
    *SUITE,
    option("--no-skipping", "simulate every piece in every step, even those at rest (slow)"),
    *tables("pieces", "events", "poses", "forces"),
)
command(
    "simulation.replay",
    "Replay a recorded game under the full rules.",
    "FILE is a game record, a folder or an example's name. Several are each checked against their [expect].",
    *SUITE,
    *FOLLOW_AND_FIT,
    UNTIL,
    option("--save-scenario FILE", "save the position reached, for `highway run`"),
    option("--save-record FILE", "save the game with what happened in each step"),
    *tables("turns", "scores", "nudges", "pieces", "events", "poses", "forces"),
)
command(
    "study.trace",
    "Work out a boxed game from marks on a photo of the table.",
    "FILE is a file of marks. To make one by tapping, run `highway play`, and choose From a photo.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    option("--out FILE", "save the game's record"),
    *tables("turns", "pillars"),
    UNITS,
)
command(
    "study.review",
    "Find where a recorded game was won and lost, and how near it came to falling.",
    "FILE is a game record or an example's name.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    *FOLLOW_AND_FIT,
    UNTIL,
    option(
        "--positions N",
        "how many positions to search for each turn  [default: about two seconds' worth]",
        type=whole(*limits.POSITIONS),
    ),
    option("--unsteadiness MM", "the typical error with which the players place a piece", default="1"),
    *WORKERS,
    option("--html FILE", "write the 3D replay, with a graph of the review and the better moves"),
    *plot("the chances, margins and slacks"),
    *tables("turns"),
    UNITS,
)
command(
    "study.margin",
    "Find how far the table can tilt before a structure gives way, and where.",
    "FILE is a scenario, a game record or an example's name. A game is measured in its last position.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    option("--toward DIR", "the downhill direction in degrees: 0 is +x, 90 is +y  [default: the worst]"),
    UNTIL,
    ENGINE,
    option(
        "--trials N",
        "how many builds with random errors give the margin as built; 0 leaves it out",
        type=whole(0, limits.MARGIN_TRIALS),
        default=20,
    ),
    TOLERANCE,
    SEED,
    JOBS,
    option("--html FILE", "write a 3D page with the forces, and how near each joint is to failing"),
    *tables("joints", "directions"),
    *plot("the margin in each direction, and the forces"),
    UNITS,
)
command(
    "study.fix",
    "Find the smallest changes that make a structure stand, or give it more margin.",
    "FILE is a scenario or an example's name. A fix shifts a piece, or adds a counterweight.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    option("--margin DEG", "the tilt that it must survive", default="1"),
    option("--out FILE", "save the scenario with the first fix, and with its comments"),
    *tables("fixes"),
    UNITS,
)
command(
    "study.odds",
    "Find how often a structure stands when it is built with small random errors.",
    "FILE is a scenario, a game record or an example's name. A game's last position is built.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    UNTIL,
    option("--trials N", "how many times to build it", type=whole(1, limits.TRIALS), default=200),
    TOLERANCE,
    option("--no-error-costs", "do not find out which error costs the most, which takes more trials"),
    ENGINE,
    *WORKERS,
    option("--save-failure FILE", "save a failing trial as a scenario to watch"),
    REPORT,
    *tables("trials", "errors", "failures", "error_costs"),
    *plot("the odds and the failures"),
    UNITS,
)
command(
    "study.calibrate",
    "Fit frictions and the saw's error to tilts that you measured on your own table.",
    "FILE lists structures and the tilts at which they went. Start with `highway new NAME --from calibrate`.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    option("--out FILE", "save the fitted piece set"),
    REPORT,
    *tables("readings", "keys", "pillars"),
    *plot("the predicted tilts against the measured ones"),
    UNITS,
)
command(
    "study.tune",
    "Find the piece dimensions that best meet a study's requirements.",
    "STUDY is a study file or an example's name.",
    *STUDY,
    option("--out FILE", "save the best piece set"),
    *tables("candidates", "scenarios", "ranking"),
)
command(
    "study.sweep",
    "Measure a grid of values for one or two piece dimensions.",
    "STUDY is a study file or an example's name. With --vary it is a scenario.",
    *STUDY,
    repeated("--key KEY", "vary this key of the study instead of its first two"),
    repeated("--vary KEY=MIN:MAX", "vary this key in a scenario, with no study file"),
    option("--points N", "how many values to try for each key", type=whole(2, 100), default=9),
    *tables("candidates", "scenarios", "ranking"),
)
command(
    "study.selfplay",
    "Let bots play many games, to test dimensions and rules.",
    "BOT is random, careful, search, or your own function as FILE.py:FUNCTION.",
    option("--bots A,B,C", "a BOT for each seat in turn, or one for all", default="careful"),
    *(
        option(f"--{seat} BOT", f"the bot that plays {seat}, whatever --bots says")
        for seat in ("red", "blue")
    ),
    option("--games N", "how many games to play", type=whole(1, limits.GAMES), default=100),
    repeated("--rule KEY=VALUE", "set a rule option, such as edition=boxed, players=3 or preset=duel"),
    option("--unsteadiness MM", "the typical error with which a bot places a piece", default="1"),
    TOLERANCE,
    option("--room MM", "let the bots place a piece only where fingers this thick have room"),
    *PIECES,
    option("--tension", "also measure the least margin, near falls and changes of lead; it takes longer"),
    repeated("--versus-rule KEY=VALUE", "compare with games under this rule option"),
    option("--versus-pieces FILE", "compare with games with this piece set"),
    repeated("--versus-set KEY=VALUE", "compare with games with this key changed"),
    GAME_ENGINE,
    *WORKERS,
    option("--out DIR", "save each game's record there"),
    REPORT,
    *tables("games", "figures"),
    *plot("the statistics"),
    UNITS,
)
command(
    "study.compare",
    "Compare named designs on the same games and scenarios, and say which does better.",
    "FILE is a comparison or an example's name. By default, bots play until the differences are settled.",
    Argument(["file"], metavar="FILE"),
    *PIECES,
    option("--games N", "play this many games with each design", type=whole(1, limits.GAMES)),
    option("--minutes M", "play for this long"),
    GAME_ENGINE,
    *WORKERS,
    *CACHE,
    REPORT,
    *tables("figures", "games", "scenarios"),
    *plot("the differences"),
    UNITS,
)
command(
    "play.play",
    "Build, play and record in your browser.",
    "FILE is a scenario, a game record or an example's name. Without one, a new game starts.",
    Argument(["file"], metavar="[FILE]", required=False),
    option("--port N", "the port to listen on  [default: 8765, or else any free one]", type=int),
    option("--no-browser", "only print the address"),
    option("--out FILE", "where Save writes  [default: FILE, or else a download]"),
    option("--keep DIR", "where each step is autosaved, so that you can resume after a restart"),
    option("--seed S", "the seed of the bots' choices and of the hand's errors", type=int),
    *PIECES,
    UNITS,
)
command(
    "study.export",
    "Write STL files, a cutting list and a laser drawing for a full box.",
    "DIR is the folder to write them in.",
    Argument(["folder"], metavar="DIR"),
    repeated("--rule KEY=VALUE", "the game that the box is for, such as edition=boxed or players=4"),
    *PIECES,
    option(
        "--clearance MM", "how much wider a hole is than a pillar  [default: by board.hole_diameter, or 0.5]"
    ),
    option("--kerf MM", "the width of the saw's cut", default="1"),
    repeated("--stock [KIND=]LENGTH", 'the length of the wood that you buy, such as "48 in" or road=300'),
    option("--laser-kerf MM", "the width of the laser's cut", default="0.2"),
    *tables("pieces", "stock"),
    UNITS,
)
highway.add_command(train)
command("file.list", "Show the bundled examples.", "Any command takes an example's name in place of a file.")
command(
    "file.new",
    "Write a commented scenario to start from.",
    "NAME is the file to write; .toml is added if it is missing. No file is ever overwritten.",
    Argument(["name"], metavar="NAME"),
    option("--from EXAMPLE", "copy this bundled example instead", "example"),
)
command(
    "file.schema",
    "Print the JSON Schema with which an editor completes and checks your files.",
    "To use a saved schema, start a TOML file with the line: #:schema ./FILE",
    option("--out FILE", "save it instead of printing it"),
)

LANGUAGE = option("--language NAME", "bako, lumi, tesh or wunda", default="bako")
command(
    "train.solve",
    "Find the fewest commands that turn one seating into another.",
    'SEATS lists the rows from the top, such as "yellow green / red blue / brown purple".',
    option("--from SEATS", "the seating at the start", "start", required=True),
    option("--to SEATS", "the seating to reach, with the same passengers", "target", required=True),
    LANGUAGE,
    group=train,
)
command(
    "train.match",
    "Simulate a match between teams.",
    "PACE is a team's seconds per command, and MISHEAR is the share of commands that it mishears.",
    option("--seed S", "the seed of the random choices", type=int, default=0),
    option("--teams N", "how many teams to make up, from 2 to 4  [default: 2]", type=int),
    repeated("--team NAME:PACE:MISHEAR", "a team of your own, such as Ueno:2.5:0.1"),
    repeated("--variant NAME", "crossed-tracks, crowded-train or crazy-conducting"),
    group=train,
)
command(
    "train.practice",
    "Practise as the guide, against the clock.",
    "The computer gives the commands, and you type the swaps. Type q to stop.",
    option("--seed S", "the seed of the cards  [default: new cards each time]", type=int),
    option("--rounds N", "how many rounds to play", type=int, default=3),
    option("--seconds S", "the time for each round", default="45"),
    LANGUAGE,
    repeated("--variant NAME", "crowded-train or crazy-conducting"),
    group=train,
)
command(
    "train.cards",
    "Make cards to print.",
    "It also reports how many swaps lie between each pair of guide cards.",
    option("--seed S", "the seed of the guide cards", type=int, default=0),
    option("--out FILE", "a PDF, PNG or SVG file", default="train-cards.pdf"),
    group=train,
)
