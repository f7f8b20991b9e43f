"""Where a road passes over the very tip of an entrance or exit, marks cannot tell whether they cross.

Only the cars can. So the marks of both roads are also tried a little apart, and a little further together.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from ...model.frozen import changed
from ...model.space import Vec, Z, cross, scale, sub, unit
from .layout import Heights, Layout

SHIFTS = (0.045, -0.045, 0.09, -0.09)  # of a disc's diameter, by which both roads are shifted apart


def other_layouts(layout: Layout, heights: Heights) -> Iterator[Layout]:
    """The layout with each such pair of roads shifted."""
    for share, (passing, low) in itertools.product(SHIFTS, layout.near_tips(heights)):
        across = unit(cross(Z, sub(*layout.line(passing, *layout.discs_of(passing, heights)))))
        shift = scale(across, share * layout.box.diameter)
        yield _shifted(_shifted(layout, heights, low, shift), heights, passing, scale(shift, -1))


def _shifted(layout: Layout, heights: Heights, n: int, by: Vec) -> Layout:
    """The layout with both marks of one road shifted."""
    road, roads, pillars = layout.roads[n], list(layout.roads), dict(layout.marks.pillars)
    pixels = layout.camera.pixels(np.array(layout.ends(n, *layout.discs_of(n, heights))) + by).tolist()
    for name, pixel in zip((road.start, road.end), map(tuple, pixels), strict=True):
        if name:
            pillars[name] = pillars[name].model_copy(update={"top": pixel})
        else:
            roads[n] = road._replace(mark=road.mark.model_copy(update={"down": pixel}))
    return Layout(changed(layout.marks, pillars=pillars), layout.box, roads, layout.camera, layout.longer)
