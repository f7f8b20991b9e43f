"""The `[tolerance]` table: how much a hand and a workshop err, and presets for the usual ways of working."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from ..model import limits
from ..model.box import WOOD_ERRORS
from ..model.errors import Where
from ..model.frozen import FrozenMap
from .tables import Table, number, word
from .values import Numbers

# docs/files.md says which of these values are assumed, and which follow from published ones.
PRESETS: Mapping[str, Mapping[str, float]] = {
    "hand-sawn": {"height": 0.3, "askew": 1.0, "bow": 0.3, "twist": 1.0, "diameter": 0.06, "density": 0.16},
    "laser-cut": {"height": 0.06, "askew": 0.3, "bow": 0.2, "twist": 0.5, "diameter": 0.06, "density": 0.08},
    "printed": {"height": 0.1, "askew": 0.1, "bow": 0.1, "twist": 0.2, "diameter": 0.1, "density": 0.02},
}


class Tolerance(Table):
    """The standard deviations of the errors in making the pieces and in placing them by hand."""

    placement: Annotated[float, number("The error in where a piece is put.", (0, 100), "mm")] = 0.5
    rotate: Annotated[float, number("The error in a piece's direction.", (0, 180), "degrees")] = 1.0
    height: Annotated[float, number("The error in a pillar's height.", (0, 100), "mm")] = 0.1
    grip: Annotated[float, number("The error in a piece's friction, as a share of it.", (0, 1))] = 0.05
    askew: Annotated[
        float, number("How far each end of a pillar is out of square.", limits.ASKEW, "degrees")
    ] = 0.0
    bow: Annotated[float, number("How far a road is bowed.", (0, limits.BOW[1]), "mm")] = 0.0
    twist: Annotated[float, number("How far a road is twisted.", (0, limits.TWIST[1]), "degrees")] = 0.0
    diameter: Annotated[float, number("The error in a pillar's diameter.", (0, 5), "mm")] = 0.0
    density: Annotated[
        float, number("The error in a piece's density: up to 1 a share of it, above 1 in kg/m³.", (0, 1_000))
    ] = 0.0
    preset: Annotated[
        str | None, word("A way of making the pieces. The table's other keys replace its values.", PRESETS)
    ] = None


DEFAULT_TOLERANCE: FrozenMap[float] = FrozenMap(
    {name: field.default for name, field in Tolerance.model_fields.items() if name != "preset"}
)
VARIED = tuple(f"tolerance.{name}" for name in DEFAULT_TOLERANCE)  # as a study's [vary] names them


def read_tolerance(typed: Any, where: Where, numbers: Numbers | None = None) -> FrozenMap[float]:
    """Return only the errors that a `[tolerance]` table sets, by its own keys or by its preset."""
    table = Tolerance.read({} if typed is None else typed, where, numbers)
    own = {key: getattr(table, key) for key in DEFAULT_TOLERANCE if key in table.model_fields_set}
    return FrozenMap({**(PRESETS[table.preset] if table.preset else {}), **own})


def read_wood_tolerance(typed: Any, where: Where, numbers: Numbers | None = None) -> FrozenMap[float]:
    """Read the tolerances of a game between bots, which has only the errors of the wood."""
    errors = read_tolerance(typed, where, numbers)
    for key in typed or ():
        if key not in (*WOOD_ERRORS, "preset"):
            raise where.at(key).error(
                f"games between bots take only {', '.join(WOOD_ERRORS)} and preset. "
                "Their pillars have the box's heights, and unsteadiness sets the errors of their hands."
            )
    return wood_only(errors)


def wood_only(tolerance: Mapping[str, float]) -> FrozenMap[float]:
    """The errors of the wood that are not 0."""
    return FrozenMap({key: tolerance[key] for key in WOOD_ERRORS if tolerance.get(key)})


def read_varied(key: str, value: Any, where: Where, numbers: Numbers) -> float:
    """Read one value that a study gives to a key of `VARIED`."""
    if key == "tolerance.density":  # always a share here, so that one range cannot mix two units
        return numbers.one(value, where, (0, 1), "as a share of the density")
    return float(Tolerance.declared_keys()[key.removeprefix("tolerance.")].read_at(value, where, numbers))


def varied_tolerance(values: Mapping[str, float]) -> dict[str, float]:
    """The tolerances among a candidate's values, under their names in `[tolerance]`."""
    return {key.removeprefix("tolerance."): value for key, value in values.items() if key in VARIED}
