"""The figures of a finished build that studies and comparisons ask for, and its margin as built."""

from __future__ import annotations

from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from ...files.study_tables import FIGURES
from ...model.actions import Place
from ...model.frozen import FrozenMap
from ...model.results.stability import AsBuilt
from ...parallel import map_jobs, raise_if_machine_failed
from ...play.rooms import Rooms
from ...play.run import RunResult
from ...statics.slack import slack_of
from .trials import Trials
from .weakest import tilt_of, weakest

AS_BUILT_TRIALS = 20  # by default; the least of so many is about the 5th percentile
AS_BUILT_PRECISION = 0.2  # degrees, of each build's margin


def margin_of(built: RunResult) -> tuple[float, float | None]:
    """The least tilt at which a build gives way, and its direction, in degrees."""
    if built.verdict != "stands":
        return 0.0, None
    failure, _ = weakest(built.recording.end)
    return (round(failure.tilt, 3), round(failure.toward, 1)) if failure else (90.0, None)


def least_room(built: RunResult) -> float:
    """The least room of any placement, in mm. A piece that came to lie above its seat had none."""
    clips = built.recording.clips
    placed = (clip.shown[0] for clip in clips if isinstance(clip.action, Place) and clip.shown)
    return 0.0 if any(piece.aimed for piece in placed) else Rooms(built.recording).least()


def least_slack(built: RunResult) -> float:
    """The least shift of one piece that brings a build down, in mm. If none does, the greatest slack."""
    if built.verdict != "stands":
        return 0.0
    found, most = slack_of(built.recording.end), FIGURES["slack"][1]
    return min(round(found.mm, 3), most) if found else most


@dataclass(frozen=True)
class _TrialMargin:
    """A function from a trial's number to its margin, which is None if it falls."""

    trials: Trials
    toward: float | None

    def __call__(self, number: int) -> float | None:
        build, _ = self.trials.build(number)
        if build.failure:
            return None
        return tilt_of(weakest(build.position, self.toward, precision=AS_BUILT_PRECISION)[0])


def as_built(
    trials: Trials,
    count: int = AS_BUILT_TRIALS,
    toward: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
) -> AsBuilt:
    """The margins of builds with errors. One that falls or gets no verdict counts as 0°."""
    plan = trials.plan
    job = _TrialMargin(replace(trials, may_lose=plan.ids), toward)  # a lost car is no fall
    standing = []
    with closing(map_jobs(job, range(count), jobs=jobs, executor=executor)) as answers:
        for _, answer in answers:
            if isinstance(answer, Exception):
                raise_if_machine_failed(answer)
            elif answer is not None:
                standing.append(answer)
    # By Weibull's rule, a further build lies under the k-th least of n margins k times in n + 1.
    margins = standing + [0.0] * (count - len(standing))
    median, low, high = np.percentile(margins, (50, 5, 95), method="weibull").round(2).tolist()
    return AsBuilt(median, low, high, count, count - len(standing), trials.seed, FrozenMap(plan.tolerance))
