"""Save and Download keep what the user wrote."""

import base64
import json

import pytest
import tomli

import tokyo_highway as th
from tests.games import EAST, STEEP, WEST, game, pillar
from tests.webapp.test_session import do, pieces
from tokyo_highway.files.finding import examples
from tokyo_highway.webapp import commands
from tokyo_highway.webapp.autosave import Autosave

SCENARIO = """# Two pillars
steps = [
  {pillar="a", size="Tall", on="A1"},  # left
  {pillar="b", size="tall", on="A3"},  # right
]

[pieces]
"pillar.tall" = 6e1  # measured

[expect]
verdict = "stands"  # seen on Monday
pieces = { a = "standing", b = "standing" }
"""
RECORD = """# Our game
[[turn]]  # red
steps = [
  { road = "west", size = "long", on = ["medium A1", "medium B1"], expect = { fell = [] } },
  { knocked = "west" },  # oops
]
expect = { fell = "west" }
open = true

[expect]
result = "blue"  # in the end
"""
THIRD = '  { pillar = "c", size = "tall", on = "A5" },\n'


@pytest.fixture
def start(session, tmp_path):
    """Open a file with this text as the user's own."""

    def open_(text, name="mine.toml"):
        path = tmp_path / name
        path.write_bytes(text.encode())
        session.autosave = Autosave(session.autosave.saved_sessions, path, path)
        do(session, "open", source="file", name=name)
        return path

    return open_


@pytest.mark.parametrize("name", ["two-hands", "rebuild", "clumsy-hands", "moved-road"])
def test_saving_an_unchanged_file_from_any_step_leaves_its_bytes(session, start, name):
    content = examples()[name].read_bytes()
    path = start(content.decode())
    do(session, "jump", to=1)
    assert "after the one that is shown" in do(session, "save")["notice"]
    assert path.read_bytes() == content == commands.download(session, "toml").encode()


def test_only_the_changes_are_written_even_after_a_restart(session, start):
    path = start(SCENARIO)
    do(session, "play", step=pillar("c", "tall", "A5"))
    do(session, "resize", set={"pillar.tall": "50", "road.width": "20"})
    kept, session.autosave = session.autosave.path, Autosave(session.autosave.saved_sessions, path, path)
    session.resume(kept)
    assert "expect" not in do(session, "save")["notice"]
    expected = SCENARIO.replace("# right\n", f"# right\n{THIRD}").replace("6e1", "50")
    assert path.read_text() == expected.replace("# measured\n", '# measured\n"road.width" = 20\n')


def test_an_expect_that_no_longer_holds_is_kept(session, start):
    path = start(SCENARIO)
    do(session, "play", step={"remove": "a"})
    assert "a is removed, not standing" in do(session, "save")["notice"]
    assert path.read_text().endswith(SCENARIO[SCENARIO.index("[expect]") :])


def test_an_expect_for_an_undone_piece_becomes_a_comment_until_the_piece_is_back(session, start):
    path = start(SCENARIO)
    do(session, "undo")
    notice = do(session, "save")["notice"]
    assert "names b" in notice and "the step that you undid" in notice
    assert 'expect.pieces.b = "standing"' in path.read_text() and "# right" in path.read_text()
    assert th.run(path).expected and list(th.run(path).pieces) == ["a"]
    do(session, "redo")
    do(session, "save")
    assert path.read_text() == SCENARIO


def test_json_stays_json_and_is_not_saved_without_its_expect(session, start):
    written = tomli.loads(SCENARIO)
    path = start(json.dumps(written), "mine.json")
    do(session, "play", step={"wait": 1})
    do(session, "save")
    saved = {**written, "steps": [*written["steps"], {"wait": 1}]}
    assert path.read_text() == json.dumps(saved)
    do(session, "undo")
    do(session, "undo")
    with pytest.raises(th.InputError, match="names b"):
        do(session, "save")
    assert path.read_text() == json.dumps(saved) and "expect.pieces.b" in commands.download(session, "toml")


def test_a_piece_set_keeps_its_comments_and_takes_steps(session, start):
    text = "# My wood\n[pieces.pillar]\ntall = 50 # sawn\n"
    path = start(text)
    do(session, "resize", set={"pillar.short": "15"})
    do(session, "save")
    assert path.read_text() == f"{text}short = 15\n"
    do(session, "play", step=pillar("c", "tall", "A5"))
    do(session, "save")
    assert path.read_text() == text.replace("wood\n", f"wood\nsteps = [\n{THIRD}]\n\n") + "short = 15\n"


def test_a_record_keeps_its_own_expects_when_the_game_goes_on(session, start):
    path = start(RECORD)
    do(session, "play", step=EAST)
    do(session, "play", step={"touched": "red-1"})
    assert "the result is unfinished, not blue" in do(session, "save")["notice"]
    assert set(RECORD.splitlines()) <= set(path.read_text().splitlines())
    assert th.replay(path).pieces == pieces(session)


def test_a_turns_expect_that_would_force_another_game_becomes_a_comment(session, start):
    path = start(RECORD)
    do(session, "undo")
    do(session, "end-turn")
    do(session, "play", step=STEEP)
    do(session, "overrule")
    assert "expect of turn 1" in do(session, "save")["notice"]
    assert '# Turn 1 had: expect = { fell = "west" }' in path.read_text()
    assert th.replay(path, follow=True).pieces == pieces(session)


def test_a_game_that_save_wrote_gets_its_result_when_it_ends(session, start, tmp_path):
    game(WEST).save(tmp_path / "first.toml")
    path = start((tmp_path / "first.toml").read_text())
    do(session, "end-turn")
    do(session, "play", step={"stuck": "both"})
    assert "no longer" not in do(session, "save")["notice"] and th.replay(path).expected


def test_an_upload_is_downloaded_whole_with_its_comments(session):
    do(session, "open", source="upload", name="up.toml", data=base64.b64encode(SCENARIO.encode()).decode())
    do(session, "play", step=pillar("c", "tall", "A5"))
    page = commands.download(session, "html")
    do(session, "jump", to=1)
    assert commands.download(session, "toml") == SCENARIO.replace("# right\n", f"# right\n{THIRD}")
    assert commands.download(session, "html") == page and "the 2 steps after" in session.notice


def test_a_step_on_a_hole_that_only_an_override_makes(serve, tmp_path):
    (tmp_path / "wide.toml").write_text('# wide\nsteps = [{ pillar = "p", size = "tall", on = "A9" }]\n')
    server = serve("wide.toml", "--set", "board.holes=12")
    assert server.state["supports"] == ["p"]
    assert not server.do("open", source="file", name="wide.toml")[1]["saved"]
    assert server.do("save")[0] == 200 and th.run(tmp_path / "wide.toml").verdict == "stands"


def test_an_upload_that_is_not_unicode_says_how_it_was_read(session):
    content = 'title = "高速"\nsteps = [{ pillar = "p", size = "tall", on = "A1" }]'.encode("shift-jis")
    view = do(session, "open", source="upload", name="mine.toml", data=base64.b64encode(content).decode())
    assert "mine.toml" in view["notice"] and "Save the file as UTF-8." in view["notice"]
