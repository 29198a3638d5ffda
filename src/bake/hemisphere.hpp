#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <kiln/base/math.hpp>

#include "base/geometry.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {

/// Cosine-weighted directions of low discrepancy: a sunflower spiral on the unit disc, lifted to
/// the hemisphere. They are listed so that each packet's rays stay together.
class Hemisphere {
 public:
  /// A smaller angle, in radians, narrows them to a cone. A lone direction is the normal itself.
  explicit Hemisphere(std::size_t count, double half_angle = pi / 2);

  /// Room for `orient` to work in; one for each thread.
  using Scratch = std::vector<float>;

  /// The directions about a unit normal, turned about it by a fraction of a circle.
  Directions orient(const Vec3& normal, float turn, Scratch& scratch) const;

 private:
  std::array<std::vector<float>, 3> local_;
};

}  // namespace kiln::impl
