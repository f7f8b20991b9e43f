"""What the two editions have: their pieces, their rule options, and the presets of those."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

PLAYERS = ("red", "blue", "green", "white")  # in turn order
GREY, YELLOW = DISCS = ("grey", "yellow")  # to the physics a disc is a low pillar, with one of these sizes
SLOPE_OPTIONS = ("slope", "slope_toward")  # numbers, in degrees; a level game has neither
PRESET = "preset"  # the rule option that selects one of `PRESETS`


@dataclass(frozen=True)
class Edition:
    """What code outside `rules/` may ask about an edition, in place of its name."""

    title: str
    summary: str
    has_board: bool  # with holes and starter roads; without one, the players set up on a bare table
    has_discs: bool  # pillars are stacks of discs, roads have round ends, and a turn can be one line
    scores_cars: bool  # roads earn cars, which are never moved or eliminated; accidents cost discs
    has_tweezers: bool  # in the box
    sizes: Mapping[str, tuple[str, ...]]  # the names of the sizes of pillars and of roads
    own_keys: tuple[str, ...]  # the beginnings of the piece keys that only this edition uses
    dimensions: Mapping[str, float]  # where they differ from `box.DEFAULTS`
    counts: Mapping[int, Mapping[str, float]]  # likewise, by the number of players
    options: Mapping[str, tuple[Any, ...]]  # the values of its own rule options, with the default first
    reasons: tuple[str, ...]  # the ways in which a game can end
    builds: tuple[str, ...]  # the kinds of road that self-play counts


_PILLAR_KEYS = ("pillar.diameter", "pillar.short", "pillar.medium", "pillar.tall")
_COUNT_KEYS = ("box.cars", "box.disc.grey", "box.disc.yellow", "box.road.long", "box.buildings")
_COUNTS = {2: (10, 30, 3, 15, 0), 3: (8, 25, 2, 12, 4), 4: (7, 20, 2, 9, 4)}

# Every default here belongs to file format 1, and never changes.
DEFAULT_EDITION = "pegboard"
EDITIONS: Mapping[str, Edition] = {
    "pegboard": Edition(
        title="Pegboard",
        summary="Wooden pillars on a board. Knock the others' cars out.",
        has_board=True,
        has_discs=False,
        scores_cars=False,
        has_tweezers=False,
        sizes={"pillar": ("short", "medium", "tall"), "road": ("short", "long")},
        own_keys=(*_PILLAR_KEYS, "road.short", "board.", "box.pillar.", "box.road.short"),
        dimensions={},
        counts={},
        options={
            "pillars": ("any", "own"),
            "strikes": ("allowed", "foul", "roads"),
            "car_moves": ("level", "anywhere"),
            "spare_car": ("optional", "forced"),
            "collapse": ("return", "restore"),
            "exhaustion": ("draw", "mover-loses"),
        },
        reasons=("cars", "cannot-build"),
        builds=("all", "upper", "ramp", "strike"),
    ),
    "boxed": Edition(
        title="Boxed",
        summary="Discs and sticks on a bare table. Cross roads to place all your cars.",
        has_board=False,
        has_discs=True,
        scores_cars=True,
        has_tweezers=True,
        sizes={"pillar": DISCS, "road": ("long",)},
        own_keys=("disc.", "box.disc.", "box.buildings"),
        # Its roads and cars are assumed to be craft sticks, and cars that fit on them.
        dimensions={
            "road.long": 114.0,
            "road.width": 10.0,
            "road.thickness": 2.0,
            "car.length": 15.0,
            "car.width": 7.0,
            "car.height": 6.0,
        },
        counts={n: dict(zip(_COUNT_KEYS, map(float, counts), strict=True)) for n, counts in _COUNTS.items()},
        options={
            "entrances": ("scored", "safe"),
            "exits": ("scored", "safe"),
            "exit_scores": ("one", "crossings"),
            "all_out": ("most-cars", "draw", "last-wins"),
            "road_ends": ("apart", "stacked"),
        },
        reasons=("all-cars", "cannot-build", "most-cars"),
        builds=("all", "crossing", "junction", "exit"),
    ),
}
_SHARED_OPTIONS = {"edition": tuple(EDITIONS), "players": (2, 3, 4), "first": PLAYERS}
EDITION_OPTIONS: Mapping[str, Mapping[str, tuple[Any, ...]]] = {
    name: {**_SHARED_OPTIONS, **edition.options} for name, edition in EDITIONS.items()
}
RULE_OPTIONS = {key: values for options in EDITION_OPTIONS.values() for key, values in options.items()}


class Preset(NamedTuple):
    """Values that replace the defaults. Files name a preset, so a released one never changes."""

    title: str
    rules: Mapping[str, str]
    pieces: Mapping[str, float]


PRESETS = {
    "duel": Preset(
        "The pegboard for two, with eight roads each and hardly any draws",
        {"spare_car": "forced", "exhaustion": "mover-loses"},
        {"box.road.long": 5, "box.pillar.medium": 6, "box.pillar.tall": 6},
    ),
}
