#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "base/array.hpp"
#include "base/geometry.hpp"
#include "spatial/box4.hpp"

namespace kiln::impl {

/// A bounding volume hierarchy over boxes that mostly stay put, with one in each leaf. It is split
/// at medians, so it needs no links, is at most 32 deep, and is the same at any thread count.
class BoxTree {
 public:
  BoxTree() = default;
  /// Items are numbered as the boxes are, which must be finite.
  explicit BoxTree(std::span<const Box3> boxes);

  const Box3& bounds() const { return bounds_; }

  /// By item, its leaf's place in the order of the leaves.
  std::vector<std::uint32_t> ranks() const;
  /// Gives a leaf another box. The tree stays right, but is slow if boxes move far.
  void refit(std::uint32_t rank, const Box3& box);

  /// Calls `visit(item)` for each box that touches a region, until it returns true. Returns whether
  /// it did.
  template <class Visit>
  bool find(const Box3& region, const Visit& visit) const {
    return !items_.empty() && find(root(), Box4::of(region), visit);
  }

  /// Calls `visit(item)` for the items whose boxes a segment passes through, and a few beside it.
  template <class Visit>
  void find_along(const Vec3d& start, const Vec3d& along, const Visit& visit) const {
    if (!items_.empty()) find_along(root(), start, along.cwiseInverse(), visit);
  }

  /// Calls `visit(item)` for the items whose boxes are within some distance of a place, the nearer
  /// ones first. It returns the square of the distance within which to go on looking.
  template <class Visit>
  void find_nearest(const Vec3& place, double squared_limit, const Visit& visit) const {
    find_in_order([&](const Box4& box) { return squared_gap(box, place); }, squared_limit, visit);
  }

  /// The same for any `measure(box)` that is no more for a box than for those inside it.
  template <class Measure, class Limit, class Visit>
  void find_in_order(const Measure& measure, Limit limit, const Visit& visit) const {
    if (!items_.empty()) find_in_order(root(), measure, limit, visit);
  }

  /// The same as `find` for pairs of items from two trees. `to_other(box)` and `from_other(box)`
  /// bound a box of one tree in the other's frame.
  template <class Map, class Visit>
  bool find_pairs(const BoxTree& other, const Map& to_other, const Map& from_other,
                  const Visit& visit) const {
    if (items_.empty() || other.items_.empty()) return false;
    return PairSearch<Map, Visit>{*this, other, to_other, from_other, visit}.run(
        {root(), to_other(boxes_[0])}, {other.root(), from_other(other.boxes_[0])});
  }

 private:
  struct Node {
    Node first_child() const { return {index + 1, first, count / 2}; }
    Node second_child() const {
      return {index + count / 2 * 2, first + count / 2, count - count / 2};
    }

    std::uint32_t index;
    std::uint32_t first;  // Of its items.
    std::uint32_t count;
  };
  struct Item {
    Vec3 centre;
    std::uint32_t number;
  };

  template <class Map, class Visit>
  struct PairSearch {
    struct Side {
      Node node;
      Box4 mapped;
    };

    bool may_touch(const Side& a, const Side& b) const {
      return own.boxes_[a.node.index].touches(b.mapped) &&
             other.boxes_[b.node.index].touches(a.mapped);
    }

    bool run(const Side& a, const Side& b) const {
      if (!may_touch(a, b)) return false;
      if (a.node.count == 1 && b.node.count == 1)
        return visit(own.items_[a.node.first], other.items_[b.node.first]);
      // The larger is split, judged in both frames.
      const auto size = [](const Box4& box) {
        const Float4 sides = box.high - box.low;
        return sides[0] + sides[1] + sides[2];
      };
      if (b.node.count == 1 ||
          (a.node.count > 1 && size(own.boxes_[a.node.index]) * size(a.mapped) >=
                                   size(other.boxes_[b.node.index]) * size(b.mapped))) {
        const auto step = [&](Node child) {
          return run({child, to_other(own.boxes_[child.index])}, b);
        };
        return step(a.node.first_child()) || step(a.node.second_child());
      }
      const auto step = [&](Node child) {
        return run(a, {child, from_other(other.boxes_[child.index])});
      };
      return step(b.node.first_child()) || step(b.node.second_child());
    }

    const BoxTree& own;
    const BoxTree& other;
    const Map& to_other;
    const Map& from_other;
    const Visit& visit;
  };

  Node root() const { return {0, 0, static_cast<std::uint32_t>(items_.size())}; }
  void build(std::span<const Box3> boxes, std::span<Item> all, Node node);
  void refit(Node node, std::uint32_t rank, const Box4& box);

  template <class Visit>
  bool find(Node node, const Box4& region, const Visit& visit) const {
    if (!boxes_[node.index].touches(region)) return false;
    if (node.count == 1) return visit(items_[node.first]);
    return find(node.first_child(), region, visit) || find(node.second_child(), region, visit);
  }

  template <class Visit>
  void find_along(Node node, const Vec3d& start, const Vec3d& inverse, const Visit& visit) const {
    const Box4& box = boxes_[node.index];
    double enters = 0;
    double leaves = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double margin =
          1e-4 * (box.high[axis] - box.low[axis]) + 1e-7 * std::abs(start[axis]) + 1e-30;
      const double low = (box.low[axis] - margin - start[axis]) * inverse[axis];
      const double high = (box.high[axis] + margin - start[axis]) * inverse[axis];
      enters = std::max(enters, std::min(low, high));
      leaves = std::min(leaves, std::max(low, high));
    }
    if (enters > leaves) return;
    if (node.count == 1) return visit(items_[node.first]);
    find_along(node.first_child(), start, inverse, visit);
    find_along(node.second_child(), start, inverse, visit);
  }

  static double squared_gap(const Box4& box, const Vec3& place) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double gap = std::max(
          {double{box.low[axis]} - place[axis], double{place[axis]} - box.high[axis], 0.0});
      sum += gap * gap;
    }
    return sum;
  }

  template <class Measure, class Limit, class Visit>
  void find_in_order(Node node, const Measure& measure, Limit& limit, const Visit& visit) const {
    if (node.count == 1) {
      limit = visit(items_[node.first]);
      return;
    }
    const auto measured = [&](Node child) {
      return std::pair(measure(boxes_[child.index]), child);
    };
    std::array children{measured(node.first_child()), measured(node.second_child())};
    if (children[1].first < children[0].first) std::swap(children[0], children[1]);
    for (const auto& [gap, child] : children) {
      if (gap <= limit) find_in_order(child, measure, limit, visit);
    }
  }

  Array<Box4> boxes_;  // Depth first.
  Array<std::uint32_t> items_;
  Box3 bounds_;
};

}  // namespace kiln::impl
