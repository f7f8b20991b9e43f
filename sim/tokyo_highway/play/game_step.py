"""Read one step of a game, and carry it out in the physics engine while the rules judge it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ..files.steps.reader import read_game_step
from ..files.steps.step_kind import PieceIds, StepContext
from ..files.values import Numbers
from ..model.actions import Action, Place, Rearrange
from ..model.errors import Where
from ..model.frozen import FrozenMap
from ..model.game import Brush, Build, GameAction, GameMove, GameState, Knock, Observed, Stuck
from ..model.position import Piece
from ..model.recording import Clip, Event
from ..rules.editions import ruleset_for
from ..rules.judging import Outcome, judge_step
from ..rules.positions import fallen_pieces, missing_pieces
from ..rules.ruleset import Ruleset
from .pinning import simulate_with_pins


@dataclass
class SimulatedStep:
    """Collects what happens while one step is simulated. `state` is replaced as the step goes on."""

    ruleset: Ruleset
    state: GameState
    clips: list[Clip] = field(default_factory=list)
    # Each piece as it was before the step or, if the step placed it, as it was released.
    initial: dict[str, Piece] = field(default_factory=dict)
    # One for each action that was done. A bridge is abandoned if a collapse takes what it was to stand on.
    parts: list[SimulatedStep] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.initial = self.initial or self.state.position.pieces.copy()

    @property
    def pieces(self) -> FrozenMap[Piece]:
        return self.state.position.pieces

    def pieces_that(self, kind: str) -> tuple[str, ...]:
        """The ids of the pieces that have had an event of this kind, such as `fell`."""
        events = (event for clip in self.clips for event in clip.events)
        return tuple(dict.fromkeys(event.piece for event in events if event.kind == kind))

    def observed(self) -> Observed:
        """What has happened so far. A car that was eliminated is not listed as fallen too."""
        gone = self.pieces_that("eliminated")
        fell = tuple(name for name in self.pieces_that("fell") if name not in gone)
        moved = (p for name, p in self.pieces.items() if p.upright and p.pose != self.initial[name].pose)
        return Observed(fell, gone, FrozenMap({piece.id: piece.pose for piece in moved}))

    def perform(self, action: GameAction) -> None:
        """Carry out one of the player's actions, and clear away what falls."""
        if isinstance(action, Brush):
            self.knock_down((), {action.id: (None, "touched")}, "brushed")
        elif isinstance(action, Knock):
            losses = self.ruleset.losses_when_knocked(self.state, action.ids)
            self.knock_down(action.ids, {loss.piece: (loss.by, loss.reason) for loss in losses}, "knocked")
        elif not isinstance(action, Stuck | Build):
            self.simulate(action)
        self.clear_fallen()

    def simulate(self, action: Action, events: Iterable[Event] = ()) -> None:
        """Run an action in the engine. `events` come from the rules, and are listed before the engine's."""
        watcher = self.ruleset.watcher(self.state, action)
        position, clip = simulate_with_pins(self.state.position, action, watcher)
        self.state = replace(self.state, position=position)
        self.clips.append(replace(clip, events=(*events, *clip.events)))
        if isinstance(action, Place):
            self.initial[action.id] = replace(clip.shown[0], carriers=position.pieces[action.id].carriers)

    def knock_down(self, fell: tuple[str, ...], gone: dict[str, tuple[str | None, str]], why: str) -> None:
        """Take out the pieces in `fell` as fallen, and the cars in `gone` as eliminated.

        `gone` gives for each car the piece that eliminated it, if any, and the reason.
        """
        now = self.state.position.time
        events = [Event(now, 0, "fell", name, reason=why) for name in fell]
        events += [Event(now, 0, "eliminated", name, by=by, reason=r) for name, (by, r) in gone.items()]
        changes = [
            replace(self.pieces[name], state="fallen", parked=True) for name in fell if name not in gone
        ]
        changes += [replace(self.pieces[name], state="eliminated") for name in gone]
        self.simulate(Rearrange(tuple(changes), why), events)

    def clear_fallen(self) -> None:
        """Deal with the fallen pieces as the rules say, and again if that makes more pieces fall."""
        rebuilds = 0
        while fallen_pieces(self.state.position):
            changes = self.ruleset.clear_fallen(self.state, rebuilds)
            rebuilds += any(piece.present for piece in changes)
            now = self.state.position.time
            events = [Event(now, 0, "returned", piece.id) for piece in changes if not piece.present]
            self.simulate(Rearrange(changes, "cleared", not self.ruleset.restores_exactly), events)


# Called after each action, and told whether it was the step's last. It may change what happened, which is
# how a replay follows its record.
Correction = Callable[[SimulatedStep, bool], None]


def read_move(
    state: GameState,
    step: Any,
    where: Where,
    numbers: Numbers | None = None,
    known_ids: frozenset[str] = frozenset(),
) -> GameMove:
    """Turn a typed step into actions. `known_ids` may be mentioned even if they were never placed.

    Raises `IllegalMove` if a step in short form stands for no placements.
    """
    position, starters = state.position, state.setup.starters
    in_use = {p.id: p.kind for p in position.pieces.values() if p.state != "in-hand" or p.kind == "car"}
    fixed = {p.id for p in position.pieces.values() if p.upright and (p.mount == "hole" or p.id in starters)}
    names = PieceIds(in_use, fixed, {*position.pieces, *known_ids}, in_game=True, setup=state.setup)
    move = read_game_step(StepContext(position.box, numbers or Numbers(), names, state.turn), step, where)
    ruleset = ruleset_for(state.setup)
    return replace(move, actions=tuple(one for a in move.actions for one in ruleset.expanded(state, a)))


def simulate_move(
    ruleset: Ruleset, state: GameState, move: GameMove, correct: Correction | None = None
) -> SimulatedStep:
    """Simulate one step under the rules, or raise `IllegalMove`."""
    step = SimulatedStep(ruleset, state)

    def perform(before: GameState, action: GameAction, following: GameAction | None) -> Outcome:
        step.state = before
        first_clip, initial = len(step.clips), step.pieces.copy()
        step.perform(action)
        if correct:
            correct(step, following is None)
        toppled = isinstance(action, Place) and not step.pieces[action.id].upright
        abandoned = following is not None and (
            toppled or bool(missing_pieces(step.state.position, following))
        )
        if correct and abandoned:
            correct(step, True)
        if isinstance(action, Place):
            initial[action.id] = step.initial[action.id]
        part = SimulatedStep(ruleset, step.state, step.clips[first_clip:], initial)
        step.parts.append(part)
        return Outcome(step.state, part.pieces_that("fell"), abandoned)

    step.state, broken = judge_step(ruleset, state, move.actions, perform)
    if broken:
        raise broken
    return step
