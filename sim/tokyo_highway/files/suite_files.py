"""Find the files of a suite."""

from __future__ import annotations

from pathlib import Path

from ..model.errors import InputError
from ..model.text_encoding import encoding_warnings
from .finding import SUFFIXES
from .loading import KINDS, load_unchecked


def as_folder(typed: str) -> Path | None:
    try:
        return Path(typed) if typed and Path(typed).is_dir() else None
    except OSError:
        return None


def files_of(typed: str, kind: type) -> list[str]:
    """Return the files of the wanted kind in a folder, or the name itself if it is not a folder."""
    folder = as_folder(typed)
    if folder is None:
        return [typed]
    found = [
        str(path)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
        and _may_hold(path, kind)
    ]
    if not found:
        raise InputError(
            f"{typed}: there is nothing to do: the folder holds no {KINDS[kind][0]} in a .toml or .json file."
        )
    return found


def _may_hold(path: Path, kind: type) -> bool:
    try:
        with encoding_warnings():  # those of the files that are kept come again when they are run
            return isinstance(load_unchecked(path), kind)
    except InputError:
        return True  # keep an unreadable file in the suite, so that its error is reported
