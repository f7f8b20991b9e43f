"""The margin and the slack after a turn, and how near a placement that fell came to standing."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...files.piece_sets import piece_set_of
from ...files.records import Record
from ...model.actions import Place
from ...model.errors import InputError, SimulationError
from ...model.frozen import FrozenMap, thaw
from ...model.position import Piece, Position
from ...play.history import History
from ...play.replay import replay
from ...statics.island import islands
from ...statics.slack import slack_of
from ..stability.weakest import tilt_of, weakest

REACH = 5.0  # mm; a placement that was further off than this was not near to standing


class Stability(NamedTuple):
    """The margin and the slack of a structure. By default neither is known."""

    margin: float | None = None  # degrees
    moving: tuple[str, ...] = ()  # the pieces that go at that tilt, from the lowest up
    slack: float | None = None  # mm; None too if no shift matters
    slack_piece: str | None = None


def stability_of(position: Position) -> Stability:
    """The least tilt of the table, and the least shift of one piece, at which anything moves."""
    try:
        failure, _ = weakest(position)
    except SimulationError:
        return Stability()
    mm, piece = (slack.mm, slack.piece) if (slack := slack_of(position)) else (None, None)
    return Stability(tilt_of(failure), failure.weakest if failure else (), mm, piece)


def parts_of(position: Position) -> dict[frozenset[Piece], Position]:
    """Each island as a position of its own, by its pieces. A turn leaves most of them as they were."""
    parts = {}
    for island in islands(position):
        near = (position.pieces[name] for name in island.arrays.names if name in position.pieces)
        pieces = {piece.id: piece for piece in near if not piece.free or piece.id in island.members}
        parts[frozenset(pieces.values())] = replace(position, pieces=FrozenMap(pieces))
    return parts


def weakest_of(parts: Collection[Stability]) -> Stability:
    """The stability of a position, from that of each of its parts."""
    if any(part.margin is None for part in parts):
        return Stability()
    by_tilt = min(parts, key=lambda part: part.margin or 0.0, default=Stability(90.0))
    by_shift = min(parts, key=lambda part: math.inf if part.slack is None else part.slack, default=by_tilt)
    return by_tilt._replace(slack=by_shift.slack, slack_piece=by_shift.slack_piece)


def stability_alone(position: Position, own: Collection[str]) -> Stability:
    """The stability of these pieces with all that carries them, when the other loose pieces are left out."""
    kept = _with_supports(position, own)
    pieces = {name: piece for name, piece in position.pieces.items() if name in kept or not piece.free}
    return stability_of(replace(position, pieces=FrozenMap(pieces))) if own else Stability()


def own_stability(position: Position, own: Collection[str], alone: Stability, whole: Stability) -> Stability:
    """What these pieces risk, from their `stability_alone` and that of the whole position.

    The latter is the answer where these pieces are the first to go in it. It is also a lower bound, for a
    structure that needs one of the other pieces as a counterweight.
    """
    if not own or whole.margin is None:
        return Stability()
    goes_first = _with_supports(position, own).intersection(whole.moving)
    if goes_first or (alone.margin is not None and alone.margin < whole.margin):
        alone = alone._replace(margin=whole.margin, moving=whole.moving)
    if whole.slack_piece in own or (alone.slack is not None and alone.slack < (whole.slack or 0)):
        alone = alone._replace(slack=whole.slack, slack_piece=whole.slack_piece)
    return alone


def _with_supports(position: Position, names: Collection[str]) -> set[str]:
    """These ids, with those of what carries the pieces, down to the ground."""
    found = list(names)
    for name in found:
        found += [
            one for one in position.pieces[name].carriers if one in position.pieces and one not in found
        ]
    return set(found)


def fall_slack(history: History, turn: int) -> float | None:
    """The greatest of the least shifts with which the turn's first fall would not have happened.

    None if nothing fell, if an accident and not a placement was the cause, or if no small shift is found.
    """
    steps = history.steps
    first = next((n for n, step in enumerate(steps) if step.turn == turn and step.observed.fell), None)
    if first is None or not steps[first].typed or not isinstance(steps[first].clips[0].action, Place):
        return None
    record = replace(history, steps=steps[: first + 1], state=steps[first].state).record()
    *earlier, last = thaw(record.turns)
    last["steps"][-1]["expect"] = {"fell": []}
    turns = [*earlier, {"steps": last["steps"], "open": True}]
    try:
        pieces = piece_set_of(history.settings)
        found = replay(Record(turns, rules=record.rules, setup=record.setup, pieces=pieces), fit=REACH)
    except (InputError, SimulationError):
        return None
    return None if found.illegal or found.differs else max((nudge.by for nudge in found.nudges), default=None)
