"""No command writes over a file that it reads."""

import os
from pathlib import Path

import pytest
import trimesh

import tokyo_highway as th
from tokyo_highway.files import disk

STEPS = [{"pillar": "p", "size": "tall", "at": [0, 0]}]
VARY = {"pillar.diameter": {"choices": [10, 12]}}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def files(highway):
    trimesh.creation.box((16, 8, 7)).export("car.stl")
    th.Scenario(STEPS, pieces={"car.mesh": "car.stl"}).save("s.toml")
    th.PieceSet({"car.mesh": "car.stl"}).save("p.toml")
    th.Game().save("g.toml")
    th.Study(["s.toml"], games=["g.toml"], vary=VARY).save("study.toml")
    Path("bot.py").write_text("def quit(game, rng):\n    return {'stuck': True}\n")
    Path("sub").mkdir()
    Path("soft.toml").symlink_to("s.toml")
    os.link("s.toml", "hard.toml")
    Path("bot.png").symlink_to("bot.py")
    Path("p.png").symlink_to("p.toml")


@pytest.mark.parametrize(
    "words",
    [
        *(f"tune study --out {name}" for name in ("study.toml", "s.toml", "g.toml", "car.stl")),
        *(f"tune study --out {name}" for name in ("soft.toml", "hard.toml", "sub/../s.toml")),
        "sweep study --csv g.toml",
        "sweep s --vary pillar.tall=50,60 --csv car.stl",
        "odds s --save-failure car.stl --set car.mesh=car.stl",
        "odds tower --save-failure car.stl --set car.mesh=car.stl",
        "replay g --pieces p --save-record car.stl",
        "replay g --save-record new.toml --save-scenario sub/../new.toml",
        "export . --pieces p",
        "export sub/.. --set car.mesh=car.stl",
        "selfplay --red bot.py:quit --plot bot.png",
        "selfplay --versus-pieces p --plot p.png",
        "selfplay --out new.png --plot new.png",
    ],
)
def test_an_input_is_not_overwritten(highway, words):
    before = contents()
    ran = highway(*words.split())
    assert ran.status == 2 and "would be overwritten" in ran.err
    assert contents() == before


def test_export_from_python_keeps_its_mesh():
    before = contents()
    for pieces in ("p.toml", th.load("p.toml"), {"car": {"mesh": Path("car.stl")}}):
        with pytest.raises(th.InputError, match="overwritten"):
            th.export(".", pieces=pieces)
    assert contents() == before


def test_a_study_is_not_saved_over_its_files():
    study = th.load("study.toml")
    for name in ("s.toml", "g.toml", "car.stl"):
        with pytest.raises(th.InputError, match="overwritten"):
            study.save(name)
    study.save("study.toml")


def test_a_study_saves_its_scenarios_under_free_names():
    Path("new-scenario-1.toml").write_text("# mine")
    for _ in range(2):
        th.Study([th.Scenario(STEPS)], vary=VARY).save("new.toml")
    assert Path("new-scenario-1.toml").read_text() == "# mine"
    assert th.load("new.toml").subjects[0].scenario == th.Scenario(STEPS)
    assert len(list(Path().glob("new-*"))) == 2


@pytest.mark.parametrize("old", ["game-0001.toml", "game-0050.toml", "versus-0001.toml"])
def test_selfplay_refuses_a_used_folder(highway, old):
    Path("sub", old).write_text("# an earlier run")
    before = contents()
    ran = highway("selfplay", "--red", "bot.py:quit", "--games", 1, "--jobs", 1, "--out", "sub")
    assert ran.status == 2 and old in ran.err
    assert contents() == before


@pytest.mark.parametrize("probe", [disk.make_folder, lambda folder: disk.check_writable(f"{folder}/a")])
def test_a_folder_that_denies_permission_is_tried_once(monkeypatch, probe):
    tries = []

    def deny(*arguments, **_):
        tries.append(arguments)
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(th.InputError, match="permission denied"):
        patch.setattr(Path, "open", deny)
        probe("sub")
    assert len(tries) == 1


@pytest.mark.parametrize(
    "words",
    [
        *(f"tune study --out {name}" for name in ("other.toml", "notes.txt", "broken.toml")),
        "calibrate c.toml --out other.toml",
        "calibrate c.toml --out study.toml",
        "replay g --save-scenario p.toml",
        "replay g --save-record other.toml",
        "odds tower --save-failure g.toml",
        "schema --out other.json",
        "play other.toml --out study.toml --no-browser",
    ],
)
def test_a_file_of_another_kind_is_not_overwritten(highway, monkeypatch, words):
    monkeypatch.setattr("tokyo_highway.cli.play_commands.listen", None)  # fail, rather than serve for ever
    for name in ("other.toml", "other.json"):
        th.Scenario(STEPS).save(name)
    Path("notes.txt").write_text("Buy dowels.")
    Path("broken.toml").write_text("steps = [")
    Path("c.toml").write_text('fit = "friction.car"\nseen = { scenario = "tower", toward = 0, tilt = 9 }')
    before = contents()
    ran = highway(*words.split())
    assert ran.status == 2 and "would be overwritten" in ran.err
    assert contents() == before


def test_an_earlier_output_or_an_empty_file_is_replaced(highway):
    Path("a.toml").touch()
    for _ in range(2):
        assert highway("replay", "g", "--save-scenario", "a.toml", "--save-record", "b.json").status == 0
        assert highway("schema", "--out", "c.json").status == 0
    assert isinstance(th.load("a.toml"), th.Scenario)
