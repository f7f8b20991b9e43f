"""The interface between an edition's rules and everything that plays, replays or shows a game."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from ..model.actions import Place
from ..model.box import Box
from ..model.errors import IllegalMove
from ..model.frozen import FrozenMap
from ..model.game import GameAction, GameState
from ..model.game_setup import GameSetup
from ..model.position import Piece
from ..model.results.replay import Hand
from ..model.watcher import Loss, Watcher

Proposal = dict[str, Any]  # a step as a record would have it, which may or may not be legal


class Proposer(Protocol):
    """Draws random steps for the player to move. The caller finds out which of them are legal."""

    def propose(self, kind: str, car: Piece | None = None) -> Proposal | None:
        """A step of one of `Ruleset.move_kinds` or of `any` kind, or None if this draw led nowhere.

        `car` is the car to move or to aim at. By default it is chosen at random.
        """

    def car_move(self, car: Piece, road: Piece | None = None) -> Proposal:
        """A step that puts the car somewhere on `road`, or on a random road."""


@dataclass(frozen=True)
class Ruleset(ABC):
    """The rules of one edition. Its methods are pure functions of a state, and none of them simulates.

    `judging.judge_step` calls the methods about a step in the right order. Each `check_` method gives every
    rule that is broken, and `rule_order` decides which of them is reported.
    """

    setup: GameSetup

    # The id of every rule. If a step breaks several, the first of these is reported.
    rule_order: ClassVar[tuple[str, ...]]
    # Rules that are known before a step is simulated, but that a rule of `check_at_rest` would outrank.
    deferred_rules: ClassVar[tuple[str, ...]] = ()
    # The values of `kind` in `Game.moves`. The kind `car` moves a car, and all others build.
    move_kinds: ClassVar[tuple[str, ...]]
    # Whether `clear_fallen` always gives a position that has been at rest, and so needs no simulating.
    restores_exactly: ClassVar[bool] = False
    # Whether a player may adjust the turn's pieces, so that one which lands illegally is no foul.
    allows_adjusting: ClassVar[bool] = False

    # Set-up and stock

    @abstractmethod
    def opening(self, box: Box) -> GameState:
        """The state before the first turn. Raises `InputError` if the piece set allows none."""

    def hands(self, state: GameState) -> FrozenMap[Hand]:
        """The pieces that each player has in hand."""
        setup, position = self.setup, state.position

        def hand(player: str) -> Hand:
            pillars, roads = (
                FrozenMap({size: state.in_hand(player, kind, size) for size in setup.stock[kind]})
                for kind in ("pillar", "road")
            )
            cars = sum(car.state == "in-hand" for car in setup.cars_of(position, player))
            return Hand(pillars, roads, cars)

        return FrozenMap({player: hand(player) for player in setup.players})

    @staticmethod
    def piece_set_warnings(box: Box) -> list[str]:
        """A sentence for each way in which a piece set rules out part of the game."""
        return []

    # Steps in short

    def expanded(self, state: GameState, action: GameAction) -> Sequence[GameAction]:
        """The single actions that an action stands for. Raises `IllegalMove` if it stands for none."""
        return (action,)

    def implied_step(self, state: GameState) -> Proposal | None:
        """The next step that is played for a player who ends the turn without it, if there is one."""
        return None

    # Which steps are legal

    def first_broken(self, broken: Iterable[IllegalMove]) -> IllegalMove | None:
        """The one of these broken rules that is reported, or None if there are none."""
        return min(broken, key=lambda move: self.rule_order.index(move.rule), default=None)

    def check_turn(self, state: GameState, player: str | None = None) -> Iterable[IllegalMove]:
        """Check that the game is not over and, if `player` is given, that it is that player's turn."""
        if state.result != "unfinished":
            ending = "a draw" if state.result == "draw" else f"{state.result}'s win"
            yield IllegalMove("game-over", f"the game has ended in {ending}.")
        elif player not in (None, state.player):
            yield IllegalMove("out-of-turn", f"turn {state.turn} is {state.player}'s, not {player}'s.")

    @abstractmethod
    def check_counts(self, state: GameState, places: Sequence[Place]) -> Iterable[IllegalMove]:
        """Check that the player has these building pieces in hand, and may place so many in this turn."""

    @abstractmethod
    def check_before(self, state: GameState, actions: Sequence[GameAction]) -> Iterable[IllegalMove]:
        """Check all that can be known before a piece is released, including `check_counts`."""

    @abstractmethod
    def check_at_rest(self, state: GameState, place: Place) -> Iterable[IllegalMove]:
        """Check a piece that was just placed, has come to rest, and did not fall."""

    # What actions, touches and falls mean

    @abstractmethod
    def before_action(self, state: GameState, action: GameAction) -> GameState:
        """Note in the state that an action is about to be done. The position stays as it is."""

    @abstractmethod
    def watcher(self, state: GameState, action: GameAction) -> Watcher:
        """The watcher that tells the physics which touches and movements eliminate a car in this action."""

    @abstractmethod
    def losses_when_knocked(self, state: GameState, knocked: Sequence[str]) -> Iterable[Loss]:
        """The cars that are eliminated when a player reports these pieces as knocked down."""

    @abstractmethod
    def clear_fallen(self, state: GameState, rebuilds: int) -> tuple[Piece, ...]:
        """The pieces that change when the fallen ones are returned to a hand or set up again.

        It is called until nothing lies fallen. `rebuilds` counts the earlier calls that set something up
        again. Once that is high, it must take the pieces away instead, or the step would never end.
        """

    @abstractmethod
    def after_fall(self, state: GameState, fell: Sequence[str]) -> GameState:
        """Update the turn after an action in which these pieces fell, and were cleared away."""

    @abstractmethod
    def after_step(self, state: GameState) -> GameState:
        """Update the turn after a legal step, and set the result if the step ended the game."""

    # The course of a turn

    @abstractmethod
    def has_built(self, state: GameState) -> bool:
        """Whether the player has finished this turn's building."""

    @abstractmethod
    def may_place(self, state: GameState, kind: str) -> bool:
        """Whether the turn still allows a piece of this kind, whatever the player has in hand."""

    def car_due(self, state: GameState) -> str | None:
        """The id of a car that the player must place before the turn can end, if there is one."""
        return None

    @abstractmethod
    def end_turn(self, state: GameState) -> GameState:
        """The state at the start of the next turn. Raises `IllegalMove` if this turn cannot end yet."""

    # Help for bots and for people

    @abstractmethod
    def proposer(self, state: GameState, rng: random.Random) -> Proposer:
        """A source of random steps for the player to move."""

    @abstractmethod
    def kinds_of_build(self, after: GameState, road: Piece, struck: Sequence[str]) -> set[str]:
        """Which of `move_kinds` describe a step that laid `road`, struck these cars and led to `after`."""

    def instruction(self, state: GameState) -> str:
        """What the player should do next, as the end of a sentence."""
        return "end the turn." if self.has_built(state) else "build."

    def dead_end(self, state: GameState) -> str | None:
        """A sentence that says why the turn cannot be finished with the pieces placed so far, if so."""
        return None

    def suggested_pieces(self, state: GameState) -> list[tuple[str, str, Sequence[str]]]:
        """The pieces that a player is likely to want next, with the likeliest first.

        Each is a kind, a size or a car's id, and the pieces that it would rest on if those are known.
        """
        return []
