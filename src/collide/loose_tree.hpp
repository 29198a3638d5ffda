#pragma once

#include <array>
#include <cmath>
#include <span>

#include "base/array.hpp"
#include "collide/body.hpp"

namespace kiln::impl {

/// A loose quadtree or octree (Ulrich, "Loose Octrees", 2000). A body is filed under one cell that
/// holds its centre and is no smaller than it, so it lies within twice that cell. Cells divide only
/// when they are crowded. The root is centred on the origin and grows, so every cell's bounds are
/// exact.
template <int N>
class LooseTree {
 public:
  explicit LooseTree(Bodies<N>& bodies) : bodies_(bodies), nodes_{{Place<N>::Zero(), 1}} {}

  /// Files a body that is in no index or in this one.
  void place(std::uint32_t slot) {
    const Extent extent(bodies_[slot].box);
    if (const std::uint32_t home = bodies_[slot].home; home != no_slot) {
      if (holds(nodes_[home], extent) && !passes_on(nodes_[home], extent)) return;
      remove(slot);
    }
    if (!holds(nodes_[0], extent)) grow(extent);
    insert(0, slot, extent);
  }

  void remove(std::uint32_t slot) {
    const std::uint32_t home = bodies_[slot].home;
    bodies_.unlink(slot, nodes_[home].first);
    std::uint32_t sparse = no_slot;
    for (std::uint32_t node = home; node != no_slot; node = nodes_[node].parent) {
      if (--nodes_[node].count <= crowd / 2) sparse = node;
    }
    if (sparse != no_slot) gather(sparse, sparse);
  }

  /// Visits the bodies of each cell whose loose bounds `is_near(low, high)` accepts.
  template <class IsNear, class Visit>
  void for_each_near(const IsNear& is_near, const Visit& visit, std::uint32_t index = 0) const {
    const Node& node = nodes_[index];
    const Place<N> reach = Place<N>::Constant(2.001 * node.half);
    if (node.count == 0 || !is_near(node.centre - reach, node.centre + reach)) return;
    bodies_.for_each_from(node.first, visit);
    for (const std::uint32_t child : node.children) {
      if (child != 0) for_each_near(is_near, visit, child);
    }
  }

  /// Lays the tree out depth first with tight bounds, for the searches below.
  void pack() {
    packed_.clear();
    cells_.clear();
    if (nodes_[0].count > 0) pack(0);
  }
  std::size_t packed_cells() const { return cells_.size(); }

  /// Visits the packed bodies before `end` that touch a box.
  template <class Visit>
  void for_each_touching(const BoxOf<N>& box, const Visit& visit,
                         std::uint32_t end = no_slot) const {
    for (std::size_t i = 0; i < cells_.size() && cells_[i].begin < end;) {
      const PackedCell& cell = cells_[i];
      if (!boxes_touch(cell.bounds, box)) {
        i = cell.skip;
        continue;
      }
      for (std::uint32_t k = cell.begin; k < std::min(cell.end, end); ++k) {
        if (boxes_touch(packed_[k].box, box)) visit(packed_[k]);
      }
      ++i;
    }
  }

  /// Calls `visit(slot, slot)` for each body of a packed cell with each earlier body that it
  /// touches.
  template <class Visit>
  void for_each_pair(std::size_t index, const Visit& visit) const {
    const PackedCell& cell = cells_[index];
    const auto own = std::span(packed_).subspan(cell.begin, cell.end - cell.begin);
    if (cell.skip > index + 1) {
      for (std::uint32_t i = 0; i < own.size(); ++i)
        for_each_touching(
            own[i].box, [&](const PackedBody<N>& other) { visit(own[i].slot, other.slot); },
            cell.begin + i);
      return;
    }
    // A leaf's bodies are close together, and share one search.
    const auto test = [&](const PackedBody<N>& other, std::size_t from) {
      for (const PackedBody<N>& body : own.subspan(from)) {
        if (boxes_touch(body.box, other.box)) visit(body.slot, other.slot);
      }
    };
    for_each_touching(
        cell.bounds, [&](const PackedBody<N>& other) { test(other, 0); }, cell.begin);
    for (std::size_t i = 0; i < own.size(); ++i) test(own[i], i + 1);
  }

 private:
  static constexpr std::uint32_t crowd = 24;

  struct Extent {
    explicit Extent(const BoxOf<N>& box)
        : centre(box.template cast<double>().center()),
          half(box.template cast<double>().sizes().maxCoeff() / 2) {}

    Place<N> centre;
    double half;
  };

