"""The languages and the guide deck. The game's text prints neither, so these are our own."""

from __future__ import annotations

import random
from collections.abc import Mapping
from types import MappingProxyType

from .seating import COLOURS, Seating, in_rows, swaps

_WORDS = {
    "bako": "bakoti bamuro bozeni bukata binapo bekesu bong",
    "lumi": "lalumi lenori liwano lomiya lurele lyssa lup",
    "tesh": "tashko tevrik tindash tozhel tumrash tyrrek tsk",
    "wunda": "wabundi welonga wizumba wogandu wumpali wyndoo woop",
}
LANGUAGES: Mapping[str, Mapping[str, str]] = MappingProxyType(
    {
        name: MappingProxyType(dict(zip((*COLOURS, "stop"), words.split(), strict=True)))
        for name, words in _WORDS.items()
    }
)
SIX_SEATS, NINE_SEATS = 10, 4  # cards in the deck


def deck(seed: int = 0) -> tuple[Seating, ...]:
    """The 14 guide cards: ten of six seats, then four of nine. No two are less than two swaps apart."""
    rng = random.Random(f"deck {seed}")
    cards: list[Seating] = []
    while len(cards) < SIX_SEATS + NINE_SEATS:
        twice = rng.sample(COLOURS, 3) if len(cards) >= SIX_SEATS else []
        card = shuffled([*COLOURS, *twice], rng)
        if card not in cards and not any(card.swapped(swap) in cards for swap in swaps(card.columns)):
            cards.append(card)
    return tuple(cards)


def shuffled(passengers: list[str] | tuple[str, ...], rng: random.Random) -> Seating:
    return in_rows(rng.sample(passengers, len(passengers)))
