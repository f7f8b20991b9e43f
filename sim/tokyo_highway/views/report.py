"""A report to send: one HTML page that leads with the answer, from the template `static/report.html`."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..lengths import is_length, shown_length
from ..model.box import FOLLOWS, Box, defaults_for
from ..model.errors import printable
from ..model.position import Position
from .key_values import shown_tolerance

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .captions import RecordedResult
    from .replay_page import Page

WIDE = 6.0  # inches; a wider plot gets the page's whole width, and scrolls on a phone


class Portrait(NamedTuple):
    """A picture of a design."""

    name: str
    words: str
    position: Position


class Collapse(NamedTuple):
    """A fall to replay. It is the last one of the `result`."""

    words: str
    result: RecordedResult


class ReportTable(NamedTuple):
    heading: str
    rows: Sequence[Sequence[str]]  # the first has the names of the columns


@dataclass(frozen=True)
class Report:
    """The parts of a report, in the order of the page."""

    title: str
    answer: Sequence[str]  # sentences, the most important first
    warnings: Sequence[str]
    plots: Sequence[Figure]
    about_plots: str
    portraits: Sequence[Portrait]
    collapse: Collapse | str  # or else why there is none
    tables: Sequence[ReportTable]
    assumptions: Sequence[str]
    command: str


def report_page(report: Report) -> Page:
    from importlib.metadata import version

    import jinja2

    from . import drawing, oblique
    from .replay_page import STATIC, Page, collapse_page

    def image(figure: Figure) -> str:
        figure.set_dpi(150 if figure.get_figwidth() <= WIDE else 110)
        return f"data:image/png;base64,{base64.b64encode(drawing.render(figure, 'png')).decode()}"

    width = max((oblique.width_for(one.position) for one in report.portraits), default=0.0)
    fall = report.collapse if isinstance(report.collapse, Collapse) else None
    end = fall.result.recording.end if fall else None
    fallen = [piece.id for piece in end.pieces.values() if piece.state in ("slid", "fallen")] if end else []
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(STATIC), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["printable"] = printable
    page = environment.get_template("report.html").render(
        report=report,
        plots=[(image(one), one.get_figwidth() > WIDE, one.get_suptitle()) for one in report.plots],
        portraits=[(one, image(oblique.picture(one.position, width=width))) for one in report.portraits],
        replay=fall and str(collapse_page(fall.result)),
        after_collapse=end and image(oblique.picture(end, fallen)),
        version=version("tokyo-highway-sim"),
    )
    return Page(page)


def assumed_pieces(boxes: Iterable[Box]) -> list[str]:
    """Say which dimensions and frictions are the defaults in every one of these boxes."""
    by_edition: dict[str, list[Box]] = {}
    for box in boxes:
        by_edition.setdefault(box.edition, []).append(box)
    said = []
    for edition, own in by_edition.items():
        usual = (
            f"{key} {shown_length(value, None) if is_length(key) else f'{value:g}'}"
            for key, value in defaults_for(edition).items()
            if value and not key.startswith(("box.", "board.", "scale"))
            if key != "friction.pad" or any(box["road.pads"] for box in own)
            if key not in FOLLOWS or any(box[key] != box[FOLLOWS[key]] for box in own)
            if all(box.uses(key) and box.unscaled()[key] == value for box in own)
        )
        scaled = ", and then scaled" * any(box.scale != 1 for box in own)
        said.append(
            f"These values of the {edition} edition are assumed, not measured{scaled}: {', '.join(usual)}."
        )
    return said


def assumed_errors(tolerance: Iterable[tuple[str, float]]) -> str:
    sizes = ", ".join(f"{key} {shown_tolerance(key, size)}" for key, size in tolerance if size) or "none"
    return f"Each build has normal errors with these standard deviations: {sizes}."
