"""The two steps in which a turn of the boxed edition is written on one line."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated, Any

from ...model import limits
from ...model.actions import Place
from ...model.editions import GREY
from ...model.errors import Where, choices
from ...model.game import Build, built_ids
from .. import values
from ..piece_keys import count_key
from ..tables import HERE, Key, flag, list_schema, number, number_schema, one_or_list_schema, piece_id, vector
from ..values import Numbers
from .step_kind import Actions, StepContext, StepKind

_DISCS = count_key(
    "How many discs the new pillar has, a yellow one included.",
    limits.DISCS,
    if_missing="say how many discs the new pillar has, as in discs = 2.",
)


def _distances(value: Any, numbers: Numbers) -> tuple[float, ...]:
    listed = value if isinstance(value, list | tuple) else [value]
    values.items(listed, HERE, limits.CARS[1], "cars")
    return tuple(numbers.one(one, HERE, limits.OFFSET, "mm") for one in listed)


def _spot_or_direction(value: Any, numbers: Numbers) -> Any:
    if isinstance(value, list | tuple):
        return numbers.several(value, HERE, "xy", limits.OFFSET, "mm")
    return numbers.one(value, HERE, limits.ANGLE, "degrees")


class BuildStep(StepKind):
    """The keys that both steps share."""

    action = Build
    in_scenarios = False
    after: Annotated[
        str | None,
        piece_id("The open end that it continues: a pillar such as p3, or the number of its turn."),
    ] = None
    along: Annotated[float | None, number("Shift the road toward its new end.", limits.OFFSET, "mm")] = None
    across: Annotated[float | None, number("Shift the road to its left.", limits.OFFSET, "mm")] = None
    rotate: Annotated[float | None, number("Turn the road anticlockwise.", limits.ANGLE, "degrees")] = None
    cars: Annotated[
        tuple[float, ...],
        Key(
            "Where the cars that it scores stand: for each, the distance along the road from its middle.",
            one_or_list_schema(number_schema(limits.OFFSET), limits.CARS[1]),
            _distances,
            numeric=True,
        ),
    ] = ()

    def actions(self, context: StepContext, where: Where) -> Actions:
        box, names, verb = context.box, context.names, self.verb()
        if not box.traits.has_discs:
            raise where.at(verb).error(
                'only the boxed edition has this step. Add edition = "boxed" to [rules].'
            )
        keys = {"to" if key == verb else key: getattr(self, key) for key in self.declared_keys()}
        build = Build(**{**keys, "after": self._end(context, where), "discs": round(keys.get("discs", 0))})
        discs, road = built_ids(context.turn, build.discs)
        for name in discs:
            names.add(Place(name, box.sized("pillar", GREY)), box, where)
        names.add(Place(road, box.sized("road", "long")), box, where)
        return (build,)

    def _end(self, context: StepContext, where: Where) -> str | None:
        """The id of a disc or a road at the end that is meant."""
        if self.after is None:
            return None
        pillar = f"p{self.after}" if self.after.isdecimal() else self.after
        for name in (self.after, f"{pillar}-1", f"{pillar.lower()}-1"):
            if context.names.known(name) and name not in context.names.setup.car_ids:
                return name
        pillars = (name.removesuffix("-1") for name in context.names.in_use if name[0] + name[-2:] == "p-1")
        starts = (place.id for place in context.names.setup.set_up if place.kind == "pillar")
        raise where.at("after").error(
            f"no pillar is called {pillar!r} by this step. {choices(pillar, [*starts, *pillars])}"
        )

    @classmethod
    def write(cls, action: Build) -> dict[str, Any]:
        step = {cls.verb() if key == "to" else key: value for key, value in asdict(action).items()}
        return {key: step[key] for key in cls.declared_keys() if step[key] != cls.model_fields[key].default}


class ToStep(BuildStep):
    """Build a pillar, lay a road to it, and place the cars that the road scores."""

    to: Annotated[tuple[float, float], vector("Build a pillar at this spot.", "xy", limits.OFFSET, "mm")]
    discs: Annotated[float, _DISCS]
    junction: Annotated[bool, flag("Its top disc is a yellow one.")] = False


class ExitStep(BuildStep):
    """Lay a road from a pillar of one disc down to the table, and place its car."""

    exit: Annotated[
        Any,
        Key(
            "Lay an exit in this direction, in degrees anticlockwise from +x, or toward this spot [x, y].",
            {"anyOf": [number_schema(limits.ANGLE), list_schema(number_schema(limits.OFFSET), 2, 2)]},
            _spot_or_direction,
            numeric=True,
        ),
    ]
