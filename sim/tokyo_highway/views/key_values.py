"""The words and units in which reports show tolerances, piece keys and the figures of a study."""

from __future__ import annotations

from collections.abc import Mapping

from ..files.place_formulas import is_place_formula
from ..lengths import is_length, report_unit, shown_length
from ..model.box import WOOD_ERRORS

ERROR_NAMES = {
    "placement": "pieces that are put off their spot",
    "rotate": "pieces that are put down turned",
    "height": "pillars that are too tall or too short",
    "grip": "scatter in friction",
    "askew": "pillar ends that are out of square",
    "bow": "bowed roads",
    "twist": "twisted roads",
    "diameter": "pillars that are too thick or too thin",
    "density": "scatter in density",
}


def shown_tolerance(error: str, size: float) -> str:
    """A standard deviation with its unit."""
    if error in ("rotate", "askew", "twist"):
        return f"{size:g}°"
    if error in ("grip", "density"):
        return f"{size:g} kg/m³" if size > 1 else f"{100 * size:.3g}%"
    return shown_length(size, 2)


def describe_wood(tolerance: Mapping[str, float]) -> str:
    """A sentence that lists the errors of the wood, or nothing if the wood is perfect."""
    listed = [f"{key} {shown_tolerance(key, tolerance[key])}" for key in WOOD_ERRORS if tolerance.get(key)]
    return f"The wood is imperfect, with these standard deviations: {', '.join(listed)}." if listed else ""


def is_in_mm(name: str) -> bool:
    """Whether a varied key or a figure is a length. A parameter's unit is not known."""
    lengths = ("slack", "room", *(f"tolerance.{key}" for key in ("placement", "height", "bow", "diameter")))
    return is_length(name) or name in lengths or is_place_formula(name)


def shown_value(key: str, value: float) -> str:
    """Format the value of a key as it could be typed in a file."""
    return shown_length(value, None) if is_in_mm(key) and report_unit() != "mm" else f"{value:g}"
