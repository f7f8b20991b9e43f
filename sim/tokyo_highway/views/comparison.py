"""The answer to a comparison in plain words, and its reports. Two setups of `selfplay` are such designs."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..lengths import shown_length
from ..model.editions import PLAYERS
from ..model.errors import printable
from ..model.frozen import FrozenMap
from ..model.results.comparison import CompareData, DesignResult
from ..model.results.tuning import ScenarioMeasures
from ..model.selfplay_stats import MEANS, MEASURES, SHARES, SelfplayData
from .key_values import describe_wood
from .report import Collapse, Portrait, Report, ReportTable, assumed_pieces
from .selfplay import (
    ABOUT_DIFFERENCES,
    ABOUT_FIGURES,
    LABELS,
    NOTHING_FALLS,
    can_occur,
    estimated,
    figure_rows,
    selfplay_headline,
    setup,
)
from .text import columns, listed

Designs = Sequence[DesignResult]

SAME_MARGIN = 0.1  # degrees
# For each figure that is not a count: what a design has less or more of.
_LESS_AND_MORE = {
    "turns": ("shorter games", "longer games"),
    "height": ("lower highways", "higher highways"),
    "least_margin": ("a smaller least margin", "a greater least margin"),
}
_NOUNS = {
    **{player: f"wins for {player}" for player in PLAYERS},
    "unfinished": "unfinished games",
    "fouls": "fouls",
    "turns": "the length of games",
    "height": "the height of highways",
    "least_margin": "the least margin",
}
_UNITS = {"turns": " turns", "height": " mm", "least_margin": "°"}
_STOPS = {
    "minutes": "It stopped when the time was over.",
    "settled": "It stopped when each difference that was asked for was settled or negligible.",
    "interrupted": "It was interrupted, so this is the result so far.",
}


def as_designs(result: SelfplayData) -> list[DesignResult]:
    """The one or two setups of `selfplay`."""
    if not (other := result.versus):
        return [DesignResult("this setup", setup(result), result, FrozenMap())]
    names = [setup(result, other), setup(other, result)]
    if names[0] == names[1] or max(map(len, names)) > 30:
        names = ["the first setup", "the second setup"]
    return [
        DesignResult(names[0], setup(result), result, FrozenMap()),
        DesignResult(names[1], setup(other), other, result.differences),
    ]


def changes_words(typed: Mapping[str, Any]) -> str:
    """What a design's own keys set."""
    said = []
    for table, keys in typed.items():
        prefix = f"{table}." if table in ("params", "tolerance") else ""
        own = keys.items() if isinstance(keys, Mapping) else [(table, keys)]
        said += [f"{prefix}{key} = {value}" for key, value in own]
    return ", ".join(said) or "no changes"


def noun_of(figure: str) -> str:
    total, _, cause = figure.partition(".")
    return f"{noun_of(total)} ({LABELS[figure]})" if cause else _NOUNS.get(figure, LABELS.get(figure, figure))


def _change(figure: str, is_more: bool) -> str:
    return _LESS_AND_MORE.get(figure, (f"fewer {noun_of(figure)}", f"more {noun_of(figure)}"))[is_more]


def _amounts(figure: str, *means: float) -> str:
    """One mean, or one against another, with the unit."""
    form = ".0%" if figure in SHARES else ".1f" if figure in MEASURES else ".2f"
    unit = "" if figure in SHARES else _UNITS.get(figure, " a game")
    return " against ".join(f"{mean:{form}}" for mean in means) + unit


def answer(designs: Designs, asked: Sequence[str]) -> list[str]:
    """What the designs do to the figures that were asked for, whether the game is fair, and the scenarios."""
    base, *others = designs
    said = []
    if (games := base.selfplay) and games.games:
        figures = [name for name in asked if name in base.figures and can_occur(name, games)]
        if others:
            said += [_about_games(one, base, figures) for one in others]
        else:
            own = (name for name in dict.fromkeys([*figures, "turns"]) if name not in PLAYERS)
            said.append(
                " ".join(f"{noun_of(n).capitalize()}: {_amounts(n, base.figures[n].mean)}." for n in own)
            )
        said.append(_fairness(designs))
        said += [f"The bots {NOTHING_FALLS.removeprefix('They ')}"] * (games.engine == "plan")
    for name in base.scenarios:
        said += [_about_scenario(name, one, base) for one in others if name in one.scenarios]
    return said or ["It was interrupted before anything was measured."]


