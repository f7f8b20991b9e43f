"""The arrays of records in which compiled code sees bodies, their convex parts, and contacts.

Lengths are in mm, and forces in grams of weight. A body's own axes are those of its piece, moved to its
centre of mass.
"""

from __future__ import annotations

import numpy as np

_VEC, _QUAT = ("f8", (3,)), ("f8", (4,))

BODY = np.dtype(
    [
        ("centre", _VEC),  # of mass, in the board's axes
        ("xyzw", _QUAT),
        ("mass", "f8"),
        ("reach", _VEC),  # from its centre to an end, along the longest of its own axes
        ("lever", "f8"),  # from that axis to its edge; by this length, moments compare with forces
        ("force", _VEC),  # the sum of its contacts' forces
        ("moment", _VEC),  # and of their moments about its centre
        ("pressed", "f8"),  # the sum of the sizes of its normal forces
        ("shift", _VEC),  # its movement in the last step
        ("turn", _VEC),
    ]
)

# A convex part is a polyhedron, or else round: two half ellipses `straight` mm to each side, extruded.
PART = np.dtype(
    [
        ("centre", _VEC),  # in its body's own axes
        ("xyzw", _QUAT),
        ("half", _VEC),  # half of its size
        ("straight", "f8"),
        ("first", "f8"),  # a polyhedron's rows in the table of corners; a round part has none
        ("rows", "f8"),
        ("end_grain", "f8"),  # 1 if its flat ends are end grain
        ("pads", ("f8", (2,))),  # its underside has pads behind and beyond these x of its body's own axes
    ]
)

# The corners of polyhedra, face by face, each face anticlockwise as seen from outside.
CORNER = np.dtype([("at", _VEC), ("normal", _VEC), ("face", "f8")])  # `at` is in units of the part's `half`

# Two convex parts that touch or nearly do. Its points follow those of the contact before it.
CONTACT = np.dtype(
    [
        ("side_friction", "f8"),
        ("end_friction", "f8"),  # if a part touches with its end grain
        ("pad_friction", "f8"),  # at a point that is on a pad
        ("stiffness", "f8"),  # of each point, in g/mm
        ("carries", "f8"),  # 1 if the first body is free and lies on the second
        ("friction", "f8"),  # the mean of its points' coefficients, weighted by their loads
        ("count", "f8"),  # of its points
        ("clearance", "f8"),  # is added to each gap, to cancel an overlap that the parts began with
        ("gap", "f8"),  # the least of its points' gaps, when they were found
        ("width", "f8"),  # of the region that the two faces share
        ("anchor", _VEC),  # a point near the contact, in the first body's own axes
        ("found_at", _VEC),  # where the anchor lay in the second body's axes when the points were found
        ("found_xyzw", _QUAT),  # and how the first body was turned in those axes
        ("state", "f8"),
        ("glued", "f8"),  # 1 if it can pull, and never slips
        ("load", "f8"),  # the sum of its normal forces
        ("rub", _VEC),  # the friction on the first body, in the board's axes
        ("rub_moment", _VEC),  # and its moment about that body's centre
        ("slip", "f8"),  # in the last step
        ("motion", "f8"),  # in the last step: its slip, or the most by which a point opened or closed
    ]
)
NEW, STALE, CURRENT = 0.0, 1.0, 2.0  # a contact's `state`: whether its points must be found

POINT = np.dtype(
    [
        ("on_first", _VEC),  # in the first body's own axes
        ("on_second", _VEC),  # in the second's
        ("normal", _VEC),  # in the second's own axes, toward the first
        ("push", "f8"),  # the normal force
        ("friction", "f8"),
    ]
)
MOST_CORNERS = 56  # of one face
MOST_POINTS = 2 * MOST_CORNERS  # of one contact


def records(dtype: np.dtype, data: bytes = b"") -> np.ndarray:
    """A writable array from the bytes of its records. Joining bytes is far quicker than joining arrays."""
    return np.frombuffer(bytearray(data), dtype)
