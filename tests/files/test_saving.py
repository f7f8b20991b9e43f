import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tokyo_highway as th
from tokyo_highway.files.finding import examples


@pytest.mark.parametrize("suffix", ["toml", "json"])
@pytest.mark.parametrize("name", examples())
def test_every_example_survives_a_save(tmp_path, name, suffix):
    th.load(name).save(tmp_path / f"copy.{suffix}")
    assert th.load(tmp_path / f"copy.{suffix}") == th.load(name)


IDS = st.text(st.characters(categories=["L", "P", "S"]), min_size=1, max_size=9)


@given(st.text(max_size=30), IDS, st.floats(-100, 100))
def test_any_text_and_number_survive_a_save(tmp_path, title, name, x):
    scenario = th.Scenario(
        [{"car": name, "at": [x, "2 * k"]}],
        title=title,
        params={"k": x},
        pieces={"car.length": "k / 100 + 20"},
        eliminations=False,
        tolerance={"placement": 1},
        expect={"pieces": {name: "standing"}},
    )
    scenario.save(tmp_path / "s.toml")
    assert th.load(tmp_path / "s.toml") == scenario


def test_a_saved_file_states_its_format_and_has_a_step_on_each_line(tmp_path):
    th.Scenario([{"car": "c", "at": [1, 2.5]}], pieces={"car": {"width": 9}}).save(tmp_path / "s.toml")
    text = 'format = 1\nsteps = [\n  { car = "c", at = [1, 2.5] },\n]\n\n[pieces]\ncar.width = 9\n'
    assert (tmp_path / "s.toml").read_text() == text


def test_a_failed_save_loses_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "s.toml").write_text("mine")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(th.InputError, match="no space left"):
        th.PieceSet().save(tmp_path / "s.toml")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("s.toml", "mine")]


def test_a_path_that_cannot_be_written(tmp_path):
    for path, message in ((tmp_path, "is a folder"), (tmp_path / "no/s.toml", "there is no folder")):
        with pytest.raises(th.InputError, match=message):
            th.PieceSet().save(path)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("format-1").iterdir()), ids=lambda path: path.name
)
def test_files_of_format_1_open_whole(path, tmp_path):
    """These files are never edited. Each value must come back from a save, a study's bots as a list."""
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    th.load(tmp_path / path.name).save(tmp_path / path.name)
    stored = re.sub(r"red = (.*)\nblue = (.*)", r"bots = [\1, \2]", path.read_text("utf-8"))
    assert (tmp_path / path.name).read_text("utf-8") == stored
