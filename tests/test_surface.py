"""The public surface must work for ever. A name or an argument may be added here, and never taken away."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tokyo_highway as th
from tokyo_highway.files import piece_keys, piece_sets

ROOT = Path(__file__).parents[1]

NAMES = """examples new schema suite SuiteResult
Game IllegalMove InputError PieceSet Record ReplayResult RunResult Scenario SimulationError Step
units load replay run MarginResult OddsResult margin odds
ExportResult Study SweepResult TuneResult export sweep tune SelfplayResult selfplay
Calibration CalibrationResult calibrate ReviewResult review
Comparison CompareResult compare FixResult fix TraceResult trace"""
ARGUMENTS = {
    "load": "path",
    "run": "scenario * pieces set skipping progress",
    "replay": "record * pieces set follow until fit progress",
    "review": "record * seed positions unsteadiness follow until fit jobs executor pieces set progress",
    "margin": "scenario * toward engine trials tolerance seed jobs executor pieces set until progress",
    "odds": "scenario * trials seed engine tolerance error_costs jobs executor pieces set until progress",
    "tune": "study * seed jobs executor cache pieces set progress",
    "sweep": "study * vary keys points seed jobs executor cache pieces set progress",
    "selfplay": """* red blue bots games seed rules unsteadiness tolerance room tension engine versus out jobs
        executor pieces set progress""",
    "export": "folder * pieces set clearance kerf stock laser_kerf units rules",
    "compare": "comparison * games minutes engine seed jobs executor cache pieces set progress",
    "Comparison": "designs * scenarios selfplay figures trials tolerance title pieces params source",
    "fix": "scenario * margin pieces set progress",
    "trace": "marks * pieces set",
    "units": "unit",
    "examples": "",
    "new": "name * example",
    "schema": "path",
    "suite": "files options * job jobs pieces set progress",
    "Study": """scenarios * vary games minimize maximize require target selfplay tolerance trials
        evaluations title pieces params source""",
    "calibrate": "calibration * pieces set progress",
    "Calibration": "seen * fit title pieces params source",
    "Record": "turns * title rules setup pieces params expect source",
    "Game": "* rules pieces title setup unsteadiness seed",
    "Scenario": "steps * title pieces params eliminations expect tolerance source",
    "PieceSet": "pieces * params title source",
}


def test_names():
    assert sorted(th.__all__) == sorted(NAMES.split())
    assert all(getattr(th, name).__name__ == name for name in th.__all__)
    with pytest.raises(AttributeError):
        _ = th.Senario


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arguments(name):
    parameters = inspect.signature(getattr(th, name)).parameters.values()
    positional, _, keywords = ARGUMENTS[name].partition("*")
    assert [p.name for p in parameters if p.kind != p.KEYWORD_ONLY] == positional.split()
    assert [p.name for p in parameters if p.kind == p.KEYWORD_ONLY] == keywords.split()


@pytest.mark.parametrize("module", [th, piece_keys, piece_sets])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_in_the_docs_runs(page, tmp_path):
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
