"""The actions that a step can contain, after its formulas, sizes and short forms have been resolved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .box import Box, Cut, Kind, Shape
from .errors import Where
from .position import Mount, Piece
from .space import ZERO, Pose, Vec


class Lean(NamedTuple):
    """A piece rises from the ground at `angle` degrees in the direction `toward`, and rests on another."""

    against: str
    angle: float
    toward: float


@dataclass(frozen=True)
class Place:
    """Put a piece on its seat. docs/files.md explains each field."""

    id: str
    shape: Shape
    size: str | None = None  # the size's name, if it has one
    on: tuple[str, ...] = ()  # one piece to lie on, or several to lie across
    hole: str | None = None
    at: tuple[float, float] | None = None
    pose: Pose | None = None
    along: float = 0.0
    across: float = 0.0
    rotate: float = 0.0
    lap: tuple[str, float] | None = None
    against: str | None = None
    approach: Vec | None = None
    drop: float = 0.0
    mass: float | None = None
    grip: float | None = None
    fixed: bool = False
    hold: bool = False
    lets_go: bool = True  # whether it releases the held pieces; a bridge's own new pillars do not
    owner: str | None = None
    foot: Cut | None = None  # its direction and that of `top` are in the board's axes
    top: Cut | None = None
    bow: float = 0.0
    twist: float = 0.0
    diameter: float | None = None  # of this pillar alone; `shape` has it too
    density: float | None = None
    down: float | None = None  # for a road from its one support to the ground: the direction of its low end
    speed: Vec | None = None  # mm/s with which it is let go
    spin: Vec | None = None  # likewise, in degrees a second
    inertia: Vec | None = None
    lean: Lean | None = None
    on_ends: tuple[str, ...] = ()  # the roads on whose ends it lies as well. The rules add them, not a file.

    @property
    def needs(self) -> tuple[str, ...]:
        """The ids of the pieces on which its seat depends."""
        beside = (self.against, self.lean.against if self.lean else None)
        return (*self.on, *self.on_ends, *filter(None, beside))

    @property
    def is_gentle(self) -> bool:
        """Whether the piece is only set down, with no motion of its own."""
        return not (self.drop or self.approach or self.is_thrown)

    @property
    def is_thrown(self) -> bool:
        return any(self.speed or ()) or any(self.spin or ())

    @property
    def kind(self) -> Kind:
        return self.shape.kind

    def mount(self, box: Box, in_hole: bool) -> Mount:
        """What keeps the piece in place once it is on its seat. `in_hole` says whether that is a hole."""
        gripped = in_hole and box.play_in_hole(self.shape) <= 0
        return "hole" if gripped else "glue" if self.fixed else "hand" if self.hold else "free"


@dataclass(frozen=True)
class Remove:
    """Take a piece away."""

    id: str


@dataclass(frozen=True)
class Push:
    """Flick a piece, by giving it a velocity in mm/s, and a spin in degrees a second."""

    id: str
    speed: Vec = ZERO
    spin: Vec = ZERO


@dataclass(frozen=True)
class Wait:
    """Let time pass."""

    seconds: float


@dataclass(frozen=True)
class Tilt:
    """Tilt the table. `toward` is the direction of its low side, in degrees anticlockwise from +x."""

    degrees: float
    toward: float = 0.0


@dataclass(frozen=True)
class Shake:
    """Shake the table back and forth along the direction `toward`, in degrees anticlockwise from +x."""

    peak: float  # in g
    hz: float = 5.0
    seconds: float = 1.0
    toward: float = 0.0


@dataclass(frozen=True)
class LetGo:
    """Release the held pieces. It replaces a placement that is skipped, which would have released them."""


@dataclass(frozen=True)
class Rearrange:
    """Replace pieces by these versions of them, with new poses and states, all at the same moment."""

    pieces: tuple[Piece, ...]
    why: str
    settle: bool = True  # if not, no time passes


Action = Place | Remove | Push | Wait | Tilt | Shake | LetGo | Rearrange


@dataclass(frozen=True)
class Move:
    """The actions of one written step. A bridge in its short form has one for each new piece."""

    where: Where
    actions: tuple[Action, ...]

    def needs(self) -> list[str]:
        """The ids of the pieces from earlier steps that this step refers to."""
        made: set[str] = set()
        needed: list[str] = []
        for action in self.actions:
            if isinstance(action, Place):
                needed += [name for name in action.needs if name not in made]
                made.add(action.id)
            elif isinstance(action, Remove | Push):
                needed.append(action.id)
        return needed
