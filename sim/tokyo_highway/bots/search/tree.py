"""Look ahead from a position of a cheap model, in which each player picks what is best for that player."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ...model.game import GameState
from ...progress import beat
from ...rules.ruleset import Proposal
from .evaluation import WEIGHTS, WINS_NOW, Chances, Outcome, blended, certain, chances_of, worth

# The best of a few sampled moves is a noisy estimate, so a position's own evaluation keeps this share.
OWN_SHARE = 0.25


class Position(Protocol):
    """What the search needs to know of a position between two turns."""

    @property
    def player(self) -> str: ...

    @property
    def result(self) -> str: ...

    @property
    def hands(self) -> Mapping[str, Any]: ...


P = TypeVar("P", bound=Position)


class Option(NamedTuple, Generic[P]):
    """A turn that the model takes to be legal, and the position after it."""

    steps: list[Proposal]
    after: P


@dataclass(frozen=True)
class Model(Generic[P]):
    """An edition's cheap model. `effort` multiplies the tries with which `outcomes` looks for threats."""

    name: str  # of its weights in `weights.json`
    position_of: Callable[[GameState], P]
    options: Callable[[P, random.Random, int], list[Option[P]]]  # up to so many, the most promising first
    outcomes: Callable[[P, random.Random, int], list[Outcome]]
    can_plan: Callable[[GameState], bool]  # whether `options` has moves in the course of this turn
    # Whether the referee's state after a turn has what the model expects of it.
    agrees: Callable[[GameState, P], bool] = lambda real, planned: True


class Level(NamedTuple):
    """One turn of a look ahead."""

    width: int  # moves that are evaluated
    followed: int = 0  # the best of those, which the next level looks beyond


def size_of(levels: Sequence[Level]) -> int:
    """The most positions that a look ahead evaluates, with the one that it begins at."""
    size, nodes = 1, 1
    for width, followed in levels:
        size, nodes = size + nodes * width, nodes * followed
    return size


class Evaluation(NamedTuple):
    """The chances in a position, and whether to look further could change them."""

    chances: Chances
    settled: bool  # the game is over, or the mover has a winning move


class Tree(Generic[P]):
    """Values positions, and counts how many it has evaluated."""

    def __init__(self, model: Model[P], weights: Mapping[str, float] | None = None) -> None:
        self.model, self.weights = model, WEIGHTS[model.name] if weights is None else weights
        self.positions = 0

    def evaluate(self, position: P, rng: random.Random, effort: int = 1) -> Evaluation:
        """The chances by the position's features alone."""
        beat()
        self.positions += 1
        if position.result != "unfinished":
            return Evaluation(certain(position.result, position.hands), True)
        outcomes = self.model.outcomes(position, rng, effort)
        settled = any(WINS_NOW in outcome.features for outcome in outcomes)
        return Evaluation(chances_of(outcomes, self.weights, position.hands), settled)

    def value(self, position: P, levels: Sequence[Level], seed: int, effort: int = 1) -> Chances:
        """The chances after looking one turn ahead for each level. The same seed draws the same numbers."""
        rng = random.Random(seed)
        return self._deepened(position, self.evaluate(position, rng, effort), levels, rng)

    def _deepened(self, position: P, own: Evaluation, levels: Sequence[Level], rng: random.Random) -> Chances:
        if own.settled or not levels:
            return own.chances
        (width, followed), player = levels[0], position.player
        found = []
        for option in self.model.options(position, rng, width):
            found.append((option.after, self.evaluate(option.after, rng)))
            if option.after.result == player:
                break
        if not found:
            return own.chances
        found.sort(key=lambda one: -worth(one[1].chances, player))
        deeper = [self._deepened(*one, levels[1:], rng) for one in found[: max(followed, 1)]]
        return blended(max(deeper, key=lambda chances: worth(chances, player)), own.chances, OWN_SHARE)
