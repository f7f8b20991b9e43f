"""The report of `odds`."""

from __future__ import annotations

from ..model.errors import printable
from ..model.results.stability import FailureCount, OddsData
from .key_values import ERROR_NAMES, describe_wood, shown_tolerance
from .text import MOST_ROWS, caution_lines, columns


def odds_headline(result: OddsData) -> str:
    if not result.trials or result.interval is None:
        return "It was interrupted before the first trial had finished, so there are no odds."
    low, high = result.interval
    interval = f"95% confidence interval: {low:.1%} to {high:.1%}"
    return f"It stands in {result.stands:.1%} of {result.trials:,} trials ({interval})."


def describe_failure(failure: FailureCount) -> str:
    return f"{failure.piece} {'is eliminated' if failure.how == 'eliminated' else 'slides or falls'}"


def costliest_sentence(result: OddsData) -> str:
    names = [f"{ERROR_NAMES[error]} ({error})" for error in result.costliest]
    if not names:
        return "No single error is to blame: leaving out any one of them saves no failed trial."
    if len(names) == 1:
        return f"The error that costs the most: {names[0]}."
    return (
        f"The error that seems to cost the most: {names[0]}. "
        f"It takes more trials to be sure that it is not {' or '.join(result.costliest[1:])}."
    )


def failure_rows(result: OddsData) -> list[tuple[str, ...]]:
    """The commonest ways to fail."""
    shown = result.failures[: MOST_ROWS // 2]
    rows = [
        (str(f.step), describe_failure(f), f"{f.count:,}", f"{f.count / result.trials:.1%}") for f in shown
    ]
    return [("step", "what fails first", "trials", "share"), *rows]


def odds_answer(result: OddsData) -> list[str]:
    said = [odds_headline(result)]
    said += ["It was interrupted, so this is the result so far."] * bool(result.interrupted and result.trials)
    said += [f"Even when it is built with no errors, it {result.exact}."] * (result.exact != "stands")
    said += [f"Most often, {describe_failure(one)} in step {one.step}." for one in result.failures[:1]]
    return said + ([costliest_sentence(result)] if result.error_costs else [])


def error_cost_rows(result: OddsData) -> list[tuple[str, ...]]:
    rows = [
        (
            cost.error,
            shown_tolerance(cost.error, result.tolerance[cost.error]),
            f"{cost.saved:,} of {cost.repeated:,}",
            f"{cost.share:.0%} ({cost.interval[0]:.0%} to {cost.interval[1]:.0%})",
        )
        for cost in result.error_costs
    ]
    head = ("error", "tolerance", "failed trials that stand without it", "share (95% interval)")
    return [head, *rows]


def describe_odds(result: OddsData) -> str:
    lines = [*([result.title] if result.title else []), odds_headline(result)]
    lines += caution_lines((), result.warnings)
    if result.interrupted and result.trials:
        lines.append("It was interrupted, so this is the result so far.")
    lines += [f"Even when it is built with no errors, it {result.exact}."] * (result.exact != "stands")
    if result.trials:
        lines.append(
            f"Each trial builds it with small random errors, from seed {result.seed}. "
            f"Trials that needed a full simulation in PyBullet: {result.in_engine:,}."
        )
    if wood := describe_wood(result.tolerance):
        lines.append(wood)
    if result.crashed:
        lines.append(f"{result.crashed:,} crashed, and count as not standing. The first was {result.crash}")
    if result.failures:
        lines += ["", *columns(rows := failure_rows(result), right=[0, 2, 3])]
        rest = len(result.failures) - len(rows) + 1
        lines += [f"... and {rest} rarer; --json has them all."] * bool(rest)
    if result.error_costs:
        lines += ["", costliest_sentence(result), *columns(error_cost_rows(result), right=[1, 2, 3])]
    return "\n".join(map(printable, lines))
