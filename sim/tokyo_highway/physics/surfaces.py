"""Friction, bounce and rolling resistance: what the piece set says, as numbers for single bodies."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..geometry.bearing import TOP, UNDERSIDE, face_toward
from ..geometry.movement import is_debris
from ..geometry.solids import solid_of
from ..model.box import Box
from ..model.position import BOARD, TABLE, Piece, on_end_grain, pair_friction
from ..model.space import Vec, Z, degrees_between
from .engine import Surface

ROLLING_LEVER = 1.2  # times the radius to which a pillar's rim is rounded
SPIN_LEVER = 8.0  # times the rolling lever
ROCKING_LEVER = 0.01  # mm; without it a road on two rims rocks for ever
ROLLING_SLOPE = 1.0  # degrees; on a flatter table, rolling resistance holds a lying pillar
# The engine's contact points lag behind a rolling pillar by this share of its radius, which speeds it up.
# A rolling resistance with the same lever cancels that.
CONTACT_LAG = 0.019
PARALLEL = 0.3  # degrees


def ground_surface(box: Box, under_cars: bool) -> Surface:
    wood = _wood(box)
    return Surface(wood if under_cars else box["friction.board"] / wood, math.sqrt(box["wood.bounce"]))


def lies_flat(piece: Piece, pieces: Mapping[str, Piece]) -> bool:
    """Whether a piece is parallel to all that carries it, and so rests on faces and not on rims."""
    return bool(piece.carriers) and all(_askew(piece, pieces.get(name)) < PARALLEL for name in piece.carriers)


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


def rolls_freely(piece: Piece, down: Vec) -> bool:
    """Whether a piece is a pillar lying on a tilted table, where nothing should slow its rolling."""
    return (
        piece.kind == "pillar"
        and down[2] > -math.cos(math.radians(ROLLING_SLOPE))
        and abs(piece.pose.up[2]) < 0.1
    )


def surface_of(
    box: Box, piece: Piece, pieces: Mapping[str, Piece], neighbours: list[Piece], down: Vec
) -> Surface:
    """A piece's surface, given the pieces that it carries or lies on, and gravity's direction."""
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
    if not piece.free:
        return Surface(friction, bounce, anchored)
    if rolls_freely(piece, down):
        lever = CONTACT_LAG * piece.shape.size[0] / 2 / max(ground_surface(box, False).friction, 0.1)
        return Surface(friction, bounce, anchored, lever)

    # The engine multiplies a lever by the other body's friction. Divide by the greatest of them, so that
    # no joint gets more than the lever.
    others = [_friction(box, other) * (2 if other.kind == "pillar" else 1) for other in neighbours]
    if not piece.upright or not neighbours or BOARD in piece.carriers or TABLE in piece.carriers:
        others.append(ground_surface(box, piece.kind == "car").friction)
    partner = max(*others, 0.1 * _wood(box))
    if piece.kind == "pillar":
        # Rolling resistance stops a pillar wobbling itself over, and lets a fallen one stop. It widens
        # the foot by its lever, which is about what the rounded rim takes away.
        lever = ROLLING_LEVER * solid_of(piece.shape).parts[0].edge / partner
        return Surface(friction, bounce, anchored, lever, SPIN_LEVER * lever)
    rocks = piece.kind != "car" and piece.upright and not lies_flat(piece, pieces)
    return Surface(friction, bounce, anchored, ROCKING_LEVER / partner if rocks else 0.0)


def _wood(box: Box) -> float:
    return math.sqrt(max(box["friction.wood"], 1e-4))


def _friction(box: Box, piece: Piece) -> float:
    """A piece's factor. That of a pillar is enough for its ends and for its side, until it has fallen."""
    if piece.kind == "pillar" and box["friction.end_grain"] > box["friction.wood"] and not is_debris(piece):
        return piece.grip * box["friction.end_grain"] / _wood(box)
    return piece.grip * (box["friction.car"] / _wood(box) if piece.kind == "car" else _wood(box))


def joint_friction(box: Box, a: Piece, b: Piece, normal: Vec) -> float:
    """The static friction in a joint with this normal, which tells a pillar's end from its side."""
    return pair_friction(box, a, b, on_end_grain(a, b, normal))
