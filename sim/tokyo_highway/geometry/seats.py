"""Find a piece's seat: the pose in which a step puts it, given where its supports lie now.

Each kind of step aims the piece at a place. `lowering.py` then lowers it onto its supports.
"""

from __future__ import annotations

import math
from dataclasses import replace

from ..lengths import shown_length
from ..model import limits
from ..model.actions import Lean, Place
from ..model.box import Box, Cut, Flaws, Shape
from ..model.errors import InputError
from ..model.frozen import changed
from ..model.position import TOUCH, Piece, Position
from ..model.space import (
    DOWN,
    Pose,
    Vec,
    X,
    Y,
    Z,
    add,
    compose,
    cross,
    dot,
    heading,
    scale,
    sub,
    turn,
    unit,
)
from . import gaps
from .ground import ground_of
from .lowering import lowered
from .solids import solid_of

STEEPEST = math.radians(80)


def seated(position: Position, place: Place) -> Piece:
    """Make the piece that a placement describes, on its seat. Other pieces in the way are ignored."""
    before = position.pieces.get(place.id)
    if before and before.state in ("removed", "in-hand"):
        before = None  # a new piece under an old name; a car that is only moved keeps its weight and grip
    wooden = solid_of(place.shape).mass(place.density or position.box.density(place.kind))
    origin = Pose((0.0, 0.0, 0.0))
    piece = Piece(
        place.id,
        place.shape,
        mass=place.mass or (before.mass if before and not place.density else wooden),
        pose=origin,
        seat=origin,
        size=place.size,
        hole=place.hole,
        owner=place.owner,
        grip=place.grip if place.grip is not None else before.grip if before else 1.0,
        mount=place.mount(position.box, in_hole=place.hole is not None),
        inertia=place.inertia or (before.inertia if before else None),
        material="car" if place.kind == "car" else "wood",
    )
    place = without_against(position, place)
    pose, _ = _seat(position, place, piece)
    return piece.changed(shape=_with_flaws(place, pose), pose=pose, seat=pose)


def without_against(position: Position, place: Place) -> Place:
    """The same placement, with `against` replaced by the `along` at which the piece touches its target."""
    if not place.against:
        return place
    free = replace(place, against=None)
    piece = seated(position, free)
    slide = _slide_to_lip if place.against in place.on else _slide_to
    shift = slide(piece, position.pieces[place.against], _seat(position, free, piece)[1])
    return replace(free, along=place.along + shift)


def missed(position: Position, place: Place, along: float, across: float, rotate: float) -> Place:
    """The placement with these errors added, in mm and degrees. A pillar in a hole gets no error.

    A hand feels a lip or a rail, so on a mesh the errors shrink until the piece does not ride up on one.
    """
    if place.hole:
        return place
    place = without_against(position, place)
    support = position.pieces.get(place.on[0]) if len(place.on) == 1 and place.down is None else None
    if not support or not support.shape.mesh:
        return _with_errors(place, along, across, rotate)

    def height(one: Place) -> float:
        return support.pose.to_own(gaps.lowest_free(seated(position, one), [support]).pose.position)[2]

    highest = height(place) + TOUCH
    tries = (
        _with_errors(place, share * along, share * across, share * rotate) for share in (1, 0.5, 0.25, 0.1)
    )
    return next((one for one in tries if height(one) < highest), place)


def _with_errors(place: Place, along: float, across: float, rotate: float) -> Place:
    place = changed(place, across=place.across + across, rotate=place.rotate + rotate)
    if place.lean:  # its foot is off by `along`, and its top still rests on the other piece
        steeper = along / (max(place.shape.size) * math.sin(math.radians(place.lean.angle)))
        angle = min(max(place.lean.angle + math.degrees(steeper), limits.LEAN[0]), limits.LEAN[1])
        return changed(place, lean=place.lean._replace(angle=angle))
    if place.lap:
        return changed(place, lap=(place.lap[0], max(0.0, place.lap[1] + along)))
    return changed(place, along=place.along + along)


def top_centre(piece: Piece) -> Vec:
    """The centre of the piece's top face, in the board's axes."""
    rise = piece.shape.flaws.bow / 3 if piece.shape.flaws else 0.0
    return piece.pose.to_board((0.0, 0.0, piece.shape.size[2] / 2 + rise))


def _with_flaws(place: Place, seat: Pose) -> Shape:
    """The shape of a placement's piece. The directions of its cuts are turned into its own axes."""
    if not (place.foot or place.top or place.bow or place.twist):
        return place.shape
    foot, top = ((end or Cut()).turned(-seat.yaw) for end in (place.foot, place.top))
    flaws = Flaws(foot, top, place.bow, place.twist)
    return place.shape if flaws == Flaws() else replace(place.shape, flaws=flaws)


