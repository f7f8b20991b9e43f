"""Work out which step the user means from where they point."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..files import values
from ..geometry.meshes import hole_width
from ..geometry.seats import top_centre
from ..model import limits
from ..model.editions import DISCS
from ..model.errors import Where
from ..model.game import GameState
from ..model.position import Piece, Position
from ..model.space import Vec, add, dot, scale, sub, unit
from . import boxed_turns
from .game_session import GameSession
from .timeline import Snapshot

TURN_TOOLS = ("build", "junction", "exit")  # each plays a turn of the boxed edition in one step
TOOLS = (
    "pillar",
    "road",
    "car",
    "block",
    "down",
    "building",
    "remove",
    "push",
    "knocked",
    "touched",
    *TURN_TOOLS,
)
HOLE_SNAP = 0.9  # hole widths from a hole's centre, within which a pillar that fits goes in it
CENTRE_SNAP = 3.0  # mm from the middle, within which a piece snaps to it
FLICK = 5.0  # mm/s for each mm from the piece to the pointer
BLOCK = (30, 16, 10)  # mm
_FAR = (-1e6, 1e6)

Ray = tuple[Vec, Vec]  # a start and a direction, in the board's axes
Step = dict[str, Any]


@dataclass(frozen=True)
class Aim:
    """The tool that the user has picked, and where they point with it."""

    tool: str
    which: str  # a size or a number of discs; or a car's id, or in the sandbox its colour
    after: str  # the open end that a turn of the boxed edition continues
    ray: Ray
    over: Piece | None  # the piece under the pointer
    point: Vec | None  # where the ray meets it
    chosen: tuple[Piece, ...]  # the pieces that earlier clicks chose
    anchor: Ray  # the ray of the last such click
    rotate: float
    fine: bool  # no snapping


def read_aim(typed: Any, position: Position) -> Aim:
    """Check the `aim` of a request."""
    where, numbers = Where(("aim",)), values.Numbers()
    given = values.table(typed, where, tuple(Aim.__dataclass_fields__))

    def vector(value: Any, key: str) -> Vec:
        return numbers.several(value, where.at(key), "xyz", _FAR)

    def ray(key: str) -> Ray:
        ends = values.table(given.get(key) or given.get("ray"), where.at(key), ("start", "way"))
        return vector(ends.get("start"), key), unit(vector(ends.get("way"), key))

    def piece(value: Any, key: str) -> Piece:
        name = values.name(value, where.at(key))
        if name not in position.pieces:
            raise where.at(key).error(f"there is no piece {name!r}.")
        return position.pieces[name]

    over = given.get("over")
    most = limits.PIECES if given.get("tool") == "knocked" else 2
    chosen = values.items(given.get("chosen", ()), where.at("chosen"), most, "ids")
    return Aim(
        tool=values.word(given.get("tool"), where.at("tool"), TOOLS),
        which=values.text(given.get("which", ""), where.at("which")),
        after=values.text(given.get("after", ""), where.at("after")),
        ray=ray("ray"),
        over=None if over is None else piece(over, "over"),
        point=None if over is None else vector(given.get("point"), "point"),
        chosen=tuple(piece(name, "chosen") for name in chosen),
        anchor=ray("anchor"),
        rotate=numbers.one(given.get("rotate", 0), where.at("rotate"), limits.ANGLE),
        fine=values.flag(given.get("fine", False), where.at("fine")),
    )


def step_for_aim(aim: Aim, now: Snapshot) -> tuple[Step | None, str | None]:
    """The step to preview, if any, and the piece that a click would choose instead of playing the step."""
    step, chooses = _step_in_real_lengths(aim, now)
    for key in ("at", "to", "building", "along", "across"):
        if step and key in step:
            typed = [round(now.position.box.typed(mm), 2) for mm in np.atleast_1d(step[key]).tolist()]
            step[key] = typed if isinstance(step[key], list) else typed[0]
    return step, chooses


def _step_in_real_lengths(aim: Aim, now: Snapshot) -> tuple[Step | None, str | None]:
    position, game = now.position, now.state if isinstance(now, GameSession) else None
    over, in_game = aim.over, game is not None
    if over and aim.tool in ("road", "down"):
        over = _top_of_stack(position, over)
    if aim.tool in (*TURN_TOOLS, "building"):
        if not game or not game.setup.traits.has_discs:
            raise Where(("aim", "tool")).error(f"only a game of the boxed edition has the tool {aim.tool!r}.")
        return _building(aim) if aim.tool == "building" else _boxed_turn(aim, game), None
    if aim.tool == "down":
        return (_road_down(aim, now), None) if aim.chosen else (None, over.id if over else None)
    if aim.tool == "knocked":  # clicks collect the pieces of one accident
        names = list(dict.fromkeys(piece.id for piece in (*aim.chosen, over) if piece))
        return {"knocked": names} if names else None, over.id if over else None
    if aim.tool in ("remove", "touched"):
        return {aim.tool: over.id} if over else None, None
    if (
        aim.tool == "push"
        and over
        and not aim.chosen
        and over.fixed
        and (over.mount == "hole" or not in_game)
    ):
        return {"push": over.id, "speed": [0, 0, 0]}, None  # its ghost says why it cannot be flicked
    if aim.tool == "push":
        return (_flick(aim, aim.chosen[0]), None) if aim.chosen else (None, over.id if over else None)
    head = new_piece(aim.tool, aim.which, now)
    turned = {"rotate": aim.rotate} if aim.rotate and aim.tool != "pillar" else {}
    if aim.tool == "road" and len(aim.chosen) == 2:
        return {**head, **_road_slide(aim), **turned}, None
    if aim.tool == "road" and (over or aim.chosen or in_game):
        if not over or (in_game and (over.kind != "pillar" or over in aim.chosen)):
            return None, None
        supports = [piece.id for piece in (*aim.chosen, over)]
        return {**head, "on": supports, **turned} if len(set(supports)) == 2 else None, over.id
    if aim.tool == "car" and in_game and not over:
        return None, None
    spot = _on_piece(aim, position, head[aim.tool]) if over else _on_board(aim, position)
    return spot and {**head, **spot, **turned}, None


def new_piece(kind: str, which: str, now: Snapshot) -> Step:
    """The start of a step: an id that no step has used, and the size."""
    if kind == "car" and isinstance(now, GameSession):
        return {"car": which}
    prefix = f"{which}-" if kind == "car" else "d" if which in DISCS else kind[0]
    name = next(f"{prefix}{n}" for n in itertools.count(1) if f"{prefix}{n}" not in now.used_ids)
    return {kind: name} if kind == "car" else {kind: name, "size": list(BLOCK) if kind == "block" else which}


def _building(aim: Aim) -> Step | None:
    spot = _on_table(aim.ray)
    turned = {"rotate": aim.rotate} if aim.rotate else {}
    return spot and {"building": [_rounded(spot[0], aim), _rounded(spot[1], aim)], **turned}


def _boxed_turn(aim: Aim, state: GameState) -> Step | None:
    spot, end = _on_table(aim.ray), boxed_turns.end_named(state, aim.after)
    discs = (
        0 if aim.tool == "exit" else values.Numbers().one(aim.which, Where(("aim", "which")), limits.DISCS)
    )
    return spot and boxed_turns.step_toward(state, end, aim.tool, round(discs), spot, aim.fine)


def _road_down(aim: Aim, now: Snapshot) -> Step | None:
    """A road from the chosen support down to the table, toward the pointer."""
    support, spot = aim.chosen[0], _on_table(aim.ray)
    if not spot:
        return None
    x, y, _ = sub(spot, support.pose.position)
    down = _rounded(math.degrees(math.atan2(y, x)) % 360, aim)
    return {**new_piece("road", aim.which, now), "on": support.id, "down": down}


def _rounded(mm: float, aim: Aim, snap: float = 0.0) -> float:
    """Round to a whole mm and snap to 0 within `snap`, or in fine mode round to 0.1 mm."""
    return round(mm, 1) + 0.0 if aim.fine else 0 if abs(mm) < snap else round(mm)


def _shifts(along: float, across: float = 0.0) -> Step:
    return {key: mm for key, mm in (("along", along), ("across", across)) if mm}


def _at_height(ray: Ray, height: float) -> Vec | None:
    """Where a ray meets the horizontal plane at this height, if it does."""
    start, way = ray
    reach = (height - start[2]) / way[2] if abs(way[2]) > 1e-6 else -1
    return add(start, way, reach) if reach > 0 else None


def _on_table(ray: Ray) -> Vec | None:
    """Where a ray meets the ground, unless that is further away than a step can say."""
    spot = _at_height(ray, 0)
    return spot if spot and max(map(abs, spot)) < limits.OFFSET[1] else None


def _on_board(aim: Aim, position: Position) -> Step | None:
    """The keys of a step that put a piece on the board, or a pillar in a nearby hole."""
    box, spot = position.box, _on_table(aim.ray)
    if not spot or (box.has_board and not box.over_board(spot)):
        return None
    if aim.tool == "pillar" and not aim.fine and (hole := _hole_at(position, spot)):
        return {"on": hole}
    return {"at": [_rounded(spot[0], aim), _rounded(spot[1], aim)]}


def _hole_at(position: Position, spot: Vec) -> str | None:
    """The nearest hole, if the spot is near enough to it.

    A hole that is too narrow counts only when it is pointed into, so that a pillar can stand beside it.
    """
    box = position.box
    fits = box.play_in_hole(box.pillar(box["pillar.short"])) >= 0
    reach = hole_width(box) * (HOLE_SNAP if fits else 0.5)
    near = [
        (distance, name)
        for name, centre in box.holes().items()
        if (distance := math.dist(centre, spot[:2])) < reach
        and box.over_board((*centre, 0))
        and name not in position.pieces
    ]
    return min(near)[1] if near else None


def _on_piece(aim: Aim, position: Position, name: str) -> Step | None:
    """The keys of a step that put the piece `name` on the piece under the pointer."""
    assert aim.over and aim.point
    support, car = aim.over, None
    if support.kind == "car" and support.road and position.pieces[support.road].upright:
        support, car = position.pieces[support.road], support
    if support.id == name:
        return None
    x, y, _ = support.pose.to_own(aim.point)
    if car and aim.tool == "pillar":  # a strike, from the side that is pointed at
        return {"on": support.id, "along": round(x, 1), "against": car.id}
    if support.size in DISCS and not aim.fine:
        return {"on": _top_of_stack(position, support).id}
    if support.kind == "pillar" and not aim.fine:
        return {"on": support.id}
    across = _rounded(y, aim, min(support.shape.size[1], position.box["road.width"]) / 2 + 0.1)
    return {"on": support.id, **_shifts(_rounded(x, aim, CENTRE_SNAP), across)}


def _top_of_stack(position: Position, disc: Piece) -> Piece:
    """The highest disc of the stack that this piece is in. Any other piece is its own top."""
    discs = (piece for piece in position.pieces.values() if piece.upright and piece.size in DISCS)
    above = next((piece for piece in discs if disc.size in DISCS and disc.id in piece.carriers), None)
    return _top_of_stack(position, above) if above else disc


def _road_slide(aim: Aim) -> Step:
    """A road starts in the middle, and follows the pointer from where the second support was clicked."""
    first, last = aim.chosen
    a, b = top_centre(first), top_centre(last)
    line, middle = unit(sub(b, a), first.pose.forward), scale(add(a, b), 0.5)

    def nearest(ray: Ray) -> float:
        start, way = ray
        offset, cosine = sub(start, middle), dot(line, way)
        return (dot(offset, line) - cosine * dot(offset, way)) / max(1 - cosine * cosine, 0.01)

    most = limits.DIMENSION[1] / 2
    along = max(-most, min(most, nearest(aim.ray) - nearest(aim.anchor)))
    on = first.id if first is last else [first.id, last.id]
    return {"on": on, **_shifts(_rounded(along, aim, CENTRE_SNAP))}


def _flick(aim: Aim, piece: Piece) -> Step | None:
    """A push toward the pointer, which is faster the further away the pointer is."""
    centre = piece.pose.position
    if not (spot := _at_height(aim.ray, centre[2])):
        return None
    way = sub(spot, centre)
    x, y, _ = scale(unit(way), min(FLICK * math.hypot(*way), limits.SPEED[1] / 2))
    return {"push": piece.id, "speed": [round(x), round(y), 0]}
