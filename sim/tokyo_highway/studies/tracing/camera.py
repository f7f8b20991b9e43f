"""The camera that took a photo: found from a sheet of paper, and refined with known lengths.

It is a pinhole camera with square pixels, whose axis meets the middle of the picture.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from ...files.marks import Marks, Pixel

# These are assumed. Each error is a standard deviation.
TAP_ERROR = 0.0006  # of the picture's longer side
USUAL_FOCAL = 26.0  # mm as on 35 mm film: a phone's main camera
FOCAL_ERROR, UNKNOWN_FOCAL_ERROR = 0.04, 0.4  # as shares of the focal length
WORST_CORNER = 0.03  # of the sheet's diagonal in the picture, by which a corner may miss its mark
LEAST_TURN = 0.1  # the sine of the turn at a corner, below which three corners lie in a line


class Camera(NamedTuple):
    """It takes a point p of the table to `turn @ p + shift`: right, down and ahead, in mm."""

    turn: np.ndarray
    shift: np.ndarray
    focal: float  # in pixels
    centre: np.ndarray

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where points are in the picture."""
        own = points @ self.turn.T + self.shift
        return np.asarray(self.centre + self.focal * own[..., :2] / own[..., 2:])

    def spots(self, pixels: np.ndarray | Pixel, heights: np.ndarray | float) -> np.ndarray:
        """The x and y of what is seen at these pixels, and lies this high. They are NaN above the horizon."""
        across = (np.asarray(pixels) - self.centre) / self.focal
        rays, eye = np.insert(across, 2, 1.0, axis=-1) @ self.turn, -self.shift @ self.turn
        reach = (np.asarray(heights) - eye[2]) / rays[..., 2]
        return np.asarray(eye[:2] + rays[..., :2] * np.where(reach > 0, reach, np.nan)[..., None])


def camera_from_sheet(marks: Marks) -> Camera:
    """Raises `InputError` if no camera shows the sheet with these corners."""
    where, corners = marks.where.at("sheet"), np.array(marks.sheet.corners)
    sides = np.roll(corners, -1, axis=0) - corners
    before = np.roll(sides, 1, axis=0)
    sines = (before[:, 1] * sides[:, 0] - before[:, 0] * sides[:, 1]) / (
        np.hypot(*before.T) * np.hypot(*sides.T) + 1e-9
    )
    order = "Mark them anticlockwise as the photo shows them, beginning along a long side."
    if (np.abs(sines) < LEAST_TURN).any():
        raise where.error(
            "three of its corners lie in a line, or two on one spot. Mark the sheet's four corners."
        )
    if (sines < 0).any():
        raise where.error(f"its corners go {'clockwise' if (sines < 0).all() else 'criss-cross'}. {order}")
    length, width = marks.sheet.size
    (camera, miss), (_, swapped) = _fitted(marks, (length, width)), _fitted(marks, (width, length))
    if swapped + 10 < miss:
        raise where.error(f"its first side is a short one. {order}")
    if np.abs(camera.pixels(sheet_corners(marks.sheet.size)) - corners).max() > WORST_CORNER * math.dist(
        *corners[::2]
    ):
        raise where.error(
            f"no camera shows a flat sheet of {length:g} × {width:g} mm with these corners. "
            "Check them, the sheet's size and `focal`. The photo must not be cropped."
        )
    return camera


def refined(
    marks: Marks, camera: Camera, misses: Callable[[Camera, float], np.ndarray]
) -> tuple[Camera, float]:
    """The camera that best fits both the sheet and some other known lengths.

    `misses` gives their errors in standard deviations. It takes one more unknown, which is returned too.
    """
    found = least_squares(
        lambda x: np.concatenate(
            [_sheet_misses(marks, marks.sheet.size, one := _moved(camera, x)), misses(one, x[7])]
        ),
        np.zeros(8),
        x_scale="jac",
        loss="huber",
        f_scale=2.5,
    )
    return _moved(camera, found.x), float(found.x[7])


def sheet_corners(size: tuple[float, float]) -> np.ndarray:
    return np.array([(0, 0, 0), (size[0], 0, 0), (*size, 0), (0, size[1], 0)], float)


def typed_focal(marks: Marks) -> float:
    """In pixels. Makers go by the film's diagonal or by its longer side, so this lies between the two."""
    return (marks.focal or USUAL_FOCAL) * math.sqrt(
        math.hypot(*marks.size) / math.hypot(36, 24) * max(marks.size) / 36
    )


def _fitted(marks: Marks, size: tuple[float, float]) -> tuple[Camera, float]:
    """The best camera for a sheet of this size, and half the sum of its squared misses."""
    focal, centre = typed_focal(marks), np.array(marks.size) / 2
    rows = []
    for (x, y, _), (u, v) in zip(sheet_corners(size), (marks.sheet.corners - centre) / focal, strict=True):
        rows += [(x, y, 1, 0, 0, 0, -u * x, -u * y, u), (0, 0, 0, x, y, 1, -v * x, -v * y, v)]
    system = np.array(rows)
    along, across, origin = np.append(np.linalg.solve(system[:, :8], system[:, 8]), 1).reshape(3, 3).T
    turn = Rotation.align_vectors([one / np.linalg.norm(one) for one in (along, across)], np.eye(3)[:2])[0]
    start = Camera(
        turn.as_matrix(), origin / math.sqrt(np.linalg.norm(np.cross(along, across))), focal, centre
    )
    found = least_squares(lambda x: _sheet_misses(marks, size, _moved(start, x)), np.zeros(7), x_scale="jac")
    return _moved(start, found.x), float(found.cost)


def _moved(camera: Camera, change: np.ndarray) -> Camera:
    """The camera after a turn, a shift, and a change in the logarithm of its focal length."""
    turn = Rotation.from_rotvec(change[:3]).as_matrix() @ camera.turn
    return Camera(
        turn, camera.shift + change[3:6], camera.focal * math.exp(np.clip(change[6], -3, 3)), camera.centre
    )


def _sheet_misses(marks: Marks, size: tuple[float, float], camera: Camera) -> np.ndarray:
    """The errors of the corners and of the focal length, in standard deviations."""
    corners = (camera.pixels(sheet_corners(size)) - marks.sheet.corners).ravel() / (
        TAP_ERROR * max(marks.size)
    )
    lens = math.log(camera.focal / typed_focal(marks)) / (FOCAL_ERROR if marks.focal else UNKNOWN_FOCAL_ERROR)
    return np.append(corners, lens)
