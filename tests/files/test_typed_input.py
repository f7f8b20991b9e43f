"""What people type is read as they meant it, or refused with its cause."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tokyo_highway as th
from tokyo_highway.files.values import Numbers
from tokyo_highway.model.errors import Where, choices, printable

FAULTS = Path(__file__).parents[1] / "faults"
SLIDE = str(FAULTS / "comma-car.toml")


def mm(typed):
    return Numbers().one(typed, Where(), (-1e6, 1e6), "mm")


@given(
    st.integers(0, 9),
    st.sampled_from([("6", 6), ("0", 0), ("11.5", 11.5), ("3 1/4", 3.25), ("3-1/4", 3.25), ("½", 0.5)]),
    st.sampled_from(
        [
            "{} ft {} in",
            "{} ft-{} in",
            "{}ft{}in",
            "{} Feet {} inches",
            "{} ft. {} in.",
            "{}'{}\"",
            "{}’ - {}”",
        ]
    ),
)
def test_feet_and_inches_are_one_length(feet, inches, form):
    typed, expected = form.format(feet, inches[0]), (12 * feet + inches[1]) * 25.4
    assert mm(typed) == pytest.approx(expected)
    assert mm(f"-{typed} / 2") == pytest.approx(-expected / 2)


def test_other_sums_and_differences():
    assert th.load(FAULTS / "feet-hyphen.toml")["board.length"] == 762
    assert [mm(t) for t in ("1 m 20 cm", "1cm5mm", "1 m-5 mm")] == [1200, 15, 995]
    assert [mm("2 ft - 6 in"), mm("2 ft-6 mm")] == pytest.approx([457.2, 603.6])
    pillar = th.run(th.Scenario([{"road": "r", "size": 90, "on": ["short 0 ft 1 in", "short 50 1 in"]}]))
    assert pillar.pieces["r-a"].position[:2] == pytest.approx((0, 25.4), abs=0.01)


@pytest.mark.parametrize(
    "typed", ["2 ft-6", "2 ft 6", "2 ft-18 in", "1 ft 3 cm", "3 in 1 ft", "2 ft -6 in", "2 ft- 6 1/2 in"]
)
def test_an_unclear_sum_is_refused(typed):
    with pytest.raises(th.InputError):
        mm(typed)


def calibration(folder, tilt):
    path = folder / "c.toml"
    path.write_text(f"fit = 'friction.car'\n[[seen]]\nscenario = '{SLIDE}'\ntoward = 0\ntilt = {tilt}\n")
    return path


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[18,5, 17,5, 18,5]", "[18.5, 17.5, 18.5]"),
        ("[9,8]", "[9.8]"),
        ("[9,8,10,7]", "[9.8, 10.7]"),
        ("[18, 17,5, 19]", "[18, 17.5, 19]"),
        ("[18,25, 17,20]", "[18.25, 17.20]"),
        ("[\n  9,5, # first\n  9,8,\n]", "[9.5, 9.8]"),
    ],
)
def test_decimal_commas_in_readings_are_refused(tmp_path, typed, meant):
    with pytest.raises(th.InputError, match=r"line 5: tilt: .* decimal commas") as error:
        th.load(calibration(tmp_path, typed))
    assert meant in str(error.value)


@pytest.mark.parametrize("typed", ["[18,19,20]", "[18.5,17.5]", "[9, 8]", "[18,19, 20]", "9 # tilt = [9,8]"])
def test_commas_between_readings_are_not(tmp_path, typed):
    assert th.load(calibration(tmp_path, typed)).seen[0].tilts[0] in (9, 18, 18.5)


def test_decimal_commas_in_choices_are_refused(tmp_path):
    (tmp_path / "s.toml").write_text('scenarios = "tower"\nvary.road.width = { choices = [10,5, 12,5] }')
    with pytest.raises(th.InputError, match=r"\[10.5, 12.5\]"):
        th.load(tmp_path / "s.toml")


def test_nothing_is_saved_from_decimal_commas(highway):
    ran = highway("calibrate", FAULTS / "comma-readings.toml", "--out", "p.toml")
    assert ran.status == 2 and "18.5, 17.5, 18.5" in ran.err and not Path("p.toml").exists()


@pytest.mark.parametrize(
    "tilts",
    [
        [18, 5, 17, 5],
        [18, 5],
        [18, 5, 17, 5, 18],
        [10, 20, 30],
        [18, 18, 30, 31],
        [14, 14.5, 19.5, 20],
        [9, 5, 9, 5, 9, 5],
    ],
)
def test_readings_in_groups_are_not_averaged(tilts):
    with pytest.raises(th.InputError, match="seen 1: tilt: the readings fall into groups"):
        th.calibrate(th.Calibration([{"scenario": SLIDE, "toward": 0, "tilt": tilts}], fit="friction.car"))


@pytest.mark.parametrize("tilts", [[17, 17, 19, 19], [15, 16.5, 20, 21.5], [16, 20], [16, 20, 20]])
def test_readings_that_only_scatter_are_averaged(tilts):
    seen = [{"scenario": SLIDE, "toward": 0, "tilt": tilts}]
    (table,) = th.calibrate(th.Calibration(seen, fit="friction.car")).seen
    assert table.mean == pytest.approx(sum(tilts) / len(tilts), abs=0.01)


@pytest.mark.parametrize("tilt", ["[18,5; 17,5]", "[18,5 17,5]"])
def test_decimal_commas_in_a_list_that_is_not_toml_are_named(tmp_path, tilt):
    with pytest.raises(th.InputError, match="Write decimals with a point"):
        th.load(calibration(tmp_path, tilt))


def test_a_byte_of_shift_jis_is_not_taken_for_a_curly_quote(tmp_path):
    (tmp_path / "s.toml").write_bytes('title = "ソ能"'.encode("shift_jis"))
    with pytest.raises(th.InputError, match="not UTF-8") as refused:
        th.load(tmp_path / "s.toml")
    assert "curly" not in str(refused.value)


def test_a_lone_reading_is_left_out_however_the_others_scatter():
    seen = [{"scenario": SLIDE, "toward": 0, "tilt": [18, 5, 15]}]
    (table,) = th.calibrate(th.Calibration(seen, fit="friction.car")).seen
    assert (table.left_out, table.mean) == ((5,), 16.5)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(
            (word, None)
            for word in ("wind", "shove", "--foo", "--out", "pillar.colour", "disk.size", "x.toml")
        ),
        *(("wiat", "wait"), ("Shak", "shake"), ("cat", "car"), ("--plt", "--plot"), ("ramp.toml", None)),
        *(("pillar_tall", "pillar.tall"), ("disk.diameter", "disc.diameter"), ("tall", "pillar.tall")),
    ],
)
def test_only_a_likely_typo_gets_a_suggestion(typed, meant):
    said = choices(
        typed, ["wait", "shake", "car", "--plot", "--open", "pillar.tall", "disc.diameter", "p.toml"]
    )
    assert said.startswith(f"Did you mean {meant!r}?" if meant else "Valid:")


@pytest.mark.parametrize(
    "words",
    [
        "export box --rule edition=boxed --set nothing=3",
        "selfplay --rule edition=boxed --set nothing=3 --jobs 1",
        "export box --rule edition=boxed --set road.long=nothing",
        "replay game.toml",
        "export box --pieces set.toml",
        "tune study.toml",
    ],
)
def test_the_boxed_edition_lists_its_own_keys(highway, words):
    Path("game.toml").write_text('rules.edition = "boxed"\npieces.nothing = 3\n[[turn]]\nexit = 0')
    Path("set.toml").write_text('[pieces]\nedition = "boxed"\nnothing = 3')
    Path("study.toml").write_text('selfplay.rules.edition = "boxed"\nvary.nothing = { min = 1, max = 2 }')
    ran = highway(*words.split())
    assert ran.status == 2 and "disc.diameter" in ran.err
    assert "pillar.diameter" not in ran.err and "board." not in ran.err


def test_joiners_are_printed_and_control_characters_are_not():
    family, persian = "👨\u200d👩\u200d👧", "می\u200cروم"
    result = th.run(th.Scenario([{"car": persian, "at": [0, 0]}], title=family))
    assert str(result).startswith(family) and list(result.pieces) == [persian]
    assert printable("a\x1b[2J\x9b\u202e\nb\ud800") == "a?[2J?? b?"


@pytest.mark.parametrize("typed", ["10,5,12,5", "10,5, 12,8"])
def test_decimal_commas_in_a_sweep_are_refused(highway, typed):
    ran = highway("sweep", "tower", "--vary", f"road.width={typed}")
    assert ran.status == 2 and "decimal commas" in ran.err


def test_full_width_words_and_numbers_are_read():
    def wide(text):
        return "".join(chr(ord(letter) + 0xFEE0) for letter in text)

    assert mm(wide("12.5*2")) == 25
    assert th.run(th.Scenario([{"car": "c", "at": [0, 0]}], expect={"verdict": wide("stands")})).expected
