"""Find legal moves with geometry and statics, without simulating them."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..geometry import gaps
from ..geometry.fingers import has_room
from ..geometry.seats import seated
from ..model.actions import Place
from ..model.editions import DISCS
from ..model.errors import IllegalMove, InputError, Where
from ..model.game import GameAction, GameState
from ..model.position import TOUCH, Piece, Position
from ..model.space import DOWN
from ..rules.footprints import is_stacked, on_board
from ..rules.judging import Outcome, judge_step
from ..rules.positions import with_pieces
from ..rules.ruleset import Proposal, Ruleset
from ..statics.verdict import likely_stands
from .game_step import read_move

CLEARANCE = 1.0  # mm between a new piece and all that it is not meant to touch
WIDE_CLEARANCE, STEADY_TILT = 2.5, 2.0  # mm and degrees that a step needs to survive an unsteady hand
TRIES = 30  # proposals before a kind of move is given up
MOST_JUDGED = 30  # legal ones among them that statics is asked about
LAST_TRIES = 1500  # proposals before a player is taken to be stuck


class Placement(NamedTuple):
    """A piece on its seat, and the position at the moment when it is released."""

    position: Position
    piece: Piece

    def has_room(self, thickness: float) -> bool:
        """Whether fingers this thick, in mm, could place the piece."""
        others = (other for other in self.position.pieces.values() if other.present)
        return has_room(self.position.box, self.piece, others, thickness)


@dataclass(frozen=True)
class LegalStep:
    """A legal step, and the state after it if every piece stays where it is put."""

    step: Proposal
    state: GameState
    placements: tuple[Placement, ...]
    struck: tuple[str, ...]  # the other players' cars that it eliminates
    clearance: float  # mm to the nearest piece that it is not meant to touch, up to WIDE_CLEARANCE

    @property
    def last_piece(self) -> Piece:
        """The road or the car that the step places."""
        return self.placements[-1].piece

    def balances(self, tilt: float = 0.0) -> bool:
        """Whether statics expects each new piece to stand, with the table tilted by `tilt` degrees."""
        return all(
            likely_stands(position, [piece.id], tilt)
            for position, piece in reversed(self.placements)
            if piece.kind != "pillar" or is_stacked(piece) or position.down != DOWN
        )

    @property
    def roomy(self) -> bool:
        """Whether the new pieces are far enough from the others to survive a small placing error."""
        return self.clearance >= WIDE_CLEARANCE

    @cached_property
    def steady(self) -> bool:
        """Whether the step has enough clearance and balance to survive a small placing error."""
        return self.roomy and self.balances(STEADY_TILT)


class MoveFinder:
    """Finds legal steps for the player to move. There are endlessly many, so it can only give samples.

    With `room`, it finds only those that fingers of that thickness in mm can place.
    """

    def __init__(self, ruleset: Ruleset, state: GameState, rng: random.Random, room: float = 0.0) -> None:
        self.ruleset, self.state, self.rng, self.room = ruleset, state, rng, room
        self.proposer = ruleset.proposer(state, rng)
        cars = state.setup.cars_of(state.position, state.player) if ruleset.may_place(state, "car") else []
        self.movable_cars = [car for car in cars if car.state != "eliminated"]
        self._checked: dict[str, LegalStep | None] = {}  # by the step's text

    def at(self, state: GameState) -> MoveFinder:
        """A finder for another state of the same game, which shares this one's random numbers."""
        return MoveFinder(self.ruleset, state, self.rng, self.room)

    def legal_steps(self, kind: str, tries: int = TRIES, car: Piece | None = None) -> Iterator[LegalStep]:
        """Draw `tries` proposals of a kind, and yield the legal ones. `car` is the one to move or strike."""
        if not (self.movable_cars if kind == "car" else not self.ruleset.has_built(self.state)):
            return
        for _ in range(tries):
            chosen = car or (self.rng.choice(self.movable_cars) if kind == "car" else None)
            step = self.proposer.propose(kind, chosen)
            if step and (legal := self.check(step)) and kind in self._kinds_of(legal):
                yield legal

    def first_stable(self, kind: str, tries: int = TRIES) -> LegalStep | None:
        """The first legal step of this kind that statics expects to stand."""
        judged = itertools.islice(self.legal_steps(kind, tries), MOST_JUDGED)
        return next((legal for legal in judged if legal.balances()), None)

    def other_builder(self, tries: int) -> str | None:
        """Another player for whom a legal build can be found in this position, if there is one."""
        for player in self.state.rivals:
            if any(self.at(self.state.with_turn_of(player, self.state.turn + 1)).legal_steps("any", tries)):
                return player
        return None

    def any_build_or_stuck(self) -> Proposal:
        """Any legal build, even one that will fall. If there is none, the step that says so."""
        legal = self.first_stable("any", LAST_TRIES) or next(self.legal_steps("any", LAST_TRIES), None)
        if legal:
            return legal.step
        return {"stuck": True if self.other_builder(LAST_TRIES) else "both"}

    def check(self, step: Proposal) -> LegalStep | None:
        """The step, if it is legal, keeps its clearance, and harms no car of the player's own."""
        # A player with few pieces left is proposed the same few steps hundreds of times.
        if (text := repr(step)) not in self._checked:
            self._checked[text] = self._check(step)
        return self._checked[text]

    def _check(self, step: Proposal) -> LegalStep | None:
        try:
            actions = read_move(self.state, step, Where()).actions
        except (InputError, IllegalMove):  # such as a hole that is off this board
            return None
        places = [replace(a, owner=self.state.player) for a in actions if isinstance(a, Place)]
        planned = self._seat_with_clearance(step, places)  # first, because it rejects most proposals
        if not planned:
            return None
        positions = (placement.position for placement in planned.placements)

        def stay_on_seat(state: GameState, _action: GameAction, _following: GameAction | None) -> Outcome:
            return Outcome(replace(state, position=next(positions)))

        state, broken = judge_step(self.ruleset, self.state, places, stay_on_seat)
        if broken or (self.room and not all(one.has_room(self.room) for one in planned.placements)):
            return None
        return replace(planned, state=state)

    def _seat_with_clearance(self, step: Proposal, places: Sequence[Place]) -> LegalStep | None:
        """Put each piece on its seat, or return None if one comes too near another. No rule is checked."""
        position, clearance = self.state.position, WIDE_CLEARANCE
        placements: list[Placement] = []
        struck: list[str] = []
        for place in places:
            piece = seated(position, place).changed(carriers=(*place.on, *place.on_ends))
            meant = {*place.on, *place.on_ends, *_discs_under(position, place.on)}
            others = (p for p in position.pieces.values() if p.present and p.id not in meant)
            for other, gap in gaps.touching(piece, others, WIDE_CLEARANCE):
                if gap.size <= 0 and other.kind == "car" != piece.kind and other.owner != self.state.player:
                    struck.append(other.id)
                elif (clearance := min(clearance, gap.size)) < CLEARANCE:
                    return None
            if piece.kind == "car":
                piece = piece.changed(road=place.on[0])
                if gaps.touching(position.pieces[place.on[0]], on_board(position, "road"), 2 * TOUCH):
                    return None  # a car is lost on a road that touches another
            gone = (position.pieces[name].changed(state="eliminated") for name in struck)
            position = with_pieces(position, piece, *gone)
            placements.append(Placement(position, piece))
        return LegalStep(step, self.state, tuple(placements), tuple(struck), clearance)

    def _kinds_of(self, legal: LegalStep) -> set[str]:
        if legal.last_piece.kind == "car":
            return {"car"}
        return {"any", *self.ruleset.kinds_of_build(legal.state, legal.last_piece, legal.struck)}


