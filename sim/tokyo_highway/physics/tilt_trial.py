"""Tilting a position until something gives, with no wait for the fall that follows."""

from __future__ import annotations

import math
from dataclasses import replace

from ..geometry.movement import has_moved_since
from ..model.position import Piece, Position
from ..model.results.stability import FailureMode
from ..model.space import DOWN, degrees_between, downhill, travel
from ..model.watcher import Watcher
from . import rest
from .scene import Scene, Stopped
from .tilt_and_shake import TiltMotion
from .world import World

PATIENCE = 1.4  # s; what has not given way after this long only wavers. No piece is leaned after so soon.


def try_tilt(position: Position, degrees: float, toward: float) -> FailureMode | None:
    """Tilt the table from level, as a `tilt` step does. What gives is named with the tilt at that moment.

    A simulation that blows up says nothing about the structure, and raises `SimulationError`.
    """
    start = position.pieces

    def gave_way(piece: Piece) -> bool:
        return has_moved_since(start, piece, scene.pieces, scene.ground)

    scene = Scene(replace(position, down=DOWN), Watcher(), gave_way)
    scene.final_down = downhill(degrees, toward)
    tilt = TiltMotion(scene)
    try:
        with World(scene) as world:
            world.wake(start)
            tilt.simulate(world)
            rest.settle(world, PATIENCE)
    except rest.NeverRests:
        return None
    except Stopped:
        gone = {
            name: travel(start[name].pose, pose, start[name].shape.radius)
            for name, pose in world.awake.items()
        }
        going = sorted(
            (n for n in gone if gone[n] >= 0.1 * max(gone.values())), key=lambda n: start[n].pose.position[2]
        )
        lowest, pose = start[going[0]], world.awake[going[0]]
        rocked = math.radians(degrees_between(pose.up, lowest.pose.up)) * max(lowest.shape.size[1:]) / 2
        mode = "tips" if rocked > 0.4 * math.dist(pose.position, lowest.pose.position) else "slides"
        joint = (lowest.id, lowest.carriers[0].strip()) if lowest.carriers else None
        return FailureMode(degrees_between(scene.down, DOWN), toward, mode, tuple(going), joint)
    return None
