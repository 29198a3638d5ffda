#pragma once

#include <kiln/ray/raycaster.hpp>

#include "snapshot/packed.hpp"

namespace kiln::impl {

/// Says which places on a Snapshot a query takes notice of.
class HitTest {
 public:
  /// Throws `type_mismatch` or `invalid_argument` now, so that the tests themselves cannot.
  HitTest(const Snapshot& snapshot, const std::optional<Filter>& filter, float min_alpha = 0);

  bool accepts_all() const { return !filter_ && min_alpha_ == 0; }
  bool accepts(std::size_t triangle) const {
    return !filter_ ||
           filter_->meets(packed_.settings.filter(packed_.triangles.primitives[triangle]));
  }
  bool accepts(std::size_t triangle, const Vec3& weights) const {
    return accepts(triangle) && (min_alpha_ == 0 || alpha_at(triangle, weights) >= min_alpha_);
  }

 private:
  float alpha_at(std::size_t triangle, const Vec3& weights) const;

  const Snapshot& snapshot_;
  const Packed& packed_;
  std::optional<Filter> filter_;
  float min_alpha_;
};

}  // namespace kiln::impl
