"""The reports of `tune` and `sweep`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.tuning import (
    SCENARIO_FIGURES,
    Candidate,
    KeyInfluence,
    ScenarioMeasures,
    SweepData,
    TuneData,
)
from ..model.selfplay_stats import STUDIED
from .key_values import is_in_mm, shown_tolerance, shown_value
from .selfplay import estimated
from .text import columns

MOST_ROWS = 12
SWEPT = {
    "margin": "How far the table can tilt",
    "odds": "How often it stands",
    "slack": "How far a piece can shift",
    "room": "How much room fingers have",
    "as_built": "How far the table can tilt under 19 of 20 builds with errors",
}


def shown(candidate: Candidate, figure: str) -> str:
    """Format one of a candidate's numbers with its unit."""
    value = candidate.figure(figure)
    if value is None:
        return ""
    if figure in candidate.values:
        return shown_value(figure, value)
    if is_in_mm(figure):
        return shown_length(value)
    return {"wood": "{:.1f} g", "margin": "{:.2f}°", "as_built": "{:.2f}°", "odds": "{:.1%}"}.get(
        figure, "{:.2f}"
    ).format(value)


def tune_headline(result: TuneData) -> str:
    if result.best is None:
        return f"None of the {result.evaluations} piece sets tried meets the requirements."
    return f"Best of {result.evaluations} piece sets tried: {values_words(result.winner)}"


def _cell(found: ScenarioMeasures | None, figure: str) -> str:
    value = None if found is None else found.verdict if figure == "verdict" else found.figure(figure)
    if found is None or value is None:
        return ""
    if figure == "odds" and found.interval:
        return f"{value:.0%} ({found.interval[0]:.0%} to {found.interval[1]:.0%})"
    if isinstance(value, str):
        return value
    return shown_length(value) if is_in_mm(figure) else f"{value:.2f}°"


def tune_rows(result: TuneData) -> list[list[str]]:
    """The start, the winner and its recheck, side by side."""
    sets = [result.start, result.winner, *([result.check] if result.check else [])]
    rows = [
        ["", "start", "best" if result.best is not None else "nearest", "best, rechecked in PyBullet"][
            : 1 + len(sets)
        ]
    ]
    blank = [""] * (len(sets) - 2)
    names = [*result.winner.values, *["wood"] * ("wood" in result.aims)]
    rows += [[name, *(shown(c, name) for c in sets[:2]), *blank] for name in names]
    for name in result.winner.scenarios:
        for figure in ("verdict", *SCENARIO_FIGURES, *result.winner.scenarios[name].places):
            cells = [_cell(candidate.scenarios.get(name), figure) for candidate in sets]
            rows += [[f"{name}: {figure}", *cells]] * any(cells)
    for name in result.played:
        rows.append(
            [f"selfplay: {name}", *(estimated(name, c.selfplay[name]) if c.selfplay else "" for c in sets)]
        )
    rows.append(["requirements", *("met" if c.met else "missed" for c in sets[:2]), *blank])
    return rows


