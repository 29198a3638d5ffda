#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "geo/edit/edit_builder.hpp"
#include "ops/hard_surface/bevel/fans.hpp"
#include "snapshot/triangulator.hpp"
#include "spatial/sliver_tree.hpp"

namespace kiln::impl::bevelling {

/// Finds what a polygon's attributes are at the place on it that is nearest to another.
class FaceSampler {
 public:
  FaceSampler(const Store& store, const Fans& fans) : store_(store), fans_(fans) {}

  /// Vertices of the polygon that has `corner`, or of its band.
  Blended sample(std::uint32_t corner, const Vec3d& place);

 private:
  struct Triangulated {
    std::vector<Triangle> triangles;
    std::optional<SliverTree> tree;  // If they are many.
  };

  const Triangulated& triangulated(std::uint32_t face);

  const Store& store_;
  const Fans& fans_;
  Triangulator triangulator_;
  std::unordered_map<std::uint32_t, Triangulated> bands_;  // By each one's first face.
};

}  // namespace kiln::impl::bevelling
