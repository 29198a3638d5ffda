#include <kiln/geo/detail.hpp>

#include "base/parallel.hpp"
#include "geo/edit/combine.hpp"

namespace kiln {
namespace impl {
namespace {

std::vector<std::uint32_t> places_in(const Origins& order, const Table& table) {
  std::vector<std::uint32_t> places(table.slots, no_slot);
  parallel_for(order.size(), [&](std::uint32_t i) { places[order.sources[i]] = i; });
  return places;
}

}  // namespace

SlotMap repack(Store& store, Array<std::uint32_t> point_order,
               Array<std::uint32_t> primitive_order) {
  Store packed = store.without_elements();
  for (const Domain domain : {Domain::point, Domain::vertex, Domain::primitive}) {
    packed.reserve(packed.table(domain), store.table(domain).live);
  }
  const Origins points{.sources = std::move(point_order)};
  const Origins primitives{.sources = std::move(primitive_order)};
  SlotMap map{places_in(points, store.points), std::vector(store.vertices.slots, no_slot),
              places_in(primitives, store.primitives)};

  Corners* corners = packed.corners.edit(0, primitives.size());
  std::uint32_t vertex_count = 0;
  for (std::uint32_t i = 0; i < primitives.size(); ++i) {
    corners[i] = store.corners[primitives.sources[i]];
    corners[i].first = std::exchange(vertex_count, vertex_count + corners[i].count());
  }

  Origins vertices;
  vertices.sources.resize(vertex_count);
  std::uint32_t* vertex_points = packed.vertex_points.edit(0, vertex_count);
  parallel_for(primitives.size(), [&](std::uint32_t i) {
    std::uint32_t old = store.corners[primitives.sources[i]].first;
    for (std::uint32_t vertex = corners[i].first; vertex < corners[i].end(); ++vertex, ++old) {
      vertices.sources[vertex] = old;
      map.vertices[old] = vertex;
      vertex_points[vertex] = map.points[store.vertex_points[old]];
    }
  });

  PendingGroups groups;
  transfer(store.points, points, points, packed.points, groups);
  transfer(store.vertices, vertices, vertices, packed.vertices, groups);
  transfer(store.primitives, primitives, primitives, packed.primitives, groups);
  packed.append_points(points.size(), packed.epoch);
  packed.append_primitives(primitives.size(), vertex_count);
  groups.commit();
  store = std::move(packed);
  return map;
}

}  // namespace impl

SlotMap Detail::compact() {
  impl::Store& store = impl::store_of(*this);
  const auto live = [](const impl::Table& table) {
    return impl::Selected(all_of(table)).release();
  };
  return repack(store, live(store.points), live(store.primitives));
}

}  // namespace kiln
