// Applies an Edit in two phases. `stage` writes every new row past the end of its table, where
// nothing can see it, and may throw. `commit` and what follows it make those rows live and take out
// the old ones, and cannot throw.

#include "geo/edit/edit.hpp"

#include <algorithm>
#include <optional>

#include "base/parallel.hpp"
#include "geo/edit/removal.hpp"

namespace kiln::impl {
namespace {

/// The old edge along which the new edge between two new vertices lies, or `no_slot`. It does so
/// when all that both of its ends come from is the two ends of that edge.
std::uint32_t source_edge(const Store& store, const Origins& origins, std::uint32_t from,
                          std::uint32_t to) {
  // Corners that were neighbours settle it, even where a polygon passes the same points twice.
  if (const auto first = origins.sources_of(from), second = origins.sources_of(to);
      first.size() == 1 && second.size() == 1) {
    if (store.corners_around(first[0]).next(first[0]) == second[0]) return first[0];
    if (store.corners_around(second[0]).next(second[0]) == first[0]) return second[0];
  }
  std::array<std::uint32_t, 2> ends{no_slot, no_slot};
  for (const std::uint32_t vertex : {from, to}) {
    const auto sources = origins.sources_of(vertex);
    const float* weights = origins.weights_of(vertex);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::uint32_t point = store.vertex_points[sources[i]];
      if ((weights && weights[i] == 0) || point == ends[0] || point == ends[1]) continue;
      if (ends[1] != no_slot) return no_slot;
      ends[ends[0] == no_slot ? 0 : 1] = point;
    }
  }
  for (const std::uint32_t vertex : {from, to}) {
    for (const std::uint32_t source : origins.sources_of(vertex)) {
      const std::uint32_t next = store.corners_around(source).next(source);
      if (next == no_slot) continue;
      const std::array edge{store.vertex_points[source], store.vertex_points[next]};
      if (std::is_permutation(edge.begin(), edge.end(), ends.begin())) return source;
    }
  }
  return no_slot;
}

Origins edge_origins(const Store& store, const Edit& edit) {
  Origins edges;
  if (!has_edge_data(store.vertices)) return edges;
  edges.sources.resize(edit.vertices.size());
  parallel_for(edit.corners.size(), [&](std::uint32_t primitive) {
    const Corners run = edit.corners[primitive];
    for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
      const std::uint32_t next = run.next(vertex);
      edges.sources[vertex] =
          next == no_slot ? no_slot : source_edge(store, edit.vertices, vertex, next);
    }
  });
  return edges;
}

/// Writes the new rows past the end of the tables of `to`, where nothing can see them yet.
/// `spent` is null, or the same edit if its arrays may be taken.
PendingGroups stage(const Store& from, const Edit& edit, Store& to, Edit* spent = nullptr) {
  PendingGroups groups;
  const auto fill = [&](Domain domain, const Origins& origins, const Origins& edges) {
    Table& table = to.table(domain);
    if (origins.size() > 0) to.make_room(table, std::size_t{table.slots} + origins.size());
    transfer(from.table(domain), origins, edges, table, groups);
  };
  fill(Domain::point, edit.points, {});
  fill(Domain::vertex, edit.vertices, edge_origins(from, edit));
  fill(Domain::primitive, edit.primitives, {});
  if (!edit.positions.empty()) {
    Vec3* positions =
        to.points.edit<Vec3>(to.points.at(standard::position), to.points.slots, to.points.slots) +
        to.points.slots;
    parallel_for(edit.positions.size(), [&](std::uint32_t i) { positions[i] = edit.positions[i]; });
  }
  if (edit.corners.empty()) return groups;
  if (spent && to.vertices.capacity == edit.vertex_points.size() &&
      to.primitives.capacity == edit.corners.size()) {
    to.vertex_points.adopt(std::move(spent->vertex_points));
    to.corners.adopt(std::move(spent->corners));
    return groups;
  }

  const std::uint32_t first_vertex = to.vertices.slots;
  std::uint32_t* points = to.vertex_points.edit(first_vertex, edit.vertex_points.size());
  parallel_for(edit.vertex_points.size(),
               [&](std::uint32_t i) { points[i] = edit.vertex_points[i]; });
  Corners* corners = to.corners.edit(to.primitives.slots, edit.corners.size());
  parallel_for(edit.corners.size(), [&](std::uint32_t i) {
    corners[i] = edit.corners[i];
    corners[i].first += first_vertex;
  });
  return groups;
}

