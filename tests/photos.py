"""Photographs a game with a seeded pinhole camera that shares no code with the product, and marks it."""

import math
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageDraw
from scipy.spatial import ConvexHull

SIZE = (4000, 3000)
SHEET = np.array([(0, 0, 0), (297, 0, 0), (297, 210, 0), (0, 210, 0)], float)


class Photographed(NamedTuple):
    marks: dict
    spots: dict  # the true x and y of each pillar's top, in the sheet's axes
    discs: dict
    cars: dict  # by the set of each road's pillars, and for an exit by its pillar alone
    order: list  # the same keys
    result: str
    project: object  # from points of the game's table to pixels
    corners: np.ndarray  # the sheet's, on the game's table


def photographed(replayed, seed, heights=True, noise=2.0):
    """An A4 sheet lies beside the game. The camera looks 20° to 55° from straight down, and sees it all."""
    rng, state = np.random.default_rng(seed), replayed.histories()[-1].state
    pieces, tops = state.position.pieces, {}
    for link in (link for link in state.links if link.end):
        top = pieces[link.end[-1]]
        tops[link.end] = top.pose.to_board((0, 0, top.shape.size[2] / 2))
    tips = {
        link.road: min(
            (road.pose.to_board((s * road.shape.size[0] / 2, 0, 0)) for s in (1, -1)), key=lambda p: p[2]
        )
        for link in state.links
        for road in [pieces[link.road]]
        if not (link.start and link.end)
    }
    points = np.array([*tops.values(), *tips.values()])
    bearing, tilt = rng.uniform(0, math.tau), math.radians(rng.uniform(20, 55))
    side = bearing + rng.uniform(-math.pi, math.pi)
    axes = np.array([(math.cos(side), math.sin(side), 0), (-math.sin(side), math.cos(side), 0), (0, 0, 1)])
    own = points @ axes.T
    origin = np.array([own[:, 0].mean() - 148, own[:, 1].min() - 230, 0]) @ axes
    corners = origin + SHEET @ axes
    everything = np.vstack([points, corners])
    ahead = np.array(
        [math.sin(tilt) * math.cos(bearing), math.sin(tilt) * math.sin(bearing), -math.cos(tilt)]
    )
    right = np.array([math.sin(bearing), -math.cos(bearing), 0])
    turn, focal = np.array([right, np.cross(ahead, right), ahead]), round(rng.uniform(24, 30))
    pixels = (
        focal * math.hypot(*SIZE) / math.hypot(36, 24) * rng.normal(1, 0.015)
    )  # a lens is not as its label says
    target, distance = (everything.min(axis=0) + everything.max(axis=0)) / 2, 300.0

    def project(points):
        seen = (np.asarray(points) - target + distance * ahead) @ turn.T
        return np.array(SIZE) / 2 + pixels * seen[..., :2] / np.maximum(seen[..., 2:], 1)

    while (np.abs(project(everything) / SIZE - 0.5) > 0.46).any():
        distance *= 1.02

    def mark(point):
        return (project(point) + rng.normal(0, noise, 2)).round(1).tolist()

    ids = {stack: f"m{n}" for stack, n in zip(tops, rng.permutation(len(tops)), strict=True)}
    pillars, roads, cars = [], [], {}
    for link in state.links:
        on = [ids[stack] for stack in (link.start, link.end) if stack]
        count = sum(
            piece.kind == "car" and piece.present and piece.road == link.road for piece in pieces.values()
        )
        low = (
            {"on": on[0], "down": mark(tips[link.road])}
            if len(on) == 1
            else {"on": on[:: rng.choice((1, -1))]}
        )
        roads.append({**low, "cars": count})
        if link.start:
            cars[frozenset(on)] = count
        if link.end:
            pillars.append({"id": ids[link.end], "top": mark(tops[link.end])})
            pillars[-1] |= {"discs": len(link.end)} if heights else {}
            pillars[-1] |= {} if link.start else {"start": link.player}
            pillars[-1] |= {"junction": True} if pieces[link.end[-1]].size == "yellow" else {}
    rng.shuffle(pillars)
    rng.shuffle(roads)
    marks = {
        "size": list(SIZE),
        "focal": focal,
        "rules": {"edition": "boxed", "players": len(state.setup.players)},
        "sheet": {"size": "A4", "corners": [mark(corner) for corner in corners]},
        "pillar": pillars,
        "road": roads,
    }
    spots = {name: ((np.array(tops[stack]) - origin) @ axes.T)[:2] for stack, name in ids.items()}
    discs = {name: len(stack) for stack, name in ids.items()}
    return Photographed(marks, spots, discs, cars, list(cars), state.result, project, corners)


def rendered(replayed, photo, path):
    """Draw the game as that camera sees it. The JPEG lies on its side, with EXIF data that say so."""
    image = Image.new("RGB", SIZE, "#8a6a48")
    pen = ImageDraw.Draw(image)

    def polygon(points, colour):
        seen = photo.project(points)
        pen.polygon([tuple(point) for point in seen[ConvexHull(seen).vertices]], colour, "#222", 2)

    polygon(photo.corners, "#fafafa")
    for piece in sorted(
        (p for p in replayed.recording.end.pieces.values() if p.present), key=lambda p: p.pose.position[2]
    ):
        x, y, z = np.array(piece.shape.size) / 2
        angles = np.linspace(0, math.tau, 24)
        rim = [(a * x, b * y) for a in (1, -1) for b in (1, -1)]
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * x if piece.kind == "pillar" else rim
        colour = (
            piece.owner if piece.kind == "car" else {"grey": "#999", "yellow": "#ec3"}.get(piece.size, "#555")
        )
        for levels in ((-z, z), (z,)):
            polygon([piece.pose.to_board((*point, level)) for point in rim for level in levels], colour)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = photo.marks["focal"]
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
