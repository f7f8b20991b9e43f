"""The boxed edition's `Ruleset`: the course of a turn."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...geometry.from_above import centre_line
from ...geometry.seats import seated
from ...model.actions import Place
from ...model.box import Box
from ...model.editions import GREY, YELLOW
from ...model.errors import IllegalMove
from ...model.game import Build, GameAction, GameState, Stuck
from ...model.position import Piece
from ...model.watcher import Loss, Watcher
from ..positions import missing_pieces, with_pieces
from ..ruleset import Proposal, Proposer, Ruleset
from . import accidents, building, endings, short_form, stacked_ends
from .highways import is_junction, open_ends
from .opening import opening_state
from .piece_set_warnings import piece_set_warnings
from .scoring import cars_due, cars_in_hand, scores_of, with_lost_scores


class BoxedRuleset(Ruleset):
    """Each turn adds a pillar and a road, which earns cars by crossing. The first to place them all wins."""

    rule_order = (
        *("game-over", "out-of-turn", "no-road", "one-road", "one-pillar", "not-in-hand", "support-gone"),
        *("road-loop", "open-end", "pillar-footing", "junction-height", "pillar-height", "exit-height"),
        *("unused-pillar", "road-support", "pillar-touches", "pillar-covered", "road-reach", "road-overhang"),
        *("road-covers-pillar", "road-touches-pillar", "road-touches-road", "road-touches-car"),
        *("road-touches-building", "not-your-car", "no-score", "car-footing"),
    )
    move_kinds = ("plain", "over", "under", "junction", "exit")
    restores_exactly = True
    allows_adjusting = True

    @staticmethod
    def piece_set_warnings(box: Box) -> list[str]:
        return piece_set_warnings(box)

    def opening(self, box: Box) -> GameState:
        return opening_state(self.setup, box)

    def expanded(self, state: GameState, action: GameAction) -> Sequence[GameAction]:
        if not isinstance(action, Build):
            return (stacked_ends.with_ends_under(state, action) if isinstance(action, Place) else action,)
        if broken := self.first_broken([*self.check_turn(state), *self.check_counts(state, ())]):
            raise broken
        return stacked_ends.in_turn(state, short_form.placements(state, action))

    def implied_step(self, state: GameState) -> Proposal | None:
        """The next car that the turn's road has earned, as near to its middle as there is room."""
        if state.is_over or not state.road or not cars_due(state):
            return None
        car = cars_in_hand(state, state.player)[0]
        along = short_form.car_spot(state, car, state.position.pieces[state.road])
        if along is None:
            return None
        return {"car": car, "on": state.road, **({"along": state.position.box.typed(along)} if along else {})}

    def check_counts(self, state: GameState, places: Sequence[Place]) -> Iterator[IllegalMove]:
        if state.player in state.out:
            yield IllegalMove("out-of-turn", f"{state.player} is out, and the turn must end.")
        yield from building.check_counts(state, [place for place in places if place.kind != "car"])

    def check_before(self, state: GameState, actions: Sequence[GameAction]) -> Iterator[IllegalMove]:
        builds = [action for action in actions if isinstance(action, Place) and action.kind != "car"]
        if builds or state.player in state.out or any(isinstance(action, Stuck) for action in actions):
            yield from self.check_counts(state, builds)
        for action in actions:
            if gone := missing_pieces(state.position, action):
                yield IllegalMove("support-gone", f"{gone[0]} is not on the table.")
                return
            if not isinstance(action, Place):
                continue
            piece = seated(state.position, action)
            if action.kind == "pillar":
                yield from building.check_disc(state, action, piece)
            elif action.kind == "car":
                yield from building.check_car(state, action, piece)
            elif broken := list(building.check_route(state, action)):
                yield from broken
                return
            else:
                yield from building.check_road(state, building.link_of(state, action), piece)
            if action is not actions[-1]:
                state = replace(
                    self._placed(state, action, piece), position=with_pieces(state.position, piece)
                )

    def check_at_rest(self, state: GameState, place: Place) -> Iterator[IllegalMove]:
        piece = state.position.pieces[place.id]
        if place.kind == "road" and piece.pose != piece.seat:
            yield from building.check_road(state, state.links[-1], piece)

    def before_action(self, state: GameState, action: GameAction) -> GameState:
        if isinstance(action, Stuck):
            return endings.nobody_can_build(state) if action.both else endings.put_out(state)
        state = replace(state, settled=state.position, placing=None)
        if not isinstance(action, Place):
            return state
        piece = seated(state.position, action) if action.kind == "road" else None
        return replace(self._placed(state, action, piece), placing=action.id)

    def _placed(self, state: GameState, place: Place, piece: Piece | None) -> GameState:
        """Note a placement in the turn. A road scores by where it is let go, which `piece` gives."""
        if place.kind == "car":
            due = next(iter(cars_due(state)), None)
            return replace(
                state, scores=tuple(replace(s, car=place.id) if s is due else s for s in state.scores)
            )
        built = state.built | {place.id}
        if place.kind == "pillar" or piece is None:
            return replace(state, built=built, pillars=(*state.pillars, place.id))
        link = building.link_of(state, place)
        scores = (*state.scores, *scores_of(state, link, centre_line(piece)))
        return replace(state, built=built, road=place.id, links=(*state.links, link), scores=scores)

    def watcher(self, state: GameState, action: GameAction) -> Watcher:
        return Watcher()

    def losses_when_knocked(self, state: GameState, knocked: Sequence[str]) -> Sequence[Loss]:
        return ()

    def clear_fallen(self, state: GameState, rebuilds: int) -> tuple[Piece, ...]:
        return accidents.set_up_again(state)

    def after_fall(self, state: GameState, fell: Sequence[str]) -> GameState:
        return accidents.with_penalties(accidents.without_taken_back(state), fell)

    def after_step(self, state: GameState) -> GameState:
        state = replace(state, settled=state.position, placing=None)
        if not state.is_over and not cars_in_hand(state, state.player):
            return replace(state, result=state.player, reason="all-cars")
        return state

    def has_built(self, state: GameState) -> bool:
        return state.road is not None or state.player in state.out

    def may_place(self, state: GameState, kind: str) -> bool:
        if kind == "car":
            return bool(cars_due(state))
        capped = kind == "pillar" and bool(state.pillars) and is_junction(state, state.pillars)
        return not self.has_built(state) and not capped

    def end_turn(self, state: GameState) -> GameState:
        if not self.has_built(state):
            raise IllegalMove("no-road", f"{state.player}'s turn ends with no new road standing.")
        return endings.next_turn(with_lost_scores(state, cars_due(state), "no-room"))

    def proposer(self, state: GameState, rng: random.Random) -> Proposer:
        from .proposals import BoxedProposer  # here, since it is compiled and a replay does not need it

        return BoxedProposer(state, rng)

    def kinds_of_build(self, after: GameState, road: Piece, struck: Sequence[str]) -> set[str]:
        if road.kind != "road":  # one more disc on a pillar that the player had begun
            return set()
        end = after.links[-1].end
        kinds: set[str] = {score.way for score in after.scores if score.road == road.id}
        return (kinds | ({"junction"} if end and is_junction(after, end) else set())) or {"plain"}

    def instruction(self, state: GameState) -> str:
        if due := len(cars_due(state)):
            return f"place {due} car{'s' * (due > 1)} on {state.road}, or end the turn to have that done."
        if self.has_built(state):
            return "end the turn."
        if state.pillars:
            return "add a disc, or lay the road."
        exits = any(len(end) == 1 for end in open_ends(state, state.player))
        return "build a pillar, or lay an exit." if exits else "build a pillar."

    def suggested_pieces(self, state: GameState) -> list[tuple[str, str, Sequence[str]]]:
        if state.road:
            return [("car", cars_in_hand(state, state.player)[0], ())] if cars_due(state) else []
        return [("pillar", GREY, ()), ("pillar", YELLOW, ()), ("road", "long", ())]
