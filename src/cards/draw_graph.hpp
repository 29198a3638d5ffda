#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <kiln/geo/handles.hpp>

#include "base/array.hpp"

namespace kiln::impl {

/// What must be drawn before what. It keeps its buffers.
class DrawGraph {
 public:
  struct Edge {
    std::uint32_t before;
    std::uint32_t after;
    std::uint32_t pair;  ///< The caller's number for it.
  };

  /// Fill this, then call `sort`.
  Array<Edge> edges;

  /// Orders the nodes, keeping them in number order where the edges allow. Nodes that lie on cycles
  /// together are left next to each other, as a knot. Returns whether there are no knots.
  bool sort(std::size_t node_count);
  std::span<const std::uint32_t> order() const { return order_; }
  bool is_in_knot(const Edge& edge) const { return knots_[edge.before] == knots_[edge.after]; }

  /// Calls `visit` with short cycles that share no node, as lists of edges in drawing order. The
  /// search does a bounded amount of work, and finds at least one if there is a knot.
  template <class Visit>
  void for_each_cycle(const Visit& visit) {
    start_search();
    for (const std::uint32_t node : order_) {
      if (find_cycle(node)) visit(std::span<const Edge>(cycle_));
    }
  }

  /// Orders each knot by drawing next whichever node has the least weight still to come before it.
  /// That breaks a lone cycle at its lightest edge. `weights` go with `edges`.
  void untie(std::span<const float> weights);

 private:
  struct Link {
    std::uint32_t node;
    std::uint32_t edge;
  };
  struct Frame {
    std::uint32_t node;
    std::uint32_t next_link;
    std::uint32_t number;
  };

  /// Lists each node's edges by one end, with the node at the other.
  void link(std::size_t node_count, std::uint32_t Edge::*own, std::uint32_t Edge::*other);
  std::span<const Link> links_of(std::uint32_t node) const {
    return std::span(links_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }
  void start_search();
  bool find_cycle(std::uint32_t start);

  std::vector<std::uint32_t> starts_;
  Array<Link> links_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> knots_;  // By node: where its knot, or it alone, starts in the order.
  std::vector<std::uint32_t> lowest_;
  std::vector<std::uint32_t> waiting_;
  std::vector<Frame> frames_;

  std::vector<Link> reached_;  // By node: the search that last came here, and by which edge.
  std::vector<bool> is_taken_;
  std::vector<Edge> cycle_;
  std::size_t work_left_ = 0;

  std::vector<double> loads_;
  std::vector<std::pair<double, std::uint32_t>> heap_;
};

}  // namespace kiln::impl
