#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/geometry.hpp"
#include "ops/topology/bridge_holes.hpp"

namespace kiln::impl {

/// A ring into which more corners can be spliced, and whose edges can be searched by their boxes.
/// A corner keeps its number, and the first stays first.
class GrowingRing {
 public:
  /// `later` has the places that are to come, which keeps the search balanced.
  GrowingRing(const Ring& ring, std::span<const Ring> later);

  const RingCorner& operator[](std::uint32_t corner) const { return corners_[corner].own; }
  std::uint32_t next(std::uint32_t corner) const { return corners_[corner].next; }
  std::uint32_t previous(std::uint32_t corner) const { return corners_[corner].previous; }
  /// It rises along the ring, from the first corner. A splice may change it.
  std::uint64_t rank(std::uint32_t corner) const {
    return corners_[corner].label - corners_[0].label;
  }

  void splice_after(std::uint32_t corner, const Ring& more);

  /// Calls `visit(corner)` at least for each corner of which the box of the edge that leaves it
  /// `is_wanted`, as any larger box must then be too. Those on the left tend to come first.
  template <class IsWanted, class Visit>
  void search(const IsWanted& is_wanted, const Visit& visit, std::size_t node = 1) const {
    if (nodes_[node].bounds.isEmpty() || !is_wanted(nodes_[node].bounds)) return;
    if (is_leaf(node)) {
      for (const std::uint32_t corner : nodes_[node].corners) visit(corner);
      return;
    }
    const bool is_in_order =
        nodes_[2 * node].bounds.min().x() <= nodes_[2 * node + 1].bounds.min().x();
    search(is_wanted, visit, is_in_order ? 2 * node : 2 * node + 1);
    search(is_wanted, visit, is_in_order ? 2 * node + 1 : 2 * node);
  }

 private:
  struct Corner {
    RingCorner own;
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
    std::uint64_t label = 0;
  };
  struct Node {
    std::pair<float, float> key_of(const Vec2& place) const {
      return {place[axis], place[1 - axis]};
    }

    int axis = 0;
    std::pair<float, float> split;  // The least key of the second child.
    Eigen::AlignedBox2f bounds;
    std::vector<std::uint32_t> corners;  // Of a leaf.
  };

  bool is_leaf(std::size_t node) const { return 2 * node >= nodes_.size(); }
  void divide(std::size_t node, std::span<Vec2> places);
  /// Grows the boxes round the edge that leaves a corner. Returns its leaf.
  Node& cover_edge(std::uint32_t corner);
  void spread_labels(std::uint32_t corner, std::size_t unlabelled);

  std::vector<Corner> corners_;
  std::vector<Node> nodes_;  // As a heap, from 1.
};

}  // namespace kiln::impl
