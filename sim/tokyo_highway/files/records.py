"""A game record: what the players did, turn by turn, and perhaps what was seen to follow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from ..model import limits
from ..model.box import Box
from ..model.editions import (
    DEFAULT_EDITION,
    EDITION_OPTIONS,
    EDITIONS,
    PLAYERS,
    PRESET,
    PRESETS,
    RULE_OPTIONS,
    SLOPE_OPTIONS,
)
from ..model.errors import Where, choices
from ..model.frozen import FrozenMap, thaw
from ..model.game import Observed
from ..model.game_setup import Options
from . import disk, tables, values
from .file_kinds import Document, FileTable, heading, locate
from .layouts import read_setup
from .piece_sets import PieceSet, read_settings
from .settings import PieceSettings
from .steps.reader import read_game_step, read_observed
from .steps.step_kind import PieceIds, StepContext
from .steps.typed_dicts import Turn
from .tables import Key, Table, flag, list_of, reference
from .values import Numbers

_RESULTS = (*PLAYERS, "draw", "unfinished")
_REASONS = tuple(dict.fromkeys(reason for edition in EDITIONS.values() for reason in edition.reasons))
SLOPE_KEYS = {
    "slope": tables.number("The table's tilt throughout the game.", limits.SLOPE, "degrees"),
    "slope_toward": tables.number("Its low side, anticlockwise from +x.", limits.ANGLE, "degrees"),
}
SHORT_TURNS = ("to", "exit")  # a turn that has just one step with such a verb may be written as that step


class TurnTable(Table):
    """One turn of a game."""

    player: Annotated[Any, Key("Whose turn it is. A replay checks this.", {"enum": PLAYERS})] = None
    steps: Annotated[
        Any,
        list_of(
            "What the player did.", "steps", reference("GameStep"), if_missing="a turn needs steps = [ … ]."
        ),
    ]
    expect: Annotated[Any, Key("What was seen to happen in the turn.", reference("Observation"))] = None
    open: Annotated[bool, flag("The turn is not finished yet. Only the last turn may be open.")] = False


class ExpectedEnding(Table):
    """How a game should end."""

    result: Annotated[Any, Key("The winner, or that there is none.", {"enum": _RESULTS})] = None
    reason: Annotated[Any, Key("Why the game ended.", {"enum": _REASONS})] = None


class RecordFile(FileTable):
    """A game record: what the players did, turn by turn."""

    turn: Annotated[Any, list_of("The turns, in order.", "turns", reference("Turn"))] = ()
    rules: Annotated[Any, Key("The rule options.", reference("Rules"))] = None
    setup: Annotated[Any, Key("The boxed edition's entrances and buildings.", reference("Setup"))] = None
    expect: Annotated[Any, Key("How the game should end.", reference("ExpectedEnding"))] = None


class ResolvedTurn(NamedTuple):
    """A turn whose steps have been checked, with what is expected after each step and after the turn."""

    where: Where
    player: str | None
    steps: Sequence[Mapping[str, Any]]  # as typed: the ids of new pillars depend on what has fallen
    step_expects: tuple[Observed | None, ...]
    expect: Observed | None
    open: bool


class ResolvedRecord(NamedTuple):
    """A record that has been checked against one piece set."""

    box: Box
    numbers: Numbers
    turns: tuple[ResolvedTurn, ...]
    names: frozenset[str]  # every id that it may use
    result: str | None  # expected
    reason: str | None  # expected


@dataclass(frozen=True, init=False)
class Record(Document):
    """A game as it was played. The arguments are the keys of a record file, with `turns` for `[[turn]]`.

    They are checked at once, but only a replay can tell whether the moves are legal.
    """

    noun = "game"
    title: str
    turns: tuple[Mapping[str, Any], ...]
    rules: Options  # every option of its edition, with its default where none was given
    setup: Mapping[str, Any]
    settings: PieceSettings
    expect: Mapping[str, Any]
    where: Where = field(compare=False, repr=False)

    def __init__(
        self,
        turns: Sequence[Turn] | Sequence[Mapping[str, Any]] = (),
        *,
        title: str = "",
        rules: Mapping[str, str | int] | None = None,
        setup: Mapping[str, Any] | None = None,
        pieces: PieceSet | Mapping[str, Any] | None = None,
        params: Mapping[str, float | str] | None = None,
        expect: Mapping[str, Any] | None = None,
        source: disk.PathLike | None = None,
    ) -> None:
        keys = {"turn": turns, "rules": rules, "setup": setup, "expect": expect}
        self._read({"title": title, "pieces": pieces, "params": params, **keys}, source)
        resolve_record(self, self.settings)

    def _read(self, table: Mapping[str, Any], source: disk.PathLike | None) -> None:
        where, folder = locate(source)
        if isinstance(table.get("turn"), Mapping):
            raise where.at("turn").error("each turn has its own heading, with double brackets: [[turn]].")
        file = RecordFile.read(table, where)
        rules = read_rules(file.rules, where.at("rules"))
        vars(self).update(
            title=file.title,
            turns=values.plain(file.turn, where),
            rules=rules,
            setup=FrozenMap() if file.setup is None else values.plain(file.setup, where),
            settings=read_settings(file.pieces, file.params, where, folder).for_game(rules),
            expect=FrozenMap() if file.expect is None else values.plain(file.expect, where),
            where=where,
        )

    @property
    def pieces(self) -> Mapping[str, Any]:
        """The keys of the piece set that this record sets, as they were typed."""
        return self.settings.pieces

    def save(self, path: disk.PathLike) -> None:
        """Write it as TOML, or as JSON if the name ends in .json."""
        disk.write_table(path, self.to_table(path))

    def to_table(self, path: disk.PathLike) -> Any:
        """The keys of the file that `save` would write at `path`."""
        table = {**heading(self.title), "rules": saved_rules(self.rules), **self.settings.tables(path)}
        table |= {**({"setup": self.setup} if self.setup else {}), "turn": self.turns}
        return thaw({**table, **({"expect": self.expect} if self.expect else {})})


def read_rules(typed: Any, where: Where) -> Options:
    """Read a `[rules]` table, and add the default of every option of its edition that it does not give.

    A `preset` replaces those defaults. The result keeps its name, so that the pieces can follow it too.
    """
    given = dict(
        values.table(
            {} if typed is None else values.plain(typed, where),
            where,
            [*RULE_OPTIONS, *SLOPE_OPTIONS, PRESET],
        )
    )
    preset = values.word(given.pop(PRESET), where.at(PRESET), PRESETS) if PRESET in given else None
    slope = {key: one.read_at(given.pop(key, 0), where.at(key)) for key, one in SLOPE_KEYS.items()}
    given = {**PRESETS[preset].rules, **given} if preset else given
    found = {key: _option(given.get(key, v[0]), where.at(key), v) for key, v in RULE_OPTIONS.items()}
    own = EDITION_OPTIONS[found["edition"]]
    if preset and found["edition"] != DEFAULT_EDITION:
        raise where.at(PRESET).error(
            f"{preset} is for the {DEFAULT_EDITION} edition, not the {found['edition']} one."
        )
    for key in given:
        if key not in own and found[key] != RULE_OPTIONS[key][0]:
            raise where.at(key).error(
                f"the {found['edition']} edition does not have this option. Valid: {', '.join(own)}."
            )
    if found["first"] not in (players := PLAYERS[: found["players"]]):
        raise where.at("first").error(
            f"{found['first']} does not play in a game for {len(players)}. {choices('', players)}"
        )
    options = {**({PRESET: preset} if preset else {}), **{key: found[key] for key in own}}
    return FrozenMap({**options, **(slope if any(slope.values()) else {})})


def changed_rules(rules: Options, typed: Any, where: Where) -> Options:
    """The rules with some options changed. Another edition drops the options that it lacks."""
    changes = values.table(typed, where)
    edition = read_rules({"edition": changes.get("edition", rules["edition"])}, where)["edition"]
    kept = {key: value for key, value in rules.items() if key in (*EDITION_OPTIONS[edition], *SLOPE_OPTIONS)}
    if PRESET in changes:  # its options replace the others
        kept = {key: kept[key] for key in ("edition", "players", "first", *SLOPE_OPTIONS) if key in kept}
    elif PRESET in rules and edition == rules["edition"]:
        kept[PRESET] = rules[PRESET]
    return read_rules({**kept, **changes}, where)


def saved_rules(rules: Options) -> dict[str, Any]:
    """The `[rules]` table to save. It names the edition and the players unless they are the default ones."""
    usual = rules["edition"] == DEFAULT_EDITION and rules["players"] == 2
    return {key: value for key, value in rules.items() if not (usual and key in ("edition", "players"))}


def _option(value: Any, where: Where, valid: tuple[Any, ...]) -> Any:
    """One of an option's values. A number may also be typed as text, as `--rule` gives it."""
    by_text = {str(option): option for option in valid}
    typed = str(value) if type(value) is int and abs(value) < 1000 and str(value) in by_text else value
    return by_text[values.word(typed, where, by_text)]


