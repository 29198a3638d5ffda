import dataclasses
import itertools
import pickle

import numpy as np
import pytest

import kiln


def moved(x, y, z):
    transform = np.identity(4)
    transform[:3, 3] = x, y, z
    return transform


def test_a_snapshot_leads_back_to_its_detail():
    mesh = kiln.box(size=(1, 2, 3))
    mesh.material(group=[0], name="lid")
    mesh.primitives["name"] = list("abcdef")
    snapshot = mesh.compile(["N", "name"])
    corners = snapshot["P"][snapshot.triangles]
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(6)
    assert np.array_equal(snapshot["P"], mesh.points["P"][snapshot.points])
    assert np.array_equal(snapshot["N"], mesh.vertices["N"][snapshot.vertices])
    assert list(snapshot["name"][snapshot.triangles[:, 0]]) == list(
        mesh.primitives["name"][snapshot.primitives])
    assert snapshot.ranges == [("lid", slice(0, 2)), ("", slice(2, 12))]
    assert snapshot.bounds.tolist() == [[-0.5, -1, -1.5], [0.5, 1, 1.5]]
    assert kiln.empty().compile().triangles.shape == (0, 3)


def test_rays_and_closest_points_agree_with_closed_forms():
    rays = kiln.Raycaster(kiln.box(size=2))
    random = np.random.default_rng(2)
    directions = random.normal(size=(3000, 3))
    hits = rays.first_hit((0, 0, 0), directions)
    assert np.allclose(hits.position, directions / abs(directions).max(1)[:, None], atol=1e-5)
    assert np.array_equal(rays.any_hit((0, 0, 0), directions, max_distance=1.2),
                          hits.distance <= 1.2)
    places = directions * 5
    places = places[abs(places).max(1) > 1]
    assert np.allclose(rays.closest_point(places).position, places.clip(-1, 1), atol=1e-5)

    numbers, crossings = rays.all_hits([[9, 9, 9], [0.1, 0.2, 5]], (0, 0, -1))
    assert (numbers.tolist(), crossings.distance.tolist()) == ([1, 1], pytest.approx([4, 6]))
    missed = rays.first_hit((9, 9, 9), (0, 1, 0))
    assert (missed.found[0], missed.distance[0], missed.primitive[0]) == (False, np.inf, -1)
    assert len(rays.first_hit(np.empty((0, 3)), (0, 1, 0))) == 0
    with pytest.raises(ValueError):
        rays.first_hit((0, 0, 0), (0, 0, 0))
    with pytest.raises(ValueError, match="differ in length"):
        rays.first_hit(np.zeros((2, 3)), np.ones((3, 3)))


def test_scenes_are_seen_through():
    scene = kiln.Detail()
    scene.prototypes["cube"] = kiln.box()
    for x in (0, 5):
        scene.add_instance("cube", moved(x, 1, 0))
    assert np.array_equal(scene.placement_of(1), moved(5, 1, 0))
    rays = kiln.Raycaster(scene)
    hit = rays.first_hit((5, 9, 0), (0, -1, 0))
    assert rays.snapshot.path_of(hit.placement[0]) == [1]
    assert np.array_equal(rays.snapshot.placements.transforms[1], moved(5, 1, 0))
    assert len(rays.snapshot.parts[0].triangles) == 12


def test_a_changed_material_keeps_the_rest():
    mesh = kiln.box()
    mesh.material(name="glass", alpha_cutoff=0.25)
    before = pickle.dumps(mesh)
    mesh.materials["glass"] = dataclasses.replace(mesh.materials["glass"], colour=np.zeros(3))
    assert mesh.materials["glass"].colour == (0, 0, 0)
    mesh.materials["glass"] = dataclasses.replace(mesh.materials["glass"], colour=(1, 1, 1))
    assert pickle.dumps(mesh) == before


