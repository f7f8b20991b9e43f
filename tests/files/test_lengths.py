"""Lengths in inches, fractions and centimetres, wherever one is typed. One inch is 25.4 mm by definition."""

import random
from fractions import Fraction

import pytest

import tokyo_highway as th
from tokyo_highway.files.piece_keys import PIECE_KEYS
from tokyo_highway.files.settings import PieceSettings
from tokyo_highway.files.values import Numbers
from tokyo_highway.lengths import is_length, shown_length, units
from tokyo_highway.model.errors import Where

NUMBERS = Numbers({"pillar.short": 20.0, "road.long": 150.0, "n": 3.0, "m": 7.0})


def length(typed):
    return NUMBERS.one(typed, Where(("size",)), (-5000, 5000), "mm")


@pytest.mark.parametrize(
    ("mm", "spellings"),
    [
        (12.7, ["1/2 in", "1/2in", "½ in", '½"', ".5 IN", "1.27 cm", "1 / 2 inch", "1/2\u00a0in."]),
        (12.7, ["1\u20442″", "12.7 mm", "1/2-inch", "1/2-in.", "0.5 inch"]),
        (57.15, ["2 1/4 in", "2-1/4 in", "2¼ in", "2 ¼”", "2-¼ inches", "(2 + 1/4) in", "2 in + 1/4 in"]),
        (76.2, ['3"', "3″", "3”", "3''", "n * 1 in", "(n) in", "1/4 ft", "0.0762 m", "76.2 millimetres"]),
        (-38.1, ["-1 1/2 in", "−1-1/2 in", "-(1 1/2 in)", "-3 in / 2"]),
        (45.4, ["2 * 1/2 in + pillar.short", "1 in + 20", "20 + 1 in", "2cm+1in"]),
        (68.65, ["road.long/2-1/4 in", "road.long / 2 - 1/4 in"]),
        (1.75, ["2-1/4", "2 - 1/4 mm", "m / 4"]),  # without a unit, a hyphen is still a minus
    ],
)
def test_spellings_of_one_length(mm, spellings):
    assert {typed: length(typed) for typed in spellings} == dict.fromkeys(spellings, pytest.approx(mm))


def test_a_fraction_of_an_inch_is_the_nearest_float_and_is_shown_as_it_was_typed():
    rng = random.Random(1)
    for _ in range(300):
        whole, part = rng.randint(1, 40), Fraction(rng.randint(1, 63), 64)
        typed = f"{whole} {part} in"
        assert length(typed) == float((whole + part) * Fraction(254, 10))
        with units("in"):
            assert shown_length(length(typed)) == typed


@pytest.mark.parametrize("unit", ["mm", "cm", "in"])
def test_a_shown_length_can_be_typed_again_and_is_never_coarser_than_in_mm(unit):
    rng = random.Random(2)
    for _ in range(300):
        mm, digits = rng.uniform(-300, 300), rng.randint(0, 2)
        with units(unit):
            assert abs(length(shown_length(mm, digits)) - mm) <= 0.5001 * 10**-digits


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("2 1/4", "unless it has a unit"),
        ("½", "unless it has a unit"),
        ("3'", "write in or ft"),
        ("1/0 in", "divides by zero"),
        ("2-5/4 in", "fraction of 1 or more"),
        ("1 in * 2 in", "no length"),
        ("(1 + 2) / 4 in", "no length"),
        ("road.long / 2 in", "no length"),
        ("(1 in) in", "out of place"),
        ("1,5 cm", "comma"),
        ("1e999 in", "not between"),
    ],
)
def test_a_doubtful_length_is_refused(typed, problem):
    with pytest.raises(th.InputError, match=f"size: .*{problem}"):
        length(typed)


def test_any_text_gives_a_number_or_a_clear_error():
    rng = random.Random(3)
    parts = [*"0129./-+*() \"'½", " in", "cm", "m", "n", "1/2", "e"]
    read = 0
    for _ in range(4000):
        try:
            read += length("".join(rng.choices(parts, k=rng.randint(1, 7)))) >= -5000
        except th.InputError as error:
            assert str(error).startswith("size: ")
    assert read > 50


