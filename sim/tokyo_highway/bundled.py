"""Where the meshes and examples that ship with the product are."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(folder: str) -> Path:
    """Return the path of a bundled folder, such as `scenarios`: inside the installed package, or else in
    the checkout.
    """
    inside = _PACKAGE / "_bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parents[1] / folder
