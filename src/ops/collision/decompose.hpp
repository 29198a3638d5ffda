#pragma once

#include <vector>

#include <kiln/ops/collide.hpp>

#include "spatial/triangles.hpp"

namespace kiln::impl {

/// The corners of convex pieces that together cover some triangles and all that they enclose.
std::vector<std::vector<Vec3>> convex_pieces(std::vector<Corners3> triangles,
                                             const FitCollidersOptions& options);

}  // namespace kiln::impl
