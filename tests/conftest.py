import compileall
import importlib
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from tokyo_highway.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Make the many processes that the tests start quick to load, and keep each of them to one core."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "sim", quiet=2)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        importlib.import_module("tokyo_highway.play.run")  # compiles the physics once, for all of them


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that the other workers have the rest to do meanwhile."""
    items.sort(key=lambda item: item.get_closest_marker("long") is None)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("there is no `chromium` on PATH; .ci/run installs Debian's")
    with sync_playwright() as playwright:
        software = ["--enable-unsafe-swiftshader", "--webgl-antialiasing-mode=none"]
        yield playwright.chromium.launch(executable_path=chromium, args=software)


@pytest.fixture
def highway(capsys, tmp_path, monkeypatch):
    """The command, run in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))

    def call(*words):
        status = main([str(word) for word in words])
        return Ran(status, *capsys.readouterr())

    return call
