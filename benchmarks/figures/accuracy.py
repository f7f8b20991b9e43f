"""Verdicts, margins and slack against closed forms, and against PyBullet alone."""

import math
import random
from collections import defaultdict
from typing import NamedTuple
from unittest.mock import patch

import tokyo_highway as th
from tokyo_highway.model.actions import Push
from tokyo_highway.model.position import Position
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.physics.step import Step
from tokyo_highway.play.close_calls import simulate_checked
from tokyo_highway.play.simulation import simulate

from ..harness import ACCURACY, Options, each, figure, share, table
from ..inputs import boxed_cases, cases, disc_highways, slack, wood_cases
from ..inputs.games import bots_game
from ..inputs.highways import highway, imperfect_highway, ramp
from ..inputs.mixed_structures import mirrored, mixed_structure, with_bystander
from ..inputs.side_contacts import side_contact

CASES = [
    *cases.limits("default", 0, 0),
    *cases.limits("default", 45, 45),
    *cases.odd_limits(4, seed=1),
    *(case for toward in (0, 33, 225) for case in cases.extreme_pillars(toward)),
    *cases.figures("default", 0),
    *cases.figures("default", 45),
    *cases.figures("slim", 200),
    *cases.figures("stout", 117),
    *(case for toward in (0, 33, 135, 250) for case in cases.flicks(toward)),
    *(case for toward in (0, 33) for case in wood_cases.every_case(toward)),
    *(case for yaw in (0, 33) for case in (*boxed_cases.limits(yaw), *boxed_cases.figures(yaw))),
    *cases.long_figures(45),
]
NEXT_OF_ITS_FAMILY = 3_000_000  # added to a seed


def case_result(number: int) -> float:
    return CASES[number].measure()


@figure(ACCURACY)
def known_answers(options: Options) -> str:
    groups = defaultdict(list)
    for case, value in zip(CASES, each(case_result, range(options.count(len(CASES)))), strict=False):
        groups[case.name].append((case, value - case.truth))
    rows = []
    for name, results in groups.items():
        first, errors = results[0][0], [error for _, error in results]
        missed = any(not case.allowed[0] <= error <= case.allowed[1] for case, error in results)
        digits = 3 if first.unit == "g" or name.startswith(("Drift", "Height")) else 2
        span = dict.fromkeys(f"{error:+z.{digits}f}" for error in (min(errors), max(errors)))
        rows.append(
            (
                f"{name} ({first.unit})",
                f"{first.truth:.{digits}f}",
                " to ".join(span) + " **missed**" * missed,
            )
        )
    return table(("Case", "Truth", "Error"), rows)


