import copy
import gc
import pickle

import numpy as np
import pytest

import kiln

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [2, 0, 0]]
NUMBER_TYPES = ["f2", "f4", "f8", "g", ">f4", "i1", "u1", "i2", "i4", "u4", "i8", "u8", ">i4"]


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray,
                                     lambda array: np.repeat(array[::-1], 2, 0)[::-2]])
def test_any_type_and_stride_builds_the_same_mesh(dtype, arrange):
    mesh = kiln.Detail.from_arrays(arrange(np.array(SQUARE, dtype)),
                                   arrange(np.array([[0, 1, 2], [0, 2, 3]], dtype)))
    mesh.validate()
    points, indices, counts = mesh.to_arrays()
    assert (points.tolist(), indices.tolist(), counts.tolist()) == (
        SQUARE, [0, 1, 2, 0, 2, 3], [3, 3])


def test_faces_may_be_lists_or_flat():
    for mesh in (kiln.Detail.from_arrays(SQUARE, [[0, 1, 2, 3], (1, 4, 2)]),
                 kiln.Detail.from_arrays(SQUARE, [0, 1, 2, 3, 1, 4, 2], counts=[4, 3])):
        mesh.add_primitives([[3, 4]], closed=False)
        mesh.validate()
        assert mesh.vertices.points.tolist() == [0, 1, 2, 3, 1, 4, 2, 3, 4]
        assert mesh.vertices.primitives.tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2]
        assert mesh.primitives.starts.tolist() == [0, 4, 7]
        assert mesh.primitives.closed.tolist() == [True, True, False]
    assert len(kiln.Detail.from_arrays(SQUARE).primitives) == 0
    assert kiln.Detail.from_arrays([], np.empty((0, 3))).points["P"].shape == (0, 3)


@pytest.mark.parametrize("faces, counts, message", [
    ([[0, 1, 5]], None, "5"), ([[0, 1, -1]], None, "-1"), ([[0, 1, 2**32]], None, "4294967296"),
    ([[0, 1]], None, "corners"), ([0, 1, 2], None, "shape"), ([0, 1, 2], [4], "add up"),
    ([[0, 1, 2.5]], None, "whole"), ([0, 1, 2], [-3], "-3"), ([["a", "b", "c"]], None, "numbers")])
def test_bad_faces_are_refused(faces, counts, message):
    with pytest.raises(kiln.Error, match=message):
        kiln.Detail.from_arrays(SQUARE, faces, counts=counts)


def test_reading_copies_nothing_and_cannot_write():
    mesh = kiln.sphere()
    view = mesh.points["P"]
    assert np.shares_memory(view, mesh.points["P"])
    with pytest.raises(ValueError):
        view[0] = 1
    with pytest.raises(ValueError):
        view.flags.writeable = True


def test_a_view_stays_as_it_was_whatever_is_done():
    random = np.random.default_rng(1)
    mesh = kiln.grid(rows=3, columns=3)
    history = kiln.History(mesh)
    mesh.keeps_holes = True

    def edit():
        with mesh.points.edit("P") as positions:
            positions += 1

    changes = [edit, history.undo, history.redo, mesh.compact, lambda: history.record("a"),
               lambda: mesh.add_points([[1, 2, 3]]), lambda: mesh.merge(kiln.box()),
               lambda: mesh.delete(group=[int(random.integers(20))]),
               lambda: mesh.extrude(group=[int(random.integers(20))]),
               lambda: mesh.transform(translate=(1, 0, 0)),
               lambda: mesh.points.set("P", mesh.points["P"][::-1])]
    held = []
    for choice in random.integers(len(changes), size=300):
        held += [(view, view.tobytes()) for view in (mesh.points["P"], mesh.vertices.points)]
        changes[choice]()
        mesh.validate()
    mesh = history = None
    gc.collect()
    assert all(view.tobytes() == before for view, before in held)


def test_an_edit_reaches_only_its_own_detail():
    mesh = kiln.grid(rows=1, columns=1)
    earlier = mesh.duplicate()
    with mesh.points.edit("P") as positions:
        heights = positions[:, 1]
        during = copy.copy(mesh)
        heights[:] = 2
        assert mesh.points["P"][:, 1].tolist() == [2] * 4
        with pytest.raises(kiln.BusyError, match="'P'"):
            mesh.subdivide()
        with pytest.raises(kiln.BusyError):
            mesh.points["P"] = 0
    later = mesh.duplicate()
    heights[:] = 9
    with pytest.raises(ValueError):
        positions[0] = 9
    assert [each.points["P"][0, 1] for each in (earlier, during, mesh, later)] == [0, 0, 2, 2]


def test_an_edit_that_raises_is_taken_back():
    mesh = kiln.box()
    before = pickle.dumps(mesh)
    with pytest.raises(ZeroDivisionError), mesh.points.edit("P") as positions:
        positions *= 2
        raise ZeroDivisionError
    assert pickle.dumps(mesh) == before


def test_normals_follow_positions_unless_they_are_written_too():
    mesh = kiln.grid()
    mesh.normals(cusp=180)
    with mesh.points.edit("P") as positions:
        positions[:, 1] = positions[:, 0]
    assert np.allclose(mesh.compile()["N"], [-0.5**0.5, 0.5**0.5, 0], atol=1e-6)
    with mesh.points.edit("N") as normals, mesh.points.edit("P") as positions:
        normals[:] = (0, 0, 1)
        positions[:, 1] = 0
    assert np.all(mesh.points["N"] == (0, 0, 1))