@pytest.mark.parametrize(
    "key", [key for key in PIECE_KEYS if key not in ("car.mesh", "road.mesh", "edition")]
)
def test_only_a_key_that_is_a_length_takes_a_unit(key):
    settings = PieceSettings.read({key: "1 in"}, None, Where())
    assert is_length(key) == ("1/2 in" in PIECE_KEYS[key].description)
    if is_length(key):
        assert settings.resolve()[0][key] == 25.4
    else:
        with pytest.raises(th.InputError, match=f"{key}: .*is not a length"):
            settings.resolve()


def test_a_parameter_takes_a_unit_and_may_have_the_name_of_one():
    params = {"cm": "1/2 cm", "m": "cm * 2 + 1 cm"}
    box, _ = PieceSettings.read({"pillar.short": "m + 1 in"}, params, Where()).resolve()
    assert box["pillar.short"] == pytest.approx(45.4)


@pytest.mark.parametrize(
    ("typed", "centre"),
    [
        ("tall r1 -1in", (-25.4, 0, 33)),
        ("tall r1 -1 1/2 in", (-38.1, 0, 33)),
        ("1 1/2 in r1 ½ in", (12.7, 0, 22.05)),
        ("2 in -1 1/2 in 2 1/4 in", (-38.1, 57.15, 25.4)),
        ("p = 4 cm -60, 1 1/2 in", (-60, 38.1, 20)),
        ('2" 0 3/4"', (0, 19.05, 25.4)),
        ("40 m -10", (-10, -90, 23)),  # "m" is a road here
    ],
)
def test_short_forms_take_units(typed, centre):
    roads = [{"road": "r1", "size": "long", "at": [0, 0]}, {"road": "m", "size": "long", "at": [0, -90]}]
    result = th.run(th.Scenario([*roads, {"block": "b", "size": [5, 5, 5], "on": [typed]}]))
    pillar = result.pieces["p" if "=" in typed else "b-a"]
    assert pillar.position == pytest.approx(centre, abs=0.05)


def test_a_mixed_fraction_in_place_of_x_and_y_asks_for_a_comma():
    with pytest.raises(th.InputError, match="Put a comma"):
        th.run(th.Scenario([{"car": "c", "on": ["tall -60 1/2 in"]}]))


def test_a_parameter_called_inch_is_still_subtracted():
    assert Numbers({"inch": 25.4}).one("100/2-inch", Where(), (0, 100), "mm") == pytest.approx(24.6)


@pytest.mark.parametrize("typed", ["2 1/4 in", "6cm", '3"', '"3""', "½ in"])
def test_a_length_that_breaks_a_file_s_syntax_gets_a_hint(tmp_path, typed):
    (tmp_path / "p.toml").write_text(f"[pieces]\npillar.tall = {typed}\n", "utf-8")
    with pytest.raises(th.InputError, match=r"line 2.*A length with a unit goes in quotes"):
        th.load(tmp_path / "p.toml")


@pytest.mark.parametrize("values", ["3/8,1/2 in", '3/4:1"'])
def test_vary_refuses_a_fraction_that_lacks_its_neighbour_s_unit(highway, values):
    ran = highway("sweep", "cantilever", "--vary", f"pillar.diameter={values}")
    assert ran.status == 2 and "has no unit" in ran.err


def test_messages_and_plots_follow_the_unit_and_json_does_not(highway):
    narrow = ["--set", "pillar.diameter=1/2 in", "--set", "road.width=3/8 in", "--units", "in"]
    assert "road.width (3/8 in)" in highway("export", "box", *narrow).out
    assert "road.width (9.525 mm)" in highway("export", "box", *narrow, "--json").json["warnings"][0]
    with th.units("in"):
        plan = th.run("cantilever").plot().axes[0]
    inches = plan.get_xticks() / 25.4
    assert plan.get_xlabel().endswith("(in)") and inches * 2 == pytest.approx((inches * 2).round())
    assert [float(label.get_text().replace("−", "-")) for label in plan.get_xticklabels()] == pytest.approx(
        inches
    )
