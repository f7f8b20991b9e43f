"""How likely an unsteady hand is to spoil a step that the referee has passed."""

from __future__ import annotations

import random

from ...geometry import gaps
from ...geometry.seats import missed, seated
from ...model.actions import Place
from ...model.errors import Where
from ...model.game import GameState
from ...model.position import TOUCH
from ...play.game_step import read_move
from ...play.hand_error import TURNING
from ...play.legal_moves import STEADY_TILT, LegalStep
from ...rules.footprints import on_board
from ...rules.positions import with_pieces

SAMPLES = 8  # placings with errors, in which a strike may miss or a car of the player's own be touched
MOST_TILT = 8.0  # degrees
UNSTEADY = 0.3  # the assumed risk of a step that balances, but not at a tilt that matches the hand's error


def risk_of(state: GameState, legal: LegalStep, unsteadiness: float) -> float | None:
    """The chance that the step does not go as meant, or None if statics expects it to fall with any hand."""
    steady = legal.balances(min(MOST_TILT, STEADY_TILT * unsteadiness))
    if not steady and not (unsteadiness and legal.balances()):
        return None
    falls = (
        0.0 if steady or legal.state.is_over else UNSTEADY
    )  # a winning strike counts before its road falls
    if not (unsteadiness and legal.struck):
        return falls
    places = [action for action in read_move(state, legal.step, Where()).actions if isinstance(action, Place)]
    rng = random.Random(0)  # every step meets the same errors
    hits = sum(_strikes_as_meant(state, places, legal.struck, unsteadiness, rng) for _ in range(SAMPLES))
    return 1 - (1 - falls) * hits / SAMPLES


def _strikes_as_meant(
    state: GameState, places: list[Place], struck: tuple[str, ...], unsteadiness: float, rng: random.Random
) -> bool:
    """Whether the pieces, placed with errors, touch the struck cars and none of the player's own."""
    position, cars = state.position, on_board(state.position, "car")
    touched = []
    for place in places:
        errors = (rng.gauss(0, unsteadiness * size) for size in (1, 1, TURNING * (place.kind != "pillar")))
        piece = seated(position, missed(position, place, *errors))
        touched += [car for car, _ in gaps.touching(piece, cars, TOUCH)]
        position = with_pieces(position, piece)
    return {car.id for car in touched} >= set(struck) and all(car.owner != state.player for car in touched)
