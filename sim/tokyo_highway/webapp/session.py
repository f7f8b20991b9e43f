"""The web app's state, the commands that change it, and its background work."""

from __future__ import annotations

import random
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..files import values
from ..files.piece_keys import EDITION
from ..files.settings import PieceSettings, refuse_mesh
from ..lengths import read_unit, units
from ..model.errors import IllegalMove, InputError, SimulationError, Where
from ..model.frozen import FrozenMap
from ..model.game_setup import Options
from ..play.game import Game
from ..play.history import History
from ..rules.setups import DEFAULT_SETUP
from ..statics.slack import Slack, slack_of
from ..views.text import listed
from .autosave import Autosave, about_replaced_steps
from .cancelling import Job, Task
from .commentary_lines import put_back_words
from .dimensions import with_changes
from .game_session import GameSession, bot_turn, has_ended_turn
from .hints import HintSearch, played_hint
from .margin_summary import ground_word, margin_of, slack_json, without_fallen
from .sandbox import Sandbox
from .saved_sessions import metadata_of
from .seats import Seats
from .timeline import Opened, Snapshot, Timeline

MOST_UNDONE = 1_000  # changes that Undo can take back
MOST_ANIMATED = 9  # snapshots; up to here, bots that play in a row add their turns to one animation


def players_of(snapshot: Snapshot) -> tuple[str, ...]:
    """The players of a game, or for the sandbox those of a default game."""
    return (snapshot.state.setup if isinstance(snapshot, GameSession) else DEFAULT_SETUP).players


