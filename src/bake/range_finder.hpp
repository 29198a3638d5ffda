#pragma once

#include <algorithm>

#include "bake/run_bake.hpp"
#include "bake/sampling/samples.hpp"

namespace kiln::impl {

/// Whether values are going where they belong between 0 and 1: to a colour, or a texture.
enum class Bounds : std::uint8_t { none, unit };

/// Decides which results become 0 and 1.
class RangeFinder {
 public:
  RangeFinder(const Bake& bake, const BakeOptions& options)
      : kind_(bake.quantity.kind), given_(options.range) {}

  /// Whether it has to see all values first.
  bool depends_on_values(Bounds bounds) const {
    return !given_ && bounds == Bounds::unit &&
           (kind_ == Quantity::Kind::length || kind_ == Quantity::Kind::curvature);
  }

  void add(Bounds bounds, std::span<const Vec4> values) {
    if (!depends_on_values(bounds)) return;
    for (const Vec4& value : values) {
      if (!is_missing(value)) sizes_.push_back(std::abs(value.x()));
    }
  }

  std::optional<Vec2> range_for(Bounds bounds) {
    if (given_ || bounds == Bounds::none) return given_;
    if (kind_ == Quantity::Kind::direction) return Vec2(-1, 1);
    if (!depends_on_values(bounds)) return std::nullopt;
    // From 0 up, or either side of 0, as far as all but the most extreme twentieth of the values
    // go.
    if (most_ == 0) {
      const auto nearly_last = sizes_.begin() + std::ssize(sizes_) * 19 / 20;
      std::ranges::nth_element(sizes_, nearly_last);
      most_ = *nearly_last > 0 ? *nearly_last : std::ranges::max(sizes_);
      if (most_ == 0) most_ = 1;
    }
    return Vec2(kind_ == Quantity::Kind::curvature ? -most_ : 0, most_);
  }

 private:
  Quantity::Kind kind_;
  std::optional<Vec2> given_;
  std::vector<float> sizes_{0};
  float most_ = 0;
};

inline Vec4 in_range(const Vec4& value, const Vec2& range) {
  return ((value.array() - range.x()) / (range.y() - range.x())).max(0).min(1);
}

}  // namespace kiln::impl
