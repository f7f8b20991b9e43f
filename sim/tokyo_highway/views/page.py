"""The 3D replay: one HTML page with everything inside it."""

from __future__ import annotations

import html
import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..geometry.meshes import generate, generate_board, mesh_of
from ..model.box import Shape
from ..model.recording import Frame
from ..model.results import MarginFacts, ReplayFacts
from . import script
from .film import Actor, Film
from .script import Facts
from .stability import margin_headline

STATIC = Path(__file__).with_name("static")
TOLERANCE = 0.03  # mm by which a drawn path may stray from the recorded one
MOST_FRAMES = 28_000  # about 1.7 MB; the tolerance widens to keep a page under this


class Page(str):
    """The text of a replay page. A notebook shows it as the 3D view."""

    def _repr_html_(self) -> str:
        frame = (
            '<iframe sandbox="allow-scripts" style="width:100%;height:560px;border:0" srcdoc="{}"></iframe>'
        )
        return frame.format(html.escape(self))

    def __repr__(self) -> str:
        return f"<a replay page of {len(self):,} characters>"


def page(facts: Facts, margin: MarginFacts | None = None) -> Page:
    def static(*names: str) -> str:
        return "\n".join((STATIC / name).read_text("utf-8") for name in names)

    data = film_data(facts)
    if margin:
        data["outcome"] = margin_headline(margin)
        data["joints"] = [{**vars(j), "weak": (j.piece, j.on) == margin.joint} for j in margin.loads]
    parts = {
        "title": html.escape(script.title(facts)),
        "style": static("replay.css"),
        "three": f"/*! three.js\n{static('three.LICENSE')}*/\n{static('three.min.js')}",
        "code": static("looks.js", "stage.js", "replay.js"),
        # With no < in it, nothing that a user typed can end the script element.
        "film": json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    }
    return Page(re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], static("replay.html")))


def film_data(facts: Facts) -> dict[str, Any]:
    film = Film(facts.recording)
    box, failure = film.box, film.first_failure
    numbers = {id(actor): n for n, actor in enumerate(film.actors)}
    tolerance = TOLERANCE
    while True:
        tracks = [_thinned(actor.frames, actor.piece.shape.radius, tolerance) for actor in film.actors]
        if sum(map(len, tracks)) <= MOST_FRAMES + 4 * len(tracks) or tolerance > 20:
            break
        tolerance *= 2
    shapes = {actor.piece.kind: actor.piece.shape for actor in film.actors}
    data = {
        "title": script.title(facts),
        "outcome": script.outcome(facts),
        "duration": film.duration,
        "board": {
            "mesh": _mesh(generate_board(box)),
            "size": [box["board.length"], box["board.width"], box["board.thickness"]],
            "holes": box.holes(),
            "hole": box["pillar.diameter"],
        },
        "meshes": {kind: _unit_mesh(shape) for kind, shape in shapes.items()},
        "table": _thinned(film.table, 300, TOLERANCE),
        "actors": [_actor(actor, track) for actor, track in zip(film.actors, tracks, strict=True)],
        "lines": [line._asdict() for line in script.lines(facts, film)],
        "marks": [
            {
                "time": time,
                "kind": event.kind,
                "actor": numbers[id(actor)],
                "by": event.by,
                "why": event.reason,
            }
            for time, event, actor in film.marks
        ],
        "failure": failure and {"time": failure.time, "actor": numbers[id(failure.actor)]},
    }
    if isinstance(facts, ReplayFacts):
        changes = {
            0.0,
            film.duration,
            *(mark.time for mark in film.marks),
            *(shot.end for shot in film.shots),
        }
        changes |= {time for actor in film.actors for time in (actor.enters, actor.leaves) if time < math.inf}
        data["hands"] = [script.hands_at(facts, film, time) for time in sorted(changes)]
    return data


def _actor(actor: Actor, track: list[list[float]]) -> dict[str, Any]:
    piece = actor.piece
    return {
        "id": piece.id,
        "kind": piece.kind,
        "size": piece.shape.size,
        "sizeName": piece.size,
        "colour": actor.colour,
        "owner": piece.owner,
        "enters": actor.enters,
        "leaves": actor.leaves if actor.leaves < math.inf else None,
        "states": sorted(actor.states, key=lambda change: change[0]),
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


def _unit_mesh(shape: Shape) -> dict[str, list[float]]:
    """Every piece of a kind is one mesh, stretched."""
    mesh = (mesh_of(shape) if shape.kind == "car" else generate(shape)).copy()
    mesh.apply_scale(1 / np.array(shape.size))
    return _mesh(mesh, digits=5)


def _mesh(mesh: trimesh.Trimesh, digits: int = 2) -> dict[str, list[float]]:
    return {"vertices": mesh.vertices.round(digits).ravel().tolist(), "faces": mesh.faces.ravel().tolist()}