def describe_tune(result: TuneData) -> str:
    lines = [*([result.title] if result.title else []), tune_headline(result)]
    lines += [f"The nearest one fails because {result.binding}."] if result.binding else []
    rows, has_wood = tune_rows(result), "wood" in result.aims
    lines += ["", *columns(rows, right=range(1, 4))]
    lines += ["Wood is the mass of a full box of pieces."] * has_wood
    lines += ["A margin is how far the table can tilt."] * bool(result.winner.scenarios)
    lines += [
        f"{key} is a standard deviation: about 19 in 20 such errors are under "
        f"{shown_tolerance(key.removeprefix('tolerance.'), 2 * value)}."
        for key, value in (result.best or {}).items()
        if key.startswith("tolerance.") and value and (key.endswith("askew") or is_in_mm(key))
    ]
    if result.front:
        names = list(dict.fromkeys([*result.aims, *result.winner.values]))
        count = min(MOST_ROWS, len(result.front))
        spread = [result.front[n * (len(result.front) - 1) // max(count - 1, 1)] for n in range(count)]
        table = [names, *([shown(candidate, name) for name in names] for candidate in spread)]
        lines += [
            "",
            f"The trade-off between the aims ({count} of the {len(result.front)} best piece sets):",
            *columns(table, range(len(names))),
        ]
    return "\n".join(map(printable, [*lines, *_ending(result.ranking, result.warnings, has_wood)]))


def sweep_legend(result: SweepData) -> str:
    what = (
        f"{result.figure}, in games between bots"
        if result.figure in STUDIED
        else SWEPT.get(result.figure, result.figure) + ", in the worst scenario"
    )
    return f"{what}. x: it does not stand. *: a requirement is missed."


def sweep_rows(result: SweepData) -> list[list[str]]:
    def cell(point: Candidate) -> str:
        return f"{shown(point, result.figure) if point.stands else 'x'}{' ' if point.met else '*'}"

    first, *second = result.keys
    groups: dict[float, list[Candidate]] = {}
    for point in result.points:
        groups.setdefault(point.values[first], []).append(point)
    heads = [shown(point, second[0]) for point in next(iter(groups.values()))] if second else [result.figure]
    return [
        [" \\ ".join(result.keys), *heads],
        *([shown_value(first, value), *map(cell, row)] for value, row in groups.items()),
    ]


def describe_sweep(result: SweepData) -> str:
    lines, rows = [*([result.title] if result.title else []), sweep_legend(result), ""], sweep_rows(result)
    lines += columns(rows, right=range(len(rows[0])))
    return "\n".join(map(printable, [*lines, *_ending(result.ranking, result.warnings)]))


def values_words(candidate: Candidate, keys: Iterable[str] = ()) -> str:
    """A candidate's values of these keys, or of all."""
    return ", ".join(f"{key} = {shown(candidate, key)}" for key in keys or candidate.values)


def tune_answer(result: TuneData) -> list[str]:
    """What to choose, and what that gains, in plain words."""
    if result.best is None:
        nearest = f"The nearest, with {values_words(result.winner)}, fails because {result.binding}."
        return [tune_headline(result), nearest]
    said = [f"Choose {values_words(result.winner)}. It is the best of {result.evaluations} piece sets tried."]
    for aim in (aim for aim in result.aims if aim not in result.best):
        before = shown(result.start, aim) if result.start.stands else ""
        said.append(
            f"Its {aim} is {shown(result.winner, aim)}{f', against {before} at the start' * bool(before)}."
        )
    start = "meet them too" if result.start.met else f"do not: {result.start.misses[0]}"
    return [*said, f"It meets every requirement. The pieces at the start {start}."]


def sweep_extremes(result: SweepData) -> list[Candidate]:
    """The points with the least and the greatest figure, among those that stand."""
    known = [point for point in result.points if point.stands and point.figure(result.figure) is not None]
    known.sort(key=lambda point: point.figure(result.figure) or 0.0)
    return known[:1] + known[1:][-1:]


def sweep_answer(result: SweepData) -> list[str]:
    ends = [
        f"{shown(one, result.figure)} with {values_words(one, result.keys)}" for one in sweep_extremes(result)
    ]
    name = result.figure.replace("as_built", "margin as built")
    said = [f"The figure “{name}” goes from {' to '.join(ends)}."] * (len(ends) == 2)
    met, stand = (sum(getattr(point, trait) for point in result.points) for trait in ("met", "stands"))
    said.append(f"Of {len(result.points)} piece sets, {stand} stand and {met} meet the requirements.")
    return said + [f"The key that matters most is {result.ranking[0].key}."] * (len(result.ranking) > 1)


def _ending(ranking: Sequence[KeyInfluence], warnings: Sequence[str], wood: bool = False) -> list[str]:
    """Return the table of how much each key matters, and the warnings."""
    odds = any(one.odds for one in ranking)
    played = ranking[0].selfplay
    margin = not played or any(one.margin for one in ranking)
    lengths = [name for name in ("slack", "room") if any(getattr(one, name) for one in ranking)]
    places, by_hand = ranking[0].places, any(one.as_built for one in ranking)
    rows = [
        (
            "key",
            "margin" * margin,
            "as built" * by_hand,
            "odds" * odds,
            *lengths,
            *places,
            *played,
            "wood" * wood,
            "",
        )
    ]
    rows += [
        (
            one.key,
            f"{one.margin:.1f}°" * margin,
            f"{one.as_built:.1f}°" * by_hand,
            f"{one.odds:.0%}" * odds,
            *(shown_length(getattr(one, name)) for name in lengths),
            *map(shown_length, one.places.values()),
            *(f"{change:.2f}" for change in one.selfplay.values()),
            f"{one.wood:.0f} g" * wood,
            "changes a verdict or whether a requirement is met" * one.decides,
        )
        for one in ranking
    ]
    return [
        "",
        "How much each result changes over a key's range, the most important key first:",
        *columns(rows, right=range(1, len(rows[0]) - 1)),
        *(f"Warning: {warning}" for warning in warnings),
    ]
