"""Join the marks into each player's highway, outward from the entrance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...files.marks import Marks, RoadMark
from ...model.box import Box
from ...model.editions import PLAYERS
from ...views.text import listed


class Road(NamedTuple):
    """A marked road, in the direction in which it was built."""

    mark: RoadMark
    player: str
    start: str | None  # the id of its old pillar; None for an entrance
    end: str | None  # of its new pillar; None for an exit

    @property
    def cars(self) -> int:
        return round(self.mark.cars) if self.start else 1

    @property
    def pillars(self) -> set[str]:
        return set(self.mark.on)


def joined_roads(marks: Marks) -> list[Road]:
    """The roads that lead on from an entrance, each after the one that it continues.

    Raises `InputError` for marks that no further mark could make legal.
    """
    roads: list[Road] = []
    left = sorted(marks.roads, key=lambda mark: (sorted(mark.on), -mark.cars, mark.down or ()))
    for pillar in sorted(
        (one for one in marks.pillars.values() if one.start), key=lambda one: one.start or ""
    ):
        where, player = marks.where.at(f"pillar {pillar.id}"), str(pillar.start)
        if sum(other.start == player for other in marks.pillars.values()) > 1:
            raise where.error(f"another pillar is {player}'s first disc too.")
        if player not in PLAYERS[: marks.rules["players"]]:
            raise where.error(
                f"a game for {marks.rules['players']} has {listed(PLAYERS[: marks.rules['players']])}, "
                f"and no {player}."
            )
        if pillar.junction or pillar.discs not in (None, 1):
            raise where.error("a player begins with one grey disc.")
        if entrance := next((mark for mark in left if mark.on == (pillar.id,)), None):
            left.remove(entrance)
            roads.append(Road(entrance, player, None, pillar.id))
    for before in roads:  # which grows
        leaving = [mark for mark in left if before.end in mark.on]
        if before.end and len(leaving) > 1 + marks.pillars[before.end].junction:
            raise marks.where.at(f"pillar {before.end}").error(
                f"it carries {len(leaving) + 1} roads. A grey pillar carries two, and a junction, "
                "with a yellow top, three."
            )
        for mark in leaving:
            end = next((name for name in mark.on if name != before.end), None)
            if end and (marks.pillars[end].start or any(road.end == end for road in roads)):
                raise marks.where.at(mark.name).error("it closes a loop, or joins two highways.")
            left.remove(mark)
            roads.append(Road(mark, before.player, before.end, end))
    return roads


def check_whole(marks: Marks, roads: Sequence[Road], box: Box) -> None:
    """Refuse marks with something missing, or with more pieces than the box has."""
    for player in PLAYERS[: marks.rules["players"]]:
        if not any(pillar.start == player for pillar in marks.pillars.values()):
            raise marks.where.error(f'no pillar is {player}\'s first disc. Give that one start = "{player}".')
    joined = {road.end for road in roads}
    loose = [pillar for pillar in marks.pillars.values() if pillar.id not in joined]
    for pillar in (pillar for pillar in loose if pillar.start):
        raise marks.where.at(f"pillar {pillar.id}").error(
            "it has no entrance: mark the road from it down to the table."
        )
    if loose:
        names, verb = ", ".join(pillar.id for pillar in loose), "they are" if loose[1:] else "it is"
        raise marks.where.at(f"pillar{'s' * bool(loose[1:])} {names}").error(
            f"{verb} joined to no player's first disc. Look for a road that is not marked."
        )
    for player in PLAYERS[: marks.rules["players"]]:
        own = [road for road in roads if road.player == player]
        with_cars = ", ".join(f"{road.cars} on {road.mark.name}" for road in own if road.cars)
        junctions = [road.end for road in own if road.end and marks.pillars[road.end].junction]
        for key, count, what in (
            ("box.road.long", len(own), "roads"),
            ("box.cars", sum(road.cars for road in own), f"cars ({with_cars})"),
            ("box.disc.yellow", len(junctions), f"junctions ({', '.join(junctions)})"),
        ):
            if count > box[key]:
                raise marks.where.error(f"{player} has {count} {what}, and {key} is {box[key]:g}.")
