"""Play one game between bots, and count what happens in it."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from ...bots.buildings import random_buildings
from ...bots.plan_games import plans_of_game
from ...bots.turns import play_turn
from ...bots.user_bots import Bot
from ...files.piece_sets import PieceSet
from ...files.records import Record
from ...files.settings import PieceSettings
from ...model.actions import Place
from ...model.box import Box
from ...model.editions import PLAYERS
from ...model.errors import InputError, SimulationError
from ...model.frozen import FrozenMap
from ...model.game_setup import Options
from ...model.position import Piece, Position
from ...model.selfplay_stats import CAUSES
from ...play.close_calls import without_close_calls
from ...play.game import Game
from ...play.history import History, PlayedStep
from ...play.wood_errors import DRAWS, with_wood_errors
from ...rules.boxed.highways import is_junction
from ...rules.footprints import is_ramp, is_stacked, on_board
from .tension import tension_of

MOST_TURNS = 40  # for up to 12 roads in the box, with which a game with no collapse has 12 turns
_SHORT_TURNS = {"to": "road", "exit": "road"}  # as causes of a collapse


class Played(NamedTuple):
    """What was counted in one game, how it ended, and its record if that was asked for."""

    counts: Counter[str]  # by figure; a length or an angle is in its unit from `UNITS`
    ending: str
    record: Record | None


@dataclass(frozen=True)
class Match:
    """Plays the game with a given number, in any process. It depends only on the seed and that number."""

    bots: tuple[tuple[str, Bot], ...]  # a name and a bot for each player, in turn order
    rules: Options
    pieces: PieceSet
    unsteadiness: float
    seed: int
    keep_records: bool = False
    tolerance: FrozenMap[float] = field(default_factory=FrozenMap)  # of the wood
    room: float = 0.0
    tension: bool = False
    engine: str = "auto"

    @property
    def settings(self) -> PieceSettings:
        return self.pieces.settings.for_game(self.rules)

    @property
    def box(self) -> Box:
        return self.settings.resolve()[0]

    def __call__(self, number: int) -> Played:
        if self.engine == "plan":
            return self._on_plan(number)
        game, counts, ending = self.simulated(number)
        return Played(counts, ending, game.record() if self.keep_records else None)

    def _opening(self, number: int) -> tuple[Game, dict[str, random.Random]]:
        """The game before its first turn, and each player's random numbers, in the order of the seats."""
        bots = dict(zip(PLAYERS[: self.rules["players"]], self.bots, strict=True))
        sides = " against ".join(f"{name[:60]} ({player})" for player, (name, _) in bots.items())
        title = f"Played by bots: {sides}, game {number} of seed {self.seed}"
        buildings = random_buildings(self.rules, self.box, random.Random(f"{self.seed} {number} buildings"))
        setup = {"buildings": buildings} if buildings else None
        game = Game(rules=self.rules, pieces=self.pieces, title=title, setup=setup)
        return game, {player: random.Random(f"{self.seed} {number} {player}") for player in bots}

    def _on_plan(self, number: int) -> Played:
        game, rngs = self._opening(number)
        names = dict(zip(rngs, (name for name, _ in self.bots), strict=True))
        plans = list(plans_of_game(game.history.state, names, rngs))
        counts = Counter(name for before, after in pairwise(plans) for name in after.events_since(before))
        top = max(road.z + abs(road.slope) * road.half_length + road.half_height for road in plans[-1].blocks)
        counts.update({plans[-1].result: 1, "turns": counts["builds.all"], "height": round(10 * top)})
        return Played(counts, plans[-1].reason, None)

    @without_close_calls()
    def simulated(self, number: int, most_turns: int = 0) -> tuple[Game, Counter[str], str]:
        """A game with full physics, its counts and its ending. `most_turns` replaces the usual limit."""
        game, rngs = self._opening(number)
        bots = dict(zip(rngs, self.bots, strict=True))
        roads = len(bots) * sum(game.history.state.setup.stock["road"].values())
        most_turns = most_turns or max(MOST_TURNS, MOST_TURNS * roads // 12)
        wood = random.Random(f"{self.seed} {number} wood")

        def remake(position: Position, place: Place) -> Place:
            return with_wood_errors(position, place, self.tolerance, [wood.gauss() for _ in range(DRAWS)])

        counts: Counter[str] = Counter()
        ending, fouled_out, states = None, False, []
        while game.result == "unfinished" and not ending:
            name, bot = bots[game.player]
            try:
                turn = play_turn(
                    game,
                    bot,
                    self.unsteadiness,
                    rngs[game.player],
                    self.room,
                    remake if self.tolerance else None,
                )
                counts.update(name for foul in turn.fouls for name in ("fouls", f"broken.{foul.rule}"))
                fouled_out = turn.gave_up
                ending = "rebuild-cap" if turn.capped else "turn-cap" if game.turn > most_turns else None
            except SimulationError:
                ending = "no-verdict"
            except InputError as error:
                raise InputError(f"the bot {name}, in game {number}: {error}") from None
            top = max(road.bounds[5] for road in on_board(game.history.state.position, "road"))
            counts["height"] = max(counts["height"], round(10 * top))
            states.append(game.history.state)
        if self.tension:
            counts.update(tension_of(states, random.Random(f"{self.seed} {number} tension")))
        counts.update(_collapses(game.history))
        counts.update((_scoring_events if self.box.traits.scores_cars else _striking_events)(game.history))
        counts.update({game.result: 1, "turns": game.history.last_turn})
        return game, counts, "fouls" if fouled_out else game.reason or ending or ""


def collapsing_steps(history: History) -> Iterator[PlayedStep]:
    """The steps in which more than cars fell."""
    pieces = history.state.position.pieces
    return (one for one in history.steps if any(pieces[n].kind != "car" for n in one.observed.fell or ()))


def _collapses(history: History) -> Iterator[str]:
    """For each collapse, yield `collapses` and a cause such as `collapses.road`."""
    for step in collapsing_steps(history):
        verbs = (_SHORT_TURNS.get(verb, verb) for verb in step.typed or ())
        cause = next((verb for verb in verbs if verb in CAUSES["collapses"]), "jolt")
        yield from ("collapses", f"collapses.{cause}")


def _scoring_events(history: History) -> Iterator[str]:
    """Yield the name of a statistic, such as `scores.over`, each time that it occurs in the game."""
    state = history.state
    scores = [score for score in state.scores if score.car]
    for score in scores:
        yield from ("scores", f"scores.{score.way}")
    yield from ["penalties"] * sum(penalty.discs for penalty in state.penalties)
    for link in (link for link in state.links if link.start):
        traits = {
            "all": True,
            "crossing": any(score.road == link.road and score.crossed for score in scores),
            "junction": bool(link.end) and is_junction(state, link.end),
            "exit": not link.end,
        }
        yield from (f"builds.{trait}" for trait, has in traits.items() if has)


def _striking_events(history: History) -> Iterator[str]:
    """Yield the name of a statistic, such as `builds.ramp`, each time that it occurs in the game."""
    placed: dict[str, Piece] = {}
    struck = False
    for step in history.steps:
        for clip in step.clips:
            place = clip.action if isinstance(clip.action, Place) and clip.action.kind != "car" else None
            for event in (event for event in clip.events if event.kind == "eliminated"):
                strike = bool(place and event.by == place.id and event.time == clip.start)
                struck |= strike
                yield from ("eliminations", f"eliminations.{'strike' if strike else event.reason}")
            if place:
                placed[place.id] = replace(clip.shown[0], carriers=place.on)
            if place and place.kind == "road":
                upper = any(is_stacked(placed[name]) for name in place.on if name in placed)
                traits = {"all": True, "upper": upper, "ramp": is_ramp(clip.shown[0]), "strike": struck}
                yield from (f"builds.{trait}" for trait, has in traits.items() if has)
                struck = False
    if struck:  # a pillar won the game before its road was laid
        yield from ("builds.all", "builds.strike")


def check_playable(match: Match) -> None:
    """Refuse a piece set with which no game could start, or no turn could end."""
    Game(rules=match.rules, pieces=match.pieces)  # which refuses a set that has no opening position
    box = match.box
    for car, road in (("car.width", "road.width"), ("car.length", "road.long")):
        if match.rules.get("spare_car") == "forced" and box[car] > box[road]:
            raise InputError(
                f"{car} is {box[car]:g} and {road} is {box[road]:g}, so a car fits on no road, "
                "and with spare_car = forced no turn could end."
            )
