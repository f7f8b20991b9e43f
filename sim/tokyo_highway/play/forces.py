"""The contact forces of a run or a replay, over time.

Nothing is kept for them in a normal run. A step is a pure function, so it is simulated again with the
engine's forces read out. Statics adds the forces at rest after each step, and while a tilt moves nothing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ..files.csv_files import Cell
from ..model.forces import ContactForce, ForceSample
from ..model.position import Position
from ..model.recording import Clip, Recording
from ..model.space import length, scale
from ..model.watcher import Watcher
from ..physics.measuring import measuring_forces
from ..physics.rest import forces_at_rest
from ..statics.forces import contact_forces
from ..statics.island import Island, Load, islands
from ..statics.settle import settle
from ..views.tabular import Table
from .close_calls import simulate_checked

NEWTONS = 1e-6  # in one g·mm/s²
COLUMNS = (
    *("time_s", "duration_s", "turn", "step", "phase", "source", "piece", "on", "x_mm", "y_mm", "z_mm"),
    *("normal_N", "normal_x", "normal_y", "normal_z"),
    *("friction_N", "friction_x_N", "friction_y_N", "friction_z_N", "friction_coefficient", "friction_share"),
)


def measured_clips(recording: Recording, watcher: Watcher, skipping: bool) -> Iterator[Clip]:
    """A run's clips again, one at a time, each with its `measured` forces."""
    position = recording.start
    for clip in recording.clips:
        with measuring_forces():
            position, again = simulate_checked(position, clip.action, watcher, skipping=skipping)
        yield again.numbered(clip.step)


def forces_table(start: Position, clips: Iterable[Clip]) -> Table:
    """A row for each contact at each time. The clips must have been made within `measuring_forces`."""
    return Table(COLUMNS, _rows(start, clips))


def _rows(position: Position, clips: Iterable[Clip]) -> Iterator[Sequence[Cell]]:
    for (turn, step), own in groupby(clips, key=lambda clip: (clip.turn, clip.step)):
        for clip in own:
            samples = [sample for part in clip.measured for sample in part.samples]
            samples += _during_tilt(position, clip, samples)
            for sample in sorted(samples, key=lambda sample: sample.time):
                yield from _sample_rows(sample, turn, step, "during")
            position = clip.measured[-1].after
        for island in islands(position):
            yield from _sample_rows(_balance(position, island)[0], turn, step, "after")


def _during_tilt(before: Position, clip: Clip, simulated: Sequence[ForceSample]) -> list[ForceSample]:
    """The forces at each recorded angle of a tilt, on the pieces that the engine was not yet simulating."""
    first_simulated: dict[str, float] = {}
    for sample in simulated:
        for name in (name for force in sample.forces for name in (force.piece, force.on)):
            first_simulated.setdefault(name, sample.time - sample.duration)
    samples = []
    for island in islands(before) if clip.leans else ():
        until = min((first_simulated.get(piece.id, math.inf) for piece in island.pieces), default=math.inf)
        for time, down in dict(clip.leans).items():
            if time < until - 1e-9:
                sample, island = _balance(replace(before, down=down, time=time), island)
                samples.append(sample)
    return samples


def _balance(position: Position, island: Island) -> tuple[ForceSample, Island]:
    """The forces in an island at rest, and the island with them."""
    if not island.is_heap and (outcome := settle(island, Load(position.down), swings=False)).rests:
        return ForceSample(position.time, 0.0, "statics", contact_forces(outcome.island)), outcome.island
    names = dict.fromkeys(piece.id for piece in island.pieces)
    return ForceSample(position.time, 0.0, "pybullet", forces_at_rest(position, names)), island


def _sample_rows(sample: ForceSample, turn: int | None, step: int, phase: str) -> Iterator[Sequence[Cell]]:
    when = (round(sample.time, 6), round(sample.duration, 9), turn, step, phase, sample.source)
    return ((*when, *_cells(force)) for force in sample.forces if force.load * NEWTONS >= 1e-9)


def _cells(force: ContactForce) -> Sequence[Cell]:
    limit, friction = force.coefficient * force.load, length(force.friction)
    return (
        force.piece.strip(),
        force.on.strip(),
        *(round(value, 4) for value in force.point),
        round(force.load * NEWTONS, 9),
        *(round(value, 6) for value in force.normal),
        *(round(value, 9) for value in (friction * NEWTONS, *scale(force.friction, NEWTONS))),
        round(force.coefficient, 6),
        round(friction / limit, 4) if limit else None,
    )
