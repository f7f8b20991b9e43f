"""The web app's session, without a server."""

import math
import random
import threading
import time

import pytest

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, car, game, pillar, ram, random_step, road
from tokyo_highway.model.results.pieces import piece_results
from tokyo_highway.progress import beat
from tokyo_highway.webapp import commands
from tokyo_highway.webapp.autosave import Autosave
from tokyo_highway.webapp.cancelling import Cancelled, Job
from tokyo_highway.webapp.game_session import GameSession
from tokyo_highway.webapp.ghosts import Ghost
from tokyo_highway.webapp.page_state import dialog_choices, page_state
from tokyo_highway.webapp.timeline import open_document


def do(session, name, /, **more):
    with session.lock:
        commands.run_command(session, {"do": name, **more})
    while True:
        with session.lock:
            if not session.job:
                return page_state(session)
        time.sleep(0.01)


def pieces(session):
    return piece_results(session.timeline.now.position)


@pytest.mark.parametrize(
    "name", ["counterweight-removed", "two-hands", "tilted-table", "rebuild", "clumsy-hands"]
)
def test_an_opened_file_is_what_the_commands_make_of_it(session, name):
    do(session, "open", source="example", name=name)
    job = th.run if isinstance(th.load(name), th.Scenario) else th.replay
    assert pieces(session) == job(name).pieces == job(session.timeline.now.document()).pieces
    assert not session.autosave.bound  # an example is never overwritten
    for at in range(len(session.timeline.snapshots)):
        assert do(session, "jump", to=at)["at"] == at


def test_going_on_from_an_earlier_step_can_be_undone(session):
    session.start(open_document(game([WEST], [EAST]).record()))
    do(session, "jump", to=2)
    do(session, "play", step=road("other", "short A7", "short B7"))
    assert "east" not in pieces(session) and len(th.load(session.autosave.path).turns) == 2
    do(session, "undo")
    do(session, "undo")
    assert pieces(session) == game([WEST], [EAST]).pieces
    do(session, "redo")
    assert "other" in do(session, "redo")["supports"]
    with pytest.raises(th.InputError, match="nothing to redo"):
        do(session, "redo")


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_done_the_kept_file_gives_the_same_table(session, seed):
    rng = random.Random(seed)
    do(session, "seat", seats={"unsteadiness": seed / 2})
    for _ in range(14):
        name = rng.choice(["play"] * 4 + ["end-turn"] * 3 + ["undo", "redo"])
        before = session.timeline
        try:
            do(session, name, **({"step": random_step(rng, before.now.game)} if name == "play" else {}))
        except (th.IllegalMove, th.InputError):
            assert session.timeline is before
    now, last, seats = session.timeline.now, session.timeline.snapshots[-1], session.seats
    session.resume(session.autosave.path)
    assert (session.timeline.now.state, session.timeline.snapshots[-1].state, session.seats) == (
        now.state,
        last.state,
        seats,
    )


def test_a_new_table_leaves_the_old_one_under_open(session):
    do(session, "play", step=WEST)
    old = session.autosave.path
    for _ in range(3):
        assert do(session, "new", mode="sandbox")["status"] == "The board is empty."
    assert [one["name"] for one in dialog_choices(session)["kept"]] == [
        old.name
    ]  # the empty ones are not kept
    do(session, "open", source="kept", name=old.name)
    assert pieces(session) == game(WEST).pieces


def test_steps_that_are_left_behind_stay_under_open(session):
    do(session, "play", step=WEST)
    do(session, "play", step=car("red-2", "west"))
    do(session, "jump", to=0)
    do(session, "play", step=EAST)
    (left,) = dialog_choices(session)["kept"]
    do(session, "open", source="kept", name=left["name"])
    assert pieces(session) == game(WEST, car("red-2", "west")).pieces


@pytest.mark.parametrize("fork", [("jump", {"to": 0}), ("resize", {"set": {"road.width": 20}})])
def test_undoing_past_a_fork_keeps_what_was_built_after_it(session, fork):
    do(session, "new", mode="sandbox")
    do(session, "play", step=WEST)
    do(session, fork[0], **fork[1])
    do(session, "play", step=EAST)
    for _ in range(2):
        do(session, "undo")
    assert any(EAST["road"] in path.read_text() for path in session.autosave.saved_sessions.listed())


