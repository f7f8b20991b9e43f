"""The same pieces in tuned MuJoCo, as a plain loop that simulates 0.1 s after each step."""

from __future__ import annotations

import math

import mujoco

from tokyo_highway.geometry.meshes import car_boxes
from tokyo_highway.model.box import Box
from tokyo_highway.model.position import Piece

TUNED = (
    '<option timestep="0.001" cone="elliptic" impratio="10" noslip_iterations="3"/>'
    '<default><geom solref="0.002 1" solimp="0.99 0.999 0.0001" density="{density}"/></default>'
)


def metres(values, times: float = 1.0) -> str:
    return " ".join(str(value * times / 1000) for value in values)


def model_of(box: Box, pieces: list[Piece]) -> mujoco.MjModel:
    """A pair's friction is that of the body with the higher priority: the car, then the board."""
    bodies = []
    for piece in pieces:
        x, y, z, w = piece.seat.xyzw
        wood = f'friction="{box["friction.wood"]}"'
        if piece.kind == "car":
            paint = f'friction="{box["friction.car"]}" priority="2"'
            parts = car_boxes(piece.shape.size)
            geoms = "".join(
                f'<geom type="box" pos="{metres(at)}" size="{metres(s, 0.5)}" {paint}/>' for at, s in parts
            )
        elif piece.kind == "pillar":
            geoms = f'<geom type="cylinder" size="{metres(piece.shape.size[1:], 0.5)}" {wood}/>'
        else:
            geoms = f'<geom type="box" size="{metres(piece.shape.size, 0.5)}" {wood}/>'
        joint = "" if piece.fixed else "<freejoint/>"
        bodies.append(
            f'<body pos="{metres(piece.seat.position)}" quat="{w} {x} {y} {z}">{joint}{geoms}</body>'
        )
    board = f'<geom type="plane" size="1 1 1" friction="{box["friction.board"]}" priority="1"/>'
    settings = TUNED.format(density=box["wood.density"])
    return mujoco.MjModel.from_xml_string(
        f"<mujoco>{settings}<worldbody>{board}{''.join(bodies)}</worldbody></mujoco>"
    )


def prepare(box: Box, pieces: list[Piece]) -> list[tuple[mujoco.MjModel, mujoco.MjData]]:
    """One model for each step. The peer gets its seats and its compiling for free."""
    models = [model_of(box, pieces[: n + 1]) for n in range(len(pieces))]
    return [(model, mujoco.MjData(model)) for model in models]


def build(steps: list[tuple[mujoco.MjModel, mujoco.MjData]]) -> bool:
    """Whether it all stands."""
    positions, speeds = [], []
    for model, data in steps:
        data.qpos[: len(positions)], data.qvel[: len(speeds)] = positions, speeds
        mujoco.mj_step(model, data, nstep=100)
        positions, speeds = data.qpos, data.qvel
    return all(
        math.dist(data.qpos[n : n + 3], model.qpos0[n : n + 3]) <= 0.001 for n in range(0, model.nq, 7)
    )
