"""Ladders, lips, pads and scales against closed forms; the arch against a real one; and a detailed mesh."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy.optimize import brentq

import tokyo_highway as th
from tests.shapes import lipped_road, wedge
from tests.statics import test_own_sets as cases
from tokyo_highway.parallel import cores

from ..harness import ACCURACY, SPEED, Options, figure, table

REAL_ARCH = 4.7  # degrees


@figure(ACCURACY)
def own_sets(options: Options) -> str:
    with tempfile.TemporaryDirectory() as folder:
        lipped = {"road.mesh": lipped_road(Path(folder, "road.stl")), **cases.TALL_SMOOTH_CAR}
        padded = {"road.pads": 15, "friction.pad": 0.7}
        listed = [
            (
                "Ladder at 60° on a smooth wall",
                cases.ladder(60, 0),
                180,
                {},
                cases.ladder_slips_at(60, 0.35, 0),
            ),
            (
                "Ladder at 55° on a rough wall",
                cases.ladder(55),
                180,
                {},
                cases.ladder_slips_at(55, 0.35, 0.4),
            ),
            ("Smooth car tips over a lip", cases.CAR_AT_LIP, 0, lipped, cases.car_tips_over_lip_at(2)),
            ("Padded ramp slips", cases.ramp(8), 0, padded, cases.ramp_slips_at(cases.ramp(8), 0.7, 0.7)),
        ]
        rows = []
        for name, steps, toward, pieces, truth in listed:
            errors = (
                [cases.margin(steps, toward, engine, **pieces, scale=scale) - truth for scale in (0.5, 1, 4)]
                for engine in ("auto", "pybullet")
            )
            rows.append((name, f"{truth:.2f}°", *(", ".join(f"{one:+.2f}" for one in own) for own in errors)))
    return table(("Case", "Truth", "Error of statics at scales 0.5, 1 and 4", "Of PyBullet"), rows)


@figure(ACCURACY)
def arch(options: Options) -> str:
    perfect = th.load("arch")

    def with_chamfer(chamfer: float) -> float:
        with tempfile.TemporaryDirectory() as folder:
            wedge(path := Path(folder, "wedge.stl"), 92.5, 107.5, 5, 40, chamfer)
            steps = [{**step, "mesh": path} for step in perfect.steps]
            return th.margin(th.Scenario(steps, pieces=perfect.pieces), trials=0).tilt

    def misplaced(deviation: float) -> float:
        return th.margin(
            perfect, tolerance={"placement": deviation}, trials=options.count(40), jobs=cores()
        ).as_built.median

    chamfer = brentq(lambda size: with_chamfer(size) - REAL_ARCH, 0.1, 2, xtol=0.01)
    rows = [
        ("Perfect", f"{th.margin(perfect, trials=0).tilt:.2f}°"),
        (f"Each edge of a joint chamfered by {chamfer:.2f} mm (fitted)", f"{with_chamfer(chamfer):.2f}°"),
        *(
            (
                f"`placement = {size}`, the median as built",
                f"{misplaced(size):.2f}°",
            )
            for size in (0.5, 1, 1.5)
        ),
    ]
    return table(("The arch", "It falls at"), rows)


@figure(SPEED)
def detailed_mesh(options: Options) -> str:
    ball = trimesh.creation.uv_sphere(count=(155, 155))
    corners = ball.vertices * (8, 4, 3.5)
    corners[:, 2] = np.maximum(corners[:, 2] + 0.5 * np.sin(1.5 * corners[:, 0]) * (corners[:, 2] > 0), -2.5)
    with tempfile.TemporaryDirectory() as folder:
        trimesh.Trimesh(corners, ball.faces).export(car := Path(folder, "car.stl"))

        def seconds(*more: str) -> float:
            command, began = (
                [sys.executable, "-m", "tokyo_highway", "run", "tower", *more],
                time.perf_counter(),
            )
            subprocess.run(
                command, env={**os.environ, "XDG_CACHE_HOME": folder}, check=True, capture_output=True
            )
            return time.perf_counter() - began

        plain, first, again = (
            seconds(),
            seconds("--set", f"car.mesh={car}"),
            seconds("--set", f"car.mesh={car}"),
        )
    rows = [
        (name, f"{one:.1f} s", f"{one / plain:.1f}×")
        for name, one in ((f"A wavy car of {len(ball.faces):,} triangles", first), ("The same again", again))
    ]
    return table(("`highway run tower` with", "Time", "Against the default car"), rows)
