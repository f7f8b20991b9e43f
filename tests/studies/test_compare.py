"""`highway compare`, its intervals and its stopping, and games on the plan."""

import math
import random
from collections import Counter
from pathlib import Path

import pytest

import tokyo_highway as th
from tokyo_highway.studies.selfplay.match import Match, Played
from tokyo_highway.studies.selfplay.paired_games import CHECKS, PairedGames

BOXED = {"edition": "boxed"}
QUICK = {"rules": BOXED, "engine": "plan"}
FEW_CARS = [{"name": "three", "pieces": {"box.cars": 3}}, {"name": "six", "pieces": {"box.cars": 6}}]
PILLAR = 'steps = [{ pillar = "p", size = "tall", at = [0, 0] }]'


def compared(rates, seed, games=0):
    """Games with Poisson collapses and a fair coin, each design with its own rate."""
    rng, rules = random.Random(seed), th.Game().history.state.options

    def game(rate):
        collapses = sum(rng.random() < rate / 20 for _ in range(20))
        return Played(Counter({rng.choice(["red", "blue"]): 1, "collapses": collapses}), "cars", None)

    paired = PairedGames([rules] * len(rates), ["collapses"], until_settled=not games)
    while paired.games < (games or 200) and not paired.may_stop():
        paired.count([game(rate) for rate in rates])
    return paired


@pytest.mark.parametrize(("designs", "games"), [(2, 0), (12, 20)])
def test_equal_designs_seldom_differ(designs, games):
    runs = [compared([0.5] * designs, seed, games) for seed in range(100)]
    wrong = sum(any(d.settled for n in range(designs) for d in run.differences(n).values()) for run in runs)
    assert wrong <= 5


def test_a_real_difference_stops_it_at_a_check_with_an_interval_that_holds():
    runs = [compared([2, 1], seed) for seed in range(40)]
    assert {run.games for run in runs} <= {*CHECKS[:4]}
    found = [run.differences(1)["collapses"] for run in runs]
    assert all(one.settled and one.low <= -1 <= one.high for one in found)


def test_two_designs_are_selfplay_with_versus():
    result = th.compare(th.Comparison(FEW_CARS, selfplay=QUICK), games=20, seed=3)
    versus = {"set": {"box.cars": 6}}
    same = th.selfplay(games=20, seed=3, **QUICK, set={"box.cars": 3}, versus=versus)
    base, other = result.designs
    assert (base.figures, other.figures, other.differences) == (
        same.figures,
        same.versus.figures,
        same.differences,
    )
    assert not base.differences and other.differences["turns"].low > 0
    assert "longer games" in result.answer[0] and "nothing could fall" in str(result)
    assert len(result.rows("games")) == 40


def test_it_runs_until_settled_or_out_of_time():
    comparison = th.Comparison(FEW_CARS, selfplay=QUICK, figures="turns")
    assert ((found := th.compare(comparison)).stopped, found.games) == ("settled", CHECKS[0])
    assert ((found := th.compare(comparison, minutes=0.001)).stopped, found.games > 1) == ("minutes", True)


def test_it_resumes_after_ctrl_c_and_never_plays_a_baseline_twice(tmp_path, monkeypatch):
    played, play = [], Match.__call__
    monkeypatch.setattr(Match, "__call__", lambda match, n: played.append(n) or play(match, n))

    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    comparison = th.Comparison(FEW_CARS, selfplay=QUICK)
    first = th.compare(comparison, games=6, cache=tmp_path, progress=interrupt)
    assert (first.interrupted, first.games) == (True, 3)
    resumed = th.compare(comparison, games=6, cache=tmp_path)
    assert len(played) == 12
    another = th.Comparison([FEW_CARS[0], {"name": "four", "pieces": {"box.cars": 4}}], selfplay=QUICK)
    th.compare(another, games=6, cache=tmp_path)
    assert len(played) == 18
    assert resumed.to_dict() == th.compare(comparison, games=6).to_dict()


def test_each_design_has_its_own_pieces_rules_and_tolerances(highway):
    Path("p.toml").write_text(PILLAR)
    Path("thin.toml").write_text("[pieces]\npillar.diameter = 6\ndisc.height = 8")
    Path("c.toml").write_text(
        'scenarios = ["p.toml"]\ntrials = 60\npieces.box.cars = 3\n[selfplay]\nrules.edition = "boxed"\n'
        '[[design]]\nname = "usual"\n[[design]]\nname = "thin"\npieces = "thin.toml"\n'
        '[[design]]\nname = "rough"\nrules.players = 3\ntolerance.askew = 20'
    )
    ran = highway("compare", "c.toml", "--games", 2, "--engine", "plan", "--jobs", 1, "--json")
    usual, thin, rough = ran.json["designs"]
    for design, diameter in ((usual, 12), (thin, 6)):
        assert design["scenarios"]["p"]["margin"] == pytest.approx(
            math.degrees(math.atan(diameter / 60)), abs=0.1
        )
    assert thin["pieces"] == {"disc.height": 8, "box.cars": 3} and "green" in rough["figures"]
    assert rough["odds_differences"]["p"]["settled"] and rough["scenarios"]["p"]["odds"] < 0.7
    Path("link.html").symlink_to("thin.toml")
    assert "an input too" in highway("compare", "c.toml", "--html", "link.html").err


@pytest.mark.parametrize(
    ("designs", "message"),
    [
        ([{"name": "a"}], "two or more"),
        ([{"name": str(n)} for n in range(13)], "limit is 12"),
        ([{"name": "a"}, {"name": "a"}], "design 2: another design"),
        ([{"name": "a"}, {"pieces": {}}], "design 2: a design needs a name"),
        ([{"name": "a"}, {"name": "b", "piece": {}}], "Did you mean 'pieces'"),
        ([{"name": "a"}, {"name": "b", "pieces": {"disc.height": 8}}], "only the boxed edition"),
        ([{"name": "a"}, {"name": "b", "pieces": {"road.long": -1}}], "design 2: pieces: road.long"),
        ([{"name": "a"}, {"name": "b", "rules": {"players": 9}}], "design 2: rules: players"),
        ([{"name": "a"}, {"name": "b", "params": {"gap": 9}}], "unknown key 'gap'"),
    ],
)
def test_a_bad_design_is_refused(designs, message):
    with pytest.raises(th.InputError, match=message):
        th.Comparison(designs)


@pytest.mark.parametrize("bots", ["random", "careful", "search"])
@pytest.mark.parametrize("rules", [BOXED, {"spare_car": "forced"}], ids=["boxed", "pegboard"])
def test_games_on_the_plan_keep_the_rules(bots, rules):
    pieces = {"box.cars": 3} if rules == BOXED else {"box.cars": 1, "box.road.short": 0, "box.road.long": 2}
    for game in th.selfplay(
        games=1 if bots == "search" else 4, bots=bots, rules=rules, engine="plan", set=pieces
    ).rows():
        assert game["collapses"] == 0 and game["result"] != "unfinished"
        if game["ending"] == "all-cars":  # the winner's two cars, and at most one of the loser's
            assert game["scores"] in (2, 3)
        elif rules != BOXED:
            assert (game["eliminations"], game["turns"] <= 4) == (game["ending"] == "cars", True)


@pytest.mark.parametrize(
    "option", [{"tension": True}, {"out": "x"}, {"room": 5}, {"red": lambda game, rng: []}]
)
def test_the_plan_refuses_what_needs_the_simulation(option):
    with pytest.raises(th.InputError, match="plan"):
        th.selfplay(engine="plan", **option)
