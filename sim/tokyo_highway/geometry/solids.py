"""Turn a shape into what the simulation needs: convex parts for collisions, and mass properties."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import manifold3d
import numpy as np
from scipy.spatial.transform import Rotation

from ..model.box import Box, Cut, Flaws, Shape
from ..model.space import ZERO, Pose, Vec, X, Y, Z, add, compose, heading, scale, turn
from .convex_decomposition import convex_parts
from .meshes import car_boxes, from_manifold, generate, mesh_of, read_mesh, to_manifold

# Every part is a sharp core with a thin round skin, of the same outer size as the piece. Distance
# algorithms need the cores apart, even when the pieces touch.
BOX_EDGE = 0.025  # mm
HULL_EDGE = 0.01  # mm; PyBullet's own margin, which cannot be changed inside a compound
PILLAR_EDGE = 0.07  # mm
FACET_ERROR = 0.008  # mm by which the facets of a bowed or twisted road should miss its surface, at the most
MOST_FACETS = 16  # PyBullet's limit for an array of shapes
MESH_SLICES = 5  # of a bowed or twisted road that has a mesh; odd, so that its middle is flat
LAYER = 0.01  # mm of a road's length that stand for a cross-section
NO_PADS = (-math.inf, math.inf)
_DEFAULT_SHAPES = frozenset(Box().named_shapes().values())


@dataclass(frozen=True)
class Part:
    """One convex part of a piece, in the piece's own axes, or else in those of its `frame`.

    A cylinder whose first two sizes differ has an ellipse as its outline. A stadium is a box whose two ends
    along x are half circles, as seen from above.
    """

    form: Literal["box", "cylinder", "stadium", "hull"]
    centre: Vec
    half: Vec  # half of its outer size
    edge: float  # the radius to which its edges are rounded
    corners: tuple[Vec, ...] = ()  # of a hull's core, from the centre
    frame: Pose | None = None  # in the piece's own axes; only an imperfect piece has parts that are turned

    def placed(self, pose: Pose) -> Pose:
        """The axes in which the part is given, when its piece lies at `pose`."""
        if self.frame is None:
            return pose
        return Pose(pose.to_board(self.frame.position), compose(pose.xyzw, self.frame.xyzw))

    def core_point(self, toward: Vec) -> Vec:
        """The point of the core that lies furthest in a direction."""
        dx, dy, dz = toward
        cx, cy, cz = self.centre
        if self.form == "hull":
            x, y, z = max(self.corners, key=lambda c: c[0] * dx + c[1] * dy + c[2] * dz)
            return (cx + x, cy + y, cz + z)
        hx, hy, hz = self.half
        z = cz + math.copysign(hz - self.edge, dz)
        if self.form == "box":
            return (cx + math.copysign(hx - self.edge, dx), cy + math.copysign(hy - self.edge, dy), z)
        if self.form == "stadium":
            cx, hx = cx + math.copysign(hx - hy, dx), hy
        if hx != hy:
            a, b = hx - self.edge, hy - self.edge
            size = math.hypot(a * dx, b * dy) or 1.0
            return (cx + a * a * dx / size, cy + b * b * dy / size, z)
        sideways = math.hypot(dx, dy)
        reach = (hx - self.edge) / sideways if sideways > 0 else 0.0
        return (cx + dx * reach, cy + dy * reach, z)


@dataclass(frozen=True)
class Solid:
    """A shape's convex parts, and its mass properties."""

    parts: tuple[Part, ...]
    volume: float  # mm³
    centre: Pose  # the centre of mass, and the rotation to the principal axes
    gyration: Vec  # the principal moments of inertia of one gram, in mm²

    def __hash__(self) -> int:
        return hash((self.volume, self.gyration, self.parts[0].frame, self.parts[-1].frame))  # not every part

    def mass(self, density: float) -> float:
        """The mass in grams, given a density in kg/m³."""
        return self.volume * density * 1e-6


