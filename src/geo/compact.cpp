#include <kiln/geo/detail.hpp>

#include "base/parallel.hpp"
#include "geo/store.hpp"
#include "geo/transfer.hpp"

namespace kiln {

using impl::Corners;
using impl::Origins;
using impl::Store;

namespace {

/// Lists a table's live slots, and numbers them in `new_slots`.
Origins survivors(const impl::Table& table, std::vector<std::uint32_t>& new_slots) {
  Origins origins;
  origins.sources.resize(table.live);
  new_slots.assign(table.slots, no_slot);
  std::uint32_t count = 0;
  table.for_each([&](std::uint32_t slot) {
    new_slots[slot] = count;
    origins.sources[count++] = slot;
  });
  return origins;
}

}  // namespace

SlotMap Detail::compact() {
  Store& store = impl::store_of(*this);
  Store packed = store.without_primitives();
  packed.points = store.points.without_rows();
  packed.point_generations = {};
  packed.free_point = no_slot;
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive}) {
    packed.reserve(packed.table(domain), store.table(domain).live);
  }

  SlotMap map;
  const Origins points = survivors(store.points, map.points);
  const Origins primitives = survivors(store.primitives, map.primitives);
  Corners* corners = packed.corners.edit(0, primitives.size());
  std::uint32_t vertex_count = 0;
  for (std::uint32_t i = 0; i < primitives.size(); ++i) {
    corners[i] = store.corners[primitives.sources[i]];
    corners[i].first = std::exchange(vertex_count, vertex_count + corners[i].count());
  }

  Origins vertices;
  vertices.sources.resize(vertex_count);
  map.vertices.assign(store.vertices.slots, no_slot);
  std::uint32_t* vertex_points = packed.vertex_points.edit(0, vertex_count);
  impl::parallel_for(primitives.size(), [&](std::uint32_t i) {
    std::uint32_t old = store.corners[primitives.sources[i]].first;
    for (std::uint32_t vertex = corners[i].first; vertex < corners[i].end(); ++vertex, ++old) {
      vertices.sources[vertex] = old;
      map.vertices[old] = vertex;
      vertex_points[vertex] = map.points[store.vertex_points[old]];
    }
  });

  impl::PendingGroups groups;
  impl::transfer(store.points, points, points, packed.points, groups);
  impl::transfer(store.vertices, vertices, vertices, packed.vertices, groups);
  impl::transfer(store.primitives, primitives, primitives, packed.primitives, groups);
  packed.append_points(points.size(), packed.epoch);
  packed.append_primitives(primitives.size(), vertex_count);
  groups.commit();
  store = std::move(packed);
  return map;
}

}  // namespace kiln
