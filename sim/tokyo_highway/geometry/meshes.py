"""The pieces as triangle meshes, in millimetres, each centred on the bounding box of a perfect piece."""

from __future__ import annotations

import io
import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import manifold3d
import numpy as np
import trimesh

from ..bundled import bundled
from ..model import limits
from ..model.box import Box, Cut, MeshFile, Shape
from ..model.errors import InputError
from ..model.space import Vec
from ..text_encoding import decode_text
from .shells import enclosed_solid, manifold_of

SIDES = 256  # of a pillar; its volume then falls short of a true cylinder's by 0.01%
HOLE_SIDES = 64
TIP_SIDES = 32  # round each round end of a road
ROAD_SLICES = 16  # along a bowed or twisted road; its surface then strays by 0.4% of the bow
BONNET_HEIGHT = 0.6  # as a share of the car's height
BONNET_LENGTH = 1 / 3


def car_boxes(size: Vec) -> list[tuple[Vec, Vec]]:
    """The default car as the centre and the size of two boxes: the body, and the cabin on its rear."""
    length, width, height = size
    body = (length, width, height * BONNET_HEIGHT)
    cabin = (length * (1 - BONNET_LENGTH), width, height - body[2])
    return [
        ((0.0, 0.0, (body[2] - height) / 2), body),
        (((cabin[0] - length) / 2, 0.0, (height - cabin[2]) / 2), cabin),
    ]


def generate(shape: Shape) -> trimesh.Trimesh:
    """Build the mesh of a shape."""
    if shape.mesh:
        mesh = read_mesh(shape.mesh).copy()
        mesh.vertices = with_flaws(mesh.vertices * (np.array(shape.size) / mesh.extents), shape)
        return mesh
    if shape.flaws:
        is_plank = shape.kind == "road" and not shape.round_ends
        perfect = sliced_road(shape.size) if is_plank else generate(replace(shape, flaws=None))
        return trimesh.Trimesh(with_flaws(perfect.vertices, shape), perfect.faces, process=False)
    if shape.round_ends:
        return round_ended_road(shape.size)
    if shape.kind == "pillar":
        return trimesh.creation.cylinder(radius=shape.size[0] / 2, height=shape.size[2], sections=SIDES)
    whole = trimesh.creation.box(shape.size)
    if shape.kind != "car":
        return whole
    length, _, height = shape.size
    notch = to_manifold(whole).scale((1, 2, 1))
    notch = notch.translate((length * (1 - BONNET_LENGTH), 0, height * BONNET_HEIGHT))
    return from_manifold(to_manifold(whole) - notch)


def sliced_road(size: Vec) -> trimesh.Trimesh:
    """A perfect road with corners all along its length, so that it can be bent."""
    length, width, thickness = size
    slices = manifold3d.CrossSection.square((thickness, width), center=True).extrude(length, ROAD_SLICES - 1)
    return from_manifold(slices.translate((0, 0, -length / 2)).rotate((0, 90, 0)))