class Session:
    """The structure or game in the browser, with its undo stack, its seats and its autosave.

    A caller must hold `lock` to change it, and then call `after_change`. `worker` runs bots and margins.
    """

    def __init__(self, autosave: Autosave, worker: Executor, seed: int | None = None) -> None:
        self.autosave, self.worker, self.rng = autosave, worker, random.Random(seed)
        self.lock = threading.RLock()
        self.timeline = Timeline((GameSession(Game().history),))
        self.seats = Seats()
        self.past: list[Timeline] = []
        self.future: list[Timeline] = []
        self.animate_from = 0  # the index of the snapshot from which the page animates
        self.notice = ""
        self.unit = "mm"  # in which the page shows lengths
        self.margins = False  # whether a game shows its margin too
        self.margin: dict[str, Any] | None = None
        self.slack: dict[str, Any] | None = None
        self.job: Job | None = None
        self.task: Task | None = None
        self.hint: HintSearch | None = None
        self.bot_is_thinking = False
        self.version = ""  # changes with every change
        self.session_id = ""  # changes when another structure or game is started
        self.on_change: Callable[[], None] = lambda: None

    @property
    def bot(self) -> str | None:
        """The name of the bot whose turn it is, or None."""
        return self._bot_at(self.timeline.now)

    @contextmanager
    def cancellable(self, what: str) -> Iterator[None]:
        """Run a command as `task`. It must do all of its simulating before it changes the session."""
        self.task = Task(what)
        try:
            with self.task.running():
                yield
        finally:
            self.task = None

    def start(
        self,
        found: Opened,
        *,
        bound: bool = False,
        saved: bool = False,
        original: bytes = b"",
        name: str = "",
    ) -> None:
        """Switch to another structure or game, opened from a file with this `name` and `original` content.

        The previous one stays under Open. `bound` says that Save may write it, and `saved` that the file has
        it already.
        """
        saved_snapshot = found.timeline.now if saved else None
        self.autosave.start_session(
            bound=bound and found.whole, saved=saved_snapshot, original=original, name=name
        )
        self._show_opened(found, Seats())

    def resume(self, kept: Path) -> None:
        """Go on with an autosaved session, at the step that it showed and with its seats."""
        metadata, found = metadata_of(kept), self.autosave.open(kept)
        if not found.whole:
            return self.start(found, original=self.autosave.original_of(kept))
        timeline, last = found.timeline, found.timeline.last
        if isinstance(last, GameSession) and last.setting_up and metadata.get("setting_up") is False:
            timeline = timeline.continued_with([last.after_turn()])  # a record cannot say "No more buildings"
        if (at := timeline.index_of(metadata.get("at"))) is not None:
            timeline = timeline.showing(at)
        if (end := timeline.index_of(metadata.get("end"))) is not None:
            timeline = timeline.undone_after(end)
        seats = Seats.read(metadata.get("seats", {}), players_of(timeline.now))
        self.autosave.continue_session(kept, timeline.last)
        return self._show_opened(Opened(timeline), seats)

    def new(self, rules: Options | None, seats: Any, pieces: PieceSettings) -> None:
        """Start a game with these rules, or with None an empty sandbox."""
        first: Snapshot
        if rules is None:
            first = Sandbox.empty(pieces)
        else:  # a game's rules name its edition
            counted = with_changes(pieces, {EDITION: ""}, blanks=(EDITION,))
            first = GameSession.at_opening(History.start(rules, counted, "", FrozenMap(), Where(("setup",))))
        chosen = Seats.read(seats or {}, players_of(first))
        self.start(Opened(Timeline((first,))))
        self.seats, self.autosave.has_work = chosen, chosen != Seats()

    def play(self, step: Any) -> None:
        """Play a step after the one that is shown, in place of any later steps."""
        now = self.timeline.now
        if isinstance(now, Sandbox):
            return self._continue_with([now.after_step(step)])
        try:
            after = self._persons_game().after_step(step, self.seats.unsteadiness, self.rng)
        except IllegalMove as foul:
            if self.seats.unsteadiness and not now.setting_up and not now.game.check(step):
                raise IllegalMove(foul.rule, f"your hand slipped, so try again: {foul.message}") from None
            raise
        return self._continue_with([after])

    def end_turn(self) -> None:
        self._continue_with([self._persons_game().after_turn()])

    def set_hint(self, on: Any) -> None:
        """Start the search for a hint, or drop the hint. This is no change, and needs no `after_change`."""
        if not values.flag(on, Where(("on",))):
            self._drop_hint()
        elif not self.hint:
            now = self._persons_game()
            if now.state.is_over or now.setting_up:
                raise InputError("there is only a hint for a turn of the game.")
            self.hint = HintSearch(self.worker, now, self.seats.unsteadiness, self._hint_ended)
        self.on_change()

    def play_hint(self) -> None:
        """Play the hint's move, or build again with the fix, as one change for Undo."""
        found = self.hint and self.hint.found
        if not found or found.steps is None:
            raise InputError("there is no hint to play.")
        if isinstance(now := self.timeline.now, Sandbox):
            old, rebuilt = self.timeline, replace(now, steps=tuple(found.steps)).rebuilt(now.settings)
            self._change_to(Timeline(tuple(rebuilt), len(rebuilt) - 1), 0)
            self.notice = about_replaced_steps(old)
            return
        try:
            snapshots = played_hint(self._persons_game(), found.steps, self.seats.unsteadiness, self.rng)
        except IllegalMove as foul:  # the move was legal with a steady hand
            raise IllegalMove(foul.rule, f"your hand slipped, so try again: {foul.message}") from None
        self._continue_with(snapshots)

    def overrule(self) -> None:
        """Play the last step again with nothing falling, because nothing fell in the real game."""
        back = self.timeline.showing(max(0, self.timeline.at - 1))
        if not isinstance(back.now, GameSession) or not isinstance(self.timeline.now, GameSession):
            raise InputError("only a fall in a game can be overruled.")
        old, fall = self.timeline, self.timeline.now
        after = back.now.without_fall(fall)
        self._change_to(back.continued_with([after]), back.at)
        self.notice = f"{put_back_words(fall, after)} {about_replaced_steps(old)}".strip()

    def resize(self, changes: Any) -> None:
        """Change dimensions in the sandbox, and play its steps again with them. Undone steps do not count."""
        last = self.timeline.last
        if not isinstance(last, Sandbox):
            raise InputError("a game keeps its dimensions. Change them in the sandbox, and start a new game.")
        refuse_mesh(changes, Where())
        snapshots = last.rebuilt(with_changes(last.settings, changes))
        self._change_to(Timeline(tuple(snapshots), self.timeline.at), 0)

    def set_seats(self, seats: Any) -> None:
        self.seats = Seats.read(seats, players_of(self.timeline.now))
        self.animate_from, self.autosave.has_work = self.timeline.at, True

    def set_unit(self, unit: Any) -> None:
        self.unit, self.animate_from = read_unit(unit), self.timeline.at

    def set_margins(self, on: Any) -> None:
        self.margins, self.animate_from = values.flag(on, Where(("on",))), self.timeline.at

    def jump(self, index: Any) -> None:
        """Show the snapshot with this index."""
        at = values.whole(index, Where(("to",)), 0, len(self.timeline.snapshots) - 1)
        self._change_to(self.timeline.showing(at), max(0, at - 1))

    def wake_bot(self) -> None:
        """Let the bot play on from an earlier step, or try again."""
        if not self.bot:
            raise InputError("it is not a bot's turn.")
        self._continue_with([])

    def undo(self) -> None:
        """Take back the last change, or if there is none, the last step that a person played."""
        if self.past:
            earlier = self.past.pop()
        else:
            earlier = self._nearest_for_person(range(self.timeline.at - 1, -1, -1), "undo")
            if self.timeline.at == self.timeline.end:
                earlier = earlier.undone_after(earlier.at)
        self.future.append(self.timeline)
        self._return_to(earlier)

    def redo(self) -> None:
        onward = range(self.timeline.at + 1, len(self.timeline.snapshots))
        later = self.future.pop() if self.future else self._nearest_for_person(onward, "redo")
        self.past.append(self.timeline)
        self._return_to(later)

    def save(self) -> None:
        self.notice, self.animate_from = self.autosave.save(self.timeline), self.timeline.at

    def after_change(self, think: bool = True) -> None:
        """Autosave, and start finding the margin or, if `think` is set, the bot's turn."""
        self.version = uuid.uuid4().hex
        self._set_bots_buildings()
        self._autosave(self.timeline)
        wanted = self.timeline.now, self.seats.unsteadiness
        if self.hint and (self.bot or (self.hint.snapshot, self.hint.unsteadiness) != wanted):
            self._drop_hint()
        if self.job:
            self.job.cancel()
        now, self.job, self.margin, self.slack = self.timeline.now, None, None, None
        self.bot_is_thinking = bool(self.bot) and self.timeline.at_end and think
        if isinstance(now, GameSession) and self.bot_is_thinking:
            starts = [game.without_steps() for game in self._starts_for_bot().values()]
            seed = self.rng.getrandbits(32)
            self._run_in_background(
                self._bot_played, bot_turn, starts, self.bot, self.seats.unsteadiness, seed
            )
        elif now.has_margin if isinstance(now, Sandbox) else self.margins:
            self._run_in_background(self._margin_found, margin_of, now.position)
        if isinstance(now, Sandbox) and now.has_just_fallen and not self.hint:
            with suppress(InputError):  # the worker has ended, which the margin's job has said
                self.hint = HintSearch(self.worker, now, self.seats.unsteadiness, self._hint_ended)
        self.on_change()

    def _drop_hint(self) -> None:
        if self.hint:
            self.hint.cancel()
        self.hint = None

    def _hint_ended(self) -> None:
        with self.lock:
            if self.hint:
                self.on_change()

    def _set_bots_buildings(self) -> None:
        while isinstance(now := self.timeline.now, GameSession) and now.setting_up:
            if not (self.bot and self.timeline.at_end):
                return
            self.timeline = self.timeline.continued_with([now.after_random_building(self.rng)])

    def _show_opened(self, found: Opened, seats: Seats) -> None:
        self.timeline, self.animate_from, self.notice = found.timeline, found.timeline.at, found.notice
        self.seats, self.past, self.future, self.session_id = seats, [], [], uuid.uuid4().hex

    def _autosave(self, timeline: Timeline, as_branch: bool = False) -> None:
        keep = self.autosave.keep_branch if as_branch else self.autosave.keep
        try:
            keep(timeline, self.seats.to_json(players_of(timeline.now)))
        except InputError as error:
            self.notice = f"This step is not kept on disk, so save or download your work. {error}"

    def _run_in_background(
        self, on_result: Callable[[Any], None], job: Callable[..., Any], *arguments: Any
    ) -> None:
        """Run `job` on the worker, and pass its result to `on_result` unless the session changes first."""

        def finish(done: Future[Any]) -> None:
            with self.lock:
                if not self.job or done is not self.job.future or done.cancelled():
                    return
                self.job, self.bot_is_thinking = None, False
                try:
                    on_result(done.result())
                except (InputError, SimulationError, RuntimeError) as error:
                    wanted = "move from the bot" if self.bot else "slack" if self.margin else "margin"
                    self.notice = f"No {wanted}: {error}"
                self.on_change()

        try:
            self.job = Job(self.worker, job, *arguments)
        except RuntimeError:
            self.bot_is_thinking = False
            self.notice = "The process for margins and bots has ended. Restart highway play: nothing is lost."
        else:  # on a thread of its own, since the pool's thread must not wait for the lock
            self.job.future.add_done_callback(
                lambda done: threading.Thread(target=finish, args=[done], daemon=True).start()
            )

    def _margin_found(self, margin: dict[str, Any]) -> None:
        """The slack can take longer than the margin, so it is a job of its own that follows."""
        self.margin = margin
        if margin.get("stands", True):
            self._run_in_background(self._slack_found, slack_of, without_fallen(self.timeline.now.position))

    def _slack_found(self, slack: Slack | None) -> None:
        with units(self.unit):
            self.slack = slack_json(slack, ground_word(self.timeline.now.position))

    def _starts_for_bot(self) -> dict[int, GameSession]:
        """The snapshots that a bot may play on from, by index: this one, and that before the new pillars."""
        games = {n: one for n, one in enumerate(self.timeline.snapshots) if isinstance(one, GameSession)}
        at = before = self.timeline.at
        while games[before].state.pillars and not games[at].state.road:
            before -= 1
        return {n: games[n] for n in (at, before)}

    def _bot_played(self, played: tuple[int, list[History]]) -> None:
        choice, histories = played
        starts = list(self._starts_for_bot().items())
        at, start = starts[choice]
        snapshots = start.with_bot_in_title(f"{self.bot} bot").continued(histories)
        timeline = self.timeline.showing(at).continued_with(snapshots)
        if choice:
            self._change_to(timeline, at)
            self.notice = f"The bot found no road for {listed(starts[0][1].state.pillars)}, and built anew."
        else:
            self.animate_from = at if at - self.animate_from > MOST_ANIMATED else self.animate_from
            self.timeline, self.autosave.has_work = timeline, True
        finished = has_ended_turn(start.history, (snapshots or [start])[-1].history)
        self.notice = self.notice if finished else "The bot could not finish its turn."
        self.after_change(think=finished)

    def _bot_at(self, snapshot: Snapshot) -> str | None:
        if not isinstance(snapshot, GameSession) or snapshot.state.is_over:
            return None
        return self.seats.bots.get(snapshot.player)

    def _persons_game(self) -> GameSession:
        """The game that is shown. Raises an error unless it is a person's turn in it."""
        now = self.timeline.now
        if not isinstance(now, GameSession):
            raise InputError("the sandbox has no turns.")
        if self.bot:
            raise IllegalMove("out-of-turn", f"it is the turn of {now.player}, which the bot plays.")
        return now

    def _continue_with(self, snapshots: Iterable[Snapshot]) -> None:
        """Go on from the snapshot that is shown, and say so if that replaces later steps."""
        old = self.timeline
        self._change_to(old.continued_with(snapshots), old.at)
        self.notice = about_replaced_steps(old)

    def _change_to(self, timeline: Timeline, animate_from: int) -> None:
        """Switch to a changed timeline in a way that Undo can take back."""
        old, self.past = self.timeline, [*self.past[-MOST_UNDONE:], self.timeline]
        self.timeline, self.animate_from, self.future, self.notice = timeline, animate_from, [], ""
        self.autosave.has_work |= timeline.snapshots is not old.snapshots
        if old.steps_beyond(timeline) > 1:  # one replaced step is not worth a file
            self._autosave(old, as_branch=True)

    def _nearest_for_person(self, indices: range, verb: str) -> Timeline:
        """Show the first of these snapshots at which a person is to play, or else the last of them."""
        if not indices:
            raise InputError(f"there is nothing to {verb}.")
        return self.timeline.showing(
            next((n for n in indices if not self._bot_at(self.timeline.snapshots[n])), indices[-1])
        )

    def _return_to(self, timeline: Timeline) -> None:
        """Switch timelines for Undo or Redo. Undone steps stay in the autosave until others replace them."""
        old = self.timeline
        if old.includes(timeline):
            timeline = old.showing(timeline.at).undone_after(timeline.end)
        self.timeline, self.animate_from, self.notice = timeline, timeline.at, ""
        if old.steps_beyond(timeline):
            self._autosave(old, as_branch=True)
