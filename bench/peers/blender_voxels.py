"""Remeshes with voxels: blender ... -- SIZE MODEL.obj

It prints the processor's seconds, the count of faces and the volume.
"""

import sys
import time

import bmesh  # type: ignore[import]
import bpy  # type: ignore[import]


def main() -> None:
    size, path = sys.argv[sys.argv.index("--") + 1:]
    bpy.ops.wm.obj_import(filepath=path)
    model = bpy.context.view_layer.objects.active = bpy.context.selected_objects[0]
    model.data.remesh_voxel_size = float(size)
    model.data.use_remesh_preserve_volume = False
    start = time.process_time()
    bpy.ops.object.voxel_remesh()
    seconds = time.process_time() - start
    result = bmesh.new()
    result.from_mesh(model.data)
    print("kiln-row", seconds, len(result.faces), result.calc_volume())


main()
