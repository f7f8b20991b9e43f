"""The tilt at which an island gives way, how it goes, and the loads on its joints."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np
from scipy.optimize import nnls

from ..model.results import Giving, JointLoad
from .contacts import Island
from .equilibrium import STEEPEST, Balance, Lean, name_pair

PRECISION = 0.08  # degrees, of the worst direction's tilt
MOST_LEANS = 60


class Doubt(Exception):
    """Statics cannot be trusted here. The message says why."""


def limit(island: Island, toward: float | None, ceiling: float = 90.0) -> Giving | None:
    """How the island gives way toward a direction, or in the worst one. None if that is above `ceiling`."""
    if contact := island.doubtful:
        upper, lower = name_pair(contact)
        raise Doubt(f"{upper} and {lower} do not lie face on face, and such a joint rocks before it holds")
    balance = Balance(island)
    found = leaning(balance, toward, ceiling)
    if found is None:
        return None
    tangent, toward, lean = found
    return _read_mechanism(balance, lean, math.degrees(math.atan(tangent)), toward)


def leaning(
    balance: Balance, toward: float | None, ceiling: float = 90.0
) -> tuple[float, float, Lean] | None:
    """The tangent of the limit, its direction, and the solution there."""
    most = min(math.tan(math.radians(ceiling)), STEEPEST / 2)
    if toward is None:
        way = _worst_way(balance, most)
        if way is None:
            return None
        toward = math.degrees(math.atan2(way[1], way[0])) % 360
    way = np.array([math.cos(math.radians(toward)), math.sin(math.radians(toward))])
    lean = balance.lean(way, straight=True, enough=most)
    if lean.propped or lean.point @ way < 0:
        raise Doubt("statics finds no balance on a level table, so it is at its very limit")
    return (float(lean.point @ way), toward, lean) if lean.point @ way < most else None


def _worst_way(balance: Balance, most: float) -> np.ndarray | None:
    """The leans that it survives form a convex region. Grow a polygon inside it, nearest side first."""
    best, best_way = math.inf, np.array([1.0, 0.0])

    def probe(way: np.ndarray, enough: float) -> np.ndarray:
        nonlocal best, best_way
        lean = balance.lean(way, straight=False, enough=enough)
        if lean.propped or lean.point @ way < 0:
            raise Doubt("statics finds no balance on a level table, so it is at its very limit")
        if lean.point @ way < min(best, enough) - 1e-9:
            best, best_way = float(lean.point @ way), way
        return lean.point

    corners = [probe(np.array(way, dtype=float), 1e-3) for way in ((1, 0), (0, 1), (-1, 0), (0, -1))]
    for _ in range(MOST_LEANS):
        sides = [
            (n, b - a, a) for n, (a, b) in enumerate(zip(corners, [*corners[1:], corners[0]], strict=True))
        ]
        normals = [(n, np.array([d[1], -d[0]]) / np.hypot(*d), a) for n, d, a in sides if np.hypot(*d) > 1e-7]
        if not normals:
            break
        n, way, corner = min(normals, key=lambda side: float(side[1] @ side[2]))
        if math.degrees(math.atan(min(best, most)) - math.atan(way @ corner)) < PRECISION:
            break
        corners.insert(n + 1, probe(way, 1.01 * min(best, most)))
    return best_way if best < most else None


def _read_mechanism(balance: Balance, lean: Lean, tilt: float, toward: float) -> Giving:
    pieces, contacts = balance.island.pieces, balance.island.contacts
    speeds = np.linalg.norm(lean.motion[:, :3], axis=1)
    speeds += np.linalg.norm(lean.motion[:, 3:], axis=1) * [piece.shape.radius for piece in pieces]
    moving = {piece.id for piece, speed in zip(pieces, speeds, strict=True) if speed > 0.02 * speeds.max()}
    spins = {piece.id: spin for piece, spin in zip(pieces, lean.motion[:, 3:], strict=True)}
    opening, slip = balance.relative(lean.motion)
    sliding = np.linalg.norm(slip, axis=1)
    scale = max(float(np.abs(opening).max()), float(sliding.max()), 1e-12)
    slides = tips = False
    joints = []
    for n, contact in enumerate(contacts):
        a, b = balance.starts[n : n + 2]
        if max(np.abs(opening[a:b]).max(), sliding[a:b].max()) < 0.02 * scale:
            continue
        closed = opening[a:b] - contact.friction * sliding[a:b] < 0.005 * scale
        if not closed.any():
            continue  # it only lifts off
        joints.append(contact)
        spin = spins.get(contact.upper.id, np.zeros(3)) - spins.get(contact.lower.id, np.zeros(3))
        twist = abs(spin @ contact.normal)
        rock = math.sqrt(max(0.0, spin @ spin - twist**2))
        # In the dual, a slip comes with a lift, and so a twist comes with a little rocking.
        tips |= bool(
            (rock - 1.5 * contact.friction * twist) * np.ptp(contact.outline, axis=0).max() > 0.02 * scale
        )
        slides |= bool(sliding[a:b][closed].max() > 0.15 * scale)
    if slides and tips:
        raise Doubt("it would tip and slide at once, where friction can wedge in theory and not in wood")
    weakest = sorted(
        (piece for piece in pieces if piece.id in moving), key=lambda piece: piece.pose.position[2]
    )
    joint = min(joints, key=lambda contact: contact.outline[0, 2], default=None)
    mode = "slides" if slides else "tips"
    return Giving(
        tilt, toward, mode, tuple(piece.id for piece in weakest), name_pair(joint) if joint else None
    )


def loads(island: Island, margins: bool = False) -> list[JointLoad]:
    """The force on each joint on a level table. Where statics allows several, the most even is taken.

    With `margins`, each joint also gets the tilt at which its tier would give way if all others were glued.
    """
    balance = Balance(island)
    spots, forces = balance.cones(8, 4)
    rows, values = balance.wrenches(spots, forces)
    matrix = np.zeros((balance.rows + 6, len(spots)))
    np.add.at(matrix, (rows, np.arange(len(spots))[:, None]), values)
    needed = -balance.weights((0.0, 0.0, -1.0))
    amounts = _least_squares(matrix[: balance.rows], needed) * min(piece.mass for piece in island.pieces)
    pressing = np.bincount(balance.owner[spots], amounts, len(island.contacts))
    tiers = _tier_margins(island) if margins and not island.doubtful else {}
    pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
    for n, contact in enumerate(island.contacts):
        pairs[name_pair(contact)].append(n)
    found = []
    for (upper, lower), numbers in pairs.items():
        x, y, z = np.vstack([island.contacts[n].outline for n in numbers]).mean(axis=0).round(3).tolist()
        found.append(
            JointLoad(
                upper, lower, round(float(pressing[numbers].sum()), 3), (x, y, z), tiers.get(numbers[0])
            )
        )
    return found


def _least_squares(matrix: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """The smallest amounts, none negative, that balance: Newton's method on the dual, which is small."""
    if not matrix.size:
        return np.zeros(matrix.shape[1])
    dual, ridge = np.zeros(len(needed)), 1e-7 * np.eye(len(needed))
    active = np.ones(matrix.shape[1], dtype=bool)
    for _ in range(30):
        dual = np.linalg.solve(matrix[:, active] @ matrix[:, active].T + ridge, needed)
        amounts = matrix.T @ dual
        if ((amounts > 0) == active).all():
            return np.asarray(np.maximum(amounts, 0))
        active = amounts > 0
    return np.asarray(nnls(matrix, needed, maxiter=50 * matrix.shape[1])[0])


def _tier_margins(island: Island) -> dict[int, float]:
    heights = [round(float(contact.outline[:, 2].mean())) for contact in island.contacts]
    margins: dict[int, float] = {}
    for height in set(heights):
        tier = {n for n, other in enumerate(heights) if other == height}
        try:
            found = leaning(Balance(island, frozenset(range(len(heights))) - tier), None)
        except Doubt:
            found = (0.0, 0.0, Lean(np.zeros(2), np.zeros(0), propped=True))
        margins |= dict.fromkeys(tier, round(math.degrees(math.atan(found[0])), 2) if found else 90.0)
    return margins
