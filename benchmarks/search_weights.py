"""Fits the search's weights. Use: python -m benchmarks.search_weights EDITION [GAMES [SEED]]

Games are played on the edition's cheap model with the present weights, so each run improves on the last.
A position's target is a mean of what the search made of the later positions and of the result, as in TD(λ).
"""

from __future__ import annotations

import json
import random
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

import tokyo_highway as th
from tokyo_highway.bots.editions import BOARD_BOTS, DISC_BOTS
from tokyo_highway.bots.search import evaluation
from tokyo_highway.bots.search.evaluation import (
    SET_WEIGHTS,
    WEIGHTS,
    WINS_NOW,
    Outcome,
    blended,
    certain,
    worth,
)
from tokyo_highway.bots.search.tree import Tree
from tokyo_highway.files.disk import write_bytes

FORCED = {"spare_car": "forced"}
LOSES = {**FORCED, "exhaustion": "mover-loses"}
SETS = {  # the rules and the pieces of the games, which take turns
    "boxed": [({"edition": "boxed", "players": players}, {}) for players in (2, 2, 2, 2, 2, 3, 2, 4)],
    "pegboard": [
        *([(FORCED, {}), (LOSES, {})] * 2),
        ({}, {}),
        ({**FORCED, "players": 3}, {}),
        (LOSES, {"box.cars": 3}),
        ({**FORCED, "car_moves": "anywhere"}, {}),
        ({**LOSES, "strikes": "roads"}, {}),
        (FORCED, {"box.road.long": 5, "box.pillar.short": 6, "box.pillar.medium": 6}),
    ],
}
WIDTH = 12  # moves that a player chooses among
CARELESS = 0.05  # the share of moves that are picked at random, so that poor positions are seen too
LAMBDA = 0.75
RIDGE = 2.0  # pulls toward the present weights, so that earlier runs still count

MODELS = {bots.model.name: bots.model for bots in (BOARD_BOTS, DISC_BOTS)}

Sample = tuple[list[Outcome], Mapping[str, float]]  # a position's outcomes, and its target chances


def model_game(opening: object, edition: str, rng: random.Random, width: int = WIDTH, careless: float = 0.0):
    """The positions of one game on the cheap model, with the last. It ends early if no move is found."""
    model = MODELS[edition]
    tree, positions = Tree(model), [opening]
    while (now := positions[-1]).result == "unfinished":
        options = model.options(now, rng, width) or model.options(now, rng, 10 * width)
        if not options:
            break
        ranked = sorted(options, key=lambda one: -worth(tree.evaluate(one.after, rng).chances, now.player))
        # The best of many noisy estimates is often only lucky, so the first few are evaluated again.
        best = max(ranked[:3], key=lambda one: worth(tree.evaluate(one.after, rng, 3).chances, now.player))
        positions.append((rng.choice(options) if rng.random() < careless else best).after)
    return positions


def samples(edition: str, number: int, seed: int) -> list[Sample]:
    rules, pieces = SETS[edition][number % len(SETS[edition])]
    model, rng = MODELS[edition], random.Random(f"{seed} {number}")
    opening = model.position_of(th.Game(rules=rules, pieces=pieces).history.state)
    *positions, last = model_game(opening, edition, rng, careless=CARELESS)
    if last.result == "unfinished":
        stuck = last.players[1] if len(last.players) == 2 else None
        target = certain(stuck, last.hands) if stuck else Tree(model).evaluate(last, rng).chances
    else:
        target = certain(last.result, last.hands)
    found = []
    for position in reversed(positions):
        outcomes = model.outcomes(position, rng, 1)
        if not any(WINS_NOW in one.features for one in outcomes):
            found.append((outcomes, target))
        target = blended(evaluation.chances_of(outcomes, WEIGHTS[edition], position.hands), target, LAMBDA)
    return found


def fitted(data: list[Sample], present: Mapping[str, float]) -> dict[str, float]:
    """The weights that make the targets likeliest."""
    names = sorted({name for outcomes, _ in data for one in outcomes for name in one.features})
    most = max(len(outcomes) for outcomes, _ in data)
    features, absent = np.zeros((len(data), most, len(names))), np.full((len(data), most), -1e9)
    same, targets = np.zeros((len(data), most, most)), np.zeros((len(data), most))
    for n, (outcomes, target) in enumerate(data):
        results = [one.result for one in outcomes]
        for k, (result, values) in enumerate(outcomes):
            features[n, k], absent[n, k] = [values.get(name, 0.0) for name in names], 0.0
            same[n, results.index(result), k] = 1.0
            targets[n, results.index(result)] = target.get(result, 1 - sum(target.values()))

    start = np.array([present.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(features @ weights + absent, axis=1)
        by_result = np.einsum("nrk,nk->nr", same, shares) + 1e-12
        pull = shares * (
            targets.sum(axis=1, keepdims=True) - np.einsum("nr,nrk->nk", targets / by_result, same)
        )
        value = -(targets * np.log(by_result)).sum() + RIDGE * ((weights - start) ** 2).sum() / 2
        return value, np.einsum("nk,nkf->f", pull, features) + RIDGE * (weights - start)

    best = minimize(loss, start, jac=True, method="L-BFGS-B")
    return {name: round(float(weight), 3) for name, weight in zip(names, best.x, strict=True)}


def main(edition: str, games: int = 300, seed: int = 0) -> None:
    data = [sample for number in range(games) for sample in samples(edition, number, seed)]
    weights = {**WEIGHTS, edition: {**fitted(data, WEIGHTS[edition]), **SET_WEIGHTS}}
    print(f"{len(data)} positions", weights[edition])
    path = Path(evaluation.__file__).with_name("weights.json")
    write_bytes(path, (json.dumps(weights, indent=1) + "\n").encode())


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
