"""The one question that statics answers: under this load, where do the pieces come to rest, or what moves?

The pieces are let go slowly, step by step, with their contacts found anew as they rock and slip. Statics
knows no momentum. So where they gain energy on the way to a rest, it also asks whether that could carry
them past it, and leaves such a jump to the engine.
"""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from ..geometry.ground import ground_of
from ..geometry.movement import has_moved_since
from ..model.space import ZERO, Vec, Z, add, cross, dot, length, sub, unit
from ..progress import beat
from .island import Island, Load, Step
from .joints import NEAR
from .solver import LONGEST_STEP, MOST_ITERATIONS
from .wood import torn_out

FIRST_FALL, MOST_FALL = 5.0, 1000.0  # mm; see `solver`
STILL = 1e-4  # a step of this share of `fall` leaves this share of a weight unbalanced, which is rest
LAST_STEP = 0.002  # mm; a longer step has changed the levers too much to be the last
MOST_STEPS = 300
STARTED = 1.0  # mm; pieces that have gone this far in one search have started to move
GIVE = 0.0003  # mm by which the springs alone may let a piece drop
JUMP = 0.1  # mm; pieces that drop further, beyond what friction takes up, have jumped
SLIGHT_SWING = 0.05  # mm

Kind = Literal["rests", "jumps", "moves", "unsettled"]


class Outcome(NamedTuple):
    """What a load does to an island.

    It `rests`; or it `jumps` to a rest that it may overshoot; or it `moves`, by the meaning of
    `geometry.movement`; or statics gave up, and it is `unsettled`.
    """

    kind: Kind
    island: Island  # where the search ended
    start: Island  # where the movement began, with its first direction as its last step
    torn_out: str | None = None  # a pillar that its gripping hole cannot hold

    @property
    def rests(self) -> bool:
        return self.kind == "rests"

    @property
    def went_far(self) -> bool:
        """Whether the pieces went over `STARTED` on their way."""
        return self.start is not self.island


def settle(
    island: Island, load: Load, follow: bool = True, swings: bool = True, most_swing: float = math.inf
) -> Outcome:
    """Let the pieces go under a load.

    Without `follow`, the search gives up once they have `STARTED`, which is quicker. Without `swings`, the
    energy that they gain is ignored, as when the engine has shown that they stay. With enough
    of it to swing their load by over `most_swing` mm, they have jumped however much room there is.
    """
    search = _Search(island, load)
    kind = search.run(follow)
    island = search.island
    if kind == "rests" and (pillar := torn_out(island, load)):
        return Outcome("moves", island, island, pillar)
    if kind == "rests" and swings and search.travel > 0.01 and search.may_overshoot(most_swing):
        kind = "jumps"
    return Outcome(kind, island, search.started or island)


class _Search:
    """One island's way toward rest."""

    def __init__(self, island: Island, load: Load) -> None:
        self.island, self.load = island.copy(), load
        self.started: Island | None = None
        self.travel = self._friction_work = 0.0
        self._first = island

    def run(self, follow: bool) -> Kind:
        fall = FIRST_FALL
        for _ in range(MOST_STEPS):
            beat()
            step = self.island.step(self.load, fall)
            if step.longest > LONGEST_STEP:
                fall *= 0.6 * LONGEST_STEP / step.longest
                continue
            if not follow and step.iterations == MOST_ITERATIONS:
                break
            self.travel += step.longest
            self.island.travel += step.longest
            self._friction_work += step.friction_work
            is_still = step.balanced and not step.stale and step.longest < min(STILL * fall, LAST_STEP)
            if is_still and not (struck := self.island.struck()):
                return "moves" if self._has_moved() else "rests"
            if not self.started and self.travel > STARTED:
                self.started = self.island.copy()
                if not follow:
                    break
            if is_still or self.island.travel > NEAR / 2:
                if self._has_moved():
                    return "moves"
                self.island = self.island.listed_anew(struck if is_still else ())
            fall = _next_fall(fall, step)
        return "unsettled"

    def _has_moved(self) -> bool:
        island, first = self.island, self._first
        if self.travel < LAST_STEP or (not island.was_listed_anew and island.travel < first.harmless_travel):
            return False
        before, now = self._first.position.pieces, self.island.moved_pieces()
        ground = ground_of(self.island.position.box)
        return any(has_moved_since(before, now[piece.id], now, ground) for piece in self.island.pieces)

    def may_overshoot(self, most_swing: float) -> bool:
        """Whether the energy that the pieces gained on the way might carry them past their rest."""
        drop, height, way = self._gain()
        # That energy could lift the load over an edge that lies this much further out.
        swing = math.sqrt(2 * drop * height)
        if drop > JUMP or swing > most_swing:
            return True
        ways = (way, cross(Z, way))  # a rocking piece passes its energy on to other directions
        offsets = (add(self.load.offset, one, side * swing) for one in ways for side in (1, -1))
        loads = (self.load._replace(offset=offset) for offset in offsets)
        return swing > SLIGHT_SWING and not all(
            settle(self.island, load, swings=False).rests for load in loads
        )

    def _gain(self) -> tuple[float, float, Vec]:
        """Of the pieces that moved: the mean drop that friction did not take up, the height of their centre
        of mass over their lowest point, and the level direction in which that went.
        """
        island, first = self.island, self._first
        now, was = (one.body_rows() for one in (island, first))
        moves = []
        for piece, row in zip(island.pieces, now, strict=True):
            if (n := first.arrays.number.get(piece.id, len(was))) < len(was):
                shift, turn = sub(row[:3], was[n][:3]), math.dist(row[3:7], was[n][3:7])
                moves.append((length(shift) + turn * min(piece.shape.size[1:]), row[7], shift, piece))
        least = max(3 * GIVE, 0.05 * max(move[0] for move in moves))
        total, way, height, foot = 1e-300, ZERO, 0.0, math.inf
        for _, mass, shift, piece in (move for move in moves if move[0] > least):
            total, way, z = total + mass, add(way, shift, mass), piece.pose.position[2]
            height, foot = height + mass * z, min(foot, z - piece.shape.size[2] / 2)
        gained = dot(way, self.load.down) - self._friction_work * island.position.box["friction.sliding"]
        return max(gained / total - GIVE, 0.0), max(height / total - foot, 0.0), unit((way[0], way[1], 0.0))


def _next_fall(fall: float, step: Step) -> float:
    """Steps grow until they are about half of the longest allowed, and shrink if they go to and fro."""
    if step.iterations == MOST_ITERATIONS and step.longest < 0.01:
        return fall / 30  # a slip raises its own friction, and more inertia keeps it from overshooting
    if step.cosine < -0.5 and step.longest > LAST_STEP / 10:
        return fall / 4
    return min(MOST_FALL, fall * min(8.0, max(1.0, 0.6 * LONGEST_STEP / (step.longest + 1e-12))))
