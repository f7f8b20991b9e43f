"""A whole game between the bundled bots on their plan of the table: nothing is simulated or falls."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from typing import Any

from ..model.game import GameState
from ..progress import beat
from .editions import EditionBots, bots_for
from .search.analysis import FINALISTS, PlanSearch

RANDOM_CHOICES = 24  # turns among which `random` picks
TRIES = 5  # to find a turn, before a player counts as stuck


def plans_of_game(
    state: GameState, bots: Mapping[str, str], rngs: Mapping[str, random.Random]
) -> Iterator[Any]:
    """The plan of the opening, and that after each turn. `bots` names each player's bot."""
    edition = bots_for(state)
    yield (plan := edition.model.position_of(state))
    while plan.result == "unfinished":
        beat()
        tries = (_after_turn(edition, bots[plan.player], plan, rngs[plan.player]) for _ in range(TRIES))
        yield (plan := next(filter(None, tries), None) or plan.after_stuck())


def _after_turn(edition: EditionBots, bot: str, plan: Any, rng: random.Random) -> Any:
    """The plan after a bot's turn, or None if it finds no move."""
    if bot == "careful":
        return edition.careful_on_plan(plan, rng)
    if bot == "random":
        options = edition.model.options(plan, rng, RANDOM_CHOICES)
        return rng.choice(options).after if options else None
    search = PlanSearch(edition.model, plan.player, rng)
    options = search.options(plan)
    wins = [one for one in options if one.after.result == plan.player]
    finalists = (one.after for one in wins[:1] or search.narrowed(options)[:FINALISTS])
    return max(finalists, key=lambda after: search.estimate(after).worth(plan.player), default=None)
