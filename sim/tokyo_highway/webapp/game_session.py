"""A snapshot of a game in the browser, and the ways to go on from it."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..bots.players import bot_named
from ..bots.turns import play_turn
from ..files.records import Record
from ..files.settings import PieceSettings
from ..model.actions import Place, Rearrange
from ..model.errors import InputError, Where
from ..model.frozen import FrozenMap
from ..model.game import GameState, Observed
from ..model.position import Position
from ..model.recording import Clip, Event
from ..play.game import Game
from ..play.hand_error import UnsteadyHand
from ..play.history import History, PlayedStep
from ..play.reconcile import RecordComparison
from . import buildings


@dataclass(frozen=True, eq=False)
class GameSession:
    """A game after one of the user's or a bot's actions. Each way to go on returns a new snapshot."""

    history: History
    new_steps: tuple[PlayedStep, ...] = ()  # those that the previous snapshot did not have
    setting_up: bool = False  # whether the buildings are still being set

    @classmethod
    def at_opening(cls, history: History) -> GameSession:
        """A game before its first step, which begins with the buildings if any are left to set."""
        return cls(history, setting_up=buildings.left_to_place(history) > 0)

    @property
    def player(self) -> str:
        """Who is to play, or to set a building."""
        return buildings.next_owner(self.history) if self.setting_up else self.state.player

    @property
    def game(self) -> Game:
        """A new `Game` that goes on from here."""
        return Game.from_history(self.history)

    @property
    def state(self) -> GameState:
        return self.history.state

    @property
    def position(self) -> Position:
        return self.state.position

    @property
    def settings(self) -> PieceSettings:
        return self.history.settings

    @property
    def title(self) -> str:
        return self.history.title

    @property
    def used_ids(self) -> Collection[str]:
        """The ids that a new piece must not take."""
        return self.position.pieces.keys()

    @property
    def heading(self) -> str:
        """The title without the sentences that `with_bot_in_title` adds for the saved record."""
        return re.sub(r"(\.? ?The \w+ bot played \w+)+\.$", "", self.title)

    @property
    def clips(self) -> tuple[Clip, ...]:
        """The motion since the previous snapshot."""
        return tuple(clip for step in self.new_steps for clip in step.clips)

    @property
    def progress(self) -> tuple[int, int]:
        """The number of steps and the turn, which identify this snapshot after saving and opening.

        The turn is 0 while buildings are being set.
        """
        steps = sum(step.typed is not None for step in self.history.steps)
        return len(buildings.placed(self.history)) + steps, 0 if self.setting_up else self.state.turn

    def document(self) -> Record:
        """The game as it is saved."""
        return self.history.record()

    def after_step(self, step: Any, unsteadiness: float, rng: random.Random) -> GameSession:
        """Play a step with a hand of this unsteadiness."""
        if self.setting_up:
            return GameSession.at_opening(buildings.with_building(self.history, step))
        return self._followed_by(UnsteadyHand(unsteadiness, rng).play(self.history, step)[0])

    def after_turn(self) -> GameSession:
        """End the turn, or the setting of buildings."""
        return self._followed_by(self.history if self.setting_up else self.history.end_turn())

    def after_random_building(self, rng: random.Random) -> GameSession:
        """Set a building as a bot does. If there is no room for one, the game begins."""
        history = buildings.with_random_building(self.history, rng)
        return GameSession.at_opening(history) if history else self.after_turn()

    @property
    def to_put_back(self) -> tuple[str, ...]:
        """The pieces that "Put it back" would restore after the last step.

        They are those that fell, slid or were eliminated, beyond what the player reported. A car that the new
        piece touches may have been struck on purpose, so it only counts once there is nothing else.
        """
        if any(step.typed is None for step in self.new_steps):  # the record has had its say
            return ()
        events = [(clip, event) for clip in self.clips for event in clip.events if event.kind != "returned"]
        reported = {event.piece for clip, event in events if _is_reported(clip, event)}
        grazed = {event.piece for clip, event in events if _is_strike(clip, event)} - reported
        accidents = {event.piece for _, event in events} - reported - grazed
        return tuple(sorted(accidents if any(map(self._has_consequence, accidents)) else grazed))

    def _has_consequence(self, fallen: str) -> bool:
        """Whether a piece's fall changed the game. The boxed game sets a player's own up again for free."""
        earlier = self.history.steps[: -len(self.new_steps)]
        before = earlier[-1].state if earlier else self.history.opening
        paid = (name for one in self.state.penalties[len(before.penalties) :] for name in one.pieces)
        was, now = before.position.pieces.get(fallen), self.position.pieces[fallen]
        is_restored = was and was.upright and now.upright and was.pose == now.pose
        return not self.state.setup.traits.scores_cars or not is_restored or fallen in paid

    def without_fall(self, fall: GameSession) -> GameSession:
        """Play the step that led to `fall` again, in which the pieces `to_put_back` stay where they are."""
        if not (staying := fall.to_put_back):
            raise InputError("the last step left nothing to put back.")
        history = self.history
        played: list[Any] = []
        for step in fall.new_steps:
            meant = [event for clip in step.clips for event in clip.events if event.piece not in staying]
            if step.typed not in played:  # End turn tries a car that fell again
                history = _play_held(history, step.typed, meant)
                played.append(step.typed)
        if fall.state.turn != self.state.turn:
            while car := history.ruleset.implied_step(history.state):
                history = _play_held(history, car, [])
            history = history if history.state.is_over else history.end_turn()
        return self._followed_by(history)

    def without_steps(self) -> History:
        """The history with no past steps, which makes it quick to send to a bot in another process."""
        return replace(self.history, steps=())

    def continued(self, histories: Iterable[History]) -> list[GameSession]:
        """A snapshot for each of these histories, which were played on from `without_steps()`."""
        snapshots = [self]
        for later in histories:
            whole = replace(self.history, state=later.state, steps=(*self.history.steps, *later.steps))
            snapshots.append(GameSession(whole, whole.steps[len(snapshots[-1].history.steps) :]))
        return snapshots[1:]

    def with_bot_in_title(self, bot: str) -> GameSession:
        """The same snapshot, with a title that says that this bot played for the player to move."""
        title, note = self.title, f"The {bot} played {self.state.player}."
        if note not in title:
            title = f"{title[:400].removesuffix('.')}. {note}" if title else note
        return replace(self, history=replace(self.history, title=title))

    def _followed_by(self, history: History) -> GameSession:
        return GameSession(history, history.steps[len(self.history.steps) :])


def _is_at_once(clip: Clip, event: Event) -> bool:
    return event.kind == "eliminated" and event.time == clip.start


def _is_reported(clip: Clip, event: Event) -> bool:
    """Whether the step itself says that this happened: it is an accident's, or a strike `against` a car."""
    action = clip.action
    if isinstance(action, Rearrange) and action.why in ("knocked", "brushed", "recorded"):
        return event.reason in ("knocked", "recorded") or _is_at_once(clip, event)
    return isinstance(action, Place) and action.against == event.piece and _is_at_once(clip, event)


