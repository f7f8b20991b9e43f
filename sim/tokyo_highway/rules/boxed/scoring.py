"""What a new road scores: a car for each first crossing over or under an opponent's road, and for an exit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...model.game import GameState, Link, LossReason, LostScore, Score
from .plan_view import Line, centre_line


class Target(NamedTuple):
    """A road that stands, and whether the player to move would score by passing over or under it."""

    road: str
    line: Line
    over: bool
    under: bool


def can_be_scored_against(state: GameState, link: Link) -> bool:
    """Whether crossing this road can score. For an entrance and an exit, a rule option says so."""
    option = "entrances" if not link.start else "exits" if not link.end else None
    return not option or state.options[option] == "scored"


def targets(state: GameState) -> list[Target]:
    """Every road that stands. A player's own roads score nothing, but count as being above or below."""
    lines = {link.road: centre_line(state.position.pieces[link.road]) for link in state.links}
    found = []
    for link in state.links:
        line = lines[link.road]
        heights = [h for other in lines.values() if other is not line and (h := other.height_above(line))]
        counts = link.player != state.player and can_be_scored_against(state, link)
        over, under = (counts and not any(height * side > 0 for height in heights) for side in (1, -1))
        found.append(Target(link.road, line, over, under))
    return found


def scores_of(state: GameState, link: Link, line: Line) -> list[Score]:
    """What a new road along this line would score, up to the number of cars in the player's hand."""

    def earned() -> Iterator[Score]:
        if not link.end:
            yield Score(state.turn, link.player, link.road, "exit")
        if link.end or state.options["exit_scores"] == "crossings":
            for target in targets(state):
                height = line.height_above(target.line)
                if height and (target.over if height > 0 else target.under):
                    yield Score(
                        state.turn, link.player, link.road, "over" if height > 0 else "under", target.road
                    )

    return list(earned())[: len(cars_in_hand(state, link.player))]


def with_lost_scores(state: GameState, lost: Sequence[Score], reason: LossReason) -> GameState:
    """The state in which these scores earn no car after all."""
    return replace(
        state,
        scores=tuple(score for score in state.scores if score not in lost),
        lost_scores=(*state.lost_scores, *(LostScore.of(score, reason) for score in lost)),
    )


def cars_in_hand(state: GameState, player: str) -> list[str]:
    return [car.id for car in state.setup.cars_of(state.position, player) if car.state == "in-hand"]


def cars_due(state: GameState) -> list[Score]:
    """The scores of this turn for which no car has been placed yet."""
    return [score for score in state.scores if score.road == state.road and score.car is None]
