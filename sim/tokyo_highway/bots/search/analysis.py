"""`analyse`, which finds the best moves of a turn and each player's chances.

It narrows the moves down in three rounds on an edition's cheap model: many are evaluated as they stand, the
better ones with the replies to them, and a few several turns deep. The referee and statics check those few.
"""

from __future__ import annotations

import itertools
import math
import random
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...model.errors import IllegalMove, SimulationError
from ...model.game import GameState
from ...play.game import Game
from ...play.history import History
from ...play.legal_moves import MoveFinder, sample_moves
from ...rules.ruleset import Proposal
from ..editions import bots_for
from .evaluation import Chances, blended, certain, worth
from .risk import risk_of
from .tree import Level, Model, Option, Tree, size_of

DEFAULT = 400  # positions that are evaluated for one move, which take about a second
FIRST_ROUND, SECOND_ROUND, LAST_ROUND = 0.14, 0.2, 0.66  # shares of the positions
FINALISTS = 4
REPLIES = (Level(7),)  # the second round's look ahead
LOOKS = (  # the last round takes the deepest of these that it can repeat twice
    (Level(3),),
    (Level(5, 2), Level(3)),
    (Level(8, 2), Level(6, 2), Level(3)),
    (Level(12, 3), Level(6, 2), Level(4, 1), Level(3)),
    (Level(16, 4), Level(8, 2), Level(6, 2), Level(4)),
)
EFFORT = 4  # times the usual tries, in looking for a threat right after a move that may be played
MISHAP = 0.5  # the assumed share of the mover's chances that is lost if the hand spoils a move
LEAST_ERROR = 0.02  # a few repeats can agree by luck


@dataclass(frozen=True)
class Estimate:
    """Each player's share of wins. What the shares lack of 1 is the chance of a draw."""

    chances: Mapping[str, float]
    error: float  # the standard error of the mover's share, over the search's repeats; 0 if the game is over

    def worth(self, player: str) -> float:
        """What the search plays for: the player's share of wins, and an equal part of the draws."""
        return worth(self.chances, player)


@dataclass(frozen=True)
class RatedMove(Estimate):
    """A legal turn, as a list for `Game.play`. Its chances allow for the `risk` that the hand spoils it."""

    steps: list[Proposal]
    risk: float = 0.0


@dataclass(frozen=True)
class Analysis:
    """What the search found for the player to move."""

    chances: Mapping[str, float]  # those after the best move
    moves: tuple[RatedMove, ...]  # with the best for the mover first; none if the game is over
    positions: int = 0  # how many were evaluated


class _Checked(NamedTuple):
    """A move that the referee has passed."""

    option: Option[Any]
    risk: float


def analyse(
    history: History,
    rng: random.Random,
    *,
    positions: int = DEFAULT,
    unsteadiness: float = 1.0,
    room: float = 0.0,
) -> Analysis:
    """Search for the player to move, evaluating at most about `positions` positions."""
    search = _Search(history, rng, positions, unsteadiness, room)
    state, model = history.state, search.tree.model
    moves = [] if state.is_over else [search.rated(one) for one in search.finalists()]
    moves.sort(key=lambda move: -move.worth(state.player))
    chances = moves[0].chances if moves else search.estimate(model.position_of(state)).chances
    return Analysis(chances, tuple(moves), search.tree.positions)


def quick_chances(state: GameState, rng: random.Random) -> Chances:
    """Each player's chances at the start of a turn, from a look two turns ahead at a dozen positions."""
    model = bots_for(state).model
    return Tree(model).value(model.position_of(state), LOOKS[1], rng.getrandbits(32), EFFORT)


