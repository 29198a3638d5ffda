#include "geo/edit/removal.hpp"

#include <utility>

namespace kiln::impl {

Removal::Removal(Store& store, std::size_t count, bool of_points)
    : store_(store), of_points_(of_points), in_bulk_(count > 256) {
  if (of_points) store.own_topology(store.points);
  store.own_topology(store.vertices);
  store.own_topology(store.primitives);
  store.edit_adjacency(count * 4);
  store.advance_epoch();
}

Removal::~Removal() {
  if (!in_bulk_) return;
  if (of_points_) store_.points.prune_groups();
  store_.vertices.prune_groups();
  store_.primitives.prune_groups();
}

void Removal::erase_primitive(std::uint32_t primitive) {
  store_.primitives.kill(primitive, 1);
  release(primitive);
}

void Removal::release_all_killed() {
  const Table& primitives = store_.primitives;
  for (std::uint32_t first = 0; first < primitives.slots; first += 64) {
    for (std::uint64_t dead = ~primitives.alive[first / 64]; dead != 0; dead &= dead - 1) {
      const auto slot = first + static_cast<std::uint32_t>(std::countr_zero(dead));
      if (slot >= primitives.slots) break;
      // Older holes own no vertices.
      if (store_.vertex_primitives[store_.corners[slot].first] == slot) release(slot);
    }
  }
}

void Removal::release(std::uint32_t primitive) {
  KILN_ASSERT(!store_.primitives.is_alive(primitive));
  const Corners run = store_.corners[primitive];
  store_.unlink(run.first, run.end());
  store_.vertices.kill(run.first, run.count());
  store_.free_run(store_.run_of(primitive));
  store_.polylines -= run.open;
  store_.stamps.edit(primitive).primitive = std::exchange(store_.free_primitive, primitive);
  if (in_bulk_) return;
  store_.vertices.leave_groups(run.first, run.count());
  store_.primitives.leave_groups(primitive, 1);
}

void Removal::erase_point(std::uint32_t point) {
  store_.free_point_slot(point);
  if (!in_bulk_) store_.points.leave_groups(point, 1);
}

void Removal::squeeze(std::uint32_t primitive) {
  Table& vertices = store_.vertices;
  const Corners run = store_.corners[primitive];
  const auto stays = [&](std::uint32_t vertex) {
    return vertices.is_alive(vertex) && store_.points.is_alive(store_.vertex_points[vertex]);
  };
  std::uint32_t kept = 0;
  for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) kept += stays(vertex);
  if (kept == run.count()) return;

  const bool survives = kept >= fewest_corners(run.open);
  if (survives) store_.unlink(run.first, run.end());
  std::uint32_t end = run.first;
  for (std::uint32_t vertex = run.first; vertex < run.end(); ++vertex) {
    if (survives && stays(vertex)) store_.copy_vertex(vertex, end++);
    if (!vertices.is_alive(vertex)) vertices.revive(vertex, 1);
  }
  if (!survives) return erase_primitive(primitive);

  vertices.kill(end, run.end() - end);
  vertices.leave_groups(end, run.end() - end);
  store_.corners.edit(primitive) = Corners::make(run.first, kept, run.open);
  store_.stamps.edit(primitive).corners = store_.epoch;
  store_.link(run.first, end);
}

}  // namespace kiln::impl
