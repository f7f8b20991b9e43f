"""Random steps for the pegboard edition, drawn with plain arithmetic. Many are illegal, so callers check
them.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from ...geometry import gaps
from ...geometry.seats import top_centre
from ...model.game import GameState
from ...model.position import Piece
from ..footprints import UPRIGHT, is_ramp, on_board
from ..ruleset import Proposal

EDGE = 2.0  # mm kept from the end of a road or the board
STRIKE_OVERLAP = 2.5  # mm by which a striking pillar overlaps its car, so that an unsteady hand still hits
LAP = 1 / 3  # of a pillar's diameter; two roads that lap so far can meet at a slight angle
LEVEL_SHARE = 0.85  # the share of proposals that are level, where either would do
AIMS = 12  # attempts to aim a road through a car


class PillarSite(NamedTuple):
    """A place where a new pillar could stand."""

    x: float
    y: float
    floor: float  # the height of the pillar's bottom
    written: str  # the place as a step gives it, such as `A3`


class Support(NamedTuple):
    """The top of a new or standing pillar, on which a road could rest."""

    x: float
    y: float
    top: float
    written: str  # the support as a step gives it: a pillar's id, or a size and a place
    size: str | None = None  # if it is new
    outward: float | None = None  # radians; the side of its top that another road leaves free


def unused_road_id(state: GameState) -> str:
    """A name that no road has had, and whose pillars' names are free too."""
    names = (f"r{n}" for n in itertools.count(1))
    pieces = state.position.pieces
    return next(n for n in names if not any(n + end in pieces for end in ("", "-a", "-b")))


