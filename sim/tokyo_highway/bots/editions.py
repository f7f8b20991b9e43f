"""The bots that each edition has of its own."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any, NamedTuple

from ..model.game import GameState
from .boxed import careful as careful_boxed
from .boxed.search_model import BOXED_MODEL
from .pegboard import careful as careful_pegboard
from .pegboard.search_model import PEGBOARD_MODEL
from .search.tree import Model
from .user_bots import Bot


class EditionBots(NamedTuple):
    careful: Bot
    model: Model[Any]  # on which the search looks ahead
    careful_on_plan: Callable[[Any, random.Random], Any]  # gives the plan after its turn, or None if stuck


DISC_BOTS = EditionBots(careful_boxed.careful_bot, BOXED_MODEL, careful_boxed.careful_on_plan)
BOARD_BOTS = EditionBots(careful_pegboard.careful_bot, PEGBOARD_MODEL, careful_pegboard.careful_on_plan)


def bots_for(state: GameState) -> EditionBots:
    """The bots whose plan has the pieces of this game."""
    return DISC_BOTS if state.setup.traits.has_discs else BOARD_BOTS
