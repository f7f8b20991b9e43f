"""Simulate an action, and find out whether its outcome could have gone another way.

Statics says whether a structure is near its limit. Where the outcome depends on motion, such as a flick or a
tumbling car, the action is simulated again a little harder and a little softer.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from ..geometry.ground import ground_of
from ..geometry.movement import slip_of
from ..lengths import shown_length
from ..model.actions import Action, Place, Push, Shake, Tilt, Wait
from ..model.errors import InputError, SimulationError
from ..model.position import CLOSE_SHIFT, CLOSE_TILT, MOVED, TOPPLED, Piece, Position
from ..model.recording import VERDICTS, Clip, CloseCall, Verdict, first_mover
from ..model.results.run import verdict_of_step
from ..model.space import ZERO, Z, degrees_between, heading, rotate, scale, turn
from ..model.watcher import Watcher
from ..physics.scene import StopCondition
from ..physics.step import set_down
from ..statics.island import Load, islands
from ..statics.mechanism import mechanism_of
from ..statics.near_limit import giving_way, leaned, nearly_holds
from ..statics.verdict import let_go
from .simulation import Simulated, simulate

HARDER = 0.05  # the share by which a flick or a shake is varied; a drop's height is varied by twice that
NEARLY = 0.8  # of the slip, the tilt or the stress beyond which a piece no longer stands
PAST_SAVING = 4 * TOPPLED  # degrees

_wanted = ContextVar("close_calls", default=True)


@contextmanager
def without_close_calls() -> Iterator[None]:
    """Look for no close calls in this block, where nobody will read them. It changes no outcome."""
    token = _wanted.set(False)
    try:
        yield
    finally:
        _wanted.reset(token)


def _limit() -> str:
    return f"within {CLOSE_TILT:g}° of tilt or {shown_length(CLOSE_SHIFT, None)}"


def simulate_checked(
    position: Position,
    action: Action,
    watcher: Watcher,
    *,
    skipping: bool = True,
    repeat: bool = False,
    stop_when: StopCondition | None = None,
) -> tuple[Position, Clip]:
    """Like `simulate`, but the clip has its close calls.

    Only with `repeat` is the action simulated again to check it. Without that, statics alone decides.
    """
    done = simulate(position, action, watcher, stop_when, skipping=skipping)
    after, clip = done.position, done.clip
    if not _wanted.get():
        return after, clip
    calls = list(_bent_roads(done))
    if verdict_of_step(clip, after) != "stands":
        calls += _nearly_holds(position, after, clip, watcher, repeat)
    elif clip.tracks or not isinstance(action, Wait):  # a wait in which nothing moves shows nothing new
        calls += _nearly_fails(done)
        if repeat and not calls and (_is_jolt(action) or done.in_engine):
            calls += _other_outcomes(_variations(position, action), watcher, after, clip)
    return after, replace(clip, close_calls=tuple(calls)) if calls else clip


def _is_jolt(action: Action) -> bool:
    return isinstance(action, Push | Shake) or (isinstance(action, Place) and not action.is_gentle)


def _bent_roads(done: Simulated) -> Iterator[CloseCall]:
    """A close call for each road that is near its breaking stress, or bends too much to count as rigid."""
    strength = done.position.box["wood.strength"]
    for name, bending in done.bending.items():
        road, share = done.position.pieces[name], bending.stress / strength
        if share > 1:
            if share < 1 / NEARLY:
                yield CloseCall(name, "stands", f"{name} broke, but with only {share:.0%} of its strength")
        elif share > NEARLY and road.upright:
            yield CloseCall(name, "collapses", f"{name} bears {share:.0%} of the stress at which it breaks")
        elif bending.matters(road) and road.upright:
            message = f"{name} sags by {shown_length(bending.sag)}, too much for it to be taken as rigid"
            yield CloseCall(name, "collapses", message)


def _nearly_fails(done: Simulated) -> Iterator[CloseCall]:
    """The close call, if there is one, of a step after which everything stands."""
    pieces, ground = done.position.pieces, ground_of(done.position.box)
    for piece in (pieces[name] for name in done.clip.tracks if pieces[name].state == "standing"):
        tipped = 0.0 if piece.hole else degrees_between(piece.pose.up, piece.seat.up) / TOPPLED
        if NEARLY < tipped <= 1 or slip_of(piece, pieces, ground, NEARLY * MOVED) > NEARLY * MOVED:
            could_be: Verdict = "collapses" if tipped > NEARLY and piece.kind != "car" else "slides"
            yield CloseCall(piece.id, could_be, f"{piece.id} has moved almost too far to count as standing")
            return
    for island in done.rests:
        if outcome := giving_way(island, done.position.down):
            going = mechanism_of(outcome).pieces
            could_be = "slides" if all(piece.kind == "car" for piece in going) else "collapses"
            yield CloseCall(going[0].id, could_be, f"{going[0].id} is {_limit()} of giving way")
            return


def _nearly_holds(
    before: Position, after: Position, clip: Clip, watcher: Watcher, repeat: bool
) -> Iterator[CloseCall]:
    """The close calls of a step in which something slid or fell."""
    action = clip.action
    if any(event.reason == "broke" for event in clip.events):
        return
    if not _is_jolt(action):
        released = replace(set_down(before, action, watcher)[0], down=after.down)
        moved = [event.piece for event in clip.events if event.kind != "eliminated"]
        going: list[Piece] = []
        is_judged = True
        for island in islands(released, moved):
            outcome = let_go(island, Load(after.down), swings=not isinstance(action, Tilt))
            if outcome.kind == "moves" and not nearly_holds(island, outcome, after.down):
                going += mechanism_of(outcome).pieces
            is_judged &= outcome.kind in ("rests", "moves")
        lost_load = clip.events[0].kind == "eliminated" and clip.events[0].time > clip.start
        if is_judged and not going and not lost_load and (mover := first_mover(clip.events)):
            yield CloseCall(mover, "stands", f"{mover} went, but is {_limit()} of holding")
            return
        if any(_has_collapsed(after.pieces[piece.id]) for piece in going):
            return
    if repeat and (_is_jolt(action) or any(p.kind != "car" and p.free for p in after.pieces.values())):
        yield from _other_outcomes(_variations(before, action), watcher, after, clip)


def _has_collapsed(piece: Piece) -> bool:
    """Whether a pillar, road or block is down beyond doubt."""
    dropped = piece.seat.position[2] - piece.pose.position[2] > 3 * MOVED and piece.state == "fallen"
    return piece.kind != "car" and (dropped or degrees_between(piece.pose.up, piece.seat.up) > PAST_SAVING)


def _variations(position: Position, action: Action) -> Iterator[tuple[Position, Action]]:
    """The same step, a little harder and a little softer, on a table that is slightly tilted each way."""
    for sign in (1, -1):
        varied, more = action, 1 + sign * HARDER
        if isinstance(action, Push) or (isinstance(action, Place) and action.is_thrown):
            speed = rotate(turn(Z, sign * math.radians(1)), action.speed or ZERO)
            varied = replace(action, speed=scale(speed, more), spin=scale(action.spin or ZERO, more))
        elif isinstance(action, Shake):
            varied = replace(action, peak=action.peak * more)
        elif isinstance(action, Tilt):
            varied = replace(action, degrees=action.degrees + sign * CLOSE_TILT)
        elif isinstance(action, Place) and action.drop:
            varied = replace(action, drop=action.drop * more**2)
        yield replace(position, down=leaned(position.down, heading(120 + 90 * sign))), varied


def _other_outcomes(
    variations: Iterable[tuple[Position, Action]], watcher: Watcher, after: Position, clip: Clip
) -> Iterator[CloseCall]:
    """A close call for each other verdict that the variations come to."""
    verdict = verdict_of_step(clip, after)
    seen = {verdict}
    for position, action in variations:
        try:
            other, other_clip, *_ = simulate(position, action, watcher, is_past_saving)
        except (InputError, SimulationError):
            continue  # a variation with no verdict is no evidence either way
        if (could_be := verdict_of_step(other_clip, other)) not in seen:
            seen.add(could_be)
            worse = VERDICTS.index(could_be) > VERDICTS.index(verdict)
            name = _decisive_piece(*((other_clip, other) if worse else (clip, after)))
            change = "goes" if worse else "does not fall" if could_be == "slides" else "stays"
            yield CloseCall(name, could_be, f"{name} {change} if the step is done only slightly otherwise")


def is_past_saving(piece: Piece) -> bool:
    """Whether a pillar, road or block has tipped so far that the verdict is sure to be "collapses"."""
    return (
        piece.kind != "car"
        and piece.upright
        and degrees_between(piece.pose.up, piece.seat.up) > 3 * PAST_SAVING
    )


def _decisive_piece(clip: Clip, after: Position) -> str:
    """The first pillar, road or block that fell, or else the first piece that slid or fell."""
    fallen = (e.piece for e in clip.events if e.kind == "fell" and after.pieces[e.piece].kind != "car")
    return next(fallen, None) or first_mover(clip.events) or ""
