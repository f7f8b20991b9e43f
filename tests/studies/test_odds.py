import json
import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from scipy.stats import binomtest, norm

import tokyo_highway as th
from benchmarks.inputs.highways import highway as random_highway
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.parallel import map_jobs
from tokyo_highway.studies.intervals import interval
from tokyo_highway.studies.stability.trials import Trials

STREET = {"road": "r", "size": "long", "on": ["short A3", "short A6"]}
LEDGE = {"block": "ledge", "size": [40, 200, 30], "at": [0, 0], "fixed": True}

# The block's centre is 3 mm inside the edge, and only its own error counts, since it is seated on the ledge.
PERCHED = th.Scenario(
    [LEDGE, {"block": "b", "size": [20, 10, 5], "on": "ledge", "along": 17}], tolerance={"placement": 4}
)


def test_the_share_is_the_normal_curves():
    found = th.odds(PERCHED, trials=300)
    assert found.interval[0] < norm.cdf(3 / 4) < found.interval[1]
    assert [(f.step, f.piece, f.count) for f in found.failures] == [(2, "b", round(300 * (1 - found.stands)))]
    assert found.in_engine < 10  # only those within a hair of the limit


def test_screening_changes_no_verdict():
    screened, simulated = (
        th.odds(PERCHED, trials=40, seed=5, engine=engine) for engine in ("auto", "pybullet")
    )
    assert (screened.stands, screened.failures) == (simulated.stands, simulated.failures)
    assert simulated.in_engine == 40


def test_uneven_grip_on_a_tilted_table():
    """The car holds while its grip times the road's is above tan(tilt) / 0.3, which is 1 here."""
    steps = [LEDGE, {"car": "c", "on": "ledge", "along": 10}, {"tilt": math.degrees(math.atan(0.3))}]
    found = th.odds(th.Scenario(steps, eliminations=False, tolerance={"grip": 0.2}), trials=24)
    assert found.interval[0] < 0.5 < found.interval[1]


def test_a_car_counts_only_if_the_exact_build_keeps_it():
    steps = [STREET, {"car": "c", "on": "r"}, {"pillar": "p", "size": "short", "on": "r", "along": 14.4}]
    near = th.odds(th.Scenario(steps, tolerance={"rotate": 0}), trials=100)
    assert near.interval[0] < norm.cdf(0.3 / math.hypot(0.5, 0.5)) < near.interval[1]
    assert [(f.piece, f.how) for f in near.failures] == [("c", "eliminated")]
    assert th.odds("strike-from-above", trials=10).stands == 1


def test_no_tolerance_means_the_exact_build():
    steady = dict.fromkeys(("placement", "rotate", "height", "grip"), 0)
    for name, share in (("counterweight", 1), ("two-hands", 1), ("cantilever", 0), ("ramp-slips", 0)):
        scenario = th.load(name)
        assert (
            th.odds(th.Scenario(scenario.steps, params=scenario.params, tolerance=steady), trials=2).stands
            == share
        )


def test_the_failing_trial_fails_when_it_is_run(tmp_path):
    th.odds(PERCHED, trials=20).failing().save(tmp_path / "f.toml")
    assert th.run(tmp_path / "f.toml").pieces["b"].state == "fallen"
    assert th.odds("counterweight", trials=3).failing() is None


@pytest.mark.parametrize(("stood", "trials"), [(0, 10), (7, 10), (200, 200)])
def test_the_interval(stood, trials):
    assert interval(stood, trials) == pytest.approx(binomtest(stood, trials).proportion_ci(), abs=1e-5)


def test_a_seed_gives_the_same_answer_on_any_executor():
    alone = th.odds(PERCHED, trials=30, seed=7)
    with ThreadPoolExecutor(3) as threads:
        assert th.odds(PERCHED, trials=30, seed=7, executor=threads) == alone
    assert th.odds(PERCHED, trials=30, seed=7, jobs=2) == alone
    assert th.odds(PERCHED, trials=30, seed=8).failures != alone.failures