def test_idle_tables_and_saves_push_nothing_off_the_shelf(session, tmp_path, monkeypatch):
    monkeypatch.setattr("tokyo_highway.webapp.saved_sessions.MOST_KEPT", 2)
    do(session, "play", step=WEST)
    saved_sessions, path = session.autosave.saved_sessions, tmp_path / "mine.toml"
    path.write_text('# mine\nsteps = [{ pillar = "p", size = "tall", on = "A1" }]')
    for _ in range(3):
        session.autosave = Autosave(saved_sessions, path, path)
        do(session, "open", source="file", name="mine.toml")
    for n in range(2, 6):
        do(session, "play", step=pillar(f"p{n}", "tall", f"A{n}"))
        do(session, "save")
    texts = [kept.read_text() for kept in saved_sessions.listed()]
    assert sum("west" in text for text in texts) == sum(text.startswith("# mine") for text in texts) == 1
    for _ in range(5):
        do(session, "undo")
    with pytest.raises(th.InputError, match="nothing to save"):
        do(session, "save")


def test_the_table_helps_with_a_road_that_cannot_work(session):
    do(session, "play", step=pillar("a", "short", "A1"))
    assert "press Undo" in do(session, "play", step=pillar("b", "short", "A8"))["status"]
    for x, label in ((-190, "long road"), (-110, "short road")):  # the starter road begins at x = -75
        do(session, "jump", to=0)
        do(session, "play", step=pillar("a", "short", [-150, 60]))
        view = do(session, "play", step=pillar("b", "short", [x, 60]))
        assert view["tools"][view["suggested"]]["label"] == label
    assert "slips from about 22°" in Ghost(GameSession(game().history), STEEP).to_dict()["text"]  # atan 0.4


def test_a_record_with_an_illegal_move_opens_up_to_it(session):
    found = open_document(th.Record([{"steps": [WEST]}, {"steps": [road("r", "tall A1", "tall B2")]}]))
    assert not found.whole and "pillar-footing" in found.notice and found.timeline.now.state.turn == 2


def test_a_changed_dimension_rebuilds_and_can_be_undone(session):
    do(session, "new", mode="sandbox")
    do(session, "play", step=road("r", "tall -60 0", "tall 60 0"))
    assert do(session, "resize", set={"road.long": "100"})["status"].startswith("It collapses")
    assert dict(th.load(session.autosave.path).pieces) == {"road.long": 100}
    with pytest.raises(th.InputError, match="needs r, which has fallen"):
        do(session, "play", step=car("c", "r"))
    assert do(session, "undo")["margin"]["tilt"] == th.margin(session.timeline.now.document()).tilt


def test_undo_takes_back_the_bots_turn_with_the_persons_last_step(session):
    do(session, "new", mode="game", seats={"blue": "random"})
    do(session, "play", step=WEST)
    assert do(session, "end-turn")["turn"] == 3
    after = pieces(session)
    assert (do(session, "undo")["turn"], do(session, "redo")["turn"], pieces(session)) == (1, 3, after)
    assert do(session, "jump", to=2)["botWaits"]
    with pytest.raises(th.IllegalMove, match="out-of-turn"):
        do(session, "play", step=EAST)
    assert do(session, "wake-bot")["turn"] == 3
    kept = th.load(session.autosave.path)
    assert "random bot" in kept.title and th.replay(kept).pieces == pieces(session)


def test_what_stood_at_the_real_table_is_held_up(session):
    assert do(session, "play", step=STEEP)["canOverrule"]
    assert do(session, "overrule")["canEnd"]
    record = session.timeline.now.document()
    assert th.replay(record, follow=True).pieces["steep"].state == "standing" and th.replay(record).differs
    assert not do(session, "play", step={"knocked": ["steep"]})["canOverrule"]


@pytest.mark.parametrize(
    ("step", "rule", "strikes"),
    [
        (ram("p", "red-1", "red-start"), None, ["red-1"]),
        (pillar("p", "short", "red-start"), "pillar-footing", ["red-1"]),
        (road("r", "short 0 0", "short 0 120"), "road-touches-road", ["red-1"]),  # level with its top
        (road("r", "short -100 0", "short 100 0"), "unused-pillar", []),  # it reaches neither
        (car("red-1", "west"), "not-your-car", []),
        (car("blue-1", "west"), "car-level", []),
        (road("west", "medium A8", "medium B8"), "not-in-hand", []),  # the id is in use
        (EAST, None, []),
    ],
)
def test_the_ghost_names_the_rule_and_the_struck_car(step, rule, strikes):
    ghost = Ghost(GameSession(game([WEST]).history), step).to_dict()
    assert (ghost["rule"], ghost["strikes"]) == (rule, strikes)


