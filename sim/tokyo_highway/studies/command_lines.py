"""Writes the command that repeats a job, for its report."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..files.finding import examples
from ..files.loading import Loaded
from ..files.piece_sets import PieceSet
from ..files.settings import flat_keys
from ..model.errors import Where

NO_FILE = "FILE"  # stands for an object that was made in Python


def command_line(name: str, document: Loaded | None, job: Callable[..., Any], **options: Any) -> str:
    """The command with each option that is not empty or the default of the `job`.

    A mapping becomes a repeated KEY=VALUE. A piece set that has no file is written with `--set`.
    """
    defaults = {key: parameter.default for key, parameter in inspect.signature(job).parameters.items()}
    words = ["highway", name, *([_file_word(document)] if document else [])]
    for key, value in options.items():
        if value is not None and value != defaults.get(key, False):
            words += _option_words(key.replace("_", "-"), value)
    return shlex.join(words)


def _option_words(flag: str, value: Any) -> Iterator[str]:
    if isinstance(value, Loaded):
        value = (
            value.settings.pieces_only().resolve()[0].values
            if value.settings.params
            else value.settings.pieces
        )
    if isinstance(value, Mapping):
        for key, item in flat_keys(value, Where()).items():
            yield from (f"--{flag.replace('pieces', 'set')}", f"{key}={item}")
    elif isinstance(value, list | tuple):
        yield from (word for item in value for word in (f"--{flag}", str(item)))
    elif isinstance(value, bool):
        yield f"--{flag}"
    else:
        yield from (f"--{flag}", f"{value:g}" if isinstance(value, float) else str(value))


def _file_word(document: Loaded) -> str:
    if isinstance(document, PieceSet) or not document.where.parts:
        return NO_FILE
    path = Path(document.where.parts[0])
    if examples().get(path.stem) == path:
        return path.stem
    return os.path.relpath(path) if path.absolute().is_relative_to(Path.cwd()) else str(path)
