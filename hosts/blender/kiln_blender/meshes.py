"""Between a Blender mesh and a Detail. Blender's loops are Kiln's vertices, and its Z is up."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kiln

from . import materials

TO_KILN = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)
TABLES = {"POINT": "points", "CORNER": "vertices", "FACE": "primitives"}
# Blender's plain types of attribute: the field that has a value, its components and their type.
PLAIN_TYPES = {"FLOAT": ("value", 1, "f4"), "INT": ("value", 1, "i4"),
               "FLOAT_VECTOR": ("vector", 3, "f4")}
OWN_NAMES = {"P", "N", "Cd", "Alpha", "material", "position", "material_index",
             "uv", *(f"uv{number}" for number in range(2, 9))}


def read(items: Any, field: str, size: int = 1, dtype: str = "f4") -> NDArray[Any]:
    values = np.empty(len(items) * size, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, size) if size > 1 else values


def write(items: Any, field: str, values: Any, dtype: str = "f4") -> None:
    items.foreach_set(field, np.ascontiguousarray(values, dtype).reshape(-1))


def uv_name(number: int) -> str:
    return f"uv{number + 1}" if number > 0 else "uv"


def slots_of(thing: Any) -> list[Any]:
    return [slot.material for slot in thing.material_slots]


def to_kiln_matrix(matrix: Any) -> NDArray[np.float64]:
    axes = np.identity(4)
    axes[:3, :3] = TO_KILN
    return np.asarray(axes @ np.array(matrix) @ axes.T)


def to_detail(mesh: Any, slots: list[Any], ignored_colours: Collection[str] = (),
              with_plain_attributes: bool = True) -> kiln.Detail:
    """`slots` are the materials that the polygons' numbers stand for."""
    detail = kiln.Detail.from_arrays(read(mesh.vertices, "co", 3) @ TO_KILN.T,
                                     read(mesh.loops, "vertex_index", 1, "i4"),
                                     counts=read(mesh.polygons, "loop_total", 1, "i4"))
    if hasattr(mesh, "calc_normals_split"):  # Blender 4.1 and later keep them current.
        mesh.calc_normals_split()
    detail.vertices["N"] = read(mesh.loops, "normal", 3) @ TO_KILN.T
    for number, layer in enumerate(mesh.uv_layers):
        detail.vertices[uv_name(number)] = read(layer.data, "uv", 2)

    colours = [each for each in mesh.color_attributes if each.name not in ignored_colours]
    if colours:
        shown = mesh.color_attributes.active_color
        chosen = shown if shown in colours else colours[0]
        rgba = read(chosen.data, "color", 4)
        table = getattr(detail, TABLES[chosen.domain])
        table["Cd"] = rgba[:, :3]
        if np.any(rgba[:, 3] < 1):
            table["Alpha"] = rgba[:, 3]

    for each in mesh.attributes if with_plain_attributes else ():
        is_plain = each.data_type in PLAIN_TYPES and each.domain in TABLES
        if is_plain and each.name not in OWN_NAMES and not each.name.startswith("."):
            values = read(each.data, *PLAIN_TYPES[each.data_type])
            getattr(detail, TABLES[each.domain])[each.name] = values

    if any(slots):
        names = np.array([slot.name if slot else "" for slot in slots], object)
        numbers = read(mesh.polygons, "material_index", 1, "i4")
        detail.primitives["material"] = names.take(numbers, mode="clip")
        for slot in filter(None, slots):
            detail.materials[slot.name] = materials.to_kiln(slot)
    return detail


def add_loose_edges(detail: kiln.Detail, mesh: Any) -> None:
    """As polylines, joined end to end so that they can serve as paths."""
    is_loose = np.ones(len(mesh.edges), bool)
    is_loose[read(mesh.loops, "edge_index", 1, "i4")] = False
    if is_loose.any():
        edges = read(mesh.edges, "vertices", 2, "i4")[is_loose]
        detail.join(group=detail.add_primitives(edges, closed=False))


def at_corners(detail: kiln.Detail, name: str) -> NDArray[Any] | None:
    """The value that each vertex sees, from whichever domain has it."""
    if name in detail.vertices:
        return detail.vertices[name]
    if name in detail.points:
        return detail.points[name][detail.vertices.points]
    if name in detail.primitives:
        return detail.primitives[name][detail.vertices.primitives]
    if name in detail.detail:
        return np.repeat([detail.detail[name]], len(detail.vertices), axis=0)
    return None