def test_a_trial_that_crashes_is_counted_and_does_not_stand(monkeypatch):
    call = Trials.__call__
    monkeypatch.setattr(Trials, "__call__", lambda self, n: 1 / 0 if n in (2, 4) else call(self, n))
    found = th.odds("counterweight", trials=5)
    assert (found.trials, found.crashed, found.stands) == (5, 2, 0.6)
    assert found.crash.startswith("trial 2: ") and "2 crashed" in str(found)


def test_a_job_that_kills_its_process_is_the_only_one_lost():
    codes = ["pass"] * 3 + ["import os; os._exit(1)"] + ["pass"] * 12
    answers = dict(map_jobs(exec, codes, jobs=2))
    assert sorted(answers) == list(range(16))
    assert [n for n, answer in answers.items() if isinstance(answer, Exception)] == [3]


def test_a_dask_cluster_with_a_worker_killed_midway(highway):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        killed = []

        def progress(done, total):
            if done == 10 and not killed:
                killed.append(psutil.Process(victim).kill())

        found = th.odds(PERCHED, trials=120, executor=client.get_executor(pure=False), progress=progress)
        assert killed and found == th.odds(PERCHED, trials=120)
        ran = highway(
            "odds", "counterweight", "--trials", 6, "--scheduler", cluster.scheduler_address, "--json"
        )
        assert (ran.status, ran.json["trials"], ran.json["crashed"]) == (0, 6, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a terminal's signal")
def test_ctrl_c_leaves_the_result_so_far_and_no_process():
    words = ["odds", "counterweight", "--trials", "1000000", "--jobs", "2", "--json"]
    command = subprocess.Popen(
        [sys.executable, "-m", "tokyo_highway", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        while b"Trials: 0 " in (line := command.stderr.readline()):  # on a busy machine, workers start late
            pass
        assert b"Trials: " in line
        children = psutil.Process(command.pid).children()
        os.killpg(command.pid, signal.SIGINT)
        out, err = command.communicate(timeout=60)
    finally:
        command.kill()
    found = json.loads(out)
    assert (command.returncode, found["interrupted"], b"Traceback" in err) == (130, True, False)
    assert 0 < found["trials"] < 1_000_000
    for _ in range(100):
        alive = [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
        time.sleep(0.1 * bool(alive))
    assert len(children) >= 2 and not alive


def test_the_command(highway, tmp_path):
    PERCHED.save(tmp_path / "p.toml")
    ran = highway(
        "odds", "p.toml", "--trials", 20, "--jobs", 1, "--json", "--save-failure", "f.toml", "--plot", "o.png"
    )
    assert (ran.status, ran.json["trials"], len(ran.json["interval"])) == (0, 20, 2)
    assert highway("run", "f.toml", "--json").json["verdict"] == "collapses"
    for bad in (("--trials", 0), ("--trials", 10**7), ("--seed", -1), ("--save-failure", "p.toml")):
        assert highway("odds", "p.toml", *bad).status == 2


def test_a_road_that_rocks_over_its_uneven_pillar_is_not_passed():
    """Level, it would balance. But it starts on the inner rim, and overshoots the outer one."""
    scenario = th.Scenario(random_highway(96))
    trials = [
        Trials(resolve_scenario(scenario, scenario.settings), True, frozenset(), 96, screened)
        for screened in (True, False)
    ]
    assert trials[0](1).failure == trials[1](1).failure is not None


def test_ctrl_c_before_the_first_trial_claims_no_figure(highway, monkeypatch):
    def interrupt(self, number):
        raise KeyboardInterrupt

    monkeypatch.setattr(Trials, "__call__", interrupt)
    ran = highway("odds", "counterweight", "--jobs", 1, "--json")
    assert (ran.status, ran.json["trials"], ran.json["stands"], ran.json["interval"]) == (130, 0, None, None)
    found = th.odds(PERCHED)
    assert "%" not in str(found) and "interrupted" in str(found) and not found.plot().axes


def test_numpy_integers_are_as_good_as_plain_ones():
    found = th.odds(PERCHED, trials=np.int16(3), seed=np.uint64(7), jobs=np.int8(1))
    assert json.dumps(found.to_dict()) == json.dumps(th.odds(PERCHED, trials=3, seed=7).to_dict())
