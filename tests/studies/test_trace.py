"""From marks on a photo to a record. The truth is the game that was photographed."""

import copy
import functools
import io
import math
from pathlib import Path

import pytest
from PIL import Image

import tokyo_highway as th
from tests.photos import photographed, rendered
from tokyo_highway.files.disk import write_table


@functools.cache
def played(name="boxed-two", until=None, scale=1):
    return th.replay(name, until=until, set={"scale": scale})


def marks_of(**keys):
    return copy.deepcopy(photographed(played(), 1, **keys).marks)


def laid(result):
    return [frozenset(turn.on) for turn in result.turns if turn.on]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["boxed-two", "boxed-four"])
def test_a_photo_with_heights_gives_the_game(name, seed):
    photo = photographed(played(name), seed)
    found = th.trace(photo.marks)
    again = th.replay(found.record())
    assert (found.result, again.result, again.illegal, again.expected) == (
        photo.result,
        photo.result,
        None,
        True,
    )
    scored = [sum(score.turn == turn.turn for score in again.scores) for turn in found.turns if turn.on]
    assert dict(zip(laid(found), scored, strict=True)) == photo.cars
    assert laid(found) == photo.order or any("orders of turns fit" in doubt for doubt in found.doubts)
    assert "order of turns was inferred" in again.title


@pytest.mark.parametrize("seed", range(3))
def test_exact_marks_give_the_spots_although_the_lens_is_not_known(seed):
    photo = photographed(played(), seed, noise=0)
    found = th.trace({key: value for key, value in photo.marks.items() if key != "focal"})
    assert max(math.dist(pillar.at, photo.spots[name]) for name, pillar in found.pillars.items()) < 2


@pytest.mark.parametrize(("name", "seed"), [("boxed-two", 0), ("boxed-four", 1)])
def test_answering_the_questions_settles_the_true_heights(name, seed):
    photo = photographed(played(name), seed, heights=False)
    while True:
        found = th.trace(photo.marks)
        assert all(photo.discs[name] in pillar.could_be for name, pillar in found.pillars.items())
        if not (unsettled := [name for name, pillar in found.pillars.items() if pillar.could_be[1:]]):
            break
        assert all(f"{name} has " in found.doubts[0] for name in unsettled)
        (asked,) = (one for one in photo.marks["pillar"] if f"pillar {one['id']} have" in found.question)
        asked["discs"] = photo.discs[asked["id"]]


def test_giving_the_turns_settles_the_true_order():
    photo = photographed(played(), 1)
    assert "orders of turns fit" in th.trace(photo.marks).doubts[0]
    for road in photo.marks["road"]:
        if (on := frozenset([road["on"]] if "down" in road else road["on"])) in photo.order:
            road["turn"] = photo.order.index(on) + 1
    found = th.trace(photo.marks)
    assert (laid(found), found.doubts, found.question) == (photo.order, (), None)


def test_an_unfinished_game_of_a_larger_set_is_traced_and_says_so():
    photo = photographed(played(until=7, scale=2), 0, noise=0.5)
    found = th.trace(photo.marks, set={"scale": 2})
    assert (found.result, len(found.turns)) == ("unfinished", 7)
    assert "blue has the pieces for another road" in found.doubts[-1]


def test_who_began_follows_from_the_number_of_roads():
    marks = photographed(played(until=5), 0).marks
    for pillar in (pillar for pillar in marks["pillar"] if "start" in pillar):
        pillar["start"] = {"red": "blue", "blue": "red"}[pillar["start"]]
    found = th.trace(marks)
    assert found.turns[0].player == "blue"
    assert any("blue is taken to have" in doubt for doubt in found.doubts)


def plain_pillar(marks):
    return next(one for one in marks["pillar"] if one["discs"] > 1 and one.keys() == {"id", "top", "discs"})


def wrong_height(marks):
    plain_pillar(marks)["discs"] += 1
    return f"pillar {plain_pillar(marks)['id']}: it has"


def misplaced_pillar(marks):
    plain_pillar(marks)["top"] = [50, 2900]
    return f"{plain_pillar(marks)['id']}.*: its two marks are"


def loose_pillar(marks):
    marks["pillar"].append({"id": "stray", "top": [2000, 2000]})
    return "pillar stray: it is joined to no"


def missing_junction(marks):
    ends = [name for road in marks["road"] for name in ([road["on"]] if "down" in road else road["on"])]
    pillar = next(one for one in marks["pillar"] if ends.count(one["id"]) == 3)
    del pillar["junction"]
    return f"pillar {pillar['id']}: it carries 3 roads"