def round_ended_road(size: Vec) -> trimesh.Trimesh:
    """A perfect road with round ends, as slices from tip to tip, so that it can be bent too."""
    length, width, thickness = size
    radius, straight = width / 2, (length - width) / 2
    angles = np.linspace(0, np.pi / 2, TIP_SIDES // 2 + 1)[1:]
    tip = np.array([straight + radius * np.sin(angles), radius * np.cos(angles)]).T[:-1]
    middle = [(x, radius) for x in np.linspace(-straight, straight, ROAD_SLICES + 1)]
    side = np.vstack([tip[::-1] * (-1, 1), middle, tip])
    outline = np.vstack([(-length / 2, 0), side * (1, -1), (length / 2, 0), side[::-1]])
    count = len(outline)
    strip = [((n, n + 1, count - n - 1), (n, count - n - 1, count - n)) for n in range(count // 2)]
    top = np.array([face for pair in strip for face in pair if len({n % count for n in face}) == 3])
    walls = [
        face
        for n, following in enumerate([*range(1, count), 0])
        for face in ((n, n + count, following + count), (n, following + count, following))
    ]
    vertices = np.vstack([np.insert(outline, 2, z, axis=1) for z in (thickness / 2, -thickness / 2)])
    return trimesh.Trimesh(vertices, np.vstack([top, top[:, ::-1] + count, walls]), process=False)


def with_flaws(points: np.ndarray, shape: Shape) -> np.ndarray:
    """Move points of the perfect piece, in its own axes, to where they lie on the imperfect one.

    `addFlaws` in views/static/looks.js does the same for the 3D pages.
    """
    if not shape.flaws:
        return points
    (foot, top, bow, twist), (length, _, height) = shape.flaws, shape.size
    x, y, z = np.moveaxis(np.asarray(points), -1, 0)

    def cut_away(end: Cut) -> np.ndarray:
        askew, toward = map(math.radians, end)
        return np.asarray(math.tan(askew) * (x * math.cos(toward) + y * math.sin(toward)))

    ends = (0.5 - z / height) * cut_away(foot) - (0.5 + z / height) * cut_away(top)
    warp = bow * (1 / 3 - (2 * x / length) ** 2) + y * np.tan(math.radians(twist) * x / length)
    return np.stack([x, y, z + ends + warp], axis=-1)


def hole_width(box: Box, clearance: float = 0.0) -> float:
    """The diameter of a hole: `board.hole_diameter`, or without one, `clearance` more than a pillar's."""
    return box["board.hole_diameter"] or box["pillar.diameter"] + clearance


def generate_board(box: Box, clearance: float = 0.0, sides: int = HOLE_SIDES) -> trimesh.Trimesh:
    """The board with its holes, which are `hole_width` wide and have `sides` sides. Its top is at z = 0."""
    thickness, depth = box["board.thickness"], box["board.hole_depth"]
    slab = trimesh.creation.box((box["board.length"], box["board.width"], thickness))
    board = to_manifold(slab).translate((0, 0, -thickness / 2))
    radius = hole_width(box, clearance) / 2 / np.cos(np.pi / sides)  # measured to the corners
    drill = to_manifold(trimesh.creation.cylinder(radius=radius, height=2 * depth, sections=sides))
    holes = [drill.translate((x, y, 0)) for x, y in box.holes().values()]
    return from_manifold(manifold3d.Manifold.batch_boolean([board, *holes], manifold3d.OpType.Subtract))


def mesh_of(shape: Shape) -> trimesh.Trimesh:
    """The mesh of a shape. A default shape is read from assets/meshes, and any other is generated."""
    for name, default in Box().named_shapes().items():
        if shape == default:
            return trimesh.load_mesh(bundled("assets/meshes") / f"{name}.stl")
    return generate(shape)


def box_meshes(box: Box) -> dict[str, trimesh.Trimesh]:
    """A generated mesh for each shape in the box, and for the board if there is one."""
    pieces = {name: generate(shape) for name, shape in box.named_shapes().items()}
    return {**pieces, "board": generate_board(box)} if box.has_board else pieces


@lru_cache(maxsize=64)
def read_mesh(file: MeshFile) -> trimesh.Trimesh:
    """A user's mesh as one closed solid. `shells.py` explains how its shells are combined."""
    data = _for_trimesh(file)
    try:
        raw = trimesh.load_mesh(io.BytesIO(data), file_type=file.suffix, skip_materials=True)
        mesh = trimesh.Trimesh(raw.vertices, raw.faces)  # without normals and textures, so that seams close
    except Exception as error:  # the parsers raise all kinds
        raise InputError(f"it cannot be read as {file.suffix.upper()}") from error
    if not 4 <= len(mesh.faces) <= limits.MESH_FACES:
        raise InputError(f"it has {len(mesh.faces)} triangles; a solid has 4 to {limits.MESH_FACES:,}")
    mesh = from_manifold(enclosed_solid(np.asarray(mesh.vertices), np.asarray(mesh.faces)))
    mesh.apply_translation(-mesh.bounds.mean(axis=0))
    return mesh


def _for_trimesh(file: MeshFile) -> bytes:
    """The file with all its text in UTF-8, since trimesh needs an optional package for other encodings."""
    # A binary STL file's header may begin with "solid" too, but the top byte of its count of triangles is 0.
    is_binary = file.data[83:84] == b"\0" and "facet normal" not in decode_text(file.data[:400]).text.lower()
    return (
        _binary_stl(file.data) if file.suffix == "stl" and is_binary else decode_text(file.data).text.encode()
    )


def _binary_stl(data: bytes) -> bytes:
    """A binary STL file without the text in its header, and without what some programs add at its end."""
    count = int.from_bytes(data[80:84], "little")
    end = 84 + 50 * count
    has_more_triangles = len(data[end:]) % 50 == 0 and any(data[end:])
    if len(data) < end or has_more_triangles:
        raise InputError(
            f"its header counts {count:,} triangles, and it holds {max(0, len(data) - 84) // 50:,}, "
            "so it is damaged or cut short. Export it again"
        )
    return bytes(80) + data[80:end]


def to_manifold(mesh: trimesh.Trimesh) -> manifold3d.Manifold:
    return manifold_of(mesh.vertices, mesh.faces)


def from_manifold(solid: manifold3d.Manifold) -> trimesh.Trimesh:
    mesh = solid.to_mesh64()
    vertices = np.array(mesh.vert_properties[:, :3])
    return trimesh.Trimesh(vertices, np.array(mesh.tri_verts, dtype=np.int64), process=False)


def write_defaults(folder: Path) -> None:
    """Write an STL file for each default piece and for the board."""
    for name, mesh in box_meshes(Box()).items():
        mesh.export(folder / f"{name}.stl")


if __name__ == "__main__":
    write_defaults(bundled("assets/meshes"))
