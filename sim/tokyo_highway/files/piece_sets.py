"""A piece set: the dimensions, density and frictions of the pieces, as a file of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.box import DEFAULTS
from ..model.errors import Where
from . import disk
from .file_kinds import Document, FileTable, heading, locate
from .settings import PieceSettings


class PieceSetFile(FileTable):
    """A piece set: the dimensions, density and frictions of the pieces."""


@dataclass(frozen=True, init=False)
class PieceSet(Document):
    """Dimensions, density and frictions. Keys that are not given keep their defaults.

    >>> PieceSet({"pillar.short": 15, "pillar.tall": "3 * pillar.short"})["pillar.tall"]
    45.0
    """

    noun = "piece set"
    title: str
    settings: PieceSettings

    def __init__(
        self,
        pieces: Mapping[str, Any] | None = None,
        *,
        params: Mapping[str, float | str] | None = None,
        title: str = "",
        source: disk.PathLike | None = None,
    ) -> None:
        self._read({"title": title, "pieces": pieces, "params": params}, source)
        self.settings.resolve()

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        file = PieceSetFile.read(table, where)
        vars(self).update(title=file.title, settings=read_settings(file.pieces, file.params, where, folder))

    def __getitem__(self, key: str) -> float:
        """The value of a key, with its formula worked out. `scale` has not multiplied it."""
        return self.to_dict()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(DEFAULTS)

    def to_dict(self) -> dict[str, float]:
        """Every key with its value."""
        return self.settings.resolve()[0].unscaled()

    def save(self, path: disk.PathLike) -> None:
        """Write the keys that were given as TOML, or as JSON if the name ends in .json."""
        disk.write_table(path, self.to_table(path))

    def to_table(self, path: disk.PathLike) -> Any:
        """The keys of the file that `save` would write at `path`."""
        return {**heading(self.title), "pieces": {}, **self.settings.tables(path)}


def piece_set_of(settings: PieceSettings) -> PieceSet:
    return PieceSet(settings.pieces, params=settings.params)


def read_settings(pieces: Any, params: Any, where: Where, folder: Path | None) -> PieceSettings:
    """Read the `pieces` and `params` of a file or a constructor, where `pieces` may be a `PieceSet`."""
    if isinstance(pieces, PieceSet):
        return pieces.settings.then(PieceSettings.read(None, params, where))
    return PieceSettings.read(pieces, params, where, folder)
