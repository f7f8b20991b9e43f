"""A user's car mesh."""

import math

import pytest
import trimesh

import tokyo_highway as th
from tokyo_highway.geometry.meshes import from_manifold, to_manifold


def box(size, centre):
    return trimesh.creation.box(size, trimesh.transformations.translation_matrix(centre))


def pickup():
    """30 x 10 x 10, with a bed 14 long whose floor is 3 up, and far from the origin."""
    return from_manifold(
        to_manifold(box((30, 10, 10), (50, 7, 5))) - to_manifold(box((14, 20, 10), (50, 7, 8)))
    )


def rounded():
    """Loose shells: a body on four round wheels, with a dip in its roof whose floor is 6 up."""
    sideways = trimesh.transformations.rotation_matrix(math.pi / 2, (1, 0, 0))
    dip = trimesh.creation.cylinder(radius=9, height=30, sections=48, transform=sideways).apply_translation(
        (0, 0, 15)
    )
    body = from_manifold(to_manifold(box((30, 10, 8), (0, 0, 6))) - to_manifold(dip))
    wheel = trimesh.creation.cylinder(radius=2.5, height=2, sections=16, transform=sideways)
    wheels = [wheel.copy().apply_translation((x, y, 2.5)) for x in (-10, 10) for y in (-4.5, 4.5)]
    return trimesh.util.concatenate([body, *wheels])


def run(mesh, path, steps, **keys):
    mesh.export(path)
    return th.run(th.Scenario(steps, eliminations=False), pieces={"car.mesh": path, **keys})


LOADED = [{"car": "c", "at": [0, 0], "rotate": 30}, {"block": "b", "size": [2, 6, 2], "on": "c"}, {"wait": 1}]


@pytest.mark.parametrize("suffix", ["stl", "obj", "STL"])
def test_a_load_lies_in_the_bed_and_not_on_the_hull(tmp_path, suffix):
    result = run(pickup(), tmp_path / f"truck.{suffix}", LOADED)
    assert result.verdict == "stands"
    assert result.pieces["b"].position[2] == pytest.approx(3 + 1, abs=0.05)
    assert result.pieces["c"].mass == pytest.approx((3000 - 14 * 10 * 7) * 0.0007)


def test_a_dropped_load_falls_into_the_bed(tmp_path):
    steps = [LOADED[0], {**LOADED[1], "drop": 9}]
    assert run(pickup(), tmp_path / "truck.stl", steps).pieces["b"].position[2] == pytest.approx(4, abs=0.1)


def test_curves_and_loose_shells(tmp_path):
    result = run(rounded(), tmp_path / "round.obj", LOADED)
    assert result.pieces["c"].state == "standing"
    assert result.pieces["c"].position[2] == pytest.approx(5, abs=0.05)
    assert result.pieces["b"].position[2] == pytest.approx(6 + 1, abs=0.4)  # the hull's roof is at 10


@pytest.mark.parametrize(("extra", "verdict"), [(-0.5, "stands"), (0.5, "slides")])
def test_it_slips_at_the_cars_angle(tmp_path, extra, verdict):
    steps = [LOADED[0], {"tilt": math.degrees(math.atan(0.3)) + extra, "toward": 70}]
    assert run(rounded(), tmp_path / "round.stl", steps).verdict == verdict


def test_a_size_that_is_given_scales_it(tmp_path):
    result = run(pickup(), tmp_path / "truck.stl", LOADED[:1], **{"car.length": 15})
    assert result.pieces["c"].size == pytest.approx((15, 10, 10))
    assert result.pieces["c"].mass == pytest.approx((3000 - 980) * 0.0007 / 2)


def test_its_path_is_relative_to_the_file_and_survives_a_save(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    pickup().export(tmp_path / "truck.stl")
    (tmp_path / "set.toml").write_text('[pieces]\ncar.mesh = "truck.stl"\nroad.width = "2 * car.width"\n')
    th.load(tmp_path / "set.toml").save(tmp_path / "elsewhere/set.toml")
    assert "../truck.stl" in (tmp_path / "elsewhere/set.toml").read_text()
    assert th.load(tmp_path / "elsewhere/set.toml")["road.width"] == pytest.approx(20)


def test_an_inside_out_mesh_is_righted(tmp_path):
    mesh = pickup()
    mesh.invert()
    assert run(mesh, tmp_path / "truck.stl", LOADED[:1]).pieces["c"].mass == pytest.approx(2020 * 0.0007)


def test_bad_meshes_are_named(tmp_path):
    open_box = trimesh.Trimesh(pickup().vertices, pickup().faces[3:])
    for mesh, message in ((open_box, "not a closed solid"), (pickup().apply_scale(0.001), "not metres")):
        with pytest.raises(th.InputError, match=message):
            run(mesh, tmp_path / "bad.stl", LOADED)
    (tmp_path / "junk.obj").write_bytes(bytes(range(256)))
    for name, message in (
        ("junk.obj", "junk.obj: it"),
        ("none.stl", "no such file"),
        ("car.ply", "STL or OBJ"),
    ):
        with pytest.raises(th.InputError, match=message):
            th.PieceSet({"car.mesh": tmp_path / name})