@pytest.mark.parametrize("seed", range(4))
def test_where_nothing_moves_the_ghost_and_the_referee_agree(seed):
    rng, played, compared = random.Random(seed), game([WEST]), 0
    for _ in range(25):
        step = random_step(rng, played)
        ghost, trial = Ghost(GameSession(played.history), step).to_dict(), played.copy()
        if ghost["kind"] == "refused" and not ghost["rule"]:
            continue
        try:
            events = trial.play(step)
        except th.IllegalMove as refusal:
            assert ghost["rule"] == refusal.rule
            compared += 1
        else:
            if ghost["pieces"] and not any(event.kind in ("fell", "slid") for event in events):
                assert ghost["rule"] is None
                assert ghost["strikes"] == [e.piece for e in events if e.piece != step.get("car")]
                played, compared = trial, compared + 1
                if played.history.state.road and played.result == "unfinished":
                    played.end_turn()
    assert compared >= 10


def down(x, y):
    return {"start": [x, y, 500], "way": [0, 0, -1]}


@pytest.mark.parametrize(
    ("aim", "step"),
    [
        ({"ray": down(-103, 57)}, {"on": "A2"}),
        ({"ray": down(-103.04, 57), "fine": True}, {"at": [-103.0, 57.0]}),
        ({"ray": down(10.4, -20.6)}, {"at": [10, -21]}),
        ({"ray": down(300, 0)}, None),
        ({"ray": down(-138, 30), "over": "west", "point": [-138, 30, 40]}, {"on": "west", "along": -30}),
        (
            {
                "tool": "road",
                "chosen": ["west-a", "west-b"],
                "anchor": down(-140, -60),
                "ray": down(-120, -72),
            },
            {"on": ["west-a", "west-b"], "along": 12},
        ),
    ],
)
def test_what_a_pointer_means(aim, step):
    aim = {"tool": "pillar", "which": "short", **aim}
    found = commands.ghost(GameSession(game([WEST]).history), {"aim": aim})["step"]
    assert found == (step and {aim["tool"]: f"{aim['tool'][0]}1", "size": "short", **step})


@pytest.mark.parametrize(
    "accident",
    [
        {"shake": 0.6},
        {"push": "west", "speed": [0, 900, 0]},
        road("r", "short -140 120", "tall -45 120"),  # as it falls, it pushes its pillar away
    ],
)
def test_any_accident_of_the_simulation_can_be_put_back(session, accident):
    session.start(open_document(game([WEST, car("red-2", "west")]).record()))
    before = pieces(session)
    assert do(session, "play", step=accident)["canOverrule"]
    assert not do(session, "overrule")["canOverrule"]
    after = pieces(session)
    assert {name: after[name].position for name in before} == {n: p.position for n, p in before.items()}
    assert {after[name].state for name in after if name != "blue-2"} == {"standing"}
    followed = th.replay(session.timeline.now.document(), follow=True).pieces
    assert {name: p.state for name, p in followed.items()} == {name: p.state for name, p in after.items()}


@pytest.mark.parametrize(
    ("upset", "verdict"),
    [
        ({"push": "c", "speed": [0, -340, 0]}, "Something slides"),
        ({"push": "west", "speed": [900, 0, 0]}, "It collapses"),
    ],
)
def test_the_margin_is_that_of_what_now_stands(session, upset, verdict):
    do(session, "new", mode="sandbox")
    do(session, "play", step={"pillar": "alone", "size": "tall", "at": [120, 110]})
    do(session, "play", step=road("west", "short -100 -60", "short -100 60"))
    do(session, "play", step=car("c", "west"))
    view = do(session, "play", step=upset)
    assert view["status"].startswith(verdict) and "Margin of what now stands" in view["status"]
    assert view["margin"]["tilt"] == pytest.approx(math.degrees(math.atan(12 / 60)), abs=0.05)


def test_an_undone_step_does_not_stand_in_the_way_of_a_dimension(session):
    do(session, "new", mode="sandbox")
    do(session, "play", step=pillar("p", "tall", "B8"))
    do(session, "undo")
    assert "B8" not in do(session, "resize", set={"board.holes": 6})["props"]["board"]["holes"]


def test_a_job_that_is_running_can_be_cancelled(session):
    started = threading.Event()

    def simulate_for_ever():
        started.set()
        while True:
            beat()

    job = Job(session.worker, simulate_for_ever)
    started.wait()
    job.cancel()
    assert isinstance(job.future.exception(timeout=20), Cancelled)
