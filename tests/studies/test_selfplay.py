import csv
import math
from collections import Counter
from pathlib import Path

import pytest
from scipy import stats

import tokyo_highway as th
from tests.games import STEEP, WEST, car, pillar, ram, road
from tokyo_highway.studies.selfplay.match import Played
from tokyo_highway.studies.selfplay.totals import GameTotals
from tokyo_highway.views.selfplay import estimated

FORCED = {"spare_car": "forced"}


def scripted(*moves):
    """A bot that gives these moves, whichever seat asks, and then gives up."""
    left = iter(moves)
    return lambda game, rng: next(left, {"stuck": True})


def one_game(bot, **options):
    return th.selfplay(red=bot, blue=bot, games=1, unsteadiness=0, **options)


def means(found):
    return {name: estimate.mean for name, estimate in found.figures.items() if estimate.mean}


def test_what_happens_in_a_game_is_counted_by_cause():
    found = one_game(
        scripted(
            [STEEP],  # falls, so red builds again
            [pillar("p", "tall", "A3")],  # a foul: the hole is taken
            [WEST, car("red-2", "west")],
            [road("r", "short red-start -40", "short red-start 12", size="short")],  # strikes red-1
        )
    )
    assert (found.blue, dict(found.endings)) == (1, {"cannot-build": 1})
    assert means(found) == {
        "blue": 1,
        "imbalance": 1,
        "turns": 3,
        "fouls": 1,
        "height": 20 + 20 + 3,
        "collapses": 1,
        "collapses.road": 1,
        "eliminations": 1,
        "eliminations.strike": 1,
    }
    assert dict(found.builds) == {"all": 3, "ramp": 1, "upper": 1, "strike": 1}


def test_five_fouls_lose_the_game_and_stay_out_of_the_record(tmp_path):
    found = one_game(
        lambda game, rng: [ram("p", "blue-1", "blue-start")], rules={"strikes": "foul"}, out=tmp_path
    )
    assert (found.blue, found.figures["fouls"].mean) == (1, 5)
    assert (dict(found.endings), dict(found.broken)) == ({"fouls": 1}, {"touches-car": 5})
    assert "touches-car" in str(found)
    replayed = th.replay(tmp_path / "game-0001.toml")
    assert (replayed.result, replayed.illegal, replayed.pieces["blue-1"].state) == ("blue", None, "standing")


def test_a_bot_cannot_claim_a_draw():
    found = one_game(lambda game, rng: {"stuck": "both"})
    assert (found.blue, dict(found.broken)) == (1, {"false-claim": 5})


def test_games_that_would_not_end_are_unfinished():
    def staller(game, rng):
        name, column = game.player, 1 if game.player == "red" else 8
        if game.turn > 2 and game.pieces[name].state != "in-hand":
            return {"knocked": [name, f"{name}-a", f"{name}-b"]}
        return [road(name, f"short A{column}", f"short B{column}")]

    stalled = one_game(staller)
    assert (stalled.unfinished, dict(stalled.endings), dict(stalled.lengths)) == (
        1,
        {"turn-cap": 1},
        {"40": 1},
    )
    assert dict(one_game(lambda game, rng: {"wait": 0}).endings) == {"rebuild-cap": 1}


@pytest.mark.long
def test_careful_beats_random_and_the_records_replay_to_the_same_end(highway):
    ran = highway(
        "selfplay", "--blue", "random", "--games", 4, "--rule", "spare_car=forced", "--out", "g", "--json"
    )
    replays = [th.replay(path) for path in sorted(Path("g").iterdir())]
    assert ran.status == 0 and ran.json["red"] >= 3
    assert Counter(r.result for r in replays) == +Counter({k: ran.json[k] for k in ("red", "blue", "draw")})
    assert not any(r.illegal or r.differs or r.unmet for r in replays)
    lost = sum(event.kind == "eliminated" for r in replays for event in r.events)
    assert ran.json["figures"]["eliminations"]["mean"] == lost / 4
    assert th.load("g/game-0001.toml").title.startswith("Played by bots")

    alone = th.selfplay(blue="random", games=1, rules=FORCED, out="alone")  # in this process
    assert alone.games == 1 and th.load("alone/game-0001.toml") == th.load("g/game-0001.toml")


