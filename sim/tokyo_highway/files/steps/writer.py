"""Write actions, positions and observations back as the steps of a file."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...geometry.solids import solid_of
from ...model.actions import Action, Place
from ...model.box import Box
from ...model.game import Observed
from ...model.position import Piece, Position
from ..values import SCALE_POWERS
from .kinds import STEP_KINDS
from .poses import pose_table

# The keys of a step whose numbers grow with the piece set's `scale`, each with its unit.
_SCALED = {
    **dict.fromkeys(("size", "at", "along", "across", "lap", "approach", "drop", "diameter", "bow"), "mm"),
    "position": "mm",
    "mass": "g",
    "inertia": "g·mm²",
}
_FASTENED = ("hole", "glue")  # the mounts that a file writes as `fixed`


def unscaled(table: Mapping[str, Any], box: Box) -> dict[str, Any]:
    """A step with real lengths, as a file with this piece set must have it."""

    def divided(value: Any, by: float) -> Any:
        if isinstance(value, Mapping):
            return {key: divided(one, by) for key, one in value.items()}
        if isinstance(value, list | tuple):
            return [divided(one, by) for one in value]
        return value if isinstance(value, str) else float(f"{value / by:.12g}")

    found = dict(table)
    for key, value in table.items() if box.scale != 1 else ():
        if key in _SCALED:
            found[key] = divided(value, box.scale ** SCALE_POWERS[_SCALED[key]])
        elif key == "pose":
            found[key] = unscaled(value, box)
    return found


def observed_table(seen: Observed, box: Box) -> dict[str, Any]:
    """The `expect` table of a game's step or turn."""
    slid = {name: unscaled(pose_table(pose), box) for name, pose in (seen.slid or {}).items() if pose}
    return {"fell": list(seen.fell or ()), "eliminated": list(seen.eliminated or ()), "slid": slid}


def position_steps(position: Position) -> list[dict[str, Any]]:
    """Steps that set every piece exactly where it lies, and let go of them all together."""
    pieces = [piece for piece in position.pieces.values() if piece.present]
    pieces.sort(key=lambda p: (p.kind == "car", p.mount not in _FASTENED, p.pose.position[2]))
    steps: list[dict[str, Any]] = []
    for piece in _after_their_carriers(pieces):
        size = piece.shape.size if piece.kind == "block" else piece.size
        step: dict[str, Any] = {piece.kind: piece.id, **({"size": size} if size else {})}
        step |= _own_shape(piece, position.box)
        if piece.hole and piece.hole not in position.pieces:
            step["on"] = piece.hole
        else:
            step |= {
                "pose": pose_table(piece.pose),
                "fixed" if piece.mount in _FASTENED else "hold": True,
            }
        if not math.isclose(piece.mass, solid_of(piece.shape).mass(position.box.density(piece.kind))):
            step["mass"] = piece.mass
        step |= {"inertia": piece.inertia} if piece.inertia else {}
        steps.append(unscaled({**step, "grip": piece.grip} if piece.grip != 1 else step, position.box))
    steps[-1].pop("hold", None)
    return steps


def _after_their_carriers(pieces: list[Piece]) -> list[Piece]:
    """The same order, but with no ramp before the top of its higher stack."""
    waiting, ordered = {piece.id: piece for piece in pieces}, []

    def add(name: str) -> None:
        if piece := waiting.pop(name, None):
            for carrier in piece.carriers:
                add(carrier)
            ordered.append(piece)

    for piece in pieces:
        add(piece.id)
    return ordered


def _own_shape(piece: Piece, box: Box) -> dict[str, Any]:
    """The keys that say how a piece differs from the perfect one of its size."""
    keys: dict[str, Any] = {}
    if piece.kind == "pillar":
        diameter, _, height = piece.shape.size
        keys |= {"diameter": diameter} if diameter != box.diameter else {}
        keys |= {} if piece.size else {"size": height}
    if flaws := piece.shape.flaws:
        cuts = {"foot": flaws.foot, "top": flaws.top}
        keys |= {end: cut.turned(piece.pose.yaw)._asdict() for end, cut in cuts.items() if cut.askew}
        keys |= {key: value for key, value in (("bow", flaws.bow), ("twist", flaws.twist)) if value}
    return keys


def action_steps(actions: Sequence[Action], box: Box) -> list[dict[str, Any]]:
    """Steps that do just these actions, with every number written out."""
    steps: list[dict[str, Any]] = []
    holding = False
    for action in actions:
        if isinstance(action, Place):
            # A pillar in the short form leaves held pieces held. As a step of its own it needs `hold`.
            keeps = holding and not action.lets_go
            holding = action.hold or keeps
            steps.append(place_step(replace(action, hold=holding), box))
        else:
            steps += [kind.write(action) for kind in STEP_KINDS.values() if isinstance(action, kind.action)]
    return steps


def place_step(place: Place, box: Box) -> dict[str, Any]:
    """One placement as a step of its own."""
    return unscaled(STEP_KINDS[place.kind].write(place), box)
