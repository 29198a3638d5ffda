#pragma once

// Every simple shape is a convex core with a radius round it. If two cores are apart, their nearest
// places decide; otherwise the separating axis on which they overlap least does.

#include <array>
#include <optional>
#include <vector>

#include <kiln/collide/contact.hpp>

#include "base/geometry.hpp"

namespace kiln::impl {

struct Convex2 {
  /// Throws `invalid_argument`.
  explicit Convex2(const Shape2& shape);

  std::size_t size() const { return polygon ? polygon->size() : count; }
  Vec2d corner(std::size_t i) const {
    return (polygon ? (*polygon)[i % polygon->size()] : corners[i % count]).cast<double>();
  }

  std::array<Vec2, 4> corners;
  std::size_t count = 0;
  const std::vector<Vec2>* polygon = nullptr;  ///< In place of the corners.
  double radius = 0;
};

/// Its core is a segment, which may be a point; a triangle; or a box.
struct Convex3 {
  /// Throws `invalid_argument`.
  explicit Convex3(const Shape3& shape);
  explicit Convex3(const std::array<Vec3, 3>& triangle);

  Eigen::AlignedBox3d bounds() const;

  std::array<Vec3d, 8> corners;  ///< A box's corner i is on the high side of axis k if i has bit k.
  std::size_t count = 0;         ///< 2, 3 or 8.
  Eigen::Matrix3d axes;          ///< Of a box.
  double radius = 0;
};

std::optional<Contact<Vec3>> contact_of(const Convex3& a, const Convex3& b);

/// The float box that holds a box of doubles.
template <int N>
Eigen::AlignedBox<float, N> rounded_out(const Eigen::AlignedBox<double, N>& box) {
  const double most = std::numeric_limits<float>::max();
  Eigen::AlignedBox<float, N> result(
      box.min().cwiseMax(-most).cwiseMin(most).template cast<float>(),
      box.max().cwiseMax(-most).cwiseMin(most).template cast<float>());
  for (int i = 0; i < N; ++i) {
    if (result.min()[i] > box.min()[i])
      result.min()[i] = std::nextafter(result.min()[i], -unlimited);
    if (result.max()[i] < box.max()[i])
      result.max()[i] = std::nextafter(result.max()[i], unlimited);
  }
  return result;
}

}  // namespace kiln::impl
