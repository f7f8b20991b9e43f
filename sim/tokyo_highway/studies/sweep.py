"""Map one or two of a study's keys on a grid."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..files import values
from ..files.disk import PathLike, write_bytes
from ..files.loading import Pieces, as_kind
from ..files.studies import Study
from ..model.errors import Where, choices, quoted
from ..model.results import SweepFacts
from ..play.pictures import Plotted
from ..play.run import Progress
from ..views.tuning import describe_sweep, stands
from .bench import open_bench
from .search import value_at

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class SweepResult(SweepFacts, Plotted):
    """A grid of candidates. It has the fields of `highway sweep --json`, and prints as its report."""

    def to_dict(self) -> dict[str, Any]:
        lists = {"keys": list(self.keys), "warnings": list(self.warnings)}
        points = [{**point.to_dict(), "met": point.met, "stands": stands(point)} for point in self.points]
        return {**vars(self), **lists, "points": points, "ranking": [one.to_dict() for one in self.ranking]}

    def csv(self, path: PathLike | None = None) -> str:
        """A row for each point, saved if there is a path. Its cells are keys and numbers only."""
        figures = [*self.keys, "wood", "margin", "odds", *self.ranking[0].selfplay]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*figures, "stands", "met"])
        writer.writerows(
            [*map(point.figure, figures), int(stands(point)), int(point.met)] for point in self.points
        )
        if path is not None:
            write_bytes(path, text.getvalue().encode())
        return text.getvalue()

    def _figure(self) -> Figure:
        from ..views.tuning_plots import plot_sweep

        return plot_sweep(self)

    def __str__(self) -> str:
        return describe_sweep(self)


def sweep(
    study: Study | PathLike,
    *,
    keys: Sequence[str] | None = None,
    points: int = 9,
    seed: int = 0,
    jobs: int | None = None,
    executor: Executor | None = None,
    cache: PathLike | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Measure a grid of `points` values for each of one or two `keys`, by default the study's first two.

    Its other keys stay as the files have them. The other options are as for `tune`.
    """
    study = as_kind(Study, study)
    where = Where(("keys",))
    chosen = list(dict.fromkeys([keys] if isinstance(keys, str) else keys or list(study.vary)[:2]))
    for key in values.items(chosen, where, 2, "keys"):
        if key not in study.vary:
            raise where.error(f"the study does not vary {quoted(key)}. {choices(key, study.vary)}")
    values.whole(points, Where(("points",)), 2, 100)
    axes = [
        study.vary[key].choices
        or sorted({value_at(study.vary[key], n / (points - 1)) for n in range(points)})
        for key in chosen
    ]
    options: dict[str, Any] = {
        "seed": seed,
        "jobs": jobs,
        "executor": executor,
        "cache": cache,
        "pieces": pieces,
    }
    with open_bench(study, changes=set, progress=progress, **options) as bench:
        start = bench.start()
        grid = [{**start, **dict(zip(chosen, point, strict=True))} for point in itertools.product(*axes)]
        bench.total = len(grid) + 2 * len(study.vary) + 1
        found = bench.evaluate(grid, thorough=True)
        ranking, warnings = bench.ranking(start)
    figure = "odds" if any(point.figure("odds") is not None for point in found) else "margin"
    figure = next(iter(study._played), figure)
    return SweepResult(study.title, tuple(chosen), figure, tuple(found), tuple(ranking), tuple(warnings))
