"""Make the study of a sweep that has only a scenario and the ranges to vary."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..model.errors import InputError, Where, quoted
from . import values
from .decimal_commas import may_have_decimal_commas
from .formulas import has_unit
from .loading import Pieces, check, unchecked_as_kind
from .scenarios import Scenario
from .studies import Study


def study_varying(
    scenario: Any, vary: Mapping[str, Any], pieces: Pieces, changes: Mapping[str, float | str] | None
) -> Study:
    """A study of one scenario that requires nothing. A range may be a text, as for `typed_range`."""
    if isinstance(scenario, Study):
        raise InputError("vary: a study has its own ranges. Choose among them with keys, or give a scenario.")
    loaded = scenario if isinstance(scenario, Scenario) else unchecked_as_kind(Scenario, scenario)
    ranges = {
        key: typed_range(given, "vary") if isinstance(given, str) else given
        for key, given in values.table(vary, Where(("vary",))).items()
    }
    study = Study([loaded], vary=ranges, require={"expect": False}, title=loaded.title)
    check(study, pieces, changes)
    return study


def typed_range(typed: str, argument: str) -> dict[str, object]:
    """Turn MIN:MAX or A,B,C into an entry of a study's `[vary]`. `argument` names it in an error."""
    low, colon, high = typed.partition(":")
    parts = [low, high] if colon else typed.split(",")
    if not colon and (may_have_decimal_commas("choices", typed.strip()) or len(set(parts)) < len(parts)):
        raise InputError(
            f"{argument}: {quoted(typed)} repeats a value, or has decimal commas. "
            "Give each value once, with a decimal point, as in 10.5,12.5."
        )
    fractions = [part for part in parts if re.fullmatch(r"[\d\s-]+/[\d\s]+", part)]
    if fractions and any(map(has_unit, parts)):
        raise InputError(
            f"{argument}: {quoted(fractions[0])} has no unit, and would be in millimetres. "
            'Give each value its own, as in "3/8 in,1/2 in".'
        )
    return {"min": low, "max": high} if colon else {"choices": parts}
