#pragma once

#include <kiln/bake/bake.hpp>

#include "bake/surface.hpp"
#include "geo/attributes/numbers.hpp"
#include "uv/islands.hpp"

namespace kiln::impl {

/// The faces that share one image.
struct Canvas {
  std::vector<std::uint32_t> faces;
  Eigen::Array2i page;  ///< The corner of its square of texture coordinates.
};

/// The primitives that are to be baked, as their texture coordinates lay them out. Faces and
/// triangles have the numbers of `islands.mesh`.
struct Atlas {
  /// Throws as `read_uvs` does.
  Atlas(const Surface& own_surface, const Selected& primitives, const TextureTarget& target);

  /// Where a side starts, in texels from the top left of its image.
  Vec2d place_of(std::uint32_t side, const Canvas& canvas) const {
    const Eigen::Array2d uv = islands.uv(side).cast<double>().array() - canvas.page.cast<double>();
    return size * Vec2d(uv.x(), 1 - uv.y());
  }
  /// Empty for none.
  std::string_view material_of(std::uint32_t face) const {
    return materials[islands.mesh.primitives[face]];
  }

  const Surface& surface;
  Islands islands;
  PrimitiveText materials;
  int size;
  std::vector<std::uint32_t>
      sources;  ///< By triangle: the Surface's, or `no_slot` if it has no area.
  /// Materials share one unless they lie on each other. Each page has its own.
  std::vector<Canvas> canvases;
  double area = 0;            ///< In the layout, as is the next.
  double area_outside = 0;    ///< Off its page.
  double share_unmapped = 0;  ///< Of the surface: what has no area in the layout.
};

}  // namespace kiln::impl
