"""The changing state of one step: where the pieces lie now, and the frames and events recorded so far."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np

from ..geometry import gaps
from ..geometry.ground import ground_of
from ..geometry.holes import is_below_the_board, is_in_its_hole
from ..geometry.movement import LEANING, judge
from ..model.actions import Action
from ..model.frozen import FrozenMap
from ..model.position import MOVED, TOPPLED, TOUCH, Piece, Position, State
from ..model.recording import Aid, Clip, Event, EventKind, Frame
from ..model.space import Bounds, Pose, Vec, Z, degrees_between, travel
from ..model.watcher import Loss, Watcher

STIR = 0.05  # mm; a piece that ends a step nearer than this to where it began keeps its old pose exactly
FRAME_TRAVEL = 0.02  # mm between recorded poses
FRAME_TIME = 0.004  # s between recorded poses
STILL_TIME = 0.025  # s with no frame, after which a piece must have lain still; readings come more often
MANY_PIECES = 60
_OUTWARD = (1, 1, 1, -1, -1, -1)  # with these signs, bounds meet where one comparison holds for all six


StopCondition = Callable[[Piece], bool]


class Stopped(Exception):
    """A piece has met the scene's stop condition, so the caller has its answer."""


class BoundsIndex:
    """Finds the bounds that come near a region. A few are searched in a loop, and many as an array."""

    def __init__(self, entries: list[tuple[str, Bounds]]) -> None:
        self._loose = entries if len(entries) < MANY_PIECES else []
        self._names = [name for name, _ in entries[len(self._loose) :]]
        if self._names:
            numbers = itertools.chain.from_iterable([bounds for _, bounds in entries])
            table = np.fromiter(numbers, float, 6 * len(entries)).reshape(-1, 6) * _OUTWARD
            self._table = np.ascontiguousarray(table.T)

    def add(self, name: str, bounds: Bounds) -> None:
        self._loose.append((name, bounds))

    def near(self, region: Bounds, within: float) -> Collection[str]:
        x0, y0, z0 = region[0] - within, region[1] - within, region[2] - within
        x1, y1, z1 = region[3] + within, region[4] + within, region[5] + within
        names: list[str] = []
        if self._names:
            meet = (self._table <= np.array((x1, y1, z1, -x0, -y0, -z0))[:, None]).all(axis=0)
            names = [self._names[n] for n in np.flatnonzero(meet).tolist()]
        names += [
            name
            for name, b in self._loose
            if b[0] <= x1 and x0 <= b[3] and b[1] <= y1 and y0 <= b[4] and b[2] <= z1 and z0 <= b[5]
        ]
        return dict.fromkeys(names)  # a car that was moved is listed twice


