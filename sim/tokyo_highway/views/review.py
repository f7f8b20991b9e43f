"""The report and the rows of `review`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from ..files.disk import toml_value
from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.review import LIKELY, NEAR_SLACK, NEAR_TILT, SURE, ReviewData, TurnReview
from .commentary import decision, fit_lines
from .tabular import Table, in_one_cell
from .text import columns, listed


def review_headline(result: ReviewData) -> str:
    """How the game ended, and which turns cost most."""
    over = result.result not in (None, "unfinished")
    ending = decision(result.result or "", result.reason, result.replay.setup) if over else "Unfinished"
    if result.interrupted:
        ending += f". The review was interrupted after turn {len(result.turns)} of {result.replay.turns}"
    so_far = " so far" * result.interrupted
    if result.turning_point:
        point = result.turns[result.turning_point - 1]
        kind = (
            "deciding" if any(one.mistake and one.loss > point.loss for one in result.turns) else "costliest"
        )
        return f"{ending}. The {kind} mistake{so_far} was {point.player}'s, in turn {point.turn}."
    costly = [result.turns[number - 1] for number in result.costliest]
    if named := [turn for turn in costly if turn.player != result.result] or costly:
        player = named[0].player
        turns = [str(turn.turn) for turn in named if turn.player == player]
        were = f"turns{so_far} were" if turns[1:] else f"turn{so_far} was"
        return f"{ending}. {player.capitalize()}'s costliest {were} {listed(turns)}."
    return f"{ending}. No turn{so_far} cost its player as much as a point."


def marks(turn: TurnReview) -> list[str]:
    """The short words that single a turn out."""
    loss = "costly" if not turn.mistake else "mistake" if turn.confidence >= SURE else "likely mistake"
    flags = {loss: turn.mistake or turn.costly, "fall": bool(turn.fell), "near fall": turn.near_fall}
    return [word for word, applies in flags.items() if applies]


def remarks(turn: TurnReview) -> Iterator[str]:
    """A sentence for each of a turn's marks."""
    if turn.mistake or turn.costly:
        sure = (
            "The search is sure of that" if turn.confidence >= SURE else f"It is {turn.confidence:.0%} sure"
        )
        advice = "Better" if turn.confidence >= LIKELY else "Perhaps better"
        better = f" {advice}: {turn.player} {turn.best_words}" if turn.best_words else ""
        had, kept = (_prospects(chances, turn.player) for chances in (turn.best_chances, turn.chances))
        yield f"{turn.player.capitalize()} could have had {had}, and kept {kept}. {sure}.{better}"
    if turn.fell:
        near = turn.fall_slack and f" With a shift of {shown_length(turn.fall_slack)}, nothing would have."
        yield f"{listed(turn.fell)} fell.{near or ''}"
    if turn.near_fall:
        ways = []
        if turn.margin is not None and turn.margin < NEAR_TILT:
            ways.append(f"a tilt of {turn.margin:.1f}° would bring down {turn.weakest or 'a piece'}")
        if turn.slack is not None and turn.slack < NEAR_SLACK:
            ways.append(f"{turn.slack_piece} has {shown_length(turn.slack)} to spare")
        yield f"It nearly fell: {', and '.join(ways)}."


def percentages(chances: Mapping[str, float]) -> dict[str, int]:
    """Each player's chance of winning, and that of a `draw`, rounded as `showChances` does on the page."""
    wins = {player: math.floor(100 * share + 0.5) for player, share in chances.items()}
    return {**wins, "draw": max(0, 100 - sum(wins.values())) if draw_chance(chances) >= 0.005 else 0}


def draw_chance(chances: Mapping[str, float]) -> float:
    return max(0.0, round(1 - sum(chances.values()), 3))


def _prospects(chances: Mapping[str, float], player: str) -> str:
    """A player's chance of winning, and that of a draw if there is one."""
    shown = percentages(chances)
    return f"{shown[player]}% to win" + (f" and {shown['draw']}% to draw" if shown["draw"] else "")


def margin_text(margin: float | None) -> str:
    return "" if margin is None else f"{margin:.1f}°"


def slack_text(slack: float | None) -> str:
    return "" if slack is None else shown_length(slack)


def describe_review(result: ReviewData) -> str:
    outcomes = (*result.replay.setup.players, "draw")

    def shares(chances: Mapping[str, float]) -> list[str]:
        return [f"{percentages(chances)[outcome]}%" for outcome in outcomes]

    rows = [
        ("", "", "Own", "Own", "All", "All", *[""] * len(outcomes), ""),
        ("Turn", "", "margin", "slack", "margin", "slack", *outcomes, ""),
        ("", "start", "", "", "", "", *shares(result.start), ""),
    ]
    details = []
    for turn in result.turns:
        own = (margin_text(turn.own_margin), slack_text(turn.own_slack))
        whole = (margin_text(turn.margin), slack_text(turn.slack))
        rows.append(
            (str(turn.turn), turn.player, *own, *whole, *shares(turn.chances), ", ".join(marks(turn)))
        )
        said = [f"Turn {turn.turn}: {sentence}" for sentence in remarks(turn)]
        better = [f"    {toml_value(step)}" for step in turn.best] if turn.mistake or turn.costly else []
        details += [*said[:1], *better, *said[1:]]
    about = [
        "Own: the turn's own pieces, with what carries them. All: everything that stands after the turn.",
        f"The chances after each turn are a bot's estimates from {result.positions:,} positions a turn.",
    ]
    parts = [
        [*([result.title] if result.title else []), review_headline(result)],
        columns(rows, right=[0, *range(2, 6 + len(outcomes))]),
        details,
        [
            *(fit_lines(result.replay) if result.replay.nudges else []),
            *(f"Warning: {w}" for w in result.warnings),
        ],
        about,
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def review_table(result: ReviewData) -> Table:
    """A row for each turn."""
    players = result.replay.setup.players
    plain = (
        "turn",
        "player",
        "margin",
        "slack",
        "near_fall",
        "fall_slack",
        "mistake",
        "loss",
        "error",
        "confidence",
    )
    rows = (
        [
            *(getattr(turn, name) for name in plain),
            *(turn.chances[player] for player in players),
            in_one_cell(turn.fell),
            in_one_cell(map(toml_value, turn.best)),
            *(draw_chance(turn.chances), turn.costly, turn.own_margin, turn.own_slack),
        ]
        for turn in result.turns
    )
    chances = (f"chances.{player}" for player in players)
    return Table(
        (*plain, *chances, "fell", "best", "chances.draw", "costly", "own_margin", "own_slack"), rows
    )
