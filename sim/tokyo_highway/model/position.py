"""The pieces, and the state of the whole table between two steps, as frozen data."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from .box import Box, Kind, Shape, noun_for
from .frozen import FrozenMap, changed
from .space import Bounds, Pose, Vec, dot

State = Literal["standing", "slid", "fallen", "eliminated", "removed", "in-hand"]

# What keeps a piece in place: nothing; a hole in the board; glue; the hand, which has not let go yet; or a
# game record that is being followed, and has the piece standing.
Mount = Literal["free", "hole", "glue", "hand", "record"]
Material = Literal["wood", "car", "ground"]

# The ground's names begin with a space, which no piece's id can.
BOARD = " board"
TABLE = " table"

TOUCH = 0.1  # mm; two pieces touch when they come this near
MOVED = 1.0  # mm; a piece that slipped no further still stands
CLOSE_TILT = 0.5  # degrees; a structure within this tilt of its limit is a close call
CLOSE_SHIFT = 0.25  # mm; so is one whose load is this near the edge of what supports it
PATCH = 1.5  # mm; the least radius of a pressed area, since wood never touches in a point. It is assumed.
END_GRAIN = 0.7  # the cosine between a pillar's axis and a push, above which that is on its end
ON_PAD = 0.1  # the cosine between a road's up axis and a push on it, above which that is on its underside
TOPPLED = 5.0  # degrees from the way up that it was seated; a piece that tipped further has fallen


@dataclass(frozen=True)
class Piece:
    """One piece and its present pose. Each piece has its own shape, mass, mount and friction."""

    id: str
    shape: Shape
    mass: float
    pose: Pose
    seat: Pose  # where it was last put
    size: str | None = None  # the size's name, if it has one
    state: State = "standing"
    carriers: tuple[str, ...] = ()  # what lay under it when it was let go
    road: str | None = None  # for a car, the road that it was last put on
    hole: str | None = None
    mount: Mount = "free"
    material: Material = "wood"
    grip: float = 1.0  # multiplies the friction of each of its contacts
    parked: bool = False  # it fell on the table, and takes no further part
    aimed: tuple[str, ...] = ()  # the supports that its step named, if it came to lie above them
    owner: str | None = None  # in a game
    footing: tuple[tuple[str, Pose], ...] = ()  # where its carriers lay then, if not on their own seats
    inertia: Vec | None = None  # g·mm² about its own axes, in place of that of a solid piece
    bounds: Bounds = field(init=False, compare=False, repr=False)  # along the board's axes

    def __post_init__(self) -> None:
        object.__setattr__(self, "bounds", _bounds(self.shape, self.pose))

    @property
    def kind(self) -> Kind:
        return self.shape.kind

    @property
    def noun(self) -> str:
        """What players call it: its kind, or else `disc` or `building`."""
        return noun_for(self.shape.kind, self.size)

    @property
    def present(self) -> bool:
        """Whether the piece is on the table, and other pieces can collide with it."""
        return self.state in ("standing", "slid", "fallen") and not self.parked

    @property
    def upright(self) -> bool:
        """Whether the piece is still part of the structure: it stands, or has only slid."""
        return self.state in ("standing", "slid")

    @property
    def free(self) -> bool:
        """Whether forces can move the piece."""
        return self.mount == "free"

    @property
    def held(self) -> bool:
        """Whether the hand still holds the piece."""
        return self.mount == "hand"

    @property
    def fixed(self) -> bool:
        """Whether a hole, glue or a game record keeps the piece in place."""
        return self.mount not in ("free", "hand")

    def at(self, pose: Pose) -> Piece:
        """The same piece at another pose."""
        return self.changed(pose=pose)

    def changed(self, **fields: Any) -> Piece:
        """A copy with new values in these fields. It is much quicker than `dataclasses.replace`."""
        copy = changed(self, **fields)
        if "pose" in fields or "shape" in fields:
            copy.__dict__["bounds"] = _bounds(copy.shape, copy.pose)
        return copy


def _bounds(shape: Shape, pose: Pose) -> Bounds:
    """The bounding box of a shape at a pose, along the board's axes."""
    (length, width, height), (cx, cy, cz), (ux, uy, uz) = shape.size, pose.position, pose.up
    if shape.flaws:
        height += 2 * shape.extra_height
    if shape.kind == "pillar":
        x = (abs(ux) * height + math.hypot(uy, uz) * width) / 2
        y = (abs(uy) * height + math.hypot(ux, uz) * width) / 2
        z = (abs(uz) * height + math.hypot(ux, uy) * width) / 2
    elif shape.round_ends:
        (fx, fy, fz), (lx, ly, lz) = pose.forward, pose.left
        x = (abs(fx) * (length - width) + math.hypot(fx, lx) * width + abs(ux) * height) / 2
        y = (abs(fy) * (length - width) + math.hypot(fy, ly) * width + abs(uy) * height) / 2
        z = (abs(fz) * (length - width) + math.hypot(fz, lz) * width + abs(uz) * height) / 2
    else:
        (fx, fy, fz), (lx, ly, lz) = pose.forward, pose.left
        x = (abs(fx) * length + abs(lx) * width + abs(ux) * height) / 2
        y = (abs(fy) * length + abs(ly) * width + abs(uy) * height) / 2
        z = (abs(fz) * length + abs(lz) * width + abs(uz) * height) / 2
    return (cx - x, cy - y, cz - z, cx + x, cy + y, cz + z)


@dataclass(frozen=True)
class Position:
    """Every piece by its id, with the piece set, the table's tilt and the time."""

    box: Box = field(default_factory=Box)
    pieces: FrozenMap[Piece] = field(default_factory=FrozenMap)
    down: Vec = (0.0, 0.0, -1.0)  # gravity's direction in the board's axes: the table's tilt
    time: float = 0.0  # seconds simulated so far
    # The contacts and forces that statics last found, from which it starts again. They may be out of date.
    forces: object = field(default=None, compare=False, repr=False)

    @property
    def held(self) -> list[str]:
        """The ids of the pieces that the hand has not let go of."""
        return [piece.id for piece in self.pieces.values() if piece.held]


def pair_friction(box: Box, a: Piece, b: Piece, end_grain: bool = False, pad: bool = False) -> float:
    """The coefficient of static friction between two pieces, or between a piece and the ground.

    `end_grain` says that a pillar touches with its end, which matters only against other wood. `pad`
    says that a road touches with one of its pads.
    """
    pair = (a.material, b.material)
    wood = "friction.end_grain" if end_grain else "friction.wood"
    key = "friction.car" if "car" in pair else "friction.board" if "ground" in pair else wood
    return box["friction.pad" if pad else key] * a.grip * b.grip


def pair_frictions(box: Box, a: Piece, b: Piece) -> Vec:
    """The coefficients between two pieces: on their sides, on a pillar's end, and on a pad."""
    return pair_friction(box, a, b), pair_friction(box, a, b, True), pair_friction(box, a, b, pad=True)


def on_end_grain(a: Piece, b: Piece, normal: Vec) -> bool:
    """Whether a contact with this normal is on the end of a pillar, which includes its rim."""
    return any(piece.kind == "pillar" and abs(dot(piece.pose.up, normal)) > END_GRAIN for piece in (a, b))


def on_pad(road: Piece, point: Vec, push: Vec) -> bool:
    """Whether a push in this direction, at this point, is on one of a road's pads."""
    from_end = road.shape.size[0] / 2 - abs(road.pose.to_own(point)[0])
    return road.shape.pads > 0 and from_end <= road.shape.pads and dot(road.pose.up, push) > ON_PAD
