"""A table with a server, and one without."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.table.served import Served
from tokyo_highway.table.keeper import Keeper
from tokyo_highway.table.shelf import Shelf
from tokyo_highway.table.tabletop import Table


@pytest.fixture
def serve(tmp_path):
    """Starts a server. A traceback in its terminal fails the test."""
    started = []

    def start(*words):
        started.append(Served(tmp_path, *words))
        return started[-1]

    yield start
    assert not any("Traceback" in server.kill() for server in started if not server.process.stderr.closed)


@pytest.fixture
def table(tmp_path):
    with ThreadPoolExecutor(1) as aide:
        made = Table(Keeper(Shelf(tmp_path / "kept", tmp_path)), aide, seed=1)
        made.settle()
        yield made