Added commit(Store& store, const Edit& edit, PendingGroups& groups,
             std::uint32_t point_generation) {
  Added added{.first_vertex = store.vertices.slots};
  added.primitives = store.append_primitives(edit.primitives.size(), edit.vertices.size());
  added.points = store.append_points(edit.points.size(), point_generation);
  groups.commit();
  return added;
}

/// What an operator promises of the Edit that it writes.
void assert_sound(const Store& source, const Store& store, const Edit& edit) {
  KILN_ASSERT(edit.positions.empty() || edit.positions.size() == edit.points.size());
  KILN_ASSERT(edit.vertex_points.size() == edit.vertices.size());
  KILN_ASSERT(edit.corners.size() == edit.primitives.size());

  std::size_t corners = 0;
  for (const Corners run : edit.corners) corners += run.count();
  KILN_ASSERT(corners == edit.vertex_points.size());

  const auto is_point = [&](std::uint32_t point) {
    const bool is_new =
        point >= store.points.slots && point - store.points.slots < edit.points.size();
    return is_new || store.points.is_alive(point);
  };
  KILN_ASSERT(std::ranges::all_of(edit.vertex_points, is_point));
  for (const auto& [vertex, point] : edit.rewired)
    KILN_ASSERT(store.vertices.is_alive(vertex) && is_point(point));
  for (const std::uint32_t primitive : edit.removed_primitives)
    KILN_ASSERT(store.primitives.is_alive(primitive));

  const auto are_alive = [](const Origins& origins, const Table& table) {
    return std::ranges::all_of(origins.sources, [&](std::uint32_t slot) {
      return slot == no_slot || table.is_alive(slot);
    });
  };
  KILN_ASSERT(are_alive(edit.points, source.points));
  KILN_ASSERT(are_alive(edit.vertices, source.vertices));
  KILN_ASSERT(are_alive(edit.primitives, source.primitives));
}

Added apply_from(const Store& source, Store& store, const Edit& edit, Edit* spent) {
  if (checks_assertions) assert_sound(source, store, edit);
  const std::size_t removed = edit.removed_primitives.size();
  if (removed > 0 && removed == store.primitives.live) {
    // No old primitive is left, so fresh tables are cheaper than holes.
    Store next = store.without_primitives();
    PendingGroups groups = stage(source, edit, next, spent);
    const Added added = commit(next, edit, groups, store.epoch);
    store = std::move(next);
    return added;
  }

  PendingGroups groups = stage(source, edit, store);
  const std::uint32_t point_generation = store.epoch;
  std::optional<Removal> removal;
  if (removed > 0) removal.emplace(store, removed, false);
  if (!edit.rewired.empty()) store.vertex_points.own(store.vertices.capacity, store.vertices.slots);
  store.edit_adjacency(edit.vertices.size() + edit.rewired.size() + removed * 4);
  const Added added = commit(store, edit, groups, point_generation);
  for (const auto& [vertex, point] : edit.rewired) store.rewire(vertex, point);
  if (removal) removal->erase_primitives(edit.removed_primitives, std::identity());
  return added;
}

}  // namespace

Added apply(Store& store, const Edit& edit, const Store* from) {
  return apply_from(from ? *from : store, store, edit, nullptr);
}

Added apply(Store& store, Edit&& edit) {
  return apply_from(store, store, edit, &edit);
}

}  // namespace kiln::impl
