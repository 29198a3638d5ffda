#pragma once

#include <kiln/base/math.hpp>

#include "base/platform.hpp"

namespace kiln::impl {

/// A box of up to four dimensions in two vector registers. Whether two touch is a toss-up, so it is
/// worked out without a branch. Axes that are not used are 0.
struct Box4 {
  template <int N>
  static Box4 of(const Eigen::AlignedBox<float, N>& box) {
    const auto wide = [](const auto& corner) {
      return Float4{corner[0], corner[1], N > 2 ? corner[N - 1] : 0, 0};
    };
    return {wide(box.min()), wide(box.max())};
  }
  static Box4 at(const Vec3& place) {
    const Float4 wide{place.x(), place.y(), place.z(), 0};
    return {wide, wide};
  }
  static Box4 nothing() {
    const Float4 far{unlimited, unlimited, unlimited, unlimited};
    return {far, -far};
  }

  Box3 narrowed() const { return {Vec3(low[0], low[1], low[2]), Vec3(high[0], high[1], high[2])}; }
  bool touches(const Box4& other) const { return are_in_order(low, other.high, other.low, high); }
  Box4 merged(const Box4& other) const {
    return {least_of(low, other.low), greatest_of(high, other.high)};
  }

  Float4 low;
  Float4 high;
};

}  // namespace kiln::impl
