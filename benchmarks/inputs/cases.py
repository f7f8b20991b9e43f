"""Structures with known answers. The tests hold each to its allowance, and a figure tabulates them.

Every truth is worked out here from the dimensions, with no help from the simulation.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from scipy.optimize import brentq

import tokyo_highway as th
from tokyo_highway.model.actions import Wait
from tokyo_highway.model.space import Y, Z, compose, dot, heading, travel, turn
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.physics.step import Step
from tokyo_highway.physics.world import World

G = 9810.0
Steps = list[dict[str, Any]]
Keys = dict[str, float]

DEFAULT: Keys = {}
SLIM: Keys = {
    "pillar.diameter": 8,
    "pillar.medium": 32,
    "pillar.short": 14,
    "road.width": 12,
    "road.thickness": 2,
    "car.length": 12,
    "car.width": 7,
    "car.height": 5,
    "wood.density": 450,
    "friction.wood": 0.55,
    "friction.car": 0.2,
    "friction.board": 0.45,
}
STOUT: Keys = {
    "pillar.diameter": 18,
    "pillar.short": 25,
    "pillar.medium": 60,
    "pillar.tall": 90,
    "road.width": 24,
    "road.thickness": 6,
    "car.length": 24,
    "car.width": 14,
    "car.height": 10,
    "wood.density": 1200,
    "friction.wood": 0.45,
    "friction.car": 0.36,
    "friction.board": 0.5,
}
SETS = {"default": DEFAULT, "slim": SLIM, "stout": STOUT}


@dataclass(frozen=True)
class Limit:
    """A structure that stands below some value, such as a tilt, and not above it."""

    name: str
    variant: str
    truth: float
    unit: str
    allowed: tuple[float, float]  # the limit that is found must lie this far from the truth, at most
    build: Callable[[float], Steps]
    keys: Keys
    gives: Callable[[th.RunResult], bool] = lambda result: result.verdict != "stands"
    skipping: bool = True

    def holds(self, value: float) -> bool:
        return not self.gives(run(self.build(value), self.keys, self.skipping))

    def measure(self, halvings: int = 6) -> float:
        low, high = (self.truth + 2 * error for error in self.allowed)
        for _ in range(halvings):
            middle = (low + high) / 2
            low, high = (middle, high) if self.holds(middle) else (low, middle)
        return (low + high) / 2


@dataclass(frozen=True)
class Figure:
    """A number that a run must reproduce."""

    name: str
    variant: str
    truth: float
    unit: str
    allowed: tuple[float, float]
    measure: Callable[[], float]


def run(steps: Steps, keys: Keys, skipping: bool = True) -> th.RunResult:
    return th.run(th.Scenario(steps, eliminations=False, pieces=keys), skipping=skipping)


def atan(ratio: float) -> float:
    return math.degrees(math.atan(ratio))


def either(error: float) -> tuple[float, float]:
    return (-error, error)


def at(distance: float, direction: float) -> list[float]:
    return [distance * math.cos(math.radians(direction)), distance * math.sin(math.radians(direction))]


def tilted(steps: Steps, toward: float) -> Callable[[float], Steps]:
    return lambda tilt: [*steps, {"tilt": tilt, "toward": toward}]


def bridge(low: str, high: str, span: float, yaw: float, fixed: bool) -> Steps:
    return [
        {"pillar": "a", "size": low, "at": at(-span / 2, yaw), "fixed": fixed},
        {"pillar": "b", "size": high, "at": at(span / 2, yaw), "fixed": fixed},
        {"road": "r", "size": "long", "on": ["a", "b"]},
    ]


def stack(yaw: float) -> Steps:
    """The first stack of the city."""
    return [
        *bridge("tall", "tall", 120, yaw, fixed=False),
        {"road": "mid", "size": "long", "on": ["medium r -40", "medium r 40"]},
        {"road": "top", "size": "short", "on": ["short mid -30", "short mid 30"]},
        {"car": "car", "on": "top"},
    ]


def tipping(p: th.PieceSet, tiers: list[tuple[str, str]], car: bool = False) -> float:
    """atan(radius / height of the centre of mass), for tiers of two pillars and a road."""
    parts, floor = [], 0.0
    for pillar, road in tiers:
        height, thickness = p[f"pillar.{pillar}"], p["road.thickness"]
        parts.append((2 * math.pi * p["pillar.diameter"] ** 2 / 4 * height, floor + height / 2))
        parts.append((p[f"road.{road}"] * p["road.width"] * thickness, floor + height + thickness / 2))
        floor += height + thickness
    if car:
        block, height = p["car.length"] * p["car.width"] * p["car.height"], p["car.height"]
        parts += [(block * 0.6, floor + 0.3 * height), (block * 0.4 * 2 / 3, floor + 0.8 * height)]
    return atan(p["pillar.diameter"] / 2 * sum(v for v, _ in parts) / sum(v * z for v, z in parts))


STACK_TIERS = [("tall", "long"), ("medium", "long"), ("short", "short")]
IN_HOLES = [{"road": "r", "size": "long", "on": ["short A3", "short A6"]}]


def overhang(yaw: float, length: float, share: float) -> Steps:
    """Six blocks over the edge of a fixed one, the k-th from the top out by 1 / 2k of its length."""
    steps: Steps = [
        {"block": "b7", "size": [length, 30, 40], "at": at(-40, yaw), "rotate": yaw, "fixed": True}
    ]
    for k in range(6, 0, -1):
        out = share / 100 * length / (2 * k)
        steps.append({"block": f"b{k}", "size": [length, 16, 5], "on": f"b{k + 1}", "along": out})
    return steps


def ramp_slips_sideways(p: th.PieceSet, slope: float) -> float:
    """The tilt in degrees at which a road slips off two rims. Its slope is in radians.

    As the table tilts, the road rolls, and its two points of contact travel round the rims until the line
    between them is under its centre. It slips when gravity is at the friction angle to its underside.
    """
    pressing = math.cos(math.atan(p["friction.wood"]))  # gravity's share against the underside

    def tilt_for(roll: float) -> float:
        level, side = math.cos(slope) * math.cos(roll), math.sin(roll)
        return math.acos(pressing / math.hypot(level, side)) - math.atan2(side, level)

    def off_balance(roll: float) -> float:
        tilt = tilt_for(roll)
        sideways = math.sin(tilt) * math.cos(roll) + math.cos(tilt) * math.cos(slope) * math.sin(roll)
        travelled = p["pillar.diameter"] / 2 * math.sin(math.atan(math.tan(roll) / math.sin(slope)))
        return travelled - p["road.thickness"] / 2 * sideways / pressing

    return math.degrees(tilt_for(brentq(off_balance, 0, slope)))


def limits(label: str, direction: float, yaw: float) -> Iterator[Limit]:
    """Each limit for one piece set, with the table tilted toward `direction` and bridges along `yaw`."""
    keys = SETS[label]
    p = th.PieceSet(keys)
    variant = f"{label} {direction:g}/{yaw:g}"
    diameter, wood, half = p["pillar.diameter"], p["friction.wood"], either(0.5)

    def limit(name: str, truth: float, unit: str, allowed: Any, build: Any, **more: Any) -> Limit:
        return Limit(name, variant, truth, unit, allowed, build, keys, **more)

    for size, what in (("tall", "tips"), ("medium", "tips"), ("short", "slides")):
        truth = atan(min(diameter / p[f"pillar.{size}"], p["friction.board"]))
        pillar = [{"pillar": "p", "size": size, "at": [0, 0]}]
        yield limit(f"Free {size} pillar {what}", truth, "°", half, tilted(pillar, direction))
    free = bridge("medium", "medium", 120, yaw, fixed=False)
    yield limit(
        "Free bridge tips sideways", tipping(p, [("medium", "long")]), "°", half, tilted(free, yaw + 90)
    )
    truth = tipping(p, STACK_TIERS, car=True)
    yield limit("City stack tips sideways", truth, "°", either(0.3), tilted(stack(yaw), yaw + 90))
    yield limit("Road slides off pillars in holes", atan(wood), "°", half, tilted(IN_HOLES, direction))
    car, slip = {"car": "c", "on": "r", "rotate": yaw}, atan(p["friction.car"])
    yield limit("Car slides on a loose road", slip, "°", half, tilted([*IN_HOLES, car], direction))
    yield limit("Car slides on the board", slip, "°", half, tilted([{"car": "c", "at": [0, 0]}], direction))
    rider = [*IN_HOLES, {"pillar": "p", "size": "short", "on": "r", "grip": 0.7}]
    yield limit("Pillar slides on a loose road", atan(0.7 * wood), "°", half, tilted(rider, direction))

    upper = {"road": "t", "size": "short", "on": ["short r -36", "short r 22"], "along": -7}
    tiers = [*bridge("short", "short", 85, yaw, fixed=True), upper]
    if label == "default":  # where the upper tier is too squat to tip first
        yield limit("Two tiers slide lengthwise", atan(wood), "°", (-1, 0.5), tilted(tiers, yaw + 10))

    def ramp(slope: float) -> Steps:
        rise = 90 * math.tan(math.radians(slope))
        return bridge("short", f"pillar.short + {rise}", 90, yaw, fixed=True)

    yield limit("Ramp slips off its pillars", atan(wood), "°", half, ramp)

    rim = 20 + diameter / 2
    road = p["road.long"] * p["road.width"] * p["road.thickness"]
    truth = rim + rim * road / (math.pi * diameter**2 / 4 * p["pillar.tall"])
    deck = bridge("medium", "medium", 40, yaw, fixed=True)
    if truth + diameter / 2 < p["road.long"] / 2:
        load = {"pillar": "p", "size": "tall", "on": "r"}
        yield limit(
            "Pillar tips an overhang", truth, "mm", (-2.1, 0.9), lambda x: [*deck, {**load, "along": x}]
        )
    yield limit("Six blocks over an edge", 100, "%", either(2), partial(overhang, yaw, 5 * diameter))

    def perched(x: float) -> Steps:
        block = {"block": "b", "size": [24, 24, 8], "on": "p", "at": at(x, direction), "rotate": yaw}
        return [{"pillar": "p", "size": "medium", "at": [0, 0], "fixed": True}, block]

    yield limit("Block on a pillar's rim", diameter / 2, "mm", half, perched)

    def shaken(peak: float) -> Steps:
        return [{"pillar": "p", "size": "tall", "at": [0, 0]}, {"shake": peak, "hz": 2, "toward": direction}]

    def rocks(result: th.RunResult) -> bool:
        track = result.recording.track("p")
        return max(math.dist(frame.pose.position, track[0].pose.position) for frame in track) > 0.1

    truth = diameter / p["pillar.tall"]
    yield limit("Shaken tall pillar rocks", truth, "g", either(0.1 * truth), shaken, gives=rocks)

    if label == "default":
        truth = ramp_slips_sideways(p, math.atan(20 / 120))
        sideways = tilted(bridge("short", "medium", 120, yaw, fixed=True), yaw + 90)
        yield limit("Ramp slips sideways", truth, "°", either(0.2), sideways)


def odd_limits(count: int, seed: int) -> Iterator[Limit]:
    """The limits in seeded random directions, with each piece set in turn."""
    rng = random.Random(seed)
    for n in range(count):
        label = ("default", "slim", "default", "stout")[n % 4]
        yield from limits(label, round(rng.uniform(0, 360), 1), round(rng.uniform(0, 360), 1))


def extreme_pillars(direction: float) -> Iterator[Limit]:
    for diameter, height in ((4, 60), (30, 120)):
        build = tilted([{"pillar": "p", "size": height, "at": [0, 0]}], direction)
        keys = {"pillar.diameter": float(diameter)}
        name = f"Free {diameter} × {height} mm pillar tips"
        yield Limit(name, f"{direction:g}", atan(diameter / height), "°", either(0.5), build, keys)


# Figures


def drift(steps: Steps, seconds: float, longest: float) -> float:
    """The furthest that any point of a built structure moves while the engine runs for this long.

    The engine's own poses are read, because a recording hides small motions. If only `longest` seconds may
    be simulated, the creep of their second half is taken to go on at the same rate.
    """
    position, simulated = run(steps, DEFAULT).recording.end, min(seconds, longest)
    scene, furthest = Step(position, Wait(seconds), Watcher()).scene, [0.0]
    with World(scene) as world:
        world.wake(position.pieces)
        assert world.awake.keys() == {piece.id for piece in position.pieces.values() if piece.free}
        for lap in range(1, 101):
            while scene.time < position.time + simulated * lap / 100:
                world.run()
            poses = ((position.pieces[name], pose) for name, pose in world.awake.items())
            moved = max(travel(was.pose, pose, was.shape.radius) for was, pose in poses)
            furthest.append(max(furthest[-1], moved))
    return furthest[100] + (furthest[100] - furthest[50]) / (simulated / 2) * (seconds - simulated)


def acceleration(steps: Steps, keys: Keys) -> float:
    """The acceleration of the piece "c", from the times at which it has gone 10 and 50 mm."""
    track = run(steps, keys).recording.track("c")
    gone = [(math.dist(frame.pose.position, track[0].pose.position), frame.time) for frame in track]
    (near, early), (far, late) = (next(point for point in gone if point[0] > mark) for mark in (10, 50))
    return 2 * ((math.sqrt(far) - math.sqrt(near)) / (late - early)) ** 2


def rebound(height: float, keys: Keys, yaw: float) -> float:
    result = run([{"car": "c", "at": [0, 0], "rotate": yaw, "drop": height}], keys)
    rest = result.recording.end.pieces["c"].seat.position[2]
    heights = [frame.pose.position[2] - rest for frame in result.recording.track("c")]
    landing = next(n for n in range(1, len(heights)) if heights[n] > heights[n - 1])
    return max(heights[landing:])


def fall_time(keys: Keys, yaw: float) -> float:
    """In ms, of a road dropped 100 mm across another. One that passes through never lands."""
    result = run([*IN_HOLES, {"road": "x", "size": "long", "on": "r", "rotate": yaw, "drop": 100}], keys)
    track = result.recording.track("x")
    seat = result.recording.end.pieces["x"].seat.position[2]
    if min(frame.pose.position[2] for frame in track) < seat - 1:
        return math.inf
    landing = next(n for n in range(1, len(track)) if track[n].pose.position[2] < seat + 7)
    (t0, z0), (t1, z1) = ((frame.time, frame.pose.position[2]) for frame in track[landing - 1 : landing + 1])
    speed = (z0 - z1) / (t1 - t0)
    return 1000 * (t1 + (z1 - seat) / speed - result.recording.clips[-1].start)


def spins_kept(width: float, height: float, yaw: float) -> list[float]:
    """The percentage of its spin that a rocking block keeps at each of its first five impacts.

    It follows from the heights of its swings.
    """
    slender, radius = math.atan(width / height), math.hypot(width, height) / 2
    lean = 0.6 * slender
    centre = [*at(width / 2 - radius * math.sin(slender - lean), yaw), radius * math.cos(slender - lean)]
    pose = {"position": centre, "xyzw": list(compose(turn(Z, math.radians(yaw)), turn(Y, lean)))}
    track = run([{"block": "b", "size": [width, 30, height], "pose": pose}], DEFAULT).recording.track("b")
    angles = (math.asin(dot(frame.pose.up, heading(yaw))) for frame in track)
    swings = [max(map(abs, swing)) for _, swing in itertools.groupby(angles, key=lambda angle: angle > 0)]
    energies = [math.cos(slender - swing) - math.cos(slender) for swing in swings[:6]]
    assert len(energies) == 6
    return [100 * math.sqrt(after / before) for before, after in itertools.pairwise(energies)]


def flick(piece: dict[str, Any], speed: float, toward: float) -> tuple[float, float]:
    """How far a piece that is flicked across the board goes, and by how many degrees it veers."""
    steps = [{**piece, "at": at(-40, toward)}, {"push": "x", "speed": [*at(speed, toward), 0]}]
    x, y, _ = run(steps, DEFAULT).pieces["x"].position
    x, y = x + at(40, toward)[0], y + at(40, toward)[1]
    return math.hypot(x, y), (math.degrees(math.atan2(y, x)) - toward + 180) % 360 - 180


FLICKED: dict[str, dict[str, Any]] = {
    "disc": {"pillar": "x", "size": 10, "diameter": 22},
    "road": {"road": "x", "size": "long", "rotate": 20},
    "block": {"block": "x", "size": [30, 20, 5]},
    "car": {"car": "x"},
}


def flicks(toward: float) -> Iterator[Figure]:
    for name, piece in FLICKED.items():
        truth = 800**2 / (2 * G * (0.3 if name == "car" else 0.35))
        far, veer = (lambda p=piece, n=n: flick(p, 800, toward)[n] for n in (0, 1))
        yield Figure(
            f"A {name} flicked at 800 mm/s stops", f"{toward:g}", truth, "mm", either(0.02 * truth), far
        )
        yield Figure("A flicked piece veers", f"{name} {toward:g}", 0, "°", either(0.5), veer)


def height_of(name: str, steps: Steps, keys: Keys) -> float:
    """The top of a piece, simulated for a second with no skipping."""
    piece = run([*steps, {"wait": 1}], keys, skipping=False).pieces[name]
    return piece.position[2] + piece.size[2] / 2


def figures(label: str, yaw: float) -> Iterator[Figure]:
    keys = SETS[label]
    p = th.PieceSet(keys)

    def figure(name: str, truth: float, unit: str, error: float, measure: Callable[[], float]) -> Figure:
        return Figure(name, f"{label} {yaw:g}", truth, unit, either(error), measure)

    span, rise = (100, 42) if label == "stout" else (120, 40)
    slope = math.atan(rise / span)
    ramp = bridge("short", f"pillar.short + {rise}", span, yaw, fixed=label != "default")
    yield figure("Slope of a ramp", math.degrees(slope), "°", 0.1, lambda: run(ramp, keys).pieces["r"].tilt)
    truth = G * (math.sin(slope) - p["friction.car"] * math.cos(slope))
    sliding = [*ramp, {"car": "c", "on": "r", "along": 30}]
    yield figure(
        "Car accelerates down it", truth, "mm/s²", 0.03 * truth, partial(acceleration, sliding, keys)
    )
    # A solid cylinder that rolls keeps a third of its energy in its spin.
    truth, (x, y) = 2 / 3 * G * math.sin(math.radians(5)), at(math.sqrt(0.5), yaw)
    lying = {"position": [*at(-60, yaw), p["pillar.diameter"] / 2], "xyzw": [x, y, 0, math.sqrt(0.5)]}
    rolling: Steps = [{"tilt": 5, "toward": yaw}, {"pillar": "c", "size": "medium", "pose": lying}]
    yield figure("Pillar rolls down 5°", truth, "mm/s²", 0.07 * truth, partial(acceleration, rolling, keys))
    if label == "default":  # Housner's rocking block
        kept = 100 * (1 - 1.5 * math.sin(math.atan(10 / 80)) ** 2)

        def worst() -> float:
            return max(spins_kept(10, 80, yaw), key=lambda found: abs(found - kept))

        yield figure("Spin that a rocking block keeps, worst of five impacts", kept, "%", 1, worst)
    truth = p["wood.bounce"] ** 2 * 50
    yield figure("Car rebounds from 50 mm", truth, "mm", 0.25 * truth, partial(rebound, 50, keys, yaw))
    truth = 1000 * math.sqrt(2 * 100 / G)
    yield figure(
        "Road falls 100 mm onto another", truth, "ms", 0.01 * truth, partial(fall_time, keys, 90 + yaw / 9)
    )

    discs: Steps = [{"pillar": "d0", "size": 4, "at": at(50, yaw)}]
    discs += [{"pillar": f"d{n}", "size": 4, "on": f"d{n - 1}"} for n in range(1, 10)]
    yield figure("Height of ten 4 mm discs", 40, "mm", 0.1, partial(height_of, "d9", discs, keys))
    heavy: Steps = [
        {"block": "light", "size": [8, 8, 7], "at": [0, 0], "rotate": yaw, "mass": 0.3},
        {"block": "heavy", "size": [24, 24, 25], "on": "light", "mass": 10},
    ]
    yield figure("Height of 10 g on 0.3 g", 32, "mm", 0.1, partial(height_of, "heavy", heavy, keys))

    # Two cars nose to nose carry a road that is narrow enough to lie between their cabins.
    length = p["car.length"]
    bonnets: Steps = [
        {"car": "c", "at": at(-length / 2 - 0.5, yaw), "rotate": yaw},
        {"car": "d", "at": at(length / 2 + 0.5, yaw), "rotate": yaw + 180},
        {"road": "x", "size": 40, "on": ["c", "d"], "rotate": 90},
    ]
    truth = 0.6 * p["car.height"] + p["road.thickness"]
    narrow = {**keys, "road.width": length / 2}
    yield figure("Height of a road on bonnets", truth, "mm", 0.1, partial(height_of, "x", bonnets, narrow))


def long_figures(yaw: float, longest: float = math.inf) -> Iterator[Figure]:
    """Drift of structures at rest. A percentage is the table's tilt, as a share of the structure's limit."""
    p = th.PieceSet()
    slip = atan(p["friction.car"])
    car = tilted([*IN_HOLES, {"car": "c", "on": "r"}], yaw)
    tower = tilted(stack(yaw), yaw + 90)(0.9 * tipping(p, STACK_TIERS, car=True))
    ramp = [*bridge("short", "medium", 120, yaw, fixed=False), {"car": "c", "on": "r"}]

    def figure(name: str, seconds: float, most: float, steps: Steps) -> Figure:
        name = f"Drift of {name} in {seconds:g} s"
        return Figure(name, f"default {yaw:g}", 0, "mm", (0, most), partial(drift, steps, seconds, longest))

    yield figure("the city", 60, 0.2, [dict(step) for step in th.load("city").steps])
    yield figure("a car at 80%", 60, 0.1, car(0.8 * slip))
    yield figure("a car at 95%", 10, 0.1, car(0.95 * slip))
    yield figure("a stack at 90%", 10, 0.2, tower)
    yield figure("a loaded ramp", 10, 0.2, ramp)
