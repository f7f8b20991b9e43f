"""Every long job reports from inside its loops, and ends when its `progress` callback raises."""

import pytest

import tokyo_highway as th

SHAKEN = th.Scenario([{"pillar": "p", "size": "short", "at": [0, 0]}, {"shake": 0.05, "seconds": 20}])
STUDY = th.Study([SHAKEN], vary={"pillar.diameter": {"choices": [10, 12, 14]}}, minimize="wood")
JOBS = {
    "run": lambda **options: th.run(SHAKEN, **options),
    "replay": lambda **options: th.replay("full-box-draw", **options),
    "margin": lambda **options: th.margin(SHAKEN, **options),
    "odds": lambda **options: th.odds(SHAKEN, **options),
    "tune": lambda **options: th.tune(STUDY, **options),
    "sweep": lambda **options: th.sweep(STUDY, **options),
    "selfplay": lambda **options: th.selfplay(games=50, **options),
}


class Enough(Exception):
    pass


@pytest.mark.parametrize("job", JOBS)
def test_the_callers_exception_ends_the_job(job, monkeypatch):
    monkeypatch.setattr("tokyo_highway.progress.INTERVAL", 0.0)
    heard = []

    def progress(done, total):
        heard.append((done, total))
        if len(heard) == 5:
            raise Enough

    with pytest.raises(Enough):
        JOBS[job](progress=progress)
    assert len(heard) == 5 and all(0 <= done < total for done, total in heard)
    assert th.run("counterweight").verdict == "stands"  # and the cancelled job has left nothing behind


def test_a_long_step_is_heard_from_before_it_ends(monkeypatch):
    monkeypatch.setattr("tokyo_highway.progress.INTERVAL", 0.0)
    heard = []
    th.run(
        th.Scenario([SHAKEN.steps[0], {"shake": 0.05, "seconds": 0.2}]), progress=lambda *n: heard.append(n)
    )
    assert heard.count((1, 2)) > 10 and heard[-1] == (2, 2)
