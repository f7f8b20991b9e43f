"""Many seeded games between bots, to see what a piece set or a rule does to the game."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...bots.players import bot_named
from ...bots.user_bots import Bot
from ...files import disk, values
from ...files.loading import Pieces, overridden
from ...files.piece_keys import EDITION
from ...files.piece_sets import piece_set_of
from ...files.records import read_rules
from ...files.settings import PieceSettings
from ...files.study_tables import check_bot_count
from ...files.tolerances import read_wood_tolerance
from ...model import limits
from ...model.box import foreign_keys
from ...model.editions import EDITION_OPTIONS, PLAYERS, PRESET
from ...model.errors import InputError, SimulationError, Where
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.limits import ROOM
from ...model.selfplay_stats import SHARES, UNSTEADINESS, SelfplayData
from ...parallel import map_jobs
from ...play.game import Game
from ...progress import Progress, reporting
from ...rules.editions import piece_set_warnings
from ...views.plottable import Plotted
from ...views.selfplay import describe_selfplay
from ...views.tabular import Tables, Tabular
from .game_rows import GameRows, figures_table, games_table
from .match import Match, Played
from .totals import GameTotals, PairedTotals

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAMES = 100
_RECORD_NAME = re.compile(r"(game|versus)-\d{4,}\.toml", re.IGNORECASE)


@dataclass(frozen=True)
class SelfplayResult(SelfplayData, Plotted, Tabular):
    """The statistics of the games. It has the fields of `highway selfplay --json`, and prints as its
    report.
    """

    _games: tuple[GameRows, ...] = field(default=(), kw_only=True, repr=False, compare=False)

    def _tables(self) -> Tables:
        return {"games": lambda: games_table(self._games), "figures": lambda: figures_table(self)}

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
    `tension` adds the figures `least_margin`, `near_falls` and `lead_changes`, which take time to measure.
    Each record is saved in the folder `out`, which must not hold the records of an earlier run.
    If one cannot be saved, the games go on, and the result's `unsaved` has its name and the error.
    `jobs` and `executor` are as for `odds`, and so is Ctrl-C.
    """
    games = values.whole(games, Where(("games",)), 1, limits.GAMES)
    seed = values.whole(seed, Where(("seed",)), 0, 2**63)
    jobs = 1 if jobs is None else values.whole(jobs, Where(("jobs",)), 1, limits.JOBS)
    hand_error = values.Numbers().one(unsteadiness, Where(("unsteadiness",)), limits.UNSTEADINESS, "mm")
    fingers = values.Numbers().one(room, Where(("room",)), ROOM, "mm")
    options = read_rules(rules, Where(("rules",)))
    settings = overridden(PieceSettings(), pieces, set).for_game(options)
    wood = read_wood_tolerance(tolerance, Where(("tolerance",)), settings.resolve()[1])
    setups = [(options, settings), *([] if versus is None else [_compared_setup(options, settings, versus)])]
    seats = _seated_bots(bots, {"red": red, "blue": blue}, max(own["players"] for own, _ in setups))
    matches = []
    for own, own_pieces in setups:
        own_pieces.resolve()  # while an error can still name the file or the option
        seated, piece_set = seats[: own["players"]], piece_set_of(own_pieces)
        matches.append(
            Match(seated, own, piece_set, hand_error, seed, out is not None, wood, fingers, bool(tension))
        )
    for match in matches:
        _check_playable(match)
    if executor or jobs > 1:
        _check_bots_pickle(seats)
    if out is not None:
        disk.make_folder(out)
        _check_unused(out)

    all_totals, paired = [GameTotals() for _ in matches], PairedTotals()
    all_rows = tuple(GameRows(match.rules, match.tension) for match in matches)
    interrupted = False
    unsaved: dict[str, str] = {}
    try:
        job = _InterleavedMatches(tuple(matches))
        outcomes = map_jobs(job, range(games * len(matches)), jobs=jobs, executor=executor)
        with reporting(progress, games * len(matches)) as report, closing(outcomes):
            for done, (index, played) in enumerate(outcomes, 1):
                number, side = divmod(index, len(matches))
                if isinstance(played, InputError):
                    raise played
                if isinstance(played, Exception):
                    raise SimulationError(f"game {number + 1} crashed: {played!r}.") from played
                if played.record and out is not None:
                    name = f"{'versus' if side else 'game'}-{number + 1:0{max(4, len(str(games)))}}.toml"
                    try:
                        played.record.save(Path(out, name))
                    except InputError as error:
                        unsaved[name] = str(error)
                all_rows[side].add(number + 1, played)
                all_totals[side].count(played)
                if versus is not None:
                    paired.count(number, side, played.counts)
                report(done, games * len(matches))
    except KeyboardInterrupt:
        interrupted = True
    first, *second = (
        _result(match, totals, interrupted) for match, totals in zip(matches, all_totals, strict=True)
    )
    first = replace(first, _games=all_rows, unsaved=FrozenMap(sorted(unsaved.items())))
    second = [replace(one, _games=all_rows[1:]) for one in second]
    if not second:
        return first
    shared = (name for name in first.figures if name in second[0].figures)
    return replace(first, versus=second[0], differences=paired.differences(shared))


