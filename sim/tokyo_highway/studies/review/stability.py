"""The margin and the slack after a turn: of all that stands, and of the turn's own pieces."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ...model.errors import SimulationError
from ...model.frozen import FrozenMap
from ...model.position import Position
from ...statics.slack import slack_of
from ..stability.weakest import islands_of, tilt_of, weakest


class Stability(NamedTuple):
    """The margin and the slack of a structure. By default neither is known."""

    margin: float | None = None  # degrees
    moving: tuple[str, ...] = ()  # the pieces that go at that tilt, from the lowest up
    slack: float | None = None  # mm; None too if no shift matters
    slack_piece: str | None = None


def stability_of(position: Position) -> Stability:
    """The least tilt of the table, and the least shift of one piece, at which anything moves."""
    try:
        failure, _ = weakest(position, islands_of(position), None, "auto")
    except SimulationError:
        return Stability()
    mm, piece = (slack.mm, slack.piece) if (slack := slack_of(position)) else (None, None)
    return Stability(tilt_of(failure), failure.weakest if failure else (), mm, piece)


def own_stability(position: Position, own: Collection[str], whole: Stability) -> Stability:
    """The stability of these pieces with all that carries them, when the other loose pieces are left out.

    `whole` is that of the position. It is also the answer where these pieces are the first to go in it, and
    it is a lower bound, for a structure that needs one of the other pieces as a counterweight.
    """
    if not own or whole.margin is None:
        return Stability()
    kept = _with_supports(position, own)
    pieces = {name: piece for name, piece in position.pieces.items() if name in kept or not piece.free}
    found = stability_of(replace(position, pieces=FrozenMap(pieces)))
    if kept.intersection(whole.moving) or (found.margin is not None and found.margin < whole.margin):
        found = found._replace(margin=whole.margin, moving=whole.moving)
    if whole.slack_piece in own or (found.slack is not None and found.slack < (whole.slack or 0)):
        found = found._replace(slack=whole.slack, slack_piece=whole.slack_piece)
    return found


def _with_supports(position: Position, names: Collection[str]) -> set[str]:
    """These ids, with those of what carries the pieces, down to the ground."""
    found = list(names)
    for name in found:
        found += [
            one for one in position.pieces[name].carriers if one in position.pieces and one not in found
        ]
    return set(found)
