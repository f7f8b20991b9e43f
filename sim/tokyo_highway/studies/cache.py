"""Keeps a job's finished measurements on disk, so that an interrupted run can resume."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ..files.disk import PathLike
from ..model.errors import InputError


class Cache:
    """A file of JSON lines in `folder`, named after all that they depend on. With no folder, none is kept.

    That is the `repr` of `inputs`, the contents of the `meshes`, and this program's code.
    """

    def __init__(self, folder: PathLike | None, inputs: object, meshes: Iterable[str]) -> None:
        self.entries: list[Any] = []  # those of earlier runs
        self.warnings: list[str] = []  # one, once an entry could not be kept
        self._file: Path | None = None
        if folder is None:
            return
        digest = hashlib.sha256(repr(inputs).encode() + _code_digest())
        for mesh in meshes:
            with suppress(OSError):  # an override may have replaced a mesh that is missing
                digest.update(Path(mesh).read_bytes())
        self._file = Path(folder) / f"{digest.hexdigest()[:32]}.jsonl"
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch()
            lines = self._file.read_text("utf-8", errors="replace").splitlines()
        except OSError as error:
            raise InputError(
                f"{self._file.parent}: trials cannot be kept there: {error.strerror}. "
                "Choose another folder with --cache, or use --no-cache."
            ) from None
        for line in lines:
            with suppress(ValueError):  # the half-written last line of a run that was killed
                self.entries.append(json.loads(line))

    @property
    def is_whole(self) -> bool:
        """Whether every entry has been kept."""
        return bool(self._file) and not self.warnings

    def add(self, entry: Any) -> None:
        if not self._file:
            return
        try:
            with self._file.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps(entry)}")
        except OSError as error:
            self.warnings = [
                f"the cache in {self._file.parent} could not be written: {error.strerror}. "
                "The result is whole, but another run will measure some of it again."
            ]


@cache
def _code_digest() -> bytes:
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.py"), *package.rglob("weights.json")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
