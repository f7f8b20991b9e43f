"""The bots that each edition has of its own."""

from __future__ import annotations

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


EDITION_BOTS = {
    BOXED_MODEL.edition: EditionBots(careful_boxed.careful_bot, BOXED_MODEL),
    PEGBOARD_MODEL.edition: EditionBots(careful_pegboard.careful_bot, PEGBOARD_MODEL),
}


def bots_for(state: GameState) -> EditionBots:
    return EDITION_BOTS[state.setup.edition]