class PlanSearch:
    """The three rounds of one player's turn, on the cheap model alone."""

    def __init__(self, model: Model[Any], player: str, rng: random.Random, positions: int = DEFAULT) -> None:
        self.tree, self.player, self.rng, self.positions = Tree(model), player, rng, positions
        each = LAST_ROUND * positions / FINALISTS
        self.look = max((look for look in LOOKS if 2 * size_of(look) <= each), key=size_of, default=LOOKS[0])
        self.seeds = [rng.getrandbits(32) for _ in range(max(2, int(each / size_of(self.look))))]

    def options(self, position: Any) -> list[Option[Any]]:
        count = max(2 * FINALISTS, round(FIRST_ROUND * self.positions))
        return self.tree.model.options(position, self.rng, count)

    def narrowed(self, options: list[Option[Any]]) -> list[Option[Any]]:
        """The options in their order after the first two rounds."""
        ranked = self.ranked(options, (), 1)
        better = max(FINALISTS, round(SECOND_ROUND * self.positions / size_of(REPLIES)))
        if better > FINALISTS:
            ranked[:better] = self.ranked(ranked[:better], REPLIES, EFFORT)
        return ranked

    def ranked(self, options: list[Option[Any]], look: Sequence[Level], effort: int) -> list[Option[Any]]:
        seed, player = self.rng.getrandbits(32), self.player
        return sorted(options, key=lambda one: -worth(self.tree.value(one.after, look, seed, effort), player))

    def estimate(self, position: Any) -> Estimate:
        """The mean of the last round's repeats."""
        if position.result != "unfinished":
            return Estimate(certain(position.result, position.hands), 0.0)
        repeats: list[Chances] = [self.tree.value(position, self.look, seed, EFFORT) for seed in self.seeds]
        mean = {player: statistics.fmean(one[player] for one in repeats) for player in repeats[0]}
        own, spread = mean[self.player], statistics.stdev(one[self.player] for one in repeats)
        least = LEAST_ERROR * 2 * math.sqrt(max(own * (1 - own), 1e-4))
        return Estimate(mean, math.hypot(spread / math.sqrt(len(repeats)), least))


class _Search(PlanSearch):
    """The search of a real turn, whose moves the referee and statics check."""

    def __init__(
        self, history: History, rng: random.Random, positions: int, unsteadiness: float, room: float
    ) -> None:
        super().__init__(bots_for(history.state).model, history.state.player, rng, positions)
        self.history, self.state, self.unsteadiness = history, history.state, unsteadiness
        self.finder = MoveFinder(history.ruleset, self.state, rng, room)

    def finalists(self) -> list[_Checked]:
        """The moves for the last round. If one wins on the spot, they are the safest ways to do so."""
        state, model, player = self.state, self.tree.model, self.state.player
        can_plan = state.player not in state.out and model.can_plan(state)
        options = self.options(model.position_of(state)) if can_plan else []
        winning = itertools.chain((one for one in options if one.after.result == player), self._other_wins())
        wins = []
        for win in itertools.islice(self._checked(winning), 2 * FINALISTS):
            wins.append(win)
            if not win.risk:
                break
        if wins and (safest := min(wins, key=lambda win: win.risk)).risk < MISHAP:
            return [safest]
        ranked = self.narrowed([one for one in options if one.after.result != player])
        found = [*wins, *itertools.islice(self._checked(ranked), FINALISTS)][:FINALISTS]
        return found or list(self._played_out())

    def rated(self, move: _Checked) -> RatedMove:
        estimate, players = self.estimate(move.option.after), self.state.setup.players
        spoilt = dict.fromkeys(players, 0.0) | dict.fromkeys(self.state.rivals, 1 / len(self.state.rivals))
        chances = blended(estimate.chances, spoilt, MISHAP * move.risk)
        return RatedMove(chances, estimate.error, move.option.steps, move.risk)

    def _other_wins(self) -> Iterator[Option[Any]]:
        """Winning strikes of kinds that the model lacks, such as those from a pillar that already stands."""
        state, rivals = self.state, self.state.rivals
        cars = [car for car in state.setup.cars_of(state.position, rivals[0]) if car.state != "eliminated"]
        if "strike" in self.history.ruleset.move_kinds and len(rivals) == len(cars) == 1 and cars[0].present:
            for legal in self.finder.legal_steps("strike", self.positions // 3):
                if legal.state.result == state.player:
                    yield Option([legal.step], self.tree.model.position_of(legal.state))

    def _checked(self, options: Iterable[Option[Any]]) -> Iterator[_Checked]:
        """Those of the options that the referee passes and statics expects to stand."""
        for option in options:
            finder, spared = self.finder, 1.0
            for step in option.steps:
                legal = None if finder.state.is_over else finder.check(step)
                if not legal or (risk := risk_of(finder.state, legal, self.unsteadiness)) is None:
                    break
                finder, spared = finder.at(legal.state), spared * (1 - risk)
            else:
                if self.tree.model.agrees(finder.state, option.after):
                    yield _Checked(option, 1 - spared)

    def _played_out(self) -> Iterator[_Checked]:
        """A few legal moves of any kind, each simulated to its end, for when the model has none."""
        ruleset, state, room = self.history.ruleset, self.state, self.finder.room
        for steps in sample_moves(ruleset, state, self.rng, FINALISTS, ruleset.move_kinds, room):
            game = Game.from_history(self.history)
            with suppress(IllegalMove, SimulationError):
                game.play(steps)
                after = game.history.state
                if after.is_over or (after.turn, after.player) != (state.turn, state.player):
                    yield _Checked(Option(steps, self.tree.model.position_of(after)), 0.0)
