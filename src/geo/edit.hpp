#pragma once

#include <cstdint>

#include "base/array.hpp"
#include "geo/store.hpp"
#include "geo/transfer.hpp"

namespace kiln::impl {

/// A change of topology, written down in full before any of it happens. An operator counts, sizes
/// these arrays, fills them in parallel and calls `apply`. It has no attribute code of its own.
struct Edit {
  /// One entry for each new element. New point i will have the slot `points.slots + i`, and the
  /// Store's present epoch as its generation.
  Origins points;
  Origins vertices;
  Origins primitives;

  /// For each new vertex, its point.
  Array<std::uint32_t> vertex_points;
  /// For each new primitive, its run among the new vertices. The runs cover them without overlap.
  Array<Corners> corners;

  /// Each listed once. They can still be sources.
  Array<std::uint32_t> removed_primitives;
};

struct Added {
  IdRange<Domain::point> points;
  IdRange<Domain::primitive> primitives;
};

/// Carries out the edit, or throws and changes nothing. New elements go at the end of their tables,
/// and the cost follows the edit, not the mesh. One that removes every primitive starts the
/// primitive and vertex tables afresh, so that whole-mesh operators leave no holes.
Added apply(Store& store, const Edit& edit);

}  // namespace kiln::impl
