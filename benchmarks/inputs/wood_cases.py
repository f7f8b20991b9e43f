"""Known answers for real wood: uneven friction, imperfect pieces and loose holes. See `cases.py`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import tokyo_highway as th
from tokyo_highway.physics.tilt_trial import try_tilt

from . import cases
from .cases import IN_HOLES, Figure, G, Keys, Limit, Steps, acceleration, at, atan, bridge, either, tilted

HALF = either(0.5)


def run(steps: Steps, keys: Keys) -> th.RunResult:
    """In PyBullet alone, with no help from statics."""
    return th.run(th.Scenario(steps, eliminations=False), pieces=keys, skipping=False)


class TiltLimit(Limit):
    """A structure is built in the usual way, and then tilted in PyBullet alone."""

    def holds(self, value: float) -> bool:
        *steps, tilt = self.build(value)
        return not try_tilt(cases.run(steps, self.keys).recording.end, value, tilt["toward"])


def tilt_limit(name: str, truth: float, steps: Steps, toward: float, keys: Keys) -> Limit:
    return TiltLimit(name, f"{toward:g}", truth, "°", HALF, tilted(steps, toward), keys)


def ramp(slope: float, yaw: float) -> Steps:
    return bridge("short", f"pillar.short + {90 * math.tan(math.radians(slope))}", 90, yaw, fixed=True)


# Friction

SLIDING: Keys = {"friction.sliding": 0.7}


def friction_limits(toward: float) -> Iterator[Limit]:
    car: Steps = [*IN_HOLES, {"car": "c", "on": "r"}]
    yield tilt_limit("Car with less sliding friction slides", atan(0.3), car, toward, SLIDING)

    def laid(slope: float) -> Steps:
        return [*ramp(slope, toward), {"car": "c", "on": "r", "along": 30}]

    def nudged(slope: float) -> Steps:
        return [*laid(slope), {"push": "c", "speed": [*at(-15, toward), 0]}]

    def runs_off(result: th.RunResult) -> bool:
        return result.pieces["c"].state == "fallen"

    name, variant = "Such a car runs down a ramp", f"{toward:g}"
    yield Limit(name, variant, atan(0.3), "°", HALF, laid, SLIDING, runs_off)
    yield Limit(f"{name} when nudged", variant, atan(0.21), "°", HALF, nudged, SLIDING, runs_off)

    plank = {"block": "b", "size": [80, 80, 4], "at": [0, 0], "fixed": True}
    disc: Steps = [plank, {"pillar": "p", "size": 8, "on": "b"}]
    discs: Steps = [
        {"pillar": "a", "size": 8, "at": [0, 0], "fixed": True},
        {"pillar": "p", "size": 4, "on": "a"},
    ]
    for end_grain in (0.25, 0.6):
        keys, truth = {"friction.end_grain": end_grain}, atan(end_grain)
        yield tilt_limit(f"Road slides off end grain of {end_grain}", truth, IN_HOLES, toward, keys)
        yield tilt_limit(f"Pillar with end grain of {end_grain} slides on a block", truth, disc, toward, keys)
        yield tilt_limit(
            f"Pillar with end grain of {end_grain} slides on another", truth, discs, toward, keys
        )
        name = f"Ramp slips off end grain of {end_grain}"
        yield Limit(name, variant, truth, "°", HALF, partial(ramp, yaw=toward), keys, skipping=False)
    rough: Keys = {"friction.end_grain": 0.6}
    on_board: Steps = [{"pillar": "p", "size": 8, "at": [0, 0]}]
    yield tilt_limit("Pillar with end grain of 0.6 slides on the board", atan(0.35), on_board, toward, rough)
    x, y = at(math.sqrt(0.5), toward + 90)
    lying = {"position": [0, 0, 10], "xyzw": [x, y, 0, math.sqrt(0.5)]}
    on_side: Steps = [plank, {"pillar": "p", "size": "medium", "pose": lying}]
    yield tilt_limit("Pillar with end grain of 0.6 slides on its side", atan(0.4), on_side, toward, rough)


def flick_distance(speed: float, toward: float, keys: Keys) -> float:
    steps: Steps = [{"car": "c", "at": [0, 0]}, {"push": "c", "speed": [*at(speed, toward), 0]}]
    return math.hypot(*run(steps, keys).pieces["c"].position[:2])


def friction_figures(toward: float) -> Iterator[Figure]:
    variant = f"{toward:g}"
    for speed, share in ((200, 0.7), (500, 0.4)):
        truth = speed**2 / (2 * G * 0.3 * share)
        measure = partial(flick_distance, speed, toward, {"friction.sliding": share})
        name = f"Car flicked at {speed} mm/s stops, with sliding friction of {share:.0%}"
        yield Figure(name, variant, truth, "mm", either(0.03 * truth), measure)
    truth = G * (math.sin(math.radians(19)) - 0.21 * math.cos(math.radians(19)))
    steps = [*ramp(19, toward), {"car": "c", "on": "r", "along": 30}]
    name = "Car with less sliding friction accelerates down 19°"
    yield Figure(name, variant, truth, "mm/s²", either(0.03 * truth), partial(acceleration, steps, SLIDING))


# Imperfect pieces


def askew_tipping(height: float, askew: float) -> float:
    """The tilt that tips a 12 mm pillar toward its lean. For the other way, `askew` is negative."""
    angle = math.radians(askew)
    return atan((6 / math.cos(angle) - height / 2 * math.sin(angle)) / (height / 2 * math.cos(angle)))


def imperfect_limits(toward: float) -> Iterator[Limit]:
    def cut(askew: float, turned: float = 0.0) -> dict[str, float]:
        return {"askew": askew, "toward": toward + turned}

    leaning: Steps = [{"pillar": "p", "size": "tall", "at": [0, 0], "foot": cut(2)}]
    name = "Tall pillar on a foot 2° askew tips"
    yield tilt_limit(f"{name} toward its lean", askew_tipping(60, 2), leaning, toward, {})
    yield tilt_limit(f"{name} away from it", askew_tipping(60, -2), leaning, toward + 180, {})

    # The road's centre is over the middle of the tops, and the pillars' are half as far out.
    a, b, road = bridge("medium", "medium", 120, toward + 90, fixed=False)
    p, angle = th.PieceSet(), math.radians(1.5)
    pillars, deck = 2 * math.pi * 36 * 40, p["road.long"] * p["road.width"] * p["road.thickness"]
    height = (pillars * 20 + deck * (40 + p["road.thickness"] / 2)) / (pillars + deck)
    truth = atan((6 / math.cos(angle) - height * math.sin(angle)) / (height * math.cos(angle)))
    steps = [{**a, "foot": cut(1.5)}, {**b, "foot": cut(1.5)}, road]
    yield tilt_limit("Free bridge on feet 1.5° askew tips", truth, steps, toward, {})

    post = {"pillar": "p", "size": "short", "at": [0, 0], "fixed": True, "top": cut(4)}
    steps = [post, {"block": "b", "size": [10, 10, 2], "on": "p"}]
    yield tilt_limit("Block slides off a top 4° askew", atan(0.4) - 4, steps, toward, {})

    def on_road(along: float, piece: dict[str, object], **flaws: float) -> Steps:
        a, b, road = bridge("short", "short", 100, toward, fixed=True)
        return [a, b, {**road, **flaws}, {**piece, "on": "r", "along": along}]

    slope = atan(8 * 2 * 35 / p["road.long"] ** 2)
    steps = on_road(35, {"car": "c"}, bow=2)
    yield tilt_limit("Car slides down a road bowed by 2 mm", atan(0.3) - slope, steps, toward, {})
    steps = on_road(-35, {"pillar": "p", "size": "tall"}, bow=-2)
    yield tilt_limit("Pillar tips on a road that sags by 2 mm", atan(12 / 60) - slope, steps, toward, {})
    twisted = {"road": "r", "size": "long", "at": [0, 0], "rotate": toward, "twist": 8, "fixed": True}
    steps = [twisted, {"pillar": "p", "size": "tall", "on": "r", "along": 50}]
    truth = atan(12 / 60) - 8 * 50 / p["road.long"]
    yield tilt_limit("Pillar tips on a road twisted by 8°", truth, steps, toward - 90, {})


def imperfect_figures(toward: float) -> Iterator[Figure]:
    """A twist leaves a road's centre line straight, so a car runs down it as down a perfect road."""
    a, b, road = ramp(19, toward)
    steps = [a, b, {**road, "twist": 2}, {"car": "c", "on": "r", "along": 30}]
    truth = G * (math.sin(math.radians(19)) - 0.3 * math.cos(math.radians(19)))
    name = "Car accelerates down a twisted ramp"
    yield Figure(name, f"{toward:g}", truth, "mm/s²", either(0.05 * truth), partial(acceleration, steps, {}))


