"""Blender runs this, with the add-on installed. Its argument is the folder of the recipes."""

import math
import sys
from pathlib import Path

import addon_utils
import bpy
import numpy as np

recipes = Path(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
assert addon_utils.enable("kiln_blender", default_set=True)
from kiln_blender.meshes import read  # noqa: E402


def clear():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials])


def colours_of(name, attribute):
    return read(bpy.data.objects[name].data.color_attributes[attribute].data, "color", 4)


def occlusion_matches_a_closed_form_and_is_undone():
    # A ball of radius r hides (r / d)^3 * h / r of the sky, from d away and h below its centre.
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32, location=(1, 0, 2))
    bpy.ops.mesh.primitive_grid_add(size=6, x_subdivisions=24, y_subdivisions=24)
    floor = bpy.context.object
    floor.scale.x = -1
    bpy.ops.ed.undo_push()
    assert bpy.ops.object.kiln_bake("EXEC_DEFAULT", True, samples=512) == {"FINISHED"}
    places = read(floor.data.vertices, "co", 3)[read(floor.data.loops, "vertex_index", 1, "i4")]
    wanted = 1 - 2 / np.linalg.norm(places * (-1, 1, 1) - (1, 0, 2), axis=1)**3
    assert abs(colours_of("Grid", "AO")[:, 0] - wanted).max() < 0.03
    assert not bpy.data.objects["Sphere"].data.color_attributes
    bpy.ops.ed.undo()
    assert not bpy.data.objects["Grid"].data.color_attributes
    bpy.ops.ed.redo()
    assert "AO" in bpy.data.objects["Grid"].data.color_attributes


def light_matches_cycles():
    bpy.ops.object.light_add(type="SUN", rotation=(0.5, 0, 0))
    bpy.context.object.data.color = (1, 0.5, 0.25)
    bpy.ops.object.light_add(type="POINT", location=(0.5, 0, 2))
    bpy.context.object.data.energy = 50
    bpy.ops.mesh.primitive_grid_add(size=2, x_subdivisions=8, y_subdivisions=8)
    bpy.ops.object.kiln_bake(measure="LIGHT")
    layers = bpy.context.object.data.color_attributes
    layers.active_color = layers.new("Cycles", "FLOAT_COLOR", "CORNER")
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.cycles.samples = 256
    bpy.context.scene.cycles.use_denoising = False
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
    assert abs(colours_of("Grid", "Light") - colours_of("Grid", "Cycles")).max() < 0.03
    assert colours_of("Grid", "Light")[:, 0].min() > 1 / math.pi


def a_recipe_is_cooked_changed_and_undone():
    bpy.ops.ed.undo_push()
    bpy.ops.object.kiln_add("EXEC_DEFAULT", True, filepath=str(recipes / "tower.json"))
    tower = bpy.context.object
    assert not tower.kiln.error and not tower.data.validate()
    assert max(len(face.vertices) for face in tower.data.polygons) > 4
    assert sorted(each.name for each in tower.data.materials) == [
        "glass", "plaster", "stone", "tiles"]
    height = read(tower.data.vertices, "co", 3)[:, 2].max()
    floors = tower.kiln.parameters["floors"]
    setattr(floors, floors.kind, 4)
    bpy.ops.ed.undo_push()
    assert math.isclose(read(tower.data.vertices, "co", 3)[:, 2].max(), height + 1.42, abs_tol=1e-4)
    assert len(bpy.data.materials) == 4

    twin = tower.copy()
    twin.data = tower.data.copy()
    twin.data.materials[0] = bpy.data.materials.new("Mine")
    twin.kiln.parameters["tiles"].triple = (0, 0, 1)
    assert [each.data.materials[3].diffuse_color[2] == 1 for each in (tower, twin)] == [False, True]
    assert twin.data.materials[:3] == [bpy.data.materials["Mine"], *tower.data.materials[1:3]]

    tower.kiln.parameters["radius"].number = -9
    assert "radius" in tower.kiln.error and tower.data.polygons
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    bpy.ops.ed.undo()
    assert read(bpy.data.objects["tower"].data.vertices, "co", 3)[:, 2].max() == height


