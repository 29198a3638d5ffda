#include "bake/hemisphere.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/geometry.hpp"

namespace kiln::impl {
namespace {

std::uint32_t morton_code(const Vec3d& direction) {
  const auto x = static_cast<std::uint32_t>((direction.x() + 1) * 32767);
  const auto y = static_cast<std::uint32_t>((direction.y() + 1) * 32767);
  std::uint32_t code = 0;
  for (int bit = 15; bit >= 0; --bit) code = code << 2 | (x >> bit & 1) << 1 | (y >> bit & 1);
  return code;
}

}  // namespace

Hemisphere::Hemisphere(std::size_t count) {
  std::vector<std::pair<std::uint32_t, Vec3d>> directions(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double area = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    const double angle = 2 * pi * std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    const Vec3d direction(std::sqrt(area) * std::cos(angle), std::sqrt(area) * std::sin(angle),
                          std::sqrt(1 - area));
    directions[i] = {morton_code(direction), direction};
  }
  std::stable_sort(directions.begin(), directions.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [code, direction] : directions) {
    for (int axis = 0; axis < 3; ++axis)
      local_[axis].push_back(static_cast<float>(direction[axis]));
  }
}

Directions Hemisphere::orient(const Vec3& normal, float turn, Scratch& scratch) const {
  const Vec3 side = normal.unitOrthogonal();
  const auto angle = static_cast<float>(2 * pi * turn);
  const Vec3 u = std::cos(angle) * side + std::sin(angle) * normal.cross(side);
  const Vec3 v = normal.cross(u);

  const std::size_t count = local_[0].size();
  scratch.resize(3 * count);
  const auto along = [&](int axis) {
    const std::span<float> out(&scratch[axis * count], count);
    const std::array row{u[axis], v[axis], normal[axis]};
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = row[0] * local_[0][i] + row[1] * local_[1][i] + row[2] * local_[2][i];
    }
    return out;
  };
  return {along(0), along(1), along(2)};
}

}  // namespace kiln::impl