def _about_games(design: DesignResult, base: DesignResult, asked: Sequence[str]) -> str:
    found, pair = design.differences, f"“{design.name}” against “{base.name}”"
    if not found:
        return f"{pair}: one game shows no difference."
    said = []
    for name in (name for name in asked if name in found and (name not in PLAYERS or len(asked) == 1)):
        amounts = _amounts(name, design.figures[name].mean, base.figures[name].mean)
        if found[name].settled:
            said.append(f"{_change(name, found[name].mean > 0)}, {amounts}")
        else:
            span = estimated(name, found[name]).partition("(")[2].removesuffix(")")
            said.append(
                f"no clear change in {noun_of(name)}, {amounts} (the true difference lies within {span})"
            )
    told = [name for name in asked if name not in PLAYERS or len(asked) == 1]
    more = [
        _change(n, one.mean > 0) for n, one in found.items() if one.settled and n not in told and "." not in n
    ]
    also = f" It{' also' * bool(said)} has {listed(more)}." * bool(more)
    return f"{pair}{': ' * bool(said)}{'; '.join(said)}.{also}"


def _fairness(designs: Designs) -> str:
    favoured: dict[str, list[str]] = {}
    even = []
    for design, games in ((one, one.selfplay) for one in designs if one.selfplay):
        with_it = f" with “{design.name}”" * (len(designs) > 1)
        if games.favoured:
            favoured.setdefault(games.favoured, []).append(
                f"{games.figures[games.favoured].mean:.0%}{with_it}"
            )
        else:
            shares = ", ".join(f"{seat} {games.figures[seat].mean:.0%}" for seat in games.bots)
            even.append(f"{with_it} ({shares})".strip())
    said = [f"The game favours {seat}, who wins {listed(own)}." for seat, own in favoured.items()]
    return " ".join(said + [f"These games show no favoured seat {listed(even)}."] * bool(even))


def _about_scenario(name: str, design: DesignResult, base: DesignResult) -> str:
    own, theirs = design.scenarios[name], base.scenarios[name]
    start = f"{name}, “{design.name}” against “{base.name}”:"
    if "stands" not in (own.verdict, theirs.verdict) or own.verdict != theirs.verdict:
        verdicts = [one.verdict or "gets no verdict" for one in (own, theirs)]
        return f"{start} it {verdicts[0]}, and in the baseline it {verdicts[1]}."
    ours, usual = own.margin or 0.0, theirs.margin or 0.0
    size = "the same" if abs(ours - usual) < SAME_MARGIN else "a greater" if ours > usual else "a smaller"
    odds = design.odds_differences[name]
    often = (
        f"it stands {'more' if odds.mean > 0 else 'less'} often"
        if odds.settled
        else "no clear change in its odds"
    )
    shares = f"{own.odds:.0%} against {theirs.odds:.0%}"
    return f"{start} {size} margin, {ours:.1f}° against {usual:.1f}°; {often}, {shares}."


def _scenario_cells(found: ScenarioMeasures) -> list[str]:
    if found.verdict is None or found.interval is None or not found.as_built:
        return ["no verdict", "", "", "", ""]
    odds = f"{found.odds:.0%} ({found.interval[0]:.0%} to {found.interval[1]:.0%})"
    built = f"{found.as_built.median:.1f}° ({found.as_built.low:.1f}° to {found.as_built.high:.1f}°)"
    return [found.verdict, f"{found.margin:.1f}°", built, shown_length(found.slack or 0.0), odds]