def box_part(centre: Vec, size: Vec, edge: float = BOX_EDGE) -> Part:
    """A box-shaped part with rounded edges."""
    return Part("box", centre, scale(size, 0.5), min(edge, min(size) / 4))


@lru_cache(maxsize=1024)
def solid_of(shape: Shape) -> Solid:
    """The solid of a shape. Only a car, a mesh and an imperfect piece have more than one part."""
    if shape.flaws:
        perfect = solid_of(replace(shape, flaws=None))
        if shape.kind == "pillar":
            return _askew_pillar(perfect, shape.flaws)
        return replace(perfect, parts=_bent_slices(shape) if shape.mesh else _facets(shape, shape.flaws))
    if shape.round_ends:
        return _round_ended_road(shape)
    if shape.kind != "car" and not shape.mesh:
        # A mesh that is stretched has its moments stretched, which saves building one for each size.
        model = shape if shape in _DEFAULT_SHAPES else Shape(shape.kind, (1.0, 1.0, 1.0))
        volume, spreads = _moments(model)
        stretch = [side / was for side, was in zip(shape.size, model.size, strict=True)]
        x, y, z = (spread * factor**2 for spread, factor in zip(spreads, stretch, strict=True))
        return Solid((_single_part(shape),), volume * math.prod(stretch), Pose(ZERO), (y + z, x + z, x + y))
    mesh = mesh_of(shape)
    inertia = mesh.moment_inertia / mesh.volume
    moments, axes = np.linalg.eigh(inertia)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    centre = Pose(tuple(mesh.center_mass.tolist()), tuple(Rotation.from_matrix(axes).as_quat().tolist()))
    if shape.mesh:
        parts = tuple(map(_hull_part, _stretched_parts(shape)))
    else:
        parts = tuple(box_part(middle, size, HULL_EDGE) for middle, size in car_boxes(shape.size))
    return Solid(parts, float(mesh.volume), centre, tuple(moments.tolist()))


def pads_of(shape: Shape) -> tuple[float, float]:
    """From a road's centre of mass along its own x: where its rear pad ends, and its front pad begins."""
    if not shape.pads:
        return NO_PADS
    centre, bare = solid_of(shape).centre.position[0], shape.size[0] / 2 - shape.pads
    return -bare - centre, bare - centre


@lru_cache(maxsize=64)
def section_of(road: Shape) -> tuple[float, float]:
    """The least second moment of area of a road's cross-sections, in mm⁴, and the least section modulus."""
    length, width, thickness = road.size
    if not road.mesh:
        return width * thickness**3 / 12, width * thickness**2 / 6
    solid, found = to_manifold(generate(replace(road, flaws=None))), []
    for x in np.linspace(-0.45, 0.45, 19) * length:
        layer = from_manifold(solid.trim_by_plane((1, 0, 0), x).trim_by_plane((-1, 0, 0), -x - LAYER))
        if len(layer.faces):
            moment = (np.trace(layer.moment_inertia) / 2 - layer.moment_inertia[2, 2]) / LAYER
            found.append((moment, moment / np.abs(layer.bounds[:, 2] - layer.center_mass[2]).max()))
    moment, modulus = np.min(found, axis=0).tolist()
    return moment, modulus


def _stretched_parts(shape: Shape) -> list[np.ndarray]:
    """The corners of each convex part of a user's mesh, at the shape's size."""
    assert shape.mesh
    stretch = np.array(shape.size) / read_mesh(shape.mesh).extents
    return [corners * stretch for corners in convex_parts(shape.mesh)]


def _bent_slices(road: Shape) -> tuple[Part, ...]:
    """A bowed or twisted road with a mesh: its parts in slices, each turned as a facet there would be."""
    parts = []
    for start, end, hulls in _slices(replace(road, flaws=None)):
        parts += [replace(part, frame=facet(road, start, end).frame) for part in hulls]
    return tuple(parts)


