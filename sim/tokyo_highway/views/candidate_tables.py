"""The candidates of `tune` and `sweep` as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..files.csv_files import Cell
from ..model.results.tuning import Candidate, KeyInfluence, SweepData, TuneData
from .tabular import Table, Tables, in_one_cell


def tune_tables(result: TuneData) -> Tables:
    # The winner was measured again, and more thoroughly than during the search.
    tried = [result.winner if one.values == result.winner.values else one for one in result.tried]
    keys = tuple(result.winner.values)
    extra: dict[str, Sequence[Cell]] = {
        "best": [one.values == result.best for one in tried],
        "front": [any(one.values == other.values for other in result.front) for one in tried],
        "shortfall": [one.shortfall for one in tried],
        "misses": [in_one_cell(one.misses) for one in tried],
    }
    return _tables(tried, keys, result.played, result.ranking, extra)


def sweep_tables(result: SweepData) -> Tables:
    return _tables(result.points, result.keys, tuple(result.ranking[0].selfplay), result.ranking, {})


def _tables(
    candidates: Sequence[Candidate],
    keys: Sequence[str],
    played: Sequence[str],
    ranking: Sequence[KeyInfluence],
    extra: Mapping[str, Sequence[Cell]],
) -> Tables:
    return {
        "candidates": lambda: _candidates(candidates, keys, played, extra),
        "scenarios": lambda: _scenarios(candidates, keys),
        "ranking": lambda: Table(
            ("key", "wood", "margin", "odds", "slack", "room", *played, "decides"),
            (
                (k.key, k.wood, k.margin, k.odds, k.slack, k.room, *map(k.selfplay.get, played), k.decides)
                for k in ranking
            ),
        ),
    }


def _candidates(
    candidates: Sequence[Candidate],
    keys: Sequence[str],
    played: Sequence[str],
    extra: Mapping[str, Sequence[Cell]],
) -> Table:
    """A row for each piece set. The rarer figures are left out unless they were measured."""
    places = dict.fromkeys(name for c in candidates for one in c.scenarios.values() for name in one.places)
    lengths = [
        name
        for name in ("slack", "room", "as_built", *places)
        if any(c.figure(name) is not None for c in candidates)
    ]
    figures = [*keys, "wood", "margin", "odds", *lengths, *played]
    return Table(
        (*figures, "stands", "met", *extra),
        (
            (*map(one.figure, figures), one.stands, one.met, *(column[n] for column in extra.values()))
            for n, one in enumerate(candidates)
        ),
    )


def _scenarios(candidates: Sequence[Candidate], keys: Sequence[str]) -> Table:
    """A row for each piece set and scenario."""
    return Table(
        (*keys, "scenario", "verdict", "margin", "toward", "odds", "odds_low", "odds_high", "slack", "room"),
        (
            (
                *(*map(one.figure, keys), name, found.verdict, found.margin, found.toward),
                *(found.odds, *(found.interval or (None, None)), found.slack, found.room),
            )
            for one in candidates
            for name, found in one.scenarios.items()
        ),
    )
