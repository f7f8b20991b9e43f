"""The trials of `odds` and their errors as tables. None is kept: they are built again from the seed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ...files.csv_files import Cell
from ...model.actions import Place, Remove
from ...model.box import Cut
from ...model.frozen import changed
from ...model.position import Position
from ...parallel import map_jobs, raise_if_machine_failed
from ...views.tabular import Table
from .trials import Outcome, Trials

ERRORS = (
    *("along_mm", "across_mm", "rotate_deg", "height_mm", "grip_share", "diameter_mm", "density_kg_m3"),
    *("bow_mm", "twist_deg", "foot_askew_deg", "top_askew_deg"),
)


class _PieceErrors(NamedTuple):
    step: int
    place: Place  # as planned
    placed: bool  # whether the trial got that far
    errors: dict[str, float]  # those of `ERRORS` that such a piece can have
    toward: tuple[float | None, float | None]  # of a pillar's askew foot and top


def trials_table(trials: Trials, count: int, jobs: int) -> Table:
    """A row for each trial, with its outcome and the largest error of each kind."""

    def rows() -> Iterator[Sequence[Cell]]:
        for number, outcome, crash in _outcomes(trials, count, jobs):
            pieces = list(_errors(trials, number, outcome))
            sizes = ([abs(piece.errors[name]) for piece in pieces if name in piece.errors] for name in ERRORS)
            yield (
                *(number, not outcome.failure and not crash, *(outcome.failure or (None, None, None))),
                *(outcome.in_engine, crash, *(max(size, default=0.0) for size in sizes)),
            )

    outcome = ("trial", "stands", "failed_step", "failed_piece", "how", "in_engine", "crash")
    return Table((*outcome, *(f"largest_{name}" for name in ERRORS)), rows())


def errors_table(trials: Trials, count: int, jobs: int) -> Table:
    """A row for each trial and placement. Those after a failure are listed too, or a mean would be biased."""

    def rows() -> Iterator[Sequence[Cell]]:
        for number, outcome, crash in _outcomes(trials, count, jobs):
            failure = outcome.failure
            for step, place, placed, errors, toward in _errors(trials, number, outcome):
                yield (
                    *(number, not failure and not crash, step, place.id, place.kind, placed),
                    *(bool(failure and failure.piece == place.id), *map(errors.get, ERRORS), *toward),
                )

    piece = ("trial", "stands", "step", "piece", "kind", "placed", "failed")
    return Table((*piece, *ERRORS, "foot_toward_deg", "top_toward_deg"), rows())


def _outcomes(trials: Trials, count: int, jobs: int) -> Iterator[tuple[int, Outcome, str | None]]:
    """Each trial in order: its number, its outcome, and its error if it reached no verdict."""
    early: dict[int, Outcome | Exception] = {}
    due = 0
    with closing(map_jobs(partial(_built, trials), range(count), jobs=jobs)) as answers:
        for number, answer in answers:
            early[number] = answer
            while due in early:
                if isinstance(outcome := early.pop(due), Exception):
                    raise_if_machine_failed(outcome)
                    yield due, Outcome(None, True), str(outcome) or type(outcome).__name__
                else:
                    yield due, outcome, None
                due += 1


def _built(trials: Trials, number: int) -> Outcome:
    return trials(number, keep_actions=True)._replace(actions=())


def _errors(trials: Trials, number: int, outcome: Outcome) -> Iterator[_PieceErrors]:
    plan, on_table = trials.plan, set()
    for step, (move, draws) in enumerate(zip(plan.moves, trials.draws(number), strict=True), 1):
        for place, (first_try, wood) in zip(move.actions, draws, strict=True):
            if isinstance(place, Remove):
                on_table.discard(place.id)
            elif isinstance(place, Place):
                hand = outcome.hands.get((step, place.id), first_try)
                made = trials.with_errors(Position(plan.box), changed(place, against=None), hand, wood)
                errors = _differences(trials, place, made, hand, is_moved=place.id in on_table)
                foot, top = (end.toward % 360 if end else None for end in (made.foot, made.top))
                yield _PieceErrors(step, place, (step, place.id) in outcome.hands, errors, (foot, top))
                on_table.add(place.id)


def _differences(
    trials: Trials, place: Place, made: Place, hand: Sequence[float], is_moved: bool
) -> dict[str, float]:
    """How a placement differs from its plan. A car that `is_moved` keeps its weight, and usually its grip."""
    tolerance, usual = trials.plan.tolerance, trials.plan.box.density(place.kind)
    errors = {}
    if not place.hole:
        errors["along_mm"], errors["across_mm"] = (draw * tolerance["placement"] for draw in hand[:2])
        errors["rotate_deg"] = hand[2] * tolerance["rotate"]
    if not (is_moved and place.grip is None):
        errors["grip_share"] = max(-1.0, hand[4] * tolerance["grip"])
    if not is_moved and not place.mass:
        errors["density_kg_m3"] = (made.density or usual) - (place.density or usual)
    if place.kind == "road":
        errors |= {"bow_mm": made.bow - place.bow, "twist_deg": made.twist - place.twist}
    if place.kind == "pillar":
        errors["height_mm"] = made.shape.size[2] - place.shape.size[2]
        errors["diameter_mm"] = made.shape.size[0] - place.shape.size[0]
        errors["foot_askew_deg"] = (made.foot or Cut()).askew
        errors["top_askew_deg"] = (made.top or Cut()).askew
    return {name: round(error, 6) for name, error in errors.items()}
