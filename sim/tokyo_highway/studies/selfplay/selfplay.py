"""Many seeded games between bots, to see what a piece set or a rule does to the game."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...bots.players import bot_argument, bot_named
from ...bots.user_bots import Bot
from ...files import disk, values
from ...files.loading import Pieces, overridden
from ...files.piece_sets import piece_set_of
from ...files.records import changed_rules, read_rules
from ...files.settings import PieceSettings
from ...files.study_tables import check_bot_count
from ...files.tolerances import read_wood_tolerance
from ...model import limits
from ...model.editions import PLAYERS
from ...model.errors import InputError, Where
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.limits import ROOM
from ...model.selfplay_stats import BOTS, GAME_ENGINES, UNSTEADINESS, SelfplayData, usual_figures
from ...progress import Progress, reporting
from ...views.comparison import as_designs, comparison_report
from ...views.plottable import Plotted, Reported
from ...views.report import Report
from ...views.selfplay import describe_selfplay, sides
from ...views.tabular import Tables, Tabular
from ..command_lines import command_line
from ..illustrations import first_collapse, game_collapse, game_portrait
from .game_rows import GameRows, figures_table, games_table
from .match import Match, Played, check_playable
from .paired_games import PairedGames
from .series import Series

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAMES = 100
_RECORD_NAME = re.compile(r"(game|versus)-\d{4,}\.toml", re.IGNORECASE)


@dataclass(frozen=True)
class SelfplayResult(SelfplayData, Plotted, Reported, Tabular):
    """The statistics of the games. It has the fields of `highway selfplay --json`, and prints as its
    report.
    """

    _games: tuple[GameRows, ...] = field(default=(), kw_only=True, repr=False, compare=False)
    _matches: tuple[Match, ...] = field(default=(), kw_only=True, repr=False, compare=False)
    _command: str = field(default="", kw_only=True, repr=False, compare=False)

    def _report(self) -> Report:
        designs = as_designs(self)
        names = [design.name for design in designs]
        return comparison_report(
            *("Games between bots", designs, usual_figures(self.engine), self._command),
            portraits=[
                game_portrait(d.name, d.changes, m) for d, m in zip(designs, self._matches, strict=True)
            ],
            collapse=first_collapse(map(game_collapse, names, self._matches, self._games)),
            stopped="interrupted" if self.interrupted else "games",
            warnings=list(dict.fromkeys(one for side in sides(self) for one in side.warnings)),
        )

    def _tables(self) -> Tables:
        return {
            "games": lambda: games_table("versus", (False, True), self._games),
            "figures": lambda: figures_table(self),
        }

    def _figure(self) -> Figure:
        from ...views.selfplay_plots import plot_selfplay

        return plot_selfplay(self)

    def __str__(self) -> str:
        return describe_selfplay(self)


def selfplay(
    *,
    red: str | Bot | None = None,
    blue: str | Bot | None = None,
    bots: str | Bot | Sequence[str | Bot] = "careful",
    games: int = GAMES,
    seed: int = 0,
    rules: Mapping[str, str | int] | None = None,
    unsteadiness: float = UNSTEADINESS,
    tolerance: Mapping[str, float | str] | None = None,
    room: float | str = 0.0,
    tension: bool = False,
    engine: str = "auto",
    versus: Mapping[str, Any] | None = None,
    out: disk.PathLike | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> SelfplayResult:
    """Play `games` between bots: `random`, `careful`, `search`, or a function `(game, rng) -> steps`.

    `bots` is one for all seats, or one for each in the order red, blue, green, white. `red` and `blue`
    replace the bot of their seat.
    `tolerance` holds the errors of the wood, as in a scenario's `[tolerance]`; the records keep each flaw.
    With `room`, a placement is a foul unless fingers that many mm thick could make it.
    `versus` holds other `rules`, `pieces` or `set`, with which as many games are played for comparison.
    They have the same seeds, and the result's `differences` compares them in pairs.
    With `engine="plan"` they play on their plan of the table, which is quicker, and where nothing falls.
    `tension` adds the figures `least_margin`, `near_falls` and `lead_changes`, which take time to measure.
    Each record is saved in the folder `out`, which must not hold the records of an earlier run.
    If one cannot be saved, the games go on, and the result's `unsaved` has its name and the error.
    `jobs` and `executor` are as for `odds`, and so is Ctrl-C.
    """
    games = values.whole(games, Where(("games",)), 1, limits.GAMES)
    seed = values.seed(seed)
    jobs = values.jobs(jobs)
    hand_error = values.Numbers().one(unsteadiness, Where(("unsteadiness",)), limits.UNSTEADINESS, "mm")
    fingers = values.Numbers().one(room, Where(("room",)), ROOM, "mm")
    options = read_rules(rules, Where(("rules",)))
    settings = overridden(PieceSettings(), pieces, set).for_game(options)
    wood = read_wood_tolerance(tolerance, Where(("tolerance",)), settings.resolve()[1])
    setups = [(options, settings), *([] if versus is None else [_compared_setup(options, settings, versus)])]
    seats = _seated_bots(bots, {"red": red, "blue": blue}, max(own["players"] for own, _ in setups))
    if (engine := values.word(engine, Where(("engine",)), GAME_ENGINES)) == "plan":
        _check_plan(seats, tolerance=wood, room=fingers, tension=tension, out=out)
        hand_error = 0.0
    matches = []
    for own, own_pieces in setups:
        own_pieces.resolve()  # while an error can still name the file or the option
        seated, piece_set = seats[: own["players"]], piece_set_of(own_pieces)
        matches.append(
            Match(
                seated,
                own,
                piece_set,
                hand_error,
                seed,
                out is not None,
                wood,
                fingers,
                bool(tension),
                engine,
            )
        )
    for match in matches:
        check_playable(match)
    if executor or jobs > 1:
        _check_bots_pickle(seats)
    if out is not None:
        disk.make_folder(out)
        _check_unused(out)

    unsaved: dict[str, str] = {}

    def save(side: int, number: int, played: Played) -> None:
        if played.record and out is not None:
            name = f"{'versus' if side else 'game'}-{number:0{max(4, len(str(games)))}}.toml"
            try:
                played.record.save(Path(out, name))
            except InputError as error:
                unsaved[name] = str(error)

    paired = PairedGames([match.rules for match in matches], usual_figures(engine), tension=bool(tension))
    series = Series(matches, paired)
    with reporting(progress, games * len(matches)) as report:
        series.play(games, report, jobs=jobs, executor=executor, on_game=save)
    other = {f"versus_{key.replace('rules', 'rule')}": v for key, v in (versus or {}).items()}
    named = [bot_argument(*seat) for seat in seats]
    command = command_line(
        *("selfplay", None, selfplay),
        bots=",".join(named if len({*named}) > 1 else named[:1]),
        games=paired.games,
        seed=seed,
        rule=rules,
        unsteadiness=hand_error,
        tolerance=tolerance,
        room=fingers,
        **{"tension": bool(tension), "engine": engine, "pieces": pieces, "set": set, **other},
    )
    first, *second = (
        SelfplayResult(
            **series.fields(side), _games=series.rows[side:], _matches=series.matches[side:], _command=command
        )
        for side in range(len(matches))
    )
    first = replace(first, unsaved=FrozenMap(sorted(unsaved.items())))
    return replace(first, versus=second[0], differences=paired.differences(1)) if second else first


def _check_plan(bots: Sequence[tuple[str, Bot]], **options: object) -> None:
    """Refuse what needs the simulation or the referee."""
    for name in (name for name, given in options.items() if given):
        raise InputError(f"{name}: nothing is simulated with the engine plan. Leave out one of the two.")
    for name in (name for name, bot in bots if name not in BOTS or bot != bot_named(name, Where())[1]):
        raise InputError(f"the bot {name} cannot play on the plan. Valid there: {', '.join(BOTS)}.")


def _compared_setup(rules: Options, settings: PieceSettings, versus: Any) -> tuple[Options, PieceSettings]:
    """The rules and pieces with the changes in `versus`. Another edition drops what only this one has."""
    where = Where(("versus",))
    other = values.table(versus, where, ("rules", "pieces", "set"))
    changed = changed_rules(rules, other.get("rules") or {}, where.at("rules"))
    if changed["edition"] != rules["edition"]:
        settings = settings.without_foreign_keys(changed["edition"])
    return changed, overridden(settings, other.get("pieces"), other.get("set")).for_game(changed)


def _seated_bots(
    bots: str | Bot | Sequence[str | Bot], replaced: Mapping[str, str | Bot | None], players: int
) -> tuple[tuple[str, Bot], ...]:
    """The name and the bot of each seat. `replaced` has those that were given under a player's name."""
    where = Where(("bots",))
    listed = [bots] if callable(bots) else bots.split(",") if isinstance(bots, str) else bots
    check_bot_count(values.items(listed, where, len(PLAYERS), "bots"), players, where)
    named = [bot_named(bot, where) for bot in listed] * (players // len(listed))
    return tuple(
        usual if (given := replaced.get(player)) is None else bot_named(given, Where((player,)))
        for player, usual in zip(PLAYERS, named, strict=False)
    )


def _check_unused(folder: disk.PathLike) -> None:
    """Refuse a folder in which new records would replace old ones, or be mixed with them."""
    try:
        records = sorted(path.name for path in Path(folder).iterdir() if _RECORD_NAME.fullmatch(path.name))
    except OSError as error:
        raise InputError(f"{folder}: this folder cannot be read: {error.strerror}.") from None
    if records:
        raise InputError(
            f"{folder}: this folder already holds records of an earlier run, such as {records[0]}. "
            "Nothing was played or changed. Choose a new folder, or move the old records away."
        )


def _check_bots_pickle(bots: Sequence[tuple[str, Bot]]) -> None:
    """Refuse a bot that cannot be sent to worker processes."""
    for name, bot in bots:
        try:
            pickle.dumps(bot)
            interactive = getattr(bot, "__module__", "") == "__main__" and not hasattr(
                sys.modules["__main__"], "__file__"
            )
        except (pickle.PicklingError, AttributeError, TypeError):
            interactive = True
        if interactive:
            raise InputError(
                f"the bot {name} cannot be sent to other processes. "
                "Define it at the top level of a file, or leave out jobs and executor."
            )
