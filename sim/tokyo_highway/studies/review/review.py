"""Review a recorded game turn by turn."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from ...bots.search.analysis import DEFAULT, RatedMove
from ...files import values
from ...files.disk import PathLike, write_bytes
from ...files.loading import Pieces
from ...files.records import Record
from ...model import limits
from ...model.actions import Place
from ...model.errors import Where
from ...model.frozen import FrozenMap, freeze
from ...model.position import Piece
from ...model.results.review import (
    COSTLY,
    LIKELY,
    MISTAKE,
    MOST_COSTLY,
    NEAR_SLACK,
    NEAR_TILT,
    ReviewData,
    TurnReview,
)
from ...parallel import Answer, Item, LocalPool, map_jobs
from ...play.history import History, PlayedStep
from ...play.replay import ReplayResult, replay
from ...progress import Progress, reporting
from ...views.commentary import move_words
from ...views.plottable import Plotted
from ...views.review import describe_review, review_table
from ...views.tabular import Tables, Tabular
from .stability import Stability, fall_slack, own_stability, parts_of, weakest_of
from .turns import Findings, TurnReviewer, TurnToReview, Verdict, played_out, verdicts_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POSITIONS = 2 * DEFAULT  # for each turn
EXECUTOR_BATCH = 32  # turns that are searched at once on an executor whose size is not known


@dataclass(frozen=True)
class ReviewResult(ReviewData, Plotted, Tabular):
    """The review of a game. It has the fields of `highway review --json`, and prints as its report."""

    replay: ReplayResult

    def html(self, path: PathLike | None = None) -> str:
        """The 3D replay, with a graph of the review and the better moves as ghosts."""
        from ...views.replay_page import review_page

        text = review_page(self)
        if path is not None:
            write_bytes(path, text.encode())
        return text

    def _figure(self) -> Figure:
        from ...views.review_plot import plot_review

        return plot_review(self)

    def _tables(self) -> Tables:
        return {"turns": lambda: review_table(self)}

    def __str__(self) -> str:
        return describe_review(self)


def review(
    record: Record | PathLike,
    *,
    seed: int = 0,
    positions: int = POSITIONS,
    unsteadiness: float | str = 1.0,
    follow: bool = False,
    until: int | None = None,
    fit: float | str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
    progress: Progress | None = None,
) -> ReviewResult:
    """Replay a record, and judge each turn: how stable it left the table, and whether a better move existed.

    The search looks at `positions` positions for each turn, and assumes hands that err by `unsteadiness` mm.
    `follow`, `until` and `fit` are as for `replay`, and `jobs` and `executor` as for `odds`.
    After a `KeyboardInterrupt` it returns the turns that are done, if there are any.
    """
    reviewer = TurnReviewer(
        values.seed(seed),
        values.whole(positions, Where(("positions",)), *limits.POSITIONS),
        values.Numbers().one(unsteadiness, Where(("unsteadiness",)), limits.UNSTEADINESS, "mm"),
    )
    jobs = values.jobs(jobs)
    with reporting(progress, 1):
        game = replay(record, pieces=pieces, set=set, follow=follow, until=until, fit=fit)
    items, whole = _turns_to_review(game.histories()), game.histories()[-1]
    batch = EXECUTOR_BATCH if executor else 2 * jobs if jobs > 1 else 1
    searches, turns, interrupted = _Searches(reviewer, items), [], False
    try:
        with ExitStack() as stack:
            if executor is None and jobs > 1:
                executor = stack.enter_context(LocalPool(min(jobs, len(items))))
            report = stack.enter_context(reporting(progress, whole.last_turn))
            for _ in searches.run(executor, batch):
                report(len(searches.done), whole.last_turn)
    except KeyboardInterrupt:
        interrupted = len(searches.done) < whole.last_turn or not searches.found
    parts = {pieces: stability for found in searches.found for pieces, stability in found.parts.items()}
    try:
        for item, found, verdict in zip(items, searches.found, searches.done, strict=False):
            stability = weakest_of([parts[pieces] for pieces in item.parts])
            turns.append(_reviewed(item, stability, found.alone, verdict, whole))
    except KeyboardInterrupt:
        interrupted = True
    if interrupted and not turns:
        raise KeyboardInterrupt
    costliest = _costliest(turns)
    return ReviewResult(
        title=game.title,
        result=game.result,
        reason=game.reason,
        start=turns[0].best_chances if turns else _rounded(searches.found[0].analysis.chances),
        turns=tuple(replace(turn, costly=turn.turn in costliest) for turn in turns),
        turning_point=_turning_point(turns, game.result),
        costliest=costliest,
        interrupted=interrupted,
        warnings=_warnings(game),
        seed=reviewer.seed,
        positions=reviewer.positions,
        unsteadiness=reviewer.unsteadiness,
        replay=game,
    )


class _Searches:
    """Searches the turns in order, so that the first ones are `done` whenever it is interrupted."""

    def __init__(self, reviewer: TurnReviewer, items: Sequence[TurnToReview]) -> None:
        self.reviewer, self.items = reviewer, items
        self.found: list[Findings] = []
        self.done: list[Verdict] = []
        self._second_looks: dict[int, RatedMove | None] = {}

    def run(self, executor: Executor | None, batch: int) -> Iterator[None]:
        """Search `batch` turns at a time, and yield after each search."""
        for first in range(0, len(self.items), batch):
            for found in _each(self.reviewer.first_look, self.items[first : first + batch], executor):
                self.found.append(found)
                self._judge()
                yield
            while doubtful := self._judge():  # a second look may put the turn before it in doubt
                again = [(self.items[n].before, self.found[n].analysis.moves) for n in doubtful]
                for n, move in zip(doubtful, _each(self.reviewer.second_look, again, executor), strict=True):
                    self._second_looks[n] = move
                    self._judge()
                    yield

    def _judge(self) -> list[int]:
        """Bring `done` up to date, and give the indices of the turns that need a second look."""
        verdicts = verdicts_of(self.items, self.found, self._second_looks)
        doubtful = [n for n, verdict in enumerate(verdicts) if not verdict.is_checked]
        checked = verdicts[: min(doubtful, default=len(verdicts))]
        if len(checked) >= len(self.done):
            self.done = checked
        return doubtful


def _each(
    job: Callable[[Item], Answer], items: Sequence[Item], executor: Executor | None
) -> Iterator[Answer]:
    """The job's answers in the order of the items. The first error is raised."""
    waiting: dict[int, Answer] = {}
    due = 0
    with closing(map_jobs(job, items, jobs=1, executor=executor)) as answers:
        for number, answer in answers:
            if isinstance(answer, Exception):
                raise answer
            waiting[number] = answer
            while due in waiting:
                yield waiting.pop(due)
                due += 1


