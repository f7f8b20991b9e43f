"""Who moves next, who is out, and who has won."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ...model.game import GameState
from ...model.game_setup import Options
from .highways import can_build, open_ends
from .scoring import cars_in_hand


def next_turn(state: GameState) -> GameState:
    """The start of the next turn that can be played, or the end of the game."""
    state = state.next_turn()
    while not state.is_over and not can_build(state, state.player):
        state = _run_out(state)
    return replace(state, last_chance=None) if state.last_chance == state.player else state


def _run_out(state: GameState) -> GameState:
    """Pass over the player to move, who cannot build."""
    player, rivals = state.player, state.rivals
    had_last_chance = state.last_chance == player
    if not had_last_chance and not any(can_build(state, other) for other in rivals):
        return nobody_can_build(state)
    if len(state.setup.players) == 2 and not had_last_chance and open_ends(state, player):
        state = replace(state, last_chance=player)
    else:
        state = put_out(state)
    return state if state.is_over else state.with_turn_of(rivals[0], state.turn)


def put_out(state: GameState) -> GameState:
    """The player to move is out. If only one is left, that one has won."""
    state = replace(state, out=(*state.out, state.player))
    return replace(state, result=state.rivals[0], reason="cannot-build") if len(state.rivals) == 1 else state


def nobody_can_build(state: GameState) -> GameState:
    """End the game among the players who are still in."""
    playing = (state.player, *state.rivals)
    result = result_if_nobody_can_build(
        state.options, {one: len(cars_in_hand(state, one)) for one in playing}
    )
    if state.options["all_out"] == "last-wins":
        return replace(state, out=(*state.out, *playing[:-1]), result=result, reason="cannot-build")
    return replace(state, result=result, reason="cannot-build" if result == "draw" else "most-cars")


def result_if_nobody_can_build(options: Options, cars_left: Mapping[str, int]) -> str:
    """The winner or "draw", as the option `all_out` says. `cars_left` begins with the player to move."""
    if options["all_out"] == "last-wins":
        return list(cars_left)[-1]
    best = [player for player, cars in cars_left.items() if cars == min(cars_left.values())]
    return best[0] if len(best) == 1 and options["all_out"] == "most-cars" else "draw"
