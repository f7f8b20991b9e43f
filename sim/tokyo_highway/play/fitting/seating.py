"""Where the pieces of one step and their supports would lie if typed positions were shifted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...geometry.seats import seated
from ...model.actions import Place
from ...model.errors import InputError
from ...model.position import Piece, Position
from ...model.space import ZERO, Vec, add, dot, length, sub, unit
from ...rules.needs import Need
from ...rules.positions import missing_pieces, with_pieces
from .least_shifts import Condition
from .typed_positions import Key, Shift, TypedPosition

PROBE = 0.25  # mm by which a position is shifted, to measure how the pieces follow
SPARE = 0.03  # mm added to every need, for rounding and for what is not linear


class Placed(NamedTuple):
    """The placement that put a piece where it is, and its typed position if it has one."""

    place: Place
    typed: TypedPosition | None


class Seating:
    """The position with a step's pieces on their seats, and how it depends on the typed positions."""

    def __init__(
        self,
        before: Position,
        step: Sequence[Placed],
        earlier: Mapping[str, Placed],
        shifts: Mapping[Key, Shift],
    ) -> None:
        self.position, self.shifts = before, shifts
        self.placed = dict(earlier)
        self.new: list[Piece] = []
        for placed in step:
            if missing_pieces(self.position, placed.place):
                break
            piece = seated(self.position, placed.place).changed(carriers=placed.place.on)
            self.position, self.placed[piece.id] = with_pieces(self.position, piece), placed
            self.new.append(piece)
        self._seats: dict[tuple[str, tuple[tuple[Key, Shift], ...]], Piece] = {}

    def positions_under(
        self, name: str | None, seen: frozenset[str] = frozenset()
    ) -> Iterator[TypedPosition]:
        """The typed positions on which a piece's seat depends: its own, and those of its supports."""
        if name and name not in seen and (placed := self.placed.get(name)):
            yield from [placed.typed] if placed.typed else []
            for support in placed.place.needs:
                yield from self.positions_under(support, seen | {name})

    def seat(self, name: str, changes: Mapping[Key, Shift]) -> Piece:
        """A piece on its seat, after further shifts. Raises `InputError` if it can then find none."""
        own = {typed.key: changes[typed.key] for typed in self.positions_under(name) if typed.key in changes}
        key = (name, tuple(own.items()))
        if key not in self._seats:
            self._seats[key] = piece = self.position.pieces[name]  # which also ends a circle of reused ids
            if placed := self.placed.get(name):
                place, typed = placed
                supports = [self.seat(one, own) for one in place.needs]
                place = typed.moved(place, own[typed.key]) if typed and typed.key in own else place
                pose = seated(with_pieces(self.position, *supports), place).pose
                self._seats[key] = piece.changed(pose=pose, seat=pose)
        return self._seats[key]

    def after(self, shifts: Mapping[Key, Shift]) -> Position:
        """The position with these shifts in place of the present ones."""
        changes: dict[Key, Shift] = {}
        for key in {*shifts, *self.shifts}:
            (a, b), (c, d) = (some.get(key, (0.0, 0.0)) for some in (shifts, self.shifts))
            changes |= {key: (a - c, b - d)} if (a, b) != (c, d) else {}
        present = (piece.id for piece in self.position.pieces.values() if piece.present)
        moving = (
            name for name in present if any(typed.key in changes for typed in self.positions_under(name))
        )
        return with_pieces(self.position, *(self.seat(name, changes) for name in moving))

    def motion(self, name: str | None, at: Vec, key: Key, axis: int) -> Vec:
        """How far a point of a piece moves for each mm by which a typed position is shifted along an axis."""
        if name is None or all(typed.key != key for typed in self.positions_under(name)):
            return ZERO
        try:
            was, now = (
                self.seat(name, probe).pose for probe in ({}, {key: (0.0, PROBE) if axis else (PROBE, 0.0)})
            )
        except InputError:
            return ZERO
        return add(ZERO, sub(now.to_board(was.to_own(at)), at), 1 / PROBE)

    def condition(self, need: Need) -> Condition:
        """The need as a linear condition on the shifts."""
        direction, least = unit(need.shift), length(need.shift) + SPARE
        rates: dict[Key, Shift] = {}
        for typed in (*self.positions_under(need.piece), *self.positions_under(need.other)):
            key = typed.key
            a, b = (
                dot(direction, sub(*(self.motion(name, need.at, key, axis) for name in need[:2])))
                if axis in typed.axes
                else 0.0
                for axis in (0, 1)
            )
            if key not in rates and max(abs(a), abs(b)) > 0.01:
                rates[key] = (a, b)
                x, y = self.shifts.get(key, (0.0, 0.0))
                least += a * x + b * y
        return Condition(rates, least)
