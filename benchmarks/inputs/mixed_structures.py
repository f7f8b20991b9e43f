"""Seeded structures of every kind: with side contacts, glue, flaws, and extreme masses and sizes."""

from __future__ import annotations

import random
from typing import Any

import tokyo_highway as th
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.files.steps.writer import action_steps

from .cases import Steps
from .highways import highway, imperfect_highway
from .side_contacts import side_contact

WIDE_BOARD = {"board.length": 1000, "board.width": 1000}


def mixed_structure(seed: int, tilted: bool = True) -> th.Scenario:
    """A structure of the family `seed % 4`. Half of them end with a tilt, if they may."""
    rng, number = random.Random(f"mixed {seed}"), seed // 4
    steps = (side_contact, highway, imperfect_highway, extreme_stack)[seed % 4](number)
    if tilted and rng.random() < 0.5:
        steps = [*steps, {"tilt": round(rng.uniform(1, 15), 1), "toward": rng.randrange(360)}]
    return th.Scenario(steps, pieces=WIDE_BOARD if seed % 4 == 3 else {})


def extreme_stack(seed: int) -> Steps:
    """Up to four blocks and pillars of 2 to 500 mm and 0.01 g to 5 kg, of which some are glued."""
    rng, steps = random.Random(f"extreme {seed}"), []
    size = 10 ** rng.uniform(0.6, 2.5)
    for n in range(rng.randint(2, 4)):
        length, width, height = (round(size * 2 ** rng.uniform(-1, 0.7), 1) for _ in range(3))
        step: dict[str, Any] = {"block": f"p{n}", "size": [length, width, height]}
        if rng.random() < 0.3:
            step = {"pillar": f"p{n}", "size": height, "diameter": width}
        along, across = (round(size * rng.uniform(-0.2, 0.2), 2) for _ in range(2))
        step |= {"on": f"p{n - 1}", "along": along, "across": across} if n else {"at": [0, 0]}
        steps.append({**step, "mass": round(10 ** rng.uniform(-2, 3.69), 2), "fixed": rng.random() < 0.15})
    return steps


def mirrored(scenario: th.Scenario) -> th.Scenario:
    """The same structure with y and -y exchanged. Every piece is given by its seat."""
    seats = th.run(scenario).recording.end.pieces
    steps = []
    for step in _one_piece_each(scenario):
        step = _mirrored_directions(step)
        if name := next((step[kind] for kind in ("pillar", "road", "block", "car") if kind in step), None):
            (x, y, z), (i, j, k, w) = seats[name].seat
            kept = step.keys() - {"on", "at", "along", "across", "rotate"}
            step = {key: step[key] for key in step if key in kept}
            step["pose"] = {"position": [x, -y, z], "xyzw": [-i, j, -k, w]}
        steps.append(step)
    return th.Scenario(steps, pieces=scenario.pieces)


def _one_piece_each(scenario: th.Scenario) -> Steps:
    """The steps, with a step of its own for each pillar that a road's step also places."""
    plan = resolve_scenario(scenario, scenario.settings)
    return action_steps([action for move in plan.moves for action in move.actions], plan.box)


def _mirrored_directions(step: Any) -> dict[str, Any]:
    found = {
        key: _mirrored_directions(value) if key in ("foot", "top") else value for key, value in step.items()
    }
    return found | {key: -found[key] for key in ("toward", "twist") if key in found}


def with_bystander(scenario: th.Scenario) -> th.Scenario:
    """The same structure, after a block was set on the table far from it."""
    bystander = {"block": "bystander", "size": [30, 30, 3], "at": [0, 1400], "grip": 5}
    return th.Scenario([bystander, *scenario.steps], pieces=scenario.pieces)
