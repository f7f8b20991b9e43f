"""The same pieces in tuned MuJoCo, as a plain loop that simulates 0.1 s after each step."""

from __future__ import annotations

import itertools
import math

import mujoco
import numpy as np

from tokyo_highway.geometry.meshes import car_boxes, round_ended_road
from tokyo_highway.model.box import Box, Shape
from tokyo_highway.model.position import Piece, Position

TUNED = (
    '<option timestep="0.001" cone="elliptic" impratio="10" noslip_iterations="3"/>'
    '<default><geom solref="0.002 1" solimp="0.99 0.999 0.0001" density="{density}"/></default>'
)


def metres(values, times: float = 1.0) -> str:
    return " ".join(str(value * times / 1000) for value in values)


def hulls_of(shape: Shape) -> list[np.ndarray]:
    """The corners of convex meshes: a road with round ends, or an imperfect piece as in docs/wood.md."""
    if not shape.flaws:
        return [np.asarray(round_ended_road(shape.size).vertices)]
    (length, width, height), (foot, top, bow, twist) = shape.size, shape.flaws
    if shape.kind == "pillar":
        angles = np.linspace(0, 2 * math.pi, 96, endpoint=False)
        rims = []
        for side, end in ((-1, foot), (1, top)):
            cut = math.tan(math.radians(end.askew)) * width / 2 * np.cos(angles - math.radians(end.toward))
            rims.append(
                np.c_[width / 2 * np.cos(angles), width / 2 * np.sin(angles), side * (height / 2 - cut)]
            )
        return [np.vstack(rims)]
    hulls = []
    for start, end in itertools.pairwise(np.linspace(-length / 2, length / 2, 16)):
        slope = math.tan(math.radians(twist) * (start + end) / 2 / length)
        corners = itertools.product((start, end), (-width / 2, width / 2), (-height / 2, height / 2))
        hulls.append(
            np.array([(x, y, z + bow * (1 / 3 - (2 * x / length) ** 2) + y * slope) for x, y, z in corners])
        )
    return hulls


def model_of(box: Box, pieces: list[Piece]) -> mujoco.MjModel:
    """A pair's friction is that of the body with the higher priority: the car, then the board."""
    bodies, meshes = [], []
    for piece in pieces:
        x, y, z, w = piece.seat.xyzw
        wood = f'friction="{box["friction.wood"]}"'
        if piece.kind == "car":
            paint = f'friction="{box["friction.car"]}" priority="2"'
            parts = car_boxes(piece.shape.size)
            geoms = "".join(
                f'<geom type="box" pos="{metres(at)}" size="{metres(s, 0.5)}" {paint}/>' for at, s in parts
            )
        elif piece.shape.flaws or piece.shape.round_ends:
            hulls, geoms = hulls_of(piece.shape), ""
            for hull in hulls:
                name = f"m{len(meshes)}"
                meshes.append(f'<mesh name="{name}" vertex="{metres(hull.ravel())}"/>')
                geoms += f'<geom type="mesh" mesh="{name}" mass="{piece.mass / 1000 / len(hulls)}" {wood}/>'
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
    if meshes:
        settings += f'<option><flag multiccd="enable"/></option><asset>{"".join(meshes)}</asset>'
    return mujoco.MjModel.from_xml_string(
        f"<mujoco>{settings}<worldbody>{board}{''.join(bodies)}</worldbody></mujoco>"
    )


def model_for(position: Position) -> mujoco.MjModel:
    return model_of(position.box, list(position.pieces.values()))


def prepare(position: Position) -> list[tuple[mujoco.MjModel, mujoco.MjData]]:
    """One model for each step. The peer gets its seats and its compiling for free."""
    pieces = list(position.pieces.values())
    models = [model_of(position.box, pieces[: n + 1]) for n in range(len(pieces))]
    return [(model, mujoco.MjData(model)) for model in models]


def build(steps: list[tuple[mujoco.MjModel, mujoco.MjData]]) -> bool:
    """Whether it all stands."""
    positions, speeds = [], []
    for model, data in steps:
        mujoco.mj_resetData(model, data)
        data.qpos[: len(positions)], data.qvel[: len(speeds)] = positions, speeds
        mujoco.mj_step(model, data, nstep=100)
        positions, speeds = data.qpos, data.qvel
    return all(
        math.dist(data.qpos[n : n + 3], model.qpos0[n : n + 3]) <= 0.001 for n in range(0, model.nq, 7)
    )


def _gave(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """Whether a centre has moved 1 mm, or a piece has turned by 5 degrees."""
    now, then = data.qpos.reshape(-1, 7), model.qpos0.reshape(-1, 7)
    turned = abs((now[:, 3:] * then[:, 3:]).sum(axis=1)) < math.cos(math.radians(2.5))
    return bool((((now[:, :3] - then[:, :3]) ** 2).sum(axis=1) > 1e-6).any() or turned.any())


def tilt_and_hold(model: mujoco.MjModel, tilt: float, toward: float, tilting: float, holding: float) -> bool:
    """Lean gravity over `tilting` seconds, simulate `holding` more, and say whether it all still stands."""
    data, stages, way = mujoco.MjData(model), round(tilting * 100), math.radians(toward)
    for n in range(1, stages + 1):
        angle = math.radians(tilt) * (1 - math.cos(math.pi * n / stages)) / 2
        down = (math.sin(angle) * math.cos(way), math.sin(angle) * math.sin(way), -math.cos(angle))
        model.opt.gravity[:] = [9.81 * part for part in down]
        mujoco.mj_step(model, data, nstep=10)
    mujoco.mj_step(model, data, nstep=round(holding * 1000))
    return not _gave(model, data)


def bisect_tilt(model: mujoco.MjModel, toward: float) -> float:
    """The margin from seven bisections, each a tilt over one second that is held for another."""
    low, high = 0.0, 32.0
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if tilt_and_hold(model, middle, toward, 1.0, 1.0) else (low, middle)
    return (low + high) / 2
