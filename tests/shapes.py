"""Meshes that tests write: a road with a lip, and the wedge of an arch."""

import math

import manifold3d

from tokyo_highway.geometry.meshes import from_manifold


def lipped_road(path, lip=2.0, length=150.0):
    """A road 16 wide and 3 thick, with a lip 2 long and `lip` high across its front end."""
    cube = manifold3d.Manifold.cube
    from_manifold(cube((length, 16, 3)) + cube((2, 16, 3 + lip)).translate((length - 2, 0, 0))).export(path)
    return str(path)


def wedge(path, inner, outer, degrees, depth, chamfer=0.0):
    """The keystone of an arch in the x-z plane. Gives the radius at its bounding box's centre."""
    sine, cosine = (f(math.radians(degrees / 2)) for f in (math.sin, math.cos))
    outline = [(radius * sine, radius * cosine) for radius in (inner + chamfer, outer - chamfer)]
    outline += [(radius * sine - chamfer, radius * cosine) for radius in (inner, outer)]
    corners = [(side * x, y, z) for side in (1, -1) for x, z in outline for y in (depth / 2, -depth / 2)]
    from_manifold(manifold3d.Manifold.hull_points(corners)).export(path)
    return (inner + outer) / 2 * cosine
