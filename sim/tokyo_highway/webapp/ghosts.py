"""The preview of a step, which the page draws as a translucent ghost."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from ..geometry.seats import seated, without_against
from ..lengths import shown_length
from ..model.actions import Place, Push, Remove
from ..model.errors import IllegalMove, InputError, Where
from ..model.game import Brush, GameAction, GameState, Knock, Score
from ..model.position import Piece
from ..model.recording import Clip
from ..model.space import degrees_between, scale
from ..model.watcher import Watcher
from ..physics.step import hold_in_place
from ..play.history import History
from ..rules.judging import IdInUse, Outcome, judge_step
from ..rules.positions import missing_pieces
from ..statics.mechanism import mechanism_of
from ..statics.verdict import after_change
from ..views.playback_json import ghost_json
from ..views.text import flaw_words, listed, sentence
from . import buildings
from .game_session import GameSession
from .placement_rooms import room_summary, room_warnings, rooms_of
from .pointing import FLICK
from .timeline import Snapshot


class Ghost:
    """Where a step's pieces would be released, what they strike or score, and which rule they break.

    Nothing is simulated. A note warns if statics finds that the pieces would give way, but a ghost without
    a note is no promise that they stand.
    """

    def __init__(self, snapshot: Snapshot, step: Any) -> None:
        self.position = self._before = snapshot.position
        self._clips: list[Clip] = []
        self.pieces: list[Piece] = []
        self.strikes: list[str] = []
        self.scores: list[Score] | None = None  # for a road of the boxed edition
        self.wins = False
        self.notes: list[str] = []
        self.broken: IllegalMove | None = None
        self.falls_first = False  # whether the road would fall before `broken` could be judged
        self.problem: str | None = None
        self.actions: tuple[GameAction, ...] = ()
        self._released: list[str] = []  # the ids of the pieces that are set down gently
        self._going: set[str] = set()  # those of the pieces that statics finds to give way
        self._broken_at_rest = False
        try:
            if isinstance(snapshot, GameSession) and snapshot.setting_up:
                self._set_building(snapshot.history, step)
            elif isinstance(snapshot, GameSession):
                self._judge(snapshot.history, step)
            else:
                self.actions = snapshot.read(step).actions
                for place in self._places():
                    self._set_down(place, snapshot.watcher)
            if not self.broken or self._broken_at_rest:
                self._check_balance()
                self.falls_first = self._broken_at_rest and self._released[-1] in self._going
        except IllegalMove as refusal:
            self.broken = refusal
        except InputError as error:
            self.problem = str(error)

    def to_dict(self) -> dict[str, Any]:
        """The ghost as the page reads it. Its `kind` is `refused`, `strike`, `note`, `score` or `plain`."""
        said = [f"It strikes {listed(self.strikes)}."] * bool(self.strikes) + self.notes
        kind = "strike" if self.strikes else "note" if said else "score" if self.scores else "plain"
        said = self._score_words() + said
        if self.broken and self.falls_first:
            said.append(f"If it stayed, it would be refused: {self.broken.message}")
        elif self.broken:
            said = [sentence(self.broken.message)]
            if self.broken.rule.startswith(("unused-", "road-")) and self.position.box.has_board:
                said.append("Slide it, take the other road, or undo a pillar.")
        refused = self.problem or (self.broken and not self.falls_first)
        rooms = {} if refused else rooms_of(self._before, self._clips, self.position)
        tight = room_warnings(self.position.box, rooms)
        return {
            "kind": "refused" if refused else kind,
            "text": sentence(self.problem) if self.problem else " ".join(said),
            "about": " ".join([self._about({} if tight else rooms), *tight]).strip(),
            "tight": bool(tight),
            "rule": self.broken and self.broken.rule,
            "strikes": self.strikes,
            "scores": [] if refused else [score.to_dict() for score in self.scores or ()],
            "pieces": [ghost_json(piece) for piece in self.pieces],
            "targets": [name for action in self.actions for name in _targets(action)],
            "arrow": next((self._arrow(a) for a in self.actions if isinstance(a, Push)), None),
        }

    def _score_words(self) -> list[str]:
        if not self.scores:
            return [] if self.scores is None else ["It scores no car."]
        cars = f"{len(self.scores)} car{'s' * (len(self.scores) > 1)}"
        ways = [f"{score.way} {score.crossed}" if score.crossed else "an exit" for score in self.scores]
        return [f"It scores {cars}{', and wins' * self.wins}: {listed(ways)}."]

    def _about(self, rooms: dict[str, float]) -> str:
        """What is hard to see about the piece: its hole, its play in that, its flaws and its room."""
        if not self.pieces:
            return ""
        piece = next((piece for piece in self.pieces if piece.kind == "road"), self.pieces[-1])
        said = [f"in hole {piece.hole}"] if piece.hole else []
        if piece.hole and (play := self.position.box.play_in_hole(piece.shape)) > 0:
            said.append(f"loose by {shown_length(play, 2)}")
        said += flaw_words(piece) + [room_summary(rooms)] * bool(rooms)
        return f"{piece.id}: {', '.join(said)}." if said else ""

    def _places(self) -> list[Place]:
        return [action for action in self.actions if isinstance(action, Place)]

    def _judge(self, history: History, step: Any) -> None:
        """Let the rules judge the step, with each piece held where it would be released."""
        ruleset = history.ruleset
        self.actions = tuple(map(self._resolved, history.read(step, Where()).actions))

        def hold(state: GameState, action: GameAction, _following: GameAction | None) -> Outcome:
            if isinstance(action, Place):
                self._set_down(action, ruleset.watcher(state, action))
                state = replace(state, position=self.position)
                if action.kind == "pillar" and (why := ruleset.dead_end(state)):
                    self.notes.append(why)
            return Outcome(state)

        state, self.broken = judge_step(ruleset, history.state, self.actions, hold, perform_illegal=True)
        if self.broken and self._released:
            owned = [replace(a, owner=state.player) if isinstance(a, Place) else a for a in self.actions]
            before = isinstance(self.broken, IdInUse) or list(ruleset.check_before(history.state, owned))
            self._broken_at_rest = not before and not history.state.is_over
        if not self.broken and state.setup.traits.scores_cars and state.road != history.state.road:
            self.scores = [score for score in state.scores if score.road == state.road]
            while car := ruleset.implied_step(state):  # as End turn would place them
                actions = replace(history, state=state).read(car, Where()).actions
                self.actions += actions
                state, broken = judge_step(ruleset, state, actions, hold)
                if broken:
                    break
            if lost := sum(score.road == state.road and not score.car for score in state.scores):
                self.notes.append(f"The road has no room for {lost} of them.")
            self.wins = state.is_over

    def _set_building(self, history: History, step: Any) -> None:
        setup = buildings.setup_with(history, step)
        self.pieces.append(seated(self.position, setup.set_up[-1]))
        buildings.check_spot(history, setup)

    def _resolved(self, action: GameAction) -> GameAction:
        """The action with `against` worked out once, since that is the slowest part of finding a seat."""
        if isinstance(action, Place) and not missing_pieces(self.position, action):
            return without_against(self.position, action)
        return action

    def _set_down(self, place: Place, watcher: Watcher) -> None:
        """Add a piece where it would be released, and note the cars that it eliminates."""
        if place.approach or place.drop:  # what it meets on its way is up to the simulation
            self.pieces.append(seated(self.position, place))
            return
        self.position, clip = hold_in_place(self.position, place, watcher)
        self._clips.append(clip)
        self.pieces.append(clip.shown[0])
        self._released.append(place.id)
        self.notes += [f"{note.replace('came to lie', 'would lie')}." for note in clip.notes]
        for event in (event for event in clip.events if event.kind == "eliminated"):
            if event.piece == place.id:
                why = "its road touches" if event.reason == "road-in-contact" else "it touches"
                self.notes.append(f"{place.id} would be eliminated: {why} {event.by}.")
            else:
                self.strikes.append(event.piece)

    def _check_balance(self) -> None:
        """Add a note if statics shows that something moves after this step."""
        released = [self.position.pieces[name] for name in self._released]
        outcome = after_change(self.position, self._released)
        if not outcome or outcome.rests:
            return
        going, _, slides = mechanism_of(outcome) if outcome.kind == "moves" else ((), (), False)
        self._going |= {piece.id for piece in going}
        if too_steep := next(filter(None, map(self._too_steep, released)), None):
            self.notes.append(too_steep)
        elif going:
            names = listed(sorted(piece.id for piece in going))
            self.notes.append(f"{names} would {'give way' if slides else 'tip'}.")
        elif leaning := [piece.id for piece in released if _leans_in_its_hole(piece)]:
            self.notes.append(f"{listed(leaning)} would lean in its hole, and may fall out.")

    def _too_steep(self, piece: Piece) -> str | None:
        """A sentence that says so, if a road or a car slopes too much for friction to hold it."""
        place = next(place for place in self._places() if place.id == piece.id)
        supports = (self.position.pieces[name] for name in place.on if name in self.position.pieces)
        keys = ["friction.end_grain" if under.kind == "pillar" else "friction.wood" for under in supports]
        keys = ["friction.car"] if piece.kind == "car" else keys or ["friction.wood"]
        friction = max(self.position.box[key] for key in keys) * piece.grip
        slope = degrees_between(piece.pose.up, scale(self.position.down, -1))
        most = math.degrees(math.atan(friction))
        if piece.kind in ("road", "car") and slope > most:
            return f"It slopes by {slope:.0f}°, and a {piece.kind} slips from about {most:.0f}°."
        return None

    def _arrow(self, push: Push) -> list[list[float]]:
        """The start and the end of the arrow that shows a flick."""
        start = self.position.pieces[push.id].pose.position if push.id in self.position.pieces else (0, 0, 0)
        return [list(start), [mm + speed / FLICK for mm, speed in zip(start, push.speed, strict=True)]]


def _leans_in_its_hole(pillar: Piece) -> bool:
    """Whether a loose pillar's foot is so askew that its centre lies beyond the rim of that foot."""
    if not (pillar.hole and pillar.free and pillar.shape.flaws):
        return False
    (diameter, _, height), askew = pillar.shape.size, math.radians(pillar.shape.flaws.foot.askew)
    return height * math.sin(askew) > diameter / math.cos(askew)


def _targets(action: GameAction) -> tuple[str, ...]:
    """The ids of the standing pieces that an action is aimed at."""
    if isinstance(action, Knock):
        return action.ids
    return (action.id,) if isinstance(action, Push | Brush | Remove) else ()
