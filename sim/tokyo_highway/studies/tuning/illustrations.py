"""What the reports of `tune` and `sweep` show of their candidates."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from ...bots.players import bot_named
from ...files.tolerances import DEFAULT_TOLERANCE
from ...model.errors import InputError, SimulationError, Where
from ...model.results.tuning import Candidate
from ...views.report import Collapse, Portrait, assumed_errors, assumed_pieces
from ...views.tuning import values_words
from ..illustrations import first_collapse, game_collapse, game_portrait, scenario_collapse, scenario_portrait
from ..selfplay.game_rows import GameRows
from ..selfplay.match import Match
from .candidates import CandidateMeasurer

MOST_GAMES = 3  # that are played again in search of a collapse


def _match(measurer: CandidateMeasurer, candidate: Candidate) -> Match | None:
    if not (test := measurer.study.selfplay):
        return None
    bots = tuple(bot_named(name, Where()) for name in test.bots)
    pieces = measurer.piece_set(measurer.base, candidate.values)
    return Match(
        bots, test.rules, pieces, test.unsteadiness, measurer.seed, room=test.room, engine=test.engine
    )


def portraits(measurer: CandidateMeasurer, candidates: Mapping[str, Candidate]) -> list[Portrait]:
    """The study's first scenario or game with each candidate, or else a game of its bots."""
    from ...play.replay import replay

    found = []
    for name, candidate in candidates.items():
        words, values = values_words(candidate), candidate.values
        with suppress(InputError, SimulationError):
            if subjects := measurer.study.subjects:
                scenario = subjects[0].scenario
                found += scenario_portrait(
                    name, words, scenario, measurer.piece_set(scenario.settings, values)
                )
            elif match := _match(measurer, candidate):
                found.append(game_portrait(name, words, match))
            else:
                _, record = measurer.study.games[0]
                game = replay(record, pieces=measurer.piece_set(record.settings, values))
                found.append(Portrait(name, words, game.recording.end))
    return found


def collapse(measurer: CandidateMeasurer, candidate: Candidate) -> Collapse | str:
    """How the study's first scenario falls with a candidate, or else a game of its bots."""
    words = values_words(candidate)
    with suppress(InputError, SimulationError):
        if not measurer.study.subjects and (match := _match(measurer, candidate)):
            games = GameRows(match.rules)
            for number in range(1, MOST_GAMES + 1):
                games.add(number, match(number))
            return game_collapse(words, match, games)
        return first_collapse(
            scenario_collapse(
                f"{name}, with {words}", one, measurer.piece_set(one.settings, candidate.values)
            )
            for name, one, *_ in measurer.study.subjects
        )
    return first_collapse(())


def assumptions(measurer: CandidateMeasurer, shown: list[Portrait]) -> list[str]:
    study = measurer.study
    said = []
    if any(measurer.needs(one, figure) for one in study.subjects for figure in ("odds", "as_built")):
        errors = assumed_errors({**DEFAULT_TOLERANCE, **study.tolerance}.items())
        said.append(f"{errors} A scenario's own tolerances, and those that are varied, replace these.")
    said += ["A margin is that of perfect pieces, exactly placed, unless it is called as built."] * bool(
        study.subjects
    )
    if test := study.selfplay:
        hand = (
            "on their plan, where nothing could fall"
            if test.engine == "plan"
            else f"with a hand of {test.unsteadiness:g} mm"
        )
        said.append(f"Bots played {test.games} games with each piece set, {hand}. No people played.")
    return [*said, *assumed_pieces(one.position.box for one in shown)]
