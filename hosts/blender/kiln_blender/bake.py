"""Bakes occlusion or light to the selected meshes, with all that is visible as occluders."""

import math
import warnings
from typing import Any

import bpy
import numpy as np

import kiln

from . import meshes
from .reports import reporting

DEFAULT_NAMES = {"AO": "AO", "LIGHT": "Light"}


def scene_of(targets: list[Any], depsgraph: Any, baked_names: set[str]) -> kiln.Detail:
    """The targets are its own primitives, without their modifiers, and each of their vertices
    knows its target and its loop. All else is instances."""
    scene = kiln.Detail()
    for number, target in enumerate(targets):
        detail = meshes.to_detail(target.data, meshes.slots_of(target), baked_names, False)
        detail.vertices["target"] = np.int32(number)
        detail.vertices["loop"] = np.arange(len(detail.vertices), dtype=np.int32)
        scene.prototypes[str(number)] = detail
        scene.add_instance(str(number), meshes.to_kiln_matrix(target.matrix_world))
    scene.unpack()

    for each in depsgraph.object_instances:
        thing = each.object
        is_target = not each.is_instance and thing.original in targets
        if thing.type != "MESH" or thing.hide_render or is_target:
            continue
        slots = meshes.slots_of(thing)
        name = f"{thing.data.as_pointer()} {[slot and slot.name for slot in slots]}"
        if name not in scene.prototypes:
            scene.prototypes[name] = meshes.to_detail(thing.data, slots, baked_names, False)
        scene.add_instance(name, meshes.to_kiln_matrix(each.matrix_world))
    return scene


def sky_of(world: Any) -> Any:
    nodes = world.node_tree.nodes if world and world.use_nodes else ()
    for node in nodes:
        if node.type == "BACKGROUND":
            return np.array(node.inputs[0].default_value[:3]) * node.inputs[1].default_value
    return world.color[:] if world else (0, 0, 0)


def lighting_of(depsgraph: Any) -> dict[str, Any]:
    """Kiln takes the colour that a white surface shows, which is its irradiance over pi."""
    options: dict[str, Any] = {"sky": sky_of(depsgraph.scene.world), "sun_colour": (0, 0, 0)}
    points, spots = [], []
    for each in depsgraph.object_instances:
        if each.object.type != "LIGHT":
            continue
        light = each.object.data
        place = meshes.TO_KILN @ each.matrix_world.translation
        backward = meshes.TO_KILN @ each.matrix_world.col[2][:3]
        colour = np.array(light.color) * max(light.energy, 0) / math.pi
        if light.type == "SUN" and "sun_direction" in options:
            warnings.warn("only the first sun is baked", kiln.KilnWarning)
        elif light.type == "SUN":
            options.update(sun_direction=backward, sun_colour=colour,
                           sun_width=min(math.degrees(light.angle), 90))
        elif light.type == "POINT":
            points.append([*place, *colour / (4 * math.pi)])
        elif light.type == "SPOT":
            outer = math.degrees(light.spot_size) / 2
            spots.append([*place, *-backward, *colour / (4 * math.pi),
                          outer * (1 - light.spot_blend), outer])
        else:  # An area light, as a spot that fades over its whole half of space.
            spots.append([*place, *-backward, *colour / math.pi, 0, 90])
    return {**options, "point_lights": points, "spot_lights": spots}


class Bake(bpy.types.Operator):  # type: ignore[misc]
    """Bake to a colour attribute of the selected meshes"""

    bl_idname = "object.kiln_bake"
    bl_label = "Bake with Kiln"
    bl_options = {"REGISTER", "UNDO"}
    __annotations__ = {
        "measure": bpy.props.EnumProperty(name="Measure", items=[
            ("AO", "Occlusion", "How much of the sky is seen"),
            ("LIGHT", "Light", "The world, lamps and glowing faces, with bounces")]),
        "samples": bpy.props.IntProperty(name="Samples", default=128, min=1, soft_max=4096),
        "distance": bpy.props.FloatProperty(
            name="Distance", min=0, unit="LENGTH", description="Of occlusion; 0 is unlimited"),
        "attribute": bpy.props.StringProperty(
            name="Attribute", description="AO or Light if it is empty")}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "OBJECT" and any(
            each.type == "MESH" and each.data.polygons for each in context.selected_objects)

    def execute(self, context: Any) -> set[str]:
        context.window_manager.progress_begin(0, 1)
        try:
            return reporting(self, lambda: self.bake(context))
        finally:
            context.window_manager.progress_end()

    def bake(self, context: Any) -> None:
        selected = [each for each in context.selected_objects
                    if each.type == "MESH" and each.data.polygons]
        targets = list({each.data: each for each in selected}.values())
        if len(targets) < len(selected):
            warnings.warn("a mesh that objects share is baked in one of them", kiln.KilnWarning)
        # A target stands without its modifiers, so one that has any is baked by itself. The others
        # then see all of it.
        batches = [[each] for each in targets if each.modifiers]
        batches.append([each for each in targets if not each.modifiers])
        for batch in filter(None, batches):
            self.bake_together(batch, context)

    def bake_together(self, targets: list[Any], context: Any) -> None:
        name = self.attribute or DEFAULT_NAMES[self.measure]
        depsgraph = context.evaluated_depsgraph_get()
        scene = scene_of(targets, depsgraph, {name, *DEFAULT_NAMES.values()})

        options = {"group": range(len(scene.primitives)), "attribute": "baked",
                   "samples": self.samples, "progress": context.window_manager.progress_update}
        if self.measure == "AO":
            scene.bake_ao(distance=self.distance or None, **options)
        else:
            scene.bake_light(**lighting_of(depsgraph), **options)

        baked = meshes.at_corners(scene, "baked")
        assert baked is not None
        for number, target in enumerate(targets):
            own = np.flatnonzero(scene.vertices["target"] == number)
            meshes.set_colours(target.data, name, baked[own[scene.vertices["loop"][own].argsort()]])
            target.data.update()


class BakePanel(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "VIEW3D_PT_kiln_bake"
    bl_label = "Bake"
    bl_category = "Kiln"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        self.layout.operator(Bake.bl_idname, text="Occlusion").measure = "AO"
        self.layout.operator(Bake.bl_idname, text="Light").measure = "LIGHT"


register, unregister = bpy.utils.register_classes_factory((Bake, BakePanel))