def tilted_structure(seed: int) -> tuple[th.Scenario, float]:
    """A structure of the family `seed % 3`, and a direction in which to tilt it."""
    family, number = seed % 3, seed // 3
    toward = round(random.Random(-seed).uniform(0, 360), 1)
    if family == 0 and number % 10 == 9:
        steps = disc_highways.highway(number, 2, sloppy=2)
        return th.Scenario(steps, pieces=disc_highways.BOXED, eliminations=False), toward
    if family == 0:
        return ramp(number // 2) if number % 2 else (th.Scenario(highway(number // 2)), toward)
    return th.Scenario(imperfect_highway(number) if family == 1 else side_contact(number)), toward


def margin_error(seed: int) -> float | None:
    """Our margin minus PyBullet's, for the first structure from this seed on that plainly stands.

    It is None if our margin needed PyBullet.
    """
    while True:
        scenario, toward = tilted_structure(seed)
        if (found := th.margin(scenario, toward=toward)).stands and not found.close:
            break
        seed += NEXT_OF_ITS_FAMILY
    if found.method != "statics":
        return None
    return found.tilt - th.margin(scenario, toward=toward, engine="pybullet").tilt


@figure(ACCURACY)
def margins(options: Options) -> str:
    found = each(margin_error, range(90_000, 90_000 + 3 * options.count(100)))
    families = ("Perfect ramps and highways", "Hand-sawn highways", "Side contacts")
    rows = []
    for name, group in (*((name, found[n::3]) for n, name in enumerate(families)), ("All", found)):
        errors = [error for error in group if error is not None]
        near, late = sum(abs(error) <= 0.5 for error in errors), sum(error > 1 for error in errors)
        extremes = f"{max(errors):+.2f}° and {min(errors):+.2f}°"
        rows.append(
            (name, share(len(group) - len(errors), len(group)), share(near, len(errors)), late, extremes)
        )
    return table(
        ("Structures", "Needed PyBullet", "Within 0.5°", "Over 1° late", "Latest and earliest"), rows
    )


class CheckedVerdict(NamedTuple):
    stands: bool
    close: bool
    alone: bool | None  # whether it stands in PyBullet alone; None if that gives no verdict
    same_elsewhere: bool  # mirrored, and beside a bystander


def stands(scenario: th.Scenario, **options: bool) -> bool | None:
    try:
        return th.run(scenario, **options).verdict == "stands"
    except th.SimulationError:
        return None


def checked_verdict(seed: int) -> CheckedVerdict:
    scenario = mixed_structure(seed)
    result = th.run(scenario)
    ours = result.verdict == "stands"
    same = not ours or result.close or all(map(stands, (mirrored(scenario), with_bystander(scenario))))
    return CheckedVerdict(ours, result.close, stands(scenario, skipping=False), same)


@figure(ACCURACY)
def verdicts(options: Options) -> str:
    found = each(checked_verdict, range(40_000, 40_000 + 4 * options.count(50)))
    rows = []
    for n, name in enumerate(
        ("Side contacts", "Perfect highways", "Hand-sawn highways", "Extreme masses and sizes")
    ):
        group = found[n::4]
        plain = [one for one in group if not one.close and one.alone is not None]
        standing, failing = ([one for one in plain if one.stands == side] for side in (True, False))
        rows.append(
            (
                name,
                f"{sum(one.close for one in group)} of {len(group)}",
                f"{sum(one.alone is True for one in standing)} of {len(standing)}",
                f"{sum(one.same_elsewhere for one in standing)} of {len(standing)}",
                f"{sum(not one.alone for one in failing)} of {len(failing)}",
                sum(one.alone is None for one in group),
            )
        )
    header = (
        *("Structures", "Close calls", "Plainly stands, and does in PyBullet alone"),
        *("And does mirrored, and beside another piece", "Plainly fails, and does in PyBullet alone"),
        "No verdict in PyBullet alone",
    )
    return table(header, rows)


@figure(ACCURACY)
def slacks(options: Options) -> str:
    found = [one for one in each(slack.measure, range(100, 100 + options.count(40))) if one]
    others = [stood for one in found for stood in one["others"]]
    under, over = (share(sum(one[key] for one in found), len(found)) for key in ("under", "over"))
    rows = [
        (f"Stands with {slack.ERROR} mm less than the slack", under),
        (f"Fails with {slack.ERROR} mm more", over),
        (
            f"Stands with any piece shifted at random, by {slack.ERROR} mm less",
            share(sum(others), len(others)),
        ),
    ]
    return table(("The shift is really made", "Result"), rows)


class Jolt(NamedTuple):
    fell: set[str] | None
    fell_all_awake: set[str] | None
    close: bool  # looked for only if they differ


def fallen_after(position: Position, push: Push) -> set[str] | None:
    """The pieces that fall, or None if there is no verdict."""
    try:
        return {
            event.piece for event in simulate(position, push, Watcher()).clip.events if event.kind == "fell"
        }
    except th.SimulationError:
        return None


def simulate_all_awake(step, names, statics, holds, doomed, apart, simulate=Step.simulate) -> None:
    """In place of `Step.simulate`: every piece is awake, and none is fixed again until all rest."""
    simulate(step, step.scene.pieces, None, holds, doomed, False)


def jolts_of_game(seed: int) -> list[Jolt]:
    """Five flicks of a road, each in another position of one boxed game, as an unsteady hand gives them."""
    record, rng, found = bots_game({"edition": "boxed"}, 0.0, seed), random.Random(seed), []
    for _ in range(5):
        position = th.replay(record, until=rng.randint(2, min(16, len(record.turns)))).recording.end
        road = rng.choice(
            [piece.id for piece in position.pieces.values() if piece.kind == "road" and piece.upright]
        )
        speed, way = rng.uniform(100, 300), rng.uniform(0, math.tau)
        push = Push(road, (speed * math.cos(way), speed * math.sin(way), 0.0))
        ours = fallen_after(position, push)
        with patch.object(Step, "simulate", simulate_all_awake):
            all_awake = fallen_after(position, push)
        differs = ours is not None and ours != all_awake
        close = differs and bool(simulate_checked(position, push, Watcher(), repeat=True)[1].close_calls)
        found.append(Jolt(ours, all_awake, close))
    return found


@figure(ACCURACY)
def jolts(options: Options) -> str:
    tried = [jolt for game in each(jolts_of_game, range(500, 500 + options.count(40))) for jolt in game]
    found = [one for one in tried if one.fell is not None and one.fell_all_awake is not None]
    ours, awake = (sum(one[side] is None for one in tried) for side in (0, 1))
    other = [one for one in found if one.fell != one.fell_all_awake]
    missed = [one for one in other if not one.fell]
    rows = [
        ("No verdict; and none with every piece awake", f"{ours} and {awake} of {len(tried)}"),
        ("Something falls", share(sum(bool(one.fell) for one in found), len(found))),
        ("The same pieces fall as with every piece awake", share(len(found) - len(other), len(found))),
        ("Of the others, marked as close calls", f"{sum(one.close for one in other)} of {len(other)}"),
        (
            "Nothing falls, though it does with every piece awake, and that is not marked",
            sum(not one.close for one in missed),
        ),
    ]
    return table(("Jolts of boxed positions", "Result"), rows)
