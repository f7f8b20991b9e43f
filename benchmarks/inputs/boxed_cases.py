"""Known answers for the boxed edition: roads with round ends, and stacks of discs. See `cases.py`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from scipy.optimize import brentq

import tokyo_highway as th

from . import cases
from .cases import Figure, Limit, Steps, at, atan, either, tilted
from .disc_highways import BOXED, stack

LENGTH, WIDTH, THICKNESS, RADIUS, DISC = 114.0, 10.0, 2.0, 11.0, 10.0
WOOD, CAR, TABLE = 0.4, 0.3, 0.35
SPAN, LAP = 120.0, 7.0
RUN = SPAN - 2 * RADIUS + LAP  # from a ramp's tip to the rim of its higher pillar


def ramp(rise: float, yaw: float, **road: float) -> Steps:
    return [
        {"pillar": "a", "size": DISC, "at": [0, 0], "fixed": True},
        {"pillar": "b", "size": DISC + rise, "at": at(SPAN, yaw), "fixed": True},
        {"road": "r", "size": "long", "on": ["a", "b"], "lap": {"a": LAP}, **road},
    ]


def entrance(yaw: float) -> Steps:
    disc = {"pillar": "a", "size": "grey", "at": [0, 0], "fixed": True}
    return [disc, {"road": "r", "size": "long", "on": "a", "down": yaw, "lap": {"a": LAP}}]


def stack_between_roads(yaw: float) -> Steps:
    steps = stack("top", 8, [0, 0])
    for name, side in (("a", -1), ("b", 1)):
        steps.append({"pillar": name, "size": 7 * DISC, "at": at(side * SPAN, yaw), "fixed": True})
        steps.append({"road": f"r{name}", "size": "long", "on": [name, "top"], "lap": {name: LAP}})
    return steps


def entrance_slope() -> float:
    """In radians. The road reaches from the table to the rim, and on over the lap."""
    return brentq(lambda slope: DISC / math.sin(slope) + LAP / math.cos(slope) - LENGTH, 0.01, 0.5)


def entrance_slips() -> float:
    """The tilt in degrees at which its tip and its underside both use all their friction."""
    slope = entrance_slope()
    sine, cosine = math.sin(slope), math.cos(slope)

    def unbalanced(tilt: float) -> float:
        moment = LENGTH / 2 * math.cos(tilt + slope) - THICKNESS / 2 * math.sin(tilt + slope)
        on_rim = moment / (DISC / sine)
        on_table = math.cos(tilt) - on_rim * (cosine + WOOD * sine)
        return math.sin(tilt) - TABLE * on_table + on_rim * (sine - WOOD * cosine)

    return math.degrees(brentq(unbalanced, 0, 0.7))


def stack_tips(discs: int) -> float:
    """Sideways, with each road's share of its weight on the top."""
    slope = math.atan(DISC / RUN)
    share = LENGTH / 2 * math.cos(slope) / RUN
    roads = 2 * share * ((LENGTH - WIDTH) * WIDTH + math.pi * WIDTH**2 / 4) * THICKNESS
    own, height = discs * math.pi * RADIUS**2 * DISC, discs * DISC
    return atan(RADIUS * (own + roads) / (own * height / 2 + roads * height))


def rest_roll(across: float) -> float:
    """In degrees. Both points of contact travel round, until the line between them is under the centre."""
    slope = math.atan(DISC / RUN)
    share = LENGTH / 2 * math.cos(slope) / RUN

    def offset(roll: float) -> float:
        travelled = ((1 - share) * WIDTH / 2 + share * RADIUS) * math.sin(math.atan2(roll, slope))
        return travelled - share * across - THICKNESS / 2 * roll

    return math.degrees(brentq(offset, 0, slope))


def limits(yaw: float) -> Iterator[Limit]:
    def limit(name: str, truth: float, unit: str, build: Callable[[float], Steps]) -> Limit:
        return Limit(name, f"{yaw:g}", truth, unit, either(0.5), build, BOXED)

    yield limit("Entrance slips toward its low end", entrance_slips(), "°", tilted(entrance(yaw), yaw))

    def steep(slope: float) -> Steps:
        return [*ramp(RUN * math.tan(math.radians(slope)), yaw), {"car": "c", "on": "r"}]

    yield limit("Car slides down a junction's ramp", atan(CAR), "°", steep)

    def beside_the_tip(distance: float) -> Steps:
        (x, y), (dx, dy) = at(45 + (LENGTH - WIDTH) / 2, yaw), at(distance, yaw + 45)
        return [
            {"block": "a", "size": [30, 30, 30], "at": [0, 0], "rotate": yaw, "fixed": True},
            {"pillar": "b", "size": 30, "at": [x + dx, y + dy], "fixed": True},
            {"road": "r", "size": "long", "on": "a", "along": 45},
        ]

    # A square end would stay until its corner left the pillar, at 18.1 mm.
    yield limit("Round end leaves a pillar at its corner", RADIUS + WIDTH / 2, "mm", beside_the_tip)


def figures(yaw: float) -> Iterator[Figure]:
    def angle(name: str, truth: float, steps: Steps, axis: str, skipping: bool) -> Figure:
        def measure() -> float:
            road = cases.run(steps, BOXED, skipping).recording.end.pieces["r"]
            return math.degrees(math.asin(abs(getattr(road.pose, axis)[2])))

        return Figure(name, f"{yaw:g} {skipping}", truth, "°", either(0.1), measure)

    for skipping in (True, False):
        yield angle(
            "Slope of a ramp on its round end", atan(DISC / RUN), ramp(DISC, yaw), "forward", skipping
        )
        yield angle(
            "Slope of an entrance", math.degrees(entrance_slope()), entrance(yaw), "forward", skipping
        )
        yield angle(
            "Roll of a ramp 2 mm off its line", rest_roll(2), ramp(DISC, yaw, across=2), "left", skipping
        )

    def margin() -> float:
        return th.margin(th.Scenario(stack_between_roads(yaw), pieces=BOXED), toward=yaw + 90).tilt

    yield Figure("Margin of eight discs with two roads", f"{yaw:g}", stack_tips(8), "°", either(0.2), margin)
