"""The report of `fix`."""

from __future__ import annotations

from ..lengths import shown_length
from ..model.errors import printable
from ..model.results.fix import Change, FixData
from .stability import side_words
from .text import caution_lines, listed


def change_words(change: Change, ground: str) -> str:
    """A change as an instruction."""
    if change.kind == "shift":
        way = side_words(change.toward or 0.0, ground)
        return f"Shift {change.piece} by {shown_length(change.mm or 0.0)} toward {way} (step {change.step})."
    offsets = [
        f"{key} = {shown_length(mm)}"
        for key, mm in (("along", change.along), ("across", change.across))
        if mm
    ]
    spot = f"at {' and '.join(offsets)}" if offsets else "in its middle"
    said = f"Put a {change.size} ({change.grams:.1f} g) on {change.on}, {spot}, as step {change.step}."
    if change.held == change.piece:
        return f"{said} Hold it until the next piece is on."
    return f"{said} Hold {change.held} until then." if change.held else said


def describe_fix(result: FixData) -> str:
    stands = f"It stands, with a margin of {result.margin:.1f}°."
    lines = [
        *[result.title] * bool(result.title),
        stands if result.verdict == "stands" else f"It {result.verdict}.",
    ]
    wanted = f"stand and survive a tilt of {result.wanted:g}°"
    if not result.needed:
        lines.append(f"Nothing needs fixing. To ask for more than {result.wanted:g}°, give --margin.")
    elif result.fixes:
        lines += [f"Each of these fixes makes it {wanted}:", ""]
        lines += [f"{n}. {one.words} Margin: {one.margin:.1f}°." for n, one in enumerate(result.fixes, 1)]
    else:
        lines.append(f"No fix was found that makes it {wanted}.")
        lines += [f"Shifts and counterweights from the box were tried for {listed(result.tried)}."] * bool(
            result.tried
        )
        lines.append("Other dimensions may help: see `highway tune`.")
    return "\n".join(map(printable, [*lines, *caution_lines((), result.warnings)]))