def _turns_to_review(histories: Sequence[History]) -> list[TurnToReview]:
    """Each turn in which a step was played, and then the position after the last one if that was finished."""
    starts, last = {h.state.turn: h for h in histories if not h.state.steps}, histories[-1]
    items = []
    seen: set[frozenset[Piece]] = set()
    for number in range(1, last.last_turn + 1):
        steps, standing = _steps_of(last, number), starts.get(number + 1, last).state.position
        placed = (clip.action.id for step in steps for clip in step.clips if isinstance(clip.action, Place))
        own = tuple(name for name in dict.fromkeys(placed) if standing.pieces[name].upright)
        is_move = all(isinstance(step.clips[0].action, Place) for step in steps if step.typed)
        parts = {pieces: None if pieces in seen else part for pieces, part in parts_of(standing).items()}
        seen.update(parts)
        items.append(TurnToReview(replace(starts[number], steps=()), standing, own, is_move, parts))
    if last.state.is_over or not last.state.steps:
        items.append(TurnToReview(replace(last, steps=()), None))
    return items


def _steps_of(history: History, turn: int) -> list[PlayedStep]:
    return [step for step in history.steps if step.turn == turn]


def _reviewed(
    item: TurnToReview, whole: Stability, alone: Stability, verdict: Verdict, history: History
) -> TurnReview:
    state = item.before.state
    player, played = state.player, _steps_of(history, state.turn)
    fell = tuple(dict.fromkeys(name for step in played for name in step.observed.fell or ()))
    loss, error = verdict.loss, math.hypot(verdict.before.error, verdict.after.error)
    confidence = NormalDist().cdf(loss / error) if error else float(loss > 0)
    steps = freeze(verdict.best.steps if verdict.best else [step.typed for step in played if step.typed])
    own = own_stability(item.standing or state.position, item.own, alone, whole)
    words, pieces = _tried(item.before, steps)
    return TurnReview(
        turn=state.turn,
        player=player,
        margin=whole.margin,
        slack=whole.slack,
        weakest=next(iter(whole.moving), None),
        slack_piece=whole.slack_piece,
        own_margin=own.margin,
        own_slack=own.slack,
        own_weakest=next(iter(own.moving), None),
        own_slack_piece=own.slack_piece,
        near_fall=(whole.margin is not None and whole.margin < NEAR_TILT)
        or (whole.slack is not None and whole.slack < NEAR_SLACK),
        fell=fell,
        fall_slack=fall_slack(history, state.turn),
        chances=_rounded(verdict.after.chances),
        mistake=loss >= MISTAKE and confidence >= LIKELY,
        costly=False,
        loss=round(loss, 3),
        error=round(error, 3),
        confidence=round(confidence, 3),
        best=steps,
        best_chances=_rounded(verdict.before.chances),
        best_words=words,
        best_pieces=pieces,
    )