def _is_strike(clip: Clip, event: Event) -> bool:
    """Whether a car is eliminated by where a piece is set down, before anything moves."""
    return isinstance(clip.action, Place) and _is_at_once(clip, event)


def _play_held(history: History, step: Any, meant: Sequence[Event]) -> History:
    """Play a step in which nothing falls, slides or is eliminated but for these events."""
    gone = tuple(event.piece for event in meant if event.kind == "eliminated")
    fell = tuple(event.piece for event in meant if event.kind == "fell" and event.piece not in gone)
    seen = Observed(fell, gone, FrozenMap())
    return history.play(step, correct=RecordComparison(seen, seen, follow=True, poses_fit=True))[0]


def has_ended_turn(before: History, after: History) -> bool:
    return after.state.is_over or after.state.turn != before.state.turn


def bot_turn(
    starts: Sequence[History], bot: str, unsteadiness: float, seed: int
) -> tuple[int, list[History]]:
    """Let a bot play a turn from the first of `starts` from which it can build, or else from the last.

    Returns that start's index, and the history after each step. The turn may be left open.
    """
    for choice, start in enumerate(starts):
        is_last = choice == len(starts) - 1
        if not is_last and start.ruleset.dead_end(start.state):
            continue
        game = Game.from_history(start)
        play_turn(game, bot_named(bot, Where())[1], unsteadiness, random.Random(seed))
        gave_up = any("stuck" in (step.typed or {}) for step in game.history.steps)
        if has_ended_turn(start, game.history) and not gave_up:
            break
    return choice, list({id(each): each for each in (*game.undo_stack, game.history)}.values())[1:]
