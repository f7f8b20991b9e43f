"""The hand: it lowers a piece onto its seat, or brings it in from the side, and lets go."""

from __future__ import annotations

import math

from ..geometry import gaps
from ..geometry.seats import seated
from ..lengths import shown_length
from ..model.actions import Place
from ..model.errors import InputError
from ..model.position import TOUCH, Piece, Position
from ..model.space import GRAVITY, ZERO, Vec, Z, add, compose, inverse, length, scale, sub, unit
from .scene import Scene
from .world import World

SPEED = 50.0  # mm/s
CLEARANCE = 0.1  # mm above the seat while the piece travels, so that it does not drag its own supports
LAG = 1.0  # mm behind its path, at which the hand gives up
LEAST_MASS = 20.0  # g; the hand's strength is what it takes to stop its mass in one tick
POSE_OVERLAP = 0.5  # mm


def bring(scene: Scene, position: Position, place: Place) -> None:
    """Put the step's piece into the scene: on its seat, above it, or where its approach begins."""
    piece = seated(position, place)
    if place.kind == "car":
        piece = piece.changed(road=_own_road(scene, piece, place))
    if place.id in scene.pieces and scene.pieces[place.id].present:
        scene.take(place.id, "removed")  # a car that is being moved
    if place.pose:
        _check_room(scene, piece)
    elif place.approach:
        piece = _lowest(scene, piece.at(piece.pose.shifted(add(place.approach, Z, CLEARANCE))))
        piece = piece.changed(mount="free")
    else:
        piece = _lower(scene, piece, place)
    scene.put(piece)
    judge_touches(scene, piece)


def judge_touches(scene: Scene, piece: Piece) -> None:
    """Eliminate each car that the rules take away for a touch with this piece."""
    for other in scene.neighbours(piece):
        losses = scene.losses(piece, other)
        if losses and scene.pieces[piece.id].present and gaps.touching(piece, [other]):
            for loss in losses:
                scene.lose(loss)


def carry_in(world: World, place: Place) -> None:
    """Move the piece along a straight line to its seat, as a heavy body that shoves lighter ones aside."""
    scene, engine, name = world.scene, world.engine, place.id
    seat = scene.pieces[name].seat
    world.take_hold(name, in_hole=place.hole is not None)
    spot = scene.pieces[name].pose.position
    stops = [add(seat.position, Z, CLEARANCE), seat.position]

    def steer() -> None:
        nonlocal spot
        if name not in world.awake:
            return
        seconds = world.pace.tick
        if stops:
            way = sub(stops[0], spot)
            spot = stops.pop(0) if length(way) <= SPEED * seconds else add(spot, unit(way), SPEED * seconds)
        pose = engine.pose(name)
        way = sub(spot, pose.position)
        velocity = scale(unit(way, ZERO), min(length(way) / seconds, 2 * SPEED))
        x, y, z, w = compose(seat.xyzw, inverse(pose.xyzw))
        spin: Vec = scale((x, y, z), math.copysign(1 / seconds, w))
        engine.set_velocity(name, add(velocity, world.gravity, -seconds), spin)

    while stops and name in world.awake:
        load = sum(scene.pieces[other].mass for other in world.awake)
        mass, radius = max(LEAST_MASS, scene.pieces[name].mass, load / 3), scene.pieces[name].shape.radius
        engine.set_mass(name, mass, least_inertia=30 * mass * radius**2)
        world.run(steer)
        if math.dist(scene.pieces[name].pose.position, spot) > LAG:
            break
    if name not in world.awake:
        return  # it was a car, and it touched something
    piece = scene.pieces[name]
    short = math.dist(piece.pose.position, seat.position)
    arrived = short < CLEARANCE
    if arrived:
        scene.carry(name, seat)
        piece = piece.changed(pose=seat, mount=place.mount(scene.box, in_hole=place.hole is not None))
    else:
        scene.notes.append(f"{name} was blocked {shown_length(short)} from its seat, and was let go there")
        piece = piece.changed(seat=piece.pose, hole=None, mount="hand" if place.hold else "free")
    scene.pieces[name] = piece
    world.release(name)


