"""The forces that hold an island at rest, for each point, each contact and each joint."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..geometry.force_totals import ForceTotals
from ..model.forces import ContactForce
from ..model.results.stability import JointForce, JointLoad
from ..model.space import GRAVITY, Vec, add, scale
from .island import Island

NO_LOAD = 1e-6  # of the lightest piece's weight


class PointForces(NamedTuple):
    """The points that bear a load, in the board's axes. Forces act on a contact's upper piece, in grams."""

    contacts: np.ndarray  # the number of each point's contact
    at: np.ndarray
    normals: np.ndarray
    pushes: np.ndarray
    frictions: np.ndarray


def point_forces(island: Island, gap: float = 0.0) -> PointForces:
    """The forces in an island that has been settled. With `gap`, points that near to touching count too."""
    arrays = island.arrays
    contacts = np.repeat(np.arange(len(arrays.contacts)), arrays.contacts["count"].astype(int))
    upper, lower = (arrays.bodies[arrays.numbers[contacts, side]] for side in (0, 1))
    points = arrays.points
    at = upper["centre"] + _rotated(upper["xyzw"], points["on_first"])
    normals = _rotated(lower["xyzw"], points["normal"])
    apart = at - lower["centre"] - _rotated(lower["xyzw"], points["on_second"])
    gaps = (apart * normals).sum(axis=1) + arrays.contacts["clearance"][contacts]
    kept = gaps < gap if gap else points["push"] > NO_LOAD * island.bodies["mass"].min(initial=np.inf)
    shares = points["push"] / (arrays.contacts["load"][contacts] + 1e-300)
    frictions = arrays.contacts["rub"][contacts] * shares[:, None]
    return PointForces(contacts[kept], at[kept], normals[kept], points["push"][kept], frictions[kept])


def contact_forces(island: Island) -> tuple[ContactForce, ...]:
    """The whole force in each contact that bears a load."""
    totals, frictions = ForceTotals(), island.arrays.contacts["friction"].tolist()
    for contact, at, normal, push, rub in zip(*(part.tolist() for part in point_forces(island)), strict=True):
        names = island.joint_of(contact)
        totals.add(ContactForce(*names, tuple(at), tuple(normal), push, tuple(rub), frictions[contact]))
    return tuple(totals.contacts(1 / GRAVITY))


def joint_forces(island: Island) -> Iterator[JointForce]:
    """The force in each contact that bears a load, with its friction."""
    for one in contact_forces(island):
        grams = scale(add(one.friction, one.normal, one.load), 1 / GRAVITY)
        yield JointForce(one.piece, one.on.strip(), _rounded(one.point), _rounded(grams))


def _rounded(vector: Vec) -> Vec:
    x, y, z = (round(part, 3) + 0.0 for part in vector)
    return x, y, z


def joint_loads(island: Island) -> list[JointLoad]:
    """The normal force in each joint whose pieces touch, and the middle of the points at which they do."""
    touching = point_forces(island, gap=0.005)
    names = [island.joint_of(contact) for contact in touching.contacts.tolist()]
    rows: dict[tuple[str, str], list[int]] = {}
    for row, (upper, lower) in enumerate(names):  # a piece that leans on a glued wall is "on" it
        is_on = island.whole.bodies[upper].piece.free or touching.normals[row, 2] > 0.7
        is_on &= touching.normals[row, 2] > -0.7  # a car at a ramp's foot is lower than the ramp's middle
        rows.setdefault((upper, lower) if is_on else (lower, upper), []).append(row)
    found = []
    for (upper, lower), own in rows.items():
        at = touching.at[own]
        middle = _rounded(((at.min(axis=0) + at.max(axis=0)) / 2).tolist())
        found.append(JointLoad(upper, lower.strip(), round(float(touching.pushes[own].sum()), 3), middle))
    return sorted(found, key=lambda joint: (joint.at[2], joint.piece, joint.on))


def _rotated(xyzw: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    twice = 2 * np.cross(xyzw[:, :3], vectors)
    return np.asarray(vectors + xyzw[:, 3:] * twice + np.cross(xyzw[:, :3], twice))