@lru_cache(maxsize=16)
def _slices(road: Shape) -> list[tuple[float, float, list[Part]]]:
    """Where each slice begins and ends along the road, and its parts, with x measured from its middle."""
    hulls, slices = [manifold3d.Manifold.hull_points(corners) for corners in _stretched_parts(road)], []
    for start, end in itertools.pairwise(np.linspace(-0.5, 0.5, MESH_SLICES + 1) * road.size[0]):
        cuts = (hull.trim_by_plane((1, 0, 0), start).trim_by_plane((-1, 0, 0), -end) for hull in hulls)
        corners = (from_manifold(cut.hull()).vertices for cut in cuts if cut.volume() > 1e-3)
        slices.append((start, end, [_hull_part(one - ((start + end) / 2, 0, 0)) for one in corners]))
    return slices


def facet(road: Shape, start: float, end: float, at: float | None = None) -> Part:
    """A box for the stretch of an imperfect road from `start` to `end` along its own x.

    The box is tangent to the road at x = `at`, by default in its own middle. The road's mid-surface is
    z = bow (1/3 - (2x/L)²) + y tan(twist x/L), which keeps its centre of mass at the origin.
    """
    (length, width, thickness), (_, _, bow, twist) = road.size, road.flaws or Flaws()
    x = (start + end) / 2 if at is None else at
    xyzw = compose(turn(Y, math.atan(8 * bow * x / length**2)), turn(X, math.radians(twist) * x / length))
    frame = Pose((x, 0.0, bow * (1 / 3 - (2 * x / length) ** 2)), xyzw)
    centre, half = ((start + end) / 2 - x, 0.0, 0.0), ((end - start) / 2, width / 2, thickness / 2)
    whole = road.round_ends and end - start >= length
    return Part("stadium" if whole else "box", centre, half, min(BOX_EDGE, min(half) / 2), frame=frame)


def facet_parts(road: Shape, start: float, end: float, at: float | None = None) -> list[Part]:
    """The same stretch as `facet` gives, from its rear to its front, with a disc for each round end in it."""
    if not road.round_ends:
        return [facet(road, start, end, at)]
    half, radius = road.size[0] / 2, road.size[1] / 2

    def tip(side: int) -> Part:
        centre = side * (half - radius)
        return replace(facet(road, centre - radius, centre + radius, at), form="cylinder")

    low, high = max(start, radius - half), min(end, half - radius)
    return [
        *([tip(-1)] if start < 1e-6 - half else []),
        *([facet(road, low, high, at)] if high - low > 1e-6 else []),
        *([tip(1)] if end > half - 1e-6 else []),
    ]


