"""Builds and plays what a report shows: a position of each design, and a typical collapse."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..bots.players import bot_named
from ..files.loading import Pieces
from ..files.scenarios import Scenario, without_last_tilts
from ..model.errors import InputError, SimulationError, Where
from ..model.frozen import FrozenMap, changed
from ..play.run import run, run_to_verdict
from ..views.report import Collapse, Portrait
from .selfplay.game_rows import GameRows
from .selfplay.match import Match, collapsing_steps
from .stability.measures import margin_of

TURNS_SHOWN = 4  # of each player
PAST_THE_MARGIN = 1.5  # degrees


def game_portrait(name: str, words: str, match: Match) -> Portrait:
    """The first turns of a game between `careful` bots with steady hands."""
    bots, turns = (bot_named("careful", Where()),) * len(match.bots), TURNS_SHOWN * len(match.bots)
    steady = replace(match, bots=bots, unsteadiness=0.0, tolerance=FrozenMap(), tension=False)
    return Portrait(name, words, steady.simulated(1, turns)[0].history.state.position)


def scenario_portrait(name: str, words: str, scenario: Scenario, pieces: Pieces) -> list[Portrait]:
    """A scenario's end, if it can be built with these pieces."""
    with suppress(InputError, SimulationError):
        return [Portrait(name, words, run(without_last_tilts(scenario), pieces=pieces).recording.end)]
    return []


def game_collapse(name: str, match: Match, games: GameRows) -> Collapse | str:
    """The first collapse of the game that has the median number of them, among the games that have any."""
    from ..play.replay import replay

    if match.engine == "plan":
        return "The bots played on their plan of the table, where nothing could fall."
    if counted := sorted((row[-1], row[0]) for row in games.rows(["collapses"]) if row[-1]):
        number = int(counted[(len(counted) - 1) // 2][1] or 0)
        game, _, _ = match.simulated(number)
        if step := next(collapsing_steps(game.history), None):
            words = f"With {name}: game {number}, turn {step.turn}. Press Play to watch."
            return Collapse(words, replay(game.record(), until=step.turn))
    return "Nothing collapsed in these games."


def scenario_collapse(name: str, scenario: Scenario, pieces: Pieces) -> Collapse | str:
    """How a scenario falls: by itself, or else on a table that is tilted past its margin."""
    with suppress(InputError, SimulationError):
        if (built := run_to_verdict(scenario, pieces)).verdict != "stands":
            return Collapse(f"{name}: it {built.verdict} as it is built.", run(scenario, pieces=pieces))
        margin, toward = margin_of(built)
        step = {"tilt": min(round(margin + PAST_THE_MARGIN, 1), 90), "toward": toward or 0}
        tilted = run(changed(scenario, steps=(*scenario.steps, step), expect=FrozenMap()), pieces=pieces)
        if tilted.verdict != "stands":
            return Collapse(f"{name}: it stands, so here the table is tilted to {step['tilt']:g}°.", tilted)
    return "Nothing could be brought to fall."


def first_collapse(found: Iterable[Collapse | str]) -> Collapse | str:
    """The first that is one, or else the first reason why there is none."""
    reasons = []
    for one in found:
        if isinstance(one, Collapse):
            return one
        reasons.append(one)
    return next(iter(reasons), "Nothing was built that could fall.")