def a_mesh_crosses_both_ways():
    bpy.ops.mesh.primitive_cylinder_add(vertices=7)
    source = bpy.context.object
    random = np.random.default_rng(4)
    given = source.data
    colours = given.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    colours.data.foreach_set("color", random.random(4 * len(given.loops), np.float32))
    given.attributes.new("wear", "FLOAT", "POINT").data[3].value = 0.5
    for name in ("b", "à"):
        given.materials.append(bpy.data.materials.new(name))
    given.polygons[2].material_index = 1
    given.materials[0].diffuse_color = (0.5, 0.25, 1, 1)
    Path("same.json").write_text('{"version": 1, "nodes": {"in": {"step": "input"}}}')
    bpy.ops.object.kiln_add(filepath="same.json")
    bpy.context.object.kiln.parameters["in"].source = source
    made = bpy.context.object.data

    assert [face.vertices[:] for face in made.polygons] == [
        face.vertices[:] for face in given.polygons]
    assert [made.materials[face.material_index] for face in made.polygons] == [
        given.materials[face.material_index] for face in given.polygons]
    assert np.array_equal(read(made.vertices, "co", 3), read(given.vertices, "co", 3))
    assert np.array_equal(read(made.uv_layers[0].data, "uv", 2),
                          read(given.uv_layers[0].data, "uv", 2))
    assert np.array_equal(colours_of("same", "Cd"), colours_of("Cylinder", "Paint"))
    assert made.attributes["wear"].data[3].value == 0.5


def a_wire_crosses_where_it_stands():
    bpy.ops.mesh.primitive_circle_add(location=(5, 0, 1))
    source = bpy.context.object
    bpy.ops.object.kiln_add(filepath="same.json")
    bpy.context.object.kiln.parameters["in"].source = source
    made = bpy.context.object.data
    assert len(made.edges) == 32
    assert np.allclose(read(made.vertices, "co", 3).mean(0), (5, 0, 1), atol=1e-5)


def what_modifiers_add_occludes_and_glows():
    bpy.ops.mesh.primitive_cube_add(location=(-6, 0, 1.1))
    bpy.context.object.modifiers.new("Row", "ARRAY").count = 4
    glow = bpy.data.materials.new("Glow")
    glow.use_nodes = True
    tree = glow.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeEmission").outputs[0],
                   tree.nodes["Material Output"].inputs[0])
    bpy.context.object.data.materials.append(glow)
    bpy.ops.mesh.primitive_plane_add(size=0.5)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.kiln_bake()
    bpy.ops.object.kiln_bake(measure="LIGHT", attribute="UVMap", samples=4096)
    assert colours_of("Plane", "AO")[:, 0].max() < 0.05
    shown = bpy.data.objects["Plane"].data.color_attributes.active_color.name
    assert colours_of("Plane", shown)[:, 0].min() > 0.9


def each_recipe_gives_a_valid_mesh():
    for name in ("crate", "die", "fence", "house", "ivy", "roads", "village"):
        bpy.ops.object.kiln_add(filepath=str(recipes / f"{name}.json"))
        thing = bpy.context.object
        assert not thing.kiln.error and thing.data.polygons and not thing.data.validate(), name


for check in (occlusion_matches_a_closed_form_and_is_undone, light_matches_cycles,
              a_recipe_is_cooked_changed_and_undone, a_mesh_crosses_both_ways,
              a_wire_crosses_where_it_stands, what_modifiers_add_occludes_and_glows,
              each_recipe_gives_a_valid_mesh):
    clear()
    check()
addon_utils.disable("kiln_blender")
assert not hasattr(bpy.types.Object, "kiln")
print("The add-on works.")
