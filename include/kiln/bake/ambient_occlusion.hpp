#pragma once

#include <kiln/base/progress.hpp>
#include <kiln/geo/detail.hpp>

namespace kiln {

struct BakeAoOptions {
  int samples = 128;           ///< Rays from each place; 1 to 1,048,576.
  float distance = unlimited;  ///< In model units; anything farther does not occlude.
  Progress progress;
};

struct BakeResult {
  Domain domain;  ///< Where `Cd` went: on points, or on vertices if `N` can split a point.
};

/// Replaces `Cd`, in every domain, by grey ambient occlusion: the cosine-weighted share of the sky
/// that each corner sees, 1 where it is open. Both sides of every polygon occlude.
///
/// Corners of a point with different `N` are baked separately. Without `N` it uses smooth normals,
/// which it does not keep. Unused points get 1. It runs in parallel, and the result does not depend
/// on the thread count. Throws `type_mismatch` if `N` is not a Vec3.
BakeResult bake_ao(Detail& detail, const BakeAoOptions& options = {});

}  // namespace kiln
