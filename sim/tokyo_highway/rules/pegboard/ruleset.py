"""The pegboard edition's `Ruleset`: the course of a turn, and the end of the game."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...geometry.seats import seated, top_centre
from ...lengths import shown_length
from ...model.actions import Place
from ...model.box import Box
from ...model.errors import IllegalMove
from ...model.game import GameAction, GameState, Stuck
from ...model.game_setup import Options
from ...model.position import Piece, Position
from ...model.watcher import Loss
from ..footprints import is_ramp, is_stacked
from ..positions import missing_pieces, with_pieces
from ..ruleset import Ruleset
from . import building, car_moves, collapses
from .eliminations import Eliminations
from .opening import opening_position
from .piece_set_warnings import piece_set_warnings
from .proposals import PegboardProposer

MOST_REBUILDS = 2  # times that `collapse = "restore"` sets the pieces up again after one action


def result_if_nobody_can_build(options: Options, players: Sequence[str]) -> str:
    """The winner or "draw", as the option `exhaustion` says. The players are in the order of their turns."""
    return "draw" if options["exhaustion"] == "draw" else players[-1]


class PegboardRuleset(Ruleset):
    """Each turn lays one road on up to two new pillars, and may move a car. The last with a car wins."""

    rule_order = (
        *("game-over", "out-of-turn", "no-road", "one-road", "too-many-pillars", "not-in-hand"),
        *("pillar-footing", "pillar-upright", "pillar-touches", "unused-pillar"),
        *("road-support", "road-touches-road", "road-touches-pillar"),
        *("one-car-move", "not-your-car", "car-footing", "car-level", "car-route"),
        *("support-gone", "own-pillars", "touches-car", "spare-car"),
    )
    deferred_rules = ("own-pillars", "touches-car")
    move_kinds = ("bridge", "ramp", "upper", "shared", "strike", "car")

    @staticmethod
    def piece_set_warnings(box: Box) -> list[str]:
        return piece_set_warnings(box)

    def opening(self, box: Box) -> GameState:
        position = opening_position(self.setup, box)
        return GameState(position, self.setup, self.setup.options["first"], position)

    def check_counts(self, state: GameState, places: Sequence[Place]) -> Iterator[IllegalMove]:
        return building.check_counts(state, places)

    def check_before(self, state: GameState, actions: Sequence[GameAction]) -> Iterator[IllegalMove]:
        if state.player in state.out:
            yield IllegalMove("out-of-turn", f"{state.player} is out, and the turn must end.")
        if builds := [action for action in actions if isinstance(action, Place) and action.kind != "car"]:
            yield from self.check_counts(state, builds)
        position = state.position
        for action in actions:
            if isinstance(action, Stuck) and state.road:
                yield IllegalMove(
                    "one-road", f"{state.player} is not stuck: this turn's road, {state.road}, stands."
                )
            if isinstance(action, Place) and action.kind == "car":
                yield from car_moves.check_right_to_move(state, action.id)
            if gone := missing_pieces(position, action):
                yield IllegalMove("support-gone", f"{gone[0]} is not on the board.")
            elif isinstance(action, Place):
                piece = seated(position, action)
                if action.kind == "car":
                    yield from car_moves.check_car_seat(replace(state, position=position), action, piece)
                    continue
                if action.kind == "pillar":
                    yield from building.check_pillar_seat(position, action, piece)
                yield from building.check_options(state, position, action, piece)
                position = with_pieces(position, piece)

    def check_at_rest(self, state: GameState, place: Place) -> Iterator[IllegalMove]:
        if place.kind == "road":
            yield from building.check_road_at_rest(state.position, place.id, state.pillars)

    def before_action(self, state: GameState, action: GameAction) -> GameState:
        if isinstance(action, Stuck):
            return self._cannot_build(state, action.both)
        if not isinstance(action, Place):
            return state
        if action.kind == "car":
            return replace(state, car_moved=True)
        built = state.built | {action.id}
        if action.kind == "road":
            return replace(state, built=built, road=action.id)
        return replace(state, built=built, pillars=(*state.pillars, action.id))

    def watcher(self, state: GameState, action: GameAction) -> Eliminations:
        return Eliminations(state, action.id if isinstance(action, Place) and action.kind == "car" else None)

    def losses_when_knocked(self, state: GameState, knocked: Sequence[str]) -> Iterator[Loss]:
        for road in knocked:
            for car in Eliminations(state).opposing_cars_on(road, state.position.pieces):
                yield Loss(car.id, "road-moved", road)

    def clear_fallen(self, state: GameState, rebuilds: int) -> tuple[Piece, ...]:
        return collapses.cleared(state, restore=rebuilds < MOST_REBUILDS)

    def after_fall(self, state: GameState, fell: Sequence[str]) -> GameState:
        """After any fall, two more pillars may be set, and the earlier ones need not carry the road."""
        return replace(state, pillars=())

    def after_step(self, state: GameState) -> GameState:
        """If the turn's road fell, the player builds again. The game ends when at most one has a car left."""
        if state.road and not state.position.pieces[state.road].upright:
            state = replace(state, road=None)
        playing = [player for player in self.setup.players if player not in state.out]
        survivors = [
            player
            for player in playing
            if any(car.state != "eliminated" for car in self.setup.cars_of(state.position, player))
        ]
        if survivors == playing or state.is_over:
            return state
        state = replace(state, out=(*state.out, *(player for player in playing if player not in survivors)))
        if len(survivors) <= 1:
            return replace(state, result=survivors[0] if survivors else "draw", reason="cars")
        return state

    def has_built(self, state: GameState) -> bool:
        return state.road is not None or state.player in state.out

    def may_place(self, state: GameState, kind: str) -> bool:
        if state.player in state.out:
            return False
        if kind == "car":
            return not state.car_moved
        return not state.road and (kind == "road" or len(state.pillars) < building.MOST_PILLARS)

    def car_due(self, state: GameState) -> str | None:
        """With `spare_car = "forced"`, a player who began with no car on a road must play the spare."""
        cars = self.setup.cars_of(state.opening, state.player)
        forced = state.options["spare_car"] == "forced" and self.may_place(state, "car")
        if not forced or any(car.upright for car in cars):
            return None
        return next((car.id for car in cars if car.state == "in-hand"), None)

    def end_turn(self, state: GameState) -> GameState:
        if not self.has_built(state):
            raise IllegalMove("no-road", f"{state.player}'s turn ends with no new road standing.")
        if spare := self.car_due(state):
            raise IllegalMove(
                "spare-car", f"{state.player} began with no car on a road, and must put {spare} on one."
            )
        state = state.next_turn()
        while not state.is_over and not self._road_sizes(state.position, state.player):
            state = self._cannot_build(state)
            state = state if state.is_over else state.with_turn_of(state.rivals[0], state.turn)
        return state

    def proposer(self, state: GameState, rng: random.Random) -> PegboardProposer:
        return PegboardProposer(state, rng)

    def kinds_of_build(self, after: GameState, road: Piece, struck: Sequence[str]) -> set[str]:
        traits = {
            "ramp": is_ramp(road),
            "upper": any(is_stacked(after.position.pieces[name]) for name in road.carriers),
            "shared": len(after.pillars) < building.MOST_PILLARS,
            "strike": bool(struck),
        }
        return {kind for kind, applies in traits.items() if applies} or {"bridge"}

    def instruction(self, state: GameState) -> str:
        if state.player in state.out:
            return "you are out, so end the turn."
        if state.road and (due := self.car_due(state)):
            return f"put {due} on a road."
        if state.road:
            return "end the turn." if state.car_moved else "move a car, or end the turn."
        if state.built and not state.pillars:
            return "something fell, so build again, on new pillars or on those that stand."
        if len(state.pillars) < building.MOST_PILLARS:
            return "set a second pillar, or lay a road." if state.pillars else "set two pillars for a road."
        if self.dead_end(state):
            return "no road reaches both new pillars, so press Undo."
        return "lay a road on the new pillars."

    def dead_end(self, state: GameState) -> str | None:
        """Both new pillars must carry the road, so the turn cannot end if no road in hand is long enough."""
        position, box = state.position, state.position.box
        if len(state.pillars) != building.MOST_PILLARS:
            return None
        apart = math.dist(*(top_centre(position.pieces[name]) for name in state.pillars))
        longest = max((box[f"road.{size}"] for size in self._road_sizes(position, state.player)), default=0)
        if apart - box["pillar.diameter"] < longest:
            return None
        return (
            f"Too far: the pillars are {shown_length(apart, 0)} apart, "
            f"and your longest road has {shown_length(longest, None)}."
        )

    def suggested_pieces(self, state: GameState) -> list[tuple[str, str, Sequence[str]]]:
        if state.road:
            return [("car", due, ())] if (due := self.car_due(state)) else []
        if len(state.pillars) >= building.MOST_PILLARS:
            return [("road", size, state.pillars) for size in ("long", "short")]
        same_sizes = (state.position.pieces[name].size or "" for name in state.pillars)
        pillars = (("pillar", size, ()) for size in (*same_sizes, "medium", "short", "tall"))
        return [*pillars, ("road", "long", ()), ("road", "short", ())]

    def _road_sizes(self, position: Position, player: str) -> list[str]:
        """The sizes of which the player has a road in hand."""
        setup = self.setup
        return [size for size in setup.stock["road"] if setup.in_hand(position, player, "road", size)]

    def _cannot_build(self, state: GameState, nobody_can: bool = False) -> GameState:
        """Put out the player to move, who cannot build. It may be a draw if nobody else can."""
        others = state.rivals
        able = [] if nobody_can else [other for other in others if self._road_sizes(state.position, other)]
        if not able and result_if_nobody_can_build(state.options, others) == "draw":
            return replace(state, result="draw", reason="cannot-build")
        if able and len(others) > 1:
            return replace(state, out=(*state.out, state.player))
        out = (*state.out, state.player, *others[:-1])  # one after another, as their turns come
        return replace(state, out=out, result=others[-1], reason="cannot-build")
