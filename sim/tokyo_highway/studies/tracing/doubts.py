"""Say what a photo leaves open, whether that matters, and what to ask."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...model.results.replay import ReplayData
from ...views.text import listed
from .camera import FOCAL_ERROR, typed_focal
from .order import Orders, TooManyOrders, able_players
from .readings import Reading, Readings

LEAST_SLANT = 15.0  # degrees from straight down


class Doubts(NamedTuple):
    sentences: list[str]
    heights: dict[str, list[int]]  # for each pillar that is not settled, the heights that fit
    turns: dict[int, list[str]]  # for each turn that is not settled, the roads that fit
    question: str | None


def doubts_of(readings: Readings, chosen: Reading, result: ReplayData) -> Doubts:
    """`chosen` is the reading that the record has, and `result` its replay."""
    about_heights, heights, pillar_question = _heights(readings, chosen, result)
    about_order, turns, turn_question = _order(readings, chosen)
    said = [*about_heights, *about_order, *_about_the_fit(readings)]
    if readings.first != readings.layout.marks.rules["first"]:
        said.append(
            f"No game fits in which red began, so {readings.first} is taken to have. If not, "
            "give `first` in the rules."
        )
    said += [
        f"{turn.player.capitalize()} stopped building with pieces in hand, "
        f"and is taken to have been stuck in turn {number}."
        for number, turn in enumerate(chosen.table.turns, 1)
        if turn.is_stuck
    ]
    if result.result == "unfinished":
        said.append(
            f"Nobody has won, and {result.to_move} has the pieces for another road. If the game ended here, "
            "a player found no room to build, or had paid discs for an accident. A photo shows neither."
        )
    elif result.reason != "all-cars":
        said.append(
            "The result depends on the discs that were left. "
            "Any that were paid for an accident do not show in a photo."
        )
    return Doubts(said, heights, turns, pillar_question or turn_question)


def _about_the_fit(readings: Readings) -> Iterator[str]:
    """Signs that a mark is wrong, or that the camera is too uncertain to rule heights out."""
    marks, camera = readings.layout.marks, readings.layout.camera
    if readings.overruled:
        yield (
            "A road or a car may be missing. "
            f"The heights that fit the roads' length far better give no game: {readings.overruled}."
        )
    if marks.focal and abs(math.log(camera.focal / typed_focal(marks))) > 3 * FOCAL_ERROR:
        yield "The sheet does not fit the focal length. Check its size, and that the photo is not cropped."
    is_guessed = any(not (pillar.discs or pillar.start) for pillar in marks.pillars.values())
    if is_guessed and (not marks.focal or abs(camera.turn[2, 2]) > math.cos(math.radians(LEAST_SLANT))):
        why = "was taken from nearly straight above" if marks.focal else "has no known focal length"
        yield f"The photo {why}, so still other heights may fit. Count the discs where you can."


def _entropy(weights: Iterable[float]) -> float:
    """How much an answer with these chances would tell."""
    listed = list(weights)
    return -sum(weight / sum(listed) * math.log(weight / sum(listed)) for weight in listed)


def _either(options: Iterable[object]) -> str:
    return " or ".join(map(str, options))


def _heights(
    readings: Readings, chosen: Reading, result: ReplayData
) -> tuple[list[str], dict[str, list[int]], str | None]:
    layout, found = readings.layout, readings.found
    weights: dict[str, Counter[int]] = {name: Counter() for name in layout.marks.pillars}
    for reading in found:
        for name, discs in reading.heights.items():
            weights[name][discs] += math.exp(found[0].cost - reading.cost)  # type: ignore[assignment]
    unsettled = {name: sorted(own) for name, own in weights.items() if len(own) > 1}
    if not unsettled:
        unsure = (
            "The search for heights was cut short, so others may fit too. Give some pillars their `discs`."
        )
        return [unsure] * (not readings.is_whole), {}, None
    endings = {tuple(able_players(layout, reading.heights).items()) for reading in found}
    effect = "They do not change the result."
    if result.reason != "all-cars" and (len(endings) > 1 or not readings.is_whole):
        effect = "They can change the result, since they decide who had discs left."
    each = "; ".join(f"{name} has {_either(own)}" for name, own in unsettled.items())
    count = f"{len(found):,}" if readings.is_whole else f"At least {len(found):,}"
    asked = max(unsettled, key=lambda name: _entropy(weights[name].values()))
    return (
        [f"{count} sets of heights fit, and the record has a likely one: {each}. {effect}"],
        unsettled,
        f"How many discs does pillar {asked} have: "
        f"{_either(unsettled[asked])}? The record has {chosen.heights[asked]}.",
    )


def _order(readings: Readings, chosen: Reading) -> tuple[list[str], dict[int, list[str]], str | None]:
    roads, orders = readings.layout.roads, Orders(readings.layout, chosen.table)
    same = "The winner and each road's cars are the same in all of them, but a review may differ."
    with suppress(TooManyOrders):
        unsettled = {number: own for number, own in enumerate(orders.by_turn(), 1) if len(own) > 1}
        if not unsettled:
            return [], {}, None
        names = {
            number: [roads[n].mark.name for n in own if n is not None] for number, own in unsettled.items()
        }
        asked = max(unsettled, key=lambda number: _entropy(unsettled[number].values()))
        return (
            [
                f"{orders.count():,} orders of turns fit, and the record has one of them. "
                f"They differ in turns {listed([*map(str, names)])}. {same}"
            ],
            names,
            f"What did {chosen.table.turns[asked - 1].player} lay in turn {asked}: {_either(names[asked])}?",
        )
    return [f"Too many orders of turns fit to count them, and the record has one of them. {same}"], {}, None
