"""Cuts a user's mesh into convex parts, because the engine would collide a whole mesh as its hull.

Cuts run along the mesh's own faces, so a blocky toy comes out exactly. Voxel methods such as V-HACD
would move its flat faces by a voxel, and the piece would float or sink by that much.
"""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import manifold3d
import numpy as np
import trimesh

from ..folders import cache_folder
from ..model.box import MeshFile
from ..model.space import Vec
from .meshes import from_manifold, read_mesh, to_manifold
from .shells import union

MOST_PARTS = 24
EXCESS = 0.002  # of the volume; cutting stops when the hulls add no more than this
FACE_PLANES = 24  # tried for each cut, the largest faces first
DETAIL = 0.01  # mm; finer features are smoothed away first
MANY = 5_000  # triangles; a mesh that still has more is smoothed by two and then four times as much
COARSE = 400  # triangles; cuts through a solid with more are compared on a copy that is smoothed
ROUGH = 0.02  # of that solid's size: the features that are smoothed away

Plane = tuple[Vec, float]  # its normal, and its distance from the origin


@lru_cache(maxsize=64)
def convex_parts(file: MeshFile) -> list[np.ndarray]:
    """The corners of convex parts that together fill the mesh, and also its sealed cavities.

    Those of a mesh with many triangles are kept in the user's cache folder, if that can be written.
    """
    mesh = read_mesh(file)
    if len(mesh.faces) <= COARSE:
        return _decomposed(mesh)
    digest = hashlib.sha256(file.data + Path(__file__).read_bytes() + version("manifold3d").encode())
    kept = cache_folder() / f"parts-{digest.hexdigest()[:32]}.json"
    with suppress(OSError, ValueError):  # one that is missing or half written is made anew
        return [np.array(corners) for corners in json.loads(kept.read_bytes())]
    parts = _decomposed(mesh)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([corners.tolist() for corners in parts]), "ascii")
    return parts


def _decomposed(mesh: trimesh.Trimesh) -> list[np.ndarray]:
    outer = [shell for shell in to_manifold(mesh).decompose() if shell.volume() > 0]
    whole = union(outer).simplify(DETAIL)
    for tolerance in (2 * DETAIL, 4 * DETAIL):
        whole = whole.simplify(tolerance) if whole.num_tri() > MANY else whole
    parts = [(_excess(whole), whole)]
    while len(parts) < MOST_PARTS and sum(excess for excess, _ in parts) > EXCESS * whole.volume():
        parts.sort(key=lambda part: part[0])
        halves = _best_cut(parts[-1][1])
        if not halves:
            break
        parts[-1:] = [(_excess(half), half) for half in halves]
    hulls = (from_manifold(part.hull().simplify(DETAIL)).vertices for _, part in parts)
    return [np.unique(hull, axis=0) for hull in hulls if len(hull) >= 4]


def _excess(solid: manifold3d.Manifold) -> float:
    """The volume that the solid's convex hull adds to it."""
    return float(solid.hull().volume() - solid.volume())


def _best_cut(solid: manifold3d.Manifold) -> list[manifold3d.Manifold]:
    """Cut the solid by the plane that leaves the least empty space in the hulls, and return the parts.

    The planes are compared on a coarse copy, and only the best one cuts the solid itself.
    """
    coarse = solid.simplify(ROUGH * solid.volume() ** (1 / 3)) if solid.num_tri() > COARSE else solid
    best, least, sliver = None, np.inf, 1e-5 * solid.volume()
    for plane in _planes(from_manifold(solid)):
        pieces = _cut(coarse, plane, sliver)
        if len(pieces) > 1 and (excess := sum(map(_excess, pieces))) < least - sliver:
            best, least = plane, excess
    pieces = _cut(solid, best, sliver) if best else []
    return pieces if len(pieces) > 1 else []


def _cut(solid: manifold3d.Manifold, plane: Plane, sliver: float) -> list[manifold3d.Manifold]:
    """What a plane cuts a solid into, without the pieces whose volume is below `sliver`."""
    halves = solid.split_by_plane(*plane)
    pieces = [piece for half in halves for piece in half.decompose() if piece.volume() > sliver]
    return pieces if len(pieces) <= MOST_PARTS // 3 else [half for half in halves if half.volume() > sliver]


def _planes(mesh: trimesh.Trimesh) -> list[Plane]:
    """Planes to try as cuts: those of faces that pass through the solid, then some normal to each axis."""
    normals = mesh.face_normals
    offsets = np.einsum("ij,ij->i", normals, mesh.triangles[:, 0])
    rounded = np.column_stack([normals.round(3), offsets.round(2)]) + 0.0
    _, firsts, groups = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    largest = firsts[np.lexsort((firsts, -np.bincount(groups.ravel(), mesh.area_faces)))[: 20 * FACE_PLANES]]
    passing = largest[
        (np.asarray(mesh.vertices) @ normals[largest].T).max(axis=0) > offsets[largest] + DETAIL
    ]
    planes = [(tuple(normals[n].tolist()), float(offsets[n])) for n in passing[:FACE_PLANES]]
    planes.sort(key=lambda plane: -abs(plane[0][2]))
    for (x, y, z), low, high in zip(np.eye(3).tolist(), *mesh.bounds, strict=True):
        planes += [((x, y, z), low + share * (high - low)) for share in (0.5, 0.25, 0.75)]
    return planes
