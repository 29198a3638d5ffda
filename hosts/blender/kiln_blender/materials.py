"""Between Blender's Principled BSDF and Kiln's materials."""

import hashlib
import json
import pickle
from collections.abc import Collection
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import kiln

# Custom properties. A material that the add-on made has its name in the recipe, and a hash of what
# it was made from. A mesh has the recipe's name for each of its slots.
MADE_FOR, VERSION, SLOTS = "kiln_name", "kiln_version", "kiln_slots"


def shader_of(material: Any, kind: str = "BSDF_PRINCIPLED") -> Any:
    nodes = material.node_tree.nodes if material.use_nodes else ()
    return next((node for node in nodes if node.type == kind and node.outputs[0].links), None)


def emission_of(shader: Any) -> Any:
    return shader.inputs.get("Emission Color") or shader.inputs["Emission"]


def file_behind(socket: Any) -> Path | None:
    """That of the first image texture that feeds a socket."""
    for link in socket.links:
        image = getattr(link.from_node, "image", None)
        if image and (path := Path(bpy.path.abspath(image.filepath))).is_file():
            return path
        for earlier in link.from_node.inputs:
            if found := file_behind(earlier):
                return found
    return None


def to_kiln(material: Any) -> kiln.Material:
    shader = shader_of(material)
    if not shader and (glow := shader_of(material, "EMISSION")):
        light = np.array(glow.inputs[0].default_value[:3]) * glow.inputs[1].default_value
        return kiln.Material(colour=(0, 0, 0), emission=light)
    if not shader:
        return kiln.Material(colour=material.diffuse_color[:3], alpha=material.diffuse_color[3],
                             roughness=material.roughness, metallic=material.metallic)
    base = shader.inputs["Base Color"]
    picture = file_behind(base)
    strength = shader.inputs["Emission Strength"].default_value
    return kiln.Material(
        colour=(1, 1, 1) if base.links and MADE_FOR not in material else base.default_value[:3],
        alpha=shader.inputs["Alpha"].default_value,
        emission=strength * np.array(emission_of(shader).default_value[:3]),
        roughness=shader.inputs["Roughness"].default_value,
        metallic=shader.inputs["Metallic"].default_value,
        textures={"colour": kiln.Texture(picture)} if picture else {})


def image_of(texture: kiln.Texture, name: str) -> Any:
    if texture.path:
        return bpy.data.images.load(str(texture.path), check_existing=True)
    pixels = texture.pixels[::-1]  # Blender's rows start at the bottom.
    is_linear = pixels.dtype == np.float32
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True,
                                float_buffer=is_linear)
    image.pixels.foreach_set((pixels / (1 if is_linear else 255)).astype(np.float32).reshape(-1))
    image.pack()
    return image


def build_nodes(material: Any, source: kiln.Material, has_colours: bool) -> None:
    """The base colour is the material's own, times its texture, times Cd."""
    material.use_nodes = True
    material.diffuse_color = (*source.colour, source.alpha)
    material.blend_method = "BLEND" if source.alpha < 1 else "OPAQUE"
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.clear()
    shader = nodes.new("ShaderNodeBsdfPrincipled")
    output = nodes.new("ShaderNodeOutputMaterial")
    output.location.x = 300
    links.new(shader.outputs[0], output.inputs[0])
    emission_of(shader).default_value = (*source.emission, 1)
    for name, value in (("Base Color", (*source.colour, 1)), ("Alpha", source.alpha),
                        ("Roughness", source.roughness), ("Metallic", source.metallic),
                        ("Emission Strength", 1)):
        shader.inputs[name].default_value = value

    factors = []
    if "colour" in source.textures:
        factors.append(nodes.new("ShaderNodeTexImage"))
        factors[-1].image = image_of(source.textures["colour"], material.name)
    if has_colours:
        factors.append(nodes.new("ShaderNodeVertexColor"))
        factors[-1].layer_name = "Cd"
    socket = shader.inputs["Base Color"]
    for place, factor in enumerate(factors, 1):
        product = nodes.new("ShaderNodeMixRGB")
        product.blend_type = "MULTIPLY"
        product.inputs[0].default_value = 1
        product.inputs[1].default_value = (*source.colour, 1)
        product.location, factor.location = (-250 * place, 0), (-300 * place - 250, -220)
        links.new(factor.outputs["Color"], product.inputs[2])
        links.new(product.outputs[0], socket)
        socket = product.inputs[1]


def fill_slots(mesh: Any, detail: kiln.Detail, names: list[str], known: Collection[Any]) -> None:
    """A material that the user put in a slot stays there. One that the add-on made is built again
    only if the recipe has changed it, and is first copied if another mesh has it too."""
    given = {each.name: each for each in known if each}
    earlier = dict(zip(json.loads(mesh.get(SLOTS, "[]")), mesh.materials))
    has_colours = "Cd" in mesh.color_attributes
    mesh.materials.clear()
    for name in names:
        material: Any = given.get(name) or earlier.get(name)
        source = detail.materials.get(name, kiln.Material())
        version = hashlib.sha256(pickle.dumps((source, has_colours))).hexdigest()
        is_own = material and name not in given and material.get(MADE_FOR) == name
        if not material and (name or has_colours):
            material = bpy.data.materials.new(name or "Kiln")
        elif is_own and material[VERSION] != version:
            material = material.copy() if material.users > 0 else material
        else:
            mesh.materials.append(material)
            continue
        material[MADE_FOR], material[VERSION] = name, version
        build_nodes(material, source, has_colours)
        mesh.materials.append(material)
    mesh[SLOTS] = json.dumps(names)