# Loose holes


def lean_in_hole(diameter: float, depth: float, play: float) -> float | None:
    """The least angle with D cos φ + d tan φ = D + c, in degrees, if there is one."""
    for hundredths in range(8_000):
        angle = math.radians(hundredths / 100)
        if diameter * math.cos(angle) + depth * math.tan(angle) >= diameter + play:
            return hundredths / 100
        if diameter * math.sin(angle) > depth:  # its heel is above the board
            break
    return None


def hole_keys(depth: float, play: float) -> Keys:
    return {"board.hole_diameter": 12 + play, "board.hole_depth": depth, "board.thickness": depth + 3}


def tipped_in_hole(toward: float, keys: Keys) -> th.RunResult:
    return cases.run([{"pillar": "p", "size": "tall", "on": "A4"}, {"tilt": 14, "toward": toward}], keys)


def measured_lean(toward: float, keys: Keys) -> float:
    return tipped_in_hole(toward, keys).pieces["p"].tilt


def lean_on_a_foot_that_sticks(depth: float, play: float) -> float | None:
    """The lean at which the pillar of `tipped_in_hole` meets the hole's lip, if its foot then holds.

    After a swing of over a degree it strikes the lip, which knocks its foot back.
    """
    lean, tilt = math.atan(play / 2 / depth), math.radians(14)
    on_lip = (30 * math.sin(tilt + lean) - 6 * math.cos(tilt + lean)) / depth  # in weights
    holds = lean < math.radians(1) and on_lip - math.sin(tilt) < 0.35 * math.cos(tilt)
    return math.degrees(lean) if holds else None


def hole_figures(toward: float) -> Iterator[Figure]:
    for depth, play in ((3, 0.05), (3, 0.2), (6, 0.5), (10, 2)):
        truth = lean_on_a_foot_that_sticks(depth, play) or lean_in_hole(12, depth, play)
        assert truth is not None
        name = f"Pillar leans in a hole {depth} mm deep, with {play} mm of play"
        yield Figure(
            name, f"{toward:g}", truth, "°", HALF, partial(measured_lean, toward, hole_keys(depth, play))
        )


def every_case(toward: float) -> Iterator[Limit | Figure]:
    for kind in (friction_limits, friction_figures, imperfect_limits, imperfect_figures, hole_figures):
        yield from kind(toward)