def _compared_setup(rules: Options, settings: PieceSettings, versus: Any) -> tuple[Options, PieceSettings]:
    """The rules and pieces with the changes in `versus`. Another edition drops what only this one has."""
    where = Where(("versus",))
    other = values.table(versus, where, ("rules", "pieces", "set"))
    changes = values.table(other.get("rules") or {}, where.at("rules"))
    edition = read_rules({"edition": changes.get("edition", rules["edition"])}, where.at("rules"))["edition"]
    kept = {key: value for key, value in rules.items() if key in EDITION_OPTIONS[edition]}
    if PRESET in changes:  # its options replace those of the first setup
        kept = {key: kept[key] for key in ("edition", "players", "first")}
    if edition != rules["edition"]:
        own = (EDITION, *foreign_keys(edition))
        shared = {key: value for key, value in settings.pieces.items() if not key.startswith(own)}
        settings = replace(settings, pieces=FrozenMap(shared))
    changed = read_rules({**kept, **changes}, where.at("rules"))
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


@dataclass(frozen=True)
class _InterleavedMatches:
    """Plays the compared setups alternately, so that both have as many games if the run is interrupted."""

    matches: tuple[Callable[[int], Played], ...]

    def __call__(self, index: int) -> Played:
        number, side = divmod(index, len(self.matches))
        return self.matches[side](number + 1)


def _check_playable(match: Match) -> None:
    """Refuse a piece set with which no game could start, or no turn could end."""
    Game(rules=match.rules, pieces=match.pieces)  # which refuses a set that has no opening position
    box = match.box
    for car, road in (("car.width", "road.width"), ("car.length", "road.long")):
        if match.rules.get("spare_car") == "forced" and box[car] > box[road]:
            raise InputError(
                f"{car} is {box[car]:g} and {road} is {box[road]:g}, so a car fits on no road, "
                "and with spare_car = forced no turn could end."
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


def _result(match: Match, totals: GameTotals, interrupted: bool) -> SelfplayResult:
    red, blue, green, white, draw, unfinished = (totals.sums[name] for name in SHARES)
    box, defaults = match.box, match.settings.defaults
    return SelfplayResult(
        red=red,
        blue=blue,
        green=green,
        white=white,
        draw=draw,
        unfinished=unfinished,
        games=totals.games,
        figures=totals.figures(match.rules, match.tension),
        endings=FrozenMap(sorted(totals.endings.items())),
        broken=FrozenMap(
            sorted(
                (name.partition(".")[2], n) for name, n in totals.sums.items() if name.startswith("broken.")
            )
        ),
        builds=FrozenMap({kind: totals.sums[f"builds.{kind}"] for kind in box.traits.builds}),
        lengths=FrozenMap({str(turns): count for turns, count in sorted(totals.lengths.items())}),
        bots=FrozenMap(zip(PLAYERS[: match.rules["players"]], (name for name, _ in match.bots), strict=True)),
        rules=match.rules,
        pieces=FrozenMap({key: value for key, value in box.values.items() if value != defaults[key]}),
        unsteadiness=match.unsteadiness,
        seed=match.seed,
        interrupted=interrupted,
        versus=None,
        warnings=tuple(piece_set_warnings(box)),
        tolerance=match.tolerance,
        room=match.room,
    )