def _discs_under(position: Position, names: Iterable[str]) -> Iterator[str]:
    """What carries those of these pieces that are discs, down to the table."""
    for piece in (position.pieces[name] for name in names if name in position.pieces):
        if piece.size in DISCS:
            yield from piece.carriers
            yield from _discs_under(position, piece.carriers)


def sample_moves(
    ruleset: Ruleset,
    state: GameState,
    rng: random.Random,
    count: int,
    kinds: Sequence[str],
    room: float = 0.0,
) -> list[list[Proposal]]:
    """Up to `count` lists of steps for `Game.play`, taking each of `kinds` in turn."""
    if state.is_over:
        return []
    finder = MoveFinder(ruleset, state, rng, room)
    due, built = ruleset.car_due(state), ruleset.has_built(state)
    moves: list[list[Proposal]] = [[]] if built and not due and len(kinds) > 1 else []
    queue = rng.sample(list(kinds), len(kinds))
    while queue and len(moves) < count + built:
        kind = queue.pop(0)
        # A car that is due goes first, so that the move stays legal whatever becomes of the road.
        car = finder.first_stable("car") if due and kind != "car" and not built else None
        legal = (finder.at(car.state) if car else finder).first_stable(kind)
        move = [part.step for part in (car, legal) if part]
        if legal and move not in moves:
            moves.append(move)
            queue.append(kind)
    if not built and len(kinds) > 1 and set(queue) <= {"car"} and all("car" in move[-1] for move in moves):
        car = finder.first_stable("car") if due else None
        build = (finder.at(car.state) if car else finder).any_build_or_stuck()
        moves.insert(0, [car.step, build] if car else [build])
    return rng.sample(moves, count) if len(moves) > count else moves
