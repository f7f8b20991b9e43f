"""Finds the lightest piece from the box that solves a problem as a counterweight."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...geometry.solids import solid_of
from ...model.actions import Place
from ...model.box import Shape, shape_name
from ...model.frozen import FrozenMap
from ...model.results.fix import Change, Steps
from ...rules.setups import box_contents
from ...views.text import plain_name
from .problem import Mended, Problem

SPOTS = 6  # on each side of a support's middle


def lightest_counterweight(problem: Problem, support: str) -> Mended | None:
    """The lightest piece that solves the problem on this road or block, as far out as it does."""
    index, place = problem.placements[support]
    if place.kind not in ("road", "block") or place.fixed:
        return None
    problem.begin_piece()
    names = itertools.chain(["weight"], (f"weight-{n}" for n in itertools.count(2)))
    name = next(name for name in names if name not in problem.plan.ids)
    for grams, size, shape in _left_in_the_box(problem):
        for spot in _spots(place.shape, shape):
            step: dict[str, Any] = {shape.kind: name, **({"size": size} if size else {}), "on": support}
            step |= {key: problem.plan.box.typed(mm) for key, mm in spot.items()}
            *_, (most_held, _, _) = ways = list(_ways_to_insert(problem, step, name, index))
            for steps, number, held in ways if problem.is_enough(most_held) else ():
                if found := problem.confirmed(steps):
                    kind = plain_name(shape_name(shape.kind, size)) if size else shape.kind
                    own: dict[str, Any] = {"size": kind, "grams": round(grams, 2), "on": support, **spot}
                    return Mended(Change("counterweight", name, number, **own, held=held), steps, *found)
    return None


def _left_in_the_box(problem: Problem) -> list[tuple[float, str | None, Shape]]:
    """The mass, size and shape of each kind of piece that is not used up, the lightest first."""
    box, contents = problem.plan.box, box_contents(problem.plan.box)
    places = {one.id: one for move in problem.plan.moves for one in move.actions if isinstance(one, Place)}
    used = Counter(shape_name(one.kind, one.size) if one.size else one.kind for one in places.values())
    sized = [(size, box.sized(kind, size)) for kind, sizes in box.sizes.items() for size in sizes]
    left = [
        (size, shape) for size, shape in sized if used[name := shape_name(shape.kind, size)] < contents[name]
    ]
    by_shape: dict[Shape, str | None] = {
        shape: size for size, shape in reversed(left)
    }  # discs differ in colour
    by_shape |= {box.car(): None} if used["car"] < contents["car"] else {}
    weighed = (
        (solid_of(shape).mass(box.density(shape.kind)), size, shape) for shape, size in by_shape.items()
    )
    return sorted(weighed, key=lambda one: one[0])


def _spots(support: Shape, weight: Shape) -> Iterator[dict[str, float]]:
    """Spots on the support's two centre lines, from its edges inward."""
    footprint = weight.size[1] if weight.kind == "road" else weight.size[0]
    reaches = {"along": (support.size[0] - footprint) / 2, "across": (support.size[1] - weight.size[1]) / 2}
    for n, (key, reach), side in itertools.product(range(SPOTS, 0, -1), reaches.items(), (-1, 1)):
        if reach > footprint / 2 or (reach > 1 and n == SPOTS):
            yield {key: side * int(reach * n / SPOTS)}
    yield {}


def _ways_to_insert(
    problem: Problem, step: dict[str, Any], name: str, support_step: int
) -> Iterator[tuple[Steps, int, str | None]]:
    """The steps with the counterweight, its step's number, and what is held. Holding comes last."""
    steps, n = problem.steps, problem.failing_step
    if support_step == n:  # the support falls as it is let go
        own = FrozenMap({**step, "hold": True} if steps[n].get("hold") else step)
        yield (*steps[:n], FrozenMap({**steps[n], "hold": True}), own, *steps[n + 1 :]), n + 2, step["on"]
        return
    yield (*steps[:n], FrozenMap(step), *steps[n:]), n + 1, None
    if problem.build.failure and isinstance(problem.plan.moves[n].actions[-1], Place):
        yield (*steps[:n], FrozenMap({**step, "hold": True}), *steps[n:]), n + 1, name
