"""The per-user folders in which commands keep their cache and their autosaves."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

APP = "tokyo-highway"


def cache_folder() -> Path:
    """Where finished measurements and meshes' convex parts go. XDG_CACHE_HOME is honoured on every system."""
    return _chosen("XDG_CACHE_HOME") or platformdirs.user_cache_path(APP, appauthor=False)


def state_folder() -> Path:
    """Where `play` autosaves. XDG_STATE_HOME is honoured on every system.

    Release 0.1 used LOCALAPPDATA or ~/.local/state whatever the system. If its folder exists, that one stays
    in use, so that the autosaves in it are still found.
    """
    if chosen := _chosen("XDG_STATE_HOME"):
        return chosen
    earlier = _chosen("LOCALAPPDATA") or Path.home() / ".local/state" / APP
    return earlier if earlier.is_dir() else platformdirs.user_state_path(APP, appauthor=False)


def _chosen(variable: str) -> Path | None:
    """Our folder under the one that a variable names. The XDG specification says to ignore a relative one."""
    folder = Path(os.environ.get(variable, ""), APP)
    return folder if folder.is_absolute() else None
