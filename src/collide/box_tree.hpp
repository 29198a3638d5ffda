#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <kiln/base/math.hpp>

#include "base/array.hpp"
#include "collide/body.hpp"

namespace kiln::impl {

/// A bounding volume hierarchy over boxes that stay put, with one in each leaf. It is split at
/// medians, so it is at most 32 deep, and the same at any thread count.
class BoxTree {
 public:
  struct Node {
    bool is_leaf() const { return second == 0; }

    Box3 box;
    std::uint32_t second;  ///< The first child is the next node.
    std::uint32_t item;
  };

  BoxTree() = default;
  /// Items are numbered as the boxes are, which must be finite.
  explicit BoxTree(std::span<const Box3> boxes);

  bool empty() const { return nodes_.empty(); }
  Box3 bounds() const { return empty() ? Box3() : nodes_[0].box; }

  /// Calls `visit(item)` for each box that touches a region, until it returns true. Returns whether
  /// it did.
  template <class Visit>
  bool find(const Box3& region, const Visit& visit) const {
    std::array<std::uint32_t, 40> stack{};
    for (std::size_t depth = empty() ? 0 : 1; depth > 0;) {
      const std::uint32_t index = stack[--depth];
      const Node& node = nodes_[index];
      if (!boxes_touch(node.box, region)) continue;
      if (node.is_leaf()) {
        if (visit(node.item)) return true;
        continue;
      }
      stack[depth++] = node.second;
      stack[depth++] = index + 1;
    }
    return false;
  }

  /// The same for pairs of items from two trees, whose boxes `may_touch` compares. `scale` turns
  /// the other's lengths into this one's.
  template <class MayTouch, class Visit>
  bool find_pairs(const BoxTree& other, float scale, const MayTouch& may_touch,
                  const Visit& visit) const {
    std::array<std::pair<std::uint32_t, std::uint32_t>, 80> stack{};
    for (std::size_t depth = empty() || other.empty() ? 0 : 1; depth > 0;) {
      const auto [first, second] = stack[--depth];
      const Node& a = nodes_[first];
      const Node& b = other.nodes_[second];
      if (!may_touch(a.box, b.box)) continue;
      if (a.is_leaf() && b.is_leaf()) {
        if (visit(a.item, b.item)) return true;
      } else if (b.is_leaf() ||
                 (!a.is_leaf() && a.box.sizes().sum() >= scale * b.box.sizes().sum())) {
        stack[depth++] = {a.second, second};
        stack[depth++] = {first + 1, second};
      } else {
        stack[depth++] = {first, b.second};
        stack[depth++] = {first, second + 1};
      }
    }
    return false;
  }

 private:
  struct Item {
    Vec3 centre;
    std::uint32_t number;
  };

  void build(std::span<const Box3> boxes, std::span<Item> items, std::uint32_t index);

  Array<Node> nodes_;
};

}  // namespace kiln::impl
