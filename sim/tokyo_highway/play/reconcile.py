"""Compare a record's `expect` with the simulation, and make the simulation follow the record if asked to."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from dataclasses import replace

from ..lengths import shown_length
from ..model.actions import Rearrange
from ..model.game import GameState, Observed
from ..model.position import MOVED, Piece
from ..model.recording import Aid
from ..model.space import Pose, travel
from .game_step import SimulatedStep
from .pinning import is_pinned, pinned, without_needless_pins

SAME = 0.001  # mm; a saved pose is rounded


class TurnExpectations:
    """Tracks what a turn's `expect` lists that no step's own `expect` does, and that has not happened yet."""

    def __init__(self, turn: Observed | None, steps: Iterable[Observed | None]) -> None:
        self.turn = turn or Observed()
        stated = [step for step in steps if step]
        self._listed_by_steps = {name for s in stated for name in (*(s.fell or ()), *(s.eliminated or ()))}
        self.happened: set[str] = set()

    def copy(self) -> TurnExpectations:
        return copy.deepcopy(self)

    def adopt(self, other: TurnExpectations) -> None:
        """Take over what a copy has noted as having happened."""
        self.happened = other.happened

    def note(self, step: SimulatedStep) -> None:
        """Note the falls and eliminations of a step as having happened."""
        seen = step.observed()
        self.happened |= {*(seen.fell or ()), *(seen.eliminated or ())}

    def pending(self) -> Observed:
        """The falls and eliminations that the turn expects, and that have not happened yet."""

        def due(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
            return names and tuple(
                name for name in names if name not in self._listed_by_steps | self.happened
            )

        return Observed(due(self.turn.fell), due(self.turn.eliminated), self.turn.slid)

    def explanations(self, state: GameState, placed: str | None) -> list[tuple[Observed, bool]]:
        """Expected falls and eliminations that might make a refused step legal, with the fewest first.

        Each comes with True if it would have happened before the step, and False if during it.
        """
        due, pieces = self.pending(), state.position.pieces
        listed = self.turn.fell or ()
        standing = [name for name in (*(due.fell or ()), state.road) if name in listed and name in pieces]
        fell = tuple(name for name in dict.fromkeys(standing) if name and pieces[name].upright)
        cars = tuple(name for name in due.eliminated or () if pieces[name].upright)
        found = [(Observed(fell), True)] if fell else []
        found += [(Observed(fell, cars), True)] if cars else []
        return found + ([(Observed((placed,)), False)] if placed and placed in listed else [])

    def allowed(self, step: Observed | None, again: bool) -> Observed:
        """What may happen in a step: its own list, or else the turn's.

        With `again`, a listed piece that has fallen and been rebuilt may fall once more.
        """
        step, turn = step or Observed(), self.pending()
        fell = self.turn.fell if again else turn.fell
        return Observed(
            fell if step.fell is None else step.fell,
            turn.eliminated if step.eliminated is None else step.eliminated,
            turn.slid if step.slid is None else step.slid,
        )


class RecordComparison:
    """Compares one step with the record, which says what `must` happen in it and all that `may`.

    The differences are collected as sentences. With `follow`, the step is also changed to match the record.
    """

    def __init__(self, must: Observed | None, may: Observed, *, follow: bool, poses_fit: bool) -> None:
        self.must = must or Observed()
        self.may = may
        self.follow = follow
        self.poses_fit = poses_fit  # they do not when the dimensions have been changed
        self.differences: list[str] = []

    def __call__(self, step: SimulatedStep, last: bool) -> None:
        if not self.follow:
            if last:
                self.differences = [*self._unexpected(step).values(), *self._missing(step).values()]
            return
        self._undo_unexpected(step)
        if last and (missing := self._missing(step)):
            self.differences += missing.values()
            self._force_missing(step, list(missing))
            self._undo_unexpected(step)
        if last and self.poses_fit:
            self._set_poses(step)

    def _unexpected(self, step: SimulatedStep) -> dict[str, str]:
        """A sentence for each piece that fell, slid or was eliminated although the record rules that out."""
        seen, may = step.observed(), self.may
        found: dict[str, str] = {}
        for event in (event for clip in step.clips for event in clip.events):
            name = event.piece
            if event.kind == "eliminated" and may.eliminated is not None and name not in may.eliminated:
                by = f" by {event.by}" if event.by else ""
                found[name] = f"{name} was eliminated ({event.reason}{by}), but the record keeps it"
            elif event.kind == "fell" and name in (seen.fell or ()) and may.fell is not None:
                if name not in (*may.fell, *(may.eliminated or ())):
                    found[name] = (
                        f"{name} fell ({shown_length(_furthest_shift(step, name))}), "
                        f"but the record has it standing"
                    )
            elif event.kind == "slid" and name in (seen.slid or ()) and may.slid is not None:
                going = (*(may.fell or ()), *(may.eliminated or ()))
                if name not in (*may.slid, *going):
                    found[name] = (
                        f"{name} slid {shown_length(_furthest_shift(step, name))}, "
                        f"but the record has it still"
                    )
        return found

    def _missing(self, step: SimulatedStep) -> dict[str, str]:
        """A sentence for each piece that did not do what the record says that it did."""
        seen, must = step.observed(), self.must
        found: dict[str, str] = {}
        for name in must.fell or ():
            if name not in (*(seen.fell or ()), *(seen.eliminated or ())):
                found[name] = f"the record has {name} falling, but {_what_happened(step, name)}"
        for name in must.eliminated or ():
            if name not in (seen.eliminated or ()):
                found[name] = f"the record has {name} eliminated, but {_what_happened(step, name)}"
        for name, pose in (must.slid or {}).items():
            piece = step.pieces.get(name)
            if pose and piece and piece.upright and self.poses_fit:
                apart = math.dist(pose.position, piece.pose.position)
                if apart > MOVED:
                    found[name] = f"{name} came to lie {shown_length(apart)} from where the record has it"
        return found

    def _undo_unexpected(self, step: SimulatedStep) -> None:
        """Put back the pieces that should have stayed, and put back what they disturbed."""
        if unexpected := self._unexpected(step):
            self.differences += unexpected.values()
            listed = {*(self.may.slid or ()), *(self.may.fell or ()), *(self.may.eliminated or ())}
            changes = {name: step.initial[name] for name in step.observed().slid or () if name not in listed}
            if not listed.intersection(step.pieces_that("fell")):  # what went back only because of that fall
                changes |= {name: step.initial[name] for name in step.pieces_that("returned")}
            changes |= {name: pinned(step.initial[name]) for name in unexpected}
            _drop_events(step, changes)
            restored = _drop_restoring(step, changes)
            _put_back(step, list(changes.values()))
            _show_in_last_clip(step, restored)

    def _force_missing(self, step: SimulatedStep, names: list[str]) -> None:
        """Knock down or eliminate those of these pieces that the record has falling or eliminated."""
        pieces, must = step.pieces, self.must
        names = [name for name in names if name in pieces and pieces[name].state != "eliminated"]
        gone = [name for name in names if name in (must.eliminated or ())]
        fell = tuple(n for n in names if n in (must.fell or ()) and n not in gone and pieces[n].upright)
        if fell or gone:
            step.knock_down(fell, dict.fromkeys(gone, (None, "recorded")), "recorded")
            step.clear_fallen()

    def _set_poses(self, step: SimulatedStep) -> None:
        """Where the record lists all that moved, the position becomes exactly the recorded one."""
        poses: dict[str, Pose | None] = dict(self.must.slid or {})
        if self.may.slid is not None:
            falling = {*(self.may.fell or ()), *(self.may.eliminated or ())}
            unlisted = (n for n in step.observed().slid or () if n not in self.may.slid and n not in falling)
            poses |= {name: step.initial[name].pose for name in unlisted}
        changes: list[Piece] = []
        for name, pose in poses.items():
            piece = step.pieces.get(name)
            if pose and piece and piece.upright and travel(pose, piece.pose, piece.shape.radius) > SAME:
                slid = math.dist(pose.position, piece.seat.position) > MOVED
                changes.append(replace(pinned(piece), pose=pose, state="slid" if slid else "standing"))
        if changes:
            _put_back(step, changes)


def _put_back(step: SimulatedStep, changes: list[Piece]) -> None:
    """Put pieces where the record has them, and report those that only stay there with a pin."""
    action = Rearrange(tuple(changes), "put-back", settle=False)
    changes = without_needless_pins(step.state.position, changes, step.ruleset.watcher(step.state, action))
    step.simulate(replace(action, pieces=tuple(changes)))
    aids = tuple(
        Aid(piece.id, "held", f"{piece.id} is held where the record has it, until something disturbs it")
        for piece in changes
        if is_pinned(piece)
    )
    step.clips[-1] = replace(step.clips[-1], aids=aids)


def _drop_events(step: SimulatedStep, names: Iterable[str]) -> None:
    """Drop the events that the record has overruled."""
    overruled = set(names)
    step.clips = [
        replace(c, events=tuple(e for e in c.events if e.piece not in overruled)) for c in step.clips
    ]


def _drop_restoring(step: SimulatedStep, names: Iterable[str]) -> set[str]:
    """Take these pieces out of the clips in which the rules set pieces up again, and return those that were.

    If no fall is left in the step, the rules set up nothing, so the pieces that were only nudged go too.
    """
    overruled, any_fall = set(names), bool(step.pieces_that("fell"))
    dropped: set[str] = set()
    for n, clip in enumerate(step.clips):
        if isinstance(clip.action, Rearrange) and clip.action.why == "cleared":
            dropped |= {piece.id for piece in clip.shown if piece.id in overruled or not any_fall}
            step.clips[n] = replace(clip, shown=tuple(p for p in clip.shown if p.id not in dropped))
    return dropped


def _show_in_last_clip(step: SimulatedStep, names: set[str]) -> None:
    """Make the last clip carry these pieces to where they now stand, unless it already does."""
    last = step.clips[-1]
    missing = names - {piece.id for piece in last.shown}
    added = (piece for name, piece in step.pieces.items() if name in missing and piece.present)
    step.clips[-1] = replace(last, shown=(*last.shown, *added))


def _furthest_shift(step: SimulatedStep, name: str) -> float:
    """The furthest that a piece got from where it started, in mm."""
    start = step.initial[name].pose.position
    frames = (frame for clip in step.clips for frame in clip.tracks.get(name, ()))
    return max((math.dist(frame.pose.position, start) for frame in frames), default=0.0)


def _what_happened(step: SimulatedStep, name: str) -> str:
    """Words for what a piece did instead of what the record expects."""
    piece = step.pieces.get(name)
    if piece is None or not piece.upright:
        return "it only fell" if name in step.pieces_that("fell") else "it is not on the board"
    return f"it stands, {shown_length(math.dist(piece.pose.position, piece.seat.position))} from its seat"
