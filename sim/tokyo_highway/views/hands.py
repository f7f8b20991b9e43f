"""What the players of a game hold at each moment of its playback, whose turn it is, and who is out."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from ..model.editions import GREY
from ..model.game import Penalty
from ..model.results.replay import ReplayData
from .playback import Playback


def hand_changes(result: ReplayData, playback: Playback) -> list[dict[str, Any]]:
    """The hands at the start, and at each time at which they or the player to move change."""
    payments = penalty_times(result, playback)
    times = {0.0, playback.duration, *(time for time, _ in payments)}
    times |= {mark.time for mark in playback.marks} | {segment.end for segment in playback.segments}
    times |= {time for one in playback.pieces for time in (one.appears, one.disappears) if time < math.inf}
    changes: list[dict[str, Any]] = []
    previous = None
    for time in sorted(times):
        paid = [penalty for when, penalty in payments if when <= time]
        out = zip(result.out, result.out_after, strict=True)
        now = {
            "player": _player_at(result, playback, time),
            "hands": _hands_at(result, playback, time, paid),
            "out": [player for player, turn in out if playback.end_of_turn(turn) <= time],
        }
        if now != previous:
            changes.append({"time": time, **now})
        previous = now
    return changes


def penalty_times(result: ReplayData, playback: Playback) -> list[tuple[float, Penalty]]:
    """Each penalty, with the time at which it is paid: when the first of its pieces is set up again."""
    earlier: Counter[tuple[int, str]] = Counter()  # falls of each piece in each turn
    timed = []
    for penalty in result.penalties:
        turn, piece = penalty.turn, penalty.pieces[0]
        rebuilds = [
            segment.release
            for segment in playback.segments
            if segment.clip.turn == turn
            and any(shown.id == piece and shown.upright for shown in segment.clip.shown)
        ]
        later = rebuilds[earlier[turn, piece] :]
        timed.append((later[0] if later else playback.end_of_turn(turn), penalty))
        earlier.update((turn, name) for name in penalty.pieces)
    return timed


def _player_at(result: ReplayData, playback: Playback, time: float) -> str | None:
    turn = next((segment.clip.turn for segment in playback.segments if time < segment.end), None)
    return result.players[turn - 1] if turn else result.to_move if result.result == "unfinished" else None


def _hands_at(result: ReplayData, playback: Playback, time: float, paid: list[Penalty]) -> dict[str, Any]:
    used: Counter[tuple[str | None, str, str | None]] = Counter(
        (one.piece.owner, one.piece.kind, one.piece.size)
        for one in playback.present_at(time)
        if one.piece.id not in result.setup.starters
    )
    for mark in playback.marks:
        used[mark.animated.piece.owner, "car", None] += mark.event.kind == "eliminated" and mark.time <= time
    for penalty in paid:
        used[penalty.player, "pillar", GREY] += penalty.discs
        used[penalty.to, "pillar", GREY] -= penalty.discs
    return {
        player: {
            **{
                f"{kind}s": {size: count - used[player, kind, size] for size, count in counts.items()}
                for kind, counts in result.setup.stock.items()
            },
            "cars": len(result.setup.cars[player]) - used[player, "car", None],
        }
        for player in result.setup.players
    }
