"""Every kind of step, each declared once: its keys, where it is valid, and the actions that it stands for.

To add a kind, write a subclass of `StepKind` here and list it in `STEP_KINDS`. The reader, the writer, the
error messages and the JSON Schema all follow from that.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from ...model import limits
from ...model.actions import Lean, Place, Push, Remove, Shake, Tilt, Wait
from ...model.box import Cut, Kind
from ...model.editions import DEFAULT_EDITION, EDITIONS
from ...model.errors import Where
from ...model.game import Brush, Knock, Stuck
from ...model.space import ZERO, Vec
from .. import values
from ..mesh_paths import MeshPath
from ..tables import (
    HERE,
    TEXT,
    Key,
    Table,
    flag,
    map_schema,
    nested,
    number,
    number_schema,
    one_or_list_schema,
    piece_id,
    vector,
)
from .boxed_kinds import ExitStep, ToStep
from .placement import DISTANCE, PlacementReader
from .poses import ExactPose, pose_table
from .step_kind import Actions, StepContext, StepKind

PIECE_IDS = one_or_list_schema(TEXT, limits.PIECES)


class Leaning(Table):
    """A piece that leans on another, with its foot on the ground."""

    against: Annotated[str, piece_id("The piece that it rests on.")]
    angle: Annotated[
        float,
        number(
            "Its angle with the ground.",
            limits.LEAN,
            "degrees",
            if_missing='say how steep it is, as in { against = "wall", angle = 60, toward = 0 }.',
        ),
    ]
    toward: Annotated[
        float, number("The direction in which it rises, anticlockwise from +x.", limits.ANGLE, "degrees")
    ] = 0.0


class PlacementStep(StepKind):
    """The keys that all steps that place a piece share.

    A key that is a field of `Place` too is copied to it and written back, with no further code.
    """

    action = Place
    kind: ClassVar[Kind]
    exclusive: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "pose": ("at", "on", "approach", "drop", "along", "across", "rotate", "lap", "against"),
        "lap": ("along", "against"),
        "lean": ("pose", "on", "along", "lap", "against", "down"),
        "mesh": ("size",),
        "drop": ("fixed", "approach"),
        "hold": ("fixed",),
        "speed": ("fixed", "hold", "approach"),
        "spin": ("fixed", "hold", "approach"),
        "down": ("pose", "at", "against"),
        "mass": ("density",),
    }

    on: Annotated[
        Any,
        Key(
            'What it rests on: a hole ("A2"), a piece, or a list of supports to lie across. In a list, an '
            'item such as "tall A1", "short r1 -40" or "hub = medium 50 -80" first sets a new pillar.',
            one_or_list_schema(TEXT, limits.SUPPORTS, least=1),
        ),
    ] = None
    at: Annotated[tuple[float, float] | None, vector("The spot on the board.", "xy", limits.OFFSET, "mm")] = (
        None
    )
    along: Annotated[float, number("Shift it along the length.", limits.OFFSET, "mm")] = 0.0
    across: Annotated[float, number("Shift it to the left of the length.", limits.OFFSET, "mm")] = 0.0
    rotate: Annotated[float, number("Turn it anticlockwise.", limits.ANGLE, "degrees")] = 0.0
    lap: Annotated[
        Any,
        Key(
            "{ ID = MM }: its nearer end reaches this far onto that support. In place of along.",
            {**map_schema(number_schema(DISTANCE)), "minProperties": 1, "maxProperties": 1},
        ),
    ] = None
    against: Annotated[str | None, piece_id("Slide it along the length until it touches this piece.")] = None
    pose: Annotated[ExactPose | None, nested("Put it exactly there.", ExactPose, in_games=False)] = None
    lean: Annotated[Leaning | None, nested("Lean it on another piece.", Leaning, in_games=False)] = None
    fixed: Annotated[bool, flag("Glue it in place.", in_games=False)] = False
    approach: Annotated[
        Vec | None,
        vector(
            "The hand brings it from this offset.", ("dx", "dy", "dz"), limits.OFFSET, "mm", in_games=False
        ),
    ] = None
    mass: Annotated[float | None, number("Its mass, in place of the wood's.", limits.MASS, "g")] = None
    density: Annotated[float | None, number("Its own density.", limits.DENSITY, "kg/m³")] = None
    grip: Annotated[float | None, number("A factor on each of its frictions.", limits.GRIP)] = None
    drop: Annotated[float, number("Let go this far above its seat.", DISTANCE, "mm", in_games=False)] = 0.0
    hold: Annotated[bool, flag("Hold it until a later piece is let go.", in_games=False)] = False
    speed: Annotated[
        Vec | None,
        vector("It is let go with this velocity.", ("vx", "vy", "vz"), limits.SPEED, "mm/s", in_games=False),
    ] = None
    spin: Annotated[
        Vec | None,
        vector(
            "It is let go turning about the board's axes.", "xyz", limits.SPIN, "degrees/s", in_games=False
        ),
    ] = None
    inertia: Annotated[
        Vec | None,
        vector("Its moments of inertia about its own axes.", "abc", limits.INERTIA, "g·mm²", in_games=False),
    ] = None

    def actions(self, context: StepContext, where: Where) -> Actions:
        """The new pillars that the step's list of supports sets, and then its own piece."""
        given = {key: getattr(self, key) for key in self.model_fields_set}
        active = {key for key, value in given.items() if value or key not in ("fixed", "hold", "drop")}
        for key, others in self.exclusive.items():
            if key in active and (other := next((name for name in others if name in active), None)):
                raise where.error(f"{key} and {other} cannot go together.")
        if given.get("size", "") is None:
            raise where.error(self.declared_keys()["size"].if_missing)
        if self.inertia and 2 * max(self.inertia) > 1.01 * sum(self.inertia):
            raise where.at("inertia").error(
                f"no body has {list(self.inertia)}: each moment is at most the sum of the other two."
            )
        if self.pose:
            given["pose"] = self.pose.to_pose(where.at("pose"))
        if self.lean:
            given["lean"] = Lean(self.lean.against, self.lean.angle, self.lean.toward)
        for end in given.keys() & {"foot", "top"}:
            given[end] = Cut(given[end].askew, given[end].toward)
        return PlacementReader(self.kind, given, context, where).read()

    @classmethod
    def write(cls, action: Place) -> dict[str, Any]:
        length, _, height = action.shape.size
        sizes = {"pillar": height, "road": length, "block": None if action.shape.mesh else action.shape.size}
        special = {
            cls.kind: action.id,
            "size": action.size or sizes.get(cls.kind),
            "on": action.hole or (action.on[0] if len(action.on) == 1 else action.on) or None,
            "pose": action.pose and pose_table(action.pose),
            "lap": action.lap and dict([action.lap]),
            "lean": action.lean and action.lean._asdict(),
            "mesh": action.shape.mesh and MeshPath.of(action.shape.mesh),
            "foot": action.foot and action.foot._asdict(),
            "top": action.top and action.top._asdict(),
        }
        step = {key: special[key] if key in special else getattr(action, key) for key in cls.declared_keys()}
        return {key: value for key, value in step.items() if value != cls.model_fields[key].default}


