"""Steps as they are typed, checked and turned into actions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..model import limits
from ..model.actions import Action, Move, Push, Remove, Shake, Tilt, Wait
from ..model.box import KINDS, Box
from ..model.errors import Where, choices, quoted
from . import values
from .placing import Names, read_placement
from .values import Numbers
from .vocabulary import SCENARIO_STEPS


class StepReader:
    """Reads steps in order, and keeps track of the ids that they bring into use."""

    def __init__(self, box: Box, numbers: Numbers, names: Names | None = None) -> None:
        self.box = box
        self.numbers = numbers
        self.names = names or Names()
        self._seconds = {"wait": 0.0, "shake": 0.0}

    def read(self, step: Any, where: Where) -> Move:
        verb = verb_of(step, where, SCENARIO_STEPS)
        return Move(where, self.actions(verb, step, where))

    def actions(self, verb: str, step: Mapping[str, Any], where: Where) -> tuple[Action, ...]:
        def number(key: str, bounds: tuple[float, float], unit: str, default: float = 0.0) -> float:
            return self.numbers.one(step.get(key, default), where.at(key), bounds, unit)

        for kind in KINDS:
            if verb == kind:
                return read_placement(kind, step, where, self.box, self.numbers, self.names)
        if verb == "remove":
            name = self.names.used(step[verb], where.at(verb))
            del self.names.in_use[name]
            return (Remove(name),)
        if verb == "push":
            name = self.names.used(step[verb], where.at(verb))
            if name in self.names.fixed:
                raise where.at(verb).error(f"{name!r} is fixed, so a flick cannot move it.")
            if "speed" not in step:
                raise where.error("a push needs speed = [vx, vy, vz], in mm/s.")
            speed = self.numbers.several(
                step["speed"], where.at("speed"), ("vx", "vy", "vz"), limits.SPEED, "mm/s"
            )
            return (Push(name, speed),)
        if verb == "wait":
            return (Wait(self._spend(verb, number(verb, (0, limits.SECONDS), "s"), limits.SECONDS, where)),)
        toward = number("toward", limits.ANGLE, "degrees")
        if verb == "tilt":
            return (Tilt(number(verb, limits.TILT, "degrees"), toward),)
        seconds = number("seconds", (0, limits.SHAKE_SECONDS), "s", Shake.seconds)
        self._spend(verb, seconds, limits.SHAKE_SECONDS, where)
        return (
            Shake(
                number(verb, limits.SHAKE, "g"), number("hz", limits.HERTZ, "Hz", Shake.hz), seconds, toward
            ),
        )

    def _spend(self, verb: str, seconds: float, most: float, where: Where) -> float:
        self._seconds[verb] += seconds
        if self._seconds[verb] > most:
            raise where.error(
                f"the {verb} steps add up to {self._seconds[verb]:,g} s; the limit is {most:,g} s."
            )
        return seconds


def verb_of(step: Any, where: Where, vocabulary: Mapping[str, tuple[str, ...]]) -> str:
    """What a step does. Every other key in it must belong to that."""
    verbs = [key for key in values.table(step, where) if key in vocabulary]
    if len(verbs) > 1:
        raise where.error(
            f"a step does one thing, but this has {' and '.join(verbs)}. Write them as two steps."
        )
    if not verbs:
        options = {key for keys in vocabulary.values() for key in keys}
        stray = next((key for key in step if key not in options), None)
        if stray is not None:
            raise where.error(f"unknown key {quoted(stray)}. {choices(stray, vocabulary)}")
        raise where.error(f"the step does not say what to do. It needs one of: {', '.join(vocabulary)}.")
    verb = verbs[0]
    for key in step:
        if key != verb and key not in vocabulary[verb]:
            valid = choices(key, vocabulary[verb]) if vocabulary[verb] else "It takes no other key."
            raise where.error(f"{quoted(key)} is not a key of a {verb} step. {valid}")
    return verb
