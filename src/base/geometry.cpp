#include "base/geometry.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

namespace kiln::impl {

std::vector<Vec2d> circle_steps(int steps, double turns) {
  std::vector<Vec2d> result(static_cast<std::size_t>(steps) + 1);
  for (int i = 0; i <= steps; ++i) {
    const double quarters = 4 * turns * i / steps;
    result[i] = {std::cos(quarters * pi / 2), std::sin(quarters * pi / 2)};
    if (quarters == std::round(quarters)) result[i] = result[i].array().round();
  }
  return result;
}

void mend_wrapped_uvs(std::span<Vec2> uvs, const std::vector<bool>& is_on_axis) {
  float highest = 0;
  for (std::size_t i = 0; i < uvs.size(); ++i) {
    if (!is_on_axis[i]) highest = std::max(highest, uvs[i].x());
  }
  float sum = 0;
  float count = 0;
  for (std::size_t i = 0; i < uvs.size(); ++i) {
    if (is_on_axis[i]) continue;
    if (highest - uvs[i].x() > 0.5F) uvs[i].x() += 1;
    sum += uvs[i].x();
    ++count;
  }
  const float mean = count > 0 ? sum / count : 0.5F;
  for (std::size_t i = 0; i < uvs.size(); ++i) {
    if (is_on_axis[i]) uvs[i].x() = mean;
    if (mean > 1) uvs[i].x() -= 1;
  }
}

Eigen::Matrix3d principal_axes(const Eigen::Matrix4d& moments) {
  const Vec3d sum = moments.col(3).head<3>();
  const Eigen::Matrix3d spread =
      moments.topLeftCorner<3, 3>() - sum * sum.transpose() / moments(3, 3);
  return Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(spread).eigenvectors();
}

Vec3d nearest_weights(const std::array<Vec3d, 3>& corners) {
  const auto& [a, b, c] = corners;
  const Vec3d normal = (b - a).cross(c - a);
  const Vec3d areas(normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)),
                    normal.dot(a.cross(b - a)));
  if (areas.minCoeff() >= 0 && areas.sum() > 0) return areas / areas.sum();

  Vec3d best = Vec3d::UnitX();
  double least = std::numeric_limits<double>::infinity();
  for (int from = 0; from < 3; ++from) {
    const int to = (from + 1) % 3;
    const Vec3d edge = corners[to] - corners[from];
    const double length = edge.squaredNorm();
    const double t = length > 0 ? std::clamp(-corners[from].dot(edge) / length, 0.0, 1.0) : 0;
    const double distance = (corners[from] + t * edge).squaredNorm();
    if (distance >= least) continue;
    least = distance;
    best = (1 - t) * Vec3d::Unit(from) + t * Vec3d::Unit(to);
  }
  return best;
}

}  // namespace kiln::impl
