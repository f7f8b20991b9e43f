"""How tense a game was: its least margin, its near falls, and its changes of lead."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from ...bots.search.analysis import quick_chances
from ...model.errors import SimulationError
from ...model.game import GameState
from ...model.position import Position
from ...model.results.review import NEAR_SLACK, NEAR_TILT
from ...model.selfplay_stats import UNITS
from ...statics.slack import slack_of
from ..stability.weakest import tilt_of, weakest

LEAD = 0.2  # the share of wins by which a player must be ahead of all others, to take the lead


def tension_of(states: Sequence[GameState], rng: random.Random) -> dict[str, int]:
    """The figures of a game, as counts, from its state after each turn."""
    least, near_falls = 90.0, 0
    for state in states:
        margin = _margin(state.position, max(least, NEAR_TILT))
        least = min(least, margin)
        near_falls += margin < NEAR_TILT or _has_little_slack(state.position)
    return {
        "least_margin": round(least / UNITS["least_margin"]),
        "near_falls": near_falls,
        "lead_changes": lead_changes(quick_chances(state, rng) for state in states),
    }


def lead_changes(chances: Iterable[Mapping[str, float]]) -> int:
    """How often the lead passes from one player to another. A player keeps it until another takes it."""
    leader, changes = None, 0
    for shares in chances:
        first, second, *_ = sorted(shares, key=shares.__getitem__, reverse=True)
        if shares[first] - shares[second] >= LEAD:
            changes += leader not in (None, first)
            leader = first
    return changes


def _margin(position: Position, ceiling: float) -> float:
    """The margin in degrees, or 90 if it is above `ceiling` or the tilt gives no verdict."""
    with suppress(SimulationError):
        return tilt_of(weakest(position, ceiling=ceiling)[0])
    return 90.0


def _has_little_slack(position: Position) -> bool:
    slack = slack_of(position, NEAR_SLACK)
    return bool(slack and slack.mm < NEAR_SLACK)
