"""The tools that the page offers: one button for each piece, or for each way to build a boxed turn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..model.box import noun_for
from ..model.editions import PLAYERS
from ..model.game import GameState
from ..rules.boxed.highways import Pillar, open_ends, pillar_name
from ..rules.boxed.scoring import cars_due, cars_in_hand
from . import boxed_turns, buildings
from .game_session import GameSession
from .ghosts import Ghost
from .pointing import new_piece
from .sandbox import Sandbox
from .timeline import Snapshot

Tool = dict[str, Any]


def _tool(tool: str, which: str, label: str, head: dict[str, Any] | None = None, **more: Any) -> Tool:
    """One button. Its `head` is the start of the step that it would play."""
    return {"tool": tool, "which": which, "label": label, "head": head, "usable": True, **more}


def _piece_tool(now: Snapshot, kind: str, which: str, **more: Any) -> Tool:
    only_size = len(now.position.box.sizes.get(kind, ())) == 1
    label = more.pop("label", kind if only_size else f"{which} {noun_for(kind, which)}".strip())
    return _tool(kind, which, label, new_piece(kind, which, now), **more)


def sandbox_tools(now: Sandbox) -> list[Tool]:
    box = now.position.box
    tools = [_piece_tool(now, kind, size) for kind, sizes in box.sizes.items() for size in sizes]
    if box.traits.has_discs:
        tools.append(_tool("down", "long", "road down", new_piece("road", "long", now)))
    colours = PLAYERS if box.traits.scores_cars else PLAYERS[:2]
    tools += [_piece_tool(now, "car", colour) for colour in colours]
    block = _piece_tool(now, "block", "")
    return [*tools, block, _tool("remove", "", "remove"), _tool("push", "", "flick")]


def game_tools(now: GameSession, playing: bool) -> list[Tool]:
    """The tools of the player to move, and those for accidents. Without `playing`, none is usable."""
    state, traits = now.state, now.state.setup.traits
    if now.setting_up:
        left = buildings.left_to_place(now.history)
        return [_tool("building", "", "building", {}, spot="building", count=left, usable=playing)]
    if traits.has_discs and (state.road or not state.pillars):
        tools = [tool for end in open_ends(state, state.player) for tool in _turn_tools(state, end)]
        if state.road or state.is_over:
            tools = [_earned_car(now)] if cars_due(state) else []
    else:
        tools = list(_piece_tools(now))
    accidents = {
        "knocked": "knocked down",
        **({} if traits.scores_cars else {"touched": "brushed a car"}),
        "push": "bumped",
    }
    tools += [_tool(tool, "", label, accident=True) for tool, label in accidents.items()]
    return [{**tool, "usable": playing and tool["usable"]} for tool in tools]


def _piece_tools(now: GameSession) -> Iterator[Tool]:
    """A tool for each size of pillar and road, and on the pegboard for each car."""
    ruleset, state, position = now.history.ruleset, now.state, now.position
    for kind, sizes in position.box.sizes.items():
        for size in sizes:
            left = state.in_hand(state.player, kind, size)
            usable = bool(left) and ruleset.may_place(state, kind)
            yield _piece_tool(now, kind, size, count=left, usable=usable)
    for car in () if state.setup.traits.scores_cars else state.setup.cars_of(position, state.player):
        usable = ruleset.may_place(state, "car") and car.state != "eliminated"
        place = {"in-hand": "in hand", "eliminated": "out"}.get(car.state, "on a road")
        yield _piece_tool(now, "car", car.id, label=f"{car.id}, {place}", usable=usable)


def _turn_tools(state: GameState, end: Pillar) -> Iterator[Tool]:
    """The four ways to go on from an open end. A junction's `heights` are those that can be chosen."""
    plain, junctions = (boxed_turns.heights(state, end, junction) for junction in (False, True))
    nearest = min(junctions, key=lambda discs: abs(discs - len(end) - 1), default=0)
    for tool, label, discs, usable in (
        ("build", "lower", len(end) - 1, len(end) - 1 in plain),
        ("build", "higher", len(end) + 1, len(end) + 1 in plain),
        ("junction", "junction", nearest, bool(junctions)),
        ("exit", "exit", 0, len(end) == 1),
    ):
        head, spot = boxed_turns.step_head(state, end, tool, discs), "exit" if tool == "exit" else "to"
        more = {"heights": junctions} if tool == "junction" else {}
        yield _tool(tool, str(discs), label, head, spot=spot, after=pillar_name(end), usable=usable, **more)


def _earned_car(now: GameSession) -> Tool:
    state = now.state
    due, car = len(cars_due(state)), cars_in_hand(state, state.player)[0]
    return _piece_tool(now, "car", car, label="place a car", count=due)


def suggested_tool(now: GameSession, tools: list[Tool]) -> int | None:
    """The index of the tool that the player most likely wants next. One that would be refused comes last."""

    def refused(suggestion: tuple[str, str, Sequence[str]]) -> bool:
        kind, which, on = suggestion
        return bool(on and Ghost(now, {**new_piece(kind, which, now), "on": on}).broken)

    if now.state.setup.traits.scores_cars and now.state.road:
        return None  # End turn places the cars
    usable = [(n, tool) for n, tool in enumerate(tools) if tool["usable"]]
    for label in ("building", "higher", "lower", "exit", "junction"):
        if found := [n for n, tool in usable if tool["label"] == label]:
            return found[-1]  # from the newest end
    wanted = sorted(now.history.ruleset.suggested_pieces(now.state), key=refused)
    numbers = {(tool["tool"], tool["which"]): n for n, tool in usable}
    return next((numbers[kind, which] for kind, which, _ in wanted if (kind, which) in numbers), None)
