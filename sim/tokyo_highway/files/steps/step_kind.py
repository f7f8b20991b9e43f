"""The base class of every kind of step, and what a step knows of the piece set and the steps before it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

from ...model import limits
from ...model.actions import Place
from ...model.box import Box, Kind
from ...model.errors import InputError, Where, choices, quoted
from ...model.game import GameAction
from ...model.game_setup import GameSetup
from ...rules.setups import DEFAULT_SETUP
from .. import values
from ..tables import Table
from ..values import Numbers

Actions = tuple[GameAction, ...]


@dataclass
class PieceIds:
    """The ids of the pieces that the steps so far have placed."""

    in_use: dict[str, Kind] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)
    ever: set[str] = field(default_factory=set)  # including the pieces that were removed
    # In a game, only the simulation can tell which pieces went back to a hand. So any id that was ever
    # used may be named or taken again, and the referee judges that.
    in_game: bool = False
    setup: GameSetup = DEFAULT_SETUP  # in a game, its cars and starter pieces

    @classmethod
    def at_start_of_game(cls, setup: GameSetup) -> PieceIds:
        """The ids that exist before the first turn: those of the starter pieces and the cars."""
        kinds: dict[str, Kind] = {name: starter.kind for name, starter in setup.starters.items()}
        kinds |= {place.id: place.kind for place in setup.set_up}
        kinds |= dict.fromkeys(setup.car_ids, "car")
        return cls(kinds, set(setup.starters), set(kinds), in_game=True, setup=setup)

    def known(self, name: str) -> bool:
        """Whether a step may refer to this id."""
        return name in (self.ever if self.in_game else self.in_use)

    def existing(self, value: Any, where: Where) -> str:
        """Read an id that must belong to a piece."""
        name = values.name(value, where)
        if not self.known(name):
            raise self.unknown_error(name, where)
        return name

    def existing_list(self, value: Any, where: Where) -> tuple[str, ...]:
        """Read one id or a list of ids that must belong to pieces. Repeats are dropped."""
        listed = [value] if isinstance(value, str) else values.items(value, where, limits.PIECES, "ids")
        return tuple(dict.fromkeys(self.existing(name, where) for name in listed))

    def able_to_fall(self, value: Any, where: Where) -> tuple[str, ...]:
        """Like `existing_list`, but refuse a game's starter pieces."""
        names = self.existing_list(value, where)
        for name in names:
            if name in self.setup.starters:
                raise where.error(f"{name!r} is fixed to the board, and cannot fall.")
        return names

    def game_car(self, name: str, where: Where) -> str:
        """Check that an id is that of one of the game's cars."""
        if name not in self.setup.car_ids:
            raise where.error(f"a game has no car {quoted(name)}. {choices(name, self.setup.car_ids)}")
        return name

    def unknown_error(self, name: str, where: Where, also_valid: tuple[str, ...] = ()) -> InputError:
        if name in self.ever:
            return where.error(f"{name!r} has been removed by this step.")
        if name.lower() in ("board", "table"):
            return where.error("to put a piece on the board, write at = [x, y].")
        return where.error(
            f"no piece is called {name!r} by this step. {choices(name, [*self.in_use, *also_valid])}"
        )

    def add(self, place: Place, box: Box, where: Where) -> None:
        """Register a placed piece. In a scenario, only a car may be placed again under an id in use."""
        if place.id in self.in_use and not self.in_game and not self.in_use[place.id] == place.kind == "car":
            raise where.error(
                f"the id {place.id!r} is already that of a {self.in_use[place.id]}. Choose another."
            )
        self.in_use[place.id] = place.kind
        self.ever.add(place.id)
        fixed = place.mount(box, in_hole=bool(place.hole)) in ("hole", "glue")
        (self.fixed.add if fixed else self.fixed.discard)(place.id)
        if len(self.in_use) > limits.PIECES and not self.in_game:
            raise where.error(f"this makes more than {limits.PIECES:,} pieces at once, which is the limit.")


@dataclass
class StepContext:
    """The state that is carried from one step of a file to the next. Reading a step updates it."""

    box: Box
    numbers: Numbers
    names: PieceIds = field(default_factory=PieceIds)
    turn: int = 0  # in a game
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # by kind of step

    def __post_init__(self) -> None:
        if self.numbers.scale != self.box.scale:
            self.numbers = replace(self.numbers, scale=self.box.scale)

    def count_seconds(self, verb: str, seconds: float, most: float, where: Where) -> None:
        """Add to the time that steps of one kind take, and refuse a total above `most`."""
        self.seconds[verb] += seconds
        if self.seconds[verb] > most:
            raise where.error(
                f"the {verb} steps add up to {self.seconds[verb]:,g} s; the limit is {most:,g} s."
            )


class StepKind(Table):
    """One kind of step. Its first key is its verb, which says what the step does."""

    in_scenarios: ClassVar[bool] = True
    in_games: ClassVar[bool] = True
    action: ClassVar[type]  # the class of the action that `write` takes

    @classmethod
    def verb(cls) -> str:
        return next(iter(cls.declared_keys()))

    def actions(self, context: StepContext, where: Where) -> Actions:
        """Check the step against the earlier ones, and give its actions.

        By default there is one action, whose fields are the step's keys in the same order.
        """
        return (self.action(*(getattr(self, key) for key in self.declared_keys())),)

    @classmethod
    def write(cls, action: Any) -> dict[str, Any]:
        """The step that does just this action. By default, the reverse of the default `actions`."""
        return dict(zip(cls.declared_keys(), (getattr(action, f.name) for f in fields(action)), strict=True))