def _size(kind: Kind, dimension: str) -> Key:
    """The size of a pillar or a road. `PlacementReader` reads it, because a parameter may be meant."""
    names = ", ".join(EDITIONS[DEFAULT_EDITION].sizes[kind])
    listed = " ".join(f"{one.title} edition: {', '.join(one.sizes[kind])}." for one in EDITIONS.values())
    known = sorted({size for one in EDITIONS.values() for size in one.sizes[kind]})
    return Key(
        f"The name of a size, or in a scenario its {dimension} in mm. {listed}",
        {"anyOf": [{"enum": known}, number_schema(limits.DIMENSION)]},
        if_missing=f"a {kind} needs a size: {names} or a number.",
        numeric=True,
    )


class AskewEnd(Table):
    """A pillar's end that is cut out of square."""

    askew: Annotated[
        float,
        number(
            "How far it is out of square.",
            limits.ASKEW,
            "degrees",
            if_missing="say how far it is out of square, as in { askew = 1.5, toward = 90 }.",
        ),
    ]
    toward: Annotated[float, number("The direction, anticlockwise from +x.", limits.ANGLE, "degrees")] = 0.0


class PillarStep(PlacementStep):
    """Place a pillar."""

    kind = "pillar"
    pillar: Annotated[str, piece_id("Place a pillar with this id.")]
    size: Annotated[Any, _size("pillar", "height")]
    diameter: Annotated[float | None, number("Its own diameter.", limits.DIMENSION, "mm")] = None
    foot: Annotated[AskewEnd | None, nested("An askew foot, on which it leans `toward`.", AskewEnd)] = None
    top: Annotated[AskewEnd | None, nested("An askew top, which is lowest `toward`.", AskewEnd)] = None