def _seat(position: Position, place: Place, piece: Piece) -> tuple[Pose, Vec]:
    """The piece's pose on its seat, and the direction in which `along` moves it."""
    if place.pose:
        return place.pose, X
    if place.lean:
        return _leaning(position, place, place.lean, piece), X
    supports, ends = ([position.pieces[name] for name in names] for names in (place.on, place.on_ends))
    if len(supports) > 1:
        return _across(place, piece, [supports[0], *ends, *supports[1:]])
    if place.down is not None:
        return _down_to_ground(position, place, piece, supports[0], ends)
    if supports:
        return _on_top(place, piece, supports[0]), supports[0].pose.forward
    x, y = position.box.holes()[place.hole] if place.hole else place.at or (0.0, 0.0)
    centre = (x + place.along, y + place.across, piece.shape.size[2] / 2)
    pose = Pose(centre, turn(Z, math.radians(place.rotate)))
    if place.hole:
        return _in_hole(position.box, piece.changed(shape=_with_flaws(place, pose), pose=pose)), X
    slab = ground_of(position.box).slab_under(piece.at(pose).bounds)
    return _set_down(place, piece, pose.shifted(Z, slab.bounds[5]), slab), X


def _on_top(place: Place, piece: Piece, support: Piece) -> Pose:
    """The pose of a piece that lies on a single support."""
    forward, left, up = support.pose.forward, support.pose.left, support.pose.up
    foot = top_centre(support)
    if place.at:
        dx, dy = place.at[0] - foot[0], place.at[1] - foot[1]
        foot = add(foot, (dx, dy, -(up[0] * dx + up[1] * dy) / max(up[2], 0.01)))
    foot = add(add(foot, forward, place.along), left, place.across)
    xyzw = compose(support.pose.xyzw, turn(Z, math.radians(place.rotate)))
    pose = Pose(add(foot, up, piece.shape.size[2] / 2), xyzw)
    if place.lap:
        pose = _lapped(piece.at(pose), support, place.lap[1], pose.forward)
    return _set_down(place, piece, pose, support)


def _set_down(place: Place, piece: Piece, pose: Pose, support: Piece) -> Pose:
    """Lower a piece onto one support, with the middle of its underside kept over the same spot."""
    up, underside = pose.up, (0.0, 0.0, -piece.shape.size[2] / 2)

    def aim(tilted: Pose) -> Pose:
        off = sub(pose.to_board(underside), tilted.to_board(underside))
        return tilted.shifted(add(off, up, -dot(off, up)))

    return lowered(piece.changed(shape=_with_flaws(place, pose), pose=pose), [support], up, aim)


def _in_hole(box: Box, pillar: Piece) -> Pose:
    """A pillar leans on its askew foot as far as its hole lets it, with its lowest point on the floor."""
    foot, depth = (pillar.shape.flaws or Flaws()).foot, box["board.hole_depth"]
    play, lean = max(box.play_in_hole(pillar.shape), 0.0), math.radians(foot.askew)
    widened = pillar.shape.size[0] * (1 / math.cos(min(lean, math.atan2(play, depth))) - 1)
    lean = min(lean, math.atan2(max(play - widened, 0.0), depth))
    x, y, _ = pillar.pose.position
    hinge = cross(Z, heading(foot.toward + pillar.pose.yaw))
    pose = pillar.pose.turned(turn(hinge, lean), (x, y, depth / 2)) if lean else pillar.pose
    return pose.shifted(Z, gaps.reach(pillar.shape, pose, DOWN) - depth)


def _down_to_ground(
    position: Position, place: Place, road: Piece, support: Piece, ends: list[Piece]
) -> tuple[Pose, Vec]:
    """Lay a road from its support down to the ground. By default it covers a third of the support's top."""
    length, outward = road.shape.size[0], heading(place.down or 0.0)
    x, y, top = top_centre(support)
    rim = gaps.reach(support.shape, support.pose, outward) - dot((x, y, top), outward)
    lap = place.lap[1] if place.lap else 2 * rim / 3 - place.along
    run = math.sqrt(max(length**2 - top**2, 1.0))
    low_end = add((x, y, 0.0), outward, rim - lap + run)
    level = ground_of(position.box).slab_under((*low_end, *low_end)).bounds[5]
    # A patch of the ground under the low end stands in as the second support.
    side = 4 * road.shape.size[1]
    under = Pose(add(low_end, Z, level - 0.5), turn(Z, math.radians(place.down or 0.0)))
    patch = Piece(" ground", Shape("block", (side, side, 1.0)), 0.0, under, under)
    return _across(replace(place, lap=(support.id, lap), along=0.0), road, [support, *ends, patch])


