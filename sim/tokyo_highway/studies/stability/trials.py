"""One trial of `odds`: a scenario built with random errors in each piece and placement."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...files.scenarios import ResolvedScenario, Scenario, resolve_scenario
from ...files.settings import PieceSettings
from ...geometry.aims import aimed_at_supports
from ...geometry.gaps import first_touch, lowest_free, push, touching
from ...geometry.seats import missed, seated
from ...model.actions import Action, Place
from ...model.errors import InputError, SimulationError
from ...model.frozen import FrozenMap, changed
from ...model.position import TOUCH, Piece, Position
from ...model.recording import Recording
from ...model.space import Pose, Vec, Z, add, compose, scale, turn
from ...play.quick_build import Failure, QuickBuild
from ...play.wood_errors import DRAWS, with_wood_errors

APART = 3 * TOUCH  # mm that a hand leaves between a piece and a neighbour, if it takes care to
MOST_TRIES = 100
WOOD_STREAM = 1  # the wood's errors have a random stream of their own, so they leave the hand's as they are

Touches = Mapping[str, Vec]  # for each neighbour of a piece, the direction in which it pushes on that piece


class Outcome(NamedTuple):
    failure: Failure | None
    in_engine: bool
    actions: tuple[Action, ...] = ()  # as they were really done, if that was asked for
    hands: Mapping[tuple[int, str], list[float]] = {}  # likewise the hand's draws, by step and piece


def trials_of(
    scenario: Scenario,
    settings: PieceSettings,
    tolerance: Mapping[str, float],
    exact: Recording,
    seed: int,
    screened: bool = True,
) -> Trials:
    """The trials of a scenario whose `exact` build is known. `tolerance` replaces keys of its own."""
    plan = resolve_scenario(scenario, settings)
    plan, apart, touches = _with_aims(plan._replace(tolerance={**plan.tolerance, **tolerance}), exact)
    yaws = {name: piece.seat.yaw for name, piece in exact.end.pieces.items()}
    return Trials(plan, scenario.eliminations, exact.eliminated, seed, screened, apart, touches, yaws)


def _with_aims(
    plan: ResolvedScenario, exact: Recording
) -> tuple[ResolvedScenario, frozenset[str], dict[str, Touches]]:
    """The plan, with each pose replaced by a seat on what carried the piece in the exact build.

    Also gives the ids of those of these pieces that touched nothing else when they were placed, and what
    each piece touched whose pose no seat gives.
    """
    lying: dict[str, Piece] = {}
    apart = set()
    touches: dict[str, Touches] = {}

    def aimed(action: Action) -> Action:
        piece = exact.end.pieces.get(action.id) if isinstance(action, Place) else None
        if not isinstance(action, Place) or not piece:
            return action
        if piece.seat == action.pose:
            action = aimed_at_supports(Position(plan.box, FrozenMap(lying)), action, piece.carriers)
            if not action.pose and not _touches_a_neighbour(piece.at(piece.seat), action, lying.values()):
                apart.add(piece.id)
            elif action.pose:
                own, present = piece.at(piece.seat), (one for one in lying.values() if one.present)
                touches[piece.id] = {one.id: push(own, one, gap) for one, gap in touching(own, present)}
        lying[piece.id] = piece.at(piece.seat)
        return action

    moves = (replace(move, actions=tuple(map(aimed, move.actions))) for move in plan.moves)
    return plan._replace(moves=tuple(moves)), frozenset(apart), touches


def _touches_a_neighbour(piece: Piece, place: Place, others: Iterable[Piece]) -> bool:
    return bool(touching(piece, (one for one in others if one.present and one.id not in place.on), APART))


@dataclass(frozen=True)
class Trials:
    """A function from a trial's number to its outcome, which can be sent to worker processes.

    A trial's errors follow from the seed and its number alone.
    """

    plan: ResolvedScenario
    eliminations: bool
    may_lose: frozenset[str]  # the cars that the build with no errors loses too
    seed: int
    screened: bool
    apart: frozenset[str] = frozenset()  # the pieces that the hand keeps clear of their neighbours
    touches: Mapping[str, Touches] = field(default_factory=dict)  # of the pieces that keep their pose
    yaws: Mapping[str, float] = field(default_factory=dict)  # of each piece's seat, with no errors

    def __call__(self, number: int, keep_actions: bool = False) -> Outcome:
        build, hands = self.build(number)
        if keep_actions:
            return Outcome(build.failure, build.in_engine, tuple(build.done), hands)
        return Outcome(build.failure, build.in_engine)

    def stands(self, number: int) -> bool:
        """Whether a trial stands. One with no verdict does not."""
        try:
            return self(number).failure is None
        except (InputError, SimulationError):
            return False

    def build(self, number: int) -> tuple[QuickBuild, dict[tuple[int, str], list[float]]]:
        """A trial up to its end or its first failure, and the hand's draws by step and piece."""
        hands: dict[tuple[int, str], list[float]] = {}
        build = QuickBuild(Position(self.plan.box), self.eliminations, self.may_lose, self.screened)
        draws: list[tuple[list[float], list[float]]] = []  # for each action: the hand's, and the wood's

        def with_errors(before: Position, action: Action) -> Action:
            hand, wood = draws.pop(0) if draws else ([], [])
            if isinstance(action, Place):
                action, hands[step, action.id] = self._placed(
                    before, action, hand, wood, (number, WOOD_STREAM + step)
                )
            return action

        for step, (move, drawn) in enumerate(zip(self.plan.moves, self.draws(number), strict=True), 1):
            draws[:] = drawn
            build = build.after(move, step == len(self.plan.moves), with_errors)
            if build.failure:
                break
        return build, hands

    def draws(self, number: int) -> Iterator[list[tuple[list[float], list[float]]]]:
        """For each step of a trial, each action's standard normal numbers: the hand's, and the wood's."""
        rng = np.random.default_rng([self.seed, number])
        wood_rng = np.random.default_rng([self.seed, number, WOOD_STREAM])
        for move in self.plan.moves:
            count = len(move.actions)
            hands, woods = rng.standard_normal((count, 5)), wood_rng.standard_normal((count, DRAWS))
            yield list(zip(hands.tolist(), woods.tolist(), strict=True))

    def _placed(
        self, position: Position, place: Place, hand: list[float], wood: list[float], stream: tuple[int, int]
    ) -> tuple[Place, list[float]]:
        """The placement with its errors, and the hand's draws that it has.

        A piece that is to stay `apart` is tried again while it touches.
        """
        found, rng = self.with_errors(position, place, hand, wood), None
        for _ in range(MOST_TRIES if place.id in self.apart else 0):
            if not _touches_a_neighbour(seated(position, found), place, position.pieces.values()):
                break
            rng = rng or np.random.default_rng([self.seed, *stream])
            hand = [*rng.standard_normal(3).tolist(), *hand[3:]]
            found = self.with_errors(position, place, hand, wood)
        return found, hand

    def with_errors(self, position: Position, action: Place, hand: list[float], wood: list[float]) -> Place:
        keys = ("placement", "placement", "rotate", "height", "grip")
        along, across, rotate, height, grip = (
            e * self.plan.tolerance[k] for e, k in zip(hand, keys, strict=True)
        )
        old = position.pieces.get(action.id)
        if not (old and old.present and action.grip is None):  # a car that is moved keeps its grip
            action = changed(
                action, grip=max(0.0, (1.0 if action.grip is None else action.grip) * (1 + grip))
            )
        if action.kind == "pillar":
            x, y, z = action.shape.size
            least = position.box["board.hole_depth"] + 0.5 if action.hole else 0.5
            action = changed(
                action, shape=changed(action.shape, size=(x, y, max(min(least, z), z + height))), size=None
            )
        action = with_wood_errors(position, action, self.plan.tolerance, wood)
        if action.hole:
            return action
        touches = self.touches.get(action.id, {})
        if action.lean or touches:  # it is held square to a wall, and so turns only as that is turned
            walls = (
                position.pieces.get(name) for name in ([action.lean.against] if action.lean else touches)
            )
            rotate = next(
                (one.pose.yaw - self.yaws[one.id] for one in walls if one and (action.lean or one.fixed)), 0.0
            )
        if action.pose:
            centre = add(
                action.pose.position, (along, across, height / 2 if action.kind == "pillar" else 0.0)
            )
            return _set_against(position, action, centre, rotate, touches)
        return missed(position, action, along, across, rotate)


def _set_against(position: Position, place: Place, centre: Vec, rotate: float, touches: Touches) -> Place:
    """A piece with a pose, moved to this centre and turned, and slid until it touches what it should.

    If it still lies inside a piece, it is raised.
    """
    assert place.pose
    pose = Pose(centre, compose(turn(Z, math.radians(rotate)), place.pose.xyzw))
    piece = seated(position, changed(place, pose=pose))
    others = [one for one in position.pieces.values() if one.present and not (one.fixed and piece.fixed)]
    for other in (one for one in others if one.id in touches):
        inward = scale(touches[other.id], -1)
        piece = piece.at(piece.pose.shifted(inward, first_touch(piece, other, inward) or 0.0))
    return changed(place, pose=lowest_free(piece, others).pose)
