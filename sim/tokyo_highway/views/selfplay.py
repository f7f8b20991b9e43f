"""The report of `selfplay`."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

from ..lengths import shown_length
from ..model.box import defaults_for, foreign_keys
from ..model.editions import PLAYERS, RULE_OPTIONS
from ..model.errors import printable
from ..model.selfplay_stats import MEANS, MEASURES, SHARES, Difference, Estimate, SelfplayData
from .key_values import describe_wood, shown_value
from .text import columns

WIDEST_HEADING = 40  # characters; longer descriptions of two setups go above the table
ABOUT_FIGURES = (
    "Percentages are of all games, and means are per game. Brackets give 95% confidence intervals."
)
ABOUT_DIFFERENCES = (
    "A difference is the second column minus the first, over pairs of games with the same seed. It is "
    "settled when its interval leaves out 0. These intervals are widened, so that all of them hold together "
    "19 times in 20. If a difference is as large as it seems, the given number of games would settle it 4 "
    "times in 5."
)
NOTHING_FALLS = "They played on their plan of the table, where nothing could fall."
LABELS = {
    **{player: f"{player} wins" for player in PLAYERS},
    "draw": "draws",
    "fouls": "fouls (illegal moves)",
    "height": "height reached (mm)",
    "collapses.pillar": "on setting a pillar",
    "collapses.road": "on laying a road",
    "collapses.car": "on moving a car",
    "collapses.jolt": "by a jolt",
    "collapses.knocked": "knocked down",
    "eliminations.strike": "by a strike",
    "eliminations.touched": "touched in a fall or slide",
    "eliminations.road-moved": "its road was moved",
    "eliminations.road-in-contact": "its road touched another",
    "scores": "cars scored",
    "scores.over": "for passing over",
    "scores.under": "for passing under",
    "scores.exit": "for an exit",
    "penalties": "discs paid as penalties",
    "least_margin": "least margin (°)",
    "near_falls": "near falls",
    "lead_changes": "changes of lead",
}
_ENDINGS = {
    "cars": "a player lost the last car",
    "all-cars": "a player placed all their cars",
    "most-cars": "nobody could build, and most cars won",
    "cannot-build": "a player could not build",
    "fouls": "a player made too many illegal moves",
    "turn-cap": "too many turns",
    "rebuild-cap": "too many tries in a turn",
    "no-verdict": "the simulation gave no verdict",
}


def sides(result: SelfplayData) -> list[SelfplayData]:
    """Return the result and its `versus` comparison, leaving out one that has no games."""
    return [side for side in (result, result.versus) if side and side.games]


def selfplay_headline(result: SelfplayData) -> str:
    count = f"{result.games:,} game{'s' * (result.games != 1)}{' with each setup' * bool(result.versus)}"
    seats = max((side.bots for side in (result, result.versus) if side), key=len)
    *most, last = (f"{bot} ({player})" for player, bot in seats.items())
    return f"{count} played by bots: {', '.join(most)} {'against' if len(most) == 1 else 'and'} {last}."


def setup(side: SelfplayData, other: SelfplayData | None = None) -> str:
    """List the rule options and dimensions that differ from those of `other`, or else from the defaults."""
    base = {key: valid[0] for key, valid in RULE_OPTIONS.items()} | dict(other.rules if other else {})
    different = [f"{key} = {value}" for key, value in side.rules.items() if value != base.get(key)]
    own, theirs = _piece_values(side), _piece_values(other) if other else {}
    for key, value in own.items():
        given = key in side.pieces or (other and key in other.pieces)
        if given and value != theirs.get(key):
            different.append(f"{key} = {shown_value(key, value)}")
    return ", ".join(different) or ("the same" if other else "the default rules and pieces")


def _piece_values(side: SelfplayData) -> dict[str, float]:
    """The value of each key of the piece set that the side's edition has."""
    edition = side.rules["edition"]
    found = {**defaults_for(edition, side.rules["players"]), **side.pieces}
    return {key: value for key, value in found.items() if not key.startswith(foreign_keys(edition))}


