"""How the command line reads its arguments, and where it keeps its own files."""

import json
from pathlib import Path

import platformdirs
import pytest

from tokyo_highway import folders

PILLAR = 'steps = [{ pillar = "p", size = "tall", at = [0, 0] }]\n'


def test_negative_values_equals_signs_and_options_between_files(highway):
    Path("a.toml").write_text(PILLAR)
    Path("b.toml").write_text(PILLAR)
    assert highway("margin", "a.toml", "--toward", "-90", "--json").json["toward"] == 270
    ran = highway("run", "a.toml", "--set=pillar.diameter=9", "--jobs", 1, "b.toml", "--json")
    assert [one["pieces"]["p"]["size"][0] for one in ran.json["results"]] == [9, 9]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run city --ht x", "Did you mean '--html'?"),
        ("run city --html --open", "--html needs a value"),
        ("--json run city", "the command comes first"),
        ("train slove", "Did you mean 'solve'?"),
        ("train solve --from red blue --to x", "Put each seating in quotes."),
        ("train solve --from x", "required: --to"),
        ("margin city --until 2", "only a game record has turns"),
        ("margin thin-dowels", "nothing to do"),
        ("schema --out tower.toml", "must end in .json"),
    ],
)
def test_mistakes_are_explained(highway, words, message):
    ran = highway(*words.split())
    assert ran.status == 2 and message in ran.err


def test_new_points_editors_at_a_schema_that_a_suite_ignores(highway):
    Path("mine").mkdir()
    assert highway("new", "mine/tower").status == 0
    directive, address = Path("mine/tower.toml").read_text().splitlines()[0].split()
    assert directive == "#:schema"
    assert json.loads(Path("mine", address).read_text()) == highway("schema").json
    assert len(highway("run", "mine", "--json").json["results"]) == 1


@pytest.mark.parametrize(
    "words",
    ["--pieces set.toml --out set.toml", "s.toml --out car.stl", "--set car.mesh=car.stl --out car.stl"],
)
def test_play_does_not_save_over_its_inputs(highway, monkeypatch, words):
    monkeypatch.setattr("tokyo_highway.cli.play_commands.listen", None)  # fail, rather than serve for ever
    Path("set.toml").write_text("[pieces]\nroad.width = 15\n")
    Path("car.stl").write_bytes((Path(__file__).parents[1] / "faults/sloped.stl").read_bytes())
    Path("s.toml").write_text(PILLAR + '[pieces]\ncar.mesh = "car.stl"\n')
    ran = highway("play", "--no-browser", *words.split())
    assert ran.status == 2 and "would be overwritten" in ran.err


@pytest.mark.parametrize("variable", [None, "LOCALAPPDATA"])
def test_autosaves_of_the_first_release_are_still_found(tmp_path, monkeypatch, variable):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: tmp_path / "native")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.delenv("LOCALAPPDATA", raising=False)
    if variable:
        monkeypatch.setenv(variable, str(tmp_path / "local"))
    assert folders.state_folder() == tmp_path / "native"
    earlier = tmp_path / ("local" if variable else ".local/state") / "tokyo-highway"
    earlier.mkdir(parents=True)
    assert folders.state_folder() == earlier
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "chosen"))
    assert folders.state_folder() == tmp_path / "chosen/tokyo-highway"


def test_relative_xdg_folders_are_ignored(monkeypatch):
    found = []
    for value in ("", "relative/folder"):
        monkeypatch.setenv("XDG_STATE_HOME", value)
        monkeypatch.setenv("XDG_CACHE_HOME", value)
        found.append((folders.state_folder(), folders.cache_folder()))
    assert found[0] == found[1] and all(folder.is_absolute() for folder in found[1])


@pytest.mark.parametrize("typed", ["1000000000", "0", "-5", "many", "9" * 5000], ids=lambda typed: typed[:10])
@pytest.mark.parametrize(
    ("words", "limits"),
    [("review rebuild --positions", "100 to 10,000,000"), ("odds tower --trials", "1 to 1,000,000")],
)
def test_a_count_gives_its_range(highway, words, limits, typed):
    assert f"is not a whole number from {limits}." in highway(*words.split(), typed).err


def test_the_home_folder_and_patterns_are_expanded_where_the_shell_does_not(highway, monkeypatch, tmp_path):
    home = tmp_path / "home [1]"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    for name in ("b.toml", "a.toml", "c.txt"):
        (home / name).write_text(PILLAR)
    ran = highway("run", "~/*.toml", "--jobs", 1, "--csv", "~/rows.csv", "--json")
    assert [one["file"] for one in ran.json["results"]] == [str(home / "a.toml"), str(home / "b.toml")]
    assert highway("run", "~/a.*", "--set", "pillar.tall=2*30", "--json").json["verdict"] == "stands"
    assert "matches 2 files" in highway("margin", "~/?.toml").err
    assert "no file matches" in highway("run", "*.toml").err
    assert highway("export", "~/box").status == highway("new", "~/mine").status == 0
    assert all((home / name).exists() for name in ("rows.csv", "box/laser.svg", "mine.toml"))
    assert not Path("~").exists()
