"""How often `trace` recovers games that bots played, from marks on made-up photos."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tokyo_highway as th
from tests.photos import photographed

from ..harness import ACCURACY, Options, each, figure, share, table, timed

SEED = 80_000


class Traced(NamedTuple):
    seconds: float
    is_true: bool = False  # the record is legal, with the true winner and every road's true cars
    error: float = np.inf  # mm, of the worst pillar in the sheet's axes
    shape_error: float = np.inf  # the same, once the whole game is shifted and turned to fit
    is_settled: bool = False
    has_true_heights: bool = False
    is_silently_wrong: bool = False


def traced(played: th.ReplayResult, seed: int, heights: bool) -> Traced:
    photo = photographed(played, seed, heights)

    def attempt() -> th.TraceResult | None:
        try:
            return th.trace(photo.marks)
        except th.InputError:
            return None

    found, seconds = timed(attempt)
    if not found:
        return Traced(seconds)
    again, pillars = th.replay(found.record()), found.pillars.items()
    cars = {frozenset(t.on): sum(score.turn == t.turn for score in again.scores) for t in found.turns if t.on}
    ours, true = (
        np.array([complex(*spot) for spot in both])
        for both in zip(*((p.at, photo.spots[n]) for n, p in pillars), strict=True)
    )
    a, b = ours - ours.mean(), true - true.mean()
    hidden = [
        any(photo.discs[name] not in pillar.could_be for name, pillar in pillars),
        list(cars) != photo.order
        and not any("orders of turns" in one or "sets of heights" in one for one in found.doubts),
        found.result != photo.result
        and not any(
            "Nobody has won" in one or "result depends" in one or "can change the result" in one
            for one in found.doubts
        ),
    ]
    return Traced(
        seconds,
        not again.illegal and (again.result, cars) == (photo.result, photo.cars),
        abs(ours - true).max(),
        abs(a * np.exp(1j * np.angle(np.vdot(a, b))) - b).max(),
        not any(pillar.could_be[1:] for _, pillar in pillars),
        all(pillar.discs == photo.discs[name] for name, pillar in pillars),
        any(hidden),
    )


def both_ways(seed: int) -> tuple[Traced, Traced]:
    with tempfile.TemporaryDirectory() as folder:
        th.selfplay(games=1, seed=seed, rules={"edition": "boxed", "players": 2 + seed % 3}, out=folder)
        played = th.replay(next(Path(folder).glob("*.toml")), follow=True)
    return traced(played, seed, True), traced(played, seed, False)


@figure(ACCURACY)
def photos(options: Options) -> str:
    def cells(games: list[Traced]) -> list[str]:
        def part(measure) -> str:
            return share(sum(bool(measure(game)) for game in games), len(games))

        return [
            part(lambda game: game.is_true),
            part(lambda game: game.is_settled),
            part(lambda game: game.has_true_heights),
            part(lambda game: game.is_silently_wrong),
            part(lambda game: game.error < 3),
            part(lambda game: game.shape_error < 3),
            f"{np.median([game.error for game in games]):.1f} mm",
            ", ".join(f"{of([game.seconds for game in games]):.1f} s" for of in (np.median, max)),
        ]

    names = (
        "A legal record, with the true winner and every road's true cars",
        "Only one set of heights fits",
        "The record has the true heights",
        "A height, the order or the winner is wrong, with no doubt that says so",
        "Every pillar is within 3 mm, measured from the sheet",
        "The same, with the whole game shifted and turned to fit",
        "The worst pillar's error from the sheet, median",
        "The time of a trace: median, longest",
    )
    found = zip(*each(both_ways, range(SEED, SEED + options.count(100))), strict=True)
    return table(
        ("", "Heights given", "None given"), zip(names, *(cells(list(one)) for one in found), strict=True)
    )