def _leaning(position: Position, place: Place, lean: Lean, piece: Piece) -> Pose:
    """Stand a piece on the ground at its angle, and slide it forward until it touches the other.

    It slides along a line through `at`, or else through the middle of the other piece.
    """
    target, ground = position.pieces[lean.against], ground_of(position.box)
    toward, (length, _, height) = lean.toward + place.rotate, piece.shape.size
    pitch = 90 - lean.angle if height > length else -lean.angle  # its longer axis rises
    xyzw, way = compose(turn(Z, math.radians(toward)), turn(Y, math.radians(pitch))), heading(toward)
    x, y = place.at or target.pose.position[:2]
    pose = Pose(add((x, y, 0.0), cross(Z, way), place.across), xyzw)
    pose = pose.shifted(Z, gaps.reach(_with_flaws(place, pose), pose, DOWN))
    piece, run = (
        piece.changed(shape=_with_flaws(place, pose)),
        max(length, height) / 2 * math.cos(math.radians(lean.angle)),
    )
    for slab in ground.slabs:
        standing = piece.at(pose.shifted(Z, slab.bounds[5]))
        if (distance := gaps.first_touch(standing, target, way)) is None:
            continue
        found = standing.pose.shifted(way, distance)
        if slab is ground.table or ground.is_over_board(add(found.position, way, -run)):
            return found
    raise InputError(
        f"lean: at {lean.angle:g}°, {piece.id!r} reaches up to {shown_length(piece.at(pose).bounds[5])}, and "
        f"never meets {target.id!r}. Check the angle, `toward`, `at` and `across`."
    )


def _lapped(piece: Piece, support: Piece, lap: float, outward: Vec) -> Pose:
    """Slide a piece along `outward`, away from the support, until its end covers only `lap` mm of it."""
    rim = gaps.reach(support.shape, support.pose, outward)
    length, _, height = piece.shape.size
    ends = (dot(piece.pose.to_board((side * length / 2, 0.0, -height / 2)), outward) for side in (1, -1))
    return piece.pose.shifted(outward, rim - lap - min(ends))


def _across(place: Place, piece: Piece, supports: list[Piece]) -> tuple[Pose, Vec]:
    """Lay a piece over several supports, in line with the first and the last."""
    first, last = top_centre(supports[0]), top_centre(supports[-1])
    line = unit((last[0] - first[0], last[1] - first[1], 0.0))
    yaw = math.degrees(math.atan2(line[1], line[0])) + place.rotate
    forward = heading(yaw)
    middle = add(scale(add(first, last), 0.5), cross(Z, line), place.across)

    def aim(pose: Pose) -> Pose:
        """Bring the piece, at its present height and slope, to its x and y."""
        x, y, _ = add(middle, line, place.along * math.hypot(*pose.forward[:2]))
        pose = Pose((x, y, pose.position[2]), pose.xyzw)
        if not place.lap:
            return pose
        shared = next(support for support in supports if support.id == place.lap[0])
        behind = dot(sub(top_centre(shared), middle), forward) <= 0
        return _lapped(piece.at(pose), shared, place.lap[1], forward if behind else scale(forward, -1))

    run = dot(sub(last, first), forward)
    pitch = max(-STEEPEST, min(STEEPEST, math.atan((last[2] - first[2]) / run))) if abs(run) > 1 else 0.0
    xyzw = compose(turn(Z, math.radians(yaw)), turn(Y, -pitch))
    over = aim(Pose(add(middle, Z, piece.shape.size[2] / 2), xyzw))
    over = over.shifted(Z, dot(sub(over.position, middle), forward) * math.tan(pitch))
    pose = lowered(piece.changed(shape=_with_flaws(place, over), pose=over), supports, Z, aim)
    pitch = math.asin(max(-1.0, min(1.0, pose.forward[2])))
    return pose, add(scale(line, math.cos(pitch)), Z, math.sin(pitch))


def _slide_to(piece: Piece, target: Piece, axis: Vec) -> float:
    """The shortest slide along the axis that leaves the piece just touching the target."""
    spans = gaps.touch_span(piece, target, axis)
    if not spans:
        raise InputError(
            f"against: sliding {piece.id!r} along its seat never brings it to {target.id!r}, "
            f"which is now {shown_length(gaps.gap(piece, target).size)} away. Check its height and `across`."
        )
    return min(min(enter for enter, _ in spans), max(leave for _, leave in spans), key=abs)


def _slide_to_lip(piece: Piece, support: Piece, axis: Vec) -> float:
    """The shortest slide along the axis that brings the piece up to a raised part of its own support."""
    if not (spans := gaps.touch_span(piece, support, axis, brushing=False)):
        raise InputError(f"against: {piece.id!r} lies on {support.id!r}, which has no lip in its way.")
    return min((end for span in spans for end in span), key=abs)
