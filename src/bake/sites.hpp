#pragma once

#include <kiln/base/math.hpp>

#include "base/array.hpp"
#include "ray/scene.hpp"

namespace kiln::impl {

/// A place to cast rays from, in the Scene's local coordinates.
struct Site {
  Vec3 origin;
  Vec3 normal;  ///< Unit length.
};

/// A site for each render vertex of a Scene that has an `N` stream.
///
/// A ray from the vertex itself would start in the plane of every face there. So each origin is
/// lifted off its own faces and drawn a little way in over them, clear of a wall that shares the
/// point. Both steps are a few units in the last place of the coordinates around it, which makes
/// them right at any scale.
Array<Site> vertex_sites(const Scene& scene);

}  // namespace kiln::impl