def watch_drop(world: World, name: str, height: float) -> None:
    """Run through a dropped piece's flight and first bounces, so that it lands on its face, not one point."""
    until = world.scene.time + 2 * math.sqrt(2 * height / GRAVITY)
    floor = world.scene.pieces[name].seat.position[2]

    def prepare() -> None:
        world.is_landing = False
        if name in world.awake:
            world.engine.prime([name], 0)
            falling = -world.engine.velocity(name)[0][2]
            above = world.engine.pose(name).position[2] - floor
            world.is_landing = falling > SPEED and abs(above) < 2 * falling * world.pace.tick

    while name in world.awake and world.scene.time < until:
        world.run(prepare)
    world.is_landing = False


def let_go(scene: Scene, placed: str | None, held_too: bool) -> None:
    """Release the piece just placed, and with `held_too` all held ones. Record what each now rests on."""
    names = [piece.id for piece in scene.pieces.values() if piece.held] if held_too else []
    for name in [*names, *([placed] if placed and placed not in names else [])]:
        piece = scene.pieces[name]
        if piece.present:
            on_seat = piece.at(piece.seat)
            under = gaps.carriers(on_seat, [*scene.neighbours(on_seat), *scene.ground.slabs_for(piece)])
            mount = "free" if piece.held and held_too else piece.mount
            carriers = (scene.pieces[name] for name in under if name in scene.pieces)
            footing = tuple((one.id, one.pose) for one in carriers if one.pose != one.seat)
            scene.pieces[name] = piece.changed(carriers=under, footing=footing, mount=mount)
            scene.disturbed.append(piece.bounds)


def _lower(scene: Scene, piece: Piece, place: Place) -> Piece:
    """Find the real seat: the lowest free spot straight above the one that the step names."""
    lowest = _lowest(scene, piece)
    rise = lowest.pose.position[2] - piece.pose.position[2]
    if rise > TOUCH:
        under = ", ".join(
            name.strip() for name in gaps.carriers(lowest, [*scene.present(), *scene.ground.slabs])
        )
        note = f"{piece.id} came to lie on {under or 'a piece'}, {shown_length(rise)} above its seat"
        if slip := _spot_taken(scene, piece, place):
            note = f"{slip}, so {note}. Is that a typing slip? To stack pillars, write on = ID"
            scene.warnings.append(note)
        scene.notes.append(note)
        lowest = lowest.changed(hole=None, mount=place.mount(scene.box, in_hole=False), aimed=place.on)
    lowest = lowest.changed(seat=lowest.pose)
    return _lowest(scene, lowest.at(lowest.pose.shifted(Z, place.drop))) if place.drop else lowest


def _spot_taken(scene: Scene, piece: Piece, place: Place) -> str | None:
    """Say so if a pillar is set in the hole, or on the very spot, where another stands."""
    for other in scene.neighbours(piece) if piece.kind == "pillar" else ():
        apart = math.dist(piece.pose.position[:2], other.pose.position[:2])
        if other.kind == "pillar" and other.upright and apart < piece.shape.size[0] / 2:
            spot = f"in hole {hole}" if (hole := place.hole or other.hole) else "on that spot"
            return f"{other.id} already stands {spot}"
    return None


def _lowest(scene: Scene, piece: Piece) -> Piece:
    """The piece, raised until it overlaps nothing. A car that it would eliminate is not in its way."""
    x0, y0, z0, x1, y1, _ = piece.bounds
    column = scene.near((x0, y0, z0, x1, y1, math.inf))
    solid = [other for other in column if not scene.watcher.touched(other, piece)]
    return gaps.lowest_free(piece, solid if piece.hole else [*solid, *scene.ground.slabs])


def _own_road(scene: Scene, car: Piece, place: Place) -> str | None:
    """The road that a car is being put on, if any."""
    under = place.on or gaps.carriers(_lowest(scene, car), scene.present())
    return next((name for name in under if scene.pieces[name].kind == "road"), None)


def _check_room(scene: Scene, piece: Piece) -> None:
    """Refuse an exact pose that lies inside another piece."""
    for other in [*scene.neighbours(piece), *scene.ground.slabs_for(piece)]:
        harmless = scene.losses(piece, other) or (piece.fixed and other.fixed)
        if not harmless and gaps.overlaps_by(piece, other, POSE_OVERLAP):
            name = f"the {other.id.strip()}" if other.material == "ground" else repr(other.id)
            raise InputError(
                f"pose: {piece.id!r} would lie inside {name}. A pose gives the centre of the piece, and "
                "fits only the dimensions that it was saved with; `at` and `on` find the height for you."
            )
