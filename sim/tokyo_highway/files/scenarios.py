"""A scenario: steps on an empty board, and what should come of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from ..model.actions import Move, Place
from ..model.box import Box
from ..model.errors import Where, choices
from ..model.frozen import FrozenMap, changed, thaw
from . import disk, values
from .file_kinds import Document, FileTable, heading, locate
from .mesh_paths import saved_steps, with_mesh_paths
from .piece_sets import PieceSet, read_settings
from .settings import PieceSettings
from .steps.reader import read_scenario_step
from .steps.step_kind import StepContext
from .steps.typed_dicts import Step
from .tables import Key, Table, flag, list_of, map_schema, reference, word
from .tolerances import DEFAULT_TOLERANCE, read_tolerance

VERDICTS = ("stands", "slides", "collapses")
STATES = ("standing", "slid", "fallen", "eliminated", "removed")


class ExpectedOutcome(Table):
    """What should come of a scenario."""

    verdict: Annotated[str | None, word("The verdict on the whole scenario.", VERDICTS)] = None
    pieces: Annotated[
        Any, Key("For a piece's id: the state in which it ends.", map_schema({"enum": list(STATES)}))
    ] = FrozenMap()


class ScenarioFile(FileTable):
    """A scenario: steps on an empty board, and what should come of them."""

    steps: Annotated[Any, list_of("What is done, in order.", "steps", reference("ScenarioStep"))] = ()
    eliminations: Annotated[
        bool, flag("Whether a car is eliminated when it touches a pillar, a block or another road.")
    ] = True
    expect: Annotated[Any, Key("What should come of the steps.", reference("ExpectedOutcome"))] = None
    tolerance: Annotated[Any, Key("The errors of hand and wood, for `odds`.", reference("Tolerance"))] = None


class ResolvedScenario(NamedTuple):
    """A scenario whose steps have been checked and turned into actions for one piece set."""

    box: Box
    moves: tuple[Move, ...]
    verdict: str | None  # expected
    states: Mapping[str, str]  # expected
    tolerance: Mapping[str, float]

    @property
    def ids(self) -> frozenset[str]:
        """The id of each piece that a step places."""
        return frozenset(one.id for move in self.moves for one in move.actions if isinstance(one, Place))


@dataclass(frozen=True, init=False)
class Scenario(Document):
    """Steps on an empty board. The arguments are the keys of a scenario file, and are checked at once.

    `source` is the file that errors name, and that the path of a mesh starts from.
    """

    noun = "scenario"
    title: str
    steps: tuple[Mapping[str, Any], ...]
    settings: PieceSettings
    eliminations: bool
    expect: Mapping[str, Any]
    tolerance: Mapping[str, Any]
    where: Where = field(compare=False, repr=False)

    def __init__(
        self,
        steps: Sequence[Step] | Sequence[Mapping[str, Any]] = (),
        *,
        title: str = "",
        pieces: PieceSet | Mapping[str, Any] | None = None,
        params: Mapping[str, float | str] | None = None,
        eliminations: bool = True,
        expect: Mapping[str, Any] | None = None,
        tolerance: Mapping[str, float | str] | None = None,
        source: disk.PathLike | None = None,
    ) -> None:
        keys = {"steps": steps, "eliminations": eliminations, "expect": expect, "tolerance": tolerance}
        self._read({"title": title, "pieces": pieces, "params": params, **keys}, source)
        resolve_scenario(self, self.settings)

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        file = ScenarioFile.read(table, where)
        if not file.steps:
            raise where.error("there is nothing to do: a scenario needs at least one step.")
        vars(self).update(
            title=file.title,
            steps=with_mesh_paths(values.plain(file.steps, where), folder, where),
            settings=read_settings(file.pieces, file.params, where, folder),
            eliminations=file.eliminations,
            expect=FrozenMap() if file.expect is None else values.plain(file.expect, where),
            tolerance=FrozenMap() if file.tolerance is None else values.plain(file.tolerance, where),
            where=where,
        )

    @property
    def pieces(self) -> Mapping[str, Any]:
        """The keys of the piece set that this scenario sets, as they were typed."""
        return self.settings.pieces

    @property
    def params(self) -> Mapping[str, Any]:
        return self.settings.params

    @property
    def block_meshes(self) -> list[str]:
        """The paths of the meshes that its steps name."""
        return list(
            {step["mesh"]: None for step in self.steps if isinstance(step, Mapping) and "mesh" in step}
        )

    def save(self, path: disk.PathLike) -> None:
        """Write it as TOML, or as JSON if the name ends in .json. Formulas stay formulas."""
        disk.write_table(path, self.to_table(path))

    def to_table(self, path: disk.PathLike) -> Any:
        """The keys of the file that `save` would write at `path`."""
        optional = {"tolerance": self.tolerance, "expect": self.expect}
        table = {
            **heading(self.title),
            **({} if self.eliminations else {"eliminations": False}),
            "steps": saved_steps(self.steps, path),
            **self.settings.tables(path),
            **{key: value for key, value in optional.items() if value},
        }
        return thaw(table)


def resolve_scenario(scenario: Scenario, settings: PieceSettings) -> ResolvedScenario:
    """Check every step against a piece set, and turn it into actions with all formulas evaluated."""
    where = scenario.where
    box, numbers = settings.resolve()
    context = StepContext(box, numbers)
    moves = tuple(
        read_scenario_step(context, step, where.at(f"step {n}")) for n, step in enumerate(scenario.steps, 1)
    )
    if not context.names.ever:
        raise where.error("there is nothing to do: no step places a piece.")

    expect = ExpectedOutcome.read(scenario.expect, where.at("expect"))
    states: dict[str, str] = {}
    place = where.at("expect").at("pieces")
    for key, state in values.table(expect.pieces, place).items():
        name = values.name(key, place)
        if name not in context.names.ever:
            raise place.error(f"no step places {name!r}. {choices(name, sorted(context.names.ever))}")
        states[name] = values.word(state, place.at(name), STATES)
    tolerance = read_tolerance(scenario.tolerance, where.at("tolerance"), numbers)
    return ResolvedScenario(box, moves, expect.verdict, states, {**DEFAULT_TOLERANCE, **tolerance})


def without_last_tilts(scenario: Scenario) -> Scenario:
    """The scenario without the tilts and waits at its end, since a margin is measured from a level table."""
    steps = list(scenario.steps)
    while len(steps) > 1 and {"tilt", "wait"} & set(steps[-1]):
        steps.pop()
    return changed(scenario, steps=tuple(steps))
