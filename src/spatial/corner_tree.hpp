#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/geometry.hpp"

namespace kiln::impl {

/// Two boxes round some corners. The turned one is what stays thin along a slanting line.
struct CornerBounds {
  Eigen::AlignedBox2f aligned;
  Vec2d centre;
  Vec2d half_length;
  Vec2d half_width;
};

/// A k-d tree over a polygon's corners, each of which can be switched on and off.
class CornerTree {
 public:
  /// Every corner starts switched off.
  void build(std::span<const Vec2> points);
  void set(std::uint32_t corner, bool on);

  /// Calls `found(corner, point)` for corners that are on, within bounds that `reaches`, until one
  /// call returns true. Returns whether one did.
  template <class Reaches, class Found>
  bool search(const Reaches& reaches, const Found& found) const {
    return search(1, 0, static_cast<std::uint32_t>(entries_.size()), reaches, found);
  }

 private:
  static constexpr std::uint32_t leaf_size = 16;

  struct Entry {
    Vec2 point;
    std::uint32_t corner;
    bool on;
  };
  struct Node {
    CornerBounds bounds;
    int on;
  };

  static CornerBounds bound(std::span<const Entry> entries);
  void build(std::size_t node, std::uint32_t begin, std::uint32_t end);

  template <class Reaches, class Found>
  bool search(std::size_t node, std::uint32_t begin, std::uint32_t end, const Reaches& reaches,
              const Found& found) const {
    if (nodes_[node].on == 0 || !reaches(nodes_[node].bounds)) return false;
    if (end - begin <= leaf_size) {
      return std::any_of(entries_.begin() + begin, entries_.begin() + end, [&](const Entry& entry) {
        return entry.on && found(entry.corner, entry.point);
      });
    }
    const std::uint32_t middle = std::midpoint(begin, end);
    return search(2 * node, begin, middle, reaches, found) ||
           search(2 * node + 1, middle, end, reaches, found);
  }

  std::vector<Entry> entries_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> places_;
};

}  // namespace kiln::impl
