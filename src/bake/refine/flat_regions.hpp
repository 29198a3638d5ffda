#pragma once

#include <vector>

#include "bake/surface.hpp"

namespace kiln::impl {

/// Triangles in one plane, over which every attribute is linear. So the edges between them can be
/// drawn in any other way, and nothing will look different.
struct CoplanarRegion {
  enum class Kind : std::uint8_t {
    baked,
    unbaked,     ///< It is only split to match its neighbours.
    degenerate,  ///< So is this, which has no area and hence no plane.
    frozen,      ///< Two of its corners are at one place, or nowhere. Its edges stay whole.
  };

  /// Seen from the front, in units that give all that is baked an area of 1.
  Vec2d flat(const Vec3d& position) const { return axes * (position - origin); }

  Kind kind;
  Vec3d origin;
  Eigen::Matrix<double, 2, 3> axes;
  float fatness;  ///< Twice its area over the square of its length.
  std::vector<std::uint32_t> triangles;
};

/// Each of the Surface's triangles is in one. In each, a place has just one point.
std::vector<CoplanarRegion> find_flat_regions(const Surface& surface);

}  // namespace kiln::impl
