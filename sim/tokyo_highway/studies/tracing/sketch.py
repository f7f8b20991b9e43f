"""The model as it lies over the photo, for marks that need not be finished."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...files.marks import Marks
from ...model.errors import InputError
from .camera import Camera, camera_from_sheet
from .heights import QUICK_BEAM, likely_heights
from .highways import joined_roads
from .layout import Heights
from .readings import layout_of

RIM = np.array(
    [(math.cos(angle), math.sin(angle), 0.0) for angle in np.linspace(0, math.tau, 24, endpoint=False)]
)


def sketch(marks: Marks, known: Heights | None = None) -> dict[str, Any]:
    """For each pillar its discs, and their rims from the table up; each road's outline; and any `problem`.

    All is in pixels. A height that is not given or `known` is the likeliest, or 1 for a loose pillar.
    """
    box, camera, problem = marks.settings.resolve()[0], camera_from_sheet(marks), None
    heights = {name: round(pillar.discs or 1) for name, pillar in marks.pillars.items()}
    try:
        layout = layout_of(marks, box, joined_roads(marks))
        camera = layout.camera
        heights |= known or likely_heights(layout, QUICK_BEAM).found[0].heights
    except InputError as error:
        problem = str(error)
    tops = {
        name: _point(camera, pillar.top, heights[name] * box["disc.height"])
        for name, pillar in marks.pillars.items()
    }
    pillars = {
        name: {
            "discs": heights[name],
            "rims": [
                _drawn(camera, top * (1, 1, n / heights[name]) + RIM * box.diameter / 2)
                for n in range(heights[name] + 1)
            ],
        }
        for name, top in tops.items()
    }
    roads = []
    for road in marks.roads:
        start, end = tops[road.on[0]], _point(camera, road.down, 0.0) if road.down else tops[road.on[1]]
        way = (end - start) / max(float(np.linalg.norm(end - start)), 1e-9)
        along, left = way * box["road.long"] / 2, np.cross((0, 0, 1), way) * box["road.width"] / 2
        middle = (end - along if road.down else (start + end) / 2) + np.array((0, 0, box["road.thickness"]))
        roads.append(
            _drawn(camera, middle + np.array([along + left, left - along, -along - left, along - left]))
        )
    return {"pillars": pillars, "roads": roads, "problem": problem}


def _point(camera: Camera, pixel: tuple[float, float], height: float) -> np.ndarray:
    return np.append(camera.spots(pixel, height), height)


def _drawn(camera: Camera, points: np.ndarray) -> list[list[float]]:
    """Nothing is drawn of what is marked above the horizon."""
    return [] if np.isnan(points).any() else list(camera.pixels(points).round(1).tolist())
