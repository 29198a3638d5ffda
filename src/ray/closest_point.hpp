#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/geometry.hpp"
#include "ray/hit_test.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {

struct Closest {
  std::uint32_t triangle;
  Vec3d weights;
  double distance;
  std::uint32_t part = 0;
};

/// The nearest place on one triangle to a local position.
Closest nearest_on(const Scene& scene, std::uint32_t triangle, const Vec3& position,
                   std::uint32_t part = 0);

/// The nearest place on the scene's triangles to a local position. Of triangles that tie, the first
/// is taken, so the answer does not depend on the shape of the tree.
std::optional<Closest> find_closest(const Scene& scene, const Vec3& position, double max_distance,
                                    const HitTest* test = nullptr);

/// Lists, in order, the triangles of part 0 that may come within `radius` of a local position.
void find_near(const Scene& scene, const Vec3& position, float radius,
               std::vector<std::uint32_t>& triangles);

}  // namespace kiln::impl
