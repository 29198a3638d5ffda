#pragma once

#include <cstdint>
#include <optional>

#include "base/geometry.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {

struct Closest {
  std::uint32_t triangle;
  Vec3d weights;
  double distance;
};

/// The nearest place on the scene's triangles to a local position. Of triangles that tie, the first
/// is taken, so the answer does not depend on the shape of the tree.
std::optional<Closest> find_closest(const Scene& scene, const Vec3& position, float max_distance);

}  // namespace kiln::impl