def test_meshes_and_shapes_collide():
    cube = kiln.Collider(kiln.box())
    aside = cube.placed(moved(0.9, 0.9, 0.9))
    assert cube.overlaps(aside) and not cube.overlaps(cube.placed(moved(1.1, 0, 0)))
    assert cube.touching(aside).primitives.shape == (6, 2)
    assert aside.contains([[0, 0, 0], [1, 1, 1]]).tolist() == [False, True]
    assert len(cube.touching(kiln.Sphere((0.6, 0, 0), 0.2)).primitives) == 1
    assert not cube.overlaps(kiln.Capsule((0.8, -1, 0), (0.8, 1, 0), 0.2))
    found = kiln.contact(kiln.Box((0, 0, 0), (1, 1, 1)), kiln.Sphere((0, 0.75, 0), 0.5))
    assert (found.normal.tolist(), found.depth) == ([0, 1, 0], 0.25)


@pytest.mark.parametrize("dimensions, cell_size", [(2, None), (3, 1.0)])
def test_the_broad_phase_agrees_with_brute_force(dimensions, cell_size):
    random = np.random.default_rng(3)
    phase = kiln.BroadPhase(cell_size)
    before = set()
    for count in (40, 40, 10, 60):
        lows = random.uniform(0, 4, (count, dimensions))
        pairs = phase.step(lows, lows + 1)
        wanted = {(a, b) for a, b in itertools.combinations(range(count), 2)
                  if abs(lows[a] - lows[b]).max() <= 1}
        assert [set(map(tuple, each)) for each in pairs] == [wanted, wanted - before,
                                                             before - wanted]
        before = wanted


def test_cards_are_sorted_from_the_back():
    mesh = kiln.empty()
    for z in (0, 2, 1):
        mesh.card(at=(0, 0, z))
    sorter = kiln.CardSorter()
    front = sorter.sort(mesh.compile(), eye=(0, 0, 9), target=(0, 0, 0))
    back = sorter.sort(mesh.compile(), eye=(0, 0, -9), target=(0, 0, 0))
    assert (front.primitives[::2].tolist(), back.primitives[::2].tolist()) == ([0, 2, 1], [1, 2, 0])
    mesh.merge(kiln.grid(size=9), progress=None)
    mesh.transform(group=mesh.primitives.select([3]), translate=(0, 0.5, 0))
    cut = sorter.sort(mesh.compile(), eye=(3, 4, 9), target=(0, 0, 0))
    assert cut.triangles.max() < len(mesh.compile()["P"]) + len(cut.added_streams["P"])


def test_history_brings_back_each_state():
    mesh = kiln.box()
    history = kiln.History(mesh)
    states = [pickle.dumps(mesh)]
    with history.run("Extrude"):
        mesh.extrude(group=[0])
    states.append(pickle.dumps(mesh))
    mesh.points["P"] = mesh.points["P"] * 2
    history.record("Grow")
    with pytest.raises(KeyError), history.run("Fail"):
        mesh.subdivide()
        mesh.delete(group="absent")
    assert history.undo_names == ["Grow", "Extrude"]
    for state in reversed(states):
        assert history.undo() and pickle.dumps(mesh) == state
    assert history.redo() and pickle.dumps(mesh) == states[1]


def test_a_graph_cooks_only_what_changed(recipes):
    graph = kiln.Graph(recipes / "tower.json")
    first = graph.cook()
    graph.parameters["tiles"] = np.array([0, 0.5, 1])
    assert graph.cook().materials["tiles"].colour == (0, 0.5, 1)
    assert "tiled" in graph.times and "shaft" not in graph.times
    assert first.materials["tiles"].colour[0] == pytest.approx(0.55)
    with pytest.raises(TypeError):
        graph.parameters["floors"] = (1, 2)

    graph = kiln.Graph.from_text('{"version": 1, "nodes": {"in": {"step": "input"}}} // Kept.')
    graph.parameters.add("n", 2)
    graph.add("more", "copy", count="n", translate=(1, 0, 0))
    graph.set_input("in", kiln.box())
    assert len(graph.cook().primitives) == 12
    assert graph.nodes[1] == ("more", "copy", ["in"], {"count": "n", "translate": [1, 0, 0]})
    graph.save("copy.json")
    assert kiln.Graph("copy.json").text.endswith("// Kept.")