def tip_outline(part: Part, steps: int) -> list[tuple[float, float]]:
    """The x and y of a stadium's core, anticlockwise, with `steps` straight edges round each end."""
    radius, straight = part.half[1] - part.edge, part.half[0] - part.half[1]
    angles = [math.pi * (n / steps - 0.5) for n in range(steps + 1)]
    front = [(straight + radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
    return [*front, *((-x, -y) for x, y in front)]


def _round_ended_road(road: Shape) -> Solid:
    """A rectangle between two half circles. Each spread is the mean square extent along one axis."""
    length, width, thickness = road.size
    radius, straight = width / 2, length - width
    middle, ends = straight * width, math.pi * radius**2
    of_ends = radius**2 / 4 + straight**2 / 4 + 4 * radius * straight / (3 * math.pi)
    x = (middle * straight**2 / 12 + ends * of_ends) / (middle + ends)
    y = (middle * width**2 / 12 + ends * radius**2 / 4) / (middle + ends)
    z = thickness**2 / 12
    return Solid((_single_part(road),), (middle + ends) * thickness, Pose(ZERO), (y + z, x + z, x + y))


def _facets(road: Shape, flaws: Flaws) -> tuple[Part, ...]:
    """As few facets as follow the road closely, from its rear to its front."""
    length, width, _ = road.size
    for_bow = math.sqrt(abs(flaws.bow) / FACET_ERROR)
    for_twist = width * abs(math.radians(flaws.twist)) / (4 * FACET_ERROR)
    count = max(1, min(MOST_FACETS - 2 * road.round_ends, math.ceil(max(for_bow, for_twist))))
    ends = [length * (n / count - 0.5) for n in range(count + 1)]
    return tuple(part for start, end in itertools.pairwise(ends) for part in facet_parts(road, start, end))


def _askew_pillar(perfect: Solid, flaws: Flaws) -> Solid:
    """A pillar with an end out of square: a shaft, and a tilted disc for each such end, from the foot up.

    The discs are true cylinders, so that the pillar rolls on a round rim.
    """
    whole = perfect.parts[0]
    radius, _, half = whole.half
    foot, top = (math.tan(math.radians(end.askew)) for end in (flaws.foot, flaws.top))
    shortest = max(2 * half - radius * (foot + top), half)

    def disc(end: Cut, side: int) -> Part:
        angle = math.radians(end.askew)
        thickness = min(shortest / 2, 1.0 + 2 * radius * math.sin(angle))
        xyzw = compose(turn(Z, math.radians(end.toward)), turn(Y, side * angle))
        centre = Pose((0.0, 0.0, side * half), xyzw).to_board((0.0, 0.0, -side * thickness / 2))
        size = (radius / math.cos(angle), radius, thickness / 2)
        return Part("cylinder", ZERO, size, min(whole.edge, thickness / 4), frame=Pose(centre, xyzw))

    # The shaft ends inside each disc, clear of whatever that end touches.
    low, high = (half - (radius * slope + min(0.5, shortest / 4) if slope else 0.0) for slope in (foot, top))
    middle = Pose((0.0, 0.0, (high - low) / 2))
    shaft = Part("cylinder", ZERO, (radius, radius, (low + high) / 2), whole.edge, frame=middle)
    parts = (*([disc(flaws.foot, -1)] if foot else []), shaft, *([disc(flaws.top, 1)] if top else []))
    x, y, _ = add(scale(heading(flaws.foot.toward), foot), heading(flaws.top.toward), top)
    centre = scale((-x, -y, (top**2 - foot**2) / 2), radius**2 / (8 * half))
    return Solid(parts, perfect.volume, Pose(centre), perfect.gyration)


@lru_cache(maxsize=16)
def _moments(shape: Shape) -> tuple[float, list[float]]:
    """The volume of a symmetric shape's mesh, and its mean square extent along each axis."""
    mesh = mesh_of(shape)
    inertia = np.diag(mesh.moment_inertia) / mesh.volume
    return float(mesh.volume), (inertia.sum() / 2 - inertia).tolist()


def _single_part(shape: Shape) -> Part:
    if shape.kind != "pillar":
        return replace(box_part(ZERO, shape.size), form="stadium" if shape.round_ends else "box")
    diameter, _, height = shape.size
    return Part("cylinder", ZERO, scale(shape.size, 0.5), min(PILLAR_EDGE, diameter / 50, height / 20))


def _hull_part(points: np.ndarray) -> Part:
    """The part with these corners: a box if they form one, and otherwise a convex hull."""
    low, high = points.min(axis=0), points.max(axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    if len(points) == 8 and np.allclose(abs(points - centre), half, rtol=0, atol=1e-4):
        return box_part(tuple(centre.tolist()), tuple((2 * half).tolist()), HULL_EDGE)
    core = (points - centre) * np.maximum(1 - HULL_EDGE / half, 0.1)
    corners = tuple((x, y, z) for x, y, z in core.tolist())
    return Part("hull", tuple(centre.tolist()), tuple(half.tolist()), HULL_EDGE, corners)