class PegboardProposer:
    """Draws random steps for the player to move. A bridge is a road together with its new pillars."""

    def __init__(self, state: GameState, rng: random.Random) -> None:
        position, player, setup = state.position, state.player, state.setup
        self.state, self.rng, self.box = state, rng, position.box
        self.diameter = self.box["pillar.diameter"]
        self.name = unused_road_id(state)
        self.stock = {size: setup.in_hand(position, player, "pillar", size) for size in setup.stock["pillar"]}
        self.road_sizes = [
            size for size in setup.stock["road"] if setup.in_hand(position, player, "road", size)
        ]
        self.roads = on_board(position, "road")
        self.level_roads = [road for road in self.roads if not is_ramp(road)]
        pillars = on_board(position, "pillar")
        taken = {pillar.hole for pillar in pillars}
        self.holes = [
            PillarSite(x, y, -self.box["board.hole_depth"], name)
            for name, (x, y) in self.box.holes().items()
            if name not in taken
        ]
        usable = (p for p in pillars if state.options["pillars"] == "any" or p.owner == player)
        self.standing = [support for pillar in usable if (support := self._free_top(pillar))]
        self.unused_pillars = [support for support in self.standing if support.written in state.pillars]
        self.heights = {size: self.box[f"pillar.{size}"] for size, count in self.stock.items() if count}
        floor = max((base.bounds[5] for base in self.level_roads), default=0.0)
        self.highest = max([floor + max(self.heights.values(), default=0.0), *(f.top for f in self.standing)])
        self.steepest = 0.9 * math.atan(self.box["friction.wood"])

    def propose(self, kind: str, car: Piece | None = None) -> Proposal | None:
        if kind == "car":
            return self.car_move(car) if car else None
        return self.strike(car) if kind == "strike" else self.build(kind)

    def build(self, kind: str) -> Proposal | None:
        """A bridge of one kind: `bridge`, `ramp`, `upper`, `shared`, or `any` at any slope."""
        ground = [self._site_in_hole(), self._site_on_board()]
        sites = {"bridge": ground, "upper": [self._site_on_level_road()], "shared": []}.get(
            kind, [*ground, self._site_on_level_road()]
        )
        groups = [self._new_supports(site) for site in sites if site]
        groups += [self.standing] if kind in ("shared", "any") else []
        first = self.unused_pillars[0] if self.unused_pillars else self._pick(groups)
        return first and self._bridge_from(first, kind)

    def strike(self, target: Piece | None = None) -> Proposal | None:
        """A bridge whose pillar or road touches another player's car: `target`, or else a random one."""
        setup, position = self.state.setup, self.state.position
        cars = [car for player in self.state.rivals for car in setup.cars_of(position, player) if car.present]
        allowed = self.state.options["strikes"]
        if not cars or not self.road_sizes or allowed == "foul":
            return None
        car = target or self.rng.choice(cars)
        base = next((road for road in self.level_roads if road.id == car.road), None)
        if not base or allowed == "roads" or self.unused_pillars or self.rng.random() < 0.4:
            if car.bounds[2] > self.highest:
                return None
            return next(filter(None, (self._road_through(car) for _ in range(AIMS))), None)
        reach = (car.shape.size[0] + self.diameter) / 2 - min(STRIKE_OVERLAP, self.diameter / 4)
        along = base.pose.to_own(car.pose.position)[0] + self.rng.choice((-reach, reach))
        first = self._pick([self._new_supports(self._site_on(base, along))])
        return first and self._bridge_from(first, "strike")

    def car_move(self, car: Piece, road: Piece | None = None) -> Proposal:
        """A step that puts the car somewhere along `road`, or along a random road."""
        road = road or self.rng.choice(self.roads)
        room = max(0.0, (road.shape.size[0] - car.shape.size[0]) / 2 - EDGE)
        return {
            "car": car.id,
            "on": road.id,
            "along": self.box.typed(round(self.rng.uniform(-room, room), 1)),
        }

    def _bridge_from(self, first: Support, kind: str) -> Proposal | None:
        """A bridge from one support to a random second one that a road in hand can reach."""
        if not self.road_sizes:
            return None
        size = self.rng.choice(self.road_sizes)
        length = self.box[f"road.{size}"]
        heading = self.rng.uniform(0, math.tau)
        if first.outward is not None:
            heading = first.outward + self.rng.uniform(-0.2, 0.2)
        apart = self.rng.uniform(0.45 * length, length - self.diameter)
        board = self._board_site_at(first.x + apart * math.cos(heading), first.y + apart * math.sin(heading))
        groups = [
            self._new_supports(board, first) if board else [],
            [support for hole in self.holes for support in self._new_supports(hole, first)],
        ]
        if kind != "bridge":
            level_roads = (self._site_on_level_road(base) for base in self.level_roads)
            groups += [
                [support for site in level_roads if site for support in self._new_supports(site, first)],
                self.standing,
            ]
        if len(self.unused_pillars) > 1:
            return self._bridge(size, first, self.unused_pillars[1])
        slope = kind if kind in ("ramp", "any") else "level" if self.rng.random() < LEVEL_SHARE else "ramp"
        second = self._pick([[f for f in group if self._spans(first, f, length, slope)] for group in groups])
        return second and self._bridge(size, first, second)

    def _spans(self, a: Support, b: Support, length: float, wanted: str) -> bool:
        """Whether a road this long can join two supports at a slope of `level`, `ramp` or `any`."""
        run, rise = math.hypot(a.x - b.x, a.y - b.y), abs(a.top - b.top)
        if not max(0.3 * length, self.diameter + EDGE) < math.hypot(run, rise) <= length - self.diameter:
            return False
        slope = math.atan2(rise, run)
        ramp = slope > math.radians(UPRIGHT + 0.5)
        return slope < self.steepest and {"level": rise < 0.05, "ramp": ramp, "any": True}[wanted]

    def _bridge(self, size: str, a: Support, b: Support, lapping: bool = True) -> Proposal:
        """The step for a road on two supports. With `lapping`, it may leave part of a pillar's top free."""
        a, b = (b, a) if b.outward is not None else (a, b)
        step: Proposal = {"road": self.name, "size": size, "on": [a.written, b.written]}
        length, apart = self.box[f"road.{size}"], math.dist(a[:3], b[:3])
        leaves_room = lapping and a.size and abs(a.top - b.top) < 0.05 and apart > 0.65 * length
        if a.outward is not None or (leaves_room and self.rng.random() < 0.5):
            lap = self.box.typed(round(LAP * self.diameter, 1))
            return {**step, "lap": {f"{self.name}-a" if a.size else a.written: lap}}
        slack = max(0.0, min((length - apart - self.diameter) / 2, apart / 4))
        along = round(self.rng.uniform(-slack, slack), 1)
        return {**step, "along": self.box.typed(along)} if along else step

    def _road_through(self, car: Piece) -> Proposal | None:
        """A bridge whose road passes through the upper half of the car."""
        size = self.rng.choice(self.road_sizes)
        length, (x, y, z), height = self.box[f"road.{size}"], car.pose.position, car.shape.size[2]
        heading, back = self.rng.uniform(0, math.tau), self.rng.uniform(self.diameter, 0.8 * length)
        sites = (
            self._board_site_at(x + back * math.cos(heading), y + back * math.sin(heading)),
            self._site_in_hole(),
            self._site_on_level_road(),
        )
        groups = [*(self._new_supports(site) for site in sites if site), self.standing]
        first = self.unused_pillars[0] if self.unused_pillars else self._pick(groups)
        if not first or not 0 < (near := math.hypot(x - first.x, y - first.y)) < length:
            return None
        if abs(z - first.top) > near * math.tan(self.steepest) + height / 2:
            return None
        dx, dy = (x - first.x) / near, (y - first.y) / near
        aim = z + self.rng.uniform(-0.1, 0.3) * height
        supports = list(self.unused_pillars[1:])
        for name, top in self.heights.items() if not supports else ():
            rise = top - first.top
            level = abs(rise) < 0.05 or aim == first.top
            far = self.rng.uniform(near, length) if level else near * rise / (aim - first.top)
            if near < far < length and (site := self._board_site_at(first.x + far * dx, first.y + far * dy)):
                supports += [support for support in self._new_supports(site, first) if support.size == name]
        if len(self.unused_pillars) < 2:
            supports += [
                support
                for site in self._crossings(first, dx, dy)
                for support in self._new_supports(site, first)
            ]

        def hits(support: Support) -> bool:
            far = (support.x - first.x) * dx + (support.y - first.y) * dy
            over = first.top + (support.top - first.top) * near / max(far, 1e-9)
            return (
                far > near
                and -0.25 < (over - z) / height < 0.35
                and self._spans(first, support, length, "any")
            )

        second = self._pick([list(filter(hits, supports))])
        return second and self._bridge(size, first, second, lapping=False)

    def _crossings(self, start: Support, dx: float, dy: float) -> Iterator[PillarSite]:
        """The sites where a line from `start` along (dx, dy) crosses the middle of a level road."""
        for base in self.level_roads:
            (x, y, _), (fx, fy, _) = base.pose.position, base.pose.forward
            if abs(skew := fx * dy - fy * dx) > 0.1:
                along = ((start.x - x) * dy - (start.y - y) * dx) / skew
                if abs(along) < (base.shape.size[0] - self.diameter) / 2 - EDGE:
                    yield self._site_on(base, along)

    def _free_top(self, pillar: Piece) -> Support | None:
        """The pillar's top as a support, if it is bare or one road's end covers at most half of it."""
        x, y, top = centre = top_centre(pillar)
        near = (road for road in self.roads if gaps.bounds_meet(road.bounds, pillar.bounds, 0.1))
        carried = [road for road in near if pillar.id in road.carriers]
        if not carried:
            return Support(x, y, top, pillar.id)
        along = carried[0].pose.to_own(centre)[0]
        if len(carried) > 1 or abs(along) < carried[0].shape.size[0] / 2:
            return None
        fx, fy, _ = carried[0].pose.forward
        return Support(x, y, top, pillar.id, outward=math.atan2(fy * along, fx * along))

    def _new_supports(self, site: PillarSite, beside: Support | None = None) -> list[Support]:
        """A support for each size of pillar in hand, leaving out the pillar that `beside` uses."""
        used = beside.size if beside else None
        return [
            Support(site.x, site.y, site.floor + height, f"{size} {site.written}", size)
            for size, height in self.heights.items()
            if size != used or self.stock[size] > 1
        ]

    def _pick(self, groups: list[list[Support]]) -> Support | None:
        """Choose one of the groups at random, whatever its size, and then a support in it."""
        filled = [group for group in groups if group]
        return self.rng.choice(self.rng.choice(filled)) if filled else None

    def _site_in_hole(self) -> PillarSite | None:
        return self.rng.choice(self.holes) if self.holes else None

    def _site_on_board(self) -> PillarSite | None:
        return self._board_site_at(
            *(self.rng.uniform(-0.5, 0.5) * self.box[f"board.{k}"] for k in ("length", "width"))
        )

    def _board_site_at(self, x: float, y: float) -> PillarSite | None:
        x, y, inset = round(x, 1), round(y, 1), self.diameter / 2 + EDGE
        return (
            PillarSite(x, y, 0.0, f"{self.box.typed(x)} {self.box.typed(y)}")
            if self.box.over_board((abs(x) + inset, abs(y) + inset, 0))
            else None
        )

    def _site_on_level_road(self, base: Piece | None = None) -> PillarSite | None:
        if not self.level_roads or self.diameter > self.box["road.width"]:
            return None
        base = base or self.rng.choice(self.level_roads)
        room = (base.shape.size[0] - self.diameter) / 2 - EDGE
        return self._site_on(base, self.rng.uniform(-room, room))

    def _site_on(self, base: Piece, along: float) -> PillarSite:
        along = round(along, 1)
        return PillarSite(
            *base.pose.to_board((along, 0.0, base.shape.size[2] / 2)), f"{base.id} {self.box.typed(along)}"
        )
