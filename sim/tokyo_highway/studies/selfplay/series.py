"""Plays the same seeds with each of several matches, and adds up the games that all of them have finished."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from ...files.disk import PathLike
from ...model.box import FOLLOWS
from ...model.editions import PLAYERS
from ...model.errors import InputError, SimulationError
from ...model.frozen import FrozenMap
from ...model.selfplay_stats import SHARES
from ...parallel import map_jobs, raise_if_machine_failed
from ...progress import Progress
from ...rules.editions import piece_set_warnings
from ..cache import Cache
from .game_rows import GameRows
from .match import Match, Played
from .paired_games import PairedGames


@dataclass(frozen=True)
class _InterleavedMatches:
    """Plays the matches in turn, so that all get on equally."""

    matches: tuple[Match, ...]

    def __call__(self, index: int) -> Played:
        number, side = divmod(index, len(self.matches))
        return self.matches[side](number + 1)


class Series:
    """Games 1 to n of every match. A game counts once all before it do, so short games are not favoured.

    With a `cache` folder, each match's games are kept there, for any later series that has the same match.
    """

    def __init__(self, matches: Sequence[Match], paired: PairedGames, cache: PathLike | None = None) -> None:
        self.matches, self.paired = tuple(matches), paired
        self.rows = tuple(GameRows(match.rules, match.tension) for match in matches)
        self.stopped = "games"  # why it ended; or else "minutes", "settled" or "interrupted"
        self.caches = [
            Cache(cache, (replace(match, bots=()), [n for n, _ in match.bots]), match.settings.mesh_files())
            for match in matches
        ]
        self._waiting = {  # by the index that `_InterleavedMatches` takes
            (number - 1) * len(matches) + side: Played(Counter(counts), ending, None)
            for side, own in enumerate(self.caches)
            for number, counts, ending in own.entries
        }

    def play(
        self,
        games: int,
        report: Progress,
        *,
        minutes: float = math.inf,
        jobs: int = 1,
        executor: Executor | None = None,
        on_game: Callable[[int, int, Played], None] = lambda side, number, played: None,
    ) -> None:
        """Play until each match has this many `games`, the time is over, or the differences are settled."""
        count, deadline = len(self.matches), time.monotonic() + 60 * minutes
        missing = [index for index in range(games * count) if index not in self._waiting]
        outcomes = map_jobs(_InterleavedMatches(self.matches), missing, jobs=jobs, executor=executor)
        try:
            with closing(outcomes):
                while not self._count_finished(games, on_game):
                    if time.monotonic() > deadline and self.paired.games > 1:
                        self.stopped = "minutes"
                        break
                    n, played = next(outcomes)
                    self._keep(missing[n], played)
                    report(min(self.paired.games * count + len(self._waiting), games * count), games * count)
        except KeyboardInterrupt:
            self.stopped = "interrupted"

    def _keep(self, index: int, played: Played | Exception) -> None:
        number, side = divmod(index, len(self.matches))
        if isinstance(played, InputError):
            raise played
        if isinstance(played, Exception):
            raise_if_machine_failed(played)
            raise SimulationError(f"game {number + 1} crashed: {played!r}.") from played
        self._waiting[index] = played
        self.caches[side].add([number + 1, played.counts, played.ending])

    def _count_finished(self, games: int, on_game: Callable[[int, int, Played], None]) -> bool:
        """Count each further game that all matches have finished. Gives whether the series is over."""
        count = len(self.matches)
        while (done := self.paired.games) < games:
            indices = range(done * count, (done + 1) * count)
            if not all(index in self._waiting for index in indices):
                return False
            finished = [self._waiting.pop(index) for index in indices]
            self.paired.count(finished)
            for side, played in enumerate(finished):
                self.rows[side].add(done + 1, played)
                on_game(side, done + 1, played)
            if self.paired.may_stop():
                self.stopped = "settled"
                break
        return True

    def fields(self, side: int) -> dict[str, Any]:
        """The fields of `SelfplayData` for one match's games."""
        match, totals, risk = self.matches[side], self.paired.totals[side], self.paired.risk
        box, defaults, players = match.box, match.settings.defaults, PLAYERS[: match.rules["players"]]
        broken = (
            (name.partition(".")[2], n) for name, n in totals.sums.items() if name.startswith("broken.")
        )
        return {
            **{name: totals.sums[name] for name in SHARES},
            "games": totals.games,
            "figures": totals.figures(match.rules, match.tension, risk),
            "endings": FrozenMap(sorted(totals.endings.items())),
            "broken": FrozenMap(sorted(broken)),
            "builds": FrozenMap({kind: totals.sums[f"builds.{kind}"] for kind in box.traits.builds}),
            "lengths": FrozenMap({str(turns): count for turns, count in sorted(totals.lengths.items())}),
            "bots": FrozenMap(zip(players, (name for name, _ in match.bots), strict=True)),
            "rules": match.rules,
            "pieces": FrozenMap(
                {
                    key: value
                    for key, value in box.unscaled().items()
                    if value != (box[FOLLOWS[key]] if key in FOLLOWS else defaults[key])
                }
            ),
            "unsteadiness": match.unsteadiness,
            "seed": match.seed,
            "interrupted": self.stopped == "interrupted",
            "versus": None,
            "warnings": tuple(piece_set_warnings(box)),
            "tolerance": match.tolerance,
            "room": match.room,
            "engine": match.engine,
            "favoured": totals.favoured(players, risk / len(self.matches)),
        }
