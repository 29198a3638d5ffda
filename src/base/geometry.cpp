#include "base/geometry.hpp"

#include <algorithm>
#include <cmath>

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

}  // namespace kiln::impl