def test_two_rule_sets_side_by_side_with_a_bot_from_a_file(highway):
    Path("mine.py").write_text(
        "print('hello')\ndef resigner(game, rng):\n    print('hm')\n    return {'stuck': True}\n"
    )
    bots = ("--red", "mine.py:resigner", "--blue", "mine.py:resigner", "--games", 6)
    found = highway("selfplay", *bots, "--versus-rule", "first=blue", "--json", "--out", "g").json
    assert (found["blue"], found["versus"]["red"]) == (6, 6)  # whoever begins gives up
    assert found["figures"]["blue"]["interval"] == pytest.approx([0.025 ** (1 / 6), 1], abs=1e-3)
    assert len(list(Path("g").glob("versus-*.toml"))) == 6
    assert highway("selfplay", *bots, "--jobs", 1, "--json").json["blue"] == 6  # though the bot prints
    ran = highway("selfplay", *bots, "--versus-set", "road.width=20", "--plot", "both.svg", "--jobs", 1)
    assert "played by bots" in ran.out and "road.width" in ran.out
    assert "<svg" in Path("both.svg").read_text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--red", "carful"), "careful"),
        (("--red", "none.py:bot"), "no such Python file"),
        (("--red", "mine.py:other"), "no function 'other'"),
        (("--red", "mine.py:bot"), "ZeroDivisionError at mine.py, line 2"),
        (("--red", "mine.py:vague"), "the bot vague, in game 1"),
        (("--rule", "spare=forced"), "spare_car"),
        (("--rule", "spare_car"), "spare_car=forced"),
        (("--versus-rule", "strikes=never"), "foul"),
        (("--rule", "spare_car=forced", "--set", "road.width=7"), "a car fits on no road"),
        (("--games", "100001"), "100"),
        (("--unsteadiness", "11"), "10"),
        (("--out", "mine.py"), "mine.py"),
    ],
)
def test_bad_input_is_named(highway, words, said):
    Path("mine.py").write_text(
        "def bot(game, rng):\n    return 1 / 0\ndef vague(game, rng):\n    return 'go'\n"
    )
    ran = highway("selfplay", "--jobs", 1, *words)
    assert ran.status == 2 and said in ran.err and "Traceback" not in ran.err


def test_a_bot_that_cannot_reach_the_workers_is_refused():
    with pytest.raises(th.InputError, match="top level"):
        th.selfplay(red=lambda game, rng: [], jobs=2)


def test_intervals_against_scipy():
    lengths, totals = [3, 5, 5, 8, 12, 12, 7], GameTotals()
    for turns in lengths:
        totals.count(Played(Counter({"turns": turns, "red" if turns % 2 else "draw": 1}), "cars", None))
    figures = totals.figures()
    assert figures["turns"][1:] == pytest.approx(
        stats.ttest_1samp(lengths, 0).confidence_interval(), abs=1e-5
    )
    assert figures["red"][1:] == pytest.approx(stats.binomtest(4, 7).proportion_ci(), abs=1e-3)
    assert figures["collapses"] == pytest.approx((0, 0, -math.log(0.025) / 7), abs=1e-5)  # Poisson's bound


@pytest.mark.parametrize("name", ["turns", "height", "least_margin", "collapses"])
@pytest.mark.parametrize("games", [2, 10, 5000])
def test_equal_games_leave_room_for_a_kind_that_was_not_seen(name, games):
    totals = GameTotals()
    for _ in range(games):
        totals.count(Played(Counter({name: 3}), "cars", None))
    figures = totals.figures(tension=True)
    mean, low, high = figures[name]
    # If all other games had the value 0, this share of such games would give the sample once in 40 times.
    assert low <= mean * 0.025 ** (1 / games) + 1e-6 and high > mean
    for shown in (name, "draw"):
        least, most = estimated(shown, figures[shown]).partition("(")[2].rstrip(")").split(" to ")
        assert least != most


@pytest.fixture
def bridge_bots(monkeypatch):
    """Red lays a long road over pillars 160 mm apart, which falls if it is too short. Then they give up."""

    def bot(game, rng):
        tried = bool(game.recording.clips)
        return {"stuck": True} if tried else [road("r", "tall 170 -80", "tall 170 80")]

    monkeypatch.setattr("tokyo_highway.bots.players.careful_bot", bot)


def length_study(**more):
    vary = {"road.long": {"choices": [130, 170, 190]}}
    return th.Study(vary=vary, selfplay={"games": 2, "unsteadiness": 0}, **more)


def test_a_study_aims_at_and_requires_the_figures_of_games(bridge_bots, tmp_path):
    aimed = th.tune(length_study(target={"collapses": 1}))
    assert dict(aimed.best) == {"road.long": 130} and aimed.check.selfplay["collapses"].mean == 1
    safe = length_study(minimize="wood", require={"collapses": {"max": 0.5}})
    found = th.tune(safe, cache=tmp_path)
    assert dict(found.best) == {"road.long": 170} and "collapses" in str(found)
    assert th.tune(safe, cache=tmp_path).to_dict() == found.to_dict()
    never = th.tune(length_study(require={"collapses": 2}))
    assert never.best is None and "collapses is 1, and must be at least 2" in never.binding

    th.sweep(safe).csv(tmp_path / "map.csv")
    rows = csv.DictReader((tmp_path / "map.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["collapses"]) for row in rows] == [1, 0, 0]


def test_a_study_with_bots_is_saved_whole(tmp_path):
    study = th.load("one-collapse")
    study.save(tmp_path / "study.toml")
    assert th.load(tmp_path / "study.toml") == study
