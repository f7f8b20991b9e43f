"""Tries many roads from a player's open ends, as seen from above. It is compiled.

Every road that is found is legal with room to spare. A few legal ones are missed: those with less room, and
turns so sharp that the road would have to be shifted sideways.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from ...geometry import from_above
from ...geometry.compiled import Row, entry, inner
from ...geometry.from_above import Block, Line
from ...model.space import Vec
from . import scoring
from .short_form import CLEARANCE, LEAST_LAP, SHIFT_STEP, SIDE_STEPS

LAPS = (0.24, 0.4)  # the least and the most of a disc's diameter that a centred road's end is meant to cover
MARGIN = 1.3  # mm that a move leaves around its pieces; a little more than `MoveFinder` requires
GRIP = 0.8  # the share of the friction that a slope may use, if a road or a car is to stay on it
GLANCES = 3  # directions that are looked along for each aimed road that is tried
PLAIN_SHARE = 0.6  # of the aimed roads, that go to a grey pillar if one would score
GOLDEN_ANGLE = 137.5  # degrees; it spreads any number of directions evenly

# The columns of the arrays. A block and a road that was found both begin with the nine numbers of a `Block`.
X, Y, DISCS = range(3)  # of a pillar
SEAT, OVER, UNDER, START, END, BLOCK_COLUMNS = range(9, 15)  # an obstacle has -1 for a seat or a pillar
PILLAR, HEIGHT, JUNCTION = range(3)  # of a choice: the open end, and the new pillar; no discs mean an exit
CHOICE, TO_X, TO_Y, HOLDS, CROSSED = range(9, 14)  # `TO_X` of an exit is its direction
FOUND_COLUMNS = CROSSED + 8  # each road that it scores against, counted from 1, and negative for "under"

# The road's length, width and thickness; a disc's radius and height; a car's friction; the set's scale; and
# how far the table drops for each mm along x and along y.
Sizes = tuple[float, float, float, float, float, float, float, float, float]
Numbers = Any  # compiled code has a plain tuple for a `Block` or a `Line`

_headroom, _distance_to_block = inner(from_above.headroom), inner(Block.distance_to)
_height_above, _distance_to_line = inner(Line.height_above), inner(Line.distance_to)
_line: Callable[[Numbers, float], Numbers] = inner(Block.line_ends)
_scoring_side = inner(scoring.scoring_side)


def pillar_spot(sizes: Sizes, start: Vec, direction: float, discs: float, lap: float) -> tuple[float, float]:
    """Where a pillar stands a road's length from `start`, in whole mm unless discs are small.

    `start` is a pillar's x, y and discs, and `lap` is the share of each top that the road covers.
    """
    length, _, _, radius, disc_height = sizes[:5]
    rise = (discs - start[DISCS]) * disc_height
    span = math.sqrt(max(length**2 - rise**2, 0.0)) + 2 * radius * (1 - 2 * lap)
    angle, steps = math.radians(direction), 1 if radius >= 5 else 10
    x, y = start[X] + span * math.cos(angle), start[Y] + span * math.sin(angle)
    return round(x * steps) / steps, round(y * steps) / steps


_pillar_spot = inner(pillar_spot)


@inner
def _block(row: Row) -> Numbers:
    return (row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])


@inner
def _shares_top(own: Numbers, blocks: np.ndarray, pillar: int, width: float, scale: float) -> bool:
    """Whether a road with this spine keeps its clearance from the other roads on a pillar."""
    for n in range(len(blocks)):
        if blocks[n, START] == pillar or blocks[n, END] == pillar:
            other = _line(_block(blocks[n]), width / 2)
            apart = min(_distance_to_line(own, other[0]), _distance_to_line(own, other[1]))
            apart = min(apart, _distance_to_line(other, own[0]), _distance_to_line(other, own[1]))
            if apart - width < CLEARANCE * scale or _height_above(own, other) is not None:
                return False
    return True


@inner
def _lay_road(
    sizes: Sizes, pillars: np.ndarray, blocks: np.ndarray, pillar: int, far: Vec, road: Row
) -> bool:
    """Write down the road to a pillar with this x, y and discs, on the seat that `short_form.py` gives it.

    Says whether that pillar and the road are clear of all else.
    """
    length, width, thickness, radius, disc_height, _, scale, _, _ = sizes
    x, y, discs = pillars[pillar, X], pillars[pillar, Y], pillars[pillar, DISCS]
    span = max(math.hypot(far[X] - x, far[Y] - y), 1e-9)
    dx, dy = (far[X] - x) / span, (far[Y] - y) / span
    for n in range(len(pillars)):
        px, py = pillars[n, X] - x, pillars[n, Y] - y
        along, aside = px * dx + py * dy, abs(px * dy - py * dx)
        if 0 < along < span + radius and aside < radius + width / 2 + MARGIN:
            return False
        if far[DISCS] and math.hypot(along - span, aside) < 2 * radius + MARGIN:
            return False
    rise = (far[DISCS] - discs) * disc_height
    run = length * math.cos(math.atan2(abs(rise), max(span - 4 * radius / 3, 1.0)))
    lap = (run - span) / 2 + radius
    if not min(LEAST_LAP * scale, radius / 3) <= lap <= radius:
        return False
    sideways = 2 * SIDE_STEPS[1] * 2 * radius - 1e-6  # from here on, a shift to the side is preferred
    shift, most = 0.0, max(0.0, min(lap - LEAST_LAP * scale, 2 * radius - lap - scale, sideways))
    while True:
        out = radius - lap + shift + width / 2
        if _shares_top(
            ((x + out * dx, y + out * dy, 0.0), (far[X], far[Y], 0.0)), blocks, pillar, width, scale
        ):
            break
        shift += SHIFT_STEP * scale
        if shift > most:
            return False
    # It rests with its lower tip on one top, and lies over the rim of the other.
    slope = rise / max(run - lap - math.copysign(shift, rise), 1.0)
    level = 1 / math.hypot(1.0, slope)
    middle, half, half_height = span / 2 + shift * level, length * level / 2, thickness / level / 2
    z = min(far[DISCS], discs) * disc_height + abs(slope) * half + half_height
    own: Numbers = (x + middle * dx, y + middle * dy, z, dx, dy, slope, half, width / 2, half_height)
    for n in range(len(blocks)):
        if blocks[n, START] != pillar and blocks[n, END] != pillar:
            other = _block(blocks[n])
            if _headroom(own, other, MARGIN) < MARGIN:
                return False
            if far[DISCS] and _distance_to_block(other, far[X], far[Y]) < radius + MARGIN:
                return False
    for column in range(9):
        road[column] = own[column]
    return True


@inner
def _is_target(blocks: np.ndarray, n: int, seat: int) -> bool:
    return bool(blocks[n, SEAT] != seat and (blocks[n, OVER] or blocks[n, UNDER]))


@inner
def _try_road(
    sizes: Sizes, pillars: np.ndarray, blocks: np.ndarray, seat: int, choice: Row, direction: float, road: Row
) -> bool:
    """Write down the road in this direction, and what it crosses. Says whether it is legal."""
    length, _, _, radius, disc_height, friction, _, drop_x, drop_y = sizes
    pillar, discs = choice[PILLAR], float(choice[HEIGHT])
    start = (pillars[pillar, X], pillars[pillar, Y], pillars[pillar, DISCS])
    if discs:
        x, y = _pillar_spot(sizes, start, direction, discs, LAPS[0] + (LAPS[1] - LAPS[0]) * random.random())
        road[TO_X], road[TO_Y] = x, y
    else:
        road[TO_X] = round(direction) % 360
        span = math.sqrt(max(length**2 - disc_height**2, 1.0)) + 2 * radius / 3
        angle = math.radians(road[TO_X])
        x, y = start[X] + span * math.cos(angle), start[Y] + span * math.sin(angle)
    if not _lay_road(sizes, pillars, blocks, pillar, (x, y, discs), road):
        return False
    slope = math.hypot(road[5] * road[3] - drop_x, road[5] * road[4] - drop_y)  # against gravity
    road[HOLDS] = slope < friction * (1.0 if abs(discs - start[DISCS]) <= 1 else GRIP)
    line, column = _line(_block(road), 0.0), CROSSED
    for n in range(len(blocks)):
        if _is_target(blocks, n, seat) and column < FOUND_COLUMNS:
            height = _height_above(line, _line(_block(blocks[n]), 0.0))
            if height is not None:
                road[column] = (n + 1) * _scoring_side(height, blocks[n, OVER] > 0, blocks[n, UNDER] > 0)
                column += road[column] != 0
    for empty in range(column, FOUND_COLUMNS):
        road[empty] = 0.0
    return True


@inner
def _aim(sizes: Sizes, start: Row, target: Row, choices: np.ndarray, pillar: int) -> tuple[int, float]:
    """A random choice with which a road to a random point of the target would score, or -1; and its way."""
    length, _, thickness, radius, disc_height, friction = sizes[:6]
    x, y, z, dx, dy, slope, half, _, _ = _block(target)
    x, y = x - start[X], y - start[Y]
    nearest, aside = -(x * dx + y * dy), x * dy - y * dx
    within = math.sqrt(max((length - radius) ** 2 - aside**2, 0.0))
    low, high = max(radius - half, nearest - within), min(half - radius, nearest + within)
    along = low + (high - low) * random.random()
    x, y = x + along * dx, y + along * dy
    away, above = math.hypot(x, y), start[DISCS] * disc_height + thickness / 2 - z - slope * along
    most = max(1.0, GRIP * friction * (length - radius) / disc_height)
    chosen, best, plain_first = -1, 0.0, random.random() < PLAIN_SHARE
    for n in range(len(choices) if radius < away < length - radius else 0):
        climb = choices[n, HEIGHT] - start[DISCS]
        height = above + climb * disc_height * away / length
        if choices[n, PILLAR] == pillar and choices[n, HEIGHT] and abs(climb) <= most:
            is_clear, draw = abs(height) > thickness + MARGIN, random.random()
            draw += plain_first and not choices[n, JUNCTION]
            if is_clear and _scoring_side(height, target[OVER] > 0, target[UNDER] > 0) and draw > best:
                chosen, best = n, draw
    return chosen, math.degrees(math.atan2(y, x))


@entry(
    (0.0,) * 9, np.zeros((0, 3)), np.zeros((0, 0)), 0, np.zeros((0, 3), np.int64), True, 0, np.zeros((0, 0))
)
def try_roads(
    sizes: Sizes, pillars: np.ndarray, blocks: np.ndarray, seat: int, choices: np.ndarray, aimed: bool,
    seed: int, found: np.ndarray,
) -> int:  # fmt: skip
    """Try a road for each row of `found`, write down the legal ones there, and give their number.

    They are `aimed` at the roads within reach that would score, or else spread evenly round each end.
    """
    random.seed(seed)  # that of compiled code, which is its own
    count, tries, first = 0, len(found) * (len(choices) > 0), 360 * random.random()
    # The aims take turns, from a random one on. Each is the first choice of an end, with a block.
    aims, glances = len(choices) * len(blocks), GLANCES * tries
    turn = last_glance = int(first * 1e6)
    while tries and glances and (not aimed or turn - last_glance <= aims):
        turn += 1
        choice, direction = (
            turn % len(choices),
            first + GOLDEN_ANGLE * (turn // len(choices) + 3 * (turn % len(choices))),
        )
        if aimed:
            target, pillar = turn // len(choices) % len(blocks), choices[choice, PILLAR]
            if (choice and choices[choice - 1, PILLAR] == pillar) or not _is_target(blocks, target, seat):
                continue
            if _distance_to_block(_block(blocks[target]), pillars[pillar, X], pillars[pillar, Y]) > sizes[0]:
                continue
            glances, last_glance = glances - 1, turn
            choice, direction = _aim(sizes, pillars[pillar], blocks[target], choices, pillar)
            if choice < 0:
                continue
        tries -= 1
        found[count, CHOICE] = choice
        count += _try_road(sizes, pillars, blocks, seat, choices[choice], direction, found[count])
    return count
