"""An output that cannot be written costs nothing else."""

import subprocess
import sys
from pathlib import Path

import pytest

import tokyo_highway as th

STEPS = [{"pillar": "p", "size": "tall", "at": [0, 0]}]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def fail_to_replace(monkeypatch, name, error):
    """Windows refuses to replace a file that is open in Excel, though every check before has passed."""
    real, errors = Path.replace, [error]

    def replace(path, target):
        if Path(target).name == name and errors:
            raise errors.pop()
        return real(path, target)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize(
    ("words", "locked", "other"),
    [
        ("run s.toml --csv a.csv --html a.html", "a.csv", "a.html"),
        ("run s.toml --csv a.csv --html a.html", "a.html", "a.csv"),
        ("replay g.toml --save-scenario a.toml --save-record b.toml", "a.toml", "b.toml"),
        ("calibrate c.toml --out a.toml --csv a.csv", "a.csv", "a.toml"),
        ("calibrate c.toml --out a.toml --csv a.csv", "a.toml", "a.csv"),
        ("export box --csv box/a.csv", "a.csv", "box/laser.svg"),
    ],
)
def test_the_report_and_the_other_outputs_survive(highway, monkeypatch, words, locked, other):
    th.Scenario(STEPS).save("s.toml")
    th.Game().save("g.toml")
    th.Scenario([{"road": "r", "size": "long", "at": [0, 0]}]).save("r.toml")
    Path("c.toml").write_text('fit = "friction.board"\nseen = { scenario = "r.toml", toward = 0, tilt = 20 }')
    fail_to_replace(monkeypatch, locked, PermissionError(13, "Permission denied"))
    ran = highway(*words.split())
    assert ran.status == 2 and f"{locked}: it cannot be written: permission denied" in ran.err
    assert ran.out.strip() and f"Wrote {locked}" not in ran.out + ran.err
    assert Path(other).exists() and not list(Path().rglob(locked)) and not list(Path().rglob("*.part"))


@pytest.mark.parametrize(("error", "status"), [(OSError(28, "No space"), 2), (KeyboardInterrupt(), 130)])
def test_the_json_has_the_result_and_the_error(highway, monkeypatch, error, status):
    th.Scenario(STEPS).save("s.toml")
    fail_to_replace(monkeypatch, "a.csv", error)
    ran = highway("run", "s.toml", "--csv", "a.csv", "--json")
    assert (ran.status, ran.json["verdict"]) == (status, "stands") and "a.csv" in ran.json["error"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("words", ["--help", "schema"])
def test_a_full_disk_under_standard_output_is_a_message(words):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "tokyo_highway", words]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 2
    assert ran.stderr == "highway: standard output cannot be written: no space left on device.\n"


@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(13, "Permission denied")])
@pytest.mark.parametrize("name", ["car.stl", "laser.svg"])
def test_an_export_that_fails_leaves_the_earlier_set(highway, monkeypatch, name, error):
    highway("export", "box")
    Path("box/board.stl").unlink()
    before = contents()
    fail_to_replace(monkeypatch, name, error)
    assert highway("export", "box", "--set", "pillar.diameter=10").status in (2, 130)
    assert contents() == before


@pytest.mark.parametrize("table", ["box/stock-list.csv", "box/../box/car.stl", "nowhere/a.csv", "s.toml"])
def test_export_refuses_a_table_before_it_writes(highway, table):
    th.Scenario(STEPS).save("s.toml")
    assert highway("export", "box", "--csv", table).status == 2
    assert not Path("box").exists()


def test_selfplay_goes_on_when_a_record_cannot_be_saved(highway, monkeypatch):
    fail_to_replace(monkeypatch, "game-0001.toml", OSError(28, "No space"))
    words = "selfplay --games 2 --bots random --set box.road.long=1 --jobs 1 --out games --csv a.csv --json"
    ran = highway(*words.split())
    assert (ran.status, ran.json["games"], list(ran.json["unsaved"])) == (2, 2, ["game-0001.toml"])
    assert "game-0001.toml: it cannot be written: no space" in ran.json["error"] in ran.err
    assert set(contents()) == {Path("a.csv"), Path("games/game-0002.toml")}


@pytest.mark.parametrize("command", ["tune", "sweep"])
def test_a_study_goes_on_when_its_cache_fails(highway, monkeypatch, command):
    th.Scenario(STEPS).save("s.toml")
    study = 'scenarios = ["s.toml"]\nminimize = "wood"\nvary = { "pillar.diameter" = { choices = [10, 12] } }'
    Path("study.toml").write_text(study)
    real = Path.open

    def open_on_full_disk(path, mode="r", *more, **named):
        if mode == "a":
            raise OSError(28, "No space")
        return real(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", open_on_full_disk)
    ran = highway(command, "study.toml", "--jobs", 1, "--cache", "kept", "--csv", "a.csv")
    assert ran.status == 0 and ran.out.count("the cache in kept could not be written: No space") == 1
    assert len(Path("a.csv").read_text().splitlines()) == 3  # the heading and both candidates
