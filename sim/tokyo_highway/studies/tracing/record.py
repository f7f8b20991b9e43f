"""Write a reading of a photo as a game record, and replay it until it fits."""

from __future__ import annotations

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...files.piece_sets import piece_set_of
from ...files.records import SHORT_TURNS, Record, saved_rules
from ...geometry.from_above import Block, headroom
from ...geometry.seats import seated
from ...model.actions import Place
from ...model.errors import IllegalMove, InputError
from ...model.frozen import FrozenMap
from ...model.game import GameAction, GameState
from ...model.space import sub
from ...play.game_step import read_move
from ...play.history import History
from ...play.replay import ReplayResult, replay
from ...rules.boxed.short_form import car_spots
from ...rules.judging import Outcome, judge_step
from ...rules.positions import with_pieces
from .layout import Layout
from .readings import Reading

FIT = 3.0  # mm at a scale of 1, by which a position may be shifted
CAR_ROOM = (4.0, 2.5, 1.5, 0.5, 0.0)  # mm at that scale that are left round a car, if they can be


def pillar_names(layout: Layout, reading: Reading) -> dict[str, str]:
    """What the record calls each marked pillar."""
    names = {road.end: f"{road.player}-start" for road in layout.roads if not road.start}
    names |= {layout.roads[n].end: f"p{turn}" for turn, n in enumerate(reading.order, 1) if n is not None}
    return {mark: name for mark, name in names.items() if mark}


def fitted_record(layout: Layout, reading: Reading, first: str, title: str) -> tuple[Record, ReplayResult]:
    """The record with its positions mended, and the replay that mended them.

    Raises `InputError`, which names the road, if no small shifts make it a legal game with the marked cars.
    """
    marks = layout.marks
    keys: dict[str, Any] = {
        "title": title,
        "rules": saved_rules(FrozenMap({**marks.rules, "first": first})),
        "pieces": piece_set_of(marks.settings),
    }
    turns = [{"steps": [step], "expect": {"fell": []}} for step in _steps(layout, reading)]
    try:
        record = Record(turns or [{"steps": [], "open": True}], setup=_setup(layout, reading), **keys)
        result = replay(record, fit=min(FIT * max(layout.box.scale, 1), 20))
    except InputError as error:
        raise marks.where.error(_in_marks_words(str(error), layout, reading)) from None
    history = result.histories()[-1]
    _check(layout, reading, result, history.state)
    played = {step.turn: dict(step.typed or {}) for step in reversed(history.steps)}
    short = [
        step if {*SHORT_TURNS} & step.keys() else {"steps": [step]} for _, step in sorted(played.items())
    ]
    return Record(
        short or record.turns, setup=history.layout, expect={"result": result.result}, **keys
    ), result


def wrong_scores(layout: Layout, reading: Reading, first: str) -> int:
    """How many roads would score otherwise than marked. It is quick, since nothing is simulated."""

    def set_down(state: GameState, action: GameAction, _following: GameAction | None) -> Outcome:
        if isinstance(action, Place):
            state = replace(state, position=with_pieces(state.position, seated(state.position, action)))
        return Outcome(state)

    marks, wrong = layout.marks, 0
    with suppress(IllegalMove, InputError):  # which the replay will explain
        rules = FrozenMap({**marks.rules, "first": first})
        history = History.start(rules, marks.settings, "", _setup(layout, reading), marks.where)
        state = history.state
        for step, n in zip(_steps(layout, reading), reading.order, strict=True):
            actions = read_move(state, step, marks.where).actions
            state = judge_step(history.ruleset, state, actions, set_down, perform_illegal=True).state
            wrong += n is not None and layout.roads[n].cars != sum(
                one.turn == state.turn for one in state.scores
            )
            state = state if state.is_over else history.ruleset.end_turn(state)
    return wrong


def _setup(layout: Layout, reading: Reading) -> dict[str, Any]:
    found = {}
    for n, road in enumerate(layout.roads):
        if not road.start:
            low, top = layout.ends(n, *layout.discs_of(n, reading.heights))
            found[road.player] = {"at": _spot(layout, top), "toward": _direction(sub(low, top))}
    return found


