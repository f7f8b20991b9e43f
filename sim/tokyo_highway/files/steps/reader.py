"""Turn the steps of a scenario or a game into actions, one step after another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, cast

from ...model.actions import Action, Move
from ...model.errors import Where, choices, quoted
from ...model.frozen import FrozenMap
from ...model.game import GameMove, Observed
from .. import values
from ..tables import Key, Table, by_type, map_schema, reference
from .kinds import GAME_STEPS, PIECE_IDS, SCENARIO_STEPS, STEP_KINDS
from .poses import ExactPose
from .step_kind import StepContext


def _all_keys(steps: Mapping[str, tuple[str, ...]]) -> set[str]:
    return {key for verb, keys in steps.items() for key in (verb, *keys)}


_SCENARIO_ONLY = _all_keys(SCENARIO_STEPS) - _all_keys(GAME_STEPS)


class Observation(Table):
    """What the players saw happen in a turn or a step. A key that is left out is not compared."""

    fell: Annotated[Any, Key("The pieces that fell.", PIECE_IDS)] = None
    eliminated: Annotated[Any, Key("The cars that were eliminated.", PIECE_IDS)] = None
    slid: Annotated[
        Any,
        Key(
            "The pieces that slid: a list, or a table that gives the pose in which each came to rest.",
            by_type(PIECE_IDS, object=map_schema(reference("ExactPose"))),
        ),
    ] = None


def read_scenario_step(context: StepContext, step: Any, where: Where) -> Move:
    kind = STEP_KINDS[_verb_of(step, where, SCENARIO_STEPS)]
    actions = kind.read(step, where, context.numbers).actions(context, where)
    return Move(where, cast(tuple[Action, ...], actions))


def read_game_step(context: StepContext, step: Any, where: Where) -> GameMove:
    for key in values.table(step, where):
        if key in _SCENARIO_ONLY:
            raise where.error(
                f"{key} belongs to scenarios, and is not valid in a game. "
                "An accident is written with knocked, touched, push or shake."
            )
    kind = STEP_KINDS[_verb_of(step, where, GAME_STEPS)]
    own_keys = {key: value for key, value in step.items() if key != "expect"}
    actions = kind.read(own_keys, where, context.numbers).actions(context, where)
    expect = read_observed(context, step["expect"], where.at("expect")) if "expect" in step else None
    return GameMove(where, actions, expect)


def read_observed(context: StepContext, given: Any, where: Where) -> Observed:
    """Read the `expect` table of a game's step or turn."""
    seen, names = Observation.read(given, where), context.names
    fell = names.able_to_fall(seen.fell, where.at("fell")) if "fell" in given else None
    eliminated = None
    if "eliminated" in given:
        here = where.at("eliminated")
        eliminated = tuple(names.game_car(name, here) for name in names.existing_list(seen.eliminated, here))
    if "slid" not in given:
        return Observed(fell, eliminated)
    here = where.at("slid")
    if not isinstance(seen.slid, Mapping):
        return Observed(fell, eliminated, FrozenMap(dict.fromkeys(names.existing_list(seen.slid, here))))
    poses = {
        names.existing(name, here): ExactPose.read(pose, here.at(name), context.numbers).to_pose(
            here.at(name)
        )
        for name, pose in seen.slid.items()
    }
    return Observed(fell, eliminated, FrozenMap(poses))


def _verb_of(step: Any, where: Where, valid: Mapping[str, tuple[str, ...]]) -> str:
    """Find the one key that says what a step does, and check that its other keys go with that verb."""
    verbs = [key for key in values.table(step, where) if key in valid]
    if len(verbs) > 1:
        raise where.error(
            f"a step does one thing, but this has {' and '.join(verbs)}. Write them as two steps."
        )
    if not verbs:
        known = _all_keys(valid)
        if (stray := next((key for key in step if key not in known), None)) is not None:
            raise where.error(f"unknown key {quoted(stray)}. {choices(stray, valid)}")
        raise where.error(f"the step does not say what to do. It needs one of: {', '.join(valid)}.")
    verb = verbs[0]
    for key in step:
        if key != verb and key not in valid[verb]:
            hint = choices(key, valid[verb]) if valid[verb] else "It takes no other key."
            raise where.error(f"{quoted(key)} is not a key of a {verb} step. {hint}")
    return verb
