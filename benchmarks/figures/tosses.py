"""Tosses of a real cube against ours and tuned MuJoCo's.

The `.npz` file has tosses that the DAIR Lab recorded, and is not part of this project: see docs/accuracy.md.
Toss i is `state[start[i]:start[i + 1]]`, at 148 Hz. A row has a quaternion w x y z, the centre in m, the spin
in rad/s about the cube's own axes, and the velocity in m/s.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

import tokyo_highway as th

from ..harness import ACCURACY, Options, each, figure, table
from ..peer import TUNED

EDGE, MASS, INERTIA, BOUNCE, RATE = 104.8, 370.0, 810_000.0, 0.125, 148  # mm, g, g·mm², a share, Hz
TO_MM = 1000 * 52.4 / 51.24  # the tracked cube rests at 51.24 mm
FRICTION = 0.18  # as its authors give it
Track = tuple[np.ndarray, Rotation]  # centres in mm, and rotations


def measured(rows: np.ndarray) -> Track:
    return rows[:, 4:7] * TO_MM, Rotation.from_quat(rows[:, [1, 2, 3, 0]])


def ours(rows: np.ndarray, friction: float) -> Track:
    centres, rotations = measured(rows)
    step = {
        "block": "cube",
        "size": [EDGE] * 3,
        "mass": MASS,
        "inertia": [INERTIA] * 3,
        "pose": {
            "position": [0, 0, max(centres[0, 2], _lowest_height(rotations[0]))],
            "xyzw": rotations[0].as_quat().tolist(),
        },
        "speed": (rows[0, 10:13] * TO_MM).tolist(),
        "spin": np.degrees(rotations[0].apply(rows[0, 7:10])).tolist(),
    }
    pieces = {"friction.board": friction, "wood.bounce": BOUNCE, "board.length": 1000, "board.width": 1000}
    end = (centres[-1] - centres[0]) * (1, 1, 0) / 2  # the middle of the toss goes to that of the board
    step["pose"]["position"] = (step["pose"]["position"] - end).tolist()
    track = th.run(th.Scenario([step], pieces=pieces)).recording.track("cube")
    times, frames = np.unique([frame.time for frame in track], return_index=True)
    wanted = np.clip(np.arange(len(rows)) / RATE, times[0], times[-1])
    positions = np.array([track[n].pose.position for n in frames]) + end + centres[0] * (1, 1, 0)
    turned = Slerp(times, Rotation.from_quat([track[n].pose.xyzw for n in frames]))(wanted)
    return np.column_stack([np.interp(wanted, times, column) for column in positions.T]), turned


def _lowest_height(rotation: Rotation) -> float:
    """Of the centre. The tracking puts some first poses a little into the table."""
    return float(np.abs(rotation.as_matrix()[2]).sum() * EDGE / 2)


def in_mujoco(rows: np.ndarray, friction: float) -> Track:
    settings = TUNED.format(density=1).replace('timestep="0.001"', f'timestep="{1 / RATE / 10}"')
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco>{settings}<worldbody><geom type="plane" size="1 1 1" friction="{friction}"/><body>'
        f'<freejoint/><inertial pos="0 0 0" mass="{MASS / 1e3}" diaginertia="{f"{INERTIA / 1e9} " * 3}"/>'
        f'<geom type="box" size="{f"{EDGE / 2000} " * 3}" friction="{friction}"/></body></worldbody></mujoco>'
    )
    data, poses = mujoco.MjData(model), []
    data.qpos[:] = [*rows[0, 4:7] * TO_MM / 1000, *rows[0, :4]]
    data.qpos[2] = max(data.qpos[2], _lowest_height(measured(rows)[1][0]) / 1000)
    data.qvel[:] = [*rows[0, 10:13] * TO_MM / 1000, *rows[0, 7:10]]
    for _ in rows:
        poses.append(data.qpos.copy())
        mujoco.mj_step(model, data, nstep=10)
    return np.array(poses)[:, :3] * 1000, Rotation.from_quat(np.array(poses)[:, [4, 5, 6, 3]])


def errors(
    simulate: Callable[[np.ndarray, float], Track], friction: float, rows: np.ndarray
) -> tuple[float, float]:
    """The means over one toss: of the error in position, as a share of the edge, and in rotation."""
    (centres, rotations), (true_centres, true_rotations) = simulate(rows, friction), measured(rows)
    turned = np.degrees((rotations * true_rotations.inv()).magnitude())
    return np.linalg.norm(centres - true_centres, axis=1).mean() / EDGE, turned.mean()


@figure(ACCURACY)
def tosses(options: Options) -> str:
    data = np.load(options.tosses)
    tracked = np.split(data["state"], data["start"][1:-1])
    tracked, rows = tracked[: options.count(len(tracked))], []
    for name, simulate in (("This sandbox", ours), ("Tuned MuJoCo", in_mujoco)):
        position, rotation = np.mean(each(partial(errors, simulate, FRICTION), tracked), axis=0)
        rows.append((name, f"{position:.1%}", f"{rotation:.1f}°"))
    return table((f"{len(tracked)} tosses", "Error in position", "Error in rotation"), rows)