def misplaced_car(marks):
    """The first road of the game crosses nothing then, but is given another road's cars."""
    photo = photographed(played(), 1)
    first, other = (
        next(road for road in marks["road"] if frozenset(road["on"]) == on)
        for on in (photo.order[0], next(on for on in photo.order[2::2] if photo.cars[on] and len(on) == 2))
    )
    first["cars"], other["cars"] = first["cars"] + 1, other["cars"] - 1
    return f"the road {'–'.join(first['on'])}: .* 1 car"


def corners(*order, words):
    def change(marks):
        marks["sheet"]["corners"] = [marks["sheet"]["corners"][n] for n in order]
        return f"sheet: .*{words}"

    return change


@pytest.mark.parametrize(
    "mistake",
    [
        *(wrong_height, misplaced_pillar, loose_pillar, missing_junction, misplaced_car),
        corners(3, 2, 1, 0, words="clockwise"),
        corners(0, 2, 1, 3, words="criss-cross"),
        corners(1, 2, 3, 0, words="first side is a short one"),
        corners(0, 1, 1, 3, words="in a line"),
        corners(0, 1, 2, words="4 corners, not 3"),
        lambda marks: marks["sheet"].update(size="A3") or "sheet: .*the roads come out about 1[5-7]. mm long",
        lambda marks: marks.update(focal=6.8) or "focal: .*35 mm film",
        lambda marks: marks.update(size=[3000, 2000]) or "outside the picture",
        lambda marks: marks["road"].append({"on": ["m1", "nowhere"]}) or "there is no pillar 'nowhere'",
    ],
)
def test_marks_that_fit_no_game_name_the_place(mistake):
    marks = marks_of()
    words = mistake(marks)
    with pytest.raises(th.InputError, match=words):
        th.trace(marks)


def test_the_command_reads_the_photo_and_saves_a_record(highway):
    photo = photographed(played(), 1)
    rendered(played(), photo, "table.jpg")
    write_table(
        "marks.toml",
        {"photo": "table.jpg"} | {k: v for k, v in photo.marks.items() if k not in ("size", "focal")},
    )
    ran = highway("trace", "marks.toml", "--out", "game.toml", "--json")
    assert ran.json["pillars"] == th.trace(photo.marks).to_dict()["pillars"]
    assert highway("replay", "game.toml", "--json").json["result"] == ran.json["result"] == photo.result
    assert "inferred" in highway("review", "game.toml", "--until", 1, "--positions", 100, "--jobs", 1).out
    assert "Use `highway trace`" in highway("replay", "marks.toml").err
    assert [highway("trace", "marks.toml", "--out", own).status for own in ("marks.toml", "table.jpg")] == [
        2,
        2,
    ]


def encoded(size, kind):
    Image.new("1", size).save(file := io.BytesIO(), kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda: b"\0\0\0\x18ftypheic" + bytes(99), "HEIC photo.*Export it as JPEG"),
        (lambda: encoded((800, 600), "JPEG")[:900], "damaged"),
        (lambda: b"", "no JPEG or PNG"),
        (lambda: encoded((10_000, 9_000), "PNG"), "over 80 million pixels"),
        (lambda: encoded((600, 800), "PNG"), "not the shape of the upright photo"),
    ],
)
def test_a_bad_photo_is_refused(tmp_path, data, words):
    Path(tmp_path, "photo").write_bytes(data())
    with pytest.raises(th.InputError, match=words):
        th.trace({**marks_of(), "photo": tmp_path / "photo"})


@pytest.mark.parametrize(("reach", "cars"), [(-0.5, 1), (0.5, 0)])
@pytest.mark.parametrize("seed", range(4))
def test_the_cars_tell_whether_a_road_crosses_the_very_tip_of_an_entrance(reach, cars, seed):
    setup = {"red": {"at": [0, 0], "toward": 180}, "blue": {"at": [0, 120], "toward": 90}}
    opening = th.Game(rules={"edition": "boxed"}, setup=setup).pieces["red-entrance"]
    tip = opening.position[0] - 57 * math.cos(math.radians(opening.tilt)) - reach
    turns = [{"to": [120, 0], "discs": 2}, {"to": [tip, 120 - math.sqrt(125**2 - tip**2)], "discs": 2}]
    turns += [{"to": [240, 0], "discs": 1}, {"to": [tip, turns[1]["to"][1] - 121], "discs": 3}]
    game = th.replay(th.Record(turns, rules={"edition": "boxed"}, setup=setup))
    assert (game.illegal, len(game.scores)) == (None, cars)
    assert len(th.replay(th.trace(photographed(game, seed, noise=3).marks).record()).scores) == cars
