"""Collects the contact forces of the engine as it runs. It only reads, so the motion stays the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..geometry.force_totals import ForceTotals
from ..model.forces import ContactForce, ForceSample
from ..model.position import BOARD, Piece
from .engine import ContactPoint
from .scene import Scene
from .surfaces import joint_friction

INTERVAL = 0.01  # s over which forces are averaged, because the solver's friction chatters from tick to tick

_measuring = ContextVar("measuring", default=False)


@contextmanager
def measuring_forces() -> Iterator[None]:
    """Give every clip that is made in this block its `measured` forces."""
    token = _measuring.set(True)
    try:
        yield
    finally:
        _measuring.reset(token)


def is_measuring() -> bool:
    return _measuring.get()


class ForceRecorder:
    """Keeps the mean forces of each `INTERVAL` in `samples`."""

    def __init__(self, scene: Scene) -> None:
        self.samples: list[ForceSample] = []
        self._scene, self._ground = scene, {slab.id: slab for slab in scene.ground.slabs}
        self._totals, self._duration, self._time = ForceTotals(), 0.0, 0.0

    def add_tick(self, points: Iterable[ContactPoint], seconds: float) -> None:
        for first, second, at, normal, load, friction in points:
            a, b = self._piece(first), self._piece(second)
            coefficient = joint_friction(self._scene.box, a, b, at, normal)
            self._totals.add(ContactForce(a.id, b.id, at, normal, load, friction, coefficient), seconds)
        self._duration, self._time = self._duration + seconds, self._scene.time
        if self._duration > INTERVAL * 0.999:
            self.end_sample()

    def end_sample(self) -> None:
        if self._duration:
            forces = tuple(self._totals.contacts(self._duration))
            self.samples.append(ForceSample(self._time, self._duration, "pybullet", forces))
        self._totals, self._duration = ForceTotals(), 0.0

    def _piece(self, body: str) -> Piece:
        """The piece or the ground that a body stands for. The wall of a hole is part of the board."""
        return self._scene.pieces.get(body) or self._ground.get(body) or self._ground[BOARD]
