"""Whether contact forces can balance an island, and how far gravity can lean before they cannot.

Each unknown is a force at one corner of a contact, along one edge of its friction cone. The program's
dual solution is a virtual motion of the pieces: the mechanism by which they would fail.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import highspy
import numpy as np

from ..geometry.solids import solid_of
from ..model.space import Vec, Y, cross, unit
from .contacts import Contact, Island

STEEPEST = 1e3  # the tangent of a tilt that counts as upright
PROP = 1e4  # the cost of propping up the lightest piece, against that of one unit of lean
ROUNDS = 40
LEVER = 20.0  # mm; moments are divided by this, to keep the rows of like size


class Lean(NamedTuple):
    """The furthest that gravity leans, as (x, y) over z, and the mechanism there."""

    point: np.ndarray
    motion: np.ndarray  # for each piece, its velocity and its spin
    propped: bool  # there is no equilibrium at all


class Balance:
    """The equilibrium of one island. Contacts in `glued` can pull, and never slip."""

    def __init__(self, island: Island, glued: frozenset[int] = frozenset(), grip: float = 1.0) -> None:
        self.island = island
        pieces = island.pieces
        number = {piece.id: n for n, piece in enumerate(pieces)}
        self.centres = np.array(
            [*(p.pose.to_board(solid_of(p.shape).centre.position) for p in pieces), (0, 0, 0)]
        )
        self.masses = np.array([piece.mass for piece in pieces]) / min(piece.mass for piece in pieces)
        self.rows = 6 * len(pieces)
        self.glued = glued

        # One entry for each corner of each contact. A fixed body has the number after the last piece.
        contacts = island.contacts
        sizes = [len(contact.outline) for contact in contacts]
        self.starts = np.cumsum([0, *sizes])
        self.owner = np.repeat(np.arange(len(contacts)), sizes)
        self.points = np.vstack([np.zeros((0, 3)), *(contact.outline for contact in contacts)])
        self.normals = np.array([contact.normal for contact in contacts]).reshape(-1, 3)[self.owner]
        self.frictions = np.array([grip * contact.friction for contact in contacts])[self.owner]
        bodies = [[number.get(piece.id, len(pieces)) for piece in (c.upper, c.lower)] for c in contacts]
        self.bodies = np.array(bodies, dtype=int).reshape(-1, 2)[self.owner]
        self._program: highspy.Highs | None = None

    def cones(self, corners: int, edges: int, downhill: Vec = Y) -> tuple[np.ndarray, np.ndarray]:
        """A few corners of each contact, with some edges of their cones: the corners' numbers, and forces."""
        angles = np.arange(edges) * 2 * np.pi / edges
        spots, forces = [np.zeros(0, dtype=int)], [np.zeros((0, 3))]
        for n, contact in enumerate(self.island.contacts):
            across = unit(cross(contact.normal, downhill))
            axes = np.array([cross(across, contact.normal), across])
            chosen = self.starts[n] + np.unique(
                np.linspace(0, len(contact.outline), corners, False).astype(int)
            )
            rays = (
                contact.normal
                + self.frictions[chosen[0]] * np.column_stack([np.cos(angles), np.sin(angles)]) @ axes
            )
            spots.append(np.repeat(chosen, edges))
            forces.append(np.tile(rays, (len(chosen), 1)))
        return np.concatenate(spots), np.vstack(forces)

    def wrenches(self, spots: np.ndarray, forces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each force, the twelve rows that it acts on and by how much."""
        bodies = self.bodies[spots]
        arms = (self.points[spots, None] - self.centres[bodies]) / LEVER
        signed = forces[:, None] * np.array([1, -1])[:, None]
        values = np.concatenate([signed, np.cross(arms, signed)], axis=2).reshape(-1, 12)
        return (6 * bodies[:, :, None] + np.arange(6)).reshape(-1, 12), values

    def weights(self, down: Vec) -> np.ndarray:
        return np.outer(self.masses, (*down, 0, 0, 0)).ravel()

    def holds(self, down: Vec, corners: int, edges: int) -> tuple[bool, np.ndarray]:
        """Whether these few forces balance it; and if not, the mechanism."""
        program = self._new_program(down)
        self._add(program, *self.cones(corners, edges, unit((down[0], down[1], 0.0), Y)))
        program.run()
        solved = program.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return solved and program.getObjectiveValue() < 1e-2, self._motion(program)

    def lean(self, toward: np.ndarray, straight: bool, enough: float = math.inf) -> Lean:
        """Lean gravity as far as it goes toward a direction: `straight` that way, or by any way round.

        The program starts with a few forces, and gains those that the mechanism so far would work against.
        It stops early once the lean is `enough`.
        """
        program = self._leaning_program()
        x, y = 2 * self.rows, 2 * self.rows + 1
        program.changeColsCost(2, np.array([x, y], dtype=np.int32), -toward)
        program.changeCoeff(self.rows, x, -toward[1])
        program.changeCoeff(self.rows, y, toward[0])
        program.changeRowBounds(self.rows, *((0, 0) if straight else (-highspy.kHighsInf, highspy.kHighsInf)))
        for _ in range(ROUNDS):
            program.run()
            motion = self._motion(program)
            if -program.getObjectiveValue() >= enough:
                break
            opening, slip = self.relative(motion)
            sliding = np.linalg.norm(slip, axis=1)
            work = opening - self.frictions * sliding
            worst = [a + int(work[a:b].argmin()) for a, b in zip(self.starts, self.starts[1:], strict=False)]
            spots = np.array([n for n in worst if work[n] * self.masses.sum() < -2e-3], dtype=int)
            if not len(spots):
                break
            rubbing = slip[spots] * (self.frictions[spots] / np.maximum(sliding[spots], 1e-12))[:, None]
            self._add(program, spots, self.normals[spots] - rubbing)
        values = np.array(program.getSolution().col_value[: y + 1])
        solved = program.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return Lean(values[x:], motion, not solved or bool(values[:x].sum() > 1e-6))

    def relative(self, motion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each corner, how fast the contact opens, and its slip."""
        moving = np.vstack([motion, np.zeros(6)])[self.bodies]
        speeds = moving[..., :3] + np.cross(moving[..., 3:], self.points[:, None] - self.centres[self.bodies])
        apart = speeds[:, 0] - speeds[:, 1]
        opening = np.einsum("ij,ij->i", apart, self.normals)
        return opening, apart - opening[:, None] * self.normals

    def _motion(self, program: highspy.Highs) -> np.ndarray:
        duals = -np.array(program.getSolution().row_dual[: self.rows]).reshape(-1, 6)
        return np.asarray(duals / (1, 1, 1, LEVER, LEVER, LEVER))

    def _new_program(self, down: Vec) -> highspy.Highs:
        """Rows that balance each piece, and a costly prop each way for each, so that there is a solution."""
        program = highspy.Highs()  # type: ignore[no-untyped-call]
        program.setOptionValue("output_flag", False)
        program.setOptionValue("presolve", "off")
        program.setOptionValue("threads", 1)
        needed, none = -self.weights(down), np.zeros(0, dtype=np.int32)
        program.addRows(self.rows, needed, needed, 0, none, none, np.zeros(0))
        rows = np.tile(np.arange(self.rows), 2)[:, None]
        _add_columns(program, rows, np.repeat([1.0, -1.0], self.rows)[:, None], self.rows, cost=PROP)
        return program

    def _leaning_program(self) -> highspy.Highs:
        if self._program is None:
            self._program = program = self._new_program((0.0, 0.0, -1.0))
            program.setOptionValue(
                "simplex_strategy", 4
            )  # primal, since new columns keep a solution feasible
            program.addRow(0, 0, 0, np.zeros(0, dtype=np.int32), np.zeros(0))
            rows = 6 * np.arange(len(self.masses)) + np.arange(2)[:, None]
            _add_columns(program, rows, np.tile(self.masses, (2, 1)), self.rows, bounds=(-STEEPEST, STEEPEST))
            self._add(program, *self.cones(4, 4))
            for n in self.glued:
                spots = np.repeat(np.linspace(self.starts[n], self.starts[n + 1], 3, False).astype(int), 3)
                wrenches = self.wrenches(spots, np.tile(np.eye(3), (3, 1)))
                _add_columns(program, *wrenches, self.rows, bounds=(-highspy.kHighsInf, highspy.kHighsInf))
        return self._program

    def _add(self, program: highspy.Highs, spots: np.ndarray, forces: np.ndarray) -> None:
        _add_columns(program, *self.wrenches(spots, forces), self.rows)


def _add_columns(
    program: highspy.Highs,
    rows: np.ndarray,
    values: np.ndarray,
    row_count: int,
    cost: float = 0.0,
    bounds: tuple[float, float] = (0.0, math.inf),
) -> None:
    """One column for each line of `rows` and `values`. Rows past the count belong to fixed bodies."""
    kept = (rows < row_count) & (np.abs(values) > 1e-9)
    starts = np.concatenate([[0], kept.sum(axis=1).cumsum()[:-1]]).astype(np.int32)
    costs, lows, highs = (np.full(len(rows), value) for value in (cost, *bounds))
    if len(rows):
        program.addCols(
            len(rows), costs, lows, highs, int(kept.sum()), starts, rows[kept].astype(np.int32), values[kept]
        )


def name_pair(contact: Contact) -> tuple[str, str]:
    return contact.upper.id, contact.lower.id.strip()
