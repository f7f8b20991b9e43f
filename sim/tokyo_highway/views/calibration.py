"""The report and the tables of `calibrate`, and the comments in the piece set that it writes."""

from __future__ import annotations

import math

from ..model.errors import printable
from ..model.results.calibration import ASKEW, CalibrationData, SeenTilt
from .tabular import Table, Tables
from .text import columns, heading_lines, listed


def calibration_headline(result: CalibrationData) -> str:
    readings = sum(len(seen.tilt) for seen in result.seen)
    decided, keys = len(result.best) - len(result.undecided), len(result.best)
    share = f"{decided} of {keys} keys" if keys > 1 else "the key" if decided else "no key"
    misfits = [str(seen.number) for seen in result.seen if not seen.fits]
    counted = "1 reading decides" if readings == 1 else f"{readings} readings decide"
    left_out = f" Seen {listed(misfits)} did not fit, and {'was' if len(misfits) == 1 else 'were'} left out."
    return f"{counted} {share}.{left_out if misfits else ''}"


def seen_name(seen: SeenTilt) -> str:
    return f"{seen.scenario} ({seen.label})" if seen.label else seen.scenario


def _value(key: str, value: float) -> str:
    return f"{value:.1f}°" if key == ASKEW else f"{value:.2f}"


def _interval(result: CalibrationData, key: str) -> str:
    low, high = (None if end is None else _value(key, end) for end in result.intervals[key])
    if low and high:
        return f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "any value"


def key_rows(result: CalibrationData) -> list[tuple[str, str, str]]:
    """For each key: its name, its value and its interval, in words."""
    return [
        (key, "not decided" if value is None else _value(key, value), _interval(result, key))
        for key, value in result.best.items()
    ]


def _askew_advice(result: CalibrationData) -> list[str]:
    if (askew := result.best.get(ASKEW)) is None:
        return []
    return [
        f"The saw's error is no part of a piece set. Give it to `highway odds` as --tolerance askew={askew:g}"
    ]


def seen_rows(result: CalibrationData) -> list[tuple[str, ...]]:
    """Each table of readings, beside the tilt that the fitted values predict."""
    rows = [
        (
            *(str(seen.number), seen_name(seen), f"{seen.toward:g}°"),
            *(f"{seen.mean:.1f}°", f"{seen.predicted:.1f}°", seen.mode or "stands"),
            "" if seen.fits else "does not fit",
        )
        for seen in result.seen
    ]
    return [("seen", "scenario", "toward", "tilt", "predicted", "how", ""), *rows]


def calibration_remarks(result: CalibrationData) -> list[str]:
    remarks = [f"{key} is not decided: {why}." for key, why in result.undecided.items()]
    for problem in dict.fromkeys(seen.problem for seen in result.seen if seen.problem):
        numbers = [str(seen.number) for seen in result.seen if seen.problem == problem]
        remarks.append(f"Seen {listed(numbers)} did not fit: {problem}.")
    for seen in result.seen:
        if seen.left_out:
            strays = listed([f"{tilt:g}°" for tilt in seen.left_out])
            remarks.append(f"Seen {seen.number}: left out {strays}, far from its other readings.")
    if result.best.get(ASKEW) is not None and result.pillars:
        leans = [f"{p.label or p.scenario} {p.askew:.1f}° toward {p.toward:g}°" for p in result.pillars]
        remarks.append(f"The predictions include how each pillar leans: {listed(leans)}.")
    return [*remarks, *_askew_advice(result)]


def calibration_answer(result: CalibrationData) -> list[str]:
    rows = (row for row in key_rows(result) if row[0] not in result.undecided)
    found = [f"{key} is {value} (95% interval: {span})." for key, value, span in rows]
    return [calibration_headline(result), *found, *calibration_remarks(result)]


def describe_calibration(result: CalibrationData) -> str:
    slips = [
        "" if value is None or key == ASKEW else f"{math.degrees(math.atan(value)):.1f}°"
        for key, value in result.best.items()
    ]
    keys = [(*row, slip) for row, slip in zip(key_rows(result), slips, strict=True)]
    lines = [*heading_lines(result.title, ()), calibration_headline(result), ""]
    lines += [*columns([("key", "value", "95% interval", "slip angle" * any(slips)), *keys]), ""]
    lines += columns(seen_rows(result), (0, 2, 3, 4))
    remarks = [*calibration_remarks(result), *(f"Warning: {warning}." for warning in result.warnings)]
    return "\n".join(map(printable, [*lines, "", *remarks] if remarks else lines))


def piece_set_comments(result: CalibrationData) -> str:
    """The first lines of a fitted piece set, which say what was fitted and what was not."""
    lines = ["From `highway calibrate`. Only these values were fitted to the readings (95% intervals):"]
    rows = key_rows(result)
    lines += [f"  {key}: {value} ({span})" for key, value, span in rows if key not in result.undecided]
    lines += [
        f"Not decided, and so not fitted: {key} ({span})" for key, _, span in rows if key in result.undecided
    ]
    return "".join(f"# {line}\n" for line in [*lines, *_askew_advice(result)])


def calibration_tables(result: CalibrationData) -> Tables:
    return {
        "readings": lambda: _readings(result),
        "keys": lambda: Table(
            ("key", "best", "low", "high", "undecided"),
            (
                (key, best, *result.intervals.get(key, (None, None)), result.undecided.get(key))
                for key, best in result.best.items()
            ),
        ),
        "pillars": lambda: Table(
            ("scenario", "label", "askew_deg", "toward_deg"),
            ((one.scenario, one.label, one.askew, one.toward) for one in result.pillars),
        ),
    }


def _readings(result: CalibrationData) -> Table:
    """A row for each tilt that was read, beside the tilt that the fitted values predict."""
    structure = ("seen", "scenario", "label", "toward_deg")
    return Table(
        (*structure, "tilt_deg", "predicted_deg", "left_out", "mode", "fits", "problem"),
        (
            (
                *(seen.number, seen.scenario, seen.label, seen.toward, tilt, seen.predicted),
                *(tilt in seen.left_out, seen.mode, seen.fits, seen.problem),
            )
            for seen in result.seen
            for tilt in seen.tilt
        ),
    )
