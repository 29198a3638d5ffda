#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace kiln::impl {

/// A corner of a flattened polygon. Coordinates are 0 to 2^30, so areas are exact in 64 bits.
struct GridPoint {
  std::int32_t x;
  std::int32_t y;

  bool operator==(const GridPoint&) const = default;
};

struct GridBox {
  GridPoint low;
  GridPoint high;

  void extend(GridPoint p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y)};
  }
};

/// A k-d tree over a polygon's corners, each of which can be switched on and off.
class CornerTree {
 public:
  /// Every corner starts switched off.
  void build(std::span<const GridPoint> points) {
    const auto size = static_cast<std::uint32_t>(points.size());
    entries_.resize(size);
    for (std::uint32_t i = 0; i < size; ++i) entries_[i] = {points[i], i, false};
    nodes_.resize(4 * (size / leaf_size + 1));
    build(1, 0, size);
    places_.resize(size);
    for (std::uint32_t i = 0; i < size; ++i) places_[entries_[i].corner] = i;
  }

  void set(std::uint32_t corner, bool on) {
    const std::uint32_t place = places_[corner];
    if (entries_[place].on == on) return;
    entries_[place].on = on;
    std::uint32_t begin = 0;
    auto end = static_cast<std::uint32_t>(entries_.size());
    for (std::size_t node = 1;;) {
      nodes_[node].on += on ? 1 : -1;
      if (end - begin <= leaf_size) return;
      const std::uint32_t middle = std::midpoint(begin, end);
      (place < middle ? end : begin) = middle;
      node = 2 * node + (place < middle ? 0 : 1);
    }
  }

  /// Calls `found(corner)` for corners that are on, in boxes that `reaches`, until one call returns
  /// true. Returns whether one did.
  template <class Reaches, class Found>
  bool search(const Reaches& reaches, const Found& found) const {
    return search(1, 0, static_cast<std::uint32_t>(entries_.size()), reaches, found);
  }

 private:
  static constexpr std::uint32_t leaf_size = 12;

  struct Entry {
    GridPoint point;
    std::uint32_t corner;
    bool on;
  };
  struct Node {
    GridBox box;
    int on;
  };

  void build(std::size_t node, std::uint32_t begin, std::uint32_t end) {
    GridBox box{entries_[begin].point, entries_[begin].point};
    for (std::uint32_t i = begin; i < end; ++i) box.extend(entries_[i].point);
    nodes_[node] = {box, 0};
    if (end - begin <= leaf_size) return;
    const auto axis =
        box.high.x - box.low.x >= box.high.y - box.low.y ? &GridPoint::x : &GridPoint::y;
    const std::uint32_t middle = std::midpoint(begin, end);
    std::nth_element(entries_.begin() + begin, entries_.begin() + middle, entries_.begin() + end,
                     [&](const Entry& a, const Entry& b) { return a.point.*axis < b.point.*axis; });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  template <class Reaches, class Found>
  bool search(std::size_t node, std::uint32_t begin, std::uint32_t end, const Reaches& reaches,
              const Found& found) const {
    if (nodes_[node].on == 0 || !reaches(nodes_[node].box)) return false;
    if (end - begin <= leaf_size) {
      return std::any_of(entries_.begin() + begin, entries_.begin() + end,
                         [&](const Entry& entry) { return entry.on && found(entry.corner); });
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
