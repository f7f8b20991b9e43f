"""Who plays a game and with which pieces, as frozen data that every layer may read."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .actions import Place
from .box import Kind, shape_name
from .editions import EDITIONS, Edition
from .frozen import FrozenMap
from .position import Piece, Position
from .space import DOWN, Vec, downhill

Options = FrozenMap[Any]  # the value of every rule option: a word, or a number


class Starter(NamedTuple):
    """A piece that is fixed in place before the first turn, and is no part of a player's stock."""

    kind: Kind
    size: str


class Entrance(NamedTuple):
    """Where a player of the boxed game begins."""

    at: tuple[float, float]  # the first disc
    toward: float  # the direction from that disc to the entrance road's low end


class Building(NamedTuple):
    """An obstacle of the boxed game."""

    at: tuple[float, float]
    size: Vec
    rotate: float = 0.0


@dataclass(frozen=True)
class Layout:
    """How the players of the boxed game set the table up. A player who is left out has the usual entrance."""

    entrances: FrozenMap[Entrance] = field(default_factory=FrozenMap)
    buildings: tuple[Building, ...] = ()


@dataclass(frozen=True)
class GameSetup:
    """The players, pieces and rule options of one game. `rules.setups.setup_for` makes it."""

    edition: str  # names the `Ruleset` that referees the game
    options: Options
    players: tuple[str, ...]  # in turn order; any of them may have the first turn
    cars: FrozenMap[tuple[str, ...]]  # the ids of each player's cars
    stock: FrozenMap[FrozenMap[int]]  # how many pieces each player starts with, by kind and then by size
    starters: FrozenMap[Starter]  # by id
    reasons: tuple[str, ...]  # the ways in which the game can end
    set_up: tuple[Place, ...] = ()  # the loose pieces that the players place before the first turn

    @property
    def traits(self) -> Edition:
        return EDITIONS[self.edition]

    @property
    def down(self) -> Vec:
        """Gravity's direction in the board's axes."""
        slope = self.options.get("slope")
        return downhill(slope, self.options["slope_toward"]) if slope else DOWN

    @property
    def car_ids(self) -> tuple[str, ...]:
        """The ids of all players' cars."""
        return tuple(car for cars in self.cars.values() for car in cars)

    @property
    def results(self) -> tuple[str, ...]:
        """Every value that the game's result can have: a winner's name, `draw` or `unfinished`."""
        return (*self.players, "draw", "unfinished")

    def others(self, player: str) -> tuple[str, ...]:
        """The other players, in the order in which they move after `player`."""
        seat = self.players.index(player)
        return self.players[seat + 1 :] + self.players[:seat]

    def cars_of(self, position: Position, player: str) -> list[Piece]:
        """All of a player's cars, including those in hand and those that are eliminated."""
        return [position.pieces[name] for name in self.cars[player]]

    def in_hand(self, position: Position, player: str, kind: str, size: str | None) -> int:
        """How many pieces of one kind and size the player has left.

        This is the stock minus the pieces in play, so that no piece can be lost or counted twice.
        `GameState.in_hand` also counts the discs that were paid as penalties.
        """
        return self.stock[kind].get(size or "", 0) - sum(
            (piece.owner, piece.kind, piece.size) == (player, kind, size)
            and piece.state != "in-hand"
            and piece.id not in self.starters
            for piece in position.pieces.values()
        )

    def box_contents(self) -> dict[str, int]:
        """How many pieces the whole game needs, by names such as `pillar-short` and `car`."""
        starters = Counter(f"{kind}-{size}" for kind, size in self.starters.values())
        counts = {
            shape_name(kind, size): count * len(self.players) + starters[f"{kind}-{size}"]
            for kind, sizes in self.stock.items()
            for size, count in sizes.items()
        }
        return {**counts, "car": len(self.car_ids)}
