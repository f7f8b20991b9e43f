"""Setting the buildings before the first turn of a boxed game. Each one starts the game's history anew."""

from __future__ import annotations

import random
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..bots.buildings import random_buildings
from ..files import values
from ..files.layouts import read_setup
from ..model.actions import Place
from ..model.box import BUILDING
from ..model.errors import IllegalMove, Where
from ..model.game_setup import GameSetup
from ..play.history import History
from ..rules.editions import ruleset_for

MOST_DRAWS = 20  # of a bot's spots, which may be taken by people's buildings


def placed(history: History) -> list[Place]:
    """The buildings that stand, in the order in which they were set."""
    return [place for place in history.state.setup.set_up if place.size == BUILDING]


def left_to_place(history: History) -> int:
    """How many more buildings may be set. There are none once a step has been played."""
    state = history.state
    if history.steps or state.setup.traits.has_board:
        return 0
    return round(state.position.box["box.buildings"]) - len(placed(history))


def next_owner(history: History) -> str:
    """Who sets the next building: they go round in reverse turn order."""
    setup, first = history.state.setup, history.opening.player
    order = (first, *setup.others(first))
    return order[-(len(placed(history)) + 1) % len(order)]


def setup_with(history: History, step: Any) -> GameSetup:
    """The set-up with one more building, which is not checked yet. `step` is `{building = [x, y]}`."""
    state = history.state
    layout = _layout_with(history, step)
    return read_setup(state.options, state.position.box, layout, Where(), history.numbers)


def check_spot(history: History, setup: GameSetup) -> None:
    """Raise `IllegalMove` if a building of this set-up touches something."""
    ruleset_for(setup).opening(history.state.position.box)


def with_building(history: History, step: Any) -> History:
    """The opening with one more building. Raises `IllegalMove` if it touches something."""
    check_spot(history, setup_with(history, step))
    return _restarted(history, _layout_with(history, step))


def with_random_building(history: History, rng: random.Random) -> History | None:
    """The opening with one more building at a random spot, or None if none is found."""
    for _ in range(MOST_DRAWS):
        drawn = random_buildings(history.state.options, history.state.position.box, rng)[0]
        with suppress(IllegalMove):
            return with_building(history, {"building": drawn["at"], "rotate": drawn["rotate"]})
    return None


def openings_before(history: History) -> list[History]:
    """The openings with no building, with the first one, and so on, up to the one before this."""
    listed = history.layout.get("buildings", ())
    rest = {key: value for key, value in history.layout.items() if key != "buildings"}
    return [
        _restarted(history, {**rest, "buildings": listed[:count]} if count else rest)
        for count in range(len(listed))
    ]


def _layout_with(history: History, step: Any) -> Mapping[str, Any]:
    if not isinstance(step, Mapping) or "building" not in step:
        raise Where().error("the buildings come first. Set one, or start the game without the rest.")
    keys = values.table(step, Where(), ("building", "size", "rotate"))
    building = {"at" if key == "building" else key: value for key, value in keys.items()}
    return {**history.layout, "buildings": [*history.layout.get("buildings", ()), building]}


def _restarted(history: History, layout: Mapping[str, Any]) -> History:
    frozen = values.plain(layout, Where())
    return History.start(history.state.options, history.settings, history.title, frozen, Where(("setup",)))