def long_form(turn: Any) -> Any:
    """A turn with a list of steps, also if it was written as its only step."""
    if not isinstance(turn, Mapping) or "steps" in turn or not any(verb in turn for verb in SHORT_TURNS):
        return turn
    own = TurnTable.declared_keys()
    step = FrozenMap({key: value for key, value in turn.items() if key not in own})
    return {**{key: value for key, value in turn.items() if key in own}, "steps": (step,)}


def resolve_record(record: Record, settings: PieceSettings) -> ResolvedRecord:
    """Check a record against a piece set, as far as that is possible without simulating the game."""
    box, numbers = settings.resolve()
    setup = read_setup(record.rules, box, record.setup, record.where.at("setup"), numbers)
    ids = PieceIds.at_start_of_game(setup)
    context = StepContext(box, numbers, ids)
    turns: list[ResolvedTurn] = []
    count = 0
    for number, typed in enumerate(record.turns, 1):
        where = record.where.at(f"turn {number}")
        turn, context.turn = TurnTable.read(long_form(typed), where), number
        steps = turn.steps
        count += len(steps)
        if count > limits.STEPS:
            raise where.error(f"the record has more than {limits.STEPS:,} steps, which is the limit.")
        moves = [read_game_step(context, step, where.at(f"step {n}")) for n, step in enumerate(steps, 1)]
        if turn.open and number < len(record.turns):
            raise where.at("open").error("only the last turn may be left open.")
        player = values.word(turn.player, where.at("player"), setup.players) if "player" in typed else None
        expect = read_observed(context, turn.expect, where.at("expect")) if "expect" in typed else None
        turns.append(ResolvedTurn(where, player, steps, tuple(m.expect for m in moves), expect, turn.open))
    if not count and not (turns and turns[-1].open):
        raise record.where.error("there is nothing to do: a record needs a [[turn]] with at least one step.")

    where, given = record.where.at("expect"), record.expect
    ending = ExpectedEnding.read(given, where)
    result = values.word(ending.result, where.at("result"), setup.results) if "result" in given else None
    reason = values.word(ending.reason, where.at("reason"), setup.reasons) if "reason" in given else None
    return ResolvedRecord(box, numbers, tuple(turns), frozenset(ids.ever), result, reason)
