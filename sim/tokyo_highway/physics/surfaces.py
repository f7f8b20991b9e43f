"""Friction, bounce and rolling resistance: what the piece set says, as numbers for single bodies."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..geometry.bearing import TOP, UNDERSIDE, face_toward
from ..geometry.movement import is_debris
from ..geometry.solids import pads_of, solid_of
from ..model.box import Box
from ..model.position import Piece, on_end_grain, on_pad, pair_friction
from ..model.space import Vec, Z, degrees_between, scale
from .engine import Surface

ROLLING_LEVER = 1.2  # times the radius to which a pillar's rim is rounded, which it makes up for
ROCKING_LEVER = 0.01  # mm; without it a road on two rims rocks for ever
PARALLEL = 0.3  # degrees


def ground_surface(box: Box, under_cars: bool) -> Surface:
    wood = _wood(box)
    return Surface(wood if under_cars else box["friction.board"] / wood, math.sqrt(box["wood.bounce"]))


def _askew(upper: Piece, lower: Piece | None) -> float:
    """The degrees between a piece's underside and the top of its support, which is None for the ground."""
    under = face_toward(upper, UNDERSIDE, lower or upper).pose if upper.shape.flaws else upper.pose
    if lower is None:
        return degrees_between(under.up, Z)
    top = face_toward(lower, TOP, upper).pose if lower.shape.flaws else lower.pose
    return degrees_between(under.up, top.up)


def on_a_car(piece: Piece, pieces: Mapping[str, Piece]) -> bool:
    under = [pieces.get(name) for name in piece.carriers]
    return piece.kind == "car" and bool(under) and all(p and p.kind == "car" for p in under)


def surface_of(box: Box, piece: Piece, pieces: Mapping[str, Piece], neighbours: list[Piece]) -> Surface:
    """A piece's surface, given the pieces that it carries or lies on."""
    friction = _friction(box, piece)
    if on_a_car(piece, pieces) and piece.upright:
        friction = _wood(box) * piece.grip  # the product of two cars' numbers would be too low
    bounce = math.sqrt(box["wood.bounce"])
    # An anchor keeps a contact point where it was. That stops creep between flat faces, but a tilted road
    # holds only because its points wander round the rims.
    on_rims = any(
        (_askew(piece, other) if other.id in piece.carriers else _askew(other, piece)) > PARALLEL
        for other in neighbours
    )
    anchored = piece.kind == "car" or not on_rims
    if piece.kind != "pillar":
        rocking = ROCKING_LEVER * (on_rims or piece.shape.round_ends or bool(piece.shape.flaws))
        return Surface(friction, bounce, anchored, rocking, rocking, pads=pads_of(piece.shape))
    lever = ROLLING_LEVER * solid_of(piece.shape).parts[0].edge
    return Surface(friction, bounce, anchored, lever, lever * is_debris(piece), True, not piece.shape.flaws)


def _wood(box: Box) -> float:
    return math.sqrt(max(box["friction.wood"], 1e-4))


def _friction(box: Box, piece: Piece) -> float:
    """A piece's factor. It is enough for a pillar's ends and its side, and for a road's pads."""
    if piece.shape.pads:
        least = min(_wood(box), max(box["friction.board"], 0.01) / _wood(box))
        return piece.grip * max(_wood(box), box["friction.pad"] / least)
    if piece.kind == "pillar" and box["friction.end_grain"] > box["friction.wood"]:
        return piece.grip * box["friction.end_grain"] / _wood(box)
    return piece.grip * (box["friction.car"] / _wood(box) if piece.kind == "car" else _wood(box))


def joint_friction(box: Box, a: Piece, b: Piece, at: Vec, normal: Vec) -> float:
    """The static friction at a point of a joint, whose normal points toward `a`."""
    pad = on_pad(a, at, normal) or on_pad(b, at, scale(normal, -1))
    return pair_friction(box, a, b, on_end_grain(a, b, normal), pad)
