#include "spatial/winding_tree.hpp"

#include <algorithm>

namespace kiln::impl {
namespace {

Vec3d centre_of_corners(const Corners3& own) {
  return (own[0].cast<double>() + own[1].cast<double>() + own[2].cast<double>()) / 3;
}

/// By Van Oosterom and Strackee's formula (1983).
double solid_angle(const Corners3& triangle, const Vec3d& place) {
  const Vec3d a = triangle[0].cast<double>() - place;
  const Vec3d b = triangle[1].cast<double>() - place;
  const Vec3d c = triangle[2].cast<double>() - place;
  const Vec3d lengths(a.norm(), b.norm(), c.norm());
  return 2 * std::atan2(a.dot(b.cross(c)),
                        lengths.prod() + lengths.dot(Vec3d(b.dot(c), c.dot(a), a.dot(b))));
}

}  // namespace

WindingTree::WindingTree(std::vector<Corners3> triangles) : triangles_(std::move(triangles)) {
  if (!triangles_.empty()) build(0, static_cast<std::uint32_t>(triangles_.size()));
}

void WindingTree::build(std::uint32_t first, std::uint32_t end) {
  const std::span own = std::span(triangles_).subspan(first, end - first);
  Box3d bounds;
  Vec3d area = Vec3d::Zero();
  Vec3d moment = Vec3d::Zero();
  double mass = 0;
  for (const Corners3& each : own) {
    for (const Vec3& corner : each) bounds.extend(corner.cast<double>());
    const Vec3d vector = polygon_normal(3, [&](std::size_t i) { return each[i]; }) / 2;
    area += vector;
    moment += vector.norm() * centre_of_corners(each);
    mass += vector.norm();
  }
  const Vec3d centre = mass > 0 ? Vec3d(moment / mass) : bounds.center();
  const double squared_radius =
      (bounds.max() - centre).cwiseMax(centre - bounds.min()).squaredNorm();
  const std::size_t number = clusters_.size();
  clusters_.push_back({centre, area, 4 * squared_radius, first, end, 0});

  constexpr std::size_t leaf_size = 4;
  if (own.size() > leaf_size) {
    Eigen::Index axis = 0;
    bounds.sizes().maxCoeff(&axis);
    const std::uint32_t half = (end - first) / 2;
    std::ranges::nth_element(own, own.begin() + half, {},
                             [&](const Corners3& each) { return centre_of_corners(each)[axis]; });
    build(first, first + half);
    build(first + half, end);
  }
  clusters_[number].after = static_cast<std::uint32_t>(clusters_.size());
}

double WindingTree::at(const Vec3d& place) const {
  double angle = 0;
  for (std::size_t number = 0; number < clusters_.size();) {
    const Cluster& own = clusters_[number];
    const Vec3d offset = own.centre - place;
    const double squared = offset.squaredNorm();
    if (squared > own.squared_reach) {
      angle += own.area.dot(offset) / (squared * std::sqrt(squared));
      number = own.after;
      continue;
    }
    const bool is_leaf = own.after == ++number;
    for (std::uint32_t i = own.first; is_leaf && i < own.end; ++i)
      angle += solid_angle(triangles_[i], place);
  }
  return angle / (4 * pi);
}

}  // namespace kiln::impl