def conditions(result: SelfplayData) -> str:
    if result.engine == "plan":
        return f"With {setup(result)}, and seed {result.seed}. {NOTHING_FALLS}"
    errors = f"placing errors of about {shown_length(result.unsteadiness, None)}"
    room = f"room for fingers {shown_length(result.room, None)} thick, " * bool(result.room)
    return f"With {setup(result)}, {errors}, {room}and seed {result.seed}."


def estimated(name: str, found: Estimate | Difference) -> str:
    """Format a statistic, or a difference with its sign, and the 95% interval."""
    least, kind = (0, "%") if name in (*SHARES, "imbalance") else (1 if name in MEASURES else 2, "f")
    sign = "+z" * isinstance(found, Difference)
    for digits in range(least, least + 4):  # as many as it takes to tell the interval's ends apart
        mean, low, high = (f"{value or 0:{sign}.{digits}{kind}}" for value in found[:3])
        if found.low is None or low != high:
            break
    return mean if found.low is None else f"{mean} ({low} to {high})"


def _games_to_settle(difference: Difference) -> str:
    if difference.settled or not difference.games:
        return "settled" if difference.settled else "-"
    return f"about {int(float(f'{difference.games:.2g}')):,}"


def figure_rows(
    shown: Sequence[SelfplayData], headings: Sequence[str], differences: Mapping[str, Difference]
) -> list[list[str]]:
    """A table of the figures of one or two sets of games. The first row has the `headings`."""
    rows = [["", *headings, *["difference", "games to settle it"] * bool(differences)]]
    for name in (*SHARES, *MEANS):
        found = [side.figures.get(name) for side in shown]
        if any(one and ("." not in name or one.mean) for one in found) and can_occur(name, shown[0]):
            label = "  " * ("." in name) + LABELS.get(name, name)
            rows.append([label, *(estimated(name, one) if one else "-" for one in found)])
            if difference := differences.get(name):
                rows[-1] += [estimated(name, difference), _games_to_settle(difference)]
        for rule in sorted({rule for side in shown for rule in side.broken}) if name == "fouls" else ():
            rows.append([f"  {rule}", *(f"{side.broken.get(rule, 0) / side.games:.2f}" for side in shown)])
    for ending, label in _ENDINGS.items():
        if any(ending in side.endings for side in shown):
            rows.append([f"ended: {label}", *(f"{side.endings.get(ending, 0):,}" for side in shown)])
    return [[*row, *[""] * (len(rows[0]) - len(row))] for row in rows]


def can_occur(figure: str, games: SelfplayData) -> bool:
    """Whether a figure could be other than 0 with these games' engine."""
    return games.engine != "plan" or figure.partition(".")[0] not in (
        "collapses",
        "fouls",
        "penalties",
        "unfinished",
    )


def describe_selfplay(result: SelfplayData) -> str:
    lines = [selfplay_headline(result), conditions(result)]
    if wood := describe_wood(result.tolerance):
        lines.append(wood)
    lines += ["It was interrupted, so this is the result so far."] * result.interrupted
    shown = sides(result)
    headings = [setup(a, b) for a, b in zip(shown, shown[::-1], strict=True)]
    if len(shown) > 1 and max(map(len, headings)) > WIDEST_HEADING:
        lines += [f"First setup: {headings[0]}.", f"Second setup: {headings[1]}."]
        headings = ["first setup", "second setup"]
    if shown:
        lines += [
            "",
            *columns(figure_rows(shown, headings, result.differences)[len(shown) == 1 :]),
            "",
            ABOUT_FIGURES,
        ]
    lines += textwrap.wrap(ABOUT_DIFFERENCES, 110) * bool(result.differences)
    lines += [f"Warning: {warning}" for warning in result.warnings]
    if result.versus:
        new = [warning for warning in result.versus.warnings if warning not in result.warnings]
        lines += [f"Warning, for the comparison: {warning}" for warning in new]
    lines += [f"Warning: {unsaved_words(result)}"] if result.unsaved else []
    return "\n".join(map(printable, lines))


def unsaved_words(result: SelfplayData) -> str:
    """How many records could not be saved, with the error of the first."""
    first, *others = result.unsaved.values()
    count = (
        f"{len(result.unsaved)} records were not saved. The first is" if others else "1 record was not saved:"
    )
    return f"{count} {first}"
