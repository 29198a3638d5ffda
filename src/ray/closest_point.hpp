#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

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

/// The weights of the point of a triangle that is nearest the origin. The triangle may be flat.
Vec3d nearest_weights(const std::array<Vec3d, 3>& corners);

/// Lists, in order, the triangles whose bounds come within `radius` of a local position.
void find_near(const Scene& scene, const Vec3& position, float radius,
               std::vector<std::uint32_t>& triangles);

}  // namespace kiln::impl
