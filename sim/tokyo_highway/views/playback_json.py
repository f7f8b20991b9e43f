"""Converts a playback, the board and the pieces' meshes to the JSON that the 3D pages draw."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import trimesh

from ..geometry.meshes import (
    HOLE_SIDES,
    generate,
    generate_board,
    hole_width,
    mesh_of,
    round_ended_road,
    sliced_road,
)
from ..lengths import report_unit
from ..model.box import Box, Shape
from ..model.frozen import FrozenMap
from ..model.game import Score
from ..model.position import Piece
from ..model.recording import Frame
from .playback import AnimatedPiece, Highlight, Playback, colour_of
from .text import flaw_words, listed, size_words

TOLERANCE = 0.03  # mm by which a drawn path may stray from the recorded one
MOST_FRAMES = 28_000  # about 1.7 MB; the tolerance widens to keep a page under this
MOST_DRILLED = 128  # holes; a page paints those of a larger grid on a plain board
HOLE_CORNERS = 2048  # round all drilled holes together, so that many holes have fewer sides each


def meshes_json(box: Box, shapes: Iterable[Shape]) -> dict[str, Any]:
    """The board, and a mesh for each kind of piece and for each of the user's files."""
    shapes = list(shapes)
    meshes: dict[str, Any] = {name: _unit_mesh(s) for name, s in {_mesh_name(s): s for s in shapes}.items()}
    if any(shape.round_ends for shape in shapes):
        meshes["roundRoad"] = _mesh(round_ended_road((3, 1, 1)), digits=5)  # `resize` in looks.js fits it
    return {"board": _board_json(box), "meshes": meshes}


def playback_json(playback: Playback, scores: Iterable[Score] = ()) -> dict[str, Any]:
    """Return the motion and the events of every piece, with fewer frames where the path is straight."""
    numbers = {id(animated): n for n, animated in enumerate(playback.pieces)}

    def marked(highlight: Highlight) -> dict[str, Any]:
        time, until, pieces = highlight
        actors = [numbers[id(animated)] for animated in pieces]
        return {"time": time, "until": until if until < math.inf else None, "actors": actors}

    tolerance = TOLERANCE
    while True:
        tracks = [
            _thinned(animated.frames, animated.piece.shape.radius, tolerance) for animated in playback.pieces
        ]
        if sum(map(len, tracks)) <= MOST_FRAMES + 4 * len(tracks) or tolerance > 20:
            break
        tolerance *= 2
    return {
        "duration": playback.duration,
        "table": _thinned(playback.table, 300, TOLERANCE),
        "actors": [
            _piece_json(animated, track) for animated, track in zip(playback.pieces, tracks, strict=True)
        ],
        "marks": [
            {
                "time": time,
                "kind": event.kind,
                "actor": numbers[id(animated)],
                "by": event.by,
                "why": event.reason,
            }
            for time, event, animated in playback.marks
        ],
        "failures": [
            {**marked(failure), "text": f"{listed([one.piece.id for one in failure.pieces])} moved first"}
            for failure in playback.failures
            if failure.pieces
        ],
        "scores": [marked(playback.roads_of(score)) for score in scores],
    }


def looks(piece: Piece) -> dict[str, Any]:
    """Return what a page needs to draw and label a piece."""
    return {
        "id": piece.id,
        "kind": piece.kind,
        "size": piece.shape.size,
        "sizeName": piece.size,
        "roundEnds": piece.shape.round_ends,
        "colour": colour_of(piece),
        **({"mesh": _mesh_name(piece.shape)} if piece.shape.mesh else {}),
        **({"pads": piece.shape.pads} if piece.shape.pads else {}),
        "owner": piece.owner,
        "words": [f"{size_words(piece)} {report_unit()}", *flaw_words(piece)],
        **({"flaws": piece.shape.flaws._asdict()} if piece.shape.flaws else {}),
    }


def ghost_json(piece: Piece) -> dict[str, Any]:
    """Return what a page needs to draw a piece that does not move."""
    return {**looks(piece), "position": piece.pose.position, "xyzw": piece.pose.xyzw}


def _board_json(box: Box) -> dict[str, Any]:
    if not box.has_board:  # its size is that of the area that an empty table shows
        return {"bare": True, "size": [box["board.length"], box["board.width"], 0], "holes": {}}
    holes = {name: centre for name, centre in box.holes().items() if box.over_board((*centre, 0))}
    painted = len(holes) > MOST_DRILLED
    drilled = replace(box, values=FrozenMap({**box.values, "board.holes": 0})) if painted else box
    sides = min(HOLE_SIDES, HOLE_CORNERS // min(max(1, len(holes)), MOST_DRILLED))
    return {
        "mesh": _mesh(generate_board(drilled, sides=sides)),
        "size": [box["board.length"], box["board.width"], box["board.thickness"]],
        "holes": holes,
        "hole": hole_width(box),
        "spacing": [box["board.hole_spacing"], box["board.row_spacing"] if box["board.rows"] > 1 else None],
        "painted": painted,
    }


def _piece_json(animated: AnimatedPiece, track: list[list[float]]) -> dict[str, Any]:
    return {
        **looks(animated.piece),
        "enters": animated.appears,
        "leaves": animated.disappears if animated.disappears < math.inf else None,
        "states": sorted(animated.states, key=lambda change: change[0]),
        "frames": track,
    }


def _thinned(frames: list[Frame], radius: float, tolerance: float) -> list[list[float]]:
    """Rows of time, position and rotation, without those that lie on the way between their neighbours."""
    rows = np.array([(time, *pose.position, *pose.xyzw) for time, pose in frames])
    flips = np.sign(np.einsum("ij,ij->i", rows[1:, 4:], rows[:-1, 4:]) + 1e-12)
    rows[1:, 4:] *= np.cumprod(flips)[:, None]  # q and -q are one rotation
    weights = np.array([1, 1, 1, *[2 * radius] * 4])
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        a, b = spans.pop()
        if b - a > 1:
            share = (rows[a + 1 : b, :1] - rows[a, 0]) / max(rows[b, 0] - rows[a, 0], 1e-9)
            strays = np.abs(rows[a + 1 : b, 1:] - rows[a, 1:] - share * (rows[b, 1:] - rows[a, 1:])) @ weights
            if strays.max() > tolerance:
                middle = a + 1 + int(strays.argmax())
                kept.add(middle)
                spans += [(a, middle), (middle, b)]
    return [
        [round(value, 4 if n < 4 else 6) for n, value in enumerate(rows[k].tolist())] for k in sorted(kept)
    ]


def _mesh_name(shape: Shape) -> str:
    return f"{shape.kind} {zlib.crc32(shape.mesh.data)}" if shape.mesh else shape.kind


def _unit_mesh(shape: Shape) -> dict[str, list[float]]:
    """Return a perfect mesh of size 1 x 1 x 1. The page scales it for each piece, and adds its flaws."""
    if shape.kind == "road" and not shape.mesh:
        mesh = sliced_road(shape.size)
    else:
        mesh = (mesh_of(shape) if shape.kind == "car" else generate(replace(shape, flaws=None))).copy()
    mesh.apply_scale(1 / np.array(shape.size))
    return _mesh(mesh, digits=5)


def _mesh(mesh: trimesh.Trimesh, digits: int = 2) -> dict[str, list[float]]:
    return {"vertices": mesh.vertices.round(digits).ravel().tolist(), "faces": mesh.faces.ravel().tolist()}
