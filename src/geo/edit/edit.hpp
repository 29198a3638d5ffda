#pragma once

#include <cstdint>

#include "base/array.hpp"
#include "geo/attributes/transfer.hpp"
#include "geo/store/store.hpp"

namespace kiln::impl {

/// A change of topology, written down in full before any of it happens. An operator counts, sizes
/// these arrays, fills them in parallel and calls `apply`. It has no attribute code of its own.
struct Edit {
  /// One entry for each new element. New point i will have the slot `points.slots + i`, and the
  /// Store's present epoch as its generation.
  Origins points;
  Origins vertices;
  Origins primitives;

  /// Empty, or for each new point its position in place of the blended one.
  Array<Vec3> positions;
  /// For each new vertex, its point.
  Array<std::uint32_t> vertex_points;
  /// For each new primitive, its run among the new vertices. The runs cover them without overlap.
  Array<Corners> corners;

  /// Each listed once. They can still be sources.
  Array<std::uint32_t> removed_primitives;
  /// Old vertices that move to other points, with those points.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> rewired;

  /// Sizes the arrays for new primitives whose vertices have `width` sources each.
  void resize_primitives(std::size_t count, std::size_t vertex_count, std::uint32_t width = 1) {
    primitives.sources.resize(count);
    corners.resize(count);
    vertices.resize(vertex_count, width);
    vertex_points.resize(vertex_count);
  }
};

struct Added {
  IdRange<Domain::point> points;
  IdRange<Domain::primitive> primitives;
  std::uint32_t first_vertex = 0;
};

/// Carries out the edit, or throws and changes nothing. New elements go at the end of their tables,
/// and the cost follows the edit, not the mesh. One that removes every primitive starts the
/// primitive and vertex tables afresh, so that whole-mesh operators leave no holes.
///
/// The origins are in `from` if that is given: a Store that conforms to this one.
Added apply(Store& store, const Edit& edit, const Store* from = nullptr);
/// The same, but tables that start afresh take over the edit's arrays, which saves filling as much
/// new memory again.
Added apply(Store& store, Edit&& edit);

}  // namespace kiln::impl