def _steps(layout: Layout, reading: Reading) -> list[dict[str, Any]]:
    names, cars = pillar_names(layout, reading), _car_spots(layout, reading)
    steps: list[dict[str, Any]] = []
    for n in reading.order:
        if n is None:
            steps.append({"stuck": True})
            continue
        road, discs = layout.roads[n], layout.discs_of(n, reading.heights)
        start, end = layout.ends(n, *discs)
        step: dict[str, Any] = {"exit": _direction(sub(end, start))}
        if road.end:
            step = {"to": _spot(layout, end), "discs": discs[1]}
            step |= {"junction": True} if layout.marks.pillars[road.end].junction else {}
        steps.append({**step, "after": names[str(road.start)], **({"cars": cars[n]} if cars[n] else {})})
    return steps


def _spot(layout: Layout, point: tuple[float, ...]) -> list[float]:
    return [round(layout.box.typed(mm), 1) for mm in point[:2]]


def _direction(way: tuple[float, ...]) -> float:
    return round(math.degrees(math.atan2(way[1], way[0])) % 360, 1)


def _car_spots(layout: Layout, reading: Reading) -> list[list[float]]:
    """For each road, spots for its cars that are clear of the other roads, the later ones included."""
    box, (length, width, height) = layout.box, (side / 2 for side in layout.box.car().size)
    blocks = [layout.block(n, *layout.discs_of(n, reading.heights)) for n in range(len(layout.roads))]
    cars: list[Block] = []
    found: list[list[float]] = [[] for _ in blocks]
    for n, (road, block) in enumerate(zip(layout.roads, blocks, strict=True)):
        others = [other for other in blocks if other is not block]

        def car_at(along: float, on: Block = block) -> Block:
            z = on.z + along * on.slope + on.half_height + height
            return Block(on.x + along * on.dx, on.y + along * on.dy, z, *on[3:6], length, width, height)

        for _ in range(road.cars):
            tries = ((room * box.scale, spot) for room in CAR_ROOM for spot in car_spots(box))
            clear = (
                spot
                for room, spot in tries
                if all(
                    headroom(car_at(spot), other, room) >= min(room, box.scale) for other in (*others, *cars)
                )
            )
            along = next(clear, 0.0) if road.start else 0.0
            cars.append(car_at(along))
            found[n].append(box.typed(along))
    return found


def _check(layout: Layout, reading: Reading, result: ReplayResult, state: GameState) -> None:
    """Refuse a replay that is illegal, in which something falls, or whose cars are not the marked ones."""
    placed = Counter(score.turn for score in state.scores if score.car)
    faults = [(fault.turn, fault.message) for fault in (result.illegal, result.differs) if fault]
    faults += [
        (turn, f"it scores {placed[turn]}, and is marked with {layout.roads[n].cars} cars.")
        for turn, n in enumerate(reading.order, 1)
        if n is not None and placed[turn] != layout.roads[n].cars
    ]
    if faults:
        turn, message = min(faults, key=lambda fault: fault[0])
        n = reading.order[turn - 1]
        raise layout.marks.where.at(f"turn {turn}" if n is None else layout.roads[n].mark.name).error(
            f"in the replay, {_in_marks_words(message, layout, reading)} Check its marks, and their heights."
        )


def _in_marks_words(message: str, layout: Layout, reading: Reading) -> str:
    """A message about the record, with the names of the marks for its pillars and roads."""
    names = {name: f"pillar {mark}" for mark, name in pillar_names(layout, reading).items()}
    names |= {f"{road.player}-entrance": road.mark.name for road in layout.roads if not road.start}
    names |= {
        f"r{turn}": layout.roads[n].mark.name for turn, n in enumerate(reading.order, 1) if n is not None
    }
    return re.sub(
        r"\b([pr]\d+|\w+-start|\w+-entrance)(?:-\d+)?\b", lambda found: names.get(found[1], found[0]), message
    )
