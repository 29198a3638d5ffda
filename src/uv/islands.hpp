#pragma once

#include "uv/plane_map.hpp"
#include "uv/uv_values.hpp"

namespace kiln::impl {

/// The charts that some texture coordinates already have.
struct Islands {
  /// Throws as `read_uvs` does.
  Islands(const Store& store, const Selected& primitives, std::string_view attribute);

  const Vec2& uv(std::uint32_t side) const { return uvs[mesh.vertices[side]]; }
  std::array<Vec2, 3> corners(std::uint32_t triangle) const {
    return {uv(3 * triangle), uv(3 * triangle + 1), uv(3 * triangle + 2)};
  }
  /// In the layout. It is negative for a mirror image.
  double area(std::uint32_t triangle) const;
  /// Whether the surface goes on across a side, and the layout does not.
  bool is_seam(std::uint32_t side) const {
    const std::uint32_t twin = mesh.twins[side];
    return twin != no_slot && (uv(side) != uv(next_side(twin)) || uv(twin) != uv(next_side(side)));
  }
  /// Whether the layout ends there.
  bool is_border(std::uint32_t side) const { return mesh.twins[side] == no_slot || is_seam(side); }
  std::uint32_t island_of(std::uint32_t triangle) const { return numbers[mesh.faces[triangle]]; }

  Array<Vec2> uvs;  ///< By vertex slot.
  TriangleMesh mesh;
  std::vector<std::uint32_t> numbers;  ///< By face: its island.
  std::size_t count = 0;
};

}  // namespace kiln::impl
