#pragma once

#include <array>
#include <cmath>
#include <span>

#include "base/array.hpp"
#include "spatial/moving_boxes.hpp"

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
    packed_.resize(nodes_[0].count);
    cells_.clear();
    if (nodes_[0].count == 0) return;
    resize_for_overwrite(cursors_, nodes_.size());
    lay_out(0, 0);
    // In slot order, which is far kinder to the cache than following the lists.
    for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
      const Body<N>& body = bodies_[slot];
      if (body.home == no_slot || body.is_in_grid) continue;
      const std::uint32_t place = cursors_[body.home]++;
      packed_.boxes[place] = Box4::of(body.box);
      packed_.slots[place] = slot;
    }
    for (std::size_t i = cells_.size(); i-- > 0;) {
      PackedCell& cell = cells_[i];
      for (std::uint32_t k = cell.begin; k < cell.end; ++k)
        cell.bounds = cell.bounds.merged(packed_.boxes[k]);
      for (std::size_t child = i + 1; child < cell.skip; child = cells_[child].skip)
        cell.bounds = cell.bounds.merged(cells_[child].bounds);
    }
  }
  const PackedBodies& packed() const { return packed_; }
  std::size_t packed_cells() const { return cells_.size(); }

  /// Calls `visit` with lists of the packed bodies before `end` that touch a box.
  template <class Visit>
  void for_each_touching(const Box4& box, const Visit& visit, std::uint32_t end = no_slot) const {
    Batch found;
    std::size_t count = 0;
    for (std::size_t i = 0; i < cells_.size() && cells_[i].begin < end;) {
      const PackedCell& cell = cells_[i];
      if (!cell.bounds.touches(box)) {
        i = cell.skip;
        continue;
      }
      for (std::uint32_t k = cell.begin, last = std::min(cell.end, end); k < last; ++k) {
        found[count] = k;
        count += packed_.boxes[k].touches(box) ? 1 : 0;
        if (count == found.size()) visit(std::span(found).first(std::exchange(count, 0)));
      }
      ++i;
    }
    if (count > 0) visit(std::span(found).first(count));
  }

  /// Calls `visit(slot, slot)` for each body of a packed cell with each earlier body that it
  /// touches.
  template <class Visit>
  void for_each_pair(std::size_t index, const Visit& visit) const {
    const PackedCell& cell = cells_[index];
    if (cell.skip > index + 1) {
      for (std::uint32_t i = cell.begin; i < cell.end; ++i) {
        for_each_touching(
            packed_.boxes[i],
            [&](auto others) {
              for (const std::uint32_t other : others)
                visit(packed_.slots[i], packed_.slots[other]);
            },
            i);
      }
      return;
    }
    // A leaf's bodies are close together, and share one search, which finds themselves last.
    for_each_touching(
        cell.bounds,
        [&](std::span<const std::uint32_t> near) {
          std::array<Box4, std::tuple_size_v<Batch>> boxes;
          for (std::size_t k = 0; k < near.size(); ++k) boxes[k] = packed_.boxes[near[k]];
          Batch found;
          std::size_t earlier = std::ranges::lower_bound(near, cell.begin) - near.begin();
          for (std::uint32_t i = cell.begin; i < cell.end; ++i) {
            earlier += earlier < near.size() && near[earlier] < i ? 1 : 0;
            const Box4 own = packed_.boxes[i];
            std::size_t count = 0;
            for (std::size_t k = 0; k < earlier; ++k) {
              found[count] = near[k];
              count += own.touches(boxes[k]) ? 1 : 0;
            }
            for (std::size_t k = 0; k < count; ++k)
              visit(packed_.slots[i], packed_.slots[found[k]]);
          }
        },
        cell.end);
  }

 private:
  static constexpr std::uint32_t crowd = 48;
  using Batch = std::array<std::uint32_t, 128>;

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
    Box4 bounds;  // With those below.
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t skip;
  };

  static bool holds(const Node& node, const Extent& extent) {
    // The cell's bounds are exact, where a difference from its centre might round.
    return extent.half <= node.half &&
           (extent.centre.array() >= node.centre.array() - node.half).all() &&
           (extent.centre.array() <= node.centre.array() + node.half).all();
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

  void lay_out(std::uint32_t index, std::uint32_t begin) {
    const Node& node = nodes_[index];
    std::uint32_t end = begin + node.count;
    for (const std::uint32_t child : node.children) {
      if (child == 0) continue;
      // A cell that only leads to one other would just lengthen every search.
      if (nodes_[child].count == node.count) return lay_out(child, begin);
      end -= nodes_[child].count;
    }
    const std::size_t place = cells_.size();
    cells_.push_back({Box4::nothing(), cursors_[index] = begin, end, 0});
    for (const std::uint32_t child : node.children) {
      if (child != 0 && nodes_[child].count > 0)
        lay_out(child, std::exchange(end, end + nodes_[child].count));
    }
    cells_[place].skip = static_cast<std::uint32_t>(cells_.size());
  }

  Bodies<N>& bodies_;
  std::vector<Node> nodes_;
  std::uint32_t free_ = no_slot;
  PackedBodies packed_;
  Array<std::uint32_t> cursors_;
  Array<PackedCell> cells_;
};

}  // namespace kiln::impl
