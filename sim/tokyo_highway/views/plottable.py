"""Base classes that give results their picture methods. Matplotlib is imported only when one is called."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..files.disk import PathLike, check_output, write_bytes
from .report import Report, report_page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .captions import RecordedResult


class Plotted:
    """A result that has a picture. A notebook shows it."""

    def _figure(self) -> Figure:
        raise NotImplementedError

    def plot(self, path: PathLike | None = None) -> Figure:
        """Its picture as a Matplotlib figure; saved as PNG, SVG or PDF if there is a path."""
        from .drawing import choose_fonts, render

        if path is not None:
            check_output(path, "plot")
        figure = self._figure()
        choose_fonts(figure)
        if path is not None:
            write_bytes(path, render(figure, Path(path).suffix.lower()[1:]))
        return figure

    def _repr_png_(self) -> bytes:
        from .drawing import render

        return render(self._figure(), "png")

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """IPython would take a dataclass's own `__repr__` before an inherited `_repr_pretty_`."""
        return {"text/plain": str(self)}

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


class Reported:
    """A result that has a report to send."""

    def _report(self) -> Report:
        raise NotImplementedError

    def html(self, path: PathLike | None = None) -> str:
        """The report as one self-contained page, saved if there is a path. It takes a few seconds."""
        text = report_page(self._report())
        if path is not None:
            write_bytes(path, text.encode())
        return text


class Drawn(Plotted):
    """A result with a recording, which can also be shown as a 3D page or a GIF without simulating again."""

    def html(self, path: PathLike | None = None) -> str:
        """The 3D replay as one self-contained page, saved if there is a path. A notebook embeds it."""
        from .replay_page import page

        text = page(cast("RecordedResult", self))
        if path is not None:
            write_bytes(path, text.encode())
        return text

    def _figure(self) -> Figure:
        from .run_plot import plot

        return plot(cast("RecordedResult", self))

    def gif(self, path: PathLike) -> None:
        """Save an animation."""
        from .animation import gif

        check_output(path, "gif")
        write_bytes(path, gif(cast("RecordedResult", self)))