def comparison_tables(designs: Designs) -> Iterator[ReportTable]:
    """The games of each design beside the baseline's, and then each scenario."""
    base, *others = designs
    if base.selfplay and base.selfplay.games:
        for one in others or [base]:
            shown = [base, one] if others else [base]
            games, names = [d.selfplay for d in shown if d.selfplay], [d.name for d in shown]
            yield ReportTable(f"{one.name}: {one.changes}", figure_rows(games, names, one.differences))
    for name in base.scenarios:
        rows = [[one.name, *_scenario_cells(one.scenarios[name])] for one in designs if name in one.scenarios]
        head = ["", "verdict", "margin", "as built (5% to 95%)", "slack", "odds"]
        yield ReportTable(f"Scenario {name}", [head, *rows])


def _conditions(designs: Designs) -> list[str]:
    """Who played, and with what hands."""
    played = {one.name: one.selfplay for one in designs if one.selfplay}
    if not played:
        return []
    first = next(iter(played.values()))
    each = " with each design" * (len(played) > 1 and not first.versus)
    said = [f"{selfplay_headline(first).replace(' played', f'{each} played', 1)} The seed is {first.seed}."]
    hands: dict[str, list[str]] = {}
    for name, games in played.items():
        hand = f"They place each piece with an error of about {shown_length(games.unsteadiness, None)}."
        words = (
            NOTHING_FALLS if games.engine == "plan" else f"{hand} {describe_wood(games.tolerance)}".strip()
        )
        hands.setdefault(words, []).append(f"“{name}”")
    return said + [f"With {listed(names)}: " * (len(hands) > 1) + words for words, names in hands.items()]


def describe_comparison(result: CompareData) -> str:
    lines = [result.title] * bool(result.title)
    lines += [
        line for one in result.answer for line in textwrap.wrap(printable(one), 110, subsequent_indent="  ")
    ]
    lines += ["", *_conditions(result.designs), *filter(None, [_STOPS.get(result.stopped)])]
    for heading, rows in comparison_tables(result.designs):
        lines += ["", heading, *columns(rows)] if lines[-1] else [heading, *columns(rows)]
    if result.games:
        lines += ["", ABOUT_FIGURES, *textwrap.wrap(ABOUT_DIFFERENCES, 110)]
    return "\n".join(map(printable, [*lines, *(f"Warning: {warning}" for warning in result.warnings)]))


def plotted_figures(designs: Designs, asked: Sequence[str]) -> list[str]:
    """The figures that get a plot: those that were asked for, and then the other totals that occurred."""
    games = designs[0].selfplay
    if not games or games.games < 2:
        return []
    seen = (
        n
        for n in (*MEANS, *SHARES)
        if "." not in n and any(d.figures[n].mean for d in designs if n in d.figures)
    )
    return [
        name for name in dict.fromkeys([*asked, *seen]) if name in games.figures and can_occur(name, games)
    ]


def comparison_report(
    title: str,
    designs: Designs,
    asked: Sequence[str],
    command: str,
    *,
    portraits: Sequence[Portrait],
    collapse: Collapse | str,
    stopped: str,
    warnings: Sequence[str],
    assumptions: Sequence[str] = (),
) -> Report:
    from .comparison_plots import comparison_plots

    about = "Each line is a 95% confidence interval."
    if len(designs) > 1:
        about = (
            f"Each line is the range in which the true difference from “{designs[0].name}” lies. "
            "A filled dot is settled: its line does not cross 0. All lines hold together 19 times in 20."
        )
    bots = ["No people played. Bots make other moves, and the errors of their hands are assumed."]
    return Report(
        title=title,
        answer=[*answer(designs, asked), *[_STOPS["interrupted"]] * (stopped == "interrupted")],
        warnings=warnings,
        plots=comparison_plots(designs, plotted_figures(designs, asked)),
        about_plots=about,
        portraits=portraits,
        collapse=collapse,
        tables=list(comparison_tables(designs)),
        assumptions=[
            *_conditions(designs),
            *[_STOPS.get(stopped, "")] * (stopped in ("minutes", "settled")),
            *bots * bool(designs[0].selfplay),
            *assumptions,
            *assumed_pieces(portrait.position.box for portrait in portraits),
        ],
        command=command,
    )
