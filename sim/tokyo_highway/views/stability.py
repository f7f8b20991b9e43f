"""The reports of `margin` and `odds`."""

from __future__ import annotations

from ..model.errors import printable
from ..model.results import FailureCount, MarginFacts, OddsFacts
from .text import MOST_ROWS, columns, listed


def margin_headline(result: MarginFacts) -> str:
    if not result.stands:
        return f"No margin: it does not stand. {result.note}."
    if result.mode is None:
        return "Margin: 90°. Nothing moves at any tilt."
    bump = f"as much as a bump of {result.bump:.2f} g"
    return f"Margin: {result.tilt:.1f}° toward {result.toward:.0f}°, {bump}. It {result.mode}."


def describe_margin(result: MarginFacts) -> str:
    lines = [*([result.title] if result.title else []), margin_headline(result)]
    if result.joint:
        lines.append(f"Weak joint: {result.joint[0]} on {result.joint[1]}.")
    if result.weakest:
        lines.append(f"What goes: {listed(result.weakest)}.")
    if result.stands:
        why = f", because {result.note}" if result.note else ""
        lines.append(
            "Found by statics." if result.method == "statics" else f"Found by tilting in PyBullet{why}."
        )
    if result.loads:
        heaviest = sorted(result.loads, key=lambda joint: -joint.load)
        rows = [(joint.piece, joint.on, f"{joint.load:.1f} g") for joint in heaviest[: MOST_ROWS // 2]]
        lines += ["", *columns([("piece", "on", "load"), *rows], right=[2])]
        lines += [f"... and {len(heaviest) - len(rows)} lighter; --json has them all."] * (
            len(heaviest) > len(rows)
        )
    return "\n".join(map(printable, lines))


def odds_headline(result: OddsFacts) -> str:
    low, high = result.interval
    return f"It stands in {result.stands:.1%} of {result.trials:,} trials (95%: {low:.1%} to {high:.1%})."


def fate(failure: FailureCount) -> str:
    return f"{failure.piece} {'is eliminated' if failure.how == 'eliminated' else 'slides or falls'}"


def describe_odds(result: OddsFacts) -> str:
    lines = [*([result.title] if result.title else []), odds_headline(result)]
    lines += ["It was interrupted, so this is the result so far."] * result.interrupted
    lines += [f"Even the exact build {result.exact}."] * (result.exact != "stands")
    lines.append(f"PyBullet was needed in {result.in_engine:,} of them. The seed is {result.seed}.")
    if result.crashed:
        lines.append(f"{result.crashed:,} crashed, and count as not standing. The first was {result.crash}")
    if result.failures:
        shown = result.failures[: MOST_ROWS // 2]
        rows = [(str(f.step), fate(f), f"{f.count:,}", f"{f.count / result.trials:.1%}") for f in shown]
        lines += ["", *columns([("step", "failure", "trials", "share"), *rows], right=[0, 2, 3])]
        rest = len(result.failures) - len(shown)
        lines += [f"... and {rest} rarer; --json has them all."] * bool(rest)
    return "\n".join(map(printable, lines))
