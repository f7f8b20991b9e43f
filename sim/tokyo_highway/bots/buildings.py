"""Place the boxed edition's buildings at random, for players who do not want to choose their spots."""

from __future__ import annotations

import math
import random
from typing import Any

from ..geometry.from_above import Line
from ..model.box import Box
from ..model.game_setup import Options
from ..model.space import add, heading
from ..rules.setups import usual_entrances

WIDENING = 1.01  # of the circle in which spots are drawn, after each one that is taken


def random_buildings(rules: Options, box: Box, rng: random.Random) -> list[dict[str, Any]]:
    """The `buildings` of a `[setup]` table: `box.buildings` legal spots near the usual entrances.

    Each leaves room for a pillar between itself and all else, so that no player is walled in.
    """
    if box.has_board:
        return []
    length, size = box["road.long"], box.building_size
    corner = math.hypot(*size[:2]) / 2
    gap = max(box.diameter, box["road.width"], box["car.width"], box["car.length"])
    starts = [((*at, 0.0), toward) for at, toward in usual_entrances(rules["players"], box).values()]
    entrances = [Line(start, add(start, heading(toward), length + gap)) for start, toward in starts]
    radius = math.hypot(*starts[0][0]) + length
    spots: list[tuple[int, int]] = []
    while len(spots) < box["box.buildings"]:
        x, y, _ = add((0.0, 0.0, 0.0), heading(rng.uniform(0, 360)), radius * math.sqrt(rng.random()))
        spot = (round(x), round(y))
        if all(line.distance_to(spot) > corner + 1.5 * gap for line in entrances) and all(
            math.dist(spot, other) > 2 * corner + gap for other in spots
        ):
            spots.append(spot)
        else:
            radius *= WIDENING
    return [{"at": list(map(box.typed, spot)), "rotate": rng.randrange(0, 90, 5)} for spot in spots]