def _tried(before: History, steps: Sequence[Mapping[str, Any]]) -> tuple[str, tuple[Piece, ...]]:
    """Play a move, and give its commentary and the pieces that it places."""
    after = played_out(before, steps)
    clips = after.recording.clips if after else ()
    placed = tuple(clip.shown[0] for clip in clips if isinstance(clip.action, Place))
    return move_words(clips), placed


def _rounded(chances: Mapping[str, float]) -> FrozenMap[float]:
    """Rounded down, so that they still add up to at most 1."""
    return FrozenMap({player: math.floor(1000 * share + 1e-9) / 1000 for player, share in chances.items()})


def _turning_point(turns: Sequence[TurnReview], result: str | None) -> int | None:
    """The costliest mistake of a player who did not win. Of equal ones, it is the last."""
    mistakes = ((one.loss, one.turn) for one in turns if one.mistake and one.player != result)
    return max(mistakes, default=(0, None))[1]


def _costliest(turns: Sequence[TurnReview]) -> tuple[int, ...]:
    """Each player's costliest turns, with the greatest loss first. Of equal ones, the later comes first."""
    ranked = sorted((one for one in turns if one.loss >= COSTLY), key=lambda one: (-one.loss, -one.turn))
    return tuple(
        one.turn
        for n, one in enumerate(ranked)
        if sum(other.player == one.player for other in ranked[:n]) < MOST_COSTLY
    )


def _warnings(game: ReplayResult) -> tuple[str, ...]:
    warnings = []
    if game.differs and not game.followed:
        warnings.append(
            f"the simulation differs from the record in turn {game.differs.turn}, and the simulated game was "
            f"reviewed: {game.differs.message} --fit or --follow may mend that."
        )
    if illegal := game.illegal:
        advice = f" {illegal.advice}" if illegal.advice else ""
        warnings.append(
            f"the review ends at an illegal move in turn {illegal.turn}: {illegal.message}{advice}"
        )
    return tuple(warnings)
