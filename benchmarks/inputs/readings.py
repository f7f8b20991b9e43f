"""Noisy readings for `calibrate`, from known values, simulated in MuJoCo."""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

import tokyo_highway as th
from tokyo_highway.files.starting_files import PROTOCOL_FOLDER

from .. import peer

LEVEL_ZERO = 0.3  # degrees; the standard deviation of the error that all readings of one level share
SLIDING_NOISE, TIPPING_NOISE = 1.0, 0.4  # degrees, of one reading
KEY_OF = {"car": "friction.car", "road": "friction.wood", "board": "friction.board"}
KEY_OF["end-grain"] = "friction.end_grain"


def tilt_of(model: mujoco.MjModel, toward: float) -> float:
    """The tilt at which it gives way in MuJoCo, to 0.05°."""
    low, high = 0.0, 48.0
    for _ in range(9):
        middle = (low + high) / 2
        low, high = (middle, high) if peer.tilt_and_hold(model, middle, toward, 0.4, 0.8) else (low, middle)
    return (low + high) / 2


def scenario_tilt(scenario: th.Scenario, toward: float, frictions: Mapping[str, float]) -> float:
    """The product gives only the seats. MuJoCo gets the frictions."""
    pieces = list(th.run(scenario).recording.end.pieces.values())
    box = th.PieceSet(frictions).settings.resolve()[0]
    return tilt_of(peer.model_of(box, pieces), toward)


def leaning_pillar(askew: float, toward: float) -> mujoco.MjModel:
    """A default tall pillar as a mesh. Its foot is out of square, so that it leans toward a direction."""
    lean, way = math.radians(askew), math.radians(toward)
    angles = np.linspace(0, 2 * math.pi, 48, endpoint=False)
    x, y = 6 * np.cos(angles), 6 * np.sin(angles)
    foot = np.column_stack([x / math.cos(lean), y, 0 * x])
    top = np.column_stack(
        [x * math.cos(lean) + 60 * math.sin(lean), y, 60 * math.cos(lean) - x * math.sin(lean)]
    )
    turned = f'quat="{math.cos(way / 2)} 0 0 {math.sin(way / 2)}"'
    return mujoco.MjModel.from_xml_string(
        f"<mujoco>{peer.TUNED.format(density=700)}"
        f'<asset><mesh name="pillar" vertex="{peer.metres(np.vstack([foot, top]).ravel())}"/></asset>'
        '<worldbody><geom type="plane" size="1 1 1" friction="0.6" priority="1"/>'
        f'<body {turned}><freejoint/><geom type="mesh" mesh="pillar"/></body></worldbody></mujoco>'
    )


def protocol_readings(truth: Mapping[str, float], rng: np.random.Generator) -> list[dict]:
    """The tables of `highway new --from calibrate`, filled in with simulated readings."""
    zero, seen = rng.normal(0, LEVEL_ZERO), []
    for name, key in KEY_OF.items():
        scenario = th.load(PROTOCOL_FOLDER / f"scenarios/{name}.toml")
        # Each structure has one joint, and the MuJoCo model has one friction for all wood.
        frictions = {key: truth[key]} | ({"friction.wood": truth[key]} if name == "end-grain" else {})
        tilts = scenario_tilt(scenario, 0, frictions) + zero + rng.normal(0, SLIDING_NOISE, 3)
        seen.append({"scenario": scenario, "toward": 0, "tilt": tilts.round(1)})
    pillar = th.load(PROTOCOL_FOLDER / "scenarios/pillar.toml")
    for label in "abc" if "tolerance.askew" in truth else "":
        model = leaning_pillar(abs(rng.normal(0, truth["tolerance.askew"])), rng.uniform(0, 360))
        for toward in (0, 90, 180, 270):
            tilt = round(tilt_of(model, toward) + zero + rng.normal(0, TIPPING_NOISE), 1)
            seen.append({"scenario": pillar, "label": label, "toward": toward, "tilt": max(0.1, tilt)})
    return seen


def holds(interval: tuple[float | None, float | None], value: float) -> bool:
    low, high = interval
    return (low is None or low <= value) and (high is None or value <= high)
