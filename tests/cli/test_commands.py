import subprocess
import sys
from pathlib import Path

import pytest

from tokyo_highway.physics import rest

STANDS = 'steps = [{ pillar = "p", size = "tall", at = [0, 0] }]\n'


def test_a_collapse_is_a_result_and_reads_as_a_story(highway):
    status, out, _ = highway("run", "bumped-table")
    assert status == 0
    assert "Verdict: collapses" in out
    assert "First to move: high-a and high-b fell in step 3, and took high along." in out


def test_json_is_one_document(highway):
    found = highway("run", "--json", "strike-from-above").json
    assert {"verdict", "pieces", "events", "simulated"} <= set(found)
    (event,) = found["events"]
    assert event == {
        **event,
        "step": 5,
        "kind": "eliminated",
        "piece": "blue-1",
        "by": "strike",
        "reason": "touched",
    }


def test_an_unmet_expectation_exits_with_1(highway):
    ran = highway("run", "cantilever", "--set", "params.out = 40")
    assert ran.status == 1
    assert "NOT as expected: the verdict is stands, not collapses" in ran.out


def test_pieces_then_set(highway):
    Path("s.toml").write_text(STANDS + "[pieces]\npillar.tall = 50\npillar.diameter = 20\n")
    assert highway("run", "s", "--pieces", "thin-dowels", "--json").json["pieces"]["p"]["size"] == [8, 8, 50]
    ran = highway("run", "s.toml", "--set", "pillar.diameter=9", "--pieces", "thin-dowels", "--json")
    assert ran.json["pieces"]["p"]["size"] == [9, 9, 50]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run citty", "Did you mean 'city'?"),
        ("rnu city", "Did you mean 'run'?"),
        ("run city --jsno", "Did you mean '--json'?"),
        ("run", "required: FILE"),
        ("run city --set pillar.diameter", "KEY=VALUE"),
        ("run city --set piller.tall=3", "--set: unknown key 'piller.tall'. Did you mean 'pillar.tall'?"),
        ("run cantilever --set out=3", "Did you mean 'params.out'?"),
        ("run city --set pillar.tall=0", "--set: pillar.tall: "),
        ("run city --pieces cantilever", "no [pieces] table"),
        ("run thin-dowels", "nothing to do"),
        ("run .", "nothing to do"),
        ("run city --jobs 0", "whole number"),
        ("new x --from nope", "no example"),
        ("new no/x", "no folder"),
    ],
)
def test_bad_input_exits_with_2(highway, words, message):
    status, out, err = highway(*words.split())
    assert (status, out) == (2, "")
    assert message in err
    assert message in highway(*words.split(), "--json").json["error"]


def test_no_verdict_exits_with_3(highway, monkeypatch):
    monkeypatch.setattr(rest, "LONGEST", 0.1)
    ran = highway("run", "sliding-car", "--json")
    assert (ran.status, ran.json["verdict"]) == (3, None)
    assert "never came to rest" in ran.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_a_suite_that_a_bad_file_does_not_stop(highway, jobs):
    Path("suite").mkdir()
    Path("suite/a.toml").write_text("steps = [")
    Path("suite/b.toml").write_text(STANDS + '[expect]\nverdict = "collapses"')
    Path("suite/c.toml").write_text(STANDS + '[expect]\nverdict = "stands"')
    Path("suite/d.toml").write_text("[pieces]\nroad.width = 9")
    ran = highway("run", "suite", "--jobs", jobs, "--json")
    assert [(Path(r["file"]).name, r["status"]) for r in ran.json["results"]] == [
        ("a.toml", 2),
        ("b.toml", 1),
        ("c.toml", 0),
    ]
    assert ran.status == 2
    assert "[3/3]" in ran.err
    ran = highway("run", "suite/b.toml", "suite/c.toml")
    assert ran.status == 1 and "2 scenarios: 1 ok, 1 failed" in ran.out


def test_list(highway):
    listed = highway("list", "--json").json["examples"]
    assert sum(example["kind"] == "scenario" for example in listed) >= 12
    assert all(example["title"] in highway("list").out for example in listed[:3])


def test_new_writes_a_file_that_runs_and_never_overwrites(highway):
    assert highway("new", "tower").status == 0
    assert highway("run", "tower.toml").status == 0
    Path("tower.toml").write_text("mine")
    assert highway("new", "tower", "--from", "city").status == 2
    assert Path("tower.toml").read_text() == "mine"


def test_users_text_stays_text(highway):
    Path("s.toml").write_text('title = "[red]x\\u001b[2J"\n' + STANDS)
    assert highway("run", "s.toml").out.startswith("[red]x?[2J\n")


def test_help_loads_no_engine():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tokyo_highway", "run", "--help"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "--pieces FILE" in done.stdout
    assert not any(heavy in done.stderr for heavy in ("pybullet", "numpy", "trimesh", "matplotlib"))
