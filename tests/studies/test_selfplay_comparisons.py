"""The figures of tension, comparisons in pairs of games, and presets."""

import random
import statistics
from collections import Counter

import pytest
from scipy.stats import ttest_rel

import tokyo_highway as th
from tokyo_highway.model.editions import PRESETS
from tokyo_highway.studies.selfplay.tension import lead_changes, tension_of
from tokyo_highway.studies.selfplay.totals import PairedTotals

DUEL = {"preset": "duel"}


def paired(name, firsts, seconds):
    totals = PairedTotals()
    for first, second in zip(firsts, seconds, strict=True):
        totals.count(Counter({name: first}), Counter({name: second}))
    return totals.difference(name)


def test_a_paired_mean_has_the_interval_of_a_paired_t_test():
    firsts, seconds = [5, 9, 12, 7, 3, 8], [6, 9, 14, 6, 4, 9]
    found = paired("turns", firsts, seconds)
    assert found[1:3] == pytest.approx(tuple(ttest_rel(seconds, firsts).confidence_interval()), abs=1e-5)
    gaps = [b - a for a, b in zip(firsts, seconds, strict=True)]
    assert not found.settled
    assert found.games == pytest.approx((2.8 * statistics.stdev(gaps) / statistics.mean(gaps)) ** 2, abs=1)


def test_the_games_that_would_settle_a_share_do_so_four_times_in_five():
    rng = random.Random(1)
    games = paired("red", [1, 0] * 500, [1, 1, 0, 0] * 150 + [1, 1] * 200).games  # 50% against 70%

    def wins(share):
        return [int(rng.random() < share) for _ in range(games)]

    assert 0.7 < statistics.mean(paired("red", wins(0.5), wins(0.7)).settled for _ in range(200)) < 0.9


def test_a_few_equal_pairs_do_not_prove_that_shares_are_equal():
    found = paired("red", [1, 0, 1], [1, 0, 1])
    assert found.low < -0.3 and found.high > 0.3 and found.games is None


@pytest.mark.parametrize("name", ["turns", "height", "least_margin", "collapses"])
@pytest.mark.parametrize(("first", "second"), [(3, 3), (3, 5), (600, 400)])
def test_a_few_equal_pairs_settle_no_mean(name, first, second):
    for count in (2, 5):  # by the sign test, five pairs that agree are not enough
        found = paired(name, [first] * count, [second] * count)
        assert found.low < min(0, found.mean) and found.high > max(0, found.mean)
    if first != second:
        assert paired(name, [first] * found.games, [second] * found.games).settled


def test_the_lead_changes_only_when_another_player_is_clearly_ahead():
    reds = [0.5, 0.7, 0.45, 0.65, 0.3, 0.55, 0.2, 1.0]
    assert lead_changes({"red": red, "blue": 1 - red} for red in reds) == 2


def test_tension_has_the_least_margin_and_counts_a_road_that_nearly_tips():
    game, states = th.Game(), []
    for row, along in (("A", 25.5), ("B", 0)):  # the first road's middle is 0.5 mm from the rim of a pillar
        game.play([{"road": row, "size": "short", "on": [f"tall {row}1", f"tall {row}2"], "along": -along}])
        states.append(game.history.state)
    found = tension_of(states, random.Random(0))
    assert found["near_falls"] == 2
    assert found["least_margin"] / 100 == pytest.approx(th.margin(game.scenario()).tilt, abs=0.02)


def test_the_command_compares_a_preset_in_pairs_with_tension(highway):
    words = ["selfplay", "--games", 2, "--bots", "random", "--unsteadiness", 0, "--jobs", 1]
    words += ["--set", "box.road.long=1", "--set", "box.road.short=1", "--versus-rule", "preset=duel"]
    found = highway(*words, "--tension", "--json").json
    assert found["versus"]["rules"].items() >= PRESETS["duel"].rules.items()
    for name in ("turns", "least_margin", "near_falls", "lead_changes"):
        gap = found["versus"]["figures"][name]["mean"] - found["figures"][name]["mean"]
        assert found["differences"][name]["mean"] == pytest.approx(gap, abs=1e-5)
    report = highway(*words).out
    assert "games to settle it" in report and "least margin" not in report


def test_a_study_measures_tension_when_it_names_such_a_figure():
    study = th.Study(
        vary={"road.width": {"choices": [16]}},
        maximize="least_margin",
        selfplay={"games": 2, "bots": "random", "unsteadiness": 0},
        pieces={"box.road.long": 1, "box.road.short": 0},
    )
    assert 0 < th.sweep(study).points[0].figure("least_margin") < 22  # wood slips at 21.8°


def test_a_preset_reaches_games_records_and_exports_and_gives_way_to_what_is_set(tmp_path, highway):
    preset = PRESETS["duel"]
    game = th.Game(rules={**DUEL, "exhaustion": "draw"}, pieces={"box.road.short": 1})
    assert game.hands["red"].roads == {"short": 1, "long": preset.pieces["box.road.long"]}
    game.save(tmp_path / "game.toml")
    again = th.replay(tmp_path / "game.toml").game()
    assert again.hands == game.hands
    assert (again.record().rules["spare_car"], again.record().rules["exhaustion"]) == ("forced", "draw")
    assert (
        th.replay(th.Record([{"steps": [], "open": True}], rules=DUEL)).game().hands
        == th.Game(pieces=preset.pieces).hands
    )
    assert th.export(tmp_path / "a", rules=DUEL).wood == th.export(tmp_path / "b", pieces=preset.pieces).wood
    assert [one["name"] for one in highway("list", "--json").json["presets"]] == list(PRESETS)


@pytest.mark.parametrize("rules", [{"preset": "dual"}, {"preset": 3}, {**DUEL, "edition": "boxed"}])
def test_a_preset_that_does_not_exist_or_suit_is_refused(rules):
    with pytest.raises(th.InputError, match="preset"):
        th.Game(rules=rules)
