"""Whose turn comes next on a plan of either edition."""

from __future__ import annotations

from collections.abc import Callable

Players = tuple[str, ...]  # those who are still in, in turn order, beginning with the one to move


def pass_turn(
    players: Players, can_build: Callable[[str], bool], result_if_nobody_can: Callable[[Players], str]
) -> tuple[Players, str]:
    """The players and the result after a turn. Whoever cannot build when their turn comes is out."""
    players = (*players[1:], players[0])
    able = next((n for n, player in enumerate(players) if can_build(player)), None)
    if len(players[able:]) == 1:
        return players[able:], players[-1]
    return players[able:], "unfinished" if able is not None else result_if_nobody_can(players)


def without_mover(players: Players) -> Players:
    """The players once the mover is out, ordered so that `pass_turn` comes to the next of them."""
    rivals = players[1:] or players
    return (rivals[-1], *rivals[:-1])