def set_colours(mesh: Any, name: str, rgb: NDArray[Any], alpha: Any = 1) -> None:
    """A row for each loop, which may be one grey. It becomes the colour attribute on show."""
    if name in mesh.color_attributes:
        mesh.color_attributes.remove(mesh.color_attributes[name])
    rgba = np.empty((len(rgb), 4), np.float32)
    rgba[:, :3] = rgb[:, :3] if rgb.ndim > 1 else rgb[:, None]
    rgba[:, 3] = alpha
    layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER")  # Blender may change its name.
    write(layer.data, "color", rgba)
    mesh.color_attributes.active_color = layer


def without_keyholes(detail: kiln.Detail) -> None:
    """Blender has no polygon that passes a point twice, so each such becomes triangles."""
    pairs = detail.vertices.primitives.astype(np.int64) << 32 | detail.vertices.points
    pairs.sort()
    keyholes = pairs[1:][pairs[1:] == pairs[:-1]] >> 32
    if len(keyholes) > 0:
        detail.triangulate(group=keyholes)


def write_topology(detail: kiln.Detail, mesh: Any) -> NDArray[np.bool_]:
    """Polylines become loose edges. Returns which of the Detail's vertices became loops."""
    points, indices, counts = detail.to_arrays()
    closed = detail.primitives.closed
    owners = detail.vertices.primitives
    is_loop: NDArray[np.bool_] = closed[owners]
    starts_edge = ~is_loop[:-1] & (owners[:-1] == owners[1:])
    edges = np.column_stack([indices[:-1][starts_edge], indices[1:][starts_edge]])

    mesh.clear_geometry()
    mesh.vertices.add(len(points))
    mesh.edges.add(len(edges))
    mesh.loops.add(np.count_nonzero(is_loop))
    mesh.polygons.add(np.count_nonzero(closed))
    write(mesh.vertices, "co", points @ TO_KILN)
    write(mesh.edges, "vertices", edges, "i4")
    write(mesh.loops, "vertex_index", indices[is_loop], "i4")
    write(mesh.polygons, "loop_start", np.cumsum(counts[closed]) - counts[closed], "i4")
    write(mesh.polygons, "loop_total", counts[closed], "i4")
    mesh.update(calc_edges=True, calc_edges_loose=True)
    return is_loop


def write_plain_attributes(detail: kiln.Detail, mesh: Any, is_loop: NDArray[np.bool_]) -> None:
    kept_rows = {"POINT": slice(None), "CORNER": is_loop, "FACE": detail.primitives.closed}
    for domain, table in TABLES.items():
        for name, values in getattr(detail, table).items():
            kind = {("f", ()): "FLOAT", ("i", ()): "INT", ("f", (3,)): "FLOAT_VECTOR"}.get(
                (values.dtype.kind, values.shape[1:]))
            if kind and name not in OWN_NAMES:
                field, _, dtype = PLAIN_TYPES[kind]
                write(mesh.attributes.new(name, kind, domain).data, field,
                      values[kept_rows[domain]], dtype)


def to_mesh(detail: kiln.Detail, mesh: Any, known_materials: Collection[Any] = ()) -> None:
    """Replaces the mesh's geometry. A material with the name of a known one is that one."""
    detail = detail.duplicate()
    if detail.prototypes:
        detail.unpack()
    without_keyholes(detail)
    is_loop = write_topology(detail, mesh)
    if not is_loop.any():
        mesh.materials.clear()
        return write_plain_attributes(detail, mesh, is_loop)

    for number in range(8):
        if (uvs := at_corners(detail, uv_name(number))) is not None:
            layer = mesh.uv_layers.new(name=uv_name(number) if number > 0 else "UVMap")
            write(layer.data, "uv", uvs[is_loop, :2])
    if (colours := at_corners(detail, "Cd")) is not None:
        alphas = at_corners(detail, "Alpha")
        set_colours(mesh, "Cd", colours[is_loop], 1 if alphas is None else alphas[is_loop])
    write_plain_attributes(detail, mesh, is_loop)

    names = at_corners(detail, "material")
    firsts = detail.primitives.starts[detail.primitives.closed]
    used, numbers = np.unique(names[firsts] if names is not None else [""] * len(firsts),
                              return_inverse=True)
    materials.fill_slots(mesh, detail, [str(name) for name in used], known_materials)
    write(mesh.polygons, "material_index", numbers, "i4")

    if (normals := at_corners(detail, "N")) is not None:
        write(mesh.polygons, "use_smooth", np.ones(len(mesh.polygons)), "?")
        if hasattr(mesh, "use_auto_smooth"):  # Before 4.1, custom normals need it.
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set(normals[is_loop] @ TO_KILN)
    mesh.update()
