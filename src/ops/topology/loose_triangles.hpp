#pragma once

#include "snapshot/triangulator.hpp"
#include "spatial/triangles.hpp"

namespace kiln::impl {

/// The triangles of some polygons, as places alone. Any that is not finite is left out.
template <class Slots>
std::vector<Corners3> corners_of(const Store& store, const Slots& polygons) {
  std::vector<Corners3> triangles;
  Triangulator triangulator;
  for (const std::uint32_t polygon : polygons) {
    if (!store.area_vector(polygon).allFinite()) continue;
    triangulator.run(store, store.corners[polygon], [&](const Triangle& own) {
      triangles.push_back({store.vertex_position(own[0]), store.vertex_position(own[1]),
                           store.vertex_position(own[2])});
    });
  }
  return triangles;
}

}  // namespace kiln::impl