@pytest.mark.parametrize("name, values, dtype, shape", [
    ("a", np.arange(8.0), "f8", (8,)), ("a", np.ones((8, 2), "f2"), "f4", (8, 2)),
    ("a", (0, 1), "i8", (8, 2)), ("a", np.full(8, 2**40), "i8", (8,)), ("a", 0.5, "f8", (8,)),
    ("Cd", (1, 0, 0), "f4", (8, 3)), ("pscale", range(8), "f4", (8,)), ("mask", 0.5, "f4", (8,)),
    ("a", "é", "O", (8,)), ("a", list("abcdefg\udcff"), "O", (8,)),
    ("a", np.array([["x", "yy"]] * 8), "O", (8, 2))])
def test_assigning_creates_an_attribute_that_loses_nothing(name, values, dtype, shape):
    mesh = kiln.box()
    mesh.points[name] = values
    mesh.validate()
    stored = pickle.loads(pickle.dumps(mesh)).points[name]
    assert (stored.dtype, stored.shape) == (np.dtype(dtype), shape)
    assert np.all(stored == np.asarray(values))


def test_array_attributes_and_those_of_the_detail():
    mesh = kiln.line(segments=2)
    mesh.vex("i[]@near = neighbours(0, @ptnum); s[]@words = {'a', 'bc'};")
    assert [sorted(each) for each in mesh.points["near"]] == [[1], [0, 2], [1]]
    assert mesh.points["words"][0] == ("a", "bc")
    mesh.points["lists"] = [[0.5], [], [1, 2]]
    mesh.points["near"] = [[7], [8], [9]]
    mesh.detail["title"] = "wire"
    mesh.detail["pair"] = (1.5, 2)
    mesh.detail["many"] = np.arange(20)
    mesh.vex("f@n = len(f[]@lists) + i[]@near[0];")
    assert mesh.points["n"].tolist() == [8, 8, 11]
    assert (mesh.detail["title"], mesh.detail["pair"].tolist()) == ("wire", [1.5, 2])
    assert mesh.detail["many"].tolist() == list(range(20))


@pytest.mark.parametrize("name, values, kind", [
    ("P", np.zeros((7, 3)), ValueError), ("P", "text", TypeError), ("id", 0.5, TypeError),
    ("id", 2**31, ValueError), ("new", np.zeros(6), ValueError), ("new", 1j, TypeError),
    ("new", np.zeros((8, 17)), ValueError), ("", 1, ValueError), ("new", None, TypeError),
    ("new", ["a"] * 7 + [1], TypeError), ("new", np.zeros((8, 2, 2)), ValueError)])
def test_a_bad_assignment_changes_nothing(name, values, kind):
    mesh = kiln.box()
    mesh.points["id"] = np.arange(8, dtype="i4")
    before = pickle.dumps(mesh)
    with pytest.raises(kind):
        mesh.points[name] = values
    assert pickle.dumps(mesh) == before


def test_roles_groups_and_hidden_attributes():
    mesh = kiln.box()
    mesh.points.set("flow", (1.0, 0, 0), role="vector")
    mesh.primitives.groups["top"] = "@N.y>0.5"
    mesh.points.groups["top"] = mesh.primitives.groups["top"]
    mesh.transform(rotate=(0, 0, 90))
    assert np.allclose(mesh.points["flow"], (0, 1, 0), atol=1e-6)
    assert np.allclose(mesh.points["P"][mesh.points.groups["top"], 0], [-0.5] * 4)
    with pytest.warns(kiln.KilnWarning, match="vertex attribute 'N' hides"):
        mesh.points["N"] = (0, 1, 0)
    with pytest.warns(kiln.KilnWarning, match="no mask"):
        mesh.primitives["high"] = np.ones(6, bool)
    del mesh.points["flow"], mesh.points.groups["top"]
    assert (list(mesh.points), list(mesh.points.groups)) == (["P", "N"], [])
    with pytest.raises(KeyError, match="flow"):
        mesh.points["flow"]


def test_a_pickle_keeps_scenes_and_baked_images(tmp_path):
    mesh = kiln.torus()
    mesh.bake_ao(texture=16, samples=4)
    mesh.render("ring.png", size=(8, 4))
    mesh.materials["é"] = kiln.Material(textures={"colour": kiln.Texture("ring.png")})
    mesh.prototypes["cube"] = kiln.box()
    mesh.add_instance("cube")
    again = pickle.loads(pickle.dumps(mesh))
    assert pickle.dumps(again) == pickle.dumps(mesh)
    assert again.materials["é"].textures["colour"].path == tmp_path / "ring.png"
    assert again.materials["é"].textures["colour"].pixels.shape == (4, 8, 4)
    assert pickle.loads(pickle.dumps(mesh.materials["é"])) == mesh.materials["é"]
    assert pickle.loads(pickle.dumps(kiln.box().fuse())) == kiln.FuseResult(0)
    with pytest.raises(ValueError, match="duplicate"):
        mesh.prototypes["cube"].subdivide()
    name = mesh.compile().ranges[0].material
    first, second = (each.materials[name].textures["occlusion"].pixels for each in (mesh, again))
    assert first.dtype == np.float32 and first.shape == (16, 16, 4)
    assert np.array_equal(first, second)
