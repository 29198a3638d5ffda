#pragma once

#include "ops/topology/triangle_mesh.hpp"

namespace kiln::impl {

/// The texture coordinates of one name, by vertex slot. Any that is not finite is 0. Throws
/// `not_found` or `type_mismatch`.
Array<Vec2> read_uvs(const Store& store, std::string_view name);

/// Sets them for the mesh's polygons, and keeps any tangents true.
void write_uvs(Store& store, const TriangleMesh& mesh, std::string_view name,
               std::span<const Vec2> uvs);

}  // namespace kiln::impl
