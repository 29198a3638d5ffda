#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include <kiln/base/slot.hpp>

#include "base/array.hpp"
#include "base/geometry.hpp"
#include "base/platform.hpp"

namespace kiln::impl {

/// A hash grid of points that are all farther apart than a distance, which bounds how many share a
/// cell.
class PointGrid {
 public:
  /// For up to `count` points within `bounds`.
  PointGrid(double distance, const Eigen::AlignedBox3d& bounds, std::size_t count)
      : distance_(distance), buckets_(std::bit_ceil(2 * count + 1), no_slot) {
    // In cells well over the distance, most searches stay within one. The odd origin keeps the
    // planes that models are built on away from cell walls.
    const double size = bounds.diagonal().norm();
    const double spacing = size / std::sqrt(static_cast<double>(count + 1)) / 4;
    const double cell =
        std::max({std::clamp(spacing, 2.5 * distance, 32 * distance), size * 0x1p-30, 1e-300});
    per_cell_ = 1 / cell;
    origin_ = bounds.min() - Vec3d::Constant(1.41 * cell);
    entries_.reserve(count);
  }

  /// The lowest id within the distance, or `no_slot`.
  std::uint32_t find(const Vec3& position) const {
    const Vec3d p = position.cast<double>();
    const Cell low = cell_of(p - Vec3d::Constant(distance_));
    const Cell high = cell_of(p + Vec3d::Constant(distance_));
    std::uint32_t found = no_slot;
    for (std::int64_t x = low.x(); x <= high.x(); ++x) {
      for (std::int64_t y = low.y(); y <= high.y(); ++y) {
        for (std::int64_t z = low.z(); z <= high.z(); ++z) {
          for (std::uint32_t i = buckets_[bucket_of({x, y, z})]; i != no_slot;
               i = entries_[i].next) {
            const bool is_near =
                (entries_[i].position.cast<double>() - p).squaredNorm() <= distance_ * distance_;
            if (is_near) found = std::min(found, entries_[i].id);
          }
        }
      }
    }
    return found;
  }

  /// Starts to fetch what a later `find` here will need.
  void prefetch(const Vec3& position) const {
    impl::prefetch(&buckets_[bucket_of(cell_of(position.cast<double>()))]);
  }

  void insert(const Vec3& position, std::uint32_t id) {
    std::uint32_t& head = buckets_[bucket_of(cell_of(position.cast<double>()))];
    entries_.push_back(
        {position, id, std::exchange(head, static_cast<std::uint32_t>(entries_.size()))});
  }

 private:
  using Cell = Eigen::Matrix<std::int64_t, 3, 1>;

  struct Entry {
    Vec3 position;
    std::uint32_t id;
    std::uint32_t next;
  };

  Cell cell_of(const Vec3d& p) const { return ((p - origin_) * per_cell_).cast<std::int64_t>(); }

  std::size_t bucket_of(const Cell& cell) const {
    const auto bits = cell.cast<std::uint64_t>().eval();
    const std::uint64_t mixed = bits.x() * 0x9E3779B97F4A7C15 ^ bits.y() * 0xBF58476D1CE4E5B9 ^
                                bits.z() * 0x94D049BB133111EB;
    return (mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93 >> 32 & (buckets_.size() - 1);
  }

  double distance_;
  double per_cell_;
  Vec3d origin_;
  Array<std::uint32_t> buckets_;
  Array<Entry> entries_;
};

}  // namespace kiln::impl
