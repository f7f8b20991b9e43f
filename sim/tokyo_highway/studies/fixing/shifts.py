"""Finds the smallest shift of one piece that solves a problem.

A shift is a complex number: so many mm along the first of the step's two directions, and so many along the
second. The search finds one that stands, climbs to the wanted margin, and then draws back toward no shift.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...files.formulas import has_unit
from ...files.scenarios import resolve_scenario
from ...geometry.seats import seated
from ...model.actions import Place
from ...model.frozen import changed, freeze, thaw
from ...model.results.fix import Change, Steps
from ...rules.positions import with_pieces
from .problem import FALLS, Mended, Problem

FINEST = 0.1  # mm, to which a shift is rounded
FIRST_DISTANCES = (0.5, 1.0, 2.0, 3.0)  # mm
GAIN = 0.03  # degrees; a smaller gain in margin is noise
MOST_CLIMBS = 30
PAST_A_CLOSE_CALL = (0.0, 0.1, 0.2, 0.3, 0.5, 0.8, 1.3)  # mm that are added in turn, until `run` is sure


def smallest_shift(problem: Problem, piece: str, longest: float) -> Mended | None:
    """The least shift of a piece that solves the problem, if one is found within `longest` mm."""
    search = _ShiftSearch(problem, piece)
    if not search.axes:
        return None
    problem.begin_piece()
    shift, score = search.first_standing(longest) if problem.build.failure else (0j, problem.margin)
    if score == FALLS or not (enough := search.climbed(shift, score)):
        return None
    shift = search.drawn_back(enough)
    for more in PAST_A_CLOSE_CALL:
        steps = search.steps_with(shift * (1 + more / abs(shift)))
        if found := problem.confirmed(steps):
            return Mended(search.change(steps), steps, *found)
    return None


class _ShiftSearch:
    def __init__(self, problem: Problem, piece: str) -> None:
        self.problem = problem
        self.index, self.place = problem.placements[piece]
        self.is_own_step = self.place is problem.plan.moves[self.index].actions[-1]
        self.is_on_ground = bool(
            self.place.pose or (self.place.at and not self.place.on and not self.place.lean)
        )
        self.axes: tuple[complex, ...] = (1, 1j)
        if self.place.hole:
            self.axes = ()
        elif self.place.against or self.place.lean:
            self.axes = (1j,)
        elif not self.is_own_step and not self.is_on_ground:  # the short form has no `across`
            self.axes = (1,)

    def steps_with(self, shift: complex) -> Steps:
        steps, shift = self.problem.steps, _rounded(shift)
        edit = _shifted_step if self.is_own_step else self._shifted_support
        step = freeze(edit(thaw(steps[self.index]), self.place, shift / self.problem.plan.box.scale))
        return (*steps[: self.index], step, *steps[self.index + 1 :])

    def _shifted_support(self, step: dict[str, Any], pillar: Place, shift: complex) -> dict[str, Any]:
        """The step with a new spot for a pillar that it sets in the short form."""
        carried = self.problem.plan.moves[self.index].actions[-1]
        assert isinstance(carried, Place)
        items, n = step["on"] if isinstance(step["on"], list) else [step["on"]], carried.on.index(pillar.id)
        name, equals, _ = items[n].rpartition("=")
        x, y, height = map(
            self.problem.plan.box.typed, (*(pillar.at or (pillar.along, 0.0)), pillar.shape.size[2])
        )
        spot = f"{x + shift.real:g} {y + shift.imag:g}" if pillar.at else f"{pillar.on[0]} {x + shift.real:g}"
        items[n] = f"{name}{equals} {pillar.size or f'{height:g}'} {spot}".strip()
        return {**step, "on": items if isinstance(step["on"], list) else items[0]}

    def first_standing(self, longest: float) -> tuple[complex, float]:
        """The nearest shift that stands, along a few rays, and its score."""
        rays, stride = dict(self._rays()), self.problem.plan.box.diameter / 3
        furthest = min(longest, max(rays.values()))
        further = (stride * n for n in range(1, math.ceil(furthest / stride) + 1))
        for distance in sorted({*FIRST_DISTANCES, *further}):
            for way in (way for way, reach in rays.items() if distance <= reach + stride):
                if (score := self.problem.score(self.steps_with(way * distance))) > FALLS:
                    return way * distance, score
        return 0j, FALLS

    def _rays(self) -> Iterator[tuple[complex, float]]:
        """Each direction to try, and how far it can make sense to go."""
        place, pieces = self.place, self.problem.build.position.pieces
        if self.is_on_ground:
            reach = max(pieces[name].shape.size[0] for name in self.problem.suspects) / 2
            yield from ((cmath.rect(1, n * math.pi / 4), reach) for n in range(8))
            return
        offset = complex(0.0 if place.lap else place.along, place.across)
        if len(self.axes) == 2 and offset.real and offset.imag:
            yield -offset / abs(offset), abs(offset)
        for axis in self.axes:
            size = max(
                pieces[name].shape.size[axis == 1j] for name in (place.id, *place.on) if name in pieces
            )
            yield from ((way, size / 2 - (offset / way).real) for way in (axis, -axis))

    def climbed(self, shift: complex, score: float) -> complex | None:
        """A shift near this one that has the wanted margin, by steps that grow while they gain."""
        ways = [way for axis in self.axes for way in (axis, -axis)]
        ways.sort(key=lambda way: -(shift / way).real)
        stride = self.problem.plan.box.diameter / 6
        for _ in range(MOST_CLIMBS):
            if score >= self.problem.enough or stride < 2 * FINEST:
                break
            for way in ways:
                found = self.problem.score(self.steps_with(shift + stride * way), score + GAIN)
                if found > score + GAIN or found >= self.problem.enough:
                    shift, score, stride = shift + stride * way, found, 2 * stride
                    ways.sort(key=lambda other: other != way)
                    break
            else:
                stride /= 3
        return shift if score >= self.problem.enough else None

    def drawn_back(self, shift: complex) -> complex:
        """The shortest shift that is still enough: along its own line, along one axis, or turned a little."""
        shift = self._halved_toward_zero(shift)
        for part in (complex(shift.real), 1j * shift.imag) if shift.real and shift.imag else ():
            if abs(part) < abs(shift) and self.problem.is_enough(self.steps_with(part)):
                shift = self._halved_toward_zero(part)
        for degrees in (25, -25, 10, -10) if self.is_on_ground else ():
            turned = shift * cmath.rect(1 - FINEST / abs(shift), math.radians(degrees))
            if _rounded(turned) and self.problem.is_enough(self.steps_with(turned)):
                shift = self._halved_toward_zero(turned)
        return shift

    def _halved_toward_zero(self, enough: complex) -> complex:
        too_little, enough = 0j, _rounded(enough)
        while (middle := _rounded((too_little + enough) / 2)) not in (too_little, enough):
            if self.problem.is_enough(self.steps_with(middle)):
                enough = middle
            else:
                too_little = middle
        return enough

    def change(self, steps: Steps) -> Change:
        """How far the piece's seat has moved, in the board's axes."""
        problem, seats = self.problem, []
        for plan in (
            problem.plan,
            resolve_scenario(changed(problem.scenario, steps=steps), problem.settings),
        ):
            position = problem.before(self.index)
            for place in (one for one in plan.moves[self.index].actions if isinstance(one, Place)):
                position = with_pieces(position, seated(position, place))
            seats.append(complex(*position.pieces[self.place.id].pose.position[:2]))
        mm, angle = cmath.polar(seats[1] - seats[0])
        return Change("shift", self.place.id, self.index + 1, round(mm, 2), round(math.degrees(angle)) % 360)


def _rounded(shift: complex) -> complex:
    return complex(*(round(round(part / FINEST) * FINEST, 6) for part in (shift.real, shift.imag)))


def _shifted_step(step: dict[str, Any], place: Place, shift: complex) -> dict[str, Any]:
    """A step whose own piece is shifted, by the keys that it already uses where it can be."""
    if place.pose or (place.at and not place.needs):
        spot = step["pose"]["position"] if place.pose else step["at"]
        spot[:2] = _plus(spot[0], shift.real), _plus(spot[1], shift.imag)
        return step
    laps: Mapping[str, Any] = step.get("lap", {})
    step |= {"lap": {name: _plus(lap, shift.real) for name, lap in laps.items()}} if laps else {}
    for key, mm in (("along", 0.0 if laps else shift.real), ("across", shift.imag)):
        step |= {key: _plus(step.get(key, 0), mm)} if mm else {}
    return step


def _plus(typed: float | str, mm: float) -> float | str:
    """A typed length with so much added. A formula stays one."""
    if isinstance(typed, str):
        return f"{typed} {'+' if mm > 0 else '-'} {abs(mm):g}{' mm' * has_unit(typed)}" if mm else typed
    total = round(typed + mm, 6)
    return int(total) if total == int(total) else total
