"""The same input gives the same recording, and leaves nothing behind."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tokyo_highway as th
from tokyo_highway.model.actions import Push
from tokyo_highway.model.watcher import Watcher
from tokyo_highway.play.simulation import simulate


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)


def test_a_collapse_is_the_same_bit_for_bit_in_a_fresh_and_a_used_process():
    fresh = python(
        "import pickle, sys, tokyo_highway as th\n"
        "sys.stdout.buffer.write(pickle.dumps(th.run('chain-collapse')))"
    )
    th.run("bumped-table", pieces="thin-dowels")
    used = th.run("chain-collapse")
    assert len(used.recording.track("upper")) > 50
    assert pickle.loads(fresh.stdout) == used
    assert fresh.stderr == b""  # no banner from the engine


def test_a_step_is_a_function_of_its_position():
    position = th.run("counterweight").recording.end
    before = pickle.dumps(position)
    flick = Push("load", (100, 40, 0))
    first = simulate(position, flick, Watcher())[:2]
    assert pickle.dumps(position) == before
    assert first[0] != position
    assert simulate(pickle.loads(before), flick, Watcher())[:2] == first


def test_threads_do_not_share_a_world():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(th.run, ["cantilever"] * 3)) == [th.run("cantilever")] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
def test_memory_stays_flat_over_a_thousand_placements_and_removals():
    code = """
import resource, tokyo_highway as th
def peak(count):
    pair = [{"pillar": "p", "size": "short", "on": "r"}, {"remove": "p"}]
    th.run(th.Scenario([{"road": "r", "size": "long", "on": ["short A3", "short A6"]}, *pair * count]))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(peak(100), peak(1000))
"""
    few, many = map(float, python(code).stdout.split())
    assert many - few < 8  # MB; the recording itself is about 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
def test_memory_stays_flat_when_no_two_pieces_have_the_same_shape():
    code = """
import resource
from tokyo_highway.geometry.solids import solid_of
from tokyo_highway.model.box import Flaws, Shape
from tokyo_highway.model.space import ZERO, Pose
from tokyo_highway.physics.engine import Engine, Surface
def peak(numbers):
    for n in numbers:
        road = solid_of(Shape("road", (150, 16, 3), flaws=Flaws(bow=0.1 + n * 1e-6)))
        with Engine(lambda a, b: (0.5, 0.5)) as engine:
            engine.add("r", road, Pose(ZERO), 5, Surface(0.5, 0.2), "wood")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(peak(range(2_100)), peak(range(2_100, 4_600)))
"""
    few, many = map(float, python(code).stdout.split())
    assert many - few < 3  # MB
