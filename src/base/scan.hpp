#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "base/geometry.hpp"

namespace kiln::impl {

/// The cells of a grid from `begin` up to `end`, on both axes.
struct CellRange {
  Eigen::Array2i begin;
  Eigen::Array2i end;
};

/// Calls `visit(y, begin, end)` for each row of the cells whose centres a triangle covers. Two that
/// share a side never both cover a centre, and leave none between them.
template <class Visit>
void scan_triangle(std::array<Vec2d, 3> corners, const CellRange& range, const Visit& visit) {
  const auto order = [&](std::size_t i, std::size_t k) {
    if (corners[k].y() < corners[i].y()) std::swap(corners[i], corners[k]);
  };
  order(0, 1);
  order(1, 2);
  order(0, 1);
  const auto first_from = [&](double place, int axis) {
    return static_cast<int>(
        std::ceil(std::clamp<double>(place - 0.5, range.begin[axis], range.end[axis])));
  };
  const auto x_at = [](const Vec2d& low, const Vec2d& high, double y) {
    return low.x() + (y - low.y()) / (high.y() - low.y()) * (high.x() - low.x());
  };
  const auto& [low, middle, high] = corners;
  const int top = first_from(high.y(), 1);
  for (int row = first_from(low.y(), 1); row < top; ++row) {
    const double y = row + 0.5;
    const int one = first_from(x_at(low, high, y), 0);
    const int other = first_from(y < middle.y() ? x_at(low, middle, y) : x_at(middle, high, y), 0);
    if (one != other) visit(row, std::min(one, other), std::max(one, other));
  }
}

}  // namespace kiln::impl
