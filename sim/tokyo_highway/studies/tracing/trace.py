"""`trace`: from a file of marks to a record that replays."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...files import disk, values
from ...files.file_kinds import check_format
from ...files.loading import Pieces, as_kind, overridden
from ...files.marks import Marks
from ...files.overwriting import check_outputs, check_same_kind
from ...files.records import Record
from ...model.errors import InputError, Where, printable
from ...model.frozen import FrozenMap, changed
from ...model.results.trace import TraceData, TracedPillar, TracedTurn
from ...play.replay import ReplayResult
from ...views.tabular import Table, Tables, Tabular, in_one_cell
from ...views.trace import describe_trace
from .doubts import doubts_of
from .highways import check_whole, joined_roads
from .near_crossings import other_layouts
from .readings import Reading, Readings, layout_of, readings_of
from .record import fitted_record, pillar_names, wrong_scores

MOST_REPLAYS = 3  # of the likeliest readings, until one is legal


@dataclass(frozen=True)
class TraceResult(TraceData, Tabular):
    """A game from a photo. It has the fields of `highway trace --json`, and prints as its report."""

    _record: Record = field(repr=False, compare=False)
    _marks: Marks = field(repr=False, compare=False)

    def record(self) -> Record:
        """The game, for `replay` and `review`. Its title says what was inferred."""
        return self._record

    def text(self, path: disk.PathLike = "game.toml") -> str:
        """The TOML of a record at this path, with the doubts as comments."""
        comments = (line for doubt in self.doubts for line in textwrap.wrap(printable(doubt), 100))
        return "".join(f"# {line}\n" for line in comments) + disk.as_toml(self._record.to_table(path))

    def save(self, path: disk.PathLike) -> None:
        """Write the record as TOML, or as JSON if the name ends in .json."""
        check_outputs([path], [self._marks])
        check_same_kind(path, Record.noun)
        if Path(path).suffix.lower() == ".json":
            self._record.save(path)
        else:
            disk.write_bytes(path, self.text(path).encode())

    def _tables(self) -> Tables:
        pillars = self.pillars.items()
        return {
            "turns": lambda: Table(
                ("turn", "player", "on", "cars", "could_be"),
                ((t.turn, t.player, in_one_cell(t.on), t.cars, in_one_cell(t.could_be)) for t in self.turns),
            ),
            "pillars": lambda: Table(
                ("pillar", "player", "name", "x_mm", "y_mm", "discs", "given", "could_be"),
                ((n, p.player, p.name, *p.at, p.discs, p.given, in_one_cell(p.could_be)) for n, p in pillars),
            ),
        }

    def __str__(self) -> str:
        return describe_trace(self)


def trace(
    marks: Marks | Mapping[str, Any] | disk.PathLike,
    *,
    pieces: Pieces = None,
    set: Mapping[str, float | str] | None = None,
) -> TraceResult:
    """Work out a boxed game from marks on a photo, given as a file or as the keys of one.

    `pieces` and `set` are as for `run`. If no legal game fits, an `InputError` names a pillar or a road.
    """
    if isinstance(marks, Mapping):
        check_format(marks, Where())
        marks = Marks.unchecked(values.plain(marks, Where()), None)
    given = as_kind(Marks, marks, pieces=pieces, changes=set)
    given = changed(given, settings=overridden(given.settings, pieces, set))
    box, roads = given.settings.resolve()[0], joined_roads(given)
    layout = layout_of(given, box, roads)
    check_whole(given, roads, box)
    return _first_legal(readings_of(layout))


def _first_legal(readings: Readings) -> TraceResult:
    """The likeliest reading that replays as a legal game."""
    marks, errors = readings.layout.marks, []
    has_heights = all(pillar.discs or pillar.start for pillar in marks.pillars.values())
    inferred = "its order of turns was" if has_heights else "its heights and its order of turns were"
    title = f"{marks.title[:400] or 'A game'} (from a photo: {inferred} inferred)"
    for reading in readings.found[:MOST_REPLAYS]:
        layout, *others = readings.layout, *other_layouts(readings.layout, reading.heights)
        if others:
            layout = min((layout, *others), key=partial(wrong_scores, reading=reading, first=readings.first))
        try:
            return _result(readings, reading, *fitted_record(layout, reading, readings.first, title))
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _result(readings: Readings, reading: Reading, record: Record, replayed: ReplayResult) -> TraceResult:
    layout, doubts = readings.layout, doubts_of(readings, reading, replayed)
    names, pieces, pillars = pillar_names(layout, reading), replayed.recording.end.pieces, {}
    for mark in layout.marks.pillars.values():
        name, discs = names[mark.id], reading.heights[mark.id]
        foot = pieces.get(name) or pieces[f"{name}-1"]
        x, y = (round(mm, 2) for mm in foot.pose.position[:2])
        could_be = tuple(doubts.heights.get(mark.id, [discs]))
        pillars[mark.id] = TracedPillar(
            (x, y), discs, str(foot.owner), name, mark.discs is not None, could_be
        )
    turns = []
    for number, (turn, n) in enumerate(zip(reading.table.turns, reading.order, strict=True), 1):
        road = None if n is None else layout.roads[n]
        on = tuple(filter(None, (road.start, road.end))) if road else ()
        turns.append(
            TracedTurn(number, turn.player, on, road.cars if road else 0, tuple(doubts.turns.get(number, ())))
        )
    return TraceResult(
        *(record.title, FrozenMap(pillars), tuple(turns), str(replayed.result), replayed.reason),
        doubts=tuple(doubts.sentences),
        question=doubts.question,
        focal=round(layout.camera.focal, 1),
        shifted=max((nudge.by for nudge in replayed.nudges), default=0.0),
        _record=record,
        _marks=layout.marks,
    )
