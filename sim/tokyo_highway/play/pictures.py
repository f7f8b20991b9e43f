"""How a result draws itself. Matplotlib is imported only when a picture is asked for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..files.disk import PathLike, check_output, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..views.script import Facts


class Drawn:
    """Pictures of a result, made from its recording with no second simulation."""

    def html(self, path: PathLike | None = None) -> str:
        """The 3D replay as one self-contained page, saved if there is a path. A notebook embeds it."""
        from ..views.page import page

        text = page(cast("Facts", self))
        if path is not None:
            write_bytes(path, text.encode())
        return text

    def plot(self, path: PathLike | None = None) -> Figure:
        """Plan and side views before and after, and each piece's travel; saved as PNG, SVG or PDF."""
        from ..views.plot import plot, render

        if path is not None:
            check_output(path, "plot")
        figure = plot(cast("Facts", self))
        if path is not None:
            write_bytes(path, render(figure, Path(path).suffix.lower()[1:]))
        return figure

    def gif(self, path: PathLike) -> None:
        """Save an animation."""
        from ..views.animation import gif

        check_output(path, "gif")
        write_bytes(path, gif(cast("Facts", self)))

    def _repr_png_(self) -> bytes:
        from ..views.plot import render

        return render(self.plot(), "png")

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        printer.text(str(self))  # type: ignore[attr-defined]
