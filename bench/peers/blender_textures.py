"""Bakes to an image in Cycles: blender ... -- SIZE SAMPLES SIMPLE.obj [DETAILED.obj]

With a detailed model it bakes a normal map, and else ambient occlusion. It prints the processor's
seconds, and the mean red of the texels under the corners.
"""

import sys
import time

import bpy  # type: ignore[import]
import numpy as np


def load(path: str) -> bpy.types.Object:
    bpy.ops.wm.obj_import(filepath=path)
    model = bpy.context.selected_objects[0]
    model.data.polygons.foreach_set("use_smooth", [True] * len(model.data.polygons))
    return model


def main() -> None:
    words = sys.argv[sys.argv.index("--") + 1:]
    size, samples = int(words[0]), int(words[1])
    for old in list(bpy.data.objects):
        bpy.data.objects.remove(old)
    models = [load(path) for path in words[2:]]
    for model in models:
        model.select_set(True)
    simple = bpy.context.view_layer.objects.active = models[0]

    image = bpy.data.images.new("baked", size, size, float_buffer=True, is_data=True)
    material = bpy.data.materials.new("baked")
    material.use_nodes = True
    target = material.node_tree.nodes.new("ShaderNodeTexImage")
    target.image = image
    material.node_tree.nodes.active = target
    simple.data.materials.clear()
    simple.data.materials.append(material)

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = samples
    scene.cycles.use_denoising = False
    scene.cycles.use_adaptive_sampling = False
    scene.world.light_settings.distance = 1000
    start = time.process_time()
    if len(models) == 1:
        bpy.ops.object.bake(type="AO")
    else:
        bpy.ops.object.bake(type="NORMAL", use_selected_to_active=True,
                            cage_extrusion=simple.dimensions.length / 100)
    seconds = time.process_time() - start

    pixels = np.empty(4 * size * size, np.float32)
    image.pixels.foreach_get(pixels)
    uvs = np.empty(2 * len(simple.data.loops), np.float32)
    simple.data.uv_layers[0].data.foreach_get("uv", uvs)
    x, y = (uvs.reshape(-1, 2) * size).astype(int).T
    print("kiln-row", seconds, pixels.reshape(size, size, 4)[y, x, 0].mean())


main()
