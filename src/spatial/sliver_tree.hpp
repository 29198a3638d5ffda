#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/geometry.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {

/// A box along axes of its own. It is a little too large, by more than its tests can round.
struct TurnedBox {
  double squared_gap(const Vec3d& place) const;
  /// The triangle may have no area.
  bool touches(const Corners3& triangle) const;

  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();  ///< One in each row.
  Vec3d centre = Vec3d::Zero();                        ///< Along those.
  Vec3d half_sizes = Vec3d::Zero();
};

/// A hierarchy of turned boxes over triangles. It is slower than a BoxTree, but tells apart the
/// long, thin triangles of a huge polygon or pole, whose upright boxes all overlap.
class SliverTree {
 public:
  /// Items are numbered as the triangles are, which must be finite.
  explicit SliverTree(std::span<const Corners3> triangles);

  /// Calls `visit(item)` for the items that may be within some distance of a place, the nearer ones
  /// first. It returns the square of the distance within which to go on looking.
  template <class Visit>
  void find_nearest(const Vec3d& place, double squared_limit, const Visit& visit) const {
    if (!nodes_.empty()) find_nearest(nodes_[0], place, squared_limit, visit);
  }

  /// Calls `visit(item)` for each item for which `triangles_intrude` may hold with a triangle.
  template <class Visit>
  void find_intruders(const Corners3& triangle, const Visit& visit) const {
    if (!nodes_.empty()) find_intruders(nodes_[0], triangle, visit);
  }

 private:
  struct Node {
    bool is_leaf() const { return children[0] == 0; }
    bool may_intrude(const Corners3& triangle) const;

    std::uint32_t first = 0;  // Of its items.
    std::uint32_t count = 0;
    std::array<std::uint32_t, 2> children{};
    TurnedBox box;
    std::optional<Vec3> pole;  // A corner that all its triangles have.
    TurnedBox rim;             // Round their other corners.
  };

  /// Returns the node's number.
  std::uint32_t build(std::span<const Corners3> triangles, std::uint32_t first,
                      std::uint32_t count);
  std::span<const std::uint32_t> items_of(const Node& node) const {
    return std::span(items_).subspan(node.first, node.count);
  }

  template <class Visit>
  void find_nearest(const Node& node, const Vec3d& place, double& squared_limit,
                    const Visit& visit) const {
    if (node.is_leaf()) {
      for (const std::uint32_t item : items_of(node)) squared_limit = visit(item);
      return;
    }
    const auto with_gap = [&](std::uint32_t child) {
      return std::pair(nodes_[child].box.squared_gap(place), child);
    };
    std::array children{with_gap(node.children[0]), with_gap(node.children[1])};
    if (children[1].first < children[0].first) std::swap(children[0], children[1]);
    for (const auto& [gap, child] : children) {
      if (gap <= squared_limit) find_nearest(nodes_[child], place, squared_limit, visit);
    }
  }

  template <class Visit>
  void find_intruders(const Node& node, const Corners3& triangle, const Visit& visit) const {
    if (!node.may_intrude(triangle)) return;
    if (node.is_leaf()) {
      for (const std::uint32_t item : items_of(node)) visit(item);
      return;
    }
    for (const std::uint32_t child : node.children) find_intruders(nodes_[child], triangle, visit);
  }

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> items_;
};

}  // namespace kiln::impl
