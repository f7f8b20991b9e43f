"""Why a step may have gone wrong. Each cause is a list of needs, of which one must be met."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence

from ...geometry import gaps
from ...geometry.seats import top_centre
from ...model.position import TOUCH, Piece, Position
from ...model.recording import Clip, first_mover
from ...model.space import Vec, Z, cross, dot, length, scale, sub, unit
from ...rules.needs import Need, nearest_on_axis
from .seating import Seating

Cause = list[Need]
CLEAR = TOUCH + 0.03  # mm to leave between pieces that must not touch
LEAST_LAP = 1.0  # mm of a pillar's top that a road must cover to rest on it


def clashes(seating: Seating, may_strike: Collection[str]) -> Iterator[Cause]:
    """Each touch of a new piece with one that it does not rest on, apart from the cars in `may_strike`."""
    present = [piece for piece in seating.position.pieces.values() if piece.present]
    for piece in seating.new:
        place = seating.placed[piece.id].place
        meant = {
            *place.needs,
            *may_strike,
            *(p.id for p in seating.new if piece.id in p.carriers),
        }
        for other, gap in gaps.touching(piece, (one for one in present if one.id not in meant)):
            kinds = (piece.kind, other.kind)
            rests = kinds == ("road", "pillar") and gaps.push(piece, other, gap)[2] > 0.7
            if gaps.overlaps(piece, other) or not (rests or kinds == ("car", "car")):
                yield _apart(piece, other)


def _apart(piece: Piece, other: Piece) -> Cause:
    """A need for each plane that could be put between two pieces."""
    near, far = _nearest_points(piece, other)
    x, y, _ = sub(near, far)
    axes = [unit((x, y, 0.0)), unit(cross(piece.pose.forward, other.pose.forward), Z)]
    for one in (piece, other):
        axes += [] if one.kind == "pillar" else [one.pose.forward, one.pose.left, one.pose.up]
    needs = []
    for way in dict.fromkeys(scale(axis, sign) for axis in axes for sign in (1, -1)):
        depth = gaps.reach(other.shape, other.pose, way) + gaps.reach(piece.shape, piece.pose, scale(way, -1))
        needs.append(Need(piece.id, other.id, near, scale(way, max(depth + CLEAR, 0.01))))
    return needs


def _nearest_points(piece: Piece, other: Piece) -> tuple[Vec, Vec]:
    """About where the long axes of two pieces come nearest to each other, as seen from above."""
    far = other.pose.position
    for _ in range(8):
        near = nearest_on_axis(piece, far)
        far = nearest_on_axis(other, near)
    return near, far


def short_roads(seating: Seating) -> Iterator[Cause]:
    """Each pillar that a new road is meant to lie on, and hardly reaches."""
    for road in (piece for piece in seating.new if piece.kind == "road"):
        for pillar in (seating.position.pieces[name] for name in road.carriers):
            top, radius = top_centre(pillar), pillar.shape.size[0] / 2
            axes = (road.pose.forward, road.pose.left)
            for offset, size, axis in zip(road.pose.to_own(top), road.shape.size, axes, strict=False):
                if pillar.kind == "pillar" and (short := abs(offset) - size / 2 - radius + LEAST_LAP) > 0:
                    yield [Need(road.id, pillar.id, top, scale(axis, math.copysign(short, offset)))]


def missed_strikes(seating: Seating, cars: Collection[str], within: float) -> Iterator[Cause]:
    """For each of these cars, the new pillars and roads that miss it by at most `within` mm."""
    builds = [piece for piece in seating.new if piece.kind != "car"]
    for car in (seating.position.pieces[name] for name in cars):
        near = (
            gaps.touching(car, (one for one in builds if one.id != car.road), within) if car.present else []
        )
        if near and all(gap.size > TOUCH for _, gap in near):
            yield [need for other, gap in near for need in _together(car, other, gap.size, gap.normal)]


def _together(car: Piece, other: Piece, gap: float, normal: Vec) -> Iterator[Need]:
    """Close the gap in a straight line, or else by sliding the car along its road."""
    yield Need(car.id, other.id, car.pose.position, scale(normal, -gap))
    for enter, leave in gaps.touch_span(car, other, car.pose.forward):
        yield Need(car.id, other.id, car.pose.position, scale(car.pose.forward, min(enter, leave, key=abs)))


def imbalance(position: Position, load: Piece, clips: Sequence[Clip]) -> Cause:
    """Needs of 1 mm that move a load against the direction in which the structure began to give way."""
    clip = next((clip for clip in clips if first_mover(clip.events)), None)
    name = first_mover(clip.events) if clip else None
    if not clip or not name or name not in clip.tracks or name not in position.pieces:
        return []
    mover, (start, *frames) = position.pieces[name], clip.tracks[name]
    pose = next(
        (f.pose for f in frames if math.dist(f.pose.position, start.pose.position) > 1), frames[-1].pose
    )
    leaning = sub(pose.up, start.pose.up)
    x, y, _ = leaning if length(leaning) > 0.02 else sub(pose.position, start.pose.position)
    way = unit((x, y, 0.0))
    supports = [position.pieces[one] for one in mover.carriers if one in position.pieces]
    supports.sort(key=lambda piece: -dot(piece.pose.position, way))
    pivots = [None] if mover.kind == "pillar" and not supports else [piece.id for piece in supports]
    loads = dict.fromkeys((load.id, mover.id))
    return [
        Need(one, pivot, position.pieces[one].pose.position, scale(way, -1))
        for one in loads
        for pivot in (*([mover.id] if mover.kind == "pillar" and one != mover.id else []), *pivots)
    ]