class RoadStep(PlacementStep):
    """Place a road."""

    kind = "road"
    road: Annotated[str, piece_id("Place a road with this id.")]
    size: Annotated[Any, _size("road", "length")]
    down: Annotated[
        float | None,
        number("Lay it from its one support down to the ground, toward this side.", limits.ANGLE, "degrees"),
    ] = None
    bow: Annotated[float, number("How far its middle lies above its ends.", limits.BOW, "mm")] = 0.0
    twist: Annotated[
        float,
        number("How far its front is turned against its rear, left edge up.", limits.TWIST, "degrees"),
    ] = 0.0


class CarStep(PlacementStep):
    """Place a car, or move one."""

    kind = "car"
    car: Annotated[str, piece_id("Place a car with this id, or move it if it is on the board.")]


class BlockStep(PlacementStep):
    """Place a block."""

    kind = "block"
    in_games = False
    block: Annotated[str, piece_id("Place a block with this id.")]
    size: Annotated[
        Vec | None,
        vector("The size of a rectangular block.", ("length", "width", "height"), limits.DIMENSION, "mm"),
    ] = None
    mesh: Annotated[
        Any, Key("An STL or OBJ file, in mm, relative to this file. In place of size.", {"type": "string"})
    ] = None


class RemoveStep(StepKind):
    """Take a piece away."""

    action = Remove
    in_games = False
    remove: Annotated[str, piece_id("Take this piece away without a jolt.")]

    def actions(self, context: StepContext, where: Where) -> Actions:
        del context.names.in_use[context.names.existing(self.remove, where.at("remove"))]
        return super().actions(context, where)


class WaitStep(StepKind):
    """Let time pass."""

    action = Wait
    wait: Annotated[float, number("Simulate this long.", (0, limits.SECONDS), "s")]

    def actions(self, context: StepContext, where: Where) -> Actions:
        context.count_seconds("wait", self.wait, limits.SECONDS, where)
        return super().actions(context, where)


class TiltStep(StepKind):
    """Tilt the table."""

    action = Tilt
    in_games = False
    tilt: Annotated[float, number("Tilt the table this far, and leave it so.", limits.TILT, "degrees")]
    toward: Annotated[float, number("Downhill, anticlockwise from +x.", limits.ANGLE, "degrees")] = 0.0


class ShakeStep(StepKind):
    """Shake the table sideways."""

    action = Shake
    shake: Annotated[float, number("Shake the table with this peak acceleration.", limits.SHAKE, "g")]
    hz: Annotated[float, number("The frequency.", limits.HERTZ, "Hz")] = Shake.hz
    seconds: Annotated[float, number("The duration.", (0, limits.SHAKE_SECONDS), "s")] = Shake.seconds
    toward: Annotated[float, number("The direction, anticlockwise from +x.", limits.ANGLE, "degrees")] = 0.0

    def actions(self, context: StepContext, where: Where) -> Actions:
        context.count_seconds("shake", self.seconds, limits.SHAKE_SECONDS, where)
        return super().actions(context, where)