class Scene:
    """A mutable copy of a position, for the length of one step. `finish` gives the new position and a clip.

    A piece has "stirred" once it has moved by `STIR`. Only such pieces are recorded and judged.
    """

    def __init__(self, position: Position, watcher: Watcher, stop_when: StopCondition | None = None) -> None:
        self.stop_when = stop_when
        self.box = position.box
        self.watcher = watcher
        self.pieces = position.pieces.copy()
        self.ground = ground_of(position.box)
        self.down = position.down
        self.final_down = position.down  # after the tilt, if this step is one
        self.start = self.time = position.time
        self.disturbed: list[Bounds] = []  # where something was added or taken away
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.aids: dict[Aid, None] = {}  # in order, each once
        self.forces = position.forces
        self.simulated: dict[str, None] = {}  # the free pieces that were loaded in the engine
        self.leans: list[tuple[float, Vec]] = []  # gravity's direction at moments of a tilt
        self._shown: list[Piece] = []
        self._origins: dict[str, Pose] = {}  # where each piece that was simulated began
        self._tracks: dict[str, list[Frame]] = {}
        self._stirred: dict[str, float] = {}  # when each first moved at all
        self._onsets: dict[str, float] = {}  # when each first passed 1 mm
        self._hits: dict[str, str] = {}  # what ran into each before it stirred
        self._tipped: set[str] = set()  # those that were ever tipped far enough to shed a load
        self._gone: dict[str, float] = {}
        self._events: list[Event] = []
        self._index: BoundsIndex | None = None

    # Questions

    def near(self, region: Bounds, within: float = 2 * TOUCH) -> list[Piece]:
        """The pieces whose bounds come near a region, each by where it lay when the step began."""
        if self._index is None:
            self._index = BoundsIndex([(piece.id, piece.bounds) for piece in self.pieces.values()])
        return [piece for name in self._index.near(region, within) if (piece := self.pieces[name]).present]

    def neighbours(self, piece: Piece) -> list[Piece]:
        return [other for other in self.near(piece.bounds) if other.id != piece.id]

    def stacked_with(self, piece: Piece) -> list[Piece]:
        """The neighbours that the piece was put on, and those that were put on it."""
        return [p for p in self.neighbours(piece) if p.id in piece.carriers or piece.id in p.carriers]

    def touching(self, piece: Piece, but: Collection[str] = ()) -> list[Piece]:
        """The neighbours that the piece touches or nearly does. A diagonal road has many that it does not."""
        return [
            other
            for other in self.neighbours(piece)
            if other.id not in but
            and (
                other.id in piece.carriers
                or piece.id in other.carriers
                or gaps.gap(piece, other, 2 * TOUCH).size <= 2 * TOUCH
            )
        ]

    def affected_by(self, regions: Iterable[Bounds]) -> list[Piece]:
        """The pieces near these regions. For the bounds of one piece, only it and what it touches."""
        found: dict[str, Piece] = {}
        for region in dict.fromkeys(regions):
            near = self.near(region)
            if own := next((piece for piece in near if piece.bounds == region), None):
                near = [own, *self.touching(own, found)]
            found |= {piece.id: piece for piece in near}
        return list(found.values())

    def position(self) -> Position:
        """The position as it is at this moment of the step."""
        return Position(self.box, FrozenMap(self.pieces), self.down, self.time, self.forces)

    def present(self) -> list[Piece]:
        return [piece for piece in self.pieces.values() if piece.present]

    def losses(self, a: Piece, b: Piece) -> list[Loss]:
        """The cars that the watcher would eliminate if these two pieces touched."""
        return [loss for loss in (self.watcher.touched(a, b), self.watcher.touched(b, a)) if loss]

    def has_stirred(self, name: str) -> bool:
        return name in self._stirred

    # Changes

    def put(self, piece: Piece) -> None:
        """Add a piece, or set one down at a new place."""
        self.pieces[piece.id] = piece
        self._shown.append(piece)
        self._gone.pop(piece.id, None)
        if self._index:
            self._index.add(piece.id, piece.bounds)
        self.disturbed.append(piece.bounds)

    def take(self, name: str, state: State) -> None:
        """Take a piece out of the world, and give it a state such as "removed"."""
        piece = self.pieces[name]
        if piece.present:
            self.disturbed.append(piece.bounds)
        self.pieces[name] = piece.changed(state=state, mount="free" if piece.held else piece.mount)
        self._gone[name] = self.time

    def exchange(self, piece: Piece) -> None:
        """Replace a piece by another version of itself, which may be present or not."""
        if piece.present and piece.pose == self.pieces[piece.id].pose and self.pieces[piece.id].present:
            self.pieces[piece.id] = piece  # only held or let go
            self.disturbed.append(piece.bounds)
            return
        if self.pieces[piece.id].present or self.pieces[piece.id].parked:
            self.take(piece.id, piece.state)
        self.pieces[piece.id] = piece
        if piece.present:
            self.put(piece)

    def lose(self, loss: Loss) -> None:
        """Eliminate a piece. If it slid or fell before that, both events are recorded."""
        if self.pieces[loss.piece].present:
            self._judge(loss.piece)
            self.take(loss.piece, "eliminated")
            self._events.append(Event(self.time, 0, "eliminated", loss.piece, by=loss.by, reason=loss.reason))

    def break_road(self, name: str) -> None:
        """Take out a road that has broken, as fallen."""
        self.exchange(self.pieces[name].changed(state="fallen", parked=True))
        self._events.append(Event(self.time, 0, "fell", name, reason="broke"))

    def reindex(self) -> None:
        """Make `near` use the pieces' present bounds, and not those from the start of the step."""
        self._index = None

    def stir(self, name: str) -> None:
        """Mark a piece as moving, even if it has not yet gone as far as `STIR`."""
        self._origins.setdefault(name, self.pieces[name].pose)
        self._stirred.setdefault(name, self.time)

    def hit(self, name: str, by: str) -> None:
        """Note that a piece was struck by another, in case that turns out to be why it fell."""
        if name not in self._stirred:
            self._hits.setdefault(name, by)

    def roll_to(self, poses: Mapping[str, Pose], seconds: float) -> list[str]:
        """Move pieces to these poses over this long. Gives those that moved enough to count."""
        pieces = self.pieces
        moved = [
            n for n, pose in poses.items() if travel(pieces[n].pose, pose, pieces[n].shape.radius) >= STIR
        ]
        for name in moved:
            self._tracks.setdefault(name, []).append(Frame(self.time, pieces[name].pose))
        self.time += seconds if moved else 0.0
        for name in sorted(moved, key=lambda name: pieces[name].pose.position[2]):
            self.stir(name)
            self._tracks[name].append(Frame(self.time, poses[name]))
            if pieces[name].present:
                self.move(name, poses[name])
        if moved:
            self.reindex()
        return moved

    def carry(self, name: str, pose: Pose) -> None:
        """Record a new pose that the hand gave a piece. It does not count as sliding or falling."""
        self._record(self.pieces[name], pose)
        self.pieces[name] = self.pieces[name].at(pose)

    def move(self, name: str, pose: Pose) -> None:
        """Record a pose read from the engine, and tell the watcher and the stop condition of it."""
        piece = self.pieces[name]
        origin = self._origins.setdefault(name, piece.pose)
        if name not in self._onsets:
            distance = travel(origin, pose, piece.shape.radius)
            if distance < STIR and name not in self._stirred:
                return
            self._stirred.setdefault(name, self.time)
            if distance > MOVED:
                self._onsets[name] = self.time
        self.carry(name, pose)
        if name not in self._tipped and degrees_between(pose.up, origin.up) > TOPPLED / 2:
            self._tipped.add(name)
        for loss in self.watcher.moved(self.pieces[name], self.pieces):
            self.lose(loss)
        if self.stop_when and self.stop_when(self.pieces[name]):
            raise Stopped

    def _record(self, piece: Piece, pose: Pose) -> None:
        track = self._tracks.setdefault(piece.id, [])
        if not track:
            track.append(Frame(max(self.start, self.time - FRAME_TIME), piece.pose))
        last = track[-1]
        if (
            self.time - last.time > FRAME_TIME * 0.99
            and travel(last.pose, pose, piece.shape.radius) > FRAME_TRAVEL
        ):
            if self.time - last.time > STILL_TIME:
                track.append(Frame(self.time - FRAME_TIME, last.pose))
            track.append(Frame(self.time, pose))

    # The end of the step

    def finish(self, action: Action) -> tuple[Position, Clip]:
        """Judge every piece that moved, and return the new position with the step's clip."""
        for name in self._stirred:
            piece, origin = self.pieces[name], self._origins[name]
            if piece.present and travel(origin, piece.pose, piece.shape.radius) < STIR:
                self.pieces[name] = piece.at(origin)
        for name in sorted(self._stirred, key=lambda name: self.pieces[name].seat.position[2]):
            self._judge(name)  # from the bottom up, since a piece goes with what carries it
            self._check_hole(name)
        for name, track in self._tracks.items():
            if track[-1].pose != self.pieces[name].pose:
                track.append(Frame(self._gone.get(name, self.time), self.pieces[name].pose))
        position = self.position()
        return position, Clip(
            action,
            self.start,
            self.time,
            tuple(self._shown),
            FrozenMap({name: tuple(track) for name, track in self._tracks.items()}),
            FrozenMap(self._gone),
            tuple(self.leans),
            tuple(sorted(self._events, key=self._order)),
            tuple(self.notes),
            warnings=tuple(self.warnings),
            aids=tuple(self.aids),
        )

    def _check_hole(self, name: str) -> None:
        """Note how far a loose pillar has come to lean in its hole, or that it is out of it."""
        piece = self.pieces[name]
        if not piece.hole or piece.pose == self._origins[name]:
            return
        if piece.parked or not is_below_the_board(piece):
            self.notes.append(f"{name} came out of hole {piece.hole}")
            self.pieces[name] = piece.changed(hole=None)
        elif is_in_its_hole(piece) and (lean := degrees_between(piece.pose.up, Z)) > LEANING:
            self.notes.append(f"{name} leans by {lean:.1f}° in hole {piece.hole}")

    def _order(self, event: Event) -> tuple[float, bool, bool, float]:
        height = self.pieces[event.piece].seat.position[2]
        return event.time, event.kind == "eliminated", event.reason == "carried", height

    def _judge(self, name: str) -> None:
        """Set a moved piece's state, and add an event if it slid or fell."""
        piece = self.pieces[name]
        if not piece.upright or name not in self._stirred:
            return
        others = [*self.present(), *self.ground.slabs_for(piece)]
        state = judge(piece, others, self.pieces, self.ground)
        state = piece.state if state == "standing" else state  # a slide is not undone
        self.pieces[name] = piece.changed(state=state)
        if state == "slid":  # it may lie on other pieces now
            under = gaps.carriers(piece, others)
            self.pieces[name] = self.pieces[name].changed(carriers=under or piece.carriers)
        if state != "standing" and (state != piece.state or name in self._onsets):
            kind: EventKind = "fell" if state == "fallen" else "slid"
            by, reason = self._cause(piece)
            self._events.append(Event(self._onset(name), 0, kind, name, by=by, reason=reason))

    def _onset(self, name: str) -> float:
        """When a piece or its load first passed 1 mm. A tipping tower's top gets there before its foot."""
        group = {name}
        for other in sorted(self._onsets, key=lambda other: self.pieces[other].seat.position[2]):
            if group.intersection(self._moving_supports(self.pieces[other])):
                group.add(other)
        return min(self._onsets.get(member, self.time) for member in group)

    def _moving_supports(self, piece: Piece) -> Iterable[str]:
        """Those of a piece's supports that were already moving when the piece passed 1 mm."""
        onset = self._onsets.get(piece.id, self.time)
        if piece.id in self._hits:
            return ()
        return [n for n in piece.carriers if n in self._onsets and self._stirred[n] <= onset]

    def _has_left(self, name: str) -> bool:
        piece = self.pieces[name]
        return (
            piece.state == "fallen"
            or math.dist(piece.pose.position, self._origins[name].position) > MOVED / 2
        )

    def _cause(self, piece: Piece) -> tuple[str | None, str | None]:
        """The piece that made this one go, and how. Both are None if it went by itself."""
        if piece.id in self._hits:
            return self._hits[piece.id], "struck"
        for name in piece.carriers:
            if self._gone.get(name, self.time + 1) <= self._stirred[piece.id]:
                return name, "support-gone"
        for name in self._moving_supports(piece):
            # A ramp that only rolls a little takes nothing along.
            if name in self._tipped or self._has_left(name):
                return name, "carried"
        load = {piece.id}  # a blow higher up drags the pillars under it along
        for name in sorted(self._stirred, key=lambda name: self.pieces[name].seat.position[2]):
            if load.intersection(self.pieces[name].carriers):
                load.add(name)
                if name in self._hits and self._stirred[name] <= self._onsets.get(piece.id, self.time):
                    return name, "carried"
        return None, None
