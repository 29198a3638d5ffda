"""Cooks a recipe into an object, whose properties are the recipe's parameters and inputs.

All that a cook needs is on the object, so undo and saved files need nothing more. The Graphs here
only save time.
"""

import functools
import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import kiln

from . import meshes
from .reports import reporting


@functools.lru_cache(maxsize=8)
def graph_at(path: str, text: bytes) -> kiln.Graph:
    return kiln.Graph(path)


def graph_of(path: str) -> kiln.Graph:
    path = bpy.path.abspath(path)
    return graph_at(path, Path(path).read_bytes() if os.path.isfile(path) else b"")


def kind_of(graph: kiln.Graph, name: str) -> str | None:
    """The property that holds a parameter. One that is an expression has none, and follows the
    others."""
    source = graph.parameters.source(name)
    slider = graph.parameters.range(name)
    if isinstance(source, dict):
        return "text"
    if isinstance(source, (int, float)):
        return "whole" if slider and slider.increment >= 1 else "number"
    if isinstance(source, list) and all(isinstance(each, (int, float)) for each in source):
        return {2: "pair", 3: "triple"}.get(len(source))
    return None


def list_properties(settings: Any, graph: kiln.Graph) -> None:
    """Brings them in line with the recipe, and keeps the values of those that it still has."""
    kinds = {name: kind for name in graph.parameters if (kind := kind_of(graph, name))}
    kinds.update({node.name: "source" for node in graph.nodes if node.step == "input"})
    for place, each in reversed(list(enumerate(settings.parameters))):
        if kinds.get(each.name) != each.kind:
            settings.parameters.remove(place)
    for name, kind in kinds.items():
        if name not in settings.parameters:
            added = settings.parameters.add()
            added.name, added.kind = name, kind
            if kind != "source":  # Set as an item, it starts no cook.
                value: Any = graph.parameters[name]
                added[kind] = int(value) if kind == "whole" else value


def as_input(source: Any, thing: Any) -> kiln.Detail:
    """Where it stands, as seen from the object that is cooked."""
    detail = meshes.to_detail(source.data, meshes.slots_of(source))
    meshes.add_loose_edges(detail, source.data)
    matrix = meshes.to_kiln_matrix(thing.matrix_world.inverted_safe() @ source.matrix_world)
    if np.array_equal(matrix, np.identity(4)):
        return detail
    placed = kiln.Detail()
    placed.prototypes["input"] = detail
    placed.add_instance("input", matrix)
    placed.unpack()
    return placed


def cook_object(thing: Any, depsgraph: Any) -> None:
    if thing.data.shape_keys:
        raise kiln.InvalidArgumentError("a cook would break this mesh's shape keys")
    graph = graph_of(thing.kiln.recipe)
    list_properties(thing.kiln, graph)
    known_materials = []
    for each in thing.kiln.parameters:
        if each.kind != "source":
            graph.parameters[each.name] = getattr(each, each.kind)
        elif each.source:
            known_materials += meshes.slots_of(each.source)
            graph.set_input(each.name, as_input(each.source.evaluated_get(depsgraph), thing))
        else:
            graph.set_input(each.name, kiln.Detail())
    meshes.to_mesh(graph.cook(), thing.data, known_materials)
    thing.kiln.error = ""


def cook_after_change(settings: Any, context: Any) -> None:
    """A property cannot report, so the panel shows what went wrong, beside the last good mesh."""
    thing = settings.id_data
    if thing.mode == "OBJECT" and thing.kiln.recipe:
        try:
            cook_object(thing, context.evaluated_depsgraph_get())
        except kiln.Error as error:
            thing.kiln.error = str(error)


class Parameter(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "kind": bpy.props.StringProperty(),
        "number": bpy.props.FloatProperty(update=cook_after_change),
        "whole": bpy.props.IntProperty(update=cook_after_change),
        "pair": bpy.props.FloatVectorProperty(size=2, update=cook_after_change),
        "triple": bpy.props.FloatVectorProperty(size=3, update=cook_after_change),
        "text": bpy.props.StringProperty(update=cook_after_change),
        "source": bpy.props.PointerProperty(
            type=bpy.types.Object, update=cook_after_change,
            poll=lambda own, other: other.type == "MESH" and other != own.id_data)}


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "recipe": bpy.props.StringProperty(name="Recipe", subtype="FILE_PATH"),
        "parameters": bpy.props.CollectionProperty(type=Parameter),
        "error": bpy.props.StringProperty()}


class AddRecipe(bpy.types.Operator):  # type: ignore[misc]
    """Add an object that a recipe makes"""

    bl_idname = "object.kiln_add"
    bl_label = "Add Recipe"
    bl_options = {"REGISTER", "UNDO"}
    __annotations__ = {
        "filepath": bpy.props.StringProperty(subtype="FILE_PATH"),
        "filter_glob": bpy.props.StringProperty(default="*.json", options={"HIDDEN"})}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        return reporting(self, lambda: self.add(context))

    def add(self, context: Any) -> None:
        # A Graph that another object has used has that one's values.
        graph = kiln.Graph(bpy.path.abspath(self.filepath))
        name = Path(self.filepath).stem
        thing = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        thing.kiln.recipe = self.filepath
        thing.location = context.scene.cursor.location
        list_properties(thing.kiln, graph)
        context.collection.objects.link(thing)
        for each in context.selected_objects:
            each.select_set(False)
        thing.select_set(True)
        context.view_layer.objects.active = thing
        cook_after_change(thing.kiln, context)


class CookAgain(bpy.types.Operator):  # type: ignore[misc]
    """Cook again, after a change to the recipe's file or to an input"""

    bl_idname = "object.kiln_cook"
    bl_label = "Cook"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT" and context.object and context.object.kiln.recipe)

    def execute(self, context: Any) -> set[str]:
        depsgraph = context.evaluated_depsgraph_get()
        return reporting(self, lambda: cook_object(context.object, depsgraph))


class RecipePanel(bpy.types.Panel):  # type: ignore[misc]
    bl_idname = "VIEW3D_PT_kiln_recipe"
    bl_label = "Recipe"
    bl_category = "Kiln"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        self.layout.operator(AddRecipe.bl_idname)
        if not (context.object and context.object.kiln.recipe):
            return
        settings = context.object.kiln
        self.layout.prop(settings, "recipe")
        for each in settings.parameters:
            self.layout.prop(each, each.kind, text=each.name)
        self.layout.operator(CookAgain.bl_idname)
        if settings.error:
            self.layout.label(text=settings.error, icon="ERROR")


CLASSES = (Parameter, Settings, AddRecipe, CookAgain, RecipePanel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.kiln = bpy.props.PointerProperty(type=Settings)


def unregister() -> None:
    del bpy.types.Object.kiln
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