  struct Node {
    Place<N> centre;
    double half;
    std::uint32_t parent = no_slot;  // In a free node, the next free one.
    std::uint32_t first = no_slot;
    std::uint32_t count = 0;  // With those below.
    bool is_divided = false;
    std::array<std::uint32_t, 1 << N> children{};  // 0 for none.
  };

  struct PackedCell {
    BoxOf<N> bounds;  // With those below.
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t skip;
  };

  static bool holds(const Node& node, const Extent& extent) {
    return std::max((extent.centre - node.centre).cwiseAbs().maxCoeff(), extent.half) <= node.half;
  }
  static bool passes_on(const Node& node, const Extent& extent) {
    return node.is_divided && extent.half <= node.half / 2;
  }

  std::uint32_t child_for(std::uint32_t parent, const Extent& extent) {
    Node child{nodes_[parent].centre, nodes_[parent].half / 2, parent};
    std::size_t corner = 0;
    for (int i = 0; i < N; ++i) {
      const bool is_high = extent.centre[i] >= child.centre[i];
      corner |= std::size_t{is_high} << i;
      child.centre[i] += is_high ? child.half : -child.half;
    }
    if (nodes_[parent].children[corner] == 0) {
      if (free_ == no_slot) {
        nodes_.push_back({child.centre, 0});
        free_ = static_cast<std::uint32_t>(nodes_.size() - 1);
      }
      const std::uint32_t index = std::exchange(free_, nodes_[free_].parent);
      nodes_[index] = child;
      nodes_[parent].children[corner] = index;
    }
    return nodes_[parent].children[corner];
  }

  void insert(std::uint32_t index, std::uint32_t slot, const Extent& extent) {
    for (; ++nodes_[index].count, passes_on(nodes_[index], extent);)
      index = child_for(index, extent);
    Node& node = nodes_[index];
    bodies_.link(slot, index, node.first);
    // Below a float's precision, dividing could part nothing.
    if (node.is_divided || node.count <= crowd ||
        node.half < std::max(0x1p-24 * node.centre.cwiseAbs().maxCoeff(), 0x1p-60))
      return;
    node.is_divided = true;
    refile(index);
  }

  /// Files again the bodies of a node that has no children.
  void refile(std::uint32_t index) {
    nodes_[index].count = 0;
    bodies_.for_each_from(std::exchange(nodes_[index].first, no_slot), [&](std::uint32_t slot) {
      insert(index, slot, Extent(bodies_[slot].box));
    });
  }

  /// Moves all the bodies below a node up to `home`, and frees the nodes.
  void gather(std::uint32_t index, std::uint32_t home) {
    nodes_[index].is_divided = false;
    for (std::uint32_t& child : nodes_[index].children) {
      if (child == 0) continue;
      gather(child, home);
      bodies_.for_each_from(nodes_[child].first, [&](std::uint32_t slot) {
        bodies_.link(slot, home, nodes_[home].first);
      });
      nodes_[child].parent = free_;
      free_ = std::exchange(child, 0);
    }
  }

  void grow(const Extent& extent) {
    gather(0, 0);
    while (!holds(nodes_[0], extent)) nodes_[0].half *= 4;
    refile(0);
  }

  BoxOf<N> pack(std::uint32_t index) {
    const Node& node = nodes_[index];
    const auto is_used = [&](std::uint32_t child) { return child != 0 && nodes_[child].count > 0; };
    // A cell that only leads to one other would just lengthen every search.
    for (const std::uint32_t child : node.children) {
      if (is_used(child) && nodes_[child].count == node.count) return pack(child);
    }
    const std::size_t place = cells_.size();
    PackedCell cell{{}, static_cast<std::uint32_t>(packed_.size()), 0, 0};
    cells_.push_back(cell);
    bodies_.for_each_from(node.first, [&](std::uint32_t slot) {
      packed_.push_back({bodies_[slot].box, slot});
      cell.bounds.extend(bodies_[slot].box);
    });
    cell.end = static_cast<std::uint32_t>(packed_.size());
    for (const std::uint32_t child : node.children) {
      if (is_used(child)) cell.bounds.extend(pack(child));
    }
    cell.skip = static_cast<std::uint32_t>(cells_.size());
    cells_[place] = cell;
    return cell.bounds;
  }

  Bodies<N>& bodies_;
  std::vector<Node> nodes_;
  std::uint32_t free_ = no_slot;
  Array<PackedBody<N>> packed_;
  Array<PackedCell> cells_;
};

}  // namespace kiln::impl
