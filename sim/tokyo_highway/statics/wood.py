"""What wood can bear. Pieces are rigid to the solver, and these checks follow from the forces that it finds.

A road is a beam that bends about its width, by Euler and Bernoulli. A gripping hole is crushed by its pillar.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..geometry.contacts import axes_of
from ..geometry.solids import section_of
from ..model.box import Box
from ..model.frozen import changed
from ..model.position import CLOSE_TILT, Piece
from ..model.space import GRAVITY, Vec, add, cross
from .forces import point_forces
from .island import Island, Load

NEWTONS = GRAVITY * 1e-6  # in a gram of weight
CRUSHING = 0.05  # the stress that crushes wood across its grain, as a share of its bending strength; assumed
NOTICEABLE_SAG = 0.1  # of a road's thickness
STATIONS = 101  # along a road, besides those at which a force acts
TOUCHING = 0.01  # mm


class Bending(NamedTuple):
    """How a road bends under its loads."""

    sag: float  # mm; its greatest deflection from where it would lie if it were rigid
    slope: float  # degrees; the most by which any part of it turns
    stress: float  # MPa

    def matters(self, road: Piece) -> bool:
        """Whether the road bends too much to be taken as rigid."""
        return self.sag > NOTICEABLE_SAG * road.shape.size[2] or self.slope > CLOSE_TILT


def torn_out(island: Island, load: Load) -> str | None:
    """A pillar whose gripping hole cannot bear the moment on it, if there is one."""
    box = island.position.box
    for name in island.members if len(island.members) > len(island.pieces) else ():
        if (pillar := island.position.pieces[name]).mount == "hole":
            body, (diameter, _, height) = island.arrays.bodies[island.arrays.number[name]], pillar.shape.size
            force = add(tuple(body["force"].tolist()), load.down, pillar.mass)
            x, y, _ = add(tuple(body["moment"].tolist()), cross((0.0, 0.0, height / 2), force))
            # Its foot bears as much as a free pillar's. The wall bears the rest, most at its lip and floor.
            wall = CRUSHING * box["wood.strength"] * diameter * box["board.hole_depth"] ** 2 / 6
            if math.hypot(x, y) > max(-force[2], 0.0) * diameter / 2 + wall / NEWTONS:
                return name
    return None


def bending_in(island: Island, down: Vec, all_roads: bool = False) -> dict[str, Bending]:
    """How the free roads of a settled island bend.

    Unless `all_roads` is set, those are left out that would neither break nor sag noticeably under the worst
    arrangement of their loads.
    """
    box, pressed = island.position.box, island.bodies["pressed"].tolist()
    roads = [
        (n, piece)
        for n, piece in enumerate(island.pieces)
        if piece.kind == "road" and piece.upright and (all_roads or _may_matter(box, piece, pressed[n]))
    ]
    if not roads:
        return {}
    points, found = point_forces(island, TOUCHING), {}
    uppers, lowers = island.arrays.numbers[points.contacts].T
    for n, road in roads:
        own, (forward, _, up) = (uppers == n) | (lowers == n), axes_of(road.pose)
        signs = np.where(uppers[own] == n, 1.0, -1.0)
        forces = (points.normals[own] * points.pushes[own, None] + points.frictions[own]) @ up * signs
        sides = points.normals[own] @ up * signs
        weight = road.mass * float(up @ down)
        flip = -1.0 if weight > 0 else 1.0  # for a road that lies upside down
        at = (points.at[own] - island.bodies["centre"][n]) @ forward
        supports = np.where(flip * sides > 0.7, points.contacts[own], -1)
        found[road.id] = _bend(box, road, at, flip * forces * NEWTONS, supports, flip * weight * NEWTONS)
    return found


def _section(road: Piece) -> tuple[float, float]:
    return section_of(changed(road.shape, flaws=None) if road.shape.flaws else road.shape)


def _may_matter(box: Box, road: Piece, pressed: float) -> bool:
    """Half of all that acts on a road presses it down. That does most harm on a see-saw with unequal arms."""
    length, weight = road.shape.size[0], (pressed + road.mass) / 2 * NEWTONS
    area_moment, modulus = _section(road)
    rigidity = box["wood.stiffness"] * area_moment
    sag, slope = weight * length**3 / (12 * rigidity), math.degrees(weight * length**2 / (8 * rigidity))
    stress = weight * length / 4 / modulus
    return Bending(sag, slope, stress).matters(road) or stress > 0.8 * box["wood.strength"]


def _bend(
    box: Box, road: Piece, at: np.ndarray, forces: np.ndarray, supports: np.ndarray, weight: float
) -> Bending:
    """Bend a road under upward `forces` in N, which act `at` these places along it, and under its `weight`.

    `supports` numbers the support that each point lies on, and is -1 under a load. As the road bends, a
    support's force shifts to its edge or spreads along it. So those forces are found anew, as the ones that
    balance with the least bending energy.
    """
    from scipy.optimize import nnls  # here, since it is slow to load and seldom needed

    length, (area_moment, modulus) = road.shape.size[0], _section(road)
    rigidity = box["wood.stiffness"] * area_moment
    x = np.unique(np.concatenate([np.linspace(-length / 2, length / 2, STATIONS), at]).round(6))
    spans, carries = np.gradient(x), supports >= 0

    def moments_of(places: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(x[:, None] - places, 0.0))

    moment = moments_of(at[~carries]) @ forces[~carries] + weight / length * (x + length / 2) ** 2 / 2
    stretches = [at[supports == support] for support in np.unique(supports[carries])]
    places = x[sum(((x > one.min() - 1e-5) & (x < one.max() + 1e-5) for one in stretches), 0 * x) > 0]
    reactions = np.zeros(len(places))
    if len(places):
        sums = np.array([np.ones(len(places)) * length, places]) * 1e3 * math.sqrt(length)
        wanted = (
            np.array([forces[carries].sum() * length, forces[carries] @ at[carries]])
            * 1e3
            * math.sqrt(length)
        )
        roots = np.sqrt(spans)
        matrix = np.vstack([moments_of(places) * roots[:, None], sums])
        reactions = nnls(matrix, np.concatenate([-moment * roots, wanted]), maxiter=50 * len(places))[0]
        moment = moment + moments_of(places) @ reactions

    slope = _integral(moment / rigidity, x)
    line = _integral(slope, x)
    bearing = places[reactions > 1e-6 * reactions.max(initial=0.0)]
    first, last = (bearing.min(), bearing.max()) if len(bearing) else (0.0, 0.0)
    rise = np.interp(last, x, line) - np.interp(first, x, line)
    turned = rise / (last - first) if last > first else np.interp(first, x, slope)
    sag = np.abs(line - np.interp(first, x, line) - turned * (x - first)).max()
    stress = np.abs(moment).max() / modulus
    return Bending(float(sag), math.degrees(np.abs(slope - turned).max()), float(stress))


def _integral(values: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.concatenate([[0.0], np.cumsum((values[1:] + values[:-1]) / 2 * np.diff(x))])
