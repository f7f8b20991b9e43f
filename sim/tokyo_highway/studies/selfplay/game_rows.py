"""The figures of each single game, for the tables of `selfplay`."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...files.csv_files import Cell
from ...model.editions import EDITIONS
from ...model.game_setup import Options
from ...model.selfplay_stats import MEANS, SHARES, SelfplayData, figures_for
from ...views.tabular import Table
from .match import Played
from .totals import GameTotals


class _Game(NamedTuple):
    result: str
    ending: str
    figures: array[float]


class GameRows:
    """Keeps a few hundred bytes for each game, because playing one again takes seconds."""

    def __init__(self, rules: Options, tension: bool = False) -> None:
        self._rules, self._tension = rules, tension
        self._means = [name for name in figures_for(rules, tension) if name in MEANS]
        self._builds = [f"builds.{kind}" for kind in EDITIONS[rules["edition"]].builds]
        self._games: dict[int, _Game] = {}

    @property
    def figures(self) -> list[str]:
        return [*self._means, *self._builds]

    def add(self, number: int, played: Played) -> None:
        alone = GameTotals()
        alone.count(played)
        means = alone.figures(self._rules, self._tension)
        figures = [*(means[name].mean for name in self._means), *(played.counts[b] for b in self._builds)]
        result = next(name for name in SHARES if played.counts[name])
        self._games[number] = _Game(result, played.ending, array("d", figures))

    def rows(self, figures: Sequence[str]) -> Iterator[Sequence[Cell]]:
        """Each game's number, result, ending and these figures. One that these rules lack is None."""
        own = self.figures
        for number, game in sorted(self._games.items()):
            found = dict(zip(own, game.figures, strict=True))
            values = (found.get(name) for name in figures)
            yield (
                number,
                game.result,
                game.ending,
                *(int(v) if v is not None and v.is_integer() else v for v in values),
            )


def games_table(column: str, labels: Sequence[Cell], setups: Sequence[GameRows]) -> Table:
    """A row for each game of each set-up, whose label stands in the first `column`."""
    figures = list(dict.fromkeys(name for setup in setups for name in setup.figures))
    return Table(
        (column, "game", "result", "ending", *figures),
        ((label, *row) for label, setup in zip(labels, setups, strict=False) for row in setup.rows(figures)),
    )


def figures_table(result: SelfplayData) -> Table:
    """A row for each share or mean, with its 95% confidence interval."""
    sides = [result, *([result.versus] if result.versus else [])]
    return Table(
        ("versus", "figure", "mean", "low", "high"),
        (
            (n > 0, name, estimate.mean, estimate.low, estimate.high)
            for n, side in enumerate(sides)
            for name, estimate in side.figures.items()
        ),
    )
