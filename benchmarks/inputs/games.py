"""Seeded games between bots, and their records as a person might type them from a photo."""

from __future__ import annotations

import math
import random
from typing import Any

import tokyo_highway as th
from tokyo_highway.bots.players import bot_named
from tokyo_highway.bots.turns import play_turn
from tokyo_highway.model.errors import Where
from tokyo_highway.model.frozen import thaw


def bots_game(rules: dict[str, Any], unsteadiness: float, seed: int) -> th.Record:
    """A game between `careful` bots. For an odd seed, blue is `random`."""
    game, rng = th.Game(rules=rules), random.Random(seed)
    while game.result == "unfinished" and game.turn <= 40:
        name = "random" if seed % 2 and game.player == "blue" else "careful"
        if play_turn(game, bot_named(name, Where())[1], unsteadiness, rng).capped:
            break
    return game.record()


def roughly_typed(record: th.Record, error: float, seed: int) -> th.Record:
    """The record with every position that it types moved by up to `error` mm, evenly over that disc."""
    rng = random.Random(seed)

    def moved(*values: float) -> list[float]:
        distance, angle = error * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        shift = (distance * math.cos(angle), distance * math.sin(angle))
        shift = shift if len(values) == 2 else (rng.uniform(-error, error),)
        return [round(value + part, 2) for value, part in zip(values, shift, strict=True)]

    def support(item: str) -> str:
        size, *spot = item.split()
        if len(spot) != 2:
            return item
        if spot[0][0].isalpha():
            return f"{size} {spot[0]} {moved(float(spot[1]))[0]}"
        return "{} {} {}".format(size, *moved(*map(float, spot)))

    def rough(step: dict[str, Any]) -> None:
        step |= {key: moved(*step[key]) for key in ("at", "to") if key in step}
        if offsets := [key for key in ("along", "across") if key in step]:
            step |= dict(zip(offsets, moved(*(step[key] for key in offsets)), strict=True))
        if "lap" in step:
            step["lap"] = {name: max(0.0, moved(lap)[0]) for name, lap in step["lap"].items()}
        if isinstance(step.get("on"), list):
            step["on"] = list(map(support, step["on"]))

    turns = thaw(record.turns)
    for turn in turns:
        for step in turn.get("steps", [turn]):
            rough(step)
    return th.Record(
        turns, rules=record.rules, setup=record.setup, pieces=record.pieces, expect=record.expect
    )
