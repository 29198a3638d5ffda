"""Kiln in Blender: the tab "Kiln" in the 3D viewport's sidebar."""

from . import bake, cook

bl_info = {
    "name": "Kiln",
    "description": "Bake occlusion or light to colour attributes, and cook recipes into objects",
    "location": "3D viewport > Sidebar > Kiln",
    "blender": (3, 4, 0),
    "category": "Mesh",
}


def register() -> None:
    bake.register()
    cook.register()


def unregister() -> None:
    cook.unregister()
    bake.unregister()
