"""A small second rule set for three players runs through the same code as the pegboard edition."""

import random
from dataclasses import dataclass, replace

import pytest

import tokyo_highway as th
from tests.games import pillar, road
from tokyo_highway.bots.players import random_bot
from tokyo_highway.bots.turns import play_turn
from tokyo_highway.model.editions import EDITIONS
from tokyo_highway.model.frozen import FrozenMap
from tokyo_highway.model.game import GameState
from tokyo_highway.model.game_setup import GameSetup
from tokyo_highway.model.position import Position
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.rules.editions import RULESETS
from tokyo_highway.rules.positions import fallen_pieces
from tokyo_highway.rules.ruleset import Ruleset
from tokyo_highway.rules.setups import DEFAULT_SETUP
from tokyo_highway.webapp.game_session import GameSession
from tokyo_highway.webapp.ghosts import Ghost

PLAYERS = ("red", "blue", "green")
SETUP = GameSetup(
    edition="pillar-race",
    options=DEFAULT_SETUP.options,
    players=PLAYERS,
    cars=FrozenMap(dict.fromkeys(PLAYERS, ())),
    stock=FrozenMap({"pillar": FrozenMap({"short": 2}), "road": FrozenMap()}),
    starters=FrozenMap(),
    reasons=("all-placed",),
)


@dataclass
class RandomPillars:
    state: GameState
    rng: random.Random

    def propose(self, kind, car=None):
        return pillar(f"p{self.state.turn}", "short", [self.rng.randint(-150, 150), 0])


class PillarRace(Ruleset):
    """Each turn sets one pillar. A fallen pillar returns to its owner, and the first with none left wins."""

    rule_order = ("game-over", "out-of-turn", "one-pillar", "not-in-hand")
    move_kinds = ("pillar",)

    def opening(self, box):
        return GameState(Position(box), self.setup, "red", Position(box))

    def check_counts(self, state, places):
        if state.built:
            yield th.IllegalMove("one-pillar", "a turn sets one pillar.")
        if any(not self.setup.in_hand(state.position, state.player, p.kind, p.size) for p in places):
            yield th.IllegalMove("not-in-hand", f"{state.player} has no such piece.")

    def check_before(self, state, actions):
        places = [action for action in actions if hasattr(action, "shape")]
        return self.check_counts(state, places) if places else ()

    def check_at_rest(self, state, place):
        return ()

    def before_action(self, state, action):
        return replace(state, built=frozenset([action.id])) if hasattr(action, "shape") else state

    def watcher(self, state, action):
        return Watcher()

    def losses_when_knocked(self, state, knocked):
        return ()

    def clear_fallen(self, state, rebuilds):
        return tuple(replace(piece, state="in-hand", parked=False) for piece in fallen_pieces(state.position))

    def after_fall(self, state, fell):
        return state

    def after_step(self, state):
        left = self.setup.in_hand(state.position, state.player, "pillar", "short")
        return state if left else replace(state, result=state.player, reason="all-placed")

    def has_built(self, state):
        return bool(state.built)

    def may_place(self, state, kind):
        return kind == "pillar" and not state.built

    def end_turn(self, state):
        return state.next_turn()

    def proposer(self, state, rng):
        return RandomPillars(state, rng)

    def kinds_of_build(self, after, road, struck):
        return {"pillar"}


@pytest.fixture
def race(monkeypatch):
    """A new game of the pillar race. No rule option selects it, so every option is made to."""
    monkeypatch.setitem(EDITIONS, SETUP.edition, EDITIONS["pegboard"])
    monkeypatch.setitem(RULESETS, SETUP.edition, PillarRace)
    monkeypatch.setattr("tokyo_highway.files.layouts.setup_for", lambda *_: SETUP)
    return th.Game()


def short(number):
    return pillar(f"p{number}", "short", [30 * number, 0])


def test_three_players_take_turns_and_the_record_replays(race):
    movers = []
    for number, accidents in enumerate([[], [], [{"knocked": ["p0"]}], [], []]):
        movers.append(race.player)
        race.play([*accidents, short(number)])
    # Green knocked red's first pillar back into red's hand, so blue is the first to place two.
    assert movers == ["red", "blue", "green", "red", "blue"]
    assert (race.result, race.reason) == ("blue", "all-placed")
    assert {name: hand.pillars["short"] for name, hand in race.hands.items()} == {
        "red": 1,
        "blue": 0,
        "green": 1,
    }
    result = th.replay(race.record())
    assert (result.players, result.expected, result.pieces) == (tuple(movers), True, race.pieces)
    assert result.setup.players == PLAYERS and "Blue wins" in str(result)


@pytest.mark.parametrize("step", [pillar("p", "tall", [0, 0]), road("r", "short -40 0", "short 40 0")])
def test_the_game_and_the_ghost_use_its_stock(race, step):
    assert race.check(step).rule == Ghost(GameSession(race.history), step).to_dict()["rule"] == "not-in-hand"


def test_the_random_bot_plays_it_to_the_end(race):
    rng = random.Random(0)
    for _ in range(4):  # with no falls, red's second pillar is the fourth of the game
        assert play_turn(race, random_bot, 0.5, rng) == ((), False, False)
    assert race.result == "red"


def test_a_history_is_not_changed_by_later_moves(race):
    race.play([short(0)])
    earlier = race.history
    race.play([short(1)])
    assert [(step.turn, step.player) for step in race.history.steps] == [(1, "red"), (2, "blue")]
    assert list(th.Game.from_history(earlier).pieces) == ["p0"]
    race.undo()
    assert race.history is earlier
