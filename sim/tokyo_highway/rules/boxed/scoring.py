"""What a new road scores: a car for each first crossing over or under an opponent's road, and for an exit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...geometry.from_above import Line, centre_line
from ...model.game import GameState, Link, LossReason, LostScore, Score
from ...model.game_setup import Options


class Target(NamedTuple):
    """A road that stands, and whether the player to move would score by passing over or under it."""

    road: str
    line: Line
    over: bool
    under: bool


def can_be_scored_against(options: Options, has_start: bool, has_end: bool) -> bool:
    """Whether crossing a road with these pillars can score. For an entrance or an exit, an option says so."""
    option = "entrances" if not has_start else "exits" if not has_end else None
    return not option or options[option] == "scored"


def counts_crossings(options: Options, is_exit: bool) -> bool:
    """Whether a new road scores for the roads that it crosses."""
    return not is_exit or options["exit_scores"] == "crossings"


def scoring_side(height: float, over: bool, under: bool) -> int:
    """1 if a road scores by passing this far over a target, -1 if it scores under it, and otherwise 0."""
    return 1 if height > 0 and over else -1 if height < 0 and under else 0


def targets(state: GameState) -> list[Target]:
    """Every road that stands. A player's own roads score nothing, but count as being above or below.

    Ends that lie on each other at a pillar are no crossing.
    """
    lines = {link.road: centre_line(state.position.pieces[link.road]) for link in state.links}
    found = []
    for link in state.links:
        line = lines[link.road]
        apart = (one for one in state.links if not ({one.start, one.end} & {link.start, link.end}) - {()})
        heights = [h for other in apart if (h := lines[other.road].height_above(line))]
        counts = can_be_scored_against(state.options, bool(link.start), bool(link.end))
        counts &= link.player != state.player
        over, under = (counts and not any(height * side > 0 for height in heights) for side in (1, -1))
        found.append(Target(link.road, line, over, under))
    return found


def scores_of(state: GameState, link: Link, line: Line) -> list[Score]:
    """What a new road along this line would score, up to the number of cars in the player's hand."""

    def earned() -> Iterator[Score]:
        if not link.end:
            yield Score(state.turn, link.player, link.road, "exit")
        if counts_crossings(state.options, is_exit=not link.end):
            for target in targets(state):
                if side := scoring_side(line.height_above(target.line) or 0.0, target.over, target.under):
                    yield Score(
                        state.turn, link.player, link.road, "over" if side > 0 else "under", target.road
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
