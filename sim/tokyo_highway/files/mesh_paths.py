"""The paths of users' meshes, in a piece set and in a block's step: reading them, and saving them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..model import limits
from ..model.box import MeshFile
from ..model.errors import InputError, Where, choices
from ..model.frozen import FrozenMap, thaw
from ..model.space import Vec
from . import disk, values

NOT_FROM_THE_PAGE = "the page cannot name a file on this computer. Give it to the command: highway play FILE."


class MeshPath(str):
    """The absolute path of a mesh, which keeps the file's contents once they have been read.

    The contents are pickled with it, so a worker on another machine does not need the file.
    """

    mesh: MeshFile | None = None

    @classmethod
    def from_typed(cls, typed: Any, folder: Path | None, where: Where) -> MeshPath:
        """A relative path starts from `folder`."""
        if isinstance(typed, MeshPath):
            return typed
        path = values.text(typed, where).strip().replace("\\", "/")
        return cls(os.path.normpath((folder or Path()).absolute() / disk.with_home(path)))

    @classmethod
    def of(cls, mesh: MeshFile) -> MeshPath:
        path = cls(mesh.path)
        path.mesh = mesh
        return path

    def read(self, where: Where) -> tuple[MeshFile, Vec]:
        """The mesh, with its length, width and height."""
        from ..geometry.meshes import read_mesh  # trimesh is slow to import, and most files need none

        where, suffix = where.at(self), Path(self).suffix.lower().removeprefix(".")
        if suffix not in ("stl", "obj"):
            raise where.error(f"a mesh is an STL or OBJ file. {choices(suffix, ('stl', 'obj'))}")
        mesh = self.mesh or MeshFile(suffix, disk.read_bytes(Path(self), limits.MESH_BYTES, where), str(self))
        try:
            length, width, height = read_mesh(mesh).extents.tolist()
        except InputError as error:
            raise where.error(f"{error}.") from None
        self.mesh = mesh
        return mesh, (length, width, height)

    def saved_in(self, file: disk.PathLike) -> str:
        """The path as a file at this place gives it."""
        try:
            return Path(os.path.relpath(self, Path(file).absolute().parent)).as_posix()
        except ValueError:  # on another drive
            return Path(self).as_posix()


def with_mesh_paths(steps: Iterable[Any], folder: Path | None, where: Where) -> tuple[Any, ...]:
    """The steps of a file in this folder, with a `MeshPath` for each `mesh`. Steps share that of one file."""
    paths: dict[str, MeshPath] = {}

    def located(number: int, step: Any) -> Any:
        if not isinstance(step, Mapping) or "mesh" not in step:
            return step
        path = MeshPath.from_typed(step["mesh"], folder, where.at(f"step {number}").at("mesh"))
        return FrozenMap({**step, "mesh": paths.setdefault(path, path)})

    return tuple(located(number, step) for number, step in enumerate(steps, 1))


def saved_steps(steps: Iterable[Mapping[str, Any]], file: disk.PathLike) -> list[Any]:
    """The steps as a file at this place holds them."""
    return [thaw({**step, "mesh": step["mesh"].saved_in(file)} if "mesh" in step else step) for step in steps]