class PushStep(StepKind):
    """Flick a piece."""

    action = Push
    push: Annotated[str, piece_id("Flick this piece.")]
    speed: Annotated[Vec, vector("The velocity that it gets.", ("vx", "vy", "vz"), limits.SPEED, "mm/s")] = (
        ZERO
    )
    spin: Annotated[
        Vec, vector("The spin that it gets, about the board's axes.", "xyz", limits.SPIN, "degrees/s")
    ] = ZERO

    @classmethod
    def write(cls, action: Push) -> dict[str, Any]:
        return {"push": action.id, "speed": action.speed} | (
            {"spin": action.spin} if any(action.spin) else {}
        )

    def actions(self, context: StepContext, where: Where) -> Actions:
        if not self.model_fields_set & {"speed", "spin"}:
            raise where.error(
                "a push needs speed = [vx, vy, vz], in mm/s, or spin = [x, y, z], in degrees/s."
            )
        if context.names.existing(self.push, where.at("push")) in context.names.fixed:
            raise where.at("push").error(f"{self.push!r} is fixed, so a flick cannot move it.")
        return super().actions(context, where)


class StuckStep(StepKind):
    """Say that the player cannot build."""

    action = Stuck
    in_scenarios = False
    stuck: Annotated[
        bool,  # whether both players are stuck
        Key(
            'true if the player cannot build, or "both" if neither player can.',
            {"enum": [True, "both"]},
            lambda value, _: value is not True and values.word(value, HERE, ("true", "both")) == "both",
        ),
    ]

    @classmethod
    def write(cls, action: Stuck) -> dict[str, Any]:
        return {"stuck": "both" if action.both else True}


class KnockedStep(StepKind):
    """Record pieces that a hand knocked over."""

    action = Knock
    in_scenarios = False
    knocked: Annotated[Any, Key("The pieces that the player's hand knocked over.", PIECE_IDS)]

    def actions(self, context: StepContext, where: Where) -> Actions:
        if not (names := context.names.able_to_fall(self.knocked, where.at("knocked"))):
            raise where.at("knocked").error("the list of pieces is empty.")
        return (Knock(names),)


class TouchedStep(StepKind):
    """Record a car that a hand touched."""

    action = Brush
    in_scenarios = False
    touched: Annotated[str, piece_id("The car that the player's hand touched.")]

    def actions(self, context: StepContext, where: Where) -> Actions:
        if context.box.traits.has_discs:
            raise where.at("touched").error(
                "a touch eliminates no car in the boxed edition. For a car that fell, write knocked = [ID]."
            )
        return (Brush(context.names.game_car(self.touched, where.at("touched"))),)


STEP_KINDS: Mapping[str, type[StepKind]] = {
    kind.verb(): kind
    for kind in (
        *(PillarStep, RoadStep, CarStep, BlockStep),
        *(RemoveStep, WaitStep, TiltStep, ShakeStep, PushStep),
        *(StuckStep, KnockedStep, TouchedStep),
        *(ToStep, ExitStep),
    )
}

# For each verb, the other keys that its step may have. Any step of a game may also say what was seen.
SCENARIO_STEPS = {
    verb: (*kind.declared_keys(),)[1:] for verb, kind in STEP_KINDS.items() if kind.in_scenarios
}
GAME_STEPS = {
    verb: (*(name for name, key in kind.declared_keys().items() if key.in_games), "expect")[1:]
    for verb, kind in STEP_KINDS.items()
    if kind.in_games
}
NUMERIC_KEYS = frozenset(
    name for kind in STEP_KINDS.values() for name, key in kind.declared_keys().items() if key.numeric
)
