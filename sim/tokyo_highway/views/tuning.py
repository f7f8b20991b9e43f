"""The reports of `tune` and `sweep`."""

from __future__ import annotations

from collections.abc import Sequence

from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.tuning import Candidate, KeyInfluence, ScenarioMeasures, SweepData, TuneData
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
    return {"wood": "{:.1f} g", "margin": "{:.2f}°", "odds": "{:.1%}"}.get(figure, "{:.2f}").format(value)


def tune_headline(result: TuneData) -> str:
    if result.best is None:
        return f"None of the {result.evaluations} piece sets tried meets the requirements."
    values = ", ".join(f"{key} = {shown_value(key, value)}" for key, value in result.best.items())
    return f"Best of {result.evaluations} piece sets tried: {values}"


def _cell(found: ScenarioMeasures | None, figure: str) -> str:
    value = getattr(found, figure, None)
    if found is None or value is None:
        return ""
    if figure == "odds" and found.interval:
        return f"{value:.0%} ({found.interval[0]:.0%} to {found.interval[1]:.0%})"
    if is_in_mm(figure):
        return shown_length(value)
    return f"{value:.2f}°" if figure == "margin" else str(value)


def describe_tune(result: TuneData) -> str:
    lines = [*([result.title] if result.title else []), tune_headline(result)]
    lines += [f"The nearest one fails because {result.binding}."] if result.binding else []
    sets = [result.start, result.winner, *([result.check] if result.check else [])]
    rows = [
        ["", "start", "best" if result.best is not None else "nearest", "best, rechecked in PyBullet"][
            : 1 + len(sets)
        ]
    ]
    blank = [""] * (len(sets) - 2)
    has_wood = "wood" in result.aims
    names = [*result.winner.values, *["wood"] * has_wood]
    rows += [[name, *(shown(c, name) for c in sets[:2]), *blank] for name in names]
    for name in result.winner.scenarios:
        for figure in ("verdict", "margin", "odds", "slack", "room"):
            cells = [_cell(candidate.scenarios.get(name), figure) for candidate in sets]
            rows += [[f"{name}: {figure}", *cells]] * any(cells)
    for name in result.played:
        rows.append(
            [f"selfplay: {name}", *(estimated(name, c.selfplay[name]) if c.selfplay else "" for c in sets)]
        )
    rows.append(["requirements", *("met" if c.met else "missed" for c in sets[:2]), *blank])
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


def describe_sweep(result: SweepData) -> str:
    def cell(point: Candidate) -> str:
        return f"{shown(point, result.figure) if point.stands else 'x'}{' ' if point.met else '*'}"

    what = (
        f"{result.figure}, in games between bots"
        if result.figure in STUDIED
        else SWEPT[result.figure] + ", in the worst scenario"
    )
    lines = [
        *([result.title] if result.title else []),
        f"{what}. x: it does not stand. *: a requirement is missed.",
        "",
    ]
    first, *second = result.keys
    groups: dict[float, list[Candidate]] = {}
    for point in result.points:
        groups.setdefault(point.values[first], []).append(point)
    heads = [shown(point, second[0]) for point in next(iter(groups.values()))] if second else [result.figure]
    rows = [
        [" \\ ".join(result.keys), *heads],
        *([shown_value(first, value), *map(cell, row)] for value, row in groups.items()),
    ]
    lines += columns(rows, right=range(len(rows[0])))
    return "\n".join(map(printable, [*lines, *_ending(result.ranking, result.warnings)]))


def _ending(ranking: Sequence[KeyInfluence], warnings: Sequence[str], wood: bool = False) -> list[str]:
    """Return the table of how much each key matters, and the warnings."""
    odds = any(one.odds for one in ranking)
    played = ranking[0].selfplay
    margin = not played or any(one.margin for one in ranking)
    lengths = [name for name in ("slack", "room") if any(getattr(one, name) for one in ranking)]
    rows = [("key", "margin" * margin, "odds" * odds, *lengths, *played, "wood" * wood, "")]
    rows += [
        (
            one.key,
            f"{one.margin:.1f}°" * margin,
            f"{one.odds:.0%}" * odds,
            *(shown_length(getattr(one, name)) for name in lengths),
            *(f"{change:.2f}" for change in one.selfplay.values()),
            f"{one.wood:.0f} g" * wood,
            "changes a verdict or whether a requirement is met" * one.decides,
        )
        for one in ranking
    ]
    return [
        "",
        "How much each result changes over a key's range, the most important key first:",
        *columns(rows, right=range(1, 4 + len(lengths) + len(played))),
        *(f"Warning: {warning}" for warning in warnings),
    ]
