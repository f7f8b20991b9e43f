"""Results as rows and as CSV."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tokyo_highway as th
from tokyo_highway.files import csv_files

TOWER = [{"pillar": "foot", "size": 30, "at": [0, 0]}, {"pillar": "top", "size": 20, "on": "foot"}]


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_pieces_are_the_default_table_of_a_run():
    rows = th.run(th.Scenario(TOWER)).rows()
    assert [(row["piece"], row["height_mm"]) for row in rows] == [("foot", 30), ("top", 20)]
    assert [row["z_mm"] for row in rows] == pytest.approx([15, 40], abs=0.01)


def test_poses_follow_free_fall():
    result = th.run(th.Scenario([{"block": "b", "size": [20, 20, 10], "at": [0, 0], "drop": 40}]))
    falling = [row for row in result.rows("poses") if row["z_mm"] > 10]
    assert len(falling) > 15
    for row in falling:
        assert row["z_mm"] == pytest.approx(45 - 9810 * row["time_s"] ** 2 / 2, abs=0.02)


def test_an_empty_table_has_its_heading():
    result = th.run(th.Scenario(TOWER))
    assert (result.rows("events"), result.csv(table="events")) == (
        [],
        "time_s,turn,step,kind,piece,by,reason\n",
    )


@pytest.mark.parametrize("name", ["event", "", 3, ["pieces"]])
def test_a_wrong_table_lists_the_valid_ones(name):
    with pytest.raises(th.InputError, match=r"no table.*pieces, events, poses"):
        th.run(th.Scenario(TOWER)).rows(name)


@given(st.lists(st.text(st.sampled_from("=+-@ \t\r\n,;\"'1aé"), min_size=1), min_size=1))
def test_text_stays_text(texts):
    data = csv_files.csv_bytes([[*texts, -1.5, True, None]])
    (cells,) = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert cells[len(texts) :] == ["-1.5", "1", ""]
    assert data.startswith(b"\xef\xbb\xbf") == ("é" in "".join(texts))
    for text, cell in zip(texts, cells, strict=False):
        dangerous = text.lstrip()[:1] in tuple("=+-@") or text[0] in "\t\r\n"
        assert cell.replace("'", "") == text.replace("'", "") and (cell[0] == "'" or not dangerous)
        assert cell == text or set(text) & set("=+-@\t\r\n")
    for separator in ";\t":  # as spreadsheets split the file where the comma marks decimals
        for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_text_with_a_separator_is_quoted():
    line = csv_files.csv_text([["a;b", "a;=1+1;", "red-1", -2.5, None]])
    assert line == '"a;b","a;\'=1+1;",red-1,-2.5,\n'


def test_a_failure_while_writing_leaves_the_old_file(tmp_path):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        csv_files.write_csv(tmp_path / "a.csv", rows())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "old"}


def test_the_command_saves_a_table_and_no_input_is_overwritten(highway):
    th.Scenario([{**TOWER[0], "pillar": "=1+1"}]).save("s.toml")
    before = Path("s.toml").read_bytes()
    assert highway("run", "s", "--csv", "a.csv", "--rows", "poses", "--json").json["verdict"] == "stands"
    assert {row["piece"] for row in read("a.csv")} == {"'=1+1"}
    for words, message in {
        "--csv s.toml": "an input too",
        "--rows poses": "Add --csv",
        "--csv b.csv --rows pose": "pieces, events, poses",
        "--csv no/b.csv": "no folder",
    }.items():
        ran = highway("run", "s", *words.split())
        assert (ran.status, ran.out) == (2, "") and message in ran.err
    with pytest.raises(th.InputError, match="would be overwritten"):
        th.run("s").csv("s.toml")
    assert Path("s.toml").read_bytes() == before and not Path("b.csv").exists()
