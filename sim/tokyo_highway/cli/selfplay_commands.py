"""`highway selfplay`."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from ..files.disk import check_output, with_home
from ..files.overwriting import check_outputs
from ..model.errors import printable
from ..views.tabular import check_csv_path
from . import outputs
from .console import INTERRUPTED, OK, show
from .study_options import running, tolerance
from .suite import changes, pairs


def selfplay_command(arguments: SimpleNamespace) -> int:
    arguments.red, arguments.blue = (bot and with_home(bot) for bot in (arguments.red, arguments.blue))
    arguments.bots = ",".join(with_home(bot.strip()) for bot in arguments.bots.split(","))
    rules = pairs(arguments.rule, "--rule", "spare_car=forced")
    versus: dict[str, Any] = {
        "rules": pairs(arguments.versus_rule, "--versus-rule", "spare_car=forced"),
        "pieces": arguments.versus_pieces,
        "set": pairs(arguments.versus_set, "--versus-set", "pillar.diameter=10"),
    }
    if arguments.plot is not None:
        check_output(arguments.plot, "plot")
    outputs.check_rows(arguments)
    # Imported only now, so that bad input is refused without loading the engine.
    from ..bots.players import bot_files
    from ..studies.selfplay.selfplay import selfplay
    from ..views.selfplay import unsaved_words

    check_outputs(
        [path for path in (arguments.out, arguments.plot, arguments.csv) if path is not None],
        [arguments.pieces, changes(arguments), versus["pieces"], versus["set"]],
        bot_files(arguments.red or "", arguments.blue or "", *arguments.bots.split(",")),
    )
    if arguments.csv is not None:
        check_csv_path(arguments.csv)

    with running(arguments, "Games") as options:
        result = selfplay(
            red=arguments.red,
            blue=arguments.blue,
            bots=arguments.bots,
            games=arguments.games,
            rules=rules,
            unsteadiness=arguments.unsteadiness,
            tolerance=tolerance(arguments),
            room=0.0 if arguments.room is None else arguments.room,
            tension=arguments.tension,
            versus=versus if any(versus.values()) else None,
            out=arguments.out,
            **options,
        )
    if result.unsaved:
        outputs.tell_unwritten(arguments, unsaved_words(result))
    outputs.draw(arguments, result)
    which = "The records that were saved" if result.unsaved else "The records"
    saved = f"{which} are in {printable(arguments.out)}." if arguments.out else "--out DIR saves the records."
    status = INTERRUPTED if result.interrupted else OK
    return show(arguments, status, result.to_dict(), f"{result}\n{saved}")
