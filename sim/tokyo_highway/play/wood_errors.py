"""Give the piece of a placement the random flaws of real wood, for `odds` and for games between bots."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..model import limits
from ..model.actions import Place
from ..model.box import Box, Cut
from ..model.frozen import changed
from ..model.position import Position

DRAWS = 10  # standard normal numbers for one piece, whatever its kind and whichever errors are in use
DIGITS = 3  # of a drawn value, so that a saved file holds exactly the wood that was simulated
MOST_TAPER = 0.9  # of a pillar's height, that its two askew ends may take away from one side


def with_wood_errors(
    position: Position, place: Place, tolerance: Mapping[str, float], draws: Sequence[float]
) -> Place:
    """Add errors to the flaws that a placement already has, within the limits of a file.

    `tolerance` holds standard deviations, and `draws` holds `DRAWS` standard normal numbers. Each error has
    numbers of its own, so changing one tolerance leaves the other errors as they were.
    """
    density, bow, twist, diameter, *ends = draws
    changes: dict[str, Any] = {}
    old = position.pieces.get(place.id)
    is_moved = old is not None and old.state not in ("removed", "in-hand")  # a car, which keeps its weight
    if (scatter := tolerance.get("density")) and not place.mass and not is_moved:
        usual = place.density or position.box.density(place.kind)
        error = density * (scatter if scatter > 1 else scatter * usual)
        changes["density"] = _within(usual + error, limits.DENSITY)
    if place.kind == "road":
        if scatter := tolerance.get("bow"):
            changes["bow"] = _within(place.bow + bow * scatter, limits.BOW)
        if scatter := tolerance.get("twist"):
            changes["twist"] = _within(place.twist + twist * scatter, limits.TWIST)
    if place.kind == "pillar":
        width, _, height = place.shape.size
        foot, top = place.foot, place.top
        if scatter := tolerance.get("diameter"):
            width = _diameter(position.box, place, diameter * scatter)
            changes |= {"diameter": width, "shape": changed(place.shape, size=(width, width, height))}
        if scatter := tolerance.get("askew"):
            foot, top = _recut(foot, scatter, *ends[:3]), _recut(top, scatter, *ends[3:])
        if foot or top:
            changes["foot"], changes["top"] = _kept_apart(foot, top, height / width)
    return changed(place, **changes) if changes else place


def _within(value: float, bounds: tuple[float, float]) -> float:
    return min(max(round(value, DIGITS), bounds[0]), bounds[1])


def _diameter(box: Box, pillar: Place, error: float) -> float:
    """A pillar that comes out too thick for its hole is sanded until it fits, so the hole grips it."""
    least, most = limits.DIMENSION
    if pillar.hole and box["board.hole_diameter"]:
        most = box["board.hole_diameter"]
    return _within(pillar.shape.size[0] + error, (least, most))


def _recut(given: Cut | None, scatter: float, size: float, x: float, y: float) -> Cut:
    """Add an error of `size` standard deviations to a cut. It points along (x, y), which is random."""
    askew, toward = given or Cut()
    heading = math.atan2(y, x)
    east = askew * math.cos(math.radians(toward)) + size * scatter * math.cos(heading)
    north = askew * math.sin(math.radians(toward)) + size * scatter * math.sin(heading)
    return Cut(
        _within(math.hypot(east, north), limits.ASKEW), round(math.degrees(math.atan2(north, east)), 1)
    )


def _kept_apart(foot: Cut | None, top: Cut | None, slenderness: float) -> tuple[Cut | None, Cut | None]:
    """Flatten the ends of a very short pillar, if they could otherwise cut through each other."""
    taper = sum(math.tan(math.radians(end.askew)) for end in (foot, top) if end)
    if taper < slenderness:
        return foot, top
    share = MOST_TAPER * slenderness / taper
    foot, top = (end and Cut(round(end.askew * share, DIGITS), end.toward) for end in (foot, top))
    return foot, top
