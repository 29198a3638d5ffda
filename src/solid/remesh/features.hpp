#pragma once

#include "solid/remesh/pliable_mesh.hpp"

namespace kiln::impl {

/// Edges that other faces have too cannot be split later. So this divides them first, in all their
/// faces, and returns what the polygons have become.
Selected divide_shared_edges(Store& store, const Selected& polygons, const OldSurface& old,
                             const std::function<float(std::uint32_t side)>& length_at);

/// The old triangles, with all that must be kept of them held. Points have no lengths yet.
PliableMesh pliable_copy(const Store& store, const Selected& polygons, const OldSurface& old,
                         double angle);

}  // namespace kiln::impl
