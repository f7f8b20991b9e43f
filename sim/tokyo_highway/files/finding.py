"""Find the file that a path or the name of a bundled example stands for."""

from __future__ import annotations

import glob
import os
from pathlib import Path

from ..bundled import bundled
from ..model.errors import InputError, choices, quoted
from . import disk, values

SUFFIXES = (".toml", ".json")


def examples() -> dict[str, Path]:
    """The bundled files, by name."""
    return {path.stem: path for path in sorted(bundled("scenarios").rglob("*.toml"))}


def matching(typed: disk.PathLike) -> list[str]:
    """The paths that a name with ~, * or ? stands for, as a Unix shell gives them and a Windows one does not.

    A name that exists, or that matches nothing, stands for itself.
    """
    name = disk.with_home(typed)
    if os.path.lexists(name) or not {"*", "?"} & set(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"), recursive=True)) or [name]  # noqa: PTH207 (any root)


def find(name: disk.PathLike) -> Path:
    """The path of a file or a bundled example. A file wins over an example of the same name."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"this must be a path or an example's name, not {values.shown(name)}.")
    path = Path(disk.with_home(name))
    try:
        if path.exists() and not path.is_dir():
            return path
        if path.name and (beside := path.with_name(f"{path.name}.toml")).is_file():
            return beside
        known = examples()
        if (example := str(name).strip().lower().removesuffix(".toml")) in known:
            return known[example]
        if path.is_dir():
            raise InputError(f"{name}: this is a folder, not a file.")
        nearby = sorted(str(p) for p in path.parent.glob("*") if p.suffix.lower() in SUFFIXES)
    except OSError as error:
        raise InputError(f"{quoted(str(name))}: it cannot be read: {error.strerror}.") from None
    if {"*", "?"} & set(path.name) and matching(name) == [disk.with_home(name)]:
        raise InputError(f"{name}: no file matches this pattern.")
    hint = choices(path, [*nearby, *known]).partition("Valid:")[0]
    raise InputError(f"{name}: there is no such file or example. {hint}`highway list` shows the examples.")
