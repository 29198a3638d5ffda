#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "geo/store/store.hpp"

namespace kiln::impl {

/// Visits the edges that join two points, by their starting vertices.
template <class Visit>
void for_each_edge_between(const Store& store, std::uint32_t a, std::uint32_t b,
                           const Visit& visit) {
  // Either point's vertices lead to every such edge. Taking the shorter list keeps the spokes of a
  // huge fan cheap.
  const Adjacency& adjacency = store.adjacency();
  std::uint32_t on_a = adjacency.first(a);
  std::uint32_t on_b = adjacency.first(b);
  while (on_a != no_slot && on_b != no_slot) {
    on_a = adjacency.next(on_a);
    on_b = adjacency.next(on_b);
  }
  if (on_a != no_slot) std::swap(a, b);

  adjacency.for_each(a, [&](std::uint32_t vertex) {
    const Corners run = store.corners_around(vertex);
    const std::uint32_t next = run.next(vertex);
    const std::uint32_t previous = run.previous(vertex);
    if (next != no_slot && store.vertex_points[next] == b) visit(vertex);
    if (previous != no_slot && store.vertex_points[previous] == b && a != b) visit(previous);
  });
}

/// The point at which a vertex's edge ends; `no_slot` for the last vertex of a polyline.
inline std::uint32_t edge_end(const Store& store, std::uint32_t vertex) {
  const std::uint32_t next = store.corners_around(vertex).next(vertex);
  return next == no_slot ? no_slot : store.vertex_points[next];
}

/// Visits the other polygon edges that join the same points as this one, which is a polygon's.
template <class Visit>
void for_each_twin(const Store& store, std::uint32_t edge, const Visit& visit) {
  for_each_edge_between(store, store.vertex_points[edge], edge_end(store, edge),
                        [&](std::uint32_t found) {
                          if (found != edge && !store.corners_around(found).open) visit(found);
                        });
}

/// Whether very many polygons are soon seen to have an edge between two points. It spares each of
/// them a walk past all the others.
inline bool is_crowded_edge(const Store& store, std::uint32_t a, std::uint32_t b) {
  constexpr int many = 16;
  const Adjacency& adjacency = store.adjacency();
  std::uint32_t on_a = adjacency.first(a);
  std::uint32_t on_b = adjacency.first(b);
  for (int steps = 0, seen = 0; on_a != no_slot && on_b != no_slot; ++steps) {
    // At ordinary points a list ends before any polygon is looked at.
    if (steps >= many && !store.corners_around(on_a).open) {
      const Corners run = store.corners_around(on_a);
      const bool joins_them =
          store.vertex_points[run.next(on_a)] == b || store.vertex_points[run.previous(on_a)] == b;
      if (joins_them && ++seen == many) return true;
    }
    on_a = adjacency.next(on_a);
    on_b = adjacency.next(on_b);
  }
  return false;
}

struct Twins {
  std::uint32_t count = 0;         ///< 2 stands for any more.
  std::uint32_t lowest = no_slot;  ///< To be trusted only if there is just one.
};

inline Twins twins_of(const Store& store, std::uint32_t edge) {
  if (is_crowded_edge(store, store.vertex_points[edge], edge_end(store, edge))) return {2};
  Twins twins;
  for_each_twin(store, edge, [&](std::uint32_t twin) {
    twins = {std::min(twins.count + 1, 2U), std::min(twins.lowest, twin)};
  });
  return twins;
}

/// Calls `visit(edges)` once for each higher point that polygons join to this one, with the
/// vertices that start those edges. Unlike asking each edge for its twins, it stays fast where very
/// many faces share an edge. One of these serves one thread.
class EdgeBundles {
 public:
  explicit EdgeBundles(const Store& store) : store_(store) {}

  template <class Visit>
  void visit_from(std::uint32_t point, const Visit& visit) {
    spokes_.clear();
    store_.adjacency().for_each(point, [&](std::uint32_t vertex) {
      const Corners run = store_.corners_around(vertex);
      if (run.open) return;
      const std::uint32_t after = store_.vertex_points[run.next(vertex)];
      const std::uint32_t before = store_.vertex_points[run.previous(vertex)];
      if (after > point) spokes_.emplace_back(after, vertex);
      if (before > point) spokes_.emplace_back(before, run.previous(vertex));
    });
    std::ranges::sort(spokes_);
    for (std::size_t i = 0; i < spokes_.size();) {
      edges_.clear();
      const std::uint32_t far = spokes_[i].first;
      for (; i < spokes_.size() && spokes_[i].first == far; ++i)
        edges_.push_back(spokes_[i].second);
      visit(std::span<const std::uint32_t>(edges_));
    }
  }

 private:
  const Store& store_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> spokes_;  // A far point, and an edge to it.
  std::vector<std::uint32_t> edges_;
};

/// See `Detail::opposite`.
inline std::uint32_t opposite_edge(const Store& store, std::uint32_t edge) {
  if (store.corners_around(edge).open) return no_slot;
  const Twins twins = twins_of(store, edge);
  const bool is_opposite =
      twins.count == 1 && store.vertex_points[twins.lowest] != store.vertex_points[edge];
  return is_opposite ? twins.lowest : no_slot;
}

}  // namespace kiln::impl
